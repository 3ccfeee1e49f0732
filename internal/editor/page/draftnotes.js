// What an item's panel says about where its unsaved changes will go.
import { chosenLayers, hasChoice, isLocked, layersText, placesText, saveTo } from './aim.js';
import { button, h } from './dom.js';
import { at, pathText } from './draft.js';
import { isMap, same } from './json.js';
import { switchLayers } from './layers.js';
import { toastError } from './messages.js';

/** @typedef {import('./session.js').Session} Session */

/**
 * Returns the keys of each value that differs.
 * @param {import('./draft.js').Draft} draft
 * @param {unknown} was @param {unknown} now @param {Keys} keys
 * @returns {Keys[]}
 */
function differences(draft, was, now, keys) {
  if (same(was, now)) return [];
  const { by } = draft.typeAt(keys);
  if (by && Array.isArray(was) && Array.isArray(now)) {
    /** @param {Value[]} list @param {Value} entry */
    const twin = (list, entry) => list.find(other => same(at(other, [by]), at(entry, [by])));
    const changed = was.flatMap((entry, i) => differences(draft, entry, twin(now, entry), [...keys, i]));
    return now.every(entry => twin(was, entry)) ? changed : [...changed, keys];
  }
  if (![was, now].every(v => v === undefined || isMap(v))) return [keys];
  const [a, b] = [was, now].map(v => (isMap(v) ? v : {}));
  return Object.keys({ ...a, ...b }).flatMap(key => differences(draft, a[key], b[key], [...keys, key]));
}

/** Returns a layer, or '', for each change. @param {Session} session */
function destinations({ draft, item, placement, original }) {
  if (!item) return [placement?.layer ?? '', ...(original?.layers ?? []).filter(l => l !== original?.added_by)];
  return differences(draft, draft.withCopies(draft.saved), draft.def, []).map(keys => {
    if (keys[0] === 'changes') return String(keys[1]);
    const path = keys[0] === 'more_parents' ? '$parent' : pathText(keys);
    return saveTo ?? draft.marks[path]?.saves_to ?? item.added_by ?? '';
  });
}

/** @param {Session} session */
export function destinationText(session) {
  const places = hasChoice() ? destinations(session) : [];
  return places.length ? `, for ${placesText(places)}` : '';
}

/** @param {Details | undefined} item */
export function lockedView(item) {
  const hint = hasChoice() ? ' To change it in a layer, pick that under Save to.' : '';
  return isLocked(item) && h('p', { class: 'notice' }, `Read-only. ${item?.locked}${hint}`);
}

/**
 * Offers the ways on for a draft that was made with other layers.
 * @param {Session} session
 * @param {Details | undefined} now the item with the present ones
 */
export function switchedView(session, now) {
  const carryOver = async () => {
    if (now && session.item) session.rebase(now, (await session.merger(now))(() => true).def);
    session.layers = chosenLayers();
    session.failure = undefined;
    await session.loadParent();
    session.touch();
  };
  return h(
    'p',
    { class: 'notice chips' },
    `These changes were made with ${layersText(session.layers)} on.`,
    button('Switch back', () => switchLayers(() => session.layers).catch(toastError)),
    button(`Use them with ${layersText(chosenLayers())}`, () => carryOver().catch(toastError)),
  );
}
