package pack

import (
	"cmp"
	"fmt"
	"iter"
	"math/bits"
	"reflect"
	"runtime"
	"slices"
	"unsafe"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/feed"
	"github.com/itemreg/itemreg/internal/quickhash"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/strhash"
)

// A View holds a pack's items decoded into T. It is safe for concurrent use.
// The values are shared: read them, don't change them.
type View[T any] struct {
	packed
	// A perfect hash of its own, so that a view of one kind is small, and whose
	// keys are the hashes as they are. It is held in pieces that spare Get the
	// bounds checks: mask and slots keep both indexes in range.
	pilots      unsafe.Pointer
	cells       unsafe.Pointer
	mask, slots uint64

	pack  *Pack
	plain bool // [quickhash.Of] can stand in for the hasher
	count int
	first itemreg.StringHash // of some item
}

// A cell has the hash beside the value, so that a hit costs one cache miss. A
// vacant cell holds a hash that belongs in another, which no lookup can match.
type cell[T any] struct {
	hash  itemreg.StringHash
	value T
}

// Bind decodes the items of the given kinds into T, by the rules of
// [itemreg.Bind]. With no kinds it takes every item.
func Bind[T any](p *Pack, kinds ...string) (*View[T], error) {
	cells := make(chan []cell[T], 1)
	makeCells := func(keys int) { cells <- newCells[T](slotsFor(keys, keysPerSpareCell)) }
	if len(kinds) == 0 { // then their number is known already, but for a few old names
		go makeCells(p.Len())
	}
	items, renamed := make([]record.Entry, 0, p.file.meta.entries), []record.Entry(nil)
	for e := range p.file.each {
		if flags := e.Record.Flags(); flags&record.Hidden == 0 {
			if items = append(items, e); flags&record.HasRedirects != 0 {
				renamed = append(renamed, e)
			}
		}
	}
	if len(items) != p.Len() {
		return nil, p.incomplete(len(items))
	}
	v := &View[T]{pack: p, plain: p.hasher == strhash.Hasher{Algorithm: strhash.XXH3} && !strhash.Debug}
	var oldNames map[itemreg.StringHash]itemreg.StringHash
	err := p.source.Decode(reflect.TypeFor[T](), kinds, items, func(wanted []record.Entry) (record.Place, error) {
		oldNames = oldNamesOf(renamed, wanted, items)
		if len(kinds) > 0 {
			go makeCells(len(wanted))
		}
		return v.claim, v.layOut(wanted, oldNames, cells)
	})
	if err != nil {
		return nil, fmt.Errorf("cannot bind %s: %w", reflect.TypeFor[T](), err)
	}
	for old, own := range oldNames {
		*v.cell(old) = cell[T]{old, v.cell(own).value}
	}
	return v, nil
}

// oldNamesOf returns the hash of each old name of those renamed items that are wanted, with
// the item's own. None is the hash of one of all items, whatever the file says.
func oldNamesOf(renamed, wanted, all []record.Entry) map[itemreg.StringHash]itemreg.StringHash {
	has := func(sorted []record.Entry, h strhash.Hash) bool {
		_, found := slices.BinarySearchFunc(sorted, h, func(e record.Entry, h strhash.Hash) int { return cmp.Compare(e.Hash, h) })
		return found
	}
	names := map[itemreg.StringHash]itemreg.StringHash{}
	for _, e := range renamed {
		if !has(wanted, e.Hash) {
			continue
		}
		for _, old := range e.Record.Parts().Redirects {
			if old.Hash != 0 && !has(all, old.Hash) {
				names[old.Hash] = e.Hash
			}
		}
	}
	return names
}

// layOut gives the view a vacant cell for each item and old name. Cells for the items are being made meanwhile.
func (v *View[T]) layOut(items []record.Entry, oldNames map[itemreg.StringHash]itemreg.StringHash, made <-chan []cell[T]) error {
	keys := make([]uint64, 0, len(items)+len(oldNames))
	for _, e := range items {
		keys = append(keys, uint64(e.Hash))
	}
	for old := range oldNames {
		keys = append(keys, uint64(old))
	}
	// Old names take spare cells, as long as half of those are left.
	t, err := newPerfect(keys, max(slotsFor(len(items), keysPerSpareCell), slotsFor(len(keys), 2*keysPerSpareCell)))
	if err != nil {
		return err
	}
	cells := <-made
	if uint64(len(cells)) != t.slots {
		cells = newCells[T](int(t.slots))
	}
	// Zero belongs in the first cell, so only that needs another mark.
	for t.slot(uint64(cells[0].hash)) == 0 {
		cells[0].hash++
	}
	v.pilots, v.mask = unsafe.Pointer(&t.pilots[0]), uint64(len(t.pilots)-1)
	v.cells, v.slots = unsafe.Pointer(&cells[0]), t.slots
	if v.count = len(items); v.count > 0 {
		v.first = items[0].Hash
	}
	return nil
}

