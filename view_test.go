package itemreg_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/strhash"
)

type goods struct{ Price int16 }

func bind[T any](t testing.TB, r *itemreg.Registry, kinds ...string) *itemreg.View[T] {
	t.Helper()
	v, err := itemreg.Bind[T](r, kinds...)
	ok(t, err)
	return v
}

// price returns -1 for an item that the view lacks.
func price(v *itemreg.View[goods], name string) int {
	if g, found := v.Lookup(name); found {
		return int(g.Price)
	}
	return -1
}

func TestBindFillsEveryShape(t *testing.T) {
	type base struct{ MaxStack uint8 }
	type node struct{ Next *node }
	type everything struct {
		base
		Name    string
		Own     string             `itemreg:"$name"`
		Hash    itemreg.StringHash `json:"-" itemreg:"$hash"`
		Tags    []string
		Label   string
		Cost    int64   `json:"price,omitempty"`
		Weight  float32 `json:"other" itemreg:"kg"`
		Whole   int
		Upgrade itemreg.StringHash
		Recipe  []struct{ Count *int }
		Size    [3]int
		Levels  map[int]string
		When    time.Time
		Chain   node
		Extra   any
		Absent  string   `itemreg:",optional"`
		Skipped chan int `itemreg:"-"`
	}
	r, err := itemreg.New(def{Name: "Axe", Tags: []string{"melee"}, Labels: map[string]string{"en": "An Axe"}, Fields: fields{
		"max_stack": 200, "name": "from the field", "price": -5, "kg": 0.1, "whole": 3.0, "upgrade": "BIG_AXE",
		"recipe": []any{fields{"count": 2}, fields{"count": nil}}, "size": []int{1, 2}, "levels": fields{"10": "ten"},
		"when": "2020-01-02T03:04:05Z", "chain": fields{"next": fields{}}, "extra": []any{1.0}, "unbound": fields{"x": 1},
	}})
	ok(t, err)
	two := 2
	want := everything{
		base: base{200}, Name: "from the field", Own: "Axe", Hash: itemreg.Hash("axe"), Tags: []string{"melee"}, Label: "An Axe",
		Cost: -5, Weight: 0.1, Whole: 3, Upgrade: itemreg.Hash("big_axe"), Recipe: []struct{ Count *int }{{&two}, {}},
		Size: [3]int{1, 2}, Levels: map[int]string{10: "ten"}, When: time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC),
		Chain: node{&node{}}, Extra: []any{1.0},
	}
	got, _ := bind[everything](t, r).Lookup("axe")
	equal(t, *got, want)
	decoded := everything{Absent: "stale"}
	ok(t, item(t, r, "axe").Decode(&decoded))
	equal(t, decoded, want)
}

// fit binds one value, once with bytes after it for the quick path and once without.
func fit[T any](t *testing.T, v any, want *T) {
	t.Helper()
	for _, labels := range []map[string]string{nil, {"en": "a label that follows the fields"}} {
		r, err := itemreg.New(def{Name: "axe", Labels: labels, Fields: fields{"x": v}})
		ok(t, err)
		view, err := itemreg.Bind[struct{ X T }](r)
		if want == nil {
			fails(t, err, `"axe"`, "field x")
			continue
		}
		ok(t, err)
		got, _ := view.Lookup("axe")
		equal(t, got.X, *want)
	}
}

func TestValuesNeverWrapOrTruncate(t *testing.T) {
	fit(t, 127, new(int8(127)))
	fit[int8](t, 128, nil)
	fit(t, -128, new(int8(-128)))
	fit[int8](t, -129, nil)
	fit(t, 65535, new(uint16(65535)))
	fit[uint16](t, 65536, nil)
	fit[int16](t, 32768, nil)
	fit[int32](t, int64(1<<31), nil)
	fit(t, int64(1<<32-1), new(int64(1<<32-1)))
	fit[uint64](t, -1, nil)
	fit(t, uint64(math.MaxUint64), new(uint64(math.MaxUint64)))
	fit[int64](t, uint64(1<<63), nil)
	fit[int](t, 1.5, nil)
	fit[int](t, "1", nil)
	fit[string](t, 1, nil)
	fit[bool](t, 1, nil)
	fit(t, true, new(true))
	fit(t, 7, new(7.0))
	fit[float64](t, int64(1<<53+1), nil)
	fit[float32](t, 1<<24+1, nil)
	fit[float32](t, 1e39, nil)
	fit[[1]int](t, []int{1, 2}, nil)
	fit[itemreg.StringHash](t, 5, nil)
	fit(t, nil, new(0))
}

