// Shows both versions when a save is refused.
import { button, h } from './dom.js';
import { pathText } from './draft.js';
import { asText, same } from './json.js';
import { dialog } from './messages.js';

/** @param {import('./draft.js').Draft} draft @param {Details} theirs @param {() => void} keepMine @param {() => void} takeTheirs */
export function showConflict(draft, theirs, keepMine, takeTheirs) {
  const rows = draft.differences(theirs.definition).map(d => h('tr', {},
    h('th', { scope: 'row' }, pathText(d.keys).replace(/^\$/, '')), h('td', {}, asText(d.was)),
    [d.now, d.mine].map(v => h('td', {}, same(v, d.was) ? h('span', { class: 'quiet' }, 'unchanged') : h('ins', {}, asText(v) || 'removed')))));
  const box = dialog(`Someone else changed ${theirs.definition.name}`, [
    h('p', {}, 'Nothing was saved, and what you typed is still in the form. Merging keeps their changes, except where you changed the same value.'),
    h('table', { class: 'diff versions' }, h('tr', {}, ['Field', 'Before', 'Theirs', 'Yours'].map(text => h('th', { scope: 'col' }, text))), rows),
  ], [button('Merge and save', () => { box.close(); keepMine(); }), button('Discard mine', () => { box.close(); takeTheirs(); })]);
}
