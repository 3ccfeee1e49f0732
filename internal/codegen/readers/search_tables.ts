// Each number has its low digits first, in base 32 from "^" on, and ends with one from "(" on.
function tableNumbers(text: string): number[] {
  const numbers: number[] = [];
  for (let at = 0, n = 0, shift = 0; at < text.length; at++) {
    const c = text.charCodeAt(at);
    if (c >= 94) {
      n += c - 94 << shift;
      shift += 5;
    } else {
      numbers.push(n + (c - 40 << shift));
      n = shift = 0;
    }
  }
  return numbers;
}

// A small number for each character, from the length and value of each run.
function tableProperty(text: string): (r: number) => number {
  const runs = tableNumbers(text), basic = new Uint8Array(0x10000);
  for (let i = 0, start = 0; i < runs.length; i += 2) basic.fill(runs[i + 1]!, start, start = runs[i] = start + runs[i]!);
  return (r) => {
    if (r < basic.length) return basic[r]!;
    let lo = 0;
    for (let hi = runs.length / 2; lo < hi; ) {
      const middle = lo + hi >> 1;
      if (runs[2 * middle]! <= r) lo = middle + 1; else hi = middle;
    }
    return runs[2 * lo + 1]!;
  };
}

// A few numbers for some characters, from runs in which the last number goes up by one.
function tableMapping(text: string): Map<number, number[]> {
  const runs = tableNumbers(text), entries = new Map<number, number[]>(), latest: number[] = [];
  for (let at = 0, r = 0; at < runs.length; ) {
    r += runs[at++]!;
    const length = runs[at++]!, count = runs[at++]!;
    for (let i = 0; i < count; i++, at++) latest[i] = (latest[i] ?? 0) + (runs[at]! >> 1 ^ -(runs[at]! & 1));
    for (let i = 0; i < length; i++) {
      if (i > 0) latest[count - 1]!++;
      entries.set(r++, latest.slice(0, count));
    }
  }
  return entries;
}

function tablePattern(text: string): RegExp { return new RegExp(text); }

// What search knows of Unicode. It asks the runtime nothing, so that all runtimes give the same hits.
const tables = {
@TYPES@
};
