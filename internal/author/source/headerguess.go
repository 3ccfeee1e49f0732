package source

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// This file finds header rows that have no mark: types, captions and units.

// A HeaderGuess has the values that a table seems to need for the options
// HeaderStart and HeaderRows. Each is 0 where the option can be left out.
type HeaderGuess struct{ Start, Rows int }

// GuessHeaders looks at the tables of a file for rows of types, captions or units
// around the column names. It returns a guess for each table that has some, by
// the name of its sheet, which is "" in CSV. A file that cannot be read has none.
func GuessHeaders(opts Options, path string) map[string]HeaderGuess {
	opts.HeaderStart, opts.HeaderRows = 0, 0
	open := opts.Open
	if open == nil {
		open = parse.ReadFile
	}
	data, err := open(path)
	if format, _ := ParseFormat(filepath.Ext(path)); err != nil || format != "" && !format.IsTable() {
		return nil
	}
	r := newReader(&opts, NewContent(path, data))
	r.guesses = map[string]HeaderGuess{}
	_ = r.data(path, data) // whoever reads the file will hear of its faults
	return r.guesses
}

// tallestGuess is the most rows that a header without marks is thought to have.
const tallestGuess = 6

var (
	// typeWord matches the names that table tools give to types, beside those of [headerType].
	typeWord = regexp.MustCompile(`^(?i:(number|num|decimal|real|fixed(32|64)|[su]int(32|64)|ulong|ushort|sbyte|char|bytes|date|time|datetime|duration|` +
		`enum|union|object|table|array|map|dict|any|vec(tor)?[234])\??|(enum|map|dict|array|set)[<,(].+|\[[\w.]*\].+|\{[\w.]+\}.+|\w+(\[\])+)(\|\{.*\})?$`)
	identifier = regexp.MustCompile(`^[A-Za-z_#][\w.\[\]:]*$`)
)

func namesType(text string) bool {
	head, _, _ := strings.Cut(text, "|{")
	return headerType(head) != nil || typeWord.MatchString(text)
}

// holdsTypes reports whether most of a row's cells name types. Words such as
// "date" and "text" are also names of columns, so one cell must be none of those.
func holdsTypes(row parse.Row) bool {
	types, certain := 0, false
	for _, c := range row.Cells {
		if readNumeral(c.Text).valid() {
			return false
		}
		if !c.Merged && namesType(c.Text) {
			types++
			certain = certain || !slices.Contains([]string{"text", "date", "time", "duration", "number", "num", "map", "table", "object", "list"}, strings.ToLower(c.Text))
		}
	}
	return certain && types > 1 && 2*types > filled(row)
}

// holdsValues reports whether a row has a cell that no header has: a number, a date, true or false.
func holdsValues(row parse.Row) bool {
	return slices.ContainsFunc(row.Cells, isValue)
}

func isValue(c parse.Cell) bool {
	return c.Kind == parse.String || isTrueOrFalse(c.Text) || readNumeral(c.Text).valid()
}

// guessHeader is given a table's first rows, from the one that seems to have the names.
func (r *reader) guessHeader(rows []parse.Row) HeaderGuess {
	rows = append(rows[:1:1], slices.DeleteFunc(slices.Clone(rows[1:]), isComment)...)
	if len(rows) < 2 {
		return HeaderGuess{}
	}
	top := 1
	for top < min(len(rows), tallestGuess) && !holdsValues(rows[top]) {
		top++
	}
	if top == 1 && !holdsTypes(rows[0]) {
		return HeaderGuess{}
	}
	typed := slices.ContainsFunc(rows[:top], holdsTypes)
	numeric := numericColumns(rows[top:], len(rows[0].Cells))
	last := 0
	for i := 1; i < top; i++ {
		if last > 1 && !holdsTypes(rows[last]) && filled(rows[last]) >= filled(rows[0]) && filled(rows[i]) < filled(rows[0]) && !rows[i].Cell(0).Blank() {
			break // under a full row of captions, this is an item with words where others have numbers
		}
		if typed && echoes(rows[i], rows[0]) || holdsTypes(rows[i]) && (i == 1 || len(numeric) > 0) || i == 1 && holdsTypes(rows[0]) || (typed || last == i-1) && r.isCaptions(rows[i], rows[0], numeric, typed) {
			last = i
		}
	}
	names := rows[r.bestNames(rows[:last+1])]
	var guess HeaderGuess
	if names.Number != rows[0].Number {
		guess.Start = names.Number
	}
	if rows[last].Number > names.Number {
		guess.Rows = rows[last].Number - names.Number + 1
	}
	return guess
}

