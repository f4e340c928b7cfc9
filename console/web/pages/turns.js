import { get, href, mindPath } from '../api.js';
import { h } from '../dom.js';
import { date, short, tokens } from '../format.js';
import { audienceChip, chip, empty, when } from '../parts.js';
import { exactly, reasons } from '../trace.js';
import { askButton, words } from '../veil.js';

const speech = (trace) => trace.reply?.say || (trace.problem ? 'Could not answer' : 'Kept silent');

const row = (mind, trace, current) => h('li', h('a.row', { href: href('minds', mind.id, 'turns', trace.id), 'aria-current': current && 'true' },
  words(trace, speech(trace)),
  h('.meta', when(trace.time), h('span', `${short(tokens(trace.usage))} tokens`), audienceChip(trace.audience), trace.problem && chip('Failed', 'bad'))));

function detail(mind, trace) {
  if (trace.withheld) return empty('This turn was in a DM', 'It is withheld until you ask to see DMs.', askButton(mind));
  return [
    h('.meta', h('b', date(trace.time)), audienceChip(trace.audience)),
    trace.heard.map((line) => h('p.words.muted', h('b', `${line.from || 'The host'}: `), line.text)),
    h('blockquote.words', speech(trace)),
    reasons(mind, trace, true), exactly(trace),
  ];
}

export default async function turnsPage({ mind, item }) {
  const turns = await get(mindPath(mind.id, 'turns'));
  if (!turns?.length) return h('.page', empty('No recent turns', `Once ${mind.name} answers someone, the reasons are kept here: the last 30 turns, for three days.`));
  const id = item ?? (turns.find((trace) => !trace.withheld) ?? turns[0]).id;
  const chosen = await get(mindPath(mind.id, 'turns', id)).then((trace) => detail(mind, trace), (error) => empty('No reasons to show', error.message));
  return h(`.page.split.narrow-first${item ? '.opened' : ''}`,
    h('ul.rows', turns.map((trace) => row(mind, trace, trace.id === id))),
    h('article.card.stack.detail', h('a.back', { href: href('minds', mind.id, 'turns') }, '← All turns'), chosen));
}
