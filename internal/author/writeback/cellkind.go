package writeback

import (
	"regexp"
	"strings"
	"time"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/syntax/patch"
	"github.com/itemreg/itemreg/schema"
)

// This file gives the cells of a sheet the types that a person would: number, boolean, date or text.

var (
	plainNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?$`)
	localMoment = regexp.MustCompile(`^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,3})?)?)?$`)
	clockTime   = regexp.MustCompile(`^\d+:\d\d:\d\d$`)
)

// neighbour returns a cell that shows the type of a column's cells: the record's own, or else that of [row.neighbourRow].
func (r *row) neighbour(col int) parse.Cell {
	if own := r.cells.Value(col); r.showsType(own) {
		return own
	} else if like := r.neighbourRow(col); like != nil {
		return like.Value(col)
	}
	return parse.Cell{}
}

// neighbourRow returns the record's model, or else the first row, with a value in a column, or nil.
func (r *row) neighbourRow(col int) *patch.Row {
	if r.model > 0 && r.showsType(r.Table.Row(r.model).Value(col)) {
		return r.Table.Row(r.model)
	}
	for n := r.End + 1; n <= min(r.Len(), r.End+rowsSearched); n++ {
		if row := r.Table.Row(n); r.showsType(row.Value(col)) && !isNote(row.Cell(0)) {
			return row
		}
	}
	return nil
}

func (t *table) showsType(c parse.Cell) bool {
	return !c.Blank() && c.Kind != parse.Error && !t.isNull(c.Text)
}

// takesNumbers reports whether a column of a sheet holds its numbers as such, and not as text.
func (r *row) takesNumbers(col int) bool {
	like := r.neighbour(col)
	return like.Kind != parse.Plain || r.plain || !plainNumber.MatchString(like.Text) && !fraction.MatchString(like.Text) ||
		len(like.Text) > 15 // it has more digits than a number keeps
}

// cell returns what holds the text for a value of the type t in a column. Both may be nil.
func (r *row) cell(col int, text string, v any, t *schema.Type) parse.Cell {
	c := parse.Cell{Text: text}
	if r.book == nil || text == "" {
		return c
	}
	like := r.neighbour(col)
	_, isText := v.(string)
	isTime := t != nil && (t.Format == schema.Date || t.Format == schema.DateTime || t.Format == schema.Duration)
	switch {
	case isText && t != nil && !isTime && (t.Base == schema.String || t.Format == schema.Text):
	case plainNumber.MatchString(text):
		if like.Kind == parse.Number || !isText && v != nil && r.takesNumbers(col) {
			c.Kind = parse.Number
		}
	case strings.EqualFold(text, "true") || strings.EqualFold(text, "false"):
		if like.Kind == parse.Bool || like.Blank() && !isText {
			c.Kind = parse.Bool
		}
	case r.plain || like.Kind != parse.String && (!isTime || !like.Blank()):
	case clockTime.MatchString(text):
		c.Kind = parse.String
	case localMoment.MatchString(text):
		c.Kind, c.Text = parse.String, strings.Replace(text, " ", "T", 1)
		if strings.Count(text, ":") == 1 {
			c.Text += ":00"
		}
	}
	return c
}

// putText writes text that is no value of its own, such as a mark or a key, in the type of its neighbours.
func (r *row) putText(col int, text string) { r.put(col, r.cell(col, text, nil, nil)) }

// sheetHabits returns the example and the old text that a sheet's cell is to be spelt by. Its numbers and dates have no spelling.
func (r *row) sheetHabits(col int, v any, t *schema.Type, like, old string) (string, string) {
	switch v.(type) {
	case int64, uint64, float64:
		if r.takesNumbers(col) && !strings.HasSuffix(like, "%") {
			return "", "0"
		}
	case string:
		if t != nil && t.Format == schema.DateTime && like == "" {
			like = time.DateTime // in the project's zone, as a cell has none
		}
	}
	return like, old
}
