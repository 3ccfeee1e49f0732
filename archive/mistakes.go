package archive

import (
	"reflect"
	"slices"
	"unsafe"
)

// This file finds, at the end of a save, the mistakes that would otherwise show
// only as wrong values after a load.

// A span is a run of objects that were saved in place.
type span struct {
	first Archiver
	n     int
}

func noteInPlace[T any, P Ptr[T]](a *Archive, first *T, n int) {
	if unsafe.Sizeof(*first) > 0 {
		a.inPlace = append(a.inPlace, span{P(first), n})
	}
}

func (a *Archive) checkSaved() {
	if a.err != nil {
		return
	}
	types := make([]reflect.Type, 0, 16) // few, so a list is quicker than a map
	index := func(object Archiver) int {
		t := reflect.TypeOf(object)
		if i := slices.Index(types, t); i >= 0 {
			return i
		}
		a.checkReceiver(t.Elem())
		types = append(types, t)
		return len(types) - 1
	}
	for _, object := range a.objects {
		index(object)
	}
	// Most types are only ever held one way, which spares looking up their objects.
	pointedTo := len(types)
	for _, s := range a.inPlace {
		if index(s.first) < pointedTo {
			a.checkNotPointedTo(s)
		}
	}
}

// checkReceiver fails if the Archive method of t would load into a copy.
func (a *Archive) checkReceiver(t reflect.Type) {
	if t.Size() == 0 || !t.Implements(reflect.TypeFor[Archiver]()) {
		return
	}
	if t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			if field.Anonymous && field.Type.Implements(reflect.TypeFor[Archiver]()) {
				return // the method may be that of an embedded pointer
			}
		}
	}
	a.failf("the Archive method of %v has a value receiver, so it could load nothing: declare it on *%v", t, t)
}

func (a *Archive) checkNotPointedTo(s span) {
	t, first := reflect.TypeOf(s.first).Elem(), reflect.ValueOf(s.first).UnsafePointer()
	for i := range s.n {
		address := unsafe.Add(first, uintptr(i)*t.Size())
		if _, found, _ := a.numberOf(reflect.NewAt(t, address).Interface().(Archiver), address); found {
			a.failf("a %v is saved in place and also through a pointer, so it would load as two: hold it by pointer in both places", t)
			return
		}
	}
}
