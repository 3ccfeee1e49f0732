package writeback

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/xlsxtest"
)

// revert undoes a revision, and returns its warnings as lines.
func (s *site) revert(revision uint64) (lines string) {
	s.t.Helper()
	ok(s.t, RevertWith(s.reg, s.db, Options{Warn: func(p source.Problem) {
		p.File = filepath.Base(p.File)
		lines += p.Error() + "\n"
	}}, revision, nil))
	return lines
}

// edit changes a file as a person would.
func (s *site) edit(name string, oldAndNew ...string) {
	s.write(name, strings.NewReplacer(oldAndNew...).Replace(s.files()[name]))
}

func TestARowThatIsWrittenAnewKeepsWhatIsNotRead(t *testing.T) {
	const text = "key,#why,price,memo,size,state,#,#\na,,1,,,on,,\n## rare\nb,'=cheap,2,me,n/a,beta,one,two\nc,,3,,,on,,\n"
	const lost = "a.csv: b: its row had %q in %s, which is not brought back\n"
	repeated := fmt.Sprintf(lost+lost, "one", "column 7", "two", "column 8")
	for _, c := range []struct{ now, want, warnings string }{
		{"key,#why,price,memo,size,state,#,#,weight\na,,1,,,on,,,\n## rare\nc,,3,,,on,,,\n", "b,'=cheap,2,me,n/a,beta,one,two,\n", ""},
		{"key,memo,price,#why,size,state,#,#\na,,1,,,on,,\n## rare\nc,,3,,,on,,\n", "b,me,2,'=cheap,n/a,beta,,\n", repeated},
		{"key,price,memo,size,state\na,1,,,on\nc,3,,,on\n", "b,2,me,n/a,beta\n", fmt.Sprintf(lost, "=cheap", `the column "#why"`) + repeated},
	} {
		s := newSite(t, map[string]string{"itemreg.yaml": `sources: [{files: a.csv, ignore: memo, "null": n/a, where: state != "off"}]`, "a.csv": text})
		ok(t, s.do("rm b"))
		s.write("a.csv", c.now)
		expect.Equal(t, []string{s.revert(2), s.files()["a.csv"]}, []string{c.warnings, c.now + c.want})
	}
}

const rowsAnew = "a.xlsx: this file has changed since, so the removed rows are written anew, without their comments, links and formats\n"

func TestFormulasThatCannotComeBackAsTheyWere(t *testing.T) {
	const lost = `a.xlsx:S: b: its row had %q in the column "m", and has %s formula now` + "\n"
	for _, c := range []struct{ a, b, want, warning string }{
		{computed("B2*$B$2", 4), computed("B3*$B$2", 6), "=B3*$B$2→6", ""},
		{computed("B2*2", 4), computed("B3*B2", 6), "=B3*2→6", fmt.Sprintf(lost, "=B3*B2", "the column's")},
		{computed("MYSTERY(B2)", 4), computed("MYSTERY(B3)", 6), "6", fmt.Sprintf(lost, "=MYSTERY(B3)", "no")},
		{` ><f t="array" ref="C2">B2*2</f><v>4</v>`, ` ><f t="array" ref="C3">B3*2</f><v>6</v>`, "6", fmt.Sprintf(lost, "=B3*2", "no")},
	} {
		s := newSite(t, map[string]string{"itemreg.yaml": "sources: [a.xlsx]", "a.xlsx": bookOf(xlsxtest.Sheet{Name: "S", Rows: "key|n|m|k\na|2|" + c.a + "\nb|3|" + c.b})})
		ok(t, errors.Join(s.do("rm b"), s.do("set a | k=1")))
		expect.Equal(t, s.revert(2), rowsAnew+c.warning)
		if got := s.shownSheet("a.xlsx", "S"); !strings.HasSuffix(got, "\nb|3|"+c.want) {
			t.Errorf("the sheet is %q, want the cell %q", got, c.want)
		}
	}
}

func TestARowThatIsWrittenAnewKeepsItsOwnFormulas(t *testing.T) {
	const head = "key|n|half|#note\n"
	rows := head + "a|2|" + computed("B2/2", 1) + "|first\nb|9|" + computed("B3/3", 3) + "|" + computed("B3+1", 10) +
		"\nc|6|3\nd|" + computed("B2*4", 8) + "|" + computed("B5/2", 4) + "|7\ne|10|" + computed("B6/2", 5)
	const a, b, c, e = "a|2|=B%d/2→1|first", "b|9|=B%[1]d/3→3|=B%[1]d+1→10", "c|6|3", "e|10|=B%d/2→5"
	for _, test := range []struct{ remove, want string }{
		{"rm b\nrm c\nrm d", fmt.Sprintf(a+"\n"+e, 2, 3) + "\n" + fmt.Sprintf(b, 4) + "\n" + c + "\nd|8|=B6/2→4|7"},
		{"rm a\nrm b\nrm c\nrm d\nrm e", fmt.Sprintf(a, 2) + "\n" + fmt.Sprintf(b, 3) + "\n" + c + "\nd|8|=B5/2→4|7\n" + fmt.Sprintf(e, 6)},
	} {
		s := newSite(t, map[string]string{
			"itemreg.yaml": "sources: [a.xlsx]",
			"a.xlsx":       bookOf(xlsxtest.Sheet{Name: "S", Rows: rows}, xlsxtest.Sheet{Name: "T", Rows: "key|n\nz|1"}),
		})
		ok(t, errors.Join(s.do(test.remove), s.do("set z | n=2")))
		expect.Equal(t, s.revert(2), rowsAnew+`a.xlsx:S: d: its row had "=B2*4" in the column "n", and has no formula now`+"\n")
		s.expectSheet("a.xlsx", "S", head+test.want)
	}
}

