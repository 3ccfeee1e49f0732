// Package translate sends a registry's texts to translators, and takes their work back.
//
//	registry, marks ─ Export ─▶ Document ─▶ PO or XLIFF ─▶ Document ─ Import ─▶ one change, through writeback
//
// Package phrase says what a text is and when it is stale. A registry that is its
// own master copy has no marks, so there a translation is only present or missing.
package translate

import (
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/phrase"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/language"
)

// A Status tells which translations of a snapshot need work. It is for one goroutine.
type Status struct {
	finder phrase.Finder
	marks  *phrase.Marks // nil if the registry is not built
}

// StatusOf reads the marks, if there are any, for a snapshot of the registry at the path db.
func StatusOf(s *itemreg.Snapshot, db string, cache *project.Cache) (*Status, error) {
	origin, built := project.Built(s, db)
	if !built {
		return newStatus(s, nil, nil), nil
	}
	p, err := origin.Load()
	if errors.Is(err, fs.ErrNotExist) { // the registry has been copied elsewhere
		return newStatus(s, nil, nil), nil
	} else if err != nil {
		return nil, err
	}
	marks, err := p.Marks(project.ReadOptions{Cache: cache})
	if err != nil {
		return nil, err
	}
	return newStatus(s, p, marks), nil
}

// newStatus takes nil for the project and the marks of a registry that is not built.
func newStatus(s *itemreg.Snapshot, p *project.Project, marks *phrase.Marks) *Status {
	st := &Status{finder: phrase.Finder{Snapshot: s, From: language.Default}, marks: marks}
	if p != nil {
		st.finder.From = p.Language()
	}
	if marks != nil {
		marks.Follow(s)
	}
	return st
}

// From returns the language that is translated from.
func (st *Status) From() string { return st.finder.From }

// languages returns, by [language.Key], the commonest spelling of each that some text is in.
func (st *Status) languages() map[string]string {
	uses := map[string]int{}
	for it := range st.finder.Snapshot.All() {
		for _, lang := range st.finder.Languages(it) {
			uses[lang]++
		}
	}
	for _, lang := range st.marks.EntryLanguages() {
		uses[lang]++
	}
	spelt := map[string]string{}
	for _, lang := range slices.Sorted(maps.Keys(uses)) {
		if key := language.Key(lang); uses[lang] > uses[spelt[key]] {
			spelt[key] = lang
		}
	}
	return spelt
}

// A Count says how far a language has come.
type Count struct {
	Lang    string `json:"lang"`
	Texts   int    `json:"texts"` // that there are to translate
	Missing int    `json:"missing"`
	Stale   int    `json:"stale"`
	// Untracked are those of a project that could go stale unnoticed.
	Untracked int `json:"untracked"`
}

// Counts returns a [Count] for each language that some text is in, but for the source's, sorted.
func (st *Status) Counts() []Count {
	spelt := st.languages()
	delete(spelt, language.Key(st.From()))
	langs := slices.Sorted(maps.Values(spelt))
	counts, byLang := make([]Count, len(langs)), map[string]*Count{}
	for i, lang := range langs {
		counts[i].Lang, byLang[language.Key(lang)] = lang, &counts[i]
	}
	if len(langs) == 0 {
		return counts
	}
	st.finder.Each(st.finder.Snapshot.All(), langs, func(t phrase.Translation) {
		c := byLang[language.Key(t.Lang)]
		c.Texts++
		switch state, _ := st.marks.State(t); {
		case state == phrase.Missing:
			c.Missing++
		case state == phrase.Stale:
			c.Stale++
		case state == phrase.Untracked && st.marks != nil:
			c.Untracked++
		}
	})
	return counts
}

// A StaleText is a translation whose source has changed.
type StaleText struct {
	Item   string `json:"item"`  // the item, or the ancestor that it inherits the text from
	Field  string `json:"field"` // "" for the label
	Lang   string `json:"lang"`
	Text   string `json:"text"`
	Source string `json:"source"`
	Was    string `json:"was"` // the source that it was made from, if that is known
}

// Stale returns the stale texts that an item has or inherits.
func (st *Status) Stale(it *itemreg.Item) (texts []StaleText) {
	langs := append(st.finder.Languages(it), st.marks.EntryLanguages()...)
	slices.Sort(langs)
	st.each(it, slices.Compact(langs), func(t phrase.Translation, state phrase.State, was string) {
		if state == phrase.Stale {
			texts = append(texts, StaleText{t.Item, t.Field, t.Lang, st.marks.Draft(t), t.Source, was})
		}
	})
	return texts
}

// Has reports whether an item has or inherits a text in some state in a language.
func (st *Status) Has(it *itemreg.Item, wanted phrase.State, lang string) (has bool) {
	st.each(it, []string{lang}, func(_ phrase.Translation, state phrase.State, _ string) { has = has || state == wanted })
	return has
}

func (st *Status) each(it *itemreg.Item, langs []string, visit func(t phrase.Translation, state phrase.State, was string)) {
	st.finder.Each(slices.Values([]*itemreg.Item{it}), langs, func(t phrase.Translation) {
		state, was := st.marks.State(t)
		visit(t, state, was)
	})
}
