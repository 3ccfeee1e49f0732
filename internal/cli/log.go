package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/diag/numeral"
	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/internal/release/gate"
	"github.com/itemreg/itemreg/internal/value"
)

func init() { register(groupUpkeep, logCommand) }

// timeLayout shows a moment in the user's time zone.
const timeLayout = "2006-01-02 15:04:05 -0700"

// A logEntry is a commit with what it changed.
type logEntry struct {
	itemreg.Commit
	Changes []diff.Entry `json:"changes"` // null if the history lacks the earlier values
}

func logCommand(a *app) *cobra.Command {
	var limit int
	var values bool
	cmd := &cobra.Command{
		Use:   "log [ITEM]",
		Short: "Show who changed what, and when",
		Long: `Show the commits that the registry remembers, newest first. With ITEM, show only the
changes to that item, through its renames and with their values.`,
		Example: `  itemreg log
  itemreg log -n 1 --values
  itemreg log iron_sword`,
		Args:              argCount(0, 1),
		ValidArgsFunction: a.completeItem,
		RunE: func(_ *cobra.Command, args []string) error {
			if limit < 0 {
				return usagef("--limit cannot be negative")
			}
			r, err := a.readChosen()
			if err != nil {
				return err
			}
			changes := func(before, after *itemreg.Snapshot) []diff.Entry {
				return diff.Outline(before, after, func(diff.Entry) bool { return values || a.json })
			}
			var unknown error
			if len(args) > 0 {
				// An item that is gone may still be in the history.
				name := args[0]
				var it *itemreg.Item
				if it, unknown = find(r.Snapshot(), name); unknown == nil {
					name = it.Name()
				}
				changes, values = tracing(r.Snapshot(), name), true
			}
			log, more, err := readLog(r, limit, len(args) == 0, changes)
			switch {
			case err != nil:
				return err
			case len(log) == 0 && unknown != nil:
				return unknown
			case a.json:
				return a.printJSON(log)
			case r.Snapshot().Stripped():
				a.printf("%s is a release copy of revision %d, and has no history.\n", a.db(), r.Snapshot().Revision())
			case len(log) == 0:
				a.printf("The history has no such commit.\n")
			}
			for _, e := range log {
				a.printLogEntry(e, values)
			}
			if more {
				a.printf("There are older commits; --limit 0 shows all.\n")
			}
			return nil
		},
	}
	cmd.Flags().IntVarP(&limit, "limit", "n", 20, "show at most `N` commits; 0 is all")
	cmd.Flags().BoolVar(&values, "values", false, "show every old and new value")
	return cmd
}

// A changeLister lists what a commit changed.
type changeLister func(before, after *itemreg.Snapshot) []diff.Entry

// readLog returns the commits for which changes finds any, or with all every one.
func readLog(r *itemreg.Registry, limit int, all bool, changes changeLister) (log []logEntry, more bool, err error) {
	log = []logEntry{}
	commits, err := r.History()
	if err != nil || len(commits) == 0 {
		return log, false, err
	}
	after, err := r.SnapshotAt(commits[0].Revision)
	if err != nil {
		return nil, false, err
	}
	for _, c := range commits {
		if len(log) == limit && limit > 0 {
			return log, true, nil
		}
		e := logEntry{Commit: c}
		if after != nil {
			before, err := r.SnapshotAt(c.Revision - 1)
			if err == nil {
				e.Changes = changes(before, after)
			} else if !errors.Is(err, itemreg.ErrNoHistory) {
				return nil, false, err
			}
			after = before
		}
		if all || len(e.Changes) > 0 {
			log = append(log, e)
		}
	}
	return log, false, nil
}

// tracing returns a changeLister for one item's changes, which must get the commits
// newest first.
func tracing(s *itemreg.Snapshot, name string) changeLister {
	names := map[itemreg.StringHash]bool{gate.HashOf(s, name): true}
	traced := func(e diff.Entry) bool {
		return e.What != diff.Registry && (names[gate.HashOf(s, e.Name)] || names[gate.HashOf(s, e.OldName)])
	}
	return func(before, after *itemreg.Snapshot) []diff.Entry {
		entries := slices.DeleteFunc(diff.Outline(before, after, traced), func(e diff.Entry) bool { return !traced(e) })
		for _, e := range entries {
			if e.OldName != "" {
				names[gate.HashOf(s, e.OldName)] = true
			}
		}
		return slices.Clone(entries) // lets go of the rest
	}
}

func (a *app) printLogEntry(e logEntry, values bool) {
	a.printf("%s\n", value.Printable(strings.TrimSpace(fmt.Sprintf("revision %d  %s  %s  %s", e.Revision, e.Time.Format(timeLayout), cmp.Or(e.Author, "-"), e.Message))))
	switch {
	case e.Changes == nil:
		a.printf("  %s added, %s changed, %s removed; the earlier values were not kept\n", numeral.Grouped(e.Added), numeral.Grouped(e.Changed), numeral.Grouped(e.Removed))
	case len(e.Changes) == 0:
		a.printf("  no item changed\n")
	case values:
		for line := range strings.Lines(diff.Text(e.Changes)) {
			a.printf("  %s", line)
		}
	default:
		for _, op := range []itemreg.Op{itemreg.Added, itemreg.Changed, itemreg.Renamed, itemreg.Removed} {
			if names := namesWith(e.Changes, op); names != "" {
				a.printf("  %s %s\n", op, value.Printable(names))
			}
		}
	}
}

func namesWith(entries []diff.Entry, op itemreg.Op) string {
	const shown = 5
	var names []string
	for _, e := range entries {
		switch {
		case e.Op != op:
		case e.What == diff.Registry:
			names = append(names, "the registry's own data")
		case e.OldName != "":
			names = append(names, e.OldName+" → "+e.Name)
		default:
			names = append(names, e.Name)
		}
	}
	return numeral.AtMost(shown, names)
}
