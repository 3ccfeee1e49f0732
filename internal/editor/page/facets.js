// The filters beside the table: kinds and tags with their counts, layers, translations, and an expression.
import { layersOn } from './aim.js';
import { encode, get } from './api.js';
import { columnsOnChoosing } from './columns.js';
import { afterClick, button, h, labelled, refill } from './dom.js';
import { go, itemLink, param, paramList } from './route.js';
import { epoch, filter, registry } from './state.js';
import { TranslationCounts } from './translations.js';

/**
 * Shows the items of a kind. A single item opens at once.
 * @param {string} kind
 */
async function chooseKind(kind) {
  go({ kind, column: columnsOnChoosing(kind) });
  if (!registry.kinds[kind]?.single) return;
  const open = param('item');
  /** @type {NameList | undefined} */
  const found = await get('names', { kind }).catch(() => undefined);
  if (found?.names.length && param('kind') === kind && param('item') === open) go({ item: found.names[0] }, 'replace');
}

export class Facets {
  where = h('input', {
    placeholder: 'price > 100',
    spellcheck: 'false',
    onchange: () => this.applyWhere(),
  });
  #lists = h('div');
  #translations = new TranslationCounts();
  element = h(
    'nav',
    { class: 'facets', 'aria-label': 'Filters' },
    labelled('Where', this.where),
    this.#lists,
    this.#translations.element,
  );
  #shown = '';
  #applied = '';
  #loading = false;

  /** Puts the expression that is applied into its input, over whatever was typed there. */
  showWhere() {
    this.where.value = this.#applied = param('where');
  }

  applyWhere() {
    const where = this.where.value.trim();
    afterClick(() => where !== param('where') && go({ where }));
  }

  async show() {
    this.#translations.show();
    if (param('where') !== this.#applied) this.showWhere();
    const query = { ...filter(), limit: 1 },
      key = `${epoch} ${encode(query)}`;
    if (key === this.#shown || this.#loading) return;
    this.#shown = key;
    this.#loading = true;
    // The other kinds stay on offer. A failure is for the view beside this to show.
    const lists = await Promise.all([get('items', query), query.kind && get('items', { ...query, kind: '' })]).catch(
      () => undefined,
    );
    this.#draw(lists ? (lists[1] || lists[0]).kinds : [], lists?.[0].tags ?? []);
    this.#loading = false;
    this.show();
  }

  /** @param {Count[]} kinds @param {Count[]} tags */
  #draw(kinds, tags) {
    /**
     * @param {string} title
     * @param {{name: string, items?: number}[]} counts
     * @param {string[]} chosen
     * @param {(name: string, on: boolean) => void} set
     */
    const group = (title, counts, chosen, set) => {
      const all = [
        ...chosen.filter(name => name && !counts.some(c => c.name === name)).map(name => ({ name, items: 0 })),
        ...counts,
      ];
      return (
        all.length > 0 && [
          h('h3', {}, title),
          all.map(c =>
            button(
              [h('span', {}, c.name), h('small', {}, c.items?.toLocaleString('en'))],
              () => set(c.name, !chosen.includes(c.name)),
              { 'aria-pressed': String(chosen.includes(c.name)), 'data-key': `${title} ${c.name}` },
            ),
          ),
        ]
      );
    };
    refill(
      this.#lists,
      group('Kinds', kinds, [param('kind')], (kind, on) => chooseKind(on ? kind : '')),
      group(
        'Changed by',
        layersOn().map(name => ({ name })),
        [param('changed_by')],
        (layer, on) => go({ changed_by: on ? layer : '' }),
      ),
      group('Tags', tags, paramList('tag'), (tag, on) =>
        go({ tag: on ? [...paramList('tag'), tag] : paramList('tag').filter(t => t !== tag) }),
      ),
      registry.templates.length > 0 && [
        h('h3', {}, 'Templates'),
        registry.templates.slice(0, 200).map(t => itemLink(t.name)),
      ],
    );
  }
}
