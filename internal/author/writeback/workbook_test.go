package writeback

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/internal/testkit/xlsxtest"
	"github.com/itemreg/itemreg/internal/value"
)

// computed returns a cell with a formula, for [xlsxtest.Sheet].
func computed(text string, result any) string {
	if _, isText := result.(string); isText {
		return fmt.Sprintf(` t="str"><f>%s</f><v>%s</v>`, strings.ReplaceAll(text, "&", "&amp;"), result)
	}
	return fmt.Sprintf(` ><f>%s</f><v>%v</v>`, text, result)
}

func bookOf(sheets ...xlsxtest.Sheet) string { return string(xlsxtest.Book(nil, sheets...)) }

// listen returns options that note the items and paths of the skipped and recalculated values.
func listen(heard *[]string) Options {
	note := func(what string) func(source.Problem) {
		return func(p source.Problem) { *heard = append(*heard, strings.TrimSpace(what+" "+p.Item+" "+p.Path)) }
	}
	return Options{Skipped: note("skipped"), Recalculated: note("result")}
}

func TestCellsOfSheets(t *testing.T) {
	const day, clock = ` s="3"><v>45000</v>`, ` s="4"><v>0.5</v>`
	text := func(s string) string { return ` t="inlineStr"><is><t>` + s + `</t></is>` }
	for _, c := range []struct {
		name, settings, fields, rows, merges string
		do, want                             string
	}{
		{
			name: "types", fields: "n: int, f: float, b: bool, s: string, d: date, t: duration, big: int64",
			rows: "key|n|f|b|s|d|t|big\n1|5|1.5| t=\"b\"><v>1</v>|x|" + day + "|" + clock + "|1\n2",
			do:   "set 2 | n=-3 | f=2 | b=false | s=007 | d=2024-02-29 | t=90m | big=4611686018427387905\nset 1 | s==1+1\nset 3 | s=true | big=4",
			want: "key|n|f|b|s|d|t|big\n1|5|1.5|true|'=1+1|@2023-03-15|@12:00:00|1\n2|-3|2|false|'007|@2024-02-29|@01:30:00|'4611686018427387905\n3||||'true|||4",
		}, {
			name: "like the neighbours", fields: "n: int, b: bool, bit: bool, d: date",
			rows: "key|n|b|bit|d\na|" + text("5") + "|YES|1|2023/03/15\nb",
			do:   "set b | n=6 | b=false | bit=false | d=2024-02-29\nset 7 | n=1",
			want: "key|n|b|bit|d\na|'5|YES|1|2023/03/15\nb|'6|NO|0|2024/02/29\n'7|'1",
		}, {
			name: "dates where no cell is formatted for one", fields: "d: date, t: duration, at: datetime", rows: "key|d|t\na|" + day + "|" + clock + "\nb\nc",
			do:   "set c | d=2024-02-29 | t=30h | at=2024-02-29T10:30:00Z\nset b | at=2024-03-01T00:00:00Z",
			want: "key|d|t|at\na|@2023-03-15|@12:00:00\nb|||@2024-03-01\nc|@2024-02-29|@30:00:00|@2024-02-29T10:30:00",
		}, {
			name: "a formula in merged cells", rows: "key|n|twice\na|1|" + computed("B2*2", 2) + "\nb|5", merges: "C2:C3",
			do:   "set a | n=3",
			want: "key|n|twice\na|3|=B2*2→6\nb|5|^",
		}, {
			name: "keys that are numbers", fields: "next: ref", rows: "key|next\n7\n8|7",
			do:   "rename 7 | 9",
			want: "key|next\n9\n8|9",
		}, {
			name: "a row of totals", rows: "key|n\na|1\nb|2\nc|3\nTotal|" + computed("SUM(B2:B4)", 6),
			do:   "set a | n=10\nrm b\nset d | n=4",
			want: "key|n\na|10\nc|3\nd|4\nTotal|=SUM(B2:B4)→17",
		}, {
			name: "formulas in a transposed sheet", settings: "transpose: true,", rows: "key|a|b\nn|1|2\ntwice|" + computed("B2*2", 2) + "|" + computed("C2*2", 4),
			do:   "set a | n=3\nset c | n=5",
			want: "key|a|b|c\nn|3|2|5\ntwice|=B2*2→6|=C2*2→4|=D2*2→10",
		}, {
			name: "no schema", rows: "key|f|d\na|1.5|" + day + "\nb|2.25",
			do:   "set a | f=2 | d=2024-02-29 | more=true",
			want: "key|f|d|more\na|2|@2024-02-29|true\nb|2.25",
		}, {
			name: "Luban's rows", fields: "n: int, w: float",
			rows: "##var|key|n\n##type|string|int\n##group|c|c\n##|Name|Count\n|a|1",
			do:   "set a | w=0.5 | label.de=Eins",
			want: "##var|key|n|label.de|w\n##type|string|int|string|float\n##group|c|c\n##|Name|Count|label.de|w\n|a|1|Eins|0.5",
		}, {
			name: "tabtoy's rows", settings: "header_rows: 4,", rows: "key|n\nstring|int32\nMakeIndex:true\nName|Count\na|1",
			do:   "set a | on=true",
			want: "key|n|on\nstring|int32|bool\nMakeIndex:true\nName|Count|on\na|1|true",
		}, {
			name: "types under names", rows: text("key&#10;string") + "|" + text("n&#10;int32") + "\na|1",
			do:   "set a | m=2",
			want: "key\nstring|n\nint32|m\nint32\na|1|2",
		}, {
			name: "one of merged cells", rows: "key|slot|n\na|head|1\nb||\nc||3", merges: "B2:B4 C2:C3",
			do:   "set b | slot=feet",
			want: "key|slot|n\na|head|1\nb|feet|^\nc|head|3",
		}, {
			name: "the first of merged cells", rows: "key|slot|w|h\na|head|1\nb", merges: "B2:B3 C2:D2",
			do:   "set a | slot= | w=2",
			want: "key|slot|w|h\na||2|1\nb|head",
		}, {
			name: "all merged cells", rows: "key|slot\na|head\nb", merges: "B2:B3",
			do:   "set a | slot=feet\nset b | slot=feet",
			want: "key|slot\na|feet\nb|^",
		}, {
			name: "copies among merged cells", rows: "key|slot|n\na|head|1\nb", merges: "B2:B3 C2:C3",
			do:   "copy a | c | n=",
			want: "key|slot|n\na|head|1\nc|^\nb|^|1",
		}, {
			name: "a key merged over continued rows", settings: "continues: drops,", fields: "drops: list<int>", rows: "key|drops\na|1\n|2\nb|3", merges: "A2:A3",
			do:   "rename a | z\nset z | drops=[1,5,2]",
			want: "key|drops\nz|1\n^|5\n^|2\nb|3",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			settings := "sources: [{" + c.settings + " files: a.xlsx}]\n"
			if c.fields != "" {
				settings += "schema: {fields: {" + c.fields + "}}"
			}
			book := bookOf(xlsxtest.Sheet{Name: "S", Rows: c.rows, Merges: strings.Fields(c.merges)})
			s := newSite(t, map[string]string{"itemreg.yaml": settings, "a.xlsx": book})
			ok(t, s.do(c.do))
			s.expectSheet("a.xlsx", "S", c.want)
			if ok(t, Revert(s.reg, s.db, 2, nil)); s.files()["a.xlsx"] != book {
				t.Error("the revert did not restore the file")
			}
		})
	}
}

