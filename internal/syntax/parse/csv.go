package parse

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// CSV reads text as a table. A separator of 0 is taken from a first line such
// as "sep=;" or else found by trying comma, tab, semicolon and bar. Lines end
// with LF, CRLF or CR, and line ends inside quotes are kept as they are.
//
// It checks all rows, and notes where some start. Cells are cut when they are
// asked for, and share the text, so a table takes next to no memory of its own.
func CSV(file, text string, separator byte) (*Table, error) {
	s := csvScanner{file: file, text: text, separator: separator, rowStart: rowStart{line: 1}}
	if first, rest := cutLine(text); DeclaredSeparator(first) != 0 {
		if s.pos, s.line = len(text)-len(rest), 2; separator == 0 {
			s.separator = DeclaredSeparator(first)
		}
	}
	if s.separator == 0 {
		s.separator = GuessSeparator(text[s.pos:])
	}
	t, first := &Table{File: file, Text: text, Separator: s.separator}, s
	for s.pos < len(text) {
		if s.number%rowsPerStart == 0 {
			t.starts = append(t.starts, s.rowStart)
		}
		t.Width = max(t.Width, s.skip())
	}
	if len(s.problems) > 0 {
		return nil, s.problems
	}
	t.Len, t.rows = s.number, func(yield func(Row) bool) {
		for s := first; s.next() && yield(s.row); {
		}
	}
	return t, nil
}

// rowsPerStart is how many rows [Table.Row] may have to pass to reach one.
const rowsPerStart = 32

// Row returns the row with a number from 1 to [Table.Last]. A sheet has blank ones after that. Its Cells are the caller's.
func (t *Table) Row(number int) Row {
	if t.row != nil {
		return t.row(number, nil)
	}
	s := csvScanner{text: t.Text, separator: t.Separator, rowStart: t.starts[(number-1)/rowsPerStart]}
	for s.number < number-1 {
		s.skip()
	}
	s.next()
	return s.row
}

// DeclaredSeparator returns the separator that a line such as "sep=;" names, or 0.
func DeclaredSeparator(line string) byte {
	if line = strings.Trim(line, `"`); len(line) == len("sep=;") && strings.EqualFold(line[:4], "sep=") {
		return line[4]
	}
	return 0
}

// GuessSeparator prefers the separator that splits most of the first rows,
// then the one that splits them most evenly, then the one that splits the first.
func GuessSeparator(text string) byte {
	const sampleRows, sampleBytes = 100, 1 << 20
	best, bestScore := byte(','), []int{0, 0, 0}
	for _, separator := range []byte(",\t;|") {
		s := csvScanner{text: text[:min(len(text), sampleBytes)], separator: separator}
		split, even, firstWidth, widths := 0, 0, 0, map[int]int{}
		for s.number < sampleRows && s.next() {
			width := len(s.row.Cells)
			if width < 2 || strings.HasPrefix(s.row.Cells[0].Text, "# ") {
				continue
			}
			if split++; split == 1 {
				firstWidth = width
			}
			widths[width]++
			even = max(even, widths[width])
		}
		if score := []int{split + even - 2*s.strayQuotes, even, firstWidth}; slices.Compare(score, bestScore) > 0 {
			best, bestScore = separator, score
		}
	}
	return best
}

// A Quoting is how a cell of CSV uses quotes.
type Quoting uint8

// The ways to use quotes.
const (
	Bare     Quoting = iota // it does not start with one
	Quoted                  // it stands in quotes
	Stray                   // text follows the closing quote, as in: "Lucky" Coin
	Unclosed                // the text ends inside the quotes
)

// ScanCell reads the cell of CSV that starts at an offset. It returns what the
// cell says, and the offset of the separator or line end after it.
func ScanCell(text string, at int, separator byte) (says string, end int, quoting Quoting) {
	end = cellEnd(text, at, separator)
	if says = strings.TrimSpace(text[at:end]); says == "" || says[0] != '"' {
		return says, end, Bare
	}
	open := at + strings.IndexByte(text[at:], '"') + 1
	closing, doubled := open, false
	for ; ; closing, doubled = closing+2, true {
		i := strings.IndexByte(text[closing:], '"')
		if i < 0 {
			return "", len(text), Unclosed
		}
		if closing += i; !strings.HasPrefix(text[closing+1:], `"`) {
			break
		}
	}
	if end = cellEnd(text, closing+1, separator); strings.TrimSpace(text[closing+1:end]) != "" {
		return strings.TrimSpace(text[at:end]), end, Stray
	}
	if says = text[open:closing]; doubled {
		says = strings.ReplaceAll(says, `""`, `"`)
	}
	return says, end, Quoted
}

// QuoteCell puts text in quotes, as a cell of CSV.
func QuoteCell(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }

// cellEnd returns the offset of the next separator or line end.
func cellEnd(text string, at int, separator byte) int {
	for ; at < len(text); at++ {
		if c := text[at]; c == separator || c <= '\r' && (c == '\n' || c == '\r') {
			break
		}
	}
	return at
}

// A rowStart is an offset with its line, and the number of rows before it.
type rowStart struct{ pos, line, number int }

