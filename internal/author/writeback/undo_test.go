package writeback

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/xlsxtest"
)

var workshop = unpack(`
-- itemreg.yaml --
sources: [gear.csv]
schema: {fields: {price: int, weight: float, recipe: "map<ref, int>"}}
-- gear.csv --
key,tags,price,recipe,#why
wood,,1,,
moss,"fuel , herb",2,,soft
torch,light; fuel,05,wood: 1 | moss: 2,burns
axe,,9,wood:2,
`)

func TestRevertsGiveBackTheVeryText(t *testing.T) {
	s := newSite(t, workshop)
	changes := []string{"set torch | weight=2", "set torch | recipe=", "set moss | tags=herb,wet", "rm axe", "set torch | price=6", "copy torch | lamp"}
	var texts []map[string]string
	for _, change := range changes {
		texts = append(texts, s.files())
		ok(t, s.do(change))
	}
	last := s.files()
	for i := range slices.Backward(changes) {
		ok(t, Revert(s.reg, s.db, uint64(2+i), nil))
		s.expect(texts[i])
	}
	for i := range changes { // and so does reverting those
		ok(t, Revert(s.reg, s.db, uint64(1+2*len(changes)-i), nil))
	}
	s.expect(last)
}

func TestARevertPassesLaterEditsAndRenames(t *testing.T) {
	s := newSite(t, workshop)
	for _, change := range []string{"set torch | price=7", "set torch | weight=2", "rename moss | lichen", "rename torch | brand"} {
		ok(t, s.do(change))
	}
	ok(t, Revert(s.reg, s.db, 2, nil))
	it, _ := s.reg.Lookup("brand")
	if got := fmt.Sprint(it.Fields()); got != "map[price:5 recipe:map[lichen:2 wood:1] weight:2]" {
		t.Error(got)
	}
}

func TestAnAddedColumnGoesWithItsLastValue(t *testing.T) {
	s := newSite(t, workshop)
	for _, change := range []string{"set torch | weight=2", "set torch | price=6", "set axe | price=8"} {
		ok(t, s.do(change))
	}
	ok(t, Revert(s.reg, s.db, 2, nil))
	s.expect(with(workshop, "gear.csv", strings.NewReplacer("05", "6", ",9,", ",8,").Replace(workshop["gear.csv"])))

	ok(t, s.do("set torch | weight=2"))
	ok(t, s.do("set axe | weight=3"))
	ok(t, Revert(s.reg, s.db, 6, nil))
	if text := s.files()["gear.csv"]; !strings.Contains(text, "#why,weight\n") || !strings.Contains(text, "wood:2,,3\n") {
		t.Error("a column that is still in use:", text)
	}
}

func TestARevertRestoresTheFilesThatItCanAndTellsOfTheRest(t *testing.T) {
	files := with(workshop, "itemreg.yaml", workshop["itemreg.yaml"]+"translations: [de.csv]\n")
	files["gear.csv"] = strings.Replace(files["gear.csv"], "wood:2,", "wood:2,sharp", 1)
	files["de.csv"] = "key,de\naxe,Axt\nwood,Holz\n"
	s := newSite(t, files)
	ok(t, s.do("rm axe"))
	ok(t, s.do("set torch | weight=2"))
	s.write("gear.csv", strings.Replace(s.files()["gear.csv"], "#why", "#reason", 1))
	if told := s.revert(2); s.files()["de.csv"] != files["de.csv"] || told != `gear.csv: axe: its row had "sharp" in the column "#why", which is not brought back`+"\n" {
		t.Errorf("the translations are %q, and it told of %q", s.files()["de.csv"], told)
	}
}

func TestARemovedRecordComesBackToItsOwnFile(t *testing.T) {
	sheet := func(name string) xlsxtest.Sheet {
		return xlsxtest.Sheet{Name: name, Rows: fmt.Sprintf("key|price\n%s1|1\n%[1]s2|2", name)}
	}
	for _, c := range []struct{ remove, neighbour, item, want string }{
		{"rm b2", "set b1 | price=7", "b2", "b.csv:"},
		{"rm d2", "set d1 | price=7", "d2", "c.xlsx:d"},
		{"rm@sale a2", "set@sale a1 | price=7", "a2", "sale2.csv:"},
	} {
		s := newSite(t, map[string]string{
			"itemreg.yaml": "sources: [a.csv, b.csv, c.xlsx]\nlayers: {sale: {sources: [sale1.csv, sale2.csv]}}", "on": "sale",
			"a.csv": "key,price\na1,1\na2,2\na3,3\n", "b.csv": "key,price\nb1,1\nb2,2\n", "c.xlsx": string(xlsxtest.Book(nil, sheet("c"), sheet("d"))),
			"sale1.csv": "key,price\na3,0\n", "sale2.csv": "key,price\na1,0\na2,0\n",
		})
		ok(t, s.do(c.remove))
		ok(t, s.do(c.neighbour)) // so the old text no longer fits
		ok(t, Revert(s.reg, s.db, 2, nil))
		origin, _ := project.Built(s.reg.Snapshot(), s.db)
		p, err := origin.Load()
		ok(t, err)
		stack := p.Read(project.ReadOptions{}).Find(c.item).Stack()
		in := stack[len(stack)-1].Input
		expect.Equal(t, filepath.Base(in.File)+":"+in.Sheet, c.want)
	}
}

