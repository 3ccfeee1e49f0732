// Announces this tab's commits, and takes them back.
import { send } from './api.js';
import { button } from './dom.js';
import { toast, toastError } from './messages.js';
import { go, param } from './route.js';
import { reload } from './state.js';

/** Revisions to undo. To redo is to undo an undo. @type {{done: number[], undone: number[]}} */
const stacks = { done: [], undone: [] };

/** @param {Outcome} outcome */
async function follow(outcome) {
  const renamed = outcome.changes.find(c => c.old_name === param('item'));
  if (renamed) go({ item: renamed.name }, 'replace');
  await reload().catch(toastError);
}

/** @param {Outcome} outcome @param {string} text */
export function committed(outcome, text) {
  if (outcome.committed) {
    stacks.done.push(outcome.revision);
    stacks.undone = [];
  }
  toast(outcome.committed ? [text, button('Undo', undo)] : 'Nothing changed.');
  return follow(outcome);
}

/** @param {number[]} from @param {number[]} to @param {Child} done @param {string} none */
async function step(from, to, done, none) {
  const revision = from.pop();
  if (!revision) return toast(none);
  try {
    const outcome = await send('POST', `history/${revision}/revert`);
    if (outcome.committed) to.push(outcome.revision);
    toast(done);
    await follow(outcome);
  } catch (error) {
    from.push(revision);
    toastError(error);
  }
}

/** @returns {Promise<void>} */
export const undo = () => step(stacks.done, stacks.undone, ['Undone.', button('Redo', redo)], 'Nothing to undo in this tab. History has all changes.');

/** @returns {Promise<void>} */
export const redo = () => step(stacks.undone, stacks.done, ['Redone.', button('Undo', undo)], 'Nothing to redo.');
