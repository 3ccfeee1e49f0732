package source_test

import (
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/author/source"
)

type (
	opts = source.Options
	list = []string
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "id,price,note\nsword,120,sharp\nkey,5,opens\n"
	const want = "{'name':'sword','fields':{'note':'sharp','price':120}}\n{'name':'key','fields':{'note':'opens','price':5}}"
	utf16 := "\xFF\xFE"
	for _, c := range clean {
		utf16 += string(c) + "\x00"
	}
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, text := range map[string]string{
		"clean":             clean,
		"byte order mark":   "\uFEFF" + replace("id", `"id"`),
		"UTF-16":            utf16,
		"semicolons":        replace(",", ";"),
		"tabs":              replace(",", "\t"),
		"CRLF":              replace("\n", "\r\n"),
		"CR":                replace("\n", "\r"),
		"title":             "Shop items\n\n" + clean,
		"padded title":      "Shop items,,\nName,Spring sale,\n,,\n" + clean,
		"group names":       ",Numbers,Words\n" + clean,
		"empty rows":        replace("\n", "\n\n,,\n  \n"),
		"spaces":            replace(",", " , ", "sword", " sword"),
		"spare column":      replace("\n", ",\n"),
		"comments":          "# made by hand, with care\n" + replace("sharp\n", "sharp\n## old,1,x\n// later\n#axe,1,off\n"),
		"separator line":    "sep=;\n" + replace(",", ";"),
		"totals":            clean + "Total,125,\n",
		"repeated header":   replace("sharp\n", "sharp\nid,price,note\n"),
		"full-width digits": replace("120", "１２０"),
		"key in capitals":   replace("id", "ID"),
	} {
		if set := read(opts{}, "a.CSV", text); show(set) != want || len(set.Errors) > 0 {
			t.Errorf("%s: got\n%s\n%v", name, show(set), set.Errors)
		}
	}
}

func TestNumbers(t *testing.T) {
	const unclear = "?"
	for _, c := range []struct{ separator, decimal, cells, want string }{
		{";", "", "0,75|2", "0.75 2.0"},
		{";", "", "0,75|1,250|1.234,5", "0.75 1.25 1234.5"},
		{";", "", "3.5|1.250", "3.5 1.25"},
		{";", "", "1,250|2", unclear},
		{";", "", "1.250|2", unclear},
		{";", "", "3.5|1,250", unclear},
		{";", ",", "1.250|2", "1250 2"},
		{",", "", "1,250|2", unclear},
		{",", "", "0,75|2", unclear},
		{",", ".", "1,250|2", "1250 2"},
		{",", ",", "1,250|2", "1.25 2.0"},
		{",", ",", "3.5|2", unclear},
		{",", "", "1.250|1,234.5|1e3|.5", "1.25 1234.5 1000.0 0.5"},
		{",", "", "\u22125|+5|1\u00a0200", "-5 5 1200"},
		{",", "", "007|008", "'007' '008'"},
		{",", "", "18446744073709551615|-1", "18446744073709551615 -1"},
		{",", "", "18446744073709551616|NaN|0x1F", "'18446744073709551616' 'NaN' '0x1F'"},
		{",", "", "9007199254740993|0.5", unclear},
		{",", "", "10.200.100.250", "'10.200.100.250'"},
		{",", "", "TRUE|false", "true false"},
	} {
		text := "key" + c.separator + "n\n"
		for i, cell := range strings.Split(c.cells, "|") {
			text += string(rune('a'+i)) + c.separator + `"` + cell + "\"\n"
		}
		set := read(opts{Decimal: c.decimal}, "a.csv", text)
		var values []string
		for line := range strings.SplitSeq(show(set), "\n") {
			_, v, _ := strings.Cut(line, "'n':")
			values = append(values, strings.TrimSuffix(v, "}}"))
		}
		got := strings.Join(values, " ")
		if len(set.Errors) == 1 && strings.HasPrefix(set.Errors[0].Cell, "B") {
			got = unclear
		}
		if got != c.want {
			t.Errorf("%+v: got %s, %v", c, got, set.Errors)
		}
	}
}

