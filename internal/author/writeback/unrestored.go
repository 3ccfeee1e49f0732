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

// mostQuoted is how many cells or lines of one file a revert quotes.
const mostQuoted = 20

// warnOfUnrestored says what is otherwise than before a change, in the files that its revert could not restore from their old text.
func (w *writer) warnOfUnrestored(change map[string]undo, patched, restored map[string][]byte) {
	isRestored := func(path string) bool {
		_, is := restored[path]
		return is
	}
	for _, path := range slices.DeleteFunc(slices.Sorted(maps.Keys(change)), isRestored) {
		w.warnOfRewritten(path, change[path], patched[path])
	}
	for _, path := range slices.DeleteFunc(slices.Sorted(maps.Keys(w.lost)), isRestored) {
		w.warnOfCells(path, w.lost[path])
	}
	for _, path := range slices.DeleteFunc(slices.Sorted(maps.Keys(w.traces)), isRestored) {
		w.warnOfRemovedNotes(path, patched[path])
	}
	if i := slices.IndexFunc(w.edits, func(e edit) bool { return e.old == nil }); i >= 0 && change == nil {
		w.warn(source.Place{File: w.project.Path},
			"the text that revision %d removed is not kept, so %q is written as a new item would be, without its comments, ignored columns and own formulas", w.reverted, w.edits[i].name())
	}
}

func (w *writer) warn(at source.Place, format string, args ...any) {
	w.left = append(w.left, parse.Errorf(at, format, args...))
}

func (w *writer) warnOfCells(path string, cells source.Problems) {
	if w.left = append(w.left, cells[:min(len(cells), mostQuoted)]...); len(cells) > mostQuoted {
		w.warn(source.Place{File: path}, "and %d more such cells", len(cells)-mostQuoted)
	}
}

// warnOfRewritten is for one file of the change. now is nil if the revert leaves it as it is.
func (w *writer) warnOfRewritten(path string, u undo, now []byte) {
	var tables map[string]*table
	if f := w.open[path]; f != nil {
		tables = f.tables()
	}
	wasBook := len(u.Hunks) > 0 && isWorkbook(u.Hunks[0].Old) // its first hunk has its start
	isBare, at := slices.ContainsFunc(u.Traces, func(t *trace) bool { return t.IsPlace }), source.Place{File: path}
	for _, t := range u.Traces {
		for i := 0; t.Row != nil && !t.isBack && i < len(t.Row.Cells); i++ {
			w.lost[path] = append(w.lost[path], t.Row.Cells[i].problem(t.place(), t.Item, ", which is not brought back"))
		}
	}
	var lines []string
	if !wasBook && (tables == nil || isBare) { // the traces of a table are more exact
		if now == nil {
			now = w.data(path)
		}
		lines = linesLacking(u.Hunks, now)
	}
	isElsewhere := func(t *trace) bool {
		return !t.IsBlank && (w.open[path] == nil || tables != nil && tables[t.Sheet] == nil)
	}
	why := "this file has changed since"
	if len(u.Hunks) == 0 {
		why = "the old text of this file was too large to keep"
	}
	switch i := slices.IndexFunc(u.Traces, isElsewhere); {
	case i >= 0:
		w.warn(u.Traces[i].place(), "what %q had here is written elsewhere, since this file or sheet no longer takes it%s", u.Traces[i].Item, quoting(lines))
	case lines != nil || u.Traces != nil && (isBare || len(u.Hunks) == 0 && tables == nil):
		w.warn(at, "%s, so what was removed is written anew, without comments or ignored columns%s", why, quoting(lines))
	case isWorkbook(now) && slices.ContainsFunc(u.Traces, func(t *trace) bool { return t.Row != nil }):
		w.warn(at, "%s, so the removed rows are written anew, without their comments, links and formats", why)
	}
}

func quoting(lines []string) string {
	if len(lines) == 0 {
		return ""
	} else if len(lines) > mostQuoted {
		return fmt.Sprintf(". It said %q and %d more", lines[:mostQuoted], len(lines)-mostQuoted)
	}
	return fmt.Sprintf(". It said %q", lines)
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

// warnOfRemovedNotes quotes the unread cells, or the lines with comments, that go out of a file with its records.
func (w *writer) warnOfRemovedNotes(path string, now []byte) {
	f := w.open[path]
	if f == nil || now == nil {
		return
	} else if f.tables() == nil {
		lines := slices.DeleteFunc(slices.Collect(removedLines(hunksBack(w.data(path), now))), func(line string) bool { return !hasComment.MatchString(line) })
		if len(lines) > 0 {
			w.warn(source.Place{File: path}, "the records that this takes out had comments, which go with them%s", quoting(lines))
		}
		return
	}
	var cells source.Problems
	for _, t := range w.traces[path] {
		for i := 0; t.Row != nil && i < len(t.Row.Cells); i++ {
			if c := t.Row.Cells[i]; c.Formula == "" && f.tables()[t.Sheet].isIgnored(c.Col) {
				cells = append(cells, c.problem(source.Place{File: path, Sheet: t.Sheet}, t.Item, ", which goes with it"))
			}
		}
	}
	w.warnOfCells(path, cells)
}
