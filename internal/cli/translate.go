package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/phrase"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/translate"
	"github.com/itemreg/itemreg/internal/author/writeback"
	"github.com/itemreg/itemreg/internal/diag/numeral"
)

func init() { register(groupData, translateCommand) }

func translateCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "translate",
		Short: "Send texts to translators as PO or XLIFF, and take them back",
		Long: `Send labels and fields of the type text to translators, and take their work back.

A project keeps what each translation was made from in itemreg.translated, beside its
project file. Commit that file. A translation is stale once its source says something else.`,
		Example: `  itemreg translate export de.po --lang de
  itemreg translate import de.po`,
	}
	cmd.AddCommand(translateExportCommand(a), translateImportCommand(a), translateTrackCommand(a), translateAcceptCommand(a))
	return cmd
}

// mark changes only the marks of a built registry, once that has caught up with its sources.
func (a *app) mark(layer string, change func(*project.Checkout, *phrase.Marks, *itemreg.Snapshot) error) (saved string, _ error) {
	s, err := a.beginSavingIn(layer)
	if err != nil {
		return "", err
	} else if !writeback.Of(s.reg.Snapshot(), s.db).Built() {
		return "", fmt.Errorf("%s is not built from a project, so it has no file in which to keep what translations were made from", a.db())
	}
	opts := s.options()
	opts.Mark = func(marks *phrase.Marks, result *itemreg.Snapshot) error { return change(s.sources, marks, result) }
	err = writeback.UpdateWith(s.reg, s.db, opts, func(tx *itemreg.Tx) error {
		s.before = tx.Base()
		return nil
	})
	return s.savedText(), a.outcome(s, err)
}

func (s *saving) savedText() string {
	if len(s.files) == 0 {
		return ""
	}
	return relative(" Saved " + strings.Join(s.files, ", ") + ".")
}

const layerToSwitchOn = "work with the layer `NAME` on, even if it is off in the registry"

func translateTrackCommand(a *app) *cobra.Command {
	var layer string
	cmd := &cobra.Command{
		Use:   "track",
		Short: "Record what today's translations were made from",
		Long: `Record each translation that nothing tracks yet as made from today's source, so that it
goes stale when that changes. One that lacks a placeholder of its source is recorded as stale.
In a project without layers, also remove the lines of translations that are gone.`,
		Example: "  itemreg translate track",
		Args:    argCount(0, 0),
		RunE: func(*cobra.Command, []string) error {
			var n translate.Tracked
			saved, err := a.mark(layer, func(c *project.Checkout, marks *phrase.Marks, s *itemreg.Snapshot) error {
				n = translate.Track(s, c.Project, marks, true)
				return nil
			})
			if err != nil {
				return err
			} else if n.Fresh+n.Stale == 0 {
				return a.result(n, "Every translation is tracked.%s", saved)
			}
			return a.result(n, "Recorded %s%s.%s", numeral.Count(n.Fresh+n.Stale, "translation"), tallied(", ", tally{n.Stale, "as stale for wrong placeholders"}), saved)
		},
	}
	cmd.Flags().StringVar(&layer, "layer", "", layerToSwitchOn)
	return cmd
}

func translateAcceptCommand(a *app) *cobra.Command {
	var lang, layer string
	cmd := &cobra.Command{
		Use:   "accept ITEM[#FIELD]...",
		Short: "Say that stale translations are still right",
		Long: `Say that the stale translations of some items are still right, as after mending a slip in the source.
ITEM#label or ITEM#FIELD names one text.`,
		Example: `  itemreg translate accept iron_sword
  itemreg translate accept iron_sword#lore --lang de`,
		Args:              argCount(1, -1),
		ValidArgsFunction: a.completeItem,
		RunE: func(_ *cobra.Command, args []string) error {
			var accepted []translate.StaleText
			saved, err := a.mark(layer, func(c *project.Checkout, marks *phrase.Marks, s *itemreg.Snapshot) error {
				accepted = []translate.StaleText{} // not those of an earlier try
				for _, what := range args {
					texts, err := translate.Accept(s, c.Project, marks, what, lang)
					if accepted = append(accepted, texts...); err != nil {
						return err
					}
				}
				return nil
			})
			if err != nil {
				return err
			} else if len(accepted) == 0 {
				return a.result(map[string]any{"accepted": accepted}, "None of those translations is stale.")
			}
			return a.result(map[string]any{"accepted": accepted}, "Accepted %s.%s", numeral.Count(len(accepted), "translation"), saved)
		},
	}
	cmd.Flags().StringVar(&lang, "lang", "", "only those in the language `TAG`")
	cmd.Flags().StringVar(&layer, "layer", "", layerToSwitchOn)
	return cmd
}

// A tally is a number of things, and what they are.
type tally struct {
	n    int
	what string
}

// tallied returns lead followed by the tallies that are not 0, or "" if all are 0.
func tallied(lead string, tallies ...tally) (text string) {
	for _, t := range tallies {
		if t.n > 0 {
			text, lead = text+lead+numeral.Grouped(t.n)+" "+t.what, ", "
		}
	}
	return text
}