func TestColumns(t *testing.T) {
	checkReadings(t, []reading{{
		name: "one type for a column", file: "a.csv", text: "key,n\na,1\nb,2\nc,abc",
		want:     "{'name':'a','fields':{'n':'1'}}\n{'name':'b','fields':{'n':'2'}}\n{'name':'c','fields':{'n':'abc'}}",
		warnings: list{`a.csv:4: cell B4: c: n: "abc" is not a number, so the whole column is text`},
	}, {
		name: "a word for no value", file: "a.csv", text: "key,n\na,1\nb,2\nc,n/a", warnings: list{`cell B4: c: n: "n/a" is not a number, so the whole column is text: give --null "n/a"`},
	}, {
		name: "parts", file: "a.csv", text: "Key,Kind,Parent,Template,Tags,label.en,LABEL.JA,name\na,k,p,true,\"x, y\",A,剣,n\nb,,,,,,,",
		opts: opts{Kind: "other", Prefix: "i_"},
		want: "{'name':'i_a','kind':'k','parent':'i_p','template':true,'tags':['x','y'],'labels':{'en':'A','ja':'剣'},'fields':{'name':'n'}}\n{'name':'i_b','kind':'other'}",
	}, {
		name: "named parts", file: "a.csv", text: "code,title,type,base,abstract,slot,skip,template\na,A,k,p,x,hand|two,1,fire",
		opts: opts{Key: "CODE", Label: "title", Lang: "de", KindField: "type", Parent: "base", TemplateField: "abstract", Tags: list{"slot", "type"}, Ignore: list{"skip"}},
		want: "{'name':'a','kind':'k','parent':'p','template':true,'tags':['hand','two','k'],'labels':{'de':'A'},'fields':{'template':'fire'}}",
	}, {
		name: "paths", file: "a.csv", text: "key,cost.gold,cost.gem,r[1].n,r[0].n,No.,fields.kind,#note\na,1,,2,3,4,k,x",
		want: "{'name':'a','fields':{'No.':4,'cost':{'gold':1},'kind':'k','r':[{'n':3},{'n':2}]}}",
	}, {
		name: "types in the header", file: "a.csv", text: "key,s:string,f:float,l[],i:int[],j:json,d[],d[],z\na,12,1,x|2,1;02,\"{\"\"a\"\":1.0}\",1,2;3,5",
		opts: opts{Types: map[string]string{"Z": "string"}},
		want: "{'name':'a','fields':{'d':[1,2,3],'f':1.0,'i':[1,2],'j':{'a':1.0},'l':['x','2'],'s':'12','z':'5'}}",
	}, {
		name: "cells that miss their type", file: "a.csv", text: "key,i:int,j:json\na,1.5,{\nb,#DIV/0!,",
		errors: list{`cell B2: a: i: expected a whole number, not "1.5"`, "cell C2: a: j: the JSON in this cell", "cell B3: b: i: the cell holds the error #DIV/0!"},
	}, {
		name: "null text", file: "a.csv", text: "key,n\na,-\nb,2\nc,#N/A", opts: opts{Null: list{"-", "#N/A"}},
		want: "{'name':'a'}\n{'name':'b','fields':{'n':2}}\n{'name':'c'}",
	}, {
		name: "repeated columns", file: "a.csv", text: "key,price,price,a,a.b\nx,1,2,3,4",
		errors: list{`cell C1: the column "price" clashes with "price" in cell B1`, `cell E1: the column "a.b" clashes with "a" in cell D1`},
	}, {
		name: "a stray separator", file: "a.csv", text: "key,label,n,\na,Red, ripe,5\nb,B",
		errors: list{`a.csv:2: cell D2: a: "5" lies past the last column`}, warnings: list{"a.csv:3: the row has 2 cells"},
	}, {
		name: "no key", file: "a.csv", text: "item,price\nkey,5", errors: list{`a.csv:1: no field is called key`},
	}, {
		name: "misspelt key", file: "a.csv", text: "item,price\na,5", opts: opts{Key: "itme"}, errors: list{`did you mean "item"`},
	}, {
		name: "wrong encoding", file: "a.csv", text: "key,label\nsword,\xCC\xFA\xBD\xA3", errors: list{"a.csv:2: the bytes CC FA BD A3 are not UTF-8: save the file as UTF-8, or name its encoding with --encoding"},
	}, {
		name: "named encoding", file: "a.csv", text: "key,label\nsword,\xCC\xFA\xBD\xA3", opts: opts{Encoding: "gbk"}, want: "{'name':'sword','labels':{'en':'铁剑'}}",
	}, {
		name: "needless encoding", file: "a.csv", text: "key\népée", opts: opts{Encoding: "latin1"}, warnings: list{"looks like UTF-8"},
	}, {
		name: "dates", file: "a.csv", text: "key,a,b\nx,31/01/2024,2024-01-31", warnings: list{"cell B2: x: a: dates such as"},
	}, {
		name: "units and keywords", file: "a.csv", text: "key,a,b,B\nx,12 kg,rare\ny,3 kg,Rare.,\nz,,rare,",
		warnings: list{`cell D1: the field "B" is spelt "b"`, "the row has 3 cells", `cell B2: x: a: values such as "12 kg"`, `cell C3: y: b: "Rare." is spelt "rare"`},
	}, {
		name: "tags in brackets and columns", file: "a.csv", text: "key,tags,tags,Tags[1],l\na,\"[\"\"p\"\",\"\"q,r\"\"]\",s|t,\"['u', v]\",[1]",
		want: "{'name':'a','tags':['p','q,r','s','t','u','v'],'fields':{'l':'[1]'}}", warnings: list{`head the column "l:json"`},
	}, {
		name: "only a header", file: "a.csv", text: "key,a", warnings: list{"a.csv: has no records"},
	}, {
		name: "a row of types", file: "a.csv", text: "ID,n\nint32,string\n编号,名\n1,2", errors: list{"a.csv:2: this row holds types"},
	}, {
		name: "unmarked header rows", file: "a.csv", text: "x,y,z\nID,n,l,l\nint32,string,[]int32,[]int32\n\n编号,名\n1,2,3,4", opts: opts{HeaderStart: 2, HeaderRows: 4},
		want: "{'name':'1','fields':{'l':[3,4],'n':'2'}}",
	}, {
		name: "marked header rows", file: "a.csv", text: "##var,id,pos,,s,\n##var,,x,y,,\n##type,int,,,string,\n##,编号\ntest,1,2,3,4,a note\n##,2",
		want: "{'name':'1','tags':['test'],'fields':{'pos':{'x':2,'y':3},'s':'4'}}",
	}, {
		name: "Unreal", file: "a.csv",
		text: `---,Stats,Drops,Title,Remark` + "\n" + `a,"(A=1,B=""x, \""y\"""",C=(X=0.500000),D=,E=True)","((Id=Tex'/G/a.a'),(Id=""2""))","NSLOCTEXT(""s"", ""k"", ""Axe"")",(old) thing`,
		opts: opts{Label: "Title"},
		want: `{'name':'a','labels':{'en':'Axe'},'fields':{'Drops':[{'Id':'Tex'/G/a.a''},{'Id':'2'}],'Remark':'(old) thing','Stats':{'A':1,'B':'x, \'y\'','C':{'X':0.5},'E':true}}}`,
	}})
}

