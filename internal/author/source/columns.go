package source

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A ColumnPattern gives the columns whose headings match a pattern their paths, as
// "Reward{n}ID" and "rewards[{n}].item" make "rewards[2].item" of "Reward2ID".
type ColumnPattern struct {
	heading, path template
	continued     []string // the lists that its path marks with []
}

// A template is text with placeholders for numbers.
type template struct {
	text    string
	names   []string // of the placeholders; a second {n} is another than the first
	pattern *regexp.Regexp
}

var placeholder = regexp.MustCompile(`\{[A-Za-z]\w*\}`)

func newTemplate(text string) template {
	t, seen := template{text: text}, map[string]int{}
	for _, name := range placeholder.FindAllString(text, -1) {
		seen[name]++
		t.names = append(t.names, name+strconv.Itoa(seen[name]))
	}
	literals := placeholder.Split(strings.ToValidUTF8(text, "\uFFFD"), -1)
	for i := range literals {
		literals[i] = regexp.QuoteMeta(literals[i])
	}
	t.pattern = regexp.MustCompile(`(?i)^` + strings.Join(literals, `0*(\d{1,9})`) + `$`)
	return t
}

// into returns the other template with the numbers that text has in the places of this one's placeholders.
func (t template) into(other template, text string) (string, bool) {
	numbers := t.pattern.FindStringSubmatch(text)
	ok, next := numbers != nil, 0
	if !ok {
		return "", false
	}
	return placeholder.ReplaceAllStringFunc(other.text, func(string) string {
		i := slices.Index(t.names, other.names[next])
		next, ok = next+1, ok && i >= 0
		return numbers[i+1]
	}), ok
}

// NewColumnPattern reads one entry of the setting "columns".
func NewColumnPattern(heading, path string) (ColumnPattern, error) {
	heading, path = strings.TrimSpace(heading), strings.TrimSpace(path)
	if heading == "" || path == "" {
		return ColumnPattern{}, errors.New(`give a column's heading and its path, as in "Reward{n}ID" and "rewards[{n}].item"`)
	}
	p := ColumnPattern{heading: newTemplate(heading), path: newTemplate(strings.ReplaceAll(path, "[]", ""))}
	for _, name := range p.path.names {
		if !slices.Contains(p.heading.names, name) {
			return p, fmt.Errorf("the path %q has a %s that the heading %q lacks", path, strings.TrimRight(name, "0123456789"), heading)
		}
	}
	if _, err := value.ParsePath(placeholder.ReplaceAllString(p.path.text, "0")); err != nil {
		return p, fmt.Errorf("%q is not a field path: write it like rewards[{n}].item", path)
	}
	for parts := strings.Split(placeholder.ReplaceAllString(path, "0"), "[]"); len(parts) > 1; parts = parts[:len(parts)-1] {
		p.continued = append(p.continued, strings.Join(parts[:len(parts)-1], ""))
	}
	return p, nil
}

// match returns the index of the pattern for a heading, or -1, and the name that it gives.
// A heading that is spelt out goes before those with placeholders.
func (o *Options) match(heading string) (index int, name string) {
	index, name = -1, heading
	for i, p := range o.Columns {
		if p.heading.text == heading {
			return i, p.path.text
		}
		if index >= 0 && (len(p.heading.names) > 0 || len(o.Columns[index].heading.names) == 0) {
			continue
		}
		if path, ok := p.heading.into(p.path, heading); ok {
			index, name = i, path
		}
	}
	return index, name
}

// NameOf returns the name that a column or key with a heading is read under.
func (o *Options) NameOf(heading string) string {
	_, name := o.match(heading)
	return name
}

// HeadingOf is the reverse of [Options.NameOf], for a new column or key.
func (o *Options) HeadingOf(name string) string {
	for _, p := range o.Columns {
		if heading, ok := p.path.into(p.heading, name); ok && strings.EqualFold(o.NameOf(heading), name) {
			return heading
		}
	}
	return name
}

