// Calls the host, and holds what every page needs from it.

export const state = { session: null, minds: [], skew: 0 };

const base = '/api/v1/';

const sessionKey = () => localStorage.getItem('session') ?? '';

/** The address of a route that the browser fetches by itself, such as a picture. */
export const source = (path, query) => `${base}${path}?${new URLSearchParams({ ...query, key: sessionKey() })}`;

export const mindPath = (mind, ...rest) => ['minds', mind, ...rest].map(encodeURIComponent).join('/');

async function request(path, options) {
  let response;
  try {
    response = await fetch(base + path, { ...options, headers: { ...options?.headers, 'Session-Key': sessionKey() } });
  } catch {
    throw new Error('The host does not answer. Is minds serve still running?');
  }
  const isJSON = response.headers.get('Content-Type') === 'application/json';
  const body = isJSON ? await response.json() : null;
  if (response.ok) return body;
  if (response.status === 401 && state.session) location.reload();
  const message = (body?.error ?? response.statusText).replace(/^(invalid request|not found|refused|conflict): /, '');
  throw Object.assign(new Error(message), { status: response.status });
}

export const get = (path) => request(path);

export const post = (path, body = {}) =>
  request(path, { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(body) });

export const upload = (path, body) => request(path, { method: 'POST', body });

export const logIn = async (secret) => localStorage.setItem('session', (await post('login', { secret })).key);

export async function refresh() {
  [state.session, state.minds] = await Promise.all([get('session'), get('minds')]);
  state.skew = Date.parse(state.session.now) - Date.now();
}

/** The time by the host's clock, in milliseconds. */
export const now = () => Date.now() + state.skew;

export const mindOf = (id) => state.minds.find((mind) => mind.id === id) ?? { id, name: id };

/** The address of a page. */
export const href = (...parts) => '#/' + parts.map(encodeURIComponent).join('/');

/** Draws the current page again, from fresh data. */
export const redraw = () => dispatchEvent(new Event('hashchange'));
