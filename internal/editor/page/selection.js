// The cursor, the range of cells that reaches from it, and the ticked rows. All are items and columns, never numbers.

/** @param {number} n @param {number} length */
const clamp = (n, length) => Math.max(0, Math.min(length - 1, n));

export class Selection {
  /** @type {Spot} */
  cursor = { name: '', path: 'name' };
  /** The corner of the range across from the cursor. */
  anchor = this.cursor;
  /** @type {Set<string>} */
  ticked = new Set();
  /** Whether rows were ticked since the cursor last moved, so that copying means those. */
  byRows = false;
  /** Whether the user has put the cursor where it is. */
  placed = false;
  /** Where the cursor goes if its item is deleted. */
  #lastRow = 0;

  /** @param {import('./rows.js').Rows} rows */
  constructor(rows) {
    this.rows = rows;
  }

  get row() {
    return this.rows.indexOf(this.cursor.name);
  }

  get column() {
    return this.rows.columns.indexOf(this.cursor.path);
  }

  get isRange() {
    return this.anchor.name !== this.cursor.name || this.anchor.path !== this.cursor.path;
  }

  /** The rows and columns that the range covers now, both ends included. */
  get bounds() {
    const rows = [this.row, this.rows.indexOf(this.anchor.name)];
    const columns = [this.column, this.rows.columns.indexOf(this.anchor.path)];
    if (rows.includes(-1) || columns.includes(-1)) return { top: 0, bottom: -1, left: 0, right: -1 };
    return {
      top: Math.min(...rows),
      bottom: Math.max(...rows),
      left: Math.min(...columns),
      right: Math.max(...columns),
    };
  }

  get range() {
    const { top, bottom, left, right } = this.bounds;
    return { names: this.rows.names.slice(top, bottom + 1), paths: this.rows.columns.slice(left, right + 1) };
  }

  /** The selected items: those ticked, and those of a range over several rows, if the filter finds them. */
  get items() {
    const names = new Set([...this.ticked, ...(this.anchor.name === this.cursor.name ? [] : this.range.names)]);
    return new Set([...names].filter(name => !this.rows.strays.has(name)));
  }

  /** @param {number} row @param {number} column @param {boolean} [extend] keeps the anchor where it is */
  moveTo(row, column, extend) {
    const { names, columns } = this.rows;
    this.#lastRow = clamp(row, names.length);
    this.cursor = { name: names[this.#lastRow] ?? '', path: columns[clamp(column, columns.length)] ?? 'name' };
    if (!extend) this.anchor = this.cursor;
    this.byRows = false;
  }

  /** Ticks rows or, if all of them are ticked, unticks them. @param {string[]} names */
  toggle(names) {
    const on = !names.every(name => this.ticked.has(name));
    for (const name of names) this.ticked[on ? 'add' : 'delete'](name);
    this.anchor = this.cursor;
    this.byRows = true;
  }

  /** @param {boolean} all */
  tickAll(all) {
    this.ticked = new Set(all ? this.rows.names : []);
    this.anchor = this.cursor;
    this.byRows = all;
  }

  /** @param {string} from @param {string} to */
  rename(from, to) {
    if (this.cursor.name === from) this.cursor = { ...this.cursor, name: to };
    if (this.anchor.name === from) this.anchor = { ...this.anchor, name: to };
    if (this.ticked.delete(from)) this.ticked.add(to);
  }

  /** Lets go of the items and columns that the table no longer has. */
  settle() {
    const { rows } = this;
    for (const name of this.ticked) if (rows.indexOf(name) < 0 || rows.strays.has(name)) this.ticked.delete(name);
    if (this.row < 0 || this.column < 0) this.moveTo(this.row < 0 ? this.#lastRow : this.row, this.column);
    if (this.bounds.bottom < 0) this.anchor = this.cursor;
    this.#lastRow = Math.max(0, this.row);
  }
}
