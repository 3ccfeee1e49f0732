// The dialogs that rename, delete, change many items and undo. Each shows what it will touch first.
import { chosenLayers, hasChoice, layerName, savedText, saveTo, waysPast } from './aim.js';
import { failureOf, itemPath, send } from './api.js';
import { button, count, fill, h, labelled, options } from './dom.js';
import { languageFault } from './languages.js';
import { changesView, dialog, failureView, holdOpen, linksView, sideEffects } from './messages.js';
import { among, withPicker } from './picker.js';
import { enqueue } from './queue.js';
import { sessions } from './session.js';
import { columnsOfKind, language, registry } from './state.js';
import { committed, forget, pastOwn } from './undo.js';

const typingPause = 200;

const beyondLayer =
  'This is not only for the layer under Save to. To leave the item out of a layer, give that a remove: setting.';

/**
 * @typedef {object} Action
 * @property {string} title
 * @property {string} verb
 * @property {Child} controls
 * @property {(query: Query) => Promise<Outcome> | undefined} attempt makes the change, unless more must be typed
 * @property {(outcome: Outcome) => [what: string, announcement: string]} done
 */

/** @param {Action} action */
function previewed({ title, verb, controls, attempt, done }) {
  const preview = h('div', { class: 'preview', 'aria-live': 'polite' });
  const layers = chosenLayers();
  let turn = 0;
  let timer = 0;
  /** @param {unknown} error */
  const showFailure = error => {
    const failure = failureOf(error);
    const skip = button('Skip these and save the rest', () => commit(true));
    fill(preview, failure.skippable && h('p', {}, skip), failureView(failure));
  };
  // In a large project a preview takes seconds, so one that is out of date by its turn is left out.
  const check = () => {
    const mine = ++turn;
    const wanted = () => mine === turn && box.open;
    enqueue(async () => {
      const asked = wanted() && attempt({ dry_run: true, layers });
      if (wanted()) fill(preview, asked && h('p', { class: 'quiet' }, 'Checking…'));
      const outcome = await asked;
      if (!outcome || !wanted()) return;
      fill(
        preview,
        h('h3', {}, `This touches ${count(outcome.total, 'item')}`),
        hasChoice() && h('p', { class: 'quiet' }, savedText(outcome).replace('went', 'goes')),
        outcome.recalculated && h('p', { class: 'quiet' }, sideEffects(outcome)),
        changesView(outcome.changes, outcome.total),
      );
    }).catch(error => wanted() && showFailure(error));
  };
  const commit = async (skip = false) => {
    turn++;
    clearTimeout(timer);
    const release = holdOpen(box);
    fill(preview, h('p', { class: 'quiet' }, 'Saving…'));
    await enqueue(async () => {
      const outcome = await attempt({ layers, skip_unwritable: skip || undefined });
      if (!outcome) return fill(preview);
      release();
      box.close();
      await committed(outcome, ...done(outcome));
    }).catch(showFailure);
    if (box.open) release();
  };
  const box = dialog(title, [controls, preview], [button(verb, () => commit())]);
  box.addEventListener('input', () => {
    turn++;
    clearTimeout(timer);
    timer = setTimeout(check, typingPause);
  });
  box.querySelector('input')?.select();
  check();
}

/** @param {Details} item */
export function renameItem(item) {
  const from = item.definition.name;
  const name = h('input', { value: from, spellcheck: 'false' });
  const to = () => name.value.trim();
  const note = 'References follow. The old name still leads here, so saved games keep working.';
  previewed({
    title: `Rename ${from}`,
    verb: 'Rename',
    controls: [labelled('New name', name), h('p', { class: 'quiet' }, note)],
    attempt: query =>
      to() && to() !== from ? send('POST', `${itemPath(from)}/rename`, { query, body: { to: to() } }) : undefined,
    done: () => [`renaming ${from} to ${to()}`, `Renamed to ${to()}.`],
  });
}

/** Says what deleting an item will do. @param {Details} item */
function consequences({ definition, redirects, place, layers = [] }) {
  const old = redirects.join(', ');
  const home = place?.replace(/:\d+$|![A-Z]+\d+$/, '') ?? 'the registry';
  const layered = layers.length ? `, with what is said of it in ${layers.join(', ')}` : '';
  const text = `Deleting it takes it out of ${home}${layered}.`;
  if (definition.template) return text;
  if (!old) return `${text} If it has shipped, retire it in a migration instead: saved games may hold it.`;
  if (!registry.built)
    return `${text} Its old names (${old}) go with it, so saved games that hold it will not find it.`;
  const retired = 'a new migration will retire it, which the editor cannot undo';
  return `${text} It was renamed (from ${old}), so saved games may hold it: ${retired}.`;
}

