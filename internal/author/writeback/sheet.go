package writeback

import (
	"cmp"
	"slices"
	"sync"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/a1"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/syntax/patch"
	"github.com/itemreg/itemreg/internal/syntax/recalc"
)

// A book is a workbook, and the changes to it.
type book struct {
	*patch.Workbook
	sheets   map[string]*table
	formulas []formulaWish
}

// A formulaWish is a value that an edit asks for in a cell with a formula. The
// formula may give that value once it is calculated again.
type formulaWish struct {
	obstacle
	text      string
	isOldName bool // the value is only a new name, and the old one still leads to the item
}

func openBook(path string, data []byte) (*book, error) {
	parsed, err := parse.OpenWorkbook(path, data)
	if err != nil {
		return nil, err
	}
	return &book{Workbook: patch.NewWorkbook(parsed), sheets: map[string]*table{}}, nil
}

// read returns the cells of a sheet that a build has read.
func (b *book) read(name string) (*parse.Table, error) {
	all := b.Parsed().Sheets
	return b.Parsed().Table(all[slices.IndexFunc(all, func(s parse.Sheet) bool { return s.Name == name })])
}

// sheet returns the table of an input.
func (b *book) sheet(in *source.Input, opts source.Options) (*table, error) {
	if t := b.sheets[in.Sheet]; t != nil {
		return t, nil
	}
	parsed, err := b.read(in.Sheet)
	if err != nil {
		return nil, err
	}
	heading, err := in.HeadingOf(parsed, opts)
	if err != nil {
		return nil, err
	}
	t := &table{Table: b.Sheet(heading.Parsed), Heading: heading, opts: opts, book: b}
	t.Header, b.sheets[in.Sheet] = heading.End, t
	return t, nil
}

// look returns the cell whose value is shown at a place of a book that is not changed, or nil.
func (b *book) look(at source.Place) (row *patch.Row, col int) {
	cell, ok := a1.ParseCell(at.Cell)
	if !ok {
		return nil, 0
	} else if b.sheets[at.Sheet] == nil {
		parsed, err := b.read(at.Sheet)
		if err != nil {
			return nil, 0
		}
		b.sheets[at.Sheet] = &table{Table: b.Sheet(parsed)}
	}
	t := b.sheets[at.Sheet]
	return t.holder(t.Table.Row(cell[a1.Row]), cell[a1.Col]-1)
}

func (b *book) textAt(at source.Place) string {
	if row, col := b.look(at); row != nil {
		return row.Cell(col)
	}
	return ""
}

// holder returns the cell whose value another shows, which is that one unless it is merged.
func (t *table) holder(row *patch.Row, col int) (*patch.Row, int) {
	if m, isMerged := row.Merge(col); isMerged {
		return t.Table.Row(m.Rows.First), m.Cols.First
	}
	return row, col
}

// store writes a cell of the record, unless something is in the way.
func (r *row) store(to *patch.Row, col int, c parse.Cell) {
	if to.IsNew() {
		r.given = append(r.given, col)
	}
	if r.book == nil {
		to.SetValue(col, c)
		return
	}
	if to.IsNew() {
		if r.keepsFormula(to, col, c) {
			return
		}
	} else if holder, first := r.holder(to, col); holder.Refusal(first) != nil && c.Text != to.Cell(col) {
		why := parse.AsProblems(holder.Refusal(first), source.Place{})[0]
		at := r.Parsed.Place(parse.Row{Number: to.Number(), Line: to.Number()}, col)
		ob := r.job.obstacle(barrier{at: at, why: messageOf(why), isCell: true})
		if holder.Formula(first) == "" {
			r.job.met = append(r.job.met, ob)
		} else {
			r.book.formulas = append(r.book.formulas, formulaWish{ob, c.Text, r.job.onlyFollows(slices.Contains(r.Keys, col))})
		}
		return
	}
	if to.SetValue(col, c); c.Kind == parse.String {
		to.SetDate(col, c.Text, r.neighbourRow(col))
	}
	r.noteMerged(to, col, c)
}

// messageOf is a problem without its place.
type messageOf source.Problem

func (m messageOf) Error() string { return m.Message }

// onlyFollows reports whether the job changes a cell only by putting in the new
// names of renamed items. isKey says that the cell names its row.
func (j *job) onlyFollows(isKey bool) bool {
	return len(j.newNames) > 0 && j.follows(j.old, j.def) && (!isKey || j.inJoin || !j.movesKey())
}

// addRow adds a row after another, for a new record.
func (t *table) addRow(after *patch.Row) *patch.Row {
	added := after.AddRow()
	for col := 0; t.book != nil && col < len(t.Columns); col++ {
		// It must not show the value of a merged range that it splits.
		if _, isMerged := added.Merge(col); isMerged || !t.takesFormula(col) {
			added.SetValue(col, parse.Cell{})
			t.noteMerged(added, col, parse.Cell{})
		}
	}
	return added
}

// A tableCell is a cell of a table.
type tableCell struct {
	row *patch.Row
	col int
}

func (t *table) noteMerged(row *patch.Row, col int, c parse.Cell) {
	if m, isMerged := row.Merge(col); isMerged {
		if t.merged == nil {
			t.merged = map[patch.Merge]map[tableCell]parse.Cell{}
		}
		if t.merged[m] == nil {
			t.merged[m] = map[tableCell]parse.Cell{}
		}
		t.merged[m][tableCell{row, col}] = c
	}
}

