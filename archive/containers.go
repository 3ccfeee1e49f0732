package archive

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"
)

// Number lists the element types that [Numbers] takes: those with the same size on every machine.
type Number interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

func (a *Archive) putCount(n int, isNil bool) {
	if !isNil {
		n++
	}
	a.putVarint(uint64(n))
}

// count reads the length of a slice or map whose elements have at least size
// bytes each. It reports false for nil and after an error.
//
// No two elements start at the same byte, however they nest, so all the counts
// together can't exceed the size of the body. Without that check each level of
// a nest could claim all the remaining bytes again.
func (a *Archive) count(size int) (int, bool) {
	n := a.varint()
	if n == 0 {
		return 0, false
	}
	if n--; n > uint64(min((len(a.buf)-a.pos)/size, a.elements)) {
		a.mismatch("a slice or map claims %d elements, more than the data can hold", n)
		return 0, false
	}
	a.elements -= int(n)
	return int(n), true
}

// resize saves the length of *s, or loads it and makes *s anew.
func resize[S ~[]T, T any](a *Archive, s *S, size int) {
	if !a.loading {
		a.putCount(len(*s), *s == nil)
	} else if n, ok := a.count(size); ok {
		*s = make(S, n)
	} else if a.err == nil {
		*s = nil
	}
}

// checkWrote keeps the promise on which count relies.
func (a *Archive) checkWrote(before int) {
	if !a.loading && len(a.buf) == before {
		a.failf("an element of a slice or map saved nothing: each must save at least one value")
	}
}

// Slice saves or loads a slice, calling element for each of its elements:
//
//	archive.Slice(a, &p.Titles, (*archive.Archive).String)
//	archive.Slice(a, &p.Friends, archive.Pointer)
//
// Nil stays nil and empty stays empty. Slices that share memory load as copies.
func Slice[S ~[]T, T any](a *Archive, s *S, element func(*Archive, *T)) {
	if !a.enter() {
		return
	}
	resize(a, s, 1)
	for i := 0; i < len(*s) && a.err == nil; i++ {
		before := len(a.buf)
		element(a, &(*s)[i])
		a.checkWrote(before)
	}
	a.depth--
}

// Objects is a faster [Slice] with [Object] for each element.
func Objects[S ~[]T, T any, P Ptr[T]](a *Archive, s *S) {
	if !a.enter() {
		return
	}
	resize(a, s, 1)
	if !a.loading && len(*s) > 0 {
		noteInPlace[T, P](a, &(*s)[0], len(*s))
	}
	for i := 0; i < len(*s) && a.err == nil; i++ {
		a.object(P(&(*s)[i]))
	}
	a.depth--
}

// Numbers is a faster [Slice] for bytes, numbers and hashes. In the machine's
// own byte order it is a single copy.
func Numbers[S ~[]T, T Number](a *Archive, s *S) {
	size := int(unsafe.Sizeof(T(0)))
	resize(a, s, size)
	if a.err != nil || len(*s) == 0 {
		return
	}
	memory := unsafe.Slice((*byte)(unsafe.Pointer(&(*s)[0])), len(*s)*size)
	copied := memory
	if a.loading {
		copy(memory, a.take(len(memory)))
	} else {
		a.buf = append(a.buf, memory...)
		copied = a.buf[len(a.buf)-len(memory):]
	}
	if a.swap {
		swapEach(copied, size)
	}
}

// swapEach reverses every size bytes of b.
func swapEach(b []byte, size int) {
	order := binary.NativeEndian
	switch size {
	case 2:
		for ; len(b) >= 2; b = b[2:] {
			b[0], b[1] = b[1], b[0]
		}
	case 4:
		for ; len(b) >= 4; b = b[4:] {
			order.PutUint32(b, bits.ReverseBytes32(order.Uint32(b)))
		}
	case 8:
		for ; len(b) >= 8; b = b[8:] {
			order.PutUint64(b, bits.ReverseBytes64(order.Uint64(b)))
		}
	}
}

// Bytes is [Numbers] for a []byte.
func (a *Archive) Bytes(v *[]byte) { Numbers(a, v) }

// Map saves or loads a map, in the order of its keys:
//
//	archive.Map(a, &p.Counts, (*archive.Archive).Hash, (*archive.Archive).Int32)
//
// Nil stays nil and empty stays empty. A map that is held twice loads as two.
// Two keys that load as one are an error.
func Map[M ~map[K]V, K cmp.Ordered, V any](a *Archive, m *M, key func(*Archive, *K), value func(*Archive, *V)) {
	archiveMap(a, m, slices.Sort[[]K], key, value)
}

// MapFunc is [Map] for keys that have no order of their own, such as structs.
// No two keys may compare as equal.
func MapFunc[M ~map[K]V, K comparable, V any](a *Archive, m *M, compare func(K, K) int, key func(*Archive, *K), value func(*Archive, *V)) {
	archiveMap(a, m, func(keys []K) {
		slices.SortFunc(keys, compare)
		for i := 1; i < len(keys); i++ {
			if compare(keys[i-1], keys[i]) == 0 {
				a.failf("two keys of a %T compare as equal, so they have no stable order", *m)
			}
		}
	}, key, value)
}

func archiveMap[M ~map[K]V, K comparable, V any](a *Archive, m *M, sort func([]K), key func(*Archive, *K), value func(*Archive, *V)) {
	if !a.enter() {
		return
	}
	if a.loading {
		loadMap(a, m, key, value)
	} else if a.putCount(len(*m), *m == nil); len(*m) > 0 {
		saveMap(a, *m, sort, key, value)
	}
	a.depth--
}

func saveMap[M ~map[K]V, K comparable, V any](a *Archive, m M, sort func([]K), key func(*Archive, *K), value func(*Archive, *V)) {
	keys := make([]K, 0, len(m))
	for k := range m {
		keys = append(keys, k)
	}
	sort(keys)
	var v V
	for i := 0; i < len(keys) && a.err == nil; i++ {
		var found bool
		if v, found = m[keys[i]]; !found {
			a.failf("a %T has NaN in a key", m)
			return
		}
		before := len(a.buf)
		key(a, &keys[i])
		a.checkWrote(before)
		value(a, &v)
	}
}

func loadMap[M ~map[K]V, K comparable, V any](a *Archive, m *M, key func(*Archive, *K), value func(*Archive, *V)) {
	n, ok := a.count(1)
	if !ok {
		if a.err == nil {
			*m = nil
		}
		return
	}
	loaded := make(M, n)
	*m = loaded
	type entry struct {
		k K
		v V
	}
	var e *entry
	for i := range n {
		// One entry serves them all, unless a function given to After may see it.
		pending := len(a.after)
		if e == nil {
			e = new(entry)
		}
		key(a, &e.k)
		value(a, &e.v)
		if a.err != nil {
			return
		}
		if loaded[e.k] = e.v; len(loaded) <= i {
			a.mismatch("a map has the key %v twice", e.k)
			return
		}
		if len(a.after) == pending {
			*e = entry{}
		} else {
			e = nil
		}
	}
}
