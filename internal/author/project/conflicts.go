package project

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/internal/inherit"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// A claim is the plain value that a layer's record gives at some path.
type claim struct {
	record *source.Record
	value  any
	at     string // the path within the record, where the entries of a list have their own positions
	// whole says that the record replaces the item, so that what it leaves out counts too.
	whole bool
}

// unsaid stands for the value of a whole claim that has none.
type unsaid struct{}

// conflicts returns, for the items that a build has kept, each value that
// two layers set differently when neither needs the other.
func (c *Checkout) conflicts(built *itemreg.Snapshot) source.Problems {
	if len(c.Project.on) < 2 {
		return nil
	}
	f := &conflictFinder{Checkout: c}
	f.compare.Resolve = func(v any, kinds []string) (any, string, string) {
		if name := c.Referent(scalarText(v), kinds); name != "" {
			v = name
		}
		return v, "", ""
	}
	for _, r := range c.Records {
		if !r.Layered() {
			continue
		}
		records := slices.DeleteFunc(slices.Concat(r.Replaced(), r.Stack()), func(r *source.Record) bool { return r.Layer() == "" })
		_, isItem := built.Lookup(r.Name)
		_, isTemplate := built.Template(r.Name)
		if f.item = r; len(records) > 1 && (isItem || isTemplate) {
			f.records(records)
		}
	}
	return source.Sort(f.found)
}

type conflictFinder struct {
	*Checkout
	compare schema.ConformOptions
	item    *source.Record
	found   source.Problems
}

func (f *conflictFinder) records(records []*source.Record) {
	var fields, parts []claim
	for _, r := range records {
		said, own := map[string]any{}, map[string]any{}
		for lang, label := range r.Labels {
			said["$labels."+lang] = label
		}
		if r.Kind != "" {
			said["$kind"] = r.Kind
		}
		if r.Parent != "" {
			said["$parent"] = f.names.fold(strings.Join(r.Parents(), ", "))
		}
		maps.Copy(own, r.Fields())
		fields, parts = append(fields, claim{r, own, "", r.Replaced() != nil}), append(parts, claim{r, said, "", r.Replaced() != nil})
	}
	f.value("", f.Project.Schema.Kind(f.KindOf(f.item)).Type(), fields)
	members, _ := f.members(nil, parts)
	for _, key := range slices.Sorted(maps.Keys(members)) {
		f.value(key, nil, members[key])
	}
}

// value compares the claims to one path, which are in the order of their layers.
func (f *conflictFinder) value(path string, t *schema.Type, claims []claim) {
	var open []claim // those that no later one settles
	for _, now := range claims {
		if needed := f.Project.on[f.Project.rank(now.record.Layer())].needed; !merges(t, now.value) {
			open = slices.DeleteFunc(open, func(earlier claim) bool { return needed[f.Project.on[f.Project.rank(earlier.record.Layer())]] })
		}
		open = append(open, now)
	}
	if len(open) < 2 {
		return
	}
	if members, ok := f.members(t, open); ok {
		for _, key := range slices.Sorted(maps.Keys(members)) {
			inner, innerPath := t.For(open[len(open)-1].value).Member(key), value.JoinKey(path, key)
			if fieldtype.IsKeyed(t) {
				inner, innerPath = t.Elem, members[key][len(members[key])-1].at
			}
			f.value(innerPath, inner, members[key])
		}
		return
	}
	last, of := open[len(open)-1], &schema.Type{Base: schema.List, Elem: t}
	identity := func(c claim) string {
		if c.value == (unsaid{}) {
			return ""
		}
		return inherit.Identity(of, c.value, f.compare)
	}
	for _, earlier := range open[:len(open)-1] {
		needed := f.Project.on[f.Project.rank(last.record.Layer())].needed[f.Project.on[f.Project.rank(earlier.record.Layer())]]
		if !needed && earlier.value != (unsaid{}) && identity(earlier) != identity(last) {
			f.report(path, earlier, last)
		}
	}
}

