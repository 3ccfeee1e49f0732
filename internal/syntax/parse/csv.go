package parse

import (
	"slices"
	"strings"
)

// CSV reads text as a table. A separator of 0 is taken from a first line such
// as "sep=;" or else found by trying comma, tab, semicolon and bar. Lines end
// with LF, CRLF or CR, and line ends inside quotes are kept as they are.
func CSV(file, text string, separator byte) (*Table, error) {
	start := csvScanner{file: file, text: text, line: 1, separator: separator}
	if first, rest := cutLine(text); isSeparatorLine(first) {
		start.text, start.line = rest, 2
		if separator == 0 {
			start.separator = strings.TrimPrefix(first, `"`)[len("sep=")]
		}
	}
	if start.separator == 0 {
		start.separator = guessSeparator(start)
	}
	check := start
	for check.next() {
	}
	if len(check.problems) > 0 {
		return nil, check.problems
	}
	return &Table{File: file, Separator: start.separator, rows: func(yield func(Row) bool) {
		for s := start; s.next() && yield(s.row); {
		}
	}}, nil
}

func isSeparatorLine(line string) bool {
	line = strings.Trim(line, `"`)
	return len(line) == len("sep=;") && strings.EqualFold(line[:4], "sep=")
}

// guessSeparator prefers the separator that splits most of the first rows,
// then the one that splits them most evenly, then the one that splits the first.
func guessSeparator(start csvScanner) byte {
	const sampleRows, sampleBytes = 100, 1 << 20
	start.text = start.text[:min(len(start.text), sampleBytes)]
	best, bestScore := byte(','), []int{0, 0, 0}
	for _, separator := range []byte(",\t;|") {
		s := start
		s.separator = separator
		split, even, firstWidth, widths := 0, 0, 0, map[int]int{}
		for rows := 0; rows < sampleRows && s.next(); rows++ {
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

type csvScanner struct {
	file, text  string // text is what is left
	separator   byte
	line        int
	row         Row
	strayQuotes int
	problems    Problems
}

func (s *csvScanner) next() bool {
	if s.text == "" {
		return false
	}
	s.row = Row{Number: s.row.Number + 1, Line: s.line, Cells: s.row.Cells[:0]}
	for {
		if len(s.row.Cells) == maxColumns {
			s.fail("the row has more than the limit of %d columns", maxColumns)
			s.text = ""
			return false
		}
		s.row.Cells = append(s.row.Cells, Cell{Text: unprotectFormula(s.cell())})
		if s.text == "" || s.text[0] != s.separator {
			break
		}
		s.text = s.text[1:]
	}
	s.row.EndLine = s.line
	_, s.text = cutLine(s.text)
	s.line++
	return true
}

func (s *csvScanner) fail(format string, args ...any) {
	at := Place{File: s.file, Line: s.line, Cell: CellName(len(s.row.Cells), s.row.Number)}
	s.problems = append(s.problems, Errorf(at, format, args...))
}

// cellEnd returns the offset of the first separator or line end in text.
func (s *csvScanner) cellEnd(text string) int {
	for i := range len(text) {
		if c := text[i]; c == s.separator || c == '\n' || c == '\r' {
			return i
		}
	}
	return len(text)
}

// cell reads up to the separator or line end.
func (s *csvScanner) cell() string {
	end := s.cellEnd(s.text)
	bare := strings.TrimSpace(s.text[:end])
	if bare == "" || bare[0] != '"' {
		s.text = s.text[end:]
		return bare
	}
	open := strings.IndexByte(s.text, '"') + 1
	closing := closingQuote(s.text, open)
	if closing < 0 {
		s.fail(`the quote that opens this cell is never closed: close it, and write a quote inside it as ""`)
		s.strayQuotes++
		s.text = ""
		return ""
	}
	quoted, rest := s.text[open:closing], s.text[closing+1:]
	after := s.cellEnd(rest)
	if strings.TrimSpace(rest[:after]) != "" {
		s.strayQuotes++
		if closing >= end {
			s.fail(`text follows the quote that closes this cell on line %d: write a quote inside a cell as ""`, s.line+countLines(quoted))
		}
		// Otherwise the quotes are part of the text, as in: "Lucky" Coin
		s.text = s.text[end:]
		return bare
	}
	s.line += countLines(quoted)
	s.text = rest[after:]
	return strings.ReplaceAll(quoted, `""`, `"`)
}

func closingQuote(text string, from int) int {
	for {
		i := strings.IndexByte(text[from:], '"')
		if i < 0 {
			return -1
		}
		if from += i + 1; from == len(text) || text[from] != '"' {
			return from - 1
		}
		from++
	}
}
