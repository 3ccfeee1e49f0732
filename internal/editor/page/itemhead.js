// The head of an item's panel: what it is called, where it lives, and what can be done to it as a whole.
import { deleteItem, renameItem } from './actions.js';
import { getDetails } from './details.js';
import { button, fill, h, iconButton } from './dom.js';
import { explain } from './explain.js';
import { markOf } from './marks.js';
import { toast, toastError } from './messages.js';
import { createItem } from './newitem.js';
import { go, param } from './route.js';
import { kindType, language, registry } from './state.js';

/**
 * @param {HTMLElement} element
 * @param {string} asked the name in the address
 * @param {Details | undefined} item
 * @param {import('./session.js').Session | undefined} session
 */
export function showHead(element, asked, item, session) {
  const name = item?.definition.name ?? asked;
  const label = item?.resolved.labels?.[language()];
  const mark = markOf(item);
  const isNew = session && !session.item;
  const single = item && !item.definition.template && kindType(item.resolved.kind).single;
  /** Just after a rename, the head still shows the item as it was. @param {(item: Details) => unknown} action */
  const act = action => (item && param('item') === asked ? action(item) : getDetails(name).then(action, toastError));
  const rename = () => (session?.unsaved ? toast('Save or discard your changes first.') : act(renameItem));
  const close = () => {
    go({ item: '' });
    dispatchEvent(new Event('tablewanted'));
  };
  fill(
    element,
    h(
      'div',
      { class: 'title' },
      h('h2', { lang: label && language() }, isNew ? 'New item' : (label ?? name)),
      item?.definition.template && h('span', { class: 'badge' }, 'template'),
      single && h('span', { class: 'badge' }, `the only ${item.resolved.kind}`),
      mark && h('span', { class: 'badge layer', title: mark.told }, mark.brief),
      iconButton('×', 'Close the item', close),
    ),
    item &&
      h(
        'p',
        { class: 'facts' },
        [label && name, item.resolved.hash, item.place].map(text => text && h('code', {}, text)),
      ),
    item &&
      h(
        'div',
        { class: 'chips' },
        !registry.read_only && [
          !single && button('Duplicate', () => act(createItem), { 'data-key': 'duplicate' }),
          !item.locked && button('Rename', rename, { 'data-key': 'rename' }),
          !item.locked && !single && button('Delete', () => act(deleteItem), { class: 'danger', 'data-key': 'delete' }),
        ],
        button('Explain', () => explain(name), { title: 'Ctrl+I', 'data-key': 'explain' }),
      ),
  );
}
