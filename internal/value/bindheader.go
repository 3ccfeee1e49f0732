package value

import (
	"reflect"
	"unsafe"

	"github.com/itemreg/itemreg/strhash"
)

// A Header is what an item has beside its fields.
type Header interface {
	Name() string
	Hash() strhash.Hash
	Kind() string
	Parent() string
	Tags() []string
	Label(lang string) string
	Labels() map[string]string
}

// headerFiller returns the function that stores the named header value in a
// struct field of type t, or nil if there is no such value of that type.
func headerFiller(name string, t reflect.Type) func(Header, unsafe.Pointer) {
	switch name {
	case "name":
		return filler(t, Header.Name)
	case "hash":
		return filler(t, Header.Hash)
	case "kind":
		return filler(t, Header.Kind)
	case "parent":
		return filler(t, Header.Parent)
	case "tags":
		return filler(t, Header.Tags)
	case "label":
		return filler(t, func(h Header) string { return h.Label("") })
	case "labels":
		return filler(t, Header.Labels)
	}
	return nil
}

func filler[V any](t reflect.Type, get func(Header) V) func(Header, unsafe.Pointer) {
	want := reflect.TypeFor[V]()
	if t.Kind() != want.Kind() || !want.ConvertibleTo(t) {
		return nil
	}
	return func(h Header, p unsafe.Pointer) { *(*V)(p) = get(h) }
}
