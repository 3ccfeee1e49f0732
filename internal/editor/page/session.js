// An item that is open in the form: its draft, how that follows the registry, and the steps that can be undone.
import { chosenLayers } from './aim.js';
import { getHeritage, putForm } from './details.js';
import { at, complete, Draft, heritage, parentsOf } from './draft.js';
import { clone, newMap, same } from './json.js';
import { merge } from './merge.js';
import { enqueue } from './queue.js';
import { renamer } from './references.js';
import { go, param } from './route.js';
import { kindType } from './state.js';
import { forget, lastStep, pastOwn, record } from './undo.js';

/** @typedef {Partial<import('./aim.js').Aim>} Aim */

/** The sessions in which something was done, by the name in their address. @type {Map<string, Session>} */
export const sessions = new Map();

addEventListener('itemsrenamed', event => {
  for (const [from, to] of event instanceof CustomEvent ? event.detail : []) {
    const session = sessions.get(from);
    if (!session?.item || sessions.get(to)?.unsaved) continue;
    sessions.delete(from);
    sessions.set((session.key = to), session);
  }
});

export const unsavedNames = () => [...sessions].filter(([, session]) => session.unsaved).map(([name]) => name);

export class Session {
  /** Why the last save was refused. @type {Failure | undefined} */
  failure;
  /** What is typed into the inputs that add a tag, key or language, by path. @type {Map<string, string>} */
  adding = new Map();
  /** Where a new item goes. @type {import('./placement.js').Placement | undefined} */
  placement;
  saving = false;
  /** The chosen layers that the draft was made with. It is not saved with others. */
  layers = chosenLayers();
  /** The item that a new one is a copy of. @type {Details | undefined} */
  original;
  /** Counts the changes that the form did not make, and so has to be drawn again for. */
  version = 0;
  /**
   * The last step, which more typing into the same input extends.
   * @type {{step: import('./undo.js').Step, input: string, change: {after: Definition}} | undefined}
   */
  #run;
  /** Stands for each adder as the owner of its steps, by path. @type {Map<string, {noun: string}>} */
  #adders = new Map();

  /** @param {Definition} def @param {Details} [item] what the draft began from, unless it is new */
  constructor(def, item) {
    this.key = def.name;
    this.item = item;
    this.draft = new Draft(def, heritage(item?.parent, item?.parent_computed));
    if (item) this.#take(item);
  }

