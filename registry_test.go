package itemreg_test

import (
	"errors"
	"io/fs"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

type (
	def    = itemreg.Definition
	fields = map[string]any
)

func init() { slog.SetDefault(slog.New(slog.DiscardHandler)) }

var ok, equal, fails = expect.OK, expect.Equal, expect.Fails

// fails requires an error whose text has all the parts.

func is(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("error is %v, want %v", err, want)
	}
}

func tempPath(t testing.TB) string { return filepath.Join(t.TempDir(), "items.db") }

// create makes a registry file that is checked when the test ends.
func create(t testing.TB, opts itemreg.Options, defs ...def) (*itemreg.Registry, string) {
	t.Helper()
	path := tempPath(t)
	opts.Create = true
	r, err := itemreg.Open(path, &opts)
	ok(t, err)
	t.Cleanup(func() { ok(t, errors.Join(r.Check(), r.Close())) })
	ok(t, put(r, defs...))
	return r, path
}

func open(t testing.TB, path string) *itemreg.Registry {
	t.Helper()
	r, err := itemreg.Open(path, nil)
	ok(t, err)
	return r
}

func put(r *itemreg.Registry, defs ...def) error {
	return r.Update(func(tx *itemreg.Tx) error { return putAll(tx, defs) })
}

func putAll(tx *itemreg.Tx, defs []def) error {
	for _, d := range defs {
		if err := tx.Put(d); err != nil {
			return err
		}
	}
	return nil
}

func remove(r *itemreg.Registry, name string) error {
	return r.Update(func(tx *itemreg.Tx) error { return tx.Delete(name) })
}

func rename(r *itemreg.Registry, from, to string) error {
	return r.Update(func(tx *itemreg.Tx) error { return tx.Rename(from, to) })
}

func setSchema(t testing.TB, r *itemreg.Registry, text string, defs ...def) error {
	t.Helper()
	s, err := schema.Parse([]byte(text))
	ok(t, err)
	return r.Update(func(tx *itemreg.Tx) error { return errors.Join(tx.SetSchema(s), putAll(tx, defs)) })
}

func item(t testing.TB, r *itemreg.Registry, name string) *itemreg.Item {
	t.Helper()
	it, found := r.Lookup(name)
	if !found {
		t.Fatalf("%q is not found", name)
	}
	return it
}

func absent(t testing.TB, r *itemreg.Registry, name string) {
	t.Helper()
	if it, found := r.Lookup(name); found {
		t.Fatalf("%q is found, as %q", name, it.Name())
	}
}

func names(items func(func(*itemreg.Item) bool)) []string {
	var list []string
	for it := range items {
		list = append(list, it.Name())
	}
	slices.Sort(list)
	return list
}

func priced(name string, price int) def { return def{Name: name, Fields: fields{"price": price}} }

var sword = def{
	Name: "Iron_Sword", Kind: "weapon", Tags: []string{"melee", "iron"},
	Labels: map[string]string{"en": "Iron Sword", "ja": "鉄の剣", "pt": "Espada"},
	Fields: fields{
		"price": int64(120), "weight": 1.0, "big": uint64(math.MaxUint64), "least": int64(math.MinInt64),
		"none": nil, "sharp": true, "": "", "a.b": "dotted", "empty": []any{}, "void": fields{},
		"recipe": []any{fields{"item": "iron_bar", "count": int64(3)}},
	},
}

func TestItemsComeBackExactly(t *testing.T) {
	r, path := create(t, itemreg.Options{}, sword, def{Name: "Straße"})
	for _, r := range []*itemreg.Registry{r, open(t, path)} {
		it := item(t, r, "IRON_sword")
		equal(t, it.Definition(), sword)
		equal(t, it.Hash(), itemreg.StringHash(0x7feecebea66bc9ab))
		byHash, _ := r.Get(itemreg.Hash("iron_sword"))
		if byHash != it || item(t, r, "0x7feecebea66bc9ab") != it {
			t.Error("the hash finds another item than the name")
		}
		equal(t, item(t, r, "STRASSE").Name(), "Straße")
		equal(t, []any{r.Snapshot().Len(), r.Snapshot().Revision()}, []any{2, uint64(1)})
		absent(t, r, "")
		absent(t, r, "0x0")
	}
}

