package pack_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/pack"
	"github.com/itemreg/itemreg/rules"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// A wreck is a pack that is damaged again and again, and where its entries lie.
type wreck struct {
	path    string
	good    []byte
	whole   *itemreg.Snapshot
	entries []placed
	named   bool // the sidecar is there
}

type placed struct {
	record.Entry
	start, end int
}

func newWreck(t *testing.T, algorithm strhash.Algorithm, opts pack.Options, named bool) *wreck {
	r := shop(t, strhash.Hasher{Algorithm: algorithm})
	ok(t, r.Update(func(tx *itemreg.Tx) (err error) {
		for i := range 30 {
			name := fmt.Sprint("item_", i)
			err = errors.Join(err, tx.Put(def{Name: name, Kind: "material", Fields: fields{"id": i + 1, "price": i}}))
			for old := range i % 3 {
				err = errors.Join(err, tx.Redirect(fmt.Sprint(name, "_was_", old), name))
			}
		}
		return err
	}))
	w := &wreck{path: onDisk(t, r.Snapshot(), &opts), whole: r.Snapshot(), named: named}
	if w.good = must(os.ReadFile(w.path)); !named {
		ok(t, os.RemoveAll(w.path+".names"))
	}
	at := 0
	for _, e := range w.whole.Records(record.Release{Strip: !opts.KeepNames}).Entries {
		at += bytes.Index(w.good[at:], []byte(e.Record)) + len(e.Record)
		w.entries = append(w.entries, placed{e, at - len(e.Record) - 16, at})
	}
	return w
}

// salvage requires that exactly the entries whose bytes differ are lost, and that
// no other is named. It returns how many lost items, not hidden, went unnamed.
func (w *wreck) salvage(t *testing.T, data []byte, write bool) (unnamed int) {
	t.Helper()
	ok(t, os.WriteFile(w.path, data, 0o600))
	out := ""
	if write {
		out = w.path + ".saved"
		ok(t, os.RemoveAll(out), os.RemoveAll(out+".names"))
	}
	d, err := pack.Salvage(w.path, out)
	ok(t, err)
	listed := map[itemreg.StringHash]bool{}
	for _, name := range d.Items {
		h, isHash := strhash.Parse(name)
		if !isHash {
			h = w.whole.Hasher().Sum(name)
		} else if w.named {
			t.Fatalf("%s is not named from the sidecar", name)
		}
		listed[h] = true
	}
	var kept []record.Entry
	for _, e := range w.entries {
		if e.end <= len(data) && bytes.Equal(data[e.start:e.end], w.good[e.start:e.end]) {
			kept = append(kept, e.Entry)
		} else if listed[e.Hash] {
			delete(listed, e.Hash)
		} else if e.Record.Flags()&record.Hidden == 0 {
			unnamed++
		}
	}
	equal(t, []int{d.Sound, d.Lost, len(listed)}, []int{len(kept), len(w.entries) - len(kept), 0})
	if write {
		w.compare(t, out, d, kept)
	}
	return unnamed
}

func (w *wreck) compare(t *testing.T, out string, d *itemreg.Damage, kept []record.Entry) {
	t.Helper()
	p, data := must(pack.Open(out)), must(os.ReadFile(out))
	ok(t, must(p.Registry(nil)).Check())
	equal(t, []any{data[5], p.DataVersion()}, []any{w.good[5], w.whole.DataVersion()})
	if d.Lost == 0 {
		equal(t, data, w.good)
	}
	if len(d.Parts) > 0 { // it was stripped on the way
		kept = slices.DeleteFunc(w.whole.Records(record.Release{Strip: true}).Entries, func(e record.Entry) bool {
			return !slices.ContainsFunc(kept, func(k record.Entry) bool { return k.Hash == e.Hash })
		})
	}
	if got := p.Snapshot().Records(record.Release{}).Entries; !slices.Equal(got, kept) {
		t.Fatalf("got  %q\nwant %q", got, kept)
	}
	for want := range w.whole.All() {
		saved := slices.ContainsFunc(kept, func(e record.Entry) bool { return e.Hash == want.Hash() })
		for _, name := range append(want.Redirects(), want.Name()) {
			it, found := p.Lookup(name)
			if found != saved || found && (it.Hash() != want.Hash() || w.named && it.Name() != want.Name()) {
				t.Fatalf("%s leads to %v", name, it)
			}
		}
	}
}

