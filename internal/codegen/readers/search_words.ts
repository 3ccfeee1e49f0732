const maxLetters = 1024, roomForLetters = maxLetters + 64, longestMarkup = 2 * maxLetters;

// The values of tables.classes. Lower includes the letters that have no case, and all from it on are letters.
const gapClass = 0, punctClass = 1, invisibleClass = 2, accentClass = 3, digitClass = 4, symbolClass = 5, lowerClass = 6, upperClass = 7, unspacedClass = 8;

// Unicode numbers the Hangul syllables by initial, then vowel, then final.
const firstSyllable = 0xac00, firstInitial = 0x1100, firstVowel = 0x1161, noFinal = 0x11a7;
const initialCount = 19, vowelCount = 21, finalCount = 28, perInitial = vowelCount * finalCount;

function isSyllable(c: number): boolean { return c >= firstSyllable && c < firstSyllable + initialCount * perInitial; }
function isInitial(c: number): boolean { return c >= firstInitial && c < firstInitial + initialCount; }

// The syllable that c and r make together, or zero.
function composeHangul(c: number, r: number): number {
  if (r >= firstVowel && r < firstVowel + vowelCount && isInitial(c)) return firstSyllable + (c - firstInitial) * perInitial + (r - firstVowel) * finalCount;
  return r > noFinal && r < noFinal + finalCount && isSyllable(c) && (c - firstSyllable) % finalCount === 0 ? c + r - noFinal : 0;
}

function isSurrogate(r: number): boolean { return r >= 0xd800 && r <= 0xdfff; }

// Half a surrogate pair is the replacement character.
function characterAt(text: string, at: number): number {
  const r = text.codePointAt(at)!;
  return isSurrogate(r) ? 0xfffd : r;
}

function smallLetter(r: number): number {
  return r >= 0x80 ? tables.small.get(r)?.[0] ?? r : r >= 65 && r <= 90 ? r + 32 : r;
}

// Turns a text into its letters, folded and with nothing between them, and the places where words start.
class SearchFolder {
  readonly letters = new Uint16Array(roomForLetters);
  readonly starts = new Int32Array(roomForLetters); // of each word, and then length
  readonly sourceStarts = new Int32Array(roomForLetters); // where in the text each letter came from
  readonly sourceEnds = new Int32Array(roomForLetters);
  length = 0;
  words = 0;
  spelling = 0; // a hash of the spaces and punctuation, which tells "Potion" from "Potion+"

  private stored = false;
  private keepPunct = false;
  private space = false;
  private last = gapClass;
  private lastAt = 0; // the first letter of the previous character
  private possessive = -1; // the latest letter that follows "letter, apostrophe"
  private from = 0; // the character being read
  private to = 0;

  // A stored text is also split where its case or script changes. A query is not.
  fold(text: string, stored: boolean): void {
    this.stored = stored;
    this.read(text, false);
    if (this.length === 0) this.read(text, true); // "???" has nothing else to be found by
  }

  private read(text: string, keepPunct: boolean): void {
    this.keepPunct = keepPunct;
    this.length = this.words = this.spelling = this.to = 0;
    this.last = gapClass;
    this.space = false;
    this.possessive = -1;
    while (this.to < text.length && this.length < maxLetters) {
      const r = characterAt(text, this.from = this.to);
      if (!keepPunct && tables.markupStarts(r) && this.passMarkup(text)) continue;
      this.to += r > 0xffff ? 2 : 1;
      const parts = r < 0x80 ? undefined : tables.parts.get(r);
      if (!parts) this.add(r);
      else for (const part of parts) this.add(part);
    }
    this.endWord();
    this.starts[this.words] = this.length;
  }

  private passMarkup(text: string): boolean {
    const rest = text.slice(this.from, this.from + markupReach(text, this.from, 1)), lineBreak = tables.lineBreak.exec(rest);
    if (lineBreak) this.add(32);
    this.to += lineBreak ? lineBreak[0]!.length : markupLength(text, this.from, rest);
    return this.to > this.from;
  }

