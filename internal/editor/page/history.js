// The list of commits, each with its differences.
import { undoRevision } from './actions.js';
import { failureOf, get } from './api.js';
import { button, fill, h } from './dom.js';
import { changesView, failureView } from './messages.js';
import { go, param } from './route.js';
import { epoch, registry } from './state.js';

const mostCommits = 1000,
  changesAtOnce = 100;

/** @param {Commit} c */
export const byline = c =>
  h(
    'small',
    {},
    [`#${c.revision}`, c.author, new Date(c.time).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' })]
      .filter(Boolean)
      .join(' · '),
  );

/** The list of commits is one stop for Tab, and the arrows choose in it. @param {KeyboardEvent} event */
function step(event) {
  if (!(event.target instanceof Element)) return;
  const { nextElementSibling: ArrowDown, previousElementSibling: ArrowUp, parentElement: list } = event.target;
  const next = { ArrowDown, ArrowUp, Home: list?.firstElementChild, End: list?.lastElementChild }[event.key];
  if (!(next instanceof HTMLElement)) return;
  event.preventDefault();
  next.focus();
  next.click();
}

export class HistoryView {
  #list = h('nav', { class: 'commits', 'aria-label': 'Commits', onkeydown: step });
  #detail = h('div', { class: 'scroll' });
  element = h('section', { class: 'history', tabindex: -1 }, this.#list, this.#detail);
  #shown = '';

  async show() {
    const key = this.#shown === `${epoch} ${param('revision')}` ? '' : (this.#shown = `${epoch} ${param('revision')}`);
    if (!key) return;
    try {
      /** @type {CommitList} */
      const { commits } = await get('history', { limit: mostCommits });
      if (key !== this.#shown) return;
      const chosen = commits.find(c => String(c.revision) === param('revision')) ?? commits[0];
      fill(
        this.#list,
        commits.map(c =>
          button([h('span', {}, c.message || 'commit'), byline(c)], () => go({ revision: c.revision }), {
            'aria-current': String(c === chosen),
            tabindex: c === chosen ? '0' : '-1',
            'data-key': `commit ${c.revision}`,
          }),
        ),
      );
      fill(
        this.#detail,
        chosen
          ? h(
              'div',
              { class: 'title' },
              h('h2', {}, chosen.message || 'commit'),
              !registry.read_only && button('Undo…', () => undoRevision(chosen.revision), { 'data-key': 'undo' }),
            )
          : h('p', { class: 'empty' }, 'This file keeps no history.'),
      );
      if (chosen) await this.#more(key, chosen.revision, 0);
    } catch (error) {
      if (key === this.#shown) fill(this.#detail, failureView(failureOf(error)));
    }
  }

  /** @param {string} key @param {number} revision @param {number} offset */
  async #more(key, revision, offset) {
    /** @type {Outcome} */
    const { changes, total } = await get(`history/${revision}`, { offset, limit: changesAtOnce });
    if (key !== this.#shown) return;
    const next = offset + changes.length,
      more = button(`Show more of the ${total.toLocaleString('en')}`, () => {
        more.remove();
        this.#more(key, revision, next);
      });
    this.#detail.append(total ? changesView(changes, 0) : 'No item changed.', next < total ? more : '');
  }
}
