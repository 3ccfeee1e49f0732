// Makes elements. Text only ever becomes text nodes, never markup.

/** @param {Child[]} children @returns {(Node | string)[]} */
const flat = children => children.flatMap(c => (Array.isArray(c) ? flat(c) : c ? [c] : []));

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, string | number | boolean | undefined | ((event: any) => void)>} attributes
 *   a function under a name such as onclick is a listener
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, v] of Object.entries(attributes)) {
    if (typeof v === 'function') element.addEventListener(name.slice(2), v);
    else if (v !== undefined && v !== false) element.setAttribute(name, v === true ? '' : String(v));
  }
  element.append(...flat(children));
  return element;
}

/** @param {unknown} e */
const takesText = e => e instanceof HTMLInputElement || e instanceof HTMLTextAreaElement;

/**
 * Replaces an element's content. The focus and the caret go to what has the same data-key as what had them.
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  const old = document.activeElement;
  const key = element.contains(old) && old?.getAttribute('data-key');
  const [start, end] = takesText(old) ? [old.selectionStart, old.selectionEnd] : [null, null];
  element.replaceChildren(...flat(children));
  if (!key) return;
  focusKey(element, key);
  const now = document.activeElement;
  if (start !== null && takesText(old) && takesText(now) && now.value === old.value) now.setSelectionRange(start, end);
}

/**
 * Is {@link fill}, but keeps content that looks the same, so that a click that has begun on it is not lost.
 * @param {Element} element
 * @param {Child[]} children whose listeners must depend on nothing that they don't show
 */
export function refill(element, ...children) {
  const fresh = element.cloneNode();
  if (fresh instanceof Element) fresh.append(...flat(children));
  if (!fresh.isEqualNode(element)) fill(element, [...fresh.childNodes]);
}

/** @param {Element} within @param {string} key */
export function focusKey(within, key) {
  const found = within.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (found instanceof HTMLElement) found.focus();
}

/** @param {Child} text @param {() => unknown} onclick @param {Record<string, string | boolean | undefined>} [more] */
export const button = (text, onclick, more) => h('button', { type: 'button', onclick, ...more }, text);

/** @param {string} symbol @param {string} label @param {() => unknown} onclick */
export const iconButton = (symbol, label, onclick) =>
  button(symbol, onclick, { class: 'icon', title: label, 'aria-label': label, 'data-key': label });

/** @param {string} text @param {HTMLElement} control */
export const labelled = (text, control) => h('label', { class: 'labelled' }, h('span', {}, text), control);

/** @param {string[][]} choices the value and the text of each @param {string} chosen */
export const options = (choices, chosen) =>
  choices.map(([value, text]) => h('option', { value, selected: value === chosen }, text ?? value));

/** Highlights every second piece. @param {string[]} parts */
export const marked = parts => parts.map((text, i) => (i % 2 ? h('mark', {}, text) : text));

/** @param {number} n @param {string} noun */
export const count = (n, noun) => `${n.toLocaleString('en')} ${noun}${n === 1 ? '' : 's'}`;

/** @param {string} text */
export const sentence = text =>
  text.replace(/^(the|there|an?|no|it|cannot|this) /, s => s[0].toUpperCase() + s.slice(1));
