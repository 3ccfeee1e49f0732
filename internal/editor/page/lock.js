// Disables what cannot be changed in a form.
import { formulaInWay, formulaText, isLocked } from './aim.js';
import { h } from './dom.js';
import { registry } from './state.js';

const controls = 'input, select, textarea, button';

/**
 * Of an item that is read-only, it leaves open the values that are saved to a layer, as the table does.
 * @param {HTMLFieldSetElement} form
 * @param {Details | undefined} item
 * @param {[string, {element: Element}][]} rows by their paths
 */
export function lock(form, item, rows) {
  const open = new Set(rows.filter(([path]) => !isLocked(item, item?.marks?.[path])).map(([, row]) => row.element));
  form.disabled = registry.read_only || open.size === 0;
  if (form.disabled) return;
  if (isLocked(item))
    for (const control of form.querySelectorAll(controls))
      control.toggleAttribute('disabled', !open.has(control.closest('.field') ?? control));
  for (const [path, { element }] of rows) {
    const formula = formulaInWay(item, item?.marks?.[path], item?.cell_formulas?.[path]);
    if (!formula) continue;
    for (const control of element.querySelectorAll(controls)) control.toggleAttribute('disabled', true);
    element.append(h('small', { class: 'about formula' }, `Read-only. ${formulaText(formula)}`));
  }
}
