// How many letters are sorted. Longer words are looked up by that many.
const headDepth = 12, innerDepth = 5, notFirst = 1 << 15;

// A name or label. Texts are numbered by length and then by item, which are the last two rules of ranking.
interface SearchText {
  stored: string;
  item: number;
  source: number;
  length: number;
  spelling: number;
  firstWord: number; // in the index's starts
  endWord: number;
}

// Places in the texts, sorted by their first few letters, so that those which begin alike lie side by side.
class SearchTails {
  readonly depth: number;
  readonly at: Int32Array;
  readonly texts: Int32Array;
  readonly shapes: Uint16Array; // notFirst, and bit i if a word ends after i + 1 letters
  private readonly letters: Uint16Array;

  constructor(places: number[], depth: number, letters: Uint16Array, textAt: Int32Array, isEdge: Uint8Array) {
    const n = places.length, at = new Int32Array(places), texts = new Int32Array(n), shapes = new Uint16Array(n), next = new Int32Array(0x10001);
    for (let d = depth - 1; d >= 0; d--) {
      next.fill(0);
      for (let i = 0; i < n; i++) next[letters[places[i]! + d]! + 1]!++;
      for (let c = 1; c < next.length; c++) next[c]! += next[c - 1]!;
      for (let i = 0; i < n; i++) texts[next[letters[at[i]! + d]!]!++] = at[i]!;
      at.set(texts);
    }
    for (let i = 0; i < n; i++) {
      let shape = letters[at[i]! - 1] === 0 ? 0 : notFirst;
      for (let d = 0; d < depth; d++) shape |= isEdge[at[i]! + d + 1]! << d;
      texts[i] = textAt[at[i]!]!;
      shapes[i] = shape;
    }
    this.depth = depth;
    this.letters = letters;
    this.at = at;
    this.texts = texts;
    this.shapes = shapes;
  }

  // Of some tails that share d letters, those whose next is from lo to hi.
  narrow(some: SearchRange, d: number, lo: number, hi = lo): SearchRange {
    return d >= this.depth ? some : { start: this.first(some, d, lo), end: this.first(some, d, hi + 1) };
  }

  private first({ start, end }: SearchRange, d: number, least: number): number {
    while (start < end) {
      const middle = start + end >>> 1;
      if (this.letters[this.at[middle]! + d]! < least) start = middle + 1; else end = middle;
    }
    return start;
  }
}

// Finds the texts that are worth ranking. It may offer too many, or promise too good a rank, but never the reverse.
class SearchIndex {
  readonly texts: SearchText[];
  readonly letters: Uint16Array; // of all texts, with zeros between them
  readonly starts: Int32Array;

  // By text: how many words of the query it may have, and the least that they could cost.
  readonly found: Uint8Array;
  readonly costs: Int32Array;
  readonly touched: Int32Array; // the texts that may have any
  touchedCount = 0;
  private readonly lastWords: Uint8Array; // the latest of those words, and its share of the cost
  private readonly lastCosts: Int32Array;
  private word = 0; // the one being looked up, from 1

  private readonly heads: SearchTails; // from the start of each word
  private readonly inners: SearchTails; // from inside words
  private readonly shared: Uint8Array; // how many letters each of heads shares with the one before
  private readonly skip: Int32Array; // the next of heads that shares fewer
  private readonly states = new Int32Array(headDepth + 1);

  // The texts come in order of item, and have their stored, item and source.
  constructor(texts: SearchText[], folder: SearchFolder) {
    const all = [0], starts: number[] = [];
    for (const t of texts) {
      folder.fold(t.stored, true);
      t.firstWord = starts.length;
      for (let w = 0; w <= folder.words; w++) starts.push(all.length + folder.starts[w]!);
      t.endWord = starts.length - 1;
      t.spelling = folder.spelling;
      t.length = folder.length;
      for (let i = 0; i < t.length; i++) all.push(folder.letters[i]!);
      all.push(0);
    }
    const letters = this.letters = new Uint16Array(all.length + headDepth);
    letters.set(all);
    this.starts = new Int32Array(starts);
    this.texts = texts.sort((a, b) => a.length - b.length || a.firstWord - b.firstWord);
    this.found = new Uint8Array(texts.length);
    this.costs = new Int32Array(texts.length);
    this.touched = new Int32Array(texts.length);
    this.lastWords = new Uint8Array(texts.length);
    this.lastCosts = new Int32Array(texts.length);

    const heads: number[] = [], inners: number[] = [], textAt = new Int32Array(letters.length), isEdge = new Uint8Array(letters.length);
    for (const at of starts) isEdge[at] = 1;
    texts.forEach((t, id) => {
      let least = minInside;
      for (let at = starts[t.firstWord]!; at < starts[t.endWord]!; at++) {
        textAt[at] = id;
        if (tables.unspaced(letters[at]!)) least = 1;
      }
      for (let w = t.firstWord; w < t.endWord; w++) {
        heads.push(starts[w]!);
        for (let at = starts[w]! + 1; at + least <= starts[w + 1]!; at++) inners.push(at);
      }
    });
    this.heads = new SearchTails(heads, headDepth, letters, textAt, isEdge);
    this.inners = new SearchTails(inners, innerDepth, letters, textAt, isEdge);

    this.shared = new Uint8Array(heads.length + 1);
    this.skip = new Int32Array(heads.length);
    for (let i = heads.length - 1, at = this.heads.at; i > 0; i--) {
      let n = 0;
      while (n < headDepth && letters[at[i]! + n] === letters[at[i - 1]! + n]) n++;
      this.shared[i] = n;
      if (n > 0) this.skip[i] = this.endOf(i, n);
    }
  }

