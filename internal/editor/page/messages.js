// Dialogs, toasts, and how failures and changes are shown.
import { failureOf } from './api.js';
import { button, count, fill, h, sentence, takesText } from './dom.js';
import { asText, brief } from './json.js';
import { itemLink } from './route.js';

export const toasts = h('div', { class: 'toasts', role: 'status' });

/** @param {Child} content */
export function toast(content, kind = '', seconds = 6) {
  const box = h('div', { class: `toast ${kind}` }, content);
  fill(toasts, box);
  setTimeout(() => box.remove(), seconds * 1000);
}

/** @param {unknown} error */
export const toastError = error => toast(failureView(failureOf(error)), 'bad', 12);

/** Takes down an offer to undo or redo what is no longer the last thing done. */
export const dismissOffer = () => toasts.querySelector('.toast:has(button)')?.remove();

/** Takes down the message of a fault that is over. */
export const dismissErrors = () => toasts.querySelector('.bad')?.remove();

/** @param {Problem} p */
export const problemText = p => p.message + (p.suggestion ? ` (did you mean ${p.suggestion}?)` : '');

/**
 * Gives "items.csv:3" for text and "items.xlsx:Weapons!B6" for a workbook.
 * @param {Place} p
 */
export function placeText({ file, sheet, line, cell }) {
  const inSheet = cell ?? (line && `A${line}`);
  return [file, sheet ? [sheet, inSheet].filter(Boolean).join('!') : line].filter(Boolean).join(':');
}

/** @param {Problem[]} problems @param {Child} [more] further entries */
export const problemsView = (problems, more) =>
  h(
    'ul',
    {},
    problems.map(p =>
      h(
        'li',
        {},
        p.item && [itemLink(p.item), ' '],
        p.path && [h('code', {}, p.path), ' '],
        problemText(p),
        p.file && h('small', {}, ` ${placeText(p)}`),
      ),
    ),
    more,
  );

/** @param {Failure} failure */
export const failureView = ({ error, problems = [], conflicts }) =>
  h(
    'div',
    { class: 'failure' },
    h('strong', {}, sentence(error)),
    problemsView(
      problems,
      conflicts?.map(c =>
        h('li', {}, itemLink(c.item), ' ', h('code', {}, c.path), ` is now ${brief(c.now) || 'empty'}`),
      ),
    ),
  );

/** Says what a change left out, and what formulas made of it. @param {Outcome} outcome */
export function sideEffects({ skipped, recalculated }) {
  const [first] = recalculated?.places ?? [];
  const more = recalculated && recalculated.total > 1 ? ` and ${count(recalculated.total - 1, 'more value')}` : '';
  return [
    skipped && ` Skipped: ${count(skipped.total, 'change')} that cannot be written.`,
    first && ` Recalculated by formulas: ${first.path} of ${first.item}${more}.`,
  ].join('');
}

/** @param {FieldChange[]} fields */
export const fieldsView = fields =>
  h(
    'table',
    { class: 'diff' },
    fields.map(f =>
      h(
        'tr',
        {},
        h('th', { scope: 'row' }, f.path.replace(/^\$(own\.?\$?)?/, '')),
        h(
          'td',
          {},
          'old' in f && h('del', {}, asText(f.old)),
          'old' in f && 'new' in f && ' → ',
          'new' in f && h('ins', {}, asText(f.new)),
        ),
      ),
    ),
  );

/** @param {Change[]} changes @param {number} total */
export const changesView = (changes, total) =>
  h(
    'div',
    { class: 'changes' },
    changes.map(c =>
      h(
        'div',
        { class: 'change' },
        h(
          'div',
          {},
          h('span', { class: `badge ${c.op}` }, c.op),
          ' ',
          c.old_name && `${c.old_name} → `,
          c.name && c.op !== 'removed' ? itemLink(c.name) : (c.name ?? c.what),
        ),
        c.fields && fieldsView(c.fields),
      ),
    ),
    total > changes.length && h('p', { class: 'quiet' }, `and ${count(total - changes.length, 'more item')}`),
  );

/** @param {string} title @param {Links} links */
export const linksView = (title, { total, items }) =>
  total > 0 && [
    h('h3', {}, `${title} `, h('span', { class: 'badge' }, String(total))),
    h(
      'ul',
      { class: 'links' },
      items.map(l => h('li', {}, itemLink(l.name, l.label ?? l.name), ' ', h('small', {}, l.path ?? l.name))),
      total > items.length && h('li', { class: 'quiet' }, `and ${total - items.length} more`),
    ),
  ];

/**
 * Keeps a dialog from being closed or changed while its change is on its way. It returns what ends that.
 * @param {HTMLDialogElement} box
 */
export function holdOpen(box) {
  const held = new AbortController();
  const focused = document.activeElement;
  const controls = [...box.querySelectorAll(':enabled')];
  for (const control of controls) control.toggleAttribute('disabled', true);
  addEventListener('keydown', event => event.key === 'Escape' && event.preventDefault(), { signal: held.signal });
  box.addEventListener('cancel', event => event.preventDefault(), { signal: held.signal });
  return () => {
    held.abort();
    for (const control of controls) control.removeAttribute('disabled');
    if (focused instanceof HTMLElement) focused.focus();
  };
}

/**
 * Opens a dialog. Enter presses the first action.
 * @param {string} title
 * @param {Child} body
 * @param {HTMLButtonElement[]} actions
 */
export function dialog(title, body, actions = []) {
  actions[0]?.classList.add('primary');
  const closed = () => {
    box.remove();
    // The button that opened it may have been drawn anew since.
    const focused = document.activeElement;
    if (focused === document.body) dispatchEvent(new Event('tablewanted'));
    // The browser gives an input its focus back, but not its caret, without which it takes no text.
    if (takesText(focused) && focused.selectionStart !== null)
      focused.setSelectionRange(focused.selectionStart, focused.selectionEnd);
  };
  const cancel = button(actions.length ? 'Cancel' : 'Close', () => box.close());
  /** @type {HTMLDialogElement} */
  const box = h(
    'dialog',
    { 'aria-label': title, onclose: closed },
    h('h2', {}, title),
    h('div', { class: 'body' }, body),
    h('footer', {}, cancel, [...actions].reverse()),
  );
  box.addEventListener('keydown', event => {
    if (event.key !== 'Enter' || event.isComposing || !(event.target instanceof HTMLInputElement)) return;
    event.preventDefault();
    actions[0]?.click();
  });
  box.addEventListener('click', event => event.target instanceof HTMLAnchorElement && box.close());
  document.body.append(box);
  box.showModal();
  // The browser may choose a part that scrolls, which loses the focus as soon as it no longer does.
  if (!document.activeElement?.matches('input, select'))
    (box.querySelector('input') ?? cancel).focus({ preventScroll: true });
  return box;
}
