package project

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/language"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
)

// langFromFile, as a table's language, stands for each file's name: "de" for lang/de.json.
const langFromFile = "$file"

// A join is a table whose rows add labels or tags to the items that they name.
type join struct {
	table
	kind        string // of those items, if given
	skipUnknown bool
	tags        bool
	value       column            // the label or the tag
	language    column            // of each row
	lang        string            // of all rows
	languages   map[string]string // of each column
}

// A column of a join may hold keys of a further table, which has the real values.
type column struct {
	name   string
	lookup *lookup
}

type lookup struct {
	table
	to string
}

// A joinedPart is a tag, or the language of a label, that a join gave a record.
type joinedPart struct {
	record *source.Record
	text   string
	tag    bool
}

// A joinLog says which cell gave each joined part. Few builds ask, so it is indexed only then.
type joinLog struct {
	mu      sync.Mutex
	pending []joinedFrom
	index   map[joinedPart]cell
}

type joinedFrom struct {
	joinedPart
	from cell
}

func (l *joinLog) add(part joinedPart, from cell) {
	l.pending = append(l.pending, joinedFrom{part, from})
}

func (l *joinLog) find(part joinedPart) (cell, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.index == nil {
		l.index = make(map[joinedPart]cell, len(l.pending))
	}
	for _, e := range l.pending {
		l.index[e.joinedPart] = e.from
	}
	l.pending = nil
	from, ok := l.index[part]
	return from, ok
}

// A cell is one value of a row of a join or a lookup.
type cell struct {
	row    *source.Record
	column string
}

// text also reads the columns that a reader takes for a part of an item, as it does "label".
func (c cell) text() string {
	name, v := c.row.Field(c.column)
	if v == nil && strings.ContainsAny(name, ".[") {
		if path, err := value.ParsePath(name); err == nil {
			v, _ = path.Get(c.row.Fields())
		}
	}
	if v != nil {
		return scalarText(v)
	}
	switch lower := strings.ToLower(c.column); {
	case strings.EqualFold(c.column, c.row.Input.Key):
		return c.row.Name
	case lower == "label" || lower == "labels":
		v, _ = c.row.Label("en")
	case lower == "tags":
		return strings.Join(c.row.Tags(), "|")
	case lower == "kind":
		return c.row.Kind
	}
	return scalarText(v)
}

func (c cell) place() source.Place {
	if strings.EqualFold(c.column, "label") {
		return c.row.PlaceOfPart("labels.en")
	}
	if path, err := value.ParsePath(c.column); err == nil && len(path) > 1 && c.row.Input.Key != "" {
		return c.row.PlaceOf(c.column)
	}
	return c.row.PlaceOf(value.JoinKey("", c.column))
}

func isLanguage(tag string) bool {
	_, err := language.Parse(tag)
	return err == nil
}

// ColumnLanguage returns the language that a column's name plainly stands for,
// such as "pt-BR" for pt_BR, or "". Many a word of three letters is some
// language's code, so those don't count.
func ColumnLanguage(name string) string {
	tag := strings.ReplaceAll(name, "_", "-")
	if base, _, _ := strings.Cut(tag, "-"); len(base) != 2 || !isLanguage(tag) {
		return ""
	}
	return strings.ToLower(tag[:2]) + tag[2:]
}

func notLanguage(tag string) string {
	return fmt.Sprintf("%s is not a language tag such as en, ja or pt-BR", parse.Quote(tag))
}

// A joiner applies the rows of one join.
type joiner struct {
	*Checkout
	*join
	kinds    []string
	lookups  map[*lookup]map[string]string // a nil map could not be read
	checked  map[string]bool               // whether a text is a language
	previous struct {
		text string
		item *source.Record
	}
}

// readJoin reads the rows of a join and its lookups.
func (c *Checkout) readJoin(j *join) (*joiner, *source.Set) {
	r := &joiner{Checkout: c, join: j, lookups: map[*lookup]map[string]string{}, checked: map[string]bool{}}
	if j.kind != "" {
		r.kinds = []string{j.kind}
	}
	for _, col := range []column{j.language, j.value} {
		if col.lookup != nil {
			r.lookups[col.lookup] = c.readLookup(col.lookup)
		}
	}
	return r, c.readRows(&j.table)
}

