package index_test

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/index"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/pack"
	"github.com/itemreg/itemreg/schema"
)

// A ware is what the model's registry holds. A zero code or level leaves it out of that index.
type ware struct {
	Hash  itemreg.StringHash
	Code  uint8
	Zone  string
	Level int
	Shops []int
}

type code struct {
	Code uint8
	Zone string
}

func codeOf(w *ware) (code, bool) { return code{w.Code, w.Zone}, w.Code != 0 }
func levelOf(w *ware) (int, bool) { return w.Level, w.Level != 0 }
func shopsOf(w *ware) []int       { return w.Shops }

const (
	codes  = 120
	levels = 8
	shops  = 4
)

var (
	zones = []string{"north", "south"}
	kinds = []string{"offer", "menu", "ore", "gem", "npc"}
	bound = []string{"offer", "menu", "ore"}
)

// wareSchema varies in which kinds are ordered, and in whether the view has gems.
func wareSchema(t *testing.T, variant int) *schema.Schema {
	const fields = `"fields": {"code": "uint8", "zone": "string", "level": "int32", "shops": "list<int32>"}`
	s, err := schema.Parse(fmt.Appendf(nil, `{"kinds": {"offer": {"ordered": true, %[1]s}, "menu": {"ordered": %[2]t, %[1]s}, "ore": {%[1]s}, "gem": {%[3]s}, "npc": {%[1]s}}}`,
		fields, variant&1 == 0, []string{fields, `"extends": "ore"`}[variant>>1]))
	expect.OK(t, err)
	return s
}

// indexes has one of each sort, and those that hash once more with keys that all collide.
type indexes struct {
	unique [2]*index.UniqueIndex[ware, code]
	group  [2]*index.GroupIndex[ware, int]
	sorted *index.SortedIndex[ware, int]
}

func indexAll(t *testing.T, v index.View[ware]) (x indexes) {
	t.Helper()
	var errs [5]error
	x.unique[0], errs[0] = index.Unique(v, codeOf)
	x.unique[1], errs[1] = index.CollidingUnique(v, codeOf)
	x.group[0], errs[2] = index.Group(v, shopsOf)
	x.group[1], errs[3] = index.CollidingGroup(v, shopsOf)
	x.sorted, errs[4] = index.Sorted(v, levelOf)
	expect.OK(t, errs[:]...)
	return x
}

func (x indexes) at(s *itemreg.Snapshot) indexes {
	for i := range 2 {
		x.unique[i], x.group[i] = x.unique[i].At(s), x.group[i].At(s)
	}
	x.sorted = x.sorted.At(s)
	return x
}

// scan decodes the bound kinds without a view, in the order that the package promises.
func scan(t *testing.T, s *itemreg.Snapshot) (list []ware) {
	var others []ware
	for _, k := range s.Schema().Kinds() {
		if !slices.Contains(bound, k.Name) && !slices.Contains(s.Schema().Heirs("ore"), k.Name) {
			continue
		}
		for it := range s.ByKind(k.Name) {
			var w ware
			if expect.OK(t, it.Decode(&w)); it.Kind() != k.Name {
				continue
			} else if k.Ordered {
				list = append(list, w)
			} else {
				others = append(others, w)
			}
		}
	}
	slices.SortFunc(others, func(a, b ware) int { return cmp.Compare(a.Hash, b.Hash) })
	return append(list, others...)
}

func values[T any](seq iter.Seq[*T]) (list []T) {
	for v := range seq {
		list = append(list, *v)
	}
	return list
}

func found[T any](v *T, ok bool) []T {
	if ok {
		return []T{*v}
	}
	return nil
}

func where(all []ware, keep func(ware) bool) (list []ware) {
	for _, w := range all {
		if keep(w) {
			list = append(list, w)
		}
	}
	return list
}