/** @param {Details} item */
export function deleteItem(item) {
  const { name } = item.definition;
  const title = `Delete ${name}`;
  const note = h('p', {}, consequences(item));
  const others = item.used_by.items.filter(link => link.name !== name);
  if (others.length || item.children.total) {
    const advice = h('p', { class: 'notice' }, 'It cannot be deleted while these items need it. Change them first.');
    return void dialog(title, [note, advice, linksView('Used by', item.used_by), linksView('Children', item.children)]);
  }
  previewed({
    title,
    verb: 'Delete',
    controls: [note, saveTo && saveTo !== item.added_by && h('p', { class: 'notice' }, beyondLayer)],
    attempt: query => send('DELETE', itemPath(name), { query, headers: { 'If-Match': item.etag } }),
    done: () => {
      forget(sessions.get(name) ?? {});
      sessions.delete(name);
      return [`deleting ${name}`, `Deleted ${name}.`];
    },
  });
}

/** @param {number} revision */
export function undoRevision(revision) {
  previewed({
    title: `Undo revision ${revision}`,
    verb: 'Undo',
    controls: h('p', { class: 'quiet' }, 'Later changes to other values stay.'),
    attempt: query => send('POST', `history/${revision}/revert`, { query }),
    done: () => [`reverting revision ${revision}`, `Undid revision ${revision}.`],
  });
}

const ways = [
  ['cell', 'Set to a value'],
  ['formula', 'Compute with a formula'],
  ['reset', 'Reset, so that it inherits'],
  ['add', 'Add tags'],
  ['remove', 'Remove tags'],
];

/** @param {string[]} items @param {number} seen the revision that was shown @param {string} column */
export function changeMany(items, seen, column) {
  const paths = [...columnsOfKind().map(c => c.path), 'tags', 'kind', 'parent', `label.${language()}`];
  const field = withPicker(h('input', { name: 'field', value: column, spellcheck: 'false' }), among(paths));
  const how = h('select', { name: 'how' }, options(ways, column === 'tags' ? 'add' : 'cell'));
  const text = h('input', { name: 'value', spellcheck: 'false' });
  const layer = saveTo;
  const anyway = h('input', { type: 'checkbox', name: 'anyway' });
  const insist = h('p', { hidden: true }, h('label', {}, anyway, ' Save it even where a later layer hides it'));
  const destination = layer === undefined ? 'where each value comes from' : `to ${layerName(layer)}`;
  /** @param {unknown} error @returns {Promise<never>} */
  const refused = async error => {
    if (waysPast(failureOf(error)).some(([, aim]) => aim.anyway)) insist.hidden = false;
    throw error;
  };
  const retags = () => how.value === 'add' || how.value === 'remove';
  const adapt = () => {
    if (retags()) field.value = 'tags';
    text.disabled = how.value === 'reset';
    text.placeholder = retags() ? 'fuel, ore' : how.value === 'formula' ? `round(${field.value || 'price'} * 1.1)` : '';
  };
  how.addEventListener('input', adapt);
  field.addEventListener('input', () => {
    if (retags() !== (field.value === 'tags')) how.value = retags() ? 'cell' : 'add';
    adapt();
  });
  adapt();
  previewed({
    title: `Change ${count(items.length, 'item')}`,
    verb: 'Change all',
    controls: [
      [labelled('Field', field), labelled('How', how), labelled('Value', text)],
      hasChoice() && h('p', {}, `It is saved ${destination}.`),
      insist,
    ],
    attempt: query => {
      const path = field.value.trim();
      if (!path || (!text.value && how.value !== 'reset')) return undefined;
      if (languageFault(path)) return Promise.reject(languageFault(path));
      const edit = { items, path, ...(how.value === 'reset' ? { text: '' } : { [how.value]: text.value }) };
      const body = { revision: pastOwn(seen), edits: [edit] };
      return send('POST', 'edits', { query: { ...query, layer, anyway: anyway.checked }, body }).catch(refused);
    },
    done: ({ total }) => [`changing ${field.value} of ${count(total, 'item')}`, `Changed ${count(total, 'item')}.`],
  });
  if (column) text.focus();
}
