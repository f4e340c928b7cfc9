import { get, href, mindOf } from '../api.js';
import { cardPicker, newMindButton } from '../cards.js';
import { fill, h } from '../dom.js';
import { ago, capital, cost, count, short, stamp, tokens } from '../format.js';
import { avatar, chip, empty, figures, problem, section } from '../parts.js';
import { heading } from '../shell.js';

const refreshEvery = 5000;

function whereabouts({ names = [], rooms, dms }) {
  const unnamed = rooms - names.length;
  const places = [...names, unnamed && count(unnamed, names.length ? 'more room' : 'room'), dms && count(dms, 'DM')];
  return places.filter(Boolean).join(' · ') || 'In no room yet';
}

function mindCard(status, seats) {
  const mind = { ...mindOf(status.id), name: status.name };
  const doing = ['paused', 'asleep', 'working'].find((word) => status[word]);
  const aside = status.aside?.[0];
  return h('a.card.mind', { href: href('minds', mind.id) },
    h('.who', avatar(mind), h('div', h('h3', mind.name), h('.meta', status.mood && chip(capital(status.mood), 'accent'), doing && chip(capital(doing), 'warn')))),
    h('p.muted', capital(mind.identity ?? '')),
    status.problems?.map(problem),
    aside && problem(`${count(status.aside.length, 'message')} set aside, the last ${ago(aside.time)}: ${aside.cause}`),
    h('.meta', whereabouts(seats)),
    figures([['Queue', status.waiting + status.unsent], ['Calls today', status.today.calls], ['Tokens', short(tokens(status.today))],
      status.today.cost && ['Cost', cost(status.today.cost)]]));
}

const healthRow = (tone, name, text, ...notes) => h('li.row.health', h(`span.light.${tone}`), h('b', name), h('div', h('p', text), notes.map((note) => note && h('p.muted', note))));

function health({ models, connections, recall, problems = [] }) {
  const since = (time) => (time ? `Since ${stamp(time)}` : '');
  return h('ul.rows',
    connections.map((c) => (c.problem ? healthRow('bad', c.name, capital(c.problem), since(c.since)) : healthRow('good', c.name, 'Connected and in sync'))),
    !connections.length && healthRow('idle', 'Networks', 'None yet', 'Add matrix or discord to minds.yaml to seat the Minds in your rooms.'),
    Object.entries(models).map(([name, m]) => (m.down ? healthRow('bad', `Model: ${name}`, capital(m.cause ?? 'down'), capital(m.cure ?? ''), since(m.since)) : healthRow('good', `Model: ${name}`, 'No failures'))),
    !Object.keys(models).length && healthRow('bad', 'Model', 'None is configured, so messages wait', 'Name one under models.default in minds.yaml, and restart.'),
    healthRow(recall.startsWith('by keyword only') ? 'idle' : 'good', 'Recall', capital(recall)),
    problems.map((text) => healthRow('bad', 'Home', text)));
}

function body(overview) {
  const cards = overview.minds.map((status) => mindCard(status, overview.seats[status.id]));
  const parts = [
    cards.length ? section(count(cards.length, 'Mind'), h('.cards', cards)) : empty('No Minds yet', 'Make one from a name, or drop a character card on this page.'),
    section('Health', health(overview)),
  ];
  // Below a long list, an outage would go unseen.
  return cards.length > 6 ? parts.reverse() : parts;
}

export default async function overviewPage({ signal }) {
  const page = h('.page');
  let drawn;
  async function load() {
    const overview = await get('overview');
    if (drawn === (drawn = JSON.stringify(overview))) return;
    const focused = page.contains(document.activeElement) && document.activeElement.href;
    fill(page, body(overview));
    [...page.querySelectorAll('a')].find((a) => a.href === focused)?.focus({ preventScroll: true });
  }
  async function keepFresh() {
    if (signal.aborted) return;
    if (!document.hidden) await load().catch((error) => fill(page, problem((drawn = error.message))));
    setTimeout(keepFresh, refreshEvery);
  }
  await load();
  setTimeout(keepFresh, refreshEvery);
  return [heading('Overview', 'How everyone is doing today', cardPicker(signal), newMindButton()), page];
}
