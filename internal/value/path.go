package value

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Path leads to a value inside an item's fields. As text it reads
// recipe[0].item; a key that is empty or has any of .[]"= in it is quoted, as
// in stats["a.b"]. So is a first key that starts with $, which marks what an
// item has beside its fields. A key of digits also indexes a list: recipe.0.item.
type Path []Step

// A Step is a map key, or a list index if Index is not negative.
type Step struct {
	Key   string
	Index int
}

// WithKey returns the path to a member of the map at p. It leaves p as it is.
func (p Path) WithKey(key string) Path { return append(slices.Clip(p), Step{Key: key, Index: -1}) }

// WithIndex returns the path to an entry of the list at p. It leaves p as it is.
func (p Path) WithIndex(i int) Path { return append(slices.Clip(p), Step{Index: i}) }

// JoinKey returns the text of path followed by a map key.
func JoinKey(path, key string) string {
	switch {
	case key == "" || strings.ContainsAny(key, `.[]"=`) || path == "" && key[0] == '$':
		return path + "[" + strconv.Quote(key) + "]"
	case path == "":
		return key
	}
	return path + "." + key
}

// JoinIndex returns the text of path followed by a list index.
func JoinIndex(path string, i int) string { return path + "[" + strconv.Itoa(i) + "]" }

// ParsePath reads the text form of a path.
func ParsePath(text string) (Path, error) {
	var p Path
	for rest := text; ; {
		step, after, ok := CutStep(rest, p == nil)
		if !ok {
			return nil, fmt.Errorf("%q is not a field path: write it like recipe[0].item", text)
		}
		if p, rest = append(p, step), after; rest == "" {
			return p, nil
		}
	}
}

// ParseTarget is [ParsePath] for a value to be changed, which may be the item's
// kind, parent, tags or a label. It takes off the $ that reports put before those.
func ParseTarget(text string) (Path, error) {
	bare, marked := strings.CutPrefix(text, "$")
	p, err := ParsePath(bare)
	if !marked || err == nil && bare[0] != '[' && isHeader(p) {
		return p, err
	}
	return nil, fmt.Errorf("%s is not $kind, $parent, $tags or $labels.LANG: for a field whose name starts with $, write fields.%[1]s", text)
}

func isHeader(p Path) bool {
	if p[0].Key == "labels" {
		return len(p) == 2 && p[1].Index < 0
	}
	return len(p) == 1 && slices.Contains([]string{"kind", "parent", "tags"}, p[0].Key)
}

// CutStep splits the next step from the text of a path.
func CutStep(text string, first bool) (step Step, rest string, ok bool) {
	if inner, bracket := strings.CutPrefix(text, "["); bracket {
		if quoted, err := strconv.QuotedPrefix(inner); err == nil && quoted[0] == '"' {
			key, _ := strconv.Unquote(quoted)
			rest, ok = strings.CutPrefix(inner[len(quoted):], "]")
			return Step{Key: key, Index: -1}, rest, ok
		}
		digits, rest, closed := strings.Cut(inner, "]")
		i, err := strconv.ParseUint(digits, 10, 31)
		return Step{Index: int(i)}, rest, closed && err == nil && !first
	}
	if !first {
		if text, ok = strings.CutPrefix(text, "."); !ok {
			return Step{}, "", false
		}
	}
	end := 0
	for end < len(text) && text[end] != '.' && text[end] != '[' && text[end] != ']' {
		end++
	}
	return Step{Key: text[:end], Index: -1}, text[end:], end > 0
}

func (p Path) String() string {
	text := ""
	for _, s := range p {
		if s.Index >= 0 {
			text = JoinIndex(text, s.Index)
		} else {
			text = JoinKey(text, s.Key)
		}
	}
	return text
}

// Position returns the list index that the step stands for: its Index, or a Key made of digits.
func (s Step) Position() (int, bool) {
	if s.Index >= 0 {
		return s.Index, true
	}
	i, err := strconv.ParseUint(s.Key, 10, 31)
	return int(i), err == nil
}

// Get returns the value at the path.
func (p Path) Get(fields map[string]any) (any, bool) {
	var v any = fields
	for _, s := range p {
		var ok bool
		switch in := v.(type) {
		case map[string]any:
			v, ok = in[s.Key]
			ok = ok && s.Index < 0
		case []any:
			if i, isIndex := s.Position(); isIndex && i < len(in) {
				v, ok = in[i], true
			}
		}
		if !ok {
			return nil, false
		}
	}
	return v, true
}

// Set stores v at the path in fields, which must not be nil. It makes the maps
// on the way, and an index just past a list's end appends.
func (p Path) Set(fields map[string]any, v any) error {
	if len(p) == 0 {
		return errors.New("the field path is empty")
	}
	_, err := p.set(0, fields, v)
	return err
}

func (p Path) set(at int, in, v any) (any, error) {
	if at == len(p) {
		return v, nil
	}
	s := p[at]
	if in == nil && s.Index >= 0 {
		in = []any{}
	} else if in == nil {
		in = map[string]any{}
	}
	if m, ok := in.(map[string]any); ok && s.Index < 0 {
		child, err := p.set(at+1, m[s.Key], v)
		if err == nil {
			m[s.Key] = child
		}
		return m, err
	}
	list, isList := in.([]any)
	i, isIndex := s.Position()
	if !isList || !isIndex {
		return nil, fmt.Errorf("cannot set %s: %s is %s", p, p[:at], Describe(in))
	}
	if i > len(list) {
		return nil, fmt.Errorf("cannot set %s: the next free index of %s is %d", p, p[:at], len(list))
	}
	if i == len(list) {
		list = append(list, nil)
	}
	child, err := p.set(at+1, list[i], v)
	if err == nil {
		list[i] = child
	}
	return list, err
}

// Unset removes the value at the path and reports whether there was one.
func (p Path) Unset(fields map[string]any) bool {
	if _, ok := p.Get(fields); !ok || len(p) == 0 {
		return false
	}
	outer, last := p[:len(p)-1], p[len(p)-1]
	in, _ := outer.Get(fields)
	if list, ok := in.([]any); ok {
		i, _ := last.Position()
		return outer.Set(fields, append(list[:i:i], list[i+1:]...)) == nil
	}
	delete(in.(map[string]any), last.Key)
	return true
}
