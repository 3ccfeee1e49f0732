package source

import (
	"cmp"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// Parts names the columns, or the keys, that give an input's items their parts,
// for whoever writes to it. A name is "" where there is none.
type Parts struct {
	Kind, Parent, Template string
	Tags                   []string
	Labels                 []LabelPart
}

// A LabelPart holds the label in Lang or, in a document, a map of labels.
type LabelPart struct{ Name, Lang string }

// Parts returns the parts of the input, which was read with opts. A part that
// the options name is there even if only other files have it.
func (in *Input) Parts(opts Options) Parts {
	ro := in.roles
	p := Parts{Kind: cmp.Or(ro.Kind, opts.KindField), Parent: cmp.Or(ro.Parent, opts.Parent), Template: cmp.Or(ro.Template, opts.TemplateField), Tags: ro.Tags}
	if len(p.Tags) == 0 {
		p.Tags = opts.Tags
	}
	for _, l := range ro.Labels {
		p.Labels = append(p.Labels, LabelPart{l.Name, cmp.Or(l.Lang, opts.lang())})
	}
	if opts.Label != "" && opts.find(in.Fields, opts.Label) == "" {
		p.Labels = append(p.Labels, LabelPart{opts.Label, opts.lang()})
	}
	return p
}

// IsField reports whether a column or key holds a field of an item whose fields have the type t.
func (in *Input) IsField(name string, t *schema.Type) bool { return in.roles.isField(name, t) }

// A Heading is what the top of a CSV file or a sheet says.
type Heading struct {
	Parsed   *parse.Table // all of it
	Row, End int          // the numbers of the row of names and of the header's last row
	Marked   bool         // its rows start with ##
	// Types and Captions are the numbers of the header's rows of those, or 0. If Stacked, each type stands on a line below its name.
	Types, Captions int
	Stacked         bool
	Columns         []Column
	Keys            []int  // the columns that give the names
	Top             *Level // nil if no column is continued
}

// A Column is one column of a [Heading].
type Column struct {
	Name string     // without its type; "" if it is not read
	Path value.Path // of the field that it holds or changes, if there is one
	Op   string     // the operation whose operands it holds, or ""; see [Options.IsTags]
	// Type is from its name or the options and overrules the schema. RowType is from a row of types and does not.
	Type, RowType *schema.Type
	JSON          bool // its cells are JSON
	Spanned       bool // it goes on from the column before, under one name
	// Separators are those that the header declares, from the outermost value inwards.
	Separators []string
}

// Heading reads the header of a CSV input again, from its text and its options.
func (in *Input) Heading(text string, opts Options) (*Heading, error) {
	separator := opts.separator()
	if separator == 0 && in.Format == TSV && strings.Contains(text, "\t") {
		separator = '\t'
	}
	t, err := parse.CSV(in.File, text, separator)
	if err != nil {
		return nil, err
	}
	return in.HeadingOf(t, opts)
}

// HeadingOf is [Input.Heading] for an input whose cells have been read.
func (in *Input) HeadingOf(t *parse.Table, opts Options) (*Heading, error) {
	r := newReader(&opts, nil)
	h, err := r.header(t)
	if h == nil {
		return nil, cmp.Or[error](err, parse.Errorf(in.Place(), "the table is empty"))
	}
	heading := &Heading{Parsed: h.table, Marked: h.marked, Top: r.levels(h), Keys: h.keyColumns(in), Row: h.names.Number, End: max(h.end, h.names.Number+opts.HeaderRows-1)}
	heading.Types, heading.Captions, heading.Stacked = h.types, h.captions(heading.End), h.stacked
	for _, col := range h.columns {
		path, _ := col.path()
		if col.op != "" {
			path = path[1:]
		}
		heading.Columns = append(heading.Columns, Column{col.name, path, col.op, col.typ, col.rowType, col.typ == jsonType, col.spanned, col.separators})
	}
	return heading, nil
}

// captions returns the number of the row that describes the columns to people, in a header that ends with some row, or 0.
func (h *header) captions(end int) (number int) {
	for row := range h.table.Rows() {
		mark := strings.ToLower(row.Cell(0).Text)
		switch {
		case row.Number > end:
			return number
		case row.Number <= h.names.Number || row.Number == h.types || 2*filled(row) <= filled(h.names):
		case !h.marked && !continues(row, h.names):
			number = row.Number // the last, since tabtoy has options before it
		case h.marked && slices.Contains([]string{"##", "##comment", "##desc"}, mark):
			return row.Number
		}
	}
	return number
}

// ListSeparator returns what separates the elements of the list in a cell, or "" if nothing does.
func ListSeparator(text string) string {
	if i := slices.IndexFunc(listSeparators, func(s string) bool { return strings.Contains(text, s) }); i >= 0 {
		return listSeparators[i]
	}
	return ""
}
