// The panel of one item. Unsaved changes stay while other items are looked at.
import { chosenLayers, saveTo, waysPast } from './aim.js';
import { failureOf, statusOf } from './api.js';
import { showConflict } from './conflict.js';
import { getDetails } from './details.js';
import { button, fill, focusKey, h } from './dom.js';
import { Destination, lockedView, switchedView } from './draftnotes.js';
import { Form } from './form.js';
import { showHead } from './itemhead.js';
import { stringify } from './json.js';
import { failureView, toast, toastError } from './messages.js';
import { Placement } from './placement.js';
import { enqueue } from './queue.js';
import { showRelated } from './related.js';
import { go, param } from './route.js';
import { Session, sessions } from './session.js';
import { epoch, language, registry } from './state.js';
import { StaleNotes } from './translations.js';
import { committed } from './undo.js';

/** @typedef {Partial<import('./aim.js').Aim>} Aim */

export class ItemPanel {
  #head = h('header');
  #notice = h('div', { role: 'status' });
  #stale = new StaleNotes();
  #body = h('div');
  #related = h('div', { class: 'related' });
  #status = h('span');
  #destination = new Destination();
  #discard = button('Discard', () => this.#session && this.#discardDraft(this.#session));
  #save = button('Save', () => this.save(), { class: 'primary', title: 'Ctrl+S' });
  #summary = h('span', { class: 'quiet' }, this.#status, this.#destination.element);
  #foot = h('footer', {}, this.#summary, this.#discard, this.#save);
  element = h(
    'aside',
    { class: 'item', 'aria-label': 'Item', tabindex: -1, hidden: true },
    this.#head,
    this.#notice,
    h('div', { class: 'scroll' }, this.#stale.element, this.#body, this.#related),
    this.#foot,
  );
  /** @type {Session | undefined} */
  #session;
  /** @type {Form | undefined} */
  #form;
  /** The item as it is now, which the draft may be behind. @type {Details | undefined} */
  #latest;
  /** Why the item could not be loaded. @type {unknown} */
  #error;
  #loaded = '';
  #drawn = '';

  constructor() {
    addEventListener('draftchange', () => this.#draw());
    addEventListener('aimchange', () => {
      this.#session?.placement?.update();
      this.#draw();
    });
  }

  /** Explains the value that has the focus, or else all. */
  explain() {
    this.#form?.explain(this.#form.focus.keys);
  }

  async show() {
    const name = param('item');
    const key = `${epoch} ${language()} ${name}`;
    this.element.hidden = !name;
    if (key === this.#loaded) return;
    this.#loaded = key;
    let session = sessions.get(name) ?? (this.#session?.key === name ? this.#session : undefined);
    let latest, error;
    try {
      if (session && !session.item) await session.loadParent();
      else if (name) {
        latest = await getDetails(name);
        // A draft is kept under the name that it began with, which someone else may have changed.
        const kept = [latest.definition.name, ...latest.redirects].map(one => sessions.get(one)).find(Boolean);
        const shown = this.#session?.key === latest.definition.name ? this.#session : undefined;
        session = kept ?? session ?? shown ?? new Session(latest.definition, latest);
        await session.follow(latest);
      }
    } catch (caught) {
      error = caught;
      if (!session?.unsaved) session = undefined;
    }
    if (key !== this.#loaded) return;
    // A refusal that was not about the draft's values may be over once the data has changed.
    if (session?.failure && !session.failure.problems?.some(p => p.item === session.name))
      session.failure = undefined;
    this.#latest = latest;
    this.#error = error;
    this.#open(session);
    showHead(this.#head, name, latest, session);
    showRelated(this.#related, latest);
    this.#stale.show(latest?.definition.name ?? '');
  }

  /** @param {Aim} [instead] what is to differ from the choice under "Save to" */
  save(instead) {
    const session = this.#session;
    if (!session?.unsaved || session.saving || !this.#form?.finishAdding()) return;
    const problems = [...session.draft.slips(), ...(session.placement?.problems() ?? [])];
    session.failure = problems.length ? { error: 'mend the marked values', problems } : undefined;
    if (problems.length || !session.unsaved) this.#drawRefusal();
    else this.#commit(session, { layer: saveTo, ...instead });
  }

  /** @param {Session} session @param {Aim} aim */
  async #commit(session, aim) {
    const focused = this.#body.contains(document.activeElement) && document.activeElement?.getAttribute('data-key');
    // The panel holds the focus while the form and its buttons cannot.
    if ([this.#body, this.#foot].some(part => part.contains(document.activeElement))) this.element.focus();
    session.saving = true;
    this.#draw();
    await enqueue(() => this.#send(session, aim));
    session.saving = false;
    this.#drawRefusal();
    if (document.activeElement !== document.body && document.activeElement !== this.element) return;
    this.element.focus();
    if (focused) focusKey(this.#body, focused);
  }

  /** @param {Session} session @param {Aim} aim @returns {Promise<void>} */
  async #send(session, aim) {
    try {
      const outcome = await session.commit(aim);
      const name = outcome.name ?? session.name;
      const isOpen = this.#session === session;
      const what = `${session.item ? 'saving' : 'creating'} ${name}`;
      // The form stays inert until it shows what was saved.
      const item = await getDetails(name).catch(() => undefined);
      session.placement = undefined;
      if (item) session.rebase(item, item.definition);
      if (isOpen && this.#session === session) {
        this.#latest = item;
        if (!item) this.#open(undefined);
        go({ item: name }, 'replace');
      }
      await committed(outcome, what, `Saved ${name}.`);
    } catch (error) {
      if (statusOf(error) === 412 && session.item) return this.#conflict(session, aim).catch(toastError);
      session.failure = failureOf(error);
      if (this.#session !== session) toastError(error);
    }
  }

  /** @param {Session} session @param {Aim} aim */
  async #conflict(session, aim) {
    let theirs;
    try {
      theirs = await getDetails(session.key);
    } catch (error) {
      if (statusOf(error) !== 404) throw error;
      return toast(`Not saved: someone else has deleted ${session.key}.`, 'bad');
    }
    await session.follow(theirs);
    // It was this tab that changed the item, and the draft has taken that in.
    if (session.item === theirs) return this.#send(session, aim);
    const merged = await session.merger(theirs);
    /** @param {(clash: number) => boolean} keepsMine */
    const save = keepsMine => {
      session.rebase(theirs, merged(keepsMine).def);
      this.#commit(session, aim);
    };
    showConflict(theirs.definition.name, merged(() => true).differences, save, () => this.#discardDraft(session));
  }

  /** @param {Session} session */
  #discardDraft(session) {
    session.discard();
    this.element.focus();
    this.#loaded = '';
    this.show();
  }

  /** @param {Session | undefined} session */
  #open(session) {
    if (session !== this.#session) {
      this.#session = session;
      this.#form = session && new Form(session);
      this.#drawn = '';
      fill(this.#body, this.#form?.element);
    }
    this.#draw();
  }

  #drawRefusal() {
    this.#draw();
    this.#body.querySelector('.problem')?.scrollIntoView({ block: 'nearest' });
  }

  #draw() {
    const session = this.#session;
    const form = this.#form;
    this.#foot.hidden = !session?.unsaved && !session?.saving;
    this.#destination.show(session);
    if (!session || !form) return fill(this.#notice, this.#errorView());
    const { item, draft, failure, saving } = session;
    const languages = registry.languages.map(l => l.name).sort();
    const { kinds, records, time_zone: zone } = registry;
    const locks = [registry.read_only, item?.cell_formulas, (item?.locked || item?.cell_formulas) && [saveTo]];
    const shown = [session.version, draft.parent, draft.results, draft.marks, locks];
    const shape = stringify([shown, registry.layers?.on, kinds, records, zone, languages, language()]);
    if (shape !== this.#drawn) form.render();
    this.#drawn = shape;
    this.#body.inert = this.#save.disabled = this.#discard.disabled = saving;
    const switched = session.unsaved && session.layers !== chosenLayers();
    const ways = waysPast(failure).map(([text, instead]) => button(text, () => this.save(instead)));
    this.#status.textContent = saving ? 'Saving…' : 'Unsaved changes';
    this.#save.textContent = item ? 'Save' : 'Create';
    const rest = form.showProblems(failure?.problems ?? []);
    const behind =
      item && this.#latest && !saving && this.#latest.etag !== item.etag && this.#latest.revision > item.revision;
    fill(
      this.#notice,
      this.#errorView(),
      lockedView(item),
      switched && switchedView(session, this.#latest),
      behind &&
        !switched &&
        h('p', { class: 'notice' }, 'Someone else has changed this item. Saving will show both versions.'),
      failure && failureView({ error: `Not saved: ${failure.error}`, problems: rest }),
      ways.length > 0 && h('p', { class: 'notice chips' }, ways),
    );
  }

  #errorView() {
    const session = this.#session;
    // An item that a layer adds goes with that layer.
    if (!this.#error || (session && session.layers !== chosenLayers())) return undefined;
    if (statusOf(this.#error) !== 404 || !session) return failureView(failureOf(this.#error));
    const again = () => {
      session.original = session.item;
      session.item = this.#error = undefined;
      session.placement = new Placement(session);
      session.version++;
      this.#commit(session, { layer: saveTo });
    };
    return h('p', { class: 'notice' }, 'Someone else has deleted this item. ', button('Create it again', again));
  }
}
