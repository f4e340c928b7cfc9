// Puts numbers, times and audiences into words.
import { now } from './api.js';

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const relative = new Intl.RelativeTimeFormat('en', { numeric: 'auto', style: 'short' });

export const short = (n) => compact.format(n);
export const count = (n, one, many = one + 's') => `${n.toLocaleString('en')} ${n === 1 ? one : many}`;
export const tokens = (usage) => usage.input + usage.output;
export const cost = (amount) => amount.toFixed(amount < 0.1 ? 4 : 2);
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const clock = (time) => new Date(time).toLocaleTimeString(undefined, { timeStyle: 'short' });
export const date = (time) => new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });

/** The time of day, with the date unless that is today's. */
export const stamp = (time) => (new Date(time).toDateString() === new Date(now()).toDateString() ? clock(time) : date(time));

export function ago(time) {
  const minutes = (Date.parse(time) - now()) / 60000;
  if (Math.abs(minutes) < 1) return 'just now';
  if (Math.abs(minutes) < 60) return relative.format(Math.round(minutes), 'minute');
  if (Math.abs(minutes) < 24 * 60) return relative.format(Math.round(minutes / 60), 'hour');
  if (Math.abs(minutes) < 7 * 24 * 60) return relative.format(Math.round(minutes / 1440), 'day');
  return new Date(time).toLocaleDateString(undefined, { dateStyle: 'medium' });
}

export function duration(nanoseconds) {
  const milliseconds = nanoseconds / 1e6;
  return milliseconds < 1000 ? `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

export const kindName = (kind) => (kind === 'followup' ? 'Follow-up' : capital(kind));

const plainID = (id) => id.replace(/^(local|matrix):/, '');

export function audienceName(audience) {
  const [kind, ...rest] = audience.split(':');
  const subject = plainID(rest.join(':'));
  if (kind === 'dm') return `DM with ${subject}`;
  if (kind === 'room') return `Only in ${subject}`;
  if (audience === 'open:local') return 'Local rooms';
  return kind === 'open' ? `Open rooms of ${subject}` : 'No audience';
}

export const roomName = (room) =>
  room.place.audience.startsWith('dm:') ? audienceName(room.place.audience) : room.name || plainID(room.id);
