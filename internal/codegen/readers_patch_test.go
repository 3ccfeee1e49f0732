package codegen

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/pack"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// This file adds the vectors for patches to a [script].

const (
	notPatch     = "error: not a patch…"
	damagedPatch = "error: the patch is damaged…"
	newerPatch   = "error: the patch was written by a newer…"
	wrongBase    = "error: the patch is for another pack…"
)

func packOf(s *itemreg.Snapshot, opts pack.Options) []byte { return must(pack.Marshal(s, &opts)) }

func patchOf(old, next []byte) []byte {
	return must(pack.MakePatch(must(pack.FromBytes(old)), must(pack.FromBytes(next)), nil))
}

// readPatched patches the open pack of old, and holds it to next, also for all that only old has.
func (s *script) readPatched(old, next *itemreg.Snapshot, oldOpts, opts pack.Options, more ...string) {
	s.ask('U', string(patchOf(packOf(old, oldOpts), packOf(next, opts))), s.summary(next))
	for it := range old.All() {
		for _, name := range append(it.Redirects(), it.Name()) {
			if now, _ := next.Lookup(name); now == nil {
				more = append(more, name)
			}
		}
		if id, has := it.ID(); has {
			if _, found := next.ByID(id); !found {
				s.ask('I', fmt.Sprint(id), "absent")
			}
		}
	}
	s.askAll(next, opts, more...)
	for _, k := range next.Schema().Kinds() {
		items := slices.Collect(next.ByKind(k.Name))
		if !k.Ordered {
			slices.SortFunc(items, func(a, b *itemreg.Item) int { return cmp.Compare(a.Hash(), b.Hash()) })
		}
		if k.Name != "" {
			s.ask('K', k.Name, hashList(items))
		}
	}
}

func setField(tx *itemreg.Tx, name, field string, v any) error {
	def, _ := tx.Get(name)
	def.Fields[field] = v
	return tx.Put(def)
}

// reviseRAthena changes, adds, renames and removes a hundred items each, and moves and swaps ids.
func reviseRAthena(tx *itemreg.Tx) (err error) {
	items := slices.SortedFunc(tx.Base().All(), func(a, b *itemreg.Item) int { return cmp.Compare(a.Name(), b.Name()) })
	id := func(it *itemreg.Item) int64 { return it.Fields()["Id"].(int64) }
	for n := range 100 {
		some := items[n*200:]
		err = errors.Join(err,
			setField(tx, some[0].Name(), "Buy", 1000+n),
			tx.Rename(some[1].Name(), some[1].Name()+"_renamed"),
			tx.Delete(some[2].Name()),
			tx.Delete(some[3].Name()),
			tx.Put(itemreg.Definition{Name: fmt.Sprint("added_", n), Fields: map[string]any{"Id": id(some[3])}}),
			setField(tx, some[4].Name(), "Id", 90_000_000+n),
			setField(tx, some[5].Name(), "Id", id(some[6])),
			setField(tx, some[6].Name(), "Id", id(some[5])),
		)
	}
	return err
}

// releases returns a registry's states, of which each differs from the last in another way.
func releases(declared *schema.Schema, h strhash.Hasher) (states []*itemreg.Snapshot) {
	r := must(itemreg.Open("", &itemreg.Options{InMemory: true, Algorithm: h.Algorithm, CaseSensitive: h.CaseSensitive}))
	weapon := func(name string, id int) itemreg.Definition {
		return itemreg.Definition{Name: name, Kind: "weapon", Fields: map[string]any{"id": id}}
	}
	for _, change := range []func(tx *itemreg.Tx) error{
		func(tx *itemreg.Tx) error { return nil },
		func(tx *itemreg.Tx) error {
			err := errors.Join(tx.SetSchema(declared), tx.Put(weapon("axe", 7)), tx.Put(weapon("bow", 8)), tx.Put(weapon("club", 9)))
			for _, def := range definitions(awkwardItems) {
				err = errors.Join(err, tx.Put(def))
			}
			return errors.Join(err, tx.Redirect("old_name", "moon_wand_26263"), tx.Retire("boot"))
		},
		func(tx *itemreg.Tx) error {
			return errors.Join(setField(tx, "Iron_Sword", "price", 5), setField(tx, "axe", "id", 8), setField(tx, "bow", "id", 7), tx.Rename("club", "mace"))
		},
		func(tx *itemreg.Tx) error { return tx.SetMigrations([]itemreg.MigrationRecord{{Version: 4}}) },
		func(tx *itemreg.Tx) error { return tx.SetMigrations([]itemreg.MigrationRecord{{Version: 5}}) },
		func(tx *itemreg.Tx) error { // names change their roles
			template := itemreg.Definition{Name: "bow", Kind: "weapon", Template: true}
			return errors.Join(tx.Free("boot"), tx.Put(weapon("boot", 1)), tx.Free("club"), tx.Put(weapon("club", 2)), tx.Put(template), tx.Retire("axe"))
		},
		func(tx *itemreg.Tx) error {
			return errors.Join(tx.Put(weapon("bow", 3)), tx.Merge("boot", "club"), tx.Delete("mace"), tx.Free("old_name"), setField(tx, "Iron_Sword", "price", 6))
		},
	} {
		must(0, r.Update(change))
		states = append(states, r.Snapshot())
	}
	return append(states, r.Snapshot(), states[1], states[0])
}

