package itemreg

import (
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/language"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/value"
)

// An Item is one definition as readers see it, with its parents and the
// schema's defaults applied. It never changes, nothing that it returns can
// change it, and it stays readable after it has left the registry.
//
// The field methods take a path such as "price" or "recipe[0].item". They read
// the stored bytes each time; for a hot path, use a [View].
type Item struct {
	hash   StringHash
	rec    record.Record
	naming *naming
}

// Hash returns the hash of the item's current name.
func (it *Item) Hash() StringHash { return it.hash }

// Name returns the name as it was typed. In a stripped copy without its
// sidecar that is the hash as text.
func (it *Item) Name() string { return it.naming.show(it.hash, it.rec.Name()) }

// String returns the name.
func (it *Item) String() string { return it.Name() }

// Kind returns the item's kind, or else that of its parent, or "".
func (it *Item) Kind() string { return it.rec.Kind() }

// Parent returns the name of the item or template that this one inherits from,
// or "".
func (it *Item) Parent() string {
	if it.rec.Flags()&record.HasLinks == 0 {
		return ""
	}
	if p := it.rec.Parent(); p.Hash != 0 {
		return it.naming.show(p.Hash, p.Text)
	}
	return ""
}

// Parents returns the names of all parents, of which an earlier one wins. A stripped copy knows only the first.
func (it *Item) Parents() []string {
	if names := record.Parents(it.statements()); names != nil || it.Parent() == "" {
		return names
	}
	return []string{it.Parent()}
}

// statements returns the statements of an item with layers, relative changes or several parents.
func (it *Item) statements() []record.Statement {
	if it.rec.Flags()&record.HasLinks == 0 {
		return nil
	}
	p := it.rec.Parts()
	return record.Statements(p.Statements())
}

// IsTemplate reports whether this is a template and not an item proper.
func (it *Item) IsTemplate() bool { return it.rec.Flags()&record.Template != 0 }

// ID returns the game's numeric id, if the schema declares one and the item has it.
func (it *Item) ID() (int64, bool) {
	if it.rec.Flags()&record.HasID == 0 {
		return 0, false
	}
	return it.rec.Parts().ID, true
}

// Redirects returns the old names that still lead to this item.
func (it *Item) Redirects() []string {
	var names []string
	for _, n := range it.redirects() {
		names = append(names, it.naming.show(n.Hash, n.Text))
	}
	return names
}

func (it *Item) redirects() []record.Name {
	if it.rec.Flags()&record.HasRedirects == 0 {
		return nil
	}
	return it.rec.Parts().Redirects
}

// Tags returns the tags, those of the parents first.
func (it *Item) Tags() []string { return record.Texts(it.rec.Tags()) }

// HasTag reports whether the item has the tag, spelt exactly so.
func (it *Item) HasTag(tag string) bool {
	r := value.NewReader(it.rec.Tags())
	for range r.Next().N {
		if t := r.Next(); t.Type != value.String || t.S == tag {
			return t.Type == value.String
		}
	}
	return false
}

// Labels returns the display names by language.
func (it *Item) Labels() map[string]string { return record.Labels(it.rec.Labels()) }

// Label returns the display name for a language. It falls back from "pt-BR" to
// "pt", then to "en", then to the first label; an item with none gives "".
// Before "en", Chinese tries the tags of its script: zh-Hans for zh or zh-CN, zh-TW for zh-Hant.
func (it *Item) Label(lang string) string {
	labels := it.rec.Labels()
	if label, ok := fallBack(lang, func(lang string) (string, bool) { return findLabel(labels, lang) }); ok {
		return label
	}
	r := value.NewReader(labels)
	r.Next()
	r.Next()
	return r.Next().S
}

func findLabel(labels, lang string) (string, bool) {
	r := value.NewReader(labels)
	r.Next()
	for r.Rest() != "" {
		if have, label := r.Next().S, r.Next().S; language.Same(have, lang) {
			return label, true
		}
	}
	return "", false
}

