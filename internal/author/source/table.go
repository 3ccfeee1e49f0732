package source

import (
	"cmp"
	"iter"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/schema"
)

func (r *reader) workbook(file string) error {
	book, err := r.out.workbook()
	if err != nil {
		return err
	}
	sheets, named := r.chooseSheets(file, book.Sheets)
	var keyless Problems
	inputs, errs := len(r.out.Inputs), len(r.out.Errors)
	for _, sheet := range sheets {
		in := &Input{File: file, Layer: r.opts.Layer, Sheet: sheet.Name, Format: XLSX}
		var h *header
		t, err := book.Table(sheet)
		if err == nil {
			err = t.Conflicts.Err()
		}
		if err == nil {
			in.Formulas = t.Formulas
			h, err = r.header(t)
		}
		switch {
		case err != nil:
		case h == nil && !named[sheet.Name]:
		case h != nil && !named[sheet.Name] && !r.opts.Keyless && r.opts.singleKind() == nil && r.opts.keyAmong(h.columnNames()) == "":
			keyless = append(keyless, r.opts.noKey(h.table.Place(h.names, -1), h.columnNames()))
		default:
			r.out.Warnings = append(r.out.Warnings, t.Warnings...)
			err = r.table(in, h)
		}
		if err != nil {
			r.abandon(in.Place(), err)
		}
	}
	switch {
	case len(r.out.Inputs) > inputs || len(r.out.Errors) > errs:
		for _, p := range keyless {
			r.warnf(Place{File: file, Sheet: p.Sheet}, "skipped the sheet, which has no key column")
		}
	case len(keyless) > 0:
		return keyless
	case len(r.opts.Sheets) == 0 || len(sheets) > 0:
		return parse.Errorf(Place{File: file}, "no sheet that was read has a table")
	}
	return nil
}

// chooseSheets returns the sheets to read, and which of them were asked for by their exact names.
func (r *reader) chooseSheets(file string, all []parse.Sheet) (chosen []parse.Sheet, named map[string]bool) {
	named, used := map[string]bool{}, map[string]bool{}
	var names []string
	for _, sheet := range all {
		names = append(names, sheet.Name)
		matched := len(r.opts.Sheets) == 0
		for _, want := range r.opts.Sheets {
			exact := strings.EqualFold(strings.TrimSpace(sheet.Name), strings.TrimSpace(want))
			if like, _ := path.Match(strings.ToLower(want), strings.ToLower(sheet.Name)); like || exact {
				matched, used[want], named[sheet.Name] = true, true, named[sheet.Name] || exact
			}
		}
		switch at := (Place{File: file, Sheet: sheet.Name}); {
		case !matched:
		case named[sheet.Name]:
			chosen = append(chosen, sheet)
		case sheet.Hidden:
			r.warnf(at, "skipped the hidden sheet: name it with %s to read it", r.opts.setting("sheet"))
		case strings.HasPrefix(sheet.Name, "#") || strings.HasPrefix(sheet.Name, "@"):
			r.warnf(at, "skipped the sheet, whose name starts with %c: name it with %s to read it", sheet.Name[0], r.opts.setting("sheet"))
		default:
			chosen = append(chosen, sheet)
		}
	}
	for _, want := range r.opts.Sheets {
		if !used[want] {
			p := parse.Errorf(Place{File: file}, "there is no sheet %q among %s", want, listOf(names))
			p.Suggestion = suggest.Nearest(want, names)
			r.abandon(p.Place, p)
		}
	}
	return chosen, named
}

// A tableReader makes records of a table's rows.
type tableReader struct {
	converter
	*header
	locator      *rowLocator
	row          parse.Row
	current      parse.Node      // the cell that is being converted, kept here to spare an allocation
	keyColumn    int             // -1 if there is none
	lastNamed    int             // the last column with a name
	totals       int             // the number of a row of totals, or 0
	keyColumns   []int           // all that give the name
	single       bool            // the rows give the one item of a kind, which is named after that
	top          *Level          // nil if no column is continued
	group        []parse.Row     // if some are, the rows of the current record or entry
	excluded     map[int]bool    // see filterRows
	commentedOut func(parse.Row) // if set, it is told of the rows that are skipped with a warning
	plans        map[*schema.Type]*rowPlan
	encoded      []byte // the current row's fields
	memory       uint64 // see remember
	shortRows    int
	bareRows     []Problem // of the rows with nothing but a key
}

