package codegen

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/pack"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

// A script holds the test vectors: requests for the programs testdata/dump.*, and the
// answers that every language must give. To add a language, write its program and
// an entry of [dumpers]. A request is a line with a letter and its argument in hex:
//
//	P, F  open a pack's bytes, or its file; the answer is a [script.summary] or an error
//	U, V  apply a patch's bytes, or its file, likewise; after an error the pack is as before
//	N, I  find an item by name, or by id: see [describe]
//	A, K  list the hashes of all items, or of a kind
//	H     hash a name by the pack's algorithm, and by that of the constants
type script struct {
	*model
	requests strings.Builder
	want     []string // in which "…" stands for any text

	wantOfTS map[int]string // by place in want, where TypeScript can do more
}

func (s *script) ask(request byte, argument, want string) {
	fmt.Fprintf(&s.requests, "%c%x\n", request, argument)
	s.want = append(s.want, want)
}

// readAll asks for every item of a snapshot's pack, by every way in.
func (s *script) readAll(from *itemreg.Snapshot, opts pack.Options, more ...string) {
	s.ask('P', string(must(pack.Marshal(from, &opts))), s.summary(from))
	s.askAll(from, opts, more...)
}

// summary has the count, the number of items listed, the data version, and whether the constants match.
func (s *script) summary(from *itemreg.Snapshot) string {
	return fmt.Sprint(from.Len(), from.Len(), from.DataVersion(), digit(source.SameHasher(from.Hasher(), s.Hasher)))
}

func hashList(items []*itemreg.Item) string {
	return strings.Join(each(items, func(it *itemreg.Item) string { return fmt.Sprint(uint64(it.Hash()), " ") }), "")
}

// askAll holds the open pack to a snapshot, for its names and more.
func (s *script) askAll(from *itemreg.Snapshot, opts pack.Options, more ...string) {
	s.ask('A', "", hashList(slices.SortedFunc(from.All(), func(a, b *itemreg.Item) int { return cmp.Compare(a.Hash(), b.Hash()) })))
	names := more
	for it := range from.All() {
		names = append(append(names, it.Name()), it.Redirects()...)
		if id, ok := it.ID(); ok {
			s.ask('I', fmt.Sprint(id), describe(s.model, from, it, opts.KeepNames))
		}
	}
	for _, name := range names {
		it, _ := from.Lookup(name)
		if asciiSum(from.Hasher(), name) == 0 {
			name = from.Hasher().Sum(name).Hex()
		}
		s.ask('N', name, describe(s.model, from, it, opts.KeepNames))
	}
	s.ask('I', "-77", "absent")
}

// asciiSum is the hash that the readers give.
func asciiSum(h strhash.Hasher, name string) uint64 {
	if len(name) > strhash.MaxName || !h.CaseSensitive && strings.ContainsFunc(name, func(r rune) bool { return r > 0x7f }) {
		return 0
	}
	return uint64(h.Sum(name))
}

func (s *script) run(t *testing.T) {
	for lang, build := range dumpers {
		t.Run(lang, func(t *testing.T) {
			t.Parallel()
			w := workspace{t, t.TempDir()}
			command := append(build(w, s.model), w.write("requests", s.requests.String()))
			got, requests := strings.Split(w.run(command[0], command[1:]...), "\n"), strings.Split(s.requests.String(), "\n")
			if len(got) != len(requests) {
				t.Fatalf("%d answers to %d requests", len(got), len(requests))
			}
			for i, want := range s.want {
				if lang == "ts" {
					want = cmp.Or(s.wantOfTS[i], want)
					got[i] = settle(got[i], want)
				}
				if start, end, open := strings.Cut(want, "…"); got[i] != want && (!open || !strings.HasPrefix(got[i], start) || !strings.HasSuffix(got[i], end)) {
					t.Fatalf("request %d, %.80s:\ngot  %s\nwant %s", i, requests[i], got[i], want)
				}
			}
		})
	}
}