// echoes reports whether most of a row's cells say the names above them again, as "Item ID" does ID.
func echoes(row, names parse.Row) bool {
	squeeze, same := strings.NewReplacer(" ", "", "_", ""), 0
	for i, c := range names.Cells {
		if len(c.Text) > 1 && strings.HasSuffix(strings.ToLower(squeeze.Replace(row.Cell(i).Text)), strings.ToLower(squeeze.Replace(c.Text))) {
			same++
		}
	}
	return 2*same > filled(names)
}

// numericColumns returns the columns in which the rows have values such as numbers, and no text.
func numericColumns(rows []parse.Row, width int) (columns []int) {
	for col := range width {
		values, texts := 0, 0
		for _, row := range rows {
			if c := row.Cell(col); isValue(c) {
				values++
			} else if !c.Blank() {
				texts++
			}
		}
		if values > 0 && texts == 0 {
			columns = append(columns, col)
		}
	}
	return columns
}

// isCaptions reports whether a row has words where the rows below have numbers. An item
// may have "n/a" there, so it takes more proof in a header that has no row of types.
func (r *reader) isCaptions(row, first parse.Row, numeric []int, typed bool) bool {
	words := map[string]bool{}
	for _, col := range numeric {
		if c := row.Cell(col); !c.Blank() && !slices.Contains(r.opts.Null, c.Text) && !isPlaceholder(c.Text) {
			words[c.Text] = true
		}
	}
	if len(words) == 0 || typed {
		return len(words) > 0
	}
	names, _ := rowNames(first)
	if key := r.opts.keyAmong(names); key != "" {
		if col := slices.Index(names, key); row.Cell(col).Blank() {
			return true // units
		}
	} else if own, _ := rowNames(row); r.opts.keyAmong(own) != "" {
		return true
	}
	return len(words) > 1 && len(words) == len(numeric)
}

// isPlaceholder reports whether text is what people put where a number is missing.
func isPlaceholder(text string) bool {
	return parse.IsErrorText(text) ||
		slices.Contains([]string{"n/a", "na", "nan", "null", "nil", "none", "-", "--", "—", "–", "?", "tbd", "todo", `\n`}, strings.ToLower(text))
}

// bestNames returns the index of the row that is most like names in a program, and the first of equals.
func (r *reader) bestNames(rows []parse.Row) (best int) {
	most := -1
	for i, row := range rows {
		names, _ := rowNames(row)
		score := 0
		for _, name := range names {
			if identifier.MatchString(name) {
				score++
			}
		}
		if r.opts.keyAmong(names) != "" {
			score += len(names)
		}
		if score > most && !holdsTypes(row) {
			best, most = i, score
		}
	}
	return best
}

// warnOfHeader names the options that a header without marks seems to need.
func (r *reader) warnOfHeader(h *header, guess HeaderGuess) {
	switch start, rows := r.opts.setting("header-start"), r.opts.setting("header-rows"); {
	case guess.Start > 0 && r.opts.HeaderStart == 0 && guess.Rows > 0:
		r.warnf(h.table.Place(h.names, -1), "this row was read as the column names, but row %d looks like them: if so, give %s %[1]d and %[3]s %d", guess.Start, start, rows, guess.Rows)
	case guess.Start > 0 && r.opts.HeaderStart == 0:
		r.warnf(h.table.Place(h.names, -1), "this row was read as the column names, but row %d looks like them: if so, give %s %[1]d", guess.Start, start)
	case guess.Start == 0 && h.names.Number+guess.Rows-1 > h.end:
		r.warnf(h.table.Place(h.names, -1), "the header seems to go on to row %d with types, captions or units, which are read as items: if so, give %s %d",
			h.names.Number+guess.Rows-1, rows, guess.Rows)
	}
}
