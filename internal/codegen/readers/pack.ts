/** An item of a pack. Each property is decoded when it is read, so keep what you use often. */
export interface PackItem {
  /** The hash of the item's current name. */
  readonly hash: StringHash;
  /** The name, or the hash if the pack has no names. */
  readonly name: string;
  /** The names that the item had before, or their hashes if the pack has no names. */
  readonly oldNames: string[];
  /** The kind, or "". */
  readonly kind: string;
  /** The game's numeric id: a number wherever that is exact. */
  readonly id: number | bigint | undefined;
  readonly tags: string[];
  /** The display names, by language. */
  readonly labels: { [language: string]: string | undefined };
  /** The fields, read with no schema. */
  readonly fields: { [field: string]: PackValue | undefined };
  hasTag(tag: string): boolean;
  /** The display name. It falls back from "pt-BR" to "pt", to "en", to the first label, and from "zh-CN" to "zh-Hans". With no label it is "". */
  label(language: string): string;
}

const namePart = 1, kindPart = 2, fieldsPart = 3, tagsPart = 4, labelsPart = 5, extraPart = 6;
const fingerprintPart = 2, idPart = 3, oldNamesPart = 4;
const hiddenFlags = 3, hasIdFlag = 16;
const headerSize = 16, footerSize = 8, pilotSize = 8, slotSize = 12, entryHeadSize = 16;
const gone = 1; // in an overlay's index, in place of an offset

// The bytes of a file, and their order.
class Bytes {
  readonly bytes: Uint8Array;
  readonly view: DataView;
  readonly little: boolean;

  constructor(data: Uint8Array | ArrayBuffer) {
    if (typeof data?.byteLength !== "number") throw new TypeError("a pack or patch is given as its bytes: pass a Uint8Array or an ArrayBuffer");
    this.bytes = ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) : new Uint8Array(data);
    this.view = new DataView(this.bytes.buffer, this.bytes.byteOffset, this.bytes.length);
    this.little = this.bytes[5] === 76;
  }

  // The callers have checked that the bytes are there.
  size(at: number): number { return this.view.getUint32(at, this.little); }
  word(at: number): Word { return new Word(this.size(this.little ? at + 4 : at), this.size(this.little ? at : at + 4)); }
  cursor(at: number, end: number): Cursor { return new Cursor(this.bytes, this.view, at, end); }
  has(at: number, magic: string): boolean { return at + magic.length <= this.bytes.length && textAt(this.bytes, at, magic.length) === magic; }

  // The CRC-32 of the first n bytes. Each 256 entries of the table are for a byte that has one more after it.
  checksum(n: number): number {
    const table = new Int32Array(8 * 256), view = this.view;
    for (let i = 0; i < table.length; i++) table[i] = crcStep(i < 256 ? i : table[i - 256]!);
    let crc = -1, at = 0;
    for (; at + 8 <= n; at += 8) {
      const a = crc ^ view.getInt32(at, true), b = view.getInt32(at + 4, true);
      crc = table[1792 + (a & 255)]! ^ table[1536 + (a >>> 8 & 255)]! ^ table[1280 + (a >>> 16 & 255)]! ^ table[1024 + (a >>> 24)]! ^
        table[768 + (b & 255)]! ^ table[512 + (b >>> 8 & 255)]! ^ table[256 + (b >>> 16 & 255)]! ^ table[b >>> 24]!;
    }
    for (; at < n; at++) crc = crcStep(crc ^ view.getUint8(at));
    return ~crc >>> 0;
  }
}

class Entry implements PackItem {
  readonly file: Bytes;
  readonly at: number;
  readonly end: number;

  constructor(file: Bytes, at: number, end: number) {
    this.file = file;
    this.at = at;
    this.end = end;
  }

  get word(): Word { return this.file.word(this.at); }
  get hash(): StringHash { return this.word.hex(); }
  get name(): string { return this.part(namePart).text() || this.hash; }
  get kind(): string { return this.part(kindPart).text(); }
  get flags(): number { return this.part(0).bits().lo; }
  get id(): number | bigint | undefined { return this.flags & hasIdFlag ? this.extra(idPart)?.bits().integer(true) ?? 0 : undefined; }