// check asks the indexes every question, and holds the answers to a scan.
func (x indexes) check(t *testing.T, all []ware) {
	t.Helper()
	byCode := map[code][]ware{}
	for _, w := range all {
		if k, ok := codeOf(&w); ok {
			byCode[k] = append(byCode[k], w)
		}
	}
	for i := range 2 {
		expect.OK(t, x.unique[i].Err(), x.group[i].Err(), x.sorted.Err())
		for n := range (codes + 1) * len(zones) {
			k := code{uint8(n / len(zones)), zones[n%len(zones)]}
			if got := found(x.unique[i].Get(k)); got != nil || byCode[k] != nil {
				expect.Equal(t, got, byCode[k])
			}
		}
		expect.Equal(t, x.unique[i].Len(), len(byCode))
		for shop := range shops + 1 {
			want := where(all, func(w ware) bool { return slices.Contains(w.Shops, shop) })
			expect.Equal(t, values(x.group[i].All(shop)), want)
			expect.Equal(t, x.group[i].Count(shop), len(want))
		}
	}
	sorted := where(all, func(w ware) bool { return w.Level != 0 })
	slices.SortStableFunc(sorted, func(a, b ware) int { return a.Level - b.Level })
	expect.Equal(t, values(x.sorted.All()), sorted)
	expect.Equal(t, x.sorted.Len(), len(sorted))
	for k := range levels + 2 {
		expect.Equal(t, values(x.sorted.Range(k, k+2)), where(sorted, func(w ware) bool { return w.Level >= k && w.Level <= k+2 }))
		var floor, ceiling []ware
		for _, w := range sorted {
			if w.Level <= k {
				floor = []ware{w}
			}
			if w.Level >= k && ceiling == nil {
				ceiling = []ware{w}
			}
		}
		expect.Equal(t, [][]ware{found(x.sorted.Floor(k)), found(x.sorted.Ceiling(k))}, [][]ware{floor, ceiling})
	}
	slices.Reverse(sorted)
	expect.Equal(t, values(x.sorted.Backward()), sorted)
}

func hasDuplicates(all []ware) bool {
	seen := map[code]bool{}
	return slices.ContainsFunc(all, func(w ware) bool {
		k, ok := codeOf(&w)
		again := ok && seen[k]
		seen[k] = true
		return again
	})
}

// A designer makes random changes.
type designer struct {
	*rand.Rand
	t     *testing.T
	names int
}

func (d *designer) newName() string {
	d.names++
	return fmt.Sprint("ware", d.names)
}

func (d *designer) definition(name string, withCode bool) itemreg.Definition {
	def := itemreg.Definition{Name: name, Kind: kinds[d.IntN(len(kinds))], Fields: map[string]any{"zone": zones[d.IntN(len(zones))]}}
	if withCode {
		def.Fields["code"] = d.IntN(codes + 1)
	}
	if d.IntN(3) == 0 {
		def.Parent = "base"
		return def
	}
	list := []int{}
	for range d.IntN(4) {
		list = append(list, d.IntN(shops))
	}
	def.Fields["level"], def.Fields["shops"] = d.IntN(levels+1), list
	return def
}

func (d *designer) template() itemreg.Definition {
	return itemreg.Definition{Name: "base", Kind: "ore", Template: true, Fields: map[string]any{"level": d.IntN(levels + 1), "shops": []int{d.IntN(shops)}}}
}

func (d *designer) change(tx *itemreg.Tx) error {
	var names []string
	for it := range tx.Base().All() {
		names = append(names, it.Name())
	}
	slices.Sort(names)
	d.Shuffle(len(names), reflect.Swapper(names))
	var errs []error
	for n := 1 + d.IntN(4); n > 0 && len(names) >= 6; n, names = n-1, names[6:] {
		switch d.IntN(14) {
		case 0, 1, 2:
			errs = append(errs, tx.Put(d.definition(d.newName(), true)))
		case 3, 4, 5:
			errs = append(errs, tx.Put(d.definition(names[0], true)))
		case 6:
			errs = append(errs, tx.Delete(names[0]))
		case 7:
			errs = append(errs, tx.Rename(names[0], d.newName()))
		case 8:
			errs = append(errs, tx.Merge(names[0], names[1]))
		case 9:
			errs = append(errs, tx.Put(d.template()))
		case 10, 11:
			errs = append(errs, tx.Arrange(names[:6]...))
		case 12:
			a, _ := tx.Get(names[0])
			b, _ := tx.Get(names[1])
			a.Fields, b.Fields = b.Fields, a.Fields
			errs = append(errs, tx.Put(a), tx.Put(b))
		case 13:
			errs = append(errs, tx.SetSchema(wareSchema(d.t, d.IntN(4))))
		}
	}
	return errors.Join(errs...)
}

