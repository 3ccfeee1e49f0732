// The form of an item, made from the schema where there is one and else from the values.
import { adder } from './adder.js';
import { afterClick, button, fill, h, iconButton } from './dom.js';
import { nameOf, pathText } from './draft.js';
import { explain } from './explain.js';
import { FieldRow, markView } from './fieldrow.js';
import { FormFocus } from './formfocus.js';
import { Groups } from './groups.js';
import { languages, languageTag, notALanguage } from './languages.js';
import { lock } from './lock.js';
import { problemText } from './messages.js';
import { relativeChanges } from './relative.js';
import { anyType, kindType, language, registry } from './state.js';

export class Form {
  element = h('fieldset', { class: 'form' });
  /** @type {Map<string, FieldRow>} */
  #rows = new Map();
  /** @type {Map<string, () => boolean>} */
  #adders = new Map();
  /** The empty fields that were asked for. @type {Set<string>} */
  revealed = new Set();
  #groups = new Groups(this);
  focus = new FormFocus(this.element, this.#rows);

  /** @param {import('./session.js').Session} session */
  constructor(session) {
    this.session = session;
    this.draft = session.draft;
  }

  render() {
    const { placement } = this.session;
    const kinds = Object.keys(registry.kinds).filter(Boolean);
    const focused = this.focus.keys;
    this.#rows.clear();
    this.#adders.clear();
    /** @type {Type} */
    const choice = kinds.length ? { base: 'enum', text: '', values: kinds } : anyType;
    const kind = this.row(['kind'], { name: 'Kind', type: choice });
    const parent = this.row(['parent'], { name: 'Parent', type: { base: 'ref', text: '' } });
    const redrawOnceFocusHasMoved = () => setTimeout(() => this.#redraw());
    kind.addEventListener('change', () => afterClick(redrawOnceFocusHasMoved));
    parent.addEventListener('change', () => afterClick(() => this.#parentChanged()));
    const tags = this.#tags();
    fill(
      this.element,
      placement?.rows(this.row(['name'], { name: 'Name', type: anyType })),
      kind,
      parent,
      this.#moreParents(),
      tags,
      h('h3', {}, 'Fields'),
      this.#groups.record(['fields'], kindType(this.draft.kind)),
      relativeChanges(this),
      this.#labels(),
    );
    lock(this.element, this.session.item, [...this.#rows, ['$tags', { element: tags }]]);
    if (focused && !this.element.contains(document.activeElement)) this.focus.moveTo(focused);
  }

  /** Adds the tags and keys that are typed but not entered, and reports whether the draft is ready to be saved. */
  finishAdding() {
    const { adding } = this.session;
    return [...adding.keys()].every(path => this.#adders.get(path)?.() ?? adding.delete(path));
  }

  /** Puts problems beside their fields, and returns those that have none. @param {Problem[]} problems */
  showProblems(problems) {
    for (const note of this.element.querySelectorAll('.problem')) note.remove();
    return problems.filter(p => {
      const path = this.#rowOf(p);
      const note = h('p', { class: 'problem', role: 'alert' }, path === p.path ? '' : `${p.path}: `, problemText(p));
      this.#rows.get(path)?.element.append(note);
      return !path;
    });
  }

  /** Returns the path of the row nearest to a problem, or ''. @param {Problem} problem */
  #rowOf({ item, path = '' }) {
    if (item && item !== this.session.name) return '';
    while (path && !this.#rows.has(path))
      path = path
        .slice(0, -1)
        .replace(/[^.[]*$/, '')
        .slice(0, -1);
    return path;
  }

  /** Takes down the problems that a change to a value may have mended. @param {Keys} keys */
  #mended(keys) {
    const { failure } = this.session;
    const path = pathText(keys);
    const stays = (/** @type {Problem} */ p) => {
      const row = this.#rowOf(p);
      return (
        row &&
        keys[0] === 'fields' &&
        !`${row}.`.replaceAll('[', '.').startsWith(`${path}.`.replaceAll('[', '.')) &&
        !path.startsWith(row)
      );
    };
    const problems = failure?.problems?.filter(stays);
    this.session.failure = problems?.length ? { error: 'mend the marked values', problems } : undefined;
  }

  #redraw() {
    this.session.version++;
    this.session.touch();
  }

  async #parentChanged() {
    const { session, draft } = this;
    await session.loadParent();
    if (!session.item && draft.parent?.kind)
      session.change('leaving the kind to the parent', () => delete draft.def.kind);
    this.#redraw();
  }

  /** @param {Keys} keys */
  reveal(keys) {
    this.revealed.add(pathText(keys));
    this.#redraw();
    this.focus.moveTo(keys);
  }

  /**
   * Makes a change that alters the form's shape.
   * @param {string} what
   * @param {Keys} keys
   * @param {Value | undefined} v
   */
  restructure(what, keys, v) {
    this.#mended(typeof keys.at(-1) === 'number' ? keys.slice(0, -1) : keys);
    this.session.change(what, () => this.draft.set(keys, v));
    this.reveal(keys);
    if (keys[0] === 'parent' || keys[0] === 'more_parents') this.#parentChanged();
  }

  /**
   * @param {Keys} keys
   * @param {Field} field
   * @param {Partial<import('./fieldrow.js').RowActions>} [actions] that take the place of the usual ones
   * @returns {HTMLElement}
   */
  row(keys, field, actions) {
    const { draft, session } = this;
    const row = new FieldRow(draft, keys, field, {
      set: v => {
        this.#mended(keys);
        session.change(`editing ${nameOf(keys)}`, () => draft.set(keys, v), pathText(keys));
        for (const other of this.#rows.values()) other.mark();
        session.placement?.update();
      },
      remove: () => this.restructure(`removing ${nameOf(keys)}`, keys, undefined),
      explain: session.item && (() => this.explain(keys)),
      inner: (type, v) => this.#groups.inner(keys, type, v),
      ...actions,
    });
    this.#rows.set(pathText(keys), row);
    return row.element;
  }

  /** @param {import('./adder.js').Addition} addition */
  adder(addition) {
    const { element, finish } = adder(this.session, addition);
    this.#adders.set(addition.path, finish);
    return element;
  }

  /** Explains one value of the item as it is saved, or all. @param {Keys} [keys] */
  explain(keys) {
    if (this.session.item) explain(this.session.item.definition.name, keys && pathText(keys));
  }

  /** Returns a row for each parent after the first, and what adds one. */
  #moreParents() {
    const { parent, more_parents: more = [] } = this.draft.def;
    const rows = more.map((_, i) => this.row(['more_parents', i], { name: 'then', type: { base: 'ref', text: '' } }));
    for (const row of rows) row.addEventListener('change', () => afterClick(() => this.#parentChanged()));
    const add = () => {
      this.restructure('adding a parent', ['more_parents'], [...(this.draft.def.more_parents ?? []), '']);
      this.focus.moveTo(['more_parents', more.length]);
    };
    const title = 'Where several parents have a value, the earlier one wins';
    const offer = button('+ Parent', add, { class: 'add', title, 'data-key': 'new parent' });
    return [rows, parent && h('div', { class: 'field' }, h('span'), h('div', {}, offer))];
  }

  #labels() {
    const { labels = {}, template } = this.draft.def;
    const { all, rows } = this.translations(['labels'], Object.keys(labels));
    const missing = template ? 0 : all.filter(l => !labels[l]).length;
    return [h('h3', {}, 'Labels ', missing > 0 && h('span', { class: 'badge missing' }, `${missing} missing`)), rows];
  }

  /**
   * Returns the rows of the labels or of a text, one for each language.
   * @param {Keys} keys
   * @param {string[]} known the languages that it has, beside those of the registry's labels
   */
  translations(keys, known) {
    const prefix = `${pathText(keys)}.`;
    const asked = [...this.revealed].filter(path => path.startsWith(prefix)).map(path => path.slice(prefix.length));
    const all = [...new Set([language(), ...registry.languages.map(l => l.name), ...known, ...asked])];
    /** @param {string} text */
    const add = text => {
      this.reveal([...keys, languageTag(text) ?? text]);
      return false;
    };
    const fault = (/** @type {string} */ text) => (languageTag(text) ? undefined : notALanguage(text));
    const rows = [
      all.map(name => this.row([...keys, name], { name, type: anyType })),
      this.adder({ noun: 'language', path: pathText(keys), choices: languages, fault, add }),
    ];
    return { all, rows };
  }

  #tags() {
    const own = this.draft.def.tags ?? [];
    const { parent, saved, marks } = this.draft;
    // A relative change may have taken an inherited tag away.
    const stays = (/** @type {string} */ tag) =>
      !marks.$tags?.relative || saved.tags?.includes(tag) || this.session.item?.resolved.tags?.includes(tag);
    const inherited = parent?.tags?.filter(tag => !own.includes(tag) && stays(tag));
    /** @param {string} tag @param {number} i */
    const chip = (tag, i) => {
      const remove = () => this.restructure(`removing the tag ${tag}`, ['tags', i], undefined);
      return h('span', { class: 'chip' }, tag, iconButton('×', `Remove the tag ${tag}`, remove));
    };
    /** @param {string} tag */
    const add = tag => {
      this.restructure(`adding the tag ${tag}`, ['tags'], [...new Set([...own, tag])]);
      return true;
    };
    return h(
      'div',
      { class: 'field' },
      h('label', {}, 'Tags'),
      h(
        'div',
        { class: 'chips' },
        inherited?.map(tag => h('span', { class: 'chip inherited', title: 'inherited' }, tag)),
        own.map(chip),
        this.adder({ noun: 'tag', path: '$tags', add }),
        markView(marks.$tags, this.session.item && (() => this.explain(['tags']))),
      ),
    );
  }
}
