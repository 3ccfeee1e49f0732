package cli

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg/strhash"
)

func init() { register(groupItems, refsCommand) }

func refsCommand(a *app) *cobra.Command {
	type use struct {
		Name string `json:"name"`
		Path string `json:"path"`
	}
	return &cobra.Command{
		Use:   "refs ITEM",
		Short: "Show where an item is used",
		Long: `Show the fields that refer to an item, inherited ones included, and its children.
A field is a reference if the schema says so.`,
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
				uses = append(uses, use{ref.From.Name(), ref.Path})
			}
			for child := range s.Children(hash) {
				uses = append(uses, use{child.Name(), "$parent"})
			}
			slices.SortStableFunc(uses, func(a, b use) int { return cmp.Compare(a.Name, b.Name) })
			if a.json {
				return a.printJSON(uses)
			}
			var rows [][]string
			for _, u := range uses {
				rows = append(rows, []string{u.Name, u.Path})
			}
			if a.table(rows); len(rows) == 0 {
				a.warnf("Nothing uses %s.", args[0])
			}
			return nil
		},
	}
}
