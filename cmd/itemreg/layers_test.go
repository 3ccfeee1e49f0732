package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/itemreg/itemreg"
)

func TestSwitchingLayersIsOneReload(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "itemreg.yaml"), `
sources: [items.csv]
layers:
  cn: {remove: '"gambling" in tags'}
  weekend: {sources: [weekend.csv]}
`)
	writeFile(t, filepath.Join(dir, "items.csv"), "key,parent,tags,price\nsword,,,100\nsabre,sword,,\nbox,,gambling,5\nbread,,,2\n")
	writeFile(t, filepath.Join(dir, "weekend.csv"), "key,price,price:multiply\nsword,,0.7\ncake,9,\n")
	build := func(args ...string) {
		t.Helper()
		cmd := exec.Command("itemreg", append([]string{"build"}, args...)...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	build("--layer", "cn")
	reader, err := itemreg.Open(filepath.Join(dir, "items.db"), &itemreg.Options{ReadOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = reader.Close() }()
	first, events := reader.Snapshot(), reader.Subscribe(t.Context())
	go reader.Watch(t.Context(), 0)

	for _, step := range []struct {
		layer   string
		price   int64
		changes []string
	}{
		{"weekend", 70, []string{"added box", "added cake", "changed sabre", "changed sword"}},
		{"cn", 100, []string{"changed sabre", "changed sword", "removed box", "removed cake"}},
	} {
		build("--layer", step.layer)
		event := <-events
		var changes []string
		for _, c := range event.Changes {
			it := c.New
			if it == nil {
				it = c.Old
			}
			changes = append(changes, fmt.Sprintf("%s %s", c.Op, it.Name()))
		}
		if slices.Sort(changes); !slices.Equal(changes, step.changes) || event.New.Revision() != event.Old.Revision()+1 {
			t.Errorf("with %s, revision %d to %d has %q", step.layer, event.Old.Revision(), event.New.Revision(), changes)
		}
		sabre, _ := event.New.Lookup("sabre")
		if price, _ := sabre.Int("price"); price != step.price {
			t.Errorf("with %s the price is %d", step.layer, price)
		}
	}
	if reader.Snapshot().Digest() != first.Digest() {
		t.Error("switching back gives another digest")
	}
}