const awkwardItems = `[
	{"name": "base", "template": true, "kind": "weapon", "tags": ["melee", "old"]},
	{"name": "Iron_Sword", "parent": "base", "labels": {"de": "Schwert", "pt_BR": "Espada 🗡", "en": "Sword", "zh-hans": "剑", "zh-Hant": "劍", "zh-HK": "港劍"}, "fields": {
		"id": 0, "price": 100000, "size": "m", "rarity": "\"q\"\u2028", "recipe": [{"item": "Épée", "count": 255, "part": true}, {"item": "moon_wand_26263"}],
		"upgrade": "ring_tin", "cost": {"Épée": -32768, "ring_tin": 200}, "jobs": {"Mage": true, "Knight": false},
		"stats": {"speed": 0.1, "grid": [[-128, -33, -1, 127], []]}, "combos": [{"combo": ["Iron_Sword"]}],
		"extra": {"a": [null, true, -9223372036854775808, 18446744073709551615, 1.0, "\u0000"], "": {}},
		"tree": {"next": {"kids": [{}, {"named": {"x": {}}}]}, "leaf": {"up": {}, "other": [1]}}, "big": 18446744073709551615, "ratio": -1e300, "铁": {"铁": -70000}}},
	{"name": "ring_tin", "kind": "weapon", "labels": {"ja": "指輪", "pt": "Anel", "zh_SG": "戒", "zh-MO": "環"}, "fields": {"id": 4294967295, "rarity": "稀有", "upgrade": null}},
	{"name": "Épée", "kind": "name", "fields": {"name": "n", "Name": "N", "hash": 1, "class": 2, "a,b": 3, "$x": 4, "any value": "v"}},
	{"name": "moon_wand_26263", "kind": "道具", "labels": {"zh": "杖", "zh-Hant": "魔杖"}}]`

func definitions(list string) (defs []itemreg.Definition) {
	for _, item := range must(value.ParseJSON([]byte(list))).([]any) {
		var def itemreg.Definition
		must(0, def.UnmarshalJSON([]byte(value.JSON(item))))
		defs = append(defs, def)
	}
	return defs
}

func awkwardRegistry(s *schema.Schema, h strhash.Hasher, defs ...itemreg.Definition) *itemreg.Snapshot {
	r := must(itemreg.Open("", &itemreg.Options{InMemory: true, Algorithm: h.Algorithm, CaseSensitive: h.CaseSensitive}))
	if len(defs) == 0 {
		defs = definitions(awkwardItems)
	}
	must(0, r.Update(func(tx *itemreg.Tx) error {
		err := errors.Join(tx.SetSchema(s), tx.Retire("boot"), tx.SetMigrations([]itemreg.MigrationRecord{{Version: 300}}))
		for _, def := range defs {
			err = errors.Join(err, tx.Put(def))
		}
		return errors.Join(err, tx.Redirect("old_name", defs[len(defs)-1].Name))
	}))
	return r.Snapshot()
}

// lengths returns an item whose text, list, map and references need the wider length codes.
func lengths(n int) itemreg.Definition {
	name, entries := strings.Repeat("n", min(n, 300)), map[string]any{}
	for i := range n {
		entries[fmt.Sprint(i)] = i
	}
	return itemreg.Definition{Name: name, Kind: "weapon", Fields: map[string]any{
		"extra": []any{strings.Repeat("x", n), make([]any, n), entries}, "upgrade": name,
	}}
}

