// The dialogs that create, rename, delete, change many items and undo. Each shows what it will touch first.
import { failureOf, itemPath, send } from './api.js';
import { button, count, fill, h, labelled, options } from './dom.js';
import { clone, newMap } from './json.js';
import { changesView, dialog, failureView } from './messages.js';
import { among, withPicker } from './picker.js';
import { go, param } from './route.js';
import { columnsOfKind, kindType, language, registry } from './state.js';
import { committed } from './undo.js';

/**
 * @param {string} title @param {string} verb @param {Child} controls
 * @param {(query: Query) => Promise<Outcome> | undefined} attempt makes the change, unless more must be typed
 * @param {(outcome: Outcome) => string} done returns what to announce
 */
function previewed(title, verb, controls, attempt, done) {
  const preview = h('div', { class: 'preview', 'aria-live': 'polite' });
  let turn = 0, timer = 0, checking = false;
  /** @param {boolean} dry */
  const run = async dry => {
    clearTimeout(timer);
    if (dry && (confirm.disabled || !box.open)) return;
    const mine = ++turn;
    // In a large project a preview takes seconds, and the change would wait for all that were asked for.
    if (dry && checking) return void (timer = setTimeout(run, 200, true));
    confirm.disabled = !dry;
    checking = true;
    try {
      const asked = attempt({ dry_run: dry });
      if (asked) fill(preview, h('p', { class: 'quiet' }, dry ? 'Checking…' : 'Saving…'));
      const outcome = await asked;
      if (outcome && !dry) {
        box.close();
        await committed(outcome, done(outcome));
      } else if (mine === turn) {
        fill(preview, outcome && [h('h3', {}, `This touches ${count(outcome.total, 'item')}`), changesView(outcome.changes, outcome.total)]);
      }
    } catch (error) {
      if (mine === turn || !dry) fill(preview, failureView(failureOf(error)));
    }
    checking = false;
    if (!dry) confirm.disabled = false;
  };
  const confirm = button(verb, () => run(false));
  const box = dialog(title, [controls, preview], [confirm]);
  box.addEventListener('input', () => { clearTimeout(timer); timer = setTimeout(run, 200, true); });
  box.querySelector('input')?.select();
  run(true);
}

/** @param {Details} item */
export function renameItem(item) {
  const from = item.definition.name, name = h('input', { value: from, spellcheck: 'false' }), to = () => name.value.trim();
  previewed(`Rename ${from}`, 'Rename',
    [labelled('New name', name), h('p', { class: 'quiet' }, 'References follow. The old name still leads here, so saved games keep working.')],
    query => to() && to() !== from ? send('POST', `${itemPath(from)}/rename`, { query, body: { to: to() } }) : undefined,
    () => `Renamed to ${to()}.`);
}

/** @param {Details} item */
export function deleteItem(item) {
  const { name } = item.definition;
  previewed(`Delete ${name}`, 'Delete', h('p', { class: 'quiet' }, 'If it has shipped, retire it in a migration instead: saved games may hold it.'),
    query => send('DELETE', itemPath(name), { query, headers: { 'If-Match': item.etag } }),
    () => { go({ item: '' }); return `Deleted ${name}.`; });
}

/** @param {number} revision */
export function undoRevision(revision) {
  previewed(`Undo revision ${revision}`, 'Undo', h('p', { class: 'quiet' }, 'Later changes to other values stay.'),
    query => send('POST', `history/${revision}/revert`, { query }), () => `Undid revision ${revision}.`);
}

/** @param {Target} target @param {number} size @param {number} revision @param {string} column */
export function changeMany(target, size, revision, column) {
  const paths = [...columnsOfKind().map(c => c.path), 'tags', 'kind', 'parent', `label.${language()}`];
  const path = withPicker(h('input', { value: column, spellcheck: 'false' }), among(paths));
  const how = h('select', {}, options([['text', 'Set to a value'], ['formula', 'Compute with a formula'], ['reset', 'Reset, so that it inherits']], 'text'));
  const text = h('input', { name: 'value', spellcheck: 'false' });
  how.addEventListener('input', () => {
    text.disabled = how.value === 'reset';
    text.placeholder = how.value === 'formula' ? `round(${path.value || 'price'} * 1.1)` : '';
  });
  previewed(`Change ${count(size, 'item')}`, 'Change all', [labelled('Field', path), labelled('How', how), labelled('Value', text)],
    query => {
      if (!path.value || !text.value && !text.disabled) return undefined;
      const edit = { ...target, path: path.value, ...text.disabled ? { text: '' } : { [how.value]: text.value } };
      return send('POST', 'edits', { query, body: { revision, edits: [edit] } });
    }, outcome => `Changed ${count(outcome.total, 'item')}.`);
  if (column) text.focus();
}

/** Asks for the name of a new item. Its form then opens, since it may need values before it can be saved.
 * @param {(def: Definition, like: string) => void} open @param {Details} [original] */
export function createItem(open, original) {
  const def = clone(original?.definition) ?? { name: '', kind: param('kind') }, kinds = Object.keys(registry.kinds).filter(Boolean);
  const name = h('input', { value: original ? `${def.name}_copy` : '', spellcheck: 'false' });
  const kind = withPicker(h('input', { value: def.kind || kinds[0] }), among(kinds));
  const box = dialog(original ? `Duplicate ${def.name}` : 'New item', [labelled('Name', name), !original && labelled('Kind', kind)], [button('Continue', () => {
    if (!name.value.trim()) return name.focus();
    const fields = def.fields ?? newMap();
    for (const f of kindType(original?.resolved.kind).fields ?? []) if (f.unique) delete fields[f.name];
    box.close();
    open({ ...def, name: name.value.trim(), kind: original ? def.kind : kind.value.trim(), fields }, def.name);
  })]);
  name.select();
}
