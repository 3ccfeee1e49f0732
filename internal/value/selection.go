package value

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/strhash"
)

// A Selection names the parts of a value to keep, as a tree of map keys. Lists
// are stepped through, so recipe.item is the item of every entry of recipe.
// It remembers the keys that it has met, to tell which of its own are misspelt,
// and so is not safe for concurrent use.
type Selection struct {
	parts map[string]*Selection // nil: the whole value
	met   map[string]bool
}

// maxMet bounds the keys that are remembered only to be suggested.
const maxMet = 4096

// NewSelection keeps the values at the paths, and nothing else.
func NewSelection(paths []string) (*Selection, error) {
	top := &Selection{parts: map[string]*Selection{}}
	for _, text := range paths {
		path, err := ParsePath(text)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(path, func(s Step) bool { return s.Index >= 0 }) {
			return nil, fmt.Errorf("%q names one entry of a list: leave the index out, as in recipe.item, to keep that part of every entry", text)
		}
		top.add(path)
	}
	return top, nil
}

func (s *Selection) add(path Path) {
	if len(path) == 0 {
		s.parts = nil
	}
	if s.Whole() {
		return
	}
	key := path[0].Key
	if s.parts[key] == nil {
		s.parts[key] = &Selection{parts: map[string]*Selection{}}
	}
	s.parts[key].add(path[1:])
}

// Whole reports whether all of the value is kept.
func (s *Selection) Whole() bool { return s.parts == nil }

// Keys returns, sorted, the keys that are kept of a value that is not kept whole.
func (s *Selection) Keys() []string { return slices.Sorted(maps.Keys(s.parts)) }

// Part returns what is kept of the value under a key, or nil for nothing.
func (s *Selection) Part(key string) *Selection {
	if s.Whole() {
		return s
	}
	return s.parts[key]
}

// Meet is [Selection.Part] that also notes that the key exists, for [Selection.Unmet].
func (s *Selection) Meet(key string) *Selection {
	part := s.Part(key)
	if !s.Whole() && (part != nil || len(s.met) < maxMet) {
		if s.met == nil {
			s.met = map[string]bool{}
		}
		s.met[key] = true
	}
	return part
}

// String is the same for selections that keep the same.
func (s *Selection) String() string {
	if s.Whole() {
		return "*"
	}
	var b strings.Builder
	for _, key := range s.Keys() {
		fmt.Fprintf(&b, "%q{%s}", key, s.parts[key])
	}
	return b.String()
}

// Met reports whether [Selection.Unmet] has nothing to list.
func (s *Selection) Met() bool {
	for key, part := range s.parts {
		if !s.met[key] || !part.Met() {
			return false
		}
	}
	return true
}

// Unmet returns an error that lists the keys which nothing has had.
func (s *Selection) Unmet() error { return s.unmet("") }

func (s *Selection) unmet(at string) (err error) {
	for _, key := range s.Keys() {
		if path := JoinKey(at, key); s.met[key] {
			err = errors.Join(err, s.parts[key].unmet(path))
		} else {
			near := suggest.NearestSeq(key, maps.Keys(s.met))
			if near != "" {
				near = JoinKey(at, near)
			}
			err = errors.Join(err, fmt.Errorf("no item has the field %q and no schema declares it%s", path, suggest.Hint(near)))
		}
	}
	return err
}

// Filter returns what is kept of the encoded value data, or "" for nothing.
// ref gives the names of map keys that are references.
func (s *Selection) Filter(data string, ref RefFunc) string {
	r := NewReader(data)
	return s.filter(&r, ref, 0)
}

func (s *Selection) filter(r *Reader, ref RefFunc, depth int) string {
	if s.Whole() {
		return r.Raw()
	}
	ahead := *r
	t := ahead.Next()
	if t.Type != List && t.Type != Map || depth > MaxDepth {
		// A null is kept because it stops a value from being inherited. Any
		// other scalar has none of the parts that were asked for.
		if scalar := r.Raw(); t.Type == Null {
			return scalar
		}
		return ""
	}
	*r = ahead
	var kept []string
	for range t.N {
		part, encodedKey := s, ""
		if t.Type == Map {
			encodedKey = r.Raw()
			if part = s.Meet(keyText(encodedKey, ref)); part == nil {
				r.Skip()
				continue
			}
		}
		if v := part.filter(r, ref, depth+1); v != "" {
			kept = append(kept, encodedKey+v)
		}
	}
	var head bytes.Buffer // writes to memory cannot fail
	if e := msgpack.NewEncoder(&head); t.Type == Map {
		_ = e.EncodeMapLen(len(kept))
	} else {
		_ = e.EncodeArrayLen(len(kept))
	}
	return head.String() + strings.Join(kept, "")
}

func keyText(encoded string, ref RefFunc) string {
	r := NewReader(encoded)
	key := r.Next()
	if key.Type == Reference {
		return ref(Ref{Hash: strhash.Hash(key.N), Name: key.S})
	}
	return key.S
}
