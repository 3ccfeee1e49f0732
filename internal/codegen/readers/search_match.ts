// A rank says how well a text matches; lower is better. Each rule has a few bits, an earlier rule
// higher ones, and the lowest three are for the language. These are one step down under each.
const respelledCost = 1 << 25, inexactCost = 2 * respelledCost, typoCost = 1 << 19, maxTypos = respelledCost / typoCost - 1;
const joinedCost = 1 << 11, prefixCost = 2 * joinedCost, completedCost = 3 * joinedCost, insideCost = 4 * joinedCost;
const lateCost = 1 << 3, skippedCost = 2 * lateCost, maxSkipped = 3, reversedCost = 8 * lateCost;
const maxWords = 32, minInside = 3, oneTypoFrom = 4, twoTyposFrom = 8, maxFuzzy = 60, stateRow = 31;

// What a syllable may turn into with more keys: the letter settled, unless that is zero, then one from lo to hi.
interface SearchCompletion { settled: number; lo: number; hi: number }

// While a syllable is being typed, it can grow, or lose its final to the next one.
function completionsOf(c: number): SearchCompletion[] {
  const startingWith = (settled: number, initial: number) =>
    ({ settled, lo: firstSyllable + initial * perInitial, hi: firstSyllable + (initial + 1) * perInitial - 1 });
  if (isInitial(c)) return [startingWith(0, c - firstInitial)];
  if (!isSyllable(c)) return [];
  const vowel = Math.floor((c - firstSyllable) / finalCount) % vowelCount, final = (c - firstSyllable) % finalCount;
  if (final === 0) return [{ settled: 0, lo: c, hi: c + (1 + tables.vowelKeys.get(vowel)![0]!) * finalCount - 1 }];
  const [compounds, stays, moves] = tables.finalKeys.get(final)!;
  return [{ settled: 0, lo: c, hi: c + compounds! }, startingWith(c - final + stays!, moves!)];
}

// One word of a query, with the automaton that counts its typos.
//
// A state has five rows of five bits. After n letters of a text, bit b of a row says that they can be read as the
// word's first n + b - 2. The rows are for readings with no, one and two typos to spare, and for those that reach
// the first two rows if the next letter completes a swap.
class SearchWord {
  readonly letters: Uint16Array;
  readonly length: number;
  readonly completions: SearchCompletion[];
  readonly unspaced: boolean;
  readonly mayBeInside: boolean;
  readonly typos: number;
  readonly anyTypo: number; // a full row, or zero for a word of three letters, which may only have lost one
  readonly start: number;
  private readonly padded: number[];

  constructor(letters: Uint16Array, isLast: boolean) {
    const n = letters.length, isNumber = tables.classes(characterAt(String.fromCharCode(letters[0]!, letters[1] ?? 0), 0)) === digitClass;
    this.letters = letters;
    this.length = n;
    this.completions = isLast ? completionsOf(letters[n - 1]!) : [];
    this.unspaced = !isNumber && letters.some((c) => tables.unspaced(c));
    this.mayBeInside = !isNumber && (this.unspaced || n >= minInside);
    this.typos = isNumber || n > maxFuzzy || n < oneTypoFrom - 1 ? 0 : n >= twoTyposFrom ? 2 : 1;
    this.anyTypo = n >= oneTypoFrom ? stateRow : 0;
    this.start = this.typos === 2 ? 28 | 12 << 5 | 4 << 10 : 4 | 8 & this.anyTypo | 4 << 5;
    this.padded = [0, 0, ...letters, 0, 0, 0, 0];
  }

