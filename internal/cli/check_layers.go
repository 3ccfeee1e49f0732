package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/diag/numeral"
)

// withLayerCheck gives the check command the flag --layers, with which it checks a project instead of a registry.
func (a *app) withLayerCheck(cmd *cobra.Command) *cobra.Command {
	var layers, strict bool
	registryArgs, checkRegistry := cmd.Args, cmd.RunE
	cmd.Long += `

'check --layers [PROJECT]' needs no registry. It builds the project in memory with no layer, and then
with each layer and those that it needs, and makes every target of each build, or the one of --target.`
	cmd.Example += "\n  itemreg check --layers --strict"
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if layers {
			return argCount(0, 1)(cmd, args)
		}
		return registryArgs(cmd, args)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if layers {
			return a.checkLayers(strings.Join(args, ""), strict)
		} else if strict {
			return usagef("--strict goes with --layers")
		}
		return checkRegistry(cmd, args)
	}
	cmd.Flags().BoolVar(&layers, "layers", false, "build each of the project's layers in memory, and its targets")
	cmd.Flags().BoolVar(&strict, "strict", false, "with --layers, fail if two layers set one value differently")
	cmd.MarkFlagsMutuallyExclusive("layers", "against")
	cmd.MarkFlagsMutuallyExclusive("layers", "clients")
	cmd.MarkFlagsMutuallyExclusive("layers", "salvage")
	return cmd
}

func (a *app) checkLayers(path string, strict bool) error {
	p, err := project.Load(path)
	if err != nil {
		return listed(err, "no layer was checked")
	}
	opts := project.CheckOptions{Targets: p.Targets(), Strict: strict, MaxInherited: a.maxInherited()}
	if a.target != "" {
		t, err := p.Target(a.target)
		if err != nil {
			return err
		}
		opts.Targets = []*project.Target{t}
	}
	checks := p.CheckLayers(opts)
	var rows [][]string
	var broken []string
	failure, all := new(problemsError), source.Problems{}
	for _, c := range checks {
		name := cmp.Or(c.Layer, "(no layer)")
		a.printWarnings(c.Warnings)
		if rows = append(rows, []string{name, layerVerdict(c)}); !c.OK {
			broken, all = append(broken, name), append(all, c.Problems...)
			failure.lines = append(failure.lines, layerProblems(c)...)
		}
	}
	report := map[string]any{"ok": broken == nil, "layers": checks, "problems": all}
	if !a.json {
		a.table(rows)
		_ = a.stdout.Flush() // before the problems; a failure shows when Main flushes
	}
	if broken != nil {
		failure.json, failure.summary = report, fmt.Sprintf("%s; broken: %s", numeral.Count(len(all), "problem"), strings.Join(broken, ", "))
		return failure
	}
	return a.result(report, "The project is sound, with %s and %s.", numeral.Count(len(p.Layers), "layer"), numeral.Count(len(opts.Targets), "target"))
}

// layerProblems gives each layer its own share of lines, so that one with a thousand problems hides no other.
func layerProblems(c project.LayerCheck) (lines []string) {
	const most = 20
	with := "with " + cmp.Or(c.Layer, "no layer")
	for _, p := range c.Problems[:min(len(c.Problems), most)] {
		lines = append(lines, fmt.Sprintf("%s (%s)", p, with))
	}
	if more := len(c.Problems) - most; more > 0 {
		lines = append(lines, fmt.Sprintf("... and %s more %s; --json lists them all", numeral.Grouped(more), with))
	}
	return lines
}

func layerVerdict(c project.LayerCheck) string {
	var parts []string
	switch {
	case c.OK:
		parts = []string{"ok: " + numeral.Count(c.Items, "item")}
		for i, n := range []int{c.Added, c.Changed, c.Removed} {
			if n > 0 {
				parts = append(parts, numeral.Grouped(n)+" "+[]string{"added", "changed", "removed"}[i])
			}
		}
	case len(c.Problems) == 0:
		parts = []string{"broken by a problem above"}
	default:
		parts = []string{"broken: " + numeral.Count(len(c.Problems), "problem")}
	}
	if len(c.Warnings) > 0 {
		parts = append(parts, numeral.Count(len(c.Warnings), "warning"))
	}
	text := strings.Join(parts, ", ")
	if len(c.Needs) > 0 {
		text += "; needs " + strings.Join(c.Needs, ", ")
	}
	return text
}
