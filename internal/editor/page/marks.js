// How the table and the form tell what layers and relative changes have done.

/**
 * Returns the mark of a value or of an item, in a few letters and in a sentence.
 * @param {Mark & {added_by?: string} | undefined} mark
 */
export function markOf({ layers = [], relative, added_by: addedBy } = {}) {
  if (!layers.length && !relative) return undefined;
  const changers = layers.filter(layer => layer !== addedBy).join(', ');
  const names = layers.map(layer => (layer === addedBy ? `+${layer}` : layer)).join(', ');
  const told = [addedBy && `Added by ${addedBy}`, changers && `Changed by ${changers}`, relative];
  return {
    layered: layers.length > 0,
    brief: [names, relative].filter(Boolean).join(' '),
    told: told.filter(Boolean).join('. '),
  };
}