  // The state after the text's next letter, of which n came before. Zero means that no match can follow.
  step(state: number, c: number, n: number): number {
    if (n > this.length + 1) return 0;
    const p = this.padded;
    const same = (p[n] === c ? 1 : 0) | (p[n + 1] === c ? 2 : 0) | (p[n + 2] === c ? 4 : 0) | (p[n + 3] === c ? 8 : 0) | (p[n + 4] === c ? 16 : 0);
    const hadOne = state >> 5 & stateRow, hadTwo = state >> 10 & stateRow, two = hadTwo & same;
    const one = hadOne & same | hadTwo >> 1 | hadTwo | two << 1 | state >> 20 & same << 1;
    const none = state & same | hadOne >> 1 | (hadOne | one << 1 | state >> 15 & same << 1) & this.anyTypo;
    return none | one << 5 | two << 10 | (hadOne & same >> 1) << 15 | (hadTwo & same >> 1) << 20;
  }

  // The fewest typos with which n letters are the whole word, or -1.
  typosAt(state: number, n: number): number {
    const bit = this.length - n + 2;
    if (bit < 0 || bit > 4 || (state >> bit & 1) === 0) return -1;
    return this.typos - (state >> bit + 5 & 1) - (state >> bit + 10 & 1);
  }
}

// The letters at which a word matched. An end of zero is no match.
interface SearchPlace { start: number; end: number; cost: number }

// A query, and the rules by which one text matches it.
class SearchMatcher {
  readonly typed: SearchFolder;
  readonly words: SearchWord[] = [];
  places: SearchPlace[] = []; // of each word, in the text last ranked
  private spare: SearchPlace[] = [];
  private missing = 0;

  private readonly letters: Uint16Array;
  private readonly starts: Int32Array;
  private firstWord = 0;
  private endWord = 0;
  private readonly best: SearchPlace = { start: 0, end: 0, cost: 0 };
  private after = 0; // where the previous word ended
  private blocked = false; // a match was passed over because another word has it

  constructor(typed: SearchFolder, texts: { letters: Uint16Array; starts: Int32Array }) {
    this.typed = typed;
    this.letters = texts.letters;
    this.starts = texts.starts;
    for (let i = 0, count = Math.min(typed.words, maxWords); i < count; i++) {
      this.words.push(new SearchWord(typed.letters.subarray(typed.starts[i], typed.starts[i + 1]), i === count - 1));
      this.places.push({ start: 0, end: 0, cost: 0 });
      this.spare.push({ start: 0, end: 0, cost: 0 });
    }
  }

  // Ranks the text that has the words from first up to end, by all but its language and missing words, or gives -1 if
  // those are too many. Words choose their letters in the order typed. If that leaves one out, they choose again with that one first.
  rank(first: number, end: number, spelling: number, maxMissing: number): number {
    this.firstWord = first;
    this.endWord = end;
    const leftOut = this.assign(0, maxMissing);
    if (leftOut < 0) return -1;
    let rank = this.total(spelling);
    if (leftOut > 0) {
      const missing = this.missing;
      this.swap();
      this.assign(leftOut, this.words.length);
      const second = this.total(spelling);
      if (this.missing < missing || this.missing === missing && second < rank) {
        rank = second;
      } else {
        this.swap();
        this.missing = missing;
      }
    }
    return this.missing <= maxMissing ? rank : -1;
  }

  private swap(): void { [this.places, this.spare] = [this.spare, this.places]; }

  // Returns the earliest word whose matches were all taken, or zero, or -1 if too many have none at all.
  private assign(first: number, maxAbsent: number): number {
    let leftOut = this.after = 0;
    for (const p of this.places) p.end = 0;
    if (first > 0) this.find(first);
    for (let i = 0; i < this.places.length; i++) {
      const p = this.places[i]!;
      if (p.end === 0) this.find(i);
      if (p.end > 0) this.after = p.end;
      else if (this.blocked) leftOut ||= i;
      else if (--maxAbsent < 0) return -1;
    }
    return leftOut;
  }

  private total(spelling: number): number {
    const begin = this.starts[this.firstWord]!, typed = this.typed;
    let rank = 0, typos = this.missing = 0, end = begin;
    for (const p of this.places) {
      if (p.end === 0) {
        this.missing++;
        continue;
      }
      typos += p.cost / typoCost | 0;
      rank += p.cost % typoCost + (p.start === end ? 0 : end === begin ? lateCost : p.start < end ? reversedCost : this.between(end, p.start) * skippedCost);
      end = p.end;
    }
    if (typos > 0 || this.missing > 0 || this.starts[this.endWord]! - begin !== typed.length || !this.has(begin, typed.letters, typed.length)) rank += inexactCost;
    else if (spelling !== typed.spelling) rank += respelledCost;
    return rank + Math.min(typos, maxTypos) * typoCost;
  }