func TestReadersAgreeWithGo(t *testing.T) {
	testenv.Slow(t, "it runs two compilers")
	t.Parallel()
	s := &script{model: newModel(Input{Schema: awkward(t).Schema, Hasher: strhash.Hasher{Algorithm: strhash.Lookup3}}), wantOfTS: map[int]string{}}
	rng := rand.New(rand.NewPCG(1, 2))
	for _, algorithm := range strhash.Algorithms() {
		for _, sensitive := range []bool{false, true} {
			h := strhash.Hasher{Algorithm: algorithm, CaseSensitive: sensitive}
			for variant := range 4 {
				s.readAll(awkwardRegistry(s.Schema, h), pack.Options{BigEndian: variant&1 != 0, KeepNames: variant&2 != 0},
					"IRON_sword", "OLD_NAME", "bone_bow_80028", "base", "boot", "", "0x0", "0xg", "0X"+strings.ToUpper(h.Sum("ring_tin").Hex()[2:]))
			}
			for size := 0; size <= strhash.MaxName+1; size += 1 + digit(size > 260 && size < 1000)*rng.IntN(40) {
				name := make([]byte, size)
				for i := range name {
					name[i] = byte(' ' + rng.IntN(95))
				}
				s.ask('H', string(name), fmt.Sprint(asciiSum(h, string(name)), asciiSum(s.Hasher, string(name))))
			}
			s.ask('H', "Épée", fmt.Sprint(asciiSum(h, "Épée"), 0))
			s.wantOfTS[len(s.want)-1] = fmt.Sprint(uint64(h.Sum("Épée")), uint64(s.Hasher.Sum("Épée")))
		}
	}
	s.readAll(awkwardRegistry(s.Schema, s.Hasher, lengths(8), lengths(40), lengths(66_000)), pack.Options{KeepNames: true})
	for _, order := range []string{"little", "big"} {
		s.ask('F', filepath.Join(testenv.Root(), "pack", "testdata", "v1-"+order+".pack"), "3 3 3 0")
		s.ask('N', "TIN_BAR", fmt.Sprintf("- %x   0 0 1 …", "material"))
	}
	s.orders()
	s.misfits()
	s.damage(rng)
	s.patches()
	s.patchDamage(rng)
	s.run(t)
}

// orders asks for the items of ordered kinds, and of others.
func (s *script) orders() {
	kinds := []string{"shop", "店", "plain", "none"}
	var defs []itemreg.Definition
	for i := range 90 {
		defs = append(defs, itemreg.Definition{Name: fmt.Sprint("row_", i), Kind: kinds[i%3]})
	}
	from := awkwardRegistry(must(schema.Parse([]byte(`{"kinds": {"shop": {"ordered": true}, "店": {"ordered": true}, "plain": {}}}`))), s.Hasher, defs...)
	for _, big := range []bool{false, true} {
		s.ask('P', string(must(pack.Marshal(from, &pack.Options{BigEndian: big}))), "90 90 …")
		for _, kind := range kinds {
			s.ask('K', kind, hashList(slices.Collect(from.ByKind(kind))))
		}
	}
}

// misfits asks for items that were written under another schema.
func (s *script) misfits() {

	for path, fields := range map[string]map[string]any{
		"big": {"big": -1}, "rarity": {"rarity": "mythic"}, "ratio": {"ratio": int64(1<<53 + 1)}, "upgrade": {"upgrade": "text"},
		"stats.speed": {"stats": map[string]any{"speed": 1e39}}, "stats.grid.0.1": {"stats": map[string]any{"grid": [][]int{{0, 128}}}},
		"recipe": {"recipe": map[string]any{}}, "recipe.0.count": {"recipe": []any{map[string]any{"count": 1.5}}}, "jobs.Thief": {"jobs": map[string]any{"Thief": true}},
	} {
		from := awkwardRegistry(nil, s.Hasher, itemreg.Definition{Name: "x", Kind: "weapon", Fields: fields})
		s.ask('P', string(must(pack.Marshal(from, &pack.Options{KeepNames: true}))), "1 1 …")
		s.ask('N', "x", fmt.Sprintf("- %x   0 0 - '78 %d (0,0,0,) item x: field %s does not fit its type: generate the code again", "weapon", s.Hasher.Sum("x"), path))
	}
}

// seal makes the last checksum of a little-endian pack or a patch right.
func seal(data []byte) string {
	binary.LittleEndian.PutUint32(data[len(data)-4:], crc32.ChecksumIEEE(data[:len(data)-4]))
	return string(data)
}

