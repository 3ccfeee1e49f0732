// Draws the rows of the table that are in sight.
import { formulaText } from './aim.js';
import { headingOf, isNumberColumn, Widths } from './columns.js';
import { button, h, marked, refill } from './dom.js';
import { isNumber } from './json.js';
import { markOf } from './marks.js';
import { picture } from './pictures.js';
import { go, param } from './route.js';

const rowHeight = 30;
const tickWidth = 34;
const margin = 8;
const longestText = 300;

/** Browsers cap an element's height. Past this, a pixel of scrolling moves the rows further. */
const mostPixels = 15e6;

export class Grid {
  #head = h('div', { class: 'row head', role: 'row' });
  #lines = h('div', { role: 'rowgroup' });
  /** Holds the rows, and whatever floats above a cell. */
  body = h('div', { class: 'rows' }, this.#lines);
  element = h(
    'div',
    { class: 'grid', role: 'grid', tabindex: -1, 'aria-label': 'Items', 'aria-multiselectable': 'true' },
    this.#head,
    this.body,
  );
  /** @type {Map<number, HTMLElement>} */
  #drawn = new Map();
  #widths = new Widths(() => this.#layOut());
  /** @type {Set<string>} */
  #selected = new Set();

  /** @param {import('./sheet.js').Sheet} sheet */
  constructor(sheet) {
    this.sheet = sheet;
    this.rows = sheet.rows;
    this.selection = sheet.selection;
    this.body.append(sheet.editor.element, sheet.editor.calendar);
    this.element.addEventListener('focus', () => this.focus());
    this.element.addEventListener('scroll', () => this.#draw(), { passive: true });
    new ResizeObserver(() => this.#draw()).observe(this.element);
  }

  get #height() {
    return Math.max(rowHeight, this.element.clientHeight - rowHeight);
  }

  get rowsInSight() {
    return Math.floor(this.#height / rowHeight);
  }

  get #scale() {
    const full = this.rows.names.length * rowHeight;
    return full > mostPixels ? (full - this.#height) / (mostPixels - this.#height) : 1;
  }

  get #firstInSight() {
    return Math.floor((this.element.scrollTop * this.#scale) / rowHeight);
  }

  focus() {
    this.sheet.editor.element.focus({ preventScroll: true });
  }

  /** Returns where a cell is in the body. */
  box(row = Math.max(0, this.selection.row), column = Math.max(0, this.selection.column)) {
    const widths = this.rows.columns.map(path => this.#widths.of(path));
    return {
      top: row * rowHeight - this.element.scrollTop * (this.#scale - 1),
      left: widths.slice(0, column).reduce((a, b) => a + b, tickWidth),
      width: widths[column] ?? 0,
      height: rowHeight,
    };
  }

  /** @param {'cursor' | 'top'} to */
  scroll(to) {
    const { element } = this;
    this.#layOut();
    if (to === 'top') return void (element.scrollTop = 0);
    const top = this.selection.row * rowHeight;
    const { left, width } = this.box();
    const frozen = tickWidth + (this.selection.column ? this.box(0, 0).width : 0);
    const lowest = (top + rowHeight - this.#height) / this.#scale;
    element.scrollTop = Math.min(top / this.#scale, Math.max(element.scrollTop, lowest));
    element.scrollLeft = Math.min(left - frozen, Math.max(element.scrollLeft, left + width - element.clientWidth));
  }

  /** @param {Set<string>} selected */
  redraw(selected) {
    const { rows, sheet } = this;
    const sample = rows.names.slice(this.#firstInSight, this.#firstInSight + 60);
    for (const path of rows.columns)
      this.#widths.fit(
        path,
        sample.map(name => {
          const { text, row, stored } = sheet.cell({ name, path });
          const mark = markOf(path === 'name' ? row : stored);
          return mark ? `${text}  ${mark.brief}` : text;
        }),
      );
    this.#selected = selected;
    this.element.ariaRowCount = String(rows.names.length + 1);
    this.element.ariaBusy = String(Boolean(rows.searching));
    const all = selected.size > 0 && selected.size === rows.total;
    const onchange = () => sheet.act(() => this.selection.tickAll(!all));
    const tick = h('input', {
      type: 'checkbox',
      'aria-label': 'Select all',
      checked: all,
      'data-key': 'all',
      onchange,
    });
    refill(
      this.#head,
      h('div', { role: 'columnheader', class: 'tick' }, tick),
      rows.columns.map(path => this.#heading(path)),
    );
    const { name, path } = this.selection.cursor;
    sheet.editor.element.ariaLabel = `${path} of ${name}`;
    this.#layOut();
    this.#draw(true);
    sheet.editor.element.setAttribute('aria-activedescendant', sheet.editor.entry ? '' : 'cursor');
  }

  #layOut() {
    const widths = [tickWidth, ...this.rows.columns.map(path => this.#widths.of(path))];
    this.element.style.setProperty('--columns', widths.map(w => `${w}px`).join(' '));
    this.body.style.height = `${Math.min(mostPixels, this.rows.names.length * rowHeight)}px`;
    const { top, left, width } = this.box();
    Object.assign(this.sheet.editor.element.style, { top: `${top}px`, left: `${left}px`, minWidth: `${width}px` });
    Object.assign(this.sheet.editor.calendar.style, { top: `${top}px`, left: `${left + width}px` });
  }

  /** @param {string} path */
  #heading(path) {
    const sort = param('sort');
    const [order, next] =
      sort === path ? ['ascending', `-${path}`] : sort === `-${path}` ? ['descending', ''] : [false, path];
    const sorter = button(headingOf(path), () => go({ sort: next }), {
      'data-key': `sort ${path}`,
      title: `Sort by ${path}`,
    });
    return h(
      'div',
      { role: 'columnheader', class: isNumberColumn(path) && 'number', 'aria-sort': order },
      sorter,
      this.#widths.handle(path, sorter),
    );
  }

  #draw(anew = false) {
    const { names } = this.rows;
    const first = Math.max(0, this.#firstInSight - margin);
    const last = Math.min(names.length - 1, this.#firstInSight + this.rowsInSight + margin);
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
    this.rows.need(names.slice(Math.max(0, first - 2 * margin), last + 2 * margin));
  }

  /** @param {number} i @param {string} open */
  #line(i, open) {
    const { rows, selection } = this;
    const name = rows.names[i];
    const selected = this.#selected.has(name);
    const classes = [
      'row',
      name === open && 'open',
      rows.strays.has(name) && 'stray',
      selection.ticked.has(name) && 'ticked',
    ];
    const tick = h('input', { type: 'checkbox', tabindex: -1, checked: selected, 'aria-label': `Select ${name}` });
    const { top, bottom, left, right } = selection.bounds;
    const inRange = selection.isRange && i >= top && i <= bottom;
    return h(
      'div',
      {
        class: classes.filter(Boolean).join(' '),
        role: 'row',
        'aria-rowindex': i + 2,
        'aria-selected': String(selected),
        'data-name': name,
      },
      h('div', { role: 'gridcell', class: 'tick' }, tick),
      rows.columns.map((path, c) => this.#cell({ name, path }, inRange && c >= left && c <= right)),
    );
  }

  /** @param {Spot} spot @param {boolean} inRange */
  #cell(spot, inRange) {
    const { name, path } = spot;
    const { row, stored, typed, formula, text: whole } = this.sheet.cell(spot);
    const { cursor } = this.selection;
    const isName = path === 'name';
    const text = isName ? name : whole.slice(0, longestText);
    const state = typed ? (typed.problem ? 'refused' : 'pending') : stored?.inherited && 'inherited';
    const locked = formula ? `Read-only. ${formulaText(formula)}` : isName && row?.locked;
    const stray = isName && this.rows.strays.has(name) && 'The filter no longer finds this item.';
    const isNumeric = stored?.value === undefined ? isNumberColumn(path) : isNumber(stored.value);
    const computed = !typed && stored?.formula;
    const mark = typed ? undefined : markOf(isName ? row : stored);
    const classes = [
      isNumeric && 'number',
      state,
      computed && 'computed',
      locked && 'locked',
      mark?.layered && 'layered',
      inRange && 'ranged',
    ];
    const field = row?.match_field && `${row.match_field}: `;
    const unseen = field || !row?.cells.some(cell => cell.match);
    const elsewhere = isName && row?.match && unseen && h('small', {}, field, marked(row.match));
    return h(
      'div',
      {
        role: 'gridcell',
        class: classes.filter(Boolean).join(' '),
        id: name === cursor.name && path === cursor.path && 'cursor',
        'data-path': path,
        title:
          typed?.problem ||
          stray ||
          locked ||
          [computed ? `Computed: ${computed}` : text, mark?.told].filter(Boolean).join('\n'),
        'data-mark': mark?.brief,
        'aria-description': mark?.told,
        lang: path.startsWith('label.') && path.slice('label.'.length),
      },
      !typed && stored?.asset && picture(stored.asset, whole),
      !typed && stored?.match ? marked(stored.match) : text,
      elsewhere,
    );
  }
}
