package schema

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/value"
)

// A Problem is one way in which an item's fields don't fit its kind.
type Problem struct {
	Path       string // such as "recipe[0].item"
	Message    string // what is wrong, without the path or the suggestion
	Suggestion string // the nearest valid value or field name, or ""
}

// String returns the problem as one line.
func (p Problem) String() string {
	text := p.Message
	if p.Path != "" {
		text = p.Path + ": " + text
	}
	return text + suggest.Hint(p.Suggestion)
}

// ConformOptions adjust [Kind.Conform].
type ConformOptions struct {
	// Partial is for a template: no field is required and none takes its
	// default. One with no kind may also hold fields that are not shared, which
	// are checked in the items that inherit them.
	Partial bool

	// Resolve is called for each reference, with a string, int64 or uint64 and
	// the kinds it may point to (none means any). Its result replaces the
	// value, unless message is set, which makes a [Problem]. If Resolve is nil,
	// references stay as they are.
	Resolve func(v any, kinds []string) (result any, message, suggestion string)
}

// Conform checks fields against the kind and returns them in their declared
// form: with defaults, with enums spelt as declared, and with numbers as
// integers or floats as their fields say. A null stays null and takes no
// default. A value that has a problem is returned as it came.
//
// The input is not changed. The result is a new map, but values that are
// undeclared or of type any are shared with the input or the schema: don't
// change them. A nil Kind returns fields itself.
//
// The same input gives the same problems in the same order.
func (k *Kind) Conform(fields map[string]any, o ConformOptions) (map[string]any, []Problem) {
	if k == nil {
		return fields, nil
	}
	c := checker{ConformOptions: o, kind: k}
	out := c.record(k.record, fields)
	return out, c.problems
}

// Conform is [Kind.Conform] for one value of the type. The paths of the problems start inside the value.
func (t *Type) Conform(v any, o ConformOptions) (any, []Problem) {
	if t == nil || v == nil {
		return v, nil
	}
	c := checker{ConformOptions: o, kind: &Kind{}}
	v = c.value(t, v)
	return v, c.problems
}

// maxDefaults bounds the values that one default can expand to, since records
// whose defaults hold records can multiply without end.
const maxDefaults = 10_000

type checker struct {
	ConformOptions
	kind     *Kind // nil while a schema's own defaults are checked
	problems []Problem
	paths    []value.Path // of the problems
	depth    int
	expanded int
	entered  int // elements and entries so far, each of which takes at least a byte
	stopped  bool
}

func (c *checker) failf(suggestion, format string, args ...any) {
	c.problems = append(c.problems, Problem{Message: fmt.Sprintf(format, args...), Suggestion: suggestion})
	c.paths = append(c.paths, nil)
}

// locate puts s before the paths of the problems from first on. Paths are
// built on the way out so that an item with no problem pays nothing for them.
func (c *checker) locate(first int, s value.Step) {
	for i := first; i < len(c.problems); i++ {
		c.paths[i] = slices.Insert(c.paths[i], 0, s)
		c.problems[i].Path = c.paths[i].String()
	}
}

func (c *checker) value(t *Type, v any) any {
	switch t.Base {
	case Int, Uint:
		return c.integer(t, v)
	case Float:
		return c.float(t, v)
	case Enum:
		return c.enum(t, v)
	case Ref:
		return c.ref(t, v)
	case Bool:
		if _, ok := v.(bool); !ok {
			c.failf(suggest.Nearest(scalarText(v), []string{"true", "false"}), "expected true or false, not %s", value.Describe(v))
		}
	case String:
		if t.Format != "" {
			return c.spelt(t, v)
		} else if s, ok := v.(string); !ok {
			c.failf("", "expected text, not %s: put it in quotes", value.Describe(v))
		} else if t.Min != nil || t.Max != nil {
			c.length(t, utf8.RuneCountInString(s), "characters")
		}
	case List, Map, Record:
		return c.nested(t, t.widened(v))
	}
	return v
}

