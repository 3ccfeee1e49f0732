package schema

import (
	"errors"

	"github.com/itemreg/itemreg/internal/value"
)

// by reads the rest of "by(field)".
func (s *scanner) by(t *Type) error {
	names, err := s.choices()
	if err != nil {
		return err
	} else if t.Base != List || t.Format != "" || t.By != "" || len(names) > 1 {
		return errors.New("by gives a list of records one key, as in list<drop> by(item)")
	}
	t.By, s.version, s.lists = names[0], 2, append(s.lists, keyedList{t, s.at})
	return nil
}

// A keyedList is a list with [Type.By], and where it is declared.
type keyedList struct {
	*Type
	at place
}

// checkKeyed checks the keys of lists, once all records are complete.
func (p *parser) checkKeyed() {
	for _, list := range p.lists {
		switch elem, f := list.Elem, list.Elem.Field(list.By); {
		case elem.Base == Any || elem.Base == Map && elem.Key.Base == String:
		case elem.Base != Record:
			p.failf(list.at, "by(%s) names a field of the entries, and %s has none: make them records", list.By, elem)
		case f == nil:
			p.fail(list.at, unknown("field", list.By, elem.fieldNames(), ""))
		case f.Default != nil || f.Type.Base == List || f.Type.Base == Map || f.Type.Base == Record:
			p.failf(list.at, "the key %s is a single value with no default: choose another, or change its declaration", list.By)
		}
	}
}

// keys checks that each of a list's conformed entries has a key of its own.
func (c *checker) keys(t *Type, list []any) {
	seen := make(map[string]bool, len(list))
	for i, entry := range list {
		m, isMap := entry.(map[string]any)
		first, key := len(c.problems), m[t.By]
		id, _ := value.Encode(value.WholeWherever(key))
		switch f := t.Elem.Field(t.By); {
		case key == nil && (f == nil || isMap && (!f.Required || c.Partial)):
			c.failf("", "a value is required, since the list is merged by it")
		case key != nil && seen[id]:
			c.failf("", "an earlier entry has this key too: make one of the two")
		}
		seen[id] = true
		c.locate(first, value.Step{Key: t.By, Index: -1})
		c.locate(first, value.Step{Index: i})
	}
}
