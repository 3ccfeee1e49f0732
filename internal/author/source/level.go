package source

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A Level is a list or map whose entries stand one below the other. The outermost
// level of a table has no path, and its entries are the records.
//
//	key    chapters.id  chapters.steps.text
//	intro  1            Wake up              ┐ a chapter ┐ a record
//	                    Find the sword       ┘           │
//	       2            Leave the village                ┘
type Level struct {
	Path  value.Path
	Own   []int // the columns that have one value for each entry
	All   []int // those and the columns of the inner levels
	Inner []*Level
	key   int // the column $key, or -1
}

// The names of the columns that hold the keys and the values of a map.
const (
	keyMember   = "$key"
	valueMember = "$value"
)

// withoutIndexes returns the keys of a path as text that letter case does not change.
func withoutIndexes(path value.Path) string {
	return strings.ToLower(slices.DeleteFunc(slices.Clone(path), func(s value.Step) bool { return s.Index >= 0 }).String())
}

func continuedName(text string) string {
	path, _ := columnPath(strings.ReplaceAll(placeholder.ReplaceAllString(text, "0"), "[]", ""))
	return withoutIndexes(path)
}

// levels returns the outermost level, or nil if no column is continued.
func (r *reader) levels(h *header) *Level {
	if len(h.continued) == 0 {
		return nil
	}
	continued := map[string][]string{}
	for _, text := range h.continued {
		field, _ := r.opts.cutChange(r.opts.NameOf(text))
		name := continuedName(field)
		continued[name] = append(continued[name], text)
	}
	top := &Level{key: -1}
	for i, col := range h.columns {
		l := top
		path, _ := col.path()
		first := min(len(col.op), 1) // after the operation
		for end := first + 1; end <= min(len(path), value.MaxDepth) && col.name != "" && !counts(col.op); end++ {
			texts := continued[withoutIndexes(path[first:end])]
			if texts == nil || path[end-1].Index >= 0 {
				continue
			}
			for _, text := range texts {
				r.out.Found[text] = true
			}
			l.All, l = append(l.All, i), l.enter(path[:end])
		}
		if l.Own, l.All = append(l.Own, i), append(l.All, i); l != top && len(path) == len(l.Path)+1 && path[len(l.Path)].Key == keyMember {
			l.key = i
		}
	}
	if len(top.Inner) == 0 && len(r.opts.Continues) == 0 {
		return nil
	}
	return top
}

// At returns the inner level with a path, or nil.
func (l *Level) At(path value.Path) *Level {
	if i := slices.IndexFunc(l.Inner, func(inner *Level) bool { return slices.Equal(inner.Path, path) }); i >= 0 {
		return l.Inner[i]
	}
	return nil
}

// Add gives the level, or the inner one that it belongs to, a new column with a path.
func (l *Level) Add(col int, path value.Path) {
	l.All = append(l.All, col)
	for end := range path {
		if inner := l.At(path[:end+1]); inner != nil {
			inner.Add(col, path)
			return
		}
	}
	l.Own = append(l.Own, col)
}

func (l *Level) enter(path value.Path) *Level {
	if l.At(path) == nil {
		l.Inner = append(l.Inner, &Level{Path: path, key: -1})
	}
	return l.At(path)
}

// IsMap reports whether the level, whose type t may be nil, is a map and not a list.
func (l *Level) IsMap(t *schema.Type) bool { return l.key >= 0 || t != nil && t.Base == schema.Map }

// KeyColumn returns the column with the keys of a map: $key, or else the first.
func (l *Level) KeyColumn() int {
	if l.key >= 0 {
		return l.key
	}
	return l.All[0]
}

// Split groups rows, numbered from 0, by the entry that they belong to. It leaves out those
// that have nothing for the level. A row goes on with the entry above it if it only adds to inner
// levels: in a map its key is blank or the same, and in a list all its own cells are.
func (l *Level) Split(t *schema.Type, rows int, text func(row, col int) string) (entries [][]int) {
	own := l.Own
	if l.IsMap(t) {
		own = []int{l.KeyColumn()}
	}
	for row := range rows {
		filled := func(col int) bool { return text(row, col) != "" }
		if !slices.ContainsFunc(l.All, filled) {
			continue
		}
		last := len(entries) - 1
		adds := slices.ContainsFunc(l.Inner, func(inner *Level) bool { return l.IsMap(t) || slices.ContainsFunc(inner.All, filled) })
		if last >= 0 && adds && !slices.ContainsFunc(own, func(col int) bool { return filled(col) && text(row, col) != text(entries[last][0], col) }) {
			entries[last] = append(entries[last], row)
		} else {
			entries = append(entries, []int{row})
		}
	}
	return entries
}

// HoldsSeveral reports whether a cell of a continued list's only column is a list of entries,
// and not one entry. t is the list's type, which may be nil.
// A cell such as 1,000 is one number, unless the options or the header say that commas are for lists.
func (o *Options) HoldsSeveral(text string, t *schema.Type, col Column) bool {
	switch elem := elemOf(t); {
	case elem != nil && elem.Base == schema.List:
		return false
	case col.Type != nil && col.Type.Base == schema.List, elem != nil && strings.HasPrefix(text, "[") && json.Valid([]byte(text)):
		return true
	case isGroupedInteger(text, elem):
		return o.ListSeparator == "," || len(col.Separators) > 0 || col.RowType != nil && col.RowType.Base == schema.List
	case elem != nil && slices.Contains([]schema.Base{schema.Int, schema.Uint, schema.Enum, schema.Bool}, elem.Base):
		return ListSeparator(text) != ""
	}
	return false
}

// MapEntry says how the columns of one entry of a map of type t, which may be nil, make its key and
// value. members are their names. It returns the index of the key, which is $key or else the first;
// whether that is a field of the value as well; and the index of the one that is the whole value, or -1.
func MapEntry(members []string, t *schema.Type) (key int, isField bool, whole int) {
	var elem *schema.Type
	if t != nil {
		elem = t.Elem
	}
	key, whole = max(slices.Index(members, keyMember), 0), slices.Index(members, valueMember)
	if whole == key {
		whole = -1
	}
	if whole < 0 && len(members) == 2 && !untyped(elem) && elem.Base != schema.Record {
		whole = 1 - key
	}
	return key, whole < 0 && members[key] != keyMember && (untyped(elem) || declaredField(elem, members[key]) != nil), whole
}
