// Shows both versions when a save is refused, and asks which to keep where they clash.
import { button, count, h } from './dom.js';
import { brief, same } from './json.js';
import { dialog } from './messages.js';

/** Says where a value is, with entries numbered as in the form. @param {import('./merge.js').Difference} difference */
function placeOf({ keys, order }) {
  const steps = keys[0] === 'tags' ? ['tags'] : keys.slice(keys[0] === 'fields' ? 1 : 0).filter(key => key !== '');
  return [...steps.map(key => (typeof key === 'number' ? key + 1 : key)), ...(order ? ['order'] : [])].join(' › ');
}

/**
 * @param {string} name
 * @param {import('./merge.js').Difference[]} differences
 * @param {(keepsMine: (clash: number) => boolean) => void} save
 * @param {() => void} discard
 */
export function showConflict(name, differences, save, discard) {
  const clashes = differences.filter(d => d.clash);
  /** @type {Map<number, boolean>} */
  const keepsMine = new Map();
  /** @param {import('./merge.js').Difference} d @param {'theirs' | 'mine'} side */
  const version = (d, side) => {
    if (same(d[side], d.was)) return h('span', { class: 'quiet' }, 'unchanged');
    const text = d[side] === undefined ? h('del', {}, 'removed') : h('ins', {}, brief(d[side]));
    if (!d.clash) return text;
    const n = clashes.indexOf(d);
    const onchange = () => {
      keepsMine.set(n, side === 'mine');
      confirm.disabled = keepsMine.size < clashes.length;
    };
    return h('label', {}, h('input', { type: 'radio', name: `clash${n}`, value: side, onchange }), text);
  };
  const rows = [...clashes, ...differences.filter(d => !d.clash)].map(d =>
    h(
      'tr',
      { class: d.clash && 'clash' },
      h('th', { scope: 'row' }, placeOf(d), d.entry && h('small', {}, ` ${d.entry}`)),
      [
        d.was === undefined ? h('span', { class: 'quiet' }, 'nothing') : brief(d.was),
        version(d, 'theirs'),
        version(d, 'mine'),
      ].map(content => h('td', {}, content)),
    ),
  );
  const headings = ['Field', 'Before', 'Theirs', 'Yours'].map(text => h('th', { scope: 'col' }, text));
  const advice = clashes.length
    ? `You both changed ${count(clashes.length, 'value')}: choose which to keep. Merging keeps all other changes.`
    : 'Merging keeps their changes and yours.';
  const confirm = button(
    'Merge and save',
    () => {
      box.close();
      save(n => keepsMine.get(n) ?? true);
    },
    { disabled: clashes.length > 0 },
  );
  const box = dialog(
    `Someone else changed ${name}`,
    [
      h('p', {}, `Nothing was saved yet. ${advice}`),
      h('table', { class: 'diff versions' }, h('tr', {}, headings), rows),
    ],
    [
      confirm,
      button('Discard mine', () => {
        box.close();
        discard();
      }),
    ],
  );
  box.classList.add('wide');
}