func TestRemovedTranslationsAndTagsComeBackToTheirOwnTables(t *testing.T) {
	const entry = "\nmsgctxt \"%s\"\nmsgid \"%[1]s\"\nmsgstr \"%s\"\n"
	const header = "msgid \"\"\nmsgstr \"Language: fr\\n\"\n"
	files := map[string]string{
		"itemreg.yaml": "sources: [items.csv]\ntranslations: [a.de.csv, b.de.csv, a.po, b.po]\ntags: [a.tags.csv, b.tags.csv]",
		"items.csv":    "key,label\na,a\nb,b\nc,c\n", "a.de.csv": "key,de\na,A\n", "b.de.csv": "key,de\nb,B\nc,C\n",
		"a.po": header + fmt.Sprintf(entry, "a", "A"), "b.po": header + fmt.Sprintf(entry, "b", "B") + fmt.Sprintf(entry, "c", "C"),
		"a.tags.csv": "key,tag\na,A\n", "b.tags.csv": "key,tag\nb,B\nc,C\n",
	}
	s := newSite(t, files)
	ok(t, s.do("rm c"))
	for name, text := range s.files() { // so the old text no longer fits
		if strings.HasPrefix(name, "b.") {
			s.write(name, strings.NewReplacer(",B", ",BB", `"B"`, `"BB"`).Replace(text))
		}
	}
	ok(t, Revert(s.reg, s.db, 2, nil))
	for name, text := range s.files() {
		if strings.HasPrefix(name, "a.") && text != files[name] || strings.HasPrefix(name, "b.") && !strings.Contains(text, "C") {
			t.Errorf("%s has %q", name, text)
		}
	}
}

func TestRemovalsFarApartAreUndoneAroundLaterEdits(t *testing.T) {
	const text = "key,price,#why\nfirst,1,\nash,2,grey\nmid,3,\nmore,4,\nsoot,5,black\nlast,6,\n"
	s := newSite(t, map[string]string{"itemreg.yaml": "sources: [a.csv]", "a.csv": text})
	ok(t, s.do("rm ash\nrm soot"))
	ok(t, s.do("set mid | price=30"))
	ok(t, Revert(s.reg, s.db, 2, nil))
	expect.Equal(t, s.files()["a.csv"], strings.Replace(text, "mid,3", "mid,30", 1))
}

func TestAnEmptiedCellCanBeLeftBlank(t *testing.T) {
	s := newSite(t, workshop)
	ok(t, s.doWith(Options{BlankEmptied: true}, "set axe | recipe.wood="))
	s.expect(with(workshop, "gear.csv", strings.Replace(workshop["gear.csv"], "9,wood:2,", "9,,", 1)))

	// Nor does an empty map that is written out make later values JSON.
	ok(t, s.do("set wood | recipe={}"))
	ok(t, s.do("set axe | recipe.moss=3"))
	if text := s.files()["gear.csv"]; !strings.Contains(text, "wood,,1,{},") || !strings.Contains(text, "axe,,9,moss:3,") {
		t.Error(text)
	}
}

func TestRemovingARenamedItemRetiresIt(t *testing.T) {
	s := newSite(t, workshop)
	ok(t, s.do("rename axe | adze"))
	ok(t, s.do("rm adze"))
	if got := s.files()["migrations/0002_retire_adze.yaml"]; got != "steps:\n  - retire: adze\n" || !slices.Equal(s.reg.Snapshot().Retired(), []string{"adze", "axe"}) {
		t.Errorf("%q, and retired are %v", got, s.reg.Snapshot().Retired())
	}
	is(t, Revert(s.reg, s.db, 3, nil), itemreg.ErrConflict, `retired "adze" in migration 2`)
}

func TestHunksLeadBack(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 11))
	text := func() (b []byte) {
		for range rng.IntN(30) {
			b = append(b, "abc\n\n"[rng.IntN(5)])
		}
		return b
	}
	for range 5000 {
		old, now := text(), text()
		if got, found := goBack(now, hunksBack(old, now)); !found || !bytes.Equal(got, old) {
			t.Fatalf("from %q back to %q gives %q, %t", now, old, got, found)
		}
	}
	hunks := hunksBack([]byte("a\nb\nc\n"), []byte("a\nB\nc\n"))
	if got, _ := goBack([]byte("x\ny\na\nB\nc\n"), hunks); string(got) != "x\ny\na\nb\nc\n" {
		t.Errorf("after the line has moved: %q", got)
	}
	if _, found := goBack([]byte("a\nB!\nc\n"), hunks); found {
		t.Error("a line that has changed again was taken back")
	}
}
