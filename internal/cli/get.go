package cli

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/commit"
	changes "github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
)

func init() { register(groupItems, getCommand) }

func getCommand(a *app) *cobra.Command {
	var own, explained bool
	cmd := &cobra.Command{
		Use:   "get ITEM",
		Short: "Show one item",
		Long: `Show one item as readers see it, with what it inherits and the schema's defaults.
ITEM is a name in any letter case, an old name, a 0x hash or a numeric id.

With --explain it shows how each value came about: every file, line, parent, layer and default
that shaped it, in order, with the value after each step.`,
		Example: `  itemreg get iron_sword
  itemreg get iron_sword --explain
  itemreg get 0x7feecebea66bc9ab --json`,
		Args:              argCount(1, 1),
		ValidArgsFunction: a.completeItem,
		RunE: func(_ *cobra.Command, args []string) error {
			r, err := a.readChosen()
			if err != nil {
				return err
			}
			it, err := find(r.Snapshot(), args[0])
			switch {
			case err != nil:
				return whyAbsent(r.Snapshot(), a.db(), args[0], err)
			case explained:
				return a.explain(r, it)
			case a.json && own:
				return a.printJSON(it.Definition())
			case a.json:
				return a.printJSON(it)
			}
			a.printItem(it, own)
			return nil
		},
	}
	cmd.Flags().BoolVar(&own, "own", false, "show only what the item itself says, and what each layer says about it")
	cmd.Flags().BoolVar(&explained, "explain", false, "show the steps that made each value")
	cmd.MarkFlagsMutuallyExclusive("own", "explain")
	return cmd
}

func (a *app) printItem(it *itemreg.Item, own bool) {
	def := commit.Definition(it.Definition())
	rows := [][]string{{"name", def.Name}, {"hash", it.Hash().Hex()}}
	if def.Template {
		rows = append(rows, []string{"template", "true"})
	}
	rows = append(rows, []string{"old names", strings.Join(it.Redirects(), ", ")})
	if !own {
		result := commit.Definition{Kind: it.Kind(), Tags: it.Tags(), Labels: it.Labels(), Fields: it.Fields()}
		result.SetParents(it.Parents())
		a.printValues(append(rows, []string{"layers", strings.Join(layersOf(it), ", ")}), result, "")
		return
	}
	a.printValues(rows, def, "")
	for _, l := range def.Layers {
		said, _ := def.In(l.Name)
		a.printf("layer %s\n", value.Printable(l.Name))
		a.printValues(nil, said, "  ")
	}
}

// layersOf returns the names of the layers that have a record for an item, in their order.
func layersOf(it *itemreg.Item) (names []string) {
	for _, l := range it.Definition().Layers {
		names = append(names, l.Name)
	}
	return names
}

// printValues shows a definition but for its layers, below some rows. It leaves out the blank ones.
func (a *app) printValues(rows [][]string, def commit.Definition, indent string) {
	add := func(key, text string) { rows = append(rows, []string{indent + key, text}) }
	add("kind", def.Kind)
	add("parent", strings.Join(def.Parents(), ", "))
	add("tags", strings.Join(def.Tags, ", "))
	for _, lang := range slices.Sorted(maps.Keys(def.Labels)) {
		add("label."+lang, def.Labels[lang])
	}
	if def.SkipUnfit {
		add("on_unfit", "skip")
	}
	a.table(slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" }))
	section := func(title string, values map[string]any) {
		if rows = nil; len(values) > 0 {
			a.printf("%s%s\n", indent, title)
		}
		for _, key := range slices.Sorted(maps.Keys(values)) {
			add("  "+key, value.JSON(values[key]))
		}
		a.table(rows)
	}
	section("fields", def.Fields)
	for _, op := range changes.Ops() {
		section(op, def.Relative[op])
	}
}

// whyAbsent returns a better error than unknown for a name that the registry's layers account for.
func whyAbsent(s *itemreg.Snapshot, db, name string, unknown error) error {
	if origin, built := project.Built(s, db); built {
		if why := origin.Absences()(name); why != "" {
			return errors.New(why)
		}
	}
	return unknown
}
