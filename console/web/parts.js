// The small pieces that pages share.
import { mindPath, source } from './api.js';
import { h } from './dom.js';
import { ago, audienceName, capital, date } from './format.js';

/** A Mind's picture, or else an initial in a colour that its id picks. */
export function avatar({ id, name, avatar }) {
  if (avatar) return h('img.avatar', { src: source(mindPath(id, 'avatar')), alt: '', loading: 'lazy' });
  const hue = [...id].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 360, 25);
  return h('span.avatar', { '--hue': hue, 'aria-hidden': 'true' }, [...name][0]?.toUpperCase());
}

export const chip = (text, tone = 'plain') => h(`span.chip.${tone}`, text);

export const audienceChip = (audience) => chip(audienceName(audience), audience.startsWith('dm:') ? 'private' : 'plain');

export const when = (time) => h('time', { datetime: time, title: date(time) }, ago(time));

export const empty = (title, advice, ...more) => h('.empty', h('h3', title), h('p', capital(advice)), more);

export const section = (title, ...content) => h('section', h('h2', title), content);

export const field = (label, control) => h('label.field', h('span', label), control);

export const meter = (share) => h('span.meter', { '--share': Math.max(0, Math.min(1, share)), 'aria-hidden': 'true' });

export const figures = (pairs) => h('dl.figures', pairs.filter(Boolean).map(([name, value]) => h('div', h('dt', name), h('dd', String(value)))));

export const problem = (text) => h('p.problem', { role: 'alert' }, text);

/** A menu of [value, label] pairs. */
export const select = (attributes, options, chosen) =>
  h('select', attributes, options.map(([value, label]) => h('option', { value, selected: value === chosen }, label)));

export function toast(text, tone = 'plain') {
  const note = h(`.toast.${tone}`, text);
  document.querySelector('.toasts').append(note);
  setTimeout(() => note.remove(), tone === 'bad' ? 10000 : 4000);
}

/** A button that takes no second press while its work is under way. */
export function button(label, work, tone = 'plain') {
  const element = h(`button.${tone}`, { type: 'button', onclick: () => busy(element, work) }, label);
  return element;
}

/** A form that hands its fields to work, by name. */
export function form(selector, work, ...content) {
  const element = h(`form${selector}`, content);
  element.addEventListener('submit', (event) => {
    event.preventDefault();
    busy(element, () => work(Object.fromEntries(new FormData(element))));
  });
  return element;
}

async function busy(element, work) {
  if (element.ariaBusy) return;
  element.ariaBusy = 'true';
  try {
    await work();
  } finally {
    element.ariaBusy = null;
  }
}

/** Asks before doing work, or with none only informs. The dialog stays open, with the cause, if that fails. */
export function confirm({ title, text, action, tone = 'primary', fields }, work) {
  const failure = problem('');
  const submit = async (answers) => {
    try {
      await work?.(answers);
      dialog.close();
    } catch (error) {
      failure.textContent = error.message;
    }
  };
  const dialog = h('dialog', { 'aria-label': title, onclose: () => dialog.remove() }, form('.stack', submit,
    h('h2', title), text && h('p.muted', text), fields, failure,
    h('.actions', work && button('Cancel', () => dialog.close()), h(`button.${tone}`, action))));
  document.body.append(dialog);
  dialog.showModal();
}
