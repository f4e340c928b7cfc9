// Logs in, and draws the page that the address names.
import { logIn, refresh, state } from './api.js';
import { fill, h } from './dom.js';
import { empty, toast } from './parts.js';
import { mindFrame, shell } from './shell.js';
import { loginPage } from './pages/login.js';

const pages = ['overview', 'room', 'journal'];
const mindPages = ['chat', 'turns', 'memory', 'persona', 'sleep', 'desk', 'trends'];

let leaving = new AbortController();
let frame;

function currentPath() {
  try {
    return location.hash.slice(2).split('/').filter(Boolean).map(decodeURIComponent);
  } catch {
    return [];
  }
}

async function content(path, signal) {
  const [name = 'overview', id, tab = 'chat', item] = path;
  if (pages.includes(name)) return (await import(`./pages/${name}.js`)).default({ item: id, signal });
  const mind = state.minds.find((m) => m.id === id);
  if (name !== 'minds' || !mind || !mindPages.includes(tab)) return empty('Nothing here', 'This Mind or page does not exist.');
  const page = await import(`./pages/${tab}.js`);
  const body = await page.default({ mind, item, signal }).catch((error) => empty('This page cannot be shown', error.message));
  return mindFrame(mind, mindPages, tab, body, signal);
}

async function followLink() {
  const code = location.hash.match(/^#login=(\w+)$/)?.[1];
  if (!code) return '';
  history.replaceState(null, '', '/');
  return logIn(code).then(() => '', () => 'That link has been used, or is over an hour old.');
}

async function draw() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const refusal = await followLink();
  try {
    await refresh();
  } catch (error) {
    frame = null;
    fill(document.body, loginPage(error.status === 401 ? refusal : error.message));
    document.querySelector('input').focus();
    return;
  }
  const path = currentPath();
  const page = await content(path, signal).catch((error) => empty('This page cannot be shown', error.message));
  if (signal.aborted) return;
  if (!frame) fill(document.body, (frame = shell()).element, h('.toasts', { role: 'status' }));
  frame.show(path, page);
}

addEventListener('hashchange', draw);
addEventListener('unhandledrejection', (event) => {
  event.preventDefault();
  toast(event.reason.message, 'bad');
});
addEventListener('keydown', (event) => {
  const target = document.querySelector('main [data-slash]');
  if (event.key === '/' && target && !event.target.closest('input, textarea, select, dialog')) {
    event.preventDefault();
    target.focus();
  }
});
draw();
