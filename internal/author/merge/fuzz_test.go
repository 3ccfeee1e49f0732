package merge_test

import (
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/author/merge"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/syntax/po"
	"github.com/itemreg/itemreg/internal/testkit/xlsxtest"
)

// Of any three versions: a change on one side alone is no conflict, naming a winner settles
// every conflict, and the result is then a file of its format.
func FuzzFiles(f *testing.F) {
	f.Add(lines(items), lines("key,label,price/bow,Bow,21/axe,Axe,10"), lines("key,price,label,n/axe,11,Axe,1/bow,22,Bow,/egg,3,Egg,2"), uint8(0))
	f.Add(lines(loot), lines(loot+"/sack,1,pea,9"), lines(loot+"/,,pin,8"), uint8(4))
	f.Add("key|n|m\na|1|"+formula("B2*2", "2")+"\nb|2", "key|n|m\nb|3\na|1|"+formula("B3*2", "2"), "key|n|m\na|5|"+formula("B2*2", "10"), uint8(1))
	f.Add(catalog("1 a=A b=B"), catalog("2 a=X c=C"), catalog("3 a=Y b=B#keep"), uint8(2))
	settings := []source.Options{{}, {Continues: []string{"drops"}}, {Transpose: true}, {KeyParts: []string{"key", "price"}}}
	f.Fuzz(func(t *testing.T, base, ours, theirs string, n uint8) {
		opts := reading(settings[int(n/3)%len(settings)])
		opts.File = []string{"t.csv", "t.xlsx", "t.po"}[n%3]
		run := func(versions ...string) (*merge.Result, error) {
			var data [3][]byte
			for i, text := range versions {
				if data[i] = []byte(text); opts.File == "t.xlsx" {
					data[i] = xlsxtest.Book(nil, xlsxtest.Sheet{Name: "S", Rows: text})
				}
				if readable(opts.File, data[i]) != nil || strings.Contains(text, "<<<<<<<") {
					t.Skip("a version is not of its format")
				}
			}
			return merge.Files(data[0], data[1], data[2], opts)
		}
		for _, sides := range [][2]string{{ours, base}, {base, ours}, {ours, ours}} {
			if result, err := run(base, sides[0], sides[1]); err == nil && len(result.Conflicts) > 0 {
				t.Fatalf("%q and %q have the conflicts %v", sides[0], sides[1], result.Conflicts)
			}
		}
		for _, opts.Rest = range []merge.Side{merge.Ours, merge.Theirs} {
			if result, err := run(base, ours, theirs); err != nil {
				continue
			} else if len(result.Conflicts) > 0 {
				t.Fatalf("%v wins, and leaves %v", opts.Rest, result.Conflicts)
			} else if err := readable(opts.File, result.Data); err != nil && result.Clean() {
				t.Fatalf("%v wins, and gives %q: %v", opts.Rest, result.Data, err)
			}
		}
	})
}

func readable(file string, data []byte) (err error) {
	switch file {
	case "t.po":
		_, err = po.Read(file, data)
	case "t.xlsx":
		var book *parse.Workbook
		if book, err = parse.OpenWorkbook(file, data); err == nil {
			_, err = book.Table(book.Sheets[0])
		}
	}
	return err
}
