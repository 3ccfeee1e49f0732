package commit

import (
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/strhash"
)

// looseNames holds the old names of the items that are being renamed or merged, in
// place of their drafts. A draft's list is sorted and each name in it is tied to
// the item's hash, so a chain of renames would go through all of it at each step.
// Whatever reads a draft's redirects must settle them first.
type looseNames struct {
	byItem map[strhash.Hash]*nameSet
	byName map[strhash.Hash]looseName
}

// A nameSet is the old names of one item, in no order.
type nameSet struct {
	item  strhash.Hash
	names []record.Name
}

// A looseName is where an old name is.
type looseName struct {
	set   *nameSet
	index int
}

func (l *looseNames) add(set *nameSet, names ...record.Name) {
	for _, name := range names {
		l.byName[name.Hash], set.names = looseName{set, len(set.names)}, append(set.names, name)
	}
}

// remove drops a name, if it is a loose one.
func (l *looseNames) remove(h strhash.Hash) {
	at, ok := l.byName[h]
	if !ok {
		return
	}
	last := len(at.set.names) - 1
	moved := at.set.names[last]
	at.set.names[at.index], l.byName[moved.Hash] = moved, at
	at.set.names = at.set.names[:last]
	delete(l.byName, h)
}

// hand gives a set to an item, which keeps the names that it has.
func (l *looseNames) hand(set *nameSet, item strhash.Hash) {
	delete(l.byItem, set.item)
	if own := l.byItem[item]; own != nil {
		if len(own.names) > len(set.names) {
			set, own = own, set
		}
		l.add(set, own.names...)
	}
	set.item, l.byItem[item] = item, set
}

// loosen takes the old names of the item under h out of its draft.
func (tx *Tx) loosen(h strhash.Hash) *nameSet {
	if set := tx.loose.byItem[h]; set != nil {
		return set
	}
	if tx.loose.byItem == nil {
		tx.loose = looseNames{map[strhash.Hash]*nameSet{}, map[strhash.Hash]looseName{}}
	}
	d, set := tx.draft(h), &nameSet{item: h}
	tx.loose.byItem[h] = set
	tx.loose.add(set, d.redirects...)
	tx.replace(h, &draft{Encoded: d.Encoded})
	return set
}

// settle puts the old names of the item under h back in its draft, and returns that.
func (tx *Tx) settle(h strhash.Hash) *draft {
	if set := tx.loose.byItem[h]; set != nil {
		delete(tx.loose.byItem, h)
		for _, name := range set.names {
			delete(tx.loose.byName, name.Hash)
		}
		tx.store(h, &draft{tx.draft(h).Encoded, withNames(set.names)})
	}
	return tx.draft(h)
}

// settleAll brings the drafts up to date with all that has moved.
func (tx *Tx) settleAll() {
	tx.rewriteLinks()
	for h := range tx.loose.byItem {
		tx.settle(h)
	}
}
