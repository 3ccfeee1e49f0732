package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/writeback"
	"github.com/itemreg/itemreg/internal/release/gate"
	"github.com/itemreg/itemreg/migrate"
)

// withTarget gives a command the flag --target.
func (a *app) withTarget(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&a.target, "target", "", "use only what the project's target `NAME` keeps")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		// A script's unset variable must not give clients everything.
		if a.target == "" && cmd.Flags().Changed("target") {
			return usagef("--target is empty: name a target, or leave the flag out to use everything")
		}
		return nil
	}
	return cmd
}

// tellOfBuild says where a built registry differs from what a plain build would make now, so that nobody ships that unawares.
func (a *app) tellOfBuild(s *itemreg.Snapshot) {
	origin, built := project.Built(s, a.db())
	if !built {
		return
	}
	if origin.Outdated(s) {
		a.warnf("warning: the project's files have changed since %s was built, and this uses the old data: run '%s' first", a.db(), writeback.BuildCommand(origin.Layers()))
	}
	if on := origin.On(); len(on) > 0 {
		a.warnf("note: %s was built with %s", a.db(), strings.Join(on, ", "))
	}
}

// targetOf returns what --target keeps of the chosen registry, which without the flag is r itself.
// Each command that ships the registry's content, or checks it for that, gets it here.
func (a *app) targetOf(r *itemreg.Registry) (*itemreg.Registry, error) {
	a.tellOfBuild(r.Snapshot())
	if a.target == "" {
		return r, nil
	}
	r, warnings, err := project.MakeTarget(r.Snapshot(), a.db(), a.target)
	for _, w := range warnings {
		a.warnf("warning: %v", w)
	}
	return r, listed(err, fmt.Sprintf("the target %q cannot be made", a.target))
}

// targetSnapshot returns the content of the chosen registry that --target keeps.
func (a *app) targetSnapshot() (*itemreg.Snapshot, error) {
	r, err := a.readChosen()
	if err == nil {
		r, err = a.targetOf(r)
	}
	if err != nil {
		return nil, err
	}
	return r.Snapshot(), nil
}

// subject names what a command works on.
func (a *app) subject() string {
	name := a.db()
	if len(a.patches) > 0 {
		name += " with " + strings.Join(a.patches, ", ")
	}
	if a.target == "" {
		return name
	}
	return fmt.Sprintf("%s (target %s)", name, a.target)
}

// breaksWith applies the release gate to next, which is whole or a target of it.
func breaksWith(old, next, whole *itemreg.Snapshot) (breaks []migrate.Break) {
	if next == whole {
		return migrate.Check(old, next)
	}
	for _, b := range gate.CheckTarget(old, next, whole) {
		breaks = append(breaks, migrate.Break{Kind: string(b.Kind), Item: b.Item, Message: b.Message})
	}
	return breaks
}
