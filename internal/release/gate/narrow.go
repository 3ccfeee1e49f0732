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
// items and fields. A warning tells of each rule that loses a kind for want of a field.
func (rules Rules) Narrow(whole, part *itemreg.Snapshot, evaluator schema.Evaluator) (kept Rules, warnings []string) {
	if whole == part || len(rules) == 0 {
		return rules, nil
	}
	kinds := slices.Sorted(maps.Keys(countKinds(part)))
	for _, r := range rules {
		var lost, fields []string
		left := false
		for _, kind := range kinds {
			if !r.covers(kind) {
				continue
			}
			reads, far := r.readsIn(whole.Schema(), kind, evaluator)
			missing := append(leftOut(whole, part, []string{kind}, reads), leftOut(whole, part, kinds, far)...)
			if len(missing) > 0 {
				lost, fields = append(lost, kind), append(fields, missing...)
			} else {
				left = left || len(reads) == 0 || slices.ContainsFunc(reads, func(read change.Read) bool { return has(part, kind, read) })
			}
		}
		slices.Sort(fields)
		if lacks := strings.Join(slices.Compact(fields), ", "); len(lost) > 0 && !left {
			warnings = append(warnings, fmt.Sprintf("%s is not applied: this release leaves out %s", r.title(), lacks))
			continue
		} else if len(lost) > 0 {
			warnings = append(warnings, fmt.Sprintf("%s is not applied to %s: this release leaves out %s there", r.title(), kindList(lost), lacks))
		}
		unknownKinds, unknownPaths := r.unknown(evaluator, whole)
		r.Except, r.Sound = lost, len(unknownKinds)+len(unknownPaths) == 0
		kept = append(kept, r)
	}
	return kept, warnings
}

// Disclosable returns narrowed rules in a form that the readers of a part may see. A rule that could name
// something which the part leaves out, as any text in quotes could, keeps only its place.
func (rules Rules) Disclosable(part *itemreg.Snapshot, evaluator schema.Evaluator) (safe Rules) {
	for _, r := range rules {
		kinds, paths := r.unknown(evaluator, part)
		known := slices.DeleteFunc(slices.Clone(r.Kinds), func(kind string) bool { return slices.Contains(kinds, kind) })
		_, canRead := evaluator.(change.Compiler)
		if len(paths) > 0 || len(kinds) > 0 && len(known) == 0 || r.Text != "" && (!canRead || strings.ContainsAny(r.Text, "\"'`")) {
			r = Rule{At: r.At, Withheld: true}
		} else {
			r.Kinds = known
		}
		safe = append(safe, r)
	}
	return safe
}

// unknown returns the rule's kinds, and the paths that it reads, which none of the snapshots has.
func (r Rule) unknown(evaluator schema.Evaluator, in ...*itemreg.Snapshot) (kinds, paths []string) {
	kinds = slices.Clone(r.Kinds)
	reads, _ := r.readsIn(nil, "", evaluator)
	for _, s := range in {
		known := slices.Collect(maps.Keys(countKinds(s)))
		for _, k := range s.Schema().Kinds() {
			known = append(known, k.Name)
		}
		kinds = slices.DeleteFunc(kinds, func(kind string) bool { return slices.Contains(known, kind) })
		reads = slices.DeleteFunc(reads, func(read change.Read) bool {
			return slices.ContainsFunc(known, func(kind string) bool { return r.covers(kind) && has(s, kind, read) })
		})
	}
	for _, read := range reads {
		paths = append(paths, read.Path)
	}
	return kinds, paths
}

func kindList(kinds []string) string {
	if len(kinds) == 1 {
		return fmt.Sprintf("the kind %q", kinds[0])
	}
	return `the kinds "` + strings.Join(kinds, `", "`) + `"`
}

// readsIn returns what the rule reads of an item of a kind, and of those that it refers to.
// That is nothing if the rule cannot be compiled, which [Rules.Apply] reports.
func (r Rule) readsIn(s *schema.Schema, kind string, evaluator schema.Evaluator) (own, far []change.Read) {
	if r.Field != "" {
		return []change.Read{fieldRead(r.Field)}, nil
	}
	compiler, ok := evaluator.(change.Compiler)
	if !ok || r.Text == "" {
		return nil, nil
	}
	types := change.Types{Schema: s, Kind: kind}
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

func countKinds(s *itemreg.Snapshot) map[string]int {
	counts := map[string]int{}
	for it := range s.All() {
		counts[it.Kind()]++
	}
	return counts
}
