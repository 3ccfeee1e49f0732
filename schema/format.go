package schema

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/itemreg/itemreg/internal/language"
	"github.com/itemreg/itemreg/internal/value"
)

// A Format narrows a [Base]. Code that does not know a format can go by the base alone.
type Format string

// The formats, and how their values are stored.
const (
	DateTime Format = "datetime" // a String in UTC, such as 2026-12-26T00:00:00Z
	Date     Format = "date"     // a String such as 2026-12-26
	Duration Format = "duration" // a String of hours, minutes and seconds, such as 1h30m or 0.5s
	Asset    Format = "asset"    // a String: a path below the type's Dir, with slashes
	Flags    Format = "flags"    // a List of distinct values of an Enum, in their declared order
	Text     Format = "text"     // a Map from languages to String
)

var formats = []string{string(Asset), string(Date), string(DateTime), string(Duration), string(Flags), string(Text)}

// Language returns the source language of a [Text]: the one that it is written in and translated from.
func (t *Type) Language() string { return cmp.Or(t.lang, language.Default) }

// formatted reads the rest of a type that starts with the name of a format.
func (s *scanner) formatted(f Format) (t *Type, err error) {
	s.version = 2
	switch t = (&Type{Base: String, Format: f}); f {
	case DateTime:
		t.zone, s.usesZone = s.zone, true
	case Asset:
		err = s.asset(t)
	case Flags:
		t.Base = List
		t.Elem, err = s.flags()
	case Text:
		t.Base, t.Key, t.Elem = Map, &Type{Base: String}, &Type{Base: String}
		t.lang, s.usesLang = s.lang, true
	}
	return t, err
}

func (s *scanner) asset(t *Type) error {
	if !s.take("(") {
		return errors.New("an asset names its folder and perhaps its extensions, as in asset(art, .png)")
	}
	words, err := s.choices()
	if err != nil {
		return err
	}
	t.Dir, t.Extensions = words[0], words[1:]
	for _, ext := range t.Extensions {
		if len(ext) < 2 || ext[0] != '.' {
			return fmt.Errorf("%q is not an extension: after the folder come extensions such as .png", ext)
		}
	}
	return nil
}

// flags returns the enum whose values are the flags.
func (s *scanner) flags() (values *Type, err error) {
	switch {
	case s.take("("):
		values, err = s.enum()
	case s.take("<"):
		if values = s.named[s.word()]; values == nil || values.Base != Enum || !s.take(">") {
			return nil, errors.New("expected the name of an enum, as in flags<element>")
		}
	default:
		return nil, errors.New("flags list their values, as in flags(fire, ice), or name an enum, as in flags<element>")
	}
	if err == nil && len(values.Values) > 64 {
		err = fmt.Errorf("flags are at most 64, not %d: use a list", len(values.Values))
	}
	for i := 0; err == nil && i < len(values.Numbers); i++ {
		if n := values.Numbers[i]; n <= 0 || n&(n-1) != 0 {
			err = fmt.Errorf("the numbers of flags are their bits, 1, 2, 4 and so on, but %s is %d: change it, or use list<%s>", values.Values[i], n, values.Name)
		}
	}
	return values, err
}

// formatText returns the notation of a type that has a format.
func (t *Type) formatText() string {
	switch {
	case t.Format == Asset:
		return "asset(" + joinChoices(append([]string{t.Dir}, t.Extensions...)) + ")"
	case t.Format == Flags && t.Elem.Name != "":
		return "flags<" + t.Elem.Name + ">"
	case t.Format == Flags:
		return "flags(" + joinChoices(t.Elem.Values) + ")"
	}
	return string(t.Format)
}

// Spell returns the stored spelling of text as a value of a String type. The error
// says what keeps it from being one, and does not repeat the text.
func (t *Type) Spell(text string) (string, error) {
	switch t.Format {
	case DateTime:
		moment, err := value.ParseDateTime(text, t.zone)
		return value.FormatDateTime(moment), err
	case Date:
		day, err := value.ParseDate(text)
		return day.Format(time.DateOnly), err
	case Duration:
		length, err := value.ParseDuration(text)
		return value.FormatDuration(length), err
	case Asset:
		if text = strings.ReplaceAll(text, `\`, "/"); !fs.ValidPath(text) || text == "." || strings.Contains(text, ":") {
			return "", fmt.Errorf(`write its path below the folder %s, with no "..", "." or leading slash`, t.Dir)
		}
	}
	return text, nil
}

// AssetFiles returns the paths below Dir that a stored [Asset] may mean: itself or,
// if it has none of the declared extensions, itself with each of them.
func (t *Type) AssetFiles(stored string) (paths []string) {
	if len(t.Extensions) == 0 || slices.ContainsFunc(t.Extensions, func(ext string) bool { return strings.HasSuffix(foldCase(path.Base(stored)), foldCase(ext)) }) {
		return []string{stored}
	}
	for _, ext := range t.Extensions {
		paths = append(paths, stored+ext)
	}
	return paths
}

// spelt checks a value of a String type that has a format.
func (c *checker) spelt(t *Type, v any) any {
	what := map[Format]string{DateTime: "a date and time", Date: "a date", Duration: "a length of time", Asset: "the path of an asset"}[t.Format]
	text, isText := v.(string)
	if n := value.Whole(v); !isText && n != nil {
		text = fmt.Sprint(n)
	}
	stored, err := t.Spell(text)
	if err != nil {
		c.failf("", "%s is not %s: %v", value.Describe(v), what, err)
		return v
	}
	return stored
}

// widened returns the list or map that a single value stands for, in a type that has a format.
func (t *Type) widened(v any) any {
	_, isText := v.(string)
	switch bits, isNumber := v.(int64); {
	case t.Format == Text && isText:
		return map[string]any{language.Default: v}
	case t.Format == Flags && isText:
		return []any{v}
	case t.Format == Flags && isNumber && bits >= 0 && t.Elem.Numbers != nil:
		set := []any{}
		for bit := int64(1); bits != 0; bit <<= 1 {
			if bits&bit != 0 {
				set, bits = append(set, bit), bits&^bit
			}
		}
		return set
	}
	return v
}

// languageTag has the form of en, fil, pt-BR and zh_Hans.
var languageTag = regexp.MustCompile(`^(?i)[a-z]{2,3}([-_][a-z0-9]{1,8})*$`)

// languages checks the keys of a [Text].
func (c *checker) languages(text map[string]any) {
	spelt := map[string]string{}
	for _, lang := range slices.Sorted(maps.Keys(text)) {
		first, plain := len(c.problems), language.Key(lang)
		if !languageTag.MatchString(lang) {
			c.failf("", "a text has a value for each language, and %q is none: use a tag such as en or pt-BR", lang)
		} else if other, twice := spelt[plain]; twice {
			c.failf("", "%q and %q are one language: keep one", other, lang)
		}
		spelt[plain] = lang
		c.locate(first, value.Step{Key: lang, Index: -1})
	}
}

// flags puts a conformed list in its declared order.
func (c *checker) flags(t *Type, set []any) {
	rank := func(v any) int { return slices.Index(t.Elem.Values, scalarText(v)) }
	slices.SortStableFunc(set, func(a, b any) int { return rank(a) - rank(b) })
	for i := 1; i < len(set); i++ {
		if rank(set[i]) >= 0 && rank(set[i]) == rank(set[i-1]) {
			c.failf("", "%v is given twice: keep one", set[i])
		}
	}
}
