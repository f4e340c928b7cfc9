import { get, mindOf } from '../api.js';
import { h } from '../dom.js';
import { capital, date } from '../format.js';
import { avatar, button, empty } from '../parts.js';
import { heading } from '../shell.js';

const row = (entry) => h('li.row.who', avatar(mindOf(entry.mind)), h('div',
  h('p', h('b', mindOf(entry.mind).name), `: ${entry.action}`, entry.detail && h('span.muted', ` · ${entry.detail}`)),
  h('.meta', `${date(entry.time)} · ${capital(entry.via)}, from ${entry.from}`)));

export default async function journalPage() {
  const rows = h('ul.rows');
  const more = button('Show older', load);
  let after = '';
  async function load() {
    const { entries, next } = await get(`journal?after=${after}`);
    rows.append(...entries.map(row));
    more.hidden = !(after = next);
  }
  await load();
  return [heading('Journal', 'What operators have looked at and changed'),
    h('.page', rows.children.length ? [rows, more] : empty('Nothing yet', 'Showing DMs, correcting or forgetting a memory and saving a persona are all recorded here.'))];
}
