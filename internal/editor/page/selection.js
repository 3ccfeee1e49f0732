// Which rows are selected: some by name, or all that the filter finds except some.
import { filter } from './state.js';

export class Selection {
  all = false;
  /** @type {Set<string>} */
  #names = new Set();

  /** @param {string} name */
  has(name) { return this.all !== this.#names.has(name); }

  /** @param {string} name @param {boolean} selected */
  set(name, selected) { this.#names[selected === this.all ? 'delete' : 'add'](name); }

  /** @param {boolean} all */
  reset(all) {
    this.all = all;
    this.#names.clear();
  }

  /** @param {number} total */
  size(total) { return this.all ? total - this.#names.size : this.#names.size; }

  /** @returns {Target} */
  target() { return this.all ? { filter: filter(), except: [...this.#names] } : { items: [...this.#names] }; }
}
