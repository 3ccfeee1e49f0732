package itemreg

import "strings"

// Text holds a field of the type text: its translations, by language.
type Text map[string]string

// In returns the text for a language. Like [Item.Label], it falls back from "pt-BR"
// to "pt", then to "en", then to the first language. An empty translation counts as none.
func (t Text) In(lang string) string {
	for ; lang != ""; lang = broaderLanguage(lang) {
		if text := t.exactly(lang); text != "" {
			return text
		}
	}
	if text := t.exactly(defaultLanguage); text != "" {
		return text
	}
	return t.first(func(string) bool { return true })
}

func (t Text) exactly(lang string) string {
	if text := t[lang]; text != "" {
		return text
	}
	return t.first(func(have string) bool { return sameLanguage(have, lang) })
}

// first returns the text of the wanted language that sorts first.
func (t Text) first(wanted func(lang string) bool) (found string) {
	var least string
	for lang, text := range t {
		if text != "" && (found == "" || lang < least) && wanted(lang) {
			least, found = lang, text
		}
	}
	return found
}

// broaderLanguage gives "pt" for "pt-BR", and "" for "pt".
func broaderLanguage(lang string) string { return lang[:max(0, strings.LastIndexAny(lang, "-_"))] }
