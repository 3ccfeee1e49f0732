package assign

import (
	"maps"

	"github.com/itemreg/itemreg/internal/language"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// keepTranslations treats plain text within a new list, map or record as it would be on its own: it is in the language
// that is translated from. If the old value has the same words, wherever, their translations stay with them.
func keepTranslations(t *schema.Type, old, now any) any {
	if !t.HasTexts() || t.Format == schema.Text {
		return now
	}
	known := map[string][]map[string]any{}
	t.WalkTexts(old, func(r schema.Occurrence) {
		texts, _ := r.Value.(map[string]any)
		if words, ok := texts[r.Type.Language()].(string); ok {
			known[words] = append(known[words], texts)
		}
	})
	found := map[string]map[string]any{}
	t.WalkTexts(now, func(r schema.Occurrence) {
		words, isPlain := r.Value.(string)
		switch same := known[words]; {
		case !isPlain:
		case len(same) > 0:
			found[r.Path()], known[words] = maps.Clone(same[0]), same[1:]
		case r.Type.Language() != language.Default:
			found[r.Path()] = map[string]any{r.Type.Language(): words}
		}
	})
	holder := map[string]any{"value": now}
	for at, texts := range found {
		if at[0] != '[' {
			at = "." + at
		}
		path, _ := value.ParsePath("value" + at) // it was made from one
		_ = path.Set(holder, texts)              // and leads to a value
	}
	return holder["value"]
}
