package merge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A book is the three versions of a workbook, with their sheets matched.
type book struct {
	file     string
	versions [3]*parse.Workbook // the base may be nil
	program  [3]string          // that saved each
	styles   [3][]style
	sheets   []*sheet
	byName   [3]map[string]*sheet // in lower case

	hasRichText [3]bool

	host Side
	// sheetChanges has what each side has done to the list of sheets, and the other has not.
	sheetChanges [3][]sheetChange
	extras       [3]map[extra]string // see changedExtras
}

type sheetChange struct{ sheet, says string }

func mergeWorkbooks(versions [3][]byte, opts Options) (*Result, error) {
	b, err := openBook(versions, &opts)
	if err == nil {
		err = b.chooseHost()
	}
	if err != nil {
		return nil, err
	}
	host := b.host
	result, err := b.mergeInto(host, &opts)
	// One side may refuse what the other takes, as a protected sheet does.
	if err != nil && len(b.sheetChanges[host])+len(b.extras[host]) == 0 {
		if result, err := b.mergeInto(host.other(), &opts); err == nil {
			return result, nil
		}
	}
	return result, err
}

// mergeInto merges with a host, unless the options settle a conflict of sheets for the other.
func (b *book) mergeInto(preferred Side, opts *Options) (*Result, error) {
	run := func(v verdict) *pass {
		p := &pass{file: opts.File, verdict: v, book: b}
		b.host = preferred
		p.raiseSheets()
		return p.run(b.sheets)
	}
	p := run(verdict{})
	verdict, err := opts.judge(p.conflicts)
	if err != nil {
		return nil, err
	} else if verdict.settlesAny() {
		p = run(verdict)
	}
	result := &Result{Host: b.host.String(), Warnings: slices.Concat(p.warnings, b.leftOut())}
	verdict.report(p.conflicts, result)
	if err := b.write(p, result); err != nil || result.Clean() {
		return result, err
	}
	result.Data, err = parse.MarkUnsettled(result.Data)
	return result, err
}

// A sheetVersion is one sheet of one version.
type sheetVersion struct {
	parse.Sheet
	parsed *parse.Table
	markup *markup
}

func openBook(versions [3][]byte, opts *Options) (*book, error) {
	b := &book{file: opts.File}
	var all [3][]*sheetVersion
	var errs [3]error
	var readers sync.WaitGroup
	for v, data := range versions {
		if b.byName[v] = map[string]*sheet{}; Side(v) != base || len(data) > 0 {
			readers.Go(func() { all[v], errs[v] = b.read(Side(v), opts.called(Side(v)), data) })
		}
	}
	readers.Wait()
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	for _, of := range matchSheets(all) {
		b.add(of, opts)
	}
	return b, nil
}

// read opens one version, and returns its sheets.
func (b *book) read(v Side, name string, data []byte) (sheets []*sheetVersion, err error) {
	w, err := parse.OpenWorkbook(name, data)
	if err != nil {
		return nil, err
	}
	b.versions[v], b.program[v] = w, programOf(w)
	b.styles[v], err = readStyles(w)
	for _, s := range w.Sheets {
		own := &sheetVersion{Sheet: s}
		if err == nil {
			own.parsed, err = w.Table(s)
		}
		if err == nil {
			err = checkGaps(own.parsed, len(data))
		}
		if err == nil {
			own.markup, err = readMarkup(w, s)
		}
		sheets = append(sheets, own)
	}
	return sheets, err
}

// checkGaps refuses a sheet that is nearly all blank rows and cells, which take no room in a file of some size but do in a [table].
func checkGaps(t *parse.Table, size int) error {
	limit, cells := max(10*int64(size), 4<<20), int64(0)
	for r := range t.Rows() {
		if cells += int64(len(r.Cells)); cells+int64(r.Number) > limit {
			return parse.Errorf(t.Place(r, len(r.Cells)-1), "with this cell the sheet spans more than the limit of %d cells for a merge: clear the cells that lie far from the table", limit)
		}
	}
	return nil
}

// programOf returns a text that two workbooks share if the same program has saved them.
func programOf(w *parse.Workbook) string {
	app, _ := w.Part("docProps/app.xml") // a workbook need not have it
	main, _ := w.Part(w.MainPart())
	return app.Child("Application").Text() + app.Child("AppVersion").Text() + spell(main.Child("fileVersion"))
}

// matchSheets matches sheets by their names and, failing that, by their rows.
func matchSheets(all [3][]*sheetVersion) (matches [][3]*sheetVersion) {
	for _, old := range all[base] {
		matches = append(matches, [3]*sheetVersion{old})
	}
	plain := func(s *sheetVersion) *table { return newTable(source.Outline{Parsed: s.parsed}, s.markup.formulas) }
	for _, v := range sides {
		rest := slices.Clone(all[v])
		pair := func(same func(m [3]*sheetVersion, s *sheetVersion) bool) {
			for i, m := range matches {
				if j := slices.IndexFunc(rest, func(s *sheetVersion) bool { return m[v] == nil && same(m, s) }); j >= 0 {
					matches[i][v] = rest[j]
					rest = slices.Delete(rest, j, j+1)
				}
			}
		}
		for _, known := range []Side{base, v.other()} {
			pair(func(m [3]*sheetVersion, s *sheetVersion) bool {
				return m[known] != nil && strings.EqualFold(m[known].Name, s.Name)
			})
		}
		pair(func(m [3]*sheetVersion, s *sheetVersion) bool {
			return m[base] != nil && mostRowsStay(plain(m[base]), plain(s))
		})
		for _, s := range rest {
			var m [3]*sheetVersion
			m[v] = s
			matches = append(matches, m)
		}
	}
	return matches
}

