// What stands under an item's form: its users, children, old names and history.
import { undoRevision } from './actions.js';
import { get } from './api.js';
import { button, fill, h } from './dom.js';
import { byline } from './history.js';
import { fieldsView, linksView, toastError } from './messages.js';
import { registry } from './state.js';

/** @param {Commit} commit */
const commitView = commit =>
  h(
    'div',
    { class: 'change' },
    h(
      'div',
      { class: 'title' },
      byline(commit),
      !registry.read_only && button('Undo…', () => undoRevision(commit.revision)),
    ),
    fieldsView(commit.fields ?? []),
  );

/** @param {HTMLElement} element @param {Details | undefined} item */
export function showRelated(element, item) {
  if (!item) return fill(element);
  const past = h('div');
  const load = () =>
    get('history', { item: item.definition.name })
      .then((/** @type {CommitList} */ list) => fill(past, list.commits.map(commitView)))
      .catch(toastError);
  fill(
    element,
    linksView('Used by', item.used_by),
    linksView('Children', item.children),
    item.redirects.length > 0 && [h('h3', {}, 'Old names'), h('p', {}, item.redirects.join(', '))],
    h(
      'details',
      { ontoggle: load, open: element.querySelector('details')?.open },
      h('summary', { 'data-key': 'history' }, 'History of this item'),
      past,
    ),
  );
}
