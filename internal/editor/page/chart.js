// Charts of the items that the filter finds, for balancing.
import { encode, failureOf, getPoints } from './api.js';
import { count, fill, h, labelled, options } from './dom.js';
import { failureView } from './messages.js';
import { draw, short } from './plot.js';
import { go, itemLink, param } from './route.js';
import { columnsOfKind, epoch, filter } from './state.js';

export class ChartView {
  #bar = h('div', { class: 'bar' });
  #canvas = h('canvas', { role: 'img' });
  #tip = h('div', { class: 'tip', hidden: true });
  #summary = h('div', { class: 'summary', role: 'status' });
  element = h('section', { class: 'chart' }, this.#bar, h('div', { class: 'canvas' }, this.#canvas, this.#tip), this.#summary);
  /** @type {Plot | undefined} */
  #plot;
  /** @type {(x: number, y: number) => number[]} */
  #pointsAt = () => [];
  #axes = { x: '', y: '' };
  #shown = '';

  constructor() {
    new ResizeObserver(() => this.#draw()).observe(this.#canvas);
    this.#canvas.addEventListener('mousemove', event => this.#hover(event));
    this.#canvas.addEventListener('mouseleave', () => { this.#tip.hidden = true; });
    this.#canvas.addEventListener('click', event => {
      const found = this.#pointsAt(event.offsetX, event.offsetY);
      if (found.length === 1) go({ item: this.#plot?.names[found[0]] });
      else if (found.length) this.#summarize(`${count(found.length, 'item')} here`, found.slice(0, 60));
    });
  }

  async show() {
    const numbers = columnsOfKind().filter(c => c.number).map(c => c.path);
    const axes = { x: param('x') || (numbers.find(path => !/(^|_)id$/i.test(path)) ?? numbers[0] ?? ''), y: param('y') };
    /** @param {'x' | 'y'} axis @param {string[][]} more */
    const choose = (axis, more) => {
      const select = h('select', { 'data-key': axis, onchange: () => go({ ...axes, [axis]: select.value }) },
        options([...more, ...[...new Set([...numbers, axes[axis]])].filter(Boolean).map(path => [path])], axes[axis]));
      return select;
    };
    fill(this.#bar, labelled('Across', choose('x', [])), labelled('Up', choose('y', [['', 'number of items']])),
      h('label', {}, h('input', { type: 'checkbox', 'data-key': 'log', checked: Boolean(param('log')), onchange: () => go({ log: !param('log') }) }), ' Logarithmic'));
    const query = { ...filter(), ...axes }, key = `${epoch} ${encode(query)}`;
    if (key === this.#shown) return this.#draw();
    this.#shown = key;
    try {
      const plot = axes.x ? await getPoints(query) : undefined;
      if (key !== this.#shown) return;
      this.#plot = plot?.x.length ? plot : undefined;
      this.#axes = axes;
      const values = this.#plot?.y ?? this.#plot?.x ?? [], order = [...values.keys()].sort((a, b) => values[b] - values[a]);
      if (order.length) this.#summarize('Highest and lowest', order.length > 8 ? [...order.slice(0, 5), ...order.slice(-3)] : order);
      else fill(this.#summary, h('p', { class: 'empty' }, 'None of these items has such a number.'));
    } catch (error) {
      this.#plot = undefined;
      fill(this.#summary, failureView(failureOf(error)));
    }
    this.#draw();
  }

  #draw() {
    const { x, y } = this.#axes;
    this.#canvas.hidden = !this.#plot;
    this.#canvas.ariaLabel = y ? `Scatter plot of ${y} against ${x}` : `Histogram of ${x}`;
    if (this.#plot && this.#canvas.clientWidth) this.#pointsAt = draw(this.#canvas, this.#plot, { x, y, log: Boolean(param('log')), open: param('item') });
  }

  /** @param {number} i */
  #values(i) { return [this.#plot?.x[i], this.#plot?.y?.[i]].flatMap(v => v === undefined ? [] : short(v)).join(' / '); }

  /** @param {string} title @param {number[]} points */
  #summarize(title, points) {
    const plot = this.#plot;
    fill(this.#summary, plot && [h('h3', {}, `${title} · ${plot.x.length.toLocaleString('en')} of ${count(plot.total, 'item')} shown`),
      h('div', { class: 'chips' }, points.map(i => h('span', { class: 'chip' }, itemLink(plot.names[i]), h('small', {}, this.#values(i)))))]);
  }

  /** @param {MouseEvent} event */
  #hover({ offsetX, offsetY }) {
    const found = this.#pointsAt(offsetX, offsetY), { style } = this.#tip;
    this.#tip.hidden = !found.length;
    this.#canvas.style.cursor = found.length ? 'pointer' : '';
    if (!found.length) return;
    this.#tip.textContent = `${this.#plot?.names[found[0]]}: ${this.#values(found[0])}${found.length > 1 ? `, and ${found.length - 1} more` : ''}`;
    style.left = `${Math.max(0, Math.min(offsetX + 12, this.#canvas.clientWidth - this.#tip.offsetWidth))}px`;
    style.top = `${Math.max(0, offsetY - 32)}px`;
  }
}
