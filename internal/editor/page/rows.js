// The rows of the table: the names of all, in order, and the cells of those that are needed.
//
// As in a spreadsheet, rows keep their places when values change. They are put in order again by the next search.
import { encode, failureOf, get, getPlain, getRows } from './api.js';
import { enqueue } from './queue.js';

const firstRows = 100;
const mostRows = 6000;

/**
 * @typedef {object} Request
 * @property {Filter} filter
 * @property {string} sort
 * @property {string[]} columns
 * @property {number} epoch
 * @property {boolean} [awaited] keys were pressed that are meant for its rows
 */

/**
 * @typedef {object} Watcher
 * @property {() => void} changed
 * @property {(before: Filter | undefined, now: Filter) => void} searched
 * @property {(from: string, to: string) => void} renamed
 * @property {() => string[]} pointedAt the items at the corners of the selection
 * @property {(name: string) => boolean} edited
 */

/**
 * Returns the names that are found now, in the places that they had. A new one follows its neighbour.
 * @param {string[]} old
 * @param {string[]} now
 * @param {(name: string) => boolean} stays whether one that is no longer found is kept
 */
function inOldOrder(old, now, stays) {
  const found = new Set(now);
  /** @type {Map<string, string[]>} */
  const followers = new Map([['', []]]);
  const had = new Set(old);
  let previous = '';
  for (const name of now) {
    if (had.has(name)) previous = name;
    else followers.get(previous)?.push(name) ?? followers.set(previous, [name]);
  }
  const kept = old.filter(name => found.has(name) || stays(name));
  return [followers.get('') ?? [], kept.flatMap(name => [name, ...(followers.get(name) ?? [])])].flat();
}

export class Rows {
  /** @type {string[]} */
  names = [];
  /** @type {string[]} */
  columns = [];
  /** The rows that are kept although the filter no longer finds them. @type {Set<string>} */
  strays = new Set();
  total = 0;
  revision = 0;
  partial = false;
  /** Whether a new search would move or drop rows. */
  untidy = false;
  /** The search whose rows have not come yet. @type {Request | undefined} */
  searching;
  /** @type {Failure | undefined} */
  failure;
  /** @type {Map<string, number>} */
  #places = new Map();
  /** @type {Map<string, {row: Row, revision: number}>} */
  #loaded = new Map();
  /** @type {Request | undefined} */
  #asked;
  /** @type {Request | undefined} */
  #held;
  /** @type {string[]} */
  #inSight = [];
  #loading = false;

  /** @param {Watcher} watcher */
  constructor(watcher) {
    this.watcher = watcher;
  }

  /** @param {string} name */
  indexOf(name) {
    return this.#places.get(name) ?? -1;
  }

  /** @param {string} name */
  get(name) {
    return this.#loaded.get(name)?.row;
  }

  /** Returns the revision at which an item is shown. @param {string} name */
  revisionOf(name) {
    return this.#loaded.get(name)?.revision ?? this.revision;
  }

