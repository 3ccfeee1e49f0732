package source

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// This file tells which columns and keys hold relative changes: "price:multiply" in a table,
// and "$multiply" in a document. What they hold is read in operand.go.

// The keys or columns that say the rest of what few items have.
const (
	onUnfitKey = "$on_unfit"
	layersKey  = "$layers"
)

// checkChanges returns what is wrong with [Options.Changes].
func (o *Options) checkChanges() error {
	var words []string
	for _, op := range slices.Sorted(maps.Keys(o.Changes)) {
		word := o.Changes[op]
		if err := relative.CheckOp(op); err != nil {
			return err
		} else if word == "" || findName(words, word) != "" {
			return fmt.Errorf("give %s a key of its own, as in {multiply: proportional, add: relative}", op)
		}
		words = append(words, word)
	}
	return nil
}

// OpOf returns the operation whose operands a record has under a key, or "".
func (o *Options) OpOf(key string) string {
	for _, op := range relative.Ops() {
		if word, marked := strings.CutPrefix(key, "$"); marked && strings.EqualFold(word, op) || key != "" && strings.EqualFold(key, o.Changes[op]) {
			return op
		}
	}
	return ""
}

// ChangeKey returns the key for an operation in the records of a document: that which some have, or else a new one.
func (in *Input) ChangeKey(op string, o *Options) string {
	if i := slices.IndexFunc(in.Fields, func(key string) bool { return in.roles.Changes[key] == op }); i >= 0 {
		return in.Fields[i]
	}
	return cmp.Or(o.Changes[op], "$"+op)
}

// ChangeHeading returns the heading of a new column for an operation on the field at a path.
func ChangeHeading(op, path string) string { return path + ":" + op }

// IsTags reports whether a change to the field with a name is one to the item's tags.
func (o *Options) IsTags(name string) bool {
	return strings.EqualFold(o.NameOf(name), "tags") || o.find(o.Tags, name) != ""
}

// cutChange splits the name of a column such as "price:multiply" into that of the field and the operation.
// With [Options.Changes] it may also be like "proportional.price". For any other it returns the name and "",
// as it does if the schema declares a field that is called so.
func (o *Options) cutChange(name string) (field, op string) {
	if i := strings.LastIndexByte(name, ':'); i > 0 {
		word := strings.TrimSpace(name[i+1:])
		if op = cmp.Or(o.OpOf("$"+word), o.OpOf(word)); op != "" && !o.declaresColumn(name) {
			return strings.TrimSpace(name[:i]), op
		}
	}
	if first, rest, _ := strings.Cut(name, "."); rest != "" && o.OpOf(first) != "" && first[0] != '$' {
		return rest, o.OpOf(first)
	}
	return name, ""
}

// declaresColumn reports whether some kind has the field that a column's name is the path of.
func (o *Options) declaresColumn(name string) bool {
	path, _ := columnPath(name)
	return slices.ContainsFunc(append(o.Schema.Kinds(), o.Schema.Kind("")), func(k *schema.Kind) bool {
		t := k.Type()
		for _, step := range path {
			if f := declaredField(t, step.Key); step.Index < 0 && f != nil {
				t = f.Type
			} else if step.Index >= 0 && t != nil {
				t = t.Elem
			} else {
				return false
			}
		}
		return true
	})
}

// cutOperand splits a path such as "$multiply.price". For that of a field it returns "" and the path.
func cutOperand(path string) (op, rest string) {
	for _, op := range relative.Ops() {
		if rest, ok := strings.CutPrefix(path, "$"+op); ok && (rest == "" || rest[0] == '.' || rest[0] == '[') {
			return op, strings.TrimPrefix(rest, ".")
		}
	}
	return "", path
}

// opStep starts the path of an operand among a table's columns. No field's name can be its key.
func opStep(op string) value.Step { return value.Step{Key: "\xff" + op, Index: -1} }

// path returns the path of the value which the column holds, after an [opStep] if that is an operand.
func (col *column) path() (path value.Path, exact bool) {
	if col.op == "" && col.verbatim {
		return value.Path{{Key: col.name, Index: -1}}, false
	} else if col.lang != "" {
		path, exact = columnPath(col.name)
		return append(path, value.Step{Key: col.lang, Index: -1}), exact
	} else if col.op == "" {
		return columnPath(col.name)
	}
	path, exact = columnPath(col.field)
	return append(value.Path{opStep(col.op)}, path...), exact
}

// isNativeKey reports whether a native record may have a key.
func (o *Options) isNativeKey(key string) bool {
	return slices.Contains(nativeKeys, key) || key == onUnfitKey || key == layersKey || o.OpOf(key) != ""
}

