package diff

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
)

// Definitions lists the values in which two definitions differ, with their relative changes and layers.
func Definitions(from, to itemreg.Definition) []Field { return compareDefinitions("", from, to) }

func compareDefinitions(prefix string, from, to itemreg.Definition) []Field {
	return append(compare(prefix, partsOf(from), partsOf(to)), compareChanges(prefix, from, to)...)
}

// compareChanges compares the relative changes of two definitions, and all that their layers say.
func compareChanges(prefix string, from, to itemreg.Definition) (fields []Field) {
	if len(from.Relative)+len(to.Relative) > 0 {
		fields = compare(prefix, changesOf(from), changesOf(to))
	}
	if prefix != "" {
		prefix += "."
	}
	before, after := layerNames(from), layerNames(to)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(before, after)))) {
		old, _ := commit.Definition(from).In(name)
		now, _ := commit.Definition(to).In(name)
		old.Name = now.Name
		fields = append(fields, compareDefinitions(value.JoinKey(prefix+"$layers", name), itemreg.Definition(old), itemreg.Definition(now))...)
	}
	if !slices.Equal(among(before, after), among(after, before)) {
		fields = append(fields, Field{prefix + "$layers", &Value{list(before)}, &Value{list(after)}})
	}
	return fields
}

func changesOf(def itemreg.Definition) parts {
	header := map[string]any{}
	for _, op := range relative.Ops() {
		header[op] = def.Relative[op]
	}
	if def.SkipUnfit {
		header["on_unfit"] = "skip"
	}
	return parts{header: header}
}

func layerNames(def itemreg.Definition) (names []string) {
	for _, l := range def.Layers {
		names = append(names, l.Name)
	}
	return names
}

func sameLayers(a, b itemreg.Definition) bool { return slices.Equal(layerNames(a), layerNames(b)) }

// among returns the names that others has too, in their own order.
func among(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !slices.Contains(others, name) })
}

// switched reports whether two snapshots have different layers on. Where their builds
// cannot tell, as in the history, it goes by the layers that have some record.
func switched(from, to *itemreg.Snapshot) bool {
	before, knownBefore := askedFor(from)
	after, knownAfter := askedFor(to)
	if knownBefore && knownAfter {
		return !slices.Equal(before, after)
	}
	return !maps.EqualFunc(LayerRecords(from), LayerRecords(to), func(int, int) bool { return true })
}

// askedFor returns the layers that a build was asked for, or false unless that build gave the snapshot its content.
func askedFor(s *itemreg.Snapshot) (layers []string, known bool) {
	var origin struct {
		Digest uint64
		Layers []string
	}
	head, _, _ := strings.Cut(s.Note(record.OriginNote), "\n")
	err := json.Unmarshal([]byte(head), &origin)
	return origin.Layers, err == nil && origin.Digest == s.Digest()
}

// LayerRecords returns how many items and templates each layer has a record for.
func LayerRecords(s *itemreg.Snapshot) map[string]int {
	counts := map[string]int{}
	for _, e := range s.Records(record.Release{}).Entries {
		parts := e.Record.Parts()
		for _, said := range record.Statements(parts.Statements()) {
			if said.Layer != "" {
				counts[said.Layer]++
			}
		}
	}
	return counts
}