// smithy has a sheet in which sell is half of price, another that reads the first, and labels in a third.
func smithy(t *testing.T) *site {
	return newSite(t, map[string]string{
		"itemreg.yaml": `
sources:
  - {files: a.xlsx, sheets: [Gear, Kits]}
  - {files: a.xlsx, sheets: Odds, keyless: true, kind: odds}
  - bars.csv
  - old.toml
translations: [{files: a.xlsx, sheets: Names}]
schema:
  kinds: {odds: {fields: {weight: int, share: float}}}
  fields: {price: float, sell: float 0..400, from: ref, like: ref}
  rules: [sell <= price]`,
		"a.xlsx": bookOf(
			xlsxtest.Sheet{Name: "Gear", Rows: "key|price|sell|parent\naxe|100|" + computed("B2/2", 50) + "\nbow|40|" + computed("B3/2", 20) + "\nclub|10|4"},
			xlsxtest.Sheet{Name: "Kits", Rows: "key|price|from|like\nkit|" + computed("Gear!B2+Gear!B3", 140) + "|" + computed("Gear!A2", "axe") + "|" + computed(`"a"&"xe"`, "axe")},
			xlsxtest.Sheet{Name: "Names", Rows: "key|de\n" + computed("Gear!A2", "axe") + "|Axt\nbow|" + computed(`B2&"bogen"`, "Axtbogen")},
			xlsxtest.Sheet{Name: "Odds", Rows: "weight|share\n1|" + computed("A2/SUM(A2:A3)", 0.5) + "\n1|" + computed("A3/SUM(A2:A3)", 0.5)},
		),
		"bars.csv": "key,parent,price,from\nhatchet,axe,500,\ntin,,5,bow\n",
		"old.toml": "[[item]]\nkey = \"urn\"\nprice = 3.0\n",
	})
}

