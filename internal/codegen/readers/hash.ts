// 64 bits as two signed halves, since BigInt is many times slower. Sums and products wrap.
class Word {
  readonly hi: number;
  readonly lo: number;

  constructor(hi: number, lo: number) {
    this.hi = hi | 0;
    this.lo = lo | 0;
  }

  is(other: Word): boolean { return this.hi === other.hi && this.lo === other.lo; }
  compare(other: Word): number { return (this.hi >>> 0) - (other.hi >>> 0) || (this.lo >>> 0) - (other.lo >>> 0); }
  xor(other: Word): Word { return new Word(this.hi ^ other.hi, this.lo ^ other.lo); }
  right(n: number): Word { return n < 32 ? new Word(this.hi >>> n, this.lo >>> n | this.hi << 32 - n) : new Word(0, this.hi >>> n - 32); }
  left(n: number): Word { return n < 32 ? new Word(this.hi << n | this.lo >>> 32 - n, this.lo << n) : new Word(this.lo << n - 32, 0); }
  stir(n: number): Word { return this.xor(this.right(n)); }

  plus(other: Word): Word {
    const lo = (this.lo >>> 0) + (other.lo >>> 0);
    return new Word(this.hi + other.hi + (lo > 0xffffffff ? 1 : 0), lo);
  }

  times(hi: number, lo: number): Word {
    return new Word(high32(this.lo, lo) + Math.imul(this.hi, lo) + Math.imul(this.lo, hi), Math.imul(this.lo, lo));
  }

  // The high 64 bits of the 128-bit product.
  high(other: Word): Word {
    const middle = product(this.hi, other.lo).plus(new Word(0, high32(this.lo, other.lo)));
    const carry = product(this.lo, other.hi).plus(new Word(0, middle.lo)).hi;
    return product(this.hi, other.hi).plus(new Word(0, middle.hi)).plus(new Word(0, carry));
  }

  hex(): StringHash { return `0x${hex32(this.hi)}${hex32(this.lo)}`; }

  // The integer, as a number wherever that is exact.
  integer(signed: boolean): number | bigint {
    const hi = signed ? this.hi : this.hi >>> 0, lo = this.lo >>> 0, n = hi * 0x100000000 + lo;
    return Number.isSafeInteger(n) ? n : BigInt(hi) * BigInt(0x100000000) + BigInt(lo);
  }
}

// The high 32 bits of an unsigned product.
function high32(a: number, b: number): number {
  const a0 = a & 0xffff, a1 = a >>> 16, b0 = b & 0xffff, b1 = b >>> 16;
  const middle = Math.imul(a1, b0) + (Math.imul(a0, b0) >>> 16) | 0;
  return Math.imul(a1, b1) + (middle >>> 16) + (Math.imul(a0, b1) + (middle & 0xffff) >>> 16) | 0;
}

function product(a: number, b: number): Word { return new Word(high32(a, b), Math.imul(a, b)); }

function hex32(n: number): string {
  const digit = (shift: number) => "0123456789abcdef".charCodeAt(n >>> shift & 15);
  return String.fromCharCode(digit(28), digit(24), digit(20), digit(16), digit(12), digit(8), digit(4), digit(0));
}

// Reads 0x and 1 to 16 hex digits.
function parseHash(text: string): Word | undefined {
  if (text.length < 3 || text.length > 18 || text[0] !== "0" || text[1] !== "x" && text[1] !== "X") return undefined;
  let hi = 0, lo = 0;
  for (let i = 2; i < text.length; i++) {
    const c = text.charCodeAt(i), letter = (c | 32) - 97;
    if ((c < 48 || c > 57) && (letter < 0 || letter > 5)) return undefined;
    hi = hi << 4 | lo >>> 28;
    lo = lo << 4 | (c <= 57 ? c - 48 : letter + 10);
  }
  return new Word(hi, lo);
}

const maxName = 1024;

// The bytes of the name that is being hashed, and zeros after them up to a whole block of lookup3.
const nameBytes = /* @__PURE__ */ new Uint8Array(1040);

// Puts a name into nameBytes and returns its length there, or -1 if it is too long to be a name.
function loadName(name: string, folded: boolean): number {
  let n = 0;
  if (name.length > maxName) return -1;
  for (; n < name.length; n++) {
    const c = name.charCodeAt(n);
    if (c > 127) break;
    nameBytes[n] = folded && c >= 65 && c <= 90 ? c + 32 : c;
  }
  if (n < name.length) {
    const bytes = new TextEncoder().encode(folded ? foldName(name) : name);
    if ((n = bytes.length) > maxName) return -1;
    nameBytes.set(bytes);
  }
  for (let i = 0; i < 12; i++) nameBytes[n + i] = 0;
  return n;
}