func TestCellsTakeTheirDeclaredTypes(t *testing.T) {
	const declared = `{"records": {"part": {"item": "string", "count": "int32"}}, "kinds": {"gear": {"fields": {
		"id": "int32 id", "sku": "string", "n": "int32", "f": "float64", "ok": "bool", "to": "ref", "e": "enum(a, b)",
		"l": "list<int32>", "p": "part", "ps": "list<part>", "m": "map<float64>"}}}}`
	for _, c := range [][3]string{
		{"SKU", "1.10", "'sku':'1.10'"},
		{"n", "007", "'n':7"},
		{"n", "12.0", "'n':12"},
		{"n", "0x1F", "'n':31"},
		{"n", "abc", "'n':'abc'"},
		{"f", "2", "'f':2.0"},
		{"f", "7%", "'f':0.07"},
		{"ok", "Yes", "'ok':true"},
		{"to", "12", "'to':12"},
		{"to", "012", "'to':'012'"},
		{"to", "true", "'to':'true'"},
		{"l", "4", "'l':[4]"},
		{"l", "4; 5;", "'l':[4,5]"},
		{"l", "[4, 5]", "'l':[4,5]"},
		{"l", "(4,5)", "'l':[4,5]"},
		{"l.0", "4", "'l':[4]"},
		{"P.Count", "3", "'p':{'count':3}"},
		{"p", "007,3", "'p':{'count':3,'item':'007'}"},
		{"p", "count=3", "'p':{'count':3}"},
		{"ps", "a,1;b,2", "'ps':[{'count':1,'item':'a'},{'count':2,'item':'b'}]"},
		{"ps", "a:1, b:2", "'ps':[{'count':1,'item':'a'},{'count':2,'item':'b'}]"},
		{"ps", "a,1", "'ps':[{'count':1,'item':'a'}]"},
		{"ps", "((Item=1,Count=2))", "'ps':[{'count':2,'item':'1'}]"},
		{"m", "fire:1|ice=0.5", "'m':{'fire':1.0,'ice':0.5}"},
		{"m", `((""fire"", 1))`, "'m':{'fire':1.0}"},
	} {
		set := read(opts{Schema: mustSchema(t, declared), Kind: "Gear"}, "a.csv", "ID,"+c[0]+"\n5,\""+c[1]+`"`)
		got := strings.NewReplacer("'id':5,", "", ",'id':5", "").Replace(show(set))
		if want := "{'name':'5','kind':'gear','fields':{" + c[2] + "}}"; got != want || got == show(set) || len(set.Errors) > 0 {
			t.Errorf("%s %s: got %s, %v; want %s and the id", c[0], c[1], show(set), set.Errors, want)
		}
	}
	checkReadings(t, []reading{{
		name: "kind from the parent", file: "a.csv", text: "key,parent,SKU\na,base,12", schema: declared,
		want: "{'name':'a','parent':'base','fields':{'sku':'12'}}",
	}, {
		name: "list separator", file: "a.csv", text: "key,l,tags\na,1/2,x;y/z", schema: declared, opts: opts{Kind: "gear", ListSeparator: "/"},
		want: "{'name':'a','kind':'gear','tags':['x;y','z'],'fields':{'l':[1,2]}}",
	}, {
		name: "one field in two spellings", file: "a.csv", text: "key,n,N\na,1,2", schema: declared, opts: opts{Kind: "gear"},
		errors: list{"cell C2: a: n: another column gives this field too"},
	}})
}

