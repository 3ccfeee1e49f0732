package pack_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/pack"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

type (
	def    = itemreg.Definition
	fields = map[string]any
)

// must returns v, and makes the test fail with a trace if there is an error.
func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

var ok, equal = expect.OK, expect.Equal

const shopSchema = `{
	"fields": {"id": "int64 id", "price": "uint32 = 1", "weight": "float", "upgrade": "ref"},
	"kinds": {"weapon": {}, "material": {}}, "missing": ["dragon_scale"]}`

// shop has one of everything that a pack carries.
func shop(t testing.TB, h strhash.Hasher) *itemreg.Registry {
	t.Helper()
	r := must(itemreg.Open("", &itemreg.Options{InMemory: true, Algorithm: h.Algorithm, CaseSensitive: h.CaseSensitive}))
	ok(t, r.Update(func(tx *itemreg.Tx) error {
		return errors.Join(
			tx.SetSchema(must(schema.Parse([]byte(shopSchema)))),
			tx.Put(def{Name: "base_sword", Kind: "weapon", Template: true, Tags: []string{"melee"}, Fields: fields{"weight": 2.5}}),
			tx.Put(def{
				Name: "Iron_Sword", Parent: "base_sword", Labels: map[string]string{"en": "Iron Sword", "ja": "鉄の剣"},
				Fields: fields{"id": 0, "price": 120, "upgrade": "Épée"},
			}),
			tx.Put(def{Name: "Épée", Kind: "weapon", Fields: fields{"id": int64(-5_000_000_000), "price": 900, "upgrade": "dragon_scale"}}),
			tx.Put(def{Name: "tin_ingot", Kind: "material"}),
			tx.Redirect("tin_bar", "tin_ingot"),
			tx.Retire("old_boot"),
			tx.SetMigrations([]itemreg.MigrationRecord{{Version: 3, Name: "metals", Moves: []itemreg.Move{{Step: "rename", From: "tin_bar", To: "tin_ingot"}}}}),
		)
	}))
	return r
}

func numbered(t testing.TB, h strhash.Hasher, n int) *itemreg.Snapshot {
	t.Helper()
	r := must(itemreg.Open("", &itemreg.Options{InMemory: true, Algorithm: h.Algorithm}))
	ok(t, r.Update(func(tx *itemreg.Tx) (err error) {
		for i := range n {
			err = errors.Join(err, tx.Put(def{Name: fmt.Sprint("item_", i), Fields: fields{"price": i}}))
		}
		return err
	}))
	return r.Snapshot()
}

func inMemory(s *itemreg.Snapshot, opts *pack.Options) *pack.Pack {
	return must(pack.FromBytes(must(pack.Marshal(s, opts))))
}

func onDisk(t testing.TB, s *itemreg.Snapshot, opts *pack.Options) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "items.pack")
	ok(t, pack.WriteFile(path, s, opts))
	return path
}

func text(it *itemreg.Item, found bool) string {
	if !found {
		return "absent"
	}
	return string(must(it.MarshalJSON()))
}

// same checks that p answers as want does, by every way in.
func same(t testing.TB, p *pack.Pack, want *itemreg.Snapshot) {
	t.Helper()
	s := p.Snapshot()
	equal(t, []any{p.Len(), s.Len(), p.DataVersion(), s.DataVersion(), s.Retired()},
		[]any{want.Len(), want.Len(), want.DataVersion(), want.DataVersion(), want.Retired()})
	for it := range want.All() {
		record := text(it, true)
		equal(t, text(p.Get(it.Hash())), record)
		equal(t, text(s.Get(it.Hash())), record)
		for _, name := range append(it.Redirects(), it.Name(), it.Hash().Hex()) {
			equal(t, text(p.Lookup(name)), record)
		}
		if id, has := it.ID(); has {
			equal(t, text(p.ByID(id)), record)
		}
	}
	for _, name := range []string{"", "0x0", "0x1", "nothing", "IRON_SWORD", "base_sword", "old_boot", "dragon_scale"} {
		equal(t, text(p.Lookup(name)), text(want.Lookup(name)))
	}
	equal(t, text(p.ByID(1)), text(want.ByID(1)))
}

func TestPacksAnswerAsTheirRegistry(t *testing.T) {
	for _, algorithm := range strhash.Algorithms() {
		for variant := range 8 {
			r := shop(t, strhash.Hasher{Algorithm: algorithm, CaseSensitive: variant&1 != 0})
			p := must(pack.Open(onDisk(t, r.Snapshot(), &pack.Options{BigEndian: variant&2 != 0, KeepNames: variant&4 != 0})))
			same(t, p, r.Snapshot())
			equal(t, p.Hash("Iron_Sword"), r.Hash("Iron_Sword"))
			equal(t, p.Snapshot().Migrations()[0].Moves, r.Snapshot().Migrations()[0].Moves)
			ok(t, must(p.Registry(nil)).Check())
		}
	}
}

func TestRAthenaComesBackWhole(t *testing.T) {
	testenv.Slow(t, "it imports 21,334 items")
	var set source.Set
	set.Read(source.Options{At: "Body", Key: "AegisName", Label: "Name"}, must(filepath.Glob(filepath.Join(testenv.Data(t, "rathena"), "item_db_*.yml")))...)
	r := must(itemreg.New())
	ok(t, r.Update(func(tx *itemreg.Tx) error {
		_, err := set.Apply(tx, source.ApplyOptions{})
		return errors.Join(err, tx.SetSchema(must(schema.Parse([]byte(`{"open": true, "fields": {"Id": "uint32 id"}}`)))))
	}))
	equal(t, r.Snapshot().Len(), 21334)
	for _, big := range []bool{false, true} {
		same(t, must(pack.Open(onDisk(t, r.Snapshot(), &pack.Options{BigEndian: big}))), r.Snapshot())
	}

	// The largest items make the largest patch.
	old := r.Snapshot()
	sizes := map[string]int{}
	for it := range old.All() {
		sizes[it.Name()] = len(text(it, true))
	}
	largest := slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return cmp.Or(sizes[b]-sizes[a], cmp.Compare(a, b)) })
	ok(t, r.Update(func(tx *itemreg.Tx) (err error) {
		for _, name := range largest[:20] {
			err = errors.Join(err, setField(tx, name, "Buy", 123_456))
		}
		return err
	}))
	if size := len(must(pack.MakePatch(inMemory(old, nil), inMemory(r.Snapshot(), nil), nil))); size > 4000 {
		t.Errorf("twenty changed prices take %d bytes", size)
	}
}

