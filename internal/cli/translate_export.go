package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/phrase"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/translate"
	"github.com/itemreg/itemreg/internal/diag/numeral"
	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
	"github.com/itemreg/itemreg/internal/syntax/filesort"
)

func translateExportCommand(a *app) *cobra.Command {
	var opts translate.ExportOptions
	var formatFlag string
	cmd := &cobra.Command{
		Use:   "export OUT --lang TAG",
		Short: "Write the texts that are missing or stale in a language",
		Long: `Write the labels and text fields that are missing or stale in a language, which may be a new one.
OUT ends in .po, or in .xlf or .xliff for XLIFF 1.2. An OUT of - is the standard output, in PO by default.

A stale text comes with its old translation and its old source, marked as needing review.
In a project this also starts to track the translations that nothing tracks yet.`,
		Example: `  itemreg translate export de.po --lang de
  itemreg translate export ja.xlf --lang ja --all --target client`,
		Args: argCount(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			out := args[0]
			format := translate.FormatOf(cmp.Or(formatFlag, filepath.Ext(out)))
			switch {
			case out == "-" && a.json:
				return usagef("--json cannot go with the standard output as OUT")
			case out == "-" && formatFlag == "":
				format = translate.PO
			case format == "" && formatFlag != "":
				return usagef("unknown format %q: use po or xliff", formatFlag)
			case format == "":
				return usagef("the name %s tells no format: end it in .po or .xlf, or use --format", out)
			}
			return a.exportTexts(out, format, opts)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Lang, "lang", "", "the language `TAG` to translate into, such as de or pt-BR")
	flags.StringVar(&opts.From, "from", "", "the language `TAG` to translate from (default the project's, else en)")
	flags.BoolVar(&opts.All, "all", false, "write the finished translations too")
	flags.StringArrayVar(&opts.Kinds, "kind", nil, "only the texts of items of this `KIND`; can be repeated")
	flags.StringVar(&opts.Layer, "layer", "", "only the texts that the layer `NAME` gives, which may be off")
	flags.StringVar(&formatFlag, "format", "", "po or xliff, as the `FORMAT` to write")
	_ = cmd.MarkFlagRequired("lang") // it is there
	return a.withTarget(cmd)
}

func (a *app) exportTexts(out string, format translate.Format, opts translate.ExportOptions) error {
	s, err := a.snapshot()
	if err != nil {
		return err
	}
	var d *translate.Document
	var n translate.Exported
	export := func(c *project.Checkout, marks *phrase.Marks, s *itemreg.Snapshot) (err error) {
		db := a.db()
		if origin, _ := project.Built(s, db); c != nil && origin.Project() != c.Project.Path {
			db = "" // it was built in memory, for a layer that is off
		}
		if err := checkNotRead(out, s, db); err != nil {
			return err
		}
		if info, err := os.Stat(out); err == nil && out != "-" && info.Mode().IsRegular() {
			old, _ := a.readTranslations([]string{out}) // none, if it is another sort of file
			if n := translate.Unimported(s, c, old); n > 0 {
				return fmt.Errorf("%s has work on %s that is not imported: import it, remove it, or export to another file", out, numeral.Count(n, "text"))
			}
		}
		if a.target != "" {
			r, _, err := project.MakeTarget(s, db, a.target)
			if err != nil {
				return listed(err, fmt.Sprintf("the target %q cannot be made", a.target))
			}
			opts.Target = r.Snapshot()
		}
		if d, n, err = translate.Export(s, c, marks, opts); err == nil && c != nil {
			translate.Track(s, c.Project, marks, false)
		}
		return err
	}
	saved := ""
	switch _, built := project.Built(s, a.db()); {
	case s.Stripped():
		return fmt.Errorf("%s is a release copy: export from the registry that it was made from", a.db())
	case built:
		saved, err = a.mark(opts.Layer, export)
	default:
		err = export(nil, nil, s)
	}
	if err != nil {
		return err
	}
	data, err := d.Bytes(format)
	if err != nil {
		return err
	} else if out == "-" {
		if saved != "" {
			a.warnf("%s", saved[1:])
		}
		_, err := a.stdout.Write(data)
		return err
	} else if err := atomicfile.WriteBytes(out, data); err != nil {
		return err
	}
	return a.result(map[string]any{"path": out, "format": format, "lang": d.Lang, "from": d.From, "texts": len(d.Entries), "missing": n.Missing, "stale": n.Stale, "faulty": n.Faulty},
		"Wrote %s to %s%s.%s", numeral.Count(len(d.Entries), "text"), out,
		tallied(": ", tally{n.Missing, "missing"}, tally{n.Stale, "stale"}, tally{n.Faulty, "with wrong placeholders"}), saved)
}

// checkNotRead keeps an export from replacing a registry, or one of the files that a snapshot is built from.
func checkNotRead(out string, s *itemreg.Snapshot, db string) error {
	origin, built := project.Built(s, db)
	if out == "-" {
		return nil
	} else if old, err := os.Stat(out); err == nil && built && origin.Reads(old) {
		return fmt.Errorf("%s is one of the project's own files: export to another file", out)
	}
	return filesort.CheckNotOwn(out)
}
