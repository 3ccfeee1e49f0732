// The table of items: what keys, clicks and the clipboard do in it.
import { changeMany } from './actions.js';
import { encode, failureOf } from './api.js';
import { CellEdits } from './celledits.js';
import { readCells, writeCell } from './clipboard.js';
import { chooseColumns, shownColumns } from './columns.js';
import { button, count, fill, h } from './dom.js';
import { Grid } from './grid.js';
import { asText, isMap } from './json.js';
import { failureView, toast, toastError } from './messages.js';
import { parents, sourceFor, withPicker } from './picker.js';
import { go, param } from './route.js';
import { Rows } from './rows.js';
import { Selection } from './selection.js';
import { columnType, epoch, filter, registry } from './state.js';

export class TableView {
  #selection = new Selection();
  #edits = new CellEdits(() => this.#redraw());
  #rows = new Rows(list => this.#loaded(list), error => fill(this.#note, failureView(failureOf(error))));
  #grid = new Grid(this.#rows, this.#selection, this.#edits);
  #bar = h('div', { class: 'bar' });
  #note = h('div', { role: 'status' });
  #problem = h('div', { class: 'refusal', role: 'alert' });
  element = h('section', { class: 'table' }, this.#bar, this.#note, this.#grid.element);
  #order = '';
  #filter = '';
  #anchor = 0;

  constructor() {
    const { element } = this.#grid;
    element.addEventListener('keydown', event => event.target === element && this.#key(event));
    element.addEventListener('mousedown', event => this.#press(event));
    element.addEventListener('change', event => event.target instanceof HTMLElement && event.target.dataset.key === 'all' && this.#selectAll(!this.#selection.all));
    document.addEventListener('copy', event => document.activeElement === element && this.#copy(event));
    document.addEventListener('paste', event => document.activeElement === element && this.#paste(event));
  }

  show() {
    const chosen = encode({ ...filter() }), order = `${chosen} ${param('sort')}`;
    if (chosen !== this.#filter) this.#selection.reset(false);
    if (order !== this.#order) {
      this.#grid.moveTo(0, this.#grid.column);
      this.#rows.need(0, 0);
    }
    this.#filter = chosen;
    this.#order = order;
    this.#rows.ask({ ...filter(), sort: param('sort'), column: shownColumns() }, epoch);
    this.#redraw();
  }

  /** Whether something typed into a cell is on its way, or was refused. */
  get unsaved() { return this.#edits.unsaved; }

  focus() { this.#grid.element.focus(); }

  /** @param {ItemList} list */
  #loaded(list) {
    fill(this.#note, list.partial && h('p', { class: 'notice' }, 'No item has all these words. These have some of them.'), !list.total && h('p', { class: 'empty' }, 'No items match.'));
    this.#redraw();
  }

  /** Returns the cell at the cursor, or at some distance from it. */
  #cell(down = 0, right = 0) {
    const i = this.#grid.row + down, c = this.#grid.column + right, row = this.#rows.at(i), path = this.#rows.columns[c], revision = this.#rows.revisionAt(i);
    return row && path ? { row, path, revision, was: row.cells[c].value, inherited: row.cells[c].inherited, typed: this.#edits.at(row, path, revision) } : undefined;
  }

  #redraw() {
    const { total } = this.#rows, selected = this.#selection.size(total), cell = this.#cell();
    this.#grid.redraw();
    this.#grid.element.ariaBusy = String(!this.#rows.current);
    const change = () => changeMany(this.#selection.target(), selected, cell?.revision ?? registry.revision, this.#grid.column ? cell?.path ?? '' : '');
    fill(this.#bar, h('strong', { role: 'status' }, count(total, 'item')),
      selected > 0 && [h('span', {}, `${selected.toLocaleString('en')} selected`), !registry.read_only && button('Change…', change, { class: 'primary' }), button('Clear', () => this.#selectAll(false))],
      button('Columns', chooseColumns, { class: 'last', 'data-key': 'columns' }));
    if (!cell?.typed?.problem) return this.#problem.remove();
    const { top, left, height } = this.#grid.box();
    fill(this.#problem, cell.typed.problem, h('small', {}, 'Not saved. Enter edits it, and Esc drops it.'));
    Object.assign(this.#problem.style, { top: `${top + height}px`, left: `${Math.max(0, Math.min(left, this.#grid.element.scrollLeft + this.#grid.element.clientWidth - 330))}px` });
    this.#grid.body.append(this.#problem);
  }

  /** @param {boolean} all */
  #selectAll(all) {
    this.#selection.reset(all);
    this.#redraw();
  }

  /** @param {number} row @param {number} column @param {boolean} [extend] */
  #move(row, column, extend) {
    this.#grid.moveTo(row, column);
    const first = Math.min(this.#anchor, this.#grid.row), last = Math.max(this.#anchor, this.#grid.row), order = this.#order, name = this.#cell()?.row.name;
    if (extend) {
      this.#rows.names(first, last).then(names => {
        if (order === this.#order) for (const one of names) this.#selection.set(one, true);
        this.#redraw();
      }, toastError);
    } else this.#anchor = this.#grid.row;
    if (param('item') && name && name !== param('item')) go({ item: name }, 'replace');
    else this.#redraw();
  }

  /** @param {MouseEvent} event */
  #press(event) {
    const target = event.target instanceof Element ? event.target.closest('[role=gridcell]') : null;
    if (!(target instanceof HTMLElement) || event.button) return;
    event.preventDefault();
    const i = Number(target.parentElement?.dataset.row), name = this.#rows.at(i)?.name ?? '', { column } = target.dataset;
    this.focus();
    if (!event.shiftKey && (!column || event.ctrlKey || event.metaKey)) this.#selection.set(name, !this.#selection.has(name));
    else if (column === '0' && !event.shiftKey) go({ item: name });
    this.#move(i, Number(column ?? this.#grid.column), event.shiftKey);
    if (event.detail === 2 && column && column !== '0') this.#edit();
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const { row, column, rowsInSight } = this.#grid, cell = this.#cell(), command = event.ctrlKey || event.metaKey, far = command ? Infinity : 1;
    const step = {
      ArrowDown: [far, 0], ArrowUp: [-far, 0], ArrowRight: [0, far], ArrowLeft: [0, -far],
      PageDown: [rowsInSight, 0], PageUp: [-rowsInSight, 0], Home: [-Infinity, 0], End: [Infinity, 0],
    }[event.key];
    if (event.altKey) return;
    if (step) this.#move(row + step[0], column + step[1], event.shiftKey);
    else if (command && event.key === 'a') this.#selectAll(true);
    else if (command || !cell) return;
    else if (event.key === ' ') { this.#selection.set(cell.row.name, !this.#selection.has(cell.row.name)); this.#redraw(); }
    else if (event.key === 'Enter' || event.key === 'F2') this.#edit();
    else if (event.key === 'Escape' && cell.typed?.problem) { this.#edits.forget(cell.row, cell.path); this.#redraw(); }
    else if (column && (event.key === 'Delete' || event.key === 'Backspace')) this.#save([{ ...cell, text: '' }], cell.revision);
    else if (column && /^[^/?]$/u.test(event.key)) return this.#edit(''); // the key itself then goes to the input
    else return;
    event.preventDefault();
  }

  /** Says why a row cannot be changed, if so. @param {Row} row */
  #refuses(row) {
    const reason = registry.read_only ? 'The editor is read-only.' : row.locked && `Read-only. ${row.locked}`;
    if (reason) toast(reason);
    return Boolean(reason);
  }

  /** @param {import('./celledits.js').CellEdit[]} edits @param {number} revision */
  #save(edits, revision) { if (!edits.some(e => this.#refuses(e.row))) this.#edits.save(edits, revision); }

  /** @param {string} [typed] replaces the cell's text */
  #edit(typed) {
    const cell = this.#cell();
    if (!cell) return;
    const type = columnType(cell.row.kind, cell.path), text = cell.typed?.text ?? asText(cell.was), { top, left, width } = this.#grid.box();
    if (cell.path === 'name' || isMap(cell.was) || Array.isArray(cell.was) || /[\r\n]/.test(text) || type.elem || type.fields) {
      go({ item: cell.row.name });
      return void dispatchEvent(new Event('itemwanted'));
    }
    if (this.#refuses(cell.row)) return;
    const input = withPicker(h('input', { class: 'celledit', value: typed ?? text, 'aria-label': `${cell.path} of ${cell.row.name}`, spellcheck: 'false' }), cell.path === 'parent' ? parents : sourceFor(type));
    let open = true;
    /** @param {boolean} keep */
    const finish = keep => {
      if (!open) return;
      open = false;
      if (document.activeElement === input) this.focus();
      input.remove();
      const changed = keep && (input.value !== text || Boolean(cell.typed?.problem));
      if (changed) this.#save([{ ...cell, text: input.value }], cell.revision);
      return changed;
    };
    input.addEventListener('blur', () => document.hasFocus() && finish(true));
    input.addEventListener('change', event => event.isTrusted || finish(true));
    input.addEventListener('keydown', event => {
      if (event.isComposing || !['Enter', 'Tab', 'Escape'].includes(event.key)) return;
      event.preventDefault();
      const by = event.shiftKey ? -1 : 1, { row, column } = this.#grid;
      finish(event.key !== 'Escape');
      if (event.key === 'Tab') this.#move(row, column + by);
    });
    Object.assign(input.style, { top: `${top}px`, left: `${left}px`, width: `${Math.max(width, 110)}px` });
    this.#grid.body.append(input);
    input.focus();
    input.select();
  }

  /** @param {ClipboardEvent} event */
  #copy(event) {
    const v = this.#cell()?.was;
    event.clipboardData?.setData('text/plain', writeCell(asText(v), typeof v === 'string'));
    event.preventDefault();
  }

  /** Pastes a block of a spreadsheet's cells at the cursor, as one commit. @param {ClipboardEvent} event */
  #paste(event) {
    const pasted = event.clipboardData?.getData('text/plain'), here = this.#cell(), edits = [];
    if (!pasted?.replace(/\r?\n$/, '') || !here) return;
    event.preventDefault();
    for (const [down, line] of readCells(pasted).entries()) {
      for (const [right, text] of line.entries()) {
        const cell = this.#cell(down, right);
        if (!cell || cell.path === 'name') return toast('Nothing was pasted: the block covers the names, or reaches past the rows and columns in sight.', 'bad');
        edits.push({ ...cell, text });
      }
    }
    this.#save(edits, here.revision);
  }
}
