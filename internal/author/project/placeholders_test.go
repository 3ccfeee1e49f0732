package project

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/rules"
)

func TestBuildsWithOneCacheFindEveryLostPlaceholder(t *testing.T) {
	f := newFolder(t, "-- itemreg.yaml --\nsources: [items.csv]\nschema: {fields: {price: int}}\n")
	reg, err := itemreg.Open(f.db, &itemreg.Options{Create: true, Rules: rules.New()})
	f.must(err)
	p, err := Load(f.dir)
	f.must(err)
	const lost = "Axe {0},Axt"
	labels := []string{"", "Axe,Axt", "Axe {0},Axt {0}", lost} // with none, the item is absent
	cache, rng, items := new(Cache), rand.New(rand.NewPCG(1, 2)), make([]string, 4)
	for step := range 40 {
		items[rng.IntN(len(items))] = labels[rng.IntN(len(labels))]
		table, want := "key,label,label.de,price\nore,Ore,Erz,1\n", []string{}
		for i, label := range items {
			if label != "" {
				table += fmt.Sprintf("axe%d,%s,1\n", i, label)
			}
			if label == lost {
				want = append(want, fmt.Sprint("axe", i))
			}
		}
		f.write("items.csv", table)
		// Each is first tried, so the last scan is at times of a snapshot that was never committed.
		for _, dry := range []bool{true, false} {
			result, err := p.Read(ReadOptions{Cache: cache}).BuildInto(reg, f.db, BuildOptions{Warn: true, DryRun: dry})
			f.must(err)
			var got []string
			for _, w := range result.Warnings {
				got = append(got, w.Item)
			}
			equal(t, fmt.Sprint("step ", step), strings.Join(got, " "), strings.Join(want, " "))
		}
	}
}
