// Merges two versions of an item that began as one. Maps merge by key, and lists and tags by entry.
// Unions of different cases never merge.
import { isMap, newMap, same, stringify } from './json.js';
import { choice, innerType, narrowed, widened } from './schema.js';

/** @typedef {Value | undefined} Maybe */
/** @typedef {{was: Definition, mine: Definition, theirs: Definition}} Versions */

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

/**
 * Returns what tells an entry of a list from the others: the list's key, or else its texts, such as the item of a drop.
 * @param {Type} list
 * @param {Maybe} v
 */
function identityIn({ by }, v) {
  if (by && isMap(v)) return stringify(v[by]);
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
 * @param {(v: Maybe) => string} identity
 */
function trace(old, list, side, replaces, identity) {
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

  /** @param {Keys} keys @param {Type} type @param {Maybe[]} versions was, mine and theirs @returns {Maybe} */
  value(keys, type, versions) {
    const [was, mine, theirs] = versions.map(v => widened(type, v));
    if (same(was, mine) && same(was, theirs)) return versions[2];
    const cases = [was ?? mine, mine, theirs].map(v => narrowed(type, v, this.inherited(keys)));
    if (isMap(mine) && isMap(theirs) && new Set(cases).size === 1)
      return this.#map(keys, cases[0], isMap(was) ? was : newMap(), mine, theirs);
    if (Array.isArray(mine) && Array.isArray(theirs)) {
      const before = was ?? this.inherited(keys);
      const lists = [Array.isArray(before) ? before : [], mine, theirs];
      const declared = (/** @type {Value} */ flag) => choice(innerType(type, 0), flag) ?? flag;
      return this.#list(keys, type, type.format === 'flags' ? lists.map(list => list.map(declared)) : lists);
    }
    return this.#whole({ keys, was: versions[0], mine: versions[1], theirs: versions[2] });
  }

  /** @param {Omit<Difference, 'clash'>} difference */
  #whole(difference) {
    const { was, mine, theirs } = difference;
    const clash = !same(was, mine) && !same(was, theirs) && !same(mine, theirs);
    this.differences.push({ ...difference, clash });
    return (clash ? this.keepsMine(this.#clashes++) : !same(was, mine)) ? mine : theirs;
  }

  /** @param {Keys} keys @param {Type} type @param {Fields} was @param {Fields} mine @param {Fields} theirs */
  #map(keys, type, was, mine, theirs) {
    const merged = newMap();
    for (const key of new Set([was, mine, theirs].flatMap(Object.keys))) {
      const versions = [was, mine, theirs].map(map => (Object.hasOwn(map, key) ? map[key] : undefined));
      const v = this.value([...keys, key], innerType(type, key), versions);
      if (v !== undefined) merged[key] = v;
    }
    return merged;
  }

  /** @param {Keys} keys @param {Type} type @param {Value[][]} versions */
  #list(keys, type, [was, mine, theirs]) {
    const isSet = keys[0] === 'tags' || type.format === 'flags' || Boolean(type.by);
    const identity = (/** @type {Maybe} */ v) => identityIn(type, v);
    /** @type {Entry[]} */
    const old = was.map(v => ({ was: v }));
    const inTheirs = trace(old, theirs, 'theirs', !isSet, identity);
    // What both have added is one entry.
    const inMine = trace(old, mine, 'mine', !isSet, identity).map(entry => {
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
          ? this.value(at, innerType(type, 0), versions)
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
 * @param {Versions} versions
 * @param {Type} kind the type of the fields
 * @param {(clash: number) => boolean} keepsMine decides the clashes, which are numbered as they are listed
 * @param {(keys: Keys) => Maybe} inherited gives the list or the case that both began with, if the item had none
 */
export function merge({ was, mine, theirs }, kind, keepsMine, inherited) {
  const merger = new Merger(keepsMine, inherited);
  /** @type {Type} */
  const type = { base: 'record', text: '', fields: [{ name: 'fields', type: kind }] };
  const versions = /** @type {any[]} */ ([was, mine, theirs]);
  const def = /** @type {Definition} */ (/** @type {unknown} */ (merger.value([], type, versions)));
  return { def, differences: merger.differences };
}
