package pack_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/pack"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

func setField(tx *itemreg.Tx, name, field string, v any) error {
	d, _ := tx.Get(name)
	if d.Fields == nil {
		d.Fields = fields{}
	}
	d.Fields[field] = v
	return tx.Put(d)
}

// twoShops returns a shop before and after one change of every sort.
func twoShops(t testing.TB, h strhash.Hasher) (old, next *itemreg.Snapshot) {
	t.Helper()
	r := shop(t, h)
	old = r.Snapshot()
	ok(t, r.Update(func(tx *itemreg.Tx) error {
		return errors.Join(
			setField(tx, "Iron_Sword", "id", 1), setField(tx, "base_sword", "weight", 3.5),
			tx.Rename("Épée", "rapier"), tx.Delete("tin_ingot"), tx.Free("old_boot"),
			tx.Put(def{Name: "old_boot", Kind: "material"}), tx.Put(def{Name: "oak", Kind: "material", Fields: fields{"id": 0}}),
			addMigration(tx, itemreg.MigrationRecord{Version: 4, Name: "blades", Moves: []itemreg.Move{{Step: "rename", From: "Épée", To: "rapier"}}}),
		)
	}))
	return old, r.Snapshot()
}

func TestPatchedPacksAnswerAsTheNewOne(t *testing.T) {
	for _, h := range []strhash.Hasher{{}, {Algorithm: strhash.FNV1a}, {Algorithm: strhash.CRC32, CaseSensitive: true}} {
		old, next := twoShops(t, h)
		for variant := range 8 {
			oldPath := onDisk(t, old, &pack.Options{BigEndian: variant&1 != 0, KeepNames: variant&4 != 0})
			from, to := must(pack.Open(oldPath)), must(pack.Open(onDisk(t, next, &pack.Options{BigEndian: variant&2 != 0, KeepNames: variant&4 != 0})))
			forth, back := oldPath+".forth", oldPath+".back"
			equal(t, must(pack.WritePatch(forth, from, to, nil)), variant&4 == 0)
			must(pack.WritePatch(back, to, from, nil))
			equal(t, must(os.ReadFile(forth)), must(pack.MakePatch(from, to, nil)))

			p := must(pack.OpenPatched(oldPath, forth))
			same(t, p, next)
			equal(t, text(p.Lookup("tin_bar")), "absent")
			equal(t, p.Snapshot().Migrations(), to.Snapshot().Migrations())
			ok(t, must(p.Registry(nil)).Check())
			sword, _ := must(pack.Bind[struct{ Weight float64 }](p, "weapon")).ByID(1)
			equal(t, sword.Weight, 3.5)
			same(t, must(pack.OpenPatched(oldPath, forth, back)), old)
		}
	}
}

func TestWithoutItsSidecarAPatchKeepsTheOldNames(t *testing.T) {
	old, next := twoShops(t, strhash.Hasher{})
	from := must(pack.Open(onDisk(t, old, nil)))
	patch := must(pack.MakePatch(from, inMemory(next, nil), nil))
	if bytes.Contains(patch, []byte("rapier")) {
		t.Error("the patch has a name")
	}
	p := must(from.Patched(patch))
	clear(patch)
	sword, _ := p.Lookup("iron_sword")
	rapier, _ := p.Lookup("rapier")
	equal(t, []string{sword.Name(), rapier.Name()}, []string{"Iron_Sword", itemreg.Hash("rapier").Hex()})
	same(t, from, old)
}

// The files are never rewritten. Unlike a pack, a patch may come to be written with other bytes.
func TestGoldenPatches(t *testing.T) {
	_, next := twoShops(t, strhash.Hasher{})
	for name, opts := range map[string]*pack.Options{"v1-little": nil, "v1-big": {BigEndian: true}} {
		base, path := filepath.Join("testdata", name+".pack"), filepath.Join("testdata", name+".patch")
		if _, err := os.Stat(path); err != nil && *addGolden {
			must(pack.WritePatch(path, must(pack.Open(base)), must(pack.Open(onDisk(t, next, opts))), nil))
		}
		same(t, must(pack.OpenPatched(base, path)), next)
	}
}

