package source_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/testkit/xlsxtest"
)

// patterns takes a heading, its path, a heading, its path...
func patterns(t testing.TB, pairs ...string) (all []source.ColumnPattern) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		p, err := source.NewColumnPattern(pairs[i], pairs[i+1])
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, p)
	}
	return all
}

// wantCells checks the cells of a record's values, given as a path, its cell, a path, its cell...
func wantCells(t *testing.T, rec *source.Record, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := rec.PlaceOf(pairs[i]).Cell; got != pairs[i+1] {
			t.Errorf("%s of %s is at %s, want %s", pairs[i], rec.Name, got, pairs[i+1])
		}
	}
}

func TestTransposed(t *testing.T) {
	turned := opts{Transpose: true}
	checkTables(t, []reading{
		{name: "records", opts: turned, text: "# heroes\nkey,ann,bo\n\nhp,3,4\nnote,\"two\nlines\"\n#memo,x,y\n",
			want: "{'name':'ann','fields':{'hp':3,'note':'two\\nlines'}}\n{'name':'bo','fields':{'hp':4}}"},
		{name: "header columns", opts: opts{Transpose: true, HeaderRows: 3}, text: "key,string,Who,ann\nhp,float,Health,3\n", want: "{'name':'ann','fields':{'hp':3.0}}"},
		{name: "bad cell", opts: turned, text: "note,\"a\nb\",c\nkey,ann,bo\nhp:int,3,x\n", errors: list{"a.csv:4: cell C3: bo: hp: expected a whole number"}},
		{name: "blank key", opts: turned, text: "hp,3,4\nkey,ann,\n", errors: list{`a.csv:2: cell C2: the key "key" is blank`}},
		{name: "clash", opts: turned, text: "key,a\nhp,1\nhp,2\n", errors: list{`a.csv:3: cell A3: the column "hp" clashes with "hp" in cell A2`}},
		{name: "no name", opts: turned, text: "key,a\n,1\n", warnings: list{"a.csv:2: cell B2: skipped row 2"}},
		{name: "continued", opts: opts{Transpose: true, Continues: list{"drops"}}, text: "key,a,,b\ndrops,1,2,3\n",
			want: "{'name':'a','fields':{'drops':[1,2]}}\n{'name':'b','fields':{'drops':[3]}}"},
	})
	bo := read(turned, "a.csv", "hp,3,4\nkey,ann,bo\ncost.gold,1,2\n").Records[1]
	wantCells(t, bo, "hp", "C1", "cost.gold", "C3", "absent", "C2")
	if at := bo.Place(); at.Line != 2 || bo.PlaceOf("cost.gold").Line != 3 {
		t.Errorf("bo is at %v", at)
	}
}