func TestSalvageLosesOnlyWhatIsDamaged(t *testing.T) {
	flips, cuts := 1000, 200
	if !testenv.Full() {
		flips, cuts = 100, 20
	}
	for name, w := range map[string]*wreck{
		"sidecar":               newWreck(t, strhash.XXH3, pack.Options{}, true),
		"big, no sidecar":       newWreck(t, strhash.XXH3, pack.Options{BigEndian: true}, false),
		"32 bits, big, sidecar": newWreck(t, strhash.CRC32, pack.Options{BigEndian: true}, true),
		"32 bits, no sidecar":   newWreck(t, strhash.FNV1a, pack.Options{}, false),
		"names":                 newWreck(t, strhash.XXH3, pack.Options{KeepNames: true}, false),
		"32 bits, big, names":   newWreck(t, strhash.CRC32, pack.Options{KeepNames: true, BigEndian: true}, false),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rng, order := rand.New(rand.NewPCG(1, 2)), binary.ByteOrder(binary.LittleEndian)
			if w.good[5] == 'B' {
				order = binary.BigEndian
			}
			const writeEvery = 10 // writing waits for the disk
			for i := range 32 + flips {
				bit, data := rng.IntN(8*len(w.good)), bytes.Clone(w.good)
				if i < 32 {
					bit = 8*i + bit%8 // the header, and that of the metadata
				}
				data[bit/8] ^= 1 << (bit % 8)
				if w.salvage(t, data, i%writeEvery == 0) > 0 {
					t.Fatalf("the item with bit %d is not named", bit)
				}
			}
			for i := range cuts {
				size := rng.IntN(len(w.good))
				if size < 16+int(order.Uint32(w.good[12:])) {
					ok(t, os.WriteFile(w.path, w.good[:size], 0o600))
					if _, err := pack.Salvage(w.path, ""); !errors.Is(err, itemreg.ErrDamaged) && size > 0 {
						t.Fatalf("a cut at %d, in the metadata: got %v", size, err)
					}
				} else if w.salvage(t, w.good[:size], i%writeEvery == 0) > 0 && size >= w.entries[0].start {
					t.Fatalf("a cut at %d leaves the index, and an item is not named", size)
				}
			}
			// A stretch of zeros or noise, which may cover the header, the index and entries at once.
			for i := range cuts {
				data := bytes.Clone(w.good)
				start := max(0, rng.IntN(len(data)+200)-200)
				for at := start; at < min(len(data), start+2048); at++ {
					data[at] = byte(i % 2 * rng.IntN(256))
				}
				w.salvage(t, data, i%writeEvery == 0)
			}
		})
	}
}

func TestSalvageKeepsNamesUnlessItemsDependOnALostOne(t *testing.T) {
	w := newWreck(t, strhash.XXH3, pack.Options{KeepNames: true}, false)
	for name, stripped := range map[string]bool{"item_7": false, "old_boot": false, "base_sword": true, "Épée": true} {
		e := w.entries[slices.IndexFunc(w.entries, func(e placed) bool { return e.Record.Name() == name })]
		data := bytes.Clone(w.good)
		data[e.end-1] ^= 1
		w.salvage(t, data, true)
		d, s := must(pack.Salvage(w.path, "")), must(pack.Open(w.path+".saved")).Snapshot()
		it, _ := s.Lookup("iron_sword")
		equal(t, []any{d.Items, len(d.Parts) > 0, s.Stripped(), it.Name()}, []any{[]string{name}, stripped, stripped, "Iron_Sword"})
	}
}

