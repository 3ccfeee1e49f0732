package itemreg

import (
	"strings"

	"github.com/itemreg/itemreg/internal/language"
)

// Text holds a field of the type text: its translations, by language.
type Text map[string]string

// In returns the text for a language. Like [Item.Label], it falls back from "pt-BR"
// to "pt", then to "en", then to the first language. An empty translation counts as none.
func (t Text) In(lang string) string {
	if text, ok := fallBack(lang, t.exactly); ok {
		return text
	}
	return t.first(func(string) bool { return true })
}

func (t Text) exactly(lang string) (string, bool) {
	text := t[lang]
	if text == "" {
		text = t.first(func(have string) bool { return language.Same(have, lang) })
	}
	return text, text != ""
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

// fallBack asks find for each language that can serve for lang, best first, until it has one.
func fallBack(lang string, find func(lang string) (string, bool)) (string, bool) {
	for tag := lang; tag != ""; tag = broaderLanguage(tag) {
		if text, ok := find(tag); ok {
			return text, true
		}
	}
	for _, tag := range language.SameScript(lang) {
		if text, ok := find(tag); ok {
			return text, true
		}
	}
	return find(language.Default)
}

// broaderLanguage gives "pt" for "pt-BR", and "" for "pt".
func broaderLanguage(lang string) string { return lang[:max(0, strings.LastIndexAny(lang, "-_"))] }
