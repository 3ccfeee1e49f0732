package source_test

import (
	"testing"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/strhash"
)

func TestKeys(t *testing.T) {
	both := opts{KeyParts: list{"item", "level"}, Prefix: "up/"}
	either := opts{KeyFirstOf: list{"id", "abstract"}, TemplateHas: "abstract"}
	const single = `{"kinds": {"rules": {"single": true, "fields": {"name": "string", "cap": "int", "gifts": "list<string>"}}}}`
	const reserved = `{"fields": {"tags": "string", "kind": "string"}}`
	checkTables(t, []reading{
		{name: "parts", opts: both, text: "Level,Item\n2,axe\n", want: "{'name':'up/axe/2','fields':{'Item':'axe','Level':2}}"},
		{name: "parts as declared", opts: both, schema: `{"fields": {"item": "enum(axe)", "level": "int"}}`, text: "item,level\nAXE,2.0\n", want: "{'name':'up/axe/2','fields':{'item':'AXE','level':2}}"},
		{name: "parts in a document", opts: both, file: "a.json", text: `[{"item": "axe", "level": 2}]`, want: "{'name':'up/axe/2','fields':{'item':'axe','level':2}}"},
		{name: "a blank part", opts: both, text: "item,level,x\naxe,,1\n", errors: list{`cell B2: the key "level" is blank`}},
		{name: "no such part", opts: both, text: "item,levle\naxe,1\n", errors: list{`there is no key field "level" among "item", "levle" (did you mean "levle"?)`}},
		{name: "first of", opts: either, file: "a.json", text: `[{"abstract": "tool", "n": 1}, {"id": "saw"}]`, want: "{'name':'tool','template':true,'fields':{'n':1}}\n{'name':'saw'}"},
		{name: "first of, in a table", opts: either, text: "abstract,n\ntool,1\n", want: "{'name':'tool','template':true,'fields':{'n':1}}"},
		{name: "none of", opts: either, file: "a.yaml", text: "- abstract: a\n- n: 1\n", errors: list{`a.yaml:2: this has none of the key fields "id", "abstract"`}},
		{name: "single", opts: opts{Kind: "rules", Transpose: true}, schema: single, text: "name,Realm\ncap,60\n", want: "{'name':'rules','kind':'rules','fields':{'cap':60,'name':'Realm'}}"},
		{name: "single in rows", opts: opts{Kind: "rules", Continues: list{"gifts"}}, schema: single, text: "cap,gifts\n60,a\n,b\n", want: "{'name':'rules','kind':'rules','fields':{'cap':60,'gifts':['a','b']}}"},
		{name: "single document", opts: opts{Kind: "rules", Prefix: "x/"}, schema: single, file: "a.yaml", text: "cap: 60\n", want: "{'name':'x/rules','kind':'rules','fields':{'cap':60}}"},
		{name: "single with a key", opts: opts{Kind: "rules"}, schema: single, text: "key,cap\nmain,60\n", want: "{'name':'main','kind':'rules','fields':{'cap':60}}"},
		{name: "a comment as the key", opts: opts{Key: "#name"}, text: "Might\t#Name\n4\tClub\nMight\t#Name\n", want: "{'name':'Club','fields':{'Might':4}}", warnings: list{"a.csv:3: skipped the row, which repeats the column names"}},
		{name: "a comment that may be the key", text: "#Name\tMight\nClub\t4\n", errors: list{`The column "#Name" counts as a comment, unless --key names it`}},
		{name: "names down the side", text: "hp,3\nid,ann\n", errors: list{"If the names run down the first column, give --transpose"}},
		{name: "rows that go on", text: "key,hp,drop\nrat,3,a\n,,b\n", errors: list{"cell A3: the key \"key\" is blank: every item needs a name. If the row adds to a list of the one above, name that with --continues"}},
		{name: "single under a heading", opts: opts{Kind: "rules", Transpose: true, Ignore: list{"key"}}, schema: single, text: "key,value\ncap,60\n", want: "{'name':'rules','kind':'rules','fields':{'cap':60}}"},
		{name: "a repeated header with no key", opts: opts{Keyless: true}, text: "a,b\n1,2\na,b\n", warnings: list{"a.csv:3: skipped the row, which repeats"}},
		{name: "reserved", schema: reserved, text: "key,Tags\na,x\n", want: "{'name':'a','tags':['x']}",
			warnings: list{`cell B1: "Tags" is taken as the item's tags, and not as the field that the schema declares: to keep it a field, give it the path fields.tags with --column`}},
		{name: "reserved, kept", opts: opts{Columns: patterns(t, "Tags", "fields.tags")}, schema: reserved, text: "key,Tags\na,x\n", want: "{'name':'a','fields':{'tags':'x'}}"},
		{name: "reserved, kept in a document", opts: opts{Columns: patterns(t, "Kind", "fields.kind")}, schema: reserved, file: "a.yaml", text: "- {key: a, Kind: x}\n", want: "{'name':'a','fields':{'kind':'x'}}"},
		{name: "a path in a document", opts: opts{Columns: patterns(t, "A", "a.b")}, file: "a.yaml", text: "- {key: a, A: x}\n", errors: list{"a.yaml:1: --column gives \"A\" the path a.b, but outside a table"}},
	})
}

