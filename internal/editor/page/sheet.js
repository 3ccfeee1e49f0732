// What can be done to the table's cells: move, edit, reset, fill, copy and paste.
import { chosenLayers, currentAim, formulaInWay, formulaText, isLocked } from './aim.js';
import { CellEditor } from './celleditor.js';
import { CellEdits } from './celledits.js';
import { readCells, writeCell } from './clipboard.js';
import { count } from './dom.js';
import { asText } from './json.js';
import { languageFault } from './languages.js';
import { toast, toastError } from './messages.js';
import { parents, sourceFor } from './picker.js';
import { enqueue, inPlace } from './queue.js';
import { go, param } from './route.js';
import { Rows } from './rows.js';
import { Selection } from './selection.js';
import { columnType, registry } from './state.js';
import { recordNothing } from './undo.js';

/** @typedef {Spot & {text: string, seen?: number}} Change */

export class Sheet {
  /** @type {Rows} */
  rows = new Rows({
    changed: () => this.changed(),
    searched: (before, now) => this.#searched(before, now),
    renamed: (from, to) => [this.selection, this.edits, this.editor].forEach(part => part.rename(from, to)),
    pointedAt: () => [this.selection.cursor.name, this.selection.anchor.name].filter(Boolean),
    edited: name => this.edits.edited.has(name),
  });
  selection = new Selection(this.rows);
  edits = new CellEdits(() => this.changed());
  editor = new CellEditor(entry => this.#typingBegan(entry));
  /** How many actions wait for their rows. */
  #waiting = 0;
  #timesTyped = 0;

  /** @param {() => void} changed @param {(to: 'cursor' | 'top') => void} scroll */
  constructor(changed, scroll) {
    this.changed = changed;
    this.scroll = scroll;
  }

  get unsaved() {
    return this.edits.unsaved || this.editor.unsaved || this.#waiting > 0;
  }

  /**
   * Runs an action now or, if a search is on its way, on the rows that it finds.
   * @param {() => void} action
   * @param {() => string[]} [reads] the items whose cells it needs
   */
  act(action, reads = () => []) {
    const { rows } = this;
    const loaded = () => reads().every(name => rows.get(name) || rows.indexOf(name) < 0);
    const run = () => {
      action();
      this.changed();
    };
    if (!rows.searching && !this.#waiting && loaded()) return run();
    if (rows.searching) rows.searching.awaited = true;
    this.#waiting++;
    enqueue(async () => {
      try {
        while (!loaded()) await rows.load(reads());
      } finally {
        this.#waiting--;
      }
      inPlace(run);
    }).catch(toastError);
  }

  /** Returns a cell as it is shown. @param {Spot} spot */
  cell(spot = this.selection.cursor) {
    const row = this.rows.get(spot.name);
    const stored = row?.cells[this.rows.columns.indexOf(spot.path)];
    const seen = this.rows.revisionOf(spot.name);
    const typed = this.edits.at(spot, seen);
    const saved = stored?.text ?? asText(stored?.value);
    const formula = formulaInWay(row, stored, stored?.cell_formulas);
    const locked = formula ? formulaText(formula) : isLocked(row, stored) ? row?.locked : '';
    return { row, stored, typed, seen, saved, formula, locked, text: typed?.text ?? saved };
  }

  /** @param {number} row @param {number} column @param {boolean} [extend] */
  moveTo(row, column, extend) {
    const { selection } = this;
    selection.moveTo(row, column, extend);
    selection.placed = true;
    this.scroll('cursor');
    const { name } = selection.cursor;
    if (!extend && name && param('item') && name !== param('item')) go({ item: name }, 'replace');
  }

  /** Opens the cursor's cell with its text or, on a name, the item. An inherited text is always selected. */
  edit(selected = false) {
    const timesTyped = this.#timesTyped;
    const open = () => {
      const { cursor } = this.selection;
      if (!cursor.name || timesTyped !== this.#timesTyped) return;
      if (cursor.path === 'name') {
        go({ item: cursor.name });
        return void dispatchEvent(new Event('itemwanted'));
      }
      const { text, stored, typed } = this.cell();
      const entry = { before: text };
      if (this.#aim(entry)) this.editor.open(entry, selected || Boolean(stored?.inherited && !typed));
    };
    this.act(open, () => [this.selection.cursor.name]);
  }

  /** Closes the open cell, and saves it. @param {boolean} [everywhere] saves its text to the whole range */
  finish(everywhere) {
    const closed = this.editor.close();
    if (!closed) return;
    const { entry, text } = closed;
    this.act(() => {
      if (!entry.cell) return;
      if (everywhere) this.#setRange('filling', () => text);
      else if (text !== entry.before || this.cell(entry.cell).typed?.problem)
        this.#save('typing', [{ ...entry.cell, text }], entry.layers);
    });
  }

  reset() {
    this.act(() => this.#setRange('resetting', () => ''));
  }

  /** Copies the first row of the range to the rest of it, or to a single row the one above. */
  fillDown() {
    const model = () => {
      const { top, bottom } = this.selection.bounds;
      return this.rows.names[top === bottom ? top - 1 : top] ?? '';
    };
    const fill = () => {
      const name = model();
      if (name) this.#setRange('filling', path => this.cell({ name, path }).text, name);
    };
    this.act(fill, () => [model()]);
  }

  /** @param {(text: string) => void} deliver is called at once, unless rows must be loaded first */
  copy(deliver) {
    const { selection, rows } = this;
    const copied = () =>
      selection.byRows && selection.ticked.size
        ? { names: rows.names.filter(name => selection.ticked.has(name)), paths: rows.columns }
        : selection.range;
    /** @param {Spot} spot */
    const written = spot => {
      const { stored, text } = this.cell(spot);
      return writeCell(text, stored?.text !== undefined || typeof stored?.value === 'string');
    };
    const write = () => {
      const { names, paths } = copied();
      const lines = names.map(name => paths.map(path => written({ name, path })).join('\t'));
      deliver(lines.join('\n') + (lines.at(-1) === '' ? '\n' : '')); // else a blank last row would be lost
    };
    this.act(write, () => copied().names);
  }

  /** Pastes a block of cells as one commit. It is repeated over a range that it fits evenly. @param {string} text */
  paste(text) {
    const block = readCells(text);
    const blockWidth = block.reduce((most, line) => Math.max(most, line.length), 0);
    this.act(() => {
      const { top, bottom, left, right } = this.selection.bounds;
      const height = (bottom - top + 1) % block.length ? block.length : bottom - top + 1;
      const width = (right - left + 1) % blockWidth ? blockWidth : right - left + 1;
      const names = this.rows.names.slice(top, top + height);
      const paths = this.rows.columns.slice(left, left + width);
      if (!names.length || names.length < height || paths.length < width) {
        const room = `${count(names.length, 'row')} and ${count(paths.length, 'column')}`;
        return this.#refuse('pasting', `Nothing was pasted: ${height} × ${width} cells do not fit into ${room}.`);
      }
      const changes = names
        .flatMap((name, i) => paths.map((path, c) => ({ name, path, text: block[i % block.length][c % blockWidth] })))
        .filter(change => change.text !== undefined);
      const stranger = changes.find(({ name, path, text }) => path === 'name' && text !== name);
      const slip = stranger && `Nothing was pasted: "${stranger.text}" would land on the name ${stranger.name}.`;
      if (slip) return this.#refuse('pasting', slip);
      this.#save('pasting', changes);
    });
  }

  /** @param {Filter | undefined} before @param {Filter} now */
  #searched(before, now) {
    const { selection, rows } = this;
    const stays = selection.placed && before?.q === now.q && selection.row >= 0;
    if (JSON.stringify({ ...before, lang: '' }) !== JSON.stringify({ ...now, lang: '' })) selection.ticked.clear();
    selection.placed = stays;
    selection.moveTo(stays ? selection.row : before ? 0 : rows.indexOf(param('item')), selection.column);
    this.edits.edited.clear();
    this.scroll('top');
  }

  /** @param {import('./celleditor.js').Entry} entry */
  #typingBegan(entry) {
    this.#timesTyped++;
    this.act(() => this.#aim(entry) || (this.editor.entry === entry && this.editor.close()));
  }

  /**
   * Ties an entry to the cursor's cell, unless that cannot be changed.
   * @param {import('./celleditor.js').Entry} entry
   */
  #aim(entry) {
    const { cursor } = this.selection;
    const { row, seen, locked } = this.cell();
    const reason =
      (registry.read_only && 'The editor is read-only.') ||
      (!cursor.name && 'There is no cell to type into.') ||
      (cursor.path === 'name' && 'To change a name, open the item with Enter and press Rename.') ||
      (locked && `Read-only. ${locked}`);
    if (reason) return this.#refuse('typing', reason);
    entry.cell = { ...cursor, seen };
    entry.layers = chosenLayers();
    entry.type = columnType(row?.kind, cursor.path);
    entry.choices = cursor.path === 'parent' ? parents : sourceFor(entry.type);
    this.scroll('cursor');
    return true;
  }

  /** @param {string} doing @param {(path: string) => string} textOf @param {string} [except] */
  #setRange(doing, textOf, except) {
    const { names, paths } = this.selection.range;
    const cellsOf = (/** @type {string} */ name) => paths.map(path => ({ name, path, text: textOf(path) }));
    this.#save(doing, names.filter(name => name !== except).flatMap(cellsOf));
  }

  /** @param {string} doing @param {Change[]} changes @param {string} [layers] those on when the typing began */
  #save(doing, changes, layers = chosenLayers()) {
    const cells = changes.filter(change => change.path !== 'name');
    const reason =
      (registry.read_only && 'The editor is read-only.') ||
      (!cells.length && 'Nothing changed.') ||
      [...new Set(cells.map(cell => cell.path))].map(languageFault).find(Boolean);
    const editOf = (/** @type {Change} */ change) => {
      const { locked, saved, seen } = this.cell(change);
      return { ...change, seen: change.seen ?? seen, locked: change.text && change.text !== saved ? locked : '' };
    };
    if (reason) this.#refuse(doing, reason);
    else this.edits.save(cells.map(editOf), { ...currentAim(), layers });
  }

  /** @param {string} doing @param {string} reason */
  #refuse(doing, reason) {
    toast(reason, 'bad');
    enqueue(() => recordNothing(doing));
    return false;
  }
}
