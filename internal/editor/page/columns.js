// Which columns the table shows, and how wide they are.
import { button, h } from './dom.js';
import { dialog } from './messages.js';
import { go, param, paramList } from './route.js';
import { columnFormat, columnsOfKind, language, registry } from './state.js';

const usualFields = 9;

/** @param {string} kind */
const storageKey = kind => `columns ${registry.name} ${kind}`;

/** Returns the columns that were last chosen for a kind in this browser. @param {string} kind @returns {string[]} */
export const rememberedColumns = kind => JSON.parse(localStorage.getItem(storageKey(kind)) ?? '[]');

/** Returns those remembered for a kind, or else the present columns that it has. @param {string} kind */
export function columnsOnChoosing(kind) {
  if (rememberedColumns(kind).length) return rememberedColumns(kind);
  const fieldOf = (/** @type {string} */ path) =>
    registry.columns.find(c => c.keys.length === 1 && `${path.replaceAll('[', '.')}.`.startsWith(`${c.path}.`));
  const present = paramList('column');
  const kept = present.filter(path => !kind || !fieldOf(path) || fieldOf(path)?.kinds[kind] !== undefined);
  return kept.length === present.length || kept.some(fieldOf) ? kept : [...new Set([...kept, ...usualColumns(kind)])];
}

/** Returns the paths after the name. That of the label or a text stands for the chosen language. @returns {string[]} */
const chosen = () => (paramList('column').length ? paramList('column') : usualColumns(param('kind')));

/** @param {string} kind */
function usualColumns(kind) {
  /** @param {Column} c */
  const use = c => (kind ? c.kinds[kind] : c.items) / (c.compound && columnFormat(c.path) !== 'text' ? 4 : 1);
  const fields = registry.columns.filter(c => c.keys.length === 1 && use(c) > 0);
  const usual = fields.toSorted((a, b) => use(b) - use(a)).slice(0, usualFields);
  const kinds = new Set(registry.columns.flatMap(c => Object.keys(c.kinds)).filter(Boolean));
  return [
    ...(registry.languages.length ? ['label'] : []),
    ...(kinds.size > 1 && !kind ? ['kind'] : []),
    ...fields.filter(c => usual.includes(c)).map(c => c.path),
  ];
}

/** The usual columns, which are held so that an edit cannot take away the one it is made in. */
let held = { key: '', paths: /** @type {string[]} */ ([]) };

export function shownColumns() {
  const key = JSON.stringify([param('kind'), paramList('column')]);
  const paths = chosen();
  held = { key, paths: key === held.key ? [...new Set([...held.paths, ...paths])] : paths };
  const isTranslated = (/** @type {string} */ path) => path === 'label' || columnFormat(path) === 'text';
  return [...new Set(['name', ...held.paths.map(path => (isTranslated(path) ? `${path}.${language()}` : path))])];
}

/** Returns a column's heading, which names the zone of times. @param {string} path */
export const headingOf = path => (columnFormat(path) === 'datetime' ? `${path} (${registry.time_zone})` : path);

/** @param {string} path */
export const isNumberColumn = path => registry.columns.some(c => c.path === path && c.number);

export function chooseColumns() {
  const now = held.paths;
  const labels = registry.languages.map(l => `label.${l.name}`);
  const all = new Set([...now, 'label', 'kind', 'parent', 'tags', ...columnsOfKind().map(c => c.path), ...labels]);
  /** @param {string[]} column */
  const set = column => {
    localStorage.setItem(storageKey(param('kind')), JSON.stringify(column));
    go({ column }, 'replace');
  };
  /** @param {string} path */
  const toggle = path => set(held.paths.includes(path) ? held.paths.filter(p => p !== path) : [...held.paths, path]);
  const choices = [...all].map(path =>
    h('label', {}, h('input', { type: 'checkbox', checked: now.includes(path), onchange: () => toggle(path) }), path),
  );
  const reset = button('Use the usual columns', () => {
    set([]);
    box.close();
  });
  const box = dialog('Columns', [h('div', { class: 'choices' }, choices), h('p', {}, reset)]);
}

const narrowest = 44;
const widestFitted = 280;
const keyStep = 20;

/** The widths of columns: as the user set them, or else to fit what they hold. */
export class Widths {
  /** @type {Map<string, number>} */
  #fitted = new Map();
  /** @type {Map<string, number>} */
  #set = new Map(JSON.parse(localStorage.getItem('widths') ?? '[]'));

  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
  }

  /** @param {string} path */
  of(path) {
    return this.#set.get(path) ?? this.#fitted.get(path) ?? 0;
  }

  /**
   * Fits a column to its heading and most of some texts. It only grows, so the table stays still during a search.
   * @param {string} path
   * @param {string[]} texts
   */
  fit(path, texts) {
    const wideLetters = /[\u2e80-\ud7ff\uff00-\uffef]/g;
    const lengths = texts.filter(Boolean).map(text => text.length + (text.match(wideLetters)?.length ?? 0));
    const usual = lengths.sort((a, b) => a - b)[Math.floor(lengths.length * 0.95)] ?? 0;
    const least = path === 'name' || path.startsWith('label.') ? 16 : 4;
    const picture = columnFormat(path) === 'asset' ? 4 : 0;
    const width = Math.min(widestFitted, 30 + 8.6 * Math.max(least, headingOf(path).length + 1, usual + picture));
    this.#fitted.set(path, Math.max(width, this.#fitted.get(path) ?? 0));
  }

  /**
   * Returns the edge of a heading, to drag. Shift+arrows on the heading do the same.
   * @param {string} path
   * @param {HTMLElement} heading
   */
  handle(path, heading) {
    heading.addEventListener('keydown', event => {
      const by = event.shiftKey && { ArrowRight: keyStep, ArrowLeft: -keyStep }[event.key];
      if (!by) return;
      event.preventDefault();
      this.#resize(path, this.of(path) + by);
    });
    /** @param {MouseEvent} press */
    const onmousedown = press => {
      const drag = new AbortController();
      const offset = this.of(path) - press.clientX;
      press.preventDefault();
      addEventListener('mousemove', move => this.#resize(path, move.clientX + offset), { signal: drag.signal });
      addEventListener('mouseup', () => drag.abort(), { once: true });
    };
    const ondblclick = () => this.#resize(path, undefined);
    return h('span', { class: 'resizer', title: 'Drag to resize, double-click to fit', onmousedown, ondblclick });
  }

  /** @param {string} path @param {number | undefined} width */
  #resize(path, width) {
    if (width === undefined) this.#set.delete(path);
    else this.#set.set(path, Math.max(narrowest, width));
    localStorage.setItem('widths', JSON.stringify([...this.#set]));
    this.changed();
  }
}
