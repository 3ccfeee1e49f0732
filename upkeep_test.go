package itemreg_test

import (
	"os"
	"testing"

	"github.com/itemreg/itemreg"
)

// User names and file names come in whatever encoding the system has.
func TestCommitDescriptionInAnyEncodingLeavesTheFileSound(t *testing.T) {
	r, path := create(t, itemreg.Options{}, priced("axe", 1))
	other := open(t, path)
	ok(t, r.Update(func(tx *itemreg.Tx) error {
		tx.Describe("ren\xe9", "import \xe9p\xe9e.csv")
		return tx.Put(priced("axe", 2))
	}))
	ok(t, other.Reload())
	ok(t, other.Check())
	history, err := other.History()
	ok(t, err)
	equal(t, []string{history[0].Author, history[0].Message}, []string{`ren\xe9`, `import \xe9p\xe9e.csv`})
}

func TestNoteKeyMustBeText(t *testing.T) {
	r, path := create(t, itemreg.Options{}, priced("axe", 1))
	err := r.Update(func(tx *itemreg.Tx) error { return tx.SetNote("\xff", "data") })
	equal(t, open(t, path).Snapshot().Len(), 1)
	fails(t, err, "UTF-8")

	ok(t, r.Update(func(tx *itemreg.Tx) error { return tx.SetNote("key", "\xff") }))
	equal(t, open(t, path).Snapshot().Note("key"), "\xff")
}

func TestBackupOfAReleaseCopyIsWholeOrAbsent(t *testing.T) {
	r, path := create(t, itemreg.Options{}, priced("axe", 1))
	ok(t, r.Snapshot().Strip(path+".release"))
	release, out := open(t, path+".release"), path+".backup"
	ok(t, os.WriteFile(out+".names", []byte("precious"), 0o600))
	is(t, release.Backup(out), os.ErrExist)
	_, err := os.Stat(out)
	is(t, err, os.ErrNotExist)

	ok(t, os.Remove(out+".names"))
	ok(t, release.Backup(out))
	equal(t, item(t, open(t, out), "axe").Name(), "axe")
}

func TestCopyWithoutNamesLeavesASidecarAlone(t *testing.T) {
	r, path := create(t, itemreg.Options{}, priced("axe", 1))
	ok(t, r.Snapshot().Strip(path+".bare"))
	ok(t, r.Snapshot().Strip(path+".release"))
	ok(t, os.Remove(path+".bare.names"))
	ok(t, open(t, path+".bare").Snapshot().Strip(path+".release"))
	equal(t, item(t, open(t, path+".release"), "axe").Name(), "axe")
}
