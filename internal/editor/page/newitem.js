// Starts a new item, and lets its name and file be chosen until it is saved.
import { get, itemPath } from './api.js';
import { button, fill, h, labelled, options } from './dom.js';
import { clone, newMap } from './json.js';
import { dialog, toastError } from './messages.js';
import { among, parents, withPicker } from './picker.js';
import { param } from './route.js';
import { Session, sessions } from './session.js';
import { kindType, openKinds, registry } from './state.js';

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

  /** @param {Session} session @param {Details} [original] */
  constructor(session, original) {
    this.session = session;
    this.original = original;
    this.loading = get('files').then((/** @type {{files: SourceFile[]}} */ { files }) => {
      this.#files = files;
      this.#chosen = files.find(f => this.#holdsOriginal(f))?.file ?? '';
      this.update();
    }, toastError);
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
    return this.#files.filter(f => template || !f.templates).sort(compare);
  }

  /** @returns {SourceFile | undefined} */
  get #file() {
    return this.#offered.find(f => f.file === this.#chosen) ?? this.#offered[0];
  }

  /** Returns the form's row for the file. */
  row() {
    this.update();
    return this.#fileRow;
  }

  update() {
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
    const { name } = this.session.draft.def;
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
      like: file && this.#holdsOriginal(file) ? this.original?.definition.name : last,
      kind: file?.kind ? this.#kind || file.kind : this.session.draft.def.kind,
    };
  }

  /** @param {SourceFile} f */
  #holdsOriginal(f) {
    return Boolean(this.original?.place?.startsWith(`${f.file}:`));
  }

  #choose() {
    this.#chosen = this.#select.value;
    this.session.failure = undefined;
    this.session.touch();
  }
}

/** Says why a new item cannot have a name, if so. @param {string} name */
async function nameFault(name) {
  if (!name) return 'The item needs a name.';
  if (sessions.get(name)?.unsaved) return `${name} is open with unsaved changes. Choose another name.`;
  const taken = await get(itemPath(name)).catch(() => undefined);
  return taken && `The name ${name} is taken.`;
}

/** @param {string} name */
async function nameOfCopy(name) {
  let copy = `${name}_copy`;
  for (let n = 2; await nameFault(copy); n++) copy = `${name}_copy${n}`;
  return copy;
}

/**
 * Returns what an item's form shows, without the values that no two items can share, and a note that says so.
 * @param {Details} original
 */
function copyOf(original) {
  const draft = sessions.get(original.definition.name)?.draft;
  const def = clone(draft?.dirty ? draft.def : original.definition);
  const fields = kindType(def.kind ?? original.resolved.kind).fields ?? [];
  const left = fields.filter(f => f.unique && def.fields?.[f.name] !== undefined).map(f => f.name);
  for (const name of left) delete def.fields?.[name];
  const notes = [
    draft?.dirty && `The copy has your unsaved changes, which also stay in ${def.name}. `,
    left.length > 0 && `Left out, as no two items can share it: ${left.join(', ')}.`,
  ];
  return { def, note: h('p', { class: 'quiet' }, notes) };
}

/**
 * Asks for the name of a new item. Its form then opens, since it may need values before it can be saved.
 * @param {Details} [original]
 */
export async function createItem(original) {
  const kinds = openKinds();
  const preset = (!kindType(param('kind')).single && param('kind')) || (kinds.length === 1 ? kinds[0] : '');
  const copy = original && copyOf(original);
  const name = h('input', {
    name: 'name',
    value: original && (await nameOfCopy(original.definition.name)),
    spellcheck: 'false',
  });
  const parent = withPicker(h('input', { name: 'parent', placeholder: 'none', spellcheck: 'false' }), parents);
  const kind = withPicker(h('input', { name: 'kind', value: preset, spellcheck: 'false' }), among(kinds));
  const problem = h('p', { class: 'problem', role: 'alert' });
  parent.addEventListener('input', () => {
    if (kind.value === preset) kind.value = '';
    kind.placeholder = parent.value && 'that of the parent';
  });
  name.addEventListener('input', () => fill(problem));
  const proceed = async () => {
    const chosen = name.value.trim();
    const fault = await nameFault(chosen);
    if (!box.open) return;
    fill(problem, fault);
    if (fault) return name.focus();
    const blank = { kind: kind.value.trim() || undefined, parent: parent.value.trim() || undefined, fields: newMap() };
    const session = new Session({ ...(copy?.def ?? blank), name: chosen });
    session.placement = new Placement(session, original);
    box.close();
    session.begin();
    dispatchEvent(new Event('itemwanted'));
  };
  const box = dialog(
    original ? `Duplicate ${original.definition.name}` : 'New item',
    [labelled('Name', name), problem, copy?.note ?? [labelled('Parent', parent), labelled('Kind', kind)]],
    [button('Continue', proceed)],
  );
  name.select();
}
