package phrase

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/language"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/value"
)

// A Change is what an edit does to one translation or to its source.
type Change struct {
	Old, Now Translation // one of them has no Text if it comes or goes
}

// isMove reports whether the same text comes to stand elsewhere, or there too.
func (c Change) isMove() bool {
	return c.Old.Text == c.Now.Text && (c.Old.ID != c.Now.ID || c.Old.Layer != c.Now.Layer)
}

// Changes returns what lies between two snapshots for the translations from a language.
// A text that only moves within a list is one change, from its old place to its new one.
func Changes(base, next *itemreg.Snapshot, from string) (changes []Change) {
	before, after := &Finder{Snapshot: base, From: from}, &Finder{Snapshot: next, From: from}
	seen := map[[2]place]bool{}
	twins := sync.OnceValue(before.byLook)
	for _, c := range next.Changes(base) {
		if c.New == nil || c.Old != nil && maps.Equal(c.Old.Labels(), c.New.Labels()) && !next.Schema().Kind(c.New.Kind()).Type().HasTexts() {
			continue
		}
		had, has := before.all(c.Old), after.all(c.New)
		if c.Old == nil && slices.ContainsFunc(has, func(t Translation) bool { return t.Owner == c.New }) {
			had = before.originals(twins()[lookOf(c.New, from)], has)
		}
		for _, change := range before.untangle(c.New, pair(had, has)) {
			old, now := change.Old, change.Now
			moved := change.isMove()
			if key := [2]place{placeOf(old), placeOf(now)}; !seen[key] && (moved || old.Text != now.Text || old.Source != now.Source) {
				seen[key], changes = true, append(changes, change)
			}
		}
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(placeOf(a.Now).Item, placeOf(b.Now).Item) })
	return changes
}

// untangle mends the pairs in which an item only starts to inherit a translation: that is its ancestor's, and not a new one.
func (f *Finder) untangle(it *itemreg.Item, pairs []Change) (changes []Change) {
	for _, c := range pairs {
		if c.Now.Phrase != nil && c.Now.Owner != it && (c.Old.Phrase == nil || c.Old.Item != c.Now.Item) {
			if p := f.Find(c.Now.ID); p != nil {
				if was, ok := f.Translation(p, c.Now.Lang); ok && was.Text == c.Now.Text {
					if c.Old.Phrase != nil && c.Old.Item != was.Item {
						changes = append(changes, Change{Old: c.Old})
					}
					c.Old = was
				}
			}
		}
		changes = append(changes, c)
	}
	return changes
}

// A look is a cheap summary that a duplicated item shares with its original.
type look struct{ kind, label string }

func lookOf(it *itemreg.Item, from string) look { return look{it.Kind(), it.Label(from)} }

func (f *Finder) byLook() map[look][]*itemreg.Item {
	found := map[look][]*itemreg.Item{}
	for it := range f.Snapshot.All() {
		key := lookOf(it, f.From)
		found[key] = append(found[key], it)
	}
	return found
}

// originals returns the translations of some items that a new item has copied, source and all.
func (f *Finder) originals(items []*itemreg.Item, copies []Translation) (found []Translation) {
	const most = 100 // so that many new items, among many with no label, take no quadratic time
	type key struct{ field, lang, text, source string }
	wanted := map[key]bool{}
	for _, t := range copies {
		wanted[key{t.Field, t.Lang, t.Text, t.Source}] = true
	}
	f.Each(slices.Values(items[:min(len(items), most)]), nil, func(t Translation) {
		if k := (key{t.Field, t.Lang, t.Text, t.Source}); wanted[k] {
			wanted[k], found = false, append(found, t)
		}
	})
	return found
}

type place struct {
	ID
	lang string
}

func placeOf(t Translation) place {
	if t.Phrase == nil {
		return place{}
	}
	return place{t.ID, language.Key(t.Lang)}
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
		func(t Translation) key { return key{t.Field, language.Key(t.Lang), t.Text, t.Source} },
		func(t Translation) key { return key{t.shape, language.Key(t.Lang), t.Text, t.Source} },
		func(t Translation) key { return key{t.Field, language.Key(t.Lang), t.Text, ""} },
		func(t Translation) key { return key{t.shape, language.Key(t.Lang), t.Text, ""} },
		func(t Translation) key { return key{t.Field, language.Key(t.Lang), "", ""} },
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
// has, by their old names, those of the items that are renamed, and "" for those that are removed. before has the entries of base.
func (m *Marks) Update(base, next *itemreg.Snapshot, before Entries, changes []Change, newNames map[string]string) {
	m.Follow(base)
	tracking := !m.IsEmpty()
	kept, entries := make([][]mark, len(changes)), make([]*Entry, len(changes))
	for i, c := range changes {
		if c.Old.Text == "" {
			continue
		}
		if kept[i] = m.counting(c.Old); len(kept[i]) == 0 && c.Old.Source != c.Now.Source {
			kept[i] = []mark{{from: c.Old.From, source: cmp.Or(c.Old.under, c.Old.Source)}}
		}
		if e := before.Entry(c.Old); e != nil {
			if entries[i], kept[i] = e, []mark{{from: e.From, source: e.Source}}; e.Fuzzy {
				kept[i][0].source = e.PreviousSource
			}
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
		case t.Text != c.Old.Text && c.Old.Text != "" && c.Old.Layer != t.Layer && len(m.counting(t)) > 0: // a layer no longer hides it
		case t.Text == c.Old.Text && entries[i] != nil && m.entry(t) != nil:
			m.entry(t).become(*entries[i])
		case t.Text != c.Old.Text && tracking:
			m.record(t, t.From, t.Source)
		case t.Text == c.Old.Text && len(kept[i]) > 0:
			// Of several, one that makes it fresh says the most.
			best := max(0, slices.IndexFunc(kept[i], func(k mark) bool { return k.source == oneEnd(c.Old.Source) }))
			if k := kept[i][best]; t.under == "" || k.source != t.under { // else the parent or the earlier record tells it
				m.record(t, k.from, k.source)
				if e := m.entry(t); e != nil && language.Key(k.from) == language.Key(e.From) {
					e.confirm(k.source)
				}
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
