package codegen

import (
	"fmt"
	"go/token"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A goIndex is an index of the schema, with the names that it has in Go.
type goIndex struct {
	*schema.Index
	member  string // of the struct that holds a kind's indexes
	keyType string
	parts   []goKeyPart

	finder, count, floor, ceiling *goMethod // those that its form has
}

// A goKeyPart is one field of an index's key.
type goKeyPart struct {
	path  string
	param string // also its name in a key of several parts
	typ   *schema.Type
}

// fieldsOn returns the fields that an index's path leads through, each after the record that has it.
func fieldsOn(t *schema.Type, text string) (records []*schema.Type, fields []*schema.Field) {
	if text == schema.TagsPath {
		return nil, nil
	}
	path, _ := value.ParsePath(text) // the schema has checked it
	for _, step := range path {
		records, fields = append(records, t), append(fields, t.Field(step.Key))
		t = innermost(t.Field(step.Key).Type)
	}
	return records, fields
}

// goIndexable returns the indexes that a kind declares, but for those on fields that its struct lacks.
func goIndexable(k *schema.Kind) []*schema.Index {
	return slices.DeleteFunc(slices.Clone(k.Indexes()), func(ix *schema.Index) bool {
		return ix.Kind != k.Name || slices.ContainsFunc(ix.Fields, func(path string) bool {
			records, fields := fieldsOn(k.Type(), path)
			for i, f := range fields {
				if records[i].Tag == "" && !goCanTag(f) {
					return true
				}
			}
			return false
		})
	})
}

func (w *writer) planGoIndexes(g *goViews) {
	for _, k := range w.kinds {
		for _, ix := range k.Indexes() {
			if ix.Kind == k.Name && !slices.Contains(goIndexable(k), ix) {
				w.warnings = append(w.warnings, fmt.Sprintf("%s has no finder for the index %q, since it lacks a field of that: rename the field", w.names[k.Type()], ix.Name))
			}
		}
	}
	for _, v := range g.views {
		declared := goIndexable(v.kind)
		if len(declared) == 0 {
			continue
		}
		if v.kind.Name == "" {
			w.warnOfRetypedShared(v.kind)
		}
		v.indexesType, v.filler = w.top.one(v.typ+"Indexes"), w.top.one("Index"+v.typ)
		members := newScope().claim(each(declared, func(ix *schema.Index) string { return ix.Name }), func(name string) string { return "by" + goMember(name) })
		for i, ix := range declared {
			name := v.typ + "By" + goMember(ix.Name)
			method := func(suffix string) *goMethod {
				return g.method(name+suffix, fmt.Sprintf("the index %q of %s", ix.Name, v.typ), "index", v.typ, ix.Name, suffix)
			}
			planned := &goIndex{Index: ix, member: members[i], finder: method("")}
			switch ix.Form {
			case schema.GroupIndex:
				planned.count = method("Count")
			case schema.SortedIndex:
				planned.floor, planned.ceiling = method("Floor"), method("Ceiling")
			}
			w.planGoKey(v, planned, lowerFirst(name)+"Key")
			v.indexes = append(v.indexes, planned)
		}
	}
}

// warnOfRetypedShared tells of kinds that may not fit the view of all items, which Bind makes for its indexes.
func (w *writer) warnOfRetypedShared(shared *schema.Kind) {
	for _, k := range w.kinds {
		if i := slices.IndexFunc(shared.Fields, func(f *schema.Field) bool { return !sameInCode(f.Type, k.Field(f.Name).Type) }); i >= 0 {
			w.warnings = append(w.warnings, fmt.Sprintf(
				"Bind reads all items as AnyItem for their indexes, which may fail, since %s gives the field %q another type: give both the same, or move the indexes to kinds",
				w.names[k.Type()], shared.Fields[i].Name))
		}
	}
}

func (w *writer) planGoKey(v *goView, ix *goIndex, structName string) {
	if len(ix.Fields) > 1 {
		ix.keyType = w.top.one(structName)
	}
	params := newScope("x", "yield", "try", "found", "ok", "nil", "true", "false", "bool", ix.keyType).claim(ix.Fields, func(path string) string {
		id := lowerFirst(goMember(path))
		if path == schema.TagsPath {
			return "tag"
		} else if token.IsKeyword(id) {
			return id + "_"
		}
		return id
	})
	for i, path := range ix.Fields {
		t := &schema.Type{Base: schema.String}
		if records, fields := fieldsOn(v.kind.Type(), path); fields != nil {
			t = w.memberType(records[len(fields)-1], fields[len(fields)-1].Name)
		}
		for t.Base == schema.List && t.Format != schema.Flags {
			t = t.Elem
		}
		if t.Base == schema.Map {
			t = t.Key
		}
		ix.parts = append(ix.parts, goKeyPart{path, params[i], t})
	}
	if t := ix.parts[0].typ; ix.Form == schema.SortedIndex && isMoment(t) {
		ix.keyType = "int64"
	} else if len(ix.Fields) == 1 {
		ix.keyType = w.goType(t)
	}
}

// lowerFirst makes an exported identifier a private one, as in maxStack and id.
func lowerFirst(id string) string {
	if id == strings.ToUpper(id) {
		return strings.ToLower(id)
	}
	runes := []rune(id)
	runes[0] = unicode.ToLower(runes[0])
	return string(runes)
}

// key returns the expression for a key whose parts have the given values.
func (ix *goIndex) key(values ...string) string {
	values = slices.Clone(values)
	for i, part := range ix.parts {
		switch {
		case isMoment(part.typ) && ix.Form == schema.SortedIndex:
			values[i] += ".UnixMicro()" // nanoseconds end in the year 2262
		case isMoment(part.typ):
			values[i] += ".UTC()" // so that == compares the moment alone
		}
	}
	if len(values) == 1 {
		return values[0]
	}
	return ix.keyType + "{" + strings.Join(values, ", ") + "}"
}

// maker returns the function of package index that makes the index, which also starts the name of its type.
func (ix *goIndex) maker() string { return "itemindex." + exported(string(ix.Form)) }

func (w *writer) goIndexes(v *goView) {
	if len(v.indexes) == 0 {
		return
	}
	w.linef("\n// %s holds the indexes that the schema declares for %s.\ntype %[1]s struct {", v.indexesType, v.typ)
	w.linef("finders *itemreg.Finders")
	for _, ix := range v.indexes {
		w.linef("%s *%sIndex[%s, %s]", ix.member, ix.maker(), v.typ, ix.keyType)
	}
	w.linef("}\n\n// %s indexes a view of a registry, as Bind does, or of a pack.", v.filler)
	w.linef("func %s(view itemindex.View[%s]) (*%s, error) {", v.filler, v.typ, v.indexesType)
	w.linef("finders, err := itemreg.NewFinders[%s](view, %s)", v.typ, strings.Join(each(append([]string{v.kind.Name}, v.keyPaths()...), strconv.Quote), ", "))
	w.linef("if err != nil {\nreturn nil, err\n}\nx := &%s{finders: finders}", v.indexesType)
	for _, ix := range v.indexes {
		w.goKeyFunction(v, ix)
		w.linef("if err != nil {\nx.Close()\nreturn nil, err\n}")
	}
	w.linef("return x, nil\n}\n\n// At returns the indexes fixed at one snapshot.")
	w.linef("func (x *%s) At(s *itemreg.Snapshot) *%[1]s {\nif x == nil {\nreturn nil\n}\nreturn &%[1]s{\nfinders: x.finders.At(s),", v.indexesType)
	for _, ix := range v.indexes {
		w.linef("%s: x.%[1]s.At(s),", ix.member)
	}
	w.linef("}\n}\n\n// Close stops the indexes from following commits.\nfunc (x *%s) Close() {", v.indexesType)
	for _, ix := range v.indexes {
		w.linef("if x != nil && x.%s != nil {\nx.%[1]s.Close()\n}", ix.member)
	}
	w.linef("if x != nil && x.finders != nil {\nx.finders.Close()\n}\n}")
	for _, ix := range v.indexes {
		w.goFinders(v, ix)
	}
}

// keyPaths returns the fields that the view's indexes are keyed on, each once.
func (v *goView) keyPaths() (paths []string) {
	for _, ix := range v.indexes {
		for _, path := range ix.Fields {
			if path != schema.TagsPath && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// goKeyFunction writes the call that makes an index, with the function that gives an item's keys.
func (w *writer) goKeyFunction(v *goView, ix *goIndex) {
	results, found := "(key "+ix.keyType+", ok bool)", "return %s, true"
	if ix.Form == schema.GroupIndex {
		results, found = "(keys []"+ix.keyType+")", "keys = append(keys, %s)"
	}
	w.linef("x.%s, err = %sWithInfo(view, func(v *%s, info itemreg.Info) %s {", ix.member, ix.maker(), v.typ, results)
	var values []string
	blocks := 0
	for _, part := range ix.parts {
		value, heads := w.goKeyValues(v.kind.Type(), part)
		for _, head := range heads {
			w.linef("%s {", head)
		}
		values, blocks = append(values, value), blocks+len(heads)
	}
	w.linef(found, ix.key(values...))
	w.closeBlocks(blocks)
	w.linef("return\n})")
}

// goKeyValues returns the heads of the blocks in which an expression takes each value that the item v has for
// one part of a key. Only one part of a key has loops, so their variables hide none that another needs.
func (w *writer) goKeyValues(kind *schema.Type, key goKeyPart) (expr string, heads []string) {
	if key.path == schema.TagsPath {
		return "tag", []string{"for _, tag := range info.Tags()"}
	}
	records, fields := fieldsOn(kind, key.path)
	expr, part, t := "v", "info.Fields()", kind
	for i, f := range fields {
		selector, isPointer := w.goSelector(records[i], f.Name)
		if expr, part = expr+selector, fmt.Sprintf("%s.Field(%q)", part, f.Name); isPointer {
			heads = append(heads, "if "+expr+" != nil")
		}
		for t = f.Type; t.Base == schema.List && t.Format != schema.Flags; t = t.Elem {
			index := fmt.Sprint("i", len(heads))
			heads = append(heads, "for "+index+" := range "+expr)
			expr, part = expr+"["+index+"]", part+".Index("+index+")"
		}
	}
	switch last := fields[len(fields)-1]; {
	case t.Format == schema.Flags:
		return "flag", append(heads, fmt.Sprintf("for flag := %s(1); flag != 0; flag <<= 1", w.goType(key.typ)), "if "+expr+"&flag != 0")
	case t.Base == schema.Map:
		return "name", append(heads, "for name := range "+expr, "if "+goHasEntry(t, expr, part))
	case t != last.Type: // an entry of a list is never absent
		return expr, heads
	case t.Base == schema.Ref:
		return expr, append(heads, "if "+expr+" != 0")
	}
	return expr, append(heads, "if "+goNotZero(t, expr)+" || "+part+".Present()")
}

// goHasEntry returns the test of whether the map in expr counts as having the key in the variable name.
// An entry that an item has cleared with null is in the Go map, as a zero.
func goHasEntry(t *schema.Type, expr, part string) string {
	entry, present := expr+"[name]", part+goKeyStep(t.Key, "name")+".Present()"
	switch t.Elem.Base {
	case schema.Bool:
		return entry
	case schema.Record:
		return present
	}
	return goNotZero(t.Elem, entry) + " || " + present
}

func goNotZero(t *schema.Type, expr string) string {
	switch {
	case t.Base == schema.Any || t.Elem != nil && t.Format != schema.Flags:
		return expr + " != nil"
	case isMoment(t):
		return "!" + expr + ".IsZero()"
	case t.Base == schema.Bool:
		return expr
	case t.Base == schema.Enum || t.Base == schema.String && t.Format != schema.Duration:
		return expr + ` != ""`
	}
	return expr + " != 0"
}
