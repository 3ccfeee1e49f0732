// The controls that switch a project's layers, and choose the one that edits are saved to.
import { chosenLayers, hasChoice, layerName, layersOn, layersText, saveTo, setSaveTo } from './aim.js';
import { failureOf, send } from './api.js';
import { button, count, fill, h, options } from './dom.js';
import { dialog, failureView, problemsView, toast } from './messages.js';
import { enqueue } from './queue.js';
import { registry, reload } from './state.js';
import { record } from './undo.js';

/** Those of the last build: of conflicts between layers, and of skipped changes. @type {Problem[]} */
let warnings = [];

/** @param {Problem[]} list */
export function setWarnings(list) {
  warnings = list;
  dispatchEvent(new Event('aimchange'));
}

/** Builds with other layers. It must be called from a job of the queue. @param {string} from @param {string} to */
async function build(from, to) {
  const body = { chosen: to.split(',').filter(Boolean) };
  /** @type {{total: number, warnings?: Problem[]}} */
  const result = await send('PUT', 'layers', { body, query: { layers: from } });
  setWarnings(result.warnings ?? []);
  await reload();
  return result.total;
}

/** Switches layers in a step that can be undone. @param {() => string} choose gives them, when it is the step's turn */
export const switchLayers = choose =>
  enqueue(async () => {
    const [from, to] = [chosenLayers(), choose()];
    const total = await build(from, to);
    record({ what: `switching to ${layersText(to)}`, undo: () => build(to, from), redo: () => build(from, to) });
    toast(`Switched to ${layersText(to)}: ${count(total, 'item')} changed.`);
  });

/** @param {string} name @param {(on: boolean) => void} toggle */
function layerRow(name, toggle) {
  const { declared = [], chosen = [] } = registry.layers ?? {};
  const on = layersOn().includes(name);
  const needs = declared.find(l => l.name === name)?.needs ?? [];
  const neededBy = declared.filter(l => layersOn().includes(l.name) && l.needs?.includes(name)).map(l => l.name);
  const box = h('input', {
    type: 'checkbox',
    checked: on,
    disabled: on && !chosen.includes(name),
    'data-key': `layer ${name}`,
    onchange: () => toggle(box.checked),
  });
  const notes = [needs.length && `needs ${needs.join(', ')}`, neededBy.length && `on for ${neededBy.join(', ')}`];
  return h('label', {}, box, name, h('small', {}, notes.filter(Boolean).join('; ')));
}

function showLayers() {
  const list = h('div', { class: 'layers' });
  const outcome = h('div', { role: 'status' });
  const advice = h('div');
  let switching = 0;
  const draw = () => {
    if (switching) return;
    fill(
      list,
      registry.layers?.declared.map(({ name }) => layerRow(name, on => toggle(name, on))),
    );
    fill(
      advice,
      layersOn().length > 1 && h('p', { class: 'quiet' }, `They apply in this order: ${layersOn().join(', ')}.`),
      warnings.length > 0 && [h('h3', {}, 'Conflicts and skipped changes'), warningsView()],
    );
  };
  /** @param {string} name @param {boolean} on */
  const toggle = async (name, on) => {
    const others = () => registry.layers?.chosen.filter(other => other !== name) ?? [];
    const choice = () => [...others(), ...(on ? [name] : [])].join(',');
    switching++;
    fill(outcome, h('p', { class: 'quiet' }, 'Building…'));
    const failure = await switchLayers(choice).then(() => undefined, failureOf);
    const error = `${name} stays ${on ? 'off' : 'on'}, and the data as it was: ${failure?.error}`;
    fill(outcome, failure && failureView({ ...failure, error }));
    switching--;
    draw();
  };
  const note = h('p', { class: 'quiet' }, 'Switching builds the registry, so everyone who reads it gets these layers.');
  const box = dialog('Layers', [note, list, outcome, advice]);
  const closed = new AbortController();
  box.addEventListener('close', () => closed.abort());
  for (const type of ['registrychange', 'aimchange']) addEventListener(type, draw, { signal: closed.signal });
  draw();
}

const warningsView = () => h('div', { class: 'notice warnings' }, problemsView(warnings));

/** No layer's name starts with a dot. */
const bySource = '.source';

function saveToChoice() {
  const gone = saveTo && !layersOn().includes(saveTo) ? [[saveTo, `${saveTo}, which is off`]] : [];
  const places = ['', ...layersOn()].map(layer => [layer, layerName(layer)]);
  const select = h(
    'select',
    { 'data-key': 'save to', onchange: () => setSaveTo(select.value === bySource ? undefined : select.value) },
    options([[bySource, 'where the value comes from'], ...places, ...gone], saveTo ?? bySource),
  );
  return h('label', { class: saveTo === undefined ? 'save-to' : 'save-to picked' }, 'Save to ', select);
}

/** Returns the controls for the top bar. A project may skip changes without having layers. @returns {Child} */
export function layerControls() {
  const text = `Layers: ${layersOn().join(', ') || 'none'}`;
  const showWarnings = () => dialog('Conflicts and skipped changes', warningsView());
  return [
    registry.layers &&
      (registry.read_only
        ? h('span', { class: 'badge layer', title: text }, text)
        : button(text, showLayers, { class: 'switch', title: text, 'data-key': 'layers' })),
    warnings.length > 0 &&
      button(count(warnings.length, 'warning'), showWarnings, { class: 'warns', 'data-key': 'warnings' }),
    hasChoice() && saveToChoice(),
  ];
}
