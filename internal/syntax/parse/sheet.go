package parse

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// A sheet holds the cells that are not blank, without pointers for the collector to follow.
type sheet struct {
	book   *Workbook
	text   strings.Builder // of all cells but shared strings
	rows   []sheetRow
	cells  []sheetCell
	merges []merge
	// mergesOf has the merges that cover each of rows. It is made when a row is first asked for by number.
	mergesOf func() map[int][]int32
	// In a workbook with placeholders: the cells with a formula whose result is 0, and whether any has another.
	zeros              []int
	calculated         bool
	hasFormulas        bool
	uncalculated       bool  // as for a workbook
	col, row           int   // of the cell that is being read
	formulas, pictures tally // the formulas with a result
}

// A tally counts some of a sheet's cells, and remembers the first.
type tally struct{ count, col, row int }

func (sh *sheet) note(t *tally) {
	if t.count++; t.count == 1 {
		t.col, t.row = sh.col, sh.row
	}
}

func (sh *sheet) warnings(name string) (ps Problems) {
	warn := func(t tally, what, advice string) {
		if t.count > 1 {
			what += fmt.Sprintf(" (the first of %d)", t.count)
		}
		if t.count > 0 {
			ps = append(ps, Errorf(Place{File: sh.book.file, Sheet: name, Line: t.row, Cell: CellName(t.col, t.row)}, "%s: %s", what, advice))
		}
	}
	if sh.uncalculated {
		warn(sh.formulas, "the saved result of this formula may be out of date, since the workbook asks to be recalculated", "open it in a spreadsheet program, recalculate and save it")
	}
	warn(sh.pictures, "the cell holds a picture, and counts as blank", "save the picture as a file, and write that file's name here")
	return ps
}

type sheetRow struct{ number, end int32 } // its cells end before cells[end]

type sheetCell struct {
	start, size int32 // in text; a size of -1 makes start the number of a shared string
	from, to    int32 // in the XML
	col         uint16
	kind        Kind
}

type merge struct{ top, left, bottom, right int }

// Table reads a sheet. Numbers are the stored ones, whatever their format
// shows. Formulas give their saved results, every cell of a merged range has
// the range's value, and hidden rows and columns count like any other.
func (w *Workbook) Table(s Sheet) (*Table, error) {
	sh := &sheet{book: w, uncalculated: w.uncalculated}
	if err := w.read(s.part, sh.read); err != nil {
		return nil, w.damaged(fmt.Errorf("sheet %s: %w", Quote(s.Name), err))
	}
	if !sh.calculated && len(sh.zeros) > 0 {
		sh.formulas = tally{} // each is an error
		missing := sh.store(Error, []byte(NoResult))
		for _, i := range sh.zeros {
			c := &sh.cells[i]
			c.start, c.size, c.kind = missing.start, missing.size, missing.kind
		}
	}
	slices.SortFunc(sh.merges, func(a, b merge) int { return cmp.Compare(a.top, b.top) })
	sh.mergesOf = sync.OnceValue(sh.indexMerges)
	if sh.area() > MaxSize {
		return nil, Errorf(Place{File: w.file, Sheet: s.Name}, "spans more than the limit of %d cells: clear the columns far to the right", MaxSize)
	}
	w.copies[s.part] = sh.copies()
	var copies int64
	for _, n := range w.copies {
		copies += n
	}
	limit := ""
	if w.unzipped+copies > MaxSize {
		limit = "1 GiB"
	} else if copies > max(MaxAliasGrowth*w.zipped, freeCopies) {
		limit = fmt.Sprint(MaxAliasGrowth, " times its size")
	}
	if limit != "" {
		delete(w.copies, s.part)
		return nil, Errorf(Place{File: w.file, Sheet: s.Name},
			"takes the workbook over the limit of %s, counting shared and merged text once for each cell that shows it: shorten the text that many cells repeat, or split the file", limit)
	}
	t := &Table{File: w.file, Sheet: s.Name, Len: len(sh.rows), Warnings: sh.warnings(s.Name), Conflicts: sh.conflicts(s.Name), rows: sh.yieldRows, row: sh.rowAt}
	t.Formulas, t.Merges = sh.hasFormulas, len(sh.merges) > 0
	for _, row := range sh.rows {
		t.Width, t.lastRow = max(t.Width, int(sh.cells[row.end-1].col)+1), int(row.number)
	}
	for _, m := range sh.merges {
		if m.top <= t.lastRow {
			t.Width = max(t.Width, m.right+1)
		}
	}
	return t, nil
}

