// Translations that need work: their counts among the filters, and the stale ones of an item.
import { get, itemPath, send } from './api.js';
import { button, h, refill } from './dom.js';
import { toastError } from './messages.js';
import { go, param } from './route.js';
import { epoch, registry, reload } from './state.js';

/** @typedef {{lang: string, missing: number, stale: number, untracked: number}} LanguageCount */
/** @typedef {{item: string, field: string, lang: string, text: string, source: string, was: string}} StaleText */

/** Counting looks at every item, so it waits for a pause between saves. In milliseconds. */
const pause = 400;

export class TranslationCounts {
  element = h('div', { class: 'translations' });
  /** @type {LanguageCount[]} */
  #counts = [];
  #asked = 0;
  #loading = false;

  async show() {
    this.#draw();
    if (this.#asked === epoch || this.#loading) return;
    this.#loading = true;
    while (this.#asked !== epoch) {
      const first = !this.#asked;
      this.#asked = epoch;
      if (!first) await new Promise(wake => setTimeout(wake, pause));
    }
    this.#counts = (await get('translations').catch(() => undefined))?.languages ?? [];
    this.#loading = false;
    this.show();
  }

  #draw() {
    /** @param {'missing' | 'stale'} state */
    const group = state => {
      const counts = this.#counts.filter(c => c[state] > 0 || c.lang === param(state));
      return (
        counts.length > 0 && [
          h('h3', {}, `${state} texts`),
          counts.map(c =>
            button(
              [h('span', {}, c.lang), h('small', {}, c[state].toLocaleString('en'))],
              () => go({ [state]: param(state) === c.lang ? '' : c.lang }),
              { 'aria-pressed': String(param(state) === c.lang), 'data-key': `${state} ${c.lang}` },
            ),
          ),
        ]
      );
    };
    const untracked = this.#counts.reduce((sum, c) => sum + c.untracked, 0);
    refill(
      this.element,
      group('stale'),
      group('missing'),
      untracked > 0 && [
        h('h3', {}, 'Untracked texts'),
        h(
          'p',
          { class: 'quiet' },
          `${untracked.toLocaleString('en')} can go stale unnoticed. Run `,
          h('code', {}, 'itemreg translate track'),
        ),
      ],
    );
  }
}

export class StaleNotes {
  element = h('div', { class: 'stale' });
  #turn = 0;
  #name = '';

  /** @param {string} name of the item, or empty for none */
  async show(name) {
    const turn = ++this.#turn;
    if (name !== this.#name) refill(this.element);
    this.#name = name;
    /** @type {{texts: StaleText[]} | undefined} */
    const found = name && registry.built ? await get(`${itemPath(name)}/stale`).catch(() => undefined) : undefined;
    const texts = found?.texts ?? [];
    if (turn === this.#turn) refill(this.element, texts.map(noteOn));
  }
}

/** @param {StaleText} stale */
function noteOn({ item, field, lang, source, was }) {
  const path = `${field || 'label'}.${lang}`;
  const accept = () =>
    send('POST', `${itemPath(item)}/accept`, { body: { field, lang, source } }).then(reload, toastError);
  return h(
    'p',
    { class: 'notice', title: `${item}: ${source}` },
    h('code', {}, path),
    was ? ` is stale: it translates "${was}". ` : ' is stale. ',
    !registry.read_only && button('Still right', accept, { 'data-key': `accept ${path}` }),
  );
}