func (r *reader) table(in *Input, h *header) error {
	if h == nil {
		return parse.Errorf(in.Place(), "the table is empty")
	}
	names, defaults := make([]string, len(h.columns)), 0
	for i, col := range h.columns {
		if col.fallback == "" {
			names[i] = col.name
		} else {
			defaults += len(col.name) + len(col.fallback)
		}
	}
	if err := h.table.CheckNames(names, defaults); err != nil {
		return err
	}
	in.Fields = h.columnNames()
	for _, col := range h.columns {
		if col.comment {
			in.Comments = append(in.Comments, col.heading)
		}
	}
	if err := r.opts.chooseKey(in, h.table.Place(h.names, -1), nil); err != nil {
		return h.withTransposeHint(h.withCommentAsKey(err, r.opts), r.opts)
	}
	if above := slices.DeleteFunc(h.above, isComment); len(above) > 0 {
		r.warnf(h.table.Place(above[0], -1), "skipped what stands above the column names in row %d", h.names.Number)
	}
	t := &tableReader{header: h, keyColumn: -1, single: in.Single, plans: map[*schema.Type]*rowPlan{}}
	t.converter = converter{
		reader: r, schema: r.opts.Schema, cells: true, unreal: r.opts.Dialect == Unreal || h.names.Cell(0).Text == unrealKey,
		notation: notation{declared: r.opts.Decimal, semicolons: h.table.Separator == ';'},
		place:    func(_ int32, column uint16) Place { return h.table.Place(t.row, int(column)) },
	}
	t.underMarks, t.orderAround = h.marked, t.columnOrder
	if t.keyColumns = h.keyColumns(in); len(t.keyColumns) > 0 {
		t.keyColumn = slices.Min(t.keyColumns)
		t.keyIsText = h.columns[t.keyColumn].typ == stringType
	}
	for i, col := range h.columns {
		if col.name != "" || col.comment {
			t.lastNamed = i
		}
	}
	t.top = r.levels(h)
	t.filterRows()
	rows := t.surveyColumns()
	errs, place := len(r.out.Errors), func(name string) Place { return h.table.Place(h.names, slices.Index(names, name)) }
	in.roles = r.assignRoles(in, outline{names: in.Fields, isFlag: t.isFlag, place: place})
	r.out.Errors = append(r.out.Errors, parse.AsProblems(r.misspeltChanges(in, in.roles.Taken, place), Place{})...)
	t.locator = &rowLocator{layout: r.layout(h, in.roles)}
	cells := t.locator
	if in.locator = func() locator { return cells }; h.table.Original != nil {
		in.KeyRow = t.leadingColumn() + 1
	} else if t.keyColumn >= 0 && in.Sheet != "" {
		in.keyColumn = parse.ColumnName(t.keyColumn)
	}
	if t.top != nil {
		t.markLevels(t.top)
	}
	r.out.Inputs = append(r.out.Inputs, in)
	if len(r.out.Errors) > errs {
		r.out.Unread = true
		return nil
	}
	for _, b := range t.locator.fields.branches {
		if !in.roles.isField(b.header, nil) {
			continue
		}
		if r.opts.Merge {
			t.followStored(b)
		}
		if !b.exact {
			r.noteField(h.table.Place(h.names, b.firstColumn()), b.step.Key)
		}
	}
	if r.opts.Layer != "" {
		t.followBelow(in)
	}
	r.out.records = slices.Grow(r.out.records, rows)
	if t.top != nil {
		t.continuedRecords(in)
		return nil
	}
	get, nth, reuses := t.part, 0, h.table.Sheet == "" && h.table.Original == nil
	if reuses {
		t.memory = t.premises(in)
	}
	for t.row = range t.dataRows(true) {
		if nth++; reuses {
			t.reuseOrRecord(in, get, nth-1, rows)
		} else {
			t.record(in, get)
		}
	}
	if 3*len(t.bareRows) < rows {
		r.out.Warnings = append(r.out.Warnings, t.bareRows[:min(len(t.bareRows), warningsPerColumn)]...)
	}
	return nil
}

// leadingColumn returns the column that stands for a record: that of its key, or else the first with a name and a value.
func (t *tableReader) leadingColumn() int {
	if t.keyColumn >= 0 {
		return t.keyColumn
	}
	for row := range t.dataRows(false) {
		for i, col := range t.columns {
			if col.name != "" && !row.Cell(i).Blank() {
				return i
			}
		}
	}
	return 0
}

