package propose

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/strhash"
)

func readSet(file string, opts source.Options) *source.Set {
	var set source.Set
	set.Read(opts, file)
	return &set
}

// read adds a file's tables.
func (p *proposer) read(file string, named bool) {
	opts := p.defaults
	set := readSet(file, opts)
	if opts.HeaderRows == 0 && slices.ContainsFunc(set.Errors, func(e source.Problem) bool { return strings.Contains(e.Message, project.Setting("header-rows")) }) {
		set, opts = withTallHeader(file, opts)
	}
	_, whole := set.Hasher()
	if len(set.Inputs) == 0 {
		opts.Keyless = true
		if keyless := readSet(file, opts); len(keyless.Inputs) > 0 {
			set = keyless
		}
	}
	if len(set.Inputs) == 0 {
		if format, _ := source.ParseFormat(filepath.Ext(file)); named || format != source.JSON && format != source.YAML {
			p.tables = append(p.tables, &table{files: []string{file}, unread: true, keys: map[string]bool{}})
		} else if len(set.Errors) > 0 {
			p.notef("Left out %s: %s", p.relative(file), set.Errors[0].Message)
		}
		return
	}
	r := &readings{file: file, opts: opts, set: set, bare: map[string]rowsBySheet{}}
	for _, in := range set.Inputs {
		t := &table{
			files: []string{file}, sheet: in.Sheet, at: in.At, places: map[string]int{}, spelt: map[string]string{}, keys: map[string]bool{},
			named: named, whole: whole, onlySheet: len(set.Inputs) == 1, headerRows: opts.HeaderRows,
		}
		for _, name := range in.Fields {
			t.addField(name)
		}
		t.load(r, in)
		t.single = len(t.rows) == 1 && t.at == "" && (in.Format == source.JSON || in.Format == source.YAML) && !isList(file)
		p.tables = append(p.tables, t)
	}
}

var listStart = regexp.MustCompile(`^\x{FEFF}?(\s|#.*|---)*(\[|-\s)`)

// isList reports whether a JSON or YAML file starts as a list does.
func isList(file string) bool {
	data, _ := parse.ReadFile(file) // it was read before
	return listStart.Match(data)
}

// withTallHeader tries more and more rows for a header that has a row of
// types, until the rows below it fit those types.
func withTallHeader(file string, opts source.Options) (best *source.Set, _ source.Options) {
	chosen := opts
	for opts.HeaderRows = 2; opts.HeaderRows <= 6; opts.HeaderRows++ {
		if set := readSet(file, opts); best == nil || len(set.Errors) < len(best.Errors) {
			best, chosen = set, opts
		}
	}
	return best, chosen
}

// readings holds the rows of one file, so that a workbook is not read again for each sheet.
type readings struct {
	file  string
	opts  source.Options
	set   *source.Set
	named rowsBySheet            // those of set, made on first use
	bare  map[string]rowsBySheet // read without a key, by the text for no value
}

type rowsBySheet map[string][]itemreg.Definition

func rowsOf(set *source.Set) rowsBySheet {
	rows := rowsBySheet{}
	for i := range set.Records {
		r := set.Records[i]
		rows[r.Input.Sheet] = append(rows[r.Input.Sheet], r.Definition())
	}
	return rows
}

// withoutKey returns an input's rows with every column among the fields.
func (r *readings) withoutKey(in *source.Input, null string) []itemreg.Definition {
	if r.bare[null] == nil {
		opts := r.opts
		if opts.Keyless, opts.At = true, in.At; null != "" {
			opts.Null = []string{null}
		}
		for _, in := range r.set.Inputs {
			if in.Sheet != "" {
				opts.Sheets = append(opts.Sheets, in.Sheet)
			}
		}
		r.bare[null] = rowsOf(readSet(r.file, opts))
	}
	return r.bare[null][in.Sheet]
}

// load takes the records of an input, and chooses their key and label.
func (t *table) load(r *readings, in *source.Input) {
	if ownNames := in.Native || in.Key == "" && !r.opts.Keyless; ownNames {
		if r.named == nil {
			r.named = rowsOf(r.set)
		}
		t.rows = r.named[in.Sheet]
	} else {
		t.rows = r.withoutKey(in, "")
		if t.null = t.nullText(); t.null != "" {
			t.rows = r.withoutKey(in, t.null)
		}
		t.key = t.chooseKey(in.Key)
		t.keyless = t.key == ""
		for i := range t.rows {
			t.rows[i].Name = text(t.rows[i].Fields[t.key])
		}
	}
	for _, row := range t.rows {
		if row.Name != "" {
			t.keys[strhash.Fold(row.Name)] = true
		}
	}
	if !in.Native {
		t.chooseLabel()
	}
	t.languages = t.languageColumns()
}
