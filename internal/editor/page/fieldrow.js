// One row of the form: a label, an input or a group of rows, and where its value comes from.
import { control, isGroup, nameInput, typeOf } from './controls.js';
import { fill, h, iconButton } from './dom.js';
import { at, pathText } from './draft.js';
import { asText, same } from './json.js';
import { parents, withPicker } from './picker.js';
import { itemLink } from './route.js';

/**
 * @typedef {object} RowActions
 * @property {(v: Value | undefined) => void} set
 * @property {() => void} remove
 * @property {(type: Type, v: Value | undefined) => Child} inner makes the rows of a group
 */

/** @param {Type} type */
function rangeText(type) {
  const min = asText(type.min);
  const max = asText(type.max);
  return min && max ? `${min}…${max}` : min ? `≥ ${min}` : max && `≤ ${max}`;
}

export class FieldRow {
  #hint = h('small', { class: 'hint' });
  #jump = h('span', { class: 'jump' });
  #reset;
  #inList;

  /** @param {import('./draft.js').Draft} draft @param {Keys} keys @param {Field} field @param {RowActions} actions */
  constructor(draft, keys, field, actions) {
    const path = pathText(keys);
    const v = draft.shown(keys) ?? field.default;
    this.draft = draft;
    this.keys = keys;
    this.field = field;
    this.type = typeOf(field.type, v);
    this.#inList = typeof keys.at(-1) === 'number';
    const fallback = this.#inList ? undefined : (draft.inherited(keys) ?? field.default);
    const [symbol, verb] = fallback === undefined ? ['×', 'Remove'] : ['↺', 'Reset'];
    this.#reset = iconButton(symbol, `${verb} ${path.replace('$', '')}`, actions.remove);
    const group = isGroup(this.type);
    const title = [field.name, field.type.text].filter(Boolean).join(': ');
    this.element = h(
      'div',
      { class: group ? 'field group' : 'field', role: group && 'group', 'aria-label': group && path },
      h('label', { for: `field:${path}`, title }, field.name, field.required && h('b', { title: 'required' }, ' *')),
      h('div', { class: 'value' }, !group && this.#input(v, fallback, actions.set), this.#hint, this.#jump),
      this.#reset,
      group && h('div', { class: 'inner' }, actions.inner(this.type, v)),
      field.description && h('small', { class: 'about' }, field.description),
    );
    this.mark();
  }

  /** Shows whether the value is the item's own, and whether it was edited. */
  mark() {
    const { draft, keys, type } = this;
    const { classList } = this.element;
    const own = draft.own(keys) !== undefined;
    const now = draft.shown(keys);
    const source = own ? '' : now !== undefined ? 'inherited' : this.field.default !== undefined ? 'default' : '';
    classList.toggle('inherited', source !== '');
    classList.toggle('edited', !isGroup(type) && !same(draft.own(keys), at(draft.saved, keys)));
    classList.toggle('untranslated', keys[0] === 'labels' && !own && !draft.def.template);
    this.#reset.hidden = (!own && !this.#inList) || keys[0] === 'name';
    this.#hint.textContent = source || (now === null ? 'null' : rangeText(type));
    const arrow = h('span', { role: 'img', 'aria-label': `Open ${asText(now)}` }, '→');
    fill(this.#jump, type.base === 'ref' && typeof now === 'string' && now && itemLink(now, arrow));
  }

  /** @param {Value | undefined} v @param {Value | undefined} fallback @param {RowActions['set']} set */
  #input(v, fallback, set) {
    const { keys, type } = this;
    const [part] = keys;
    const isName = part !== 'fields' && part !== 'labels' && !type.values;
    /** @param {Value | undefined} typed */
    const changed = typed => set(typed === undefined && (this.#inList || part === 'name') ? '' : typed);
    const input = isName
      ? withPicker(nameInput(asText(v), changed), part === 'parent' ? parents : undefined)
      : control(type, v, changed);
    Object.assign(input, { id: `field:${pathText(keys)}`, lang: part === 'labels' ? this.field.name : '' });
    input.dataset.key = pathText(keys);
    input.setAttribute('placeholder', part === 'labels' ? 'missing' : asText(fallback) || type.text);
    if (!(input instanceof HTMLSelectElement) && input.type !== 'checkbox') this.#typeOverInherited(input);
    return input;
  }

  /** Typing replaces a value that is not the item's own. @param {HTMLInputElement | HTMLTextAreaElement} input */
  #typeOverInherited(input) {
    const isInherited = () => this.element.classList.contains('inherited');
    input.addEventListener('focus', () => isInherited() && input.select());
    input.addEventListener('mousedown', event => {
      if (!isInherited() || document.activeElement === input) return;
      event.preventDefault(); // which would put the caret where the click is
      input.focus();
    });
  }
}
