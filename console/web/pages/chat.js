import { conversation } from '../conversation.js';

export default function chatPage({ mind, signal }) {
  return conversation({ dm: mind.id }, [`Just you and ${mind.name}`, 'What you say here reaches no room. Type !help for the commands.'], signal);
}
