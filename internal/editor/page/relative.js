// The part of the form that shows an item's relative changes, and adds and removes them.
import { layerName, layersOn, saveTo } from './aim.js';
import { button, fill, h, iconButton, labelled, options } from './dom.js';
import { at, nameOf } from './draft.js';
import { layerBadge } from './explain.js';
import { dialog } from './messages.js';
import { among, withPicker } from './picker.js';
import { kindType, registry } from './state.js';

const operations = [
  ['multiply', 'Multiply by'],
  ['add', 'Add'],
  ['remove', 'Remove from the list'],
  ['append', 'Append to the list'],
];

/** Returns the keys of each change in a draft, in the order in which they apply. @param {Definition} def */
function changesIn({ changes = {} }) {
  const layers = new Set(['', ...layersOn(), ...Object.keys(changes)]);
  return [...layers].flatMap(layer =>
    operations.flatMap(([op]) => Object.keys(changes[layer]?.[op] ?? {}).map(path => ['changes', layer, op, path])),
  );
}

/** @param {import('./form.js').Form} form @param {string[]} keys */
function changeRow(form, keys) {
  const { session, draft } = form;
  const [, layer, op, path] = keys;
  const what = `${op} of ${path}${layer && ` in ${layer}`}`;
  const mark = () => row.classList.toggle('edited', at(draft.def, keys) !== at(draft.saved, keys));
  const input = h('input', {
    value: String(at(draft.def, keys)),
    spellcheck: 'false',
    'aria-label': what,
    'data-key': what,
    oninput: () => {
      session.change(`editing the ${what}`, () => draft.set(keys, input.value), what);
      mark();
    },
  });
  const row = h(
    'div',
    { class: 'field relative' },
    h('label', { title: path }, path),
    h('div', { class: 'value' }, h('span', {}, op), input, layer && layerBadge(layer)),
    iconButton('×', `Remove the ${what}`, () => form.restructure(`removing the ${what}`, keys, undefined)),
  );
  mark();
  return row;
}

/** @param {import('./form.js').Form} form */
function askForChange(form) {
  const { draft, session } = form;
  const names = [...(kindType(draft.kind).fields?.map(f => f.name) ?? registry.columns.map(c => c.keys[0]))];
  const paths = [...new Set(names)].map(name => nameOf(['fields', name]));
  const field = withPicker(h('input', { name: 'field', spellcheck: 'false' }), among([...paths, 'tags']));
  const how = h('select', { name: 'how' }, options(operations, 'multiply'));
  const operand = h('input', { name: 'value', spellcheck: 'false' });
  const places = ['', ...layersOn()].map(layer => [layer, layerName(layer)]);
  const where = h('select', { name: 'layer' }, options(places, saveTo ?? session.item?.added_by ?? ''));
  const problem = h('p', { class: 'problem', role: 'alert' });
  const add = () => {
    const keys = ['changes', where.value, how.value, field.value.trim()];
    if (!field.value.trim() || !operand.value.trim()) return fill(problem, 'Give a field and a value.');
    if (at(draft.def, keys) !== undefined) return fill(problem, 'The item has this change: edit it in the form.');
    box.close();
    form.restructure(`adding a relative change to ${field.value}`, keys, operand.value.trim());
  };
  const controls = [labelled('Field', field), labelled('How', how), labelled('Value', operand)];
  const box = dialog(
    'New relative change',
    [controls, places.length > 1 && labelled('Save to', where), problem],
    [button('Add', add)],
  );
}

/** @param {import('./form.js').Form} form @returns {Child} */
export function relativeChanges(form) {
  const rows = changesIn(form.draft.def).map(keys => changeRow(form, keys));
  const offered = !registry.read_only && (Boolean(form.draft.def.parent) || layersOn().length > 0);
  if (!rows.length && !offered) return undefined;
  return [
    h('h3', {}, 'Relative changes'),
    rows,
    button('+ Relative change', () => askForChange(form), { class: 'add', 'data-key': 'new change' }),
  ];
}
