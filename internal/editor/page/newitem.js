// Starts a new item, or a copy of one.
import { addingFault, saveTo } from './aim.js';
import { get, itemPath } from './api.js';
import { CompositeKey } from './compositekey.js';
import { button, fill, h, labelled } from './dom.js';
import { clone, newMap } from './json.js';
import { dialog } from './messages.js';
import { among, parents, withPicker } from './picker.js';
import { holds, Placement, sourceFiles } from './placement.js';
import { param } from './route.js';
import { Session, sessions } from './session.js';
import { kindType, openKinds } from './state.js';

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
 * Returns the composite key that names a copy of an item, or else all new items of a kind, if there is one.
 * @param {SourceFile[]} files
 * @param {string} kind
 * @param {Details} [original]
 */
function keyFor(files, kind, original) {
  const home = files.find(f => holds(f, original));
  const homes = home ? [home] : files.filter(f => f.kinds[kind] > 0 && !f.templates);
  return homes.length > 0 && homes.every(f => f.key) ? new CompositeKey(homes[0], files, kind) : undefined;
}

/** Returns what stands for a new item in the address until its fields name it. @param {CompositeKey} key */
function standIn(key) {
  let name = key.name();
  for (let n = 2; sessions.has(name); n++) name = `${key.name()} ${n}`;
  return name;
}

/**
 * Returns an item as only the record that defines it has it.
 * @param {Details} item
 * @returns {Details}
 */
function withoutLayers(item) {
  const { $layers = [], ...own } = item.stated;
  const added = $layers.find(l => l.name === item.added_by);
  const { name, template } = own;
  const { kind, parent, more_parents: more = [], tags = [], labels = newMap(), fields = newMap() } = added ?? own;
  const changes = newMap();
  if (item.definition.changes?.['']) changes[''] = item.definition.changes[''];
  if (added && item.definition.changes?.[added.name]) changes[''] = item.definition.changes[added.name];
  const definition = { name, template, kind, parent, more_parents: more, tags, labels, fields, changes };
  return { ...item, definition, stated: added ? { ...own, $layers: [added] } : own, layers: undefined };
}

/**
 * Returns what an item's form shows, without the values that no two items can share, and a note that says so.
 * @param {Details} original
 */
function copyOf(original) {
  const others = original.layers?.filter(layer => layer !== original.added_by) ?? [];
  // Other layers cannot count on an item that the picked one adds.
  const alone = saveTo && saveTo !== original.added_by && others.length > 0 && withoutLayers(original);
  const { draft, item } = (!alone && sessions.get(original.definition.name)) || {};
  const def = clone(draft?.dirty ? draft.def : (alone || original).definition);
  const fields = kindType(def.kind ?? original.resolved.kind).fields ?? [];
  const left = fields.filter(f => f.unique && def.fields?.[f.name] !== undefined).map(f => f.name);
  for (const name of left) delete def.fields?.[name];
  const notes = [
    draft?.dirty && `The copy has your unsaved changes, which also stay in ${def.name}. `,
    alone && `The copy goes to ${saveTo}, without unsaved changes or what is said in ${others.join(', ')}. `,
    !alone && others.length > 0 && `It also gets what is said of ${def.name} in ${others.join(', ')}. `,
    left.length > 0 && `Left out, as no two items can share it: ${left.join(', ')}.`,
  ];
  return { def, from: alone || (draft?.dirty && item) || original, note: h('p', { class: 'quiet' }, notes) };
}

/**
 * Asks for the name of a new item. Its form then opens, since it may need values before it can be saved.
 * @param {Details} [original]
 */
export async function createItem(original) {
  const kinds = openKinds();
  const preset = (!kindType(param('kind')).single && param('kind')) || (kinds.length === 1 ? kinds[0] : '');
  const copy = original && copyOf(original);
  const files = sourceFiles();
  const findKey = async (/** @type {string} */ typedKind) =>
    keyFor(await files, original?.resolved.kind ?? typedKind.trim(), original);
  const name = h('input', {
    name: 'name',
    value: original && !(await findKey('')) ? await nameOfCopy(original.definition.name) : '',
    spellcheck: 'false',
  });
  const parent = withPicker(h('input', { name: 'parent', placeholder: 'none', spellcheck: 'false' }), parents);
  const kind = withPicker(h('input', { name: 'kind', value: preset, spellcheck: 'false' }), among(kinds));
  const problem = h('p', { class: 'problem', role: 'alert' }, addingFault(saveTo));
  const hint = h('p', { class: 'quiet', hidden: true });
  const showKey = async () => {
    const key = await findKey(kind.value);
    name.placeholder = key?.name() ?? '';
    hint.hidden = !key;
    fill(hint, key && `${key.explanation} You can leave it empty here.`);
  };
  for (const type of ['input', 'pick']) kind.addEventListener(type, showKey);
  parent.addEventListener('input', () => {
    if (kind.value === preset) kind.value = '';
    kind.placeholder = parent.value && 'that of the parent';
    showKey();
  });
  name.addEventListener('input', () => fill(problem, addingFault(saveTo)));
  const proceed = async () => {
    if (addingFault(saveTo)) return;
    const typed = name.value.trim();
    const key = typed ? undefined : await findKey(kind.value);
    const chosen = key ? standIn(key) : typed;
    const blank = { kind: kind.value.trim() || undefined, parent: parent.value.trim() || undefined, fields: newMap() };
    const session = new Session({ ...(copy?.def ?? blank), name: chosen });
    session.original = copy?.from;
    session.placement = new Placement(session, original, files);
    const fault = key ? undefined : ((await nameFault(chosen)) ?? (await session.placement.takeName()));
    if (!box.open) return;
    fill(problem, fault);
    if (fault) return name.focus();
    box.close();
    session.begin();
    dispatchEvent(new Event('itemwanted'));
  };
  const box = dialog(
    original ? `Duplicate ${original.definition.name}` : 'New item',
    [labelled('Name', name), hint, problem, copy?.note ?? [labelled('Parent', parent), labelled('Kind', kind)]],
    [button('Continue', proceed)],
  );
  name.select();
  showKey();
}
