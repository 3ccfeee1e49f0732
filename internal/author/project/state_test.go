package project

import (
	"errors"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
)

func TestBuildNeverCommitsWhatTheFilesNoLongerSay(t *testing.T) {
	f := newFolder(t, "sources: [items.csv]\n-- items.csv --\nkey,price\naxe,1\n")
	price := "1"
	save := func() {
		price += "0"
		f.write("items.csv", "key,price\naxe,"+price+"\n")
	}
	savedMeanwhile := func(saves int) BuildOptions {
		return BuildOptions{Amend: func(*itemreg.Tx) error {
			if saves--; saves >= 0 {
				save()
			}
			return nil
		}}
	}
	stored := func() int64 {
		n, _ := item(t, f.open().Snapshot(), "axe").Int("price")
		return n
	}
	_, _, err := Build(f.dir, f.db, ReadOptions{}, savedMeanwhile(buildTries-1))
	f.must(err)
	equal(t, "price", stored(), 100)

	save()
	_, _, err = Build(f.dir, f.db, ReadOptions{}, savedMeanwhile(buildTries))
	if !errors.Is(err, errMoved) || !strings.Contains(err.Error(), "--watch") {
		t.Errorf("files that never rest give %v", err)
	}
	equal(t, "price", stored(), 100)
}
