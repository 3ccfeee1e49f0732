package source

import (
	"cmp"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// A Record is one item as a file gives it, encoded as a commit takes it.
type Record struct {
	Name, Kind, Parent string
	Input              *Input
	Template           bool

	keyless              bool  // it is named after its content
	index                int32 // the row's number, or the record's position in its document
	line, endLine        int32
	tags, labels, fields string
	stated               string // see state
	stack                *stack // nil unless a layer has a record for an earlier item
	sum                  uint64
	stamp                uint64       // of its row in a CSV file, or 0: see reuseOrRecord
	hash                 strhash.Hash // of the name, by the default algorithm
}

type label struct{ lang, text string }

// encodeLabels sorts the labels, whose languages differ.
func encodeLabels(labels []label) string {
	if len(labels) == 0 {
		return ""
	}
	slices.SortFunc(labels, func(a, b label) int { return cmp.Compare(a.lang, b.lang) })
	var scratch [256]byte
	b := value.AppendMapHead(scratch[:0], len(labels))
	for _, l := range labels {
		b = value.AppendText(value.AppendText(b, l.lang), l.text)
	}
	return string(b)
}

// seal works out the hash and the checksum, the second of which a change sets to zero.
func (r *Record) seal() {
	r.sum, r.hash = 0, strhash.Of(r.Name)
	for _, text := range [...]string{r.Name, r.Kind, r.Parent, r.tags, r.labels, r.fields, onlyIf(r.Template, "template"), onlyIf(r.keyless, "keyless")} {
		r.sum = bits.RotateLeft64(r.sum, 29)*0x9e3779b97f4a7c15 + xxh3.HashString(text)
	}
	if r.stated != "" || r.Layered() {
		r.sum += xxh3.HashString(r.encoded().Statements)
	}
}

// Sum returns a checksum of what the record and its stack say, wherever they stand.
func (r *Record) Sum() uint64 {
	if r.sum == 0 || r.stack != nil {
		changed := *r
		changed.seal()
		return changed.sum
	}
	return r.sum
}

// Definition returns the item that the record and its stack give, in new maps.
func (r *Record) Definition() itemreg.Definition {
	e := r.encoded()
	def := itemreg.Definition(e.Decode())
	if len(def.Fields) == 0 {
		def.Fields = nil
	}
	return def
}

// Fields returns the record's fields in a new map, or nil if it has none.
func (r *Record) Fields() map[string]any {
	if r.fields == record.NoFields {
		return nil
	}
	return record.Fields(r.fields, nil)
}

// FieldsSize returns the bytes of the record's encoded fields.
func (r *Record) FieldsSize() int { return len(r.fields) }

// Field returns the field with a name, or else with it in another letter case, and how it is spelt.
func (r *Record) Field(name string) (spelt string, v any) {
	in := value.NewReader(r.fields)
	for range in.Next().N {
		key := in.Next().S
		if key != name && (spelt != "" || !strings.EqualFold(key, name)) {
			in.Skip()
			continue
		}
		spelt = key
		if v, _ = in.Value(nil); key == name { // this package encoded it
			break
		}
	}
	return cmp.Or(spelt, name), v
}

// ChangeFields offers each field that has a type in types to change, which returns another value
// and true, or false. It fails if the fields would be past an item's limits.
func (r *Record) ChangeFields(types map[string]*schema.Type, change func(name string, t *schema.Type, v any) (any, bool)) (err error) {
	var b []byte
	in, copied := value.NewReader(r.fields), 0
	for range in.Next().N {
		start, name := len(r.fields)-len(in.Rest()), in.Next().S
		t := types[name]
		if t == nil {
			in.Skip()
			continue
		}
		old, _ := in.Value(nil)
		if v, changed := change(name, t, old); changed {
			if b, err = value.AppendEntry(append(slices.Grow(b, len(r.fields)+32), r.fields[copied:start]...), name, v); err != nil {
				return err
			}
			copied = len(r.fields) - len(in.Rest())
		}
	}
	if b != nil {
		r.fields, r.sum = string(append(b, r.fields[copied:]...)), 0
	}
	return nil
}

// SetField gives the record a field, in place of one with that name. It fails if the fields would be past an item's limits.
func (r *Record) SetField(name string, v any) error {
	in := value.NewReader(r.fields)
	count := int(in.Next().N) + 1
	all, later, kept := in.Rest(), in.Rest(), ""
	for later != "" {
		key := in.Next().S
		if in.Skip(); key >= name {
			if kept = later; key == name {
				kept, count = in.Rest(), count-1
			}
			break
		}
		later = in.Rest()
	}
	b, err := value.AppendEntry(append(value.AppendMapHead(nil, count), all[:len(all)-len(later)]...), name, v)
	if err != nil {
		return err
	} else if len(b)+len(kept) > value.MaxSize {
		return value.TooLarge()
	}
	r.fields, r.sum = string(append(b, kept...)), 0
	return nil
}

// Tags returns the record's tags.
func (r *Record) Tags() []string { return record.Texts(r.tags) }

// AddTag adds a tag that the record lacks.
func (r *Record) AddTag(tag string) {
	in := value.NewReader(r.tags)
	count := int(in.Next().N)
	r.tags = string(value.AppendText(append(value.AppendListHead(nil, count+1), in.Rest()...), tag))
	r.sum = 0
}

// Labels yields the record's labels, sorted by language.
func (r *Record) Labels(yield func(lang, text string) bool) {
	in := value.NewReader(r.labels)
	for range in.Next().N {
		if !yield(in.Next().S, in.Next().S) {
			return
		}
	}
}

// Label returns the record's label in a language.
func (r *Record) Label(lang string) (string, bool) {
	for have, text := range r.Labels {
		if have == lang {
			return text, true
		}
	}
	return "", false
}

// AddLabel adds a label in a language in which the record has none.
func (r *Record) AddLabel(lang, text string) {
	in := value.NewReader(r.labels)
	count := int(in.Next().N)
	all, later := in.Rest(), in.Rest()
	for later != "" && in.Next().S < lang {
		in.Next()
		later = in.Rest()
	}
	var scratch [512]byte
	b := append(value.AppendMapHead(scratch[:0], count+1), all[:len(all)-len(later)]...)
	r.labels, r.sum = string(append(value.AppendText(value.AppendText(b, lang), text), later...)), 0
}

// Line returns the line, or the row of a sheet, on which the record starts.
func (r *Record) Line() int { return int(r.line) }

// Place returns where the record starts. In a workbook that is its key's cell.
func (r *Record) Place() Place {
	at := Place{File: r.Input.File, Sheet: r.Input.Sheet, Line: int(r.line)}
	if r.Input.keyColumn != "" {
		at.Cell = r.Input.keyColumn + strconv.Itoa(int(r.index))
	} else if r.Input.KeyRow > 0 {
		at.Cell = parse.CellName(int(r.index)-1, r.Input.KeyRow)
	}
	return at
}

// EndLine returns the last line of a CSV record. For other formats it returns the first.
func (r *Record) EndLine() int { return int(max(r.endLine, r.line)) }

// Index returns the number of the record's row in a table, from 1, or its
// position among the records of a document, from 0.
func (r *Record) Index() int { return int(r.index) }

// PlaceOf returns where a field's value stands, given its path such as
// "recipe[0].item" or "$multiply.price". For a value that is absent it returns the blank cell, or
// the nearest thing around it. The first call for a document, or for a restored file, parses it.
func (r *Record) PlaceOf(path string) Place {
	op, path := cutOperand(path)
	if p, err := value.ParsePath(path); op != "" {
		if at, ok := r.Input.locator().operand(r, op, p); ok {
			return at
		}
	} else if err == nil {
		if at, ok := r.Input.locator().field(r, p); ok {
			return at
		}
	}
	return r.Place()
}

// PlaceOfPart returns where the record gives its "name", "kind", "parent",
// "template", "tags" or a label, as "labels.en".
func (r *Record) PlaceOfPart(part string) Place {
	if at, ok := r.Input.locator().field(r, r.Input.roles.pathOf(part)); ok {
		return at
	}
	return Place{File: r.Input.File, Sheet: r.Input.Sheet, Line: int(r.line)}
}

// A locator finds the values of one input's records.
type locator interface {
	// field returns the place of the value at a path among the item's fields.
	// A path that starts with partStep goes on with a name as the file has it.
	field(r *Record, path value.Path) (Place, bool)
	// operand does so for what an operation does to the field at a path, which may be empty.
	operand(r *Record, op string, path value.Path) (Place, bool)
}

var partStep = value.Step{Index: -2}
