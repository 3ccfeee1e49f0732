package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/writeback"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A saving is one change to the master copy, and what there is to say about it.
type saving struct {
	reg      *itemreg.Registry
	db       string            // its path
	off      string            // the layer for which reg was built in memory, or ""
	opened   *itemreg.Snapshot // before the registry caught up with its sources
	before   *itemreg.Snapshot
	files    []string
	warnings parse.Problems
	notes    []string // such as on values that a later layer overrules
	after    *itemreg.Snapshot
	skipped  parse.Problems // the parts that were left out
	results  parse.Problems // the values that formulas have changed
	cache    project.Cache
	sources  *project.Checkout // of a built registry, during the change
	dryRun   bool
	// skip is the command's --skip-unwritable, or nil if it has none.
	skip *bool
}

func (a *app) beginSaving() (*saving, error) {
	r, err := a.open(a.db(), itemreg.Options{})
	if err != nil {
		return nil, err
	}
	return &saving{reg: r, db: a.db(), opened: r.Snapshot()}, nil
}

// beginSavingIn is beginSaving for a change to a layer, which may be off, or "".
func (a *app) beginSavingIn(layer string) (*saving, error) {
	s, err := a.beginSaving()
	if err != nil || layer == "" {
		return s, err
	}
	other, err := writeback.SwitchedOn(s.reg, s.db, layer)
	if err != nil || other == nil {
		return s, err
	}
	return &saving{reg: other, off: layer, opened: s.opened}, nil
}

// addDryRunFlag gives a command the flag for [saving.dryRun].
func addDryRunFlag(cmd *cobra.Command, dryRun *bool) {
	cmd.Flags().BoolVar(dryRun, "dry-run", false, "show what would change, and change nothing")
}

const skipFlag = "skip-unwritable"

// addSkipFlag gives a command that may change several items the flag for [saving.skip].
func addSkipFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool(skipFlag, false, "leave out what belongs in a cell with a formula, an open workbook, or a TOML or XML file")
}

func (s *saving) options() writeback.Options {
	addTo := func(list *parse.Problems) func(parse.Problem) {
		return func(p parse.Problem) {
			p.File = relative(p.File)
			*list = append(*list, p)
		}
	}
	return writeback.Options{
		Cache: &s.cache, DryRun: s.dryRun, SkipUnwritable: s.skip != nil && *s.skip,
		Warn: addTo(&s.warnings), Skipped: addTo(&s.skipped), Recalculated: addTo(&s.results),
		Read:   func(c *project.Checkout) { s.sources = c },
		Saved:  func(files []string) { s.files = files },
		Result: func(after *itemreg.Snapshot) { s.after = after },
	}
}

func (s *saving) update(message string, edit func(*itemreg.Tx) error) error {
	return writeback.UpdateWith(s.reg, s.db, s.options(), func(tx *itemreg.Tx) error {
		s.before = tx.Base()
		tx.Describe("", message)
		return edit(tx)
	})
}

// whyAbsent explains a name that base lacks, if its layers can, and otherwise returns unknown.
func (s *saving) whyAbsent(base *itemreg.Snapshot, name string, unknown error) error {
	if lookup.Any(base, name) != nil {
		return unknown
	} else if it := lookup.Any(s.opened, name); it != nil && s.off != "" {
		if adder := writeback.Of(s.opened, s.db).Home(it).Layer; adder != "" {
			return fmt.Errorf("the layer %s adds %q, and %s may be on without that: change it in %[1]s, or name that in the `needs:` of %[3]s", adder, it.Name(), s.off)
		}
	}
	return whyAbsent(base, s.db, name, unknown)
}

// outcome prints the warnings of a change, or returns its error as it is to be shown.
func (a *app) outcome(s *saving, err error) error {
	if s.before != nil && s.off == "" && s.before.Digest() != s.opened.Digest() && writeback.Of(s.before, a.db()).Built() {
		_, _ = fmt.Fprintf(a.stderr, "The sources had changed, and were built first as revision %d.\n", s.before.Revision())
	}
	if errors.Is(err, writeback.ErrUnbuilt) {
		return err
	} else if errors.Is(err, writeback.ErrSkippable) && s.skip != nil {
		return listed(err, "nothing was changed: to make the rest of the change, add --"+skipFlag)
	} else if err != nil {
		return listed(err, "nothing was changed")
	}
	for _, w := range s.warnings {
		a.warnf("warning: %v", w)
	}
	for _, note := range s.notes {
		a.warnf("%s", note)
	}
	for _, line := range problemLines(s.skipped) {
		a.warnf("skipped: %s", line)
	}
	return nil
}

// recalculatedText has a line for each value whose formula has a new result.
func (s *saving) recalculatedText() string {
	return strings.Join(append(problemLines(s.results), ""), "\n")
}

// report prints what a change did, unless it ended in an error.
func (a *app) report(s *saving, err error) error {
	if err := a.outcome(s, err); err != nil {
		return err
	}
	after := s.reg.Snapshot()
	if s.dryRun {
		after = s.after
	}
	entries := diff.Snapshots(s.before, after)
	result, saved := map[string]any{"revision": s.reg.Snapshot().Revision(), "changes": entries, "dry_run": s.dryRun}, s.recalculatedText()
	if s.off != "" {
		result["revision"], result["off"] = s.opened.Revision(), s.off
	}
	if s.skipped != nil {
		result["skipped"] = s.skipped
	}
	if s.results != nil {
		result["recalculated"] = s.results
	}
	if s.dryRun {
		return a.result(result, "%s%sDry run: nothing was changed.", diff.Text(entries), saved)
	}
	for i, file := range s.files {
		s.files[i] = relative(file)
	}
	if len(s.files) > 0 {
		result["files"], saved = s.files, saved+"Saved "+strings.Join(s.files, ", ")+".\n"
	}
	if len(entries)+len(s.files) == 0 {
		return a.result(result, "Nothing changed.")
	} else if s.off != "" {
		return a.result(result, "%s%sThe layer %s is off, so the registry stays as it is.", diff.Text(entries), saved, s.off)
	}
	return a.result(result, "%s%sRevision %d.", diff.Text(entries), saved, after.Revision())
}