  get oldNames(): string[] {
    const names: string[] = [], c = this.extra(oldNamesPart);
    for (let left = c?.atList() ? c.size() : 0; c && left > 0; left--) {
      const parts = c.list(3), hash = c.bits();
      names.push(c.skip(1).text() || hash.hex());
      c.skip(parts - 3);
    }
    return names;
  }

  get tags(): string[] {
    const tags: string[] = [], c = this.part(tagsPart).unwrap();
    for (let left = c ? c.list(0) : 0; c && left > 0; left--) tags.push(c.text());
    return tags;
  }

  get labels(): { [language: string]: string | undefined } {
    const labels: { [language: string]: string } = Object.create(null), c = this.part(labelsPart).unwrap();
    for (let left = !c ? 0 : c.atMap() ? c.size() : damaged(); c && left > 0; left--) labels[c.text()] = c.text();
    return labels;
  }

  get fields(): { [field: string]: PackValue | undefined } {
    return this.atFields().value() as { [field: string]: PackValue };
  }

  hasTag(tag: string): boolean { return this.tags.includes(tag); }

  label(language: string): string {
    const labels = this.labels;
    return labels[chooseLanguage(Object.keys(labels), language)] ?? "";
  }

  // Without this, JSON.stringify would write out the whole file.
  toJSON(): object { return { name: this.name, hash: this.hash, kind: this.kind, tags: this.tags, labels: this.labels, fields: this.fields }; }

  record(): Uint8Array { return this.file.bytes.subarray(this.at + entryHeadSize, this.end); }

  part(place: number): Cursor {
    const c = this.file.cursor(this.at + entryHeadSize, this.end);
    c.list(place + 1);
    return c.skip(place);
  }

  atFields(): Cursor {
    const c = this.part(fieldsPart).unwrap();
    return c?.atMap() ? c : damaged();
  }

  extra(place: number): Cursor | undefined {
    const c = this.part(extraPart).unwrap();
    c?.list(place + 1);
    return c?.skip(place);
  }

  // The XXH3 of the name that has this 32-bit hash, which may be an old one.
  fingerprintOf(hash: Word): Word | undefined {
    const c = this.extra(oldNamesPart);
    for (let left = c?.atList() ? c.size() : 0; c && left > 0; left--) {
      const parts = c.list(2);
      if (c.bits().is(hash)) return c.bits();
      c.skip(parts - 1);
    }
    return this.extra(fingerprintPart)?.bits();
  }
}

// A perfect hash from numbers to the offsets of entries.
class Index {
  readonly file: Bytes;
  readonly start: number;
  readonly pilots: number;
  readonly slots: number;
  readonly end: number;

  constructor(file: Bytes, start: number, countsAt: number) {
    this.file = file;
    this.start = start;
    this.pilots = file.size(countsAt);
    this.slots = file.size(countsAt + 4);
    this.end = start + this.pilots * pilotSize + this.slots * slotSize;
    if (this.slots === 0 || this.pilots === 0 || (this.pilots & this.pilots - 1) !== 0 || this.end > file.bytes.length) damaged();
  }

  // The offset of the number's entry, or zero.
  find(n: Word): number {
    const key = n.stir(30).times(0xbf58476d, 0x1ce4e5b9).stir(27).times(0x94d049bb, 0x133111eb).stir(31);
    const mixed = this.file.word(this.start + (key.lo & this.pilots - 1) * pilotSize).times(key.hi, key.lo);
    const place = product(mixed.hi, this.slots).plus(new Word(0, high32(mixed.lo, this.slots))).hi;
    const slot = this.start + this.pilots * pilotSize + place * slotSize;
    return this.file.word(slot).is(n) ? this.file.size(slot + 8) & 0x7fffffff : 0;
  }
}

const newerWriter = "was written by a newer itemreg: generate this reader again";

function tooNew(what: string): never {
  throw new PackException(`the ${what} ${newerWriter}`);
}

// Explains bytes with no known magic. Text is most often a server's error page.
function notA(what: string, bytes: Uint8Array): never {
  const isText = /^(\xef\xbb\xbf)?[\t-\r -~]*$/.test(String.fromCharCode(...bytes.subarray(0, headerSize)));
  const why = bytes.length === 0 ? "it is empty" : isText ? "it looks like a web page or other text, so check where it came from" : `make one with itemreg ${what}`;
  throw new PackException(`not a ${what}: ${why}`);
}

