package project

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/internal/value"
)

func TestEventChangesOnlyItsValues(t *testing.T) {
	data := filepath.ToSlash(testenv.Data(t, "rathena"))
	text, err := os.ReadFile("testdata/rathena.yaml")
	if err != nil {
		t.Fatal(err)
	}
	f := newFolder(t, strings.ReplaceAll(string(text), "rathena/", data+"/")+"layers:\n  weekend: {sources: [weekend.csv], mode: patch}\n")
	f.build()
	before := f.open().Snapshot()

	var names []string
	for it := range before.ByKind("item") {
		if price, _ := it.Int("Buy"); price >= 5 {
			names = append(names, it.Name())
		}
	}
	slices.Sort(names)
	table, want := "name,Buy:multiply\n", map[string]string{}
	for i := range 20 {
		name := names[i*len(names)/20]
		price, _ := item(t, before, name).Int("Buy")
		table, want[name] = table+name+",70%\n", fmt.Sprint("Buy ", (7*price+5)/10)
	}
	f.write("weekend.csv", table)

	_, err = f.try(BuildOptions{Layers: []string{"weekend"}})
	f.must(err)
	entries := diff.Snapshots(before, f.open().Snapshot())
	equal(t, "changed items", len(entries), 20)
	for _, e := range entries {
		if len(e.Fields) != 1 || fmt.Sprint(e.Fields[0].Path, " ", e.Fields[0].New.V) != want[e.Name] {
			t.Errorf("want %s alone, not\n%s", want[e.Name], diff.Text([]diff.Entry{e}))
		}
	}
	f.build()
	equal(t, "digest with the event off", f.open().Snapshot().Digest(), before.Digest())
}

func TestFewRowsOfALayerAreReadAsTheValuesBelow(t *testing.T) {
	for _, c := range []struct{ name, project, want string }{
		{"without a schema", `
sources: [items.csv]
layers: {sale: {sources: [sale.csv]}}
-- items.csv --
name,code,weight,flags[],codes[],count
a,x1,0.5,red|big,7|x,1
b,x2,1.5,red,y,2
-- sale.csv --
name,code,weight,flags,codes:remove,count
a,1.50,2,blue,7,3
`, `{"code":"1.50","codes":["x"],"count":3,"flags":["blue"],"weight":2.0}`},
		{"with kinds that disagree", `
sources: [items.yaml]
schema: {kinds: {gear: {fields: {code: string, slots: list<string>, wait: duration}}, food: {fields: {code: int32, slots: int32, wait: int32}}}}
layers: {sale: {sources: [sale.csv]}}
-- items.yaml --
- {name: a, kind: gear, code: x, wait: 1m}
- {name: b, kind: food, code: 1, slots: 2}
-- sale.csv --
name,code,slots,wait:add
a,12,1|2,30s
`, `{"code":"12","slots":["1","2"],"wait":"1m30s"}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFolder(t, c.project)
			_, err := f.try(BuildOptions{Layers: []string{"sale"}})
			f.must(err)
			equal(t, "a", value.JSON(item(t, f.open().Snapshot(), "a").Fields()), c.want)
		})
	}
}

func TestChangesThatMissByTheirSpellingGetAWarning(t *testing.T) {
	f := newFolder(t, `
sources: [{files: items.csv, tags: [marks]}]
layers: {sale: {sources: [sale.csv]}}
-- items.csv --
name,price,flags[],marks
a,10,metal|sharp,old
b,10,wood,
-- sale.csv --
name,prise:multiply,flags:remove,marks:append,weight:add
a,0.5,Metal|sharp,new,
b,,metal,,1
`)
	p, err := Load(f.dir)
	f.must(err)
	p, err = p.With("sale")
	f.must(err)
	equal(t, "warnings", f.short(p.Read(ReadOptions{}).Warnings.Error()), strings.Join([]string{
		`sale.csv:2: cell B2: a: multiply.prise: the item has no such field (did you mean "price"?)`,
		`sale.csv:2: cell C2: a: remove.flags: there is no "Metal" to remove (did you mean "metal"?)`,
		"sale.csv:2: cell D2: a: append.marks: this changes a field, but the item's marks are its tags: change `tags`, or give this source `tags: [marks]` too",
	}, "\n"))
}