func TestCellPlaces(t *testing.T) {
	set := read(opts{}, "a.csv", "note,key,cost.gold,l[0],l[1],l[2],parent,label.de\n\"two\nlines\",a,1,2,3,4,,\nx,b,,,5,6,,")
	b := set.Records[1]
	for path, want := range map[string]string{"cost.gold": "C3", "Cost": "C3", "l[0]": "E3", "l[1]": "F3", "note.x": "A3", "absent": ""} {
		if at := b.PlaceOf(path); at.Cell != want || at.Line != 4 {
			t.Errorf("%s is at %+v, want %s on line 4", path, at, want)
		}
	}
	if got := b.PlaceOfPart("parent").Cell + b.PlaceOfPart("labels.de").Cell; got != "G3H3" || set.Records[0].EndLine() != 3 {
		t.Errorf("parts are at %s, and the first record ends on line %d", got, set.Records[0].EndLine())
	}
}

func TestKeylessNamesFollowContent(t *testing.T) {
	a := read(opts{Keyless: true}, "dir/loot.csv", "item,n\nx,1\ny,2\nx,1").Records
	b := read(opts{Keyless: true}, "loot.csv", "n,item\n3,z\n2,y").Records
	if a[1].Name != b[1].Name || a[2].Name != a[0].Name+"_2" || a[0].Name == a[1].Name || !strings.HasPrefix(a[0].Name, "loot_") {
		t.Errorf("names: %s %s %s, %s", a[0].Name, a[1].Name, a[2].Name, b[1].Name)
	}
}
