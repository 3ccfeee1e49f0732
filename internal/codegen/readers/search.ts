/** What to find. An empty one lists every item by name. */
export interface SearchQuery {
  /** What was typed. In it, #tag requires a tag and -#tag excludes it. */
  text?: string | undefined;
  /** The language to prefer, such as "pt-BR". The default is "en". All are searched. */
  lang?: string | undefined;
  /** An item must have all of these. */
  tags?: readonly string[] | undefined;
  /** An item must have none of these. */
  withoutTags?: readonly string[] | undefined;
  /** An item must be of one of these, if there are any. */
  kinds?: readonly string[] | undefined;
  /** How many hits to skip. */
  offset?: number | undefined;
  /** The most hits to give. With none or zero it gives all, so set one when searching on each key. */
  limit?: number | undefined;
}

/** An item that matched. */
export interface SearchHit {
  item: PackItem;
  /** The label, name or old name that matched best, or "" if the query has no words. */
  text: string;
  /** The language of text if that is a label, and else "". */
  lang: string;
  /** No item has all the words of the query, and so neither has this one. */
  partial: boolean;
}

/** A part of a string, as slice takes it. */
export interface SearchRange { start: number; end: number }

const maxQuery = 254, nameSource = 0, oldNameSource = 1;

// The ranks under the rule of language. For pt-BR, they are pt-BR, pt, none, en, the name, pt-PT, ja and old names.
const ownLang = 0, parentLang = 1, ancestorLang = 2, englishLang = 3, nameRank = 4, siblingLang = 5, otherLang = 6, oldNameRank = 7;

function languageRank(wanted: string, given: string): number {
  const want = foldTag(wanted || "en").replace(/_/g, "-"), have = foldTag(given || "en").replace(/_/g, "-");
  if (want === have) return ownLang;
  if (want.startsWith(have + "-")) return want.lastIndexOf("-") === have.length ? parentLang : ancestorLang;
  if (sameScript(want).includes(have)) return ancestorLang;
  return have === "en" ? englishLang : want.split("-")[0] === have.split("-")[0] ? siblingLang : otherLang;
}

// Case and width make no difference to a tag or a kind.
function foldTag(tag: string): string {
  const key: number[] = [];
  for (const character of tag) {
    const r = characterAt(character, 0);
    for (const part of tables.parts.get(r) ?? [r]) {
      const syllable = composeHangul(key[key.length - 1] ?? 0, part);
      if (syllable !== 0) key[key.length - 1] = syllable; else key.push(smallLetter(part));
    }
  }
  return key.map((r) => String.fromCodePoint(r)).join("");
}

function asQuery(query: SearchQuery | string): SearchQuery { return typeof query === "string" ? { text: query } : query; }

