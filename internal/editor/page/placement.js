// The name and the file of a new item, which can be chosen until it is saved.
import { addingFault, saveTo } from './aim.js';
import { get } from './api.js';
import { CompositeKey } from './compositekey.js';
import { fill, h, options } from './dom.js';
import { pathText } from './draft.js';
import { toastError } from './messages.js';
import { registry } from './state.js';

/** A sheet counts as a file of its own. @returns {Promise<SourceFile[]>} */
export const sourceFiles = () =>
  get('files').then(
    (/** @type {{files: SourceFile[]}} */ { files }) =>
      files.map(f => (f.sheet ? { ...f, file: `${f.file}:${f.sheet}` } : f)),
    error => {
      toastError(error);
      return [];
    },
  );

/** @param {SourceFile} f @param {Details} [item] */
export const holds = (f, item) => Boolean(item?.place?.startsWith(f.file + (f.sheet ? '!' : ':')));

/** The name of a new item and the source file that it goes to. */
export class Placement {
  /** @type {SourceFile[]} */
  #files = [];
  /** The file that the user chose, or that the original of a copy is in. */
  #chosen = '';
  #select = h('select', { id: 'field:file', 'data-key': '$file', onchange: () => this.#choose() });
  #fileRow = h(
    'div',
    { class: 'field', hidden: !registry.built },
    h('label', { for: 'field:file' }, 'File'),
    h('div', { class: 'value' }, this.#select),
  );
  /** The form's row in which a name is typed. @type {HTMLElement | undefined} */
  #nameRow;
  /** Takes the place of that row if the item's fields make its name. */
  #madeNameRow = h('div', { class: 'field made-name', hidden: true });

  /** @param {import('./session.js').Session} session @param {Details} [original] */
  constructor(session, original, loading = sourceFiles()) {
    this.session = session;
    this.original = original;
    this.loading = loading.then(files => {
      this.#files = files;
      this.#chosen = files.find(f => holds(f, original))?.file ?? '';
      this.update();
    });
  }

  /** The layer that is to add the item, or ''. */
  get layer() {
    return saveTo ?? this.original?.added_by ?? '';
  }

  get #kind() {
    const { def, parent } = this.session.draft;
    return def.kind || parent?.kind || '';
  }

  /** The files that can take the item, the likeliest first. */
  get #offered() {
    const { name, template } = this.session.draft.def;
    /** @param {SourceFile} f */
    const rank = ({ kinds, kind, prefix = '', templates }) =>
      [templates, kinds[this.#kind] > 0, name.startsWith(prefix) ? prefix.length + 1 : 0, !kind, kinds[this.#kind]].map(
        n => Number(n ?? 0),
      );
    /** @param {SourceFile} a @param {SourceFile} b */
    const compare = (a, b) =>
      rank(b)
        .map((n, i) => n - rank(a)[i])
        .find(Boolean) ?? 0;
    return this.#files.filter(f => (f.layer ?? '') === this.layer && (template || !f.templates)).sort(compare);
  }

  /** @returns {SourceFile | undefined} */
  get #file() {
    return this.#offered.find(f => f.file === this.#chosen) ?? this.#offered[0];
  }

  get #key() {
    const file = this.#file;
    return file?.key && new CompositeKey(file, this.#files, this.#kind || (file.kind ?? ''));
  }

  get name() {
    const { def } = this.session.draft;
    return this.#key?.name(def) ?? def.name;
  }

  /** Puts a name that was typed into the fields of a composite key, or says why it cannot. */
  async takeName() {
    await this.loading;
    const { draft } = this.session;
    const key = this.#key;
    if (!key) return undefined;
    if (!this.#kind) draft.def.kind = this.#file?.kind;
    return key.fillParts(draft) ? undefined : `Give a name like ${key.name()}, or none. ${key.explanation}`;
  }

  /** Returns the form's rows for the name and the file. @param {HTMLElement} nameRow */
  rows(nameRow) {
    this.#nameRow = nameRow;
    this.update();
    return [nameRow, this.#madeNameRow, this.#fileRow];
  }

  update() {
    const key = this.#key;
    if (this.#nameRow) this.#nameRow.hidden = Boolean(key);
    this.#madeNameRow.hidden = !key;
    this.#fileRow.hidden = !registry.built || (Boolean(this.layer) && !this.#file);
    fill(
      this.#madeNameRow,
      key && [
        h('label', {}, 'Name'),
        h('div', {}, h('code', {}, this.name), ' ', h('span', { class: 'quiet' }, key.explanation)),
      ],
    );
    fill(
      this.#select,
      options(
        this.#offered.map(f => [f.file]),
        this.#file?.file ?? '',
      ),
    );
  }

  /** @returns {Problem[]} */
  problems() {
    const { def } = this.session.draft;
    const { name } = def;
    const fault = addingFault(this.layer);
    if (fault) return [{ message: fault }];
    const blanks = this.#key?.blanks(def);
    if (blanks) return blanks.map(keys => ({ path: pathText(keys), message: 'The name needs a value here.' }));
    const { file, prefix = '' } = this.#file ?? {};
    if (!name) return [{ path: '$name', message: 'The item needs a name.' }];
    return name.startsWith(prefix) ? [] : [{ path: '$name', message: `The names in ${file} start with ${prefix}` }];
  }

  /**
   * Returns the item that the new one is to follow in its file, and the kind that it has to state there.
   * A file with a kind of its own cannot leave that to a parent.
   */
  async resolve() {
    await this.loading;
    const file = this.#file;
    const last = file?.last_of[this.#kind] ?? file?.last;
    return {
      like: file && holds(file, this.original) ? this.original?.definition.name : last,
      kind: file?.kind ? this.#kind || file.kind : this.session.draft.def.kind,
    };
  }

  #choose() {
    this.#chosen = this.#select.value;
    this.session.failure = undefined;
    this.update();
    this.session.touch();
  }
}