// settleMerges takes apart each merged range whose cells are no longer to show one value. The others in it keep theirs.
func (t *table) settleMerges() error {
	var apart []patch.Merge
	for m, set := range t.merged {
		top := t.Table.Row(m.Rows.First)
		// Under one name, a merged cell counts once.
		isEcho := func(at tableCell) bool {
			c, isSet := set[at]
			return at.col > m.Cols.First && (at.col >= len(t.Columns) || t.Columns[at.col].Name == "" || t.Columns[at.col].Spanned && (!isSet || c.Blank()))
		}
		cells := map[tableCell]parse.Cell{}
		for n := max(m.Rows.First, t.End+1); n <= min(m.Rows.Last, t.Len()); n++ {
			for col, row := m.Cols.First, t.Table.Row(n); col <= m.Cols.Last && row.Cell(col) == top.Cell(m.Cols.First) && !t.Parsed.Row(n).Blank(); col++ {
				cells[tableCell{row, col}] = top.Value(m.Cols.First)
			}
		}
		for at, c := range set {
			cells[at] = c
		}
		first, isSet := set[tableCell{top, m.Cols.First}]
		if !isSet {
			first = top.Value(m.Cols.First)
		}
		stays := true
		for at, c := range cells {
			stays = stays && (isEcho(at) || c.Text == first.Text)
		}
		for at, c := range cells {
			if _, isSet := set[at]; stays && isSet {
				at.row.SetValue(at.col, first)
			} else if !stays && !isEcho(at) {
				at.row.SetValue(at.col, c)
			}
		}
		if !stays {
			apart = append(apart, m)
		}
	}
	return t.Unmerge(apart)
}

// saveBook returns a workbook with its changes, and notes what has become of its formulas.
func (w *writer) saveBook(path string, b *book) ([]byte, error) {
	all := w.allBooks()
	err := all.err
	for _, t := range b.sheets {
		err = cmp.Or(err, t.settleMerges())
	}
	var saved recalc.Result
	if err == nil {
		saved, err = recalc.Save(b.Workbook, recalc.Options{Read: all.reads(path), Ignored: b.ignores})
	}
	for _, other := range all.links.To(path) {
		if err == nil {
			err = saved.CheckLinks(other, w.data(other), all.reads(other))
		}
	}
	w.left = append(w.left, saved.Left...)
	w.noteFilled(path, b, saved.Changed)
	if err != nil && w.reverted != 0 { // a row that comes back can do with the value of a formula that cannot be calculated
		for _, p := range parse.AsProblems(err, source.Place{}) {
			w.noteFilled(path, b, []source.Place{p.Place})
		}
	}
	after := sync.OnceValues(func() (*book, error) { return openBook(path, saved.Data) })
	mayBeMerged := map[string]bool{}
	for _, at := range saved.Changed {
		w.results[cellOf(at)] = true
		if t := b.sheets[at.Sheet]; t == nil || cmp.Or(t.Parsed.Original, t.Parsed).Merges {
			mayBeMerged[at.Sheet] = true
		}
	}
	for sheet := range mayBeMerged {
		if fresh, err := after(); err == nil {
			fresh.spreadOverMerges(sheet, w.results)
		}
	}
	comesTrue := func(wish formulaWish) bool {
		at := b.now(wish.at)
		if !w.results[at] {
			return false
		} else if w.reverted != 0 { // what else it reads may have changed since
			return true
		}
		fresh, err := after()
		return err == nil && fresh.textAt(at) == wish.text
	}
	for _, wish := range b.formulas {
		if !wish.isOldName && err == nil && !comesTrue(wish) {
			w.met = append(w.met, wish.obstacle)
		}
	}
	return saved.Data, err
}

// ignores reports whether a cell of a changed sheet lies in a column without a name. Should anything read
// it all the same, a build finds a formula without a result there, and fails.
func (b *book) ignores(sheet string, at a1.Cell) bool {
	t := b.sheets[sheet]
	if t == nil || t.Heading == nil {
		return false
	}
	row, col := at[a1.Row], at[a1.Col]-1
	if t.Parsed.Original != nil {
		row, col = at[a1.Col], at[a1.Row]-1
	}
	return row > t.End && t.isIgnored(col)
}

// spreadOverMerges adds to some cells those of a sheet that are merged with one of them.
func (b *book) spreadOverMerges(sheet string, cells map[source.Place]bool) {
	t, err := b.read(sheet)
	if err != nil || !t.Merges {
		return // a build reports the error
	}
	firsts := map[int32]bool{} // by where they start in the XML, as their copies do
	for row := range t.Rows() {
		for col, c := range row.Cells {
			if at := cellOf(t.Place(row, col)); c.Merged && firsts[c.Start] {
				cells[at] = true
			} else if cells[at] && !c.Blank() {
				firsts[c.Start] = true
			}
		}
	}
}

// now returns where an old cell stands in the saved workbook.
func (b *book) now(at source.Place) source.Place {
	cell, _ := a1.ParseCell(at.Cell)
	for _, change := range b.Changes() {
		if change.Sheet == at.Sheet {
			cell, _ = change.Now(cell)
		}
	}
	return source.Place{File: at.File, Sheet: at.Sheet, Cell: cell.String()}
}
