package index_test

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"weak"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/index"
	"github.com/itemreg/itemreg/internal/testkit/expect"
)

type thing struct {
	Name string
	N    int `itemreg:"n,optional"`
}

func numberOf(v *thing) (int, bool) { return v.N, true }
func numbersOf(v *thing) []int      { return []int{v.N} }

type numbers = map[string]int

func put(r *itemreg.Registry, things numbers) error {
	return r.Update(func(tx *itemreg.Tx) (err error) {
		for name, n := range things {
			err = errors.Join(err, tx.Put(itemreg.Definition{Name: name, Fields: map[string]any{"n": n}}))
		}
		return err
	})
}

func withThings(t *testing.T, things numbers) (*itemreg.Registry, *itemreg.View[thing]) {
	t.Helper()
	r := open(t, "")
	expect.OK(t, put(r, things))
	return r, bind[thing](t, r)
}

// counted returns n things, each with its own number plus an offset.
func counted(n, offset int) numbers {
	things := numbers{}
	for i := range n {
		things[fmt.Sprint("thing", i)] = i + offset
	}
	return things
}

func must[X any](x X, err error) X {
	if err != nil {
		panic(err)
	}
	return x
}

func TestSharedKeysAreRefusedWhole(t *testing.T) {
	r, v := withThings(t, numbers{"axe": 1, "bow": 2, "cap": 3})
	ix := must(index.Unique(v, numberOf))
	before := r.Snapshot()
	expect.Fails(t, put(r, numbers{"axe": 2, "dart": 4}),
		`unique index of index_test.thing: the items "axe" and "bow" both have the key 2: give one of them another key, or remove it`)
	expect.Equal(t, r.Snapshot() == before && ix.Len() == 3, true)
	expect.Equal(t, found(ix.Get(1)), []thing{{"axe", 1}})

	// The error is the same in a commit, at the start, at a snapshot, and in a pack.
	bad := numbers{"axe": 1, "bow": 2, "cap": 3, "zip": 2, "egg": 2, "fig": 3, "gem": 9, "hat": 9}
	other, otherView := withThings(t, bad)
	for range 10 {
		_, atStart := index.Unique(otherView, numberOf)
		_, inPack := index.Unique(packView[thing](t, other.Snapshot()), numberOf)
		for _, err := range []error{put(r, bad), atStart, inPack, ix.At(other.Snapshot()).Err()} {
			expect.Fails(t, err, `the items "bow", "egg" and 1 more all have the key 2: give each its own, or remove some (3 keys are shared in all)`)
			duplicate, _ := errors.AsType[*index.DuplicateError](err)
			expect.Equal(t, duplicate, &index.DuplicateError{Key: 2, Items: []string{"bow", "egg", "zip"}, MoreKeys: 2})
		}
	}
	expect.Equal(t, ix.At(other.Snapshot()).Len(), 1)

	_, err := index.Unique(v, func(*thing) (string, bool) { return "", true })
	expect.Fails(t, err, `have the key "":`)
}

func TestKeysMayBeTradedAndItemsRenamed(t *testing.T) {
	r, v := withThings(t, numbers{"axe": 1, "bow": 2})
	ix := must(index.Unique(v, numberOf))
	held, _ := ix.Get(1)
	expect.OK(t, put(r, numbers{"axe": 2, "bow": 1}), r.Update(func(tx *itemreg.Tx) error { return tx.Rename("axe", "hatchet") }))
	expect.Equal(t, slices.Concat(found(ix.Get(1)), found(ix.Get(2))), []thing{{"bow", 1}, {"hatchet", 2}})
	expect.Equal(t, ix.Len(), 2)
	expect.Equal(t, *held, thing{"axe", 1})
}