// copies returns the bytes that the sheet would gain if each cell held its own text.
func (sh *sheet) copies() (size int64) {
	const markup = len(`<c r="A1" t="str"><v></v></c>`)
	for _, c := range sh.cells {
		if c.size < 0 {
			size += int64(len(sh.textOf(c)))
		}
	}
	for _, m := range sh.merges {
		if first := sh.firstOf(m); !first.Blank() {
			size += (int64(sh.rowsBefore(m.bottom+1)-sh.rowsBefore(m.top))*int64(m.right-m.left+1) - 1) * int64(len(first.Text)+markup)
		}
	}
	return size
}

// rowsBefore counts the rows that have cells above the one with a number.
func (sh *sheet) rowsBefore(number int) int {
	i, _ := slices.BinarySearchFunc(sh.rows, number, func(r sheetRow, n int) int { return cmp.Compare(int(r.number), n) })
	return i
}

// area is the number of cells that going through the rows visits.
func (sh *sheet) area() (cells int64) {
	for _, row := range sh.rows {
		cells += int64(sh.cells[row.end-1].col) + 1
	}
	for _, m := range sh.merges {
		cells += int64(sh.rowsBefore(m.bottom+1)-sh.rowsBefore(m.top)) * int64(m.right+1)
	}
	return cells
}

func (sh *sheet) read(r io.Reader) error {
	s := newXMLScanner(r)
	row, col := 0, -1
	var buf []byte
	for s.next() {
		if !s.opens {
			continue
		}
		switch string(s.name) {
		case "row":
			row, col = row+1, -1
			if n, err := strconv.Atoi(string(s.attr("r"))); err == nil {
				row = n
			}
		case "c":
			col++
			if ref := s.attr("r"); ref != nil {
				col, row = cellRef(ref)
			}
			var cell sheetCell
			var err error
			from := s.start
			sh.col, sh.row = col, row
			if cell, buf, err = sh.readCell(s, buf[:0]); err == nil && cell.size != 0 {
				cell.from, cell.to = int32(from), int32(s.end)
				err = sh.add(cell, col, row)
			}
			if err != nil {
				return err
			}
		case "sheetCalcPr":
			sh.uncalculated = sh.uncalculated || isOn(string(s.attr("fullCalcOnLoad")))
		case "mergeCell":
			from, to, _ := bytes.Cut(s.attr("ref"), []byte(":"))
			var m merge
			m.left, m.top = cellRef(from)
			m.right, m.bottom = cellRef(to)
			if m.left >= 0 && m.left <= m.right && m.top <= m.bottom {
				sh.merges = append(sh.merges, m)
			}
		}
	}
	return s.err
}

// cellRef reads a name such as B6. The column is -1 if it is not one.
func cellRef(ref []byte) (col, row int) {
	for len(ref) > 0 && 'A' <= ref[0] && ref[0] <= 'Z' && col <= maxColumns {
		col, ref = col*26+int(ref[0]-'A')+1, ref[1:]
	}
	row, err := strconv.Atoi(string(ref))
	if err != nil || col > maxColumns || row > MaxSize {
		return -1, 0
	}
	return col - 1, row
}

