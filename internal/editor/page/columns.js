// Which columns the table shows, and how wide they are.
import { button, h } from './dom.js';
import { dialog } from './messages.js';
import { go, param, paramList } from './route.js';
import { columnsOfKind, language, registry } from './state.js';

const usualFields = 9;
const storageKey = () => `columns ${registry.name} ${param('kind')}`;

/** Returns the paths after the name. "label" stands for the label in the chosen language. @returns {string[]} */
function chosen() {
  const kept = paramList('column').length ? paramList('column') : JSON.parse(localStorage.getItem(storageKey()) ?? 'null');
  if (kept) return kept;
  /** @param {Column} c */
  const use = c => (param('kind') ? c.kinds[param('kind')] : c.items) / (c.compound ? 4 : 1);
  const fields = columnsOfKind().filter(c => c.keys.length === 1 && use(c) > 0), usual = [...fields].sort((a, b) => use(b) - use(a)).slice(0, usualFields);
  const kinds = new Set(registry.columns.flatMap(c => Object.keys(c.kinds)).filter(Boolean));
  return [...registry.languages.length ? ['label'] : [], ...kinds.size > 1 && !param('kind') ? ['kind'] : [], ...fields.filter(c => usual.includes(c)).map(c => c.path)];
}

export const shownColumns = () => ['name', ...chosen().map(path => path === 'label' ? `label.${language()}` : path)];

/** @param {string} path */
export const isNumberColumn = path => registry.columns.some(c => c.path === path && c.number);

/** Returns a width that fits the heading and most of some texts. @param {string} path @param {string[]} texts */
export function widthOf(path, texts) {
  const lengths = texts.map(text => text.length + (text.match(/[\u2e80-\ud7ff\uff00-\uffef]/g)?.length ?? 0)).sort((a, b) => a - b);
  const least = path === 'name' || path.startsWith('label.') ? 16 : 4;
  return Math.min(280, 24 + 8.6 * Math.max(least, path.length + 1, lengths[Math.floor(lengths.length * 0.95)] ?? 0));
}

export function chooseColumns() {
  const now = chosen(), all = ['label', 'kind', 'parent', 'tags', ...columnsOfKind().map(c => c.path), ...registry.languages.map(l => `label.${l.name}`)];
  /** @param {string[]} column */
  const set = column => {
    if (column.length) localStorage.setItem(storageKey(), JSON.stringify(column));
    else localStorage.removeItem(storageKey());
    go({ column }, 'replace');
  };
  const box = dialog('Columns', [h('div', { class: 'choices' }, [...new Set([...now, ...all])].map(path => h('label', {},
    h('input', { type: 'checkbox', checked: now.includes(path), onchange: () => set(chosen().includes(path) ? chosen().filter(p => p !== path) : [...chosen(), path]) }), path))),
  h('p', {}, button('Use the usual columns', () => { set([]); box.close(); }))]);
}
