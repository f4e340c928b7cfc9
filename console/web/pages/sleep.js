import { get, href, mindPath, post, redraw } from '../api.js';
import { fill, h } from '../dom.js';
import { capital, count, date, short, tokens } from '../format.js';
import { audienceChip, button, chip, confirm, empty, problem, toast } from '../parts.js';
import { words } from '../veil.js';

const tones = { failed: 'bad', partial: 'warn', interrupted: 'warn', running: 'accent' };

const stands = (run) => run.counts && !run.undone && !run.dry_run;
const tally = (run) => Object.entries(run.counts ?? {}).map(([action, n]) => `${n} ${action}`).join(', ') || 'No changes';
const outcome = (run) => (run.undone ? chip('Undone', 'warn') : chip(capital(run.outcome), tones[run.outcome] ?? 'good'));

function change(c) {
  const lines = (items = [], tag) => items.map((item) => h(`${tag}.words`, item.text || 'No longer held'));
  return h('li.change', h('.meta', c.action && h('b', capital(c.action)), c.detail && h('span', c.detail), audienceChip(c.audience)),
    c.withheld ? words(c) : [lines(c.removed, 'del'), lines(c.added, 'ins'), lines(c.touched, 'p')]);
}

function diff(mind, report, undoable) {
  const undo = () => confirm({ title: 'Undo this sleep?', text: 'What it changed is put back. What has since been forgotten stays gone.', action: 'Undo it' },
    () => post(mindPath(mind.id, 'sleep', report.id, 'undo')).then(redraw));
  return [
    h('a.back', { href: href('minds', mind.id, 'sleep') }, '← All runs'),
    h('.actions', h('h3', report.dry_run ? 'A trial: nothing was changed' : date(report.started)), outcome(report), h('span.gap'), undoable && button('Undo', undo)),
    h('p.muted', `${tally(report)} · ${count(report.usage.calls, 'model call')} · ${short(tokens(report.usage))} tokens`),
    report.problems?.map(problem),
    h('ul.stack', report.changes?.map(change)),
  ];
}

export default async function sleepPage({ mind, item }) {
  const runs = (await get(mindPath(mind.id, 'sleep'))) ?? [];
  const id = item ?? runs[0]?.id;
  const detail = h('article.card.stack.detail', id && diff(mind, await get(mindPath(mind.id, 'sleep', id)), runs.find(stands)?.id === id));
  const rows = h('ul.rows', runs.map((run) => h('li', h('a.row', { href: href('minds', mind.id, 'sleep', run.id), 'aria-current': run.id === id && 'true' },
    h('p', date(run.started)), h('.meta', outcome(run), h('span', tally(run)))))));
  const body = h('div', runs.length ? h(`.split.narrow-first${item ? '.opened' : ''}`, rows, detail)
    : empty('No sleep yet', `In sleep, ${mind.name} sorts new notes, merges repeats and lets old ones fade. Each run appears here as a diff.`));

  const run = (options) => async () => {
    const report = await post(mindPath(mind.id, 'sleep'), options);
    if (report.outcome === 'idle') return toast('Nothing to do: there are no new notes.');
    if (options.dry_run) return fill(body, fill(detail, diff(mind, report).slice(1)));
    history.replaceState(null, '', href('minds', mind.id, 'sleep', report.id));
    redraw();
  };
  return h('.page', h('.actions', button('Sleep now', run({}), 'primary'), button('Try without changing anything', run({ dry_run: true }))), body);
}