func (sh *sheet) add(cell sheetCell, col, row int) error {
	if col < 0 || col >= maxColumns || row < 1 || row > MaxSize {
		return fmt.Errorf("a cell after row %d lies outside the sheet", len(sh.rows))
	}
	switch last := len(sh.rows) - 1; {
	case last < 0 || row > int(sh.rows[last].number):
		sh.rows = append(sh.rows, sheetRow{number: int32(row)})
	case row < int(sh.rows[last].number) || col <= int(sh.cells[len(sh.cells)-1].col):
		return fmt.Errorf("the cell %s is out of order", CellName(col, row))
	}
	cell.col = uint16(col)
	sh.cells = append(sh.cells, cell)
	sh.rows[len(sh.rows)-1].end = int32(len(sh.cells))
	return nil
}

// readCell reads the rest of a c element. A blank cell has size 0.
func (sh *sheet) readCell(s *xmlScanner, buf []byte) (sheetCell, []byte, error) {
	var typeBuf [len("inlineStr")]byte
	cellType := typeBuf[:copy(typeBuf[:], s.attr("t"))]
	style := notDate
	if ref := s.attr("s"); ref != nil {
		if i, err := strconv.Atoi(string(ref)); err == nil && i >= 0 && i < len(sh.book.dateStyles) {
			style = sh.book.dateStyles[i]
		} else if i > 0 && sh.book.stylesLost {
			return sheetCell{}, buf, errors.New("its styles, which tell dates from numbers, are missing")
		}
	}
	// A picture is a rich value, which programs that know none show as #VALUE!. So are the newer errors of formulas.
	rich := string(cellType) == "e" && s.attr("vm") != nil
	formula, result, drawn := false, false, false
	for outer := s.outerDepth(); s.depth > outer && s.next(); {
		switch name := string(s.name); {
		case name == "f":
			formula, drawn = true, !s.opens && (rich && bytes.Contains(s.text, []byte("IMAGE(")) || bytes.Contains(s.text, []byte("DISPIMG(")))
		case name == "is" && s.opens:
			buf, result = s.richText(buf[:0]), true
		case name == "v" && s.closes:
			if result = true; !s.opens {
				buf = s.appendText(buf[:0])
			}
		}
	}
	sh.hasFormulas = sh.hasFormulas || formula
	text := cellText(buf)
	if drawn || rich && !formula && string(text) == "#VALUE!" {
		sh.note(&sh.pictures)
		return sheetCell{}, buf, nil
	}
	// Only a formula that gives text can have an empty result.
	if formula && (!result || len(text) == 0 && string(cellType) != "str") {
		return sh.store(Error, []byte(NoResult)), buf, nil
	}
	if len(text) == 0 {
		return sheetCell{}, buf, nil
	}
	if formula {
		sh.note(&sh.formulas)
	}
	placeholder := formula && sh.book.placeholders && string(text) == "0" && (len(cellType) == 0 || string(cellType) == "n")
	if sh.calculated = sh.calculated || formula && !placeholder; placeholder {
		sh.zeros = append(sh.zeros, len(sh.cells))
	}
	cell, err := sh.cellOf(string(cellType), style, text)
	return cell, buf, err
}

// The texts of [Error] cells that show no error in a spreadsheet.
const (
	NoResult = "a formula that was saved without its result"
	LostText = "text with a lost character (U+FFFD) in it"
)

func (sh *sheet) cellOf(cellType string, style dateStyle, text []byte) (sheetCell, error) {
	switch cellType {
	case "s":
		i, err := strconv.Atoi(string(text))
		switch {
		case err != nil || i < 0 || i >= len(sh.book.strings):
			return sheetCell{}, fmt.Errorf("the shared string %s is missing", Quote(string(text)))
		case sh.book.strings[i].text == "":
			return sheetCell{}, nil
		case sh.book.strings[i].lost:
			return sh.store(Error, []byte(LostText)), nil
		}
		return sheetCell{start: int32(i), size: -1}, nil
	case "str", "inlineStr":
		if bytes.ContainsRune(text, utf8.RuneError) {
			return sh.store(Error, []byte(LostText)), nil
		}
		return sh.store(Plain, text), nil
	case "b":
		return sh.store(Bool, strconv.AppendBool(nil, string(text) == "1" || bytes.EqualFold(text, []byte("true")))), nil
	case "e":
		return sh.store(Error, text), nil
	case "d":
		return sh.store(String, bytes.TrimSuffix(bytes.TrimSuffix(text, []byte("Z")), []byte("T00:00:00"))), nil
	}
	if style != notDate {
		if date, ok := dateText(text, style, sh.book.date1904); ok {
			return sh.store(String, []byte(date)), nil
		}
	}
	if number, ok := numberText(text); ok {
		return sh.store(Number, number), nil
	}
	return sh.store(Error, []byte("#NUM!")), nil
}

