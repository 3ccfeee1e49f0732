// Package source reads designers' files as item definitions, and applies them
// to a registry.
//
//	CSV, XLSX ──▶ header, column types ─┐
//	                                    ├─▶ key, labels, fields ─▶ Record ─▶ File ─▶ Set ─▶ Apply ─▶ Tx
//	JSON, YAML, TOML, XML ─▶ records ───┘
//
// A record whose keys are those of an item (name, kind, parent, template, tags,
// labels, fields) is native. Any other is mapped: [Options] says which of its
// fields are the key, the label and so on, and the rest become the item's fields.
//
// Reading never stops at the first fault. A [Set] gathers the records, errors
// and warnings of any number of files:
//
//	var set source.Set
//	set.Read(source.Options{At: "Body", Key: "AegisName"}, "equip.yml", "usable.yml")
//	set.Read(source.Options{Kind: "loot", Keyless: true}, "loot.xlsx")
//	for _, r := range set.Records { use(r.Definition(), r.PlaceOf("recipe[0].item")) }
//
// With a schema, a cell is converted to its field's type. One that cannot be
// stays text, for the commit to refuse, so that such errors have one source.
//
// Package parse has the layer below: decoded text, rows of cells and trees of
// values, all with their places. Package export writes what this one reads.
package source

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
)

// The places and problems of package parse.
type (
	Place    = parse.Place
	Problem  = parse.Problem
	Problems = parse.Problems
)

// A Set is what some files hold. The zero value is empty and ready for use.
// It is not safe for concurrent use.
type Set struct {
	Records  []*Record // in the order they were read; shared with their files until [Set.Detach]
	Inputs   []*Input
	Errors   Problems
	Warnings Problems
	// Choices has values for [Options.At], from documents that have records in several places.
	Choices []string
	// Sections has the lists and maps at the top of those documents whose records were looked for further in.
	Sections []string

	headers   []registryHeader
	spellings map[[2]string]string // the first spelling of each word, by what it is and its folded form
	misspelt  map[[2]string]bool   // the other spellings that have had a warning
	index     *nameIndex           // nil until the records are deduplicated
	// unread says that an error kept some records out, so that an item which
	// the set lacks may yet be in the files.
	unread       bool
	parentsSplit bool
}

// An Input is one text file or one sheet that was read.
type Input struct {
	File    string `json:"file"`
	Sheet   string `json:"sheet,omitempty"`
	Format  Format `json:"format"`
	At      string `json:"at,omitempty"`  // where in a document the records were found
	Key     string `json:"key,omitempty"` // the field that gave the names, if one did
	Guessed bool   `json:"-"`             // Key was not given
	Native  bool   `json:"native,omitempty"`
	Records int    `json:"records"`
	// Lang is the language that the header of a PO file gives, as it is written.
	Lang string `json:"-"`
	// Layer is [Options.Layer].
	Layer string `json:"-"`
	// Fields has the columns, or the keys of the records, in the file's order.
	Fields []string `json:"-"`
	// Comments has the headings of the columns that were skipped for their #.
	Comments []string `json:"-"`
	// KeyParts are those of a composite key, which Key has joined. KeyChoices are the fields that may be a record's key.
	KeyParts, KeyChoices []string `json:"-"`
	// KeyPaths are the fields that hold the KeyParts, and KeyPrefix is what stands before those in a name.
	KeyPaths  []value.Path `json:"-"`
	KeyPrefix string       `json:"-"`
	// Single says that its record is the one item of a kind, and named after that.
	Single bool `json:"-"`
	// Conditions are the columns or keys that the setting "where" reads and that are no fields unless the schema declares them.
	Conditions []string `json:"-"`
	// KeyRow is the row of a transposed table that has the keys, or else the first value. It is 0 for any other input.
	KeyRow int `json:"-"`
	// Formulas says that it is a sheet with formulas.
	Formulas bool `json:"-"`

	roles     *roles
	locator   func() locator
	keyColumn string // in a sheet, such as "B"
}

// Place returns the file, and the sheet if there is one.
func (in *Input) Place() Place { return Place{File: in.File, Sheet: in.Sheet} }

func (r *reader) errorf(at Place, format string, args ...any) {
	r.out.Errors = append(r.out.Errors, parse.Errorf(at, format, args...))
}

// abandon reports an error that keeps records from being read.
func (r *reader) abandon(at Place, err error) {
	r.out.Errors, r.out.Unread = append(r.out.Errors, parse.AsProblems(err, at)...), true
}

func (r *reader) warnf(at Place, format string, args ...any) {
	r.out.Warnings = append(r.out.Warnings, parse.Errorf(at, format, args...))
}

