package migrate

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/formula"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A subject is an item or a template in the middle of a migration, when the data
// need not fit the schema, so that no snapshot of it can be had.
type subject struct {
	own    itemreg.Definition
	schema *schema.Schema
	parent *subject
	depth  int
	// result is set where layers, relative changes or several parents shape the item. It is from before the step.
	result *formula.Item
}

// subjects returns all items and templates, parents first.
func (tx *Tx) subjects() []*subject {
	var list []*subject
	byName := map[string]*subject{}
	var add func(name string) *subject
	add = func(name string) *subject {
		def, ok := tx.Get(name)
		if !ok || byName[def.Name] != nil {
			return byName[def.Name]
		}
		s := &subject{own: def, schema: tx.Schema(), depth: -1}
		byName[def.Name], list = s, append(list, s)
		// A parent of depth -1 closes a loop, which the commit will report.
		if parent := add(def.Parent); parent != nil && parent.depth >= 0 {
			s.parent, s.depth = parent, parent.depth
		}
		s.depth++
		return s
	}
	for it := range tx.before.All() {
		add(it.Name())
	}
	for _, it := range tx.before.Templates() {
		add(it.Name())
	}
	for _, m := range tx.moves {
		add(m.To)
	}
	slices.SortFunc(list, func(a, b *subject) int {
		return cmp.Or(cmp.Compare(a.depth, b.depth), cmp.Compare(a.own.Name, b.own.Name))
	})
	foresee(tx, list)
	return list
}

// inherited returns the subject laid over its parents. It shares their values.
func (s *subject) inherited() formula.Item {
	if s.result != nil {
		return *s.result
	}
	it := formula.OfDefinition(commit.Definition(s.own))
	if s.parent != nil {
		base := s.parent.inherited()
		it.Kind = cmp.Or(it.Kind, base.Kind)
		it.Fields = commit.Inherit(s.schema.Kind(it.Kind).Type(), base.Fields, it.Fields, schema.ConformOptions{})
		it.Tags = withTags(base.Tags, it.Tags)
		labels := map[string]string{}
		maps.Copy(labels, base.Labels)
		maps.Copy(labels, it.Labels)
		it.Labels = labels
	}
	return it
}

func withTags(tags, more []string) []string {
	tags = slices.Clip(tags)
	for _, tag := range more {
		if !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
	}
	return tags
}

// reshape applies a step that changes fields or tags.
func (tx *Tx) reshape(s *step) error {
	all, current := tx.subjects(), tx.Schema()
	names := fieldNames(all, current, tx.before)
	if s.op != opSet && s.path != nil && !slices.Contains(names, s.path[0].Key) {
		return fmt.Errorf("no item has the field %q%s", s.path[0].Key, suggest.Hint(suggest.Nearest(s.path[0].Key, names)))
	}
	follow := sync.OnceValue(commit.Of(tx.Tx).Results)
	scope := formula.Scope{Fields: names, Schema: current, Follow: func(ref any, field string) any { return follow()(ref, field) }}
	where, err := scope.Compile(cmp.Or(s.where, "true"))
	if err != nil {
		return fmt.Errorf("where: %w", err)
	}
	expr, err := scope.Compile(cmp.Or(s.expr, "nil"))
	if err != nil {
		return fmt.Errorf("expr: %w", err)
	}

	// Every expression sees the data as it was before the step.
	var chosen []*subject
	var results []any
	engine, expected := commit.Of(tx.Tx), tx.queue.grown
	for _, sub := range all {
		if !s.concerns(&sub.own) {
			continue
		}
		it := sub.inherited()
		it.Fields, _ = current.Kind(it.Kind).Conform(it.Fields, schema.ConformOptions{Partial: it.Template})
		addComputed(&it, scope)
		match, err := where.Match(it)
		result := s.value
		if match && s.expr != "" {
			result, err = expr.Eval(it)
		}
		if match && err == nil {
			result, err = detach(result)
			chosen, results = append(chosen, sub), append(results, result)
		}
		if err != nil {
			return fmt.Errorf("item %q: %w", it.Name, err)
		}
		if match && result != nil { // the results alone could fill the memory
			old, _ := s.path.Get(sub.own.Fields)
			if err := expected.Add(engine, commit.Weight(result)-commit.Weight(old)); err != nil {
				return err
			}
		}
	}
	for i, sub := range chosen {
		before := commit.Definition(sub.own).Weight()
		if err := s.changeAll(sub, results[i]); err != nil {
			return fmt.Errorf("item %q: %w", sub.own.Name, err)
		}
		if err := tx.queue.grown.Add(engine, commit.Definition(sub.own).Weight()-before); err != nil {
			return err
		}
	}
	for _, sub := range chosen {
		if err := tx.Put(sub.own); err != nil {
			return err
		}
	}
	return nil
}

// detach returns a value that later changes, which are made in place, cannot reach otherwise.
func detach(v any) (any, error) {
	if text, ok := v.(string); ok && utf8.ValidString(text) {
		return v, nil
	}
	return value.Normalize(v)
}

