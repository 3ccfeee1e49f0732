// Turns keys, the mouse and the clipboard into actions on the table, as a spreadsheet does.
import { toast } from './messages.js';
import { go } from './route.js';

export class TableInput {
  /** The column where a run of Tabs began, to which Enter returns. */
  #runStart = '';
  #dragging = false;

  /**
   * @param {import('./sheet.js').Sheet} sheet
   * @param {import('./grid.js').Grid} grid
   * @param {() => void} change opens the dialog that changes the selected items
   */
  constructor(sheet, grid, change) {
    this.change = change;
    this.sheet = sheet;
    this.grid = grid;
    const { editor } = sheet;
    const box = editor.element;
    box.addEventListener('keydown', event => {
      if (event.isComposing || event.keyCode === 229) return; // the key belongs to an input method
      if (editor.entry ? this.#keyInCell(event) : this.#key(event)) event.preventDefault();
    });
    box.addEventListener('blur', () => document.hasFocus() && sheet.finish());
    box.addEventListener('pick', event => {
      sheet.finish();
      if (event instanceof CustomEvent && event.detail) this.#enter(false);
    });
    box.addEventListener('copy', event => editor.entry || this.#copy(event));
    box.addEventListener('paste', event => editor.entry || this.#paste(event));
    grid.element.addEventListener('mousedown', event => this.#press(event));
    grid.element.addEventListener('mousemove', event => this.#drag(event));
    addEventListener('mouseup', () => (this.#dragging = false));
  }

  /** @param {number} down @param {number} right @param {boolean} [extend] */
  #move(down, right, extend) {
    const { sheet } = this;
    this.#runStart = '';
    sheet.act(() => sheet.moveTo(sheet.selection.row + down, sheet.selection.column + right, extend));
  }

  /** @param {boolean} back */
  #tab(back) {
    const runStart = this.#runStart || this.sheet.selection.cursor.path;
    this.#move(0, back ? -1 : 1);
    if (!back) this.#runStart = runStart;
  }

  /** @param {boolean} back */
  #enter(back) {
    const { rows, selection } = this.sheet;
    const column = rows.columns.indexOf(this.#runStart);
    this.#move(back ? -1 : 1, column > 0 && !back ? column - selection.column : 0);
  }

  /** Closes the open cell without saving it, and says so. */
  #undoTyping() {
    const { editor, selection } = this.sheet;
    const { name, path } = selection.cursor;
    toast(`Undid ${editor.unsaved ? 'typing into' : 'opening'} ${path} of ${name}, which was not saved.`);
    editor.close();
  }

  /** Returns how far a key moves the cursor, down and to the right. @param {KeyboardEvent} event */
  #stepOf(event) {
    const command = event.ctrlKey || event.metaKey;
    const far = command ? Infinity : 1;
    const page = this.grid.rowsInSight;
    /** @type {Record<string, number[] | undefined>} */
    const steps = {
      ArrowDown: [far, 0],
      ArrowUp: [-far, 0],
      ArrowRight: [0, far],
      ArrowLeft: [0, -far],
      PageDown: [page, 0],
      PageUp: [-page, 0],
      Home: [command ? -Infinity : 0, -Infinity],
      End: [command ? Infinity : 0, Infinity],
    };
    return event.altKey ? undefined : steps[event.key];
  }

  /** Handles a key while a cell is open, and reports whether it did. @param {KeyboardEvent} event */
  #keyInCell(event) {
    const { sheet } = this;
    const { key, shiftKey } = event;
    const command = event.ctrlKey || event.metaKey;
    const step = key.startsWith('Arrow') && !sheet.editor.keepsArrow(key) && this.#stepOf(event);
    if (key === 'Enter' && event.altKey) sheet.editor.insert('\n');
    else if (command && (key === 'Enter' || key === 's')) sheet.finish(key === 'Enter');
    else if (key === 'Escape') sheet.editor.close();
    else if (command && !shiftKey && key.toLowerCase() === 'z') this.#undoTyping();
    else if (key === 'F2' && sheet.editor.entry) sheet.editor.entry.before ??= '';
    else if (key === 'Enter' || key === 'Tab' || step) {
      sheet.finish();
      if (step) this.#move(step[0], step[1]);
      else if (key === 'Tab') this.#tab(shiftKey);
      else this.#enter(shiftKey);
    } else return false;
    return true;
  }

  /** Handles a key while no cell is open, and reports whether it did. @param {KeyboardEvent} event */
  #key(event) {
    const { sheet } = this;
    const { selection, edits, rows } = sheet;
    const command = event.ctrlKey || event.metaKey;
    const key = command ? `Ctrl+${event.key.toLowerCase()}` : event.key;
    const step = this.#stepOf(event);
    const block = sheet.cell().typed?.block;
    // Past the first or last column, Tab leaves the table.
    const tabStays = rows.columns[selection.column + (event.shiftKey ? -1 : 1)] !== undefined;
    if (step) this.#move(step[0], step[1], event.shiftKey);
    else if (key === 'Tab' && tabStays) this.#tab(event.shiftKey);
    else if (key === 'Enter' || key === 'F2') sheet.edit();
    else if (key === 'Delete' || key === 'Backspace') sheet.reset();
    else if (key === ' ') sheet.act(() => selection.toggle(selection.range.names));
    else if (key === 'Ctrl+a') sheet.act(() => selection.tickAll(true));
    else if (key === 'Ctrl+e') this.change();
    else if (key === 'Ctrl+d') sheet.fillDown();
    else if (key === 'Escape' && block?.state === 'refused') edits.drop(block);
    else if (key === 'Escape' && (selection.isRange || selection.ticked.size))
      sheet.act(() => selection.tickAll(false));
    else return key === 'Ctrl+enter';
    return true;
  }

  /** Returns the item and column under the mouse. The ticks have no path. @param {MouseEvent} event */
  #spotOf({ target }) {
    const cell = target instanceof Element ? target.closest('[role=gridcell]') : null;
    const name = cell?.parentElement?.dataset.name;
    return name ? { name, path: cell.getAttribute('data-path') } : undefined;
  }

