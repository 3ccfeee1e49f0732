// Answers the requests in a file, one line each: see readers_test.go. Where JavaScript has less than the
// notation, the answer is <a|b> for either, or <a~b> for a range.
import { hashName, PackException, PackFile, textIn } from "./items";
import type { PackItem } from "./items";
import { kinds, types } from "./show";
import type { Shape } from "./show";

declare const require: (name: "fs") => { readFileSync(path: string): Uint8Array };
declare const process: { argv: string[]; stdout: { write(text: string): void } };
declare const Buffer: { from(data: string | Uint8Array, encoding?: string): Uint8Array & { toString(encoding?: string): string } };

const hex = (text: string) => Buffer.from(text).toString("hex");
const float = (n: number) => "f" + new BigInt64Array(Float64Array.of(n).buffer)[0];
const joined = (parts: string[]) => parts.map((part) => part + ",").join("");

function showAny(v: unknown): string {
  if (v === null || v === undefined) return "-";
  if (typeof v === "string") return "'" + hex(v);
  if (typeof v === "number") return Number.isSafeInteger(v) ? `<${v}|${float(v)}>` : float(v);
  if (Array.isArray(v)) return `[${joined(v.map(showAny))}]`;
  if (typeof v === "object") return `{${joined(Object.entries(v as object).map(([key, e]) => `'${hex(key)}=${showAny(e)}`).sort())}}`;
  return String(typeof v === "bigint" ? v : Number(v));
}

// Each case also fails if the value is not of the type that is declared for it.
function show(place: number, v: any): string {
  const t: Shape = types[place]!;
  const of = (sort: string) => { if (typeof v !== sort) throw new Error(`${v} is no ${sort}`); return v; };
  const map = () => `{${joined(Object.keys(v).map((key) => `${types[t.key]!.sort.endsWith("int") ? key : show(t.key, key)}=${show(t.elem, v[key])}`).sort())}}`;
  if (v === null || v === undefined) return t.zero;
  switch (t.sort) {
    case "bool": return String(Number(of("boolean")));
    case "int": return String(of("number"));
    case "bigint": return String(of("bigint"));
    case "float": return float(of("number"));
    case "float32": return float(Math.fround(of("number")));
    case "string": return "'" + hex(of("string"));
    case "ref": return String(BigInt(of("string")));
    case "enum": return t.numbers[t.names.indexOf(v)]!;
    case "flags": return String(v.reduce((bits: bigint, name: string) => bits | BigInt(t.numbers[t.names.indexOf(name)]!), 0n));
    case "moment": return `<${BigInt(v.getTime()) * 1000n}~${BigInt(v.getTime()) * 1000n + 999n}>`;
    case "duration": {
      const ticks = BigInt(Math.trunc(of("number") * 1e4)), slack = 1n + (ticks < 0n ? -ticks : ticks) / 2n ** 51n;
      return `<${ticks - slack}~${ticks + slack}>`;
    }
    case "list": return `[${joined(v.map((e: unknown) => show(t.elem, e)))}]`;
    case "map": return map();
    case "text": return `${map()}'${hex(textIn(v, "pt-br-x"))}'${hex(inEach((lang) => textIn(v, lang)))}`;
    case "record": return `(${joined(t.names.map((name, i) => show(t.parts[i]!, v[name])))})`;
    case "union": return show(t.key, v[t.tag]) + show(t.parts[types[t.key]!.names.indexOf(v[t.tag])]!, v);
    default: return showAny(v);
  }
}

// Only the reader's own errors are answers. Any other ends the program.
function orError(prefix: string, answer: () => string): string {
  try {
    return answer();
  } catch (error) {
    if (error instanceof PackException) return prefix + error.message;
    throw error;
  }
}

function describe(item: PackItem | undefined): string {
  if (!item) return "absent";
  const price = item.fields["price"], whole = typeof price === "bigint" ? price < 2n ** 63n : Number.isSafeInteger(price);
  const typed = kinds.map(([read, place]) => orError(" ", () => {
    const fields = read(item);
    return fields ? ` '${hex(item.name)} ${BigInt(item.hash)} ${show(place, fields)}` : "";
  }));
  return [item.id ?? "-", hex(item.kind), hex(item.label("pt-br-x")), hex(inEach((lang) => item.label(lang))), Number(item.hasTag("melee")), item.tags.length,
    whole ? price : "-"].join(" ") + typed.join("");
}

const fs = require("fs");
let pack: PackFile | undefined;

function answer(request: string, bytes: Uint8Array): string {
  const argument = request === "P" || request === "U" ? "" : Buffer.from(bytes).toString();
  switch (request) {
    case "H": return `${BigInt(pack!.hash(argument))} ${BigInt(hashName(argument))}`;
    case "A": case "K": return pack?.all(request === "K" ? argument : undefined).map((item) => BigInt(item.hash) + " ").join("") ?? "";
    case "I": return describe(pack?.byId(Number.isSafeInteger(Number(argument)) ? Number(argument) : BigInt(argument)));
    case "N": return describe(pack?.lookup(argument));
  }
  const data = request === "F" || request === "V" ? fs.readFileSync(argument) : bytes;
  if (request === "P" || request === "F") pack = undefined;
  pack = request === "U" || request === "V" ? pack!.patched(data) : new PackFile(data);
  return [pack.count, pack.all().length, pack.dataVersion, Number(pack.matchesConstants)].join(" ");
}

const lines = Buffer.from(fs.readFileSync(process.argv[2]!)).toString().split("\n").slice(0, -1);
process.stdout.write(lines.map((line) => orError("error: ", () => answer(line[0]!, Buffer.from(line.slice(1), "hex"))) + "\n").join(""));

function inEach(text: (lang: string) => string): string { return ["ko", "zh", "zh_CN", "zh-TW", "ZH-hant-cn", "zh-Hans", "zh-twx"].map(text).join(""); }
