// Brings the references in an item up to date with renames.
import { getRows } from './api.js';
import { isMap, newMap } from './json.js';
import { innerType, narrowed } from './schema.js';
import { expand, kindType } from './state.js';

/** @param {Value} v @param {Type | undefined} declared @param {(name: string) => string} rename @returns {Value} */
function renameIn(v, declared, rename) {
  if (!declared) return v;
  const type = expand(declared);
  if (typeof v === 'string') return type.base === 'ref' ? rename(v) : v;
  if (Array.isArray(v)) return v.map(elem => renameIn(elem, type.elem, rename));
  if (!isMap(v)) return v;
  const renamed = newMap();
  for (const [key, elem] of Object.entries(v)) {
    const inner = innerType(narrowed(type, v), key);
    renamed[type.key?.base === 'ref' ? rename(key) : key] = renameIn(elem, inner, rename);
  }
  return renamed;
}

/**
 * Returns a function that gives any of some versions of an item with the names that its references have now.
 * @param {Definition[]} versions
 * @param {string | undefined} kind
 */
export async function renamer(versions, kind) {
  /** @param {Definition} def @param {(name: string) => string} rename @returns {Definition} */
  const apply = (def, rename) => ({
    ...def,
    parent: def.parent && rename(def.parent),
    more_parents: def.more_parents?.map(rename),
    fields: /** @type {Fields} */ (renameIn(def.fields ?? newMap(), kindType(def.kind ?? kind), rename)),
  });
  /** @type {Set<string>} */
  const names = new Set();
  for (const def of versions) apply(def, name => (names.add(name), name));
  const rows = new Map((await getRows([...names], {})).flatMap(list => Object.entries(list.rows)));
  return (/** @type {Definition} */ def) => apply(def, name => rows.get(name)?.name ?? name);
}