func (sh *sheet) store(kind Kind, text []byte) sheetCell {
	cell := sheetCell{start: int32(sh.text.Len()), size: int32(len(text)), kind: kind}
	sh.text.Grow(len(text)) // doubles, where appending would add a quarter
	sh.text.Write(text)
	return cell
}

func (sh *sheet) textOf(c sheetCell) string {
	if c.size < 0 {
		return sh.book.strings[c.start].text
	}
	return sh.text.String()[c.start : c.start+c.size]
}

func (sh *sheet) indexMerges() map[int][]int32 {
	index := map[int][]int32{}
	for n, m := range sh.merges {
		for i := sh.rowsBefore(m.top); i < len(sh.rows) && int(sh.rows[i].number) <= m.bottom; i++ {
			index[i] = append(index[i], int32(n))
		}
	}
	return index
}

// cellsOf returns the cells of one of rows.
func (sh *sheet) cellsOf(i int) []sheetCell {
	if i == 0 {
		return sh.cells[:sh.rows[i].end]
	}
	return sh.cells[sh.rows[i-1].end:sh.rows[i].end]
}

func (sh *sheet) cell(c sheetCell) Cell {
	return Cell{Text: sh.textOf(c), Start: c.from, End: c.to, Kind: c.kind}
}

// firstOf returns the cell that a merged range shows.
func (sh *sheet) firstOf(m merge) Cell {
	if top := sh.rowsBefore(m.top); top < len(sh.rows) && int(sh.rows[top].number) == m.top {
		cells := sh.cellsOf(top)
		if i, ok := slices.BinarySearchFunc(cells, m.left, func(c sheetCell, col int) int { return int(c.col) - col }); ok {
			return sh.cell(cells[i])
		}
	}
	return Cell{}
}

// nthRow returns one of rows, given the merges that cover it, and reuses cells for it.
func (sh *sheet) nthRow(i int, merges []int32, cells []Cell) Row {
	n := int(sh.rows[i].number)
	row := Row{Number: n, Line: n, EndLine: n, Cells: cells[:0]}
	set := func(col int, c Cell) {
		for len(row.Cells) <= col {
			row.Cells = append(row.Cells, Cell{})
		}
		row.Cells[col] = c
	}
	for _, c := range sh.cellsOf(i) {
		set(int(c.col), sh.cell(c))
	}
	for _, covering := range merges {
		m := sh.merges[covering]
		first := sh.firstOf(m)
		for col := m.left; col <= m.right; col++ {
			first.Merged = n != m.top || col != m.left
			set(col, first)
		}
	}
	return row
}

func (sh *sheet) rowAt(number int, cells []Cell) Row {
	if i := sh.rowsBefore(number); i < len(sh.rows) && int(sh.rows[i].number) == number {
		return sh.nthRow(i, sh.mergesOf()[i], cells)
	}
	return Row{Number: number, Line: number, EndLine: number}
}

func (sh *sheet) yieldRows(yield func(Row) bool) {
	var row Row
	var open []int32
	next := 0
	for i, r := range sh.rows {
		for ; next < len(sh.merges) && sh.merges[next].top <= int(r.number); next++ {
			open = append(open, int32(next))
		}
		open = slices.DeleteFunc(open, func(m int32) bool { return sh.merges[m].bottom < int(r.number) })
		if row = sh.nthRow(i, open, row.Cells); !yield(row) {
			return
		}
	}
}
