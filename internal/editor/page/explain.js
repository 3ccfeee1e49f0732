// Shows the files, lines, layers and parents that made an item's values.
import { failureOf, get, itemPath } from './api.js';
import { button, fill, h } from './dom.js';
import { brief } from './json.js';
import { dialog, failureView, placeText } from './messages.js';
import { itemLink } from './route.js';

/** @type {Record<string, string | undefined>} */
const symbols = { multiply: '×', add: '+', set: 'set to' };

/** @param {ExplainedStep} step */
function action({ op, operand, formula }) {
  if (formula) return `computed as ${formula}`;
  const text = `${symbols[op] ?? op} ${brief(operand)}`;
  return text.replace('+ -', '− ');
}

/** @param {string} layer */
export const layerBadge = layer => h('span', { class: 'badge layer' }, layer);

/** @param {string} name the item that is explained @param {ExplainedStep} step */
const stepRow = (name, step) =>
  h(
    'tr',
    { class: (step.overridden || step.skipped) && 'void' },
    h('td', {}, action(step)),
    h('td', {}, step.skipped ? h('small', {}, `skipped: ${step.skipped}`) : h('span', {}, brief(step.value))),
    h(
      'td',
      {},
      step.item ? step.item !== name && ['from ', itemLink(step.item), ' '] : 'the schema',
      step.layer && layerBadge(step.layer),
    ),
    h('td', {}, step.place && h('code', {}, placeText(step.place))),
  );

/** Reports whether a value is at a path of the table or the form, lies in it or holds it. @param {string} path */
function concerning(path) {
  const asked = path
    .replace(/^(kind|parent|tags)$/, '$$$1')
    .replace(/^\$more_parents.*/, '$$parent')
    .replace(/^label\./, '$$labels.')
    .replace(/^fields\./, '');
  /** @param {string} outer @param {string} inner */
  const holds = (outer, inner) => `${inner}.`.replaceAll('[', '.').startsWith(`${outer}.`.replaceAll('[', '.'));
  return (/** @type {ExplainedValue} */ v) => [v.path, v.at].some(at => at && (holds(at, asked) || holds(asked, at)));
}

/** @param {Explanation} explanation @param {ExplainedValue[]} values */
const explanationView = ({ name, notes = [], set_aside: setAside = [] }, values) => [
  notes.map(note => h('p', { class: 'notice' }, note)),
  setAside.map(({ item, by, place }) =>
    h('p', { class: 'quiet' }, `The layer ${by} replaces ${item}, so ${placeText(place)} does not count.`),
  ),
  !values.length && h('p', { class: 'quiet' }, 'Nothing gives this value.'),
  h(
    'table',
    { class: 'diff steps' },
    values.map(v => [
      h(
        'tr',
        {},
        h('th', { colspan: 4 }, `${v.path.replace(/^\$/, '')}: `, 'value' in v ? brief(v.value) : h('i', {}, 'none')),
      ),
      v.steps.map(step => stepRow(name, step)),
    ]),
  ),
];

/** Explains an item as it is saved. @param {string} name @param {string} [path] of one value */
export async function explain(name, path) {
  const body = h('div', {}, h('p', { class: 'quiet' }, 'Loading…'));
  dialog(`Where the values of ${name} come from`, body).classList.add('wide');
  try {
    /** @type {Explanation} */
    const whole = await get(`${itemPath(name)}/explanation`);
    const showAll = () => fill(body, explanationView(whole, whole.values));
    if (!path || path === 'name') return showAll();
    fill(body, explanationView(whole, whole.values.filter(concerning(path))), button('Show all values', showAll));
  } catch (error) {
    fill(body, failureView(failureOf(error)));
  }
}
