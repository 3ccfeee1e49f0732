// Package value handles the values of item fields: their msgpack encoding,
// their JSON text, paths into them, merging, and binding to structs.
//
// A value is nil, a bool, an int64, a uint64 above the range of int64, a finite
// float64, a UTF-8 string, a []any or a map[string]any.
package value

import (
	"fmt"
	"maps"
	"unicode/utf8"

	"github.com/itemreg/itemreg/strhash"
)

// The limits of one item.
const (
	MaxDepth = 64       // lists and maps inside one another, the fields' own map included
	MaxSize  = 16 << 20 // encoded bytes
)

// A Ref is a checked reference to an item. It appears only in stored records,
// where it lets a reader tell references from text without the schema.
type Ref struct {
	Hash strhash.Hash
	Name string // empty in a stripped copy
}

// String returns the name, or else the hash as text.
func (r Ref) String() string {
	if r.Name == "" {
		return r.Hash.Hex()
	}
	return r.Name
}

// A RefMap is a map whose keys are references.
type RefMap map[Ref]any

// An Error is a fault of the value at a path.
type Error struct {
	Path    Path
	Message string
}

func (e *Error) Error() string {
	if len(e.Path) == 0 {
		return e.Message
	}
	return fmt.Sprintf("field %s: %s", clip(e.Path.String(), 120), e.Message)
}

func errorf(format string, args ...any) *Error { return &Error{Message: fmt.Sprintf(format, args...)} }

// under records, on the way out of a recursion, where the error lies.
func (e *Error) under(s Step) *Error {
	e.Path = append(Path{s}, e.Path...)
	return e
}

func (e *Error) underKey(key string) *Error { return e.under(Step{Key: key, Index: -1}) }

// Merge lays over on base: maps merge, and other values replace. Neither is
// changed, and the result shares their parts.
func Merge(base, over map[string]any) map[string]any {
	out := make(map[string]any, len(base)+len(over))
	maps.Copy(out, base)
	for k, v := range over {
		inner, isMap := v.(map[string]any)
		if under, ok := out[k].(map[string]any); ok && isMap {
			v = Merge(under, inner)
		}
		out[k] = v
	}
	return out
}

// Describe shows a value briefly, for an error message.
func Describe(v any) string {
	switch v := v.(type) {
	case []any:
		return "a list"
	case map[string]any:
		return "a map"
	case string:
		return fmt.Sprintf("the text %q", clip(v, 40))
	}
	return JSON(v)
}

func clip(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n] + "…"
}
