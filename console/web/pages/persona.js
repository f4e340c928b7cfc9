import { get, mindPath, post, redraw } from '../api.js';
import { become } from '../become.js';
import { cardPicker } from '../cards.js';
import { debounced, h, latest } from '../dom.js';
import { button, confirm, problem, section, toast } from '../parts.js';

// Edits that have not been saved, by Mind, so that a look at another page loses nothing.
const drafts = new Map();
addEventListener('beforeunload', (event) => drafts.size && event.preventDefault());

const removeButton = (mind) => button('Remove', () => confirm({
  title: `Remove ${mind.name}?`, action: 'Remove this Mind', tone: 'danger',
  text: 'It stops answering at once. Its folder is set aside under personas, and its memories are kept, so it can be brought back.',
}, async () => {
  await post(mindPath(mind.id, 'remove'));
  drafts.delete(mind.id);
  location.assign('#/');
}), 'risky');

export default async function personaPage({ mind, signal }) {
  const path = mindPath(mind.id, 'persona');
  let file = await get(path);
  let { text, version } = drafts.get(mind.id) ?? file;
  const editor = h('textarea.editor', { spellcheck: 'false', 'aria-label': 'persona.yaml' }, text);
  const [voice, mistake, refusal, standing] = [h('p.words.voice'), problem(''), problem(''), h('span.muted', { role: 'status' })];
  const newest = latest();

  const preview = () => newest(post('voice', { text: editor.value }), (result) => {
    mistake.textContent = result.problem ?? '';
    voice.classList.toggle('stale', Boolean(result.problem));
    if (result.voice) voice.textContent = result.voice;
  });

  function noteEdit() {
    if (editor.value === file.text) drafts.delete(mind.id);
    else drafts.set(mind.id, { text: editor.value, version });
    standing.textContent = drafts.has(mind.id) ? 'Not saved' : '';
    discard.hidden = !drafts.has(mind.id);
  }

  function reopen() {
    drafts.delete(mind.id);
    redraw();
  }

  const discard = button('Discard edits', reopen, 'quiet');
  const save = button('Save', () => post(path, { text: editor.value, version }).then((saved) => {
    [file, version, refusal.textContent] = [saved, saved.version, ''];
    noteEdit();
    toast('Saved. It takes effect on the next turn.');
  }, (error) => {
    refusal.textContent = error.status === 409 ? `${error.message}. Copy your edits, then discard them to load the newer file.` : `Not saved: ${error.message}`;
  }), 'primary');

  editor.addEventListener('input', noteEdit);
  editor.addEventListener('input', debounced(preview, 300));
  editor.addEventListener('keydown', (event) => {
    if (event.key !== 's' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    save.click();
  });
  noteEdit();
  // A persona that has never been valid has not become anything, and must still be editable.
  const [grown] = await Promise.all([become(mind).catch(() => null), preview()]);
  return h('.page', h('.split.wide-first',
    section('What you wrote', editor, mistake, refusal, h('.actions', save, discard, standing, h('span.gap'), cardPicker(signal), removeButton(mind))),
    section('How the model reads it', voice)), grown);
}
