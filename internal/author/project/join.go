package project

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
)

// langFromFile, as a table's language, stands for each file's name: "de" for lang/de.json.
const langFromFile = "$file"

// A join is a table whose rows add translations or tags to the items that they name.
type join struct {
	table
	kind        string // of those items, if given
	skipUnknown bool
	tags        bool
	value       column          // the translation or the tag
	language    column          // of each row
	lang        string          // of all rows
	languages   map[string]Slot // of each column, with any field as a table would call it
	field       string          // of all rows, or "" for the label
	fieldColumn string          // names that of each row
	useFuzzy    bool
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
	if _, v := c.row.Field(c.column); v != nil {
		return c.row.PlaceOf(value.JoinKey("", c.column))
	} else if word, lang, _ := strings.Cut(c.column, "."); isLabelWord(word) {
		return c.row.PlaceOfPart("labels." + cmp.Or(lang, "en"))
	}
	if path, err := value.ParsePath(c.column); err == nil && len(path) > 1 {
		return c.row.PlaceOf(c.column)
	}
	return c.row.PlaceOf(value.JoinKey("", c.column))
}

func isLabelWord(word string) bool {
	return strings.EqualFold(word, "label") || strings.EqualFold(word, "labels")
}

// A joiner applies the rows of one join.
type joiner struct {
	*Checkout
	*join
	kinds    []string
	lookups  map[*lookup]map[string]string // a nil map could not be read
	checked  map[string]bool               // whether a text is a language
	fields   map[[2]string]textField       // see fieldOf
	opened   map[openField]any             // see open
	previous struct {
		text string
		item *source.Record
	}
}

