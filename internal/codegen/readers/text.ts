/** Falls back from "pt-BR" to "pt", to "en", to the first language, and from "zh-CN" to "zh-Hans". An empty translation counts as none. */
export function textIn(text: @TEXT@ | null | undefined, language: string): string {
  const all: @TEXT@ = text || {};
  return all[chooseLanguage(Object.keys(all).filter((key) => all[key]).sort(), language)] || "";
}