// dataRows yields the rows that hold items, with the texts for null made blank.
func (t *tableReader) dataRows(warn bool) iter.Seq[parse.Row] {
	return func(yield func(parse.Row) bool) {
		next, gap := t.end+1, false
		for row := range t.table.Rows() {
			if row.Number <= t.end || row.Number == t.totals {
				continue
			}
			next, gap = row.Number+1, gap || row.Number > next || row.Blank()
			for i, cell := range row.Cells {
				if len(t.opts.Null) > 0 && slices.Contains(t.opts.Null, cell.Text) || cell.Text != "" && cell.Text[0] == ' ' && strings.TrimSpace(cell.Text) == "" {
					row.Cells[i] = parse.Cell{Start: cell.Start, End: cell.End}
				}
			}
			if why, skip := t.skips(row); skip {
				if warn && why != "" {
					t.warnf(t.table.Place(row, -1), "skipped the row, which %s", why)
				}
				if t.commentedOut != nil && why != "" && strings.ContainsAny(cmp.Or(row.Cell(0).Text, " ")[:1], "#/") && !t.repeatsNames(row) {
					t.commentedOut(row)
				}
			} else if t.excluded[row.Number] {
				continue
			} else if gap && t.startsTable(row) {
				if warn {
					t.abandon(Place{}, parse.Errorf(t.table.Place(row, -1), "this row starts a second table, with other columns: move it to a sheet or file of its own"))
				}
				return
			} else if !yield(row) {
				return
			}
		}
	}
}

// skips reports whether a row holds no item, and why if that is worth a warning.
func (t *tableReader) skips(row parse.Row) (why string, skip bool) {
	first := row.Cell(0).Text
	marked := (strings.HasPrefix(first, "#") || strings.HasPrefix(first, "//")) && !parse.IsErrorText(first)
	switch {
	case t.repeatsNames(row):
		return "repeats the column names", true
	case isComment(row):
		mayBeItem := filled(row) > 1 && (t.keyColumn != 0 || filled(row) > t.lastNamed)
		return onlyIf(mayBeItem && !strings.HasPrefix(first, "##"), "starts as a comment does"), true
	case marked && t.keyColumn == 0:
		return "is commented out", true
	case t.keyColumn >= 0 && t.lastNamed > 0 && row.Cell(t.lastNamed).Merged && filled(row) == 1 && row.Cell(t.keyColumn).Text == row.Cell(t.lastNamed).Text &&
		!row.Cell(t.keyColumn).Blank():
		return "is a heading merged across the table", true
	}
	for i, cell := range row.Cells {
		if !cell.Blank() && (i < len(t.columns) && t.columns[i].name != "" || t.table.Sheet == "" && i > t.lastNamed) {
			return "", false
		}
	}
	return onlyIf(!t.marked && !row.Blank(), "has nothing in a column with a name"), true
}

func (t *tableReader) repeatsNames(row parse.Row) bool {
	key := max(t.keyColumn, 0)
	return row.Cell(key).Text == t.names.Cell(key).Text && t.lastNamed > 0 && !t.marked && slices.EqualFunc(row.Cells, t.names.Cells, parse.Cell.Equal)
}

// startsTable reports whether a row has the name of the key column and of another, each in its place.
func (t *tableReader) startsTable(row parse.Row) bool {
	same := func(i int) bool {
		return !row.Cell(i).Blank() && strings.EqualFold(row.Cell(i).Text, t.names.Cell(i).Text)
	}
	if t.keyColumn < 0 || !same(t.keyColumn) {
		return false
	}
	for i := range row.Cells {
		if i != t.keyColumn && same(i) {
			return true
		}
	}
	return false
}

// surveyColumns gives each column its type, and returns the number of rows.
func (t *tableReader) surveyColumns() (rows int) {
	var last parse.Row
	add := func(row parse.Row) {
		for i, cell := range row.Cells[:min(len(row.Cells), len(t.columns))] {
			if !cell.Blank() && cell.Kind != parse.Error && !parse.IsErrorText(cell.Text) && (t.columns[i].name != "" || t.columns[i].comment) {
				t.columns[i].survey.add(cell, &t.notation, t.unreal)
			}
		}
	}
	// Each row is counted once the next is seen, as the last may hold totals.
	for row := range t.dataRows(false) {
		add(last)
		row.Cells, rows = append(last.Cells[:0], row.Cells...), rows+1
		last = row
	}
	if !t.isTotals(last, rows) {
		add(last)
	}
	for i := range t.columns {
		col := &t.columns[i]
		if col.fallback != "" {
			col.survey.add(parse.Cell{Text: col.fallback}, &t.notation, t.unreal)
		}
		col.inferred = col.survey.typ()
		if name := t.names.Cell(i).Text; col.comment && strings.HasPrefix(name, "# ") && col.survey.numbers > 0 && col.survey.numbers == col.survey.cells {
			t.warnf(t.table.Place(t.names, i), `skipped the column %q, whose name starts with #: head it "fields.%[1]s" to read it`, name)
		}
		// A sheet stores numbers as such, so its text with commas is lists.
		if t.table.Sheet != "" && t.notation.declared == "" && col.survey.commas > 0 && col.survey.commas == col.survey.numbers {
			col.inferred, col.survey.numbers = stringType, 0
		}
		col.mostly, col.fewDates = col.survey.mostly(), 2*col.survey.dates < col.survey.cells
	}
	return rows
}

