package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/value"
)

// An index's notation, in which the fields are by default the one that has the index's name:
//
//	index = ( "unique" | "group" | "sorted" ) [ "(" choices ")" ]

// An IndexForm says how an [Index] finds items.
type IndexForm string

// The forms that an index can have.
const (
	UniqueIndex IndexForm = "unique" // one item for each key, which every commit checks
	GroupIndex  IndexForm = "group"  // any number of items for each key
	SortedIndex IndexForm = "sorted" // items in the order of one field
)

// TagsPath stands for an item's tags among the fields of an [Index].
const TagsPath = "$tags"

// An Index declares a way to find items by their fields. It holds the items of
// the kind that declares it, and of those that extend that.
type Index struct {
	Name   string
	Kind   string // that declares it, or "" for an index of all items
	Form   IndexForm
	Fields []string // paths such as damage.low, which step through lists, or [TagsPath]
}

// Indexes returns the indexes that hold the kind's items: first those of the kinds that it extends, then its own.
func (k *Kind) Indexes() []*Index {
	if k == nil {
		return nil
	}
	return k.indexes
}

// String returns the index in the schema's notation, such as "unique(item, level)".
func (ix *Index) String() string { return string(ix.Form) + "(" + joinChoices(ix.Fields) + ")" }

// indexes reads the indexes of k, which has its name and fields, and checks that it suits those of base.
func (p *parser) indexes(at place, node any, k, base *Kind) {
	for _, ix := range base.indexes {
		if field := ix.retyped(base, k); field != "" {
			p.failf(at.in("fields").in(field), "the index %s of %s holds this kind's items too, so %s can't have another type here: declare it alike, or move the index to the kinds that agree",
				ix.Name, cmp.Or(ix.Kind, "all items"), field)
		} else {
			k.indexes = append(k.indexes, ix)
		}
	}
	at = at.in("indexes")
	if _, isMap := node.(object); node != nil && !isMap {
		p.failf(at, `expected a name for each index, as in "level: sorted" or "item_level: unique(item, level)"`)
		return
	}
	for _, m := range p.members(at, node) {
		ix, err := readIndex(m, k)
		if err != nil {
			p.fail(at.in(m.key), err)
			continue
		}
		k.indexes, p.version = append(k.indexes, ix), 2
	}
}

func readIndex(m member, k *Kind) (ix *Index, err error) {
	const advice = "use unique, group or sorted, with the fields in parentheses unless the index has the name of its field"
	text, _ := m.value.(string)
	s := scanner{rest: text}
	ix = &Index{Name: m.key, Kind: k.Name, Form: IndexForm(s.word()), Fields: []string{m.key}}
	if forms := []string{string(UniqueIndex), string(GroupIndex), string(SortedIndex)}; ix.Form == "" {
		return nil, errors.New("expected the form of an index: " + advice)
	} else if !slices.Contains(forms, string(ix.Form)) {
		return nil, unknown("form of index", string(ix.Form), forms, advice)
	}
	listed := s.take("(")
	if listed {
		if ix.Fields, err = s.choices(); err != nil {
			return nil, fmt.Errorf("%w: write it like unique(item, level), and in quotes if it stands inside { }", err)
		}
	}
	if s.skipSpace(); s.rest != "" {
		return nil, fmt.Errorf("%w: write it like %s(item)", s.expected("nothing more"), ix.Form)
	}
	for i, text := range ix.Fields {
		switch path, err := value.ParsePath(text); {
		case text == TagsPath, text == "tags" && k.Field(text) == nil:
			ix.Fields[i] = TagsPath
		case k.Field(text) != nil:
			ix.Fields[i] = value.JoinKey("", text)
		case ownPart(k, text) != "":
			return nil, fmt.Errorf("an item's %s is not a field, so it cannot be declared as an index: in Go, index it with index.%s%sWithInfo",
				ownPart(k, text), strings.ToUpper(string(ix.Form[:1])), ix.Form[1:])
		case err != nil:
			ix.Fields[i] = value.JoinKey("", text)
		default:
			ix.Fields[i] = path.String()
		}
	}
	err = ix.check(k)
	if u, ok := errors.AsType[unknownError](err); ok && !listed {
		u.advice = fmt.Sprintf("name the index after its field, or list its fields, as in %s(a, b)", ix.Form)
		err = u
	}
	return ix, err
}

// ownPart returns the part of an item other than its fields that a path starts with, or "".
func ownPart(k *Kind, path string) string {
	first, _, _ := strings.Cut(path, ".")
	part := strings.TrimPrefix(first, "$")
	if k.Field(first) != nil || !slices.Contains([]string{"label", "labels", "name", "hash", "kind", "parent"}, part) {
		return ""
	}
	return strings.TrimSuffix(part, "s")
}