func TestContinued(t *testing.T) {
	drops, nested := opts{Continues: list{"drops"}}, opts{Continues: list{"acts", "acts.steps"}}
	const numbers, thousands = `{"fields": {"drops": "list<int>"}}`, "key,drops\nrat,\"1,000\"\n,\"-2,500\"\n,\"3,4\"\n"
	const counts = `{"fields": {"drops": "map<string, int>"}}`
	checkTables(t, []reading{
		{name: "blank and repeated keys", opts: drops, text: "key,hp,drops.item,drops.n\nrat,3,tail,1\n,,fur,\nrat,3,tooth,2\nbat,1,,\n",
			want: "{'name':'rat','fields':{'drops':[{'item':'tail','n':1},{'item':'fur'},{'item':'tooth','n':2}],'hp':3}}\n{'name':'bat','fields':{'hp':1}}"},
		{name: "side by side", opts: opts{Continues: list{"a", "B[]"}}, text: "key,a,b\nx,,p\n,1,q\n,2,\n", want: "{'name':'x','fields':{'a':[1,2],'b':['p','q']}}"},
		{name: "nested", opts: nested, text: "key,acts.id,acts.steps\nq,1,a\n,,b\n,1,c\n,2,d\n,2,\n",
			want: "{'name':'q','fields':{'acts':[{'id':1,'steps':['a','b','c']},{'id':2,'steps':['d']},{'id':2}]}}"},
		{name: "nested maps", opts: nested, text: "key,acts.$key,acts.title,acts.steps.$key,acts.steps.$value\nq,one,A,x,1\n,,,y,2\n,one,A,z,3\n,two,,,\n",
			want: "{'name':'q','fields':{'acts':{'one':{'steps':{'x':1,'y':2,'z':3},'title':'A'},'two':{}}}}"},
		{name: "the first column is the key", opts: drops, schema: counts, text: "key,drops.item,drops.n\nrat,tail,1\n,fur,2\n", want: "{'name':'rat','fields':{'drops':{'fur':2,'tail':1}}}"},
		{name: "pairs", opts: drops, schema: counts, text: "key,drops\nrat,tail:1\n,fur:2|ear:3\n", want: "{'name':'rat','fields':{'drops':{'ear':3,'fur':2,'tail':1}}}"},
		{name: "several to a row", opts: drops, text: "key,drops[1],drops[2]\nrat,a,b\n,,c\n", want: "{'name':'rat','fields':{'drops':['a','b','c']}}"},
		{name: "several to a cell", opts: drops, schema: `{"fields": {"drops": "list<int>"}}`, text: "key,drops\nrat,1|2\n,3\n", want: "{'name':'rat','fields':{'drops':[1,2,3]}}"},
		{name: "thousands or several", opts: drops, schema: numbers, text: thousands,
			errors: list{`cell B2: rat: drops: "1,000" may be one number or several: give --decimal "." if it is one, or --list-separator ","`, `cell B3: rat: drops: "-2,500" may be`}},
		{name: "thousands", opts: opts{Continues: list{"drops"}, Decimal: "."}, schema: numbers, text: thousands, want: "{'name':'rat','fields':{'drops':[1000,-2500,3,4]}}"},
		{name: "no thousands", opts: opts{Continues: list{"drops"}, ListSeparator: ","}, schema: numbers, text: thousands, want: "{'name':'rat','fields':{'drops':[1,0,-2,500,3,4]}}"},
		{name: "thousands in a plain list", schema: numbers, text: "key,drops\nrat,\"1,000\"\nbat,\"100,101\"\n", warnings: list{`cell B2: rat: drops: "1,000" is read as several numbers`}},
		{name: "text is one entry", opts: drops, schema: `{"fields": {"drops": "list<string>"}}`, text: "key,drops\nrat,\"a, b\"\n,c\n", want: "{'name':'rat','fields':{'drops':['a, b','c']}}"},
		{name: "notes may differ", opts: opts{Continues: list{"drops"}, Ignore: list{"by"}}, text: "key,drops,#why,by\nrat,1,a,b\n,2,c,d\n", want: "{'name':'rat','fields':{'drops':[1,2]}}"},
		{name: "another value", opts: drops, text: "key,hp,drops\nrat,3,a\n,4,b\n", errors: list{`a.csv:3: cell B3: rat: this has "4", but goes on from cell B2, which has "3"`}},
		{name: "a late value", opts: drops, text: "key,label,drops\nrat,,a\n,Rat,b\n", errors: list{`cell B3: rat: this has "Rat", but goes on from cell B2, which is blank`}},
		{name: "no record above", opts: drops, text: "key,drops\n,a\nrat,b\n", errors: list{`cell A2: the key "key" is blank`}},
		{name: "a key twice", opts: drops, schema: counts, text: "key,drops.item,drops.n\nrat,tail,1\n,tail,2\n", errors: list{`cell B3: rat: drops: the key "tail" is in cell B2 too`}},
		{name: "half an entry", opts: drops, schema: counts, text: "key,drops.item,drops.n\nrat,,1\n,tail,\n", errors: list{"cell B2: rat: drops: the key of this entry is blank", `cell B3: rat: drops: the key "tail" has no value`}},
		{name: "no list", opts: drops, schema: `{"fields": {"drops": "int"}}`, text: "key,drops\nrat,1\n", errors: list{"cell B2: rat: drops: only a list or a map can be continued"}},
		{name: "no field", opts: opts{Continues: list{"tags"}}, text: "key,tags\nrat,a\n", errors: list{`cell B1: "tags" is not a field`}},
		{name: "misspelt", opts: opts{Continues: list{"drosp"}}, text: "key,drops\nrat,a\n", errors: list{`--continues names the field "drosp", which no record has`}},
	})
	set := read(nested, "a.csv", "key,acts.$key,acts.title,acts.steps.n\np,one,,\nq,one,A,1\n,,,2\n\n,two,B,\n,,,3\n")
	wantCells(t, set.Records[1], "acts.one.steps[1].n", "D4", "acts.two.title", "C6", "acts.two.steps[0].n", "D7", "acts.two.$key", "B6")
	if set = read(opts{Continues: list{"drops"}, Keyless: true}, "a.csv", "hp,drops\n1,a\n,b\n1,c\n"); len(set.Records) != 2 || !strings.Contains(show(set), "['a','b']") {
		t.Errorf("with no key: %s", show(set))
	}
}

