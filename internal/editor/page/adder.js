// The inputs of a form that add a tag, a key, a field or a language.
// What is typed into one counts as an unsaved change.
import { button, fill, h } from './dom.js';
import { withPicker } from './picker.js';

/**
 * @typedef {object} Addition
 * @property {string} noun
 * @property {string} path of what is added to
 * @property {import('./picker.js').Source} [choices]
 * @property {Child} [extra] another control
 * @property {(name: string) => string | undefined} [fault] says why a name cannot be added
 * @property {(name: string) => boolean} add reports whether the entry is complete without more typing
 */

/**
 * @param {import('./session.js').Session} session
 * @param {Addition} addition
 * @returns {{element: HTMLElement, finish: () => boolean}} finish adds what is typed,
 *   and reports whether a save can go on
 */
export function adder(session, { noun, path, choices, extra, fault, add }) {
  const problem = h('p', { class: 'fault', role: 'alert' });
  const input = h('input', {
    value: session.adding.get(path),
    placeholder: `+ new ${noun}`,
    'aria-label': `New ${noun}`,
    'data-key': `new ${noun} ${path}`.trim(),
    'data-adds': path,
    spellcheck: 'false',
  });
  const finish = () => {
    const name = session.adding.get(path)?.trim();
    if (!name) return true;
    const reason = fault?.(name);
    fill(problem, reason);
    if (reason) {
      input.focus();
      return false;
    }
    session.typeInAdder(path, noun, '');
    return add(name);
  };
  input.addEventListener('input', () => {
    fill(problem);
    session.typeInAdder(path, noun, input.value.trim() && input.value);
  });
  input.addEventListener('keydown', event => {
    if (event.key !== 'Enter' || event.isComposing) return;
    event.preventDefault();
    finish();
  });
  if (!extra) input.addEventListener('pick', finish);
  const element = h('div', { class: 'adder' }, withPicker(input, choices), extra, button('Add', finish), problem);
  return { element, finish };
}
