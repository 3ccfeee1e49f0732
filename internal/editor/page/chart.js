// Charts of the items that the filter finds, for balancing.
import { encode, failureOf, getPlain } from './api.js';
import { button, count, fill, h, labelled, options } from './dom.js';
import { failureView } from './messages.js';
import { draw, short } from './plot.js';
import { go, href, itemLink, param } from './route.js';
import { columnsOfKind, epoch, filter } from './state.js';

const firstListed = 60;

export class ChartView {
  #bar = h('div', { class: 'bar' });
  #canvas = h('canvas', { role: 'application', tabindex: 0 });
  #tip = h('div', { class: 'tip', hidden: true });
  #summary = h('div', { class: 'summary', role: 'status' });
  element = h(
    'section',
    { class: 'chart', tabindex: -1 },
    this.#bar,
    h('div', { class: 'canvas' }, this.#canvas, this.#tip),
    this.#summary,
  );
  /** @type {Plot | undefined} */
  #plot;
  /** @type {import('./plot.js').Drawing} */
  #drawing = { pointsAt: () => [], places: () => [] };
  /** The number of the bar or dot that the arrows have reached. */
  #reached = -1;
  #axes = { x: '', y: '' };
  #shown = '';

  constructor() {
    new ResizeObserver(() => this.#draw()).observe(this.#canvas);
    this.#canvas.addEventListener('mousemove', event => this.#hover(event));
    for (const type of ['mouseleave', 'blur']) this.#canvas.addEventListener(type, () => (this.#tip.hidden = true));
    this.#canvas.addEventListener('keydown', event => this.#step(event));
    this.#canvas.addEventListener('click', event => {
      const found = this.#drawing.pointsAt(event.offsetX, event.offsetY);
      if (found.length === 1) go({ item: this.#plot?.names[found[0]] });
      else if (found.length) this.#summarize(`${count(found.length, 'item')} here`, found, this.#tableLink(found));
    });
  }

  async show() {
    const numbers = columnsOfKind()
      .filter(c => c.number)
      .map(c => c.path);
    const axes = {
      x: param('x') || (numbers.find(path => !/(^|_)id$/i.test(path)) ?? numbers[0] ?? ''),
      y: param('y'),
    };
    /** @param {'x' | 'y'} axis @param {string[][]} more */
    const choose = (axis, more) => {
      const select = h(
        'select',
        { 'data-key': axis, onchange: () => go({ ...axes, [axis]: select.value }) },
        options([...more, ...[...new Set([...numbers, axes[axis]])].filter(Boolean).map(path => [path])], axes[axis]),
      );
      return select;
    };
    fill(
      this.#bar,
      labelled('Across', choose('x', [])),
      labelled('Up', choose('y', [['', 'number of items']])),
      h(
        'label',
        {},
        h('input', {
          type: 'checkbox',
          'data-key': 'log',
          checked: Boolean(param('log')),
          onchange: () => go({ log: !param('log') }),
        }),
        ' Logarithmic',
      ),
    );
    const query = { ...filter(), ...axes },
      key = `${epoch} ${encode(query)}`;
    if (key === this.#shown) return this.#draw();
    this.#shown = key;
    try {
      /** @type {Plot | undefined} */
      const plot = axes.x ? await getPlain('points', query) : undefined;
      if (key !== this.#shown) return;
      this.#plot = plot?.x.length ? plot : undefined;
      this.#axes = axes;
      this.#reached = -1;
      const values = this.#plot?.y ?? this.#plot?.x ?? [],
        order = [...values.keys()].sort((a, b) => values[b] - values[a]);
      if (order.length)
        this.#summarize('Highest and lowest', order.length > 8 ? [...order.slice(0, 5), ...order.slice(-3)] : order);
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
    this.#canvas.ariaLabel = `${y ? `Scatter plot of ${y} against` : 'Histogram of'} ${x}. ← and → list its items.`;
    if (this.#plot && this.#canvas.clientWidth)
      this.#drawing = draw(this.#canvas, this.#plot, { x, y, log: Boolean(param('log')), open: param('item') });
  }

  /** @param {number} i */
  #values(i) {
    return [this.#plot?.x[i], this.#plot?.y?.[i]].flatMap(v => (v === undefined ? [] : short(v))).join(' / ');
  }

  /** @param {string} title @param {number[]} points @param {Child} [link] */
  #summarize(title, points, link) {
    const plot = this.#plot;
    if (!plot) return fill(this.#summary);
    const chips = h('div', { class: 'chips' });
    /** @param {number} i */
    const chip = i => h('span', { class: 'chip' }, itemLink(plot.names[i]), h('small', {}, this.#values(i)));
    /** @param {number} size */
    const list = size => {
      const more = button(`Show more of the ${points.length.toLocaleString('en')}`, () => list(size * 5), {
        'data-key': 'more',
      });
      fill(chips, points.slice(0, size).map(chip), size < points.length && more);
    };
    list(firstListed);
    const shown = `${plot.x.length.toLocaleString('en')} of ${count(plot.total, 'item')} shown`;
    fill(this.#summary, h('h3', {}, `${title} · ${shown}`, link), chips);
  }

  /**
   * Returns a link to the table of the items at some points, if an expression can say which they are.
   * @param {number[]} points
   */
  #tableLink(points) {
    const terms = param('where') ? [`(${param('where')})`] : [];
    for (const axis of /** @type {const} */ (['x', 'y'])) {
      const path = this.#axes[axis];
      const values = points.flatMap(i => this.#plot?.[axis]?.[i] ?? []).sort((a, b) => a - b);
      if (!path) continue;
      if (!/^[a-z_]\w*(\.[a-z_]\w*)*$/i.test(path) || values.some(v => Math.abs(v) > Number.MAX_SAFE_INTEGER))
        return undefined;
      terms.push(`${path} >= ${values[0]} && ${path} <= ${values.at(-1)}`);
    }
    return h('a', { href: href({ where: terms.join(' && '), sort: this.#axes.x }, 'items') }, 'Open them in the table');
  }

  /** Lists the items of the next bar or dot. @param {KeyboardEvent} event */
  #step(event) {
    const by = { ArrowRight: 1, ArrowLeft: -1, Home: -Infinity, End: Infinity }[event.key];
    if (!by || event.altKey) return;
    event.preventDefault();
    const places = this.#drawing.places();
    this.#reached = Math.max(0, Math.min(places.length - 1, this.#reached + by));
    const [offsetX, offsetY] = places[this.#reached];
    const found = this.#drawing.pointsAt(offsetX, offsetY);
    this.#hover({ offsetX, offsetY });
    this.#summarize(`${count(found.length, 'item')} here`, found, this.#tableLink(found));
  }

  /** @param {{offsetX: number, offsetY: number}} place */
  #hover({ offsetX, offsetY }) {
    const found = this.#drawing.pointsAt(offsetX, offsetY),
      { style } = this.#tip;
    this.#tip.hidden = !found.length;
    this.#canvas.style.cursor = found.length ? 'pointer' : '';
    if (!found.length) return;
    const others = found.length > 1 ? `, and ${found.length - 1} more` : '';
    this.#tip.textContent = `${this.#plot?.names[found[0]]}: ${this.#values(found[0])}${others}`;
    style.left = `${Math.max(0, Math.min(offsetX + 12, this.#canvas.clientWidth - this.#tip.offsetWidth))}px`;
    style.top = `${Math.max(0, offsetY - 32)}px`;
  }
}
