// Saves what is typed or pasted into cells. The cells of one action are a block, which is saved in one commit or not
// at all. A refused block stays in the table until it is mended or dropped.
import { currentAim } from './aim.js';
import { failureOf, send } from './api.js';
import { blame } from './blame.js';
import { count } from './dom.js';
import { same } from './json.js';
import { enqueue } from './queue.js';
import { committed, forget, pastOwn, record } from './undo.js';

/**
 * @typedef {object} Typed
 * @property {string} text
 * @property {number} seen the revision that was shown
 * @property {string} [locked] why it cannot be changed
 * @property {string} [problem]
 * @property {boolean} [clashes] the problem is that someone else has changed it
 */

/** @typedef {Spot & Typed} CellEdit */
/** @typedef {import('./aim.js').Aim} Aim */

/**
 * @typedef {object} Block
 * @property {Map<string, CellEdit>} cells
 * @property {'saving' | 'refused' | 'saved'} state
 * @property {number} revision that of its commit
 * @property {number} id
 * @property {Aim} aim
 * @property {Failure} [failure] why it was refused
 */

/** @param {Spot} spot */
const keyOf = ({ name, path }) => JSON.stringify([name, path]);

/** @param {Block} block @param {Outcome['renamed']} [renamed] */
export function cellsText({ cells }, renamed = {}) {
  const [first] = cells.values();
  const name = Object.hasOwn(renamed, first.name) ? renamed[first.name] : first.name;
  if (cells.size === 1) return `${first.path} of ${name}`;
  const names = new Set([...cells.values()].map(cell => cell.name));
  return `${count(cells.size, 'cell')} of ${names.size === 1 ? name : count(names.size, 'item')}`;
}

/** @param {Block} block */
function describe(block) {
  const cells = [...block.cells.values()];
  if (cells.every(cell => !cell.text)) return `resetting ${cellsText(block)}`;
  return `setting ${cellsText(block)}${cells.length === 1 && cells[0].text.length < 40 ? ` to ${cells[0].text}` : ''}`;
}

