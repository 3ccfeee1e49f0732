// Merges two versions of an item that began as one. Maps merge by key, and lists and tags by entry.
import { isMap, newMap, same, stringify } from './json.js';

/** @typedef {Value | undefined} Maybe */

/**
 * @typedef {object} Difference a value that one version or both have changed
 * @property {Keys} keys
 * @property {Maybe} was
 * @property {Maybe} mine
 * @property {Maybe} theirs
 * @property {boolean} clash both have changed it, in different ways
 * @property {string} [entry] what the entry of a list that it is in is about
 * @property {boolean} [order] it is the order of a list's entries
 */

/** Returns what tells an entry of a list from the others: its texts, such as the item of a drop. @param {Maybe} v */
function identity(v) {
  if (!isMap(v)) return typeof v === 'string' ? stringify(v) : '';
  const texts = Object.entries(v).filter(([, x]) => typeof x === 'string');
  return texts.length ? stringify(Object.fromEntries(texts)) : '';
}

/** @typedef {{was?: Value, mine?: Value, theirs?: Value}} Entry one entry of a list, in each version that has it */

/**
 * Finds the entry that each value of a version is, and makes new ones for the rest.
 * @param {Entry[]} old
 * @param {Value[]} list
 * @param {'mine' | 'theirs'} side
 * @param {boolean} replaces whether a new value in the place of one that has gone is the same entry
 */
function trace(old, list, side, replaces) {
  /** @type {(Entry | undefined)[]} */
  const found = list.map(() => undefined);
  /** @param {(i: number) => Entry | undefined} pick */
  const pair = pick =>
    list.forEach((v, i) => {
      const entry = !found[i] && pick(i);
      if (entry && !(side in entry)) found[i] = Object.assign(entry, { [side]: v });
    });
  /** @param {(v: Maybe) => string} keyOf */
  const pairBy = keyOf => {
    /** @type {Map<string, Entry[]>} */
    const free = new Map();
    for (const entry of old.filter(e => !(side in e))) {
      const key = keyOf(entry.was);
      if (key) free.get(key)?.push(entry) ?? free.set(key, [entry]);
    }
    pair(i => free.get(keyOf(list[i]))?.shift());
  };
  if (old.length === list.length) {
    // Numbers have nothing but their place to be known by.
    pair(i => (same(old[i].was, list[i]) || !(identity(old[i].was) || identity(list[i])) ? old[i] : undefined));
  }
  pairBy(stringify);
  pairBy(identity);
  if (replaces) {
    const places = new Map(old.map((entry, i) => [/** @type {Entry | undefined} */ (entry), i]));
    pair(i => old[i ? (places.get(found[i - 1]) ?? old.length) + 1 : 0]);
  }
  return list.map((v, i) => found[i] ?? /** @type {Entry} */ ({ [side]: v }));
}

/**
 * Returns one order with the entries that only the other has, each after its neighbour there.
 * @param {Entry[]} order
 * @param {Entry[]} other
 */
function weave(order, other) {
  const woven = [...order];
  const has = new Set(order);
  other.forEach((entry, i) => {
    if (has.has(entry)) return;
    let at = i && woven.indexOf(other[i - 1]) + 1;
    while (at < woven.length && !('was' in woven[at]) && !('was' in entry)) at++; // after what the other added there
    woven.splice(at, 0, entry);
  });
  return woven;
}

class Merger {
  /** @type {Difference[]} */
  differences = [];
  #clashes = 0;

  /** @param {(clash: number) => boolean} keepsMine @param {(keys: Keys) => Maybe} inherited */
  constructor(keepsMine, inherited) {
    this.keepsMine = keepsMine;
    this.inherited = inherited;
  }

  /** @param {Keys} keys @param {Maybe} was @param {Maybe} mine @param {Maybe} theirs @returns {Maybe} */
  value(keys, was, mine, theirs) {
    if (same(was, mine) && same(was, theirs)) return theirs;
    if (isMap(mine) && isMap(theirs)) return this.#map(keys, isMap(was) ? was : newMap(), mine, theirs);
    if (Array.isArray(mine) && Array.isArray(theirs)) {
      const before = was ?? this.inherited(keys);
      return this.#list(keys, Array.isArray(before) ? before : [], mine, theirs);
    }
    return this.#whole({ keys, was, mine, theirs });
  }

