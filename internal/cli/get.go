package cli

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/value"
)

func init() { register(groupItems, getCommand) }

func getCommand(a *app) *cobra.Command {
	var own bool
	cmd := &cobra.Command{
		Use:   "get ITEM",
		Short: "Show one item",
		Long: `Show one item as readers see it, with what it inherits and the schema's defaults.
ITEM is a name in any letter case, an old name, a 0x hash or a numeric id.`,
		Example: `  itemreg get iron_sword
  itemreg get 0x7feecebea66bc9ab --json`,
		Args:              argCount(1, 1),
		ValidArgsFunction: a.completeItem,
		RunE: func(_ *cobra.Command, args []string) error {
			s, err := a.snapshot()
			if err != nil {
				return err
			}
			it, err := find(s, args[0])
			switch {
			case err != nil:
				return err
			case a.json && own:
				return a.printJSON(it.Definition())
			case a.json:
				return a.printJSON(it)
			}
			a.printItem(it, own)
			return nil
		},
	}
	cmd.Flags().BoolVar(&own, "own", false, "show only what the item itself says")
	return cmd
}

func (a *app) printItem(it *itemreg.Item, own bool) {
	def := it.Definition()
	if !own {
		def.Kind, def.Parent, def.Tags, def.Fields = it.Kind(), it.Parent(), it.Tags(), it.Fields()
	}
	var rows [][]string
	add := func(key, text string) {
		if text != "" {
			rows = append(rows, []string{key, text})
		}
	}
	add("name", def.Name)
	add("hash", it.Hash().Hex())
	if def.Template {
		add("template", strconv.FormatBool(true))
	}
	add("old names", strings.Join(it.Redirects(), ", "))
	add("kind", def.Kind)
	add("parent", def.Parent)
	add("tags", strings.Join(def.Tags, ", "))
	for _, lang := range slices.Sorted(maps.Keys(def.Labels)) {
		add("label."+lang, def.Labels[lang])
	}
	a.table(rows)
	if rows = nil; len(def.Fields) > 0 {
		a.printf("fields\n")
	}
	for _, key := range slices.Sorted(maps.Keys(def.Fields)) {
		add("  "+key, value.JSON(def.Fields[key]))
	}
	a.table(rows)
}
