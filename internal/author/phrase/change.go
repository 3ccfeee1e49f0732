package phrase

import (
	"cmp"
	"maps"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/value"
)

// A Change is what an edit does to one translation or to its source.
type Change struct {
	Old, Now Translation // one of them has no Text if it comes or goes
}

// Changes returns what lies between two snapshots for the translations from a language.
// A text that only moves within a list is one change, from its old place to its new one.
func Changes(base, next *itemreg.Snapshot, from string) (changes []Change) {
	before, after := &Finder{Snapshot: base, From: from}, &Finder{Snapshot: next, From: from}
	seen := map[[2]place]bool{}
	for _, c := range next.Changes(base) {
		if c.New == nil || c.Old != nil && maps.Equal(c.Old.Labels(), c.New.Labels()) && !next.Schema().Kind(c.New.Kind()).Type().HasTexts() {
			continue
		}
		for _, change := range pair(before.all(c.Old), after.all(c.New)) {
			old, now := change.Old, change.Now
			moved := old.Text == now.Text && (old.Field != now.Field || old.Layer != now.Layer)
			if key := [2]place{placeOf(old), placeOf(now)}; !seen[key] && (moved || old.Text != now.Text || old.Source != now.Source) {
				seen[key], changes = true, append(changes, change)
			}
		}
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(placeOf(a.Now).Item, placeOf(b.Now).Item) })
	return changes
}

type place struct {
	ID
	lang string
}

func placeOf(t Translation) place {
	if t.Phrase == nil {
		return place{}
	}
	return place{t.ID, Language(t.Lang)}
}

// all returns the translations that an item has, which may be nil.
func (f *Finder) all(it *itemreg.Item) (list []Translation) {
	if it != nil {
		f.Each(slices.Values([]*itemreg.Item{it}), nil, func(t Translation) { list = append(list, t) })
	}
	return list
}

// pair finds for each translation what it was: the same text at its place, else the same text elsewhere
// in its list, else whatever stood at its place. Of equal texts, those with the same source go first.
func pair(old, now []Translation) (changes []Change) {
	type key struct{ where, lang, text, source string }
	for _, keyOf := range []func(Translation) key{
		func(t Translation) key { return key{t.Field, Language(t.Lang), t.Text, t.Source} },
		func(t Translation) key { return key{t.shape, Language(t.Lang), t.Text, t.Source} },
		func(t Translation) key { return key{t.Field, Language(t.Lang), t.Text, ""} },
		func(t Translation) key { return key{t.shape, Language(t.Lang), t.Text, ""} },
		func(t Translation) key { return key{t.Field, Language(t.Lang), "", ""} },
	} {
		waiting := map[key][]int{}
		for i, t := range old {
			waiting[keyOf(t)] = append(waiting[keyOf(t)], i)
		}
		now = slices.DeleteFunc(now, func(t Translation) bool {
			found := waiting[keyOf(t)]
			if len(found) > 0 {
				changes, waiting[keyOf(t)] = append(changes, Change{old[found[0]], t}), found[1:]
				old[found[0]].Phrase = nil
			}
			return len(found) > 0
		})
		old = slices.DeleteFunc(old, func(t Translation) bool { return t.Phrase == nil })
	}
	for _, t := range old {
		changes = append(changes, Change{Old: t})
	}
	for _, t := range now {
		changes = append(changes, Change{Now: t})
	}
	return changes
}

// Path returns where a translation stands in its item, as problems name it.
func (t Translation) Path() string {
	if t.Field == "" {
		return value.JoinKey("$labels", t.Lang)
	}
	return value.JoinKey(t.Field, t.Lang)
}

// CheckChanges returns an [*itemreg.InvalidError] if a translation that is new or changed lacks a placeholder.
// One whose source gains a placeholder is only stale.
func CheckChanges(changes []Change) error {
	var problems []itemreg.Problem
	for _, c := range changes {
		if t := c.Now; t.Text != "" && t.Text != c.Old.Text && t.under == "" {
			if err := Check(t.Source, t.Text); err != nil {
				problems = append(problems, itemreg.Problem{Item: t.Item, Path: t.Path(), Message: err.Error(), Layer: t.Layer})
			}
		}
	}
	if problems != nil {
		return &itemreg.InvalidError{Problems: problems}
	}
	return nil
}

// Update makes marks that follow base follow next, after some changes. A translation whose source changes keeps or gets
// the source that it had. One that is written is recorded as fresh, unless the project tracks none. newNames
// has, by their old names, those of the items that are renamed, and "" for those that are removed.
func (m *Marks) Update(base, next *itemreg.Snapshot, changes []Change, newNames map[string]string) {
	m.Follow(base)
	tracking := !m.IsEmpty()
	kept := make([][]mark, len(changes))
	for i, c := range changes {
		if c.Old.Text == "" {
			continue
		}
		if kept[i] = m.counting(c.Old); len(kept[i]) == 0 && c.Old.Source != c.Now.Source {
			kept[i] = []mark{{from: c.Old.From, source: cmp.Or(c.Old.under, c.Old.Source)}}
		}
		// One that a child or a layer overrules is still there beneath.
		if c.Now.Phrase == nil && c.Old.isGoneFrom(next) || c.Now.Phrase != nil && c.Now.Layer == c.Old.Layer &&
			c.Now.Item == cmp.Or(newNames[c.Old.Item], c.Old.Item) {
			m.forget(c.Old)
		}
	}
	for _, old := range slices.Sorted(maps.Keys(newNames)) {
		if it := lookup.Any(base, old); it != nil {
			m.rename(it, newNames[old])
		}
	}
	m.Follow(next)
	for i, c := range changes {
		switch t := c.Now; {
		case t.Text == "" || t.under != "" && len(m.counting(t)) == 0 && t.Text != c.Old.Text:
		case t.Text != c.Old.Text && tracking:
			m.record(t, t.From, t.Source)
		case t.Text == c.Old.Text && len(kept[i]) > 0:
			// Of several, one that makes it fresh says the most.
			best := max(0, slices.IndexFunc(kept[i], func(k mark) bool { return k.source == oneEnd(c.Old.Source) }))
			if k := kept[i][best]; t.under == "" || k.source != t.under { // else the parent or the earlier record tells it
				m.record(t, k.from, k.source)
			}
		}
	}
}

// isGoneFrom reports whether the owner of a translation no longer has it in another snapshot.
func (t Translation) isGoneFrom(s *itemreg.Snapshot) bool {
	p := (&Finder{Snapshot: s}).Find(t.ID)
	if p == nil {
		return true
	}
	text, _ := p.In(t.Lang)
	return text != t.Text
}
