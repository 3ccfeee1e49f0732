package commit

import (
	"maps"
	"slices"

	"github.com/itemreg/itemreg/internal/inherit"
	"github.com/itemreg/itemreg/internal/language"
	"github.com/itemreg/itemreg/schema"
)

// Inherit is [schema.Type.Merge] for the fields of a parent and its child. Where the child has
// its own wording of a text, it inherits none of the parent's translations.
func Inherit(t *schema.Type, inherited, own map[string]any, o schema.ConformOptions) map[string]any {
	return inherit.Merge(t, withoutReworded(t, inherited, own, o), own, o)
}

// withoutReworded returns inherited values of a type but for the texts that own words otherwise. Neither map is changed.
func withoutReworded(t *schema.Type, inherited, own map[string]any, o schema.ConformOptions) map[string]any {
	if !t.HasTexts() || len(inherited) == 0 {
		return inherited
	}
	out := maps.Clone(inherited)
	for key, v := range own {
		inner := t.For(inherited).Member(key)
		over, isMap := v.(map[string]any)
		under, wasMap := inherited[key].(map[string]any)
		entries, wasList := inherited[key].([]any)
		switch {
		case !inner.HasTexts():
		case inner.Format == schema.Text && Rewords(inner, inherited[key], v):
			delete(out, key)
		case inner.Format != schema.Text && isMap && wasMap:
			out[key] = withoutReworded(inner, under, over, o)
		case inner.By != "" && wasList:
			out[key] = entriesWithoutReworded(inner, entries, v, o)
		}
	}
	return out
}

func entriesWithoutReworded(t *schema.Type, inherited []any, own any, o schema.ConformOptions) []any {
	byKey := map[string]map[string]any{}
	entries, _ := own.([]any)
	for _, entry := range entries {
		byKey[inherit.Identity(t, entry, o)], _ = entry.(map[string]any)
	}
	out := slices.Clone(inherited)
	for i, entry := range inherited {
		if under, isMap := entry.(map[string]any); isMap {
			out[i] = withoutReworded(t.Elem, under, byKey[inherit.Identity(t, entry, o)], o)
		}
	}
	return out
}

// Rewords reports whether a value of the type text has another original than an inherited one.
func Rewords(t *schema.Type, inherited, own any) bool {
	text := Original(t, own)
	return text != "" && text != Original(t, inherited)
}

// Original returns what a value of the type text says in the language that it is translated from, or "".
func Original(t *schema.Type, v any) string {
	if plain, isPlain := v.(string); isPlain {
		v = map[string]any{language.Default: plain}
	}
	texts, _ := v.(map[string]any)
	for lang, text := range texts {
		if language.Same(lang, t.Language()) {
			original, _ := text.(string)
			return original
		}
	}
	return ""
}