// newCells writes to each page of memory, so that the system provides it while the pilots are searched for.
func newCells[T any](n int) []cell[T] {
	const systemPage = 4096
	cells := make([]cell[T], n)
	for i := 0; i < n; i += max(1, systemPage/int(unsafe.Sizeof(cells[0]))) {
		cells[i].hash = 0
	}
	return cells
}

// claim is a [record.Place]. Its loops are short, so that their cache misses overlap.
func (v *View[T]) claim(items []record.Entry, values []unsafe.Pointer) {
	for i, e := range items {
		values[i] = unsafe.Pointer(v.cell(e.Hash))
	}
	// A cell that is not read whole here keeps the decoder waiting, one miss at a time:
	// about a fifth of the time to bind a million items.
	const cacheLine = 64
	var touched byte
	for _, p := range values {
		for at := int(unsafe.Sizeof(cell[T]{})) - 1; at >= 0; at -= cacheLine {
			touched += *(*byte)(unsafe.Add(p, at))
		}
	}
	runtime.KeepAlive(touched)
	for i, p := range values {
		c := (*cell[T])(p)
		c.hash, values[i] = items[i].Hash, unsafe.Pointer(&c.value)
	}
}

// cell is [perfect.slot] with no bounds checks.
func (v *View[T]) cell(h itemreg.StringHash) *cell[T] {
	slot := place(uint64(h), *(*uint64)(unsafe.Add(v.pilots, uint64(h)&v.mask*pilotSize)), v.slots)
	return (*cell[T])(unsafe.Add(v.cells, uintptr(slot)*unsafe.Sizeof(cell[T]{})))
}

// Get returns the item with a hash, which may be that of an old name.
func (v *View[T]) Get(h itemreg.StringHash) (*T, bool) {
	// This is v.cell, written out to stay within what the compiler inlines.
	slot, _ := bits.Mul64(uint64(h)**(*uint64)(unsafe.Add(v.pilots, uint64(h)&v.mask*pilotSize)), v.slots)
	if c := (*cell[T])(unsafe.Add(v.cells, uintptr(slot)*unsafe.Sizeof(cell[T]{}))); c.hash == h {
		return &c.value, true
	}
	return nil, false
}

// Lookup returns the item with a name, like [itemreg.Snapshot.Lookup].
func (v *View[T]) Lookup(name string) (*T, bool) {
	if v.plain {
		h := quickhash.Of(name)
		if value, ok := v.Get(itemreg.StringHash(h)); ok || quickhash.Settles(name, h) {
			return value, ok
		}
	}
	return v.Get(v.pack.key(name))
}

// ByID returns the item with the numeric id that the schema declares.
func (v *View[T]) ByID(id int64) (*T, bool) {
	return v.Get(v.pack.entry(&v.pack.file.byID, uint64(id)).Hash)
}

// Snapshot returns the snapshot of the view's pack.
func (v *View[T]) Snapshot() *itemreg.Snapshot { return v.pack.Snapshot() }

// Len returns the number of items in the view.
func (v *View[T]) Len() int { return v.count }

// Single returns the view's one item, like [itemreg.View.Single].
func (v *View[T]) Single() *T {
	if value, _ := v.Get(v.first); v.count == 1 {
		return value
	}
	return nil
}

// All yields every item of the view with its value. The items of an ordered kind
// come together and in their order, and others in no particular one.
func (v *View[T]) All() iter.Seq2[*itemreg.Item, *T] {
	return func(yield func(*itemreg.Item, *T) bool) {
		s, ordered := v.pack.Snapshot(), map[string]bool{}
		for _, k := range s.Schema().Kinds() {
			if !k.Ordered {
				continue
			}
			ordered[k.Name] = true
			for it := range s.ByKind(k.Name) {
				if value, ok := v.Get(it.Hash()); ok && !yield(it, value) {
					return
				}
			}
		}
		for it := range s.All() {
			if value, ok := v.Get(it.Hash()); ok && !ordered[it.Kind()] && !yield(it, value) {
				return
			}
		}
	}
}

// packed lets a View embed the mark without exporting a field.
type packed = feed.Packed

var _ feed.PackedView = View[struct{}]{}.packed
