package schema

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/itemreg/itemreg/internal/value"
)

// MapRefs returns a copy of fields with each reference replaced by what f
// returns for it. Nulls and values that don't have their declared shape are left
// alone, and parts that can hold no reference are shared with fields.
//
// Where references are the keys of a map, an integer result is taken for a hash
// and written as its 0x text. If two keys would become one, that map keeps its
// old keys, so that no entry is lost and [Kind.Conform] can report the clash.
func (k *Kind) MapRefs(fields map[string]any, f func(v any) any) map[string]any {
	if !k.Type().HasRefs() {
		return maps.Clone(fields)
	}
	out, _ := k.Type().WalkRefs(fields, func(ref Occurrence) any { return f(ref.Value) })
	return out.(map[string]any)
}

// An Occurrence is a reference, an asset or a text that a walk has found in a value.
type Occurrence struct {
	Value any   // a name, or a numeric id as an int64 or a uint64
	Type  *Type // its Base is [Ref], unless it is an asset or a text
	IsKey bool  // it is the key of a map, and so has to stay text

	path value.Path
}

// Path returns where in the value it stands. It works only during the call that was given r.
func (r Occurrence) Path() string { return r.path.String() }

// WalkRefs is [Kind.MapRefs] for a value of any type, which may be nil, and tells f more
// about each reference. Fields are visited as declared, and maps in the order of their
// keys. The problems are the maps in which two keys would become one.
func (t *Type) WalkRefs(v any, f func(Occurrence) any) (any, []Problem) {
	w := refWalker{wanted: reachesRef, visit: f}
	v = w.value(t, v)
	return v, w.problems
}

// WalkAssets calls f with each [Asset] in a value of the type, which may be nil.
func (t *Type) WalkAssets(v any, f func(Occurrence)) {
	w := refWalker{wanted: reachesAsset, visit: func(r Occurrence) any { f(r); return r.Value }}
	w.value(t, v)
}

// WalkTexts calls f with each [Text] in a value of the type, which may be nil. Its Value is a map, or plain text.
func (t *Type) WalkTexts(v any, f func(Occurrence)) {
	w := refWalker{wanted: reachesText, visit: func(r Occurrence) any { f(r); return r.Value }}
	w.value(t, v)
}

// HasAssets reports whether a value of the type can hold an [Asset].
func (t *Type) HasAssets() bool { return t != nil && t.reaches&reachesAsset != 0 }

// HasTexts reports whether a value of the type can hold a [Text].
func (t *Type) HasTexts() bool { return t != nil && t.reaches&reachesText != 0 }

// A reach is a set of things that can lie somewhere in a value of a type.
type reach uint8

const (
	reachesRef reach = 1 << iota
	reachesAsset
	reachesText
)

// itself returns what a value of the type is, whatever it holds.
func (t *Type) itself() reach {
	switch {
	case t.Base == Ref:
		return reachesRef
	case t.Format == Asset:
		return reachesAsset
	case t.Format == Text:
		return reachesText
	}
	return 0
}

// markReaches sets what each type reaches.
func markReaches(roots []*Type) {
	users := map[*Type][]*Type{}
	var visit func(t, user *Type)
	visit = func(t, user *Type) {
		if t == nil {
			return
		}
		if users[t] = append(users[t], user); len(users[t]) > 1 {
			return
		}
		for _, inner := range append([]*Type{t.Key, t.Elem}, t.Cases...) {
			visit(inner, t)
		}
		for _, f := range t.Fields {
			visit(f.Type, t)
		}
	}
	var mark func(t *Type, r reach)
	mark = func(t *Type, r reach) {
		if t != nil && t.reaches&r != r {
			t.reaches |= r
			for _, user := range users[t] {
				mark(user, r)
			}
		}
	}
	for _, t := range roots {
		visit(t, nil)
	}
	for t := range users {
		mark(t, t.itself())
	}
}

type refWalker struct {
	wanted   reach
	visit    func(Occurrence) any
	path     value.Path
	problems []Problem
}

func (w *refWalker) inside(step value.Step, t *Type, v any) any {
	w.path = append(w.path, step)
	v = w.value(t, v)
	w.path = w.path[:len(w.path)-1]
	return v
}

func (w *refWalker) value(t *Type, v any) any {
	if t == nil || t.reaches&w.wanted == 0 {
		return v
	}
	switch in := v.(type) {
	case string, value.Ref:
		if t.itself() == w.wanted {
			return w.visit(Occurrence{Value: v, Type: t, path: w.path})
		}
	case []any:
		if t.Base == List {
			out := make([]any, len(in))
			for i, elem := range in {
				out[i] = w.inside(value.Step{Index: i}, t.Elem, elem)
			}
			return out
		}
	case map[string]any:
		if t.Format == Text {
			return w.visit(Occurrence{Value: v, Type: t, path: w.path})
		} else if t.Base == Map {
			return w.entries(t, in)
		}
		out, fields := maps.Clone(in), t.For(in).Fields
		for i := 0; w.wanted == reachesText && t.For(in) == t && i < len(t.Cases); i++ { // its tag may be inherited
			fields = slices.Concat(fields, t.Cases[i].Fields)
		}
		for _, f := range fields {
			if elem, ok := in[f.Name]; ok {
				out[f.Name] = w.inside(value.Step{Key: f.Name, Index: -1}, f.Type, elem)
			}
		}
		return out
	default:
		if id := value.Whole(v); t.Base == Ref && id != nil {
			return w.visit(Occurrence{Value: id, Type: t, path: w.path})
		}
	}
	return v
}

func (w *refWalker) entries(t *Type, in map[string]any) map[string]any {
	out, keys := maps.Clone(in), slices.Sorted(maps.Keys(in))
	for _, key := range keys {
		out[key] = w.inside(value.Step{Key: key, Index: -1}, t.Elem, in[key])
	}
	if t.Key.itself() != w.wanted {
		return out
	}
	renamed, from := make(map[string]any, len(in)), make(map[string]string, len(in))
	for _, key := range keys {
		name := keyText(w.visit(Occurrence{key, t.Key, true, append(w.path, value.Step{Key: key, Index: -1})}))
		if other, taken := from[name]; taken {
			w.problems = append(w.problems, Problem{Path: w.path.String(), Message: fmt.Sprintf("the keys %q and %q are one item: remove one", other, key)})
		}
		renamed[name], from[name] = out[key], key
	}
	if len(renamed) < len(out) {
		return out
	}
	return renamed
}

// keyText returns a reference as the key of a map.
func keyText(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case value.Ref:
		return cmp.Or(v.Name, v.Hash.Hex())
	case int64:
		return keyText(uint64(v))
	case uint64:
		return fmt.Sprintf("0x%016x", v)
	}
	return fmt.Sprint(v)
}
