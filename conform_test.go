package itemreg_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/schema"
)

const everyTypeSchema = `{
  "enums": {"rarity": ["common", "Rare"]},
  "records": {"part": {"item": "ref required", "count": "uint8 1..9 = 1", "inner": "list<part>"}},
  "kinds": {
    "ore": {"fields": {"id": "int id"}},
    "open": {"open": true, "fields": {"m": "int = 3"}},
    "gear": {"fields": {
      "a": "int8", "b": "uint64", "c": "float32 0..10", "d": "float", "e": "string 1..3", "f": "bool = true", "g": "rarity",
      "h": "ref(ore) = iron", "i": "list<part> ..2", "j": "map<rarity, int>", "k": "map<ref, float>", "l": "any", "m": "map<string>",
      "n": "int = 1", "o": "int = 2", "p": "int = 3", "q": "float = 4", "r": "int = 5", "s": "int = 6", "t": "int = 7",
      "u": "int = 8", "v": "int = 9", "w": "string = w", "x": "int = 1", "y": "uint64 9223372036854775808.."
    }}
  }
}`

// randomValue is nearly always of type t, and then often at or just past a limit.
func randomValue(rng *rand.Rand, t *schema.Type, depth int) any {
	pick := func(values ...any) any { return values[rng.IntN(len(values))] }
	if rng.IntN(25) == 0 || t.Base == schema.Any {
		return pick(nil, true, 1, 2.5, "x", []any{1}, fields{"z": nil})
	}
	switch t.Base {
	case schema.Int, schema.Uint:
		return pick(1, 2, 3, 9, 10, 0, -1, 127, 128, 2.0, uint64(math.MaxUint64))
	case schema.Float:
		return pick(0.5, 1, 10, 10.5, -0.5, 1e300, int64(1<<53+1))
	case schema.String:
		return pick("a", "剣剣剣", "", "abcd")
	case schema.Enum:
		return pick("common", "Rare", "Rare", "rare", "epic")
	case schema.Ref:
		return pick("iron", "iron", "IRON", 7, "7", 8, "bag", "nothing")
	case schema.Bool:
		return pick(true, false)
	case schema.List:
		list := []any{}
		for range rng.IntN(max(1, 4-depth)) {
			list = append(list, randomValue(rng, t.Elem, depth+1))
		}
		return list
	}
	m := fields{}
	for i := rng.IntN(3); t.Base == schema.Map && i > 0; i-- {
		m[fmt.Sprint(randomValue(rng, t.Key, depth))] = randomValue(rng, t.Elem, depth+1)
	}
	for _, f := range t.Fields {
		if rng.IntN(len(t.Fields)) < 2 {
			m[f.Name] = randomValue(rng, f.Type, depth+1)
		}
	}
	if rng.IntN(10) == 0 {
		m[pick("0", "hh", "zz").(string)] = 1
	}
	return m
}

func TestShortcutsGiveWhatTheGeneralWayDoes(t *testing.T) {
	r, err := itemreg.New(def{Name: "iron", Kind: "ore", Fields: fields{"id": 7}}, def{Name: "bag"})
	ok(t, err)
	ok(t, setSchema(t, r, everyTypeSchema))
	rng, valid := rand.New(rand.NewPCG(3, 4)), 0
	const rounds = 4000
	for range rounds {
		item := def{Name: "x", Kind: []string{"gear", "gear", "gear", "open"}[rng.IntN(4)]}
		item.Fields, _ = randomValue(rng, r.Snapshot().Schema().Kind(item.Kind).Type(), 0).(fields)
		try := func(plainly bool, compact string) (*itemreg.Snapshot, error) {
			return r.DryRun(func(tx *itemreg.Tx) error {
				commit.Of(tx).Plainly = plainly
				ok(t, tx.SetNote(record.CompactNote, compact))
				return tx.Put(item)
			})
		}
		want, wantErr := try(true, "")
		got, err := try(false, "")
		if fmt.Sprint(err) != fmt.Sprint(wantErr) || err == nil && got.Digest() != want.Digest() {
			t.Fatalf("%v: %v, want %v", item, err, wantErr)
		}
		if err != nil {
			continue
		}
		valid++
		compact, err := try(false, "on")
		ok(t, err)
		a, _ := compact.Lookup("x")
		b, _ := want.Lookup("x")
		equal(t, []any{a.Definition(), a.Fields(), len(compact.Changes(want))}, []any{b.Definition(), b.Fields(), 0})
	}
	if valid < rounds/4 || valid > rounds*3/4 {
		t.Errorf("%d of %d items were valid, so one side is hardly compared", valid, rounds)
	}
}
