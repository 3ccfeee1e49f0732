package itemreg

import (
	"cmp"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/schema"

	"github.com/itemreg/itemreg/internal/value"
)

// A binding decodes the items of a view.
type binding[T any] struct {
	follower follower
	kinds    []string
	spare    atomic.Pointer[value.Binder] // nil while it is in use
}

// A kindSet holds the kinds of a view's items. An empty one stands for all.
type kindSet []string

func (kinds kindSet) has(kind string) bool { return len(kinds) == 0 || slices.Contains(kinds, kind) }

func (kinds kindSet) wants(it *Item) bool {
	return it != nil && (len(kinds) == 0 || kinds.has(it.Kind())) // the first spares reading the record
}

// valuesOf returns the table in the slot of a View[T].
func valuesOf[T any](s *slot) *table[T] { return &table[T]{s.directory} }

// kindsIn returns the bound kinds, with those that extend them in s.
func (b *binding[T]) kindsIn(s *Snapshot) kindSet {
	kinds := slices.Clip(b.kinds)
	for _, kind := range b.kinds {
		kinds = append(kinds, s.schema.Heirs(kind)...)
	}
	return kinds
}

// A decoding is one goroutine's share of a view's items.
type decoding struct {
	binder *value.Binder
	count  int          // of items
	failed []StringHash // the other items are decoded all the same
	err    error        // the first
	seen   witnesses
}

func (d *decoding) decode(h StringHash, it *Item, into unsafe.Pointer) {
	if fault := d.binder.Decode(it.rec.FieldsAndRest(), it, into); fault != nil {
		d.failed = append(d.failed, h)
		d.err = cmp.Or(d.err, fmt.Errorf("item %q: %w", it.Name(), fault))
	} else if h == it.hash {
		d.count++
	}
	d.seen.note(it, d.binder)
}

func newBinder[T any](n *naming) *value.Binder {
	binder, _ := value.NewBinder(reflect.TypeFor[T]()) // Bind compiled it once already
	n.configure(binder)
	return binder
}

// fill returns the first error, with a slot that has all the other items.
func (b *binding[T]) fill(before, to *Snapshot) (slot, error) {
	d := &decoding{binder: b.spare.Swap(nil)}
	old, kinds := b.follower.slotIn(before), b.kindsIn(to)
	if old != nil && !slices.Equal(old.kinds, kinds) {
		old = nil // items that have not changed may join the view or leave it
	}
	if d.binder == nil || old == nil && d.binder.Found() > 0 {
		d.binder = newBinder[T](to.naming)
	}
	defer b.spare.Store(d.binder)
	to.naming.configure(d.binder)

	var seen *witnesses
	var values *table[T]
	changes := map[StringHash]*T{}
	if old == nil {
		values = new(decodeAll[T](d, to, kinds))
		seen = &witnesses{items: d.seen.items, found: d.binder.Found()}
	} else {
		seen, d.seen.found = old.witnesses, d.binder.Found()
		d.count, values = old.count, valuesOf[T](old)
		for h, it := range changedKeys(&old.items, &to.items) {
			if values.has(h) {
				changes[h] = nil
				d.count -= oneIf(old.items.get(h).hash == h)
			}
			if kinds.wants(it) {
				changes[h] = new(T)
				d.decode(h, it, unsafe.Pointer(changes[h]))
			}
		}
	}
	for _, h := range d.failed {
		changes[h] = nil
	}
	s := slot{directory: values.with(changes).directory, count: d.count, witnesses: seen, kinds: kinds}
	if s.count == 1 {
		for _, v := range valuesOf[T](&s).entries(nil) { // those of old names are copies
			s.value = unsafe.Pointer(v)
			break
		}
	}
	return s, d.err
}