func TestBindCatchesMisspellings(t *testing.T) {
	r, _ := create(t, itemreg.Options{}, sword)
	_, err := itemreg.Bind[struct{ Prise int }](r)
	fails(t, err, "Prise", `did you mean "price"`)
	_, err = itemreg.Bind[struct{ Recipe []struct{ Cuont int } }](r)
	fails(t, err, "Cuont", `did you mean "count"`)
	_, err = itemreg.Bind[goods](r, "wepon")
	fails(t, err, `did you mean "weapon"`)
	_, err = itemreg.Bind[struct{ F func() }](r)
	fails(t, err, "func()")

	ok(t, setSchema(t, r, `{"kinds": {"weapon": {"open": true}, "food": {"fields": {"hit_points": "int32"}}}}`))
	equal(t, bind[struct{ HitPoints int }](t, r, "food").Len(), 0)

	bind[struct {
		Price int `itemreg:",required"`
	}](t, r, "weapon")
	fails(t, put(r, def{Name: "club", Kind: "weapon"}), `"club"`, "required")
}

func TestViewFollowsCommits(t *testing.T) {
	for _, algorithm := range []strhash.Algorithm{strhash.XXH3, strhash.FNV1} {
		r, _ := create(t, itemreg.Options{Algorithm: algorithm}, def{Name: "apple", Kind: "food", Fields: fields{"price": 1}}, sword)
		unbound := r.Snapshot()
		v := bind[goods](t, r, "food")
		first := r.Snapshot()
		equal(t, []int{price(v, "APPLE"), price(v, r.Hash("apple").Hex()), price(v, "iron_sword"), v.Len()}, []int{1, 1, -1, 1})

		ok(t, rename(r, "apple", "pear"))
		ok(t, put(r, def{Name: "pear", Kind: "food", Fields: fields{"price": 2}}, def{Name: "plum", Parent: "pear"}))
		equal(t, []int{price(v, "apple"), price(v, "pear"), price(v, "plum"), v.Len()}, []int{2, 2, 2, 2})
		for it, g := range v.All() {
			equal(t, []any{it.Kind(), g.Price}, []any{"food", int16(2)})
		}
		equal(t, []int{price(v.At(first), "apple"), price(v.At(unbound), "apple"), price(v.At(first), "pear")}, []int{1, 1, -1})

		ok(t, put(r, priced("pear", 3)))
		equal(t, []int{price(v, "apple"), price(v, "plum"), v.Len()}, []int{-1, -1, 0})
	}
}

func TestViewFindsNamesOfEveryLength(t *testing.T) {
	var defs []def
	for n := 1; n <= 140; n++ {
		name := strings.Repeat("aZ_@[0z`{A", 14)[:n]
		defs = append(defs, priced(name, n), priced("É"+name, -n), priced("0"+name, 200+n))
	}
	r, err := itemreg.New(defs...)
	ok(t, err)
	v := bind[goods](t, r)
	for _, d := range defs {
		want := d.Fields["price"].(int)
		got := []int{price(v, strings.ToUpper(d.Name)), price(v, strings.ToLower(d.Name)), price(v, itemreg.Hash(d.Name).Hex()), price(v, d.Name+"~")}
		equal(t, got, []int{want, want, want, -1})
	}
}

func TestViewRefusesDataWholeUntilClosed(t *testing.T) {
	r, path := create(t, itemreg.Options{}, priced("apple", 1))
	v := bind[goods](t, r)
	err := put(r, priced("pear", 2), priced("apple", 40000))
	is(t, err, itemreg.ErrRefused)
	fails(t, err, `"apple"`, "price", "40000", "int16")
	equal(t, names(open(t, path).Snapshot().All()), []string{"apple"})

	// Another process has no such view. The server refuses its data, then repairs it.
	ok(t, put(open(t, path), priced("pear", 2), priced("apple", 40000)))
	is(t, r.Reload(), itemreg.ErrRefused)
	equal(t, []int{price(v, "apple"), price(v, "pear"), r.Snapshot().Len()}, []int{1, -1, 1})
	ok(t, put(r, priced("apple", 5)))
	equal(t, []int{price(v, "apple"), price(v, "pear")}, []int{5, 2})

	v.Close()
	ok(t, put(r, priced("apple", 40000)))
	equal(t, price(v, "apple"), 5)
	late := v.At(r.Snapshot())
	fails(t, late.Err(), `"apple"`)
	equal(t, []int{price(late, "apple"), price(late, "pear")}, []int{-1, 2})
}

func TestSlotsOfClosedViewsAreReusedSafely(t *testing.T) {
	r, err := itemreg.New(priced("apple", 1))
	ok(t, err)
	kept := bind[goods](t, r)
	kept.Close()
	for i := range 50 {
		v := bind[struct{ Price float64 }](t, r)
		ok(t, put(r, priced("apple", i)))
		got, _ := v.Lookup("apple")
		equal(t, got.Price, float64(i))
		v.Close()
		runtime.GC()
	}
	equal(t, price(kept, "apple"), 1)
}

