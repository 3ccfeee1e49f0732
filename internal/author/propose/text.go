package propose

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
)

// A writer lays out YAML with comments.
type writer struct{ strings.Builder }

func (w *writer) line(depth int, text string) {
	w.WriteString(strings.Repeat("  ", depth) + text + "\n")
}

// key writes a key of a list's entry, unless its value is "".
func (w *writer) key(name, text string) {
	if text != "" {
		w.line(2, name+": "+quote(text))
	}
}

var plain = regexp.MustCompile(`^[\pL_$][\pL\pM\pN_$./*<>(), -]*$`)

// quote returns text as a YAML scalar, for use outside [] and {}.
func quote(text string) string {
	if plain.MatchString(text) && !strings.HasSuffix(text, " ") && parse.YAMLKind(text) == parse.String {
		return text
	}
	return strconv.Quote(text)
}

// quoteInside is quote for use inside [] and {}.
func quoteInside(text string) string {
	if strings.Contains(text, ",") {
		return strconv.Quote(text)
	}
	return quote(text)
}

func list(texts []string) string {
	if len(texts) == 1 {
		return quote(texts[0])
	}
	return inBrackets(texts)
}

func inBrackets(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quoteInside(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// text returns the project file.
func (p *proposer) text(withSchema bool) string {
	// The schema comes last, but decides which sources need ref_by.
	var w, schema writer
	withSchema = withSchema && len(p.kinds) > 0 && !slices.ContainsFunc(p.tables, func(t *table) bool { return t.whole || t.copies })
	if withSchema {
		schema.line(0, "")
		p.schema(&schema)
	}
	for _, j := range p.joins {
		if j.byNumber {
			p.reachByNumber(j.target)
		}
	}
	w.line(0, "# Proposed from the data by 'itemreg init'. Check the guesses, then run 'itemreg build'.")
	for _, note := range p.notes {
		w.line(0, "# "+value.Printable(note))
	}
	if o := p.defaults; o.Encoding != "" || o.Decimal != "" || o.HeaderStart > 0 || o.HeaderRows > 0 {
		w.line(0, "\ndefaults:")
		for _, pair := range [][2]string{{"encoding", o.Encoding}, {"decimal", o.Decimal}} {
			if pair[1] != "" {
				w.line(1, pair[0]+": "+quote(pair[1]))
			}
		}
		if o.HeaderStart > 0 {
			w.line(1, fmt.Sprint("header_start: ", o.HeaderStart))
		}
		if o.HeaderRows > 0 {
			w.line(1, fmt.Sprint("header_rows: ", o.HeaderRows))
		}
	}
	if p.hasMoments && withSchema {
		w.line(0, "\n# time_zone: Europe/Berlin # of times that are written without an offset; UTC by default")
	}
	w.line(0, "\nsources:")
	for _, t := range p.tables {
		p.source(&w, t)
	}
	for _, section := range []string{"translations", "tags"} {
		started := false
		for _, j := range p.joins {
			if j.isTags != (section == "tags") {
				continue
			}
			if !started {
				started = true
				w.line(0, "\n"+section+":")
			}
			p.join(&w, j)
		}
	}
	p.writeLayers(&w)
	return w.String() + schema.String()
}

// files returns the table's files, as a pattern if one takes just those.
func (p *proposer) files(t *table) []string {
	var names []string
	for _, file := range t.files {
		names = append(names, p.relative(file))
	}
	if len(names) > 2 {
		dir, ext := filepath.Dir(t.files[0]), filepath.Ext(t.files[0])
		if p.filesLike(dir, ext) == len(names) && !strings.ContainsAny(p.relative(dir), "*?[") {
			return []string{path.Join(p.relative(dir), "*"+ext)}
		}
	}
	return names
}

// filesLike counts the data files right in a folder that have an extension, or returns 0 if it cannot.
func (p *proposer) filesLike(dir, ext string) int {
	if p.fileCounts[dir] == nil {
		p.fileCounts[dir] = map[string]int{}
		all, err := project.DataFiles(dir)
		for _, file := range all {
			if err == nil && filepath.Dir(file) == dir && p.relative(file) != p.relative(p.path) {
				p.fileCounts[dir][strings.ToLower(filepath.Ext(file))]++
			}
		}
	}
	return p.fileCounts[dir][strings.ToLower(ext)]
}

// table starts a list's entry with where the records are.
func (p *proposer) table(w *writer, t *table) {
	w.line(1, "- files: "+list(p.files(t)))
	for _, setting := range p.settings(t) {
		w.line(2, setting)
	}
}

// settings returns the settings that say where a table is and how it is written,
// as lines or as members of a map in braces.
func (p *proposer) settings(t *table) (lines []string) {
	o := &t.opts
	for _, pair := range [][2]string{{"sheets", t.sheet}, {"at", o.At}, {"dialect", o.Dialect}, {"date_order", string(o.DateOrder)}} {
		if pair[1] != "" {
			lines = append(lines, pair[0]+": "+quoteInside(pair[1]))
		}
	}
	if o.Decimal != p.defaults.Decimal {
		lines = append(lines, "decimal: "+strconv.Quote(o.Decimal))
	}
	if o.HeaderStart > p.defaults.HeaderStart {
		lines = append(lines, fmt.Sprint("header_start: ", o.HeaderStart))
	}
	if o.HeaderRows > p.defaults.HeaderRows {
		lines = append(lines, fmt.Sprint("header_rows: ", o.HeaderRows))
	}
	if len(o.Null) > 0 {
		lines = append(lines, "null: "+list(o.Null))
	}
	return lines
}

// layout returns the settings that say which cells make a record, which only a source has.
func (t *table) layout() (lines []string) {
	if t.opts.Transpose {
		lines = append(lines, "transpose: true")
	}
	if len(t.opts.Continues) > 0 {
		lines = append(lines, "continues: "+inBrackets(t.opts.Continues))
	}
	if len(t.columns) > 0 {
		lines = append(lines, "columns:")
	}
	for _, c := range t.columns {
		lines = append(lines, "  "+quote(c.heading)+": "+quote(c.path))
	}
	if len(t.opts.Tags) > 0 {
		lines = append(lines, "tags: "+list(t.opts.Tags))
	}
	return lines
}

func (p *proposer) source(w *writer, t *table) {
	p.table(w, t)
	for _, setting := range t.layout() {
		w.line(2, setting)
	}
	if t.keyParts != nil {
		w.line(2, "key: "+inBrackets(t.keyParts))
	} else if t.keyless {
		w.line(2, "keyless: true")
	}
	if t.secondKey != "" {
		w.line(2, "key: {first_of: "+inBrackets([]string{t.key, t.secondKey})+"}")
	} else {
		w.key("key", t.key)
	}
	if t.templateHas != "" {
		w.line(2, "template_field: {has: "+quoteInside(t.templateHas)+"}")
	}
	if t.copies {
		t.writeCopies(w)
	}
	w.key("label", t.label)
	w.key("lang", t.lang)
	if len(t.rows) > 0 && !t.ownKinds && !t.whole {
		w.key("kind", t.kind)
	}
	w.key("prefix", t.prefix)
	w.key("ref_by", t.refBy)
	if len(t.ignore) > 0 {
		w.line(2, "ignore: "+list(t.ignore))
	}
	if _, filled := t.column(t.key); filled > len(t.keys) {
		w.line(2, "# on_duplicate: first # some keys repeat; better to mend the data")
	}
}

func (p *proposer) join(w *writer, j join) {
	p.table(w, j.table)
	w.key("item", j.item)
	if t := j.target; t != nil && !t.ownKinds && (t.prefix != "" || t.refBy != "") {
		w.key("kind", t.kind)
	}
	w.key("lang", j.lang)
	w.key("field", j.field)
	w.key("field_column", j.fieldColumn)
	if j.languages != nil {
		var pairs []string
		for _, column := range slices.Sorted(maps.Keys(j.languages)) {
			pairs = append(pairs, quoteInside(column)+": "+j.languages[column])
		}
		w.line(2, "languages: {"+strings.Join(pairs, ", ")+"}")
	}
	p.lookup(w, "language", j.language)
	if j.isTags {
		p.lookup(w, "tag", j.value)
	} else {
		p.lookup(w, "text", j.value)
	}
}

func (p *proposer) lookup(w *writer, key string, l lookup) {
	if l.in == nil {
		w.key(key, l.column)
		return
	}
	settings := strings.Join(append([]string{""}, p.settings(l.in)...), ", ")
	w.line(2, fmt.Sprintf("%s: {column: %s, files: %s%s, from: %s, to: %s}", key,
		quoteInside(l.column), quoteInside(p.relative(l.in.files[0])), settings, quoteInside(l.in.field("id")), quoteInside(l.in.key)))
}
