import { logIn, redraw } from '../api.js';
import { h } from '../dom.js';
import { field, form, problem } from '../parts.js';
import { brand } from '../shell.js';

export function loginPage(reason) {
  const failure = problem(reason);
  const submit = ({ secret }) => logIn(secret).then(redraw, (error) => (failure.textContent = error.message));
  return h('main.login', form('.card.stack', submit, brand(), h('h1', 'Log in'),
    h('p.muted', 'Run ', h('code', 'minds console'), ' for a new link, or paste the token from ', h('code', 'minds.yaml'), ' or ', h('code', 'data/console.token'), '.'),
    field('Token', h('input', { name: 'secret', type: 'password', required: true, autocomplete: 'current-password' })),
    failure, h('button.primary', 'Log in')));
}
