// JSON in which every number survives: 64-bit integers, and floats such as 1.0.

/** A number as it was written, where a JavaScript number would be written otherwise. */
export class Exact {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
  }
}

/** Returns a number as JSON writes it, also one typed as .5, +5 or in full-width digits. @param {string} text */
export function numberText(text) {
  const tidy = text
    .normalize('NFKC')
    .replace(/^\+/, '')
    .replace(/^(-?)\.(?=\d)/, '$10.')
    .replace(/^(-?\d+)\.$/, '$1');
  return /^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$/.test(tidy) ? tidy : undefined;
}

/** @param {string} text @returns {number | Exact} */
export const number = text =>
  Number.isFinite(Number(text)) && String(Number(text)) === text ? Number(text) : new Exact(text);

/** @param {unknown} v */
export const isNumber = v => typeof v === 'number' || v instanceof Exact;

/** @param {unknown} v @returns {v is Fields} */
export const isMap = v => typeof v === 'object' && v !== null && !Array.isArray(v) && !(v instanceof Exact);

/** Returns a map with no prototype, in which a key such as __proto__ is only a key. @returns {Record<string, any>} */
export const newMap = () => Object.create(null);

/** Reads valid JSON. @param {string} text @returns {any} */
export function parse(text) {
  const token = /[\s,:]*("[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|[^\s,:[\]{}]+)/y;
  const next = () => {
    const found = token.exec(text);
    if (!found) throw new SyntaxError('the JSON is cut short');
    return found[1];
  };
  /** @param {string} first @returns {any} */
  const read = first => {
    if (first === '[') {
      const list = [];
      for (let t = next(); t !== ']'; t = next()) list.push(read(t));
      return list;
    }
    if (first === '{') {
      const map = newMap();
      for (let t = next(); t !== '}'; t = next()) map[JSON.parse(t)] = read(next());
      return map;
    }
    return /^[-\d]/.test(first) ? number(first) : JSON.parse(first);
  };
  return read(next());
}

/** Writes JSON with sorted keys, so that equal values give equal text. @param {unknown} v @returns {string} */
export function stringify(v) {
  if (v instanceof Exact) return numberText(v.text) ?? JSON.stringify(v.text);
  if (Array.isArray(v)) return `[${v.map(stringify).join(',')}]`;
  if (!isMap(v)) return JSON.stringify(v) ?? '';
  return `{${Object.keys(v)
    .sort()
    .filter(k => v[k] !== undefined)
    .map(k => `${JSON.stringify(k)}:${stringify(v[k])}`)
    .join(',')}}`;
}

/** @template T @param {T} v @returns {T} */
export function clone(v) {
  if (Array.isArray(v)) return /** @type {T} */ (v.map(clone));
  if (!isMap(v)) return v;
  const copy = newMap();
  for (const [key, elem] of Object.entries(v)) if (elem !== undefined) copy[key] = clone(elem);
  return /** @type {T} */ (copy);
}

/** @param {unknown} a @param {unknown} b */
export const same = (a, b) => stringify(a) === stringify(b);

/** Returns a value as it is typed. @param {Value | undefined} v */
export const asText = v => (typeof v === 'string' ? v : v instanceof Exact ? v.text : stringify(v));

/** Returns a value as it is read at a glance. @param {Value | undefined} v @returns {string} */
export function brief(v) {
  if (Array.isArray(v)) return v.map(brief).join(v.some(isMap) ? ' | ' : ', ');
  if (isMap(v))
    return Object.entries(v)
      .map(([k, x]) => (x === true ? k : `${k}: ${brief(x)}`))
      .join(', ');
  return asText(v);
}
