// Asking to see DMs. The host does the withholding.
import { mindPath, now, post, redraw, state } from './api.js';
import { h } from './dom.js';
import { clock } from './format.js';
import { button, confirm, field } from './parts.js';

async function reveal(mind, asked) {
  await post(mindPath(mind.id, 'reveal'), asked);
  redraw();
}

export const askButton = (mind) => button('Show DMs', () => confirm({
  title: `Show ${mind.name}’s DMs?`,
  text: 'People said these things in private. They will be shown in this browser for 15 minutes, and the journal will record that you asked.',
  fields: field('Reason, for the journal (optional)', h('input', { name: 'reason', maxlength: 200, autocomplete: 'off' })),
  action: 'Show for 15 minutes',
}, ({ reason }) => reveal(mind, { show: true, reason })));

/** The banner over a Mind's pages while its DMs are shown, or nothing. */
export function banner(mind, signal) {
  const until = new Map(Object.entries(state.session.revealed ?? {})).get(mind.id);
  if (!until) return null;
  const timer = setTimeout(redraw, Date.parse(until) - now() + 500);
  signal.addEventListener('abort', () => clearTimeout(timer));
  return h('.banner', { role: 'status' }, h('span', `${mind.name}’s DMs are shown until ${clock(until)}. This is in the `, h('a', { href: '#/journal' }, 'journal'), '.'),
    button('Hide them', () => reveal(mind, { show: false })));
}

/** Some text that the host sent, or the sign that it did not. */
export const words = (item, text = item.text) => (item.withheld ? h('p.withheld', 'Withheld: said in private') : h('p.words', text));