func TestCopyOfAClosedViewKeepsItsData(t *testing.T) {
	r, err := itemreg.New(priced("apple", 7))
	ok(t, err)
	v := bind[goods](t, r)
	ix, err := itemreg.NewIndex(bind[goods](t, r), func(g *goods) (int64, bool) { return int64(g.Price), true })
	ok(t, err)
	view, index := new(*v), new(*ix)
	v.Close()
	ix.Close()
	for i := range 20 {
		runtime.GC()
		runtime.Gosched() // cleanups run on another goroutine
		bind[struct{ Name string }](t, r)
		ok(t, put(r, priced("apple", 100+i)))
		indexed, found := index.Get(7)
		equal(t, []any{price(view, "apple"), found && indexed.Price == 7}, []any{7, true})
	}
}

func TestFixedIndexReportsNumbersThatRepeat(t *testing.T) {
	r, err := itemreg.New(priced("apple", 1), priced("pear", 1))
	ok(t, err)
	old := r.Snapshot()
	ok(t, put(r, priced("pear", 2)))
	ix, err := itemreg.NewIndex(bind[goods](t, r), func(g *goods) (int64, bool) { return int64(g.Price), true })
	ok(t, err, ix.Err(), ix.At(r.Snapshot()).Err())
	fails(t, ix.At(old).Err(), "apple", "pear", "the number 1")
}

func TestViewsChangeInOneStep(t *testing.T) {
	r, err := itemreg.New(priced("a", 0), priced("b", 0))
	ok(t, err)
	first, second := bind[goods](t, r), bind[goods](t, r)
	var stop atomic.Bool
	var readers sync.WaitGroup
	for range 2 {
		readers.Go(func() {
			for !stop.Load() {
				s := r.Snapshot()
				a, b := price(first.At(s), "a"), price(second.At(s), "b")
				if one, two, three := price(first, "a"), price(second, "a"), price(first, "b"); a != b || a != int(s.Revision())-1 || two < one || three < two {
					t.Errorf("revision %d: %d and %d, then %d, %d, %d", s.Revision(), a, b, one, two, three)
					return
				}
				runtime.Gosched()
			}
		})
	}
	for i := 1; i < 500 && err == nil; i++ {
		err = put(r, priced("a", i), priced("b", i))
	}
	stop.Store(true)
	readers.Wait()
	ok(t, err)
}

func TestLargeViewMatchesItsItems(t *testing.T) {
	type wide struct {
		Price int
		Late  string
		Pad   [40]int64 `itemreg:"-"`
	}
	defs := make([]def, 20000)
	for i := range defs {
		defs[i] = priced(fmt.Sprint("item_", i), i)
	}
	defs[777].Fields["late"] = "only here"
	r, path := create(t, itemreg.Options{}, defs...)
	narrow, large := bind[goods](t, open(t, path)), bind[wide](t, r)
	for i, d := range defs {
		if w, found := large.Lookup(d.Name); !found || w.Price != i || price(narrow, d.Name) != i {
			t.Fatalf("%s: %v, %d", d.Name, w, price(narrow, d.Name))
		}
	}
	equal(t, []int{narrow.Len(), large.Len()}, []int{len(defs), len(defs)})
	ok(t, put(r, priced("item_12345", 40000)))
	_, err := itemreg.Bind[goods](r)
	fails(t, err, "item_12345")
}

func TestIndexByNumber(t *testing.T) {
	r, _ := create(t, itemreg.Options{}, priced("air", 0), priced("stone", 1), priced("unlisted", -1))
	v := bind[struct {
		Name  string
		Price int64
	}](t, r)
	type row = struct {
		Name  string
		Price int64
	}
	ix, err := itemreg.NewIndex(v, func(it *row) (int64, bool) { return it.Price, it.Price >= 0 })
	ok(t, err)
	at := func(ix *itemreg.Index[row]) (list []string) {
		for id := int64(-1); id < 3; id++ {
			if it, found := ix.Get(id); found {
				list = append(list, fmt.Sprint(id, it.Name))
			}
		}
		return list
	}
	first := r.Snapshot()
	fails(t, put(r, priced("dirt", 1)), `"stone"`, `"dirt"`)
	ok(t, r.Update(func(tx *itemreg.Tx) error {
		return errors.Join(tx.Put(priced("air", 1)), tx.Put(priced("stone", 0)), tx.Rename("stone", "rock"))
	}))
	equal(t, at(ix), []string{"0rock", "1air"})
	equal(t, at(ix.At(first)), []string{"0air", "1stone"})
	ok(t, remove(r, "air"))
	equal(t, at(ix), []string{"0rock"})
	ix.Close()
	ok(t, put(r, priced("dirt", 0)))
}