  private between(from: number, to: number): number {
    let words = 0;
    for (let i = this.firstWord; this.starts[i]! < to && words < maxSkipped; i++) if (this.starts[i]! >= from) words++;
    return words;
  }

  // Whether the text has the first n of some letters at a place.
  private has(at: number, letters: Uint16Array, n: number): boolean {
    if (at + n > this.starts[this.endWord]!) return false;
    for (let i = 0; i < n; i++) if (this.letters[at + i] !== letters[i]) return false;
    return true;
  }

  private find(word: number): void {
    const w = this.words[word]!, p = this.places[word]!, best = this.best;
    best.end = 0;
    this.blocked = false;
    for (let i = this.firstWord; i < this.endWord; i++) {
      const start = this.starts[i]!;
      if (this.has(start, w.letters, w.length)) this.offer(start, start + w.length, this.fit(i, start + w.length));
    }
    if (w.completions.length > 0) this.findComposing(w);
    if (w.mayBeInside && best.end === 0) this.findInside(w);
    if (w.typos > 0 && best.end === 0) this.findWithTypos(w);
    p.start = best.start;
    p.end = best.end;
    p.cost = best.cost;
  }

  // Keeps a place if it is free and the best so far: the cheapest, then the first after the previous word, then the longest.
  private offer(start: number, end: number, cost: number): void {
    for (const p of this.places) {
      if (start < p.end && p.start < end) {
        this.blocked = true;
        return;
      }
    }
    const best = this.best;
    if (best.end === 0 || cost < best.cost || cost === best.cost && (start === best.start || best.start < this.after && start >= this.after)) {
      best.start = start;
      best.end = end;
      best.cost = cost;
    }
  }

  private findInside(w: SearchWord): void {
    for (let i = this.firstWord; i < this.endWord; i++) {
      for (let at = this.starts[i]! + 1, last = this.starts[i + 1]! - (w.unspaced ? 1 : w.length); at <= last; at++) {
        if (this.has(at, w.letters, w.length)) this.offer(at, at + w.length, insideCost);
      }
    }
  }

  private findComposing(w: SearchWord): void {
    const { letters, starts } = this, end = starts[this.endWord]!;
    for (let i = this.firstWord, start = starts[i]!; start < end; start++) {
      if (start === starts[i + 1]) i++;
      if (!this.has(start, w.letters, w.length - 1)) continue;
      for (const c of w.completions) {
        let at = start + w.length - 1;
        if (c.settled !== 0 && (at === end || letters[at++] !== c.settled)) continue;
        if (at < end && letters[at]! >= c.lo && letters[at]! <= c.hi) this.offer(start, at + 1, start === starts[i] ? completedCost : insideCost);
      }
    }
  }

  private findWithTypos(w: SearchWord): void {
    for (let i = this.firstWord, end = this.starts[this.endWord]!; i < this.endWord; i++) {
      for (let start = this.starts[i]!, n = 0, state = w.start; start + n < end && state !== 0; ) {
        state = w.step(state, this.letters[start + n]!, n++);
        const typos = w.typosAt(state, n);
        if (typos < 0) continue;
        const fit = this.fit(i, start + n);
        if (w.anyTypo !== 0 || fit <= joinedCost) this.offer(start, start + n, typos * typoCost + fit);
      }
    }
  }

  // The cost of how a match from the start of word i up to end lies on the words.
  private fit(i: number, end: number): number {
    let j = i + 1;
    while (this.starts[j]! < end) j++;
    return (this.starts[j] === end ? 0 : prefixCost) + (j > i + 1 ? joinedCost : 0);
  }
}
