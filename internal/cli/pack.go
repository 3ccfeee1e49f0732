package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg/internal/diag/numeral"
	"github.com/itemreg/itemreg/internal/osfile/fspath"
	"github.com/itemreg/itemreg/pack"
)

func init() { register(groupRelease, packCommand) }

func packCommand(a *app) *cobra.Command {
	var opts pack.Options
	var only onlyFlags
	var endian string
	cmd := &cobra.Command{
		Use:   "pack OUT",
		Short: "Freeze the items into one small file for shipping",
		Long: `Write a read-only file that Go, C++ and C# programs open at once on any machine. Names go
to the sidecar OUT.names. The same content gives the same bytes. Commands that only read
take a pack as --db.

--target includes only what a target of the project keeps. --fields and --langs name all
the fields and languages to include, so that a field added later stays on the server.`,
		Example: `  itemreg pack items.pack
  itemreg pack client.pack --target client
  itemreg pack client.pack --fields price,icon,recipe.item --langs en,ja
  itemreg pack client.pack --fields @client-fields.txt --endian big`,
		Args: argCount(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			if opts.BigEndian = endian == "big"; !opts.BigEndian && endian != "little" {
				return usagef("--endian is little or big, not %q", endian)
			}
			list, err := only.list()
			if err != nil {
				return err
			}
			opts.Fields, opts.Languages = list.Fields, list.Languages
			return a.pack(args[0], endian, &opts)
		},
	}
	cmd.Flags().StringVar(&endian, "endian", "little", "the byte `ORDER`: little or big")
	cmd.Flags().BoolVar(&opts.KeepNames, "keep-names", false, "keep the names in the pack, and write no sidecar")
	only.define(cmd)
	return a.withTarget(cmd)
}

func (a *app) pack(out, endian string, opts *pack.Options) error {
	s, err := a.targetSnapshot()
	if err != nil {
		return err
	}
	if fspath.SameFile(out, a.db()) {
		return fmt.Errorf("%s is what the pack is made from: write it to another file", out)
	}
	if err := pack.WriteFile(out, s, opts); err != nil {
		return err
	}
	if _, err := os.Stat(out + ".names"); err == nil && opts.KeepNames && a.target != "" {
		a.warnf("warning: %s.names is from an earlier pack, and may hold names that the target leaves out: remove it", out)
	}
	report := map[string]any{"path": out, "items": s.Len(), "bytes": fileSize(out), "endian": endian, "revision": s.Revision(), "data_version": s.DataVersion()}
	names := ""
	if !opts.KeepNames && (!s.Stripped() || len(s.Names()) > 0) {
		report["sidecar"], names = out+".names", ", and their names to "+out+".names"
	}
	return a.result(report, "Wrote %s to %s (%s)%s.", numeral.Count(s.Len(), "item"), out, numeral.Count(fileSize(out), "byte"), names)
}
