package archive

import (
	"maps"
	"reflect"
	"slices"
	"unsafe"
)

// How a pointer is written.
const (
	refNil   = 0
	refNew   = 1
	refFirst = 2 // plus the number of an object that was met before
)

// few objects are found by reading the list, so that a small save needs no map.
const few = 4

// A graph tracks the objects behind pointers.
type graph struct {
	// objects lists them by number. It is also the queue of walk.
	objects []Archiver

	// Saving: the numbers of the objects past the first few. A struct and its
	// first field have one address, so the second type met at an address goes
	// in the slower map.
	byAddress map[unsafe.Pointer]int
	byPointer map[Archiver]int
	inPlace   []span

	types      map[string]Archiver       // as in Options
	typeNames  map[reflect.Type]typeName // saving
	namesSaved uint64                    // saving
	typesMet   []reflect.Type            // loading: by number
}

type typeName struct {
	name   string
	number uint64 // from 1, once the name has been saved
}

// emptied returns a graph that reuses the memory of g and refers to no objects.
func (g *graph) emptied() graph {
	clear(g.objects)
	clear(g.inPlace)
	// Clearing a map takes as long as it ever was large.
	if len(g.byAddress) > 0 && len(g.objects) < cap(g.objects)/8 {
		return graph{inPlace: g.inPlace[:0]}
	}
	clear(g.byAddress)
	return graph{objects: g.objects[:0], byAddress: g.byAddress, inPlace: g.inPlace[:0]}
}

// walk saves or loads root and then each object that gets pointed to.
func (a *Archive) walk(root Archiver, types map[string]Archiver) {
	v := reflect.ValueOf(root)
	if v.Kind() != reflect.Pointer || v.IsNil() {
		a.failf("can't archive %T: pass a pointer that isn't nil", root)
		return
	}
	a.register(types)
	a.objects = append(a.objects, root)
	for i := 0; i < len(a.objects) && a.err == nil; i++ {
		a.object(a.objects[i])
	}
}

func (a *Archive) register(types map[string]Archiver) {
	if len(types) == 0 {
		return
	}
	a.types, a.typeNames = types, make(map[reflect.Type]typeName, len(types))
	for _, name := range slices.Sorted(maps.Keys(types)) {
		t := reflect.TypeOf(types[name])
		if t == nil || t.Kind() != reflect.Pointer {
			a.failf("Options.Types[%q] is %v: give a pointer, as in (*Sword)(nil)", name, t)
		} else if other, ok := a.typeNames[t]; ok && !a.loading {
			a.failf("Options.Types calls %v both %q and %q: only a load may have two names for a type", t, other.name, name)
		}
		a.typeNames[t] = typeName{name: name}
	}
}

// numberOf finds an object that is being saved.
func (g *graph) numberOf(v Archiver, address unsafe.Pointer) (n int, found, addressTaken bool) {
	if n = slices.Index(g.objects[:min(len(g.objects), few)], v); n >= 0 {
		return n, true, true
	}
	n, addressTaken = g.byAddress[address]
	if !addressTaken || g.objects[n] == v {
		return n, addressTaken, addressTaken
	}
	n, found = g.byPointer[v]
	return n, found, true
}

// track queues an object to be saved, if it is new, and returns its reference.
func (g *graph) track(v Archiver, address unsafe.Pointer) uint64 {
	n, found, addressTaken := g.numberOf(v, address)
	switch {
	case found:
		return refFirst + uint64(n)
	case len(g.objects) < few:
	case g.byAddress == nil:
		g.byAddress = map[unsafe.Pointer]int{address: len(g.objects)}
	case !addressTaken:
		g.byAddress[address] = len(g.objects)
	case g.byPointer == nil:
		g.byPointer = map[Archiver]int{v: len(g.objects)}
	default:
		g.byPointer[v] = len(g.objects)
	}
	g.objects = append(g.objects, v)
	return refNew
}

