// The rows inside a list, a record or a map of the form, and the controls that add to them.
import { blank, isGroup, typeOf } from './controls.js';
import { button, h, iconButton, options } from './dom.js';
import { nameOf, pathText } from './draft.js';
import { asText, clone, isMap, same } from './json.js';
import { among, sourceFor } from './picker.js';
import { anyType, registry } from './state.js';

/** A record with more empty inputs than this offers them as buttons. */
const mostEmptyFields = 8;

const newValues = [
  ['string', 'text'],
  ['float', 'number'],
  ['bool', 'yes or no'],
  ['list', 'list'],
  ['record', 'group'],
];

export class Groups {
  /** The type that is chosen for a new field, by the path of its record. @type {Map<string, string>} */
  #newTypes = new Map();

  /** @param {import('./form.js').Form} form */
  constructor(form) {
    this.form = form;
  }

  /** @param {Keys} keys @param {Type} type @param {Value | undefined} v */
  list(keys, type, v) {
    const list = Array.isArray(v) ? v : [];
    const elem = type.elem ?? anyType;
    const path = pathText(keys);
    const copy = () => /** @type {Value[]} */ (clone(this.form.draft.shown(keys) ?? list));
    const add = () => {
      this.form.restructure(`adding to ${nameOf(keys)}`, keys, [...copy(), blank(typeOf(elem, list.at(-1)))]);
      this.form.focusIn([...keys, list.length]);
    };
    /** @param {number} i */
    const entry = i => {
      const row = this.form.row([...keys, i], { name: String(i + 1), type: elem });
      const raise = () =>
        this.form.restructure(`reordering ${nameOf(keys)}`, keys, copy().toSpliced(i - 1, 2, copy()[i], copy()[i - 1]));
      if (i > 0) row.querySelector('.value')?.append(iconButton('↑', `Move ${path}[${i}] up`, raise));
      return row;
    };
    const override = () => this.form.restructure(`overriding ${nameOf(keys)}`, keys, clone(list));
    const isDefault = this.form.draft.shown(keys) === undefined && list.length > 0;
    return h(
      'div',
      {},
      isDefault
        ? button(`Change the default, ${asText(list)}`, override, { class: 'add' })
        : list.map((_, i) => entry(i)),
      button('+ Add', add, { class: 'add', 'aria-label': `Add to ${path}`, 'data-key': `add:${path}` }),
    );
  }

  /** Shows a record or a map. @param {Keys} keys @param {Type} type */
  record(keys, type) {
    const declared = type.fields ?? [];
    const present = [this.form.draft.inherited(keys), this.form.draft.own(keys)].flatMap(v =>
      isMap(v) ? Object.keys(v) : [],
    );
    const others = [...new Set(present)].filter(name => !declared.some(f => f.name === name)).sort();
    const empty = declared.filter(
      f =>
        !present.includes(f.name) &&
        !f.required &&
        f.default === undefined &&
        !this.form.revealed.has(pathText([...keys, f.name])),
    );
    const folded = empty.filter(f => empty.length > mostEmptyFields || isGroup(f.type));
    /** @param {Field} f */
    const offer = f =>
      button(`+ ${f.name}`, () => this.form.reveal([...keys, f.name]), { class: 'add', title: f.description });
    return h(
      'div',
      {},
      declared.filter(f => !folded.includes(f)).map(f => this.form.row([...keys, f.name], f)),
      others.map(name => this.form.row([...keys, name], { name, type: type.elem ?? anyType })),
      h('div', { class: 'chips' }, folded.map(offer)),
      (type.open || type.base === 'map') && this.#keyAdder(keys, type, present),
    );
  }

  /** @param {Keys} keys @param {Type} type @param {string[]} present */
  #keyAdder(keys, type, present) {
    const path = pathText(keys);
    const onchange = () => this.#newTypes.set(path, shape.value);
    /** @type {HTMLSelectElement} */
    const shape = h(
      'select',
      { 'aria-label': 'Type of the new field', onchange },
      options(newValues, this.#newTypes.get(path) ?? 'string'),
    );
    const typed = type.elem && type.elem.base !== 'any' ? type.elem : undefined;
    const inner = registry.columns.filter(c => same(c.keys.slice(0, -1), keys.slice(1)));
    const known = inner.map(c => c.keys[c.keys.length - 1]).filter(name => !present.includes(name));
    /** @param {string} name */
    const add = name => {
      const at = [...keys, name];
      const v =
        this.form.draft.shown(at) ?? blank(typed ?? { base: /** @type {Type['base']} */ (shape.value), text: '' });
      this.form.restructure(`adding ${nameOf(at)}`, at, v);
      return v !== '';
    };
    const choices = (type.key && sourceFor(type.key)) || among(known);
    return this.form.adder({ noun: type.elem ? 'key' : 'field', path, choices, extra: !typed && shape, add });
  }
}