func TestSalvageNeedsNoEvaluatorAndReplacesNothing(t *testing.T) {
	r := must(itemreg.Open("", &itemreg.Options{InMemory: true, Rules: rules.New()}))
	ok(t, r.Update(func(tx *itemreg.Tx) error {
		return errors.Join(tx.SetSchema(must(schema.Parse([]byte(`{"fields": {"price": "int32"}, "rules": ["price > 0"]}`)))),
			tx.Put(def{Name: "coal", Fields: fields{"price": 1}}))
	}))
	path := onDisk(t, r.Snapshot(), &pack.Options{KeepNames: true})
	equal(t, must(pack.Salvage(path, "")).Parts, []string{})
	ok(t, os.WriteFile(path+".other.names", nil, 0o600))
	for _, out := range []string{path, path + ".other"} {
		if _, err := pack.Salvage(path, out); !errors.Is(err, fs.ErrExist) {
			t.Errorf("salvaging to %s: got %v", out, err)
		}
	}
	for _, other := range []string{path + ".other.names", "salvage_test.go", filepath.Dir(path)} {
		if _, err := pack.Salvage(other, ""); !errors.Is(err, pack.ErrNotPack) {
			t.Errorf("salvaging %s: got %v", other, err)
		}
	}
}

func TestSalvageTakesNoNameFromAnotherPacksSidecar(t *testing.T) {
	build := func(names ...string) string {
		r := must(itemreg.Open("", &itemreg.Options{InMemory: true, Algorithm: strhash.FNV1a}))
		for _, name := range names {
			ok(t, r.Update(func(tx *itemreg.Tx) error { return tx.Put(def{Name: name, Kind: name[:4]}) }))
		}
		return onDisk(t, r.Snapshot(), nil)
	}
	path := build("moon_wand_26263", "coal")
	ok(t, os.WriteFile(path, bytes.Replace(must(os.ReadFile(path)), []byte("moon"), []byte("noon"), 1), 0o600))
	equal(t, must(pack.Salvage(path, "")).Items, []string{"moon_wand_26263"})
	ok(t, os.Rename(build("bone_bow_80028", "clay")+".names", path+".names"))
	equal(t, must(pack.Salvage(path, "")).Items, []string{"0x00000000f95f9251"})
}

// salvageAnything requires that what is saved of any bytes opens, with the items
// that the report counts.
func salvageAnything(t *testing.T, path string, data []byte) {
	out := path + ".saved"
	ok(t, os.WriteFile(path, data, 0o600), os.RemoveAll(out), os.RemoveAll(out+".names"))
	d, err := pack.Salvage(path, out)
	if err != nil {
		if _, statErr := os.Stat(out); statErr == nil {
			t.Fatalf("a file was left after %v", err)
		}
		return
	}
	p := must(pack.Open(out))
	must(p.Registry(nil))
	if again := must(pack.Salvage(out, "")); again.Lost > 0 || again.Sound > d.Sound || again.Sound < d.Sound && len(d.Parts) == 0 || len(d.Items) > d.Lost {
		t.Fatalf("saved %+v, and then found %+v", d, again)
	}
}

func TestSalvageKeepsOrderAndComputedDefaults(t *testing.T) {
	r := must(itemreg.Open("", &itemreg.Options{InMemory: true, Rules: rules.New()}))
	ok(t, r.Update(func(tx *itemreg.Tx) error {
		err := tx.SetSchema(must(schema.Parse([]byte(`{"kinds": {"row": {"ordered": true, "fields": {"n": "int = (1 + 1)"}}}}`))))
		for _, name := range []string{"third", "doomed", "first", "second"} {
			err = errors.Join(err, tx.Put(def{Name: name, Kind: "row"}))
		}
		return err
	}))
	path, out := filepath.Join(t.TempDir(), "damaged.pack"), filepath.Join(t.TempDir(), "saved.pack")
	data := must(pack.Marshal(r.Snapshot(), &pack.Options{KeepNames: true}))
	ok(t, os.WriteFile(path, bytes.Replace(data, []byte("doomed"), []byte("dooned"), 1), 0o600))
	equal(t, must(pack.Salvage(path, out)).Parts, []string{})

	ok(t, r.Update(func(tx *itemreg.Tx) error { return tx.Delete("doomed") }))
	equal(t, must(os.ReadFile(out)), must(pack.Marshal(r.Snapshot(), &pack.Options{KeepNames: true})))
}