func (c *Checkout) join(j *join) {
	r, set := c.readJoin(j)
	c.joined.pending = slices.Grow(c.joined.pending, 2*len(set.Records))
	var apply func(row *source.Record)
	for i := range set.Records {
		row := set.Records[i]
		if i == 0 || row.Input != set.Records[i-1].Input {
			apply = r.plan(row.Input)
		}
		if apply != nil {
			apply(row)
		}
	}
}

// readRows gathers a table that holds no items. The project file has no word for its having no key.
func (c *Checkout) readRows(t *table) *source.Set {
	var set source.Set
	c.add(&set, t)
	for i := range set.Errors {
		set.Errors[i].Message = strings.TrimSuffix(set.Errors[i].Message, ", or use "+Setting("keyless"))
	}
	c.absorb(&set)
	return &set
}

// isFlat reports whether the files are documents that map each item straight to its label.
func (j *join) isFlat() bool {
	format, _ := source.ParseFormat(filepath.Ext(j.patterns[0].text))
	format = cmp.Or(j.Options.Format, format)
	return j.lang != "" && j.value.name == "" && j.Options.Key == "" && (format == source.JSON || format == source.YAML || format == source.TOML)
}

// hasColumn reports an error if the input lacks the column.
func (c *Checkout) hasColumn(in *source.Input, name string) bool {
	first, _, _ := strings.Cut(name, ".")
	if slices.ContainsFunc(in.Fields, func(f string) bool { return strings.EqualFold(f, name) || strings.EqualFold(f, first) }) {
		return true
	}
	p := parse.Errorf(in.Place(), "there is no column %q among %s", name, strings.Join(in.Fields, ", "))
	p.Suggestion = suggest.Nearest(name, in.Fields)
	c.Errors = append(c.Errors, p)
	return false
}

func (c *Checkout) readLookup(l *lookup) map[string]string {
	errs := len(c.Errors)
	set := c.readRows(&l.table)
	for _, in := range set.Inputs {
		c.hasColumn(in, l.to)
	}
	if len(c.Errors) > errs {
		return nil
	}
	values, rows := map[string]string{}, map[string]*source.Record{}
	for i := range set.Records {
		row := set.Records[i]
		if first := rows[row.Name]; first != nil {
			c.Errors = append(c.Errors, parse.Errorf(row.Place(), "duplicate key %q (first at %s): change or remove one", row.Name, first.Place()))
			continue
		}
		rows[row.Name], values[row.Name] = row, cell{row, l.to}.text()
	}
	return values
}

// plan returns what to do with each row of an input, or nil after an error.
func (r *joiner) plan(in *source.Input) func(row *source.Record) {
	lang := r.lang
	if lang == langFromFile {
		if lang = strings.TrimSuffix(filepath.Base(in.File), filepath.Ext(in.File)); !isLanguage(lang) {
			r.Errors = append(r.Errors, parse.Errorf(in.Place(), "the file's name gives its language, but %s", notLanguage(lang)))
			return nil
		}
	}
	others := r.otherColumns(in)
	text := r.value
	switch {
	case r.isFlat():
		return func(row *source.Record) { r.flatRow(row, lang) }
	case lang != "" && text.name == "" && len(others) == 1:
		text.name = others[0]
	case lang != "" && text.name == "":
		r.Errors = append(r.Errors, parse.Errorf(in.Place(), "say with `text:` which of %s has the label", strings.Join(others, ", ")))
		return nil
	case text.name == "":
		return r.planColumns(in, others)
	}
	if !r.hasColumn(in, text.name) || r.language.name != "" && !r.hasColumn(in, r.language.name) {
		return nil
	}
	return func(row *source.Record) { r.longRow(row, text, lang) }
}

// otherColumns returns those of an input that neither name the item nor are ignored.
func (r *joiner) otherColumns(in *source.Input) []string {
	return slices.DeleteFunc(slices.Clone(in.Fields), func(name string) bool {
		return name == in.Key || slices.ContainsFunc(r.Options.Ignore, func(x string) bool { return strings.EqualFold(x, name) })
	})
}

