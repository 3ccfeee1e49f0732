package itemreg_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/pack"
)

const shopSchema = `{"kinds": {"shop": {"ordered": true}, "menu": {"ordered": true}, "ore": {}}}`

func rows(kind, names string) (defs []def) {
	for name := range strings.FieldsSeq(names) {
		defs = append(defs, def{Name: name, Kind: kind})
	}
	return defs
}

func orderOf(s *itemreg.Snapshot, kind string) (list []string) {
	for it := range s.ByKind(kind) {
		list = append(list, it.Name())
	}
	return list
}

func shopOrder(s *itemreg.Snapshot) string { return strings.Join(orderOf(s, "shop"), " ") }

type named struct{ Name string }

func inView(all func(func(*itemreg.Item, *named) bool)) string {
	var list []string
	for _, v := range all {
		list = append(list, v.Name)
	}
	return strings.Join(list, " ")
}

func arrange(r *itemreg.Registry, names string) error {
	return r.Update(func(tx *itemreg.Tx) error { return tx.Arrange(strings.Fields(names)...) })
}

func TestEveryReaderHasTheOrder(t *testing.T) {
	r, path := create(t, itemreg.Options{})
	ok(t, setSchema(t, r, shopSchema, slices.Concat(rows("shop", "e b"), rows("ore", "tin"), rows("menu", "y x"), rows("shop", "d a c"))...))
	server := open(t, path)
	shops, all, closed := bind[named](t, server, "shop"), bind[named](t, server), bind[named](t, server, "shop")
	closed.Close()
	before := server.Snapshot()

	ok(t, arrange(r, "c e"))
	ok(t, server.Reload())
	const want = "b d a c e"
	s := server.Snapshot()
	equal(t, len(s.Changes(before)), 0)
	equal(t, []string{shopOrder(before), inView(shops.At(before).All()), inView(closed.All())}, slices.Repeat([]string{"e b d a c"}, 3))
	equal(t, []string{shopOrder(s), inView(shops.All()), inView(closed.At(s).All())}, []string{want, want, want})
	equal(t, inView(all.All()), want+" y x tin")

	stripped := filepath.Join(t.TempDir(), "release.db")
	ok(t, s.Strip(stripped))
	equal(t, shopOrder(open(t, stripped).Snapshot()), want)

	data, err := pack.Marshal(s, &pack.Options{KeepNames: true, BigEndian: true, Fields: []string{}})
	ok(t, err)
	p, err := pack.FromBytes(data)
	ok(t, err)
	packed, err := pack.Bind[named](p)
	ok(t, err)
	equal(t, []string{shopOrder(p.Snapshot()), inView(packed.All())}, []string{want, want + " y x tin"})
}

func TestOrderWithoutSources(t *testing.T) {
	r, _ := create(t, itemreg.Options{}, rows("shop", "c B a")...)
	step := func(err error, want string) uint64 {
		t.Helper()
		ok(t, err)
		equal(t, shopOrder(r.Snapshot()), want)
		return r.Snapshot().Revision()
	}
	step(setSchema(t, r, shopSchema, rows("shop", "z y")...), "a B c z y")
	step(rename(r, "c", "k"), "a B k z y")
	removal := step(remove(r, "B"), "a k z y")
	move := step(arrange(r, "a y k z"), "a y k z")
	step(rename(r, "y", "j"), "a j k z")
	step(put(r, rows("shop", "n a")...), "a j k z n")
	step(arrange(r, "n a"), "j k z n a")
	step(r.Revert(move, nil), "k z j n a")
	step(r.Revert(removal, nil), "k z j n a B")
	step(put(r, rows("ore", "z")...), "k j n a B")
	step(put(r, rows("shop", "z")...), "k j n a B z")

	is(t, arrange(r, "k nothing"), itemreg.ErrNotFound)
	fails(t, arrange(r, "k j K"), `"K" is given twice`)
}

func TestOrderFollowsAModel(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 1))
	r, err := itemreg.Open("", &itemreg.Options{InMemory: true})
	ok(t, errors.Join(err, setSchema(t, r, shopSchema)))
	name := func() string { return fmt.Sprint("row_", rng.IntN(16)) }
	var model []string
	for range 1500 {
		ok(t, r.Update(func(tx *itemreg.Tx) error {
			var gone []string // putting one of these again would keep its place
			for range 1 + rng.IntN(4) {
				a, b := name(), name()
				switch i := slices.Index(model, a); rng.IntN(8) {
				case 0, 1:
					if i < 0 && !slices.Contains(gone, a) && tx.Put(def{Name: a, Kind: "shop"}) == nil {
						model = append(model, a)
					}
				case 2:
					if tx.Delete(a) == nil {
						model, gone = slices.Delete(model, i, i+1), append(gone, a)
					}
				case 3:
					if tx.Merge(a, b) == nil {
						model, gone = slices.Delete(model, i, i+1), append(gone, a)
					}
				case 4:
					if tx.Rename(a, b) == nil {
						model[i] = b
					}
				case 5:
					rng.Shuffle(len(model), func(i, j int) { model[i], model[j] = model[j], model[i] })
					ok(t, tx.Arrange(model...))
				default:
					_ = tx.Free(a)
				}
			}
			return nil
		}))
		equal(t, shopOrder(r.Snapshot()), strings.Join(model, " "))
	}
	ok(t, r.Check())
}

func TestRevertRestoresAnyOrder(t *testing.T) {
	r, _ := create(t, itemreg.Options{})
	ok(t, setSchema(t, r, shopSchema))
	rng := rand.New(rand.NewPCG(4, 2))
	name := func() string { return fmt.Sprint("row_", rng.IntN(12)) }
	rounds := testenv.Size(60, 200)
	for range rounds {
		before := r.Snapshot()
		ok(t, r.Update(func(tx *itemreg.Tx) error {
			_, _, _ = tx.Delete(name()), tx.Rename(name(), name()), tx.Merge(name(), name())
			for range 3 {
				_, _ = tx.Free(name()), tx.Put(def{Name: name(), Kind: []string{"shop", "shop", "menu", "ore"}[rng.IntN(4)]})
			}
			_ = tx.Arrange(name(), name())
			return nil
		}))
		if after := r.Snapshot(); after.Revision() != before.Revision() {
			ok(t, r.Revert(after.Revision(), nil))
			equal(t, []any{shopOrder(r.Snapshot()), r.Snapshot().Digest()}, []any{shopOrder(before), before.Digest()})
			ok(t, r.Revert(after.Revision()+1, nil))
			equal(t, r.Snapshot().Digest(), after.Digest())
		}
	}
}