// damage asks for packs that must be refused, and for ones with right checksums
// over wrong content, from which any answer will do but a crash.
func (s *script) damage(rng *rand.Rand) {
	good := must(pack.Marshal(awkwardRegistry(s.Schema, s.Hasher), nil))
	for range 1000 {
		data := bytes.Clone(good)
		data[rng.IntN(len(data))] ^= 1 << rng.IntN(8)
		s.ask('P', string(data), "error: …")
	}
	for i := range 200 + 24 {
		s.ask('P', string(good[:max(min(i, 24), digit(i > 24)*rng.IntN(len(good)))]), "error: …")
	}
	for _, page := range []string{"Not Found", "\ufeff\n<!DOCTYPE html>\r\n<title>ページがありません</title>"} {
		s.ask('P', page, "error: not a pack: …a web page or other text, so check where it came from")
		s.ask('P', string(good), "…")
		s.ask('U', page, "error: not a patch: …a web page or other text, so check where it came from")
	}
	for old, newer := range map[string]string{"IRPK\x01L\xfe": "IRPK\x03L\xfc", "lookup3": "lookup4"} {
		s.ask('P', seal(bytes.Replace(good, []byte(old), []byte(newer), 1)), "error: the pack was written by a newer…")
	}
	metadataEnd := 16 + int(binary.LittleEndian.Uint32(good[12:]))
	for at := range len(good) {
		if at > 80 && at < metadataEnd || at >= len(good)-metadataEnd+8 { // the schema and the footer, which the readers skip
			continue
		}
		for _, b := range []byte{0xff, byte(rng.Uint32()), 0xc0 + byte(rng.IntN(32))} {
			data := bytes.Clone(good)
			data[at] = b
			s.ask('P', seal(data), "…")
			for _, name := range []string{"iron_sword", "old_name"} {
				s.ask('N', name, "…")
			}
			s.ask('I', "4294967295", "…")
		}
	}
}

// declare returns the schema's notation for a field that has these values.
func declare(values []any) any {
	sorts, inner := map[string]bool{}, map[string][]any{}
	for _, v := range values {
		sorts[fmt.Sprintf("%T", v)] = true
		entries, _ := v.(map[string]any)
		for key, e := range entries {
			inner[key] = append(inner[key], e)
		}
	}
	switch sort := strings.Join(slices.Sorted(maps.Keys(sorts)), " "); sort {
	case "bool", "string", "int64":
		return sort
	case "map[string]interface {}":
		record := map[string]any{}
		for key, list := range inner {
			record[key] = declare(list)
		}
		return record
	}
	return "any"
}

func TestReadersGiveBackRAthena(t *testing.T) {
	testenv.Slow(t, "it runs two compilers")
	t.Parallel()
	var set source.Set
	set.Read(source.Options{At: "Body", Key: "AegisName", Label: "Name"}, must(filepath.Glob(filepath.Join(testenv.Data(t, "rathena"), "item_db_*.yml")))...)
	var all []any
	for _, record := range set.Records {
		all = append(all, record.Definition().Fields)
	}
	fields := declare(all).(map[string]any)
	fields["Id"], fields["spare"] = "uint32 id", "any"
	declared := must(schema.Parse([]byte(value.JSON(map[string]any{"fields": fields}))))
	r := must(itemreg.New())
	must(0, r.Update(func(tx *itemreg.Tx) error {
		_, err := set.Apply(tx, source.ApplyOptions{})
		return errors.Join(err, tx.SetSchema(declared))
	}))
	if n := r.Snapshot().Len(); n != 21334 {
		t.Fatalf("read %d items", n)
	}
	s := &script{model: newModel(Input{Schema: declared})}
	old := r.Snapshot()
	s.readAll(old, pack.Options{BigEndian: true})
	must(0, r.Update(reviseRAthena))
	s.readPatched(old, r.Snapshot(), pack.Options{BigEndian: true}, pack.Options{})
	s.run(t)
}
