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
export const takesText = e => e instanceof HTMLInputElement || e instanceof HTMLTextAreaElement;

/**
 * Replaces an element's content. The focus and the caret go to what has the same data-key as what had them,
 * or else to the panel or view around it.
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  const old = document.activeElement;
  const hadFocus = element.contains(old);
  const key = hadFocus && old?.getAttribute('data-key');
  const [start, end] = takesText(old) ? [old.selectionStart, old.selectionEnd] : [null, null];
  element.replaceChildren(...flat(children));
  if (key) focusKey(element, key);
  const around = hadFocus && document.activeElement === document.body && element.closest('[tabindex]');
  if (around instanceof HTMLElement) around.focus({ preventScroll: true });
  const now = document.activeElement;
  if (key && start !== null && takesText(old) && takesText(now) && now.value === old.value)
    now.setSelectionRange(start, end);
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

/** What waits for the end of a click that has begun. @type {(() => void)[] | undefined} */
let waiting;

/** @param {MouseEvent} event */
function pressed({ target }) {
  if (!(target instanceof Element) || !target.closest('a, button, label, summary, [type=checkbox], [type=radio]'))
    return;
  const actions = (waiting ??= []);
  const ended = new AbortController();
  const release = () => {
    ended.abort();
    waiting = undefined;
    setTimeout(() => actions.splice(0).forEach(action => action())); // after the click, which follows at once
  };
  for (const type of ['mouseup', 'dragend', 'contextmenu', 'keydown'])
    addEventListener(type, release, { capture: true, signal: ended.signal });
}

addEventListener('mousedown', pressed, { capture: true });

/**
 * Runs an action now or, if a link or button is being pressed, after its click. An input reports its change on the
 * press that leaves it, and to draw the page anew then would take away what is being clicked.
 * @param {() => void} action
 */
export const afterClick = action => (waiting ? void waiting.push(action) : action());

/**
 * Gives a textarea's text the line ends that it had before. A script keeps its last one, which typing on the empty
 * line after it would take away.
 * @param {string} before
 * @param {string} text
 */
export function withEndings(before, text) {
  const lineEnd = /\r\n?|\n/.exec(before)?.[0] ?? '\n'; // a textarea turns them all into \n
  const ended = text && before.endsWith(lineEnd) && !text.endsWith('\n') ? `${text}\n` : text;
  return ended.replaceAll('\n', lineEnd);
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
