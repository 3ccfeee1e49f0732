// One row of the form: a label, an input or a group of rows, and where its value comes from.
import { control, flagBoxes, isGroup, nameInput, shownText, typeOf } from './controls.js';
import { fill, h, iconButton } from './dom.js';
import { pathText } from './draft.js';
import { asText, same } from './json.js';
import { markOf } from './marks.js';
import { parents, withPicker } from './picker.js';
import { picture } from './pictures.js';
import { itemLink } from './route.js';
import { registry } from './state.js';
import { calendarFor, hasCalendar } from './times.js';

/**
 * @typedef {object} RowActions
 * @property {(v: Value | undefined) => void} set
 * @property {() => void} remove
 * @property {(() => void) | undefined} explain unless the item is new
 * @property {(type: Type, v: Value | undefined) => Child} inner makes the rows of a group
 */

/** @param {Type} type */
function rangeText(type) {
  const min = asText(type.min);
  const max = asText(type.max);
  return min && max ? `${min}…${max}` : min ? `≥ ${min}` : max && `≤ ${max}`;
}

/** What an empty input shows. @type {Record<string, string | undefined>} */
const examples = { datetime: 'YYYY-MM-DD hh:mm', date: 'YYYY-MM-DD', duration: 'as in 1h30m' };

/**
 * Returns the button that explains a value. It names the layers and the relative changes that made it, if any.
 * @param {Mark | undefined} of
 * @param {(() => void) | undefined} explain
 */
export function markView(of, explain) {
  const mark = markOf(of);
  const title = [mark?.told, 'Explain (Ctrl+I)'].filter(Boolean).join('. ');
  const look = mark ? `why badge ${mark.layered ? 'layer' : ''}` : 'why bare';
  // A button would be disabled with the form of an item that is read-only.
  const attributes = { role: 'button', class: look, title, 'aria-label': title, onclick: explain };
  return explain && h('span', attributes, mark?.brief);
}

export class FieldRow {
  #hint = h('small', { class: 'hint' });
  #jump = h('span', { class: 'jump' });
  /** The asset whose picture is shown. */
  #pictured = '';
  #picture = h('span');
  #reset;
  #inList;
  #isTranslation;

  /** @param {import('./draft.js').Draft} draft @param {Keys} keys @param {Field} field @param {RowActions} actions */
  constructor(draft, keys, field, actions) {
    const path = pathText(keys);
    const v = draft.shown(keys) ?? field.default;
    this.draft = draft;
    this.keys = keys;
    this.field = field;
    this.type = typeOf(field.type, v);
    this.#inList = typeof keys.at(-1) === 'number';
    this.#isTranslation = keys[0] === 'labels' || draft.typeAt(keys.slice(0, -1)).format === 'text';
    const fallback = this.#inList ? undefined : (draft.inherited(keys) ?? field.default);
    const [symbol, verb] = fallback === undefined && !field.formula ? ['×', 'Remove'] : ['↺', 'Reset'];
    this.#reset = iconButton(symbol, `${verb} ${path.replace('$', '')}`, actions.remove);
    const group = isGroup(this.type);
    const title =
      [field.name, field.type.text].filter(Boolean).join(': ') + (field.formula ? ` = ${field.formula}` : '');
    this.element = h(
      'div',
      { class: group ? 'field group' : 'field', role: group && 'group', 'aria-label': group && path },
      h('label', { for: `field:${path}`, title }, field.name, field.required && h('b', { title: 'required' }, ' *')),
      h(
        'div',
        { class: 'value' },
        !group && this.#input(v, fallback, actions.set),
        this.#picture,
        this.#hint,
        this.#jump,
        markView(draft.marks[path], actions.explain),
      ),
      this.#reset,
      group && h('div', { class: 'inner' }, actions.inner(this.type, v)),
      this.type.format === 'datetime' && h('small', { class: 'about zone' }, `Time zone: ${registry.time_zone}`),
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
    const source = own ? '' : now !== undefined ? 'inherited' : this.#fallbackText();
    classList.toggle('inherited', source !== '');
    classList.toggle('edited', !isGroup(type) && !same(draft.own(keys), draft.own(keys, draft.saved)));
    classList.toggle('untranslated', this.#isTranslation && now === undefined && !draft.def.template);
    this.#reset.hidden = (!own && !this.#inList) || keys[0] === 'name';
    this.#hint.textContent = source || (now === null ? 'null' : rangeText(type));
    const arrow = h('span', { role: 'img', 'aria-label': `Open ${asText(now)}` }, '→');
    fill(this.#jump, type.base === 'ref' && typeof now === 'string' && now && itemLink(now, arrow));
    const asset = type.format === 'asset' ? asText(now ?? this.field.default) : '';
    if (asset !== this.#pictured) fill(this.#picture, asset && picture(type.text, asset));
    this.#pictured = asset;
  }

  /** Says what a field is that neither the item nor its parent gives. */
  #fallbackText() {
    const { field, draft, type } = this;
    if (!field.formula) return field.default === undefined ? '' : 'default';
    const result = draft.computed(field.name);
    return result === undefined ? 'computed on saving' : `computed: ${shownText(type, result)}`;
  }

  /** @param {Value | undefined} v @param {Value | undefined} fallback @param {RowActions['set']} set */
  #input(v, fallback, set) {
    const { keys, type } = this;
    const [part] = keys;
    if (type.format === 'flags') return flagBoxes(type, v, pathText(keys), set);
    const isName = part !== 'fields' && part !== 'labels' && !type.values;
    /** @param {Value | undefined} typed */
    const changed = typed => set(typed === undefined && (this.#inList || part === 'name') ? '' : typed);
    const input = isName
      ? withPicker(nameInput(asText(v), changed), type.base === 'ref' ? parents : undefined)
      : control(type, v, changed);
    Object.assign(input, { id: `field:${pathText(keys)}`, lang: this.#isTranslation ? this.field.name : '' });
    input.dataset.key = pathText(keys);
    const { formula } = this.field;
    const empty = shownText(type, fallback) || (formula && `= ${formula}`) || examples[type.format ?? ''] || type.text;
    input.setAttribute('placeholder', this.#isTranslation ? 'missing' : empty);
    if (input instanceof HTMLSelectElement || input.type === 'checkbox') return input;
    this.#typeOverInherited(input);
    return [input, hasCalendar(type) && calendarFor(input, () => type)];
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
