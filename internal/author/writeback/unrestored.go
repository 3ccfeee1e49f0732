package writeback

import (
	"bytes"
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// warnOfUnrestored says what is otherwise than before a change, in the files that its revert could not restore from their old text.
func (w *writer) warnOfUnrestored(change map[string]undo, patched, restored map[string][]byte) {
	for _, path := range slices.Sorted(maps.Keys(change)) {
		if _, isRestored := restored[path]; !isRestored {
			w.warnOfRewritten(path, change[path], patched[path])
		}
	}
	for _, path := range slices.Sorted(maps.Keys(w.traces)) {
		if _, isRestored := restored[path]; !isRestored {
			if notes := w.notesRemoved(path, patched[path]); len(notes) > 0 {
				w.left = append(w.left, parse.Errorf(source.Place{File: path}, "the records that this takes out had notes, which go with them%s", quoting(notes)))
			}
		}
	}
	if i := slices.IndexFunc(w.edits, func(e edit) bool { return e.old == nil }); i >= 0 && change == nil {
		w.left = append(w.left, parse.Errorf(source.Place{File: w.project.Path},
			"the text that revision %d removed is not kept, so %q is written as a new item would be, without its comments, ignored columns and own formulas", w.reverted, w.edits[i].name()))
	}
}

// warnOfRewritten is for one file of the change. now is nil if the revert leaves it as it is.
func (w *writer) warnOfRewritten(path string, u undo, now []byte) {
	lost, warn := w.lost[path], func(sheet, format string, args ...any) {
		w.left = append(w.left, parse.Errorf(source.Place{File: path, Sheet: sheet}, format, args...))
	}
	if len(u.Hunks) > 0 && !isWorkbook(u.Hunks[0].Old) { // the first hunk of a workbook has its start
		lost = linesLacking(u.Hunks, now)
	}
	isElsewhere := func(t *trace) bool { return now == nil || t.Sheet != "" && w.open[path].tables()[t.Sheet] == nil }
	if i := slices.IndexFunc(u.Traces, isElsewhere); i >= 0 {
		warn(u.Traces[i].Sheet, "no longer takes what was removed from it, so what %q had here is written elsewhere%s", u.Traces[i].Item, quoting(lost))
	} else if isWorkbook(now) && slices.ContainsFunc(u.Traces, func(t *trace) bool { return t.Row != nil }) {
		warn("", "has changed since, so the removed rows are written anew, without their comments and formats%s", quoting(lost))
	} else if now != nil && (lost != nil || len(u.Hunks) == 0 && u.Traces != nil) {
		warn("", "has changed since, so what was removed is written anew, and may lack comments or ignored columns%s", quoting(lost))
	}
}

func quoting(lost []string) string {
	const most = 5
	if len(lost) == 0 {
		return ""
	} else if len(lost) > most {
		return fmt.Sprintf(". It said %q and %d more", lost[:most], len(lost)-most)
	}
	return fmt.Sprintf(". It said %q", lost)
}

// removedLines yields the lines that hunks would bring back, without their outer spaces, unless they have only punctuation.
func removedLines(hunks []hunk) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, h := range hunks {
			if !bytes.Contains(h.Old, []byte("\n")) {
				continue
			}
			for line := range strings.Lines(string(h.Old)) {
				if strings.ContainsFunc(line, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) && !yield(strings.TrimSpace(line)) {
					return
				}
			}
		}
	}
}

// linesLacking returns the removed lines with which no line of a text starts. A row may have gained columns.
func linesLacking(hunks []hunk, text []byte) (lacking []string) {
	var lines []string
	for line := range strings.Lines(string(text)) {
		lines = append(lines, strings.TrimSpace(line))
	}
	slices.Sort(lines)
	for line := range removedLines(hunks) {
		start := strings.TrimSuffix(line, ",")
		if i, _ := slices.BinarySearch(lines, start); i == len(lines) || !strings.HasPrefix(lines[i], start) {
			lacking = append(lacking, line)
		}
	}
	return lacking
}

var hasComment = regexp.MustCompile(`(^|\s)(#|//)`)

// notesRemoved returns the cells of ignored columns, or the lines with comments, that go out of a file with its records.
func (w *writer) notesRemoved(path string, now []byte) (notes []string) {
	if f := w.open[path]; f == nil || now == nil {
		return nil
	} else if f.tables() == nil {
		return slices.DeleteFunc(slices.Collect(removedLines(hunksBack(w.data(path), now))), func(line string) bool { return !hasComment.MatchString(line) })
	}
	for _, t := range w.traces[path] {
		for i := 0; t.Row != nil && i < len(t.Row.Cells); i++ {
			if c := t.Row.Cells[i]; c.Formula == "" {
				notes = append(notes, c.String())
			}
		}
	}
	return notes
}
