package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg/internal/author/export"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
	"github.com/itemreg/itemreg/internal/release/subset"
)

func init() { register(groupData, exportCommand) }

func exportCommand(a *app) *cobra.Command {
	var format string
	var opts export.Options
	var only onlyFlags
	cmd := &cobra.Command{
		Use:   "export OUT",
		Short: "Write the items to a JSON, YAML, CSV or XLSX file",
		Long: `Write what each item itself says, sorted by name, in a file that import reads back exactly.
JSON, JSON Lines and YAML also carry the hash algorithm, schema, old names and migration records.
The extension picks the format. An OUT of - is the standard output, in JSON by default.`,
		Example: `  itemreg export items.yaml
  itemreg export items.xlsx
  itemreg export client.json --fields icon,price --langs en,ja
  itemreg export - --format jsonl`,
		Args: argCount(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			out, extension := args[0], filepath.Ext(args[0])
			if out == "-" {
				extension = string(source.JSON)
			}
			f, err := source.ParseFormat(cmp.Or(format, extension))
			switch {
			case err != nil && format == "":
				return usagef("the name %s tells no format: end it in .json, .jsonl, .yaml, .csv, .tsv or .xlsx, or use --format", out)
			case err != nil:
				return usageError{err}
			case f == source.TOML || f == source.XML:
				return usagef("%s is read but not written: export to json, jsonl, yaml, csv, tsv or xlsx", f)
			case out == "-" && a.json && f != source.JSON:
				return usagef("--json cannot go with %s on the standard output", f)
			}
			list, err := only.list()
			if err != nil {
				return err
			}
			return a.export(out, f, list, opts)
		},
	}
	cmd.Flags().StringVar(&format, "format", "", "json, jsonl, yaml, csv, tsv or xlsx, as the `FORMAT` to write")
	cmd.Flags().BoolVar(&opts.NoHeader, "items-only", false, "leave out the algorithm, schema, old names and migration records")
	only.define(cmd)
	return cmd
}

func (a *app) export(out string, format source.Format, only subset.List, opts export.Options) error {
	s, err := a.snapshot()
	if err != nil {
		return err
	}
	if origin, built := project.Built(s, a.db()); built && out != "-" {
		if old, err := os.Stat(out); err == nil && origin.Reads(old) {
			return fmt.Errorf("%s is one of the files that %s is built from: export to another file", out, a.db())
		}
	}
	if s, err = subset.Of(s, only); err != nil {
		return err
	}
	if s.Stripped() {
		a.warnf("warning: %s is a release copy, without templates or parents; export the registry that it was made from to get those", a.db())
	}
	if out == "-" {
		_, err := export.Write(a.stdout, s, format, opts)
		return err
	}
	db, _ := os.Stat(a.db())
	if old, err := os.Stat(out); err == nil && os.SameFile(old, db) {
		return fmt.Errorf("%s is the registry itself: export to another file", out)
	}
	written := 0
	if err := atomicfile.Write(out, func(w io.Writer) (err error) {
		written, err = export.Write(w, s, format, opts)
		return err
	}); err != nil {
		return err
	}
	if format.IsTable() && !opts.NoHeader {
		if header, _ := export.HeaderOf(s); header != nil {
			a.warnf("warning: a table holds only the items: export to JSON or YAML to keep the algorithm, schema, old names and migration records")
		}
	}
	what := count(s.Len(), "item")
	if templates := written - s.Len(); templates > 0 {
		what += " and " + count(templates, "template")
	}
	return a.result(map[string]any{"path": out, "format": format, "items": s.Len(), "templates": written - s.Len(), "revision": s.Revision()},
		"Wrote %s to %s.", what, out)
}