// Fields returns a copy of all fields. A reference appears as its item's name.
func (it *Item) Fields() map[string]any { return record.Fields(it.rec.Fields(), it.naming.refName) }

// Field returns a copy of the value at a path.
func (it *Item) Field(path string) (any, bool) {
	if r := value.NewReader(it.rec.Fields()); r.Seek(path, it.naming.hasher) {
		return r.Value(it.naming.refName)
	}
	return nil, false
}

func (it *Item) token(path string) value.Token {
	if r := value.NewReader(it.rec.Fields()); r.Seek(path, it.naming.hasher) {
		return r.Next()
	}
	return value.Token{}
}

// Int returns the field at a path if it is a whole number that fits.
func (it *Item) Int(path string) (int64, bool) { return it.token(path).Int64() }

// Float returns the field at a path if it is a number that a float64 holds.
func (it *Item) Float(path string) (float64, bool) { return it.token(path).Float64() }

// Bool returns the field at a path if it is a bool.
func (it *Item) Bool(path string) (v, ok bool) {
	t := it.token(path)
	return t.Type == value.Bool && t.N == 1, t.Type == value.Bool
}

// Text returns the field at a path if it is a string. A reference is not one.
func (it *Item) Text(path string) (string, bool) {
	if t := it.token(path); t.Type == value.String {
		return t.S, true
	}
	return "", false
}

// Ref returns the hash of the item that the field at a path refers to or names.
func (it *Item) Ref(path string) (StringHash, bool) {
	h, _ := it.token(path).Hash(it.naming.hasher)
	return h, h != 0
}

// A Reference is a field of one item that refers to another.
type Reference struct {
	From *Item
	Path string
	To   StringHash
}

// References returns the item's fields that the schema declares as references.
func (it *Item) References() []Reference {
	var refs []Reference
	if it.rec.Flags()&record.HasLinks != 0 {
		value.Refs(it.rec.Fields(), func(path string, ref value.Ref) { refs = append(refs, Reference{it, path, ref.Hash}) })
	}
	return refs
}

// Definition returns what the item itself says, without what it inherits and
// without defaults. A release copy keeps only the result, so there Definition
// returns that, with no parent.
func (it *Item) Definition() Definition {
	def := Definition(commit.DefinitionOf(it.rec, it.naming.refName))
	def.Name = it.Name()
	return def
}

// MarshalJSON writes the native record as readers see it, with its hash.
func (it *Item) MarshalJSON() ([]byte, error) {
	def := commit.Definition{Name: it.Name(), Kind: it.Kind(), Tags: it.Tags(), Labels: it.Labels(), Fields: it.Fields(), Template: it.IsTemplate()}
	def.SetParents(it.Parents())
	return appendJSON(nil, def, it.hash.Hex()), nil
}

// binders holds a *sync.Pool of *value.Binder for each type given to Decode.
var binders sync.Map

// Decode sets what v points to from the item, by the rules of [Bind]. It
// replaces that value whole, or if it fails leaves it as it was.
func (it *Item) Decode(v any) error {
	target := reflect.ValueOf(v)
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return errors.New("Item.Decode needs a pointer that is not nil")
	}
	t := target.Type().Elem()
	cached, ok := binders.Load(t)
	if !ok {
		cached, _ = binders.LoadOrStore(t, new(sync.Pool))
	}
	pool := cached.(*sync.Pool)
	b, ok := pool.Get().(*value.Binder)
	if !ok {
		var err error
		if b, err = value.NewBinder(t); err != nil {
			return err
		}
	}
	defer pool.Put(b)
	it.naming.configure(b)
	fresh := reflect.New(t)
	if err := b.Decode(it.rec.Fields(), it, fresh.UnsafePointer()); err != nil {
		return fmt.Errorf("item %q: %w", it.Name(), err)
	}
	target.Elem().Set(fresh.Elem())
	return nil
}
