// A live conversation, with the reasons for a reply beside it.
import { get, href, mindOf, mindPath, now, post, source, state } from './api.js';
import { fill, h, latest } from './dom.js';
import { stamp } from './format.js';
import { avatar, button, empty, form, problem } from './parts.js';
import { reasons } from './trace.js';

const explicable = (said) => said.mind && said.time && !said.notice && !said.reaction;

function line(said, explain) {
  const speaker = said.mind ? mindOf(said.mind) : { id: said.name, name: said.name };
  return h(`li.line${said.mind ? '' : '.person'}${said.time ? '' : '.writing'}`, avatar(speaker), h('div',
    h('.byline', h('b', said.name), said.time && h('time', stamp(said.time)), explicable(said) && button('Why?', () => explain(said, true), 'quiet')),
    said.waiting ? problem(said.waiting) : h('p.words', said.text)));
}

/** Where is { room } or { dm }. Greeting is the title and advice shown before anything is said. */
export async function conversation(where, greeting, signal) {
  const from = state.session.operator;
  const events = new EventSource(source('events', { ...where, from }));
  if (signal.aborted) events.close();
  signal.addEventListener('abort', () => events.close());

  const shown = new Map();
  const lines = h('ol.lines', { role: 'log' });
  const thinking = h('p.thinking', { hidden: true }, 'Thinking…');
  const why = h('aside.why', { 'aria-label': 'Why', tabindex: -1 }, empty('Why did they say that?', 'After a reply, this shows what was recalled, what was remembered and what it cost.'));
  const newest = latest();
  let waiting = 0;

  async function explain(said, asked) {
    if (asked && !why.checkVisibility()) return location.assign(href('minds', said.mind, 'turns', said.id));
    const found = get(mindPath(said.mind, 'turns', said.id)).then(
      (trace) => [h('h2.title', `Why ${said.name} said that`), reasons(mindOf(said.mind), trace),
        h('a', { href: href('minds', said.mind, 'turns', said.id) }, 'See everything, with the exact prompt')],
      (error) => empty('No reasons to show', error.message));
    await newest(found, (content) => {
      fill(why, content);
      for (const [id, element] of shown) element.classList.toggle('chosen', id === said.id);
      if (asked) why.focus();
    });
  }

  const isFinal = (said) => shown.get(said.id)?.classList.contains('writing') === false;

  function show(said) {
    if (isFinal(said)) return;
    const before = shown.get(said.id);
    const element = line(said, explain);
    shown.set(said.id, element);
    if (before) before.replaceWith(element);
    else lines.append(element);
  }

  function hear(said) {
    if (isFinal(said)) return;
    show(said);
    if (explicable(said)) explain(said);
  }

  // Events carry only what Minds say, so other people's lines come from the transcript.
  async function catchUp() {
    const transcript = await get(`messages?${new URLSearchParams({ ...where, from })}`);
    if (waiting) return;
    shown.clear();
    fill(lines);
    transcript.lines.forEach(show);
    const last = transcript.lines.findLast(explicable);
    if (last) await explain(last);
  }

  async function send() {
    const text = box.value.trim();
    if (!text) return;
    box.value = '';
    const id = `${now()}-${Math.random()}`;
    show({ id, name: from, text, time: now() });
    thinking.hidden = !++waiting;
    try {
      const { replies, reactions = [], problems = [] } = await post('messages', { ...where, from, id, text });
      [...replies, ...reactions].forEach(hear);
      lines.append(...problems.map((p) => h('li', problem(`${mindOf(p.mind).name} could not answer: ${p.cause}`))));
      if (!replies.length && !reactions.length && !problems.length) lines.append(h('li.silence', 'No answer.'));
    } catch (error) {
      shown.get(id)?.remove();
      box.value ||= text;
      throw error;
    } finally {
      thinking.hidden = !--waiting;
      if (!waiting) dropPreviews();
    }
  }

  // A preview whose turn ended in silence is never replaced.
  function dropPreviews() {
    for (const [id, element] of shown) {
      if (element.classList.contains('writing') && shown.delete(id)) element.remove();
    }
  }

  const box = h('textarea', {
    rows: 1, placeholder: `Write as ${from}`, 'aria-label': 'Message', 'data-start': true, 'data-slash': true,
    onkeydown(event) {
      if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      send();
    },
  });
  events.onmessage = ({ data }) => {
    const { preview, said } = JSON.parse(data);
    if (preview?.text || preview?.waiting) show(preview);
    if (!said || isFinal(said)) return;
    hear(said);
    if (!waiting && explicable(said)) catchUp();
  };
  await catchUp();
  return h('.conversation', h('.talk', h('.scroll', h('div', lines, empty(...greeting), thinking)),
    form('.composer', () => void send(), box, h('button.primary', 'Send'))), why);
}
