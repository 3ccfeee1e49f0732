// Browsers and Node have these. Declaring them here spares a project the types of either.
declare const TextDecoder: new (encoding: string, options: { ignoreBOM: boolean }) => { decode(bytes: Uint8Array): string };
declare const TextEncoder: new () => { encode(text: string): Uint8Array };

/** A pack cannot be opened, or a value in it does not fit its generated type. */
export class PackException extends Error {
  /** Whether a sound patch was refused because it was made for another pack. */
  readonly wrongBase: boolean;

  constructor(message: string, wrongBase = false) {
    super(message);
    this.wrongBase = wrongBase;
    this.name = "PackException";
  }
}

/**
 * A value that is read with no schema. An integer is a number wherever that is exact, and else a bigint.
 * A reference is its hash. A map has no prototype, so every key is the data's own.
 */
export type PackValue = null | boolean | number | bigint | string | PackValue[] | { [key: string]: PackValue | undefined };

function damaged(): never {
  throw new PackException("the pack is damaged: get it again, or make it anew with itemreg pack");
}

const maxDepth = 64;

let utf8: { decode(bytes: Uint8Array): string } | undefined;

// Short ASCII texts that were read lately, by a hash of their bytes. Keys and enums repeat in every item.
const recentTexts: (string | undefined)[] = /* @__PURE__ */ new Array(4096);

function textAt(bytes: Uint8Array, at: number, length: number): string {
  let hash = length, bits = length > 32 ? 128 : 0;
  for (let i = 0; i < length && bits < 128; i++) {
    bits |= bytes[at + i]!;
    hash = Math.imul(hash ^ bytes[at + i]!, 0x9e3779b1);
  }
  if (bits >= 128) {
    if (!utf8) utf8 = new TextDecoder("utf-8", { ignoreBOM: true }); // which keeps a leading U+FEFF
    return utf8.decode(bytes.subarray(at, at + length));
  }
  const recent = recentTexts[hash >>> 20];
  if (recent !== undefined && recent.length === length) {
    let same = 0;
    while (same < length && recent.charCodeAt(same) === bytes[at + same]) same++;
    if (same === length) return recent;
  }
  const codes: number[] = [];
  for (let i = 0; i < length; i++) codes.push(bytes[at + i]!);
  return recentTexts[hash >>> 20] = String.fromCharCode(...codes);
}

// A place in MessagePack data. Whatever would read past the end throws.
class Cursor {
  readonly bytes: Uint8Array;
  readonly view: DataView;
  readonly end: number;
  at: number;
  depth = 0;

  constructor(bytes: Uint8Array, view: DataView, at: number, end: number) {
    this.bytes = bytes;
    this.view = view;
    this.at = at;
    this.end = end;
  }

  // The first byte of the next value, which tells its sort.
  peek(): number { return this.at < this.end ? this.bytes[this.at]! : damaged(); }

  atText(): boolean { return this.peek() >> 5 === 5 || this.peek() >= 0xd9 && this.peek() <= 0xdb; }
  atList(): boolean { return this.peek() >> 4 === 9 || this.peek() >> 1 === 0x6e; }
  atMap(): boolean { return this.peek() >> 4 === 8 || this.peek() >> 1 === 0x6f; }
  atReference(): boolean { return this.peek() >= 0xc7 && this.peek() <= 0xc9 || this.peek() === 0xd7 || this.peek() === 0xd8; }

  // Passes n bytes, and returns where they start.
  pass(n: number): number {
    if (n > this.end - this.at) damaged();
    return (this.at += n) - n;
  }

  // A big-endian number of 1, 2 or 4 bytes.
  unsigned(size: number): number {
    const at = this.pass(size);
    return size === 1 ? this.bytes[at]! : size === 2 ? this.view.getUint16(at) : this.view.getUint32(at);
  }

  word(): Word { return new Word(this.unsigned(4), this.unsigned(4)); }

  // Passes the head of a value, and returns the number of its entries, or else of its further bytes.
  size(): number {
    const code = this.unsigned(1);
    if (code < 0x80 || code >= 0xe0 || code === 0xc0 || code === 0xc2 || code === 0xc3) return 0;
    if (code < 0xc0) return code & (code < 0xa0 ? 15 : 31);
    if (code >= 0xdc) return this.unsigned(2 << (code & 1));
    if (code >= 0xd9) return this.unsigned(1 << code - 0xd9);
    if (code >= 0xd7) return code === 0xd7 ? 9 : 17;
    if (code >= 0xcb && code <= 0xd3) return 1 << (code & 3);
    if (code >= 0xc7 && code <= 0xc9) return this.unsigned(1 << code - 0xc7) + 1;
    return code >= 0xc4 && code <= 0xc6 ? this.unsigned(1 << code - 0xc4) : damaged();
  }

  // Passes n values and all that is in them.
  skip(n: number): this {
    for (; n > 0; n--) {
      if (this.atMap()) n += 2 * this.size();
      else if (this.atList()) n += this.size();
      else this.pass(this.size());
    }
    return this;
  }

  // Passes the head of a list or map, and returns the number of its entries. Lower depth after the last.
  enter(): number { return ++this.depth > maxDepth ? damaged() : this.size(); }

  // Passes the head of a list that has at least n entries, and returns their number.
  list(n: number): number {
    const count = this.atList() ? this.size() : -1;
    return count >= n ? count : damaged();
  }

  text(): string {
    const length = this.atText() ? this.size() : damaged();
    return textAt(this.bytes, this.pass(length), length);
  }

  // Extension 1: a hash, then perhaps a name.
  reference(): StringHash {
    const length = this.atReference() ? this.size() : 0;
    if (length < 9 || this.unsigned(1) !== 1) damaged();
    const hash = this.word();
    this.pass(length - 9);
    return hash.hex();
  }

  // An integer's 64 bits, in two's complement.
  bits(): Word {
    if (this.peek() === 0xcf || this.peek() === 0xd3) {
      this.at++;
      return this.word();
    }
    const n = this.value();
    return typeof n === "number" ? new Word(n < 0 ? -1 : 0, n) : damaged();
  }

  // The data that is wrapped in a bin, if it has any.
  unwrap(): Cursor | undefined {
    const length = this.peek() >= 0xc4 && this.peek() <= 0xc6 ? this.size() : damaged();
    return length > 0 ? new Cursor(this.bytes, this.view, this.pass(length), this.at) : undefined;
  }

  value(): PackValue {
    const code = this.peek();
    if (code < 0x80 || code >= 0xe0) return this.unsigned(1) << 24 >> 24;
    if (this.atText()) return this.text();
    if (this.atReference()) return this.reference();
    if (this.atList()) {
      const list: PackValue[] = [];
      for (let left = this.enter(); left > 0; left--) list.push(this.value());
      this.depth--;
      return list;
    }
    if (this.atMap()) {
      const map: { [key: string]: PackValue } = Object.create(null);
      for (let left = this.enter(); left > 0; left--) map[this.atText() ? this.text() : this.reference()] = this.value();
      this.depth--;
      return map;
    }
    const size = this.size();
    switch (code) {
      case 0xc0: return null;
      case 0xc2: case 0xc3: return code === 0xc3;
      case 0xcb: return this.view.getFloat64(this.pass(8));
      case 0xcc: case 0xcd: case 0xce: return this.unsigned(size);
      case 0xd0: case 0xd1: case 0xd2: return this.unsigned(size) << 32 - 8 * size >> 32 - 8 * size;
      case 0xcf: case 0xd3: return this.word().integer(code === 0xd3);
      default: return damaged();
    }
  }
}
