package propose

import (
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
)

// This file finds the tables in which a record is not simply a row, or a field not simply a column.

// transpose adopts that setting if the second column, its heading too, holds the types of the first.
func (t *table) transpose() bool {
	plain := t
	if t.opts.HeaderStart+t.opts.HeaderRows > 0 {
		plain = &table{}
		plain.adopt(t.try(func(o *source.Options) { o.HeaderStart, o.HeaderRows = 1, 1 }))
	}
	if len(plain.fields) < 3 || t.in.KeyRow > 0 || !source.IsTypeName(plain.fields[1]) && !strings.Contains(plain.fields[1], "<") {
		return false
	}
	if types, filled := plain.column(plain.fields[1]); 2*filled <= len(plain.rows) || share(types, source.IsTypeName) <= 0.5 {
		return false
	}
	opts := t.opts
	opts.Transpose, opts.Open = true, func(string) ([]byte, error) { return t.content.Data, nil }
	guess := source.GuessHeaders(opts, t.content.Path)[t.sheet]
	return guess.Rows > 1 && t.adopt(t.try(func(o *source.Options) { o.Transpose, o.HeaderStart, o.HeaderRows = true, guess.Start, guess.Rows }))
}

// A columnPattern is an entry of the setting "columns".
type columnPattern struct{ heading, path string }

// tryColumns is like try, and adds patterns to the settings.
func (t *table) tryColumns(patterns []columnPattern, more func(*source.Options)) reading {
	return t.try(func(o *source.Options) {
		o.Columns = slices.Clone(o.Columns)
		for _, p := range patterns {
			if parsed, err := source.NewColumnPattern(p.heading, p.path); err == nil {
				o.Columns = append(o.Columns, parsed)
			}
		}
		more(o)
	})
}

// numbered matches a heading such as Reward2ID, drop_1 or Stage1Item2Num.
var numbered = regexp.MustCompile(`^(\pL[\pL_ ]*\pL)[_ ]?(\d\d?)(?:[_ ]?(\pL[\pL_ ]*\pL)[_ ]?(\d\d?))?(?:[_ ]?(\pL[\pL_ ]*))?$`)

// A numberedColumn is the parts of such a heading.
type numberedColumn struct {
	heading, outer, inner, member string
	n, m                          int
}

// gatherNumbered makes lists of the runs of columns whose headings differ only by a number.
func (t *table) gatherNumbered() {
	runs := map[string][]numberedColumn{}
	for _, heading := range t.fields {
		if parts := numbered.FindStringSubmatch(heading); parts != nil {
			c := numberedColumn{heading: heading, outer: parts[1], inner: parts[3], member: parts[5]}
			c.n, _ = strconv.Atoi(parts[2])
			c.m, _ = strconv.Atoi(parts[4]) // 0 if there is none
			runs[c.outer] = append(runs[c.outer], c)
		}
	}
	var patterns []columnPattern
	for _, outer := range slices.Sorted(maps.Keys(runs)) {
		if !t.isRun(runs[outer]) {
			continue
		}
		for _, c := range runs[outer] {
			if p := c.pattern(); !slices.Contains(patterns, p) {
				patterns = append(patterns, p)
			}
		}
	}
	if len(patterns) > 0 && t.adopt(t.tryColumns(patterns, func(*source.Options) {})) {
		t.columns = patterns
	}
}

func (c numberedColumn) pattern() columnPattern {
	p, placeholders := columnPattern{path: plural(c.outer) + "[{n}]"}, []string{"{n}", "{m}"}
	p.heading = digits.ReplaceAllStringFunc(c.heading, func(string) (placeholder string) {
		placeholder, placeholders = placeholders[0], placeholders[1:]
		return placeholder
	})
	if c.inner != "" {
		p.path += "." + plural(c.inner) + "[{m}]"
	}
	if c.member != "" {
		p.path += "." + c.member
	}
	return p
}

