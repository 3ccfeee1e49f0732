package migrate_test

import (
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/migrate"
	"github.com/itemreg/itemreg/pack"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// release builds items such as "axe" or, with an id, "axe=3". "a>b" is a redirect
// that no migration made.
func release(t *testing.T, algorithm strhash.Algorithm, items string, steps ...string) *itemreg.Snapshot {
	t.Helper()
	r := must(itemreg.Open("", &itemreg.Options{InMemory: true, Algorithm: algorithm}))
	update(t, r, func(tx *itemreg.Tx) error {
		err := tx.SetSchema(must(schema.Parse([]byte(`{"fields": {"id": "int id"}}`))))
		for item := range strings.FieldsSeq(items) {
			if from, to, ok := strings.Cut(item, ">"); ok {
				err = errors.Join(err, tx.Redirect(from, to))
			} else if name, id, ok := strings.Cut(item, "="); ok {
				err = errors.Join(err, tx.Put(itemreg.Definition{Name: name, Fields: map[string]any{"id": must(strconv.Atoi(id))}}))
			} else {
				err = errors.Join(err, tx.Put(itemreg.Definition{Name: name}))
			}
		}
		if len(steps) == 0 {
			return err
		}
		return errors.Join(err, migrate.Declare(tx, files(steps...)))
	})
	return r.Snapshot()
}

// forms returns s as it is, stripped with and without its sidecar, and as a pack.
func forms(t *testing.T, s *itemreg.Snapshot) []*itemreg.Snapshot {
	t.Helper()
	bare, path := stripped(t, s, false), filepath.Join(t.TempDir(), "items.pack")
	if err := pack.WriteFile(path, bare, nil); err != nil {
		t.Fatal(err)
	}
	return []*itemreg.Snapshot{s, stripped(t, s, true), bare, must(pack.Open(path)).Snapshot()}
}

func TestCheck(t *testing.T) {
	const ab = "{rename: a, to: b}"
	type side []string // items, then migrations
	for _, algorithm := range []strhash.Algorithm{strhash.XXH3, strhash.FNV1a} {
		for name, c := range map[string]struct {
			old, next side
			want      string
		}{
			"added and reordered":   {side{"a=1 b=2"}, side{"c=3 B=2 a=1"}, ""},
			"lost":                  {side{"a"}, side{"b"}, "lost"},
			"renamed":               {side{"a=1"}, side{"b=1", ab}, ""},
			"renamed without file":  {side{"a=1"}, side{"b=1 a>b"}, ""},
			"retired":               {side{"a=1 k"}, side{"k", "{retire: a}"}, ""},
			"retired and reused":    {side{"k", "{retire: a}"}, side{"k a", "{retire: a}", "{free: a}"}, ""},
			"freed":                 {side{"b", ab}, side{"a b", ab, "{free: a}"}, ""},
			"merged":                {side{"a=1 b=2"}, side{"c=3", "{merge: [a, b], into: c}"}, ""},
			"merged without file":   {side{"a=1 b=2"}, side{"b=2 a>b"}, ""},
			"redirect dropped":      {side{"b a>b"}, side{"b"}, "lost"},
			"redirect moved":        {side{"b c a>b"}, side{"b c a>c"}, "repointed"},
			"redirect is an item":   {side{"b a>b"}, side{"a b"}, "repointed"},
			"migration edited":      {side{"b c", ab}, side{"b c", "{rename: a, to: c}"}, "history-changed repointed"},
			"retirement undone":     {side{"k", "{retire: a}"}, side{"k a"}, "history-changed repointed"},
			"id changed":            {side{"a=1"}, side{"b=2", ab}, "id-changed"},
			"id dropped":            {side{"a=1"}, side{"a"}, "id-changed"},
			"id reused":             {side{"a=1"}, side{"c=1", "{retire: a}"}, "id-reused"},
			"another name, one sum": {side{"moon_wand_26263"}, side{"bone_bow_80028"}, "lost"},
		} {
			t.Run(string(algorithm)+"/"+name, func(t *testing.T) {
				t.Parallel()
				nexts := forms(t, release(t, algorithm, c.next[0], c.next[1:]...))
				for i, old := range forms(t, release(t, algorithm, c.old[0], c.old[1:]...)) {
					for j, next := range nexts {
						var kinds []string
						breaks := migrate.Check(old, next)
						for _, b := range breaks {
							kinds = append(kinds, b.Kind)
						}
						if slices.Sort(kinds); strings.Join(kinds, " ") != c.want {
							t.Errorf("forms %d and %d: %v, want %q", i, j, breaks, c.want)
						}
					}
				}
			})
		}
	}
	if b := migrate.Check(release(t, strhash.CRC32, "a"), release(t, "", "a")); len(b) != 1 || b[0].Kind != "hash-changed" {
		t.Errorf("another algorithm: %v", b)
	}
	if b := migrate.Check(release(t, "", "tin_bar ore"), release(t, "", "tin_ingot ore gem")); len(b) != 1 || b[0].Suggestion != "tin_ingot" {
		t.Errorf("no suggestion: %v", b)
	}
}

func TestResolverInEveryForm(t *testing.T) {
	for _, algorithm := range []strhash.Algorithm{strhash.XXH3, strhash.FNV1a} {
		for _, s := range forms(t, release(t, algorithm, "grass grass_block hatchet wand coin",
			"{rename: grass, to: grass_block}, {rename: axe, to: hand_axe}, {rename: moon_wand_26263, to: wand}, {retire: [coin, rag]}",
			"{free: [grass, coin]}, {rename: hand_axe, to: hatchet}")) {
			r := migrate.NewResolver(s)
			for _, c := range []struct {
				name    string
				version int
				want    string
				err     error
			}{
				{"GRASS", 0, "grass_block", nil}, {"grass", 1, "grass_block", nil}, {"grass", 2, "grass", nil},
				{"axe", 0, "hatchet", nil}, {"hand_axe", 1, "hatchet", nil}, {"axe", 2, "hatchet", nil},
				{"coin", 0, "", migrate.ErrRetired}, {"coin", 1, "", migrate.ErrRetired}, {"coin", 2, "coin", nil},
				{"rag", 2, "", migrate.ErrRetired}, {"tin_bar", 0, "", itemreg.ErrNotFound}, {"grass", 3, "", migrate.ErrNewerSave},
			} {
				byName, err := r.Lookup(c.name, c.version)
				byHash, hashErr := r.Get(s.Hasher().Sum(c.name), c.version)
				if want, _ := s.Lookup(c.want); byName != want || byHash != want || !errors.Is(err, c.err) || !errors.Is(hashErr, c.err) {
					t.Errorf("%s: %v gives %v, %v and %v, %v", algorithm, c, byName, err, byHash, hashErr)
				}
			}
			if it, err := r.Lookup("bone_bow_80028", 0); err == nil {
				t.Errorf("a name that only collides resolves to %v", it)
			}
		}
	}
}

func TestFreeRemembersRenameWithoutMigration(t *testing.T) {
	r := registry("grass")
	update(t, r, func(tx *itemreg.Tx) error { return tx.Rename("grass", "grass_block") })
	must(migrate.Up(r, files("{free: grass}")))
	put(t, r, named("grass")...)
	if it := must(migrate.NewResolver(r.Snapshot()).Lookup("grass", 0)); it.Name() != "grass_block" {
		t.Errorf("got %v", it)
	}
}