  /** Whether a request is for other rows than the last one was. @param {Request} request */
  isSearch({ filter, sort }) {
    return encode({ ...filter, sort }) !== encode({ ...this.#asked?.filter, sort: this.#asked?.sort });
  }

  /** @param {Request} request @param {boolean} [search] */
  ask(request, search = this.isSearch(request)) {
    const last = this.#asked;
    if (!search && last?.epoch === request.epoch && String(last.columns) === String(request.columns)) return;
    this.#asked = request;
    if (search) this.searching = request;
    enqueue(async () => {
      const overtaken = search ? request !== this.searching && !request.awaited : request !== this.#asked;
      if (overtaken) return;
      try {
        await (search || !this.#held ? this.#search(request) : this.#refresh(request));
        this.failure = undefined;
      } catch (error) {
        this.failure = failureOf(error);
        if (search) this.#clear();
      }
      if (this.searching === request) this.searching = undefined;
      this.watcher.changed();
    });
  }

  /** Keeps an item in the table that the filter does not find. @param {string} name */
  keep(name) {
    if (this.#places.has(name)) return;
    this.strays.add(name);
    this.untidy = true;
    this.#setNames([name, ...this.names]);
  }

  /**
   * Loads the rows in sight, one batch at a time, so that those scrolled past are never asked for.
   * @param {string[]} names
   */
  async need(names) {
    this.#inSight = names;
    if (this.#loading || this.failure || names.every(name => this.#loaded.has(name))) return;
    this.#loading = true;
    if (this.#loaded.size > mostRows) this.#forgetOthers([...names, ...this.watcher.pointedAt()]);
    await this.load(names).catch(error => (this.failure = failureOf(error)));
    this.#loading = false;
    this.watcher.changed();
  }

  /** @param {string[]} names */
  async load(names) {
    const request = this.#held;
    const missing = names.filter(name => !this.#loaded.has(name));
    const lists = await getRows(missing, this.#cellQuery(request));
    if (request === this.#held) this.#take(missing, lists);
  }

  /** @param {Request | undefined} request */
  #cellQuery(request) {
    return { q: request?.filter.q, lang: request?.filter.lang, column: request?.columns };
  }

  /** @param {string[]} wanted */
  #forgetOthers(wanted) {
    const kept = new Set(wanted);
    this.#loaded = new Map([...this.#loaded].filter(([name]) => kept.has(name)));
  }

  /** @param {string[]} names */
  #setNames(names) {
    this.names = names;
    this.#places = new Map(names.map((name, i) => [name, i]));
  }

  #clear() {
    this.#held = undefined;
    this.total = 0;
    this.partial = this.untidy = false;
    this.#setNames([]);
  }

  /** Shows the first rows as soon as they have come, and then asks for the other names. @param {Request} request */
  async #search(request) {
    const query = { ...request.filter, sort: request.sort };
    const before = this.#held?.filter;
    /** @type {ItemList} */
    const list = await get('items', { ...query, column: request.columns, limit: firstRows });
    const { revision, total, partial } = list;
    Object.assign(this, { revision, total, partial, columns: request.columns, untidy: false, strays: new Set() });
    this.#held = request;
    this.#loaded = new Map(list.items.map(row => [row.name, { row, revision }]));
    this.#setNames(list.items.map(row => row.name));
    if (total > list.items.length && (request.awaited || (this.searching ?? request) === request)) {
      this.watcher.changed();
      this.#setNames((await getPlain('names', query)).names);
    }
    this.watcher.searched(before, request.filter);
  }

  /** @param {Request} request */
  async #refresh(request) {
    const wanted = [...new Set([...this.#inSight, ...this.watcher.pointedAt()])];
    /** @type {[NameList, RowList[]]} */
    const [now, lists] = await Promise.all([
      getPlain('names', { ...request.filter, sort: request.sort }),
      getRows(wanted, this.#cellQuery(request)),
    ]);
    const before = this.#loaded;
    this.#held = request;
    this.#loaded = new Map();
    this.#take(wanted, lists);
    for (const [name, { row }] of this.#loaded) {
      row.match = before.get(name)?.row.match;
      row.match_field = before.get(name)?.row.match_field;
    }
    const pointedAt = this.watcher.pointedAt();
    const stays = (/** @type {string} */ name) =>
      this.strays.has(name) || pointedAt.includes(name) || this.watcher.edited(name);
    const found = new Set(now.names);
    this.#setNames(inOldOrder(this.names, now.names, stays));
    this.strays = new Set(this.names.filter(name => !found.has(name)));
    this.untidy = this.names.some((name, i) => name !== now.names[i]);
    Object.assign(this, { revision: now.revision, total: now.names.length, columns: request.columns });
  }

  /**
   * Stores rows, and follows the items among them that were renamed or deleted.
   * @param {string[]} asked
   * @param {RowList[]} lists
   */
  #take(asked, lists) {
    /** @type {Map<string, string | undefined>} */
    const moved = new Map(asked.map(name => [name, undefined]));
    for (const { rows, revision } of lists) {
      for (const [name, row] of Object.entries(rows)) {
        this.#loaded.set(row.name, { row, revision });
        if (row.name === name) moved.delete(name);
        else moved.set(name, row.name);
      }
    }
    this.rename(moved);
  }

  /** Keeps renamed items in their rows. @param {Map<string, string | undefined>} moved undefined if deleted */
  rename(moved) {
    if (!moved.size) return;
    this.#setNames([...new Set(this.names.flatMap(name => (moved.has(name) ? (moved.get(name) ?? []) : name)))]);
    for (const [from, to] of moved) {
      const shown = this.#loaded.get(from);
      if (to && shown && !this.#loaded.has(to)) this.#loaded.set(to, shown);
      if (to) this.watcher.renamed(from, to);
    }
    this.#inSight = this.#inSight.map(name => moved.get(name) ?? name);
  }
}
