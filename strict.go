package itemreg

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// An AnyView is a [*View] of any type.
type AnyView interface{ parts() viewParts }

type viewParts struct {
	registry *Registry // nil if the view is fixed
	follower *follower
	snapshot *Snapshot
	typ      reflect.Type
}

func (v *View[T]) parts() viewParts {
	return viewParts{v.registry, v.follower, v.current.Load(), reflect.TypeFor[T]()}
}

// Strict is what the generated method of that name calls, with the views of one registry.
// It fails, and changes nothing, unless the data has the hasher, as its String
// spells it, and its schema declares each field that an itemreg tag of the views names, be it
// optional. From then on the views refuse a commit or reload that loses such a field.
func Strict(hasher string, views ...AnyView) error {
	if len(views) == 0 {
		return nil
	}
	if r := views[0].parts().registry; r != nil {
		if err := r.take(r.following); err != nil {
			return err
		}
		defer r.following.Release()
	}
	for _, v := range views {
		p := v.parts()
		if have := p.snapshot.Hasher().String(); have != hasher {
			return fmt.Errorf("the code's constants are %s hashes, but the data has %s: generate the code again from this data", hasher, have)
		}
		if err := checkDeclared(p.snapshot, p.follower.kinds, p.typ); err != nil {
			return err
		}
	}
	for _, v := range views {
		if p := v.parts(); p.registry != nil {
			p.follower.strict.Store(new(p.typ))
		}
	}
	return nil
}

// checkStrict judges a new schema for a view that is strict.
func (f *follower) checkStrict(from, to *Snapshot) error {
	if t := f.strict.Load(); t != nil && from.schema != to.schema {
		return checkDeclared(to, f.kinds, *t)
	}
	return nil
}

func checkDeclared(s *Snapshot, kinds kindSet, t reflect.Type) error {
	if len(kinds) == 0 {
		kinds = kindSet{""}
	}
	for _, kind := range kinds {
		if path := (walked{}).undeclared(t, declaredType(s, kind), ""); path != "" {
			return fmt.Errorf("%s has the field %s, %s", t, path, lostField(kind))
		}
	}
	return nil
}

// lostField ends the message about a field that generated code has and the data lacks.
func lostField(kind string) string {
	owner := "all items"
	if kind != "" {
		owner = fmt.Sprintf("the kind %q", kind)
	}
	return "which the schema does not declare for " + owner + ": put it back, or generate the code again"
}

// declaredType returns the record of a kind, or nil if the schema of s lacks the kind.
func declaredType(s *Snapshot, kind string) *schema.Type {
	if k := s.schema.Kind(kind); k != nil && k.Name == kind {
		return k.Type()
	}
	return nil
}

// fieldType returns what a field of t, which may be nil, holds under its lists and maps, or nil.
func fieldType(t *schema.Type, name string) *schema.Type {
	f := t.Field(name)
	if f == nil {
		return nil
	}
	for t = f.Type; t.Elem != nil; {
		t = t.Elem
	}
	return t
}

// walked has the pairs of a struct and a record that were compared, since either may contain itself.
type walked map[[2]any]bool

// undeclared returns the path of the first field of a generated struct that a record, which may be nil, lacks.
func (w walked) undeclared(t reflect.Type, record *schema.Type, above string) string {
	if w[[2]any{t, record}] {
		return ""
	}
	w[[2]any{t, record}] = true
	if k := t.Kind(); k == reflect.Pointer || k == reflect.Slice || k == reflect.Map {
		return w.undeclared(t.Elem(), record, above)
	} else if k != reflect.Struct {
		return ""
	}
	for f := range t.Fields() {
		tag, inner, path := f.Tag.Get("itemreg"), record, above
		name, isTag := strings.CutPrefix(tag, ",tag=")
		if !isTag {
			name, _, _ = strings.Cut(tag, ",")
		}
		if caseName, isCase := strings.CutPrefix(tag, ",case="); isCase {
			if inner = nil; record != nil {
				inner = record.Case(caseName)
			}
		} else if name != "" && tag != "-" && name[0] != '$' {
			if inner, path = fieldType(record, name), value.JoinKey(above, name); inner == nil {
				return path
			}
		} else if !f.Anonymous {
			continue
		}
		if lost := w.undeclared(f.Type, inner, path); lost != "" {
			return lost
		}
	}
	return ""
}
