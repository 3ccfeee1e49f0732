package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/export"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/diag/numeral"
	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
	"github.com/itemreg/itemreg/internal/osfile/fspath"
	"github.com/itemreg/itemreg/internal/release/subset"
	"github.com/itemreg/itemreg/internal/syntax/filesort"
)

func init() { register(groupData, exportCommand) }

func exportCommand(a *app) *cobra.Command {
	var format string
	var opts export.Options
	var only onlyFlags
	var resolved bool
	cmd := &cobra.Command{
		Use:   "export OUT",
		Short: "Write the items to a JSON, YAML, CSV, XLSX or Lua file",
		Long: `Write what each item itself says, sorted by name, in a file that import reads back exactly.
JSON, JSON Lines and YAML also carry the hash algorithm, schema, old names and migration records.
The extension picks the format. An OUT of - is the standard output, in JSON by default.

For a program that reads the file, use --resolved or --target. Each item then has
its inherited and default values too, and there are no templates. A Lua module is always
written so, and import cannot read it.`,
		Example: `  itemreg export items.yaml
  itemreg export items.xlsx
  itemreg export client.json --target client
  itemreg export items.lua --target client
  itemreg export web.json --resolved --fields icon,price --langs en,ja
  itemreg export - --format jsonl`,
		Args: argCount(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			out, extension := args[0], filepath.Ext(args[0])
			if out == "-" {
				extension = string(source.JSON)
			}
			f, err := source.ParseFormat(cmp.Or(format, extension))
			if errors.Is(err, source.ErrLua) {
				f, err, resolved = source.Lua, nil, true
			}
			switch {
			case err != nil && format == "":
				return usagef("the name %s tells no format: end it in .json, .jsonl, .yaml, .csv, .tsv, .xlsx or .lua, or use --format", out)
			case err != nil:
				return usagef("unknown format %q: use json, jsonl, yaml, csv, tsv, xlsx or lua", format)
			case f == source.TOML || f == source.XML:
				return usagef("%s is read but not written: export to json, jsonl, yaml, csv, tsv, xlsx or lua", f)
			case out == "-" && a.json && f != source.JSON:
				return usagef("--json cannot go with %s on the standard output", f)
			}
			list, err := only.list()
			if err != nil {
				return err
			}
			return a.export(out, f, list, resolved || a.target != "", opts)
		},
	}
	cmd.Flags().StringVar(&format, "format", "", "json, jsonl, yaml, csv, tsv, xlsx or lua, as the `FORMAT` to write")
	cmd.Flags().BoolVar(&opts.NoHeader, "items-only", false, "leave out the algorithm, schema, old names and migration records")
	cmd.Flags().BoolVar(&resolved, "resolved", false, "write what readers see: inherited and default values, and no templates")
	only.define(cmd)
	return a.withTarget(cmd)
}

func (a *app) export(out string, format source.Format, only subset.List, resolved bool, opts export.Options) error {
	r, err := a.readChosen()
	if err != nil {
		return err
	}
	if origin, built := project.Built(r.Snapshot(), a.db()); built && out != "-" {
		if old, err := os.Stat(out); err == nil && origin.Reads(old) {
			return fmt.Errorf("%s is one of the files that %s is built from: export to another file", out, a.db())
		}
	}
	s, err := a.exported(r, only, resolved)
	if err != nil {
		return err
	}
	if s.Stripped() && !resolved {
		a.warnf("warning: %s is a release copy, without templates or parents; export the registry that it was made from to get those", a.db())
	}
	if out == "-" {
		_, err := a.writeExport(a.stdout, s, format, opts)
		return err
	}
	if fspath.SameFile(out, a.db()) {
		return fmt.Errorf("%s is the registry itself: export to another file", out)
	}
	if a.isPatch(out) {
		return fmt.Errorf("%s is a patch that is being read: export to another file", out)
	}
	if err := filesort.CheckNotOwn(out); err != nil {
		return err
	}
	written := 0
	if err := atomicfile.Write(out, func(w io.Writer) (err error) {
		written, err = a.writeExport(w, s, format, opts)
		return err
	}); err != nil {
		return err
	}
	if format.IsTable() && !opts.NoHeader {
		if header, _ := export.HeaderOf(s); header != nil {
			a.warnf("warning: a table holds only the items: export to JSON or YAML to keep the algorithm, schema, old names and migration records")
		}
	}
	what := numeral.Count(s.Len(), "item")
	if templates := written - s.Len(); templates > 0 {
		what += " and " + numeral.Count(templates, "template")
	}
	return a.result(map[string]any{"path": out, "format": format, "items": s.Len(), "templates": written - s.Len(), "revision": s.Revision()},
		"Wrote %s to %s.", what, out)
}

func (a *app) writeExport(w io.Writer, s *itemreg.Snapshot, format source.Format, opts export.Options) (int, error) {
	if format != source.Lua {
		return export.Write(w, s, format, opts)
	}
	warnings, err := export.WriteLua(w, s, opts)
	for _, warning := range warnings {
		a.warnf("warning: %s", warning)
	}
	return s.Len(), err
}

// exported returns what an export holds of a registry.
func (a *app) exported(r *itemreg.Registry, only subset.List, resolved bool) (*itemreg.Snapshot, error) {
	r, err := a.targetOf(r)
	if err != nil {
		return nil, err
	}
	s, err := subset.Of(r.Snapshot(), only)
	switch {
	case err != nil:
		return nil, err
	case resolved:
		return subset.Resolved(s)
	case only.Fields != nil || only.Languages != nil:
		a.warnOfUnsaidValues(s)
	}
	return s, nil
}

// warnOfUnsaidValues is for an export that seems meant for a client, which would read it without parents and defaults.
func (a *app) warnOfUnsaidValues(s *itemreg.Snapshot) {
	n := 0
	for it := range s.All() {
		if def := it.Definition(); def.Parent != "" || lacksKeys(def.Fields, it.Fields()) {
			n++
		}
	}
	if n > 0 {
		a.warnf("warning: inherited and default values are not written, which concerns %s: add --resolved for what readers see", numeral.Count(n, "item"))
	}
}

// lacksKeys reports whether a result has keys, at any depth, beyond those of what was said.
func lacksKeys(said, result any) bool {
	switch result := result.(type) {
	case map[string]any:
		own, isMap := said.(map[string]any)
		for key, v := range result {
			if isMap && (len(own) < len(result) || lacksKeys(own[key], v)) {
				return true
			}
		}
	case []any:
		own, _ := said.([]any)
		for i := range min(len(own), len(result)) {
			if lacksKeys(own[i], result[i]) {
				return true
			}
		}
	}
	return false
}
