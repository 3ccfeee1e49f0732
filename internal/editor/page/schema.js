// What a type of the schema says about a value. An item holds its values as they were written, in any spelling.
import { asText, isMap, isNumber, newMap } from './json.js';
import { anyType, expand } from './state.js';

/** @param {string} text */
const folded = text => text.toUpperCase().toLowerCase();

/** Returns the declared value of an enum that a spelling stands for. @param {Type} type @param {Value | undefined} v */
export function choice({ values, spellings }, v) {
  const text = folded(asText(v));
  return values?.find(name => [name, ...(spellings?.[name] ?? [])].some(one => folded(one) === text));
}

/** Returns the name of a union's case that a value is of. @param {Type} type @param {Value | undefined} v */
export const caseName = ({ tag, fields }, v) =>
  tag && fields && isMap(v) ? choice(fields[0].type, v[tag]) : undefined;

/**
 * Returns the case of a union that the first of some values with a tag is of, or else the type itself.
 * @param {Type} type
 * @param {(Value | undefined)[]} values
 */
export function narrowed(type, ...values) {
  const name = values.map(v => caseName(type, v)).find(Boolean);
  return (name && type.cases?.[name]) || type;
}

/** Returns the type of an entry or a field. @param {Type} type @param {string | number} key */
export const innerType = (type, key) => expand(type.elem ?? type.fields?.find(f => f.name === key)?.type ?? anyType);

/**
 * Returns the map or list that a single value stands for: text is in English, and a number holds flags as bits.
 * @param {Type} type
 * @param {Value | undefined} v
 * @returns {Value | undefined}
 */
export function widened({ format, elem = anyType }, v) {
  if (format === 'text' && typeof v === 'string') return Object.assign(newMap(), { en: v });
  if (format !== 'flags') return v;
  if (!isNumber(v) || !/^\d+$/.test(asText(v))) return typeof v === 'string' ? [v] : v;
  const bits = [...BigInt(asText(v)).toString(2)].reverse();
  return bits.flatMap((bit, i) => (bit === '1' ? [String(1n << BigInt(i))] : [])).map(n => choice(elem, n) ?? n);
}

/** @param {Type | undefined} type */
export const isWhole = type => type?.base === 'int' || type?.base === 'uint';
