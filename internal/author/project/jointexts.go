package project

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/language"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// This file adds the translations of a join to fields of the type text.

// A textField is what the schema has for the name of a field.
type textField struct {
	path value.Path // as it is declared, or nil if that leads to no text
	text string     // of the path
	near string     // without a path, a field that may be meant
}

// findText looks for a field among those of a kind, or with "" of any.
func findText(s *schema.Schema, kind, field string) (found textField) {
	path, err := value.ParsePath(field)
	if s == nil || err != nil {
		return found
	}
	kinds := []*schema.Kind{s.Kind(kind)}
	if kind == "" {
		kinds = append(kinds, s.Kinds()...)
	}
	var names []string
	for _, k := range kinds {
		if k == nil {
			continue
		} else if found.path = declaredText(k.Type(), path, nil); found.path != nil {
			found.text = found.path.String()
			return found
		}
		for _, f := range k.Fields {
			if f.Type.Format == schema.Text {
				names = append(names, f.Name)
			}
		}
	}
	found.near = suggest.Nearest(field, append(names, "label"))
	return found
}

// declaredText returns done and then the rest of a path as a type spells it, or nil unless that leads to a text.
func declaredText(t *schema.Type, rest, done value.Path) value.Path {
	switch isText := t != nil && t.Format == schema.Text; {
	case isText && len(rest) == 0:
		return done
	case isText || len(rest) == 0 || !t.HasTexts():
		return nil
	}
	step := rest[0]
	if index, err := strconv.ParseUint(step.Key, 10, 31); err == nil && t.Base == schema.List {
		step = value.Step{Index: int(index)}
	}
	if (step.Index >= 0) != (t.Base == schema.List) {
		return nil
	} else if t.Elem != nil {
		return declaredText(t.Elem, rest[1:], append(done, step))
	}
	for _, record := range append([]*schema.Type{t}, t.Cases...) {
		f := record.Field(step.Key)
		if i := slices.IndexFunc(record.Fields, func(f *schema.Field) bool { return strings.EqualFold(f.Name, step.Key) }); f == nil && i >= 0 {
			f = record.Fields[i]
		}
		if f == nil {
			continue
		} else if path := declaredText(f.Type, rest[1:], append(done, value.Step{Key: f.Name, Index: -1})); path != nil {
			return path
		}
	}
	return nil
}

// fieldOf is findText, done once for each.
func (r *joiner) fieldOf(kind, field string) textField {
	found, known := r.fields[[2]string{kind, field}]
	if !known {
		found = findText(r.Project.Schema, kind, field)
		r.fields[[2]string{kind, field}] = found
	}
	return found
}

// spelt returns the [Slot.Field] for what a table calls a field or the label.
func (r *joiner) spelt(word string) string {
	if word == "" || isLabelWord(word) {
		return ""
	}
	return cmp.Or(r.fieldOf("", word).text, r.fieldOf("", strings.TrimPrefix(word, "fields.")).text, word)
}

func notText(kind, field string) string {
	if kind == "" {
		return fmt.Sprintf("the schema has no field %s of the type text: declare it so", parse.Quote(field))
	}
	return fmt.Sprintf("the kind %s has no field %s of the type text: declare it so", kind, parse.Quote(field))
}

// An openField is a field of a record that a join keeps decoded, since a list may take thousands of translations.
type openField struct {
	record *source.Record
	name   string
}

// open returns the first field of a path in a map of its own.
func (r *joiner) open(rec *source.Record, path value.Path) map[string]any {
	name := path[0].Key
	v, isOpen := r.opened[openField{rec, name}]
	if !isOpen {
		var spelt string
		if spelt, v = rec.Field(name); spelt != name || v == nil {
			return map[string]any{}
		}
	}
	return map[string]any{name: v}
}

// closeFields encodes the fields that have got translations.
func (r *joiner) closeFields() {
	var tooLarge source.Problems
	for f, v := range r.opened {
		if err := f.record.SetField(f.name, v); err != nil {
			tooLarge = append(tooLarge, source.Problem{Place: f.record.Place(), Item: f.record.Name, Message: "with its translations, " + value.TooLarge().Error()})
		}
	}
	slices.SortFunc(tooLarge, func(a, b source.Problem) int { return strings.Compare(a.Item, b.Item) })
	r.Errors = append(r.Errors, slices.Compact(tooLarge)...)
}

