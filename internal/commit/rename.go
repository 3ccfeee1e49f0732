package commit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// moves holds the renames whose links have not been rewritten yet. Doing that
// late lets one pass serve many renames.
type moves struct {
	from      []strhash.Hash
	templates map[strhash.Hash]string // new names of templates, which leave no redirect
	ids       map[int64]string        // the heirs of merged items
}

// Rename gives an item or a template a new name. References to it and its
// children follow. An item still answers to its old name and hash, and can be
// renamed back.
func (tx *Tx) Rename(from, to string) error {
	old, err := tx.current(from)
	if err != nil {
		return err
	}
	h, found, err := tx.claim(to)
	if err != nil {
		return err
	}
	if found.draft != nil && found.hash != old.hash {
		return found.taken()
	}
	if !old.isItem() {
		tx.rewriteLinks()
		old.draft = tx.draft(old.hash)
	}
	renamed := &draft{old.Encoded, old.redirects}
	renamed.Name = to
	if h != old.hash {
		tx.order = append(tx.order, orderStep{from: old.hash, to: h})
		if old.isItem() {
			names := tx.loosen(old.hash)
			tx.loose.remove(h)
			tx.loose.add(names, tx.nameOf(old.Name))
			tx.loose.hand(names, h)
			renamed.redirects = nil
		} else {
			tx.moved.templates = map[strhash.Hash]string{old.hash: to}
		}
		tx.store(old.hash, nil)
		tx.moved.from = append(tx.moved.from, old.hash)
	}
	tx.store(h, renamed)
	if !old.isItem() {
		tx.rewriteLinks() // before anything can take the old name
	}
	return nil
}

// Merge removes the item from, and makes its name and its redirects lead to the
// item into. References to it and its children follow. Its fields are dropped.
func (tx *Tx) Merge(from, into string) error {
	old, err := tx.current(from)
	if err != nil {
		return err
	}
	heir, err := tx.target(old.Name, into)
	if err != nil {
		return err
	}
	if !old.isItem() {
		return fmt.Errorf("%q is a template: only items can be merged", old.Name)
	}
	if id, ok := tx.numericID(old.draft, tx.kindOf(old.draft)); ok {
		if tx.moved.ids == nil {
			tx.moved.ids = map[int64]string{}
		}
		tx.moved.ids[id] = heir.Name
	}
	tx.moved.from = append(tx.moved.from, old.hash)
	names := tx.loosen(old.hash)
	tx.loose.add(names, tx.nameOf(old.Name))
	tx.loosen(heir.hash)
	tx.loose.hand(names, heir.hash)
	tx.store(old.hash, nil)
	return nil
}

// Redirect makes a name that is not in use lead to an item.
func (tx *Tx) Redirect(from, to string) error {
	h, found, err := tx.claim(from)
	if err != nil {
		return err
	}
	heir, err := tx.target(from, to)
	switch {
	case err != nil:
		return err
	case found.redirect && found.hash == heir.hash: // the spelling may be new
	case found.isLive() && !found.redirect:
		return fmt.Errorf("%w: %q is still an item, so it cannot lead to %q", ErrNameTaken, found.Name, to)
	case found.draft != nil:
		return found.taken()
	}
	names := tx.loosen(heir.hash)
	tx.loose.remove(h)
	tx.loose.add(names, tx.nameOf(from))
	return nil
}

// target finds the item that the name from is to lead to.
func (tx *Tx) target(from, to string) (holder, error) {
	heir := tx.find(to)
	if !heir.isItem() {
		return holder{}, fmt.Errorf("%w: %q", ErrNotFound, to)
	}
	if tx.same(heir.Name, from) {
		return holder{}, fmt.Errorf("the redirects would form a loop: %s → %s → %s", from, to, heir.Name)
	}
	return heir, nil
}

// Retire removes an item, if there is one of that name, and keeps its name and
// its old names from being used again until [Tx.Free].
func (tx *Tx) Retire(name string) error {
	if found := tx.find(name); found.draft != nil {
		name = found.spelling
	}
	h, found, err := tx.claim(name)
	if err != nil {
		return err
	}
	if found.redirect {
		return fmt.Errorf("%q is an old name of %q: retire that, or free the old name first", name, found.Name)
	}
	tombstone := func(name string) *draft {
		return &draft{Encoded: Encoded{Flags: record.Retired, Name: name, Fields: record.NoFields}}
	}
	if found.draft != nil {
		for _, old := range tx.settle(h).redirects {
			tx.store(old.Hash, tombstone(old.Text))
		}
	}
	tx.store(h, tombstone(name))
	return nil
}

