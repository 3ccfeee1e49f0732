// Disables what cannot be changed in a form.
import { isLocked } from './aim.js';
import { registry } from './state.js';

/**
 * Of an item that is read-only, it leaves open the values that are saved to a layer, as the table does.
 * @param {HTMLFieldSetElement} form
 * @param {Details | undefined} item
 * @param {[string, {element: Element}][]} rows by their paths
 */
export function lock(form, item, rows) {
  const open = new Set(rows.filter(([path]) => !isLocked(item, item?.marks?.[path])).map(([, row]) => row.element));
  form.disabled = registry.read_only || open.size === 0;
  if (form.disabled || !isLocked(item)) return;
  for (const control of form.querySelectorAll('input, select, textarea, button'))
    control.toggleAttribute('disabled', !open.has(control.closest('.field') ?? control));
}
