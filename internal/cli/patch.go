package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/diag/numeral"
	"github.com/itemreg/itemreg/internal/osfile/fspath"
	"github.com/itemreg/itemreg/internal/release/clients"
	"github.com/itemreg/itemreg/pack"
)

func init() { register(groupRelease, patchCommand) }

func patchCommand(a *app) *cobra.Command {
	var out string
	var strict bool
	var waive []string
	cmd := &cobra.Command{
		Use:   "patch OLD NEW -o OUT",
		Short: "Write what a client that has one pack needs to read as another",
		Long: `Write what differs between two packs as a small file, for a client that has exactly the pack OLD.
Opened with it, OLD answers as NEW does. The same packs give the same bytes. NEW's sidecar is
copied to OUT.names, which is for your tools and not for clients.

It warns of each change that code generated from OLD would misread or refuse. With --clients
that fails, and nothing is written. It always fails if OLD was made for a target and NEW
was not made for the same one, unless you give --waive clients:no-target.

Commands that only read take it as --patch, beside --db OLD.`,
		Example: `  itemreg patch 1.4.pack 1.5.pack -o 1.4-1.5.patch
  itemreg get iron_sword --db 1.4.pack --patch 1.4-1.5.patch`,
		Args: argCount(2, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			if out == "" || out == "-" {
				return usagef("name the file to write with -o OUT")
			}
			rules, waived, err := clients.SplitWaivers(waive)
			if err != nil {
				return usageError{err}
			} else if rules != nil {
				return usagef("patch applies no release rules, so --waive takes only %sPATH or %[1]sKIND", clients.WaivePrefix)
			}
			return a.patch(args[0], args[1], out, strict, waived)
		},
	}
	cmd.Flags().StringVarP(&out, "out", "o", "", "write the patch to the file `OUT`")
	cmd.Flags().StringArrayVar(&waive, "waive", nil, "pass over the findings that `NAME` stands for, clients:PATH or clients:KIND; may be repeated")
	addClients(cmd, &strict)
	return cmd
}

func (a *app) patch(oldPath, newPath, out string, strict bool, waived []string) error {
	from, old, err := a.openForPatch(oldPath)
	if err != nil {
		return err
	}
	to, next, err := a.openForPatch(newPath)
	if err != nil {
		return err
	}
	findings := clients.Check(old, next, clients.Options{Waive: waived, Warn: a.warnOfWaiver})
	if lacksTarget(findings) {
		return fmt.Errorf("%s was made for a target and %s was not made for that one, so the patch would give clients all that the target leaves out: "+
			"make %[2]s with 'itemreg pack --target NAME', or if they are to have it add --waive %s%s", oldPath, newPath, clients.WaivePrefix, clients.NoTarget)
	}
	// A reader that takes patches knows the newer format.
	found := a.reportClients(slices.DeleteFunc(findings, func(f clients.Finding) bool { return f.Kind == clients.FormatRaised }), strict, oldPath)
	if len(found.failed) > 0 {
		return problemsWith(found.failed, "code generated from "+oldPath+" would not read "+newPath+", so no patch was written"+found.advice(), map[string]any{"clients": found.all})
	}
	hasSidecar, err := pack.WritePatch(out, from, to, &pack.PatchOptions{AllowOtherTarget: true}) // that has been waived, if it is so
	if err != nil {
		return err
	}
	size, whole := fileSize(out), fileSize(newPath)
	report, names := map[string]any{"path": out, "bytes": size, "pack_bytes": whole, "items": to.Len(), "data_version": to.DataVersion()}, ""
	if report["clients"] = found.all; hasSidecar {
		report["sidecar"], names = out+".names", ", and the names to "+out+".names"
	} else if _, err := os.Stat(out + ".names"); err == nil {
		a.warnf("warning: %s.names is from an earlier patch, and tools would take names from it: remove it", out)
	}
	return a.result(report, "Wrote %s (%s, where %s has %s)%s.", out, numeral.Count(size, "byte"), newPath, numeral.Grouped(whole), names)
}

// openForPatch returns a pack with its content, whose sidecar's faults are printed as warnings.
func (a *app) openForPatch(path string) (*pack.Pack, *itemreg.Snapshot, error) {
	p, err := pack.Open(path)
	if err != nil {
		return nil, nil, err
	}
	opts := a.completed(itemreg.Options{ReadOnly: true})
	r, err := p.Registry(&opts)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, r.Snapshot(), nil
}

// lastFile returns the last patch, or else the chosen registry: the file whose sidecar has all the names.
func (a *app) lastFile() string {
	if len(a.patches) > 0 {
		return a.patches[len(a.patches)-1]
	}
	return a.db()
}

// patchReaders are the commands that read the chosen registry and leave it alone.
// The rest would change a pack, or pass over --patch in silence.
var patchReaders = []string{
	"backup", "check", "edit", "export", "fleet publish", "gen", "get", "hash", "list", "log",
	"migrate saves", "migrate status", "pack", "refs", "search", "stats", "strip", "symbolize",
}

func (a *app) checkPatchFlag(cmd *cobra.Command) error {
	name := strings.TrimPrefix(cmd.CommandPath(), cmd.Root().Name()+" ")
	on := func(flag string) bool {
		set, _ := cmd.Flags().GetBool(flag)
		return set
	}
	switch {
	case len(a.patches) == 0:
		return nil
	case slices.Contains(a.patches, ""):
		return usagef("--patch is empty: name a patch, or leave the flag out")
	case name == "edit" && !on("read-only"):
		return usagef("a pack with a patch never changes: add --read-only")
	case name == "check" && (on("layers") || cmd.Flags().Changed("salvage")):
		return usagef("--patch goes with neither --layers nor --salvage")
	case !slices.Contains(patchReaders, name):
		return usagef("%s takes no --patch: that is for the commands that only read the pack given as --db, such as get, list and export", name)
	}
	return nil
}

// isPatch reports whether path is one of the files of --patch.
func (a *app) isPatch(path string) bool {
	return slices.ContainsFunc(a.patches, func(patch string) bool { return fspath.SameFile(path, patch) })
}
