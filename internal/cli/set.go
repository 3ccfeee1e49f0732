package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/assign"
)

func init() { register(groupItems, setCommand) }

func setCommand(a *app) *cobra.Command {
	var create, dryRun bool
	var layer string
	cmd := &cobra.Command{
		Use:   "set ITEM PATH=VALUE...",
		Short: "Change an item",
		Long: `Change an item, in one commit.

PATH is a field, such as price or recipe[0].count, or one of kind, parent, tags
and label.LANG. For a field with one of those names, write fields.kind.

VALUE is JSON, or else text; where the schema wants text it is always text. A
declared list, map, record or union may also be written as in a table's cell, as
in effect=heal,5. Plain text for a translated field replaces its only language,
or else en. Tags are separated by commas. An empty VALUE removes what the item
says, so that it inherits again. A reference may be written as in the project's
files: by the value of a ref_by field, or without its prefix.

PATH:multiply, PATH:add, PATH:remove and PATH:append set a relative change, as
in price:multiply=0.8. A plain or empty VALUE for PATH takes those away.
PATH:remove and PATH:append add to the entries that the record has for them; to
start afresh, put an empty one first, as in tags:append= tags:append=sale.

An index counts in the list as the assignments before it leave it, but in a list
with keys as it was before the command. Several parents are separated by commas,
or are a JSON list.

Put -- before a new name that looks like PATH=VALUE.

In a registry that is built from sources, change the item's lines or cells in its file:
that of the record which defines it, or with --layer that layer's, which may be off.
A layer gets a record if it has none, and loses one that no longer says anything.

A cell with a formula is refused, and so is a workbook that Excel or LibreOffice has
open. Values that the workbook's formulas compute from the change are part of it.`,
		Example: `  itemreg set iron_sword price=150 label.de=Eisenschwert
  itemreg set iron_sword 'recipe=[{"item": "iron_bar", "count": 3}]' weight=
  itemreg set tin_sword --create parent=iron_sword
  itemreg set iron_sword price:multiply=0.8 --layer weekend`,
		Args:              argCount(1, -1),
		ValidArgsFunction: a.completeItem,
		RunE: func(cmd *cobra.Command, args []string) error {
			_, notAssignment := assign.Parse(args[0])
			forgotten := notAssignment == nil && cmd.ArgsLenAtDash() != 0
			noName := usagef("the item's name comes first, as in: itemreg set iron_sword %s; if that is the name, put -- before it", args[0])
			if len(args) == 1 && !create && forgotten {
				return noName
			}
			if len(args) == 1 && !create {
				return usagef("say what to change, as in: itemreg set %s price=100", args[0])
			}
			var assignments []assign.Assignment
			for _, arg := range args[1:] {
				as, err := assign.Parse(arg)
				if err != nil {
					return usageError{err}
				}
				if as.JoinsTags() {
					a.warnf("warning: %s: only commas separate tags here, so | and ; become part of a tag", arg)
				}
				as.More = true
				assignments = append(assignments, as)
			}
			s, err := a.beginSavingIn(layer)
			if err != nil {
				return err
			}
			s.dryRun = dryRun
			return a.report(s, s.update(commandLine("set", args, layer), func(tx *itemreg.Tx) error {
				name := args[0]
				it, err := find(tx.Base(), name)
				switch {
				case err == nil && create && isOldName(tx.Base(), name):
					return fmt.Errorf("%w: %q is an old name of %q; saves may still hold it, so choose another, or free it in a migration", itemreg.ErrNameTaken, name, it.Name())
				case err == nil:
					name = it.Name()
				case forgotten:
					return noName
				case !create:
					return s.whyAbsent(tx.Base(), name, err)
				}
				scope := assign.In(tx, layer)
				scope.Sources = s.sources
				if err := scope.Apply(name, assignments); err != nil {
					return err
				}
				s.notes = overruled(scope, name, assignments)
				return nil
			}))
		},
	}
	cmd.Flags().BoolVar(&create, "create", false, "add the item if it does not exist")
	cmd.Flags().StringVar(&layer, "layer", "", "change the record that the layer `NAME` has for the item")
	addDryRunFlag(cmd, &dryRun)
	return cmd
}

// commandLine returns a command as the history shows it.
func commandLine(verb string, args []string, layer string) string {
	if layer != "" {
		args = append(slices.Clip(args), "--layer", layer)
	}
	return verb + " " + strings.Join(args, " ")
}

// overruled says which of the values that were assigned a later layer hides or changes.
func overruled(scope *assign.Scope, name string, assignments []assign.Assignment) (notes []string) {
	for _, as := range assignments {
		if o, found := scope.Overruled(name, as); found && o.Relative {
			notes = append(notes, fmt.Sprintf("The layer %s changes %s further.", o.Layer, as.Path))
		} else if found {
			notes = append(notes, fmt.Sprintf("The layer %s sets %s too, and hides this while it is on: to change it there, add --layer %[1]s.", o.Layer, as.Path))
		}
	}
	return slices.Compact(notes)
}
