package pack_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"hash/crc32"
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

var addGolden = flag.Bool("add-golden", false, "write the golden packs and patches that do not exist yet")

// The files are never rewritten: a new format gets new files, and goes on
// opening these.
func TestGoldenPacks(t *testing.T) {
	s := shop(t, strhash.Hasher{}).Snapshot()
	for name, opts := range map[string]*pack.Options{"v1-little.pack": nil, "v1-big.pack": {BigEndian: true}} {
		path := filepath.Join("testdata", name)
		if _, err := os.Stat(path); err != nil && *addGolden {
			ok(t, pack.WriteFile(path, s, opts))
		}
		p := must(pack.Open(path))
		same(t, p, s)
		equal(t, p.Snapshot().Schema().Missing(), []string{itemreg.Hash("dragon_scale").Hex()})
		equal(t, p.Snapshot().Migrations()[0].Moves, s.Migrations()[0].Moves)
		if !bytes.Equal(must(pack.Marshal(s, opts)), must(os.ReadFile(path))) {
			t.Errorf("%s is no longer written with the same bytes", name)
		}
	}
}

func TestDamageIsAlwaysAnError(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	path := filepath.Join(t.TempDir(), "damaged.pack")
	for _, big := range []bool{false, true} {
		good := must(pack.Marshal(numbered(t, strhash.Hasher{}, 300), &pack.Options{BigEndian: big}))
		refused := func(data []byte, what string, at int) {
			t.Helper()
			_, err := pack.FromBytes(data)
			if !errors.Is(err, itemreg.ErrDamaged) && !errors.Is(err, pack.ErrNotPack) {
				t.Fatalf("%s at %d: got %v", what, at, err)
			}
		}
		for i := range 1000 + 128 {
			bit := rng.IntN(8 * len(good))
			if i < 128 {
				bit = i // the whole header
			}
			data := bytes.Clone(good)
			data[bit/8] ^= 1 << (bit % 8)
			refused(data, "a flipped bit", bit)
		}
		for i := range 200 + 32 {
			size := rng.IntN(len(good))
			if i < 32 {
				size = i
			}
			refused(good[:size], "a cut", size)
			ok(t, os.WriteFile(path, good[:size], 0o600))
			if _, err := pack.Open(path); err == nil || !strings.Contains(err.Error(), path) {
				t.Fatalf("a file cut at %d: got %v", size, err)
			}
		}
		refused(append(good, 0), "one more byte", len(good))
	}
}

// resealed returns data with its size and checksums made right, as a faulty
// writer would leave them.
func resealed(data []byte) []byte {
	if data = bytes.Clone(data); len(data) < 20 {
		return data
	}
	order := binary.ByteOrder(binary.LittleEndian)
	if data[5] == 'B' {
		order = binary.BigEndian
	}
	seal := func(b []byte) { order.PutUint32(b[len(b)-4:], crc32.ChecksumIEEE(b[:len(b)-4])) }
	order.PutUint32(data[8:], uint32(len(data)))
	if size := order.Uint32(data[12:]); size >= 4 && uint64(size) <= uint64(len(data)-20) {
		seal(data[16 : 16+size])
	}
	for at := 16; at+18 < len(data); at++ { // whatever looks like an entry
		if size := order.Uint32(data[at+8:]); data[at+16] == 0x97 && size < 1024 && int(size) <= len(data)-at-16 {
			covered := slices.Concat(data[at:at+12], data[at+16:][:size])
			order.PutUint32(data[at+12:], crc32.Update(uint32(at), crc32.MakeTable(crc32.Castagnoli), covered))
		}
	}
	seal(data)
	return data
}

func TestFormatIsThatOfTheSchema(t *testing.T) {
	for text, want := range map[string]string{`{"fields": {"sold": "string"}}`: "IRPK\x01L\xfe", `{"fields": {"sold": "date"}}`: "IRPK\x02L\xfd"} {
		r := must(itemreg.Open("", &itemreg.Options{InMemory: true}))
		ok(t, r.Update(func(tx *itemreg.Tx) error {
			return errors.Join(tx.SetSchema(must(schema.Parse([]byte(text)))), tx.Put(def{Name: "hat", Fields: fields{"sold": "2026-12-26"}}))
		}))
		data := must(pack.Marshal(r.Snapshot(), nil))
		equal(t, string(data[:len(want)]), want)
		equal(t, must(pack.FromBytes(data)).Len(), 1)
	}
}

func TestNewerPacksAreRefused(t *testing.T) {
	good := must(pack.Marshal(shop(t, strhash.Hasher{}).Snapshot(), nil))
	for want, data := range map[string][]byte{
		"format 3": bytes.Replace(good, []byte("IRPK\x01L\xfe"), []byte("IRPK\x03L\xfc"), 1),
		`"xxh9"`:   bytes.Replace(good, []byte("xxh3"), []byte("xxh9"), 1),
	} {
		if _, err := pack.FromBytes(resealed(data)); !errors.Is(err, itemreg.ErrTooNew) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that names %s", err, want)
		}
		path := filepath.Join(t.TempDir(), "newer.pack")
		ok(t, os.WriteFile(path, resealed(data), 0o600))
		if _, err := pack.Salvage(path, ""); !errors.Is(err, itemreg.ErrTooNew) {
			t.Errorf("salvaging a pack with %s: got %v", want, err)
		}
	}
}

// use reads all that it can of a pack whose content may be anything.
func use(t *testing.T, data []byte) {
	p, err := pack.FromBytes(resealed(data))
	if err != nil {
		return
	}
	for _, name := range []string{"iron_sword", "Épée", "tin_bar", "nothing"} {
		if it, found := p.Lookup(name); found {
			_, _ = it.MarshalJSON()
		}
	}
	p.ByID(0)
	listed := 0
	for it := range p.Snapshot().All() {
		_, _ = it.MarshalJSON()
		listed++
	}
	if v, err := pack.Bind[struct{ Price int }](p); err == nil {
		v.Lookup("iron_sword")
		equal(t, p.Snapshot().Len(), p.Len())
	}
	if listed > len(data) {
		t.Fatalf("%d items in %d bytes", listed, len(data))
	}
}

func TestNoLengthIsTrusted(t *testing.T) {
	for _, algorithm := range []strhash.Algorithm{strhash.XXH3, strhash.FNV1a} {
		good := must(pack.Marshal(shop(t, strhash.Hasher{Algorithm: algorithm}).Snapshot(), nil))
		for at := range good {
			for _, b := range []byte{0, 0x7f, 0xff, good[at] + 1} {
				data := bytes.Clone(good)
				data[at] = b
				use(t, data)
			}
			use(t, good[:at])
		}
	}
}

func FuzzFromBytes(f *testing.F) {
	f.Add(must(pack.Marshal(shop(f, strhash.Hasher{}).Snapshot(), nil)))
	f.Add(must(pack.Marshal(shop(f, strhash.Hasher{Algorithm: strhash.CRC32}).Snapshot(), &pack.Options{BigEndian: true, KeepNames: true})))
	path := filepath.Join(f.TempDir(), "fuzzed.pack")
	f.Fuzz(func(t *testing.T, data []byte) {
		use(t, data)
		salvageAnything(t, path, data)
		salvageAnything(t, path, resealed(data))
	})
}