func (t *tableReader) isTotals(last parse.Row, rows int) bool {
	words := []string{"total", "totals", "grand total", "sum", "summe", "gesamt", "合计", "总计", "合計", "итого", "합계"}
	if rows < 3 || !slices.ContainsFunc(last.Cells, func(c parse.Cell) bool {
		return slices.Contains(words, strings.ToLower(strings.TrimRight(c.Text, ":")))
	}) {
		return false
	}
	for i, col := range t.columns {
		text := last.Cell(i).Text
		f, err := strconv.ParseFloat(t.notation.choose(text, readNumeral(text)), 64)
		if err == nil && f != 0 && col.survey.numbers > 1 && math.Abs(f-col.survey.sum) < 0.0051 {
			t.totals = last.Number
			t.warnf(t.table.Place(last, -1), "skipped the row of totals")
			return true
		}
	}
	t.warnf(t.table.Place(last, -1), "the last row looks like totals, but was read as an item: start it with ## if it is not one")
	return false
}

func (t *tableReader) isFlag(name string) bool {
	i := slices.IndexFunc(t.columns, func(col column) bool { return col.name == name })
	return t.columns[i].survey.bools == t.columns[i].survey.cells
}

// position says that a record stands in the current row.
func (t *tableReader) position(rec *Record, in *Input) {
	rec.Input, rec.index, rec.line, rec.endLine = in, int32(t.row.Number), int32(t.row.Line), int32(t.row.EndLine)
	if in.KeyRow > 0 {
		rec.line = int32(t.table.Transposition[in.KeyRow-1])
	}
}

func (t *tableReader) record(in *Input, get getter) {
	var rec Record
	t.position(&rec, in)
	t.item = ""
	t.hintAtContinues(in)
	named := t.parts(&rec, get)
	if tags := t.row.Cell(0); t.marked && !tags.Blank() {
		t.tags = t.appendTags(t.tags, &parse.Node{Text: tags.Text})
	}
	t.checkWidth()
	if named && t.keyColumn >= 0 && t.lastNamed > 1 && t.top == nil && t.opts.Layer == "" && t.isBare() {
		t.bareRows = append(t.bareRows, parse.Errorf(t.table.Place(t.row, t.keyColumn),
			"%s has nothing but a name, and was read as an item: start the row with ## if it is a heading", parse.Quote(rec.Name)))
	}
	typ := t.typeOf(&rec)
	fields, err := t.rowFields(t.planFor(in, typ))
	if in.roles.Changes != nil {
		t.rowChanges(typ)
	}
	t.keep(&rec, named, fields, err)
}

func (t *tableReader) isBare() bool {
	for i, cell := range t.row.Cells {
		if i != t.keyColumn && !cell.Blank() {
			return false
		}
	}
	return true
}

// checkWidth reports values that no column name covers, and rows that stop short.
func (t *tableReader) checkWidth() {
	if t.marked {
		return // such tables keep notes in columns without a name
	}
	isCSV := t.table.Sheet == ""
	if isCSV && len(t.row.Cells) <= t.lastNamed {
		if t.shortRows++; t.shortRows <= warningsPerColumn {
			t.warnf(t.table.Place(t.row, -1), "the row has %d cells and the header %d: the rest count as blank", len(t.row.Cells), t.lastNamed+1)
		}
	}
	for i, cell := range t.row.Cells {
		if cell.Blank() || i < len(t.columns) && (t.columns[i].name != "" || t.columns[i].comment) {
			continue
		}
		if isCSV && i > t.lastNamed && t.table.Original == nil {
			t.failf(&parse.Node{Column: uint16(i)}, "%s lies past the last column: name the column, or put quotes around a cell that holds %q",
				parse.Quote(cell.Text), t.table.Separator)
			return
		}
		for len(t.columns) <= i {
			t.columns = append(t.columns, column{})
		}
		t.columns[i].comment = true
		which := "column " + parse.ColumnName(i)
		if t.table.Original != nil {
			which = "row " + strconv.Itoa(i+1)
		}
		t.warnf(t.table.Place(t.row, i), "skipped %s, which has values but no name", which)
	}
}