// find is [findName] for a setting, which may call a column by its heading or by its name.
func (o *Options) find(names []string, want string) string {
	if name := findName(names, want); name != "" || len(o.Columns) == 0 || want == "" {
		return name
	}
	want = o.NameOf(want)
	for _, name := range names {
		if strings.EqualFold(o.NameOf(name), want) {
			return name
		}
	}
	return ""
}

// foundPattern is the key in findings.Found of a pattern that some heading has matched.
func foundPattern(p ColumnPattern) string { return "\x00" + p.heading.text }

// shapeColumns applies the settings that name columns and continue them.
func (r *reader) shapeColumns(h *header) {
	h.continued = append(h.continued, r.opts.Continues...)
	givenBy := map[string]int{}
	for i := range h.columns {
		col := &h.columns[i]
		col.verbatim = r.opts.Translations
		if col.comment && r.opts.namesKey(col.heading) {
			col.comment = false
			col.name, col.typ = cutType(col.heading)
		}
		if !col.comment {
			col.heading = col.name
		}
		n, name := r.opts.match(col.heading)
		if n < 0 && col.op != "" {
			n, name = r.opts.match(col.field)
			name = ChangeHeading(col.op, name)
		}
		if n < 0 {
			if list, inner, ok := strings.Cut(col.name, "[]."); ok && findName(h.continued, list) != "" {
				col.name = list + "." + strings.ReplaceAll(inner, "[]", "")
				col.field, col.op = r.opts.cutChange(col.name)
			}
			continue
		}
		p := r.opts.Columns[n]
		col.name, col.comment, col.typ = name, false, cmp.Or(r.namedType(name), col.typ)
		col.field, col.op = r.opts.cutChange(name)
		r.out.Found[foundPattern(p)], h.continued = true, append(h.continued, p.continued...)
		// A number that the path leaves out makes a run of columns, as one merged name does.
		col.spanned = col.spanned || givenBy[name] == n+1 && len(p.path.names) < len(p.heading.names)
		givenBy[name] = n + 1
	}
	r.givePlainTextsTheirLanguage(h)
}

// renameKeys returns the names that the options give the keys of a document's records.
func (r *reader) renameKeys(keys []string, place func(key string) Place) (map[string]string, error) {
	var renamed map[string]string
	for _, key := range keys {
		n, name := r.opts.match(key)
		if n < 0 {
			continue
		}
		if path, _ := columnPath(name); len(path) > 1 && !strings.EqualFold(strings.TrimSuffix(path[0].Key, "s"), "label") || r.opts.Columns[n].continued != nil {
			return nil, parse.Errorf(place(key), "%s gives %q the path %s, but outside a table it can only give a key another name", r.opts.setting("column"), key, name)
		}
		if renamed == nil {
			renamed = map[string]string{}
		}
		renamed[key], r.out.Found[foundPattern(r.opts.Columns[n])] = name, true
	}
	return renamed, nil
}

// fieldName returns the field that a name such as "price" or "fields.kind" stands for.
func fieldName(name string) string {
	path, _ := columnPath(name)
	return path[0].Key
}

// KeyOf returns the key under which the records of a document have a field.
func (in *Input) KeyOf(field string, o *Options) string {
	if len(o.Columns) == 0 {
		return field
	}
	for _, key := range in.Fields {
		if name, ok := in.roles.Renamed[key]; ok && strings.EqualFold(fieldName(name), field) {
			return key
		}
	}
	if exact := value.JoinKey("fields", field); o.HeadingOf(exact) != exact {
		return o.HeadingOf(exact)
	}
	return o.HeadingOf(field)
}

// FieldOf returns the path and the type of what a column or key with a name holds, in an
// item whose fields have the type t. Both types may be nil.
func (o *Options) FieldOf(name string, t *schema.Type) (value.Path, *schema.Type) {
	path, _ := columnPath(o.NameOf(name))
	return pathIn(t, path)
}

// pathIn returns a path as the type t, which may be nil, spells it, and the type that it leads to.
func pathIn(t *schema.Type, path value.Path) (value.Path, *schema.Type) {
	var c converter
	path = slices.Clone(path)
	for i, step := range path {
		if step.Index >= 0 {
			t = elemOf(t)
		} else {
			path[i].Key, t = c.member(t, step.Key)
		}
	}
	return path, t
}
