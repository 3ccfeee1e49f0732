// A list of choices under a text input.
import { get } from './api.js';
import { fill, h } from './dom.js';
import { picture } from './pictures.js';
import { language, registry } from './state.js';

/** @typedef {(text: string) => Choice[] | Promise<Choice[]>} Source */

const mostChoices = 50;

/** @param {string[]} values @returns {Source} */
export const among = values => text =>
  values.filter(v => v.toLowerCase().includes(text.toLowerCase())).map(value => ({ value }));

/** @param {string[]} [kinds] @returns {Source} */
export const items =
  (kinds = ['']) =>
  async q => {
    /** @type {ItemList[]} */
    const lists = await Promise.all(kinds.map(kind => get('items', { q, kind, lang: language(), limit: 8 })));
    return lists.flatMap(list => list.items).map(row => ({ value: row.name, note: row.label ?? row.kind }));
  };

/** @param {string} text @returns {Promise<Choice[]>} */
export const parents = async text => [
  ...(await among(registry.templates.map(t => t.name))(text)),
  ...(await items()(text)),
];

/** Offers an enum's values, which their other spellings find too. @param {Type} type @returns {Source} */
const spelt =
  ({ values = [], spellings }) =>
  text =>
    values
      .map(value => ({ value, note: spellings?.[value]?.join(', ') }))
      .filter(({ value, note }) => [value, note].some(words => words?.toLowerCase().includes(text.toLowerCase())));

/** @param {string} asset its type @returns {Source} */
const assets = asset => async q => {
  /** @type {{files: string[]}} */
  const { files } = await get('assets', { type: asset, q, limit: mostChoices });
  return files.map(value => ({ value, asset }));
};

/** @param {Type} type @returns {Source | undefined} */
export function sourceFor(type) {
  if (type.base === 'ref') return items(type.kinds);
  if (type.format === 'asset') return assets(type.text);
  if (type.values) return spelt(type);
  return type.base === 'bool' ? among(['true', 'false']) : undefined;
}

let pickers = 0;

/**
 * Makes an input a combo box. A choice fires input and change, as typing does, and then pick,
 * whose detail says whether Enter made it.
 * The event pickerclose closes the list.
 * @template {HTMLInputElement | HTMLTextAreaElement} T
 * @param {T} input
 * @param {Source | undefined} source
 */
export function withPicker(input, source, { arrowsOpen = true } = {}) {
  if (!source) return input;
  const list = h('ul', { class: 'picker', role: 'listbox', id: `picker${++pickers}` });
  /** @type {Choice[]} */
  let choices = [];
  let at = -1;
  let turn = 0;
  const draw = () => {
    input.ariaExpanded = String(choices.length > 0);
    input.setAttribute('aria-activedescendant', at < 0 ? '' : `${list.id}-${at}`);
    if (!choices.length) return list.remove();
    fill(
      list,
      choices.map((c, i) =>
        h(
          'li',
          { role: 'option', id: `${list.id}-${i}`, 'aria-selected': String(i === at), onclick: () => choose(c) },
          c.value,
          c.asset ? picture(c.asset, c.value) : h('small', {}, c.note),
        ),
      ),
    );
    (input.closest('dialog') ?? document.body).append(list);
    const box = input.getBoundingClientRect(),
      below = box.bottom + list.offsetHeight < innerHeight;
    list.style.minWidth = `${box.width}px`;
    list.style.left = `${Math.min(box.left, innerWidth - list.offsetWidth)}px`;
    list.style.top = `${below ? box.bottom + 2 : box.top - list.offsetHeight - 2}px`;
    list.children[at]?.scrollIntoView({ block: 'nearest' });
  };
  const close = () => {
    turn++;
    choices = [];
    at = -1;
    draw();
  };
  /** @param {string} text */
  const open = async text => {
    const mine = ++turn,
      found = await Promise.resolve(source(text)).catch(() => []);
    if (mine !== turn || document.activeElement !== input) return;
    choices = found.length === 1 && found[0].value === text ? [] : found.slice(0, mostChoices);
    at = -1;
    draw();
  };
  /** @param {Choice} choice */
  const choose = (choice, byKey = false) => {
    input.value = choice.value;
    for (const type of ['input', 'change']) input.dispatchEvent(new Event(type, { bubbles: true }));
    input.dispatchEvent(new CustomEvent('pick', { detail: byKey }));
    close();
  };
  Object.assign(input, { role: 'combobox', ariaExpanded: 'false', autocomplete: 'off' });
  input.setAttribute('aria-controls', list.id);
  list.addEventListener('mousedown', event => event.preventDefault());
  input.addEventListener('input', () => open(input.value));
  input.addEventListener('click', () => open(''));
  for (const type of ['blur', 'pickerclose']) input.addEventListener(type, close);
  /** @param {KeyboardEvent} event */
  const onKey = event => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (step && !choices.length && (arrowsOpen || event.altKey)) open('');
    else if (step && choices.length) {
      at = Math.max(0, Math.min(choices.length - 1, at + step));
      draw();
    } else if (event.key === 'Enter' && at >= 0) choose(choices[at], true);
    else if (event.key === 'Escape' && choices.length) close();
    else return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  /** @type {HTMLElement} */ (input).addEventListener('keydown', onKey, { capture: true });
  return input;
}
