// One memory: as a row of a list, and in full with what can be done to it.
import { get, href, mindPath, post } from './api.js';
import { h } from './dom.js';
import { capital, count, date, kindName } from './format.js';
import { audienceChip, button, chip, confirm, field, figures, section, toast, when } from './parts.js';
import { signals } from './trace.js';
import { words } from './veil.js';

const marks = (record) => [
  record.pinned && chip('Pinned', 'accent'),
  record.shared_by && chip('Shared from a DM'),
  ['retired', 'superseded'].includes(record.status) && chip(capital(record.status), 'warn'),
];

export const recordRow = (mind, record) => h('li', h('a.row', { href: href('minds', mind.id, 'memory', record.id), 'data-id': record.id },
  words(record),
  h('.meta', h('b', kindName(record.kind)), record.from && h('span', record.from.name), when(record.time), audienceChip(record.audience), marks(record),
    record.why && h('span', { title: signals(record.why) }, `Score ${record.score.toFixed(2)}`))));

function actions(mind, { record, origins }, changed) {
  const act = (verb, body) => post(mindPath(mind.id, 'records', record.id, verb), body);
  const retired = record.status === 'retired';
  const reach = `${origins ? `the ${count(origins, 'line or note', 'lines and notes')} behind it, and ` : ''}whatever was made from it or repeats it. This cannot be undone.`;
  const correct = () => confirm({
    title: 'Correct this memory', text: `The new words keep its date and audience. The old ones are forgotten, with ${reach}`, action: 'Save the correction',
    fields: field('What is true', h('textarea', { name: 'text', rows: 4, required: true }, record.text)),
  }, async ({ text }) => changed((await act('correct', { text })).id));
  const forget = () => confirm({ title: 'Forget this memory?', text: `It goes, with ${reach}`, action: 'Forget for good', tone: 'danger' }, async () => {
    await act('forget');
    toast('Forgotten.');
    changed();
  });
  const mark = (change) => () => act('mark', change).then(() => changed(record.id));
  return h('.actions', button('Correct', correct), button(record.pinned ? 'Unpin' : 'Pin', mark({ pinned: !record.pinned })),
    button(retired ? 'Restore' : 'Retire', mark({ retired: !retired })), button('Forget', forget, 'risky'));
}

/** Changed is given the id of the record that now stands, if one does. */
export async function recordDetail(mind, id, changed) {
  const lineage = await get(mindPath(mind.id, 'records', id));
  const { record } = lineage;
  const relatives = (title, records) => records?.length && section(title, h('ul.rows', records.map((r) => recordRow(mind, r))));
  return [
    h('.meta', h('b', kindName(record.kind)), audienceChip(record.audience), marks(record)),
    h('blockquote.words', record.text),
    actions(mind, lineage, changed),
    figures([
      ['Dated', date(record.time)], record.from && ['From', record.from.name], record.about && ['About', record.about.map((p) => p.name).join(', ')],
      ['Salience', `${record.salience} of 10`], record.trust && ['Trust', record.trust.toFixed(2)], record.recalled && ['Last recalled', date(record.recalled)],
    ]),
    relatives('Made from', lineage.sources), relatives('Linked to', lineage.links), relatives('Drawn on by', lineage.cited),
  ];
}