  // The first of heads after i that does not share n letters with it.
  private endOf(i: number, n: number): number {
    for (i++; this.shared[i]! >= n; ) i = this.skip[i]!;
    return i;
  }

  // Fills found, costs and touched.
  look(words: SearchWord[]): void {
    this.found.fill(this.word = this.touchedCount = 0);
    this.lastWords.fill(0);
    for (const w of words) {
      this.word++;
      const exact = this.lookIn(this.heads, w, 0, w.length, completedCost);
      if (w.mayBeInside) this.lookIn(this.inners, w, insideCost, 0, insideCost);
      if (w.typos > 0) this.lookWithTypos(w, exact);
    }
  }

  // Marks the tails that begin with a word, and returns them, and marks those that complete it.
  private lookIn(tails: SearchTails, w: SearchWord, cost: number, length: number, costCompleted: number): SearchRange {
    let stem: SearchRange = { start: 0, end: tails.at.length }, d = 0;
    for (; d < w.length - 1; d++) stem = tails.narrow(stem, d, w.letters[d]!);
    for (const c of w.completions) {
      const some = c.settled === 0 ? tails.narrow(stem, d, c.lo, c.hi) : tails.narrow(tails.narrow(stem, d, c.settled), d + 1, c.lo, c.hi);
      this.mark(tails, some.start, some.end, costCompleted, 0);
    }
    const exact = tails.narrow(stem, d, w.letters[d]!);
    this.mark(tails, exact.start, exact.end, cost, length);
    return exact;
  }

  // Runs the word's automaton over heads, and over the letters that they share only once.
  private lookWithTypos(w: SearchWord, exact: SearchRange): void {
    const { heads, letters, shared, states } = this;
    states[0] = w.start;
    for (let i = 0, n = 0; i < heads.at.length; i = this.endOf(i, n)) {
      let state = states[n = shared[i]!]!;
      do {
        const c = letters[heads.at[i]! + n]!;
        state = c === 0 ? 0 : w.step(state, c, n);
        states[++n] = state;
        if (state === 0) break;
        const typos = n === headDepth ? 1 : w.typosAt(state, n), length = n === headDepth ? 0 : n;
        if (typos <= 0) continue;
        const end = this.endOf(i, n);
        this.mark(heads, i, Math.min(end, exact.start), typos * typoCost, length);
        this.mark(heads, Math.max(i, exact.end), end, typos * typoCost, length);
      } while (n < headDepth);
    }
  }

  // Notes that the word may match some tails at a cost, plus the fit of length letters unless that is zero.
  private mark(tails: SearchTails, from: number, to: number, cost: number, length: number): void {
    const { found, costs, lastWords, lastCosts, word } = this;
    const last = length > 0 && length <= tails.depth ? 1 << length - 1 : 0, late = word === 1 ? lateCost : 0;
    for (let i = from; i < to; i++) {
      const id = tails.texts[i]!, shape = tails.shapes[i]!;
      let least = shape >= notFirst ? cost + late : cost;
      if (last !== 0) least += (shape & last ? 0 : prefixCost) + (shape & last - 1 ? joinedCost : 0);
      if (lastWords[id] !== word) {
        if (found[id]!++ === 0) costs[this.touched[this.touchedCount++] = id] = 0;
        lastWords[id] = word;
        costs[id]! += lastCosts[id] = least;
      } else if (least < lastCosts[id]!) {
        costs[id]! += least - lastCosts[id]!;
        lastCosts[id] = least;
      }
    }
  }
}