func TestRepeatedKeysKeepTheirRows(t *testing.T) {
	for _, c := range []struct {
		opts       opts
		text, want string
	}{
		{opts{}, "name,price\nClub,4\nPike,7\nClub,7\n", `--key-parts could name several fields that don't repeat together: "name", "price". --keyless keeps every record too, and --on-duplicate`},
		{opts{}, "name,price\nClub,4\nClub,4\n", "name them all with --key-parts. If the row adds to a list of the one above, name that with --continues. --keyless keeps every record too, and --on-duplicate"},
		{opts{KeyParts: list{"b", "c"}}, "a,b,c\n1,x,1\n1,x,2\n1,X,1\n", `a.csv:4: cell B4: duplicate key "X/1" (first at a.csv:2, as "x/1")`},
		{opts{KeyParts: list{"item", "level"}}, "item,level,cost\naxe,1,5\naxe,1,6\n", `one. The key is made of "item", "level"; if another field tells the records apart, add it to --key-parts. If`},
		{opts{Transpose: true}, "key,a,a\n", `a.csv:1: cell C1: duplicate key "a" (first at a.csv:1, cell B1)`},
	} {
		set := read(c.opts, "a.csv", c.text)
		set.Deduplicate(strhash.Hasher{}, source.ApplyOptions{})
		wantProblems(t, c.text, set.Errors, c.want)
	}
}

func TestWhereKnowsTheTypes(t *testing.T) {
	const types = `{"records": {"drop": {"st": "enum(live, draft)"}}, "fields": {"st": "enum(live, draft)", "el": "flags(fire, ice)", "n": "int",
		"at": "datetime", "lasts": "duration", "drops": "list<drop>", "odds": "map<string, int>"}}`
	const kinds = `{"kinds": {"a": {"fields": {"st": "enum(live, draft)"}}, "b": {"fields": {"st": "enum(live, cut)"}}}}`
	live, a := opts{Where: `st == "live"`}, "{'name':'a','fields':{'st':'live'}}"
	checkTables(t, []reading{
		{name: "letter case", opts: opts{Where: `st != "Draft"`}, schema: types, text: "key,st\na,live\nb,Draft\nc,draft\n", want: a},
		{name: "in a list", opts: opts{Where: `st not in ["DRAFT"]`}, schema: types, file: "a.yaml", text: "- {key: a, st: live}\n- {key: b, st: Draft}\n", want: a},
		{name: "flags", opts: opts{Where: `"ICE" not in el`}, schema: types, text: "key,st,el\na,live,\nb,live,fire|Ice\n", want: a},
		{name: "entries", opts: opts{Where: `drops.st != "Draft"`, Continues: list{"drops"}}, schema: types, text: "key,drops.st\na,live\n,DRAFT\n", want: "{'name':'a','fields':{'drops':[{'st':'live'}]}}"},
		{name: "keys of entries", opts: opts{Where: `odds.of != "x"`, Continues: list{"odds"}}, schema: types, text: "key,odds.of,odds.n\na,y,1\n,x,2\n", want: "{'name':'a','fields':{'odds':{'y':1}}}"},
		{name: "a slip in the condition", opts: opts{Where: `st != "darft"`}, schema: types, text: "key,st\na,live\n", errors: list{`a.csv: --where: "darft" is not a value of enum(live, draft); did you mean "draft"?`}},
		{name: "a slip in a cell", opts: live, schema: types, text: "key,st\na,live\nb,lvie\n", errors: list{`cell B3: "lvie" is not a value of enum(live, draft), and --where reads it (did you mean "live"?)`}},
		{name: "a slip in a document", opts: live, schema: types, file: "a.yaml", text: "- {key: a, st: live}\n- {key: b, st: lvie}\n", errors: list{`a.yaml:2: "lvie" is not a value`}},
		{name: "a slip in a number", opts: opts{Where: "n == 3"}, schema: types, text: "key,n\na,3\nb,3x\n", errors: list{`cell B3: "3x" is not a value of int`}},
		{name: "a slip in a time", opts: opts{Where: `at == "2026-01-01"`}, schema: types, text: "key,at\na,2026-01-01\nb,soon\n", errors: list{`cell B3: "soon" is not a value of datetime`}},
		{name: "text that it names", opts: opts{Where: `n != "TBD"`}, schema: types, text: "key,st,n\na,live,\nb,live,TBD\n", want: a},
		{name: "unfinished", opts: opts{Where: `st == "live" and n != 3`}, schema: types, text: "key,st,n\na,live,\nb,draft,TBD\n", want: a},
		{name: "a default of its own", opts: opts{Where: `(st ?? "none") != "none"`}, schema: types, text: "key,st\na,live\nb,\n", want: a},
		{name: "times", opts: opts{Where: `at < "2026/2/1 9:00" and lasts > "9h"`}, schema: types, text: "key,at,lasts\na,2026-02-01 8:00,10h\nb,2026-10-01,10h\nc,2026-01-01,90s\n",
			want: "{'name':'a','fields':{'at':'2026-02-01T08:00:00Z','lasts':'10h'}}"},
		{name: "each row's kind", opts: opts{Where: `st not in ["draft", "cut"]`}, schema: kinds, text: "key,kind,st\nw,a,Draft\nx,b,Cut\ny,b,live\n", want: "{'name':'y','kind':'b','fields':{'st':'live'}}"},
		{name: "another kind's field", opts: opts{Where: `st != "wip"`}, schema: `{"kinds": {"a": {"fields": {"st": "enum(burn)"}}}}`, text: "key,st\nw,wip\nx,done\n", want: "{'name':'x'}"},
		{name: "a kind in another file", opts: opts{Where: `st != "cut"`}, schema: kinds, text: "key,kind,st\nw,a,live\n", want: "{'name':'w','kind':'a','fields':{'st':'live'}}"},
		{name: "no kind's value", opts: opts{Where: `st != "ctu"`}, schema: kinds, text: "key,kind,st\nw,a,live\n", errors: list{`"ctu" is not a value`}},
		{name: "an inherited kind", opts: live, schema: `{"kinds": {"a": {"fields": {"st": "enum(live)"}}}}`, text: "key,parent,st\nw,p,lvie\n", errors: list{`cell C2: "lvie" is not a value`}},
		{name: "the source's kind", opts: opts{Where: `st != "cut"`, Kind: "a"}, schema: kinds, text: "key,st\nw,live\n", errors: list{`"cut" is not a value`}},
	})
}