func TestTranslationsAndTagsComeBackOnlyWhereTheyWere(t *testing.T) {
	files := map[string]string{
		"itemreg.yaml": "sources: [items.csv]\ntranslations: [names.csv]\ntags: [{files: tags.csv, tag: tag}]\nschema: {fields: {lore: text, price: int}}",
		"items.csv":    "key,label.de,label.fr,lore,lore.de,tags,price\na,A,,,,x,1\nb,,Bé,Old,,y,2\n",
		"names.csv":    "key,label.de,label.fr,lore.de,#by\na,,Ah,,\nb,Be,,Alt,me\n",
		"tags.csv":     "key,tag,#why\na,w,\nb,z,rare\n",
	}
	for _, change := range []string{"rm b", "set b | label.de= | lore.de= | tags="} {
		for _, edited := range [][]string{{"items.csv"}, {"names.csv", "tags.csv"}, {"items.csv", "names.csv", "tags.csv"}} {
			s, want := newSite(t, files), maps.Clone(files)
			ok(t, s.do(change))
			for _, name := range edited { // so the old text no longer fits
				s.edit(name, "\n", "\r\n")
				want[name] = strings.ReplaceAll(want[name], "\n", "\r\n")
			}
			expect.Equal(t, s.revert(2), "")
			s.expect(want)
		}
	}
}

func TestATranslationFindsItsTableAfterARename(t *testing.T) {
	s := newSite(t, map[string]string{"itemreg.yaml": "sources: [items.csv]\ntranslations: [names.csv]", "items.csv": "key,label.de\na,A\nb,\n", "names.csv": "key,de,fr\nb,Be,Bé\n"})
	ok(t, errors.Join(s.do("set b | label.de="), s.do("rename b | c")))
	expect.Equal(t, []string{s.revert(2), s.files()["items.csv"], s.files()["names.csv"]}, []string{"", "key,label.de\na,A\nc,\n", "key,de,fr\nc,Be,Bé\n"})
}

func TestAStaleOrFuzzyEntryComesBackAsItWas(t *testing.T) {
	for _, marks := range []string{"", "#. a stone\n#, fuzzy\n#| msgid \"Flint\"\n"} {
		text := "msgid \"\"\nmsgstr \"Language: fr\\n\"\n\n" + marks + "msgctxt \"a#label\"\nmsgid \"Granite\"\nmsgstr \"Granit\"\n"
		for _, change := range []string{"set a | label.fr=Roche", "rm a"} {
			s := newSite(t, map[string]string{"itemreg.yaml": "sources: [items.csv]\ntranslations: [fr.po]", "items.csv": "key,label\nb,Sand\na,Rock\n", "fr.po": text})
			ok(t, s.do(change))
			s.edit("fr.po", "\n", "\r\n")
			expect.Equal(t, []string{s.revert(2), s.files()["fr.po"]}, []string{"", strings.ReplaceAll(text, "\n", "\r\n")})
		}
	}
}

func TestARowWithOnlyANoteComesBack(t *testing.T) {
	s := newSite(t, map[string]string{"itemreg.yaml": "sources: [items.csv]\ntranslations: [names.csv]", "items.csv": "key,n\na,1\nb,2\n", "names.csv": "key,de,#todo\na,A,\nb,,ask\n"})
	ok(t, errors.Join(s.do("rm b"), s.do("set a | label.de=X")))
	expect.Equal(t, []string{s.revert(2), s.files()["names.csv"]}, []string{"", "key,de,#todo\na,X,\nb,,ask\n"})
}

func TestWhatALayersRecordHadStaysOutOfItsTables(t *testing.T) {
	files := map[string]string{
		"itemreg.yaml": "sources: [items.csv]\nlayers: {mod: {sources: [mod.csv], translations: [names.csv], tags: [tags.csv]}}", "on": "mod",
		"items.csv": "key,label,n\na,A,1\nb,B,2\n", "mod.csv": "key,label,tags,n\na,,,5\nb,Bee,new,6\n", "names.csv": "key,de\na,Ah\nb,Be\n", "tags.csv": "key,tag\na,old\n",
	}
	s := newSite(t, files)
	ok(t, s.do("rm@mod b"))
	s.edit("mod.csv", "5", "7")
	expect.Equal(t, s.revert(2), "")
	s.expect(with(files, "mod.csv", strings.Replace(files["mod.csv"], "5", "7", 1)))
}

