package cli

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/release/clients"
)

func addClients(cmd *cobra.Command, strict *bool) {
	cmd.Flags().BoolVar(strict, "clients", false, "fail, and not only warn, where code generated from the old release would misread the new one")
}

// shipped returns what the readers of --target got of the release at path, and
// that release too if it had to be cut by today's target.
func (a *app) shipped(release *itemreg.Snapshot, path string, whole *itemreg.Snapshot) (old, uncut *itemreg.Snapshot, err error) {
	if a.target == "" {
		return release, nil, nil
	}
	old, isGuess, err := project.Shipped(release, whole, a.db(), a.target)
	if err != nil {
		return nil, nil, fmt.Errorf("the target %q cannot be made of %s, so check against the file that its readers got: %w", a.target, path, err)
	} else if isGuess {
		uncut = release
	}
	return old, uncut, nil
}

// A clientReport holds the findings of the client gate.
type clientReport struct {
	all    []clients.Finding // never nil, for --json
	failed []clients.Finding // those that fail the command
}

// reportClients prints the findings that do not fail the command.
func (a *app) reportClients(found []clients.Finding, strict bool, old string) clientReport {
	report, breaking := clientReport{all: append([]clients.Finding{}, found...)}, clients.Breaking(found)
	if strict {
		report.failed = breaking
	} else if len(breaking) > 0 {
		for _, line := range problemLines(breaking) {
			a.warnf("warning: %s", line)
		}
		if len(breaking) > 1 || !isNoTarget(breaking[0]) {
			a.warnf("warning: code generated from %s would misread or refuse this release; --clients makes that a failure", old)
		}
	}
	for _, line := range problemLines(found[len(breaking):]) {
		a.warnf("note: %s", line)
	}
	return report
}

// lacksTarget reports whether the new release is whole or another target's, where the old one was a target's.
func lacksTarget(found []clients.Finding) bool { return slices.ContainsFunc(found, isNoTarget) }

func isNoTarget(f clients.Finding) bool { return f.Kind == clients.NoTarget }

func (a *app) warnOfWaiver(message string) { a.warnf("warning: %s", message) }

// advice ends the summary of a failure.
func (r clientReport) advice() string {
	if len(r.failed) == 0 {
		return ""
	}
	example := r.failed[0].Path
	if !isPlainWord(example) {
		example = string(r.failed[0].Kind)
	}
	return "; if no old client minds, --waive passes over a finding by its place or kind, as in " + clients.WaivePrefix + example
}

var isPlainWord = regexp.MustCompile(`^[\w.]+$`).MatchString
