// Adding a Mind: from a character card, or from a name.
import { href, upload } from './api.js';
import { h } from './dom.js';
import { button, confirm, field } from './parts.js';

async function add(file, id = '') {
  const added = await upload(`minds?${new URLSearchParams({ file: file.name, id })}`, file);
  location.assign(href('minds', added.id, 'persona'));
  return added;
}

function report(added) {
  const lines = [`Kept: ${added.kept.join(', ')}.`, added.unused && `Not used in prompts: ${added.unused.join(', ')}.`, ...(added.notes ?? [])];
  confirm({ title: `Imported ${added.name}`, text: `Read as: ${added.format}.`, fields: lines.map((text) => text && h('p', text)), action: 'Done' });
}

async function importCard(file) {
  try {
    report(await add(file));
  } catch (error) {
    if (error.status !== 409) throw error;
    confirm({
      title: 'That name is taken', text: 'Nothing was overwritten. Give the new Mind a folder name of its own.', action: 'Import',
      fields: field('Folder name', h('input', { name: 'id', required: true })),
    }, async ({ id }) => report(await add(file, id)));
  }
}

/** Makes a page take dropped cards until signal ends, and returns a button that picks one. */
export function cardPicker(signal) {
  const hover = (on) => (event) => {
    if (!event.dataTransfer.types.includes('Files')) return;
    event.preventDefault();
    document.body.classList.toggle('dropping', on);
  };
  addEventListener('dragover', hover(true), { signal });
  addEventListener('dragleave', hover(false), { signal });
  addEventListener('drop', hover(false), { signal });
  addEventListener('drop', (event) => event.dataTransfer.files[0] && importCard(event.dataTransfer.files[0]), { signal });
  const input = h('input', { type: 'file', hidden: true, onchange: () => importCard(input.files[0]).finally(() => (input.value = '')) });
  return [input, button('Import a card', () => input.click())];
}

export const newMindButton = () => button('New Mind', () => confirm({
  title: 'A new Mind', text: 'A name is enough to begin with.', action: 'Create',
  fields: field('Name', h('input', { name: 'name', required: true, maxlength: 80, autocomplete: 'off' })),
}, ({ name }) => add(new File([`name: ${JSON.stringify(name)}\n`], 'persona.yaml'))), 'primary');
