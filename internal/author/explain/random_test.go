package explain_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/explain"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/value"
)

// randomStatement says a few things about few values, so that records often meet.
func randomStatement(rng *rand.Rand) commit.Definition {
	key := func() string { return string(rune('a' + rng.IntN(3))) }
	number := func() any { return int64(2 + rng.IntN(50)) }
	some := func(all map[string]any) map[string]any {
		for _, name := range []string{"any", "drops", "price", "sell", "stats", "words"} {
			if rng.IntN(3) > 0 {
				delete(all, name)
			}
		}
		return all
	}
	counts := func() map[string]any {
		return some(map[string]any{
			"price": number(), "sell": number(), "stats": map[string]any{key(): number()},
			"drops": map[string]any{key(): map[string]any{"count": number()}}, "any": map[string]any{key(): number()},
		})
	}
	drops := func() any { return []any{map[string]any{"item": key(), "count": number()}} }
	return commit.Definition{
		SkipUnfit: true,
		Fields: some(map[string]any{
			"price": number(), "sell": number(), "stats": map[string]any{key(): number()}, "drops": drops(), "words": []any{key()},
			"any": []any{number(), map[string]any{key(): number()}, map[string]any{}}[rng.IntN(3)],
		}),
		Relative: map[string]map[string]any{
			"add":    counts(),
			"remove": some(map[string]any{"stats": key(), "drops": key(), "words": key(), "any": key()}),
			"append": some(map[string]any{"drops": drops(), "words": key()}),
		},
	}
}

func TestTheLastStepGivesTheResult(t *testing.T) {
	const schemaText = `{"records": {"drop": {"item": "string", "count": "int = 1"}}, "fields": {
		"price": "int = 7", "sell": "int = (price * 2)", "stats": "map<string, int>", "drops": "list<drop> by(item)", "words": "list<string>", "any": "any"}}`
	rng := rand.New(rand.NewPCG(1, 2))
	for round := range 150 {
		reg := registry(t, schemaText, "[]")
		var names []string
		ok(t, reg.Update(func(tx *itemreg.Tx) error {
			for i := range 5 {
				def := randomStatement(rng)
				if rng.IntN(2) == 0 {
					def = def.With("mod", randomStatement(rng), nil)
				}
				rng.Shuffle(i, func(a, b int) { names[a], names[b] = names[b], names[a] })
				def.SetParents(names[:min(i, rng.IntN(4))])
				def.Name = fmt.Sprint("item", i)
				names = append(names, def.Name)
				ok(t, tx.Put(itemreg.Definition(def)))
			}
			return nil
		}))
		for _, name := range names {
			e, err := explain.Item(reg, name, explain.Options{})
			ok(t, err)
			it, _ := reg.Snapshot().Lookup(name)
			if fault := faultIn(e, it); fault != "" {
				t.Fatalf("round %d, %s: %s\n%s", round, name, fault, summary(e))
			}
		}
	}
}

// faultIn holds an explanation to the item, whose schema must not respell values.
func faultIn(e *explain.Explanation, it *itemreg.Item) string {
	explained := map[string]bool{}
	for _, v := range e.Values {
		steps := slices.DeleteFunc(slices.Clone(v.Steps), func(s explain.Step) bool { return s.Overridden || s.Skipped != "" })
		var last any
		if len(steps) > 0 && steps[len(steps)-1].Result != nil {
			last = steps[len(steps)-1].Result.V
		}
		want, _ := it.Field(v.At)
		_, hasParts := want.(map[string]any)
		explained[v.Field], hasParts = true, hasParts || v.Path == "drops"
		switch text := value.JSON(want); {
		case v.Field == "":
		case v.Result != nil && value.JSON(v.Result.V) != text:
			return v.Path + " is not at " + v.At
		case hasParts && text != "{}" && text != "[]": // they have steps of their own
		case value.JSON(last) != text:
			return v.Path + " does not end in " + text
		case len(steps) > 0 && steps[0].Op == explain.Default && v.Field != "price" && v.Field != "drops":
			return v.Path + " has no default"
		}
	}
	for field := range it.Fields() {
		if !explained[field] {
			return field + " is missing"
		}
	}
	return ""
}
