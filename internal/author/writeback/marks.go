package writeback

import (
	"cmp"
	"maps"
	"os"

	"github.com/zeebo/xxh3"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/phrase"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/osfile/journal"
)

// A markChange is what a change does to the file of [phrase.Marks].
type markChange struct {
	journal.File
	// undo has a hunk for each line that came or went. They need no place, since the file is sorted.
	undo    undo
	emptied bool
}

// textChanges are what a change does that concerns the marks.
type textChanges struct {
	changes  []phrase.Change
	newNames map[string]string // "" for an item that is removed
	back     []hunk            // of the change that it reverts
}

// readChanges finds a change's textChanges, and refuses a translation that lacks a placeholder.
func (s *session) readChanges(in *intent) error {
	if s.reverted != 0 {
		s.texts.back = s.notedUndo(in.base, s.reverted)[project.MarksPath(s.project.Path)].Hunks
		return nil
	}
	s.texts.changes, s.texts.newNames = phrase.Changes(in.base, in.want, s.project.Language()), maps.Clone(in.newNames)
	for _, e := range in.edits {
		if e.now == nil {
			s.texts.newNames[e.name()] = ""
		}
	}
	return phrase.CheckChanges(s.texts.changes)
}

// remark works out what becomes of the marks once the sources are next, and returns the PO
// files that this changes further. A change that concerns no translation does not read the marks.
func (s *session) remark(in *intent, next *project.Checkout) (map[string][]byte, error) {
	if s.marks = nil; len(s.texts.changes)+len(s.texts.back)+len(s.texts.newNames) == 0 && s.opts.Mark == nil {
		return nil, nil
	}
	marks, err := next.Marks()
	if err != nil {
		return nil, err
	}
	goBackIn(marks.Marks, s.texts.back)
	marks.Update(in.base, in.want, s.checkout.Entries(), s.texts.changes, s.texts.newNames)
	if s.opts.Mark != nil {
		if err := s.opts.Mark(marks.Marks, in.want); err != nil {
			return nil, err
		}
	}
	if added, removed := marks.Changes(); len(added)+len(removed) > 0 {
		file := journal.File{Path: project.MarksPath(s.project.Path), Old: marks.Data, New: []byte(marks.Text()), Create: marks.Data == nil}
		s.marks = &markChange{File: file, emptied: marks.IsEmpty()}
		for _, line := range added {
			s.marks.undo.Hunks = append(s.marks.undo.Hunks, hunk{Lines: 1, Sum: uint32(xxh3.HashString(line)), Tail: len(line)})
		}
		for _, line := range removed {
			s.marks.undo.Hunks = append(s.marks.undo.Hunks, hunk{Old: []byte(line)})
		}
	}
	return marks.Patched()
}

func goBackIn(marks *phrase.Marks, hunks []hunk) {
	if len(hunks) == 0 {
		return
	}
	type line struct {
		sum    uint32
		length int
	}
	came := map[line]bool{}
	for _, h := range hunks {
		came[line{h.Sum, h.Tail}] = true
	}
	marks.RemoveFunc(func(text string) bool { return came[line{uint32(xxh3.HashString(text)), len(text)}] })
	for _, h := range hunks {
		if h.Lines == 0 {
			marks.Add(string(h.Old))
		}
	}
}

// saveMarks is for a change that leaves the items as they are.
func (s *session) saveMarks(in *intent) error {
	confirmed, err := s.remark(in, s.checkout)
	if err == nil && len(confirmed) > 0 {
		opts := project.BuildOptions{Author: in.author, Message: cmp.Or(in.message, "accept translations")}
		return s.build(s.checkout.With(confirmed, nil), s.filesOf(confirmed, nil), nil, opts, func(base, _ *itemreg.Snapshot) error {
			if base.Digest() != in.base.Digest() {
				return errOvertaken
			}
			return nil
		})
	} else if err != nil || s.marks == nil || s.opts.DryRun {
		return err
	}
	change, err := s.save(s.filesOf(nil, nil))
	if err != nil {
		return err
	}
	s.marks.tidy()
	if change.Keep(); s.opts.Saved != nil {
		s.opts.Saved([]string{s.marks.Path})
	}
	return nil
}

// tidy removes a saved file that has no line left, so that a revert leaves no trace. m may be nil.
func (m *markChange) tidy() {
	if m != nil && m.emptied {
		_ = os.Remove(m.Path) // it means the same if it stays
	}
}
