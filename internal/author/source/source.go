// Package source reads designers' files as item definitions, and applies them
// to a registry.
//
//	CSV, XLSX ──▶ header, column types ─┐
//	                                    ├─▶ key, labels, fields ─▶ Record ─▶ Set ─▶ Apply ─▶ Tx
//	JSON, JSON Lines, YAML ─▶ records ──┘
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
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/schema"
)

// The places and problems of package parse.
type (
	Place    = parse.Place
	Problem  = parse.Problem
	Problems = parse.Problems
)

// A Format is a kind of file.
type Format string

// The formats. TSV is CSV that is written with tabs.
const (
	CSV       Format = "csv"
	TSV       Format = "tsv"
	JSON      Format = "json"
	JSONLines Format = "jsonl"
	YAML      Format = "yaml"
	XLSX      Format = "xlsx"
)

// ParseFormat returns the format with a name or extension, in any letter case.
func ParseFormat(name string) (Format, error) {
	switch f := Format(strings.ToLower(strings.TrimPrefix(name, "."))); f {
	case CSV, TSV, JSON, JSONLines, YAML, XLSX:
		return f, nil
	case "tab":
		return TSV, nil
	case "jsonc":
		return JSON, nil
	case "ndjson":
		return JSONLines, nil
	case "yml":
		return YAML, nil
	case "xlsm":
		return XLSX, nil
	}
	return "", fmt.Errorf("unknown format %q: use csv, tsv, json, jsonl, yaml or xlsx", name)
}

// A Set is what some files hold. The zero value is empty and ready for use.
// It is not safe for concurrent use.
type Set struct {
	Records  []Record // in the order they were read
	Inputs   []*Input
	Errors   Problems
	Warnings Problems

	headers     []registryHeader
	spellings   map[string]string // of the fields so far, by their lower case
	kinds, tags textWatch
	// unread says that an error kept some records out, so that an item which
	// the set lacks may yet be in the files.
	unread bool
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
	// Fields has the columns, or the keys of the records, in the file's order.
	Fields []string `json:"-"`

	roles   *roles
	locator locator
}

// Place returns the file, and the sheet if there is one.
func (in *Input) Place() Place { return Place{File: in.File, Sheet: in.Sheet} }

// Read adds the records of the files, and what is wrong with them, to the set.
func (s *Set) Read(opts Options, paths ...string) {
	if err := opts.Check(); err != nil {
		s.Errors, s.unread = append(s.Errors, Problem{Message: err.Error()}), true
		return
	}
	r := &reader{set: s, opts: &opts, found: map[string]bool{}, types: map[string]*schema.Type{}, keyless: map[string]int{}}
	inputs, errs := len(s.Inputs), len(s.Errors)
	for _, path := range paths {
		r.file(path)
	}
	r.reportUnfound(s.Inputs[inputs:])
	for _, in := range s.Inputs[inputs:] {
		if in.Records == 0 && len(s.Errors) == errs && len(s.headers) == 0 {
			r.warnf(in.Place(), "has no records")
		}
	}
}

// A reader is one call of [Set.Read].
type reader struct {
	set     *Set
	opts    *Options
	found   map[string]bool         // the fields that the options name and some input has
	types   map[string]*schema.Type // see namedType
	keyless map[string]int          // how many key-less records got each name
	known   *storedFields           // see stored
}

func (r *reader) errorf(at Place, format string, args ...any) {
	r.set.Errors = append(r.set.Errors, parse.Errorf(at, format, args...))
}

// abandon reports an error that keeps records from being read.
func (r *reader) abandon(at Place, err error) {
	r.set.Errors, r.set.unread = append(r.set.Errors, parse.AsProblems(err, at)...), true
}

func (r *reader) warnf(at Place, format string, args ...any) {
	r.set.Warnings = append(r.set.Warnings, parse.Errorf(at, format, args...))
}

func (r *reader) file(path string) {
	open := r.opts.Open
	if open == nil {
		open = parse.ReadFile
	}
	data, err := open(path)
	if err == nil {
		err = r.data(path, data)
	}
	if err != nil {
		r.abandon(Place{File: path}, err)
	}
}

func (r *reader) data(path string, data []byte) error {
	format, _ := ParseFormat(cmp.Or(string(r.opts.Format), filepath.Ext(path)))
	if format == XLSX || format == "" && parse.IsZip(data) {
		return r.workbook(path, data)
	}
	looksUTF8 := r.opts.Encoding != "" && isWideUTF8(data)
	text, err := parse.Decode(path, data, parse.TextOptions{Encoding: r.opts.Encoding, Setting: r.opts.setting("encoding")})
	if err != nil {
		return err
	}
	if looksUTF8 && text != string(bytes.TrimPrefix(data, []byte("\uFEFF"))) {
		r.warnf(Place{File: path}, "was read as %s, but looks like UTF-8: if its text is garbled, leave out %s", r.opts.Encoding, r.opts.setting("encoding"))
	} else {
		r.warnOfGarbling(path, text)
	}
	if strings.TrimSpace(text) == "" {
		return parse.Errorf(Place{File: path}, "the file is empty")
	}
	in := &Input{File: path, Format: cmp.Or(format, sniff(text))}
	if in.Format == YAML {
		r.warnOfColours(path, text)
	}
	if in.Format != CSV && in.Format != TSV {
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
	return r.table(in, h)
}

func isWideUTF8(data []byte) bool {
	return slices.ContainsFunc(data, func(b byte) bool { return b >= 0x80 }) && bytes.Equal(data, bytes.ToValidUTF8(data, nil))
}

// sniff tells the format of text that has no telling extension.
func sniff(text string) Format {
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case line == "" || strings.HasPrefix(line, "# "):
		case line[0] == '[' || line[0] == '{':
			return JSON
		case line == "---" || strings.HasPrefix(line, "- ") || strings.HasSuffix(line, ":"):
			return YAML
		default:
			return CSV
		}
	}
	return CSV
}

// reportUnfound refuses an option that names a field which none of the inputs has.
func (r *reader) reportUnfound(inputs []*Input) {
	var fields []string
	for _, in := range inputs {
		fields = append(fields, in.Fields...)
	}
	if len(fields) == 0 {
		return
	}
	for _, named := range r.opts.namedFields() {
		if !r.found[named.field] {
			p := parse.Errorf(inputs[0].Place(), "%s names the field %q, which no record has; they have %s",
				r.opts.setting(named.setting), named.field, listOf(inputs[0].Fields))
			p.Suggestion = suggest.Nearest(named.field, fields)
			r.set.Errors = append(r.set.Errors, p)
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