func (c *checker) nested(t *Type, v any) any {
	if c.stopped {
		return v
	}
	if c.depth > maxDepth || c.expanded > maxDefaults {
		c.stopped = true
		c.failf("", "nests more than %d levels deep, or takes more than %d nested defaults", maxDepth, maxDefaults)
		return v
	}
	list, isList := v.([]any)
	m, isMap := v.(map[string]any)
	// A long list of records whose default is a long list would be copied without end.
	if c.entered += len(list) + len(m); c.entered > value.MaxSize {
		c.stopped = true
		c.failf("", "with its defaults, %s", value.TooLarge().Message)
		return v
	}
	c.depth++
	switch {
	case t.Base == List && isList:
		v = c.list(t, list)
	case t.Base == List:
		c.failf("", "expected a list, not %s", value.Describe(v))
	case !isMap:
		c.failf("", "expected a map of names and values, not %s", value.Describe(v))
	case t.Base == Map:
		if t.Format == Text {
			c.languages(m)
		}
		v = c.entries(t, m)
	case t.Tag != "":
		v = c.union(t, m)
	default:
		v = c.record(t, m)
	}
	c.depth--
	return v
}

func (c *checker) record(t *Type, in map[string]any) map[string]any {
	out := make(map[string]any, len(in))
	found := 0
	for _, f := range t.Fields {
		first := len(c.problems)
		v, present := in[f.Name]
		if present {
			found++
		} else if f.Default != nil && !c.Partial {
			v, present = f.Default, true
			if c.kind == nil {
				c.expanded++
			}
		}
		if v != nil {
			v = c.value(f.Type, v)
		} else if f.Required && !c.Partial && f.Formula == "" {
			c.failf("", "a value is required")
		}
		if present {
			out[f.Name] = v
		}
		c.locate(first, value.Step{Key: f.Name, Index: -1})
	}
	if found < len(in) {
		c.undeclared(t, in, out)
	}
	return out
}

func (c *checker) undeclared(t *Type, in, out map[string]any) {
	kindless := c.kind != nil && t == c.kind.record && len(c.kind.siblings) > 0
	var refused []string
	for name, v := range in {
		if t.fields[name] == nil {
			out[name] = v
			if !t.Open && (!kindless || !c.Partial) {
				refused = append(refused, name)
			}
		}
	}
	slices.Sort(refused)
	for _, name := range refused {
		near := suggest.Nearest(name, t.fieldNames())
		switch {
		case near != "":
			c.failf(near, "the schema has no such field")
		case kindless:
			c.failf("", "the schema has no such field for an item with no kind: give it the kind %s", oneOf(c.kind.siblings))
		default:
			c.failf("", "the schema has no such field: declare it or remove it")
		}
		c.locate(len(c.problems)-1, value.Step{Key: name, Index: -1})
	}
}

func (c *checker) list(t *Type, in []any) []any {
	c.length(t, len(in), "entries")
	out := make([]any, len(in))
	for i, v := range in {
		first := len(c.problems)
		out[i] = c.value(t.Elem, v)
		c.locate(first, value.Step{Index: i})
	}
	if t.Format == Flags {
		c.flags(t, out)
	} else if t.By != "" {
		c.keys(t, out)
	}
	return out
}

// entries gives a [value.RefMap] where the keys were resolved to stored references.
func (c *checker) entries(t *Type, in map[string]any) any {
	c.length(t, len(in), "entries")
	keys := slices.AppendSeq(make([]string, 0, len(in)), maps.Keys(in))
	slices.Sort(keys)
	out := make(map[string]any, len(in))
	var byRef value.RefMap
	for _, key := range keys {
		first := len(c.problems)
		conformed := c.key(t.Key, key)
		v, name := in[key], keyText(conformed)
		if _, taken := out[name]; taken {
			c.failf("", "the map has the key %q twice, written in different ways: keep one", name)
		}
		// Null is how an item drops an entry that it inherits.
		if v != nil {
			v = c.value(t.Elem, v)
		}
		out[name] = v
		if ref, stored := conformed.(value.Ref); stored {
			if byRef == nil {
				byRef = make(value.RefMap, len(in))
			}
			byRef[ref] = v
		}
		c.locate(first, value.Step{Key: key, Index: -1})
	}
	if byRef != nil {
		return byRef
	}
	return out
}

// key checks a key of a map, which is text whatever its type.
func (c *checker) key(t *Type, text string) any {
	if t.Base != Int && t.Base != Uint {
		return c.value(t, text)
	}
	var n any = text
	if i, err := strconv.ParseInt(text, 10, 64); err == nil {
		n = i
	} else if u, err := strconv.ParseUint(text, 10, 64); err == nil {
		n = u
	}
	return fmt.Sprint(c.integer(t, n))
}