// takeChanges gives their roles to those of an input's columns or keys that hold relative changes and the like.
func (r *reader) takeChanges(in *Input, ro *roles, place func(name string) Place) {
	for _, name := range in.Fields {
		if _, taken := ro.Taken[name]; taken {
			continue
		}
		op := r.opts.OpOf(ro.nameOf(name))
		if in.isTable() {
			_, op = r.opts.cutChange(name)
		}
		switch {
		case op != "":
			if ro.Changes == nil {
				ro.Changes = map[string]string{}
			}
			ro.Changes[name] = op
		case name == onUnfitKey:
			ro.OnUnfit = name
		case name == layersKey:
			ro.Layers = name
		default:
			continue
		}
		if ro.Taken != nil {
			ro.Taken[name] = false
		}
	}
}

// warnOfBaselessChanges names the columns of changes that nothing can give a value to change. Such
// a column may be a field: the first release, which had no relative changes, read it as one.
func (r *reader) warnOfBaselessChanges(in *Input, ro *roles, place func(name string) Place) {
	if o := r.opts; !in.isTable() || o.Layer != "" || o.Merge || o.Schema != nil || o.Changes != nil || o.Columns != nil || ro.Parent != "" || ro.Layers != "" {
		return
	}
	for _, name := range in.Fields {
		field, op := r.opts.cutChange(name)
		if ro.Changes[name] == "" || r.opts.IsTags(field) || r.opts.find(r.opts.Ignore, field) != "" || slices.ContainsFunc(in.Fields, func(other string) bool {
			return ro.Changes[other] == "" && strings.EqualFold(topField(other), topField(field))
		}) {
			continue
		}
		r.out.Warnings = append(r.out.Warnings, parse.Errorf(place(name),
			"%q is read as the relative change %q, but no parent, layer or column gives %s a value: if it is a field, head the column fields[%[1]q]", name, op, field))
	}
}

func topField(column string) string {
	path, _ := columnPath(column)
	return path[0].Key
}

// otherWords are what people call the operations elsewhere.
var otherWords = map[string]string{
	"mul": relative.Multiply, "mult": relative.Multiply, "times": relative.Multiply, "divide": relative.Multiply, "proportional": relative.Multiply,
	"plus": relative.Add, "minus": relative.Add, "subtract": relative.Add, "relative": relative.Add,
	"delete": relative.Remove, "extend": relative.Append,
}

// meantChange returns the column or key of a relative change that a field's name looks like, or "".
func (o *Options) meantChange(name string, isTable bool) string {
	nearest := func(word string) string {
		return cmp.Or(otherWords[strings.ToLower(word)], suggest.Nearest(word, relative.Ops()))
	}
	first, rest, _ := strings.Cut(name, ".")
	if op := o.OpOf(first); op != "" && isTable {
		return ChangeHeading(op, cmp.Or(rest, exampleField(op)))
	} else if op != "" {
		return onlyIf(rest != "", first)
	} else if word, marked := strings.CutPrefix(first, "$"); marked {
		if op := nearest(word); op != "" && isTable {
			return ChangeHeading(op, cmp.Or(rest, exampleField(op)))
		} else if op != "" {
			return "$" + op
		}
		near := suggest.Nearest(name, []string{onUnfitKey, layersKey})
		return onlyIf(near != name && near != "" && strings.EqualFold(near[:2], name[:2]), near)
	}
	if i := strings.LastIndexByte(name, ':'); i > 0 {
		if op := nearest(strings.TrimSpace(name[i+1:])); op != "" && isTable {
			return ChangeHeading(op, strings.TrimSpace(name[:i]))
		} else if op != "" {
			return "$" + op
		}
	}
	return ""
}

// misspeltChanges refuses the fields that look like relative changes. Outside a
// layer, a name such as "stat:and" has always been a field's, and so gets only a warning.
func (r *reader) misspeltChanges(in *Input, taken map[string]bool, place func(name string) Place) error {
	var refused Problems
	c := converter{reader: r, schema: r.opts.Schema}
	for _, name := range in.Fields {
		meant := r.opts.meantChange(name, in.isTable())
		if _, has := taken[name]; has || meant == "" || strings.Contains(name, `["`) || declaredField(c.sourceType(), name) != nil || in.isTable() && r.opts.declaresColumn(name) {
			continue
		}
		exact := fmt.Sprintf("fields[%q]", name)
		advice := "head the column " + exact
		if !in.isTable() {
			if r.opts.NameOf(name) != name {
				continue
			}
			advice = fmt.Sprintf("give it the path %s with %s", exact, r.opts.setting("column"))
		}
		p := parse.Errorf(place(name), "%q is no relative change: if it is a field, %s", name, advice)
		if p.Suggestion = meant; r.opts.Layer != "" || name[0] == '$' && !in.isTable() {
			refused = append(refused, p)
		} else {
			r.out.Warnings = append(r.out.Warnings, p)
		}
	}
	return refused.Err()
}
