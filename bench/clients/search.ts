// See search_clients.go.
import { PackFile, PackSearch } from "./items";

declare const performance: { now(): number };
declare const console: { log(text: string): void };
declare function require(name: "fs"): { readFileSync(path: string): Uint8Array; readFileSync(path: string, encoding: "utf8"): string };

const fs = require("fs"), limit = 10;
const scores = new Int32Array(limit + 1), best = new Int32Array(limit + 1), above = new Int32Array(256), row = new Int32Array(256);

const prepare = (text: string) => [...text.toLowerCase()].slice(0, 254).map((c) => c.codePointAt(0)!);

// Fills best with the labels whose start, and then whose whole, is nearest to the query.
function levenshtein(query: number[], labels: number[][]): number {
  let count = 0, from = above, to = row;
  for (let n = 0; n < labels.length; n++) {
    const label = labels[n];
    for (let i = 0; i <= query.length; i++) from[i] = i;
    let prefix = query.length;
    for (let j = 0; j < label.length; j++) {
      const c = label[j], other = from;
      let diagonal = j, left = to[0] = j + 1;
      for (let i = 0; i < query.length; i++) {
        const up = from[i + 1];
        to[i + 1] = left = Math.min(query[i] === c ? diagonal : diagonal + 1, Math.min(up, left) + 1);
        diagonal = up;
      }
      from = to;
      to = other;
      if (j < query.length) prefix = left;
    }
    const score = prefix << 8 | from[query.length];
    let at = count;
    for (; at > 0 && scores[at - 1] > score; at--) {
      scores[at] = scores[at - 1];
      best[at] = best[at - 1];
    }
    scores[at] = score;
    best[at] = n;
    if (count < limit) count++;
  }
  return count;
}

function timed<T>(work: () => T): [T, number] {
  const start = performance.now();
  return [work(), (performance.now() - start) * 1e6];
}

const labels = fs.readFileSync("labels.txt", "utf8").split("\n"), prepared = labels.map(prepare);
const pack = new PackFile(fs.readFileSync("items.pack"));
const [search, build] = timed(() => new PackSearch(pack));
const lines = fs.readFileSync("keys.txt", "utf8").split("\n").map((text) => {
  const query = prepare(text);
  const [hits, own] = timed(() => search.find({ text, limit }));
  const [count, scan] = timed(() => levenshtein(query, prepared));
  return [own, scan, 0, hits.map((hit) => hit.item.name + "|").join(""), [...best.subarray(0, count)].map((n) => labels[n]).join("|")].join("\t");
});
console.log([build, ...lines].join("\n"));
