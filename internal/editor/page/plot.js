// Draws a histogram or a scatter plot, and tells which items are under the pointer.

const edge = { left: 78, right: 28, top: 16, bottom: 44 },
  bars = 40,
  reach = 14;

/** @param {number} n */
export const short = n =>
  n.toLocaleString('en', { notation: Math.abs(n) >= 1e5 ? 'compact' : 'standard', maximumSignificantDigits: 5 });

/**
 * Maps values to 0..1. The logarithmic scale is straight near zero, so it takes any number.
 * @param {number[]} values
 * @param {boolean} log
 */
function scaleOf(values, log) {
  /** @param {number} v */
  const bend = v => (log ? Math.sign(v) * Math.log10(1 + Math.abs(v)) : v);
  const least = values.reduce((a, b) => Math.min(a, b)),
    most = values.reduce((a, b) => Math.max(a, b));
  const span = bend(most) - bend(least),
    rough = (most - least) / 6 || 1,
    power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(
    values.every(Number.isInteger) ? 1 : 0,
    power * ([1, 2, 5].find(m => m * power >= rough) ?? 10),
  );
  const ticks = log
    ? [0, ...Array.from({ length: 20 }, (_, i) => [10 ** i, -(10 ** i)]).flat()]
    : Array.from({ length: 8 }, (_, i) => (Math.ceil(least / step) + i) * step);
  return {
    at: (/** @type {number} */ v) => (span ? (bend(v) - bend(least)) / span : 0.5),
    ticks: ticks.filter(t => t >= least && t <= most),
  };
}

/**
 * @typedef {object} Drawing
 * @property {(x: number, y: number) => number[]} pointsAt gives the points at a place on the canvas
 * @property {() => number[][]} places gives the x and y of each bar or dot, from left to right
 */

/**
 * @param {HTMLCanvasElement} canvas @param {Plot} plot with at least one point
 * @param {{x: string, y: string, log: boolean, open: string}} how
 * @returns {Drawing}
 */
export function draw(canvas, plot, how) {
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d')),
    style = getComputedStyle(canvas);
  const width = canvas.clientWidth - edge.left - edge.right,
    height = canvas.clientHeight - edge.top - edge.bottom,
    floor = edge.top + height;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `12px ${style.fontFamily}`;

  const xs = scaleOf(plot.x, how.log),
    barWidth = width / bars;
  /** @type {number[][]} */
  const bins = Array.from({ length: bars }, () => []);
  if (!plot.y) plot.x.forEach((v, i) => bins[Math.min(bars - 1, Math.floor(xs.at(v) * bars))].push(i));
  const ys = scaleOf(plot.y ?? [0, ...bins.map(bin => bin.length)], how.log && Boolean(plot.y));
  const left = (/** @type {number} */ v) => edge.left + xs.at(v) * width,
    top = (/** @type {number} */ v) => floor - ys.at(v) * height;

  pen.fillStyle = style.borderColor;
  for (const t of ys.ticks) pen.fillRect(edge.left, Math.round(top(t)), width, 1);
  for (const t of xs.ticks) pen.fillRect(Math.round(left(t)), edge.top, 1, height + 4);
  pen.fillStyle = style.color;
  pen.textAlign = 'right';
  for (const t of ys.ticks) pen.fillText(short(t), edge.left - 8, top(t) + 4);
  pen.textAlign = 'center';
  for (const t of xs.ticks) pen.fillText(short(t), left(t), floor + 18);
  pen.fillText(how.x, edge.left + width / 2, floor + 37);
  pen.rotate(-Math.PI / 2);
  pen.fillText(how.y || 'items', -edge.top - height / 2, 14);
  pen.rotate(Math.PI / 2);

  pen.fillStyle = style.accentColor;
  const { y } = plot;
  if (!y) {
    bins.forEach(
      (bin, i) =>
        bin.length &&
        pen.fillRect(edge.left + i * barWidth + 1, floor, barWidth - 2, Math.min(-3, top(bin.length) - floor)),
    );
    return {
      pointsAt: x => bins[Math.floor((x - edge.left) / barWidth)] ?? [],
      places: () => bins.flatMap((bin, i) => (bin.length ? [[edge.left + (i + 0.5) * barWidth, top(bin.length)]] : [])),
    };
  }
  const px = plot.x.map(left),
    py = y.map(top),
    radius = px.length > 2000 ? 2.5 : 4.5,
    painted = new Set();
  /** @param {number} i @param {number} r */
  const dot = (i, r) => {
    pen.beginPath();
    pen.arc(px[i], py[i], r, 0, 2 * Math.PI);
    pen.fill();
  };
  pen.globalAlpha = 0.6;
  px.forEach((_, i) => {
    const spot = Math.round(px[i] / radius) * 1e4 + Math.round(py[i] / radius);
    if (!painted.has(spot)) dot(i, radius);
    painted.add(spot);
  });
  pen.globalAlpha = 1;
  pen.fillStyle = style.caretColor;
  if (plot.names.includes(how.open)) dot(plot.names.indexOf(how.open), 7);
  /** @type {Drawing['pointsAt']} */
  const pointsAt = (x, from) => {
    let best = reach ** 2,
      /** @type {number[]} */ found = [];
    for (let i = 0; i < px.length; i++) {
      const distance = (px[i] - x) ** 2 + (py[i] - from) ** 2;
      if (distance < best) [best, found] = [distance, []];
      if (distance === best) found.push(i);
    }
    return found;
  };
  const distinct = () => new Map(px.map((x, i) => [`${x} ${py[i]}`, [x, py[i]]])).values();
  return { pointsAt, places: () => [...distinct()].sort((a, b) => a[0] - b[0] || b[1] - a[1]) };
}
