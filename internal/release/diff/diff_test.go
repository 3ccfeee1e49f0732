package diff

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/schema"
)

type def = itemreg.Definition

func TestSnapshots(t *testing.T) {
	r, err := itemreg.New(
		def{Name: "axe", Fields: map[string]any{"size": 1, "slots": []int{1, 2}, "gone": nil}},
		def{Name: "big_axe", Parent: "base"}, def{Name: "base", Template: true, Fields: map[string]any{"size": 2}},
		def{Name: "tin_bar"}, def{Name: "rust"})
	if err != nil {
		t.Fatal(err)
	}
	before := r.Snapshot()
	s, _ := schema.Parse([]byte(`{"open": true, "fields": {"from": "ref"}}`))
	err = r.Update(func(tx *itemreg.Tx) error {
		return errors.Join(tx.SetSchema(s), tx.Rename("tin_bar", "tin_ingot"), tx.Retire("rust"),
			tx.Put(def{Name: "axe", Labels: map[string]string{"de": "Axt"}, Fields: map[string]any{"size": 1.0, "slots": []int{1, 3}}}),
			tx.Put(def{Name: "big_axe", Parent: "base", Fields: map[string]any{"size": 2}}),
			tx.Put(def{Name: "cup", Fields: map[string]any{"from": "tin_ingot"}}))
	})
	if err != nil {
		t.Fatal(err)
	}
	const want = `~ (registry)
    retired.rust: (none) → true
    schema.fields: (none) → {"from":"ref"}
    schema.open: (none) → true
~ axe
    labels.de: (none) → "Axt"
    gone: null → (none)
    size: 1 → 1.0
    slots[1]: 2 → 3
~ big_axe
    own.size: (none) → 2
+ cup
    from: "tin_ingot"
- rust
> tin_bar → tin_ingot
`
	const outline = `~ axe
~ big_axe
+ cup
    from: "tin_ingot"
- rust
> tin_bar → tin_ingot
`
	if got := Text(Outline(before, r.Snapshot(), func(e Entry) bool { return e.Name == "cup" })[1:]); got != outline {
		t.Errorf("the outline is\n%s", got)
	}
	if got := Text(Snapshots(before, r.Snapshot())); got != want {
		t.Errorf("got\n%s", got)
	}

	path := filepath.Join(t.TempDir(), "release.db")
	if err := errors.Join(r.Snapshot().Strip(path), os.Remove(path+".names")); err != nil {
		t.Fatal(err)
	}
	release, _ := itemreg.Open(path, nil)
	if got := Text(Snapshots(r.Snapshot(), release.Snapshot())); got != "" {
		t.Errorf("the release copy differs:\n%s", got)
	}
}
