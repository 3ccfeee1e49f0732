package writeback

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/boltfile"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/value"
)

// Writing an old value again does not give the old text: a column would stay, or a list
// be spelt anew. So each change leaves a note in the registry, of the hunks that lead
// back in each file. A revert tries those first, and checks them like any other patch.
const (
	undoNote     = "itemreg.undo:" // and the revision
	mostUndos    = 100
	mostUndoSize = 2 << 20 // of all notes, which every reader of the registry loads
)

// An undo holds what is needed to take back one change to one file.
type undo struct {
	_msgpack struct{} `msgpack:",as_array"` //nolint:unused // the library reads the tag

	Hunks []hunk
	// The rest is for when the hunks no longer fit.
	Columns []string // the headings of those that it added
	Traces  []*trace `msgpack:"-"`
}

// encodeUndos returns a note: a map of the undos by file, and then one of their traces, if there are any.
func encodeUndos(byFile map[string]undo) ([]byte, error) {
	traces := map[string][]*trace{}
	for name, u := range byFile {
		if u.Traces != nil {
			traces[name] = u.Traces
		}
	}
	note, err := msgpack.Marshal(byFile)
	if err != nil || len(traces) == 0 {
		return note, err
	}
	rest, err := msgpack.Marshal(traces)
	return append(note, rest...), err
}

// encodeWhatFits is [encodeUndos] with as much as a note may hold, or returns nil. With the
// least, a revert can still take out the new columns, and put records back into their files.
func encodeWhatFits(byFile map[string]undo) ([]byte, error) {
	for _, keep := range []struct{ hunks, details bool }{{true, true}, {true, false}, {false, true}, {false, false}} {
		kept := map[string]undo{}
		for name, u := range byFile {
			if !keep.hunks {
				u.Hunks = nil
			}
			if !keep.details {
				u.Traces = onlyPlaces(u.Traces)
			}
			kept[name] = u
		}
		if note, err := encodeUndos(kept); err != nil || len(note) <= mostUndoSize {
			return note, err
		}
	}
	return nil, nil
}

// decodeUndos returns nil for a note that is absent or damaged.
func decodeUndos(note string) (byFile map[string]undo) {
	parts := value.NewReader(note)
	next := func(into any) bool { // skipping checks every length, which the library does not
		start := parts.Rest()
		return parts.Skip() && msgpack.Unmarshal([]byte(start), into) == nil
	}
	var traces map[string][]*trace
	if !next(&byFile) || parts.Rest() != "" && !next(&traces) {
		return nil
	}
	for name, u := range byFile {
		if u.Traces = traces[name]; slices.Contains(u.Traces, nil) {
			return nil
		}
		byFile[name] = u
	}
	return byFile
}

// sheetMark returns what stands before the headings of a sheet, which may be "", in an undo. No sheet has a colon in its name.
func sheetMark(sheet string) string {
	if sheet == "" {
		return ""
	}
	return sheet + ":"
}

func (u undo) columnsOf(sheet string) (headings []string) {
	for _, column := range u.Columns {
		if heading, ok := strings.CutPrefix(column, sheetMark(sheet)); ok {
			headings = append(headings, heading)
		}
	}
	return headings
}

// noteUndo stores an undo for each of the patched files, and drops the oldest notes.
func (w *writer) noteUndo(tx *itemreg.Tx, patched map[string][]byte) error {
	byFile := map[string]undo{}
	for path, data := range patched {
		u := undo{Traces: w.traces[path]}
		if isWorkbook(data) {
			u.Hunks = workbookHunks(w.data(path), data)
		} else {
			u.Hunks = w.guardingHeader(path, hunksBack(w.data(path), data))
		}
		if f := w.open[path]; f != nil {
			for _, sheet := range value.SortedKeys(f.tables(), nil) {
				for _, heading := range f.tables()[sheet].added {
					u.Columns = append(u.Columns, sheetMark(sheet)+heading)
				}
			}
		}
		byFile[project.Relative(w.project.Dir(), path)] = u
	}
	if w.marks != nil {
		byFile[project.Relative(w.project.Dir(), w.marks.Path)] = w.marks.undo
	}
	note, err := encodeWhatFits(byFile)
	if err != nil || note == nil || len(patched) == 0 {
		return err
	}
	stored := map[uint64]int{}
	for name, data := range commit.Of(tx).Base().Blobs() {
		if revision, err := strconv.ParseUint(strings.TrimPrefix(name, boltfile.NotePrefix+undoNote), 10, 64); err == nil {
			stored[revision] = len(data)
		}
	}
	size := len(note)
	for i, revision := range slices.SortedFunc(maps.Keys(stored), func(a, b uint64) int { return cmp.Compare(b, a) }) {
		if size += stored[revision]; size > mostUndoSize || i+1 >= mostUndos {
			err = cmp.Or(err, tx.SetNote(undoKey(revision), ""))
		}
	}
	return cmp.Or(err, tx.SetNote(undoKey(tx.Base().Revision()+1), string(note)))
}

// guardingHeader makes the hunks of a CSV file fit only under today's header, if they have cells that no build would check.
func (w *writer) guardingHeader(path string, hunks []hunk) []hunk {
	if len(hunks) == 0 || !slices.ContainsFunc(w.traces[path], func(t *trace) bool { return t.Row != nil }) {
		return hunks
	}
	t := w.open[path].table
	line := t.Parsed.Row(t.Heading.Row).Line - 1
	if line < 0 || line >= hunks[0].Line {
		return hunks
	}
	return slices.Insert(hunks, 0, guardOf(w.data(path), line))
}

func undoKey(revision uint64) string { return undoNote + strconv.FormatUint(revision, 10) }

// undoOf returns the undos of a revision by the path of each source, or nil.
func (s *session) undoOf(base *itemreg.Snapshot, revision uint64) map[string]undo {
	byPath := s.notedUndo(base, revision)
	delete(byPath, project.MarksPath(s.project.Path))
	return byPath
}

func (s *session) notedUndo(base *itemreg.Snapshot, revision uint64) map[string]undo {
	byName := decodeUndos(base.Note(undoKey(revision)))
	if byName == nil {
		return nil
	}
	byPath := map[string]undo{}
	for name, u := range byName {
		byPath[filepath.Join(s.project.Dir(), filepath.FromSlash(name))] = u
	}
	return byPath
}

// textBefore returns the files as they would be without a change, but for those in which its lines have changed again.
func (s *session) textBefore(change map[string]undo) map[string][]byte {
	files := map[string][]byte{}
	for path, u := range change {
		back := goBack
		if isWorkbook(s.data(path)) {
			back = workbookBefore
		}
		if old, ok := back(s.data(path), u.Hunks); ok && s.data(path) != nil && len(u.Hunks) > 0 {
			if files[path] = old; len(old) == 0 {
				files[path] = nil // the change added it
			}
		}
	}
	return files
}
