package source

import (
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/value"
)

// A Record is one item as a file gives it. It holds its fields encoded, which
// takes a fifth of the memory of maps.
type Record struct {
	Name, Kind, Parent string
	Tags               []string
	Input              *Input
	Template           bool

	keyless bool  // it is named after its content
	index   int32 // the row's number, or the record's position in its document
	line    int32
	endLine int32
	labels  []label
	fields  string // msgpack
}

type label struct{ lang, text string }

// Definition returns the record in new maps.
func (r *Record) Definition() itemreg.Definition {
	def := itemreg.Definition{Name: r.Name, Kind: r.Kind, Parent: r.Parent, Template: r.Template, Tags: slices.Clone(r.Tags), Fields: r.Fields()}
	if len(r.labels) > 0 {
		def.Labels = make(map[string]string, len(r.labels))
		for _, l := range r.labels {
			def.Labels[l.lang] = l.text
		}
	}
	return def
}

// reuse is [Record.Definition] into the maps that def has from the record before.
// It shares the record's tags.
func (r *Record) reuse(def *itemreg.Definition) {
	labels, fields := def.Labels, def.Fields
	if labels == nil {
		labels, fields = map[string]string{}, map[string]any{}
	}
	clear(labels)
	clear(fields)
	for _, l := range r.labels {
		labels[l.lang] = l.text
	}
	if r.fields != "" {
		in := value.NewReader(r.fields)
		for range in.Next().N {
			key := in.Next().S
			fields[key], _ = in.Value(nil) // SetFields wrote it
		}
	}
	*def = itemreg.Definition{Name: r.Name, Kind: r.Kind, Parent: r.Parent, Template: r.Template, Tags: r.Tags, Labels: labels, Fields: fields}
}

// Fields returns the record's fields in a new map, or nil if it has none.
func (r *Record) Fields() map[string]any {
	if r.fields == "" {
		return nil
	}
	v, _ := value.Decode(r.fields, nil) // SetFields wrote it
	fields, _ := v.(map[string]any)
	return fields
}

// SetFields replaces the record's fields. It fails if they are past an item's limits.
func (r *Record) SetFields(fields map[string]any) (err error) {
	if r.fields = ""; len(fields) > 0 {
		r.fields, err = value.Encode(fields)
	}
	return err
}

// Label returns the record's label in a language.
func (r *Record) Label(lang string) (text string, ok bool) {
	for _, l := range r.labels {
		if l.lang == lang {
			return l.text, true
		}
	}
	return "", false
}

// SetLabel adds or replaces a label.
func (r *Record) SetLabel(lang, text string) {
	for i := range r.labels {
		if r.labels[i].lang == lang {
			r.labels[i].text = text
			return
		}
	}
	r.labels = append(r.labels, label{lang, text})
}

// Place returns where the record starts. In a workbook that is its key's cell.
func (r *Record) Place() Place {
	if r.Input.Sheet != "" {
		return r.PlaceOfPart("name")
	}
	return Place{File: r.Input.File, Line: int(r.line)}
}

// EndLine returns the last line of a CSV record. For other formats it returns the first.
func (r *Record) EndLine() int { return int(max(r.endLine, r.line)) }

// Index returns the number of the record's row in a table, from 1, or its
// position among the records of a document, from 0.
func (r *Record) Index() int { return int(r.index) }

// PlaceOf returns where a field's value stands, given its path such as
// "recipe[0].item". For a value that is absent it returns the blank cell, or
// the nearest thing around it. The first call for a document parses it again.
func (r *Record) PlaceOf(path string) Place {
	if p, err := value.ParsePath(path); err == nil {
		if at, ok := r.Input.locator.field(r, p); ok {
			return at
		}
	}
	return r.Place()
}

// PlaceOfPart returns where the record gives its "name", "kind", "parent",
// "template", "tags" or a label, as "labels.en".
func (r *Record) PlaceOfPart(part string) Place {
	if at, ok := r.Input.locator.field(r, r.Input.roles.pathOf(part)); ok {
		return at
	}
	return Place{File: r.Input.File, Sheet: r.Input.Sheet, Line: int(r.line)}
}

// A locator finds the values of one input's records.
type locator interface {
	// field returns the place of the value at a path among the item's fields.
	// A path that starts with partStep goes on with a name as the file has it.
	field(r *Record, path value.Path) (Place, bool)
}

var partStep = value.Step{Index: -2}