func TestResultsOfFormulasArePartOfAChange(t *testing.T) {
	s := smithy(t)
	start, before := s.files(), s.reg.Snapshot()
	var heard []string
	var shown string
	opts := listen(&heard)
	opts.Result = func(after *itemreg.Snapshot) { shown = diff.Text(diff.Snapshots(before, after)) }
	for _, opts.DryRun = range []bool{true, false} {
		s.expect(start)
		heard = nil
		ok(t, s.doWith(opts, "set axe | price=10 | label.de=Beil")) // below the old sell, which breaks the rule until that follows
		if !strings.Contains(strings.ReplaceAll(shown, ".0", ""), "sell: 50 → 5\n") || strings.Count(shown, "~ ") != 4 || fmt.Sprint(heard) != "[result axe sell result bow label.de result kit price]" {
			t.Errorf("told %q and\n%s", heard, shown)
		}
	}
	if got := diff.Text(diff.Snapshots(before, s.reg.Snapshot())); got != shown {
		t.Errorf("the commit has\n%swant\n%s", got, shown)
	}
	ok(t, Revert(s.reg, s.db, 2, nil))
	s.expect(start)

	is(t, s.do("set axe | sell=7"), ErrUnwritable, "a.xlsx:Gear!C2: axe: sell: the cell has the formula =B2/2")
	is(t, s.do("set bow | label.de=Bogen"), ErrUnwritable, `Names!B3: bow: label.de: the cell has the formula =B2&"bogen"`)
	is(t, s.do("set axe | price=900"), ErrUnwritable, "Gear!C2: axe: sell: ")
	is(t, s.do("set hatchet | price=60\nset axe | price=200"), ErrUnwritable, "sell <= price") // which it inherits
	if err := s.do("set club | price=1"); !errors.As(err, new(*itemreg.InvalidError)) {
		t.Errorf("a broken rule gives %v", err)
	}
	s.expect(start)

	ok(t, s.do("set axe | price=80 | sell=40\ncopy bow | sling | price=8"))
	s.expectSheet("a.xlsx", "Gear", "key|price|sell|parent\naxe|80|=B2/2→40\nbow|40|=B3/2→20\nsling|8|=B4/2→4\nclub|10|4")

	for it := range s.reg.Snapshot().All() {
		if Of(s.reg.Snapshot(), s.db).Home(it).Place.String() == filepath.Join(s.dir, "a.xlsx:Odds!A2") {
			ok(t, s.do("set "+it.Name()+" | weight=3"))
			break
		}
	}
	s.expectSheet("a.xlsx", "Odds", "weight|share\n3|=A2/SUM(A2:A3)→0.75\n1|=A3/SUM(A2:A3)→0.25")
}