// Free lets an old or retired name be used again. Whatever still uses the old
// name in a reference gets the item's current name first.
func (tx *Tx) Free(name string) error {
	switch found := tx.find(name); {
	case tx.done:
		return errTxDone
	case found.draft == nil:
		return fmt.Errorf("%w: %q is neither an old name nor a retired one", ErrNotFound, name)
	case found.redirect:
		h := tx.hasher.Sum(found.spelling)
		tx.moved.from = append(tx.moved.from, h, found.hash)
		tx.rewriteLinks()
		tx.loosen(found.hash)
		tx.loose.remove(h)
		tx.redirects[h] = 0
	case found.isLive():
		return fmt.Errorf("%w: %q is still an item; rename or retire it first", ErrNameTaken, found.Name)
	default:
		tx.store(found.hash, nil)
	}
	return nil
}

func (tx *Tx) nameOf(name string) record.Name {
	return record.Name{Hash: tx.hasher.Sum(name), Fingerprint: tx.fingerprint(name), Text: name}
}

func findName(list []record.Name, h strhash.Hash) (int, bool) {
	return slices.BinarySearchFunc(list, h, func(n record.Name, h strhash.Hash) int { return cmp.Compare(n.Hash, h) })
}

func withNames(list []record.Name, more ...record.Name) []record.Name {
	list = slices.Concat(list, more)
	slices.SortFunc(list, func(a, b record.Name) int { return cmp.Compare(a.Hash, b.Hash) })
	return list
}

// rewriteLinks puts current names in the parents and references that may use
// the names that moved.
func (tx *Tx) rewriteLinks() {
	moved := tx.moved
	if len(moved.from) == 0 {
		return
	}
	tx.moved = moves{}
	users := tx.mentions.users(tx, moved)
	for _, h := range moved.from {
		users = append(append(users, tx.base.Children(h)...), tx.base.Referrers(h)...)
	}
	slices.Sort(users)
	users = slices.Compact(users)

	current := func(name string) string {
		h, isHash := strhash.Parse(name)
		if !isHash {
			h = tx.hasher.Sum(name)
		}
		if found := tx.find(name); found.redirect {
			return found.Name
		}
		return cmp.Or(moved.templates[h], name)
	}
	for _, h := range users {
		if d := tx.draft(h); d != nil {
			tx.restate(h, d, d.withParents(current))
		}
	}
	if tx.schema == nil {
		return
	}
	_ = tx.setSchema(tx.schema.MapNames(current)) // it was stored before, so it marshals
	tx.rewriteReferences(users, func(v any) any {
		if id, ok := v.(int64); ok {
			isID := tx.base.WithID(id) != 0
			if digits := strconv.FormatInt(id, 10); moved.ids[id] != "" {
				v = moved.ids[id]
			} else if !isID && current(digits) != digits {
				v = digits
			}
		}
		if name, ok := v.(string); ok {
			return current(name)
		}
		return v
	})
}

// rewriteReferences also goes through the users' parents, since only an item's
// own kind tells which of the values that it inherits are references.
func (tx *Tx) rewriteReferences(users []strhash.Hash, current func(any) any) {
	type visit struct {
		hash strhash.Hash
		kind string
	}
	visited := map[visit]bool{}
	rewrite := func(h strhash.Hash, kindName string) {
		if visited[visit{h, kindName}] {
			return
		}
		visited[visit{h, kindName}] = true
		d, kind := tx.draft(h), tx.schema.Kind(kindName)
		tx.restate(h, d, d.restated(func(s *record.Statement) {
			if fields, err := value.Encode(kind.MapRefs(record.Fields(s.Fields, nil), current)); err == nil {
				s.Fields = fields
			}
			if changes, err := EncodeRelative(mapRelativeRefs(kind, DecodeRelative(s.Relative), current)); err == nil {
				s.Relative = changes
			}
		}))
	}
	for _, h := range users {
		d := tx.draft(h)
		if kindName := tx.kindOf(d); d != nil && tx.schema.Kind(kindName) != nil && !visited[visit{h, kindName}] {
			rewrite(h, kindName)
			for above := range tx.ancestors(d) {
				rewrite(above.hash, kindName)
			}
		}
	}
}

// restate replaces the draft under h, unless it is the same.
func (tx *Tx) restate(h strhash.Hash, old, now *draft) {
	if now != old {
		tx.replace(h, now)
	}
}

// mapRelativeRefs is [schema.Kind.MapRefs] for relative changes.
func mapRelativeRefs(k *schema.Kind, changes map[string]map[string]any, f func(any) any) map[string]map[string]any {
	changes = maps.Clone(changes)
	for op, operands := range changes {
		changes[op] = relative.MapRefs(op, k.Type(), operands, func(ref schema.Occurrence) any { return f(ref.Value) })
	}
	return changes
}

// numericID returns the id that an item of a kind says it has.
func (tx *Tx) numericID(d *draft, kind string) (int64, bool) {
	k := tx.schema.Kind(kind)
	if k == nil || k.ID == "" || !d.isItem() {
		return 0, false
	}
	encoded, _ := d.field(k.ID)
	r := value.NewReader(encoded)
	return r.Next().Int64()
}
