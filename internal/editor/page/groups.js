// The rows inside a list, a record, a union or a map of the form, and the controls that add to them.
import { blank, isGroup, isNumeric, typeOf } from './controls.js';
import { button, focusKey, h, iconButton, options } from './dom.js';
import { at, nameOf, pathText } from './draft.js';
import { asText, clone, isMap, newMap, same } from './json.js';
import { among, sourceFor } from './picker.js';
import { caseName, choice, isWhole, widened } from './schema.js';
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

/** Returns the keys that items have in the map at a path. @param {Keys} keys */
const usedKeys = keys =>
  registry.columns.filter(c => same(c.keys.slice(0, -1), keys.slice(1))).map(c => c.keys[c.keys.length - 1]);

/** Reports whether a field of one case can hold what that of another does. @param {Field} a @param {Field} b */
const isAlike = (a, b) => a.name === b.name && (same(a.type, b.type) || (isNumeric(a.type) && isNumeric(b.type)));

export class Groups {
  /** The type that is chosen for a new field, by the path of its record. @type {Map<string, string>} */
  #newTypes = new Map();

  /** @param {import('./form.js').Form} form */
  constructor(form) {
    this.form = form;
  }

  /** @param {Keys} keys @param {Type} type @param {Value | undefined} v @returns {Child} */
  inner(keys, type, v) {
    if (type.base === 'list') return this.#list(keys, type, v);
    if (!type.tag && type.format !== 'text') return this.record(keys, type);
    if (v && this.form.draft.shown(keys) === undefined) return this.#offerDefault(keys, v);
    if (type.tag) return this.#union(keys, type);
    return this.form.translations(keys, [...usedKeys(keys), ...this.#present(keys, type)]).rows;
  }

  /** A default is replaced whole, so a change to it begins with a copy. @param {Keys} keys @param {Value} v */
  #offerDefault(keys, v) {
    const override = () => this.form.restructure(`overriding ${nameOf(keys)}`, keys, clone(v));
    return button(`Change the default, ${asText(v)}`, override, { class: 'add' });
  }

  /** Shows the choice of a case, and the fields of the one that is chosen. @param {Keys} keys @param {Type} type */
  #union(keys, type) {
    const { form } = this;
    const { tag = '', cases = {}, fields: [tagField] = [] } = type;
    const tagKeys = [...keys, tag];
    const before = cases[caseName(type, { [tag]: form.draft.shown(tagKeys) ?? null }) ?? ''];
    /** @param {Value | undefined} name */
    const choose = name => {
      const next = Object.assign(newMap(), { [tag]: name });
      for (const f of cases[asText(name)]?.fields?.slice(1) ?? []) {
        const own = form.draft.own([...keys, f.name]);
        if (own !== undefined && (!before || before.fields?.some(old => isAlike(old, f)))) next[f.name] = own;
      }
      if (name) form.restructure(`changing ${nameOf(keys)} to ${name}`, keys, next);
      else form.restructure(`emptying ${nameOf(keys)}`, keys, typeof keys.at(-1) === 'number' ? newMap() : undefined);
      form.focus.moveTo(tagKeys);
    };
    // A table has a column for each field of each case, and leaves the others null.
    const hidden = type.fields
      ?.map(f => f.name)
      .filter(name => name === tag || form.draft.shown([...keys, name]) === null);
    return [
      form.row(tagKeys, tagField, { set: choose, remove: () => choose(undefined) }),
      this.record(keys, { ...before, base: 'record', text: '', fields: before?.fields?.slice(1) }, hidden),
    ];
  }