// Pointer saves or loads a pointer to an object. Pointers that were equal are
// equal again after a load, and nil stays nil. When loading, the object is
// filled in only after the calling method has returned; see [Archive.After].
//
// It is an error to save a pointer to an object that is also saved in place, by
// [Object] or [Objects], since it would load as two. Hold it by pointer in both
// places.
func Pointer[T any, P Ptr[T]](a *Archive, p **T) {
	if !a.loading {
		ref := uint64(refNil)
		switch {
		case *p == nil:
		case unsafe.Sizeof(**p) == 0:
			ref = a.queueEmpty(P(*p))
		default:
			ref = a.track(P(*p), unsafe.Pointer(*p))
		}
		a.putVarint(ref)
		return
	}
	switch ref := a.varint(); {
	case a.err != nil:
	case ref == refNil:
		*p = nil
	case ref == refNew:
		*p = new(T)
		a.objects = append(a.objects, P(*p))
	default:
		if v, ok := linked[P](a, ref); ok {
			*p = v
		}
	}
}

// queueEmpty is track for an object of no size. Whether two pointers to such
// objects are equal is up to the compiler, and must not show in the data.
func (g *graph) queueEmpty(v Archiver) uint64 {
	g.objects = append(g.objects, v)
	return refNew
}

// linked returns the object that a loaded reference leads to.
func linked[T any](a *Archive, ref uint64) (v T, ok bool) {
	if ref-refFirst >= uint64(len(a.objects)) {
		a.mismatch("a pointer leads to object %d of %d", ref-refFirst, len(a.objects))
		return v, false
	}
	return as[T](a, a.objects[ref-refFirst])
}

func as[T any](a *Archive, object Archiver) (v T, ok bool) {
	if v, ok = object.(T); !ok {
		a.mismatch("found %T where %v is wanted", object, reflect.TypeFor[T]())
	}
	return v, ok
}

// Interface is [Pointer] for a field of interface type. The field holds nil or
// a pointer whose type is in [Options.Types].
func Interface[I any](a *Archive, p *I) {
	if t := reflect.TypeFor[I](); t.Kind() != reflect.Interface {
		a.failf("archive.Interface was given a %v, which is not an interface type", t)
		return
	}
	if !a.loading {
		a.saveInterface(*p)
		return
	}
	var v I
	switch ref := a.varint(); ref {
	case refNil:
	case refNew:
		if object := a.newOfType(); object != nil {
			v, _ = as[I](a, object)
		}
	default:
		// What is loaded must be possible to save again.
		var ok bool
		if v, ok = linked[I](a, ref); ok {
			if _, named := a.typeNames[reflect.TypeOf(v)]; !named {
				a.mismatch("an interface holds a %T, which is not in Options.Types", v)
			}
		}
	}
	if a.err == nil {
		*p = v
	}
}

func (a *Archive) saveInterface(held any) {
	if held == nil {
		a.putVarint(refNil)
		return
	}
	v := reflect.ValueOf(held)
	t, ok := a.typeNames[v.Type()]
	switch {
	case v.Kind() != reflect.Pointer || v.IsNil():
		a.failf("an interface holds a %T that isn't a pointer to an object: store &value, or plain nil", held)
		return
	case !ok:
		a.failf("an interface holds a %T: add that type to Options.Types", held)
		return
	}
	var ref uint64
	if v.Type().Elem().Size() == 0 {
		ref = a.queueEmpty(held.(Archiver))
	} else {
		ref = a.track(held.(Archiver), v.UnsafePointer())
	}
	if a.putVarint(ref); ref != refNew {
		return
	}
	if a.putVarint(t.number); t.number == 0 {
		a.namesSaved++
		a.typeNames[v.Type()] = typeName{t.name, a.namesSaved}
		name := t.name
		a.String(&name)
	}
}

// newOfType reads a type and queues a new object of it. It returns nil after an error.
func (a *Archive) newOfType() Archiver {
	number := a.varint()
	if number == 0 {
		var name string
		a.String(&name)
		example, ok := a.types[name]
		if !ok {
			a.mismatch("the type %.60q is not in Options.Types", name)
		}
		a.typesMet = append(a.typesMet, reflect.TypeOf(example))
		number = uint64(len(a.typesMet))
	} else if number > uint64(len(a.typesMet)) {
		a.mismatch("an interface holds type %d of %d", number, len(a.typesMet))
	}
	if a.err != nil {
		return nil
	}
	object := reflect.New(a.typesMet[number-1].Elem()).Interface().(Archiver)
	a.objects = append(a.objects, object)
	return object
}