func TestFieldAccess(t *testing.T) {
	r, err := itemreg.New(sword)
	ok(t, err)
	it := item(t, r, "iron_sword")
	pair := func(v any, found bool) []any { return []any{v, found} }
	equal(t, pair(it.Int("recipe[0].count")), pair(int64(3), true))
	equal(t, pair(it.Int("recipe[1].count")), pair(int64(0), false))
	equal(t, pair(it.Int("big")), pair(int64(0), false))
	equal(t, pair(it.Float("price")), pair(120.0, true))
	equal(t, pair(it.Bool("sharp")), pair(true, true))
	equal(t, pair(it.Text(`["a.b"]`)), pair("dotted", true))
	equal(t, pair(it.Text("price")), pair("", false))
	equal(t, pair(it.Ref("recipe.0.item")), pair(itemreg.Hash("iron_bar"), true))
	equal(t, pair(it.Field("none")), pair(nil, true))
	equal(t, []string{it.Label("JA"), it.Label("pt-BR"), it.Label("de"), it.Label("")}, []string{"鉄の剣", "Espada", "Iron Sword", "Iron Sword"})
	equal(t, []bool{it.HasTag("iron"), it.HasTag("Iron")}, []bool{true, false})

	it.Tags()[0], it.Fields()["price"], it.Labels()["en"] = "changed", 0, "changed"
	equal(t, it.Definition(), sword)
}

func TestReadsAllocateNothing(t *testing.T) {
	if strhash.Debug {
		t.Skip("the debug build remembers names")
	}
	for _, algorithm := range strhash.Algorithms() {
		r, _ := create(t, itemreg.Options{Algorithm: algorithm}, sword)
		v, err := itemreg.Bind[struct{ Price int }](r)
		ok(t, err)
		long := strings.Repeat("No_Such_Item", 80)
		allocations := testing.AllocsPerRun(10, func() {
			it, _ := r.Lookup("IRON_SWORD")
			r.Get(it.Hash())
			r.Lookup(long)
			v.Lookup("Iron_Sword")
			v.Lookup("0x12")
			v.Get(it.Hash())
			it.Int("recipe[0].count")
			it.Label("pt-BR")
		})
		if allocations != 0 {
			t.Errorf("%s: %v allocations", algorithm, allocations)
		}
	}
}

func TestFailedUpdateChangesNothing(t *testing.T) {
	r, path := create(t, itemreg.Options{}, priced("apple", 1))
	before, _ := os.ReadFile(path)
	stop := errors.New("stop")
	var escaped *itemreg.Tx
	is(t, r.Update(func(tx *itemreg.Tx) error {
		escaped = tx
		return errors.Join(tx.Put(priced("pear", 2)), tx.Delete("apple"), stop)
	}), stop)
	fails(t, escaped.Put(priced("late", 1)), "transaction is over")
	func() {
		defer func() { equal(t, recover(), any("boom")) }()
		_ = r.Update(func(*itemreg.Tx) error { panic("boom") })
	}()
	is(t, remove(r, "pear"), itemreg.ErrNotFound)
	ok(t, put(r, priced("apple", 1)))

	after, _ := os.ReadFile(path)
	equal(t, after, before)
	equal(t, names(r.Snapshot().All()), []string{"apple"})
	files, _ := os.ReadDir(filepath.Dir(path))
	equal(t, len(files), 1)
}

func TestBadDefinitionsAreRefused(t *testing.T) {
	cycle := fields{}
	cycle["self"] = cycle
	for want, d := range map[string]def{
		"U+200B":    {Name: "wolf\u200bpelt"},
		"0x":        {Name: "0xabc"},
		"1,024":     {Name: strings.Repeat("n", 1025)},
		"finite":    {Name: "a", Fields: fields{"x": []any{math.NaN()}}},
		"UTF-8":     {Name: "a", Labels: map[string]string{"zh": "\xcc\xfa"}},
		"[]uint8":   {Name: "a", Fields: fields{"x": []byte{1}}},
		"of 64":     {Name: "a", Fields: cycle},
		"16 MiB":    {Name: "a", Fields: fields{"x": strings.Repeat("x", 16<<20)}},
		"is blank":  {Name: "a", Tags: []string{" "}},
		"no item i": {Name: "a", Parent: "nobody"},
	} {
		_, err := itemreg.New(d)
		fails(t, err, want)
	}
	_, err := itemreg.New(def{Name: "Wolf_Pelt"}, def{Name: "wolf_pelt"})
	fails(t, err, "Wolf_Pelt", "wolf_pelt")
}

