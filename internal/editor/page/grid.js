// Draws the rows of the table that are in sight, and holds the cursor.
import { isNumberColumn, widthOf } from './columns.js';
import { button, fill, h, marked } from './dom.js';
import { brief, isNumber } from './json.js';
import { go, param } from './route.js';

const rowHeight = 30, tickWidth = 34, margin = 8;

/** Browsers cap an element's height. Past this, a pixel of scrolling moves the rows further. */
const mostPixels = 15e6;

export class Grid {
  row = 0;
  column = 0;
  #head = h('div', { class: 'row head', role: 'row' });
  #lines = h('div', { role: 'rowgroup' });
  /** Holds the rows, and whatever floats above a cell. */
  body = h('div', { class: 'rows' }, this.#lines);
  element = h('div', { class: 'grid', role: 'grid', tabindex: 0, 'aria-label': 'Items', 'aria-multiselectable': 'true', 'aria-activedescendant': 'cursor' }, this.#head, this.body);
  /** @type {Map<number, HTMLElement>} */
  #drawn = new Map();
  /** @type {Map<string, number>} */
  #widths = new Map();

  /** @param {import('./rows.js').Rows} rows @param {import('./selection.js').Selection} selection @param {import('./celledits.js').CellEdits} edits */
  constructor(rows, selection, edits) {
    this.rows = rows;
    this.selection = selection;
    this.edits = edits;
    this.element.addEventListener('scroll', () => this.#draw(), { passive: true });
    new ResizeObserver(() => this.#draw()).observe(this.element);
  }

  get #height() { return Math.max(rowHeight, this.element.clientHeight - rowHeight); }

  get rowsInSight() { return Math.floor(this.#height / rowHeight); }

  get #scale() {
    const full = this.rows.total * rowHeight;
    return full > mostPixels ? (full - this.#height) / (mostPixels - this.#height) : 1;
  }

  /** Returns where a cell is in the body. */
  box(row = this.row, column = this.column) {
    const widths = this.rows.columns.map(path => this.#widths.get(path) ?? 0);
    return { top: row * rowHeight - this.element.scrollTop * (this.#scale - 1), left: widths.slice(0, column).reduce((a, b) => a + b, tickWidth), width: widths[column], height: rowHeight };
  }

  /** @param {number} row @param {number} column */
  moveTo(row, column) {
    const { element } = this;
    this.row = Math.max(0, Math.min(this.rows.total - 1, row));
    this.column = Math.max(0, Math.min(this.rows.columns.length - 1, column));
    const top = this.row * rowHeight, { left, width } = this.box();
    element.scrollTop = Math.min(top / this.#scale, Math.max(element.scrollTop, (top + rowHeight - this.#height) / this.#scale));
    element.scrollLeft = Math.min(left - tickWidth - (this.column ? this.box(0, 0).width : 0), Math.max(element.scrollLeft, left + width - element.clientWidth));
  }

  redraw() {
    const { rows } = this, sort = param('sort'), first = Math.floor(this.element.scrollTop * this.#scale / rowHeight);
    const sample = Array.from({ length: 60 }, (_, i) => rows.at(first + i));
    // A column only ever grows, so that the table stays still while somebody types.
    rows.columns.forEach((path, c) => this.#widths.set(path, Math.max(this.#widths.get(path) ?? 0, widthOf(path, sample.map(row => brief(row?.cells[c].value)).filter(Boolean)))));
    this.element.style.setProperty('--columns', [tickWidth, ...rows.columns.map(path => this.#widths.get(path))].map(w => `${w}px`).join(' '));
    this.element.ariaRowCount = String(rows.total + 1);
    this.body.style.height = `${Math.min(mostPixels, rows.total * rowHeight)}px`;
    fill(this.#head, h('div', { role: 'columnheader', class: 'tick' }, h('input', { type: 'checkbox', 'aria-label': 'Select all', checked: this.selection.all, 'data-key': 'all' })),
      rows.columns.map(path => h('div', { role: 'columnheader', class: isNumberColumn(path) && 'number', 'aria-sort': sort === path ? 'ascending' : sort === `-${path}` && 'descending' },
        button(path, () => go({ sort: sort === path ? `-${path}` : sort === `-${path}` ? '' : path }), { 'data-key': path, title: `Sort by ${path}` }))));
    this.#draw(true);
  }

  #draw(anew = false) {
    const top = Math.floor(this.element.scrollTop * this.#scale / rowHeight);
    const first = Math.max(0, top - margin), last = Math.min(this.rows.total - 1, top + this.rowsInSight + margin);
    this.rows.need(first - 2 * margin, Math.max(first, Math.min(this.rows.total - 1, last + 2 * margin)));
    for (const [i, line] of this.#drawn) {
      if (!anew && i >= first && i <= last) continue;
      line.remove();
      this.#drawn.delete(i);
    }
    const open = param('item');
    for (let i = last; i >= first; i--) {
      const line = this.#drawn.get(i) ?? this.#lines.insertBefore(this.#line(i, open), this.#drawn.get(i + 1) ?? null);
      this.#drawn.set(i, line);
      line.style.top = `${this.box(i, 0).top}px`;
    }
  }

  /** @param {number} i @param {string} open */
  #line(i, open) {
    const row = this.rows.at(i), selected = Boolean(row && this.selection.has(row.name));
    return h('div', { class: row?.name === open ? 'row open' : 'row', role: 'row', 'aria-rowindex': i + 2, 'aria-selected': String(selected), 'data-row': i, 'data-name': row?.name },
      row && [h('div', { role: 'gridcell', class: 'tick' }, h('input', { type: 'checkbox', tabindex: -1, checked: selected, 'aria-label': `Select ${row.name}` })),
        row.cells.map((cell, c) => this.#cell(row, cell, i, c))]);
  }

  /** @param {Row} row @param {Cell} cell @param {number} i @param {number} c */
  #cell(row, cell, i, c) {
    const path = this.rows.columns[c], typed = this.edits.at(row, path, this.rows.revisionAt(i)), text = typed?.text ?? brief(cell.value).slice(0, 300);
    const classes = [isNumber(cell.value) && 'number', typed ? typed.problem ? 'refused' : 'pending' : cell.inherited && 'inherited', c === 0 && row.locked && 'locked'];
    const elsewhere = c === 0 && row.match && !row.cells.some(other => other.match) && h('small', {}, marked(row.match));
    return h('div', {
      role: 'gridcell', class: classes.filter(Boolean).join(' '), id: i === this.row && c === this.column && 'cursor', 'data-column': c, 'data-path': path,
      title: typed?.problem ?? (c === 0 && row.locked || text), lang: path.startsWith('label.') && path.slice(6),
    }, !typed && cell.match ? marked(cell.match) : text, elsewhere);
  }
}