  /** @param {MouseEvent} event */
  #press(event) {
    const spot = this.#spotOf(event);
    if (!spot || event.button) return;
    const { sheet } = this;
    const { rows, selection } = sheet;
    const { name, path } = spot;
    const ticks = !path || event.ctrlKey || event.metaKey;
    event.preventDefault();
    sheet.finish();
    this.grid.focus();
    this.#runStart = '';
    this.#dragging = !ticks;
    sheet.act(() => {
      rows.keep(name); // it was clicked among the rows of an earlier search
      if (path === 'name' && !ticks && !event.shiftKey) go({ item: name });
      sheet.moveTo(rows.indexOf(name), path ? rows.columns.indexOf(path) : selection.column, event.shiftKey);
      if (ticks) selection.toggle(selection.range.names);
    });
    if (event.detail === 2 && !ticks && path !== 'name') sheet.edit(true);
  }

  /** @param {MouseEvent} event */
  #drag(event) {
    const { sheet } = this;
    const { cursor } = sheet.selection;
    const { name, path } = (this.#dragging && event.buttons === 1 && this.#spotOf(event)) || {};
    if (!name || !path || sheet.editor.entry || sheet.rows.searching) return;
    if (name === cursor.name && path === cursor.path) return;
    sheet.act(() => sheet.moveTo(sheet.rows.indexOf(name), sheet.rows.columns.indexOf(path), true));
  }

  /** @param {ClipboardEvent} event */
  #copy(event) {
    event.preventDefault();
    let inTime = true;
    this.sheet.copy(async text => {
      if (inTime) return event.clipboardData?.setData('text/plain', text);
      try {
        await navigator.clipboard.writeText(text);
        toast('Copied.');
      } catch {
        toast('The rows had to be loaded first. Copy them again.', 'bad');
      }
    });
    inTime = false;
  }

  /** @param {ClipboardEvent} event */
  #paste(event) {
    event.preventDefault();
    const text = event.clipboardData?.getData('text/plain');
    if (text) this.sheet.paste(text);
  }
}
