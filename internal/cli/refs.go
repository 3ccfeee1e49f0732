package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/commit"
	changes "github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

func init() { register(groupItems, refsCommand) }

func refsCommand(a *app) *cobra.Command {
	type use struct {
		Name  string `json:"name"`
		Path  string `json:"path"`
		Layer string `json:"layer,omitempty"`
	}
	return &cobra.Command{
		Use:   "refs ITEM",
		Short: "Show where an item is used",
		Long: `Show the fields that refer to an item, inherited ones included, and its children.
A field is a reference if the schema says so. A use that a layer adds to an item names that layer.`,
		Example:           "  itemreg refs iron_bar",
		Args:              argCount(1, 1),
		ValidArgsFunction: a.completeItem,
		RunE: func(_ *cobra.Command, args []string) error {
			s, err := a.snapshot()
			if err != nil {
				return err
			}
			it, err := find(s, args[0])
			hash, isHash := strhash.Parse(args[0])
			if !isHash {
				hash = s.Hasher().Sum(args[0])
			}
			if err == nil {
				hash = it.Hash()
			} else if len(s.ReferencesTo(hash)) == 0 { // else it is known to be missing
				return err
			}
			uses := []use{}
			for _, ref := range s.ReferencesTo(hash) {
				uses = append(uses, use{ref.From.Name(), ref.Path, layerNaming(s, ref.From, ref.Path, hash)})
			}
			for child := range s.Children(hash) {
				uses = append(uses, use{child.Name(), "$parent", layerNaming(s, child, "$parent", hash)})
			}
			slices.SortStableFunc(uses, func(a, b use) int { return cmp.Compare(a.Name, b.Name) })
			if a.json {
				return a.printJSON(uses)
			}
			var rows [][]string
			for _, u := range uses {
				row := []string{u.Name, u.Path}
				if u.Layer != "" {
					row = append(row, "layer "+u.Layer)
				}
				rows = append(rows, row)
			}
			if a.table(rows); len(rows) == 0 {
				a.warnf("Nothing uses %s.", args[0])
			}
			return nil
		},
	}
}

// layerNaming returns the last layer whose record for an item names a target in the top-level field of a path, or as a parent, or "".
func layerNaming(s *itemreg.Snapshot, from *itemreg.Item, path string, target itemreg.StringHash) string {
	def, t := commit.Definition(from.Definition()), s.Schema().Kind(from.Kind()).Type()
	isTarget := func(v any) bool {
		it, err := find(s, fmt.Sprint(v))
		return err == nil && it.Hash() == target
	}
	top, _, _ := value.CutStep(path, true)
	for _, l := range slices.Backward(def.Layers) {
		said, _ := def.In(l.Name)
		names := path == "$parent" && slices.ContainsFunc(said.Parents(), func(name string) bool { return isTarget(name) })
		note := func(ref schema.Occurrence) any {
			names = names || isTarget(ref.Value)
			return ref.Value
		}
		t.Member(top.Key).WalkRefs(said.Fields[top.Key], note)
		for _, op := range []string{changes.Add, changes.Append} {
			changes.MapRefs(op, t, map[string]any{top.Key: said.Relative[op][top.Key]}, note)
		}
		if names {
			return l.Name
		}
	}
	return ""
}
