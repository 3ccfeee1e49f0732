package itemreg_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

// usedRegistry has been through several commits, so its free pages hold old
// versions of its items.
func usedRegistry(t *testing.T) (*itemreg.Registry, string) {
	defs := make([]def, 600)
	for i := range defs {
		defs[i] = def{Name: fmt.Sprint("item_", i), Labels: map[string]string{"en": "An item"}, Fields: fields{"price": i}}
	}
	r, path := create(t, itemreg.Options{})
	ok(t, setSchema(t, r, `{"fields": {"price": "int32"}}`, defs...))
	for i := range 5 {
		ok(t, put(r, priced(defs[i*100].Name, -1)))
	}
	return r, path
}

func TestDamagedFilesGiveRightDataOrAnError(t *testing.T) {
	r, path := usedRegistry(t)
	stripped := tempPath(t)
	ok(t, r.Snapshot().Strip(stripped))
	ok(t, os.Remove(stripped+".names"))
	for name, path := range map[string]string{"registry": path, "stripped copy": stripped} {
		t.Run(name, func(t *testing.T) {
			want := open(t, path).Snapshot()
			sound, _ := os.ReadFile(path)
			sound = bytes.TrimRight(sound, "\x00")
			sound = append(sound, make([]byte, -len(sound)&4095)...)
			rng, harmed, refused, complete := rand.New(rand.NewPCG(5, 6)), tempPath(t), 0, 0
			flips := testenv.Size(300, 1000)
			for trial := range flips + flips/5 {
				data := bytes.Clone(sound)
				if at := rng.IntN(len(data)); trial >= flips {
					data = data[:at]
				} else if trial%2 == 0 {
					data[at] ^= 1 << rng.IntN(8)
				} else { // page headers matter most
					data[at&^4095+rng.IntN(96)] ^= 1 << rng.IntN(8)
				}
				ok(t, os.WriteFile(harmed, data, 0o600))
				got, err := itemreg.Open(harmed, nil)
				if err == nil {
					if s := got.Snapshot(); len(s.Changes(want)) > 0 || s.Revision() != want.Revision() || s.Schema() == nil {
						t.Fatalf("trial %d: wrong data", trial)
					}
					continue
				}
				if refused++; !errors.Is(err, itemreg.ErrDamaged) && !errors.Is(err, itemreg.ErrNotRegistry) {
					t.Fatalf("trial %d: %v", trial, err)
				}
				if trial%4 < 2 && checkSalvage(t, harmed, want) && trial < flips {
					complete++
				}
			}
			if refused < flips/2 || complete < flips/10 {
				t.Errorf("%d files were refused, and %d salvaged with at most a page lost", refused, complete)
			}
		})
	}
}

// checkSalvage requires that nothing wrong is salvaged, and reports whether
// nearly everything was.
func checkSalvage(t *testing.T, path string, want *itemreg.Snapshot) bool {
	out := path + ".out"
	damage, err := itemreg.Salvage(path, out)
	if err != nil {
		is(t, err, itemreg.ErrDamaged)
		return false
	}
	saved := open(t, out).Snapshot()
	ok(t, os.Remove(out))
	if damage.Revision != want.Revision() {
		equal(t, damage.Stale, true)
		return false
	}
	changes := saved.Changes(want)
	for _, c := range changes {
		equal(t, c.Op, itemreg.Removed)
	}
	equal(t, damage.Lost, len(changes))
	return damage.Lost < 80
}

func TestSalvageNamesTheDamagedItem(t *testing.T) {
	_, path := create(t, itemreg.Options{}, priced("apple", 1), def{Name: "pear", Fields: fields{"taste": "sweet"}})
	data, _ := os.ReadFile(path)
	harmed := tempPath(t)
	ok(t, os.WriteFile(harmed, bytes.ReplaceAll(data, []byte("sweet"), []byte("sweat")), 0o600))
	_, err := itemreg.Open(harmed, nil)
	is(t, err, itemreg.ErrDamaged)
	damage, err := itemreg.Salvage(harmed, harmed+"2")
	ok(t, err)
	equal(t, *damage, itemreg.Damage{Revision: 1, Sound: 1, Lost: 1, Items: []string{"pear"}, Parts: []string{}})
	ok(t, put(open(t, harmed+"2"), priced("pear", 2)))
}