func TestNaNIsNoKey(t *testing.T) {
	r, v := withThings(t, numbers{"a": -1, "b": -1, "c": 0, "d": 4})
	root := func(v *thing) (float64, bool) { return math.Sqrt(float64(v.N)), true }
	unique, sorted := must(index.Unique(v, root)), must(index.Sorted(v, root))
	group := must(index.Group(v, func(v *thing) []float64 { return []float64{math.Sqrt(float64(v.N)), 7} }))
	expect.OK(t, put(r, numbers{"a": 9, "d": -4}))
	nan, inf := math.NaN(), math.Inf(1)
	expect.Equal(t, values(sorted.Range(-inf, inf)), []thing{{"c", 0}, {"a", 9}})
	expect.Equal(t, []int{unique.Len(), group.Count(7), group.Count(2), group.Count(nan)}, []int{2, 4, 0, 0})
	expect.Equal(t, found(unique.Get(math.Copysign(0, -1))), []thing{{"c", 0}})
	expect.Equal(t, len(slices.Concat(found(unique.Get(nan)), found(sorted.Floor(nan)), found(sorted.Ceiling(nan)),
		values(sorted.Range(nan, inf)), values(sorted.Range(-inf, nan)), values(sorted.Range(3, 0)))), 0)
}

func TestKeysThatCannotBeComparedAreRefused(t *testing.T) {
	key := func(v *thing) any {
		if v.N < 0 {
			return []int{v.N}
		}
		return v.N
	}
	makers := []func(index.View[thing]) (count func(any) int, err error){
		func(v index.View[thing]) (func(any) int, error) {
			ix, err := index.Unique(v, func(v *thing) (any, bool) { return key(v), true })
			return func(k any) int { return len(found(ix.Get(k))) }, err
		},
		func(v index.View[thing]) (func(any) int, error) {
			ix, err := index.Group(v, func(v *thing) []any { return []any{key(v)} })
			return func(k any) int { return ix.Count(k) }, err
		},
	}
	for _, makeIndex := range makers {
		r, v := withThings(t, numbers{"axe": 1})
		count := must(makeIndex(v))
		expect.Fails(t, put(r, numbers{"bow": -1}), "index of index_test.thing", "[]int")
		expect.Equal(t, []int{count(1), count(int8(1)), count(nil), count([]int{1})}, []int{1, 0, 0, 0})
		_, v = withThings(t, numbers{"bow": -1})
		_, err := makeIndex(v)
		expect.Fails(t, err, "[]int")
	}
}

func TestBadKeyFunctionsRefuseTheData(t *testing.T) {
	offset := 0
	key := func(v *thing) (int, bool) { return 60/v.N + offset, true }
	for _, makeIndex := range []func(index.View[thing]) (any, error){
		func(v index.View[thing]) (any, error) { return index.Unique(v, key) },
		func(v index.View[thing]) (any, error) { return index.Sorted(v, key) },
		func(v index.View[thing]) (any, error) {
			return index.Group(v, func(v *thing) []int { return []int{60/v.N + offset} })
		},
	} {
		r, v := withThings(t, numbers{"axe": 1, "bow": 2})
		must(makeIndex(v))
		expect.Fails(t, put(r, numbers{"cap": 0}), "divide by zero", "index_test.go")
		_, err := makeIndex(bind[thing](t, must(itemreg.New(itemreg.Definition{Name: "cap"}))))
		expect.Fails(t, err, "divide by zero")
		offset += 30 // the bow's key is now the one that the axe is under
		expect.Fails(t, put(r, numbers{"bow": 3}), "make the key function depend on its argument alone")
	}
}

func TestKeysFromTheItemFollowChangesThatTheStructDoesNotShow(t *testing.T) {
	r, v := withThings(t, numbers{"axe": 1})
	label := func(_ *thing, info itemreg.Info) (string, bool) { return info.Label("de"), true }
	tags := func(_ *thing, info itemreg.Info) []string { return info.Tags() }
	unique, group, sorted := must(index.UniqueWithInfo(v, label)), must(index.GroupWithInfo(v, tags)), must(index.SortedWithInfo(v, label))
	for _, word := range []string{"axt", "beil"} {
		expect.OK(t, r.Update(func(tx *itemreg.Tx) error {
			return tx.Put(itemreg.Definition{Name: "axe", Tags: []string{word}, Labels: map[string]string{"de": word}, Fields: map[string]any{"n": 1}})
		}))
	}
	inPack := must(index.GroupWithInfo(packView[thing](t, r.Snapshot()), tags))
	for word, want := range map[string][]thing{"axt": nil, "beil": {{"axe", 1}}} {
		expect.Equal(t, [][]thing{found(unique.Get(word)), values(group.All(word)), values(sorted.Range(word, word)), values(inPack.All(word))}, slices.Repeat([][]thing{want}, 4))
	}
}