func TestARevertTellsWhatItCannotKeep(t *testing.T) {
	files := map[string]string{
		"itemreg.yaml": "sources: ['*.csv', '*.yml']", "a.csv": "key,n,#why\na,1,\nb,2,odd\n", "c.yml": "- {key: c, m: 1}\n- {key: d, m: 2} # odd\n",
	}
	for _, c := range []struct {
		change string
		then   func(*site)
		want   string
	}{
		{"rm b", func(s *site) { ok(t, os.Rename(filepath.Join(s.dir, "a.csv"), filepath.Join(s.dir, "z.csv"))) },
			`a.csv: what "b" had here is written elsewhere, since this file or sheet no longer takes it. It said ["b,2,odd"]`},
		{"rm d", func(s *site) { s.edit("c.yml", "m: 1", "m: 3") },
			`c.yml: this file has changed since, so what was removed is written anew, without comments or ignored columns. It said ["- {key: d, m: 2} # odd"]`},
		{"set e | n=5", func(s *site) { s.edit("a.csv", "e,5,", "e,5,keep") },
			`a.csv: e: its row had "keep" in the column "#why", which goes with it`},
		{"set e | m=5", func(s *site) { s.edit("c.yml", "5}", "5} # keep") },
			`c.yml: the records that this takes out had comments, which go with them. It said ["- {key: e, m: 5} # keep"]`},
		{"", func(s *site) { s.edit("a.csv", "b,2,odd\n", ""); ok(t, s.do("")) },
			`itemreg.yaml: the text that revision 2 removed is not kept, so "b" is written as a new item would be, without its comments, ignored columns and own formulas`},
	} {
		s := newSite(t, files)
		ok(t, s.do(c.change))
		c.then(s)
		expect.Equal(t, s.revert(2), c.want+"\n")
	}
}

func TestANoteThatIsTooLargeKeepsWhatItCan(t *testing.T) {
	large := strings.Repeat("x", mostUndoSize)
	for _, c := range []struct {
		old, tag      string
		hunks, traced int
	}{{"a", "b", 1, 1}, {"a", large, 1, 0}, {large, "b", 0, 1}, {large, large, 0, 0}} {
		note, err := encodeWhatFits(map[string]undo{"f": {Hunks: []hunk{{Old: []byte(c.old)}}, Traces: []*trace{{Item: "axe", Tags: []string{c.tag}}}}})
		ok(t, err)
		u := decodeUndos(string(note))["f"]
		expect.Equal(t, []any{len(u.Hunks), len(u.Traces[0].Tags), u.Traces[0].Item}, []any{c.hunks, c.traced, "axe"})
	}
}

// storedNote is an undo note as registries hold it. It is never rewritten.
const storedNote = "\x81\xa1f\x92\x91\x96\x00\x01\xce\x00\x00\x00\x00\x00\x00\xc4\x01a\xc0\x81\xa1f\x91\x89\xa1s\xa1S\xa1i\xa3axe\xa1l\xa3mod\xa1t\x91\xa1t\xa1x\x91\x92\xa4lore\xa2de\xa1b\u00e1r\x84\xa1n\x03\xa1w\x04\xa1h\xce\x00\x00\x00\x05\xa1c\x91\x87\xa1c\x02\xa1h\xa4half\xa1t\xa11\xa1k\xcc\x03\xa1f\xa5=B3/2\xa1o\u00e1u\u00e1e\x86\xa1s\xa3Old\xa1d\xa3Alt\xa1p\xa5Older\xa1f\x91\xa5fuzzy\xa1n\x91\xa4note\xa1r\x91\xa5a.csv\xa1p\xc3"

func TestStoredTracesAreRead(t *testing.T) {
	row := &rowTrace{Number: 3, Width: 4, Header: 5, Cells: []tracedCell{{2, "half", "1", parse.Number, "=B3/2", true, true}}}
	want := &trace{Sheet: "S", Item: "axe", Layer: "mod", Tags: []string{"t"}, Texts: [][2]string{{"lore", "de"}}, IsBlank: true, Row: row, IsPlace: true}
	want.Entry = &entryTrace{"Old", "Alt", "Older", []string{"fuzzy"}, []string{"note"}, []string{"a.csv"}}
	expect.Equal(t, decodeUndos(storedNote)["f"].Traces, []*trace{want})
}

func FuzzUndoNotes(f *testing.F) {
	f.Add(storedNote, []byte("a\nb\n"))
	f.Fuzz(func(t *testing.T, note string, data []byte) {
		for _, u := range decodeUndos(note) {
			size := len(data)
			for _, h := range u.Hunks {
				size += len(h.Old)
			}
			text, _ := goBack(data, u.Hunks)
			book, _ := workbookBefore(data, u.Hunks)
			if len(text) > size || len(book) > size || len(onlyPlaces(u.Traces)) > len(u.Traces) {
				t.Errorf("%d bytes lead back to %d and %d", size, len(text), len(book))
			}
		}
	})
}
