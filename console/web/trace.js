// What went into one turn, and what came of it.
import { href } from './api.js';
import { h } from './dom.js';
import { capital, cost, duration } from './format.js';
import { chip, figures, meter, problem, section } from './parts.js';

const hitsAtAGlance = 3;
const slots = { semantic: 'Fits the message', speaker: 'About the speaker', recent: 'Recent' };

export const signals = (why = {}) => Object.entries(why).sort((a, b) => b[1] - a[1])
  .map(([name, value]) => `${name} ${value.toFixed(2)}`).join(' · ');

function recalled(mind, hits, detailed) {
  if (!hits.length) return h('p.muted', 'Nothing came to mind.');
  const best = Math.max(...hits.map((hit) => hit.score));
  const shown = detailed ? hits : hits.slice(0, hitsAtAGlance);
  return [h('ul.recalled', shown.map((hit) => h('li',
    h('a.words', { href: href('minds', mind.id, 'memory', hit.id) }, hit.text),
    h('.meta', h('span', slots[hit.slot]), hit.slot === 'semantic' && [meter(hit.score / best), h('span', { title: signals(hit.why) }, hit.score.toFixed(2))]),
    detailed && hit.why && h('.meta', signals(hit.why))))),
  shown.length < hits.length && h('.meta', `And ${hits.length - shown.length} more`)];
}

function outcome({ remember, desk }) {
  const items = [
    (remember ?? []).map((note) => h('li', h('p.words', note.text), h('.meta', `Salience ${note.salience} of 10`))),
    (desk ?? []).map((change) => h('li', h('p.words', change.text), h('.meta', `On the desk: ${change.kind.replace('_', '-')} ${change.when ?? ''}`))),
  ].flat();
  return items.length ? h('ul.recalled', items) : h('p.muted', 'Nothing new.');
}

export function reasons(mind, trace, detailed) {
  const { usage, timings } = trace;
  const feeling = trace.reply?.feeling;
  return [
    trace.problem && problem(trace.problem),
    section('Took the floor', h('.actions', [...new Set(trace.why)].map((why) => h('p', capital(why))), feeling && chip(`Felt ${feeling}`, 'accent'))),
    section('Recalled', recalled(mind, trace.recalled ?? [], detailed)),
    trace.reply && section('Remembered', outcome(trace.reply)),
    section('Cost', figures([
      ['Tokens in', usage.input.toLocaleString('en')], ['Cached', `${Math.round((100 * usage.cached) / (usage.input || 1))}%`], ['Tokens out', usage.output],
      ['Model calls', usage.calls], ['Recall', duration(timings.recall)], ['Model', duration(timings.model)],
      detailed && ['Waited', duration(timings.waiting)], usage.cost && ['Price', cost(usage.cost)],
    ])),
  ];
}

export function exactly(trace) {
  const fold = (title, text, open) => h('details', { open }, h('summary', title), h('pre', text));
  return section('Exactly as sent and received',
    fold('System text', trace.system),
    trace.prompt.map((text, i) => fold(`Message ${i + 1} of ${trace.prompt.length}`, text, i === trace.prompt.length - 1)),
    (trace.tools ?? []).map((use) => fold(`Tool: ${use.tool}`, `${use.arguments}\n\n${use.result}`)),
    trace.reply && fold('Reply, once parsed', JSON.stringify(trace.reply, null, 2)));
}