// addComputed gives an item, whose fields are its own to change, its computed defaults.
func addComputed(it *formula.Item, scope formula.Scope) {
	kind := scope.Schema.Kind(it.Kind)
	if kind == nil || it.Template {
		return
	}
	for _, f := range kind.Fields {
		if _, given := it.Fields[f.Name]; !given && f.Formula != "" {
			if v := scope.Follow(it.Name, f.Name); v != nil {
				it.Fields[f.Name] = v
			}
		}
	}
}

func fieldNames(all []*subject, current *schema.Schema, before *itemreg.Snapshot) []string {
	set := map[string]bool{}
	for _, s := range []*schema.Schema{current, before.Schema()} {
		for _, name := range formula.FieldNames(s, slices.Values([]*itemreg.Item(nil))) {
			set[name] = true
		}
	}
	for _, sub := range all {
		for _, fields := range valuesOf(sub.own) {
			for name := range fields {
				set[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(set))
}

// concerns reports whether the step can change a definition. Steps that rework a
// value do so where it is said, so that inheritance stays as it is.
func (s *step) concerns(def *itemreg.Definition) bool {
	switch s.op {
	case opSet, opAddTag:
		return !def.Template || s.templates
	case opRemoveTag:
		return len(def.Tags)+len(def.Layers)+len(def.Relative) > 0
	}
	return slices.ContainsFunc(valuesOf(*def), s.reworks)
}

// reworks reports whether fields have a value for the step to rework.
func (s *step) reworks(fields map[string]any) bool {
	v, ok := s.path.Get(fields)
	return ok && (v != nil || s.op != opConvert)
}

func (s *step) change(sub *subject, result any) error {
	def := &sub.own
	old, said := s.path.Get(def.Fields)
	switch s.op {
	case opAddTag:
		has := sub.inherited().Tags
		def.Tags = append(def.Tags, withTags(has, s.names)[len(has):]...)
	case opRemoveTag:
		def.Tags = slices.DeleteFunc(def.Tags, func(tag string) bool { return slices.Contains(s.names, tag) })
	case opUnset:
		s.path.Unset(def.Fields)
	case opMove:
		s.path.Unset(def.Fields)
		for p := s.path[:len(s.path)-1]; len(p) > 0 && p[len(p)-1].Index < 0; p = p[:len(p)-1] {
			if outer, _ := p.Get(def.Fields); value.JSON(outer) == "{}" {
				p.Unset(def.Fields)
			}
		}
		if there, ok := s.dest.Get(def.Fields); ok && value.JSON(there) != value.JSON(old) {
			return fmt.Errorf("%s is %s already: unset it first, or narrow the step with where", s.dest, value.Describe(there))
		}
		return s.dest.Set(def.Fields, old)
	case opConvert:
		if s.expr == "" {
			result = convert(old, s.to)
		}
		if result == nil {
			return fmt.Errorf("cannot convert %s, which is %s, without loss: give an expr that has a result for it", s.path, value.Describe(old))
		}
		return s.path.Set(def.Fields, result)
	case opSet:
		if now, ok := s.path.Get(sub.inherited().Fields); result == nil && s.expr != "" || !said && ok && sub.result == nil && value.JSON(now) == value.JSON(result) {
			return nil
		}
		return sub.set(s.path, result)
	}
	return nil
}

func (s *subject) set(path value.Path, v any) error {
	if s.own.Fields == nil {
		s.own.Fields = map[string]any{}
	}
	// A list replaces its parent's whole, so one entry can change only in a copy.
	inherited := s.inherited().Fields
	for n := 1; n < len(path); n++ {
		outer, _ := path[:n].Get(inherited)
		if list, ok := outer.([]any); ok {
			own, err := value.Normalize(list)
			if err != nil {
				return err
			}
			if err := path[:n].Set(s.own.Fields, own); err != nil {
				return err
			}
			break
		}
	}
	return path.Set(s.own.Fields, v)
}

var convertTypes = []string{"int", "float", "string", "bool", "list"}

// convert returns v as one of convertTypes, or nil if that would lose something.
func convert(v any, to string) any {
	if list, ok := v.([]any); to == "list" && ok {
		return list
	} else if to == "list" {
		return []any{v}
	}
	text, isText := v.(string)
	switch v.(type) {
	case []any, map[string]any:
		return nil
	case bool, int64, uint64, float64:
		text = value.JSON(v)
	}
	if to == "string" {
		return text
	}
	switch text = strings.ToLower(strings.TrimSpace(text)); {
	case text == "true":
		v = int64(1)
	case text == "false":
		v = int64(0)
	case isText:
		v, _ = value.ParseNumber(text)
	}
	if f, ok := v.(float64); ok && to != "float" && f == math.Trunc(f) {
		v, _ = value.ParseNumber(strconv.FormatFloat(f, 'f', 0, 64))
	}
	switch v.(type) {
	case float64:
		if to == "float" {
			return v
		}
	case int64, uint64:
		digits := value.JSON(v)
		f, _ := strconv.ParseFloat(digits, 64)
		switch {
		case to == "int":
			return v
		case to == "float" && strconv.FormatFloat(f, 'f', 0, 64) == digits:
			return f
		case to == "bool" && (f == 0 || f == 1):
			return f == 1
		}
	}
	return nil
}
