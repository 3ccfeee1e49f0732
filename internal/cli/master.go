package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/writeback"
	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A saving is one change to the master copy, and what there is to say about it.
type saving struct {
	reg      *itemreg.Registry
	opened   *itemreg.Snapshot // before the registry caught up with its sources
	before   *itemreg.Snapshot
	files    []string
	warnings parse.Problems
	cache    project.Cache
	// hasDryRun says that the command has --dry-run, so its JSON tells that this was none.
	hasDryRun bool
}

func (a *app) beginSaving() (*saving, error) {
	r, err := a.open(a.db(), itemreg.Options{})
	if err != nil {
		return nil, err
	}
	return &saving{reg: r, opened: r.Snapshot()}, nil
}

func (s *saving) options() writeback.Options {
	return writeback.Options{Cache: &s.cache, Saved: func(files []string) { s.files = files }, Unrestored: func(file string, lines []string) {
		s.warnings = append(s.warnings, parse.Errorf(parse.Place{File: relative(file)},
			"has changed since, so what was removed is written anew, without comments or ignored columns. It said %q", lines))
	}}
}

func (s *saving) update(db, message string, edit func(*itemreg.Tx) error) error {
	return writeback.UpdateWith(s.reg, db, s.options(), func(tx *itemreg.Tx) error {
		s.before = tx.Base()
		tx.Describe("", message)
		return edit(tx)
	})
}

// change makes an edit in the master copy, and prints the difference.
func (a *app) change(message string, edit func(*itemreg.Tx) error) error {
	s, err := a.beginSaving()
	if err != nil {
		return err
	}
	return a.report(s, s.update(a.db(), message, edit))
}

// report prints what a change did, unless it ended in an error.
func (a *app) report(s *saving, err error) error {
	if s.before != nil && s.before.Digest() != s.opened.Digest() && writeback.Of(s.before, a.db()).Built() {
		_, _ = fmt.Fprintf(a.stderr, "The sources had changed, and were built first as revision %d.\n", s.before.Revision())
	}
	if errors.Is(err, writeback.ErrUnbuilt) {
		return err
	} else if err != nil {
		return listed(err, "nothing was changed")
	}
	for _, w := range s.warnings {
		a.warnf("warning: %v", w)
	}
	after := s.reg.Snapshot()
	entries := diff.Snapshots(s.before, after)
	result, saved := map[string]any{"revision": after.Revision(), "changes": entries}, ""
	if s.hasDryRun {
		result["dry_run"] = false
	}
	for i, file := range s.files {
		s.files[i] = relative(file)
	}
	if len(s.files) > 0 {
		result["files"], saved = s.files, "Saved "+strings.Join(s.files, ", ")+".\n"
	}
	if len(entries)+len(s.files) == 0 {
		return a.result(result, "Nothing changed.")
	}
	return a.result(result, "%s%sRevision %d.", diff.Text(entries), saved, after.Revision())
}
