// The inputs for single values.
import { h, options } from './dom.js';
import { asText, isMap, isNumber, newMap, number } from './json.js';
import { sourceFor, withPicker } from './picker.js';
import { anyType, expand } from './state.js';

/** Returns the declared type, or else the one that a value has. @param {Type} type @param {Value | undefined} v @returns {Type} */
export function typeOf(type, v) {
  if (type.base !== 'any') return expand(type);
  if (Array.isArray(v)) return { base: 'list', text: '', elem: anyType };
  if (isMap(v)) return { base: 'record', text: '', open: true };
  return { base: isNumber(v) ? 'float' : typeof v === 'boolean' ? 'bool' : 'string', text: '' };
}

/** @param {Type} type */
const isNumeric = type => ['int', 'uint', 'float'].includes(type.base);

/** Returns the value that a new entry starts with. @param {Type} type @returns {Value} */
export function blank(type) {
  if (type.base === 'list') return [];
  if (type.base === 'map' || type.base === 'record') return newMap();
  return isNumeric(type) ? type.min ?? 0 : type.base === 'bool' ? true : type.values?.[0] ?? '';
}

/**
 * @param {Type} type @param {Value | undefined} v
 * @param {(v: Value | undefined) => void} set is given undefined when the input is emptied
 * @returns {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement}
 */
export function control(type, v, set) {
  const text = v === null ? '' : asText(v);
  if (type.base === 'bool') {
    const box = h('input', { type: 'checkbox', checked: v === true, oninput: () => set(box.checked) });
    box.indeterminate = typeof v !== 'boolean';
    return box;
  }
  if (type.values) {
    const chosen = type.values.find(value => value.toLowerCase() === text.toLowerCase()) ?? text;
    const select = h('select', { oninput: () => set(select.value || undefined) }, options([...new Set(['', ...type.values, chosen])].map(value => [value]), chosen));
    return select;
  }
  if (type.base === 'string' && (/[\r\n]/.test(text) || text.length > 48)) {
    const lineEnd = /\r\n?|\n/.exec(text)?.[0] ?? '\n'; // a textarea turns them all into \n
    const area = h('textarea', { spellcheck: 'false', oninput: () => set(area.value.replaceAll('\n', lineEnd) || undefined) }, text);
    return area;
  }
  const input = h('input', { value: text, spellcheck: 'false', inputmode: isNumeric(type) && 'decimal' });
  input.addEventListener('input', () => set(input.value === '' ? undefined : isNumeric(type) ? number(input.value.trim()) : input.value));
  return withPicker(input, sourceFor(type));
}
