function plainLanguage(tag: string): string { return tag.replace(/_/g, "-").toLowerCase(); }

// The tags that can stand in for a plain Chinese one, best first.
function sameScript(tag: string): string[] {
  if (/^zh($|-(hans|cn|sg)($|-))/.test(tag)) return ["zh-hans", "zh-cn", "zh-sg"];
  return /^zh-(hant|tw|hk|mo)($|-)/.test(tag) ? ["zh-hant", "zh-tw", "zh-hk", "zh-mo"] : [];
}

// The one of have that serves a language best, or else the first.
function chooseLanguage(have: string[], language: string): string {
  const wanted: string[] = [];
  for (let tag = plainLanguage(language); tag !== ""; tag = tag.slice(0, Math.max(0, tag.lastIndexOf("-")))) wanted.push(tag);
  for (const tag of wanted.concat(sameScript(plainLanguage(language)), "en")) {
    for (const key of have) if (plainLanguage(key) === tag) return key;
  }
  return have[0] || "";
}
