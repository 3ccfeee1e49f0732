// Saves what is typed into cells. A cell shows it at once, and keeps it if it is refused.
import { failureOf, send } from './api.js';
import { count, sentence } from './dom.js';
import { brief } from './json.js';
import { placeText, problemText } from './messages.js';
import { columnType } from './state.js';
import { committed } from './undo.js';

/** @typedef {{text: string, revision?: number, problem?: string}} Typed revision is that of its commit */
/** @typedef {{row: Row, path: string, was: Value | undefined, text: string}} CellEdit */

/** Quotes what must stay text although it may look like a number. @param {CellEdit} edit */
function spell({ row, path, was, text }) {
  const { base } = columnType(row.kind, path);
  return text && (base === 'string' || base === 'any' && typeof was === 'string') ? JSON.stringify(text) : text;
}

export class CellEdits {
  /** @type {Map<string, Typed>} */
  #typed = new Map();
  #queue = Promise.resolve();

  /** @param {() => void} changed */
  constructor(changed) { this.changed = changed; }

  get unsaved() { return [...this.#typed.values()].some(typed => typed.revision === undefined); }

  /** Returns what was typed into a cell, unless the row has it by now. @param {Row} row @param {string} path @param {number} revision the row's */
  at(row, path, revision) {
    const typed = this.#typed.get(`${row.hash} ${path}`);
    return typed?.revision !== undefined && typed.revision <= revision ? undefined : typed;
  }

  /** @param {Row} row @param {string} path */
  forget(row, path) { this.#typed.delete(`${row.hash} ${path}`); }

  /** Saves cells in one commit. @param {CellEdit[]} edits @param {number} seen the revision that was shown */
  save(edits, seen) {
    const earlier = edits.map(e => this.#typed.get(`${e.row.hash} ${e.path}`));
    /** @type {Typed[]} */
    const entries = edits.map(e => ({ text: e.text }));
    edits.forEach((e, i) => this.#typed.set(`${e.row.hash} ${e.path}`, entries[i]));
    this.changed();
    this.#queue = this.#queue.then(async () => {
      const revision = Math.max(seen, ...earlier.map(typed => typed?.revision ?? 0)); // one's own change is no conflict
      try {
        const outcome = await send('POST', 'edits', { body: { revision, edits: edits.map(e => ({ items: [e.row.name], path: e.path, text: spell(e) })) } });
        for (const entry of entries) entry.revision = outcome.revision;
        committed(outcome, edits.length > 1 ? `Saved ${count(edits.length, 'cell')}.` : `Saved ${edits[0].path} of ${edits[0].row.name}.`);
      } catch (error) {
        const { conflicts, problems, error: message } = failureOf(error);
        edits.forEach((e, i) => {
          const theirs = conflicts?.find(c => c.item === e.row.name && c.path === e.path);
          entries[i].problem = theirs ? `Someone else changed this to ${brief(theirs.now) || 'nothing'}. Yours is ${e.text || 'nothing'}.`
            : problems?.slice(0, 3).map(p => `${p.item ?? placeText(p)} ${p.path ?? ''}: ${problemText(p)}`).join('\n') ?? sentence(message);
        });
      }
      this.changed();
    });
  }
}