func TestCollisionsAreRefused(t *testing.T) {
	for algorithm, c := range map[strhash.Algorithm][3]string{
		strhash.FNV1a: {"moon_wand_26263", "bone_bow_80028", "f95f9251"},
		strhash.CRC32: {"bone_cape_40732", "wild_ore_49641", "same hash"},
	} {
		r, _ := create(t, itemreg.Options{Algorithm: algorithm})
		fails(t, put(r, def{Name: c[0]}, def{Name: c[1]}), c[:]...)
		equal(t, r.Snapshot().Len(), 0)

		ok(t, put(r, def{Name: c[0]}))
		var collision *itemreg.CollisionError
		if err := put(r, def{Name: c[1]}); !errors.As(err, &collision) {
			t.Fatal(err)
		}
		is(t, remove(r, c[1]), itemreg.ErrNotFound)
		absent(t, r, c[1])

		ok(t, rename(r, c[0], "renamed"))
		fails(t, put(r, def{Name: c[1]}), c[:]...)
		absent(t, r, c[1])
		equal(t, item(t, r, c[0]).Name(), "renamed")
	}
}

func TestOpenOptions(t *testing.T) {
	path := tempPath(t)
	_, err := itemreg.Open(path, nil)
	is(t, err, fs.ErrNotExist)

	r, err := itemreg.Open(path, &itemreg.Options{CreateOnCommit: true, Algorithm: strhash.CRC32, CaseSensitive: true})
	ok(t, err)
	fails(t, put(r, def{}))
	files, _ := os.ReadDir(filepath.Dir(path))
	equal(t, len(files), 0)
	ok(t, put(r, def{Name: "123456789"}, def{Name: "Axe"}, def{Name: "axe"}))

	r, err = itemreg.Open(path, &itemreg.Options{ReadOnly: true})
	ok(t, err)
	equal(t, item(t, r, "123456789").Hash(), itemreg.StringHash(0xcbf43926))
	absent(t, r, "AXE")
	is(t, put(r, sword), itemreg.ErrReadOnly)
	ok(t, r.Close())
	is(t, r.Reload(), itemreg.ErrClosed)
	item(t, r, "Axe")

	_, err = itemreg.Open(path, &itemreg.Options{Algorithm: strhash.XXH3})
	fails(t, err, "crc32, case-sensitively")
}

func TestUpdateBuildsOnTheNewestCommit(t *testing.T) {
	a, path := create(t, itemreg.Options{}, priced("apple", 1))
	b := open(t, path)
	held := item(t, b, "apple")
	ok(t, put(a, priced("pear", 2)))
	ok(t, remove(a, "apple"))
	ok(t, put(b, priced("plum", 3)))
	equal(t, names(b.Snapshot().All()), []string{"pear", "plum"})
	equal(t, held.Fields(), fields{"price": int64(1)})
	ok(t, a.Reload())
	equal(t, a.Snapshot().Digest(), b.Snapshot().Digest())
}

// A file from another branch can have the same revision number, or a later one.
func TestReplacedFileIsLoadedWhole(t *testing.T) {
	r, path := create(t, itemreg.Options{}, priced("apple", 1))
	for _, commits := range []int{1, 3} {
		other, otherPath := create(t, itemreg.Options{}, priced("pear", commits))
		for i := 1; i < commits; i++ {
			ok(t, put(other, priced("plum", i)))
		}
		ok(t, other.Backup(otherPath+"2"))
		ok(t, os.Rename(otherPath+"2", path))
		ok(t, r.Reload())
		equal(t, names(r.Snapshot().All()), names(other.Snapshot().All()))
		equal(t, r.Snapshot().Digest(), other.Snapshot().Digest())
	}
}

func TestByTagAndKindFollowCommits(t *testing.T) {
	r, _ := create(t, itemreg.Options{}, sword, def{Name: "club", Kind: "weapon", Tags: []string{"melee"}}, def{Name: "apple"})
	first := r.Snapshot()
	equal(t, names(first.ByTag("melee")), []string{"Iron_Sword", "club"})
	ok(t, remove(r, "club"))
	ok(t, put(r, def{Name: "apple", Kind: "weapon", Tags: []string{"melee", "melee"}}))
	equal(t, names(r.Snapshot().ByTag("melee")), []string{"Iron_Sword", "apple"})
	equal(t, names(r.Snapshot().ByKind("weapon")), []string{"Iron_Sword", "apple"})
	equal(t, names(first.ByKind("weapon")), []string{"Iron_Sword", "club"})
	equal(t, names(first.ByTag("none")), []string(nil))
}