// patches asks for chains of patches, and for patches that do not fit.
func (s *script) patches() {
	for variant, h := range []strhash.Hasher{{}, {CaseSensitive: true}, {Algorithm: strhash.FNV1a}, {Algorithm: strhash.FNV1a}} {
		states := releases(s.Schema, h)
		opts := func(i int) pack.Options { return pack.Options{BigEndian: i%3 == 1, KeepNames: variant%2 == 1} }
		s.readAll(states[0], opts(0))
		for i := 1; i < len(states); i++ {
			// Under FNV-1a the last name has the hash of moon_wand_26263.
			s.readPatched(states[i-1], states[i], opts(i-1), opts(i), "base", "boot", "AXE", "bone_bow_80028")
		}
	}

	// The states 3 and 4 differ only in metadata of one length, so their packs end alike.
	var packs [][]byte
	for _, state := range releases(s.Schema, s.Hasher) {
		packs = append(packs, packOf(state, pack.Options{}))
	}
	s.ask('P', string(packs[3]), "… 4 1")
	s.ask('U', string(patchOf(packs[4], packs[5])), wrongBase)
	s.ask('U', string(packs[4]), notPatch)
	s.ask('U', string(patchOf(packs[3], packs[4])), "… 5 1")
	s.ask('U', string(patchOf(packs[3], packs[4])), wrongBase)
	s.ask('P', string(patchOf(packs[3], packs[4])), "error: not a pack…")

	golden := filepath.Join(testenv.Root(), "pack", "testdata")
	for _, order := range []string{"little", "big"} {
		s.ask('F', filepath.Join(golden, "v1-"+order+".pack"), "3 3 3 0")
		s.ask('V', filepath.Join(golden, "v1-"+order+".patch"), "4 4 4 0")
		s.ask('N', "tin_bar", "absent")
	}
	s.patchedOrders()
}

// patchedOrders moves, adds and removes items of an ordered kind, and then stops ordering it.
func (s *script) patchedOrders() {
	ordered := must(schema.Parse([]byte(`{"kinds": {"shop": {"ordered": true}, "plain": {}}}`)))
	var defs []itemreg.Definition
	for i := range 90 {
		defs = append(defs, itemreg.Definition{Name: fmt.Sprint("row_", i), Kind: []string{"shop", "plain"}[i%2]})
	}
	last := awkwardRegistry(ordered, s.Hasher, defs[:80]...)
	s.readAll(last, pack.Options{})
	for _, next := range []*itemreg.Snapshot{
		awkwardRegistry(ordered, s.Hasher, slices.Concat(defs[40:80], defs[:40])...),
		awkwardRegistry(ordered, s.Hasher, slices.Concat(defs[40:60], defs[80:], defs[:30])...),
		awkwardRegistry(must(schema.Parse([]byte(`{"kinds": {"shop": {}, "plain": {}}}`))), s.Hasher, defs...),
	} {
		s.readPatched(last, next, pack.Options{}, pack.Options{})
		last = next
	}
}

// patchDamage asks for patches that are cut or changed, with and without a right checksum.
func (s *script) patchDamage(rng *rand.Rand) {
	states := releases(s.Schema, s.Hasher)
	base, next := packOf(states[1], pack.Options{}), packOf(states[3], pack.Options{})
	good := patchOf(base, next)
	reopen := func() { s.ask('P', string(base), s.summary(states[1])) }
	refusal := func(at int) string { return map[bool]string{true: notPatch, false: damagedPatch}[at < 4] }
	reopen()
	for at := range good {
		data := bytes.Clone(good)
		data[at] ^= 1 << rng.IntN(8)
		s.ask('U', string(data), refusal(at))
		s.ask('U', string(good[:at]), refusal(at))
		if at >= 44 { // a cut with the size and checksum to match
			data = bytes.Clone(good[:at])
			binary.LittleEndian.PutUint32(data[8:], uint32(at))
			s.ask('U', seal(data), damagedPatch)
		}
	}
	s.ask('U', string(good)+"\x00", damagedPatch)
	s.ask('U', seal(bytes.Replace(good, []byte("IRPT\x01L\xfe"), []byte("IRPT\x02L\xfd"), 1)), newerPatch)
	s.ask('U', asOverlay(good, []byte(seal(bytes.Replace(next, []byte("lookup3"), []byte("lookup4"), 1)))), newerPatch)
	s.askAll(states[1], pack.Options{})

	// Under a right checksum, what Go refuses must be refused. The stamp of the result is no part of any answer.
	opened := must(pack.FromBytes(base))
	for at := range len(good) - 4 {
		for _, b := range []byte{0xff, good[at] + 1, byte(rng.Uint32())} {
			data := bytes.Clone(good)
			data[at] = b
			lie := seal(data)
			if _, err := opened.Patched(data); err != nil && (at < 28 || at >= 40) {
				s.ask('U', lie, "error: …")
				continue
			}
			s.ask('U', lie, s.summary(states[3]))
			reopen()
		}
	}

	// From an overlay with a right checksum over wrong content, any answer will do but a crash.
	small := packOf(awkwardRegistry(nil, s.Hasher, itemreg.Definition{Name: "axe"}, itemreg.Definition{Name: "mace"}), pack.Options{})
	for at := range len(small) - 4 {
		for _, b := range []byte{0xff, 0, byte(rng.Uint32())} {
			data := bytes.Clone(small)
			data[at] = b
			s.ask('U', asOverlay(good, []byte(seal(data))), "…")
			s.ask('N', "axe", "…")
			s.ask('I', "7", "…")
			s.ask('K', "weapon", "…")
			reopen()
		}
	}
}

// asOverlay returns a patch with the stamps of another, whose one step spells out an overlay.
func asOverlay(other, overlay []byte) string {
	order := binary.LittleEndian
	patch := slices.Concat(other[:40], order.AppendUint32([]byte{0}, uint32(len(overlay))), overlay, make([]byte, 4))
	order.PutUint32(patch[8:], uint32(len(patch)))
	order.PutUint32(patch[12:], uint32(len(overlay)))
	return seal(patch)
}
