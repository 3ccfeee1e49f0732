package source

import (
	"fmt"
	"maps"
	"slices"

	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// NearMisses returns a warning for each of the record's relative changes that misses a field, or an entry to
// remove, by its spelling alone. all has the records that make its item, whose fields have the type t.
func (r *Record) NearMisses(all []*Record, t *schema.Type) (warnings Problems) {
	had, tagFields := map[string][]any{}, []string{} // by field, the values and the entries of lists
	for _, other := range all {
		fields := other.Fields()
		for name, v := range fields {
			had[name] = append(had[name], relative.Entries(v)...)
		}
		for _, tag := range other.Tags() {
			had["tags"] = append(had["tags"], tag)
		}
		for op, operands := range other.Relative() {
			for name, v := range operands {
				if other != r && (op == relative.Add || op == relative.Append) {
					had[name] = append(had[name], relative.Entries(v)...)
				}
			}
		}
		tagFields = append(tagFields, other.Input.roles.Tags...)
	}
	changes := r.Relative()
	for _, op := range relative.Ops() {
		for _, name := range slices.Sorted(maps.Keys(changes[op])) {
			path := commit.OperandPath(op, value.JoinKey("", name))
			warn := func(suggestion, format string, args ...any) {
				warnings = append(warnings, Problem{Place: r.PlaceOf(path), Item: r.Name, Path: path, Message: fmt.Sprintf(format, args...), Suggestion: suggestion})
			}
			entries, known := had[name]
			switch typ := t.Member(name); {
			case known && op == relative.Remove && (untyped(typ) || untyped(typ.Elem) || typ.Elem.Base == schema.String && typ.Elem.Format == ""):
				for _, miss := range respelt(relative.Entries(changes[op][name]), entries) {
					warn(miss[1], "there is no %q to remove", miss[0])
				}
			case known || typ != nil || name == "tags" || t != nil && !t.Open:
			case findName(tagFields, name) != "":
				warn("", "this changes a field, but the item's %s are its tags: change `tags`, or give this source `tags: [%[1]s]` too", name)
			default:
				if near := suggest.NearestSeq(name, maps.Keys(had)); near != "" {
					warn(near, "the item has no such field")
				}
			}
		}
	}
	return warnings
}

// respelt returns the wanted texts that a list has only in another spelling, each with that.
func respelt(wanted, list []any) (pairs [][2]string) {
	exact, folded := map[string]bool{}, map[string]string{}
	for _, entry := range list {
		if text, ok := entry.(string); ok {
			exact[text], folded[foldWord(text)] = true, text
		}
	}
	for _, entry := range wanted {
		if text, ok := entry.(string); ok && !exact[text] && folded[foldWord(text)] != "" {
			pairs = append(pairs, [2]string{text, folded[foldWord(text)]})
		}
	}
	return pairs
}
