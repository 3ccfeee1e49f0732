package merge

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

func mergeCSV(versions [3][]byte, opts Options) (*Result, error) {
	reading := opts.reading("")
	texts, encode, err := decode(versions, &opts, reading.Options.Encoding)
	if err != nil {
		return mergeLines(asTexts(versions), asBytes, &opts, err)
	}
	format, _ := source.ParseFormat(cmp.Or(string(reading.Options.Format), filepath.Ext(opts.File))) // without one the text tells
	if format != "" && !format.IsTable() {
		return mergeLines(texts, encode, &opts, errNoTable)
	}
	var tables [3]*table
	for v, text := range texts {
		parsed, err := reading.Options.CSV(opts.called(Side(v)), text, format)
		if err != nil {
			return mergeLines(texts, encode, &opts, err)
		}
		tables[v] = newTable(reading.Options.Outline(parsed), nil)
	}
	s := newSheet("", tables, reading)
	if !s.trusted { // it may be no table at all, so git has the first word
		if text, conflicts, err := gitMerge(texts, base); err == nil && conflicts == 0 {
			data, err := encode(text)
			return &Result{Data: data, Host: Ours.String()}, err
		} else if format == "" { // writing it as cells would put quotes in it
			return mergeLines(texts, encode, &opts, errNoTable)
		}
	}
	run := func(v verdict, open Side) *pass {
		return (&pass{file: opts.File, verdict: v, open: open}).run([]*sheet{s})
	}
	p := run(verdict{}, base)
	verdict, err := opts.judge(p.conflicts)
	if err != nil {
		return nil, err
	} else if verdict.settlesAny() {
		p = run(verdict, base)
	}
	result := &Result{Warnings: p.warnings, Host: Ours.String()}
	verdict.report(p.conflicts, result)
	w := newCSVWriter(tables)
	var lines []line
	if len(result.Conflicts) == 0 {
		lines = w.lines(p.layouts[s])
	} else {
		lines = withMarkers(w.lines(run(verdict, Ours).layouts[s]), w.lines(run(verdict, Theirs).layouts[s]))
	}
	result.Data, err = encode(w.text(lines))
	return result, err
}

var errNoTable = errors.New("this is no table")

func asTexts(versions [3][]byte) [3]string {
	return [3]string{string(versions[base]), string(versions[Ours]), string(versions[Theirs])}
}

func asBytes(text string) ([]byte, error) { return []byte(text), nil }

// decode returns the texts of the versions, and a way to store another as ours is stored.
func decode(versions [3][]byte, opts *Options, encoding string) (texts [3]string, encode func(string) ([]byte, error), err error) {
	// Old encodings agree with ASCII on commas, quotes and line ends, so their cells can be merged unread.
	isLegacy := func(data []byte) bool { return !utf8.Valid(data) && !slices.Contains(data, 0) }
	isOther := func(data []byte) bool {
		return !isLegacy(data) && slices.ContainsFunc(data, func(b byte) bool { return b == 0 || b >= utf8.RuneSelf })
	}
	if encoding == "" && slices.ContainsFunc(versions[:], isLegacy) && !slices.ContainsFunc(versions[:], isOther) {
		return asTexts(versions), asBytes, nil
	}
	for v, data := range versions {
		text, err := parse.ReadText(opts.called(Side(v)), data, parse.TextOptions{Encoding: encoding, Setting: "--encoding"})
		if err != nil {
			return texts, nil, err
		}
		if texts[v] = text.Content; Side(v) == Ours {
			encode = text.Encode
		}
	}
	return texts, encode, nil
}

// A csvWriter writes a layout as ours is written. A cell that ours has keeps its bytes.
type csvWriter struct {
	tables    [3]*table
	separator byte
	eol       string
}

// A line is a row of the file, or a marker of a conflict.
type line struct {
	id        match // of its row or, in a transposed table, its column
	text, eol string
}

func newCSVWriter(tables [3]*table) *csvWriter {
	w := &csvWriter{tables: tables, separator: tables[Ours].Parsed.Separator, eol: "\n"}
	if text := tables[Ours].Parsed.Text; strings.ContainsAny(text, "\r\n") {
		w.eol = lineEnd(text[strings.IndexAny(text, "\r\n"):])
	}
	if tables[Ours].width <= 1 {
		w.separator = tables[Theirs].Parsed.Separator
	}
	return w
}

// lineEnd returns the line end that text starts with, or "".
func lineEnd(text string) string {
	for _, eol := range []string{"\r\n", "\n", "\r"} {
		if strings.HasPrefix(text, eol) {
			return eol
		}
	}
	return ""
}

func (w *csvWriter) written(v Side, c parse.Cell) string {
	return w.tables[v].Parsed.Text[c.Start:c.End]
}

