// Language tags: one spelling for each language, and none for what is not a language.
import { registry } from './state.js';

const names = new Intl.DisplayNames('en', { type: 'language', fallback: 'none' });

/** Returns the standard spelling of a tag, or undefined if it is not that of a language. @param {string} text */
function canonical(text) {
  try {
    const locale = new Intl.Locale(text.replaceAll('_', '-'));
    return locale.language.length <= 3 && names.of(locale.language) ? locale.toString() : undefined;
  } catch {
    return undefined;
  }
}

/** Returns the languages that have a tag of two letters. */
function common() {
  const letters = [...'abcdefghijklmnopqrstuvwxyz'];
  const tags = letters.flatMap(a => letters.map(b => a + b)).filter(tag => canonical(tag) === tag);
  return tags.map(value => ({ value, note: names.of(value) ?? '' }));
}

/** @type {import('./picker.js').Source} */
export const languages = text =>
  common().filter(c => [c.value, c.note].some(word => word.toLowerCase().startsWith(text.toLowerCase())));

/** Returns the tag that is meant by "EN" or "French", spelt as the registry has it. @param {string} text */
export function languageTag(text) {
  const used = registry.languages.map(l => l.name);
  if (used.includes(text)) return text;
  const tag = common().find(c => c.note.toLowerCase() === text.toLowerCase())?.value ?? canonical(text);
  return tag && (used.find(name => canonical(name) === tag) ?? tag);
}

/** @param {string} text */
export const notALanguage = text => `"${text}" is not a language: use a tag such as fr or pt-BR.`;

/** Says what is wrong with the language in a path such as label.EN, if anything. @param {string} path */
export function languageFault(path) {
  const text = /^\$?labels?\.(.*)/.exec(path)?.[1];
  if (text === undefined) return undefined;
  const tag = languageTag(text);
  return tag === text ? undefined : tag ? `Write label.${tag} for ${path}.` : notALanguage(text);
}