  /** @param {Omit<Difference, 'clash'>} difference */
  #whole(difference) {
    const { was, mine, theirs } = difference;
    const clash = !same(was, mine) && !same(was, theirs) && !same(mine, theirs);
    this.differences.push({ ...difference, clash });
    return (clash ? this.keepsMine(this.#clashes++) : !same(was, mine)) ? mine : theirs;
  }

  /** @param {Keys} keys @param {Fields} was @param {Fields} mine @param {Fields} theirs */
  #map(keys, was, mine, theirs) {
    const merged = newMap();
    for (const key of new Set([was, mine, theirs].flatMap(Object.keys))) {
      const [a, b, c] = [was, mine, theirs].map(map => (Object.hasOwn(map, key) ? map[key] : undefined));
      const v = this.value([...keys, key], a, b, c);
      if (v !== undefined) merged[key] = v;
    }
    return merged;
  }

  /** @param {Keys} keys @param {Value[]} was @param {Value[]} mine @param {Value[]} theirs */
  #list(keys, was, mine, theirs) {
    const areTags = keys[0] === 'tags';
    /** @type {Entry[]} */
    const old = was.map(v => ({ was: v }));
    const inTheirs = trace(old, theirs, 'theirs', !areTags);
    // What both have added is one entry.
    const inMine = trace(old, mine, 'mine', !areTags).map(entry => {
      const isTwin = (/** @type {Entry} */ other) =>
        !('was' in other || 'mine' in other) &&
        (identity(entry.mine) ? identity(other.theirs) === identity(entry.mine) : same(other.theirs, entry.mine));
      const twin = !('was' in entry) && inTheirs.find(isTwin);
      return twin ? Object.assign(twin, entry) : entry;
    });
    const entries = this.#isMyOrder(keys, old, inMine, inTheirs) ? weave(inMine, inTheirs) : weave(inTheirs, inMine);
    return entries.flatMap((entry, i) => {
      const at = [...keys, 'was' in entry ? old.indexOf(entry) : i];
      const versions = [entry.was, entry.mine, entry.theirs];
      const isOneThing = versions.every(v => v !== undefined && identity(v) === identity(entry.was));
      const unchanged = versions.every(v => same(v, entry.was));
      const first = this.differences.length;
      const v =
        isOneThing || unchanged
          ? this.value(at, entry.was, entry.mine, entry.theirs)
          : this.#whole({ keys: at, was: entry.was, mine: entry.mine, theirs: entry.theirs });
      const about = isMap(entry.was) && Object.values(entry.was).find(x => typeof x === 'string');
      if (about) for (const difference of this.differences.slice(first)) difference.entry ??= about;
      return v === undefined ? [] : [v];
    });
  }

  /** @param {Keys} keys @param {Entry[]} old @param {Entry[]} inMine @param {Entry[]} inTheirs */
  #isMyOrder(keys, old, inMine, inTheirs) {
    /** @param {Entry[]} list */
    const order = list => list.filter(e => 'was' in e && 'mine' in e && 'theirs' in e).map(e => old.indexOf(e) + 1);
    const [was, mine, theirs] = [old, inMine, inTheirs].map(order);
    if (same(was, mine) && same(was, theirs)) return false;
    return this.#whole({ keys, was, mine, theirs, order: true }) === mine;
  }
}

/**
 * @param {{was: Definition, mine: Definition, theirs: Definition}} versions
 * @param {(clash: number) => boolean} keepsMine decides the clashes, which are numbered as they are listed
 * @param {(keys: Keys) => Maybe} [inherited] gives the list that both began with, if the item had none of its own
 */
export function merge({ was, mine, theirs }, keepsMine, inherited = () => undefined) {
  const merger = new Merger(keepsMine, inherited);
  const [a, b, c] = /** @type {any[]} */ ([was, mine, theirs]);
  const def = /** @type {Definition} */ (/** @type {unknown} */ (merger.value([], a, b, c)));
  return { def, differences: merger.differences };
}