func TestNamesAreLeftOut(t *testing.T) {
	s := shop(t, strhash.Hasher{}).Snapshot()
	data := must(pack.Marshal(s, nil))
	for _, e := range s.Names() {
		if bytes.Contains(data, []byte(e.Name)) {
			t.Errorf("the pack has the name %q", e.Name)
		}
	}
	it, _ := must(pack.FromBytes(data)).Lookup("iron_sword")
	equal(t, it.Name(), "0x7feecebea66bc9ab")
	if _, err := pack.Marshal(must(pack.FromBytes(data)).Snapshot(), &pack.Options{KeepNames: true}); err == nil {
		t.Error("names were kept of a pack that has none")
	}
}

func TestAnotherNameWithTheSameHashMisses(t *testing.T) {
	build := func(name string) string {
		r := must(itemreg.Open("", &itemreg.Options{InMemory: true, Algorithm: strhash.FNV1a}))
		ok(t, r.Update(func(tx *itemreg.Tx) error { return tx.Put(def{Name: name}) }))
		return onDisk(t, r.Snapshot(), nil)
	}
	path := build("moon_wand_26263")
	ok(t, os.Rename(build("bone_bow_80028")+".names", path+".names"))
	p := must(pack.Open(path))
	v := must(pack.Bind[struct{}](p))
	for name, want := range map[string]bool{"MOON_wand_26263": true, "bone_bow_80028": false} {
		_, inPack := p.Lookup(name)
		_, inView := v.Lookup(name)
		equal(t, []bool{inPack, inView}, []bool{want, want})
	}
	it, _ := p.Lookup("moon_wand_26263")
	equal(t, it.Name(), "0x00000000f95f9251")
	if err := must(p.Registry(nil)).Check(); err == nil || !strings.Contains(err.Error(), "does not belong") {
		t.Errorf("got %v for the sidecar of another pack", err)
	}
}

func TestBytesDependOnContentAlone(t *testing.T) {
	r := shop(t, strhash.Hasher{})
	want := must(pack.Marshal(r.Snapshot(), nil))
	ok(t, r.Update(func(tx *itemreg.Tx) error { return errors.Join(tx.Put(def{Name: "x"}), tx.SetNote("n", "note")) }),
		r.Update(func(tx *itemreg.Tx) error { return tx.Delete("x") }))
	equal(t, must(pack.Marshal(r.Snapshot(), nil)), want)
	equal(t, must(pack.Marshal(inMemory(r.Snapshot(), &pack.Options{BigEndian: true}).Snapshot(), nil)), want)
}

func TestOpeningDoesNothingPerItem(t *testing.T) {
	allocations := func(n int) float64 {
		path := onDisk(t, numbered(t, strhash.Hasher{}, n), nil)
		return testing.AllocsPerRun(5, func() {
			it, _ := must(pack.Open(path)).Lookup("item_3")
			if price, _ := it.Int("price"); price != 3 {
				t.Fatalf("the price is %d", price)
			}
		})
	}
	if few, many := allocations(10), allocations(10_000); many > few+5 {
		t.Errorf("%v allocations for 10 items, and %v for 10,000", few, many)
	}
}

func TestLookupsAllocateNothing(t *testing.T) {
	if strhash.Debug {
		t.Skip("the debug build remembers names")
	}
	for _, algorithm := range []strhash.Algorithm{strhash.XXH3, strhash.CRC32} {
		p := inMemory(shop(t, strhash.Hasher{Algorithm: algorithm}).Snapshot(), nil)
		v := must(pack.Bind[struct{ Price int }](p))
		equal(t, testing.AllocsPerRun(10, func() {
			p.Lookup("TIN_BAR")
			p.ByID(0)
			v.Lookup("Iron_Sword")
			v.Lookup("nothing")
			v.ByID(0)
		}), 0.0)
	}
}

func TestFirstLookupsMayRace(t *testing.T) {
	s := numbered(t, strhash.Hasher{Algorithm: strhash.FNV1a}, 500)
	p := must(pack.Open(onDisk(t, s, nil)))
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for want := range s.All() {
				if it, found := p.Get(want.Hash()); !found || it.Name() != want.Name() || p.Snapshot().Len() != 500 {
					t.Errorf("got %v for %s", it, want)
				}
			}
		})
	}
	wg.Wait()
}

func TestWriteFileReplacesOnlyPacks(t *testing.T) {
	s := shop(t, strhash.Hasher{}).Snapshot()
	path := onDisk(t, s, nil)
	ok(t, pack.WriteFile(path, s, &pack.Options{BigEndian: true}))
	before := must(os.ReadFile(path))
	if err := pack.WriteFile(path, s, &pack.Options{Fields: []string{"prise"}}); err == nil {
		t.Error("a misspelt field was taken")
	}
	equal(t, must(os.ReadFile(path)), before)
	if err := pack.WriteFile(path+".names", s, nil); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v", err)
	}
	equal(t, len(must(os.ReadDir(filepath.Dir(path)))), 2)
}