// holder returns the record of an item's stack that a row adds a text to, or nil. A list replaces any
// before it, so a layer that has none of its own translates the entries in the record that has.
func (r *joiner) holder(item, row *source.Record, path value.Path) *source.Record {
	own := r.joinedRecord(item, row)
	if i := slices.IndexFunc(path, func(s value.Step) bool { return s.Index >= 0 }); i >= 0 && own != nil {
		stack := item.Stack()
		for _, rec := range slices.Backward(stack[:slices.Index(stack, own)+1]) {
			if _, has := path[:i].Get(r.open(rec, path)); has {
				return rec
			}
		}
	}
	return own
}

func (r *joiner) addText(t *Joined, item *source.Record, slot Slot, text string, from cell) {
	kind := r.KindOf(item)
	field := r.fieldOf(kind, slot.Field)
	p := source.Problem{Item: item.Name}
	if field.path == nil {
		if p.Place, p.Message, p.Suggestion = from.place(), notText(kind, slot.Field), field.near; t.FieldColumn != "" {
			p.Place = cell{from.row, t.FieldColumn}.place()
		}
		r.reportUnknown(p)
		return
	}
	rec := r.holder(item, from.row, field.path)
	if rec == nil {
		return
	}
	fields := r.open(rec, field.path)
	for i, step := range field.path {
		if step.Index < 0 {
			continue
		} else if _, has := field.path[:i+1].Get(fields); !has {
			p.Place, p.Message = from.place(), fmt.Sprintf("the item's record at %s has no %s: remove this translation, or give it to the item that has the list", rec.Place(), field.path[:i+1])
			r.reportUnknown(p)
			return
		}
	}
	v, _ := field.path.Get(fields)
	texts, isMap := v.(map[string]any)
	if plain, isPlain := v.(string); isPlain {
		texts = map[string]any{language.Default: plain}
	} else if v == nil {
		texts = map[string]any{}
	} else if !isMap {
		return // the commit reports the record
	}
	slot.Field = field.text
	for lang := range texts {
		if language.Same(lang, slot.Lang) {
			slot.Lang = lang
		}
	}
	if old, has := texts[slot.Lang]; has && old != text {
		p.Place, p.Message = from.place(), fmt.Sprintf("%s in %s is %s here and %s at %s: remove one",
			slot.Field, slot.Lang, parse.Quote(text), parse.Quote(scalarText(old)), r.PlaceOfValue(rec, value.JoinKey(slot.Field, slot.Lang)))
		r.Errors = append(r.Errors, p)
	} else if texts[slot.Lang] = text; !has && field.path.Set(fields, texts) == nil { // else the commit reports what is in the way
		r.opened[openField{rec, field.path[0].Key}] = fields[field.path[0].Key]
		r.joined.add(joinedPart{record: rec, slot: slot}, from)
	}
}

// reportUnknown reports a translation of something that is not there.
func (r *joiner) reportUnknown(p source.Problem) {
	if r.skipUnknown {
		p.Message = "skipped the translation: " + p.Message
		r.Warnings = append(r.Warnings, p)
	} else if !r.unread {
		r.Errors = append(r.Errors, p)
	}
}

// JoinedFrom returns the row of a translation table that gave a record a translation, or nil.
func (c *Checkout) JoinedFrom(r *source.Record, slot Slot) *source.Record {
	from, _ := c.joined.find(joinedPart{record: r, slot: slot})
	return from.row
}

// PlaceOfValue is [source.Record.PlaceOf], but finds a path such as lore.de in the translation table that has it.
func (c *Checkout) PlaceOfValue(r *source.Record, path string) source.Place {
	if i := strings.LastIndexByte(path, '.'); i > 0 {
		if from, ok := c.joined.find(joinedPart{record: r, slot: Slot{path[:i], path[i+1:]}}); ok {
			return from.place()
		}
	}
	return r.PlaceOf(path)
}