// merges reports whether a value leaves standing the parts of an earlier one that it does not name.
func merges(t *schema.Type, v any) bool {
	_, isMap := v.(map[string]any)
	_, isList := v.([]any)
	return isMap || isList && fieldtype.IsKeyed(t)
}

// members returns the claims to each part of values that all merge, or false if one does not.
func (f *conflictFinder) members(t *schema.Type, claims []claim) (map[string][]claim, bool) {
	members := map[string][]claim{}
	for _, c := range claims {
		if !merges(t, c.value) {
			return nil, false
		}
		own := map[string]claim{}
		m, _ := c.value.(map[string]any)
		for key, v := range m {
			own[key] = claim{c.record, v, value.JoinKey(c.at, key), c.whole}
		}
		list, _ := c.value.([]any)
		for i, v := range list {
			own[inherit.Identity(t, v, f.compare)] = claim{c.record, v, value.JoinIndex(c.at, i), c.whole}
		}
		for key := range members {
			if _, said := own[key]; c.whole && !said {
				own[key] = claim{c.record, unsaid{}, c.at, true}
			}
		}
		for key, part := range own {
			members[key] = append(members[key], part)
		}
	}
	return members, true
}

func (f *conflictFinder) report(path string, earlier, last claim) {
	place := func(c claim) source.Place {
		part, isPart := strings.CutPrefix(path, "$")
		lang, isLabel := strings.CutPrefix(part, "labels.")
		switch {
		case c.value == unsaid{}:
			return c.record.Place()
		case isPart && isLabel:
			at, _ := f.PlaceOfLabel(c.record, lang)
			return at
		case isPart:
			return c.record.PlaceOfPart(part)
		}
		return f.PlaceOfValue(c.record, c.at)
	}
	does := "replaces the item without this value"
	if last.value != (unsaid{}) {
		does = "sets this to " + value.Describe(last.value)
	}
	a, b := last.record.Layer(), earlier.record.Layer()
	f.found = append(f.found, source.Problem{Place: place(last), Item: f.item.Name, Path: path, Message: fmt.Sprintf(
		"the layer %s %s, and the layer %s sets it to %s at %s. The later one, %[1]s, wins: to settle it, give it `needs: [%[3]s]`, or set the value in a layer that needs both",
		a, does, b, value.Describe(earlier.value), place(earlier))})
}

// skipped returns a warning for each source whose relative changes were passed over, with their count.
func (c *Checkout) skipped(tx *itemreg.Tx) (warnings source.Problems) {
	var hashes []strhash.Hash
	lenient := slices.ContainsFunc(c.Project.Sources, func(s *Source) bool { return s.Options.SkipUnfit })
	for i := 0; lenient && i < len(c.Records); i++ {
		if r := c.Records[i]; r.Parent != "" || r.Layered() || r.SkipsUnfit() {
			hashes = append(hashes, c.Hashes()[i])
		}
	}
	if hashes == nil {
		return nil
	}
	bySource := map[*Source][]commit.Step{}
	for _, step := range commit.Of(tx).Skipped(hashes) {
		if r := c.Find(step.Item).In(step.Layer); r != nil {
			bySource[c.SourceOf(r.Input)] = append(bySource[c.SourceOf(r.Input)], step)
		}
	}
	for _, s := range c.Project.Sources {
		if steps := bySource[s]; steps != nil {
			first, count := steps[0], "1 relative change that does not fit its value, "
			if len(steps) > 1 {
				count = fmt.Sprintf("%d relative changes that do not fit their values, such as ", len(steps))
			}
			at := c.Find(first.Item).In(first.Layer).PlaceOf(commit.OperandPath(first.Op, first.Path))
			warnings = append(warnings, source.Problem{Place: s.at, Message: fmt.Sprintf("skipped %sthat to %s of %q at %s: %s", count, first.Path, first.Item, at, first.Unfit)})
		}
	}
	return warnings
}
