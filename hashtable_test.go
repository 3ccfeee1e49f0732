package itemreg

import (
	"maps"
	"math/rand/v2"
	"testing"
	"unsafe"
)

type largeValue struct {
	n int
	_ [200]byte
}

func TestTableMatchesMap(t *testing.T) {
	for name, key := range map[string]func(*rand.Rand) StringHash{
		"spread":     func(rng *rand.Rand) StringHash { return idKey(rng.Int64N(6000)) },
		"one bucket": func(rng *rand.Rand) StringHash { return StringHash(rng.Uint64N(40)<<32 | 7) },
		// These are the hashes that mark vacant buckets.
		"zero and one": func(rng *rand.Rand) StringHash { return StringHash(rng.Uint64N(3)<<32 | rng.Uint64N(2)) },
	} {
		t.Run(name+"/inline", func(t *testing.T) { modelTest(t, key, func(n int) int { return n }) })
		t.Run(name+"/large", func(t *testing.T) { modelTest(t, key, func(n int) largeValue { return largeValue{n: n} }) })
		t.Run(name+"/empty", func(t *testing.T) { modelTest(t, key, func(int) struct{} { return struct{}{} }) })
	}
}

// modelTest checks every version of the table at the end, so an edit that
// disturbs an earlier one is caught too.
func modelTest[V comparable](t *testing.T, key func(*rand.Rand) StringHash, valueOf func(int) V) {
	rng := rand.New(rand.NewPCG(1, 2))
	tables, models := []table{emptyTable}, []map[StringHash]V{{}}
	for round := range 60 {
		e, model := edit[V](tables[round], 0), maps.Clone(models[round])
		for step := range 1 + rng.IntN(1<<rng.IntN(11)) {
			if h := key(rng); rng.IntN(3) == 0 {
				e.delete(h)
				delete(model, h)
			} else {
				*e.put(h), model[h] = valueOf(step), valueOf(step)
			}
		}
		for h := range model {
			if round == 45 && h%64 != 0 { // shrink
				e.delete(h)
				delete(model, h)
			}
		}
		tables, models = append(tables, e.done()), append(models, model)
	}
	for i, model := range models {
		tab, listed := &tables[i], map[StringHash]V{}
		for h, v := range entries[V](tab, nil) {
			listed[h] = *v
			if p, _ := tab.find(h); unsafe.Pointer(v) != p {
				t.Fatalf("version %d: %v is listed but not found", i, h)
			}
		}
		if !maps.Equal(listed, model) || tab.len != len(model) || tab.stats().Load > 0.5 {
			t.Fatalf("version %d has %d entries and lists %d, want %d; %+v", i, tab.len, len(listed), len(model), tab.stats())
		}
		for range 200 {
			h := key(rng)
			if _, want := model[h]; tab.has(h) != want {
				t.Fatalf("version %d: found %v = %t", i, h, !want)
			}
		}
	}
}

func TestEditCopiesOnlyThePagesItTouches(t *testing.T) {
	e := edit[int](emptyTable, 0)
	for i := range 50000 {
		*e.put(idKey(int64(i))) = i
	}
	before := e.done()
	e = edit[int](before, 0)
	*e.put(idKey(7)) = -1
	after, copied := e.done(), 0
	for i, page := range after.pages {
		if page != before.pages[i] {
			copied++
		}
	}
	if copied != 1 || get[int](&before, idKey(7)) != 7 || get[int](&after, idKey(7)) != -1 {
		t.Errorf("%d of %d pages were copied", copied, len(after.pages))
	}
}

func TestStatsCountsChains(t *testing.T) {
	e := edit[int](emptyTable, 0)
	for _, h := range []StringHash{5, 1<<32 | 5, 2<<32 | 5, 9} {
		e.put(h)
	}
	tab := e.done()
	s := tab.stats()
	if s.Entries != 4 || s.Buckets != 256 || s.Visits != 7.0/4 || len(s.Chains) != 4 || s.Chains[0] != 254 || s.Chains[1] != 1 || s.Chains[3] != 1 {
		t.Errorf("%+v", s)
	}
}
