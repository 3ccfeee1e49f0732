package saves

import (
	"bytes"
	"fmt"
	"io"
	"strings"
)

// csvSyntax reads a row as an object whose keys are the header's cells. A key's
// node has no bytes. encoding/csv would not tell where a cell ends.
type csvSyntax struct {
	separator byte
	header    [][]byte
}

func readCSV(r io.Reader, each func(*document) error) error {
	c := &csvSyntax{}
	d := &document{syntax: c, line: 1}
	return d.eachPiece(r, c.rowLength, func(row []byte) error {
		d.data, d.nodes = row, d.nodes[:0]
		if err := c.parse(d); err != nil {
			return err
		}
		err := each(d)
		d.line += lineEnds(row)
		return err
	})
}

// rowLength also settles the separator, from the first line that has anything.
func (c *csvSyntax) rowLength(data []byte, atEOF bool) int {
	at := 0
	if c.header == nil {
		at = len(data) - len(bytes.TrimPrefix(data, []byte(byteOrderMark)))
	}
	if end := bytes.IndexAny(data, "\r\n"); c.separator == 0 {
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

func separatorOf(line []byte) byte {
	if len(bytes.TrimSpace(line)) == 0 {
		return 0
	}
	if declared, ok := bytes.CutPrefix(line, []byte("sep=")); ok && len(declared) == 1 {
		return declared[0]
	}
	var counts [256]int
	quoted := false
	for _, c := range line {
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
func (c *csvSyntax) cellEnd(data []byte, i int) (end int, closed bool) {
	for i < len(data) && data[i] == ' ' {
		i++
	}
	for i < len(data) && data[i] == '"' { // a doubled quote closes and opens again
		n := bytes.IndexByte(data[i+1:], '"')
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
		at = len(d.data) - len(bytes.TrimPrefix(d.data, []byte(byteOrderMark)))
		if bytes.HasPrefix(d.data[at:], []byte("sep=")) {
			return nil
		}
	}
	row, filled := d.open(object, at), 0
	for column := 1; ; column++ {
		end, closed := c.cellEnd(d.data, at)
		if !closed {
			return &syntaxError{d.line, "not valid CSV: a quote is never closed"}
		}
		cell := d.data[at:end]
		start := end - len(bytes.TrimLeft(cell, " \t"))
		cell = bytes.Trim(cell, " \t")
		if bytes.ContainsAny(cell, "\r\n") && cell[len(cell)-1] != '"' {
			return &syntaxError{d.line, "not valid CSV: a quote is closed only inside a cell of a later line"}
		}
		k := null
		if len(cell) > 0 && string(cell) != `""` && string(cell) != `\N` {
			k, filled = text, column
		}
		if c.header == nil || column <= len(c.header) {
			d.close(d.open(text, start), start)
			d.close(d.open(k, start), start+len(cell))
		}
		if at = end + 1; end == len(d.data) || d.data[end] == '\r' || d.data[end] == '\n' {
			break
		}
	}
	d.close(row, len(d.data))
	switch {
	case filled == 0:
		d.nodes = d.nodes[:0]
	case c.header == nil:
		for cell := range d.children(row) {
			c.header = append(c.header, bytes.Clone(c.content(d, cell.value)))
		}
		d.nodes = d.nodes[:0]
	case filled > len(c.header):
		return &syntaxError{d.line, fmt.Sprintf("the row has %d cells, but the header, which must be the first row, has %d", filled, len(c.header))}
	}
	return nil
}

func (c *csvSyntax) content(d *document, i int32) []byte {
	if i%2 == 1 {
		return c.header[i/2]
	}
	raw := d.bytes(i)
	if len(raw) >= 2 && raw[0] == '"' && raw[len(raw)-1] == '"' {
		return bytes.ReplaceAll(raw[1:len(raw)-1], []byte(`""`), []byte(`"`))
	}
	return raw
}

func (c *csvSyntax) encode(d *document, i int32, v scalar) []byte {
	if bytes.HasPrefix(d.bytes(i), []byte(`"`)) || strings.ContainsAny(v.text, "\"\r\n"+string(rune(c.separator))) {
		return []byte(`"` + strings.ReplaceAll(v.text, `"`, `""`) + `"`)
	}
	return []byte(v.text)
}

// A row cannot gain or lose a column.
func (*csvSyntax) remove(*document, int32, []int32) []edit        { return nil }
func (*csvSyntax) insert(*document, int32, string, scalar) []edit { return nil }
