// The rows of the table, loaded a page at a time. Old rows stay until the new ones have come.
import { encode, get } from './api.js';

const pageSize = 100, mostPages = 60;

export class Rows {
  total = 0;
  /** The columns of the rows that are held. @type {string[]} */
  columns = [];
  /** @type {Map<number, ItemList>} */
  #pages = new Map();
  /** @type {Query & {column?: string[]}} */
  #query = {};
  #wanted = '';
  #held = '';
  #failed = '';
  #loading = false;
  #range = [0, 0];

  /** @param {(list: ItemList) => void} loaded @param {(error: unknown) => void} failed */
  constructor(loaded, failed) {
    this.loaded = loaded;
    this.failed = failed;
  }

  get current() { return this.#held === this.#wanted; }

  /** @param {Query} query @param {number} epoch */
  ask(query, epoch) {
    this.#query = query;
    this.#wanted = `${epoch} ${encode(query)}`;
    if (this.#failed !== this.#wanted) this.#failed = '';
    this.#load();
  }

  /** @param {number} first @param {number} last */
  need(first, last) {
    this.#range = [first, last].map(i => Math.floor(Math.max(0, i) / pageSize));
    this.#load();
  }

  /** @param {number} i @returns {Row | undefined} */
  at(i) { return this.#pages.get(Math.floor(i / pageSize))?.items[i % pageSize]; }

  /** @param {number} i */
  revisionAt(i) { return this.#pages.get(Math.floor(i / pageSize))?.revision ?? 0; }

  /** Returns the names from one row to another, loaded or not. @param {number} first @param {number} last */
  async names(first, last) {
    const names = [], most = 1000;
    for (let offset = first; offset <= last; offset += most) {
      /** @type {ItemList} */
      const list = await get('items', { ...this.#query, column: [], offset, limit: Math.min(most, last - offset + 1) });
      names.push(...list.items.map(row => row.name));
    }
    return names;
  }

  /** Asks for one batch at a time, so that what was typed or scrolled past meanwhile is never asked for. */
  async #load() {
    const key = this.#wanted, query = this.#query, [first, last] = this.#range;
    const numbers = Array.from({ length: last - first + 1 }, (_, i) => first + i).filter(n => !this.current || !this.#pages.has(n));
    if (this.#loading || !numbers.length || key === this.#failed) return;
    this.#loading = true;
    try {
      /** @type {ItemList[]} */
      const lists = await Promise.all(numbers.map(n => get('items', { ...query, offset: n * pageSize, limit: pageSize })));
      if (this.#held !== key || this.#pages.size > mostPages) this.#pages.clear();
      numbers.forEach((n, i) => this.#pages.set(n, lists[i]));
      this.#held = key;
      this.total = lists[0].total;
      this.columns = query.column ?? [];
      this.loaded(lists[0]);
    } catch (error) {
      this.#failed = key;
      if (key === this.#wanted) this.failed(error);
    }
    this.#loading = false;
    this.#load();
  }
}
