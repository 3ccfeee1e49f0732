/** Falls back from "pt-BR" to "pt", to "en", to the first language. An empty translation counts as none. */
export function textIn(text: @TEXT@ | null | undefined, language: string): string {
  const all: @TEXT@ = text || {};
  const have = Object.keys(all).filter((key) => all[key]).sort();
  const plain = (tag: string) => tag.replace(/_/g, "-").toLowerCase();
  for (let wanted = plain(language); ; wanted = wanted.slice(0, Math.max(0, wanted.lastIndexOf("-")))) {
    const found = have.filter((key) => plain(key) === (wanted || "en"));
    if (found.length > 0 || wanted === "") return all[found.concat(have)[0] || ""] || "";
  }
}
