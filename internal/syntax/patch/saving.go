package patch

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A saving is one run of [Workbook.Bytes].
//
//	tables ─▶ shifts ─▶ writes ─▶ each sheet: formulas, rows, ranges ─▶ names, charts, ... ─▶ zip
//
// The shifts of all sheets come first, since a formula anywhere may refer to any of them.
type saving struct {
	*Workbook
	plans    []*plan
	byName   map[string]*plan        // in lower case
	lists    map[string]*tableChange // the tables that change, by their names in lower case
	parts    map[*zip.File]*part
	problems parse.Problems
	flawed   map[flawed]bool
	moves    bool // some sheet gains or loses rows or columns
	unchains bool // some formula comes, goes or stands elsewhere
}

// A part is an XML file inside a workbook, and the changes to it.
type part struct {
	name    string
	root    parse.Element
	splices []splice
	dropped bool
}

func (p *part) add(s splice) { p.splices = append(p.splices, s) }

func newSaving(w *Workbook) *saving {
	s := &saving{Workbook: w, flawed: map[flawed]bool{}, byName: map[string]*plan{}, lists: map[string]*tableChange{}, parts: map[*zip.File]*part{}}
	for _, sheet := range w.sheets {
		p := newPlan(s, sheet)
		s.plans, s.byName[strings.ToLower(sheet.Name)], s.moves = append(s.plans, p), p, s.moves || p.Moved()
	}
	return s
}

func (s *saving) refuse(format string, args ...any) {
	s.problems = append(s.problems, parse.Errorf(parse.Place{File: s.parsed.File()}, format, args...))
}

// failed notes an error, if there is one.
func (s *saving) failed(err error) bool {
	s.problems = append(s.problems, parse.AsProblems(err, parse.Place{File: s.parsed.File()})...)
	return err != nil
}

// part reads a part, once. If it cannot, that is noted and the part has no root.
func (s *saving) part(name string) *part {
	if p := s.parts[s.parsed.Entry(name)]; p != nil {
		return p
	}
	root, err := s.parsed.Part(name)
	s.failed(err)
	return s.partWith(name, root)
}

// partWith is part for one that has been read.
func (s *saving) partWith(name string, root parse.Element) *part {
	entry := s.parsed.Entry(name)
	if s.parts[entry] == nil {
		s.parts[entry] = &part{name: name, root: root}
	}
	return s.parts[entry]
}

func (s *saving) links(name string) []parse.Link {
	links, err := s.parsed.Links(name)
	s.failed(err)
	return links
}

func (s *saving) run() ([]byte, error) {
	for _, p := range s.plans {
		if p.isEdited() && !s.failed(p.load()) {
			p.checkShifts()
			p.planWrites()
		}
	}
	// With this, something has changed that any part may refer to.
	everywhere := s.moves || len(s.lists) > 0 || slices.ContainsFunc(s.plans, func(p *plan) bool { return p.edges != [2]edge{} })
	for _, p := range s.plans {
		if p.err == nil && (everywhere || len(p.writes) > 0) && !s.failed(p.load()) {
			p.rewrite(everywhere)
		}
	}
	if everywhere {
		s.moveElsewhere()
	}
	if s.unchains {
		s.dropCalcChain()
	}
	s.addStyles()
	isChanged := false
	for _, p := range s.parts {
		isChanged = isChanged || len(p.splices) > 0
	}
	if isChanged {
		s.checkBook()
	}
	if len(s.problems) > 0 {
		return nil, s.problems
	}
	if data, _ := s.parsed.Data(); !isChanged {
		return data, nil
	}
	data, err := s.archive()
	if err != nil {
		return nil, parse.Errorf(parse.Place{File: s.parsed.File()}, "cannot be changed (%v): open it in a spreadsheet program and save it", err)
	}
	return data, nil
}

func (s *saving) changes() (changes []Change) {
	for _, p := range s.plans {
		for _, w := range p.writes {
			if w.isSet {
				p.Set = append(p.Set, w.at)
			}
		}
		if len(p.Set) > 0 || p.Moved() {
			changes = append(changes, p.Change)
		}
	}
	return changes
}

// archive writes the zip file. An entry that has not changed is copied without being unpacked.
func (s *saving) archive() ([]byte, error) {
	data, old := s.parsed.Data()
	out := bytes.NewBuffer(make([]byte, 0, len(data)+len(data)/8))
	archive := zip.NewWriter(out)
	if err := archive.SetComment(old.Comment); err != nil {
		return nil, err
	}
	for _, f := range old.File {
		var err error
		switch p := s.parts[f]; {
		case p != nil && p.dropped:
		case p != nil && len(p.splices) > 0:
			err = p.write(archive, f)
		case strings.HasSuffix(f.Name, "/"): // Copy refuses a folder that is deflated, as Java writes them
			_, err = archive.CreateHeader(headerLike(f))
		default:
			err = archive.Copy(f)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}

func (p *part) write(archive *zip.Writer, was *zip.File) error {
	text, err := apply(p.root.Source(), p.splices)
	if err != nil {
		return err
	}
	w, err := archive.CreateHeader(headerLike(was))
	if err == nil {
		_, err = io.WriteString(w, text)
	}
	return err
}

// headerLike keeps the time of an entry, so that the same change always gives the same bytes.
func headerLike(f *zip.File) *zip.FileHeader {
	return &zip.FileHeader{
		Name: f.Name, Comment: f.Comment, NonUTF8: f.NonUTF8, Method: f.Method, CreatorVersion: f.CreatorVersion, ExternalAttrs: f.ExternalAttrs,
		ModifiedTime: f.ModifiedTime, ModifiedDate: f.ModifiedDate, //nolint:staticcheck // Modified would add an extra field
	}
}