// Applying a patch writes the new pack again and compares its checksums, so the
// search for a perfect hash must go on giving the same result, also for many items.
func TestLargePacksKeepTheirBytes(t *testing.T) {
	data := must(pack.Marshal(numbered(t, strhash.Hasher{}, 5000), nil))
	equal(t, fmt.Sprintf("%d %x", len(data), data[len(data)-12:]), "268082 50b3ab884100000094b1c336")
}

func TestAPatchNeedsExactlyItsBase(t *testing.T) {
	var packs [][]byte
	for version := range 3 {
		r := shop(t, strhash.Hasher{})
		ok(t, r.Update(func(tx *itemreg.Tx) error { return tx.SetMigrations([]itemreg.MigrationRecord{{Version: version + 1}}) }))
		packs = append(packs, must(pack.Marshal(r.Snapshot(), nil)))
	}
	// The checksum of the file cannot tell these apart.
	equal(t, packs[0][len(packs[0])-4:], packs[2][len(packs[2])-4:])
	open := func(i int) *pack.Pack { return must(pack.FromBytes(packs[i])) }
	patch := must(pack.MakePatch(open(0), open(1), nil))
	equal(t, must(open(0).Patched(patch)).DataVersion(), 2)
	for i, want := range map[int]string{1: "already has", 2: "made from"} {
		if _, err := open(i).Patched(patch); !errors.Is(err, pack.ErrWrongBase) || !strings.Contains(err.Error(), want) {
			t.Errorf("pack %d: got %v", i, err)
		}
	}
	if _, err := open(0).Patched(packs[1]); !errors.Is(err, pack.ErrNotPatch) {
		t.Errorf("a pack as a patch: got %v", err)
	}
	if _, err := pack.FromBytes(patch); !errors.Is(err, pack.ErrIsPatch) || !errors.Is(err, pack.ErrNotPack) {
		t.Errorf("a patch as a pack: got %v", err)
	}
	if _, err := open(0).Patched(sealedPatch(bytes.Replace(patch, []byte("IRPT\x01L\xfe"), []byte("IRPT\x02L\xfd"), 1))); !errors.Is(err, itemreg.ErrTooNew) {
		t.Errorf("a newer patch: got %v", err)
	}
}

