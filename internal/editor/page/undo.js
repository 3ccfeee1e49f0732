// The one stack of what was done in this tab, saved or not. Only jobs of the queue change it.
import { failureOf, send, statusOf } from './api.js';
import { button } from './dom.js';
import { dismissOffer, failureView, toast, toastError } from './messages.js';
import { enqueue } from './queue.js';
import { go, param } from './route.js';
import { reload } from './state.js';

/**
 * @typedef {object} Step
 * @property {string} what as in "Undid setting price of coal to 3"
 * @property {object} [owner] the form or block of cells that holds it while it is not saved
 * @property {() => unknown} undo
 * @property {() => unknown} redo
 * @property {boolean} [final] its last commit retired an item, so that going back is refused and is not offered
 */

/** @type {{undo: Step[], redo: Step[]}} */
const stacks = { undo: [], redo: [] };

const forGood = 'A migration has retired its name.';

/** The revisions that this tab made. @type {Set<number>} */
const own = new Set();

/** Skips the commits of this tab that follow a revision: one's own change is no conflict. @param {number} revision */
export function pastOwn(revision) {
  while (own.has(revision + 1)) revision++;
  return revision;
}

export const lastStep = () => stacks.undo.at(-1);

/** @param {Step} step */
export function record(step) {
  if (step !== lastStep()) stacks.undo.push(step);
  stacks.redo = [];
  dismissOffer();
}

/** Drops the steps that a commit has taken the place of. @param {object} owner */
export function forget(owner) {
  stacks.undo = stacks.undo.filter(step => step.owner !== owner);
  stacks.redo = stacks.redo.filter(step => step.owner !== owner);
}

/** Records an attempt that had no effect, so that undoing it does not hit an earlier change. @param {string} what */
export const recordNothing = what => record({ what: `${what}, which had changed nothing`, undo() {}, redo() {} });

/**
 * Brings the page in line with a commit. The event itemsrenamed has the new names by the old ones, which is all that
 * leads to a record whose composite key has changed.
 * @param {Outcome} outcome
 * @param {Map<string, string>} newNames
 */
async function follow(outcome, newNames) {
  if (outcome.committed) own.add(outcome.revision);
  if (newNames.size) dispatchEvent(new CustomEvent('itemsrenamed', { detail: newNames }));
  const open = param('item');
  const renamed = newNames.get(open) ?? outcome.changes.find(c => c.old_name === open)?.name;
  const removed = outcome.changes.some(c => c.op === 'removed' && c.name === open);
  if (renamed || removed) go({ item: renamed ?? outcome.name }, 'replace');
  await reload().catch(toastError);
}

/**
 * Records and announces a commit.
 * @param {Outcome} outcome
 * @param {string} what
 * @param {string} announcement
 * @param {(revision: number) => void} [reverted] is told of each commit that undoes or redoes it
 */
export function committed(outcome, what, announcement, reverted) {
  let { revision } = outcome;
  let newNames = new Map(Object.entries(outcome.renamed ?? {}));
  // To redo is to revert the undo.
  const revert = async () => {
    const next = await send('POST', `history/${revision}/revert`);
    if (next.committed) revision = next.revision;
    step.final = Boolean(next.retired);
    reverted?.(next.revision);
    if (next.committed) newNames = new Map([...newNames].map(([from, to]) => [to, from]));
    await follow(next, newNames);
  };
  const step = { what, undo: revert, redo: revert, final: Boolean(outcome.retired) };
  if (outcome.committed) {
    record(step);
    toast([announcement, step.final ? ` ${forGood}` : button('Undo', () => take('undo', step))]);
  } else {
    recordNothing(what);
    toast('Nothing changed.');
  }
  return follow(outcome, newNames);
}

/**
 * @param {'undo' | 'redo'} way
 * @param {Step} [meant] the step that a button stands for
 * @returns {Promise<void>}
 */
function take(way, meant) {
  const back = way === 'undo' ? 'redo' : 'undo';
  return enqueue(async () => {
    const step = stacks[way].at(-1);
    if (!step) return toast(`Nothing to ${way} in this tab. History has all changes.`);
    if (meant && step !== meant) return toast(`Something else was done since: ${step.what}.`);
    try {
      await step[way]();
      stacks[way].pop();
      stacks[back].push(step);
      const [done, offer] = way === 'undo' ? ['Undid', 'Redo'] : ['Redid', 'Undo'];
      toast([`${done} ${step.what}.`, step.final ? ` ${forGood}` : button(offer, () => take(back, step))]);
    } catch (error) {
      // A step that the data refuses would bar the way to all before it.
      if ([404, 409, 422].includes(statusOf(error))) stacks[way].pop();
      const failure = failureOf(error);
      toast(failureView({ ...failure, error: `Could not ${way} ${step.what}: ${failure.error}` }), 'bad', 12);
    }
  });
}

export const undo = () => take('undo');

export const redo = () => take('redo');