// check returns what keeps the fields of k from being the index's key.
func (ix *Index) check(k *Kind) error {
	switch {
	case ix.Kind == "" && len(k.Fields) == 0:
		return errors.New("an index of all items needs some field that all items share: declare one, or move the index to a kind")
	case ix.Form == SortedIndex && len(ix.Fields) > 1:
		return errors.New("a sorted index has one field: keep one, or use group")
	}
	repeating := ""
	for i, path := range ix.Fields {
		t, many, err := keyAt(k.record, path)
		switch {
		case err != nil:
			return err
		case slices.Contains(ix.Fields[:i], path):
			return fmt.Errorf("%s is listed twice: keep one", path)
		case many && ix.Form != GroupIndex:
			return fmt.Errorf("an item can have many values of %s, and a %s index takes one: use group", path, ix.Form)
		case many && repeating != "":
			return fmt.Errorf("an item can have many values of both %s and %s: give each an index of its own", repeating, path)
		case ix.Form == SortedIndex && (t.Base == Bool || t.Base == Enum || t.Base == Ref):
			return fmt.Errorf("%s is %s, and only numbers, strings, times and durations can be sorted: use group", path, t)
		case ix.Form != SortedIndex && t.Base == Float:
			return fmt.Errorf("%s is %s, which is too inexact to look up: use sorted", path, t)
		case many:
			repeating = path
		}
	}
	return nil
}

// keyAt returns the type of the values that an item has at an index's path, and whether there
// can be many: the entries of lists on the way, or the keys of a map at the end.
func keyAt(t *Type, text string) (key *Type, many bool, err error) {
	if text == TagsPath {
		return &Type{Base: String}, true, nil
	}
	path, _ := value.ParsePath(text) // readIndex spelt it
	for i, step := range path {
		switch above := path[:i]; {
		case step.Index >= 0:
			return nil, false, fmt.Errorf("%s names one entry of a list: leave out [%d], to index every entry", text, step.Index)
		case t.Base != Record:
			return nil, false, fmt.Errorf("%s is %s, which has no fields to index: end the path there", above, t)
		case t.Tag != "" && step.Key != t.Tag:
			return nil, false, fmt.Errorf("%s is a union, of which only the tag can be indexed: write %s", above, value.JoinKey(above.String(), t.Tag))
		case t.Field(step.Key) == nil:
			return nil, false, unknown("field", step.Key, t.fieldNames(), "")
		}
		for t = t.Field(step.Key).Type; t.Base == List; t = t.Elem {
			many = true
		}
	}
	switch {
	case t.Base == Record && len(t.Fields) > 0:
		return nil, false, fmt.Errorf("%s is a record: name one of its fields, as in %s", text, value.JoinKey(text, t.Fields[0].Name))
	case t.Base == Record || t.Base == Any || t.Format == Text:
		return nil, false, fmt.Errorf("%s is %s, which can't be a key: index a number, string, bool, enum, time or reference", text, t)
	case t.Base == Map:
		return t.Key, true, nil
	}
	return t, many, nil
}

// retyped returns the first field of the index whose values are of another sort in heir than in base, or "".
func (ix *Index) retyped(base, heir *Kind) string {
	for _, text := range ix.Fields {
		was, wasMany, _ := keyAt(base.record, text) // it was checked
		if now, many, err := keyAt(heir.record, text); err != nil || many != wasMany || now.Base != was.Base || now.Format != was.Format {
			step, _, _ := value.CutStep(text, true)
			return step.Key
		}
	}
	return ""
}

// ownIndexes returns the document of the indexes that k declares.
func ownIndexes(k *Kind) (o object) {
	for _, ix := range k.indexes {
		if ix.Kind == k.Name {
			o = append(o, member{ix.Name, ix.String()})
		}
	}
	return o
}

// keepIndexes gives s, a part of the schema from, each index whose fields it still has. kept says what is
// left of a field in a kind. Where a kind has gone or lacks a field, those that extend it take over its index.
func (s *Schema) keepIndexes(from *Schema, kept func(kind, field string) *value.Selection) {
	fits := func(ix *Index, k *Kind) bool {
		return ix.check(k) == nil &&
			!slices.ContainsFunc(ix.Fields, func(path string) bool { return !selects(k.Name, path, kept) }) &&
			!slices.ContainsFunc(s.kinds, func(heir *Kind) bool { return s.isBelow(heir, k) && ix.retyped(k, heir) != "" })
	}
	origins := map[*Index]*Index{}
	var give func(k *Kind, inherited []*Index)
	give = func(k *Kind, inherited []*Index) {
		k.indexes = slices.Clone(inherited)
		all := cmp.Or(from.byName[k.Name], from.base).indexes
		for i, ix := range all {
			taken := &Index{Name: ix.Name, Kind: k.Name, Form: ix.Form, Fields: ix.Fields}
			isInherited := slices.ContainsFunc(inherited, func(above *Index) bool { return origins[above] == ix })
			isShadowed := slices.ContainsFunc(all[i+1:], func(later *Index) bool { return later.Name == ix.Name })
			if !isInherited && !isShadowed && fits(taken, k) {
				k.indexes, origins[taken] = append(k.indexes, taken), ix
			}
		}
		for _, heir := range s.kinds {
			if heir.Extends == k.Name {
				give(heir, k.indexes)
			}
		}
	}
	give(s.base, nil)
}

// isBelow reports whether k extends above at any depth, as all declared kinds extend the shared fields.
func (s *Schema) isBelow(k, above *Kind) bool {
	return k.Extends == above.Name || k.Extends != "" && s.isBelow(s.byName[k.Extends], above)
}

// selects reports whether some of the value at an index's path is kept.
func selects(kind, text string, kept func(kind, field string) *value.Selection) bool {
	if text == TagsPath {
		return true
	}
	path, _ := value.ParsePath(text) // readIndex spelt it
	only := kept(kind, path[0].Key)
	for _, step := range path {
		if only != nil {
			only = only.Part(step.Key)
		}
	}
	return only != nil
}