// Unicode's full case folding, which JavaScript lacks. It is lower case by way of upper case, but for
// the dotless i, for Cherokee, and for the letters that got a partner after Unicode 15.
function foldName(name: string): string {
  return name.normalize("NFD").replace(/[^\u0131\u1c89\ua7cb-\ua7cf\ua7d2\ua7d4\ua7da-\ua7dc\u{10d50}-\u{10d65}\u{16ea0}-\u{16eb8}]/gu, (c) =>
    /[\u13a0-\u13fd\uab70-\uabbf]/.test(c) ? c.toUpperCase() : Array.from(c.toLowerCase().toUpperCase(), (part) => part.toLowerCase()).join(""),
  ).normalize("NFC");
}

function name32(at: number): number { return nameBytes[at]! | nameBytes[at + 1]! << 8 | nameBytes[at + 2]! << 16 | nameBytes[at + 3]! << 24; }
function name64(at: number): Word { return new Word(name32(at + 4), name32(at)); }

// Returns the function that hashes the first n of nameBytes.
function hasherOf(algorithm: string): ((n: number) => Word) | undefined {
  switch (algorithm) {
    case "xxh3": return xxh3;
    case "fnv1a64": return fnv1a64;
    case "fnv1": return (n) => hash32(n, 0x811c9dc5, (h, byte) => Math.imul(h, 0x1000193) ^ byte, (h) => h);
    case "fnv1a": return (n) => hash32(n, 0x811c9dc5, (h, byte) => Math.imul(h ^ byte, 0x1000193), (h) => h);
    case "crc32": return (n) => hash32(n, -1, (h, byte) => crcStep(h ^ byte), (h) => ~h);
    case "crc32-bzip2": return (n) => hash32(n, -1, bzip2Step, (h) => ~h);
    case "joaat": return (n) => hash32(n, 0, joaatStep, joaatEnd);
    case "lookup3": return lookup3;
    default: return undefined;
  }
}

/** Returns the hash of a name as the constants have it. */
export function hashName(name: string): StringHash {
  const n = loadName(name, @FOLDED@);
  return (n < 0 ? new Word(0, 0) : hasherOf("@ALGORITHM@")!(n)).hex();
}

// XXH3's default secret, as little-endian words.
const xxh3Secret = [
  0x396cfeb8, 0xbe4ba423, 0x2c81017c, 0x1cad21f7, 0xe96dd4de, 0xdb979083, 0xa4a44072, 0x1f67b3b7,
  0x4ee679cb, 0x78e5c0cc, 0x7dd05a82, 0x2172ffcc, 0x744608b8, 0x8e2443f7, 0xe69035e0, 0x4c263a81,
  0xbb52283c, 0xcb00c391, 0x8b65d088, 0xa32e531b, 0x97486471, 0x4ef90da2, 0x46ef1938, 0xd8acdea9,
  0x3f76faa8, 0x3f349ce3, 0xc7bbdcf9, 0x1d4f0bc7, 0x4be0518a, 0x3159b4cd, 0xc97e9fc8, 0x647378d9,
  0x83acc5ea, 0xc3ebd334, 0xffa081c5, 0xeb6313fa, 0x51dd0d17, 0x49daf0b7, 0x265516d3, 0x9e68d429,
  0x58be162b, 0xfca1477d, 0xd1b8f88f, 0xce31d07a, 0x8f3acb45, 0x28041695, 0xcafbd7af, 0x7e404bbb,
];

function secret32(at: number): number {
  const word = xxh3Secret[at >> 2]!, shift = (at & 3) * 8;
  return shift === 0 ? word : word >>> shift | xxh3Secret[(at >> 2) + 1]! << 32 - shift;
}

function secret(at: number): Word { return new Word(secret32(at + 4), secret32(at)); }
function swap32(n: number): number { return n << 24 | (n & 0xff00) << 8 | n >>> 8 & 0xff00 | n >>> 24; }
function xxh3Fold(a: Word, b: Word): Word { return a.times(b.hi, b.lo).xor(a.high(b)); }
function xxh3Mix(at: number, key: number): Word { return xxh3Fold(name64(at).xor(secret(key)), name64(at + 8).xor(secret(key + 8))); }
function xxh3End(h: Word): Word { return h.stir(37).times(0x16566791, 0x9e3779f9).stir(32); }

// XXH3-64 with seed 0, for at most maxName bytes.
function xxh3(n: number): Word {
  if (n <= 16) return xxh3Short(n);
  let h = new Word(0, n).times(0x9e3779b1, 0x85ebca87);
  if (n <= 128) {
    for (let i = 0; 32 * i < n; i++) h = h.plus(xxh3Mix(16 * i, 32 * i)).plus(xxh3Mix(n - 16 * i - 16, 32 * i + 16));
  } else if (n <= 240) {
    for (let i = 0; i < 8; i++) h = h.plus(xxh3Mix(16 * i, 16 * i));
    h = xxh3End(h);
    for (let i = 8; i < n >> 4; i++) h = h.plus(xxh3Mix(16 * i, 16 * (i - 8) + 3));
    h = h.plus(xxh3Mix(n - 16, 119));
  } else {
    const lanes = xxh3Lanes(n);
    for (let i = 0; i < 8; i += 2) h = h.plus(xxh3Fold(lanes[i]!.xor(secret(11 + 8 * i)), lanes[i + 1]!.xor(secret(19 + 8 * i))));
  }
  return xxh3End(h);
}

