package jsonscan

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

// tree reads a value as encoding/json does with UseNumber.
func tree(s *Scanner) any {
	switch kind := s.Value(); kind {
	case List:
		list := []any{}
		for s.More(kind, len(list) == 0) {
			list = append(list, tree(s))
		}
		return list
	case Map:
		members := map[string]any{}
		for s.More(kind, len(members) == 0) {
			s.Key()
			key := s.Token()
			s.Colon()
			members[key] = tree(s)
		}
		return members
	case Number:
		return json.Number(s.Token())
	case Bool:
		return s.Token() == "true"
	case String:
		return s.Token()
	}
	return nil
}

func TestDialects(t *testing.T) {
	for text, accepted := range map[string][3]bool{ // Standard, Typed, Dumped
		`[1, {"a": -0.5e+3}]`: {true, true, true},
		"[1, /* a\n*/ 2,]":    {false, true, false},
		"{\"a\": 1, // b\n}":  {false, true, false},
		"\"a\tb\"":            {false, true, false},
		`[NaN, -inf]`:         {false, false, true},
		`"\ud800"`:            {false, false, true},
		`[,]`:                 {},
		`[01]`:                {},
		`[[[1]]]`:             {},
	} {
		for dialect, want := range accepted {
			s := Scanner{Text: text, Dialect: Dialect(dialect), MaxDepth: 2}
			if s.Skip(); (s.Err == nil) != want {
				t.Errorf("%q in dialect %d: error %v", text, dialect, s.Err)
			}
		}
	}
}

func FuzzAgreesWithTheLibrary(f *testing.F) {
	f.Add(` {"a\u00e9\ud83d\ude00\ud800\n": [1, -2.5E-3, true, null, {}], "": "\\"} `)
	f.Add("[1,/**/2,]")
	f.Fuzz(func(t *testing.T, text string) {
		typed := Scanner{Text: text, Dialect: Typed, MaxDepth: 10_000}
		tree(&typed)
		s := Scanner{Text: text, Dialect: Dumped, MaxDepth: 10_000}
		got := tree(&s)
		s.Space()
		valid, lower := json.Valid([]byte(text)), strings.ToLower(text)
		if valid != (s.Err == nil && s.Pos == len(text)) && (valid || !strings.Contains(lower, "nan") && !strings.Contains(lower, "inf")) {
			t.Fatalf("the library finds it valid: %t; here the error is %v", valid, s.Err)
		}
		var want any
		dec := json.NewDecoder(strings.NewReader(text))
		if dec.UseNumber(); valid && utf8.ValidString(text) && (dec.Decode(&want) != nil || !reflect.DeepEqual(got, want)) {
			t.Fatalf("got %#v, want %#v", got, want)
		}
	})
}
