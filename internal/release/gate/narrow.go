package gate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/formula/change"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// Narrow returns the rules of a registry as they can be applied to a part of it, which may lack
// items and fields. They name nothing that the part leaves out. A warning tells of each
// rule that loses a kind for want of a field, or loses all.
func (rules Rules) Narrow(whole, part *itemreg.Snapshot, evaluator schema.Evaluator) (kept Rules, warnings []string) {
	if whole == part {
		return rules, nil
	}
	kinds := slices.Sorted(maps.Keys(countKinds(part)))
	for _, r := range rules {
		var left, lost, fields []string
		for _, kind := range kinds {
			if !r.covers(kind) {
				continue
			}
			reads, far := r.readsIn(whole, kind, evaluator)
			missing := leftOut(whole, part, []string{kind}, reads)
			if missing = append(missing, leftOut(whole, part, kinds, far)...); len(missing) > 0 {
				lost, fields = append(lost, kind), append(fields, missing...)
			} else if len(reads) == 0 || slices.ContainsFunc(reads, func(read change.Read) bool { return has(part, kind, read) }) {
				left = append(left, kind)
			}
		}
		slices.Sort(fields)
		lacks := strings.Join(slices.Compact(fields), ", ")
		switch {
		case len(lost) > 0 && len(left) == 0:
			warnings = append(warnings, fmt.Sprintf("%s is not applied: this release leaves out %s", r.title(), lacks))
			continue
		case len(left) == 0 && r.concerns(whole, evaluator):
			warnings = append(warnings, fmt.Sprintf("%s is not applied: this release leaves out its items", r.title()))
			continue
		case len(lost) > 0:
			warnings = append(warnings, fmt.Sprintf("%s is not applied to the kinds %q: this release leaves out their %s", r.title(), lost, lacks))
		}
		if r.Except = lost; len(r.Kinds) > 0 && len(left) > 0 {
			r.Kinds = slices.DeleteFunc(slices.Clone(r.Kinds), func(kind string) bool { return !slices.Contains(kinds, kind) && !declares(part, kind) })
		}
		kept = append(kept, r)
	}
	return kept, warnings
}

// concerns reports whether s has items that the rule could be about.
func (r Rule) concerns(s *itemreg.Snapshot, evaluator schema.Evaluator) bool {
	for kind := range countKinds(s) {
		reads, _ := r.readsIn(s, kind, evaluator)
		if r.covers(kind) && (len(reads) == 0 || slices.ContainsFunc(reads, func(read change.Read) bool { return has(s, kind, read) })) {
			return true
		}
	}
	return false
}

// readsIn returns what the rule reads of an item of a kind, and of those that it refers to.
// That is nothing if the rule cannot be compiled, which [Rules.Apply] reports.
func (r Rule) readsIn(s *itemreg.Snapshot, kind string, evaluator schema.Evaluator) (own, far []change.Read) {
	if r.Field != "" {
		return []change.Read{fieldRead(r.Field)}, nil
	}
	compiler, ok := evaluator.(change.Compiler)
	if !ok || r.Text == "" {
		return nil, nil
	}
	types := change.Types{Schema: s.Schema(), Kind: kind}
	compiled, _ := compiler.CompileChange(r.Text, types, types)
	for _, field := range compiled.Far {
		far = append(far, fieldRead(field))
	}
	return compiled.Reads, far
}

func fieldRead(field string) change.Read {
	return change.Read{Field: field, Path: value.JoinKey("", field)}
}

// leftOut returns the paths that one of the kinds has in the whole and not in the part.
func leftOut(whole, part *itemreg.Snapshot, kinds []string, reads []change.Read) (paths []string) {
	for _, read := range reads {
		if slices.ContainsFunc(kinds, func(kind string) bool {
			if whole.Schema().Kind(kind).Field(read.Field) != nil && !has(part, kind, read) {
				return true
			}
			for it := range part.ByKind(kind) {
				if full, ok := whole.Get(it.Hash()); ok && holds(full, read.Path) {
					return !holds(it, read.Path)
				}
			}
			return false
		}) {
			paths = append(paths, read.Path)
		}
	}
	return paths
}

func holds(it *itemreg.Item, path string) bool {
	_, ok := it.Field(path)
	return ok
}

// has reports whether a kind declares a field, or else one of its items holds the path.
func has(s *itemreg.Snapshot, kind string, read change.Read) bool {
	if k := s.Schema().Kind(kind); k != nil && (k.Field(read.Field) != nil || !k.Open) {
		return k.Field(read.Field) != nil
	}
	for it := range s.ByKind(kind) {
		if holds(it, read.Path) {
			return true
		}
	}
	return false
}

func declares(s *itemreg.Snapshot, kind string) bool {
	k := s.Schema().Kind(kind)
	return k != nil && k.Name == kind
}

func countKinds(s *itemreg.Snapshot) map[string]int {
	counts := map[string]int{}
	for it := range s.All() {
		counts[it.Kind()]++
	}
	return counts
}
