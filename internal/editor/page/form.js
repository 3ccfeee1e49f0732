// The form of an item, made from the schema where there is one and else from the values.
import { blank, control, typeOf } from './controls.js';
import { button, fill, focusKey, h, iconButton, options } from './dom.js';
import { at, pathText } from './draft.js';
import { asText, clone, isMap, same } from './json.js';
import { problemText } from './messages.js';
import { among, parents, sourceFor, withPicker } from './picker.js';
import { itemLink } from './route.js';
import { anyType, kindType, language, registry } from './state.js';

/** A record with more empty inputs than this offers them as buttons. */
const mostEmptyFields = 8;

const newValues = [['string', 'text'], ['float', 'number'], ['bool', 'yes or no'], ['list', 'list'], ['record', 'group']];

/** @param {Type} type */
function rangeText(type) {
  const min = asText(type.min), max = asText(type.max);
  return min && max ? `${min}…${max}` : min ? `≥ ${min}` : max && `≤ ${max}`;
}

export class Form {
  element = h('fieldset', { class: 'form' });
  /** @type {Map<string, {row: HTMLElement, mark: () => void}>} */
  #rows = new Map();
  /** The empty fields that were asked for. @type {Set<string>} */
  #revealed = new Set();

  /** @param {import('./draft.js').Draft} draft @param {() => void} changed @param {() => void} parentChanged */
  constructor(draft, changed, parentChanged) {
    this.draft = draft;
    this.changed = changed;
    this.parentChanged = parentChanged;
  }

