// The names of records whose key is made of their fields, such as honing/iron_sword/2.
import { at, nameOf } from './draft.js';
import { asText, parse } from './json.js';
import { innerType } from './schema.js';
import { kindType } from './state.js';

const separator = '/';

export class CompositeKey {
  /** @param {SourceFile} file @param {SourceFile[]} files all of the project's @param {string} kind the item's */
  constructor({ prefix = '', key = [] }, files, kind) {
    this.files = files;
    this.kind = kind;
    this.prefix = prefix;
    /** @type {Keys[]} */
    this.parts = key.map(keys => ['fields', ...keys]);
  }

  get explanation() {
    return `The name follows ${new Intl.ListFormat('en').format(this.parts.map(nameOf))}.`;
  }

  /** Returns the name that an item's fields make, with {field} for one that is blank. @param {Definition} [def] */
  name(def) {
    const texts = this.parts.map(keys => {
      const text = partText(at(def, keys));
      const prefix = this.#prefixes(keys).find(one => text.startsWith(one)) ?? '';
      return text.slice(prefix.length) || `{${nameOf(keys)}}`;
    });
    return this.prefix + texts.join(separator);
  }

  /** Returns the parts that have no value. @param {Definition} def */
  blanks(def) {
    return this.parts.filter(keys => !partText(at(def, keys)));
  }

  /**
   * Gives a draft the fields that its name says, and reports whether the name has a text for each.
   * @param {import('./draft.js').Draft} draft
   */
  fillParts(draft) {
    const { name } = draft.def;
    const texts = name.slice(this.prefix.length).split(separator);
    if (!name.startsWith(this.prefix) || texts.length !== this.parts.length || texts.includes('')) return false;
    this.parts.forEach((keys, i) => {
      const prefix = this.#prefixes(keys).at(-1) ?? '';
      draft.set(keys, partValue(prefix + texts[i], this.#type(keys)));
    });
    return true;
  }

  /** @param {Keys} keys */
  #type(keys) {
    return keys.slice(1).reduce(innerType, kindType(this.kind));
  }

  /** Returns the prefixes, longest first, that a reference to certain kinds leaves out in a file. @param {Keys} keys */
  #prefixes(keys) {
    const { kinds = [] } = this.#type(keys);
    const homes = this.files.filter(f => kinds.some(kind => f.kinds[kind] > 0));
    return homes.map(f => f.prefix ?? '').sort((a, b) => b.length - a.length);
  }
}

/** @param {Value | undefined} v */
const partText = v => (v === undefined || v === null ? '' : asText(v).trim());

/** @param {string} text @param {Type} type @returns {Value} */
function partValue(text, { base }) {
  const isLiteral = /^(true|false|-?(0|[1-9]\d*)(\.\d+)?)$/.test(text);
  return isLiteral && !['string', 'enum', 'ref'].includes(base) ? parse(text) : text;
}