export class CellEdits {
  /** The items that were edited since the last search. @type {Set<string>} */
  edited = new Set();
  /** Oldest first. @type {Block[]} */
  #blocks = [];
  #made = 0;
  /** The revision at which this tab last changed each cell. @type {Map<string, number>} */
  #changedAt = new Map();

  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
  }

  get unsaved() {
    return this.#blocks.some(block => block.state !== 'saved');
  }

  get refused() {
    return this.#blocks.filter(block => block.state === 'refused');
  }

  /**
   * Returns what was typed into a cell, unless its row has it by now.
   * @param {Spot} spot
   * @param {number} revision the row's
   */
  at(spot, revision) {
    const key = keyOf(spot);
    const block = this.#blocks.findLast(b => b.cells.has(key) && (b.state !== 'saved' || b.revision > revision));
    const cell = block?.cells.get(key);
    return block && cell && { ...cell, block };
  }

  /** Lets go of the blocks that all rows have by now. @param {number} revision */
  settle(revision) {
    this.#blocks = this.#blocks.filter(block => block.state !== 'saved' || block.revision > revision);
  }

  /** @param {string} from @param {string} to */
  rename(from, to) {
    if (this.edited.delete(from)) this.edited.add(to);
    for (const block of this.#blocks) {
      const cells = [...block.cells.values()].map(cell => (cell.name === from ? { ...cell, name: to } : cell));
      block.cells = new Map(cells.map(cell => [keyOf(cell), cell]));
    }
  }

  /** @param {CellEdit[]} cells @param {Aim} [aim] */
  save(cells, aim = currentAim()) {
    /** @type {Block} */
    const block = {
      cells: new Map(cells.map(cell => [keyOf(cell), cell])),
      state: 'saving',
      revision: 0,
      id: ++this.#made,
      aim,
    };
    for (const cell of cells) this.edited.add(cell.name);
    this.#add(block);
    enqueue(() => this.#send(block));
  }

  /**
   * Tries a refused block again. Its refused cells overrule what others wrote up to a revision.
   * @param {Block} block
   * @param {number} revision
   * @param {Partial<Aim>} [instead] what is to differ from the block's aim
   */
  retry(block, revision, instead) {
    const cells = [...block.cells.values()];
    this.save(
      cells.map(({ problem, ...cell }) => (problem && !instead ? { ...cell, seen: revision } : cell)),
      { ...block.aim, ...instead },
    );
  }

  /** Saves the cells of a refused block that were not at fault, and drops those that were. @param {Block} block */
  saveOthers(block) {
    const others = [...block.cells.values()].filter(cell => !cell.problem);
    enqueue(() => {
      this.#remove(block);
      forget(block);
    });
    this.save(others, block.aim);
  }

  /** @param {Block} block */
  drop(block) {
    enqueue(() => {
      if (!this.#blocks.includes(block)) return;
      this.#remove(block);
      const what = `dropping ${cellsText(block)}`;
      record({ what, owner: block, undo: () => this.#add(block), redo: () => this.#remove(block) });
    });
  }

  /** @param {Block} block */
  #add(block) {
    this.#blocks.push(block);
    this.changed();
  }

  /** @param {Block} block */
  #remove(block) {
    this.#blocks = this.#blocks.filter(other => other !== block);
    this.changed();
  }

  /**
   * A block that mends a cell of a refused one takes over the rest of it, unless that was meant for another place.
   * @param {Block} block
   */
  #takeOverMended(block) {
    for (const old of this.refused.filter(old => [...old.cells.keys()].some(key => block.cells.has(key)))) {
      for (const [key, cell] of old.cells) {
        if (block.cells.has(key)) old.cells.delete(key);
        else if (same(old.aim, block.aim)) block.cells.set(key, { ...cell, problem: undefined });
      }
      if (old.cells.size && !same(old.aim, block.aim)) {
        for (const cell of old.cells.values()) cell.problem ??= 'It was typed for other layers.';
        continue;
      }
      this.#remove(old);
      forget(old);
    }
  }

  /** @param {Block['cells']} cells @param {Aim} aim @returns {Promise<Outcome>} */
  #post(cells, aim) {
    const edits = [...cells].map(([key, { name, path, text, seen }]) => {
      const revision = pastOwn(Math.max(seen, this.#changedAt.get(key) ?? 0));
      return { items: [name], path, cell: text, revision };
    });
    return send('POST', 'edits', { query: { ...aim }, body: { revision: edits[0].revision, edits } });
  }

  /**
   * Tries a refused block together with those refused earlier in its rows, since each may be what another lacks, as
   * with a union's case and its fields. If that is saved, the block takes them over. If not, they stay apart.
   * @param {Block} block
   */
  async #postWithRefused(block) {
    const names = new Set([...block.cells.values()].map(cell => cell.name));
    const fits = (/** @type {CellEdit} */ cell) => names.has(cell.name) && !cell.clashes && !cell.locked;
    const others = this.refused.filter(old => same(old.aim, block.aim) && [...old.cells.values()].every(fits));
    if (!others.length || ![...block.cells.values()].every(fits)) return undefined;
    const typed = new Map([...others, block].flatMap(one => [...one.cells]));
    /** @type {Block['cells']} */
    const cells = new Map([...typed].map(([key, cell]) => [key, { ...cell, problem: undefined }]));
    try {
      const outcome = await this.#post(cells, block.aim);
      block.cells = cells;
      this.#takeOverMended(block);
      return outcome;
    } catch (error) {
      blame([...cells.values()], failureOf(error));
      for (const [key, cell] of typed) cell.problem = cells.get(key)?.problem ?? cell.problem;
      return undefined;
    }
  }

  /** @param {Block} block */
  async #send(block) {
    this.#takeOverMended(block);
    const outcome = await this.#post(block.cells, block.aim).catch(error => {
      block.failure = failureOf(error);
      blame([...block.cells.values()], block.failure);
      return this.#postWithRefused(block);
    });
    const what = describe(block);
    /** @param {number} revision */
    const note = revision => block.cells.forEach((_, key) => this.#changedAt.set(key, revision));
    if (outcome) {
      Object.assign(block, { state: 'saved', revision: outcome.revision });
      note(outcome.revision);
      const saved = `${outcome.skipped ? 'the rest of ' : ''}${cellsText(block, outcome.renamed)}`;
      await committed(outcome, what, `Saved ${saved}.`, note);
    } else {
      block.state = 'refused';
      const step = { undo: () => this.#remove(block), redo: () => this.#add(block) };
      record({ what: `${what}, which was not saved`, owner: block, ...step });
    }
    this.changed();
  }
}
