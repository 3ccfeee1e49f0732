package source

import (
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// KeyMeanings holds what is needed to tell what the parts of a composite key stand for.
type KeyMeanings struct {
	Schema *schema.Schema // may be nil
	Hasher strhash.Hasher
	KindOf func(*Record) string
	// Referent returns the name of the item of some kinds that a reference means, or "".
	Referent func(text string, kinds []string) string
}

// meaningsIn returns what keys stand for in a snapshot that has their records.
func meaningsIn(s *itemreg.Snapshot) KeyMeanings {
	kindOf := func(rec *Record) string {
		if it := lookup.Any(s, rec.Name); it != nil {
			return it.Kind()
		}
		return rec.Kind
	}
	return KeyMeanings{s.Schema(), s.Hasher(), kindOf, func(text string, _ []string) string {
		if id, err := strconv.ParseInt(text, 10, 64); err == nil && plainText(id) == text {
			if it, ok := s.ByID(id); ok {
				return it.Name()
			}
		}
		if it, ok := s.Lookup(text); ok {
			return it.Name()
		}
		return ""
	}}
}

// RepeatedKeys returns an error for each record whose composite key is that of an
// earlier one in another spelling. The set must have been deduplicated.
func (s *Set) RepeatedKeys(m KeyMeanings) (problems Problems) {
	if !slices.ContainsFunc(s.Inputs, func(in *Input) bool { return in.KeyParts != nil }) {
		return nil
	}
	seen := map[string]*Record{}
	for _, rec := range s.Records {
		if rec.Input.KeyParts == nil {
			continue
		}
		key := m.key(rec)
		if first := seen[key]; first != nil {
			problems = append(problems, respeltKey(rec, first))
		} else {
			seen[key] = rec
		}
	}
	return problems
}

// respeltKey places the error at the first part that the two records spell differently.
func respeltKey(rec, first *Record) Problem {
	p := duplicate(rec, first)
	p.Message += ": both mean the same " + strings.Join(rec.Input.KeyParts, " and ") + ", so change or remove one"
	own, other := rec.keyPieces(), first.keyPieces()
	for i, path := range rec.Input.KeyPaths {
		if i < len(own) && i < len(other) && own[i] != other[i] {
			p.Place = rec.PlaceOf(path.String())
			break
		}
	}
	return p
}

// keyPieces returns the parts of a record's name. There are too many if one has a separator in it.
func (r *Record) keyPieces() []string {
	return strings.Split(strings.TrimPrefix(r.Name, r.Input.KeyPrefix), KeySeparator)
}

// key returns a text that records share if their keys mean the same.
func (m KeyMeanings) key(rec *Record) string {
	key, fields := rec.Input.KeyPrefix, m.Schema.Kind(m.KindOf(rec)).Type()
	for i, path := range rec.Input.KeyPaths {
		text := m.part(rec, path, fields)
		if text == "" { // it is no field, so only the name has it
			if text = rec.Name; len(rec.keyPieces()) == len(rec.Input.KeyPaths) {
				text = rec.keyPieces()[i]
			}
		}
		key += "\x00" + text
	}
	if m.Hasher.CaseSensitive {
		return key
	}
	return strhash.Fold(key)
}

// part returns the one spelling of what a record, whose fields have the type t, has at a path.
func (m KeyMeanings) part(rec *Record, path value.Path, t *schema.Type) string {
	name, v := rec.Field(path[0].Key)
	path, t = pathIn(t, path)
	if len(path) > 1 {
		path[0].Key = name
		v, _ = path.Get(map[string]any{name: v})
	}
	text := plainText(v)
	if t != nil && t.Base == schema.Ref && text != "" {
		if name := m.Referent(text, t.Kinds); name != "" {
			return name
		}
	} else if stored, ok := storedText(t, text); ok {
		return stored
	}
	return text
}

// plainText returns a scalar as text, with a whole number spelt as an integer, and "" for anything else.
func plainText(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case int64, uint64, bool:
		return value.JSON(v)
	}
	return ""
}

// storedText returns an enum's value, a time or the like as the registry stores it, or false if t has no such value.
func storedText(t *schema.Type, text string) (string, bool) {
	if t == nil {
		return text, true
	} else if t.Base == schema.Enum {
		return t.Choice(text)
	}
	stored, err := t.Spell(text)
	return stored, err == nil
}
