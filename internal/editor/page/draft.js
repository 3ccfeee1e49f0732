// An item while it is being edited, and how it merges with another version.
import { clone, Exact, isMap, isNumberText, newMap, same } from './json.js';

/** @param {any} root @param {Keys} keys @returns {Value | undefined} */
export const at = (root, keys) => keys.reduce((v, key) => isMap(v) || Array.isArray(v) ? /** @type {any} */ (v)[key] : undefined, root);

/** Spells keys as the server spells the path of a problem. @param {Keys} keys */
export function pathText(keys) {
  if (keys[0] !== 'fields') return `$${keys.join('.')}`;
  return keys.slice(1).map((key, i) =>
    typeof key === 'number' ? `[${key}]` : /^$|[.[\]"=]/.test(key) || (!i && key.startsWith('$')) ? `[${JSON.stringify(key)}]` : i ? `.${key}` : key).join('');
}

/** @param {Definition} def @returns {Definition} */
const complete = def => ({ tags: [], labels: newMap(), fields: newMap(), ...clone(def) });

export class Draft {
  /** @param {Definition} saved @param {Definition | undefined} parent as readers see it */
  constructor(saved, parent) {
    this.saved = complete(saved);
    this.def = complete(saved);
    this.parent = parent;
  }

  get dirty() { return !same(this.def, this.saved); }

  /** @param {Keys} keys */
  own(keys) { return at(this.def, keys); }

  /** Maps merge with the parent's, and a list replaces it whole. @param {Keys} keys */
  inherited(keys) {
    if (keys[0] === 'labels' || keys[0] === 'parent') return undefined;
    const replaced = keys.some((key, n) => typeof key === 'number' && this.own(keys.slice(0, n)) !== undefined);
    return replaced ? undefined : at(this.parent, keys);
  }

  /** Sets a value, or with undefined takes it back. @param {Keys} keys @param {Value | undefined} v */
  set(keys, v) {
    /** @type {any} */
    let holder = this.def;
    for (const [n, key] of keys.slice(0, -1).entries()) {
      holder = holder[key] ??= typeof keys[n + 1] === 'number' ? clone(at(this.parent, keys.slice(0, n + 1))) ?? [] : newMap();
    }
    const last = keys[keys.length - 1], above = keys.slice(0, -1);
    if (v !== undefined) holder[last] = v;
    else if (typeof last === 'number') holder.splice(last, 1);
    else delete holder[last];
    const onlyHeldIt = isMap(holder) && !Object.keys(holder).length && above.length > 1 && typeof above.at(-1) === 'string';
    if (onlyHeldIt && this.inherited(above) !== undefined) this.set(above, undefined);
  }

  /** Returns a problem for each number that is not one. @returns {Problem[]} */
  slips() {
    /** @param {unknown} v @param {Keys} keys @returns {Problem[]} */
    const walk = (v, keys) => {
      if (v instanceof Exact) return isNumberText(v.text) ? [] : [{ path: pathText(keys), message: `"${v.text}" is not a number` }];
      if (Array.isArray(v)) return v.flatMap((x, i) => walk(x, [...keys, i]));
      return isMap(v) ? Object.entries(v).flatMap(([key, x]) => walk(x, [...keys, key])) : [];
    };
    return walk(this.def, []);
  }

  /** Lists the values that this draft or another version has changed. @param {Definition} theirs */
  differences(theirs) {
    /** @param {any} was @param {any} mine @param {any} now @param {Keys} keys @returns {{keys: Keys, was?: Value, mine?: Value, now?: Value}[]} */
    const walk = (was, mine, now, keys) => {
      if (same(was, mine) && same(was, now)) return [];
      if (!isMap(mine) || !isMap(now)) return [{ keys, was, mine, now }];
      return Object.keys({ ...was, ...mine, ...now }).flatMap(key => walk(was?.[key], mine[key], now[key], [...keys, key]));
    };
    return walk(this.saved, this.def, complete(theirs), []);
  }

  /** Returns a draft of another version with this one's changes. @param {Details} theirs */
  onTopOf(theirs) {
    const merged = new Draft(theirs.definition, theirs.parent);
    for (const d of this.differences(theirs.definition)) if (!same(d.was, d.mine)) merged.set(d.keys, d.mine);
    return merged;
  }
}
