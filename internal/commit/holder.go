package commit

import (
	"fmt"

	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/strhash"
)

// same reports whether two spellings are one name.
func (tx *Tx) same(a, b string) bool {
	return a == b || !tx.hasher.CaseSensitive && strhash.Fold(a) == strhash.Fold(b)
}

func (tx *Tx) fingerprint(name string) uint64 { return record.Fingerprint(tx.hasher, name) }

// A holder is what has a hash: an item, a template or a retired name.
type holder struct {
	*draft
	hash     strhash.Hash // its own
	spelling string       // of the name that was asked for
	redirect bool         // that name is an old one
}

// currentName returns the name of the item or template, or "" if it is neither.
func (h holder) currentName() string {
	if !h.isLive() {
		return ""
	}
	return h.Name
}

func (tx *Tx) holder(h strhash.Hash) holder {
	if d := tx.draft(h); d != nil {
		return holder{d, h, d.Name, false}
	}
	if at, ok := tx.loose.byName[h]; ok {
		return holder{tx.draft(at.set.item), at.set.item, at.set.names[at.index].Text, true}
	}
	target, ok := tx.redirects[h]
	if !ok {
		target = tx.base.Owner(h)
	}
	if target == 0 {
		return holder{}
	}
	if d := tx.draft(target); d != nil {
		if i, ok := findName(d.redirects, h); ok {
			return holder{d, target, d.redirects[i].Text, true}
		}
	}
	return holder{}
}

// find returns the holder of a name or of a hash as text.
func (tx *Tx) find(name string) holder {
	if h, ok := strhash.Parse(name); ok {
		return tx.holder(h)
	}
	if found := tx.holder(tx.hasher.Sum(name)); found.draft != nil && tx.same(found.spelling, name) {
		return found
	}
	return holder{}
}

// current finds an item or a template by its current name, for a change to it.
func (tx *Tx) current(name string) (holder, error) {
	switch found := tx.find(name); {
	case tx.done:
		return holder{}, errTxDone
	case !found.isLive():
		return holder{}, fmt.Errorf("%w: %q", ErrNotFound, name)
	case found.redirect:
		return holder{}, fmt.Errorf("%q is an old name of %q: use the new one", name, found.Name)
	default:
		return found, nil
	}
}

// claim checks a name that is to be stored, and returns its hash and whatever
// has that very name now.
func (tx *Tx) claim(name string) (strhash.Hash, holder, error) {
	if tx.done {
		return 0, holder{}, errTxDone
	}
	if err := strhash.CheckName(name); err != nil {
		return 0, holder{}, err
	}
	h := tx.hasher.Sum(name)
	if h == 0 {
		return 0, holder{}, fmt.Errorf("%q hashes to zero, which means no item: change the name", name)
	}
	found := tx.holder(h)
	if found.draft != nil && !tx.same(found.spelling, name) {
		return 0, holder{}, &CollisionError{Name: name, Other: found.spelling, Hash: h}
	}
	return h, found, nil
}

func (h holder) taken() error {
	const remedy = "saves may still hold it, so choose another, or free it in a migration"
	switch {
	case h.redirect:
		return fmt.Errorf("%w: %q is an old name of %q; %s", ErrNameTaken, h.spelling, h.Name, remedy)
	case !h.isLive():
		return fmt.Errorf("%w: %q was retired; %s", ErrNameTaken, h.spelling, remedy)
	}
	return fmt.Errorf("%w: %q exists", ErrNameTaken, h.spelling)
}

// claimForItem is claim for a name that must be free, or that of an item or a template.
func (tx *Tx) claimForItem(name string) (strhash.Hash, holder, error) {
	h, found, err := tx.claim(name)
	if err == nil && found.draft != nil && (found.redirect || !found.isLive()) {
		err = found.taken()
	}
	return h, found, err
}
