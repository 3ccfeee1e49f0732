package writeback

import (
	"bytes"
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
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
	Columns []string        // the headings of those that it added
	Removed []removedRecord `msgpack:"-"`
}

// encodeUndos returns a note: a map of the undos by file, and then one of the removed records, if there are any.
func encodeUndos(byFile map[string]undo) ([]byte, error) {
	removed := map[string][]removedRecord{}
	for name, u := range byFile {
		if u.Removed != nil {
			removed[name] = u.Removed
		}
	}
	note, err := msgpack.Marshal(byFile)
	if err != nil || len(removed) == 0 {
		return note, err
	}
	rest, err := msgpack.Marshal(removed)
	return append(note, rest...), err
}

// decodeUndos returns nil for a note that is absent or damaged.
func decodeUndos(note string) (byFile map[string]undo) {
	parts := value.NewReader(note)
	next := func(into any) bool { // skipping checks every length, which the library does not
		start := parts.Rest()
		return parts.Skip() && msgpack.Unmarshal([]byte(start), into) == nil
	}
	var removed map[string][]removedRecord
	if !next(&byFile) || parts.Rest() != "" && !next(&removed) {
		return nil
	}
	for name, u := range byFile {
		u.Removed = removed[name]
		byFile[name] = u
	}
	return byFile
}

// A removedRecord names an item whose record, or row of a join, a change took out of a file.
type removedRecord struct {
	_msgpack struct{} `msgpack:",as_array"` //nolint:unused // the library reads the tag

	Sheet, Item string
}

func (j *job) noteRemoved(in *source.Input) {
	r, noted := removedRecord{Sheet: in.Sheet, Item: j.edit.name()}, j.removed[in.File]
	if len(noted) == 0 || noted[len(noted)-1] != r { // an item may have several rows in a join
		j.removed[in.File] = append(noted, r)
	}
}

// formerPlaces returns, by item, the files and sheets that a change took records out of.
func formerPlaces(change map[string]undo) map[string][]source.Place {
	places := map[string][]source.Place{}
	for _, path := range slices.Sorted(maps.Keys(change)) {
		for _, r := range change[path].Removed {
			places[r.Item] = append(places[r.Item], source.Place{File: path, Sheet: r.Sheet})
		}
	}
	return places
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
		u := undo{Removed: w.removed[path]}
		if isWorkbook(data) {
			u.Hunks = workbookHunks(w.data(path), data)
		} else {
			u.Hunks = hunksBack(w.data(path), data)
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
	note, err := encodeUndos(byFile)
	if len(note) > mostUndoSize { // a revert can still take out the new columns, and put records back into their files
		for name, u := range byFile {
			byFile[name] = undo{Columns: u.Columns, Removed: u.Removed}
		}
		note, err = encodeUndos(byFile)
	}
	if err != nil || len(note) > mostUndoSize || len(patched) == 0 {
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

// reportUnrestored tells of the lines that a change removed, and that its revert has written otherwise.
func (s *session) reportUnrestored(change map[string]undo, patched map[string][]byte) {
	const most = 5
	for _, path := range slices.Sorted(maps.Keys(patched)) {
		if isWorkbook(patched[path]) {
			continue
		}
		var lost []string
		for _, h := range change[path].Hunks {
			for line := range bytes.Lines(h.Old) {
				line = bytes.TrimSpace(line)
				if len(lost) < most && bytes.Contains(h.Old, []byte("\n")) && !bytes.Contains(patched[path], line) {
					lost = append(lost, string(line))
				}
			}
		}
		if lost != nil && s.opts.Unrestored != nil {
			s.opts.Unrestored(path, lost)
		}
	}
}
