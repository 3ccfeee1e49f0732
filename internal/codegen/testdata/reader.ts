// Reads the pack of reader_items.json as a game would. Its arguments are that pack, a patch that renames the settings, and a pack with faults.
import { hashName, Items, PackException, PackFile, PackSearch, readBag, readGift, readGoods, readSettings, singleSettings } from "./items";

declare const process: { argv: string[] };
declare const console: { log(text: string): void };
declare function require(name: "fs"): { readFileSync(path: string): Uint8Array };
declare function require(name: "assert"): { deepStrictEqual(got: unknown, want: unknown): void; throws(run: () => unknown, error: object): void };

const { deepStrictEqual: same, throws } = require("assert");
const [bytes, patch, faulty] = process.argv.slice(2).map((path) => require("fs").readFileSync(path)) as [Uint8Array, Uint8Array, Uint8Array];
const pack = new PackFile(bytes), road = pack.lookup("STRASSE")!, goods = readGoods(road)!;

// Each field has the type that it is declared with.
const typed: [number, bigint | undefined, bigint | undefined, number | undefined, Date | undefined, number | undefined] =
  [goods.price, goods.serial, goods.debt, goods.weight, goods.from, goods.lasts];
same(typed, [4294967295, 18446744073709551615n, -9007199254740993n, 0.1, new Date(-1), -60001.5]);
// @ts-expect-error: a gift need not have it
export const stock: number = goods.stock;
// @ts-expect-error: a name is no hash
throws(() => pack.get("card"), { name: "TypeError", message: /use lookup for a name/ });

// Integers are exact, with or without a schema.
const extra = road.fields["extra"] as { edges: unknown };
same(extra.edges, [9007199254740991, 9007199254740992n, -9007199254740991, -9007199254740992n, -0]);
same([road.id, pack.lookup("card")?.id, pack.lookup("sack")?.id, pack.lookup("rules")?.id], [-(2n ** 63n), 9007199254740993n, -4294967297, undefined]);
same([-(2n ** 63n), 9007199254740993n, -4294967297, -4294967297n, 2n ** 63n, 2 ** 53, -4294967296.5, NaN].map((id) => pack.byId(id)?.name),
  ["Straße", "card", "sack", "sack", undefined, undefined, undefined, undefined]);

// Text stays text, and no key is taken for a part of JavaScript.
const gift = readGift(pack.get(goods.next))!;
same([goods.note, road.label("fr"), road.label("de-AT"), road.tags.sort()], ["\ufeff\u0000", "\ufeffRoad", "<b>🗡", ["__proto__", "\ufefftag"]]);
same([Object.entries(goods.counts!), goods.counts!["toString"], road.labels["constructor"]], [[["__proto__", 1], ["constructor", null]], undefined, undefined]);
same([gift["__proto__"], gift.toString, "note" in gift], [7, undefined, false]);
for (const map of [extra, goods.extra, readBag(pack.lookup("sack")), pack.lookup("sack")?.fields]) {
  same([Object.keys(map as object).includes("__proto__"), "polluted" in (map as object), "polluted" in {}], [true, false, false]);
}

// Kinds, names and hashes.
same(readGoods(pack.get(Items.Card)), { id: 9007199254740993n, price: 1 });
same([readGift(road), readGoods(pack.lookup("nothing")), pack.get(gift.next)], [undefined, undefined, undefined]);
same([hashName("CARD"), goods.next, road.fields["next"]], [Items.Card, Items.Card, Items.Card]);
same([pack.all("goods").map((item) => item.name), pack.lookup("old_name")?.oldNames, road.oldNames], [["Straße"], ["old_name"], []]);
same(JSON.parse(JSON.stringify(pack.get(Items.Rules))), { name: "rules", hash: Items.Rules, kind: "settings", tags: [], labels: {}, fields: { level: 60 } });

// A patch leaves the open pack as it is.
const patched = pack.patched(patch);
same([singleSettings(pack), singleSettings(patched)], [{ level: 60 }, { level: 70 }]);
throws(() => patched.patched(patch), { name: "PackException", wrongBase: true });
throws(() => pack.patched(patch.subarray(0, -1)), { name: "PackException", wrongBase: false });

// The bytes may be an ArrayBuffer, or lie anywhere in one.
const padded = new Uint8Array(bytes.length + 5);
padded.set(bytes, 3);
same([new PackFile(padded.subarray(3, -2)).count, new PackFile(bytes.buffer.slice(bytes.byteOffset, bytes.byteOffset + bytes.length) as ArrayBuffer).count], [4, 4]);
throws(() => new PackFile("items.pack" as never), { name: "TypeError", message: /pass a Uint8Array/ });
throws(() => new PackFile(new ArrayBuffer(0)), PackException);

// A download that went wrong is called what it is.
const bytesOf = (text: string) => Uint8Array.from(text, (c) => c.charCodeAt(0));
for (const [text, message] of [["", /it is empty/], ["\xef\xbb\xbf\n<!DOCTYPE html>\xe2", /a web page/], ["Not Found", /a web page/], ["PK\x03\x04", /make one/]] as const) {
  throws(() => new PackFile(bytesOf(text)), { message });
  throws(() => pack.patched(bytesOf(text)), { message, wrongBase: false });
}
throws(() => pack.patched(bytes), { message: /^not a patch but a pack/ });

// A string is a query.
const search = new PackSearch(pack);
same([search.find("sack").map((hit) => hit.item.name), search.highlight("sa", "a sack")], [["sack"], [{ start: 2, end: 4 }]]);

// A type never promises what the pack lacks.
const other = new PackFile(faulty);
throws(() => readSettings(other.lookup("empty")), { message: "item empty: field level is missing: generate the code again" });
same(JSON.stringify(readGoods(other.lookup("deep"))).split("then").length, 63);

console.log("ok");
