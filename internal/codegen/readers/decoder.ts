// Gathers, on its way out, the path of a value that does not fit.
class Misfit {
  path: string[] = [];
  fault = "does not fit its type";
}

function misfit(): never { throw new Misfit(); }

function under(key: string | number, error: unknown): unknown {
  if (error instanceof Misfit) error.path.unshift(String(key));
  return error;
}

// Reads the fields of an item that has one of the kinds, or any kind.
function takeItem<T>(item: PackItem | undefined, kinds: string[] | undefined, take: (c: Cursor) => T): T | undefined {
  if (!item || kinds && !kinds.includes(item.kind)) return undefined;
  try {
    return take((item as Entry).atFields());
  } catch (error) {
    if (!(error instanceof Misfit)) throw error;
    throw new PackException(`item ${item.name}: field ${error.path.join(".")} ${error.fault}: generate the code again`);
  }
}

// Finds the one item of a kind. It goes through all items only if that no longer has the likely hash.
function findSingle(pack: PackFile, likely: StringHash, kind: string): PackItem | undefined {
  const item = pack.get(likely);
  return item?.kind === kind ? item : pack.all(kind)[0];
}

// Fills a record. field reads the value under a key, or returns undefined if the type lacks the key. Null counts as absent.
function takeRecord<T>(c: Cursor, into: object, required: string[], field: (key: string) => unknown): T {
  const record = into as { [key: string]: unknown };
  for (let left = c.atMap() ? c.enter() : misfit(); left > 0; left--) {
    const key = takeString(c);
    try {
      const value = c.peek() === 0xc0 ? undefined : field(key);
      if (value === undefined) c.skip(1);
      else record[key] = value;
    } catch (error) {
      throw under(key, error);
    }
  }
  c.depth--;
  for (const key of required) {
    if (record[key] === undefined) throw Object.assign(new Misfit(), { path: [key], fault: "is missing" });
  }
  return record as unknown as T;
}

// Returns the tag of a union, and leaves the cursor where it is.
function peekCase<T extends string>(c: Cursor, tag: string, cases: T[]): T {
  const ahead = new Cursor(c.bytes, c.view, c.at, c.end);
  for (let left = ahead.atMap() ? ahead.size() : misfit(); left > 0; left--, ahead.skip(1)) {
    if (takeString(ahead) !== tag) continue;
    const name = ahead.value() as T;
    if (cases.includes(name)) return name;
    break;
  }
  throw under(tag, new Misfit());
}

function takeList<T>(c: Cursor, take: () => T): T[] {
  const list: T[] = [], count = c.atList() ? c.enter() : misfit();
  try {
    while (list.length < count) list.push(take());
  } catch (error) {
    throw under(list.length, error);
  }
  c.depth--;
  return list;
}

function takeMap(c: Cursor, takeKey: () => string, take: () => unknown): { [key: string]: unknown } {
  const map: { [key: string]: unknown } = Object.create(null);
  for (let left = c.atMap() ? c.enter() : misfit(); left > 0; left--) {
    const start = c.at;
    try {
      map[takeKey()] = c.peek() === 0xc0 ? c.value() : take();
    } catch (error) {
      c.at = start;
      throw under(c.atText() ? c.text() : c.reference(), error);
    }
  }
  c.depth--;
  return map;
}

// An integer key is stored as decimal text, and stays text.
function takeIntegerKey(c: Cursor, bits: number, signed: boolean): string {
  const key = takeString(c), n = /^-?\d{1,20}$/.test(key) ? BigInt(key) : misfit();
  return (signed ? BigInt.asIntN(bits, n) : BigInt.asUintN(bits, n)) === n ? String(n) : misfit();
}

function takeString(c: Cursor): string { return c.atText() ? c.text() : misfit(); }

function takeReference(c: Cursor): StringHash { return c.atReference() ? c.reference() : misfit(); }

function takeChoice(c: Cursor, values: string[]): string {
  const text = takeString(c);
  return values.includes(text) ? text : misfit();
}

function takeBool(c: Cursor): boolean {
  const value = c.value();
  return typeof value === "boolean" ? value : misfit();
}

function takeInteger(c: Cursor, least: number, most: number): number {
  const n = c.value();
  return typeof n === "number" && Number.isInteger(n) && n >= least && n <= most ? n : misfit();
}

function takeBigInteger(c: Cursor, signed: boolean): bigint {
  const value = c.value(), n = typeof value === "bigint" ? value : Number.isInteger(value) ? BigInt(value as number) : misfit();
  return (signed ? BigInt.asIntN(64, n) : BigInt.asUintN(64, n)) === n ? n : misfit();
}

function takeFloat(c: Cursor): number {
  const n = c.value();
  return typeof n === "number" ? n : typeof n === "bigint" && BigInt(Number(n)) === n ? Number(n) : misfit();
}

// The number stays as it was written, 0.1 and not 0.10000000149. It must be one that the other readers take.
function takeFloat32(c: Cursor): number {
  const fraction = c.peek() === 0xcb, n = takeFloat(c), narrow = Math.fround(n);
  return Number.isFinite(narrow) && (narrow === n || fraction && narrow !== 0) ? n : misfit();
}

// A day, or a moment such as 2026-12-26T18:30:00.5Z. What is finer than a millisecond is cut.
function takeTime(c: Cursor): Date {
  const [, day, clock = "00:00:00", fraction = ""] = /^(?!0000)(\d{4}-\d\d-\d\d)(?:T(\d\d:\d\d:\d\d)(?:\.(\d+))?Z)?$/.exec(takeString(c)) ?? misfit();
  const text = `${day}T${clock}.${fraction.padEnd(3, "0").slice(0, 3)}Z`, time = new Date(text);
  return time.toJSON() === text ? time : misfit();
}

// A length such as -1h30m0.5s, in milliseconds.
function takeLength(c: Cursor): number {
  const [, sign, hours = 0, minutes = 0, seconds = 0] = /^(-?)(?=\d)(?:(\d+)h)?(?:(\d+)m)?(?:(\d+(?:\.\d+)?)s)?$/.exec(takeString(c)) ?? misfit();
  const length = Number(hours) * 3600000 + Number(minutes) * 60000 + Number(`${seconds}e3`);
  return length > 2 ** 63 / 1e6 ? misfit() : sign ? -length : length;
}