// Cuts a query's text to length, and takes the tags out of it.
function splitQuery(query: SearchQuery): { text: string; tags: string[]; withoutTags: string[] } {
  const characters = [...(query.text ?? "").slice(0, 2 * maxQuery)].slice(0, maxQuery);
  const split = { text: characters.join(""), tags: [...query.tags ?? []], withoutTags: [...query.withoutTags ?? []] };
  if (!/[#\uff03]/.test(split.text)) return split;
  split.text = characters.map((c) => tables.spaces(c.charCodeAt(0)) ? " " : c).join("").split(" ").filter((field) => {
    const [, sign, tag] = /^([-\uff0d]?)[#\uff03]([^]*)$/.exec(field) ?? [];
    if (tag === undefined || !sign && /^[0-9\uff10-\uff19]+$/.test(tag)) return field !== ""; // "Ticket #2" is text
    if (tag !== "") (sign ? split.withoutTags : split.tags).push(tag); // else it is still being typed
    return false;
  }).join(" ");
  return split;
}

function isHashText(text: string): boolean { return /^0[Xx][0-9A-Fa-f]{1,16}$/.test(text); }

// Without regard to ASCII case, and then as the bytes of UTF-8 would be.
function compareNames(a: string, b: string): number {
  const weight = (c: number) => isSurrogate(c) ? c + 0x10000 : c < 0x80 ? smallLetter(c) : c;
  for (let i = 0; i < a.length && i < b.length; i++) {
    const order = weight(a.charCodeAt(i)) - weight(b.charCodeAt(i));
    if (order !== 0) return order;
  }
  return a.length - b.length || (a < b ? -1 : a > b ? 1 : 0);
}

/** Finds items by name, label, tag and kind, quickly enough for every keystroke. */
export class PackSearch {
  private readonly pack: PackFile;
  private readonly items: { item: PackItem; name: string; kind: string; tags: string[] }[]; // in order of name, with kind and tags folded
  private readonly index: SearchIndex;
  private readonly sources = ["", ""]; // the languages of labels, after the two sorts of name
  private languageRanks: number[] = [];
  private language: string | undefined; // that languageRanks are for
  private readonly folder = new SearchFolder();
  private readonly typed = new SearchFolder();

  /** Indexes a pack. That reads every item, so do it once. */
  constructor(pack: PackFile) {
    const keys = new Map<string, string>(), texts: SearchText[] = [];
    const fold = (tag: string) => keys.get(tag) ?? keys.set(tag, foldTag(tag)).get(tag)!;
    this.pack = pack;
    this.items = pack.all().map((item) => ({ item, name: item.name, kind: fold(item.kind), tags: item.tags.map(fold) }));
    this.items.sort((a, b) => compareNames(a.name, b.name)).forEach(({ item, name }, i) => {
      const add = (stored: string, source: number) => texts.push({ stored, item: i, source, length: 0, spelling: 0, firstWord: 0, endWord: 0 });
      for (const [lang, label] of Object.entries(item.labels)) {
        const source = this.sources.indexOf(lang, oldNameSource + 1);
        add(label ?? "", source < 0 ? this.sources.push(lang) - 1 : source);
      }
      if (!isHashText(name)) add(name, nameSource);
      for (const old of item.oldNames) if (!isHashText(old)) add(old, oldNameSource);
    });
    this.index = new SearchIndex(texts, this.folder);
  }

  /** Returns the items that match, best first. A string is a query with only that text. */
  find(given: SearchQuery | string): SearchHit[] {
    const query = asQuery(given);
    const { text, tags, withoutTags } = splitQuery(query), pasted = this.pasted(text);
    const allows = this.filter(tags.map(foldTag), withoutTags.map(foldTag), (query.kinds ?? []).map(foldTag));
    const skip = Math.max(Math.floor(query.offset ?? 0) || 0, 0), wanted = query.limit && query.limit > 0 ? skip + Math.ceil(query.limit) : Infinity;
    this.typed.fold(pasted ? "" : text, false);
    if (this.typed.words === 0) {
      const listed: SearchHit[] = [];
      for (let i = 0; i < this.items.length && listed.length < wanted; i++) {
        const { item, name } = this.items[i]!;
        if ((!pasted || name === pasted) && allows(i)) listed.push({ item, text: "", lang: "", partial: false });
      }
      return listed.slice(skip);
    }
    const lang = query.lang ?? "", matcher = new SearchMatcher(this.typed, this.index), texts = this.index.texts;
    if (lang !== this.language) {
      this.language = lang;
      this.languageRanks = this.sources.map((have, i) => i === nameSource ? nameRank : i === oldNameSource ? oldNameRank : languageRank(lang, have));
    }
    this.index.look(matcher.words);
    for (let missing = 0; 2 * missing <= matcher.words.length; missing++) {
      const keys = this.choose(matcher, missing, wanted, allows);
      if (keys.length === 0) continue;
      return keys.slice(skip).map((key) => {
        const t = texts[key % texts.length]!;
        return { item: this.items[t.item]!.item, text: t.stored, lang: this.sources[t.source]!, partial: missing > 0 };
      });
    }
    return [];
  }

  /** Returns the parts of a name or label that the query's words match, in order. */
  highlight(query: SearchQuery | string, text: string): SearchRange[] {
    const folder = this.folder, ranges: SearchRange[] = [];
    this.typed.fold(splitQuery(asQuery(query)).text, false);
    folder.fold(text, true);
    const matcher = new SearchMatcher(this.typed, folder);
    matcher.rank(0, folder.words, folder.spelling, maxWords);
    for (const p of matcher.places.filter((place) => place.end > 0).sort((a, b) => a.start - b.start)) {
      const start = folder.sourceStarts[p.start]!, end = folder.sourceEnds[p.end - 1]!, last = ranges[ranges.length - 1];
      if (last && start <= last.end) last.end = end; else ranges.push({ start, end });
    }
    return ranges;
  }

  private filter(tags: string[], withoutTags: string[], kinds: string[]): (item: number) => boolean {
    if (tags.length + withoutTags.length + kinds.length === 0) return () => true;
    return (i) => {
      const item = this.items[i]!, has = (tag: string) => item.tags.includes(tag);
      return (kinds.length === 0 || kinds.includes(item.kind)) && tags.every(has) && !withoutTags.some(has);
    };
  }

  // The name of the item whose hash a text is.
  private pasted(text: string): string | undefined {
    let start = 0, end = text.length;
    while (start < end && tables.spaces(text.charCodeAt(start))) start++;
    while (start < end && tables.spaces(text.charCodeAt(end - 1))) end--;
    text = text.slice(start, end);
    return isHashText(text) ? this.pack.lookup(text)?.name : undefined;
  }

  // The best texts that lack so many words, each as its rank times the number of texts, plus its own number.
  // It ranks only those that could be among them.
  private choose(matcher: SearchMatcher, missing: number, wanted: number, allows: (item: number) => boolean): number[] {
    const { texts, touched, touchedCount, found, costs } = this.index, needed = matcher.words.length - missing;
    let keys: number[] = [], cutoff = Infinity;
    for (let i = 0; i < touchedCount; i++) {
      const id = touched[i]!;
      if (found[id]! < needed) continue;
      let least = found[id]! > needed ? 0 : Math.min(costs[id]!, maxTypos * typoCost);
      const t = texts[id]!, language = this.languageRanks[t.source]!;
      if (missing > 0 || least >= typoCost || t.length !== matcher.typed.length) least += inexactCost;
      if ((least + language) * texts.length + id >= cutoff || !allows(t.item)) continue;
      const rank = matcher.rank(t.firstWord, t.endWord, t.spelling, missing), key = (rank + language) * texts.length + id;
      if (rank < 0 || key >= cutoff || keys.push(key) <= 2 * wanted) continue;
      keys = this.trim(keys, wanted);
      cutoff = keys[wanted - 1] ?? cutoff;
    }
    return this.trim(keys, wanted);
  }

  // Sorts keys and keeps the best text of each item that is wanted.
  private trim(keys: number[], wanted: number): number[] {
    const texts = this.index.texts, kept = new Set<number>();
    return keys.sort((a, b) => a - b).filter((key) => {
      const item = texts[key % texts.length]!.item;
      return kept.size < wanted && !kept.has(item) && kept.add(item);
    });
  }
}