function xxh3Short(n: number): Word {
  if (n > 8) {
    const a = name64(0).xor(secret(24)).xor(secret(32)), b = name64(n - 8).xor(secret(40)).xor(secret(48));
    return xxh3End(new Word(0, n).plus(new Word(swap32(a.lo), swap32(a.hi))).plus(b).plus(xxh3Fold(a, b)));
  }
  if (n > 3) {
    let h = new Word(name32(0), name32(n - 4)).xor(secret(8)).xor(secret(16));
    h = h.xor(h.left(49)).xor(h.right(15)).xor(h.left(24)).xor(h.right(40)).times(0x9fb21c65, 0x1e98df25);
    return h.xor(h.right(35).plus(new Word(0, n))).times(0x9fb21c65, 0x1e98df25).stir(28);
  }
  const h = n === 0 ? secret(56).xor(secret(64))
    : new Word(0, (nameBytes[0]! << 16 | nameBytes[n >> 1]! << 24 | nameBytes[n - 1]! | n << 8) ^ secret32(0) ^ secret32(4));
  return h.stir(33).times(0xc2b2ae3d, 0x27d4eb4f).stir(29).times(0x165667b1, 0x9e3779f9).stir(32);
}

function xxh3Lanes(n: number): Word[] {
  const lanes = [
    new Word(0, 0xc2b2ae3d), new Word(0x9e3779b1, 0x85ebca87), new Word(0xc2b2ae3d, 0x27d4eb4f), new Word(0x165667b1, 0x9e3779f9),
    new Word(0x85ebca77, 0xc2b2ae63), new Word(0, 0x85ebca77), new Word(0x27d4eb2f, 0x165667c5), new Word(0, 0x9e3779b1),
  ];
  for (let stripe = 0, last = n - 1 >> 6; stripe <= last; stripe++) {
    const at = stripe < last ? 64 * stripe : n - 64, key = stripe < last ? 8 * stripe : 121;
    for (let i = 0; i < 8; i++) {
      const word = name64(at + 8 * i), keyed = word.xor(secret(key + 8 * i));
      lanes[i ^ 1] = lanes[i ^ 1]!.plus(word);
      lanes[i] = lanes[i]!.plus(product(keyed.lo, keyed.hi));
    }
  }
  return lanes;
}

function fnv1a64(n: number): Word {
  let h = new Word(0xcbf29ce4, 0x84222325);
  for (let i = 0; i < n; i++) h = new Word(h.hi, h.lo ^ nameBytes[i]!).times(0x100, 0x1b3);
  return h;
}

function hash32(n: number, h: number, step: (h: number, byte: number) => number, end: (h: number) => number): Word {
  for (let i = 0; i < n; i++) h = step(h, nameBytes[i]!);
  return new Word(0, end(h));
}

function crcStep(crc: number): number {
  for (let bit = 0; bit < 8; bit++) crc = crc >>> 1 ^ -(crc & 1) & 0xedb88320;
  return crc;
}

function bzip2Step(crc: number, byte: number): number {
  crc ^= byte << 24;
  for (let bit = 0; bit < 8; bit++) crc = crc << 1 ^ crc >> 31 & 0x04c11db7;
  return crc;
}

function joaatStep(h: number, byte: number): number {
  h = Math.imul(h + byte, 1025);
  return h ^ h >>> 6;
}

function joaatEnd(h: number): number {
  h = Math.imul(h, 9);
  return Math.imul(h ^ h >>> 11, 32769);
}

// Each step works on the next word of the three, so they take turns in a, b and c.
function lookup3(n: number): Word {
  const rotate = (x: number, by: number) => x << by | x >>> 32 - by;
  let a = 0xdeadbeef + n | 0, b = a, c = a;
  if (n === 0) return new Word(0, c);
  for (let at = 0; ; at += 12) {
    a = a + name32(at) | 0;
    b = b + name32(at + 4) | 0;
    c = c + name32(at + 8) | 0;
    if (n - at <= 12) break;
    for (const by of [4, 6, 8, 16, 19, 4]) [a, b, c] = [b, c + b | 0, a - c ^ rotate(c, by)];
  }
  for (const by of [14, 11, 25, 16, 4, 14, 24]) [a, b, c] = [b, (c ^ b) - rotate(b, by) | 0, a];
  return new Word(0, b);
}
