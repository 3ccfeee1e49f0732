package schema

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/value"
)

// A field's notation:
//
//	field   = type { "required" | "unique" | "id" | range | "=" default | "= (" expression ")" } [ "--" description ]
//	type    = name | "enum(" choices ")" | "ref" [ "(" choices ")" ]
//	        | "list<" inner ">" [ "by(" name ")" ] | "map<" [ inner "," ] inner ">"
//	        | "asset(" choices ")" | "flags(" choices ")" | "flags<" name ">"
//	inner   = type [ range ]
//	range   = [ number ] ".." [ number ]
//	default = word | JSON | "[" default { "," default } "]"

// punctuation ends a word.
const punctuation = `<>()[]{},="`

var (
	scalars = map[string]Type{
		"any": {Base: Any}, "bool": {Base: Bool}, "string": {Base: String},
		"int": {Base: Int, Bits: 64}, "uint": {Base: Uint, Bits: 64}, "float": {Base: Float, Bits: 64},
		"int8": {Base: Int, Bits: 8}, "int16": {Base: Int, Bits: 16},
		"int32": {Base: Int, Bits: 32}, "int64": {Base: Int, Bits: 64},
		"uint8": {Base: Uint, Bits: 8}, "uint16": {Base: Uint, Bits: 16},
		"uint32": {Base: Uint, Bits: 32}, "uint64": {Base: Uint, Bits: 64},
		"float32": {Base: Float, Bits: 32}, "float64": {Base: Float, Bits: 64},
	}
	builtins = append(slices.Sorted(maps.Keys(scalars)), "enum", "list", "map", "ref")

	// foreignNames are what other languages and tools call the built-in types.
	foreignNames = map[string]string{
		"boolean": "bool", "integer": "int", "long": "int64", "short": "int16", "byte": "uint8",
		"double": "float64", "number": "float", "str": "string", "text": "text", "time": "datetime", "timestamp": "datetime",
		"array": "list", "dict": "map", "reference": "ref",
	}
)

// A scanner reads the notation of one field.
type scanner struct {
	rest string
	at   place
	*declarations
}

// declarations are what all the fields of a schema can draw on, and what they have.
type declarations struct {
	named map[string]*Type
	kinds []string            // those a reference may name; nil allows any
	heirs map[string][]string // the kinds that extend each, at any depth
	zone  func() (*time.Location, error)
	lang  string

	usesZone bool
	usesLang bool
	version  int
	lists    []keyedList
}

func (s *scanner) skipSpace() { s.rest = strings.TrimLeftFunc(s.rest, unicode.IsSpace) }

// take consumes prefix if it comes next.
func (s *scanner) take(prefix string) (ok bool) {
	s.skipSpace()
	s.rest, ok = strings.CutPrefix(s.rest, prefix)
	return ok
}

func (s *scanner) word() string {
	s.skipSpace()
	return s.until(endsWord)
}

func (s *scanner) until(stop func(rune) bool) string {
	n := strings.IndexFunc(s.rest, stop)
	if n < 0 {
		n = len(s.rest)
	}
	text := s.rest[:n]
	s.rest = s.rest[n:]
	return text
}

func endsWord(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(punctuation, r) }

func isWord(s string) bool {
	return s != "" && !strings.ContainsFunc(s, endsWord) && !strings.HasPrefix(s, "--")
}

// wordText returns s bare if it would be read back as it is, else quoted.
func wordText(s string) string {
	if isWord(s) && !strings.Contains(s, "|") {
		return s
	}
	return value.JSON(s)
}

func (s *scanner) expected(what string) error {
	if s.skipSpace(); s.rest == "" {
		return fmt.Errorf("expected %s at the end", what)
	}
	return fmt.Errorf("expected %s before %s", what, value.Describe(s.rest))
}

// field reads the whole notation into f.
func (s *scanner) field(f *Field) (err error) {
	if f.Type, err = s.typ(0); err != nil {
		return err
	}
	for s.skipSpace(); s.rest != "" && err == nil; s.skipSpace() {
		switch {
		case s.take("--"):
			f.Description, s.rest = strings.TrimSpace(s.rest), ""
		case s.take("="):
			if f.Default != nil || f.Formula != "" {
				return errors.New("the field has two defaults: keep one")
			}
			if s.take("(") {
				f.Formula, err = s.formula()
			} else if f.Default, err = s.literal(f.Type); err == nil && f.Default == nil {
				err = errors.New("null is no default: leave the default out")
			}
		default:
			err = s.modifier(f)
		}
	}
	return err
}