function varint(c: Cursor): number {
  for (let n = 0, scale = 1; scale < 2 ** 35; scale *= 128) {
    const byte = c.unsigned(1);
    n += (byte & 127) * scale;
    if (byte < 128) return n;
  }
  return damaged();
}

// A pack, or the overlay that a patch lays over one. An overlay is asked first, and its base for the rest.
class Layout {
  readonly file: Bytes;
  readonly algorithm: string;
  readonly hasher: (n: number) => Word;
  readonly folded: boolean;
  readonly stripped: boolean;
  readonly dataVersion: number | bigint;
  readonly hashes: Index;
  readonly ids: Index;
  readonly blobs = new Map<string, Cursor>();
  readonly blobBytes: Uint8Array;
  readonly end: number;
  base: Layout | undefined;

  // These are of the whole, with all that lies below.
  count: number;
  stamp: number[];
  held: number; // bytes

  constructor(file: Bytes) {
    const bytes = file.bytes, length = bytes.length;
    if (file.has(0, "IRPT")) throw new PackException("not a pack but a patch: give it to patched of the pack that it is for");
    if (!file.has(0, "IRPK")) notA("pack", bytes);
    if (length < headerSize + footerSize || bytes[4]! + bytes[6]! !== 255) damaged();
    if (bytes[4]! > 2) tooNew("pack");
    const metadata = file.size(12);
    if (bytes[4] === 0 || !file.little && bytes[5] !== 66 || bytes[7] !== 0 || file.size(8) !== length) damaged();
    if (file.size(length - 4) !== file.checksum(length - 4) || 2 * metadata > length - headerSize - footerSize) damaged();
    this.file = file;
    this.end = length - footerSize - metadata;
    this.stamp = [length, file.size(headerSize + metadata - 4), file.size(length - 4)];
    this.held = length;

    const c = file.cursor(headerSize, headerSize + metadata - 4);
    if (!file.has(c.pass(16), "IRAR")) damaged();
    if (bytes[headerSize + 4]! > 1 || c.unsigned(1) > 1) tooNew("pack");
    const text = (n: number) => textAt(bytes, c.pass(n), n);
    this.algorithm = text(varint(c));
    this.hasher = hasherOf(this.algorithm) ?? tooNew("pack");
    const at = c.pass(38);
    this.folded = bytes[at] === 0;
    this.stripped = bytes[at + 1] !== 0;
    this.dataVersion = file.word(at + 2).integer(true);
    this.count = file.size(at + 10);
    this.hashes = new Index(file, headerSize + metadata, at + 18);
    this.ids = new Index(file, this.hashes.end, at + 26);
    if (this.count > file.size(at + 14) || this.ids.end + file.size(at + 14) * entryHeadSize > this.end) damaged();
    this.blobBytes = bytes.subarray(c.at, c.end);
    for (let left = varint(c); left > 1; left--) this.blobs.set(text(varint(c)), file.cursor(c.pass(varint(c)), c.at));
  }

  layOver(base: Layout, stamp: number[]): void {
    if (this.algorithm !== base.algorithm || this.folded !== base.folded || this.stripped !== base.stripped) damaged();
    this.base = base;
    this.stamp = stamp;
    this.held += base.held;
    this.count += base.count;
    for (let slot = this.hashes.end - this.hashes.slots * slotSize; slot < this.hashes.end; slot += slotSize) {
      const hash = this.file.word(slot);
      if (this.file.size(slot + 8) !== 0 && base.find("hashes", hash)?.word.is(hash) && --this.count < 0) damaged();
    }
  }

  entry(at: number): Entry {
    const end = at >= this.ids.end && at + entryHeadSize <= this.end ? at + entryHeadSize + this.file.size(at + 8) : Infinity;
    return end <= this.end ? new Entry(this.file, at, end) : damaged();
  }

