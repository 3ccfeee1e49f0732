package source_test

import (
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/testkit/xlsxtest"
)

func TestWhatSpreadsheetsDoToValues(t *testing.T) {
	const zero, five = ` t="n"><f>B2/2</f><v>0</v>`, ` t="n"><f>B2/2</f><v>5</v>`
	stale := func(rows string) string { return string(xlsxtest.Uncalculated(sheet{Name: "S", Rows: rows})) }
	checkReadings(t, []reading{{
		name: "formulas that a script wrote with 0 for a result", file: "a.xlsx", text: stale("key|price|sell\na|10|" + zero + "\nb|0|" + zero),
		errors: list{"S!C2: a: sell: the cell holds a formula that was saved without its result", "S!C3: b: sell"},
	}, {
		name: "formulas that a script worked out", file: "a.xlsx", text: stale("key|sell\na|" + five + "\nb|" + zero),
		want: "{'name':'a','fields':{'sell':5}}\n{'name':'b','fields':{'sell':0}}", warnings: list{"S!B2: the saved result of this formula may be out of date"},
	}, {
		name: "formulas that give 0", file: "a.xlsx", text: book(sheet{Name: "S", Rows: "key|sell\na|" + zero}), want: "{'name':'a','fields':{'sell':0}}",
	}, {
		name: "errors in other languages", file: "a.csv", text: "key;n\na;#NV\nb;#¡VALOR!\nc;Err:502\nd;#ЗНАЧ!",
		errors: list{"B2: a: n: the cell holds the error #NV", "B3", "B4", "B5"},
	}, {
		name: "bools in other languages", file: "a.csv", text: "key;de;fr;word\na;WAHR;FAUX;faux\nb;FALSCH;VRAI;faux",
		want: "{'name':'a','fields':{'de':true,'fr':false,'word':'faux'}}\n{'name':'b','fields':{'de':false,'fr':true,'word':'faux'}}",
	}, {
		name: "long numbers cut short", file: "a.csv", text: "key,sku,hp\na,1.23457E+17,1.5E+15\nb,1.23458E+17,2e12",
		warnings: list{`B2: a: sku: "1.23457E+17" is how a spreadsheet shortens a long number`},
	}, {
		name: "a key cut short", file: "a.csv", text: "id;n\n7,65612E+16;1", errors: list{`A2: "7,65612E+16" is how a spreadsheet shortens a long number`},
	}, {
		name: "dates as counts of days", file: "a.csv", text: "key,release_date,price,updatedAt,validated\na,45322,45322,45000,45322\nb,45325,45325,45001,45322",
		warnings: list{"B2: a: release_date: 45322 may be a spreadsheet's number for 2024-01-31", "D2: a: updatedAt: 45000"},
	}, {
		name: "dates in declared text", file: "a.csv", text: "key,from,to:string,sale_date\na,1/31/2024,1/31/2024,45322\nb,2/1/2024,,",
		schema:   `{"fields": {"from": "string", "to": "string", "sale_date": "string"}}`,
		warnings: list{`B2: a: from: dates such as "1/31/2024" stay text`, "D2: a: sale_date: 45322 may be"},
	}, {
		name: "a range that became a date in CSV", file: "a.csv", text: "key,damage\na,20-40\nb,02-Jan\nc,15-50",
		warnings: list{`B3: b: damage: "02-Jan" is a date`},
	}, {
		name: "a range that became a date in a sheet", file: "a.xlsx", text: book(sheet{Name: "S", Rows: "key|damage\na|20-40\nb| s=\"3\"><v>45293</v>\nc|15-50"}),
		schema: `{"fields": {"damage": "string"}}`, warnings: list{`S!B3: b: damage: "2024-01-02" is a date`},
	}, {
		name: "UTF-8 that was opened as Windows-1252", file: "a.csv", text: "key,label\na,NÃO É\nb,Ã‰pÃ©e",
		warnings: list{`a.csv:3: "Ã‰" looks like "É" garbled`},
	}, {
		name: "the same with old Mac line ends", file: "a.csv", text: "key,label\ra,x\rb,Ã‰pÃ©e",
		warnings: list{`a.csv:3: "Ã‰" looks like "É" garbled`},
	}, {
		name: "an OpenDocument file", file: "a.ods", text: "PK\x03\x04..........................mimetypeapplication/vnd.oasis.opendocument.spreadsheet",
		errors: list{"is an OpenDocument file: save it as .xlsx"},
	}})
}

func TestRowsAndColumnsThatAreNoData(t *testing.T) {
	checkReadings(t, []reading{{
		name: "a heading merged across a sheet", file: "a.xlsx",
		text:     book(sheet{Name: "S", Rows: "key|price|weight\nMelee\na|1|2\nRanged\nb|3|4", Merges: list{"A2:C2", "A4:C4"}}),
		want:     "{'name':'a','fields':{'price':1,'weight':2}}\n{'name':'b','fields':{'price':3,'weight':4}}",
		warnings: list{"skipped the row, which is a heading", "skipped the row, which is a heading"},
	}, {
		name: "a heading in the key column", file: "a.csv", text: "key,price,weight\na,1,2\nb,1,2\nRanged,,\nc,3,4",
		warnings: list{`a.csv:4: cell A4: "Ranged" has nothing but a name`},
	}, {
		name: "a second table", file: "a.csv", text: "key,price,damage\na,1,2\n\nkey,price,armor\nb,3,4",
		want: "{'name':'a','fields':{'damage':2,'price':1}}", errors: list{"a.csv:4: this row starts a second table"},
	}, {
		name: "an item called as its column is", file: "a.csv", text: "key,use\na,x\n\nkey,opens",
		want: "{'name':'a','fields':{'use':'x'}}\n{'name':'key','fields':{'use':'opens'}}",
	}, {
		name: "a count that is taken for a remark", file: "a.csv", text: "#,key,# of uses,#note,fields.# of slots\n1,a,3,check,2",
		want: "{'name':'a','fields':{'# of slots':2}}", warnings: list{`cell C1: skipped the column "# of uses"`},
	}})
}

