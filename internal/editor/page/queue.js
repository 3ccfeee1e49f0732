// The one queue of saves, undos and searches. Each starts when the one before it has ended,
// so they take effect in the order in which they were asked for, however slow the server is.

/** @type {(() => Promise<void>)[]} */
const jobs = [];
let running = false;

/** Where the next job goes while {@link inPlace} runs an action. @type {number | undefined} */
let place;

async function drain() {
  running = true;
  document.body.classList.add('busy');
  for (let job = jobs.shift(); job; job = jobs.shift()) await job();
  document.body.classList.remove('busy');
  running = false;
}

/**
 * Runs a job in its turn. A job must not wait for another one.
 * @template T
 * @param {() => T | Promise<T>} job
 * @returns {Promise<T>}
 */
export function enqueue(job) {
  return new Promise((resolve, reject) => {
    const run = () => Promise.resolve().then(job).then(resolve, reject);
    jobs.splice(place === undefined ? jobs.length : place++, 0, run);
    if (!running) drain();
  });
}

/**
 * Runs, from a job, an action that had to wait. What it queues goes ahead of all that was asked for since.
 * @param {() => void} action
 */
export function inPlace(action) {
  place = 0;
  try {
    action();
  } finally {
    place = undefined;
  }
}
