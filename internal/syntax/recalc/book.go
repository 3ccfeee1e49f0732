package recalc

import (
	"sort"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/a1"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A book is a workbook before a write or after it. Its sheets are read when they are first needed.
type book struct {
	*parse.Workbook
	sheets []*sheet
	byName map[string]int        // into sheets, in lower case
	names  map[[2]string]*source // by sheet and name, in lower case
	tables map[string]table      // in lower case
	links  []string              // the paths of the workbooks that formulas call [1], [2] and so on
	linked map[string]*book      // those of them that are at hand
	// asShown says that results are rounded as their formats show them.
	asShown                          bool
	date1904, byLibreOffice, byExcel bool
	// isWitness says that it is calculated only to be compared with its saved results.
	isWitness  bool
	sharedPart string
	strings    []string // with the spaces around them, which package parse drops
	job        *job
	memos
}

type sheet struct {
	parse.Sheet
	book     *book
	loaded   bool
	cols     [][]cell // the cells that are not blank, from the top
	formulas []*formula
	hidden   []int // the numbers of the rows that are, also by a filter, in order
}

type cell struct {
	value
	row     int
	formula *formula
}

// A formula is one cell's, though others may have the same source.
type formula struct {
	*source
	sheet    *sheet
	col, row int
	saved    value
	empty    bool // it was saved without a result
	isNew    bool // the write put it there

	state state
	// direct says that the write reaches it, and not only through other formulas.
	direct bool
	// neighbour is an old formula near a new one.
	neighbour *formula
	result    value
	why       doubt // if result is unknown
}

type state uint8

const (
	current state = iota // its saved result stands
	stale
	running
	done
)

// A source is the text of a formula or a defined name, as it reads in one cell.
type source struct {
	text     string
	col, row int
	shared   bool // several cells use it, so that its tree is worth keeping
	fills    bool // it is an array formula of several cells, or a data table
	tree     *expr
}

func (s *source) expr() *expr {
	if s.tree != nil {
		return s.tree
	}
	tree := treeOf(tokens(s.text))
	if s.shared {
		s.tree = tree
	}
	return tree
}

// sheet returns nil if the book has none of the name.
func (b *book) sheet(name string) *sheet {
	if i, ok := b.byName[strings.ToLower(name)]; ok {
		return b.sheets[i]
	}
	return nil
}

// column returns the cells of a column from one row to another.
func (sh *sheet) column(col, top, bottom int) []cell {
	if col < 0 || col >= len(sh.load().cols) {
		return nil
	}
	cells := sh.cols[col]
	return cells[countAbove(cells, top):countAbove(cells, max(top, bottom+1))]
}

// countAbove counts the cells above a row. Most columns have few gaps, and it searches only as far as those could shift it.
func countAbove(cells []cell, row int) int {
	if len(cells) == 0 {
		return 0
	}
	most := min(max(row-cells[0].row, 0), len(cells))
	least := max(min(len(cells)-(cells[len(cells)-1].row+1-row), most), 0)
	return least + sort.Search(most-least, func(i int) bool { return cells[least+i].row >= row })
}

func (f *formula) place() parse.Place {
	return parse.Place{File: f.sheet.book.File(), Sheet: f.sheet.Name, Line: f.row, Cell: parse.CellName(f.col, f.row)}
}

func (f *formula) cell() area { return area{f.sheet, f.col, f.row, f.col, f.row} }

func (sh *sheet) all() area { return area{sh, 0, 1, a1.Col.Max() - 1, a1.Row.Max()} }

// written returns the formula for a message.
func (f *formula) written() string {
	shown := "=" + a1.Translate(f.text, f.site().down, f.site().right)
	if len(shown) > 200 || strings.ContainsFunc(shown, func(r rune) bool { return !strconv.IsGraphic(r) }) {
		return parse.Quote(shown)
	}
	return shown
}
