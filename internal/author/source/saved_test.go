package source_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/xlsxtest"
)

// told returns all that a build takes from a file.
func told(opts *source.Options, file *source.File) string {
	var set source.Set
	set.Add(opts, file)
	text := fmt.Sprintln(set.Errors, set.Warnings, set.Choices, set.Sections)
	for _, r := range set.Records {
		text += fmt.Sprintln(r.Definition(), r.Sum(), r.Place(), r.PlaceOf("l[1]"), r.Rows())
	}
	return text
}

// The saved form of a file, and the records that are kept from an earlier version of it, say what its bytes do.
func FuzzCachedFiles(f *testing.F) {
	f.Add("a.csv", "key,parent,n:add,l,label.de,tags\na,,1,1|2,Ä,x\nb,a,2,,,\n,,,3", "key,parent,n:add,l,label.de,tags\na,,1,1|2,Ä,x\nb,a,2.5,,,\n,,,3")
	f.Add("a.csv", "key,n\na,1\nb,2\n", "key,n\nb,2\n\n\"c\nd\",x\na,1\n")
	f.Add("a.yaml", "", "- {key: a, template: true, l: [1, 2]}\n- {key: b, parent: [a, c], $multiply: {n: 2}}")
	f.Add("a.xml", "", `<is><i id="a"><l>1</l><l>2</l></i></is>`)
	s := mustSchema(f, `{"open": true, "fields": {"n": "float64", "l": "list<int>"}}`)
	f.Fuzz(func(t *testing.T, name, earlier, text string) {
		for _, o := range []opts{{}, {Schema: s}, {Schema: s, Continues: list{"l"}}, {Keyless: true}} {
			content := source.NewContent(name, []byte(text))
			parsed := source.Parse(&o, content, nil)
			want := told(&o, parsed)
			before := source.Parse(&o, source.NewContent(name, []byte(earlier)), nil)
			if got := told(&o, source.Parse(&o, content, before)); got != want {
				t.Fatalf("after the earlier version it gives\n%s, want\n%s", got, want)
			}
			if !parsed.CanSave() {
				continue
			}
			var saved strings.Builder
			expect.OK(t, parsed.Save(&saved))
			restored, ok := source.Restore(&o, content, saved.String())
			if !ok {
				t.Fatal("it cannot be restored")
			} else if got := told(&o, restored); got != want {
				t.Fatalf("restored it gives\n%s, want\n%s", got, want)
			}
		}
	})
}

// Any text may stand in any part of a workbook. And damage to the zip file is refused, or changes nothing.
func FuzzWorkbook(f *testing.F) {
	book := xlsxtest.Book([]string{"<r><t>Ax</t></r><r><t>e</t></r>"},
		xlsxtest.Sheet{Name: "Items", Rows: "key|label|from|l\na| t=\"s\"><v>0</v>| s=\"3\"><v>45000</v>|1\nb|||2", Merges: []string{"B2:B3"}})
	parts, err := zip.NewReader(bytes.NewReader(book), int64(len(book)))
	expect.OK(f, err)
	texts := make([]string, len(parts.File))
	for i, part := range parts.File {
		text, _ := fs.ReadFile(parts, part.Name)
		texts[i] = string(text)
		f.Add(uint8(i), texts[i], uint16(i*300), uint8(1))
	}
	o := &opts{}
	parse := func(data []byte) *source.File { return source.Parse(o, source.NewContent("a.xlsx", data), nil) }
	whole := told(o, parse(book))
	f.Fuzz(func(t *testing.T, part uint8, text string, at uint16, bits uint8) {
		var set source.Set
		set.Add(o, parse(xlsxtest.Replace(book, texts[int(part)%len(texts)], text)))
		for _, p := range set.Errors {
			if p.File != "a.xlsx" {
				t.Errorf("%v has no place", p)
			}
		}
		for _, r := range set.Records {
			if r.Name == "" || r.PlaceOf("label").Line < 1 {
				t.Errorf("record %q at %v", r.Name, r.Place())
			}
		}
		damaged := bytes.Clone(book)
		damaged[int(at)%len(book)] ^= bits
		if file := parse(damaged); len(file.Errors) == 0 && told(o, file) != whole {
			t.Errorf("the damaged file gives\n%s, want\n%s", told(o, file), whole)
		}
	})
}
