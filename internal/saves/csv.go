package saves

import (
	"fmt"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/charset"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// csvSyntax reads a row as an object whose keys are the header's cells. A key
// has no node.
type csvSyntax struct {
	separator byte
	header    []string
	cells     []node // of the row
}

func readCSV(in *input, each func(*document) error) error {
	c := &csvSyntax{}
	d, err := in.text(c)
	if err != nil {
		return err
	}
	return in.eachPiece(c.rowLength, func(row string) error {
		d.hold(row, node{})
		if err := c.parse(d); err != nil {
			return err
		}
		err := each(d)
		d.line += lineEnds(row)
		return err
	})
}

// start returns the offset of a row's first cell.
func (c *csvSyntax) start(row string) int {
	if c.header == nil && strings.HasPrefix(row, charset.Mark) {
		return len(charset.Mark)
	}
	return 0
}

// rowLength also settles the separator, from the first line that has anything.
func (c *csvSyntax) rowLength(data string, atEOF bool) int {
	at := c.start(data)
	if c.separator == 0 {
		line := data[at:]
		if end := strings.IndexAny(line, "\r\n"); end >= 0 {
			line = line[:end]
		} else if !atEOF {
			return 0
		}
		if c.separator = parse.DeclaredSeparator(line); c.separator == 0 && strings.TrimSpace(line) != "" {
			c.separator = parse.GuessSeparator(strings.TrimPrefix(line, "#")) // a header is never a comment
		}
	}
	for ; ; at++ {
		if _, at, _ = parse.ScanCell(data, at, c.separator); at == len(data) {
			return lineEnd(data, -1, atEOF)
		} else if data[at] == '\r' || data[at] == '\n' {
			return lineEnd(data, at, atEOF)
		}
	}
}

func (c *csvSyntax) parse(d *document) error {
	at := c.start(d.data)
	if c.header == nil && parse.DeclaredSeparator(strings.TrimRight(d.data[at:], "\r\n")) != 0 {
		return nil
	}
	row, filled := node{kind: object, start: at, end: len(d.data)}, 0
	c.cells = c.cells[:0]
	for column := 1; ; column++ {
		_, end, quoting := parse.ScanCell(d.data, at, c.separator)
		if quoting == parse.Unclosed {
			return &syntaxError{d.line, "not valid CSV: a quote is never closed"}
		}
		cell := d.data[at:end]
		start := end - len(strings.TrimLeft(cell, " \t"))
		cell = strings.Trim(cell, " \t")
		if strings.ContainsAny(cell, "\r\n") && cell[len(cell)-1] != '"' {
			return &syntaxError{d.line, "not valid CSV: a quote is closed only inside a cell of a later line"}
		}
		k := null
		if len(cell) > 0 && cell != `""` && cell != `\N` {
			k, filled = text, column
		}
		if c.header == nil || column <= len(c.header) {
			c.cells = append(c.cells, node{kind: k, start: start, end: start + len(cell)})
		}
		if at = end + 1; end == len(d.data) || d.data[end] == '\r' || d.data[end] == '\n' {
			break
		}
	}
	switch {
	case filled == 0:
	case c.header == nil:
		for _, cell := range c.cells {
			c.header = append(c.header, c.content(d, cell))
		}
	case filled > len(c.header):
		return &syntaxError{d.line, fmt.Sprintf("the row has %d cells, but the header, which must be the first row, has %d", filled, len(c.header))}
	default:
		d.hold(d.data, row)
	}
	return nil
}

func (c *csvSyntax) entry(d *document, _ node, i, _ int) (key, value node, end int, ok bool) {
	if i == len(c.cells) {
		return key, value, len(d.data), false
	}
	value = c.cells[i]
	value.label = label{key: c.header[i], anyCase: true}
	return key, value, 0, true
}

func (*csvSyntax) skip(d *document, _ int) int { return len(d.data) }

func (c *csvSyntax) anyScalar(_ *document, n node, wanted func(node) bool) bool {
	if n.kind < list {
		return n.isScalar() && wanted(n)
	}
	return slices.ContainsFunc(c.cells, func(cell node) bool { return cell.isScalar() && wanted(cell) })
}

func (c *csvSyntax) content(d *document, n node) string {
	says, _, _ := parse.ScanCell(d.raw(n), 0, c.separator)
	return says
}

func (c *csvSyntax) encode(d *document, n node, v scalar) string {
	if strings.HasPrefix(d.raw(n), `"`) || strings.ContainsAny(v.text, "\"\r\n"+string(rune(c.separator))) {
		return parse.QuoteCell(v.text)
	}
	return v.text
}

// A row cannot gain or lose a column.
func (*csvSyntax) shrink(*document, node, int) []edit            { return nil }
func (*csvSyntax) insert(*document, node, string, scalar) []edit { return nil }