func TestGroupLeavesItsKeysAlone(t *testing.T) {
	_, v := withThings(t, numbers{"axe": 1})
	keys := []int{3, 1, 3, 2, 1}
	ix := must(index.Group(v, func(*thing) []int { return keys }))
	expect.Equal(t, keys, []int{3, 1, 3, 2, 1})
	all := slices.Concat(slices.Collect(ix.All(1)), slices.Collect(ix.All(2)), slices.Collect(ix.All(3)))
	expect.Equal(t, len(all), 3)
	expect.Equal(t, len(slices.Compact(all)), 1) // one copy serves all its groups
}

func TestAClosedIndexKeepsItsDataAndJudgesNone(t *testing.T) {
	r, v := withThings(t, numbers{"axe": 1})
	unique, group, sorted := must(index.Unique(v, numberOf)), must(index.Group(v, numbersOf)), must(index.Sorted(v, numberOf))
	unique.At(r.Snapshot()).Close()
	expect.Fails(t, put(r, numbers{"bow": 1}), "both have the key 1")
	unique.Close()
	group.Close()
	sorted.Close()
	expect.OK(t, put(r, numbers{"bow": 1}))
	expect.Equal(t, []int{unique.Len(), group.Count(1), sorted.Len()}, []int{1, 1, 1})
	now := r.Snapshot()
	expect.Equal(t, []int{group.At(now).Count(1), sorted.At(now).Len()}, []int{2, 2})
	expect.Fails(t, unique.At(now).Err(), "both have the key 1")
}

func TestAtTellsOfItemsThatDoNotFit(t *testing.T) {
	_, v := withThings(t, numbers{"axe": 1})
	other := must(itemreg.New(itemreg.Definition{Name: "bow", Fields: map[string]any{"n": "two"}}, itemreg.Definition{Name: "cap"})).Snapshot()
	unique, group, sorted := must(index.Unique(v, numberOf)).At(other), must(index.Group(v, numbersOf)).At(other), must(index.Sorted(v, numberOf)).At(other)
	for _, err := range []error{unique.Err(), group.Err(), sorted.Err()} {
		expect.Fails(t, err, `"bow"`)
	}
	expect.Equal(t, []int{unique.Len(), group.Count(0), sorted.Len()}, []int{1, 1, 1})
}

// A list is a view of a program's own, which uses one variable for all its values.
type list []*itemreg.Item

func (l list) All() iter.Seq2[*itemreg.Item, *thing] {
	return func(yield func(*itemreg.Item, *thing) bool) {
		var v thing
		for _, it := range l {
			if v.Name = it.Name(); !yield(it, &v) {
				return
			}
		}
	}
}

func TestOtherViews(t *testing.T) {
	r, v := withThings(t, numbers{"axe": 1, "bow": 2})
	axe, _ := r.Lookup("axe")
	bow, _ := r.Lookup("bow")
	for _, l := range []list{{axe, bow}, {bow, axe}} {
		ix := must(index.Group(l, numbersOf))
		ix.Close()
		expect.Equal(t, values(ix.All(0)), []thing{{Name: l[0].Name()}, {Name: l[1].Name()}})
	}
	_, err := index.Unique(list{axe, bow}, numberOf)
	expect.Fails(t, err, `"axe" and "bow"`)

	// Read once, this would look right until the first reload.
	_, err = index.Group(struct{ *itemreg.View[thing] }{v}, numbersOf)
	expect.Fails(t, err, "give it the *itemreg.View")
}

func TestAnIndexKeepsNoPageOfItsViewAlive(t *testing.T) {
	r, v := withThings(t, numbers{"axe": 1, "bow": 2})
	unique, group, sorted := must(index.Unique(v, numberOf)), must(index.Group(v, numbersOf)), must(index.Sorted(v, numberOf))
	for n := range 2 {
		axe, _ := v.Lookup("axe")
		page := weak.Make(axe)
		expect.OK(t, put(r, numbers{"bow": 10 + n}))
		runtime.GC()
		expect.Equal(t, page.Value() == nil, true)
		expect.OK(t, put(r, numbers{"axe": 20 + n}))
	}
	expect.Equal(t, []int{unique.Len(), group.Count(21), sorted.Len()}, []int{2, 1, 2})
}