// isRun reports whether columns are plainly the entries of one list: they are numbered
// from the start, are alike in type, and each row fills them from the first on.
func (t *table) isRun(run []numberedColumn) bool {
	name, first := strings.ToLower(plural(run[0].outer)), run[0].n
	if first > 1 || t.field(strings.Join(words(name), "")) != "" && name != strings.ToLower(run[0].outer) || slices.Contains(t.fields, plural(run[0].outer)) ||
		name != "tags" && (source.HasRole(name) || source.HasRole(run[0].outer) || name == "ids") {
		return false
	}
	entries, types := map[int][]string{}, map[string]*shape{}
	for _, c := range run {
		path := c.pattern().path
		if types[path] == nil && c.n != first || c.n > first+len(entries) || c.n < first || (c.member+c.inner == "") != (run[0].member+run[0].inner == "") {
			return false
		}
		entries[c.n], types[path] = append(entries[c.n], c.heading), cmp.Or(types[path], &shape{})
		for _, row := range t.rows {
			types[path].add(row.Fields[c.heading], "")
		}
	}
	for _, s := range types {
		if s.values > 0 && s.scalar() == "" {
			return false
		}
	}
	for _, row := range t.rows {
		has := func(n int) bool {
			return slices.ContainsFunc(entries[n], func(heading string) bool { return row.Fields[heading] != nil })
		}
		for n := first + 1; n < first+len(entries); n++ {
			if has(n) && !has(n-1) {
				return false
			}
		}
	}
	return len(entries) > 1
}

// continueRows adopts a key, and lists that go on below, if rows whose key is blank or
// repeats the one above plainly add to the record above them.
func (t *table) continueRows(key string) bool {
	varies, blank, later := map[string]bool{}, 0, 0
	seen := map[string]bool{}
	var first map[string]any
	for _, row := range t.rows {
		switch name := text(row.Fields[key]); {
		case name == "" && first == nil, seen[name] && name != text(first[key]):
			return false
		case name != "" && !seen[name]:
			first, seen[name] = row.Fields, true
			continue
		case name == "":
			blank++
		}
		later++
		for field, v := range row.Fields {
			varies[field] = varies[field] || field != key && (text(row.Fields[key]) == "" && first[field] == nil || !reflect.DeepEqual(v, first[field]))
		}
	}
	if 10*later < len(t.rows) || blank > 0 && blank < later {
		return false
	}
	var lists, plain []string
	own := 0
	for _, heading := range t.fields {
		name := t.opts.NameOf(heading)
		field, _, nested := strings.Cut(strings.ReplaceAll(name, "[", "."), ".")
		switch goesOn := varies[field] || blank > 0 && t.isFilledBelow(key, field); {
		case heading == key:
		case !goesOn:
			own++
		case nested && !slices.Contains(lists, field):
			lists = append(lists, field)
		case !nested:
			plain = append(plain, heading)
		}
	}
	patterns, stem := entryColumns(plain)
	// A repeated key may as well be part of a composite one, and a single blank one a slip.
	isPlain := blank > 1 || blank == 1 && own > 0 || len(plain) == 0 || own > 0 && stem != ""
	if len(plain) == 1 {
		lists = append(lists, plain[0])
	} else if len(plain) > 1 {
		lists = append(lists, plural(cmp.Or(stem, "entry")))
	}
	if len(lists) == 0 || !isPlain || !t.adopt(t.tryColumns(patterns, func(o *source.Options) { o.Key, o.Continues = key, lists })) {
		return false
	}
	t.columns = append(t.columns, patterns...)
	return true
}

// isFilledBelow reports whether a row without a key has a field.
func (t *table) isFilledBelow(key, field string) bool {
	for _, row := range t.rows {
		if row.Fields[key] == nil && row.Fields[field] != nil {
			return true
		}
	}
	return false
}

// firstWord matches the start of a heading such as PropID or drop_count.
var firstWord = regexp.MustCompile(`^(\pL\p{Ll}+)(?:[_ ](\pL.*)|(\p{Lu}.*))$`)

// entryColumns makes several columns the fields of a list's entries. stem is the word that they all start with, or "".
func entryColumns(headings []string) (patterns []columnPattern, stem string) {
	if len(headings) < 2 {
		return nil, ""
	}
	for _, heading := range headings {
		parts := firstWord.FindStringSubmatch(heading)
		if parts == nil || stem != "" && parts[1] != stem {
			patterns, stem = nil, ""
			break
		}
		stem = parts[1]
		patterns = append(patterns, columnPattern{heading, plural(stem) + "." + parts[2] + parts[3]})
	}
	for _, heading := range headings[len(patterns):] {
		patterns = append(patterns, columnPattern{heading, plural("entry") + "." + heading})
	}
	return patterns, stem
}