  /** Returns the keys that a map has, itself or from the parent. @param {Keys} keys @param {Type} type */
  #present(keys, type) {
    const { draft } = this.form;
    const all = [draft.inherited(keys), widened(type, draft.own(keys))].flatMap(v => (isMap(v) ? Object.keys(v) : []));
    return [...new Set(all)].filter(name => draft.shown([...keys, name]) !== undefined);
  }

  /** @param {Keys} keys @param {Type} type @param {Value | undefined} v */
  #list(keys, type, v) {
    const list = Array.isArray(v) ? v : [];
    const elem = type.elem ?? anyType;
    const path = pathText(keys);
    const copy = () => /** @type {Value[]} */ (clone(this.form.draft.shown(keys) ?? list));
    const add = () => {
      this.form.restructure(`adding to ${nameOf(keys)}`, keys, [...copy(), blank(typeOf(elem, list.at(-1)))]);
      this.form.focus.moveTo([...keys, list.length]);
    };
    /** The focus goes with the entry. @param {number} from @param {number} to @param {string} way */
    const move = (from, to, way) => {
      this.form.restructure(`reordering ${nameOf(keys)}`, keys, copy().with(from, copy()[to]).with(to, copy()[from]));
      this.form.focus.moveTo([...keys, to]);
      focusKey(this.form.element, `Move ${path}[${to}] ${way}`);
    };
    /** @param {number} i */
    const entry = i => {
      const name = (type.by && asText(at(list[i], [type.by]))) || String(i + 1);
      const row = this.form.row([...keys, i], { name, type: elem });
      const buttons = row.querySelector('.value');
      if (type.by) return row; // its entries merge by key, in the order in which they came
      if (i > 0) buttons?.append(iconButton('↑', `Move ${path}[${i}] up`, () => move(i, i - 1, 'up')));
      if (i < list.length - 1)
        buttons?.append(iconButton('↓', `Move ${path}[${i}] down`, () => move(i, i + 1, 'down')));
      return row;
    };
    const isDefault = this.form.draft.shown(keys) === undefined && list.length > 0;
    return h(
      'div',
      {},
      isDefault ? this.#offerDefault(keys, list) : list.map((_, i) => entry(i)),
      button('+ Add', add, {
        class: 'add',
        'aria-label': `Add to ${path}`,
        'data-key': `add:${path}`,
        'data-adds': path,
      }),
    );
  }

  /** Shows a record or a map. @param {Keys} keys @param {Type} type @param {string[]} hidden undeclared fields */
  record(keys, type, hidden = []) {
    const declared = type.fields ?? [];
    const present = this.#present(keys, type);
    const others = present.filter(name => !hidden.includes(name) && !declared.some(f => f.name === name)).sort();
    if (isWhole(type.key)) others.sort((a, b) => Number(a) - Number(b));
    const empty = declared.filter(
      f =>
        !present.includes(f.name) &&
        !f.required &&
        !f.formula &&
        f.default === undefined &&
        !this.form.revealed.has(pathText([...keys, f.name])),
    );
    const folded = empty.filter(f => empty.length > mostEmptyFields || isGroup(f.type));
    /** @param {Field} f */
    const offer = f =>
      button(`+ ${f.name}`, () => this.form.reveal([...keys, f.name]), {
        class: 'add',
        title: f.description,
        'data-key': `+ ${pathText([...keys, f.name])}`,
        'data-adds': pathText([...keys, f.name]),
      });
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
    const known = usedKeys(keys).filter(name => !present.includes(name));
    /** Gives a key its one spelling, or undefined if it is not of its type. @param {string} text */
    const spelt = text => {
      if (!isWhole(type.key)) return (type.key && choice(type.key, text)) ?? text;
      const digits = text.normalize('NFKC');
      return /^[-+]?\d+$/.test(digits) ? String(BigInt(digits)) : undefined;
    };
    const fault = (/** @type {string} */ text) => (spelt(text) ? undefined : `"${text}" is not a whole number.`);
    /** @param {string} text */
    const add = text => {
      const name = present.find(key => spelt(key) === spelt(text)) ?? spelt(text) ?? text;
      const way = [...keys, name];
      const v =
        this.form.draft.shown(way) ?? blank(typed ?? { base: /** @type {Type['base']} */ (shape.value), text: '' });
      this.form.restructure(`adding ${nameOf(way)}`, way, v);
      return v !== '';
    };
    const choices = (type.key && sourceFor(type.key)) || among(known);
    return this.form.adder({ noun: type.elem ? 'key' : 'field', path, choices, extra: !typed && shape, fault, add });
  }
}
