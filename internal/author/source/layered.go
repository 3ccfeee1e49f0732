package source

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/record"
)

// A stack is what layers have made of a record.
type stack struct {
	over     []*Record // the layers' records for the item, in order
	replaced []*Record // those that the record has taken the place of, in order
	written  string    // the record's name as its file has it, if it replaces another
}

// Layer returns the name of the layer whose file has the record, or "".
func (r *Record) Layer() string { return r.Input.Layer }

// Stack returns the record, and then those that layers lay over it. Its other
// methods tell of the one record alone, unless they say otherwise.
func (r *Record) Stack() []*Record {
	if r.stack == nil {
		return []*Record{r}
	}
	return append([]*Record{r}, r.stack.over...)
}

// Layered reports whether a layer has a record for the item.
func (r *Record) Layered() bool { return r.stack != nil || r.Layer() != "" }

// Replaced returns the earlier records for the item that have no effect, since a layer replaces it.
func (r *Record) Replaced() []*Record {
	if r.stack == nil {
		return nil
	}
	return r.stack.replaced
}

// WrittenName returns the name by which the record's file calls its item. In a layer that may be an old one, or an id.
func (r *Record) WrittenName() string {
	if r.stack == nil {
		return r.Name
	}
	return r.stack.written
}

// In returns the record of the stack that a layer has, or for "" the one outside any layer, or nil. r may be nil.
func (r *Record) In(layer string) *Record {
	if r == nil || r.Layer() == layer {
		return r
	}
	for _, over := range r.Stack() {
		if over.Layer() == layer {
			return over
		}
	}
	return nil
}

// Under returns a copy of r with a layer's record among those over it. before reports
// whether that is to apply before one that is there, and may be nil.
func (r *Record) Under(over *Record, before func(*Record) bool) *Record {
	out, list := *r, r.Stack()[1:]
	at := len(list)
	for before != nil && at > 0 && before(list[at-1]) {
		at--
	}
	out.stack, out.sum = &stack{slices.Insert(list, at, over), r.Replaced(), r.WrittenName()}, 0
	return &out
}

// Replacing returns a copy of r that stands for the item of another record in its place.
func (r *Record) Replacing(old *Record) *Record {
	out := *r
	out.Name, out.hash, out.sum = old.Name, old.hash, 0
	out.stack = &stack{replaced: slices.Concat(old.Replaced(), old.Stack()), written: r.Name}
	return &out
}

// Copy returns a record that may be changed.
func (r *Record) Copy() *Record {
	out := *r
	out.sum = 0
	return &out
}

// Bare returns a record that stands where r does, and says nothing about the item with a name.
func (r *Record) Bare(name string) *Record {
	return &Record{Name: name, Input: r.Input, index: r.index, line: r.line, endLine: r.endLine, fields: record.NoFields}
}

// SaysTemplate reports whether the record's file tells templates from items by what each record has, so that
// not being a template is something that the record says.
func (r *Record) SaysTemplate() bool { return r.Template || r.Input.roles.TemplateHas != "" }

// FinalKind returns the kind that the stack gives the item, or "".
func (r *Record) FinalKind() (kind string) {
	if r.stack == nil && r.stated == "" {
		return r.Kind
	}
	for _, s := range r.statements() {
		kind = cmp.Or(s.Kind, kind)
	}
	return kind
}

// FinalParents returns the parents that the stack gives the item.
func (r *Record) FinalParents() []string {
	if r.stack == nil && r.stated == "" {
		return r.Parents()
	}
	return record.Parents(r.statements())
}

// FinalField is [Record.Field] of the last record in the stack that has the field.
func (r *Record) FinalField(name string) (spelt string, v any) {
	if r.stack != nil {
		for _, over := range slices.Backward(r.stack.over) {
			if spelt, v = over.Field(name); v != nil {
				return spelt, v
			}
		}
	}
	return r.Field(name)
}

// Position returns the index of the record with a name, or -1. The set must have been deduplicated.
func (s *Set) Position(name string) int {
	return int(*s.index.slot(s.Records, s.index.hasher.Sum(name), name)) - 1
}

// Append adds a record whose name is new to a set that has been deduplicated, and keeps it so.
func (s *Set) Append(r *Record) {
	x := s.index
	s.Records, x.hashes = append(s.Records, r), append(x.hashes, x.hasher.Sum(r.Name))
	from := len(s.Records) - 1
	if 2*len(s.Records) > len(x.slots) {
		x.slots, from = make([]int32, 2<<bits.Len(uint(len(s.Records)))), 0
	}
	for i := from; i < len(s.Records); i++ {
		*x.slot(s.Records, x.hashes[i], s.Records[i].Name) = int32(i + 1)
	}
}

// Include takes over all that another set has found but its records.
func (s *Set) Include(other *Set) {
	s.Inputs, s.unread = append(s.Inputs, other.Inputs...), s.unread || other.unread
	s.Errors, s.Warnings = append(s.Errors, other.Errors...), append(s.Warnings, other.Warnings...)
}

// encoded returns the item as the whole stack gives it.
func (r *Record) encoded() commit.Encoded {
	if r.stated != "" || r.Layered() {
		return commit.Stated(r.Name, r.Template, r.statements())
	}
	e := commit.Encoded{Name: r.Name, Kind: r.Kind, Parent: r.Parent, Tags: r.tags, Labels: r.labels, Fields: r.fields}
	if r.Template {
		e.Flags = record.Template
	}
	return e
}

// statements returns the statements of the whole stack.
func (r *Record) statements() (list []record.Statement) {
	if r.Layer() != "" {
		list = append(list, record.Statement{Fields: record.NoFields})
	}
	for _, at := range r.Stack() {
		list = append(list, at.said()...)
	}
	return list
}