func TestWhere(t *testing.T) {
	live := opts{Where: `status != "draft"`}
	flagged := opts{Where: `not fields["#skip"]`, Continues: list{"acts", "acts.steps"}}
	checkTables(t, []reading{
		{name: "rows", opts: live, text: "key,status,n\na,draft,TBD\nb,,1\nc,live,2\n,draft,#REF!\n", want: "{'name':'b','fields':{'n':1}}\n{'name':'c','fields':{'n':2,'status':'live'}}"},
		{name: "no field", opts: live, schema: `{"fields": {"n": "int"}}`, text: "key,Status,n\nc,live,2\n", want: "{'name':'c','fields':{'n':2}}"},
		{name: "as declared", opts: opts{Where: `r == "rare" and lasts == "1h30m"`}, schema: `{"fields": {"r": "enum(rare)", "lasts": "duration"}}`,
			text: "key,r,lasts\na,RARE,1:30:00\nb,rare,1:00:00\n", want: "{'name':'a','fields':{'lasts':'1:30:00','r':'RARE'}}"},
		{name: "parts and paths", opts: opts{Where: `"dev" not in tags and cost.gold > 1 and kind == "k"`, Kind: "k"}, text: "key,tags,cost.gold\na,x|dev,2\nb,x,2\nc,x,1\n",
			want: "{'name':'b','kind':'k','tags':['x'],'fields':{'cost':{'gold':2}}}"},
		{name: "documents", opts: opts{Where: `type in ["tool"]`, Key: "id"}, file: "a.json", text: `[{"type": "note", "id": [1]}, {"type": "tool", "id": "saw"}]`, want: "{'name':'saw','fields':{'type':'tool'}}"},
		{name: "native", opts: opts{Where: "n > 1"}, file: "a.yaml", text: "a: {fields: {n: 1}}\nb: {fields: {n: 2}}\n", want: "{'name':'b','fields':{'n':2}}"},
		{name: "entries", opts: flagged, text: "key,acts.id,acts.steps,#skip\na,1,x,0\n,,y,1\n,2,z,TRUE\n,,w,\n,3,v,false\nb,1,x,1\n,2,y,\nc,1,x,1\nc,2,y,\n",
			want: "{'name':'a','fields':{'acts':[{'id':1,'steps':['x']},{'id':3,'steps':['v']}]}}\n{'name':'c','fields':{'acts':[{'id':2,'steps':['y']}]}}"},
		{name: "a record's later rows", opts: opts{Where: `status == "live"`, Continues: list{"d"}}, text: "key,status,d\na,live,1\n,,2\nb,draft,3\nb,,4\n,,5\n", want: "{'name':'a','fields':{'d':[1,2],'status':'live'}}"},
		{name: "commented out", opts: opts{Continues: list{"d"}}, text: "key,d\na,1\n#,2\n,3\n#b,4\n,5\n", want: "{'name':'a','fields':{'d':[1,3]}}",
			warnings: list{"a.csv:6: skipped the row, which goes on from one that is commented out", "a.csv:3:", "a.csv:5:"}},
		{name: "a fault", opts: opts{Where: "n > 1"}, text: "key,n\na,x\nb,#REF!\n", errors: list{"a.csv:2: --where cannot be worked out for this record: can't compare", "cell B3: the cell holds the error #REF!"}},
		{name: "misspelt", opts: live, text: "key,staus\na,draft\n", errors: list{`--where reads the field "status", which no record has: if it is text, put it in quotes (did you mean "staus"?)`}},
		{name: "no expression", opts: opts{Where: "n = 1"}, text: "key,n\na,1\n", errors: list{`--where: at character 3: "=" does not compare`}},
	})
}
