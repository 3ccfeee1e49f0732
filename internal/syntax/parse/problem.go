// Package parse turns the files that people write into rows and trees in which
// everything knows its place and its bytes. It knows nothing about items.
//
//	bytes ─ ReadText ▶ text ┬─ CSV ───────────────────▶ Table ─▶ Row ─▶ Cell
//	bytes ─ Workbook ───────│─────────────────────────▶ Table
//	                        └─ JSON, YAML, TOML, XML ─▶ Node ─▶ Value, JSON
//
// Errors are a [Problem] or a list of them, [Problems]. Strings that come out
// may share memory with the text that went in.
package parse

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Limits on one source file.
const (
	MaxSize            = 1 << 30   // bytes, also unzipped or with YAML aliases expanded
	MaxAliasGrowth     = 100       // times the size of the file
	freeCopies         = 256 << 20 // bytes that sharing and merging may add to a workbook, however small it is
	maxTagsPerByte     = 50        // of a workbook, in any one of its parts
	maxTextTagsPerByte = 10        // in its shared strings, which are all kept
	freeTags           = 4 << 20   // that a part may have, however small the workbook is
	// MaxDepth leaves room above a value of 64 levels for its record and the
	// lists and maps that hold the record.
	MaxDepth = 64 + 16
)

// A Place is a file, a line in it or a cell.
type Place struct {
	File  string `json:"file,omitempty"`
	Sheet string `json:"sheet,omitempty"`
	Line  int    `json:"line,omitempty"` // from 1; in a workbook, the row
	Cell  string `json:"cell,omitempty"` // such as "B6", in workbooks and CSV
}

// String gives "items.csv:3" for text and "items.xlsx:Weapons!B6" for a workbook.
func (p Place) String() string {
	switch {
	case p.Sheet != "" && p.Cell != "":
		return p.File + ":" + p.Sheet + "!" + p.Cell
	case p.Sheet != "" && p.Line > 0:
		return p.File + ":" + p.Sheet + "!" + CellName(0, p.Line)
	case p.Sheet != "":
		return p.File + ":" + p.Sheet
	case p.Line > 0:
		return p.File + ":" + strconv.Itoa(p.Line)
	}
	return p.File
}

// ColumnName gives a spreadsheet's name for a column: "A" for 0.
func ColumnName(col int) string {
	if col < 26 {
		return string(rune('A' + col))
	}
	return ColumnName(col/26-1) + ColumnName(col%26)
}

// CellName gives "B6" for column 1 of row 6.
func CellName(col, row int) string { return ColumnName(col) + strconv.Itoa(row) }

// A Problem is one error or warning about a place.
type Problem struct {
	Place
	Item       string `json:"item,omitempty"`
	Path       string `json:"path,omitempty"`
	Message    string `json:"message"`
	Suggestion string `json:"suggestion,omitempty"` // the nearest valid value
}

// Errorf makes a Problem at a place.
func Errorf(at Place, format string, args ...any) Problem {
	return Problem{Place: at, Message: fmt.Sprintf(format, args...)}
}

func (p Problem) Error() string { return p.String() }

// String returns the problem as one line, its place first.
func (p Problem) String() string {
	var b strings.Builder
	if at := p.Place.String(); at != "" {
		b.WriteString(at + ": ")
	}
	if p.Sheet == "" && p.Cell != "" {
		b.WriteString("cell " + p.Cell + ": ")
	}
	for _, part := range []string{p.Item, strings.TrimPrefix(p.Path, "$")} {
		if part != "" {
			b.WriteString(printable(part) + ": ")
		}
	}
	b.WriteString(p.Message)
	if p.Suggestion != "" {
		fmt.Fprintf(&b, " (did you mean %q?)", p.Suggestion)
	}
	return b.String()
}

// printable keeps a name from breaking the line or driving the terminal.
func printable(s string) string {
	if len(s) > 200 || strings.ContainsFunc(s, func(r rune) bool { return !strconv.IsGraphic(r) }) {
		return Quote(s)
	}
	return s
}

// Quote quotes a user's text for a message, and shortens it if it is long.
func Quote(s string) string {
	const most = 80
	if utf8.RuneCountInString(s) > most {
		return fmt.Sprintf("%.*q...", most, s)
	}
	return strconv.Quote(s)
}

// Problems is all that is wrong with some input, one problem a line.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.Error()
	}
	return strings.Join(lines, "\n")
}

// Err returns ps as an error, or nil if it is empty.
func (ps Problems) Err() error {
	if len(ps) == 0 {
		return nil
	}
	return ps
}

// AsProblems returns the problems in err. Any other error becomes one problem at the given place.
func AsProblems(err error, at Place) Problems {
	if err == nil {
		return nil
	}
	if list, ok := errors.AsType[Problems](err); ok {
		return list
	}
	if one, ok := errors.AsType[Problem](err); ok {
		return Problems{one}
	}
	return Problems{{Place: at, Message: err.Error()}}
}
