package writeback

import (
	"reflect"
	"slices"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/value"
)

// A blender makes one of two versions of what a record says, by where each value stands in the files.
type blender struct {
	checkout *project.Checkout
	rec      *source.Record
	takes    func(source.Place) bool // whether a value there comes from the second version
	taken    source.Problems         // the path and place of each that did, and differed
}

// blend returns a, with the values of b where they are taken.
func (bl *blender) blend(a, b commit.Definition) commit.Definition {
	if a.Kind != b.Kind && bl.take("kind", bl.rec.PlaceOfPart("kind")) {
		a.Kind = b.Kind
	}
	if !slices.Equal(a.Parents(), b.Parents()) && bl.take("parent", bl.rec.PlaceOfPart("parent")) {
		a.SetParents(b.Parents())
	}
	if a.Template != b.Template && bl.take("template", bl.rec.PlaceOfPart("template")) {
		a.Template = b.Template
	}
	a.Tags, a.Labels = bl.tags(a.Tags, b.Tags), bl.labels(a.Labels, b.Labels)
	a.Fields = bl.members("", a.Fields, b.Fields)
	changes := map[string]map[string]any{}
	for _, op := range value.SortedKeys(a.Relative, b.Relative) {
		if operands := bl.members("$"+op, a.Relative[op], b.Relative[op]); len(operands) > 0 {
			changes[op] = operands
		}
	}
	a.Relative = changes
	return a
}

func (bl *blender) take(path string, at source.Place) bool {
	if !bl.takes(at) {
		return false
	}
	if p := (source.Problem{Place: at, Path: path}); len(bl.taken) == 0 || bl.taken[len(bl.taken)-1] != p {
		bl.taken = append(bl.taken, p)
	}
	return true
}

func (bl *blender) tags(a, b []string) []string {
	stays := func(tag string) bool {
		at, _ := bl.checkout.PlaceOfTag(bl.rec, tag)
		return !bl.take("tags", at)
	}
	return append(without(a, slices.DeleteFunc(without(a, b), stays)), slices.DeleteFunc(without(b, a), stays)...)
}

func (bl *blender) labels(a, b map[string]string) map[string]string {
	labels := map[string]string{}
	for _, lang := range value.SortedKeys(a, b) {
		from := a
		if at(a, lang) != at(b, lang) {
			if place, _ := bl.checkout.PlaceOfLabel(bl.rec, lang); bl.take("label."+lang, place) {
				from = b
			}
		}
		if label, has := from[lang]; has {
			labels[lang] = label
		}
	}
	return labels
}

func (bl *blender) members(path string, a, b map[string]any) map[string]any {
	m := map[string]any{}
	for _, key := range value.SortedKeys(a, b) {
		if v := bl.value(value.JoinKey(path, key), at(a, key), at(b, key)); v != (absent{}) {
			m[key] = v
		}
	}
	return m
}

// value blends the values at a path, which may be absent.
func (bl *blender) value(path string, a, b any) any {
	aMap, aIsMap := a.(map[string]any)
	bMap, bIsMap := b.(map[string]any)
	aList, _ := a.([]any)
	bList, _ := b.([]any)
	switch {
	case reflect.DeepEqual(a, b):
		return a
	case len(aMap)+len(bMap) > 0 && (aIsMap || a == absent{}) && (bIsMap || b == absent{}):
		if m := bl.members(path, aMap, bMap); len(m) > 0 || aIsMap && bIsMap {
			return m
		} else if isEmpty(a) {
			return a
		}
		return absent{}
	case len(aList) == len(bList) && len(aList) > 0:
		list := make([]any, len(aList))
		for i := range list {
			list[i] = bl.value(value.JoinIndex(path, i), aList[i], bList[i])
		}
		return list
	case bl.take(path, bl.checkout.PlaceOfValue(bl.rec, path)):
		return b
	}
	for i := range max(len(aList), len(bList)) { // a list may have a cell for each entry
		if bl.take(path, bl.rec.PlaceOf(value.JoinIndex(path, i))) {
			return b
		}
	}
	return a
}
