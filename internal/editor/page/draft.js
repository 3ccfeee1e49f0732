// An item while it is being edited.
import { clone, Exact, isMap, isNumber, newMap, numberText, same } from './json.js';
import { caseName, innerType, narrowed, widened } from './schema.js';
import { anyType, kindType } from './state.js';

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
export const complete = def => ({
  tags: [],
  labels: newMap(),
  fields: newMap(),
  more_parents: [],
  changes: newMap(),
  ...clone(def),
});

/** @param {Definition} def */
export const parentsOf = def => [def.parent ?? '', ...(def.more_parents ?? [])].filter(Boolean);

/** Reports whether text is a relative change, or a plain value in the place of one. @param {string} text */
const isSum = text => numberText(/^(?:[*×]=?|[-+]?=)\s*(.*)/.exec(text)?.[1] ?? '');

/**
 * Returns what an item passes on. A child computes its own defaults.
 * @param {Definition | undefined} resolved
 * @param {string[]} [computed]
 */
export function heritage(resolved, computed = []) {
  const passed = clone(resolved);
  for (const name of computed) delete passed?.fields?.[name];
  return passed;
}

/**
 * Reports whether an item's own value hides all of its parent's. Only maps merge, and no unions of different cases.
 * @param {Type} type
 * @param {Value | undefined} own
 * @param {Value | undefined} under
 */
function replaces(type, own, under) {
  if (!isMap(own)) return own !== undefined;
  const before = caseName(type, under);
  return Boolean(before) && own[type.tag ?? ''] !== undefined && caseName(type, own) !== before;
}

export class Draft {
  /** The computed defaults of the item as it is saved. @type {Fields} */
  results = newMap();
  /** What layers and relative changes have done to its values, by their paths. @type {Record<string, Mark>} */
  marks = newMap();
  /** The lists that merge by key, as they were when an edit copied them. @type {Map<string, [Keys, Value]>} */
  #copied = new Map();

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
  own(keys, def = this.def) {
    return keys[0] === 'fields' ? this.#follow(keys, def).own : at(def, keys);
  }

  /** @param {Keys} keys */
  typeAt(keys) {
    return keys[0] === 'fields' ? this.#follow(keys, this.def).type : anyType;
  }

  /** Returns a field's computed default, unless a change may have outdated it. @param {string} name */
  computed(name) {
    return this.dirty ? undefined : this.results[name];
  }

  /** Follows keys through an item's fields, its parent's and their type. @param {Keys} keys @param {Definition} def */
  #follow(keys, def) {
    let type = kindType(this.kind);
    /** @type {(Value | undefined)[]} */
    let [own, under] = [def.fields, this.parent?.fields];
    for (const key of keys.slice(1)) {
      if (replaces(type, own, under)) under = undefined;
      [type, own, under] = [
        innerType(narrowed(type, own, under), key),
        at(widened(type, own), [key]),
        at(under, [key]),
      ];
    }
    return { type, own, under };
  }

  get kind() {
    return this.def.kind ?? this.parent?.kind;
  }

  /** Returns the item's own value, or else the one that it inherits. @param {Keys} keys */
  shown(keys) {
    const own = this.own(keys);
    return own === undefined ? this.inherited(keys) : own;
  }

  /** An id is never inherited. @param {Keys} keys */
  inherited(keys) {
    if (keys[0] !== 'fields') return keys[0] === 'kind' ? this.parent?.kind : undefined;
    if (kindType(this.kind).fields?.some(f => f.id && f.name === keys[1])) return undefined;
    return this.#follow(keys, this.def).under;
  }

  /** Sets a value, or with undefined takes it back. @param {Keys} keys @param {Value | undefined} v */
  set(keys, v) {
    this.#noteCopies(keys);
    /** @type {any} */
    let holder = this.def;
    for (const [n, key] of keys.slice(0, -1).entries()) {
      const way = keys.slice(0, n + 1);
      holder = holder[key] =
        widened(this.typeAt(way), holder[key]) ??
        (typeof keys[n + 1] === 'number' ? (clone(this.inherited(way)) ?? []) : newMap());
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

  /** @param {Keys} keys */
  #noteCopies(keys) {
    for (const way of keys.map((_, n) => keys.slice(0, n + 1))) {
      const list = this.typeAt(way).by && this.own(way) === undefined && this.inherited(way);
      if (list) this.#copied.set(pathText(way), [way, clone(list)]);
    }
  }

  /**
   * Returns a form with the lists that the draft has copied, so that what a parent has gained since is no removal.
   * @param {Definition} form
   */
  withCopies(form) {
    const start = new Draft(form, this.parent);
    for (const [keys, list] of this.#copied.values())
      if (this.own(keys) !== undefined && at(form, keys) === undefined) start.set(keys, list);
    return start.def;
  }

  /** A relative change needs a number to change, which in a list it finds by its key. @param {Keys} keys */
  #takesSum(keys) {
    const was = this.own(keys, this.saved) ?? this.inherited(keys);
    const isReached = keys.every((key, n) => typeof key === 'string' || this.typeAt(keys.slice(0, n)).by);
    return isReached && (this.typeAt(keys).base !== 'any' || isNumber(was));
  }

  /** Returns a problem for each number that is not one. @returns {Problem[]} */
  slips() {
    /** @param {unknown} v @param {Keys} keys @returns {Problem[]} */
    const walk = (v, keys) => {
      if (v instanceof Exact)
        return numberText(v.text) || (isSum(v.text) && this.#takesSum(keys))
          ? []
          : [{ path: pathText(keys), message: `"${v.text}" is not a number` }];
      if (Array.isArray(v)) return v.flatMap((x, i) => walk(x, [...keys, i]));
      return isMap(v) ? Object.entries(v).flatMap(([key, x]) => walk(x, [...keys, key])) : [];
    };
    return walk(this.def, []);
  }
}
