// Dates and times. A time is shown and typed in the project's zone, whatever the browser's is.
import { h, iconButton } from './dom.js';
import { registry } from './state.js';

const minute = 60_000;
const day = 24 * 60 * minute;

const yearFirst = new RegExp(
  String.raw`^(\d{4})(?:[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)[日.]?|(\d\d)(\d\d))` +
    String.raw`(?:(?:T|,? +)(?:(\d\d?):(\d\d?)(?::(\d\d?))?|(\d\d)(\d\d)(\d\d)?)` +
    String.raw`(?:[.,](\d{1,9}))? ?([AP]M)? ?(\S+)?)?$`,
  'i',
);

/** Returns an offset such as Z or +08:00 in milliseconds, or NaN. @param {string} text */
function readOffset(text) {
  const found = /^(?:Z|UTC|GMT)?(?:([+-])(\d\d)(?::?(\d\d))?(?::(\d\d))?)?$/i.exec(text);
  const [hours, minutes, seconds] = [2, 3, 4].map(i => (found ? Number(found[i] ?? 0) : NaN));
  return (found?.[1] === '-' ? -1 : 1) * (hours * 60 + minutes + seconds / 60) * minute;
}

/** Returns the zone's offset at a moment, or NaN if the browser does not know the zone. @param {number} moment */
function offsetAt(moment) {
  const timeZone = registry.time_zone;
  if (!Number.isNaN(readOffset(timeZone))) return readOffset(timeZone);
  try {
    const parts = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' }).formatToParts(moment);
    return Math.round(readOffset(parts.find(part => part.type === 'timeZoneName')?.value ?? '?'));
  } catch {
    return NaN;
  }
}

/**
 * Reads a time, and returns what the zone's clocks show then. offset is given only if they show that twice.
 * @param {string} text
 * @returns {{date: string, time: string, fraction: string, offset: string} | undefined}
 */
function readClock(text) {
  const m = yearFirst.exec(text.trim());
  if (!m) return undefined;
  const [month, date, hour, minutes, seconds] = [
    m[2] ?? m[4],
    m[3] ?? m[5],
    m[6] ?? m[9],
    m[7] ?? m[10],
    m[8] ?? m[11],
  ];
  const hours = m[13] ? (Number(hour) % 12) + (/p/i.test(m[13]) ? 12 : 0) : hour;
  const two = (/** @type {string | number | undefined} */ n) => String(n ?? 0).padStart(2, '0');
  const written = `${m[1]}-${two(month)}-${two(date)}T${two(hours)}:${two(minutes)}:${two(seconds)}.000Z`;
  let shown = Date.parse(written);
  let offset = '';
  const isReal = new Date(shown).toJSON() === written && !(m[13] && (Number(hour) < 1 || Number(hour) > 12));
  if (!isReal) return undefined;
  if (m[14]) {
    const moment = shown - readOffset(m[14]);
    const here = offsetAt(moment);
    const twice = [-day, day]
      .map(by => offsetAt(moment + by))
      .some(o => o !== here && offsetAt(moment + here - o) === o);
    if (twice) offset = (here < 0 ? '-' : '+') + new Date(Math.abs(here)).toJSON().slice(11, 16);
    shown = moment + here;
  }
  const [, localDate, time] = /^(\d{4}-.*)T(.*)\./.exec(new Date(shown).toJSON() ?? '') ?? [];
  return localDate ? { date: localDate, time, fraction: (m[12] ?? '').replace(/0+$/, ''), offset } : undefined;
}

/** Returns a datetime as the table shows it, or as it is if it cannot be read. @param {string} text */
export function inZone(text) {
  const clock = readClock(text);
  if (!clock) return text;
  const { date, time, fraction, offset } = clock;
  return `${date} ${fraction ? `${time}.${fraction}` : time.replace(/:00$/, '')}${offset}`;
}

/** @param {Type} type */
export const hasCalendar = type => type.format === 'date' || type.format === 'datetime';

/**
 * Returns a button that opens the browser's calendar for a text input, as Alt+↓ in the input does. The input stays
 * one of text, since the browser's own cannot hold an offset, a pasted time or one that is half typed.
 * @param {HTMLInputElement | HTMLTextAreaElement} input
 * @param {() => Type | undefined} typeNow
 */
export function calendarFor(input, typeNow) {
  const native = h('input', { tabindex: -1, 'aria-hidden': 'true' });
  const open = () => {
    const clock = readClock(input.value);
    const timed = typeNow()?.format === 'datetime';
    native.type = timed ? 'datetime-local' : 'date';
    native.step = timed && clock && !clock.time.endsWith(':00') ? '1' : '';
    native.value = !clock ? '' : timed ? `${clock.date}T${clock.time}` : clock.date;
    native.showPicker();
  };
  native.addEventListener('input', () => {
    input.value = native.value.replace('T', ' ');
    input.dispatchEvent(new Event('input', { bubbles: true }));
  });
  /** @param {KeyboardEvent} event */
  const onKey = event => {
    const type = typeNow();
    if (!event.altKey || event.key !== 'ArrowDown' || !type || !hasCalendar(type)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    open();
  };
  /** @type {HTMLElement} */ (input).addEventListener('keydown', onKey, { capture: true });
  const opener = iconButton('▦', 'Pick from a calendar (Alt+↓)', () => {
    input.focus();
    open();
  });
  opener.tabIndex = -1;
  opener.addEventListener('mousedown', event => event.preventDefault()); // the focus stays in the input
  return h('span', { class: 'calendar' }, opener, native);
}
