// What a Mind has become, which the host keeps apart from persona.yaml.
import { get, href, mindPath, post } from './api.js';
import { fill, h } from './dom.js';
import { audienceChip, button, confirm, empty, field, form, section, toast, when } from './parts.js';
import { words } from './veil.js';

const kinds = { memory: 'Formative memory', bond: 'Lasting bond', trait: 'Learned trait' };

function crystalRow(mind, crystal, reload) {
  const remove = () => confirm({ title: 'Remove this?', text: 'It leaves every prompt. The memories behind it stay.', action: 'Remove it', tone: 'danger' },
    () => post(mindPath(mind.id, 'crystals', crystal.id, 'remove')).then(reload));
  return h('li.row.item', h('div', words(crystal),
    h('.meta', h('b', kinds[crystal.kind]), crystal.at && when(crystal.at), audienceChip(crystal.audience),
      crystal.sources?.slice(0, 8).map((id, i) => h('a', { href: href('minds', mind.id, 'memory', id) }, `Source ${i + 1}`)))),
  !crystal.withheld && button('Remove', remove, 'quiet'));
}

export async function become(mind) {
  const element = h('.stack.become');
  async function load() {
    const { crystals, situation, situations, mood, baseline } = await get(mindPath(mind.id, 'character'));
    const rows = [
      situations.map((own) => h('li.row', words(own), h('.meta', h('b', 'Own situation'), when(own.at), audienceChip(own.audience)))),
      crystals.map((crystal) => crystalRow(mind, crystal, load)),
    ].flat();
    const setSituation = ({ text }) => post(mindPath(mind.id, 'situation'), { text }).then(() => toast(text ? 'Situation set.' : 'Situation cleared.'));
    fill(element, section(`What ${mind.name} has become`,
      h('p.muted', `Mood now: ${mood.name}. At rest: ${baseline.name}. None of this is written to persona.yaml.`),
      rows.length ? h('ul.rows', rows) : empty('Still just as you wrote', 'Formative memories, bonds and traits gather here during sleep.')),
    form('.toolbar', setSituation, field('Situation right now, in every room', h('input', { name: 'text', value: situation, placeholder: 'As in the persona' })), h('button', 'Set')));
  }
  await load();
  return element;
}