// planColumns is plan for a table with a column for each language.
func (r *joiner) planColumns(in *source.Input, others []string) func(row *source.Record) {
	languages := r.languages
	for _, name := range slices.Sorted(maps.Keys(languages)) {
		r.hasColumn(in, name)
	}
	if languages == nil {
		languages = map[string]string{}
		for _, name := range others {
			switch word, _, _ := strings.Cut(strings.ToLower(name), "."); {
			case word == "label" || word == "labels":
			case ColumnLanguage(name) != "":
				languages[name] = ColumnLanguage(name)
			default:
				r.Errors = append(r.Errors, parse.Errorf(in.Place(),
					"the column %s: put it in `ignore:`, or give its language as in `languages: {%s: de}`", notLanguage(name), name))
			}
		}
	}
	columns := slices.Sorted(maps.Keys(languages))
	return func(row *source.Record) {
		item := r.item(row.Name, row.Place)
		for _, name := range columns {
			from := cell{row, name}
			r.addLabel(item, languages[name], from.text(), from)
		}
		if r.languages == nil {
			for lang, text := range row.Labels {
				r.addLabel(item, lang, text, cell{row, "label"})
			}
		}
	}
}

func (r *joiner) flatRow(row *source.Record, lang string) {
	fields := row.Fields()
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		from := cell{row, key}
		if text := scalarText(fields[key]); text == "" && fields[key] != nil && fields[key] != "" {
			r.Errors = append(r.Errors, parse.Errorf(from.place(), "expected the label of %q, not %s: if these are records, name their field with `text:`",
				key, value.Describe(fields[key])))
		} else {
			r.addLabel(r.item(key, from.place), lang, text, from)
		}
	}
}

func (r *joiner) longRow(row *source.Record, col column, lang string) {
	item := r.item(row.Name, func() source.Place { return row.PlaceOfPart("name") })
	from := cell{row, col.name}
	text, ok := r.lookUp(col, row)
	if !ok || text == "" {
		return
	}
	if r.tags {
		r.addTags(item, text, from)
		return
	}
	if r.language.name != "" {
		if lang, ok = r.lookUp(r.language, row); !ok {
			return
		}
		if _, seen := r.checked[lang]; !seen {
			r.checked[lang] = isLanguage(lang)
		}
		if !r.checked[lang] {
			r.Errors = append(r.Errors, parse.Errorf(cell{row, r.language.name}.place(), "%s", notLanguage(lang)))
			return
		}
	}
	r.addLabel(item, lang, text, from)
}

func (r *joiner) lookUp(col column, row *source.Record) (text string, ok bool) {
	from := cell{row, col.name}
	key := from.text()
	if col.lookup == nil || key == "" {
		return key, true
	}
	values := r.lookups[col.lookup]
	if text = values[key]; text == "" && values != nil {
		r.Errors = append(r.Errors, parse.Errorf(from.place(), "%s has no %s for the %s %s",
			col.lookup.patterns[0].text, col.lookup.to, col.lookup.Options.Key, parse.Quote(key)))
	}
	return text, text != ""
}

// item returns the record that a row names, or else reports the row and returns nil.
func (r *joiner) item(text string, at func() source.Place) *source.Record {
	if r.previous.item != nil && r.previous.text == text {
		return r.previous.item
	}
	m := r.names.find(text, r.kinds)
	if m.record != nil && m.other == nil {
		r.previous.text, r.previous.item = text, m.record
		return m.record
	}
	if r.unread {
		return nil
	}
	p := source.Problem{Place: at()}
	p.Message, p.Suggestion = r.names.complain(text, r.kinds, m)
	if r.skipUnknown && m.other == nil {
		p.Message = "skipped the row: " + p.Message
		r.Warnings = append(r.Warnings, p)
	} else {
		r.Errors = append(r.Errors, p)
	}
	return nil
}

func (r *joiner) addLabel(item *source.Record, lang, text string, from cell) {
	if item == nil || text == "" {
		return
	} else if item = r.joinedRecord(item, from.row); item == nil {
		return
	}
	old, has := item.Label(lang)
	if !has {
		item.AddLabel(lang, text)
		r.joined.add(joinedPart{record: item, text: lang}, from)
	} else if old != text {
		first, _ := r.PlaceOfLabel(item, lang)
		r.Errors = append(r.Errors, source.Problem{Place: from.place(), Item: item.Name,
			Message: fmt.Sprintf("the label in %s is %s here and %s at %s: remove one", lang, parse.Quote(text), parse.Quote(old), first)})
	}
}

func (r *joiner) addTags(item *source.Record, text string, from cell) {
	if item != nil {
		item = r.joinedRecord(item, from.row)
	}
	separators := cmp.Or(r.Options.ListSeparator, "|;,")
	for tag := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune(separators, c) }) {
		if tag = strings.TrimSpace(tag); item != nil && tag != "" && !slices.Contains(item.Tags(), tag) {
			item.AddTag(tag)
			r.joined.add(joinedPart{record: item, text: tag, tag: true}, from)
		}
	}
}
