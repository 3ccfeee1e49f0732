package project

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/formula"
	"github.com/itemreg/itemreg/internal/release/subset"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// MakeTarget returns a target of a snapshot of the registry at db, as a read-only registry in memory. The
// target is read from the project file that the registry was built from, as that file is now.
func MakeTarget(s *itemreg.Snapshot, db, name string) (r *itemreg.Registry, warnings source.Problems, err error) {
	t, origin, err := targetOf(s, db, name)
	if err != nil {
		return nil, nil, err
	}
	return t.Of(s, origin)
}

func targetOf(s *itemreg.Snapshot, db, name string) (*Target, *Origin, error) {
	origin, built := Built(s, db)
	if !built {
		return nil, nil, fmt.Errorf("%s has no target %q, since no project built it: declare the target in %s, and use the registry that 'itemreg build' makes", db, name, FileName)
	}
	p, err := Load(origin.Project())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, fmt.Errorf("the targets of %s are in %s, which is not there: put the registry back beside its project, or build it again", db, origin.Project())
	} else if err != nil {
		return nil, nil, err
	}
	t, err := p.Target(name)
	return t, origin, err
}

// Of is [MakeTarget] for a target that is at hand. The origin gives the places of items, and may be nil.
func (t *Target) Of(s *itemreg.Snapshot, origin *Origin) (r *itemreg.Registry, warnings source.Problems, err error) {
	if problems := t.Check(s.Schema(), s); len(problems) > 0 {
		return nil, nil, problems
	}
	only := subset.Target{Name: t.Name, Kinds: textsOf(t.kinds), Languages: textsOf(t.langs)}
	if t.fields != nil {
		only.Fields = func(kind string) *value.Selection { return t.fieldsOf(s.Schema(), kind).selection() }
	}
	if t.where != nil {
		expr, err := t.compile(s.Schema(), s, s.All())
		if err != nil { // it has been checked, so it names what a layer that is off declares
			expr, _ = t.compile(t.project.widestSchema(), s, s.All())
		}
		var errs source.Problems
		if errs, warnings = vocabularyOf(s).judge(t.project, expr, t.where.at, "where"); errs != nil {
			return nil, nil, errs
		}
		only.Where = func(it *itemreg.Item) (bool, error) {
			keep, err := expr.Match(formula.Of(it))
			if err != nil {
				err = source.Problems{parse.Errorf(t.where.at, "where, on the item %q: %v", it.Name(), err)}
			}
			return keep, err
		}
	}
	r, err = only.Of(s)
	if links, ok := errors.AsType[subset.Links](err); ok {
		return nil, nil, t.linkProblems(links, origin)
	} else if list, ok := errors.AsType[source.Problems](err); ok {
		return nil, nil, list
	} else if err != nil {
		return nil, nil, t.placed(err)
	}
	return r, slices.Concat(warnings, t.warnings(s.Schema(), r.Snapshot()), t.mentions(s, r.Snapshot(), origin)), nil
}

// fieldsOf returns a kind's own list, or else that of the nearest kind that it extends, or nil.
func (t *Target) fieldsOf(sch *schema.Schema, kind string) *fieldList {
	if i := slices.IndexFunc(t.fields, func(list fieldList) bool { return !t.byKind || list.kind.text == kind }); i >= 0 {
		return &t.fields[i]
	} else if k := sch.Kind(kind); k != nil && k.Extends != "" {
		return t.fieldsOf(sch, k.Extends)
	}
	return nil
}

// selection keeps nothing if there is no list.
func (list *fieldList) selection() *value.Selection {
	var paths []string
	if list != nil && list.all {
		return new(value.Selection)
	} else if list != nil {
		paths = textsOf(list.paths)
	}
	only, _ := value.NewSelection(paths) // loading has checked them
	return only
}

func (t *Target) linkProblems(links subset.Links, origin *Origin) (problems source.Problems) {
	blame := origin.Blamer()
	for _, link := range links {
		p := parse.Errorf(source.Place{}, "refers to %q, which the target %q leaves out: keep that item, or leave out this one or the field", link.To.Name(), t.Name)
		if link.InName {
			p.Message = fmt.Sprintf("is named after %q, which the target %q leaves out: keep that item, or leave out this one", link.To.Name(), t.Name)
		}
		p.Item, p.Path, p.Place = link.From.Name(), link.Path, blame(link.From, link.Path)
		problems = append(problems, p)
	}
	return problems
}

// placed puts each line of an error about the target at the key that it concerns.
func (t *Target) placed(err error) (problems source.Problems) {
	at := t.at
	if errors.As(err, new(subset.LanguageError)) {
		at = t.langs[0].at
	}
	for line := range strings.SplitSeq(err.Error(), "\n") {
		problems = append(problems, parse.Errorf(at, "%s", line))
	}
	return problems
}

// warnings tells where a target keeps less than it was likely meant to.
func (t *Target) warnings(whole *schema.Schema, made *itemreg.Snapshot) (warnings source.Problems) {
	if made.Len() == 0 {
		return source.Problems{parse.Errorf(t.at, "the target %q keeps no item", t.Name)}
	}
	kinds := map[string]bool{}
	for it := range made.All() {
		kinds[it.Kind()] = true
	}
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		if t.byKind && t.fieldsOf(whole, kind) == nil {
			warnings = append(warnings, parse.Errorf(t.at, "the target %q lists no fields for the kind %q, so its items have none: give it a list, or %q for all, or []", t.Name, kind, allFields))
		}
	}
	return warnings
}

// mentions warns of the first undeclared field whose text is the name of an item that is left
// out. Only a schema could say whether that is a reference.
func (t *Target) mentions(whole, made *itemreg.Snapshot, origin *Origin) source.Problems {
	var first source.Problem
	for it := range made.All() {
		k := whole.Schema().Kind(it.Kind())
		if made.Len() == whole.Len() || k != nil && !k.Open || first.Item != "" && first.Item < it.Name() {
			continue
		}
		fields := it.Fields()
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			if to := leftOutIn(fields[name], whole, made); to != "" && k.Field(name) == nil {
				first = parse.Errorf(source.Place{}, "holds the name %q, which the target %q leaves out; declare such fields as ref to find them all", to, t.Name)
				if first.Item, first.Path = it.Name(), name; origin != nil {
					first.Place, _ = origin.Where(it)
				}
				break
			}
		}
	}
	if first.Item == "" {
		return nil
	}
	return source.Problems{first}
}

// leftOutIn returns the greatest text in a value that names an item of whole which made lacks, or "".
func leftOutIn(v any, whole, made *itemreg.Snapshot) (name string) {
	switch v := v.(type) {
	case string:
		if it, ok := whole.Lookup(v); ok {
			if _, kept := made.Get(it.Hash()); !kept {
				return v
			}
		}
	case []any:
		for _, elem := range v {
			name = max(name, leftOutIn(elem, whole, made))
		}
	case map[string]any:
		for key, elem := range v {
			name = max(name, leftOutIn(key, whole, made), leftOutIn(elem, whole, made))
		}
	}
	return name
}
