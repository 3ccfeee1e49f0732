// The view of the table: the grid, the bar above it, and what it says of refused cells.
import { changeMany } from './actions.js';
import { hasChoice, layerName, saveTo, waysPast } from './aim.js';
import { cellsText } from './celledits.js';
import { chooseColumns, shownColumns } from './columns.js';
import { button, count, fill, h, refill } from './dom.js';
import { explain } from './explain.js';
import { Grid } from './grid.js';
import { isMap } from './json.js';
import { failureView } from './messages.js';
import { param } from './route.js';
import { Sheet } from './sheet.js';
import { epoch, filter, registry } from './state.js';
import { TableInput } from './tableinput.js';

export class TableView {
  /** @type {Sheet} */
  #sheet = new Sheet(
    () => this.#redraw(),
    to => this.#grid.scroll(to),
  );
  #grid = new Grid(this.#sheet);
  #bar = h('div', { class: 'bar' });
  #note = h('div', { role: 'status' });
  #problem = h('div', { class: 'refusal', role: 'alert' });
  #refused = h('div', { class: 'blocks', role: 'status' });
  element = h('section', { class: 'table' }, this.#bar, this.#note, this.#grid.element, this.#refused);

  constructor() {
    new TableInput(this.#sheet, this.#grid, () => this.#change());
    addEventListener('aimchange', () => this.#redraw());
    addEventListener('itemsrenamed', event => event instanceof CustomEvent && this.#sheet.rows.rename(event.detail));
  }

  /** Whether something typed into a cell is still open, is on its way, or was refused. */
  get unsaved() {
    return this.#sheet.unsaved;
  }

  /** @param {boolean} [again] searches even if the address is the same */
  show(again) {
    const { rows } = this.#sheet;
    const request = { filter: filter(), sort: param('sort'), columns: shownColumns(), epoch };
    const search = again || rows.isSearch(request);
    if (search) this.#sheet.finish();
    rows.ask(request, search);
    this.#redraw();
  }

  focus() {
    this.#grid.focus();
  }

  /** Explains the value under the cursor. */
  explain() {
    const { name, path } = this.#sheet.selection.cursor;
    if (name && !this.element.hidden) explain(name, path);
  }

  /** Says where an edit of the cursor's cell would go. */
  #destination() {
    const { stored, row } = this.#sheet.cell();
    const { path } = this.#sheet.selection.cursor;
    if (!hasChoice() || !row || path === 'name') return undefined;
    const hasEntries = path === 'tags' || Array.isArray(stored?.value);
    const inParts = saveTo === undefined && stored?.layers && (hasEntries || isMap(stored.value));
    const parts = `where each part comes from, and a new one to ${layerName(row.added_by ?? '')}`;
    const layer = inParts ? parts : layerName(saveTo ?? stored?.saves_to ?? '');
    return h('span', { class: 'destination' }, `${path} saves to `, h('b', {}, layer));
  }

  /** Goes from the search to the first of its results. */
  enter() {
    this.focus();
    this.#sheet.act(() => this.#sheet.moveTo(0, 0));
  }

  #redraw() {
    const { rows, selection, edits } = this.#sheet;
    if (!rows.searching) selection.settle();
    edits.settle(rows.revision);
    const selected = selection.items;
    this.#grid.redraw(selected);
    this.#drawBar(selected.size);
    fill(
      this.#note,
      rows.failure && failureView(rows.failure),
      rows.partial && h('p', { class: 'notice' }, 'No name or label has all these words. Those with some come first.'),
      !rows.names.length && !rows.searching && !rows.failure && h('p', { class: 'empty' }, 'No items match.'),
    );
    refill(
      this.#refused,
      edits.refused.map((block, i) => this.#blockView(block, i)),
    );
    this.#drawProblem();
  }

  #change() {
    const { rows, selection } = this.#sheet;
    this.#sheet.act(() => {
      const { path } = selection.cursor;
      if (!selection.items.size || registry.read_only) return;
      changeMany([...selection.items], rows.revision, path === 'name' ? '' : path);
    });
  }

  /** @param {number} selected */
  #drawBar(selected) {
    const sheet = this.#sheet;
    const { rows, selection } = sheet;
    /** @param {string} text @param {() => void} action */
    const thenFocus = (text, action) =>
      button(
        text,
        () => {
          action();
          this.focus();
        },
        { 'data-key': text },
      );
    refill(
      this.#bar,
      h('strong', { role: 'status' }, !rows.failure && count(rows.total, 'item')),
      selected > 0 && [
        h('span', { class: 'selected' }, `${selected.toLocaleString('en')} selected`),
        !registry.read_only &&
          button('Change…', () => this.#change(), { class: 'primary', title: 'Ctrl+E', 'data-key': 'change' }),
        thenFocus('Clear', () => sheet.act(() => selection.tickAll(false))),
      ],
      h('span', { class: 'last quiet' }, rows.untidy && 'Changed rows have kept their places.'),
      rows.untidy && thenFocus(param('sort') ? 'Sort again' : 'Filter again', () => this.show(true)),
      this.#destination(),
      button('Explain', () => this.explain(), { title: 'Ctrl+I', tabindex: '-1' }),
      button('Columns', chooseColumns, { 'data-key': 'columns' }),
    );
  }

  /** @param {import('./celledits.js').Block} block @param {number} i */
  #blockView(block, i) {
    const sheet = this.#sheet;
    const { rows, edits } = sheet;
    const bad = [...block.cells.values()].filter(cell => cell.problem);
    const showBad = () => {
      const { name, path } = bad[0];
      rows.keep(name);
      sheet.moveTo(rows.indexOf(name), rows.columns.indexOf(path));
    };
    /** @param {string} text @param {() => void} action */
    const offer = (text, action) =>
      button(
        text,
        () => {
          this.focus();
          sheet.act(action);
        },
        { 'data-key': `${text} ${i}` },
      );
    const others = block.cells.size - bad.length;
    const clashes = bad.every(cell => cell.clashes);
    const more = bad.length > 1 ? ` Also red: ${count(bad.length - 1, 'more cell')}.` : '';
    const where = block.cells.size > 1 ? `${bad[0].path} of ${bad[0].name}: ` : '';
    const ways = waysPast(block.failure);
    const drop = () => edits.drop(block);
    const saveOthers = () => edits.saveOthers(block);
    return h(
      'p',
      { class: 'notice', 'data-block': block.id },
      h('span', {}, h('strong', {}, `Not saved: ${cellsText(block)}. `), where, bad[0].problem, more),
      offer('Show', showBad),
      ways.map(([text, instead]) => offer(text, () => edits.retry(block, rows.revision, instead))),
      (!ways.length || block.failure?.skippable) &&
        offer(clashes ? 'Keep mine' : 'Try again', () => edits.retry(block, rows.revision)),
      clashes
        ? offer('Keep theirs', others ? saveOthers : drop)
        : others > 0 && !block.failure?.skippable && offer(`Save the other ${others}`, saveOthers),
      (!clashes || others > 0) && offer('Drop', drop),
    );
  }

  #drawProblem() {
    const { typed } = this.#sheet.cell();
    if (!typed?.problem || this.#sheet.editor.entry) return this.#problem.remove();
    const { element, body } = this.#grid;
    const { top, left, height } = this.#grid.box();
    const { size } = typed.block.cells;
    fill(
      this.#problem,
      typed.problem,
      h('small', {}, `Enter edits it, and Esc drops ${size > 1 ? `all ${size} cells` : 'it'}.`),
    );
    this.#problem.style.top = `${top + height}px`;
    this.#problem.style.left = `${Math.max(0, Math.min(left, element.scrollLeft + element.clientWidth - 330))}px`;
    body.append(this.#problem);
  }
}