func (d *designer) start(tx *itemreg.Tx, items int) error {
	errs := []error{tx.SetSchema(wareSchema(d.t, 0)), tx.Put(d.template())}
	for i := range items {
		def := d.definition(d.newName(), false)
		if i < codes {
			def.Fields["code"] = i
		}
		errs = append(errs, tx.Put(def))
	}
	return errors.Join(errs...)
}

func open(t *testing.T, path string) *itemreg.Registry {
	t.Helper()
	r, err := itemreg.Open(path, &itemreg.Options{Create: true, InMemory: path == "", Logger: slog.New(slog.DiscardHandler)})
	expect.OK(t, err)
	t.Cleanup(func() { expect.OK(t, r.Close()) })
	return r
}

func bind[T any](t *testing.T, r *itemreg.Registry, kinds ...string) *itemreg.View[T] {
	t.Helper()
	v, err := itemreg.Bind[T](r, kinds...)
	expect.OK(t, err)
	return v
}

func TestIndexesEqualAScan(t *testing.T) {
	for seed, size := range []struct{ items, steps int }{{30, 150}, {2000, 16}} {
		t.Run(fmt.Sprint(size.items, " items"), func(t *testing.T) {
			d, dir := &designer{Rand: rand.New(rand.NewPCG(uint64(seed), 5)), t: t}, t.TempDir()
			path := filepath.Join(dir, "items.db")
			server := open(t, path)
			expect.OK(t, server.Update(func(tx *itemreg.Tx) error { return d.start(tx, size.items) }))
			view := bind[ware](t, server, bound...)
			live, other := indexAll(t, view), open(t, path)
			past, refusals := []*itemreg.Snapshot{server.Snapshot()}, 0
			if !testenv.Full() {
				size.steps /= 2
			}
			for range size.steps {
				var proposed *itemreg.Snapshot
				change := func(tx *itemreg.Tx) (err error) {
					if err = d.change(tx); err == nil {
						proposed, err = tx.Preview()
					}
					return err
				}
				var err error
				switch d.IntN(5) {
				case 0, 1:
					err = server.Update(change)
				case 2, 3:
					expect.OK(t, other.Update(change))
					if err = server.Reload(); err != nil {
						expect.OK(t, other.Revert(other.Snapshot().Revision(), nil), server.Reload())
					}
				case 4: // a new file takes the place of the old
					next := filepath.Join(dir, "next.db")
					expect.OK(t, other.Update(change), other.Backup(next), os.Rename(next, path))
					if err = server.Reload(); err != nil {
						expect.OK(t, other.Revert(other.Snapshot().Revision(), nil), server.Reload())
					}
				}
				if proposed != nil && hasDuplicates(scan(t, proposed)) {
					var duplicate *index.DuplicateError
					expect.Equal(t, errors.As(err, &duplicate) && errors.Is(err, itemreg.ErrRefused), true)
					refusals++
				} else {
					expect.OK(t, err)
					expect.Equal(t, scan(t, server.Snapshot()), scan(t, proposed))
				}
				past = append(past, server.Snapshot())
				live.check(t, scan(t, server.Snapshot()))
				earlier := past[d.IntN(len(past))]
				live.at(earlier).check(t, scan(t, earlier))
			}
			if refusals == 0 || refusals > size.steps/2 {
				t.Fatalf("%d of %d changes were refused", refusals, size.steps)
			}

			// Whatever has no history gives the same answers in the same order.
			last, want := server.Snapshot(), scan(t, server.Snapshot())
			stripped := filepath.Join(dir, "release.db")
			expect.OK(t, last.Strip(stripped), os.Remove(stripped+".names"))
			release := open(t, stripped)
			indexAll(t, bind[ware](t, release, bound...)).check(t, want)
			live.at(release.Snapshot()).check(t, want)
			indexAll(t, view.At(past[0])).check(t, scan(t, past[0]))
			indexAll(t, packView[ware](t, last, bound...)).at(past[0]).check(t, want)
		})
	}
}

func packView[T any](t *testing.T, s *itemreg.Snapshot, kinds ...string) *pack.View[T] {
	t.Helper()
	data, err := pack.Marshal(s, &pack.Options{KeepNames: true})
	expect.OK(t, err)
	p, err := pack.FromBytes(data)
	expect.OK(t, err)
	v, err := pack.Bind[T](p, kinds...)
	expect.OK(t, err)
	return v
}
