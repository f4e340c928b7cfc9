import { get, mindPath, post, redraw } from '../api.js';
import { h } from '../dom.js';
import { clock, date, roomName } from '../format.js';
import { audienceChip, button, chip, confirm, empty, field, section, select, when } from '../parts.js';
import { words } from '../veil.js';

const groups = { approval: 'Waiting for your approval', run: 'Running in the background', followup: 'Follow-ups', ruling: 'Rulings', goal: 'Goals' };

function row(mind, task) {
  const verdict = (label, name, tone) => button(label, () => post(mindPath(mind.id, 'desk', task.id, name)).then(redraw), tone);
  const undecided = task.kind === 'approval' && !task.approved && !task.refused;
  return h('li.row.item', h('div', words(task), task.arguments && h('pre', JSON.stringify(task.arguments, null, 2)),
    h('.meta', task.due && chip(`Due ${date(task.due)}`, 'accent'), task.approved && chip('Approved', 'good'), task.refused && chip('Refused', 'bad'),
      task.with && h('span', `From ${task.with}`), when(task.made), audienceChip(task.audience))),
  !task.withheld && h('.actions', undecided ? [verdict('Approve', 'approve', 'primary'), verdict('Refuse', 'refuse')] : verdict('Cancel', 'cancel', 'quiet')));
}

function addButton(mind, rooms) {
  const time = field('When, in the Mind’s time zone', h('input', { name: 'when', type: 'datetime-local' }));
  const kind = select({ name: 'kind', onchange: () => (time.hidden = kind.value !== 'followup') }, [['followup', 'Follow-up'], ['ruling', 'Ruling'], ['goal', 'Goal']]);
  const fields = [field('Kind', kind), field('Room, whose audience it takes', select({ name: 'room' }, rooms.map((room) => [room.id, roomName(room)]))),
    field('Text', h('textarea', { name: 'text', rows: 3, required: true })), time];
  return button('Add to the desk', () => confirm({ title: `Add to ${mind.name}’s desk`, fields, action: 'Add it' },
    (item) => post(mindPath(mind.id, 'desk'), { ...item, when: time.hidden ? '' : item.when.replace('T', ' ') }).then(redraw)), 'primary');
}

const planRows = (plan) => h('ul.rows', plan.withheld ? h('li.row', words(plan))
  : plan.steps?.map((step) => h('li.row.step', h('time.muted', clock(step.at)), h('p.words', step.doing))));

export default async function deskPage({ mind }) {
  const [tasks, { plan }, rooms] = await Promise.all(['desk', 'character', 'rooms'].map((part) => get(mindPath(mind.id, part))));
  const sections = Object.entries(groups).map(([kind, title]) => {
    const rows = (tasks ?? []).filter((task) => task.kind === kind).map((task) => row(mind, task));
    return rows.length && section(title, h('ul.rows', rows));
  });
  return h('.page', rooms.length && h('.actions', addButton(mind, rooms)), sections, plan && section('Today’s plan', planRows(plan)),
    !tasks?.length && !plan && empty('A clear desk', `Follow-ups that ${mind.name} promises, the day’s plan, background runs and requests to use a tool appear here.`));
}