func TestRenamesInWorkbooks(t *testing.T) {
	s := smithy(t)
	ok(t, s.do("rename axe | adze"))
	s.expectSheet("a.xlsx", "Kits", `key|price|from|like`+"\n"+`kit|=Gear!B2+Gear!B3→140|=Gear!A2→adze|="a"&"xe"→axe`)
	if kit, _ := s.reg.Lookup("kit"); kit.Fields()["from"] != "adze" || kit.Fields()["like"] != "adze" {
		t.Errorf("the kit has %v", kit.Fields())
	}

	s.write("a.xlsx", string(xlsxtest.Replace([]byte(s.files()["a.xlsx"]), ">bow<", ">longbow<")))
	before, err := Adopt(s.reg, s.db, Options{}, "bow", "longbow")
	if ok(t, err); before == nil || s.files()["migrations/0002_rename_bow.yaml"] == "" {
		t.Errorf("no migration among %q", value.SortedKeys(s.files(), nil))
	}

	s = newSite(t, map[string]string{
		"itemreg.yaml": "sources: [a.xlsx]",
		"a.xlsx":       bookOf(xlsxtest.Sheet{Name: "S", Rows: "key|tier\n" + computed(`"ore"&B2`, "ore1") + "|1"}),
	})
	is(t, s.do("rename ore1 | tin"), ErrUnwritable, `S!A2: ore1: the cell has the formula ="ore"&B2`)
	is(t, s.do("set ore1 | tier=2"), ErrUnwritable, "S!A2: ore2: the change would make this the key")
}

func TestWhatCannotBeWrittenIsSkippedOnlyIfAsked(t *testing.T) {
	for _, c := range []struct{ lock, do, refusal, skipped, changed string }{
		{"", "set axe | sell=1 | label.en=Axe\nset club | sell=1\nset urn | sell=1", "=B2/2", "axe sell, urn sell", "axe club"},
		{"", "set urn | price=x\nset tin | price=6", "TOML", "urn", "tin"},
		{"~$a.xlsx", "set club | price=11\nset tin | price=6", "delete ~$a.xlsx", "club price", "tin"},
		{"~$a.xlsx", "set tin | price=6 | label.de=Zinn\nset hatchet | price=501", "open in Excel", "tin", "hatchet"},
		{".~lock.a.xlsx#", "rm club\nrm tin\ncopy bow | sling", "delete .~lock.a.xlsx#", "club, sling", "tin"},
	} {
		s := smithy(t)
		if c.lock != "" {
			s.write(c.lock, "")
		}
		start, before := s.files(), s.reg.Snapshot()
		is(t, s.do(c.do), ErrSkippable, c.refusal)
		s.expect(start)
		var heard, changed []string
		opts := listen(&heard)
		opts.SkipUnwritable = true
		ok(t, s.doWith(opts, c.do))
		for _, e := range diff.Snapshots(before, s.reg.Snapshot()) {
			changed = append(changed, e.Name)
		}
		slices.Sort(heard)
		if got := strings.ReplaceAll(strings.Join(heard, ", "), "skipped ", ""); got != c.skipped || strings.Join(changed, " ") != c.changed || c.lock != "" && s.files()["a.xlsx"] != start["a.xlsx"] {
			t.Errorf("%s skipped %s and changed %q, want %s and %s", c.do, got, changed, c.skipped, c.changed)
		}
	}
}

func TestAnOpenWorkbookIsNotWritten(t *testing.T) {
	s := newSite(t, with(with(shop, "a.xlsx", bookOf(xlsxtest.Sheet{Name: "S", Rows: "key|price|from\naxe|5|iron"})), "itemreg.yaml", strings.Replace(shop["itemreg.yaml"], "[", "[a.xlsx, ", 1)))
	ok(t, s.do("set axe | price=6"))
	s.write("~$a.xlsx", "")
	book, skip := s.files()["a.xlsx"], Options{SkipUnwritable: true}
	for _, err := range []error{s.do("set axe | price=7"), Revert(s.reg, s.db, 2, nil), s.do("rename axe | adze"), s.doWith(skip, "rename axe | adze")} {
		if is(t, err, ErrUnwritable, "a.xlsx:S!A2: axe: "); errors.Is(err, ErrSkippable) {
			t.Errorf("%v offers to skip all that there is", err)
		}
	}
	is(t, s.do("rename iron | steel"), ErrSkippable, "open in Excel")
	ok(t, s.doWith(skip, "rename iron | steel"))
	if axe, _ := s.reg.Lookup("axe"); axe.Fields()["from"] != "steel" || s.files()["a.xlsx"] != book {
		t.Errorf("the axe has %v, or the workbook has changed", axe.Fields())
	}
	ok(t, os.Remove(filepath.Join(s.dir, "~$a.xlsx")))
	ok(t, s.do("rename axe | adze"))

	s.write("~$a.xlsx", "")
	ok(t, s.do("copy cup | mug"))
	ok(t, s.doWith(skip, "rm adze\nrm mug"))
	if kept, has := s.reg.Lookup("axe"); !has || kept.Name() != "adze" || s.reg.Snapshot().Len() != 4 {
		t.Errorf("after a removal was skipped, the old name leads to %v", kept)
	}
}