func (s *scanner) modifier(f *Field) error {
	switch w := s.word(); {
	case w == "required":
		f.Required = true
	case w == "unique":
		f.Unique = true
	case w == "id":
		f.ID = true
	case w == "by" && s.take("("):
		return s.by(f.Type)
	case strings.Contains(w, ".."):
		return setRange(f.Type, w)
	case w == "":
		return s.expected(`required, unique, id, a range, "= default" or "-- description"`)
	case w == "optional":
		return errors.New("fields are optional unless marked required: remove the word")
	default:
		return unknown("option", w, []string{"required", "unique", "id"},
			`use required, unique, id, a range such as 1..9, "= default" (quoted if it has spaces) or "-- description"`)
	}
	return nil
}

func (s *scanner) typ(depth int) (*Type, error) {
	if depth > maxDepth {
		return nil, errTooDeep
	}
	name := s.word()
	if t, ok := scalars[name]; ok {
		return &t, nil
	}
	if t, ok := s.named[name]; ok {
		return t, nil
	}
	switch name {
	case "":
		return nil, s.expected("a type")
	case "enum":
		if !s.take("(") {
			return nil, errors.New("an enum lists its values, as in enum(common, rare)")
		}
		return s.enum()
	case "ref":
		return s.ref()
	case "list", "map":
		return s.container(Base(name), depth)
	}
	if slices.Contains(formats, name) { // a named type comes first, as older schemas may have one with such a name
		return s.formatted(Format(name))
	}
	if own, ok := foreignNames[strings.ToLower(name)]; ok {
		return nil, unknownError{"type", name, own, ""}
	}
	return nil, unknown("type", name, slices.Concat(slices.Sorted(maps.Keys(s.named)), builtins, formats),
		"use bool, int, float, string, enum(...), ref, list<...>, map<...>, any, datetime, duration, or a name from enums, records or unions")
}

func (s *scanner) enum() (*Type, error) {
	values, err := s.choices()
	if err != nil {
		return nil, err
	}
	t := &Type{Base: Enum}
	return t, setValues(t, values)
}

func (s *scanner) ref() (t *Type, err error) {
	t = &Type{Base: Ref}
	if !s.take("(") {
		return t, nil
	}
	if t.refKinds, err = s.choices(); err != nil {
		return nil, err
	}
	t.Kinds = slices.Clone(t.refKinds)
	for _, kind := range t.refKinds {
		for _, heir := range s.heirs[kind] {
			if !slices.Contains(t.Kinds, heir) {
				t.Kinds = append(t.Kinds, heir)
			}
		}
		if s.kinds != nil && !slices.Contains(s.kinds, kind) {
			return nil, unknown("kind", kind, s.kinds, "declare it under kinds, or use "+oneOf(s.kinds))
		}
	}
	return t, nil
}

func (s *scanner) container(base Base, depth int) (t *Type, err error) {
	if !s.take("<") {
		return nil, fmt.Errorf("a %s names the type of its entries, as in %[1]s<int>", base)
	}
	t = &Type{Base: base}
	if t.Elem, err = s.inner(depth); err != nil {
		return nil, err
	}
	if base == Map {
		t.Key = &Type{Base: String}
		if s.take(",") {
			if t.Key = t.Elem; t.Key.Base == Int || t.Key.Base == Uint {
				s.version = 2
			} else if t.Key.Base != String && t.Key.Base != Enum && t.Key.Base != Ref || t.Key.Format != "" {
				return nil, fmt.Errorf("the keys of a map are a string, an integer, an enum or a ref, not %s", t.Key)
			}
			if t.Elem, err = s.inner(depth); err != nil {
				return nil, err
			}
		}
	}
	if !s.take(">") {
		return nil, s.expected(`">"`)
	}
	if s.take("by(") {
		return t, s.by(t)
	}
	return t, nil
}

func (s *scanner) inner(depth int) (*Type, error) {
	t, err := s.typ(depth + 1)
	if err != nil {
		return nil, err
	}
	before := s.rest
	if w := s.word(); strings.Contains(w, "..") {
		return t, setRange(t, w)
	}
	s.rest = before
	return t, nil
}

