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
	"github.com/zeebo/xxh3"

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
	Columns []string // the headings of those that it added
	Removed []removedRecord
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

// A hunk leads from some lines of a file back to what stood there before.
type hunk struct {
	_msgpack struct{} `msgpack:",as_array"` //nolint:unused // the library reads the tag

	Line, Lines int
	Sum         uint32 // of those lines
	Head, Tail  int    // the bytes at their start and end that stay
	Old         []byte // what stood in between
}

func linesOf(data []byte) [][]byte { return bytes.SplitAfter(data, []byte("\n")) }

// commonEnds counts the elements that two lists start with, and the further ones that they end with.
func commonEnds[E any](a, b []E, same func(x, y E) bool) (head, tail int) {
	most := min(len(a), len(b))
	for head < most && same(a[head], b[head]) {
		head++
	}
	for head+tail < most && same(a[len(a)-1-tail], b[len(b)-1-tail]) {
		tail++
	}
	return head, tail
}

// hunksBack returns a hunk for each changed line or, if lines came or went, one for all.
func hunksBack(oldData, newData []byte) (hunks []hunk) {
	add := func(line int, old, now [][]byte) {
		a, b := bytes.Join(old, nil), bytes.Join(now, nil)
		head, tail := commonEnds(a, b, func(x, y byte) bool { return x == y })
		hunks = append(hunks, hunk{Line: line, Lines: len(now), Sum: uint32(xxh3.Hash(b)), Head: head, Tail: tail, Old: a[head : len(a)-tail]})
	}
	old, now := linesOf(oldData), linesOf(newData)
	if len(old) != len(now) {
		head, tail := commonEnds(old, now, bytes.Equal)
		head = max(head-1, 0) // the line before shows where lines are to come back
		add(head, old[head:len(old)-tail], now[head:len(now)-tail])
		return hunks
	}
	for i := range old {
		if !bytes.Equal(old[i], now[i]) {
			add(i, old[i:i+1], now[i:i+1])
		}
	}
	return hunks
}

// goBack applies hunks, whose lines may have moved. It reports false if one of them has changed.
func goBack(data []byte, hunks []hunk) (old []byte, ok bool) {
	lines := linesOf(data)
	starts := make([]int, len(lines)+1)
	for i, line := range lines {
		starts[i+1] = starts[i] + len(line)
	}
	done, shift, work := 0, 0, 8*len(data) // bytes that searches may hash
	for _, h := range hunks {
		fits := func(line int) bool {
			if line < done || h.Lines < 0 || h.Lines > len(lines)-line {
				return false
			}
			text := data[starts[line]:starts[line+h.Lines]]
			work -= len(text)
			return uint32(xxh3.Hash(text)) == h.Sum && min(h.Head, h.Tail) >= 0 && h.Tail <= len(text)-h.Head
		}
		at := h.Line + shift
		for distance := 1; !fits(at); distance++ { // nearest first, on either side
			if at += distance * (1 - 2*(distance%2)); distance > 2*len(lines) || work < 0 {
				return nil, false
			}
		}
		end := starts[at+h.Lines]
		old = append(append(append(old, data[starts[done]:starts[at]+h.Head]...), h.Old...), data[end-h.Tail:end]...)
		done, shift = at+h.Lines, at-h.Line
	}
	return append(old, data[starts[done]:]...), true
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
	note, err := msgpack.Marshal(byFile)
	if len(note) > mostUndoSize { // a revert can still take out the new columns, and put records back into their files
		for name, u := range byFile {
			byFile[name] = undo{Columns: u.Columns, Removed: u.Removed}
		}
		note, err = msgpack.Marshal(byFile)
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
	var byName map[string]undo
	note := base.Note(undoKey(revision))
	// Skipping checks every length, which the library does not.
	if whole := value.NewReader(note); !whole.Skip() || msgpack.Unmarshal([]byte(note), &byName) != nil {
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
