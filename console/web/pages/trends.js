import { get, href, mindPath, now } from '../api.js';
import { barChart, lineChart } from '../charts.js';
import { h } from '../dom.js';
import { capital, cost, count, short, tokens } from '../format.js';
import { empty, figures, meter, section, when } from '../parts.js';

const spans = [7, 30, 90];
const bondsShown = 30;
const dayLength = 86400000;

// Dates are the host's own, so they are counted and shown in UTC, which shifts none of them.
const dayName = (time) => new Date(time).toLocaleDateString(undefined, { day: 'numeric', month: 'short', timeZone: 'UTC' });

function calendar(days, length) {
  const last = Math.max(now() - (now() % dayLength), Date.parse(days.at(-1).date));
  const first = Math.min(last - (length - 1) * dayLength, Date.parse(days[0].date));
  const times = Array.from({ length: (last - first) / dayLength + 1 }, (_, i) => first + i * dayLength);
  return times.map((time) => ({ name: dayName(time), ...days.find((day) => Date.parse(day.date) === time) }));
}

function mood(days, span) {
  const points = days.flatMap((day, i) => Object.entries(day.moods ?? {})
    .map(([hour, m]) => ({ x: (i + hour / 24) / days.length, values: [m.pleasure, m.arousal, m.dominance] })));
  return lineChart({ title: 'Mood over time', series: ['Pleasure', 'Arousal', 'Dominance'], scale: ['+1', '0', '−1'], span }, points);
}

function spend(days, span) {
  const used = days.map((day) => day.total ?? { calls: 0, input: 0, cached: 0, output: 0, cost: 0 });
  const sum = (part) => used.reduce((total, usage) => total + usage[part], 0);
  const most = Math.max(2, ...used.map(tokens));
  const bars = used.map((u, i) => ({ label: `${days[i].name}: ${count(tokens(u), 'token')}`, shares: [u.input - u.cached, u.output, u.cached].map((n) => n / most) }));
  return [barChart({ title: 'Tokens by day', series: ['Input', 'Output', 'Cached input'], scale: [short(most), short(most / 2), '0'], span }, bars),
    figures([['Model calls', short(sum('calls'))], ['Tokens', short(sum('input') + sum('output'))],
      ['Cached', `${Math.round((100 * sum('cached')) / (sum('input') || 1))}%`], sum('cost') && ['Cost', cost(sum('cost'))]])];
}

const bondRow = (tie) => h('li.row.bond', h('b', { title: tie.id }, tie.name), meter(tie.score),
  h('.meta', h('b', capital(tie.standing)), h('span', tie.score.toFixed(2)), h('span', count(tie.exchanges, 'exchange')), when(tie.last)));

export default async function trendsPage({ mind, item }) {
  const length = spans.find((n) => n === Number(item)) ?? spans[0];
  const [used, ties] = await Promise.all([get(`${mindPath(mind.id, 'usage')}?days=${length}`), get(mindPath(mind.id, 'bonds'))]);
  const days = used.length && calendar(used, length);
  const span = days && [days[0].name, days.at(-1).name];
  return h('.page',
    h('nav.choices', { 'aria-label': 'Period' }, spans.map((n) => h('a', { href: href('minds', mind.id, 'trends', n), 'aria-current': n === length && 'true' }, `${n} days`))),
    days ? h('.split', section('Mood', h('.card.stack', mood(days, span))), section('Spend', h('.card.stack', spend(days, span))))
      : empty('Nothing to chart', `${mind.name}’s mood and spend are drawn here after a first conversation.`),
    ties.length && section(ties.length > bondsShown ? `The strongest ${bondsShown} of ${ties.length} bonds` : 'Bonds', h('ul.rows', ties.slice(0, bondsShown).map(bondRow))));
}