// choices reads comma-separated texts up to the closing parenthesis.
func (s *scanner) choices() (list []string, err error) {
	for {
		var text string
		if s.skipSpace(); strings.HasPrefix(s.rest, `"`) {
			v, err := s.json()
			if err != nil {
				return nil, err
			}
			text, _ = v.(string)
		} else {
			text = strings.TrimSpace(s.until(func(r rune) bool { return strings.ContainsRune(",()|", r) }))
		}
		if text == "" {
			return nil, s.expected("a name")
		}
		list = append(list, text)
		if s.take(")") {
			return list, nil
		}
		if !s.take(",") {
			return nil, s.expected(`"," or ")"`)
		}
	}
}

// literal reads a default. Where t holds text, a bare word is text whatever it looks like.
func (s *scanner) literal(t *Type) (any, error) {
	if t.Base == List && s.take("[") {
		list := []any{}
		for !s.take("]") {
			if len(list) > 0 && !s.take(",") {
				return nil, s.expected(`"," or "]"`)
			}
			v, err := s.literal(t.Elem)
			if err != nil {
				return nil, err
			}
			list = append(list, v)
		}
		return list, nil
	}
	if s.skipSpace(); strings.IndexAny(s.rest, `"[{`) == 0 {
		return s.json()
	}
	w := s.word()
	if !isWord(w) {
		return nil, errors.New(`expected a default after "="`)
	}
	if t.Base == String || t.Base == Enum {
		return w, nil
	}
	if v, err := value.ParseJSON([]byte(w)); err == nil {
		return v, nil
	}
	return w, nil
}

func (s *scanner) json() (any, error) {
	var raw json.RawMessage
	if err := json.NewDecoder(strings.NewReader(s.rest)).Decode(&raw); err != nil {
		return nil, fmt.Errorf("%s is not JSON: %w", value.Describe(s.rest), err)
	}
	s.rest = s.rest[len(raw):]
	return value.ParseJSON(raw)
}

// formula reads an expression up to the parenthesis that closes it.
func (s *scanner) formula() (string, error) {
	depth, quote := 1, byte(0)
	for i := 0; i < len(s.rest); i++ {
		switch c := s.rest[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'' || c == '`':
			quote = c
		case c == '(':
			depth++
		case c == ')':
			if depth--; depth == 0 && strings.TrimSpace(s.rest[:i]) != "" {
				text := strings.TrimSpace(s.rest[:i])
				s.rest, s.version = s.rest[i+1:], 2
				return text, nil
			}
		}
	}
	return "", s.expected("an expression in parentheses, such as (price / 2),")
}

func setRange(t *Type, text string) error {
	// An end is checked as a value of the type it bounds.
	end := &Type{Base: t.Base, Bits: t.Bits}
	switch b := t.Base; {
	case b == Int || b == Uint || b == Float:
	case (b == String || b == List || b == Map) && t.Format == "" || t.Format == Flags:
		end = &Type{Base: Uint, Bits: 32}
	default:
		return fmt.Errorf("%s can't have a range: only numbers, strings, lists and maps can", t)
	}
	if t.Min != nil || t.Max != nil {
		return errors.New("the field has two ranges: keep one")
	}
	var ends [2]any
	lo, hi, _ := strings.Cut(text, "..")
	for i, word := range []string{lo, hi} {
		if word == "" && text != ".." {
			continue
		}
		v, err := value.ParseJSON([]byte(word))
		if err != nil {
			return fmt.Errorf("%q is not a range: write it as 1..9, 1.. or ..9, with no spaces", text)
		}
		var c checker
		if ends[i] = c.value(end, v); len(c.problems) > 0 {
			return fmt.Errorf("range %s: %s", text, c.problems[0].Message)
		}
	}
	if ends[0] != nil && ends[1] != nil && compare(ends[0], ends[1]) > 0 {
		return fmt.Errorf("range %s is empty: write the smaller end first", text)
	}
	t.Min, t.Max = ends[0], ends[1]
	return nil
}

// An unknownError is a name that is none of those that are valid in its place.
type unknownError struct{ what, name, near, advice string }

func unknown(what, name string, valid []string, advice string) error {
	return unknownError{what, name, suggest.Nearest(name, valid), cmp.Or(advice, "use "+oneOf(valid))}
}

func (e unknownError) Error() string {
	if e.near != "" {
		return fmt.Sprintf("unknown %s %q", e.what, e.name)
	}
	return fmt.Sprintf("unknown %s %q: %s", e.what, e.name, e.advice)
}
