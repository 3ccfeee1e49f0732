package boltfile

import (
	"errors"
	"fmt"
	"math"
	"os"
	"testing"

	"github.com/itemreg/itemreg/strhash"
)

// Each child of the root in turn is made to lead back to the root, where bbolt
// would search for ever. Skimming must notice exactly those on its way.
func TestSkimChecksThePathsThatItFollows(t *testing.T) {
	f := newFile(t, numbered(20000, "x"))
	_, base, _, _ := readAll(f)
	updates := records{1: "lowest", strhash.Of("7"): "", math.MaxUint64: "highest"}
	ok(t, change(f, updates))
	var root uint64
	ok(t, f.Read(func(r *Reader) error { root = uint64(r.tx.Bucket(itemsBucket).Root()); return nil }))
	sound, err := os.ReadFile(f.Path)
	ok(t, err)

	children, noticed := uint64(native.Uint16(sound[root*pageSize+10:])), 0
	for i := range children {
		harmed := []byte(string(sound))
		native.PutUint64(harmed[root*pageSize+pageHeaderSize+i*elementSize+8:], root)
		ok(t, os.WriteFile(f.Path, harmed, 0o600))
		var got []Change
		err := f.Skim(func(r *Reader) (err error) {
			got, err = r.Since(base)
			return err
		})
		if errors.Is(err, ErrDamaged) {
			noticed++
		} else if err != nil || fmt.Sprint(got) != fmt.Sprint(changesOf(updates)) {
			t.Fatalf("child %d: got %v, %v", i, got, err)
		}
		err = f.Skim(func(r *Reader) error { return r.Records(nil) })
		wantError(t, err, ErrDamaged, "")
	}
	if children <= 3 || noticed < 2 || noticed > 3 {
		t.Fatalf("damage was noticed under %d of %d children, want the first, the last and at most one more", noticed, children)
	}
}
