package translate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/phrase"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/language"
	"github.com/itemreg/itemreg/internal/lookup"
)

// Tracked counts the translations that got their first mark.
type Tracked struct {
	Fresh int `json:"fresh"`
	Stale int `json:"stale"`
}

// Track records each untracked translation as made from today's source. One that lacks
// a placeholder cannot have been: with faultyAsStale it becomes stale, and else it stays untracked.
func Track(s *itemreg.Snapshot, p *project.Project, marks *phrase.Marks, faultyAsStale bool) (n Tracked) {
	var live []phrase.Translation
	newStatus(s, p, marks).finder.Each(s.All(), nil, func(t phrase.Translation) {
		live = append(live, t)
		switch state, _ := marks.State(t); {
		case state != phrase.Untracked:
		case phrase.Check(t.Source, t.Text) == nil:
			n.Fresh++
			marks.Record(t, t.Source)
		case faultyAsStale:
			n.Stale++
			marks.Record(t, "")
		}
	})
	if faultyAsStale && len(p.Layers) == 0 { // else a line may be for another choice of layers
		marks.Prune(live)
	}
	return n
}

// Accept marks as still right the stale translations of an item, or with a context such as
// iron_sword#lore those of one text, in a language or with "" in all. It returns them.
func Accept(s *itemreg.Snapshot, p *project.Project, marks *phrase.Marks, what, lang string) (accepted []StaleText, _ error) {
	st := newStatus(s, p, marks)
	var phrases []*phrase.Phrase
	if it := lookup.Any(s, what); it != nil {
		phrases = slices.SortedFunc(maps.Values(st.finder.ByField(it)), func(a, b *phrase.Phrase) int { return compareIDs(a.ID, b.ID) })
	} else if id, err := phrase.ParseID(what); err != nil {
		return nil, err
	} else if found := st.finder.Find(id); found != nil {
		phrases = append(phrases, found)
	} else {
		return nil, st.whyUnknown(id)
	}
	for _, found := range phrases {
		for _, each := range slices.Concat(found.Languages(), marks.EntryLanguages()) {
			t, ok := st.finder.Translation(found, each)
			if state, was := marks.State(t); ok && state == phrase.Stale && language.Key(cmp.Or(lang, each)) == language.Key(each) {
				if err := phrase.Check(t.Source, marks.Draft(t)); err != nil {
					return nil, fmt.Errorf("%s: %s: %w", t.ID, t.Lang, err)
				}
				marks.Record(t, t.Source)
				accepted = append(accepted, StaleText{t.Item, t.Field, t.Lang, marks.Draft(t), t.Source, was})
			}
		}
	}
	return accepted, nil
}