  private add(r: number): void {
    const sort = tables.classes(r);
    if (sort === gapClass) {
      this.space = true;
      this.last = gapClass;
    } else if (sort === punctClass) {
      if (this.keepPunct) this.letter(r, symbolClass); else this.punct(r === 0x2019 ? 39 : r);
    } else if (sort === accentClass) {
      this.extend(r, true);
    } else if (sort !== invisibleClass && (sort !== unspacedClass || !this.extend(r, false))) {
      this.letter(r, sort);
    }
  }

  private punct(r: number): void {
    if (r === 39 && (this.last === lowerClass || this.last === upperClass)) {
      this.endWord();
      this.possessive = this.length;
    }
    this.spell(r);
    this.last = gapClass;
  }

  // Joins r to the letter before it. A voicing mark or a jamo makes another letter of that.
  private extend(r: number, isAccent: boolean): boolean {
    if (this.last === gapClass) return false;
    const at = this.length - 1, c = this.letters[at]!;
    const composed = r === 0x3099 || r === 0x309a ? tables.voiced.get(c)?.[r - 0x3099] ?? 0 : composeHangul(c, r);
    if (composed !== 0) this.letters[at] = composed;
    if (composed !== 0 || isAccent) this.sourceEnds[at] = this.to;
    return composed !== 0;
  }

  private letter(r: number, sort: number): void {
    const last = this.last, endsCapitals = sort === lowerClass && last === upperClass;
    if (this.space && this.length > 0) {
      this.spell(32);
      if (this.possessive === this.length) this.possessive = -1;
    }
    if (sort !== last && (sort < lowerClass || last < lowerClass || this.stored && !endsCapitals)) {
      this.endWord();
      this.starts[this.words++] = this.length;
    } else if (this.stored && endsCapitals && this.starts[this.words - 1]! < this.lastAt) {
      this.starts[this.words++] = this.lastAt; // "HTTPServer"
    }
    this.last = sort;
    this.lastAt = this.length;
    this.space = false;
    r = smallLetter(r);
    const plain = r < 0x80 ? undefined : r > 0xffff ? [0xd800 + (r - 0x10000 >> 10), 0xdc00 + (r & 0x3ff)] : tables.plain.get(r);
    if (!plain) this.put(r);
    else for (const letter of plain) this.put(letter);
  }

  private put(letter: number): void {
    this.sourceStarts[this.length] = this.from;
    this.sourceEnds[this.length] = this.to;
    this.letters[this.length++] = letter;
  }

  // Gives the s of "Knight's" back to the word before it.
  private endWord(): void {
    const at = this.possessive;
    if (at > 0 && at === this.length - 1 && this.letters[at] === 115 && this.starts[this.words - 1] === at) this.words--;
  }

  private spell(r: number): void {
    this.spelling = Math.imul(Math.imul(this.spelling ^ this.length + 1, 16777619) ^ r, 16777619);
  }
}

// The length of the colour code or rich-text tag with which rest begins, or zero. A tag that nothing closes is text.
function markupLength(text: string, at: number, rest: string): number {
  const code = tables.code.exec(rest);
  if (code) return code[0]!.length;
  const [tag = "", angled, square] = tables.openTag.exec(rest) ?? [];
  if (angled && (rest.includes(`</${angled}>`) || rest.includes("</>"))) return tag.length;
  if (square && (rest.includes(`[/${square}]`) || tables.hexColour.test(square) && rest.includes("[-]"))) return tag.length;
  if (tables.shortCode.test(rest) && text[0] === rest[0] && tables.shortCode.test(text)) return 2;
  if (rest.startsWith("[-]")) return 3;
  const before = text.slice(at - markupReach(text, at - 1, -1), at), opened = before.lastIndexOf("[c/");
  if (rest.startsWith("|r") && before.includes("|c")) return 2;
  return rest[0] === "]" && opened > before.lastIndexOf("]") && opened === before.lastIndexOf("[") ? 1 : 0;
}

// How much of a text from a place on, in a direction, makes longestMarkup bytes of UTF-8.
function markupReach(text: string, at: number, step: number): number {
  let count = 0;
  for (let bytes = 0; at >= 0 && at < text.length; at += step, count++) {
    const c = text.charCodeAt(at);
    bytes += c < 0x80 ? 1 : c < 0x800 || isSurrogate(c) ? 2 : 3;
    if (bytes > longestMarkup) break;
  }
  return count;
}
