// What an item's panel says about where its unsaved changes will go.
import { chosenLayers, hasChoice, isLocked, layerName, layersText, placesText, saveTo } from './aim.js';
import { putForm } from './details.js';
import { button, fill, h } from './dom.js';
import { stringify } from './json.js';
import { switchLayers } from './layers.js';
import { toastError } from './messages.js';
import { epoch } from './state.js';

/** @typedef {import('./session.js').Session} Session */

/** How long typing has to pause before the server is asked, in milliseconds. */
const pause = 200;

/** Says where a draft would be saved. It asks the server for a dry run, so that this is where a save does go. */
export class Destination {
  element = h('span');
  #asked = '';

  /** @param {Session | undefined} session */
  show(session) {
    const applies = session?.unsaved && !session.saving && hasChoice();
    const asked = applies ? stringify([epoch, saveTo, session.key, session.layers, session.draft.def]) : '';
    if (asked === this.#asked) return;
    this.#asked = asked;
    fill(this.element);
    if (!applies) return;
    setTimeout(async () => {
      if (asked !== this.#asked) return;
      const text = await putForm(session, { layer: saveTo, dry_run: true }).then(
        ({ layers }) => layers?.length && `, for ${placesText(layers)}`,
        () => saveTo !== undefined && `, for ${layerName(saveTo)}`,
      );
      if (asked === this.#asked) fill(this.element, text || '');
    }, pause);
  }
}

/** @param {Details | undefined} item */
export function lockedView(item) {
  const hint = hasChoice() ? ' To change it in a layer, pick that under Save to.' : '';
  const but = Object.values(item?.marks ?? {}).some(mark => !isLocked(item, mark)) ? ' but for what layers change' : '';
  return isLocked(item) && h('p', { class: 'notice' }, `Read-only${but}. ${item?.locked}${hint}`);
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
