package source_test

import "testing"

func TestDocuments(t *testing.T) {
	const native = "{'name':'a','kind':'k','parent':'p','template':true,'tags':['t'],'labels':{'en':'A'},'fields':{'key':1.0,'n':null}}"
	const two = "{'name':'a','fields':{'n':1}}\n{'name':'b','fields':{'n':2}}"
	checkReadings(t, []reading{
		{name: "native", file: "a.json", want: native,
			text: `[{"name":" a ","hash":"0x1","kind":"k","parent":"p","template":true,"tags":["t"],"labels":{"en":"A"},"fields":{"key":1.0,"n":null}}]`},
		{name: "lines", file: "a.jsonl", text: "{\"id\":\"a\",\"n\":1}\n\n{\"ID\":\"b\",\"n\":2}\n", want: two},
		{name: "documents", file: "a.yaml", text: "key: a\nn: 1\n---\nkey: b\nn: 2", want: two},
		{name: "by name", file: "a.yaml", text: "a: {n: 1}\nb: {n: 2}", want: two},
		{name: "native by name", file: "a.yaml", text: "a: {fields: {n: 1}}\nb: {fields: {n: 2}}", want: two},
		{name: "the only list", file: "a.yaml", text: "Header: {v: 1}\nBody:\n- {key: a, n: 1}\n- {key: b, n: 2}", want: two},
		{name: "through lists", file: "a.yaml", text: "shops:\n- items: [{key: a, n: 1}]\n- {}\n- items: [{key: b, n: 2}]", opts: opts{At: "Shops[].items"}, want: two},
		{name: "one record", file: "a.yaml", text: "key: a\nrecipe: [{item: b}]", want: "{'name':'a','fields':{'recipe':[{'item':'b'}]}}"},
		{name: "two lists", file: "a.yaml", text: "x: [{key: a}]\ny: [{key: b}]", errors: list{`give --at one of "x", "y"`}},
		{name: "named list", file: "a.yaml", text: "name: pack\nitems: [{name: a}]", errors: list{"not clear where the records are"}},
		{name: "wrapped map", file: "a.yaml", text: "items: {a: {n: 1}}", errors: list{"not clear where the records are"}},
		{name: "misspelt path", file: "a.yaml", text: "Body: []", opts: opts{At: "Bdoy"}, errors: list{`did you mean "Body"`}},
		{name: "leading zeros", file: "a.yaml", text: "- {id: 010, stack: 020, sku: 0042, ok: no}", want: "{'name':'010','fields':{'ok':'no','sku':'0042','stack':'020'}}"},
		{name: "declared types", file: "a.yaml", text: "- {key: a, Stack: 020, sku: 1.10, ok: no, f: 1}",
			schema: `{"fields": {"stack": "int32", "sku": "string", "ok": "bool", "f": "float64"}}`,
			want:   "{'name':'a','fields':{'f':1,'ok':false,'sku':'1.10','stack':20}}"},
		{name: "mapped parts", file: "a.yaml", text: "- {key: a, label.ja: 剣, Name: 12, cat: {id: c}, jobs: {x: true, y: false}}", opts: opts{Label: "name", Tags: list{"cat.id", "jobs"}},
			want: "{'name':'a','tags':['c','x'],'labels':{'en':'12','ja':'剣'},'fields':{'cat':{'id':'c'}}}"},
		{name: "misspelt native key", file: "a.yaml", text: "- name: a\n  lables: {}\n  fields: {n: 1}", errors: list{`a.yaml:2: the records have "name" and "fields"`}},
		{name: "repeated key", file: "a.json", text: "[{\"name\": \"a\", \"price\": 1,\n\"price\": 2}]", errors: list{`a.json:2: the key "price" is given twice (first at a.json:1)`}},
		{name: "faulty records", file: "a.yaml", text: "- {name: a, fields: [1]}\n- {kind: k}\n- {name: [b]}\n- name: c\n  fields:\n    n: .nan",
			errors: list{`a.yaml:1: a: expected "fields" to be a map`, `a.yaml:2: the key "name" is blank`, "a.yaml:3: expected a name", "a.yaml:6: c: n:"}},
		{name: "slips", file: "a.yaml", text: "- {key: a, n: 1}\n- {key: b, n: '1,250', N: 2}", warnings: list{`a.yaml:2: n: "1,250" stays text`, `spelt "n" elsewhere`}},
		{name: "quoted numbers", file: "a.json", text: `[{"key": "a", "n": "1", "d": "1/31/2024"}]`, warnings: list{"n: numbers in quotes", "d: dates such as"}},
		{name: "named types", file: "a.json", text: `[{"key": "a", "n": "1"}, {"key": "b", "n": 2}]`, opts: opts{Types: map[string]string{"N": "int"}}, want: two},
		{name: "odd element on the path", file: "a.yaml", text: "- items: [{key: a}]\n- items: none", opts: opts{At: "items"}, errors: list{"a.yaml:2: expected a list of records"}},
		{name: "header around the items", file: "a.yaml", text: "itemreg: 1\nschema: {fields: {n: string}}\nitems: [{key: a, n: 1}]", want: "{'name':'a','fields':{'n':'1'}}"},
		{name: "mistyped header", file: "a.yaml", text: "- itemreg: '1'", errors: list{`"itemreg" in the export's header cannot be a string`}},
		{name: "empty lines", file: "a.jsonl", text: "\n", errors: list{"the file is empty"}},
		{name: "newer export", file: "a.json", text: `[{"itemreg": 3, "novelty": 1}]`, errors: list{"format version 3"}},
		{name: "unknown algorithm", file: "a.json", text: `[{"itemreg": 1, "algorithm": "md5"}]`, errors: list{"md5"}},
		{name: "faulty schema", file: "a.yaml", text: "- itemreg: 1\n  schema:\n    fields:\n      n: itn32", errors: list{"a.yaml:4:"}},
	})
}

func TestDocumentPlaces(t *testing.T) {
	for file, text := range map[string]string{
		"a.yml":  "- name: a\n- name: b\n  parent: a\n  fields:\n    recipe:\n    - item: x\n    - count: 1\n      item: y",
		"a.json": "[{\"key\":\"a\"},\n{\"key\":\"b\",\n\"Parent\":\"a\",\n\n\"recipe\":[\n{\"item\":\"x\"},\n{\"count\":1,\n\"item\":\"y\"}]}]",
	} {
		b := read(opts{}, file, text).Records[1]
		got := [...]int{b.Place().Line, b.PlaceOfPart("parent").Line, b.PlaceOf("recipe[1].absent").Line, b.PlaceOf("recipe[1].item").Line}
		if got != [...]int{2, 3, 7, 8} {
			t.Errorf("%s: lines = %v", file, got)
		}
	}
}
