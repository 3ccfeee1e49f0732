package itemreg_test

import (
	"bytes"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/strhash"
)

func TestStrippedCopyHasNoNames(t *testing.T) {
	r, path := gearRegistry(t)
	ok(t, r.Update(func(tx *itemreg.Tx) error {
		moves := []itemreg.Move{{Step: "rename", From: "big_axe", To: "great_axe"}}
		return errors.Join(tx.Rename("big_axe", "great_axe"), tx.Retire("lost_ring"), tx.SetNote("tool", "private_note"),
			tx.SetMigrations([]itemreg.MigrationRecord{{Version: 4, Name: "rename_big_axe", Moves: moves}}))
	}))
	out := tempPath(t)
	ok(t, r.Snapshot().Strip(out))
	data, _ := os.ReadFile(out)
	for _, name := range []string{"tin_bar", "_axe", "mithril", "lost_ring", "private_note"} {
		if bytes.Contains(bytes.ToLower(data), []byte(name)) {
			t.Errorf("the copy has the text %q", name)
		}
	}

	named := open(t, out)
	ok(t, named.Check())
	for it := range r.Snapshot().All() {
		want, _ := it.MarshalJSON()
		got, _ := item(t, named, it.Name()).MarshalJSON()
		equal(t, string(got), string(want))
	}
	equal(t, named.Snapshot().Migrations()[0].Moves[0].To, "great_axe")
	is(t, put(named, sword), itemreg.ErrReadOnly)

	ok(t, os.Rename(out+".names", out+".away"))
	bare := open(t, out)
	it := item(t, bare, "BIG_AXE")
	equal(t, it.Name(), itemreg.Hash("great_axe").Hex())
	equal(t, item(t, bare, it.Fields()["made_of"].(string)).Hash(), itemreg.Hash("tin_bar"))
	cost, _ := it.Int("cost.tin_bar")
	equal(t, []any{cost, bare.Snapshot().DataVersion(), bare.Snapshot().Revision()}, []any{int64(3), 4, r.Snapshot().Revision()})

	ok(t, os.Rename(out+".away", out+".names"))
	ok(t, bare.Reload())
	equal(t, item(t, bare, "big_axe").Name(), "great_axe")

	ok(t, r.Snapshot().Strip(out))
	is(t, r.Snapshot().Strip(path), fs.ErrExist)
}

func TestSidecarOfAnotherBuildIsNotBelieved(t *testing.T) {
	r, _ := create(t, itemreg.Options{Algorithm: strhash.FNV1a},
		def{Name: "moon_wand_26263", Parent: "wand"}, def{Name: "wand", Template: true})
	out := tempPath(t)
	ok(t, r.Snapshot().Strip(out))
	text, _ := os.ReadFile(out + ".names")
	ok(t, os.WriteFile(out+".names", bytes.Replace(text, []byte("moon_wand_26263"), []byte("bone_bow_80028\n00000001 wrong"), 1), 0o666))

	var log strings.Builder
	stripped, err := itemreg.Open(out, &itemreg.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))})
	ok(t, err)
	it := item(t, stripped, "moon_wand_26263")
	equal(t, []string{it.Name(), it.Parent()}, []string{"0x00000000f95f9251", "wand"})
	absent(t, stripped, "bone_bow_80028")
	_, inView := bind[struct{}](t, stripped).Lookup("bone_bow_80028")
	equal(t, inView, false)
	fails(t, errors.New(log.String()), "does not belong to this file", "wrong")
	fails(t, stripped.Check(), "bone_bow_80028", "wrong")
}

func TestBackupAndCompactKeepEverything(t *testing.T) {
	r, path := gearRegistry(t)
	other := open(t, path)
	out := tempPath(t)
	ok(t, r.Backup(out))
	is(t, r.Backup(out), fs.ErrExist)
	is(t, r.Backup(path), fs.ErrExist)
	equal(t, open(t, out).Snapshot().Digest(), r.Snapshot().Digest())

	ok(t, r.Compact())
	ok(t, put(r, priced("apple", 1)))
	ok(t, other.Reload())
	equal(t, other.Snapshot().Digest(), r.Snapshot().Digest())
}