  find(index: "hashes" | "ids", n: Word): Entry | undefined {
    for (let layer: Layout | undefined = this; layer; layer = layer.base) {
      const at = layer[index].find(n);
      if (at !== 0) return at === gone && layer.base ? undefined : layer.entry(at);
    }
    return undefined;
  }

  // The items, by hash.
  items(): Entry[] {
    const items: Entry[] = [], above: Layout[] = [];
    for (let layer: Layout | undefined = this; layer; above.push(layer), layer = layer.base) {
      for (let at = layer.ids.end; at < layer.end; ) {
        const entry = layer.entry(at);
        if (!(entry.flags & hiddenFlags) && !above.some((overlay) => overlay.hashes.find(entry.word) !== 0)) items.push(entry);
        at = entry.end;
      }
    }
    return this.base ? items.sort((a, b) => a.word.compare(b.word)) : items; // which only has to merge sorted runs
  }
}

/** A file written by itemreg pack, with any patches to it. It never changes. */
export class PackFile {
  private readonly top: Layout;

  /** Uses the bytes in place, so they must not change again. Throws PackException if they are not a whole pack. */
  constructor(bytes: Uint8Array | ArrayBuffer) { this.top = new Layout(new Bytes(bytes)); }

  /** Returns the pack that a patch makes of this one. Throws PackException if the patch is damaged, or is for another pack. */
  patched(patch: Uint8Array | ArrayBuffer): PackFile {
    return Object.assign(Object.create(PackFile.prototype), { top: applyPatch(this.top, new Bytes(patch)) });
  }

  /** The number of items. */
  get count(): number { return this.top.count; }

  /** The version of the newest migration, or 0. */
  get dataVersion(): number | bigint { return this.top.dataVersion; }

  /** Whether the pack hashes names as the generated constants do. */
  get matchesConstants(): boolean { return this.top.algorithm === "@ALGORITHM@" && this.top.folded === @FOLDED@; }

  /** Is hashName with the pack's own algorithm. */
  hash(name: string): StringHash {
    const n = loadName(name, this.top.folded);
    return (n < 0 ? new Word(0, 0) : this.top.hasher(n)).hex();
  }

  /** Finds an item by its hash, which may be that of an old name. An absent reference finds none. */
  get(hash: StringHash | null | undefined): PackItem | undefined {
    if (hash && !/^0x/i.test(hash)) throw new TypeError(`"${hash}" is not a hash as 0x text: use lookup for a name, or byId for an id`);
    const word = hash ? parseHash(hash) : undefined;
    return word && this.byHash(word);
  }

  /** Finds an item by its name, an old name, or a hash as 0x text. */
  lookup(name: string): PackItem | undefined {
    const given = parseHash(name), n = given ? -1 : loadName(name, this.top.folded);
    if (n < 0) return given && this.byHash(given);
    const hash = this.top.hasher(n), item = this.byHash(hash), wide = this.top.hasher === xxh3 || this.top.hasher === fnv1a64;
    return wide || item?.fingerprintOf(hash)?.is(xxh3(n)) ? item : undefined;
  }

  /** Finds an item by the game's numeric id. One above 2^53 must be a bigint. */
  byId(id: number | bigint): PackItem | undefined {
    if (typeof id === "bigint" ? BigInt.asIntN(64, id) !== id : !Number.isSafeInteger(id)) return undefined;
    const word = typeof id === "bigint" ? new Word(Number(id >> BigInt(32)), Number(BigInt.asIntN(32, id))) : new Word(Math.floor(id / 0x100000000), id);
    return this.top.find("ids", word);
  }

  /** Lists all items, or those of one kind, by hash. A kind that the schema declares as ordered has the order of its sources. */
  all(kind?: string): PackItem[] {
    const order = kind === undefined ? undefined : this.top.blobs.get("order:" + kind);
    const items = order ? this.listed(order) : this.top.items();
    return kind === undefined ? items : items.filter((item) => item.kind === kind);
  }

  private byHash(hash: Word): Entry | undefined { return this.top.find("hashes", hash); }

  private listed(order: Cursor): Entry[] {
    const items: Entry[] = [];
    for (const c = new Cursor(order.bytes, order.view, order.at, order.end); c.at < c.end; ) items.push(this.byHash(c.word()) ?? damaged());
    return items;
  }
}