func TestColumnPatterns(t *testing.T) {
	rewards := opts{Columns: patterns(t, "Reward{n}ID", "rewards[{n}].id", "Reward{n}Item{m}", "rewards[{n}].items[{m}]", "ID", "id")}
	const text = "ID,Reward10ID,Reward2ID,Reward2Item1,reward2item02,Reward3ID\n7,10,2,,b,\n"
	checkTables(t, []reading{
		{name: "lists", opts: rewards, text: text, want: "{'name':'7','fields':{'rewards':[{'id':2,'items':['b']},{'id':10}]}}"},
		{name: "a map", opts: rewards, text: text, schema: `{"fields": {"id": "int", "rewards": "map<int, any>"}}`,
			want: "{'name':'7','fields':{'id':7,'rewards':{'10':{'id':10},'2':{'id':2,'items':['b']}}}}"},
		{name: "keys and values", opts: opts{Columns: patterns(t, "Stat{n}", "stats[{n}].$key", "Val{n}", "stats[{n}].$value")}, text: "key,Stat1,Val1,Stat2,Val2\na,hp,1,mp,2\nb,hp,1,hp,2\n",
			errors: list{`cell D3: b: stats: the key "hp" is in cell B3 too`}},
		{name: "numbers as keys", opts: opts{Columns: patterns(t, "Lv{n}", "cost.lv{n}", "Lv9", "top")}, text: "key,Lv1,Lv9\na,1,2\n", want: "{'name':'a','fields':{'cost':{'lv1':1},'top':2}}"},
		{name: "a run", opts: opts{Columns: patterns(t, "P{n}", "p")}, text: "key,P1,P2\na,1,2\n", want: "{'name':'a','fields':{'p':[1,2]}}"},
		{name: "continued", opts: opts{Columns: patterns(t, "Item", "drops[].item")}, text: "key,Item\na,x\n,y\n", want: "{'name':'a','fields':{'drops':[{'item':'x'},{'item':'y'}]}}"},
		{name: "settings take either name", opts: opts{Key: "Code", Label: "title", Columns: patterns(t, "Code", "sku", "Shown", "title", "#Qty", "n")}, text: "Code,Shown,#Qty\na,A,1\n",
			want: "{'name':'a','labels':{'en':'A'},'fields':{'n':1}}"},
		{name: "two for one path", opts: opts{Columns: patterns(t, "A", "x", "B", "x")}, text: "key,A,B\na,1,2\n", errors: list{`cell C1: the column "x" clashes`}},
		{name: "no match", opts: opts{Columns: patterns(t, "Prize", "price")}, text: "key,Price\na,1\n", warnings: list{`--column has "Prize", which matches no heading (did you mean "Price"?)`}},
	})
	wantCells(t, read(rewards, "a.csv", text).Records[0], "rewards[1].id", "B2", "rewards[0].items[0]", "E2")
	for _, bad := range [][2]string{{"A{n}", "a[{m}]"}, {"A{n}", "a[{n}][{n}]"}, {"A", "a..b"}, {"", "a"}} {
		if _, err := source.NewColumnPattern(bad[0], bad[1]); err == nil {
			t.Errorf("%q was taken", bad)
		}
	}
}

// checkTables is checkReadings for files that are a.csv unless they have another name.
func checkTables(t *testing.T, readings []reading) {
	for i := range readings {
		readings[i].file = cmp.Or(readings[i].file, "a.csv")
	}
	checkReadings(t, readings)
}

func TestTransposedSheet(t *testing.T) {
	book := xlsxtest.Book(nil, xlsxtest.Sheet{Name: "Heroes", Rows: "\nkey|ann||bo\n\n\nhp:int|3||x"})
	set := read(opts{Transpose: true}, "a.xlsx", string(book))
	wantProblems(t, "errors", set.Errors, "a.xlsx:Heroes!D5: bo: hp: expected a whole number")
	if got := show(set); got != "{'name':'ann','fields':{'hp':3}}\n{'name':'bo'}" || set.Records[1].Place().String() != "a.xlsx:Heroes!D2" {
		t.Errorf("got %s, the last at %v", got, set.Records[1].Place())
	}
}

func FuzzShapes(f *testing.F) {
	f.Add("key,n,a.$key,a.b.x,a.b.y,m.k,m.v,l,K1,V1,#s\nx,1,p,1,2,q,3,1|2,a,1,0\n,,,2,,r,4,3,,,TRUE\n#y,2\n,,q")
	f.Add("key,x,,y\nn,1,,2\nl,1,2\nm,a:1,b:2\na,1\na,2")
	f.Add("##var,key,n,*a,,*m,\n##var,,,$key,*b\n,x,1,p,1,q,2")
	s := mustSchema(f, `{"records": {"p": {"x": "int", "y": "int"}, "q": {"b": "list<p>"}},
		"kinds": {"one": {"single": true}}, "fields": {"n": "int", "a": "map<q>", "m": "map<int>", "l": "list<int>", "r": "map<p>"}}`)
	columns := patterns(f, "K{n}", "r[{n}].$key", "V{n}", "r[{n}].x")
	f.Fuzz(func(t *testing.T, text string) {
		for _, o := range []opts{{}, {Schema: s}, {Schema: s, Transpose: true}, {Schema: s, Kind: "one"}, {Keyless: true}, {KeyParts: list{"key", "n"}}} {
			o.Continues, o.Columns, o.Where = list{"a", "a.b", "m", "l"}, columns, `not fields["#s"] and a.b != 1 and n != 9`
			for _, r := range read(o, "a.csv", text).Records {
				for _, path := range (list{"a.p.b[1].x", "a[0]", "m.q.$key", "l[2]", "r.a.x"}) {
					if r.Name == "" || r.PlaceOf(path).Line < 1 || len(r.Rows()) == 0 {
						t.Errorf("record %q at %v", r.Name, r.Place())
					}
				}
			}
		}
	})
}
