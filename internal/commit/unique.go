package commit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// A uniqueSet holds paths at which no two items may agree.
type uniqueSet struct {
	paths []string
	// index, if there is one, compares all the items that it holds. Else only those of one kind are compared.
	index *schema.Index
}

// uniqueSets returns the sets of fields that must be unique among the items of a kind. Any
// two items agree at no paths, so that set keeps a kind to a single item.
func uniqueSets(k *schema.Kind) (sets []uniqueSet) {
	for _, paths := range k.UniqueSets() {
		sets = append(sets, uniqueSet{paths: paths})
	}
	for _, path := range k.Unique() {
		sets = append(sets, uniqueSet{paths: []string{path}})
	}
	if k != nil && k.Single {
		sets = append(sets, uniqueSet{})
	}
	for _, ix := range k.Indexes() {
		if ix.Form == schema.UniqueIndex {
			sets = append(sets, uniqueSet{ix.Fields, ix})
		}
	}
	return sets
}

// AppendUniqueKeys appends the keys that an item of kind k, which may be nil, must share with no other.
func AppendUniqueKeys(keys []strhash.Hash, rec record.Record, k *schema.Kind, hasher strhash.Hasher) []strhash.Hash {
	for _, set := range uniqueSets(k) {
		if key, ok := uniqueKey(rec, set, hasher); ok {
			keys = append(keys, key)
		}
	}
	return keys
}

// uniqueKey returns a hash of an item's kind and its values at a set's paths, if it has one at each.
func uniqueKey(rec record.Record, set uniqueSet, hasher strhash.Hasher) (strhash.Hash, bool) {
	text := rec.Kind()
	if set.index != nil {
		text = set.index.Kind
	}
	for _, path := range set.paths {
		r := value.NewReader(rec.Fields())
		if !r.Seek(path, hasher) {
			return 0, false
		} else if first := r; first.Next().Type == value.Null {
			return 0, false
		}
		text += "\x00" + path + "\x00" + r.Raw()
	}
	return strhash.Hash(xxh3.HashString(text)), true
}

func (r *resolver) checkUnique(next Snapshot, h strhash.Hash) {
	rec, old := next.Record(h), r.tx.base.Record(h)
	for _, set := range uniqueSets(r.tx.schema.Kind(rec.Kind())) {
		key, has := uniqueKey(rec, set, r.tx.hasher)
		// Whoever takes a value that another keeps is found from its own side.
		if was, _ := uniqueKey(old, set, r.tx.hasher); !has || key == was && old.Kind() == rec.Kind() && !r.reshaped && old.Flags()&record.Hidden == 0 {
			continue
		}
		sharers := next.Sharers(key)
		if i := slices.IndexFunc(sharers, func(other strhash.Hash) bool { return other != h }); i >= 0 {
			r.report(r.sharing(rec, set.paths, next.Record(sharers[i]).Name()))
		}
	}
}

// sharing describes an item that agrees with another at all of some paths.
func (r *resolver) sharing(rec record.Record, paths []string, other string) Problem {
	if len(paths) == 0 {
		return Problem{Item: rec.Name(), Path: "$kind", Message: fmt.Sprintf("the kind %s has a single item, and %q is of it too: remove one", rec.Kind(), other)}
	}
	var values []string
	for _, path := range paths {
		fields := value.NewReader(rec.Fields())
		fields.Seek(path, r.tx.hasher)
		v, _ := fields.Value(value.Ref.String)
		if len(paths) == 1 {
			return Problem{Item: rec.Name(), Path: path, Message: fmt.Sprintf("%s must be unique, but %q has it too", value.Describe(v), other)}
		}
		values = append(values, path+" "+value.JSON(v))
	}
	return Problem{Item: rec.Name(), Path: paths[len(paths)-1], Message: fmt.Sprintf("%s must be unique together, but %q has them too", strings.Join(values, " and "), other)}
}
