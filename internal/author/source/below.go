package source

import (
	"slices"

	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A layer's table often has too few rows to show what its columns are: 2 may be a number with
// a fraction, 1001 text, and "fire" a list. Nor does it repeat the kinds of its items. Where the
// schema leaves that open, the file is read a second time, knowing the records below it.

// Over returns what a layer's file holds, given the records that it lies over. kindOf is as in [Options].
func (f *File) Over(opts Options, below []*Record, find func(name string) *Record, kindOf func(*Record) string) *File {
	if !f.Unsure {
		return f
	}
	sample := slices.Clone(below[:min(len(below), storedSample)])
	for i := range f.records {
		if r := find(f.records[i].Name); r != nil && len(below) > storedSample {
			sample = append(sample, r)
		}
	}
	opts.below = func(path value.Path) *schema.Type { return typeAt(sample, path) }
	opts.KindOf = func(name string) string {
		if r := find(name); r != nil {
			return kindOf(r)
		}
		return ""
	}
	return Parse(&opts, f.Content, nil)
}

// typeAt returns the type that all the values at a path have, if that is a scalar or a list of those, or else nil.
func typeAt(records []*Record, path value.Path) *schema.Type {
	var scalar *schema.Type
	lists, values := 0, 0
	for _, r := range records {
		_, v := r.FinalField(path[0].Key)
		if len(path) > 1 {
			v, _ = path.Get(map[string]any{path[0].Key: v})
		}
		if _, isList := v.([]any); v == nil {
			continue
		} else if values++; isList {
			lists++
		}
		for _, entry := range relative.Entries(v) {
			t := scalarType(entry)
			if t == nil || scalar != nil && t != scalar {
				return nil
			}
			scalar = t
		}
	}
	switch lists {
	case 0:
		return scalar
	case values:
		return &schema.Type{Base: schema.List, Elem: scalar}
	}
	return nil
}

func scalarType(v any) *schema.Type {
	switch v.(type) {
	case bool:
		return boolType
	case int64, uint64:
		return intType
	case float64:
		return floatType
	case string:
		return stringType
	}
	return nil
}

// followBelow gives the columns of a layer's table that nothing declares the types that their fields have below.
func (t *tableReader) followBelow(in *Input) {
	declared := t.sourceType()
	for i := range t.columns {
		col := &t.columns[i]
		path, _ := columnPath(col.name)
		if col.op != "" {
			path, _ = columnPath(col.field)
		}
		if _, typ := pathIn(declared, path); !untyped(typ) || col.typ != nil || col.rowType != nil || col.survey.cells == 0 || col.name == "" ||
			col.op == "" && !in.roles.isField(col.name, nil) {
			continue
		}
		if t.out.Unsure = t.out.Unsure || !counts(col.op) || t.schema != nil; t.opts.below == nil || counts(col.op) {
			continue
		}
		// A row of types is what the schema overrules too. Whole numbers may gain a fraction, or turn into text.
		if typ := t.opts.below(path); typ != nil && typ != intType && (typ != floatType || col.inferred == intType) {
			col.rowType = typ
		}
	}
}
