package pack_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/pack"
	"github.com/itemreg/itemreg/strhash"
)

func TestViewMatchesAMap(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, algorithm := range strhash.Algorithms() {
		for _, n := range []int{0, 1, 2, 3, 7, 64, 65, 4200} {
			s := numbered(t, strhash.Hasher{Algorithm: algorithm}, n)
			p := inMemory(s, nil)
			v := must(pack.Bind[struct{ Price int64 }](p))
			model := map[itemreg.StringHash]int64{}
			var probes []itemreg.StringHash
			for it := range s.All() {
				model[it.Hash()], _ = it.Int("price")
				probes = append(probes, it.Hash(), it.Hash()^1<<rng.IntN(64))
			}
			for small := range itemreg.StringHash(100) { // among them, the marks of vacant cells
				probes = append(probes, small, itemreg.StringHash(rng.Uint64()))
			}
			for _, h := range probes {
				want, there := model[h]
				got, inView := v.Get(h)
				_, inPack := p.Get(h)
				if inView != there || inPack != there || there != (got != nil) || there && got.Price != want {
					t.Fatalf("%s, %d items: %s gives %v, %t, %t; want %d, %t", algorithm, n, h.Hex(), got, inView, inPack, want, there)
				}
			}
			equal(t, v.Len(), n)
		}
	}
}

func TestViewOfOneKind(t *testing.T) {
	type item struct {
		Name    string
		Price   int
		Upgrade itemreg.StringHash
	}
	p := must(pack.Open(onDisk(t, shop(t, strhash.Hasher{}).Snapshot(), nil)))
	weapons, materials := must(pack.Bind[item](p, "weapon")), must(pack.Bind[item](p, "material"))
	show := func(it *item, _ bool) string { return fmt.Sprint(it) }
	sword := show(&item{"Iron_Sword", 120, itemreg.Hash("épée")}, true)
	equal(t, []string{show(weapons.Lookup("IRON_SWORD")), show(weapons.Lookup("0x7feecebea66bc9ab")), show(weapons.ByID(0))}, []string{sword, sword, sword})
	equal(t, []string{show(weapons.Lookup("tin_bar")), show(materials.ByID(0)), show(weapons.ByID(1))}, []string{"<nil>", "<nil>", "<nil>"})
	equal(t, show(materials.Lookup("tin_bar")), show(&item{Name: "tin_ingot", Price: 1}, true))
	var listed []string
	for it, value := range materials.All() {
		listed = append(listed, it.Name(), value.Name)
	}
	equal(t, listed, []string{"tin_ingot", "tin_ingot"})
}

func refusedAlike[T any](t *testing.T, kinds ...string) {
	t.Helper()
	r := shop(t, strhash.Hasher{})
	_, want := itemreg.Bind[T](r, kinds...)
	_, got := pack.Bind[T](inMemory(r.Snapshot(), &pack.Options{KeepNames: true}), kinds...)
	if want == nil || got == nil || got.Error() != want.Error() {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestBindRefusesWhatARegistryDoes(t *testing.T) {
	refusedAlike[struct{ Prise int }](t)
	refusedAlike[struct{ Price int8 }](t)
	refusedAlike[struct{ Price chan int }](t)
	refusedAlike[struct{ Upgrade string }](t)
	refusedAlike[struct{ Price int }](t, "wepon")
}

// Threads share the items, and each sees only its own.
func TestBindJudgesWhatAnyThreadDecodes(t *testing.T) {
	defs := make([]def, 4200)
	for i := range defs {
		defs[i] = def{Name: fmt.Sprint("item_", i), Fields: fields{"price": 1}}
	}
	slices.SortFunc(defs, func(a, b def) int { return cmp.Compare(itemreg.Hash(a.Name), itemreg.Hash(b.Name)) })
	last := defs[len(defs)-1]
	last.Fields["price"], last.Fields["rare"] = 300, true
	p := inMemory(must(itemreg.New(defs...)).Snapshot(), &pack.Options{KeepNames: true})
	got, _ := must(pack.Bind[struct{ Rare bool }](p)).Lookup(last.Name)
	equal(t, got.Rare, true)
	if _, err := pack.Bind[struct{ Price int8 }](p); err == nil || !strings.Contains(err.Error(), last.Name) {
		t.Errorf("got %v, want an error about %s", err, last.Name)
	}
}

func TestOnlyAViewOfOneItemHasASingleOne(t *testing.T) {
	for n := range 3 {
		v := must(pack.Bind[struct{ Price int64 }](inMemory(numbered(t, strhash.Hasher{}, n), nil)))
		var want *struct{ Price int64 }
		for _, value := range v.All() {
			if n == 1 {
				want = value
			}
		}
		if got := v.Single(); got != want || (got != nil) != (n == 1) {
			t.Errorf("with %d items, got %v", n, got)
		}
	}
}
