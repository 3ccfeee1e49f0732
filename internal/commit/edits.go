package commit

import (
	"cmp"
	"slices"

	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/strhash"
)

// An Edit is a change to what an item or a template itself says, by its hash in
// the base and in the outcome. Old is 0 if it is new, and Now if it is gone.
type Edit struct{ Old, Now strhash.Hash }

// A Redirect is a name that has come to lead to an item.
type Redirect struct{ From, To string }

// Edits is what a transaction's calls add up to. What only follows from them, such as
// an inherited value, is left out. Each list is sorted by name.
type Edits struct {
	Items     []Edit
	Redirects []Redirect
	// Retired has the names that were in use and are retired, but for old names that went with their item.
	Retired []string
	// Freed has those that were retired or led to an item, and now do neither.
	Freed []string
}

// Edits returns what the transaction has done so far.
func (tx *Tx) Edits() Edits {
	tx.settleAll()
	var edits Edits
	before := Begin(tx.base, tx.Options)
	var gone []strhash.Hash
	added := map[strhash.Hash]bool{}
	for h, now := range tx.drafts {
		switch old := before.draft(h); {
		case old.isLive() && now.isLive():
			if old.Encoded != now.Encoded {
				edits.Items = append(edits.Items, Edit{h, h})
			}
		case old.isLive():
			gone = append(gone, h)
		case now.isLive():
			added[h] = true
		}
		edits.noteNames(before, tx, h)
	}
	edits.Items = append(edits.Items, pairRenames(before, tx, gone, added)...)

	name := func(e Edit) string { return cmp.Or(before.draft(e.Old), tx.draft(e.Now)).Name }
	names := make(map[Edit]string, len(edits.Items))
	for _, e := range edits.Items {
		names[e] = name(e)
	}
	slices.SortFunc(edits.Items, func(a, b Edit) int { return cmp.Compare(names[a], names[b]) })
	slices.SortFunc(edits.Redirects, func(a, b Redirect) int { return cmp.Compare(a.From, b.From) })
	slices.Sort(edits.Retired)
	slices.Sort(edits.Freed)
	return edits
}

// Edited returns what an edit has made, unless it is a removal.
func (tx *Tx) Edited(e Edit) (Definition, bool) {
	if d := tx.draft(e.Now); e.Now != 0 && d.isLive() {
		return d.Decode(), true
	}
	return Definition{}, false
}

// noteNames adds what has become of the names under h.
func (e *Edits) noteNames(before, after *Tx, h strhash.Hash) {
	old, now := before.draft(h), after.draft(h)
	if now != nil && !now.isLive() && (old.isLive() || before.holder(h).draft == nil) {
		e.Retired = append(e.Retired, now.Name)
	}
	if old != nil && !old.isLive() && (now == nil || now.isLive()) {
		e.Freed = append(e.Freed, old.Name)
	}
	if old != nil {
		for _, name := range old.redirects {
			if after.holder(name.Hash).draft == nil {
				e.Freed = append(e.Freed, name.Text)
			}
		}
	}
	if now != nil {
		for _, name := range now.redirects {
			if !before.holder(name.Hash).redirect { // an older name follows the one that it led to
				e.Redirects = append(e.Redirects, Redirect{name.Text, now.Name})
			}
		}
	}
}

// pairRenames makes one edit of a record that is gone and the new one that it became.
// A template leaves no redirect, so it is known by what it says.
func pairRenames(before, after *Tx, gone []strhash.Hash, added map[strhash.Hash]bool) (edits []Edit) {
	nameless := func(d *draft) Encoded {
		e := d.Encoded
		e.Name = ""
		return e
	}
	templates := map[Encoded]strhash.Hash{}
	for h := range added {
		if d := after.draft(h); d.Flags&record.Template != 0 {
			templates[nameless(d)] = max(h, templates[nameless(d)])
		}
	}
	slices.Sort(gone)
	for _, h := range gone {
		heir := cmp.Or(after.holder(h).hash, templates[nameless(before.draft(h))])
		if !added[heir] {
			heir = 0
		}
		delete(added, heir)
		edits = append(edits, Edit{h, heir})
	}
	for h := range added {
		edits = append(edits, Edit{Now: h})
	}
	return edits
}
