import { href, state } from '../api.js';
import { conversation } from '../conversation.js';
import { h } from '../dom.js';
import { count } from '../format.js';
import { empty, form } from '../parts.js';
import { heading } from '../shell.js';

export default async function roomPage({ item: room = 'lobby', signal }) {
  const { minds } = state;
  if (!minds.length) return [heading('Rooms'), h('.page', empty('Nobody to talk to', 'Add a Mind on the overview, and it will sit in every local room.'))];
  const present = minds.length > 5 ? count(minds.length, 'Mind') : new Intl.ListFormat('en-GB').format(minds.map((m) => m.name));
  const go = form('.toolbar', ({ name }) => location.assign(href('room', name.trim())),
    h('input', { name: 'name', required: true, maxlength: 100, placeholder: 'Another room…', 'aria-label': 'Go to another room' }));
  return [heading(`# ${room}`, `An open room with ${present}`, go),
    await conversation({ room }, ['A quiet room', 'Call a Mind by name, or ask the room and see who answers.'], signal)];
}