  /** @param {Details} item what the draft is based on from now on */
  #take(item) {
    this.item = item;
    this.layers = item.layersSeen;
    this.draft.marks = item.marks ?? newMap();
    this.draft.results = newMap();
    for (const name of item.computed ?? []) this.draft.results[name] = item.resolved.fields?.[name] ?? null;
  }

  /** The name that the draft is saved under. */
  get name() {
    return this.placement?.name ?? this.draft.def.name;
  }

  get unsaved() {
    return !this.item || this.draft.dirty || this.adding.size > 0;
  }

  /** Keeps the session while other items are looked at, and has the page brought up to date. */
  touch() {
    sessions.set(this.key, this);
    dispatchEvent(new Event('draftchange'));
  }

  /** Opens the form of a new item. */
  begin() {
    this.#show();
    const what = `starting the new item ${this.key}`;
    enqueue(() => record({ what, owner: this, undo: () => this.#end(), redo: () => this.#show() }));
  }

  /**
   * Changes the draft in a step that can be undone.
   * @param {string} what
   * @param {() => void} edit
   * @param {string} [input] the path of the input that is being typed into
   */
  change(what, edit, input = '') {
    const before = clone(this.draft.def);
    edit();
    const change = { after: clone(this.draft.def) };
    this.touch();
    if (same(before, change.after)) return;
    enqueue(() => {
      const run = this.#run;
      if (input && run?.input === input && run.step === lastStep()) {
        run.change.after = change.after;
        return record(run.step);
      }
      const step = {
        what: `${what} of ${this.key}, which was not saved`,
        owner: this,
        undo: () => this.#apply(change.after, before),
        redo: () => this.#apply(before, change.after),
      };
      this.#run = { step, input, change };
      record(step);
    });
  }

  /**
   * Notes what an adder holds. That is one step, which goes when the adder is emptied or its entry is added.
   * @param {string} path
   * @param {string} noun
   * @param {string} text
   */
  typeInAdder(path, noun, text) {
    const owner = this.#adders.get(path) ?? { noun };
    this.#adders.set(path, owner);
    enqueue(() => forget(owner));
    this.#changeAdder(path, `typing the new ${noun} ${text}`, '', text);
  }

  /** @param {string} path @param {string} what @param {string} before @param {string} after */
  #changeAdder(path, what, before, after) {
    /** @param {string} text */
    const put = text => (text ? this.adding.set(path, text) : this.adding.delete(path));
    /** @param {string} text */
    const restore = text => () => {
      put(text);
      this.#show();
    };
    put(after);
    this.touch();
    if (before === after) return;
    const step = { owner: this.#adders.get(path), undo: restore(before), redo: restore(after) };
    enqueue(() => record({ what: `${what} of ${this.key}, which was not saved`, ...step }));
  }

  discard() {
    this.failure = undefined;
    for (const [path, text] of this.adding)
      this.#changeAdder(path, `discarding the new ${this.#adders.get(path)?.noun} ${text}`, text, '');
    this.version++;
    if (this.item) return this.change('discarding the changes', () => (this.draft.def = clone(this.draft.saved)));
    this.#end();
    const what = `discarding the new item ${this.key}`;
    enqueue(() => record({ what, owner: this, undo: () => this.#show(), redo: () => this.#end() }));
  }

  /** Loads what the draft inherits. */
  async loadParent() {
    const { draft } = this;
    const parent = parentsOf(draft.def);
    const passed = await getHeritage(parent, draft.def.kind);
    if (same(parentsOf(draft.def), parent)) draft.parent = passed;
  }

  /** Moves on to the item as it is now, unless others have changed it under unsaved changes. @param {Details} now */
  async follow(now) {
    const { item, draft } = this;
    if (!item || now.revision < item.revision) return;
    if (draft.dirty && now.layersSeen !== this.layers) return;
    // The form also changes with the values that the item's relative changes start from.
    if (now.etag === item.etag && same(now.definition, item.definition)) this.#take(now);
    else if (!draft.dirty) this.rebase(now, now.definition);
    else if (now.etag === item.etag || pastOwn(item.revision) >= now.revision) {
      const { def, differences } = (await this.merger(now))(() => true);
      if (this.item === item && !differences.some(d => d.clash)) this.rebase(now, def);
    }
    if (same(parentsOf(draft.def), parentsOf(now.definition))) draft.parent = heritage(now.parent, now.parent_computed);
    else await this.loadParent();
  }

  /**
   * Returns a function that merges the draft with another version, given how to decide clashes.
   * @param {Details} theirs
   */
  async merger(theirs) {
    const { draft } = this;
    const renamed = await renamer([draft.saved, draft.def, theirs.definition], theirs.resolved.kind);
    return (/** @type {(clash: number) => boolean} */ keepsMine) => {
      const [was, mine, now] = [draft.saved, draft.def, complete(theirs.definition)].map(renamed);
      return this.#merge({ was, mine, theirs: now }, keepsMine);
    };
  }

  /** @param {import('./merge.js').Versions} versions @param {(clash: number) => boolean} keepsMine */
  #merge(versions, keepsMine) {
    const { kind, parent } = this.draft;
    return merge(versions, kindType(kind), keepsMine, keys => (keys[0] === 'fields' ? at(parent, keys) : undefined));
  }

  /** @param {Details} item @param {Definition} def what the draft says from now on */
  rebase(item, def) {
    this.#take(item);
    this.draft.saved = complete(item.definition);
    this.draft.def = complete(def);
    this.version++;
    if (sessions.get(this.key) === this) {
      sessions.delete(this.key);
      sessions.set(item.definition.name, this);
    }
    this.key = item.definition.name;
  }

  /** Commits the draft, which ends the session. It must be called from a job of the queue. @param {Aim} aim */
  async commit(aim) {
    const outcome = await putForm(this, aim);
    sessions.delete(this.key);
    for (const owner of [this, ...this.#adders.values()]) forget(owner);
    return outcome;
  }

  /**
   * Makes a change again, or its opposite, and keeps what has changed since.
   * @param {Definition} was
   * @param {Definition} mine
   */
  async #apply(was, mine) {
    const { draft } = this;
    const parents = parentsOf(draft.def);
    draft.def = clone(same(was, draft.def) ? mine : this.#merge({ was, mine, theirs: draft.def }, () => true).def);
    if (!same(parentsOf(draft.def), parents)) await this.loadParent();
    this.failure = undefined;
    this.#show();
  }

  #show() {
    this.version++;
    this.touch();
    if (param('item') !== this.key) go({ item: this.key });
  }

  #end() {
    sessions.delete(this.key);
    if (param('item') === this.key) go({ item: '' }, 'replace');
    dispatchEvent(new Event('draftchange'));
  }
}
