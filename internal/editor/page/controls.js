// The inputs for single values.
import { h, options, withEndings } from './dom.js';
import { asText, isMap, isNumber, newMap, number } from './json.js';
import { sourceFor, withPicker } from './picker.js';
import { choice, widened } from './schema.js';
import { anyType, expand } from './state.js';
import { inZone } from './times.js';

/**
 * Returns the declared type, or else the one that a value has.
 * @param {Type} type
 * @param {Value | undefined} v
 * @returns {Type}
 */
export function typeOf(type, v) {
  if (type.base !== 'any') return expand(type);
  if (Array.isArray(v)) return { base: 'list', text: '', elem: anyType };
  if (isMap(v)) return { base: 'record', text: '', open: true };
  return { base: isNumber(v) ? 'float' : typeof v === 'boolean' ? 'bool' : 'string', text: '' };
}

/** @param {Type} type */
export const isNumeric = type => ['int', 'uint', 'float'].includes(type.base);

/** @param {Type} type */
export const isGroup = type => ['list', 'map', 'record'].includes(type.base) && type.format !== 'flags';

/** Returns the value that a new entry starts with. @param {Type} type @returns {Value} */
export function blank(type) {
  if (type.base === 'list') return [];
  if (type.base === 'map' || type.base === 'record') return newMap();
  return isNumeric(type) ? (type.min ?? 0) : type.base === 'bool' ? true : (type.values?.[0] ?? '');
}

/**
 * Returns an input for a name, a kind or a parent.
 * @param {string} text
 * @param {(text: string | undefined) => void} set
 */
export function nameInput(text, set) {
  const input = h('input', { value: text, spellcheck: 'false', oninput: () => set(input.value.trim() || undefined) });
  return input;
}

/**
 * Returns a box that grows with its text. The first line break takes Shift+Enter or Alt+Enter, so it is no slip.
 * @param {string} text
 * @param {(text: string | undefined) => void} set
 */
function textBox(text, set) {
  const area = h('textarea', { spellcheck: 'false', title: 'Shift+Enter starts a new line' }, text);
  const fit = () => (area.rows = area.value.split('\n').length);
  area.addEventListener('input', () => {
    fit();
    set(withEndings(text, area.value) || undefined);
  });
  area.addEventListener('keydown', event => {
    if (event.key !== 'Enter' || event.isComposing || event.shiftKey) return;
    if (event.altKey || area.rows === 1) event.preventDefault();
    if (!event.altKey) return;
    area.setRangeText('\n', area.selectionStart, area.selectionEnd, 'end');
    area.dispatchEvent(new Event('input'));
  });
  fit();
  return area;
}

/** Returns a single value as its input shows it. @param {Type} type @param {Value | undefined} v */
export const shownText = (type, v) => (v === null ? '' : type.format === 'datetime' ? inZone(asText(v)) : asText(v));

/**
 * Returns the input of a time, a length or an asset. Text that is typed back as it was keeps the value's spelling.
 * @param {Type} type
 * @param {Value | undefined} v
 * @param {(v: Value | undefined) => void} set
 */
function formatInput(type, v, set) {
  const shown = shownText(type, v);
  const input = h('input', { value: shown, spellcheck: 'false' });
  input.addEventListener('input', () => set(shown && input.value === shown ? v : input.value.trim() || undefined));
  return withPicker(input, sourceFor(type));
}

/**
 * Returns a check box for each flag, and for each value that is none, so that it can be taken away.
 * @param {Type} type
 * @param {Value | undefined} v
 * @param {string} path
 * @param {(v: Value) => void} set
 */
export function flagBoxes(type, v, path, set) {
  const { elem = anyType } = type;
  const on = [widened(type, v) ?? []].flat().map(flag => choice(elem, flag) ?? asText(flag));
  const names = [...new Set([...(elem.values ?? []), ...on])];
  const oninput = () => set(names.filter((_, i) => boxes[i].checked));
  /** @type {HTMLInputElement[]} */
  const boxes = names.map(name =>
    h('input', { type: 'checkbox', checked: on.includes(name), 'data-key': `${path} ${name}`, oninput }),
  );
  return h(
    'div',
    { class: 'flags', role: 'group', 'aria-label': path },
    names.map((name, i) => h('label', {}, boxes[i], name)),
  );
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
    const chosen = choice(type, v) ?? text;
    const select = h(
      'select',
      { oninput: () => set(select.value || undefined) },
      options(
        [...new Set(['', ...type.values, chosen])].map(value => [value]),
        chosen,
      ),
    );
    return select;
  }
  if (type.format) return formatInput(type, v, set);
  if (type.base === 'string') return textBox(text, set);
  const input = h('input', { value: text, spellcheck: 'false', inputmode: isNumeric(type) && 'decimal' });
  input.addEventListener('input', () =>
    set(input.value === '' ? undefined : isNumeric(type) ? number(input.value.trim()) : input.value),
  );
  return withPicker(input, sourceFor(type));
}
