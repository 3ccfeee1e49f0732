package cli

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/phrase"
	"github.com/itemreg/itemreg/internal/author/translate"
	"github.com/itemreg/itemreg/internal/author/writeback"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

func translateImportCommand(a *app) *cobra.Command {
	var opts translate.ImportOptions
	var dryRun bool
	var layer string
	var skip *bool
	var onUnknown string
	cmd := &cobra.Command{
		Use:   "import FILE...",
		Short: "Take translations from PO or XLIFF files",
		Long: `Take the translations of PO or XLIFF 1.2 files, all or none, in one commit. In a project
they go into the translation tables, or wherever each text stands. A FILE of - is the standard input.

Entries that are empty, fuzzy or in need of review are passed over, and so are those whose
source has changed since the export. A translation that lacks a placeholder is an error.`,
		Example: `  itemreg translate import de.po --dry-run
  itemreg translate import de.po ja.xlf`,
		Args: argCount(1, -1),
		RunE: func(_ *cobra.Command, args []string) error {
			var err error
			if opts.SkipUnknown, err = skips("on-unknown", onUnknown); err != nil {
				return err
			}
			docs, err := a.readTranslations(args)
			if err != nil {
				return listed(err, "nothing was changed")
			}
			layer = cmp.Or(layer, translate.LayerOf(docs))
			s, err := a.beginSavingIn(layer)
			if err != nil {
				return err
			}
			var im *translate.Imported
			s.skip = skip
			how := s.options()
			how.DryRun, how.Mark = dryRun, func(marks *phrase.Marks, result *itemreg.Snapshot) error {
				im.Mark(result, s.sources.Project, marks)
				return nil
			}
			err = writeback.UpdateWith(s.reg, s.db, how, func(tx *itemreg.Tx) (err error) {
				s.before = tx.Base()
				tx.Describe("", commandLine("translate import", args, layer))
				opts.Hint = func(name string) string {
					if why := s.whyAbsent(tx.Base(), name, nil); why != nil {
						return "; " + why.Error()
					}
					return didYouMean(tx.Base(), name)
				}
				im, err = translate.Import(tx, s.sources, docs, opts)
				return err
			})
			if err := a.outcome(s, err); err != nil {
				return err
			}
			a.printWarnings(im.Warnings)
			return a.reportImport(s, im, dryRun)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Lang, "lang", "", "the language `TAG` that the files must be in (default the one that each names)")
	flags.StringVar(&onUnknown, "on-unknown", "error", "the `CHOICE` for an entry of an item or a field that is gone: error or skip")
	flags.StringVar(&layer, "layer", "", layerToSwitchOn)
	flags.BoolVar(&dryRun, "dry-run", false, "check everything, and change nothing")
	skip = addSkipFlag(cmd)
	return cmd
}

func (a *app) readTranslations(names []string) (docs []*translate.Document, _ error) {
	var faults parse.Problems
	for _, name := range names {
		var data []byte
		var read []*translate.Document
		var err error
		if name == "-" {
			name = "stdin"
			data, err = parse.ReadAll(name, a.stdin)
		} else {
			data, err = parse.ReadFile(name)
		}
		if err == nil {
			read, err = translate.Read(name, data)
		}
		docs, faults = append(docs, read...), append(faults, parse.AsProblems(err, parse.Place{File: name})...)
	}
	return docs, faults.Err()
}

func (a *app) reportImport(s *saving, im *translate.Imported, dryRun bool) error {
	result := struct {
		*translate.Imported
		Files        []string       `json:"files"`
		Skipped      parse.Problems `json:"skipped,omitempty"`
		Recalculated parse.Problems `json:"recalculated,omitempty"`
		Revision     uint64         `json:"revision"`
		DryRun       bool           `json:"dry_run"`
	}{im, []string{}, s.skipped, s.results, s.reg.Snapshot().Revision(), dryRun}
	for _, file := range s.files {
		result.Files = append(result.Files, relative(file))
	}
	text := strings.Join(im.Languages, ", ") + cmp.Or(tallied(": ", tally{im.Added, "added"}, tally{im.Changed, "changed"},
		tally{im.Confirmed, "still right"}, tally{im.Unchanged - im.Confirmed, "unchanged"}), ": no finished translation")
	text += tallied(". Passed over ", tally{im.Empty, "empty"}, tally{im.Unfinished, "fuzzy or in need of review"},
		tally{im.Outdated, "whose source has changed"}, tally{im.Overtaken, "corrected since the export"}, tally{im.Unknown, "unknown"}) + "." + s.savedText()
	switch {
	case s.off != "":
		result.Revision = s.opened.Revision()
	case !dryRun && im.Added+im.Changed > 0:
		text += " Revision " + strconv.FormatUint(result.Revision, 10) + "."
	}
	if dryRun {
		text += " This was a dry run."
	}
	return a.result(result, "%s%s", s.recalculatedText(), text)
}