func TestSlipsInParts(t *testing.T) {
	checkReadings(t, []reading{{
		name: "kinds", file: "a.csv", text: "key,kind\na,weapon\nb,Weapon\nc,Weapon\nd,ｗeapon.",
		warnings: list{`B3: b: the kind "Weapon" is spelt "weapon" elsewhere`, "B5: d: the kind"},
	}, {
		name: "tags", file: "a.csv", text: "key,tags\na,melee\nb,rare|Melee", warnings: list{`B3: b: the tag "Melee" is spelt "melee" elsewhere`},
	}, {
		name: "spaces around a kind", file: "a.json", text: `[{"id": "a", "kind": " weapon "}]`, want: "{'name':'a','kind':'weapon'}",
	}})
}

func TestSlipsInDocuments(t *testing.T) {
	const native = `[{"name": "a", "parent": "b", "fields": {"n": 1}}]`
	const want = "{'name':'a','parent':'b','fields':{'n':1}}"
	checkReadings(t, []reading{{
		name: "native records, with a flag that says the usual", file: "a.json", text: native, opts: opts{Parent: "parent"}, want: want,
	}, {
		name: "native records, with a flag that cannot apply", file: "a.json", text: native, opts: opts{Ignore: list{"parent"}},
		errors: list{"the records are native, and taken as they are: leave out --ignore"},
	}, {
		name: "native records, mapped", file: "a.json", text: native, opts: opts{Key: "name"},
		want: "{'name':'a','parent':'b','fields':{'fields':{'n':1}}}", warnings: list{"the records look native"},
	}, {
		name: "$schema in a map of records", file: "a.json", text: `{"$schema": "s.json", "a": {"n": 1}}`, want: "{'name':'a','fields':{'n':1}}",
	}, {
		name: "$schema in one record", file: "a.json", text: `{"$schema": "s.json", "name": "a", "parent": "b", "fields": {"n": 1}}`, want: want,
	}, {
		name: "a name with nothing after it", file: "a.yaml", text: "a: {n: 1}\nb:\n",
		errors: list{`a.yaml:2: "b" has no record: write {} after it`},
	}, {
		name: "a colour that is a comment", file: "a.yaml", text: "- name: a\n  tint: #ff8800\n  drops: # none yet\n  text: |\n    x",
		warnings: list{`a.yaml:2: YAML takes #ff8800 for a comment`},
	}})

	set := read(opts{Label: "title"}, "a.json", native, "b.csv", "key,title\nb,B")
	if got := show(set); got != want+"\n{'name':'b','labels':{'en':'B'}}" || len(set.Errors) > 0 {
		t.Errorf("a flag for another file: got\n%s\n%v", got, set.Errors)
	}
}

func TestColumnsFollowTheRegistry(t *testing.T) {
	r := registry(t, nil)
	mustApply(t, r, csv("key,sku,weight,level\na,007,0.5,1\nb,12,2,2"), source.ApplyOptions{})
	const update = "key,sku,Weight,level\nb,13,1,2.5"

	set := read(opts{Stored: r.Snapshot(), Merge: true}, "a.csv", update)
	wantProblems(t, "merge", set.Warnings, `B1: "sku" is read as text, which it is in the registry`)
	mustApply(t, r, set, source.ApplyOptions{Merge: true})
	if got := own(r, "b"); got != "{'name':'b','fields':{'level':2.5,'sku':'13','weight':1.0}}" {
		t.Errorf("merged: %s", got)
	}

	set = read(opts{Stored: r.Snapshot()}, "a.csv", update)
	wantProblems(t, "replace", set.Warnings, `C1: the field "Weight" is spelt "weight" in the registry`)
	if got := show(set); got != "{'name':'b','fields':{'Weight':1,'level':2.5,'sku':13}}" {
		t.Errorf("replacing: %s", got)
	}
}

func TestSyncDoesNotUndoARename(t *testing.T) {
	r := registry(t, nil)
	mustApply(t, r, csv("key,n\ntin_bar,1"), source.ApplyOptions{})
	if err := r.Update(func(tx *itemreg.Tx) error { return tx.Rename("tin_bar", "tin_ingot") }); err != nil {
		t.Fatal(err)
	}
	_, err := apply(r, csv("key,n\ntin_bar,2"), source.ApplyOptions{Sync: true})
	wantProblems(t, "a file from before the rename", problems(err), `a.csv:2: the name is taken: "tin_bar" is an old name of "tin_ingot"`)

	export := read(opts{}, "a.json", `[{"itemreg": 1}, {"name": "tin_bar"}]`)
	if got := mustApply(t, r, export, source.ApplyOptions{Sync: true}); got != "{[tin_bar] [] [tin_ingot] 0}" {
		t.Errorf("a whole export from before the rename: %s", got)
	}
}