func (c *checker) length(t *Type, n int, unit string) {
	if t.Min != nil && compare(int64(n), t.Min) < 0 {
		c.failf("", "too few %s: it has %d and needs at least %v", unit, n, t.Min)
	} else if t.Max != nil && compare(int64(n), t.Max) > 0 {
		c.failf("", "too many %s: it has %d and may have at most %v", unit, n, t.Max)
	}
}

func (c *checker) enum(t *Type, v any) any {
	text := scalarText(v)
	declared, ok := t.Choice(text)
	if !ok {
		c.failf(suggest.Nearest(text, t.Values), "expected %s, not %s", oneOf(t.Values), value.Describe(v))
		return v
	}
	if s, _ := v.(string); s == declared {
		return v
	}
	return declared
}

func (c *checker) ref(t *Type, v any) any {
	target := v
	if stored, ok := v.(value.Ref); ok {
		target = keyText(stored)
	} else if _, isName := v.(string); !isName {
		if target = value.Whole(v); target == nil {
			c.failf("", "expected an item's name or numeric id, not %s", value.Describe(v))
			return v
		}
	}
	if c.Resolve == nil {
		return target
	}
	result, message, suggestion := c.Resolve(target, t.Kinds)
	if message != "" {
		c.failf(suggestion, "%s", message)
		return v
	}
	return result
}

func (c *checker) integer(t *Type, v any) any {
	n := value.Whole(v)
	if n == nil {
		if f, _ := v.(float64); math.Abs(f) >= value.MaxExactFloat {
			c.failf("", "%s may have lost digits as a float: write it as an integer", value.Describe(v))
		} else {
			c.failf("", "expected a whole number, not %s", value.Describe(v))
		}
		return v
	}
	least, most := t.capacity()
	fits := most == math.MaxUint64
	if i, ok := n.(int64); ok {
		fits = i >= least && (i < 0 || uint64(i) <= most)
	}
	if !c.within(t, n, fits) {
		return v
	}
	return n
}

func (c *checker) float(t *Type, v any) any {
	out, exact := v, true
	switch n := v.(type) {
	case float64:
	case int64:
		out, exact = float64(n), float64(n) < 1<<63 && int64(float64(n)) == n
	case uint64:
		out, exact = float64(n), float64(n) < 1<<64 && uint64(float64(n)) == n
	default:
		c.failf("", "expected a number, not %s", value.Describe(v))
		return v
	}
	switch f, _ := out.(float64); {
	case !exact:
		c.failf("", "%v has more digits than a float keeps: round it, or declare the field as an integer", v)
	case t.Bits == 32 && math.Abs(f) > math.MaxFloat32:
		c.failf("", "%v is too large for a float32", v)
	case c.within(t, out, true):
		return out
	}
	return v
}

// within checks a number against t's range. fits says whether its size holds it.
func (c *checker) within(t *Type, n any, fits bool) bool {
	if fits && (t.Min == nil || compare(n, t.Min) >= 0) && (t.Max == nil || compare(n, t.Max) <= 0) {
		return true
	}
	if lo, hi := t.Bounds(); lo != nil && compare(n, lo) < 0 {
		c.failf(value.JSON(lo), "%s is too small for %s: the least is %s", value.JSON(n), t, value.JSON(lo))
	} else {
		c.failf(value.JSON(hi), "%s is too large for %s: the most is %s", value.JSON(n), t, value.JSON(hi))
	}
	return false
}

// compare orders two floats, or two integers as whole returns them.
func compare(a, b any) int {
	if x, ok := a.(float64); ok {
		y, _ := b.(float64)
		return cmp.Compare(x, y)
	}
	ux, _ := a.(uint64)
	uy, _ := b.(uint64)
	x, _ := a.(int64)
	y, _ := b.(int64)
	return cmp.Or(cmp.Compare(ux, uy), cmp.Compare(x, y))
}

// scalarText returns the text that a string, an integer or a bool was written as, else "".
func scalarText(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case int64, bool:
		return fmt.Sprint(v)
	}
	return ""
}
