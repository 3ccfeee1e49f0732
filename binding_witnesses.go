package itemreg

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unsafe"

	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// Witnesses are a few items of a view that between them fill every struct field
// that any item fills. While they stay as they are no field can have vanished,
// so a reload need not look at the others.
type witnesses struct {
	items  []*Item
	found  int // the [value.Binder.Found] that they add up to
	judged bool
	schema *schema.Schema // under which they were judged
}

// note is called after binder has decoded it.
func (w *witnesses) note(it *Item, binder *value.Binder) bool {
	if binder.Found() == w.found {
		return false
	}
	w.items, w.found = append(w.items, it), binder.Found()
	return true
}

func (w *witnesses) holdIn(s *Snapshot) bool {
	return w.judged && w.schema == s.schema &&
		!slices.ContainsFunc(w.items, func(it *Item) bool { return s.items.get(it.hash) != it })
}

// judge fails if a struct field is in none of the view's items in to, nor
// optional, nor declared. A field that the view did without in from is excused.
// It returns the witnesses for to.
func (b *binding[T]) judge(from, to *Snapshot, old *witnesses) (*witnesses, error) {
	if old.holdIn(to) {
		return old, nil
	}
	w, binder := b.survey(to, old)
	declared := b.kinds.declaredIn(to)
	if !w.judged || binder.CheckUsed(declared) == nil {
		return w, nil
	}
	lacked := map[string]bool{}
	if was, earlier := b.survey(from, b.follower.slotIn(from).witnesses); was.judged {
		declaredEarlier := b.kinds.declaredIn(from)
		_ = earlier.CheckUsed(func(path []string) bool {
			lacked[strings.Join(path, "\x00")] = !declaredEarlier(path)
			return true
		})
	}
	err := binder.CheckUsed(func(path []string) bool { return declared(path) || lacked[strings.Join(path, "\x00")] })
	if err != nil {
		return nil, fmt.Errorf("a bound field would be zero in every item: %w", err)
	}
	return w, nil
}

// survey decodes items of s until they fill as much as the old witnesses did,
// and all that they must. The result is not judged if the view has no items.
func (b *binding[T]) survey(s *Snapshot, old *witnesses) (*witnesses, *value.Binder) {
	w, binder, declared := &witnesses{schema: s.schema}, newBinder[T](s.naming), b.kinds.declaredIn(s)
	kinds := b.kinds.withHeirs(s)
	var scratch, zero T
	for it := range old.thenAll(s) {
		if !kinds.wants(it) {
			continue
		}
		first := !w.judged
		w.judged, scratch = true, zero
		_ = binder.Decode(it.rec.FieldsAndRest(), it, unsafe.Pointer(&scratch)) // fill reports what does not fit
		if (w.note(it, binder) || first) && w.found >= old.found && binder.CheckUsed(declared) == nil {
			break
		}
	}
	return w, binder
}

// thenAll yields what became of the witnesses in s, which may be nil, and then all its items.
func (w *witnesses) thenAll(s *Snapshot) iter.Seq[*Item] {
	return func(yield func(*Item) bool) {
		for _, it := range w.items {
			if !yield(s.items.get(it.hash)) {
				return
			}
		}
		s.All()(yield)
	}
}