type csvScanner struct {
	rowStart
	file, text  string
	separator   byte
	row         Row
	strayQuotes int
	problems    Problems
}

// skip passes a row and returns its width.
func (s *csvScanner) skip() int {
	const longest = 4 << 10 // so that a file whose lines end with CR is not searched to its end for each
	rest := s.text[s.pos:min(len(s.text), s.pos+longest)]
	if end := strings.IndexByte(rest, '\n'); end >= 0 {
		if width := tidyWidth(strings.TrimSuffix(rest[:end], "\r"), s.separator); width > 0 {
			s.rowStart = rowStart{s.pos + end + 1, s.line + 1, s.number + 1}
			return width
		}
	}
	s.next()
	return len(s.row.Cells)
}

// tidyWidth counts the cells of a line by leaping from quote to quote. It returns 0
// unless the line is one whole row in which quotes stand only right around cells.
func tidyWidth(line string, separator byte) int {
	if strings.IndexByte(line, '\r') >= 0 {
		return 0
	}
	for width := 1; ; {
		bare, _, hasQuote := strings.Cut(line, `"`)
		if width += strings.Count(bare, string([]byte{separator})); !hasQuote {
			return width
		}
		_, end, quoting := ScanCell(line, len(bare), separator)
		if quoting != Quoted || bare != "" && bare[len(bare)-1] != separator || strings.HasSuffix(strings.TrimSpace(line[:end]), `\"`) {
			return 0
		}
		line = line[end:]
	}
}

func (s *csvScanner) next() bool {
	text, at := s.text, s.pos
	if at == len(text) {
		return false
	}
	s.number++
	cells, line := s.row.Cells[:0], s.line
	for {
		if len(cells) == maxColumns {
			s.fail(len(cells), "the row has more than the limit of %d columns", maxColumns)
			s.pos = len(text)
			return false
		}
		end := cellEnd(text, at, s.separator)
		says := text[at:end]
		if says != "" && (!isOrdinary(says[0]) || !isOrdinary(says[len(says)-1])) {
			says, end = s.cell(len(cells), at, end)
		}
		cells = append(cells, Cell{Text: says, Start: int32(at), End: int32(end)})
		if at = end; at == len(text) || text[at] != s.separator {
			break
		}
		at++
	}
	s.row = Row{Number: s.number, Line: line, EndLine: s.line, Cells: cells}
	_, rest := cutLine(text[at:])
	s.pos, s.line = len(text)-len(rest), s.line+1
	return true
}

// isOrdinary reports whether a byte is surely no space, quote or apostrophe.
func isOrdinary(c byte) bool { return '\'' < c && c < utf8.RuneSelf }

// cell reads a cell that may have quotes or spaces. Without quotes it would end at bareEnd.
func (s *csvScanner) cell(col, at, bareEnd int) (says string, end int) {
	says, end, quoting := ScanCell(s.text, at, s.separator)
	if quoting != Bare && strings.Contains(s.text[at:end], `\"`) {
		if whole := s.backslashed(at, end, quoting); whole > 0 {
			s.fail(col, `this cell has a backslash before a quote, which is no escape in CSV: write each \" as ""`)
			return s.text[at:whole], whole
		}
	}
	switch quoting {
	case Bare:
	case Quoted:
		if end > bareEnd {
			s.line += CountLines(says)
		}
	case Stray:
		if s.strayQuotes++; end > bareEnd {
			s.fail(col, `text follows the quote that closes this cell on line %d: write a quote inside a cell as ""`, s.line+CountLines(says))
			says, end = strings.TrimSpace(s.text[at:bareEnd]), bareEnd
		}
	case Unclosed:
		s.strayQuotes++
		s.fail(col, `the quote that opens this cell is never closed: close it, and write a quote inside it as ""`)
	}
	return unprotectFormula(says), end
}

// backslashed returns the end of a cell in quotes that was written with \" for a quote
// inside it, or 0. As CSV the cell ends at plainEnd, and "C:\dir\" is right as it is.
func (s *csvScanner) backslashed(at, plainEnd int, plain Quoting) int {
	open := at + strings.IndexByte(s.text[at:], '"') + 1
	closing := open
	for ; closing < len(s.text) && s.text[closing] != '"'; closing++ {
		if s.text[closing] == '\\' {
			closing++
		}
	}
	if closing >= len(s.text) {
		return 0
	}
	end := cellEnd(s.text, closing+1, s.separator)
	inner := s.text[open:closing]
	switch {
	case strings.TrimSpace(s.text[closing+1:end]) != "" || !strings.Contains(inner, `\"`):
		return 0
	case plain == Quoted && (end <= plainEnd || strings.ContainsAny(s.text[plainEnd:end], "\r\n") || strings.HasSuffix(strings.TrimRight(inner, " "), string(s.separator))):
		return 0 // the quote that seems to close it opens another cell
	}
	return end
}

func (s *csvScanner) fail(col int, format string, args ...any) {
	s.problems = append(s.problems, Errorf(Place{File: s.file, Line: s.line, Cell: CellName(col, s.number)}, format, args...))
}
