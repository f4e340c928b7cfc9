// The frame around every page: the sidebar, and a Mind's heading and tabs.
import { href, post, state } from './api.js';
import { fill, h } from './dom.js';
import { capital } from './format.js';
import { avatar, button } from './parts.js';
import { askButton, banner } from './veil.js';

const searchFrom = 12;

const link = (address, current, ...content) => h('a', { href: address, 'aria-current': current && 'page' }, content);

export const brand = () => h('a.brand', { href: '#/' }, h('img', { src: '/web/icon.svg', alt: '' }), 'minds');

export function shell() {
  let path = [];
  const main = h('main', { tabindex: -1 });
  const places = h('.links');
  const minds = h('.links.roster');
  const search = h('input', { type: 'search', placeholder: 'Find a Mind', 'aria-label': 'Find a Mind', oninput: listMinds });
  const menu = h('button.menu', { 'aria-expanded': 'false', onclick: () => (menu.ariaExpanded = String(menu.ariaExpanded !== 'true')) }, 'Menu');

  function listMinds() {
    const wanted = search.value.toLowerCase();
    const tab = path[0] === 'minds' ? path.slice(2, 3) : [];
    fill(minds, state.minds.filter((m) => `${m.name} ${m.id}`.toLowerCase().includes(wanted))
      .map((m) => link(href('minds', m.id, ...tab), path[0] === 'minds' && path[1] === m.id, avatar(m), h('span', m.name))));
  }

  function show(next, page) {
    const samePage = path.slice(0, 3).join() === next.slice(0, 3).join();
    path = next;
    fill(places, [['overview', 'Overview'], ['room', 'Rooms'], ['journal', 'Journal']]
      .map(([name, label]) => link(href(name), (path[0] ?? 'overview') === name, label)));
    search.hidden = state.minds.length < searchFrom;
    menu.ariaExpanded = 'false';
    listMinds();
    fill(main, page);
    if (!samePage) main.scrollTop = 0;
    const tab = main.querySelector('.tabs [aria-current]');
    tab?.scrollIntoView({ block: 'nearest', inline: 'center' });
    document.title = [tab?.textContent, main.querySelector('h1')?.textContent, 'minds'].filter(Boolean).join(' · ');
    const start = matchMedia('(pointer: fine)').matches && main.querySelector('[data-start]');
    (start || main).focus({ preventScroll: true });
  }

  const logOut = button('Log out', () => post('logout').then(() => location.reload()), 'quiet');
  const element = h('.shell',
    h('button.skip', { onclick: () => main.focus() }, 'Skip to the page'),
    h('aside', h('.top', brand(), menu),
      h('nav', { 'aria-label': 'Main' }, places, h('h2', 'Minds'), search, minds, h('footer', h('span', state.session.operator), logOut))),
    main);
  return { element, show };
}

export const heading = (title, subtitle, ...actions) =>
  h('header.heading', h('.titles', h('h1', title), subtitle && h('p', subtitle)), h('.actions', actions));

export function mindFrame(mind, tabs, current, body, signal) {
  const shown = banner(mind, signal);
  const head = heading(mind.name, mind.identity && capital(mind.identity), !shown && askButton(mind));
  head.prepend(avatar(mind));
  return [shown, head,
    h('nav.tabs', { 'aria-label': mind.name }, tabs.map((tab) => link(href('minds', mind.id, tab), tab === current, capital(tab)))),
    body];
}