// decodeAll decodes each item of the kinds straight into its place, on several threads.
func decodeAll[T any](all *decoding, s *Snapshot, kinds kindSet) table[T] {
	keys := kinds.keysIn(s)
	shares := []*decoding{all}
	for len(shares) < threadsFor(len(keys)) && !all.binder.CallsUserCode() {
		shares = append(shares, &decoding{binder: newBinder[T](s.naming)})
	}
	t := newTable(keys, &s.items.directory, len(shares), func(thread int, keys []keyed[*Item], values []*T) {
		d := *shares[thread] // so that threads do not write to one cache line
		warm(keys)
		for i, k := range keys {
			d.decode(k.hash, k.from, unsafe.Pointer(values[i]))
		}
		*shares[thread] = d
	})
	for _, d := range shares[1:] {
		all.count, all.failed, all.err = all.count+d.count, append(all.failed, d.failed...), cmp.Or(all.err, d.err)
		all.binder.Absorb(d.binder)
		all.seen.items = append(all.seen.items, d.seen.items...)
	}
	return t
}

// keysIn returns the entries that the view of s has.
func (kinds kindSet) keysIn(s *Snapshot) (keys []keyed[*Item]) {
	if len(kinds) == 0 {
		keys = make([]keyed[*Item], 0, s.items.len)
	}
	for batch := range s.batches() {
		if len(kinds) > 0 {
			warm(batch)
			batch = slices.DeleteFunc(batch, func(k keyed[*Item]) bool { return !kinds.wants(k.from) })
		}
		keys = append(keys, batch...)
	}
	return keys
}

// accept catches misspelt kinds and struct fields, after binder has decoded s.
func (b *binding[T]) accept(s *Snapshot, binder *value.Binder) error {
	if s.Len() == 0 && s.schema == nil {
		return nil // nothing to compare with yet
	}
	for _, kind := range b.kinds {
		if err := checkKindExists(s, kind); err != nil {
			return err
		}
	}
	return binder.CheckUsed(b.declaredIn(s))
}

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
	declared := b.declaredIn(to)
	if !w.judged || binder.CheckUsed(declared) == nil {
		return w, nil
	}
	lacked := map[string]bool{}
	if was, earlier := b.survey(from, b.follower.slotIn(from).witnesses); was.judged {
		declaredEarlier := b.declaredIn(from)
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
	w, binder, declared := &witnesses{schema: s.schema}, newBinder[T](s.naming), b.declaredIn(s)
	kinds := b.kindsIn(s)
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

// declares reports whether t, which may be nil, has a part that the struct field
// at path would bind to. Names are compared ignoring case and underscores. The
// path has no element for a list index or a map key: lists and maps are stepped
// through. A map whose keys are an enum also declares each of the enum's values.
func declares(t *schema.Type, path []string) bool {
	if t == nil || len(path) == 0 {
		return t != nil
	}
	same := func(name string) bool {
		return strings.EqualFold(strings.ReplaceAll(name, "_", ""), strings.ReplaceAll(path[0], "_", ""))
	}
	if t.Base == schema.Map && slices.ContainsFunc(t.Key.Values, same) && declares(t.Elem, path[1:]) {
		return true
	}
	if t.Elem != nil {
		return declares(t.Elem, path)
	}
	return slices.ContainsFunc(t.Fields, func(f *schema.Field) bool { return same(f.Name) && declares(f.Type, path[1:]) }) ||
		slices.ContainsFunc(t.Cases, func(c *schema.Type) bool { return declares(c, path) })
}

// declaredIn returns a test of whether the schema of s has a field for the view's kinds.
func (b *binding[T]) declaredIn(s *Snapshot) func(path []string) bool {
	kinds := b.kindsIn(s)
	if len(kinds) == 0 {
		kinds = append(declaredKinds(s), "")
	}
	return func(path []string) bool {
		return slices.ContainsFunc(kinds, func(kind string) bool { return declares(s.schema.Kind(kind).Type(), path) })
	}
}

func declaredKinds(s *Snapshot) (names []string) {
	for _, k := range s.schema.Kinds() {
		names = append(names, k.Name)
	}
	return names
}

func checkKindExists(s *Snapshot, kind string) error {
	known := declaredKinds(s)
	for it := range s.All() {
		if slices.Contains(known, kind) {
			break
		}
		if have := it.Kind(); have == kind || len(known) < 1000 && !slices.Contains(known, have) {
			known = append(known, have)
		}
	}
	if slices.Contains(known, kind) {
		return nil
	}
	return fmt.Errorf("no item has the kind %q and no schema declares it%s", kind, suggest.Hint(suggest.Nearest(kind, known)))
}