func TestRevertWritesTheOldValuesInAWorkbookThatHasChanged(t *testing.T) {
	s := smithy(t)
	ok(t, s.do("set axe | price=60 | from=tin"))
	ok(t, s.do("rm club"))
	ok(t, s.do("set bow | label.en=Bow"))
	ok(t, errors.Join(Revert(s.reg, s.db, 2, nil), Revert(s.reg, s.db, 3, nil)))
	s.expectSheet("a.xlsx", "Gear", "key|price|sell|parent\naxe|100|=B2/2→50\nbow|40|=B3/2→20\nclub|10|4")
}

// A plain registry is the model, as for text files. Undoing all edits then gives back the very bytes, up to the last rename.
func TestRandomEditsOfWorkbooksMatchAPlainRegistry(t *testing.T) {
	steps := testenv.Size(10, 40)
	const head = "key,label,tags,price,weight,rare,note,words,resist,size.w,size.h,recipe,next,parent,label.de\n"
	for i, c := range []struct{ name, settings, book string }{
		{"plain", "", asWorkbook(t, propertyFiles["comma.csv"])},
		{"few columns", "", asWorkbook(t, "##var,key,price\n##type,string,long\n##,Name,Cost\n,a,1\n,still,2\n,b,3\n")},
		{"transposed", "transpose: true,", asWorkbook(t, "key,a,still,b\nprice,1,2,3\nnote,x,KEEP,\n")},
		{"continued", "continues: recipe,", asWorkbook(t, "key,price,recipe.item,recipe.count\na,1,b,1\n,,still,2\nstill,2,,\nb,3,,\n")},
		{"merged", "", bookOf(xlsxtest.Sheet{Name: "Sheet", Rows: strings.ReplaceAll(head, ",", "|") + "a|A|x|1|1.5||n|||3\nstill\nb", Merges: []string{"B2:B4", "C2:C3", "D2:D4", "E2:E4", "G2:G4", "J2:K4"}})},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, map[string]string{"itemreg.yaml": "sources: [{" + c.settings + " files: a.xlsx}]" + propertySchema, "a.xlsx": c.book})
			model, books := copyOf(t, s.reg.Snapshot()), map[uint64]string{}
			e := &editor{Rand: rand.New(rand.NewPCG(uint64(i), 20)), trims: true}
			for step := range steps {
				books[s.reg.Snapshot().Revision()] = s.files()["a.xlsx"]
				before, edit := model.Snapshot(), e.edit(model.Snapshot())
				invalid, err := model.Update(edit), Update(s.reg, s.db, edit)
				if (err == nil) != (invalid == nil) || !sameToReaders(model.Snapshot(), s.reg.Snapshot()) {
					t.Fatalf("step %d: %v\nmeant:\n%s\n%s", step, err, diff.Text(diff.Snapshots(before, model.Snapshot())), s.shownSheet("a.xlsx", "Sheet"))
				}
			}
			for revision := s.reg.Snapshot().Revision(); revision > 1; revision-- {
				version := s.reg.Snapshot().DataVersion()
				if ok(t, Revert(s.reg, s.db, revision, nil)); s.files()["a.xlsx"] != books[revision-1] {
					t.Fatalf("reverting revision %d did not restore the file", revision)
				} else if s.reg.Snapshot().DataVersion() != version {
					break
				}
			}
		})
	}
}
