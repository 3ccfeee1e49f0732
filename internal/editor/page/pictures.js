// The pictures of assets. They are fetched, since an <img> cannot send the token, and are kept as small canvases.
import { getFile } from './api.js';
import { h } from './dom.js';
import { epoch } from './state.js';

const side = 96;
const mostKept = 500;

/**
 * By type and path. small is undefined where there is no picture.
 * @type {Map<string, {epoch: number, small?: HTMLCanvasElement}>}
 */
const kept = new Map();

/** Pictures load one after another, which leaves the browser's few connections free for saving. */
let loading = Promise.resolve();

/** @param {string} type @param {string} path */
async function load(type, path) {
  const image = h('img', { src: URL.createObjectURL(await getFile('picture', { type, path })) });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const scale = side / Math.max(image.width, image.height);
  const small = h('canvas', { width: side, height: side });
  const pen = small.getContext('2d');
  const [width, height] = [image.width * scale, image.height * scale];
  if (pen) pen.imageSmoothingEnabled = scale < 1; // enlarged pixel art stays sharp
  pen?.drawImage(image, (side - width) / 2, (side - height) / 2, width, height);
  return small;
}

/**
 * Returns an asset's picture, which is hidden until it has come, and if there is none.
 * @param {string} type in the schema's notation
 * @param {string} path
 */
export function picture(type, path) {
  const canvas = h('canvas', { class: 'picture', width: side, height: side, role: 'img', 'aria-label': path });
  const key = JSON.stringify([type, path]);
  const isFresh = () => kept.get(key)?.epoch === epoch;
  const draw = () => {
    const small = kept.get(key)?.small;
    canvas.hidden = !small;
    canvas.getContext('2d')?.clearRect(0, 0, side, side);
    if (small) canvas.getContext('2d')?.drawImage(small, 0, 0);
  };
  const refresh = async () => {
    if (!canvas.isConnected) return; // it was scrolled past, or typed over
    if (!isFresh()) {
      const entry = { epoch, small: await load(type, path).catch(() => undefined) };
      kept.delete(key);
      kept.set(key, entry);
      if (kept.size > mostKept) kept.delete([...kept.keys()][0]);
    }
    draw();
  };
  draw();
  if (!isFresh()) loading = loading.then(refresh);
  return canvas;
}
