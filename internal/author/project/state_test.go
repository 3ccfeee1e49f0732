package project

import (
	"errors"
	"os"
	"strings"
	"testing"
)

func TestBuildNeverCommitsWhatTheFilesNoLongerSay(t *testing.T) {
	f := newFolder(t, "sources: [items.csv]\n-- items.csv --\nkey,price\naxe,1\n")
	price := "1"
	savedWhileRead := func(saves int) ReadOptions {
		return ReadOptions{Open: func(path string) ([]byte, error) {
			data, err := os.ReadFile(path)
			if saves--; saves >= 0 {
				price += "0"
				f.write("items.csv", "key,price\naxe,"+price+"\n")
			}
			return data, err
		}}
	}
	stored := func() int64 {
		n, _ := item(t, f.open().Snapshot(), "axe").Int("price")
		return n
	}
	_, _, err := Build(f.dir, f.db, savedWhileRead(buildTries-1), BuildOptions{})
	f.must(err)
	equal(t, "price", stored(), 100)

	_, _, err = Build(f.dir, f.db, savedWhileRead(buildTries), BuildOptions{})
	if !errors.Is(err, errMoved) || !strings.Contains(err.Error(), "--watch") {
		t.Errorf("files that never rest give %v", err)
	}
	equal(t, "price", stored(), 100)
}
