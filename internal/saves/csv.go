package saves

import (
	"fmt"
	"strings"
)

// csvSyntax reads a row as an object whose keys are the header's cells. A key
// has no node. encoding/csv would not tell where a cell ends.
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

// rowLength also settles the separator, from the first line that has anything.
func (c *csvSyntax) rowLength(data string, atEOF bool) int {
	at := 0
	if c.header == nil {
		at = len(data) - len(strings.TrimPrefix(data, byteOrderMark))
	}
	if end := strings.IndexAny(data, "\r\n"); c.separator == 0 {
		if end < 0 && !atEOF {
			return 0
		} else if end < 0 {
			end = len(data)
		}
		c.separator = separatorOf(data[at:end])
	}
	for {
		if at, _ = c.cellEnd(data, at); at == len(data) {
			return lineEnd(data, -1, atEOF)
		} else if data[at] == '\r' || data[at] == '\n' {
			return lineEnd(data, at, atEOF)
		}
		at++
	}
}

func separatorOf(line string) byte {
	if len(strings.TrimSpace(line)) == 0 {
		return 0
	}
	if declared, ok := strings.CutPrefix(line, "sep="); ok && len(declared) == 1 {
		return declared[0]
	}
	var counts [256]int
	quoted := false
	for _, c := range []byte(line) {
		if quoted = quoted != (c == '"'); !quoted {
			counts[c]++
		}
	}
	best := byte(',')
	for _, c := range []byte("\t;|") {
		if counts[c] > counts[best] {
			best = c
		}
	}
	return best
}

// cellEnd returns where the cell that starts at i ends, and whether its quotes close.
func (c *csvSyntax) cellEnd(data string, i int) (end int, closed bool) {
	for i < len(data) && data[i] == ' ' {
		i++
	}
	for i < len(data) && data[i] == '"' { // a doubled quote closes and opens again
		n := strings.IndexByte(data[i+1:], '"')
		if n < 0 {
			return len(data), false
		}
		i += n + 2
	}
	for i < len(data) && data[i] != c.separator && data[i] != '\r' && data[i] != '\n' {
		i++
	}
	return i, true
}

func (c *csvSyntax) parse(d *document) error {
	at := 0
	if c.header == nil {
		at = len(d.data) - len(strings.TrimPrefix(d.data, byteOrderMark))
		if strings.HasPrefix(d.data[at:], "sep=") {
			return nil
		}
	}
	row, filled := node{kind: object, start: at, end: len(d.data)}, 0
	c.cells = c.cells[:0]
	for column := 1; ; column++ {
		end, closed := c.cellEnd(d.data, at)
		if !closed {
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

func (*csvSyntax) content(d *document, n node) string {
	raw := d.raw(n)
	if len(raw) >= 2 && raw[0] == '"' && raw[len(raw)-1] == '"' {
		return strings.ReplaceAll(raw[1:len(raw)-1], `""`, `"`)
	}
	return raw
}

func (c *csvSyntax) encode(d *document, n node, v scalar) string {
	if strings.HasPrefix(d.raw(n), `"`) || strings.ContainsAny(v.text, "\"\r\n"+string(rune(c.separator))) {
		return `"` + strings.ReplaceAll(v.text, `"`, `""`) + `"`
	}
	return v.text
}

// A row cannot gain or lose a column.
func (*csvSyntax) shrink(*document, node, int) []edit            { return nil }
func (*csvSyntax) insert(*document, node, string, scalar) []edit { return nil }