func (w *csvWriter) lines(l *layout) (lines []line) {
	grid := make([][]string, len(l.rows))
	// The manner of a new row is that of the nearest item above it in ours, or else of the first.
	ours := w.tables[Ours]
	model := ours.row(slices.IndexFunc(ours.rows, func(r row) bool { return r.Number > ours.End && !r.isRemark() }))
	for i, r := range l.rows {
		if own := ours.row(r.match[Ours]); own != nil && !own.isRemark() {
			model = own
		}
		grid[i] = make([]string, len(l.columns))
		for col, column := range l.columns {
			grid[i][col] = w.cell(r.values[col], model, column[Ours])
		}
	}
	separator := string([]byte{w.separator})
	if ours.transposed() {
		for col, column := range l.columns {
			cells := make([]string, len(grid))
			for i := range grid {
				cells[i] = grid[i][col]
			}
			text := strings.Join(cells, separator)
			if t := ours.Parsed.Original; column.in(Ours) && len(t.Row(column[Ours]+1).Cells) < t.Width {
				text = strings.TrimRight(text, separator)
			}
			lines = append(lines, line{id: column, text: text})
		}
		return lines
	}
	for i, r := range l.rows {
		ln := line{id: r.match, text: strings.Join(grid[i][:w.length(l, r.match, grid[i])], separator)}
		if from := r.note.from; !r.note.blank() {
			ln.text = w.tables[from].rows[r.match[from]].note
		}
		if own := ours.row(r.match[Ours]); own != nil && own.note == "" {
			_, end := own.Range()
			ln.eol = lineEnd(ours.Parsed.Text[end:])
		}
		lines = append(lines, ln)
	}
	return lines
}

// length returns how many cells a row is written with. One that was short stays so.
func (w *csvWriter) length(l *layout, r match, cells []string) int {
	v := Ours
	if !r.in(Ours) {
		v = Theirs
	}
	t := w.tables[v]
	had := t.row(r[v])
	if had == nil {
		return len(cells)
	}
	isFull := len(had.Cells) >= len(t.Names) && (len(had.Cells) > 1 || !had.blank())
	for n := len(cells); n > 0; n-- {
		column := l.columns[n-1]
		if cells[n-1] != "" || isFull && l.field(column) != "" || column.in(v) && column[v] < len(had.Cells) && len(had.Cells) > 1 {
			return n
		}
	}
	return 0
}

// cell spells a value with the quotes and spaces of a cell in a row of ours, which may be nil.
func (w *csvWriter) cell(v value, model *row, col int) string {
	written := w.written(v.from, v.Cell)
	if v.from == Ours && (written != "" || v.End > 0) {
		return written
	}
	text, _, _ := parse.ScanCell(written, 0, w.tables[v.from].Parsed.Separator) // with any apostrophe that guards it
	needsQuotes := func(text string) bool {
		return strings.ContainsAny(text, "\"\r\n"+string([]byte{w.separator})) || text != strings.TrimSpace(text)
	}
	quoted, lead := needsQuotes(text), ""
	if model != nil {
		isBare := func(c parse.Cell) bool { return !strings.HasPrefix(strings.TrimSpace(w.written(Ours, c)), `"`) }
		like := model.Cell(col)
		quoted = quoted || !isBare(like) && !needsQuotes(like.Text) || len(model.Cells) > 1 && !slices.ContainsFunc(model.Cells, isBare)
		if old := w.written(Ours, like); text != "" {
			lead = old[:len(old)-len(strings.TrimLeft(old, " "))]
		}
	}
	if quoted {
		text = parse.QuoteCell(text)
	}
	return lead + text
}

// text joins lines, and keeps what ours has before its first row and after its last.
func (w *csvWriter) text(lines []line) string {
	var b strings.Builder
	old := w.tables[Ours].Parsed.Text
	if end := strings.IndexAny(old, "\r\n"); end >= 0 && parse.DeclaredSeparator(old[:end]) != 0 {
		b.WriteString(old[:end] + w.eol)
	}
	for i, ln := range lines {
		b.WriteString(ln.text)
		if i < len(lines)-1 || old == "" || strings.ContainsAny(old[len(old)-1:], "\r\n") {
			b.WriteString(cmp.Or(ln.eol, w.eol))
		}
	}
	return b.String()
}

// withMarkers joins two versions of a file as git does where they differ.
func withMarkers(ours, theirs []line) (all []line) {
	index := make(map[line]int, len(theirs))
	for j, ln := range theirs {
		index[ln] = j
	}
	var is, js []int
	for i, ln := range ours {
		if j, ok := index[ln]; ok {
			is, js = append(is, i), append(js, j)
			delete(index, ln)
		}
	}
	doneI, doneJ := 0, 0
	differing := func(i, j int) {
		if i > doneI || j > doneJ {
			mark := func(text string) []line { return []line{{id: nowhere, text: text}} }
			all = append(all, slices.Concat(mark("<<<<<<< ours"), ours[doneI:i], mark("======="), theirs[doneJ:j], mark(">>>>>>> theirs"))...)
		}
	}
	for n, common := range rising(js) {
		if common {
			differing(is[n], js[n])
			all, doneI, doneJ = append(all, ours[is[n]]), is[n]+1, js[n]+1
		}
	}
	differing(len(ours), len(theirs))
	return all
}
