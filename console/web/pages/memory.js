import { get, href, mindPath, post } from '../api.js';
import { debounced, fill, h, latest } from '../dom.js';
import { audienceName, capital, count, kindName, roomName } from '../format.js';
import { button, empty, field, form, select } from '../parts.js';
import { recordDetail, recordRow } from '../record.js';
import { askButton } from '../veil.js';

const kinds = ['line', 'note', 'insight', 'profile', 'summary', 'lore', 'followup', 'ruling', 'goal'];
const statuses = ['fresh', 'durable', 'superseded', 'retired'];

// The filters that each Mind's page was left with.
const remembered = new Map();

function filters(chosen, rooms, people) {
  const menu = (label, name, all, options) => field(label, select({ name }, [['', all], ...options], chosen[name]));
  const audiences = [...new Set(rooms.map((room) => room.place.audience))];
  return [
    field('Search', h('input', { type: 'search', name: 'query', value: chosen.query, placeholder: 'Press / to search', 'data-slash': true })),
    menu('View as this room', 'room', 'Everything', rooms.map((room) => [room.id, roomName(room)])),
    menu('Person', 'person', 'Anyone', people.map((p) => [p.id, p.name]).sort((a, b) => a[1].localeCompare(b[1]))),
    menu('Audience', 'audience', 'Any', audiences.map((audience) => [audience, audienceName(audience)])),
    menu('Kind', 'kind', 'Any', kinds.map((kind) => [kind, kindName(kind)])),
    menu('Status', 'status', 'Any', statuses.map((status) => [status, capital(status)])),
  ];
}

export default async function memoryPage({ mind, item }) {
  const [rooms, people] = await Promise.all([get(mindPath(mind.id, 'rooms')), get(mindPath(mind.id, 'bonds'))]);
  const bar = form('.toolbar.filters', search, filters(remembered.get(mind.id) ?? {}, rooms, people));
  const results = h('.stack.results');
  const detail = h('article.card.stack.detail', { tabindex: -1 });
  const split = h('.split', { onclick: follow }, results, detail);
  const [newestList, newestRecord] = [latest(), latest()];
  const browse = (asked) => post(mindPath(mind.id, 'records'), asked);

  function search() {
    const asked = Object.fromEntries(new FormData(bar));
    remembered.set(mind.id, asked);
    return newestList(browse(asked), (page) => list(asked, page));
  }

  function list(asked, { records, total, next }) {
    if (!records.length && !next) {
      return fill(results, Object.values(asked).some(Boolean)
        ? empty('No match', 'Try other words or fewer filters. Other people’s DMs are searched only while they are shown.')
        : empty('No memories yet', `What ${mind.name} hears and notes will gather here.`));
    }
    const rows = h('ul.rows', records.map((record) => recordRow(mind, record)));
    const more = button('Show older', async () => {
      const page = await browse({ ...asked, after: next });
      rows.append(...page.records.map((record) => recordRow(mind, record)));
      more.hidden = !(next = page.next);
    });
    const summary = total ? count(total, 'memory', 'memories') : asked.query ? 'The best matches' : 'The newest first';
    fill(results, h('.meta', { role: 'status' }, summary, asked.room && ' that a turn in that room could draw on'), rows, next && more);
    markCurrent();
  }

  function markCurrent() {
    for (const row of results.querySelectorAll('[data-id]')) row.ariaCurrent = row.dataset.id === item ? 'true' : null;
  }

  // Opening a record in place keeps the list where it was scrolled to.
  async function follow(event) {
    const link = event.target.closest('[data-id]');
    if (!link || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    history.pushState(null, '', link.href);
    await open(link.dataset.id);
    if (item) detail.focus();
  }

  function open(id) {
    const missing = (error) => empty('This memory cannot be shown', error.message, error.status === 403 && askButton(mind));
    const content = id && recordDetail(mind, id, changed).catch(missing);
    return newestRecord(content, (shown) => {
      item = id;
      fill(detail, h('a.close', { href: href('minds', mind.id, 'memory'), 'data-id': '' }, 'Close'), shown);
      split.classList.toggle('opened', !(detail.hidden = !id));
      markCurrent();
    });
  }

  async function changed(id) {
    history.replaceState(null, '', href('minds', mind.id, 'memory', ...(id ? [id] : [])));
    await Promise.all([open(id), search()]);
  }

  bar.addEventListener('input', debounced(search));
  await Promise.all([search(), open(item)]);
  return h('.page', bar, split);
}