func TestACommitAsksOnlyForWhatChanged(t *testing.T) {
	r, v := withThings(t, counted(3000, 0))
	asked := map[string]bool{}
	key := func(v *thing) (int, bool) {
		asked[v.Name] = true
		return v.N, true
	}
	must(index.Unique(v, key))
	must(index.Sorted(v, key))
	must(index.Group(v, func(v *thing) []bool { _, all := key(v); return []bool{all} }))
	clear(asked)
	expect.OK(t, put(r, numbers{"thing7": -1}))
	expect.Equal(t, asked, map[string]bool{"thing7": true})
}

func TestALoopReadsOneRevisionAndMayStop(t *testing.T) {
	const n = 1200
	r, v := withThings(t, counted(n, 0))
	sorted, group := must(index.Sorted(v, numberOf)), must(index.Group(v, func(*thing) []int { return []int{0} }))
	for round, seq := range []iter.Seq[*thing]{sorted.All(), sorted.Backward(), sorted.Range(0, math.MaxInt), group.All(0)} {
		seen := 0
		for v := range seq {
			expect.Equal(t, v.N/n, round)
			if seen++; seen == 1 {
				expect.OK(t, put(r, counted(n, (round+1)*n)))
			} else if seen == n-1 {
				break
			}
		}
		expect.Equal(t, seen, n-1)
	}
}

func TestReadersSeeIndexAndViewAgree(t *testing.T) {
	const n, commits = 20, 150
	r, v := withThings(t, counted(n, 0))
	unique, sorted := must(index.Unique(v, numberOf)), must(index.Sorted(v, numberOf))
	group := must(index.Group(v, func(v *thing) []int { return []int{v.N / n} }))
	var readers sync.WaitGroup
	var done atomic.Bool
	for range 3 {
		readers.Go(func() {
			for last := false; !last; runtime.Gosched() {
				last = done.Load()
				s := r.Snapshot()
				first, _ := v.At(s).Lookup("thing0")
				same, _ := unique.At(s).Get(first.N)
				if same == nil || *same != *first || group.At(s).Count(first.N/n) != n || len(values(sorted.At(s).Range(first.N, first.N+n-1))) != n {
					t.Errorf("the indexes differ from the view at revision %d", s.Revision())
					return
				}
				// Without At, what is read later is never older.
				before, _ := v.Lookup("thing0")
				lowest, _ := sorted.Ceiling(0)
				if after, _ := v.Lookup("thing0"); lowest.N < before.N || lowest.N > after.N {
					t.Errorf("the view had %d, then the index %d, then the view %d", before.N, lowest.N, after.N)
					return
				}
			}
		})
	}
	var err error
	for i := 1; i <= commits && err == nil; i++ {
		err = put(r, counted(n, i*n))
	}
	done.Store(true)
	readers.Wait()
	expect.OK(t, err)
}

func TestReadsDoNotAllocate(t *testing.T) {
	type parts struct {
		Name string
		N    int
	}
	type weighed struct {
		Name string
		W    float64
	}
	_, v := withThings(t, counted(500, 0))
	byParts := must(index.Unique(v, func(v *thing) (parts, bool) { return parts(*v), true }))
	byWeight := must(index.Unique(v, func(v *thing) (weighed, bool) { return weighed{v.Name, float64(v.N)}, true }))
	byInitial := must(index.Group(v, func(v *thing) []string { return []string{v.Name[:1]} }))
	byName := must(index.Sorted(v, func(v *thing) (string, bool) { return v.Name, true }))
	packet, sum := []byte("thing7"), 0
	expect.Equal(t, testing.AllocsPerRun(10, func() {
		name := string(packet) // on the stack, unless it escapes
		a, _ := byParts.Get(parts{name, 7})
		b, _ := byWeight.Get(weighed{name, 7})
		c, _ := byName.Floor(name)
		d, _ := byName.Ceiling(name)
		sum = a.N + b.N + c.N + d.N + byInitial.Count(name[:1])
		for v := range byInitial.All(name[:1]) {
			sum += v.N
		}
		for v := range byName.Range(name, "thing70") {
			sum += v.N
		}
		for v := range byName.All() {
			sum += v.N
		}
		for v := range byName.Backward() {
			sum -= v.N
		}
	}), 0.0)
	expect.Equal(t, sum, 4*7+500+499*500/2+7+70)
}
