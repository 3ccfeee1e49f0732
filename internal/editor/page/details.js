// Loads what an item's form shows, and sends what was made of it.
import { get, itemPath, send } from './api.js';
import { heritage } from './draft.js';
import { language } from './state.js';

/** @param {string} name @returns {Promise<Details>} */
export async function getDetails(name) {
  const { form, definition, chosen = [], ...details } = await get(`${itemPath(name)}/details`, { lang: language() });
  return { ...details, definition: form, stated: definition, layersSeen: chosen.join(',') };
}

/** Returns what some parents pass on to a child. @param {string[]} parent @param {string | undefined} kind its own */
export async function getHeritage(parent, kind) {
  const passed = parent.length ? await get('heritage', { parent, kind }).catch(() => undefined) : undefined;
  return heritage(passed?.parent, passed?.parent_computed);
}

/**
 * Sends a draft with the form that it began as, so that the server saves only what differs.
 * @param {import('./session.js').Session} session
 * @param {Partial<import('./aim.js').Aim> & {dry_run?: boolean}} aim
 */
export async function putForm(session, aim) {
  const { item, draft, original, layers } = session;
  const place = item ? undefined : await session.placement?.resolve();
  const { name } = session;
  const now = { ...draft.def, name, ...(place?.kind && { kind: place.kind }) };
  const was = draft.withCopies(item ? draft.saved : (original?.definition ?? { name: '' }));
  return send('PUT', `${itemPath(name)}/form`, {
    body: { was, now, from: item ? undefined : original?.stated },
    query: { like: place?.like, layers, ...aim },
    headers: item ? { 'If-Match': item.etag } : { 'If-None-Match': '*' },
  });
}
