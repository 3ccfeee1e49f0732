package source

import (
	"path"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// An Outline is how a table is arranged, for whoever matches its rows without making records of them.
type Outline struct {
	Parsed   *parse.Table // transposed, if the table is read so
	Row, End int          // the numbers of the row of names and of the header's last row, or 0
	Names    []string     // of the columns; "" for one that is not read
	Keys     []int        // the columns that give the names, if it has them
	Guessed  bool         // the options do not name the key
	// Own is nil unless a record can have several rows. It then has the columns with one value for each record.
	Own []int
}

// Outline finds the header and the key of a table as reading it would. It takes
// any table: what cannot be found is left out.
func (o Options) Outline(t *parse.Table) Outline {
	r := newReader(&o, nil)
	h, _ := r.header(t)
	if h == nil {
		return Outline{Parsed: t}
	}
	out := Outline{Parsed: h.table, Row: h.names.Number, End: h.end}
	for _, col := range h.columns {
		out.Names = append(out.Names, col.name)
	}
	if in := (&Input{Fields: h.columnNames()}); o.chooseKey(in, Place{}, nil) == nil {
		out.Keys, out.Guessed = h.keyColumns(in), in.Guessed
	}
	if top := r.levels(h); top != nil {
		out.Own = slices.DeleteFunc(top.Own, func(col int) bool { return out.Names[col] == "" || findName(o.Ignore, out.Names[col]) != "" })
	}
	return out
}

// IsComment reports whether a row of a table is plainly a remark.
func IsComment(row parse.Row) bool { return isComment(row) }

// NamesSheet reports whether [Options.Sheets] has a sheet's name, or a pattern that matches it.
func (o *Options) NamesSheet(name string) bool {
	return slices.ContainsFunc(o.Sheets, func(want string) bool {
		like, _ := path.Match(strings.ToLower(want), strings.ToLower(name))
		return like || strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(want))
	})
}

// CSV reads the text of a file of some format as a table.
func (o *Options) CSV(file, text string, format Format) (*parse.Table, error) {
	separator := o.separator()
	if separator == 0 && format == TSV && strings.Contains(text, "\t") {
		separator = '\t'
	}
	return parse.CSV(file, text, separator)
}
