// Answers the requests that search_test.go writes.
import { PackFile, PackSearch, type SearchQuery } from "./items";

declare const process: { argv: string[] };
declare const console: { log(text: string): void };
declare function require(name: "fs"): { readFileSync(path: string): Uint8Array; readFileSync(path: string, encoding: "utf8"): string };

const fs = require("fs");
const text = (hex: string) => hex.replace(/..../g, (unit) => String.fromCharCode(parseInt(unit, 16)));
const texts = (list: string | undefined) => list ? list.split(",").slice(1).map(text) : undefined;

let search: PackSearch;
console.log(fs.readFileSync(process.argv[2]!, "utf8").split("\n").slice(0, -1).map((line) => {
  const f = line.split("\t");
  if (f[0] === "open") {
    search = new PackSearch(f.slice(2).reduce((pack, path) => pack.patched(fs.readFileSync(path)), new PackFile(fs.readFileSync(f[1]!))));
    return "";
  }
  const query: SearchQuery = {
    text: f[1] ? text(f[1]) : undefined, lang: f[2] || undefined,
    tags: texts(f[3]), withoutTags: texts(f[4]), kinds: texts(f[5]), offset: Number(f[6]) || undefined, limit: Number(f[7]) || undefined,
  };
  return search.find(query).map((hit) =>
    `${hit.item.name} ${hit.text.length} ${hit.lang} ${hit.partial}${search.highlight(query, hit.text).map((r) => ` ${r.start}-${r.end}`).join("")}; `).join("");
}).join("\n"));
