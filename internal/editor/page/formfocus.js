// Keeps the focus near where it was while a form changes its shape.
import { takesText } from './dom.js';
import { pathText } from './draft.js';

const inputs = 'input:not([tabindex]), select, textarea';
const adders = '[data-key^="add:"], .adder input';

export class FormFocus {
  /** @param {HTMLElement} form @param {Map<string, import('./fieldrow.js').FieldRow>} rows by their paths */
  constructor(form, rows) {
    this.form = form;
    this.rows = rows;
    form.addEventListener('keydown', event => this.#page(event));
  }

  /** The keys of the innermost row that has the focus. */
  get keys() {
    const element = document.activeElement?.closest('.field');
    if (!element || !this.form.contains(element)) return undefined;
    return [...this.rows.values()].find(row => row.element === element)?.keys ?? ['tags'];
  }

  /**
   * Goes to the first input of a row, whose text typing then replaces. If the row has gone, it goes to what adds one.
   * @param {Keys} keys
   */
  moveTo(keys) {
    for (let n = keys.length; n > 0; n--) {
      const path = pathText(keys.slice(0, n));
      const row = this.rows.get(path)?.element;
      const adder = this.form.querySelector(`[data-adds="${CSS.escape(path)}"]`);
      const first = row?.querySelector(inputs) ?? row?.querySelector('.add');
      const target = n === keys.length ? (first ?? adder) : (adder ?? first);
      if (!(target instanceof HTMLElement)) continue;
      target.focus();
      if (takesText(target) && !target.value.includes('\n')) target.select();
      return;
    }
    this.form.closest('aside')?.focus();
  }

  /** Page Down and Page Up go to the next and the last place where something is added. @param {KeyboardEvent} event */
  #page(event) {
    const { key, target } = event;
    const down = key === 'PageDown';
    if ((!down && key !== 'PageUp') || !(target instanceof Element)) return;
    if (target instanceof HTMLTextAreaElement && target.rows > 1) return;
    const side = down ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
    const beyond = [...this.form.querySelectorAll(adders)].filter(one => target.compareDocumentPosition(one) & side);
    const next = beyond.at(down ? 0 : -1);
    event.preventDefault();
    if (next instanceof HTMLElement) next.focus();
  }
}