// readJoin reads the rows of a join and its lookups.
func (c *Checkout) readJoin(j *join) (*joiner, *source.Set) {
	r := &joiner{Checkout: c, join: j, lookups: map[*lookup]map[string]string{}, checked: map[string]bool{}}
	r.fields, r.opened = map[[2]string]textField{}, map[openField]any{}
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

// byInput yields the inputs of a set, each with its records.
func byInput(set *source.Set) iter.Seq2[*source.Input, []*source.Record] {
	return func(yield func(*source.Input, []*source.Record) bool) {
		rest := set.Records
		for _, in := range set.Inputs {
			n := 0
			for n < len(rest) && rest[n].Input == in {
				n++
			}
			if !yield(in, rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

func (c *Checkout) join(j *join) {
	r, set := c.readJoin(j)
	c.joined.pending = slices.Grow(c.joined.pending, 2*len(set.Records))
	for in, records := range byInput(set) {
		if len(records) == 0 {
			continue
		} else if t := r.describe(in, records); t != nil {
			for row := range r.rowsOf(t) {
				r.apply(t, &row)
			}
		}
	}
	r.closeFields()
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

// isFlat reports whether the files are documents that map each item straight to its translations.
func (j *join) isFlat() bool {
	format := j.format()
	return j.lang != "" && j.value.name == "" && j.Options.Key == "" && j.fieldColumn == "" && (format == source.JSON || format == source.YAML || format == source.TOML)
}

// format returns that of the files as far as the project file tells it, or "".
func (j *join) format() source.Format {
	format, _ := source.ParseFormat(filepath.Ext(j.patterns[0].text))
	return cmp.Or(j.Options.Format, format)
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

// rowsOf yields the rows of a table that name an item, and reports the others.
func (r *joiner) rowsOf(t *Joined) iter.Seq[JoinedRow] {
	return func(yield func(JoinedRow) bool) {
		for _, rec := range t.Records {
			if t.Flat && !r.flatRows(t, rec, yield) {
				return
			} else if t.Flat {
				continue
			}
			if row := r.row(t, rec); row.Item != nil && !yield(row) {
				return
			}
		}
	}
}

// row reads what a row has beside the translations in its columns.
func (r *joiner) row(t *Joined, rec *source.Record) JoinedRow {
	row, said := JoinedRow{Record: rec, Key: rec.Name}, true
	if t.single {
		row.text, said = r.lookUp(column{t.Columns[0].Name, r.value.lookup}, rec)
	}
	isPO := t.Input.Format == source.PO
	if isPO {
		row.Source, row.Fuzzy = cell{rec, source.POSource}.text(), cell{rec, source.POFuzzy}.text() == "true"
		if row.Fuzzy && !r.useFuzzy {
			row.text = ""
		}
	}
	switch {
	case isPO && row.text == "": // it gives nothing, so it may outlive its item
		row.Item = r.names.find(rec.Name, r.kinds).record
	case t.single:
		row.Item = r.item(rec.Name, func() source.Place { return rec.PlaceOfPart("name") })
	default:
		row.Item = r.item(rec.Name, rec.Place)
	}
	if t.FieldColumn != "" {
		row.slot.Field = r.spelt(cell{rec, t.FieldColumn}.text())
	}
	if t.LangColumn != "" && said {
		errs := len(r.Errors)
		if row.slot.Lang, said = r.lookUp(r.language, rec); said && !r.isLanguage(row.slot.Lang) {
			r.Errors, said = append(r.Errors, parse.Errorf(cell{rec, t.LangColumn}.place(), "%s", notLanguage(row.slot.Lang))), false
		}
		if row.text == "" {
			r.Errors = r.Errors[:errs]
		}
	}
	if !said {
		row.text = ""
	}
	return row
}

func (r *joiner) isLanguage(tag string) bool {
	if _, seen := r.checked[tag]; !seen {
		r.checked[tag] = isLanguage(tag)
	}
	return r.checked[tag]
}

// flatRows yields a row for each text of a document that maps items to their translations.
func (r *joiner) flatRows(t *Joined, rec *source.Record, yield func(JoinedRow) bool) bool {
	items := rec.Fields()
	for _, key := range slices.Sorted(maps.Keys(items)) {
		row := JoinedRow{Record: rec, Key: key, slot: Slot{Field: r.field}}
		texts, nested := items[key].(map[string]any)
		isField := func(word string) bool { return isLabelWord(word) || r.fieldOf("", r.spelt(word)).path != nil }
		if nested = nested && r.field == "" && (len(texts) == 0 || slices.ContainsFunc(slices.Collect(maps.Keys(texts)), isField)); !nested {
			texts = map[string]any{"": items[key]}
		}
		for _, row.Member = range slices.Sorted(maps.Keys(texts)) {
			v := texts[row.Member]
			if row.text = scalarText(v); nested {
				row.slot.Field = r.spelt(row.Member)
			}
			if row.text == "" && v != nil && v != "" {
				r.Errors = append(r.Errors, parse.Errorf(row.flatCell().place(), "expected the %s of %q, not %s: if these are records, name their field with `text:`",
					source.FieldWord(row.slot.Field), key, value.Describe(v)))
			} else if row.Item = r.item(key, cell{rec, key}.place); row.Item == nil {
				break
			} else if !yield(row) {
				return false
			}
		}
	}
	return true
}

func (row *JoinedRow) flatCell() cell {
	if row.Member == "" {
		return cell{row.Record, row.Key}
	}
	return cell{row.Record, value.JoinKey(value.JoinKey("", row.Key), row.Member)}
}

// apply gives an item what a row has for it.
func (r *joiner) apply(t *Joined, row *JoinedRow) {
	for _, col := range t.Columns {
		text, from := t.Text(row, col), col.cell(row.Record)
		if t.Flat {
			from = row.flatCell()
		}
		switch slot := t.Slot(row, col); {
		case text == "" || col.isLabel:
		case t.Tags:
			r.addTags(row.Item, text, from)
		case slot.Field == "":
			r.addLabel(row.Item, slot.Lang, text, from)
		default:
			r.addText(t, row.Item, slot, text, from)
		}
	}
	if t.ownLabels {
		for lang, text := range row.Record.Labels {
			r.addLabel(row.Item, lang, text, cell{row.Record, "label." + lang})
		}
	}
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
		r.joined.add(joinedPart{record: item, slot: Slot{Lang: lang}}, from)
	} else if old != text {
		first, _ := r.PlaceOfLabel(item, lang)
		r.Errors = append(r.Errors, source.Problem{Place: from.place(), Item: item.Name,
			Message: fmt.Sprintf("the label in %s is %s here and %s at %s: remove one", lang, parse.Quote(text), parse.Quote(old), first)})
	}
}

func (r *joiner) addTags(item *source.Record, text string, from cell) {
	item = r.joinedRecord(item, from.row)
	separators := cmp.Or(r.Options.ListSeparator, "|;,")
	for tag := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune(separators, c) }) {
		if tag = strings.TrimSpace(tag); item != nil && tag != "" && !slices.Contains(item.Tags(), tag) {
			item.AddTag(tag)
			r.joined.add(joinedPart{record: item, tag: tag}, from)
		}
	}
}
