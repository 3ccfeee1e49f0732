package clients

import (
	"maps"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/language"
)

// A languageUse holds, for each language, the items that have a label or a text in it.
type languageUse map[string]map[*itemreg.Item]bool

func (u languageUse) add(lang string, it *itemreg.Item) {
	lang = language.Key(lang) // as readers compare them
	if u[lang] == nil {
		u[lang] = map[*itemreg.Item]bool{}
	}
	u[lang][it] = true
}

func (u languageUse) addLabels(s *itemreg.Snapshot) {
	for it := range s.All() {
		for lang := range it.Labels() {
			u.add(lang, it)
		}
	}
}

// checkLanguages notes each language that no item has any more. It comes after checkFields, which adds those of texts.
func (c *checker) checkLanguages() {
	c.oldLanguages.addLabels(c.old)
	c.nextLanguages.addLabels(c.next)
	for _, lang := range slices.Sorted(maps.Keys(c.oldLanguages)) {
		if c.nextLanguages[lang] == nil {
			c.note(site{what: LanguageRemoved, detail: lang}, "", slices.Collect(maps.Keys(c.oldLanguages[lang])),
				"no label or text is in %q any more, so its players see another language", lang)
		}
	}
}
