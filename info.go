package itemreg

import (
	"strconv"

	"github.com/itemreg/itemreg/internal/value"
)

// An Info tells what a view's struct may leave out: an item's labels and tags, and whether
// a field is absent or zero. Generated code gives it a typed method for each field.
type Info struct {
	Item *Item // nil for an item that is not there, which has no labels, tags or fields
}

// Info returns the [Info] of the view's item with a hash, which may be that of an old name.
func (v *View[T]) Info(h StringHash) Info {
	s := v.slot()
	if _, ok := s.find(h); !ok {
		return Info{}
	}
	return Info{s.items.get(h)}
}

// Label is [Item.Label].
func (i Info) Label(lang string) string {
	if i.Item == nil {
		return ""
	}
	return i.Item.Label(lang)
}

// Tags is [Item.Tags].
func (i Info) Tags() []string {
	if i.Item == nil {
		return nil
	}
	return i.Item.Tags()
}

// HasTag is [Item.HasTag].
func (i Info) HasTag(tag string) bool { return i.Item != nil && i.Item.HasTag(tag) }

// Fields returns the [Part] that holds all of the item's fields.
func (i Info) Fields() Part {
	if i.Item == nil {
		return Part{}
	}
	return Part{i.Item.rec.Fields()}
}

// A Part is a place in an item's fields, which may be absent, as the zero Part and
// all its parts are. Its methods read the stored bytes, and allocate nothing.
type Part struct {
	encoded string // the value, and whatever follows it
}

// Present reports whether there is a value other than null.
func (p Part) Present() bool {
	r := value.NewReader(p.encoded)
	t := r.Next().Type
	return t != value.Invalid && t != value.Null
}

// Field returns a field of a record, or an entry of a map whose keys are text or an enum.
func (p Part) Field(name string) Part {
	return p.entry(func(key value.Token) bool { return key.Type == value.String && key.S == name })
}

// Ref returns an entry of a map whose keys are references.
func (p Part) Ref(h StringHash) Part {
	return p.entry(func(key value.Token) bool { return key.Type == value.Reference && key.N == uint64(h) })
}

// Int returns an entry of a map whose keys are signed integers.
func (p Part) Int(n int64) Part {
	var digits [20]byte
	return p.Field(string(strconv.AppendInt(digits[:0], n, 10)))
}

// Uint returns an entry of a map whose keys are unsigned integers.
func (p Part) Uint(n uint64) Part {
	var digits [20]byte
	return p.Field(string(strconv.AppendUint(digits[:0], n, 10)))
}

func (p Part) entry(matches func(key value.Token) bool) Part {
	r := value.NewReader(p.encoded)
	if t := r.Next(); t.Type == value.Map {
		for range t.N {
			if matches(r.Next()) {
				return Part{r.Rest()}
			}
			r.Skip()
		}
	}
	return Part{}
}

// Index returns an entry of a list.
func (p Part) Index(i int) Part {
	r := value.NewReader(p.encoded)
	if t := r.Next(); t.Type != value.List || i < 0 || uint64(i) >= t.N {
		return Part{}
	}
	for range i {
		r.Skip()
	}
	return Part{r.Rest()}
}

// Case returns p if it is a union whose field tag holds the name of that case, and otherwise an absent Part.
func (p Part) Case(tag, name string) Part {
	if r := value.NewReader(p.Field(tag).encoded); r.Next().S != name {
		return Part{}
	}
	return p
}
