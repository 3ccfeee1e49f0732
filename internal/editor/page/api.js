// Calls the server.
import { parse, stringify } from './json.js';

export class ApiError extends Error {
  /** @param {number} status @param {Failure} failure */
  constructor(status, failure) {
    super(failure.error);
    this.status = status;
    this.failure = failure;
  }
}

/** @param {unknown} error @returns {Failure} */
export const failureOf = error => (error instanceof ApiError ? error.failure : { error: String(error) });

/** @param {unknown} error */
export const statusOf = error => (error instanceof ApiError ? error.status : 0);

/** The parameters for which empty text means something: the project's own files, and no layer. */
const mayBeEmpty = ['layer', 'layers'];

/** @param {Query} query */
export function encode(query) {
  const params = new URLSearchParams();
  for (const [name, v] of Object.entries(query)) {
    const values = [v].flat().filter(one => one || (one === '' && mayBeEmpty.includes(name)));
    for (const one of values) params.append(name, String(one));
  }
  return params.toString();
}

/** @param {string} path @param {Query} query @param {RequestInit & {headers?: Record<string, string>}} init */
async function request(path, query, init = {}) {
  const token = localStorage.getItem('token');
  const headers = { ...init.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(`api/v1/${path}?${encode(query)}`, { ...init, headers }).catch(() => {
    throw new ApiError(0, { error: 'the editor does not answer. Is "itemreg edit" still running?' });
  });
  if (!response.ok)
    throw new ApiError(
      response.status,
      await response
        .text()
        .then(parse)
        .catch(() => ({ error: response.statusText })),
    );
  return response;
}

/** @param {string} path @param {Query} [query] @returns {Promise<any>} */
export const get = async (path, query = {}) => parse(await (await request(path, query)).text());

/**
 * Is {@link get} for a long answer that needs no number exact.
 * @param {string} path
 * @param {Query} query
 * @returns {Promise<any>}
 */
export const getPlain = async (path, query) => (await request(path, query)).json();

/** @param {string} path @param {Query} query */
export const getFile = async (path, query) => (await request(path, query)).blob();

/**
 * Asks for the rows of items, in batches whose addresses are short enough.
 * @param {string[]} names
 * @param {Query} query
 */
export async function getRows(names, query) {
  const longestAddress = 30_000;
  const mostNames = 1000;
  /** @type {RowList[]} */
  const lists = [];
  for (let next = 0; next < names.length;) {
    const name = [];
    for (let size = 0; size < longestAddress && name.length < mostNames && next < names.length; next++) {
      size += encode({ name: names[next] }).length;
      name.push(names[next]);
    }
    lists.push(await get('rows', { ...query, name }));
  }
  return lists;
}

/**
 * @param {string} method
 * @param {string} path
 * @param {{body?: unknown, query?: Query, headers?: Record<string, string>}} [more]
 * @returns {Promise<Outcome>}
 */
export async function send(method, path, { body, query, headers } = {}) {
  const init = {
    method,
    headers: { 'Content-Type': 'application/json', ...headers },
    body: stringify(body) || undefined,
  };
  return parse(await (await request(path, { author: localStorage.getItem('author') ?? '', ...query }, init)).text());
}

/** @param {string} name */
export const itemPath = name => `items/${encodeURIComponent(name)}`;

/**
 * Passes on the server's events, and why it is out of reach. A hidden tab
 * hangs up, because a browser has only six connections for all tabs.
 * @param {(notice: Notice) => void} tell
 * @param {(error: unknown) => void} lost
 */
export async function listen(tell, lost) {
  let hangUp = new AbortController();
  document.addEventListener('visibilitychange', () => document.hidden && hangUp.abort());
  for (;;) {
    if (document.hidden) await new Promise(wake => document.addEventListener('visibilitychange', wake, { once: true }));
    hangUp = new AbortController();
    const error = await readEvents(hangUp.signal, tell).catch(caught => caught);
    if (hangUp.signal.aborted) continue;
    lost(error);
    await new Promise(wake => setTimeout(wake, 1000));
  }
}

/** EventSource cannot send a token, hence this. @param {AbortSignal} signal @param {(notice: Notice) => void} tell */
async function readEvents(signal, tell) {
  const reader = (await request('events', {}, { signal, cache: 'no-store' })).body
    ?.pipeThrough(new TextDecoderStream())
    .getReader();
  for (let rest = ''; reader;) {
    const { value, done } = await reader.read();
    if (done) return;
    const lines = (rest + value).split('\n');
    rest = lines.pop() ?? '';
    for (const line of lines) if (line.startsWith('data:')) tell(parse(line.slice(5)));
  }
}
