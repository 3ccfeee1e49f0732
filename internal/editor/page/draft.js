// An item while it is being edited.
import { clone, Exact, isMap, newMap, numberText, same } from './json.js';
import { kindType } from './state.js';

/** @param {any} root @param {Keys} keys @returns {Value | undefined} */
export const at = (root, keys) =>
  keys.reduce((v, key) => (isMap(v) || Array.isArray(v) ? /** @type {any} */ (v)[key] : undefined), root);

/** Spells keys as the server spells the path of a problem. @param {Keys} keys */
export function pathText(keys) {
  if (keys[0] !== 'fields') return `$${keys.join('.')}`;
  return keys
    .slice(1)
    .map((key, i) =>
      typeof key === 'number'
        ? `[${key}]`
        : /^$|[.[\]"=]/.test(key) || (!i && key.startsWith('$'))
          ? `[${JSON.stringify(key)}]`
          : i
            ? `.${key}`
            : key,
    )
    .join('');
}

/** Spells keys for a person. @param {Keys} keys */
export const nameOf = keys => pathText(keys).replace(/^\$/, '');

/** @param {Definition} def @returns {Definition} */
export const complete = def => ({ tags: [], labels: newMap(), fields: newMap(), ...clone(def) });

export class Draft {
  /** @param {Definition} saved @param {Definition | undefined} parent as readers see it */
  constructor(saved, parent) {
    this.saved = complete(saved);
    this.def = complete(saved);
    this.parent = parent;
  }

  get dirty() {
    return !same(this.def, this.saved);
  }

  /** @param {Keys} keys */
  own(keys) {
    return at(this.def, keys);
  }

  get kind() {
    return this.def.kind ?? this.parent?.kind;
  }

  /** Returns the item's own value, or else the one that it inherits. @param {Keys} keys */
  shown(keys) {
    const own = this.own(keys);
    return own === undefined ? this.inherited(keys) : own;
  }

  /** Maps merge with the parent's, and a list replaces it whole. An id is never inherited. @param {Keys} keys */
  inherited(keys) {
    if (keys[0] !== 'fields' && keys[0] !== 'kind') return undefined;
    if (kindType(this.kind).fields?.some(f => f.id && f.name === keys[1])) return undefined;
    const replaced = keys.some((key, n) => typeof key === 'number' && this.own(keys.slice(0, n)) !== undefined);
    return replaced ? undefined : at(this.parent, keys);
  }

  /** Sets a value, or with undefined takes it back. @param {Keys} keys @param {Value | undefined} v */
  set(keys, v) {
    /** @type {any} */
    let holder = this.def;
    for (const [n, key] of keys.slice(0, -1).entries()) {
      holder = holder[key] ??=
        typeof keys[n + 1] === 'number' ? (clone(at(this.parent, keys.slice(0, n + 1))) ?? []) : newMap();
    }
    const last = keys[keys.length - 1],
      above = keys.slice(0, -1);
    if (v !== undefined) holder[last] = v;
    else if (typeof last === 'number') holder.splice(last, 1);
    else delete holder[last];
    const onlyHeldIt =
      isMap(holder) && !Object.keys(holder).length && above.length > 1 && typeof above.at(-1) === 'string';
    if (onlyHeldIt && (this.inherited(above) !== undefined || !same(at(this.saved, above), holder)))
      this.set(above, undefined);
  }

  /** Returns a problem for each number that is not one. @returns {Problem[]} */
  slips() {
    /** @param {unknown} v @param {Keys} keys @returns {Problem[]} */
    const walk = (v, keys) => {
      if (v instanceof Exact)
        return numberText(v.text) ? [] : [{ path: pathText(keys), message: `"${v.text}" is not a number` }];
      if (Array.isArray(v)) return v.flatMap((x, i) => walk(x, [...keys, i]));
      return isMap(v) ? Object.entries(v).flatMap(([key, x]) => walk(x, [...keys, key])) : [];
    };
    return walk(this.def, []);
  }
}
