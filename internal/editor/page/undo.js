// The one stack of what was done in this tab, saved or not. Only jobs of the queue change it.
import { chosenLayers, savedText } from './aim.js';
import { ApiError, failureOf, send, statusOf } from './api.js';
import { button, h } from './dom.js';
import { dialog, dismissOffer, failureView, problemsView, sideEffects, toast, toastError } from './messages.js';
import { enqueue } from './queue.js';
import { go, param } from './route.js';
import { reload } from './state.js';

/**
 * @typedef {object} Step
 * @property {string} what as in "Undid setting price of coal to 3"
 * @property {object} [owner] the form or block of cells that holds it while it is not saved
 * @property {() => unknown} undo
 * @property {() => unknown} redo
 * @property {boolean} [empty] it is an attempt that had no effect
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
  if (lastStep()?.empty) stacks.undo.pop();
  if (step !== lastStep()) stacks.undo.push(step);
  if (!step.empty) stacks.redo = [];
  dismissOffer();
}

/** Drops the steps that a commit has taken the place of. @param {object} owner */
export function forget(owner) {
  stacks.undo = stacks.undo.filter(step => step.owner !== owner);
  stacks.redo = stacks.redo.filter(step => step.owner !== owner);
}

/**
 * Records an attempt that had no effect, so that undoing it does not hit an earlier change. The next step replaces it.
 * @param {string} what
 */
export const recordNothing = what =>
  record({ what: `${what}, which had changed nothing`, empty: true, undo() {}, redo() {} });

/**
 * Brings the page in line with a commit. The event itemsrenamed has the new names by the old ones, which is all that
 * leads to a record whose composite key has changed.
 * @param {Outcome} outcome
 * @param {Map<string, string>} newNames
 */
async function follow(outcome, newNames) {
  if (outcome.committed) own.add(outcome.revision);
  if (outcome.committed && outcome.warnings) dialog('Saved, with warnings', problemsView(outcome.warnings));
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
  const layers = chosenLayers();
  let newNames = new Map(Object.entries(outcome.renamed ?? {}));
  // To redo is to revert the undo.
  const revert = async () => {
    const next = await send('POST', `history/${revision}/revert`, { query: { layers } });
    if (!next.committed) throw new ApiError(409, { error: 'later changes have left nothing of it' });
    revision = next.revision;
    step.final = Boolean(next.retired);
    reverted?.(next.revision);
    newNames = new Map([...newNames].map(([from, to]) => [to, from]));
    await follow(next, newNames);
  };
  const step = { what, undo: revert, redo: revert, final: Boolean(outcome.retired) };
  if (outcome.committed) {
    record(step);
    const offer = step.final ? ` ${forGood}` : button('Undo', () => take('undo', step));
    toast([announcement, savedText(outcome), sideEffects(outcome), offer]);
  } else {
    recordNothing(what);
    toast(`Nothing changed.${sideEffects(outcome)}`);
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
    if (document.querySelector('dialog.barred[open]')) return; // the key was pressed again before the refusal came
    if (way === 'redo' && lastStep()?.empty) stacks.undo.pop();
    const step = stacks[way].at(-1);
    if (!step) return toast(`Nothing to ${way} in this tab. History has all changes.`);
    if (meant && step !== meant) return toast(`Something else was done since: ${step.what}.`);
    try {
      await step[way]();
      stacks[way].pop();
      if (step.empty) return toast(`Undid ${step.what}.`);
      stacks[back].push(step);
      const [done, offer] = way === 'undo' ? ['Undid', 'Redo'] : ['Redid', 'Undo'];
      toast([`${done} ${step.what}.`, step.final ? ` ${forGood}` : button(offer, () => take(back, step))]);
    } catch (error) {
      const failure = failureOf(error);
      const why = failureView({ ...failure, error: `Could not ${way} ${step.what}: ${failure.error}` });
      if ([404, 409, 422].includes(statusOf(error))) offerToSkip(way, step, why);
      else toast(why, 'bad', 12);
    }
  });
}

/**
 * A step that the data refuses bars the way to all before it, until the user chooses to pass over it.
 * @param {'undo' | 'redo'} way
 * @param {Step} step
 * @param {Child} why
 */
function offerToSkip(way, step, why) {
  const next = stacks[way].at(-2);
  const skip = () => {
    box.close();
    enqueue(() => (stacks[way] = stacks[way].filter(other => other !== step)));
  };
  const note = h(
    'p',
    {},
    next ? `If you skip this step, the next to ${way} is ${next.what}.` : 'Nothing else is left.',
  );
  const box = dialog(`Cannot ${way} this`, [why, note], [button('Skip this step', skip)]);
  box.classList.add('barred');
}

export const undo = () => take('undo');

export const redo = () => take('redo');