  render() {
    const { def, parent } = this.draft, kinds = Object.keys(registry.kinds).filter(Boolean);
    const languages = [...new Set([language(), ...registry.languages.map(l => l.name), ...Object.keys(def.labels ?? {}), ...this.#asked('$labels.')])];
    const missing = def.template ? 0 : languages.filter(l => !def.labels?.[l]).length;
    this.#rows.clear();
    const kind = this.#row(['kind'], { name: 'Kind', type: kinds.length ? { base: 'enum', text: '', values: kinds } : anyType });
    const from = this.#row(['parent'], { name: 'Parent', type: { base: 'ref', text: '' } });
    kind.addEventListener('change', () => setTimeout(() => this.render()));
    from.addEventListener('change', this.parentChanged);
    fill(this.element, kind, from, this.#tags(),
      h('h3', {}, 'Fields'), this.#record(['fields'], kindType(def.kind ?? parent?.kind)),
      h('h3', {}, 'Labels ', missing > 0 && h('span', { class: 'badge missing' }, `${missing} missing`)),
      languages.map(name => this.#row(['labels', name], { name, type: anyType })),
      this.#adder('language', undefined, name => this.#reveal(['labels', name])));
  }

  /** Puts problems beside their fields, and returns those that have none. @param {Problem[]} problems */
  showProblems(problems) {
    for (const note of this.element.querySelectorAll('.problem')) note.remove();
    const rest = problems.filter(p => {
      if (p.item && p.item !== this.draft.def.name) return true;
      let path = p.path ?? '';
      while (path && !this.#rows.has(path)) path = path.slice(0, -1).replace(/[^.[]*$/, '').slice(0, -1);
      this.#rows.get(path)?.row.append(h('p', { class: 'problem', role: 'alert' }, path === p.path ? '' : `${p.path}: `, problemText(p)));
      return !path;
    });
    this.element.querySelector('.problem')?.scrollIntoView({ block: 'nearest' });
    return rest;
  }

  /** @param {string} prefix */
  #asked(prefix) { return [...this.#revealed].filter(path => path.startsWith(prefix)).map(path => path.slice(prefix.length)); }

  /** @param {Keys} keys */
  #reveal(keys) {
    this.#revealed.add(pathText(keys));
    this.render();
    focusKey(this.element, pathText(keys));
  }

  /** Makes a change that alters the form's shape. @param {Keys} keys @param {Value | undefined} v */
  #restructure(keys, v) {
    this.draft.set(keys, v);
    this.#reveal(keys);
    this.changed();
    if (keys[0] === 'parent') this.parentChanged();
  }

  /** @param {Keys} keys */
  #shown(keys) {
    const own = this.draft.own(keys);
    return own === undefined ? this.draft.inherited(keys) : own;
  }

  /** @param {Keys} keys @param {Field} field */
  #row(keys, field) {
    const { draft } = this, path = pathText(keys), id = `field:${path}`, inList = typeof keys.at(-1) === 'number';
    const v = this.#shown(keys) ?? field.default, type = typeOf(field.type, v), group = ['list', 'map', 'record'].includes(type.base);
    const fallback = () => draft.inherited(keys) ?? field.default;
    const hint = h('small', { class: 'hint' }), jump = h('span', { class: 'jump' });
    const reset = iconButton(!inList && fallback() !== undefined ? '↺' : '×', `${inList || fallback() === undefined ? 'Remove' : 'Reset'} ${path.replace('$', '')}`,
      () => this.#restructure(keys, undefined));
    const row = h('div', { class: group ? 'field group' : 'field', role: group && 'group', 'aria-label': group && path },
      h('label', { for: id, title: [field.name, field.type.text].filter(Boolean).join(': ') }, field.name, field.required && h('b', { title: 'required' }, ' *')));
    const mark = () => {
      const own = draft.own(keys) !== undefined, now = this.#shown(keys);
      const source = own ? '' : draft.inherited(keys) !== undefined ? 'inherited' : field.default !== undefined ? 'default' : '';
      row.classList.toggle('inherited', source !== '');
      row.classList.toggle('edited', !group && !same(draft.own(keys), at(draft.saved, keys)));
      row.classList.toggle('untranslated', keys[0] === 'labels' && !own && !draft.def.template);
      reset.hidden = !own && !inList;
      hint.textContent = source || (now === null ? 'null' : rangeText(type));
      fill(jump, type.base === 'ref' && typeof now === 'string' && now && itemLink(now, h('span', { role: 'img', 'aria-label': `Open ${now}` }, '→')));
    };
    this.#rows.set(path, { row, mark });
    if (group) {
      row.append(h('div', { class: 'value' }, hint), reset, h('div', { class: 'inner' }, type.base === 'list' ? this.#list(keys, type, v) : this.#record(keys, type)));
    } else {
      const input = control(keys[0] === 'parent' ? anyType : type, v, typed => {
        draft.set(keys, typed === undefined && inList ? '' : typed);
        row.querySelector('.problem')?.remove();
        for (const other of this.#rows.values()) other.mark();
        this.changed();
      });
      if (keys[0] === 'parent' && input instanceof HTMLInputElement) withPicker(input, parents);
      Object.assign(input, { id, lang: keys[0] === 'labels' ? field.name : '' });
      input.dataset.key = path;
      input.setAttribute('placeholder', keys[0] === 'labels' ? 'missing' : asText(fallback()) || type.text);
      row.append(h('div', { class: 'value' }, input, hint, jump), reset);
    }
    if (field.description) row.append(h('small', { class: 'about' }, field.description));
    mark();
    return row;
  }

  /** @param {Keys} keys @param {Type} type @param {Value | undefined} v */
  #list(keys, type, v) {
    const list = Array.isArray(v) ? v : [], elem = type.elem ?? anyType;
    const add = () => {
      this.draft.set(keys, clone(this.#shown(keys) ?? list));
      this.#restructure([...keys, this.#length(keys)], blank(typeOf(elem, list.at(-1))));
    };
    /** @param {number} i */
    const raise = i => {
      const moved = /** @type {Value[]} */ (clone(this.#shown(keys) ?? list));
      moved.splice(i - 1, 0, ...moved.splice(i, 1));
      this.#restructure(keys, moved);
    };
    const entries = this.#shown(keys) === undefined && list.length ? button(`Change the default, ${asText(list)}`, () => this.#restructure(keys, clone(list)), { class: 'add' })
      : list.map((_, i) => {
        const row = this.#row([...keys, i], { name: String(i + 1), type: elem });
        if (i > 0) row.querySelector('.value')?.append(iconButton('↑', `Move ${pathText([...keys, i])} up`, () => raise(i)));
        return row;
      });
    return h('div', {}, entries, button('+ Add', add, { class: 'add', 'aria-label': `Add to ${pathText(keys)}`, 'data-key': `add:${pathText(keys)}` }));
  }

  /** @param {Keys} keys */
  #length(keys) { return /** @type {Value[]} */ (this.draft.own(keys)).length; }

  /** Shows a record or a map. @param {Keys} keys @param {Type} type */
  #record(keys, type) {
    const declared = type.fields ?? [];
    const present = [this.draft.inherited(keys), this.draft.own(keys)].flatMap(v => isMap(v) ? Object.keys(v) : []);
    const others = [...new Set(present)].filter(name => !declared.some(f => f.name === name)).sort();
    const empty = declared.filter(f => !present.includes(f.name) && !f.required && f.default === undefined && !this.#revealed.has(pathText([...keys, f.name])));
    const folded = empty.filter(f => empty.length > mostEmptyFields || ['list', 'map', 'record'].includes(f.type.base));
    const shape = h('select', { 'aria-label': 'Type of the new field' }, options(newValues, 'string'));
    const known = registry.columns.filter(c => same(c.keys.slice(0, -1), keys.slice(1))).map(c => c.keys[c.keys.length - 1]).filter(name => !present.includes(name));
    const typed = type.elem && type.elem.base !== 'any' ? type.elem : undefined;
    /** @param {string} name */
    const add = name => this.#restructure([...keys, name], this.#shown([...keys, name]) ?? blank(typed ?? { base: /** @type {Type['base']} */ (shape.value), text: '' }));
    return h('div', {},
      declared.filter(f => !folded.includes(f)).map(f => this.#row([...keys, f.name], f)),
      others.map(name => this.#row([...keys, name], { name, type: type.elem ?? anyType })),
      h('div', { class: 'chips' }, folded.map(f => button(`+ ${f.name}`, () => this.#reveal([...keys, f.name]), { class: 'add', title: f.description }))),
      (type.open || type.base === 'map') && this.#adder(type.elem ? 'key' : 'field', type.key && sourceFor(type.key) || among(known), add, !typed && shape));
  }

  /** @param {string} noun @param {import('./picker.js').Source | undefined} source @param {(name: string) => void} add @param {Child} [more] */
  #adder(noun, source, add, more) {
    const name = withPicker(h('input', { placeholder: `+ new ${noun}`, 'aria-label': `New ${noun}`, 'data-key': `new ${noun}` }), source);
    const submit = () => name.value.trim() && add(name.value.trim());
    name.addEventListener('keydown', event => event.key === 'Enter' && !event.isComposing && submit());
    return h('div', { class: 'adder' }, name, more, button('Add', submit));
  }

  #tags() {
    const own = this.draft.def.tags ?? [], inherited = this.draft.parent?.tags?.filter(tag => !own.includes(tag));
    return h('div', { class: 'field' }, h('label', {}, 'Tags'), h('div', { class: 'chips' },
      inherited?.map(tag => h('span', { class: 'chip inherited', title: 'inherited' }, tag)),
      own.map((tag, i) => h('span', { class: 'chip' }, tag, iconButton('×', `Remove the tag ${tag}`, () => this.#restructure(['tags', i], undefined)))),
      this.#adder('tag', undefined, tag => this.#restructure(['tags'], [...new Set([...own, tag])]))));
  }
}