func (r *reader) data(path string, data []byte) error {
	if r.opts.IsPO(path) {
		return r.po(path, data)
	}
	format, unknown := ParseFormat(cmp.Or(string(r.opts.Format), filepath.Ext(path)))
	if errors.Is(unknown, ErrLua) || bytes.HasPrefix(data, []byte(LuaMark)) {
		return parse.Errorf(Place{File: path}, "%v", ErrLua)
	}
	if format == XLSX || format == "" && parse.IsZip(data) {
		return r.workbook(path)
	}
	encoding := cmp.Or(r.opts.Encoding, parse.XMLEncoding(data))
	looksUTF8 := encoding != "" && isWideUTF8(data)
	text, err := parse.Decode(path, data, parse.TextOptions{Encoding: encoding, Setting: r.opts.setting("encoding")})
	if err != nil {
		return err
	}
	if looksUTF8 && text != string(bytes.TrimPrefix(data, []byte("\uFEFF"))) {
		r.warnf(Place{File: path}, "was read as %s, but looks like UTF-8: if its text is garbled, leave out %s",
			encoding, cmp.Or(onlyIf(r.opts.Encoding != "", r.opts.setting("encoding")), "the encoding in its first line"))
	} else {
		r.warnOfGarbling(path, text)
	}
	if strings.TrimSpace(text) == "" {
		return parse.Errorf(Place{File: path}, "the file is empty")
	}
	in := &Input{File: path, Layer: r.opts.Layer, Format: cmp.Or(format, sniff(text))}
	if in.Format == YAML {
		r.warnOfColours(path, text)
	}
	if !in.Format.IsTable() {
		r.warnOfDialect(path, text)
		return r.document(in, text)
	}
	separator := r.opts.separator()
	if separator == 0 && in.Format == TSV && strings.Contains(text, "\t") {
		separator = '\t'
	}
	t, err := parse.CSV(path, text, separator)
	if err != nil {
		return err
	}
	h, err := r.header(t)
	if err != nil {
		return err
	}
	if h != nil && h.names.Cell(0).Text != unrealKey {
		r.warnOfDialect(path, text)
	}
	return r.table(in, h)
}

func isWideUTF8(data []byte) bool {
	return slices.ContainsFunc(data, func(b byte) bool { return b >= 0x80 }) && bytes.Equal(data, bytes.ToValidUTF8(data, nil))
}

// reportUnfound refuses an option that names a field which none of the inputs has.
func (s *Set) reportUnfound(opts *Options, inputs []*Input, found map[string]bool) {
	var fields []string
	for _, in := range inputs {
		fields = append(fields, in.Fields...)
	}
	if len(fields) == 0 {
		return
	}
	for _, named := range opts.namedFields() {
		// Layers share their settings with the base, and each has only some of its fields.
		if near := suggest.Nearest(named.field, fields); opts.Layer != "" && !found[named.field] && near != "" && named.setting != "ignore" {
			p := parse.Errorf(inputs[0].Place(), "%s names the field %q, which no record has", opts.setting(named.setting), named.field)
			p.Suggestion = near
			s.Warnings = append(s.Warnings, p)
		} else if opts.Layer == "" && !found[named.field] {
			p := parse.Errorf(inputs[0].Place(), "%s names the field %q, which no record has; they have %s",
				opts.setting(named.setting), named.field, listOf(inputs[0].Fields))
			p.Suggestion = suggest.Nearest(named.field, fields)
			s.Errors = append(s.Errors, p)
		}
	}
	for _, op := range relative.Ops() {
		if word := opts.Changes[op]; word != "" && findName(fields, word) == "" && suggest.Nearest(word, fields) != "" {
			p := parse.Errorf(inputs[0].Place(), "%s names the key %q, which no record has", opts.setting("change"), word)
			p.Suggestion = suggest.Nearest(word, fields)
			s.Warnings = append(s.Warnings, p)
		}
	}
	for _, name := range opts.whereFields() {
		if !found[foundByWhere(name)] {
			p := parse.Errorf(inputs[0].Place(), "%s reads the field %q, which no record has: if it is text, put it in quotes", opts.setting("where"), name)
			p.Suggestion = suggest.Nearest(name, fields)
			s.Errors = append(s.Errors, p)
		}
	}
	for _, p := range opts.Columns {
		if !found[foundPattern(p)] && (opts.Layer == "" || suggest.Nearest(p.heading.text, fields) != "") {
			unused := parse.Errorf(inputs[0].Place(), "%s has %q, which matches no heading", opts.setting("column"), p.heading.text)
			unused.Suggestion = suggest.Nearest(p.heading.text, fields)
			s.Warnings = append(s.Warnings, unused)
		}
	}
}

// listOf joins names for a message, or the first of many.
func listOf(names []string) string {
	const most = 12
	quoted := make([]string, 0, most)
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, parse.Quote(name))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(names)-most)
	}
	return cmp.Or(strings.Join(quoted, ", "), "none")
}