func TestWhatAPatchCannotSayIsRefused(t *testing.T) {
	of := func(h strhash.Hasher, opts *pack.Options) *pack.Pack { return inMemory(shop(t, h).Snapshot(), opts) }
	from := of(strhash.Hasher{}, nil)
	faulty := must(pack.Marshal(from.Snapshot(), nil))
	faulty[16+binary.LittleEndian.Uint32(faulty[12:])] ^= 2 // a pilot
	for want, to := range map[string]*pack.Pack{
		"crc32":             of(strhash.Hasher{Algorithm: strhash.CRC32}, nil),
		"case-sensitive":    of(strhash.Hasher{CaseSensitive: true}, nil),
		"keeps its names":   of(strhash.Hasher{}, &pack.Options{KeepNames: true}),
		"as itemreg writes": must(pack.FromBytes(resealed(faulty))),
	} {
		if _, err := pack.MakePatch(from, to, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestWritePatchReplacesOnlyPatches(t *testing.T) {
	old, next := twoShops(t, strhash.Hasher{})
	dir := t.TempDir()
	oldPath, newPath := filepath.Join(dir, "old.names"), filepath.Join(dir, "new")
	ok(t, pack.WriteFile(oldPath, old, nil), pack.WriteFile(newPath, next, nil))
	from, to := must(pack.Open(oldPath)), must(pack.Open(newPath))
	for _, out := range []string{oldPath, newPath, newPath + ".names", filepath.Join(dir, "old")} {
		if _, err := pack.WritePatch(out, from, to, nil); !errors.Is(err, fs.ErrExist) {
			t.Errorf("%s: got %v", out, err)
		}
	}
	equal(t, len(must(os.ReadDir(dir))), 4)
	out := filepath.Join(dir, "patch")
	must(pack.WritePatch(out, to, from, nil))
	must(pack.WritePatch(out, from, to, nil))
	same(t, must(pack.OpenPatched(oldPath, out)), next)
}

// sealedPatch returns data with its size and checksum made right.
func sealedPatch(data []byte) []byte {
	if data = bytes.Clone(data); len(data) >= 16 {
		binary.LittleEndian.PutUint32(data[8:], uint32(len(data)))
		binary.LittleEndian.PutUint32(data[len(data)-4:], crc32.ChecksumIEEE(data[:len(data)-4]))
	}
	return data
}

// patchAnything checks that a patch gives one of the documented errors, or else the pack want.
func patchAnything(t *testing.T, from *pack.Pack, patch []byte, want *itemreg.Snapshot) (err error) {
	t.Helper()
	p, err := from.Patched(patch)
	if err == nil {
		equal(t, p.Snapshot().Digest(), want.Digest())
	} else if !slices.ContainsFunc([]error{itemreg.ErrDamaged, itemreg.ErrTooNew, pack.ErrNotPatch, pack.ErrWrongBase}, func(known error) bool { return errors.Is(err, known) }) {
		t.Fatalf("got %v", err)
	}
	return err
}

func TestDamagedPatchesAreErrors(t *testing.T) {
	old, next := twoShops(t, strhash.Hasher{})
	from, to := inMemory(old, nil), inMemory(next, nil)
	good := must(pack.MakePatch(from, to, nil))
	for at := range good {
		damages := [][]byte{good[:at]}
		for bit := range 8 {
			data := bytes.Clone(good)
			data[at] ^= 1 << bit
			damages = append(damages, data)
		}
		for _, data := range damages {
			if _, err := from.Patched(data); !errors.Is(err, itemreg.ErrDamaged) && (at >= 4 || !errors.Is(err, pack.ErrNotPatch)) {
				t.Fatalf("damage at %d: got %v", at, err)
			}
			if lie := sealedPatch(data); patchAnything(t, from, lie, to.Snapshot()) == nil && !bytes.Equal(lie, good) {
				t.Fatalf("a change at %d under a right checksum was taken", at)
			}
		}
	}
}

// FuzzPatched takes its input as a patch, and as the overlay of one.
func FuzzPatched(f *testing.F) {
	old, next := twoShops(f, strhash.Hasher{})
	from, to := inMemory(old, nil), inMemory(next, nil)
	good := must(pack.MakePatch(from, to, nil))
	f.Add(good)
	f.Add(must(pack.Marshal(next, nil)))
	f.Fuzz(func(t *testing.T, data []byte) {
		_ = patchAnything(t, from, sealedPatch(data), to.Snapshot())
		size := binary.LittleEndian.AppendUint32(nil, uint32(len(data)))
		spelt := slices.Concat(good[:12], size, good[16:40], []byte{0}, size, resealed(data), make([]byte, 4))
		_ = patchAnything(t, from, sealedPatch(spelt), to.Snapshot())
	})
}

func TestRandomHistoriesPatchToTheSameBytes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, opts := range []*pack.Options{nil, {KeepNames: true}} {
		r := must(itemreg.Open("", &itemreg.Options{InMemory: true, Algorithm: strhash.FNV1a}))
		ok(t, r.Update(func(tx *itemreg.Tx) error {
			return tx.SetSchema(must(schema.Parse([]byte(`{"open": true, "fields": {"id": "int64 id"}, "kinds": {"row": {"ordered": true}}}`))))
		}))
		client, commits := inMemory(r.Snapshot(), opts), 0
		name := func() string { return fmt.Sprint("item_", rng.IntN(25)) }
		for range 150 {
			for range 14 {
				// Many of these are refused, such as a rename to a name that is taken.
				if r.Update(func(tx *itemreg.Tx) error {
					switch rng.IntN(9) {
					case 0:
						return tx.Rename(name(), name())
					case 1:
						return tx.Delete(name())
					case 2:
						return tx.Retire(name())
					case 3, 4:
						return tx.Free(name())
					}
					notes := strings.Repeat("the same words again ", rng.IntN(9)) + fmt.Sprint(rng.IntN(3)) + strings.Repeat("z", rng.IntN(60))
					return tx.Put(def{Name: name(), Kind: "row", Template: rng.IntN(6) == 0, Fields: fields{"id": rng.IntN(60), "notes": notes}})
				}) == nil {
					commits++
				}
			}
			client = must(client.Patched(must(pack.MakePatch(client, inMemory(r.Snapshot(), opts), nil))))
			equal(t, client.Snapshot().Digest(), inMemory(r.Snapshot(), opts).Snapshot().Digest())
		}
		if commits < 300 {
			t.Errorf("only %d changes were made", commits)
		}
	}
}

func TestPatchesGrowWithTheChange(t *testing.T) {
	const n = 4000
	declare := func(extra string) *schema.Schema {
		var b strings.Builder
		for i := range 1500 {
			if fmt.Fprintf(&b, `"property_%04d": "uint32", `, i); i%700 == 1 {
				b.WriteString(strings.ReplaceAll(extra, "#", fmt.Sprint(i)))
			}
		}
		return must(schema.Parse([]byte(`{"fields": {"price": "int", "lore": "string"}, "kinds": {"row": {"ordered": true}, "wide": {"fields": {` + b.String() + `"last": "bool"}}}}`)))
	}
	names := make([]string, n)
	r := must(itemreg.New())
	ok(t, r.Update(func(tx *itemreg.Tx) error {
		err := tx.SetSchema(declare(""))
		for i := range names {
			names[i] = fmt.Sprint("item_", i)
			err = errors.Join(err, tx.Put(def{Name: names[i], Kind: "row", Fields: fields{"price": i}}))
		}
		migrations := make([]itemreg.MigrationRecord, 500)
		for i := range migrations {
			migrations[i] = itemreg.MigrationRecord{Version: i + 1, Moves: []itemreg.Move{{Step: "rename", From: fmt.Sprint("old_", i), To: names[i]}}}
		}
		return errors.Join(err, tx.SetMigrations(migrations), setField(tx, names[0], "lore", strings.Join(names, " ")))
	}))
	for _, c := range []struct {
		what   string
		most   int
		change func(tx *itemreg.Tx) error
	}{
		{"nothing", 400, func(*itemreg.Tx) error { return nil }},
		{"twenty prices", 2500, func(tx *itemreg.Tx) (err error) {
			for i := range 20 {
				err = errors.Join(err, setField(tx, names[i*200], "price", 99_999))
			}
			return err
		}},
		{"three fields of the schema", 800, func(tx *itemreg.Tx) error { return tx.SetSchema(declare(`"added_#": "string", `)) }},
		{"a migration", 500, func(tx *itemreg.Tx) error { return addMigration(tx, itemreg.MigrationRecord{Version: 501}) }},
		{"the order", 600, func(tx *itemreg.Tx) error {
			return tx.Arrange(slices.Concat(names[3000:], names[1000:2000], names[5:6], names[2000:3000], names[:5], names[6:1000])...)
		}},
		{"the name of a large item", 700, func(tx *itemreg.Tx) error { return tx.Rename(names[0], "tome") }},
	} {
		old := r.Snapshot()
		ok(t, r.Update(c.change))
		for _, opts := range []*pack.Options{nil, {KeepNames: true}} {
			if size := len(must(pack.MakePatch(inMemory(old, opts), inMemory(r.Snapshot(), opts), nil))); size > c.most {
				t.Errorf("changing %s takes %d bytes, want at most %d", c.what, size, c.most)
			}
		}
	}
}

// Readers refuse an overlay that is much larger than the base and the patch together.
func TestAPatchMayRepeatItsBaseManyTimes(t *testing.T) {
	var lore strings.Builder
	for i := range 500 {
		fmt.Fprint(&lore, i, " ")
	}
	of := func(times int) *pack.Pack {
		return inMemory(must(itemreg.New(def{Name: "tome", Fields: fields{"lore": strings.Repeat(lore.String(), times)}})).Snapshot(), nil)
	}
	equal(t, must(of(1).Patched(must(pack.MakePatch(of(1), of(50), nil)))).Snapshot().Digest(), of(50).Snapshot().Digest())
}

func addMigration(tx *itemreg.Tx, m itemreg.MigrationRecord) error {
	return tx.SetMigrations(append(tx.Base().Migrations(), m))
}
