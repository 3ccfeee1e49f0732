// What the page knows about the registry as a whole.
import { get } from './api.js';
import { param, paramList } from './route.js';

/** @type {Registry} */
export let registry;

/** Counts the loads, so that a view can tell that its data may be old. */
export let epoch = 0;

let asked = 0;

/** Loads the registry's description, and has all views shown again. */
export async function reload() {
  const turn = ++asked,
    loaded = await get('registry');
  if (turn < epoch) return;
  registry = loaded;
  epoch = turn;
  dispatchEvent(new Event('registrychange'));
}

export function language() {
  const known = registry.languages.map(l => l.name);
  return [param('lang'), localStorage.getItem('lang') ?? '', 'en'].find(l => known.includes(l)) ?? known[0] ?? 'en';
}

/** @returns {Filter} */
export const filter = () => ({
  q: param('q'),
  lang: language(),
  tag: paramList('tag'),
  kind: param('kind'),
  where: param('where'),
  changed_by: param('changed_by'),
  missing: param('missing'),
  stale: param('stale'),
});

/** @type {Type} */
export const anyType = { base: 'any', text: '' };

/** @param {string | undefined} kind @returns {Type} */
export const kindType = kind =>
  registry.kinds[kind ?? ''] ?? registry.kinds[''] ?? { base: 'record', text: '', open: true };

/** Spells out a named record. @param {Type} type */
export const expand = type => (type.record ? registry.records[type.record] : type);

/**
 * Returns the type of a column for items of a kind.
 * @param {string | undefined} kind
 * @param {string} path
 * @returns {Type}
 */
export function columnType(kind, path) {
  if (path === 'parent') return { base: 'ref', text: 'ref' };
  if (/^(kind$|tags$|label\.)/.test(path)) return { base: 'string', text: 'string' };
  const keys = registry.columns.find(c => c.path === path)?.keys ?? [path];
  return keys.reduce(
    (type, key) => expand(type.elem ?? type.fields?.find(f => f.name === key)?.type ?? anyType),
    kindType(kind),
  );
}

/** Returns the format that a column has in the chosen kind, or else in any. @param {string} path */
export const columnFormat = path =>
  (param('kind') ? [param('kind')] : Object.keys(registry.kinds))
    .map(kind => columnType(kind, path).format)
    .find(Boolean);

/** Returns the declared kinds that can take another item. */
export const openKinds = () => Object.keys(registry.kinds).filter(kind => kind && !registry.kinds[kind].single);

/** Returns the columns that items of the chosen kind have. */
export const columnsOfKind = () => registry.columns.filter(c => !param('kind') || param('kind') in c.kinds);
