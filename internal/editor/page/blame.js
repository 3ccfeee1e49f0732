// Finds which cells of a refused save are at fault, and says why.
import { sentence } from './dom.js';
import { brief } from './json.js';
import { placeText, problemText } from './messages.js';

/** @typedef {import('./celledits.js').CellEdit} CellEdit */

/**
 * Returns the cells that a problem is about, as closely as it says.
 * @param {Problem} problem
 * @param {CellEdit[]} cells
 */
function culprits({ item, path = '', message }, cells) {
  /** @param {string} text */
  const steps = text =>
    `${text
      .replace(/^\$|^fields\./, '')
      .replace(/^labels\./, 'label.')
      .replaceAll('[', '.')}.`;
  const words = message.split(/[^\p{L}\p{N}_]+/u);
  /** @type {((cell: CellEdit) => boolean)[]} */
  const clues = [
    cell => cell.name === item,
    cell => steps(path).startsWith(steps(cell.path)) || steps(cell.path).startsWith(steps(path)),
    cell => words.includes(steps(cell.path).split('.')[0]), // a rule names the fields that it compares
  ];
  return clues.reduce((left, fits) => (left.some(fits) ? left.filter(fits) : left), cells);
}

/** Gives each cell its problem, if any. @param {CellEdit[]} cells @param {Failure} failure */
export function blame(cells, { conflicts = [], problems = [], error }) {
  for (const cell of cells) {
    cell.clashes = conflicts.some(({ item, path }) => item === cell.name && path === cell.path);
    if (cell.locked) cell.problem = `Read-only. ${cell.locked}`;
  }
  for (const { item, path, now } of conflicts) {
    const cell = cells.find(one => one.name === item && one.path === path);
    if (cell)
      cell.problem = `Someone else changed this to ${brief(now) || 'nothing'}. Yours is ${cell.text || 'nothing'}.`;
  }
  for (const problem of problems) {
    for (const cell of culprits(problem, cells)) {
      const where = problem.item === cell.name ? problem.path !== cell.path && problem.path : problem.item;
      const text = [where || (!problem.item && placeText(problem)), sentence(problemText(problem))];
      cell.problem ??= text.filter(Boolean).join(': ');
    }
  }
  if (!cells.some(cell => cell.problem)) for (const cell of cells) cell.problem = sentence(error);
}