// add matches the rows and columns of a sheet, and notes what has become of the sheet itself.
func (b *book) add(of [3]*sheetVersion, opts *Options) {
	if of[Ours] == nil && of[Theirs] == nil {
		return
	}
	name := cmp.Or(of[:]...).Name
	reading := opts.reading(name)
	var tables [3]*table
	for v, own := range of {
		// A sheet that only one side has is that side's, whatever the base had.
		if tables[v] = (&table{}); own != nil && (Side(v) != base || of[Ours] != nil && of[Theirs] != nil) {
			tables[v] = newTable(reading.Options.Outline(own.parsed), own.markup.formulas)
		}
	}
	s := newSheet(name, tables, reading)
	s.of, b.sheets = of, append(b.sheets, s)
	for v, own := range of {
		if own != nil {
			b.byName[v][strings.ToLower(own.Name)] = s
		}
	}
	for _, v := range sides {
		note := func(v Side, format string, args ...any) {
			b.sheetChanges[v] = append(b.sheetChanges[v], sheetChange{cmp.Or(of[v], of[base]).Name, fmt.Sprintf(format, args...)})
		}
		switch own, other := of[v], of[v.other()]; {
		case own == nil && of[base] != nil:
			if note(v, "removed the sheet %s", parse.Quote(name)); !sameCells(of[base], other) {
				note(v.other(), "changed the sheet %s", parse.Quote(other.Name))
			}
		case own == nil:
		case of[base] == nil && other == nil:
			note(v, "added the sheet %s", parse.Quote(name))
		case of[base] != nil && own.Name != name && (other == nil || other.Name != own.Name):
			note(v, "renamed the sheet %s to %s", parse.Quote(name), parse.Quote(own.Name))
		}
	}
}

// sameCells reports whether two sheets have the same values and formulas in the same places.
func sameCells(a, b *sheetVersion) bool {
	x, y := newTable(source.Outline{Parsed: a.parsed}, a.markup.formulas), newTable(source.Outline{Parsed: b.parsed}, b.markup.formulas)
	return maps.EqualFunc(a.markup.formulas, b.markup.formulas, func(f, g string) bool { return plainFormula(f) == plainFormula(g) }) &&
		slices.EqualFunc(x.rows, y.rows, func(r, s row) bool { return slices.Equal(r.sums, s.sums) })
}

func (s *sheet) inBoth() bool { return s.of[Ours] != nil && s.of[Theirs] != nil }

// chooseHost takes ours, unless less is lost by starting from theirs.
func (b *book) chooseHost() (err error) {
	p := &pass{book: b, layouts: map[*sheet]*layout{}}
	for _, s := range b.sheets {
		p.layouts[s] = p.layOut(s)
	}
	if b.extras, err = b.changedExtras(p); err != nil {
		return err
	}
	// What a side stands to lose, the weightiest first. Rows can mostly be moved in the other's workbook too.
	var stakes [3][3]bool
	for _, v := range sides {
		stakes[v][0] = len(b.sheetChanges[v])+len(b.extras[v]) > 0
		for _, l := range p.layouts {
			stakes[v][1], stakes[v][2] = stakes[v][1] || l.movedColumns[v], stakes[v][2] || l.movedRows[v]
		}
	}
	b.host = Ours
	for i, ours := range stakes[Ours] {
		if theirs := stakes[Theirs][i]; ours || theirs {
			if !ours {
				b.host = Theirs
			}
			break
		}
	}
	return nil
}

// raiseSheets raises a conflict if the host lacks the other side's changes to the list of sheets. Its winner is the host.
func (p *pass) raiseSheets() {
	b := p.book
	if lost := b.sheetChanges[b.host.other()]; len(lost) > 0 {
		var says [3]string
		for _, v := range sides {
			var all []string
			for _, c := range b.sheetChanges[v] {
				all = append(all, c.says)
			}
			for _, w := range b.extraWarnings(v) {
				all = append(all, "changed "+w.Path)
			}
			says[v] = strings.Join(slices.Compact(all), ", ")
		}
		c := newConflict(conflictID{what: "sheet"}, says, "theirs has %s, and ours has %s; only one side's workbook can be kept, with the other's cells: "+
			"choose it, and do the rest in a spreadsheet program", says[Theirs], says[Ours])
		c.Place = parse.Place{File: p.file, Sheet: lost[0].sheet}
		p.conflicts, b.host = append(p.conflicts, c), cmp.Or(p.winner(c.id), b.host)
	}
	for _, s := range b.sheets {
		if own := s.of[b.host]; own != nil {
			s.name = own.Name
		}
	}
}

// extraWarnings returns the extras that a side has changed, in order. The Path of each is what it is called.
func (b *book) extraWarnings(v Side) (ps parse.Problems) {
	for e, cell := range b.extras[v] {
		p := parse.Problem{Place: parse.Place{File: b.file, Cell: cell}, Path: e.what}
		if e.sheet != nil {
			p.Sheet = e.sheet.name
		}
		ps = append(ps, p)
	}
	slices.SortFunc(ps, func(a, b parse.Problem) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Sheet, b.Sheet))
	})
	return ps
}

// leftOut reports what the side that is not the host has changed beside values.
func (b *book) leftOut() parse.Problems {
	ps := b.extraWarnings(b.host.other())
	for i := range ps {
		ps[i].Message = fmt.Sprintf("the changes of %s cannot be merged, and were left out", b.host.other())
	}
	return ps
}

// isPinned reports whether the host has something on the cells of a sheet that would not move with their values.
func (b *book) isPinned(s *sheet) bool {
	return b.host != base && s.inBoth() && (s.pinned[b.host] || b.hasRichText[b.host])
}
