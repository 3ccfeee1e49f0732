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

// A Heading is what the top of a CSV file says.
type Heading struct {
	Parsed   *parse.Table // all of the file
	Row, End int          // the numbers of the row of names and of the header's last row
	Marked   bool         // its rows start with ##
	Columns  []Column
	Keys     []int  // the columns that give the names
	Top      *Level // nil if no column is continued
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
	r := newReader(&opts, nil)
	h, err := r.header(t)
	if h == nil {
		return nil, cmp.Or[error](err, parse.Errorf(in.Place(), "the table is empty"))
	}
	heading := &Heading{Parsed: h.table, Marked: h.marked, Top: r.levels(h), Keys: h.keyColumns(in), Row: h.names.Number, End: max(h.end, h.names.Number+opts.HeaderRows-1)}
	for _, col := range h.columns {
		path, _ := col.path()
		if col.op != "" {
			path = path[1:]
		}
		heading.Columns = append(heading.Columns, Column{col.name, path, col.op, col.typ, col.rowType, col.typ == jsonType, col.spanned, col.separators})
	}
	return heading, nil
}

// ListSeparator returns what separates the elements of the list in a cell, or "" if nothing does.
func ListSeparator(text string) string {
	if i := slices.IndexFunc(listSeparators, func(s string) bool { return strings.Contains(text, s) }); i >= 0 {
		return listSeparators[i]
	}
	return ""
}
