// Where an edit is to be saved. In the API the layer '' stands for the project's own files.
import { registry } from './state.js';

/**
 * @typedef {object} Aim what an edit was made for. The server refuses it once other layers are on.
 * @property {string} layers the chosen ones, with commas between
 * @property {string} [layer] where it goes, if not where the value comes from
 * @property {boolean} [anyway] even if a later layer hides it
 * @property {boolean} [skip_unwritable] without what cannot be written
 */

/** The choice under "Save to". It outlasts a reload but not the tab, so that nobody comes back to a forgotten one. */
export let saveTo = sessionStorage.getItem('save to') ?? undefined;

/** @param {string | undefined} layer */
export function setSaveTo(layer) {
  saveTo = layer;
  if (layer === undefined) sessionStorage.removeItem('save to');
  else sessionStorage.setItem('save to', layer);
  dispatchEvent(new Event('aimchange'));
}

export const layersOn = () => registry.layers?.on ?? [];

export const chosenLayers = () => registry.layers?.chosen.join(',') ?? '';

/** @returns {Aim} */
export const currentAim = () => ({ layers: chosenLayers(), layer: saveTo });

/** Reports whether there is more than one place to save to. */
export const hasChoice = () => !registry.read_only && (layersOn().length > 0 || saveTo !== undefined);

/** Returns the layer that an edit would go to. @param {{added_by?: string} | undefined} item @param {Mark} [mark] */
const destination = (item, mark) => saveTo ?? mark?.saves_to ?? item?.added_by ?? '';

/**
 * Returns the formula in the workbook's cell that an edit would go to, if it has one.
 * @param {{added_by?: string} | undefined} item
 * @param {Mark | undefined} mark of the value
 * @param {CellFormula[] | undefined} formulas those of the value
 */
export const formulaInWay = (item, mark, formulas) => formulas?.find(f => (f.layer ?? '') === destination(item, mark));

/** @param {CellFormula} f */
export const formulaText = ({ formula, place }) => `It comes from the formula ${formula} at ${place}.`;

/**
 * Reports whether an edit would go to an item's own record, in a file that is never written.
 * @param {{locked?: string, added_by?: string} | undefined} item
 * @param {Mark} [mark] of the value
 */
export const isLocked = (item, mark) => Boolean(item?.locked) && destination(item, mark) === (item?.added_by ?? '');

/** Says why a layer cannot take a new item, if so. @param {string | undefined} layer */
export const addingFault = layer =>
  registry.layers?.declared.find(l => l.name === layer)?.only_patches
    ? `The layer ${layer} only changes items and cannot add one. Pick another place under Save to.`
    : undefined;

/** @param {string} layer */
export const layerName = layer => layer || 'the base files';

/** @param {string} layers as in an {@link Aim} */
export const layersText = layers => layers.replaceAll(',', ', ') || 'no layer';

/** @param {string[]} layers */
export const placesText = layers => new Intl.ListFormat('en').format([...new Set(layers)].map(layerName));

/** Says where a commit was saved, if there was a choice. @param {Outcome} outcome */
export const savedText = ({ layers = [], files = [] }) =>
  hasChoice() && layers.length
    ? ` It went to ${placesText(layers)}${files.length ? ` (${files.join(', ')})` : ''}.`
    : '';

/**
 * Returns the ways out for an edit that a later layer would hide, or of which a part cannot be written. Each is a
 * button's text and what to aim at.
 * @param {Failure | undefined} failure
 * @returns {[string, Partial<Aim>][]}
 */
export function waysPast(failure) {
  if (failure?.skippable) return [['Save the rest', { skip_unwritable: true }]];
  if (!failure?.hidden_by) return [];
  /** @type {[string, Partial<Aim>]} */
  const instead = [`Save to ${failure.hidden_by} instead`, { layer: failure.hidden_by }];
  return failure.only_there ? [instead] : [instead, ['Save it all the same', { anyway: true }]];
}
