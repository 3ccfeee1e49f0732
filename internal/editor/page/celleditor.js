// The text box of the table. It has the focus even while it is closed and unseen, since an input method
// composes only into what can take text. The first thing typed opens it.
import { readCells } from './clipboard.js';
import { h, withEndings } from './dom.js';
import { withPicker } from './picker.js';
import { calendarFor, hasCalendar } from './times.js';

/**
 * @typedef {object} Entry one use of the box
 * @property {Spot & {seen: number}} [cell] which is not known while a search is on its way
 * @property {string} [layers] the chosen ones when it began
 * @property {string} [before] the text that is being changed, unless typing replaced it
 * @property {import('./picker.js').Source} [choices]
 * @property {Type} [type]
 */

export class CellEditor {
  element = h('textarea', { class: 'celledit', rows: 1, wrap: 'off', spellcheck: 'false', autocapitalize: 'off' });
  /** @type {Entry | undefined} */
  entry;
  calendar = calendarFor(this.element, () => this.entry?.type);

  /** @param {(entry: Entry) => void} typingBegan */
  constructor(typingBegan) {
    const { element } = this;
    for (const type of ['compositionstart', 'input']) {
      element.addEventListener(type, () => {
        if (!this.entry) typingBegan(this.#begin({}));
        this.#fit();
      });
    }
    element.addEventListener('paste', event => this.entry && this.#paste(event));
    withPicker(element, text => this.entry?.choices?.(text) ?? [], { arrowsOpen: false });
    this.#fit();
  }

  get unsaved() {
    return Boolean(this.entry) && this.#text !== this.entry?.before;
  }

  get #text() {
    return withEndings(this.entry?.before ?? '', this.element.value);
  }

  /** @param {Entry} entry @param {boolean} selected so that typing replaces the text, unless it has several lines */
  open(entry, selected) {
    this.element.value = this.#begin(entry).before ?? '';
    if (selected && !this.element.value.includes('\n')) this.element.select();
    this.#fit();
  }

  /** Closes the box, and returns what it held. */
  close() {
    const { entry, element } = this;
    const result = entry && { entry, text: this.#text };
    this.entry = undefined;
    element.value = '';
    element.classList.remove('open');
    element.dispatchEvent(new Event('pickerclose'));
    this.#fit();
    return result;
  }

  /** @param {string} from @param {string} to */
  rename(from, to) {
    if (this.entry?.cell?.name === from) this.entry.cell.name = to;
  }

  /** @param {string} text */
  insert(text) {
    const { element } = this;
    element.setRangeText(text, element.selectionStart, element.selectionEnd, 'end');
    this.#fit();
  }

  /**
   * Whether an arrow key moves the caret. After typing over a cell, it moves on to the next one.
   * @param {string} key
   */
  keepsArrow(key) {
    if (key === 'ArrowUp' || key === 'ArrowDown') return this.element.value.includes('\n');
    return this.entry?.before !== undefined;
  }

  /** @param {Entry} entry */
  #begin(entry) {
    this.element.classList.add('open');
    return (this.entry = entry);
  }

  #fit() {
    this.calendar.hidden = !this.entry?.type || !hasCalendar(this.entry.type);
    this.element.rows = Math.min(12, this.element.value.split('\n').length);
  }

  /** Takes the quotes and the line end off a spreadsheet's single cell. @param {ClipboardEvent} event */
  #paste(event) {
    const cells = readCells(event.clipboardData?.getData('text/plain') ?? '').flat();
    if (cells.length !== 1) return;
    event.preventDefault();
    this.insert(cells[0]);
  }
}
