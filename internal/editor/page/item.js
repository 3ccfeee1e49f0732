// The panel of one item. Unsaved changes stay while other items are looked at.
import { createItem, deleteItem, renameItem, undoRevision } from './actions.js';
import { failureOf, get, itemPath, send, statusOf } from './api.js';
import { showConflict } from './conflict.js';
import { button, fill, h, iconButton } from './dom.js';
import { Draft } from './draft.js';
import { Form } from './form.js';
import { byline } from './history.js';
import { same } from './json.js';
import { failureView, fieldsView, toast, toastError } from './messages.js';
import { go, itemLink, param } from './route.js';
import { epoch, language, registry } from './state.js';
import { committed } from './undo.js';

/** @typedef {{draft: Draft, item?: Details, like?: string}} Session an item that is open; one that is new has no details */

export class ItemPanel {
  #head = h('header');
  #notice = h('div', { role: 'status' });
  #body = h('div');
  #related = h('div', { class: 'related' });
  #foot = h('footer');
  element = h('aside', { class: 'item', 'aria-label': 'Item', tabindex: -1, hidden: true },
    this.#head, this.#notice, h('div', { class: 'scroll' }, this.#body, this.#related), this.#foot);
  /** @type {Map<string, Session>} */
  #unsaved = new Map();
  /** @type {Session | undefined} */
  #session;
  /** @type {Form | undefined} */
  #form;
  #shown = '';
  #saving = false;

  /** The names of the items with changes that are not saved. */
  get unsaved() { return [...this.#unsaved.keys()]; }

  /** @param {Details} [original] */
  create(original) {
    createItem(async (def, like) => {
      if (await get(itemPath(def.name)).catch(() => undefined)) return toast(`The name ${def.name} is taken.`, 'bad');
      this.#unsaved.set(def.name, { draft: new Draft(def, original?.parent), like });
      go({ item: def.name });
      this.element.focus();
    }, original);
  }

  async show() {
    const name = param('item'), key = `${epoch} ${language()} ${name}`;
    this.element.hidden = !name;
    if (key === this.#shown) return;
    this.#shown = key;
    if (!name) return void (this.#session = undefined);
    const fresh = this.#unsaved.get(name);
    if (fresh && !fresh.item) return void (fresh === this.#session || this.#open(fresh));
    try {
      /** @type {Details} */
      const item = await get(`${itemPath(name)}/details`, { lang: language() });
      if (key !== this.#shown) return;
      // A draft is kept under the name that it began with, which someone else may have changed.
      const kept = [item.definition.name, ...item.redirects].map(one => this.#unsaved.get(one)).find(Boolean), now = this.#session;
      const unchanged = now?.item?.etag === item.etag && same(now.item.parent, item.parent);
      if (kept ? kept !== now : !unchanged) this.#open(kept ?? { item, draft: new Draft(item.definition, item.parent) });
      if (kept && !this.#saving && kept.item?.etag !== item.etag) this.#warn('Someone else has changed this item. Saving will show both versions.');
      this.#showHead(item.definition.name, item);
      this.#showRelated(item);
    } catch (error) {
      if (key !== this.#shown) return;
      if (fresh) this.#open(fresh);
      else {
        this.#session = undefined;
        this.#showHead(name);
        for (const part of [this.#body, this.#related, this.#foot]) fill(part);
      }
      fill(this.#notice, failureView(failureOf(error)));
    }
  }

  async save() {
    const session = this.#session, form = this.#form;
    if (!session || !form || this.#saving || session.item && !session.draft.dirty) return;
    const { draft, item, like } = session, { name } = draft.def;
    if (draft.slips().length) return void form.showProblems(draft.slips());
    this.#saving = true;
    this.#body.inert = true;
    this.#showFoot();
    try {
      const outcome = await send('PUT', itemPath(name), { body: draft.def, query: { like }, headers: item ? { 'If-Match': item.etag } : { 'If-None-Match': '*' } });
      this.#unsaved.delete(name);
      if (this.#session === session) this.#session = undefined;
      if (outcome.name && param('item') === name) go({ item: outcome.name }, 'replace');
      await committed(outcome, `Saved ${name}.`);
    } catch (error) {
      const failure = failureOf(error), rest = form.showProblems(failure.problems ?? []);
      if (statusOf(error) === 412 && item) await this.#conflict(session);
      else if (this.#session !== session) toastError(error);
      else fill(this.#notice, failureView({ error: `Not saved: ${failure.error}`, problems: rest }));
    }
    this.#saving = this.#body.inert = false;
    this.#showFoot();
    if (document.activeElement === document.body) this.element.focus();
  }

  /** @param {Session} session */
  async #conflict(session) {
    const { name } = session.draft.def;
    /** @param {Session} next */
    const saveAs = next => { this.#open(next); this.save(); };
    try {
      /** @type {Details} */
      const item = await get(`${itemPath(name)}/details`, { lang: language() });
      showConflict(session.draft, item, () => { this.#unsaved.delete(name); saveAs({ item, draft: session.draft.onTopOf(item) }); }, () => this.#discard());
    } catch (error) {
      if (statusOf(error) !== 404) return toastError(error);
      this.#warn(['Someone else has deleted this item. ', button('Create it again', () => saveAs({ draft: session.draft }))]);
    }
  }

  #discard() {
    const session = this.#session;
    this.#unsaved.delete(session?.draft.def.name ?? '');
    this.#session = undefined;
    this.#shown = '';
    go(session?.item ? {} : { item: '' }, 'replace');
  }

  /** @param {Child} text */
  #warn(text) { fill(this.#notice, h('p', { class: 'notice' }, text)); }

  /** @param {Session} session */
  #open(session) {
    const { draft, item } = session, { name } = draft.def;
    const changed = () => {
      if (draft.dirty || !item) this.#unsaved.set(name, session);
      else this.#unsaved.delete(name);
      this.#showFoot();
      dispatchEvent(new Event('draftchange'));
    };
    const form = new Form(draft, changed, async () => {
      draft.parent = draft.def.parent ? (await get(`${itemPath(draft.def.parent)}/details`).catch(() => undefined))?.resolved : undefined;
      form.render();
    });
    this.#session = session;
    this.#form = form;
    form.element.disabled = registry.read_only || Boolean(item?.locked);
    form.render();
    fill(this.#body, form.element);
    fill(this.#related);
    fill(this.#notice);
    if (item?.locked) this.#warn(`Read-only. ${item.locked}`);
    this.#showHead(name, item);
    changed();
  }

  /** @param {string} name @param {Details} [item] */
  #showHead(name, item) {
    const label = item?.resolved.labels?.[language()], open = !item?.locked;
    fill(this.#head,
      h('div', { class: 'title' }, h('h2', { lang: label && language() }, label ?? name), item?.definition.template && h('span', { class: 'badge' }, 'template'),
        iconButton('×', 'Close the item', () => go({ item: '' }))),
      h('p', { class: 'facts' }, [label && name, item?.resolved.hash, item?.place].map(text => text && h('code', {}, text))),
      item && !registry.read_only && h('div', { class: 'chips' },
        button('Duplicate', () => this.create(item)),
        open && button('Rename', () => this.#session?.draft.dirty ? toast('Save or discard your changes first.') : renameItem(item)),
        open && button('Delete', () => deleteItem(item), { class: 'danger' })));
  }

  #showFoot() {
    const session = this.#session, open = session && (session.draft.dirty || !session.item);
    fill(this.#foot, open && [h('span', { class: 'quiet' }, this.#saving ? 'Saving…' : 'Unsaved changes'),
      button('Discard', () => this.#discard(), { disabled: this.#saving }),
      button(session.item ? 'Save' : 'Create', () => this.save(), { class: 'primary', title: 'Ctrl+S', disabled: this.#saving })]);
  }

  /** @param {Details} item */
  #showRelated(item) {
    /** @param {string} title @param {Links} links */
    const section = (title, links) => links.total > 0 && [h('h3', {}, `${title} `, h('span', { class: 'badge' }, String(links.total))),
      h('ul', {}, links.items.map(l => h('li', {}, itemLink(l.name, l.label ?? l.name), ' ', h('small', {}, l.path ?? l.name))),
        links.total > links.items.length && h('li', { class: 'quiet' }, `and ${links.total - links.items.length} more`))];
    const past = h('div');
    const load = () => get('history', { item: item.definition.name }).then((/** @type {CommitList} */ list) => fill(past, list.commits.map(c =>
      h('div', { class: 'change' }, h('div', { class: 'title' }, byline(c), !registry.read_only && button('Undo…', () => undoRevision(c.revision))), fieldsView(c.fields ?? []))))).catch(toastError);
    fill(this.#related, section('Used by', item.used_by), section('Children', item.children),
      item.redirects.length > 0 && [h('h3', {}, 'Old names'), h('p', {}, item.redirects.join(', '))],
      h('details', { ontoggle: load, open: this.#related.querySelector('details')?.open }, h('summary', {}, 'History of this item'), past));
  }
}
