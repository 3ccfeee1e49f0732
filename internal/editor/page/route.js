// The address, which holds all that a view shows: #/items?q=sword&item=iron_sword
import { encode } from './api.js';
import { h } from './dom.js';

export const view = () => /^#\/(\w+)/.exec(location.hash)?.[1] ?? 'items';

const params = () => new URLSearchParams(location.hash.replace(/^[^?]*/, ''));

/** @param {string} name */
export const param = name => params().get(name) ?? '';

/** @param {string} name */
export const paramList = name => params().getAll(name);

/** Returns this address with some parameters changed. @param {Query} changes */
export function href(changes, to = view()) {
  const query = encode({
    ...Object.fromEntries([...params().keys()].map(name => [name, paramList(name)])),
    ...changes,
  });
  return `#/${to}${query && '?'}${query}`;
}

/** @param {Query} changes @param {'push' | 'replace'} how whether Back returns to the present view */
export function go(changes, how = 'push', to = view()) {
  history[`${how}State`](null, '', href(changes, to));
  dispatchEvent(new Event('hashchange'));
}

/** Changes the address and shows nothing anew. @param {Query} changes */
export const amend = changes => history.replaceState(null, '', href(changes));

/**
 * Returns a link that opens an item beside whatever is shown when it is clicked.
 * @param {string} name
 * @param {Child} text
 */
export const itemLink = (name, text = name) =>
  h(
    'a',
    {
      href: href({ item: name }),
      onclick: (/** @type {MouseEvent} */ event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        go({ item: name });
      },
    },
    text,
  );
