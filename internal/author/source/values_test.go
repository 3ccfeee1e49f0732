package source_test

import (
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

const typesSchema = `{
	"enums": {"element": {"fire": {"value": 1, "also": ["火"]}, "ice": 2, "wind": 4}},
	"records": {"point": {"x": "int", "y": "int"}, "box": {"at": "point", "size": "int"}, "sale": {"name": "string", "until": "datetime"}, "loop": {"next": "loop", "n": "int"}},
	"unions": {"effect": {
		"heal": {"$also": ["cure"], "amount": "int"}, "stun": {}, "say": {"amount": "string", "loud": "bool"},
		"buff": {"stat": "string", "lasts": "duration"}, "blast": {"at": "point", "hits": "list<int>"}}},
	"fields": {"e": "effect", "es": "list<effect>", "f": "flags<element>", "el": "element", "m": "map<int32, int>", "mp": "map<int32, point>",
		"lore": "text", "p": "point", "ps": "list<point>", "b": "box", "sales": "list<sale>", "loop": "loop", "pack": {"names": "list<string>", "size": "int"}, "s": "string", "ss": "list<string>",
		"day": "date", "days": "list<date>", "at": "datetime", "lasts": "duration"}}`

// conformed returns the fields of each record as a commit would store them, or else each problem with its cell.
func conformed(t *testing.T, o opts, file, text string) string {
	t.Helper()
	o.Schema = mustSchema(t, typesSchema)
	set := read(o, file, text)
	var lines []string
	for _, p := range set.Errors {
		lines = append(lines, p.Cell+" "+p.Path+": "+p.Message)
	}
	for _, rec := range set.Records[:len(set.Records)*(1-min(len(lines), 1))] {
		fields, problems := o.Schema.Kind("").Conform(rec.Fields(), schema.ConformOptions{})
		for _, p := range problems {
			lines = append(lines, rec.PlaceOf(p.Path).Cell+" "+p.String())
		}
		if problems == nil {
			lines = append(lines, strings.ReplaceAll(value.JSON(fields), `"`, ""))
		}
	}
	return strings.Join(lines, " ")
}

// checkValues takes a table with ¦ between its cells and without its key column, and the start of what it must give.
func checkValues(t *testing.T, o opts, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		var rows []string
		for i, row := range strings.Split(c[0], "\n") {
			key := string(rune('a' + i))
			if i == 0 {
				key = "key"
			}
			mark, cells, marked := strings.Cut(row, "»")
			if marked && i > 0 && mark != "" {
				key = ""
			}
			if row = key + "¦" + row; marked {
				row = mark + "¦" + key + "¦" + cells
			}
			rows = append(rows, `"`+strings.NewReplacer(`"`, `""`, "¦", `","`).Replace(row)+`"`)
		}
		if got := conformed(t, o, "a.csv", strings.Join(rows, "\n")); !strings.HasPrefix(got, c[1]) || c[1][0] == '{' && got != c[1] {
			t.Errorf("%q\ngave %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestUnionsInTables(t *testing.T) {
	const heal = "{e:{amount:5,type:heal}}"
	checkValues(t, opts{}, [][2]string{
		{"e\nheal,5", heal},
		{"e\nCure:5", heal},
		{"e\nmagic.heal|5", heal},
		{"e\namount=5,type=heal", heal},
		{"e\n" + `{"$type": "heal", "amount": 5}`, heal},
		{"e\n(type=heal,amount=5)", heal},
		{"e\nstun", "{e:{type:stun}}"},
		{"e\nbuff,might,1:30:00", "{e:{lasts:1h30m,stat:might,type:buff}}"},
		{"e\nblast,1:2,3|4", "{e:{at:{x:1,y:2},hits:[3,4],type:blast}}"},
		{"e\nblast,1,2,3,4", "{e:{at:{x:1,y:2},hits:[3,4],type:blast}}"},
		{"es\nheal,5;stun;say,5", "{es:[{amount:5,type:heal},{type:stun},{amount:5,type:say}]}"},
		{"es\nheal:5,stun", "{es:[{amount:5,type:heal},{type:stun}]}"},
		{"es\nheal,5,stun,heal,6", "{es:[{amount:5,type:heal},{type:stun},{amount:6,type:heal}]}"},
		{"es\nbuff,might,1:30:00", "{es:[{lasts:1h30m,stat:might,type:buff}]}"},
		{"e.amount¦e.Type\n007¦heal\n007¦say\n¦", "{e:{amount:7,type:heal}} {e:{amount:007,type:say}} {}"},
		{"e.type¦e.1¦e.2\nheal¦5¦\nblast¦1,2¦3,4\nsay¦Hi, you¦", heal + " {e:{at:{x:1,y:2},hits:[3,4],type:blast}} {e:{amount:Hi, you,type:say}}"},
		{"e[0]¦e[1]\nheal¦5", heal},
		{"e.$type¦e.$value\nheal¦5\nbuff¦might,2d", heal + " {e:{lasts:48h,stat:might,type:buff}}"},
		{"##var»[e¦¦e]\n»heal¦5¦\n»heal,5¦¦", heal + " " + heal},
		{"##var»[es¦¦¦es]\n»heal¦5¦¦stun", "{es:[{amount:5,type:heal},{type:stun}]}"},
		{"e\nhael,5", `B2 e.type: expected heal, stun, say, buff or blast, not the text "hael"; did you mean "heal"?`},
		{"e\nbuff,amount=5", "B2 e.amount: buff has no such field"},
		{"e\nbuff,loud:true", "B2 e.loud: buff has no such field"},
		{"e\nheal,5,stat=x", "B2 e.stat: heal has no such field"},
		{"e\ntype=heal,amount=5,stat=x", "B2 e.stat: heal has no such field"},
		{"e\nbuff,stta=x,lasts=1s", "B2 e.stta: "},
		{"es\nstun;buff,amount=5", "B2 es[1].amount: buff has no such field"},
		{"e.$type¦e.$value\nbuff¦amount=5", "C2 e.amount: buff has no such field"},
		{"p\nx=1,y=2,z=3", "B2 p.z: "},
		{"e\nsay,a=b\nsay,amount=stat=b", "{e:{amount:a=b,type:say}} {e:{amount:stat=b,type:say}}"},
		{"e\n,5", "B2 e.type: a value is required"},
		{"e\nheal,5,6", `B2 e: this has 3 values, but heal takes only 2: remove "6"`},
		{"e.type¦e.amount¦e.stat\nheal¦5¦might", "D2 e.stat: heal has no such field"},
		{"e.type¦e.1¦e.2\nbuff¦might¦soon", `D2 e.lasts: the text "soon" is not a length of time`},
		{"e.type¦e.1¦e.2\nheal¦5¦6", "D2 e: this has 2 values, but heal takes only 1"},
		{"e.type¦e.1\n¦5", "B2 e: the case is blank"},
	})
	checkValues(t, opts{Columns: patterns(t, "Type", "e.type", "Field{n}", "e.$value")}, [][2]string{{"Type¦Field1¦Field2\nheal¦5¦", heal}})
}

func TestRunsOfValues(t *testing.T) {
	const two = "{ps:[{x:1,y:2},{x:3,y:4}]}"
	checkValues(t, opts{}, [][2]string{
		{"b\n1,2,3", "{b:{at:{x:1,y:2},size:3}}"},
		{"b\n1,2;3", "{b:{at:{x:1,y:2},size:3}}"},
		{"##var»[b¦¦b]\n»1¦2¦3", "{b:{at:{x:1,y:2},size:3}}"},
		{"##var»[b¦¦b]\n»1¦2¦", "D2 b: the values run out in the middle of box"},
		{"pack\na,b,},3", "{pack:{names:[a,b],size:3}}"},
		{"pack\na,b,3", "B2 pack: the values run out"},
		{"ps\n1,2,3,4", two},
		{"ps#sep=_\n1_2_3_4", two},
		{"ps#sep=_/\n1_2/3_4", two},
		{"ps#sep=/\n1,2/3,4", two},
		{"ss#sep=;\na,b;c\nd,e", "{ss:[a,b,c]} {ss:[d,e]}"},
		{"m\n1,2,03,4\n1:2|3:4", "{m:{1:2,3:4}} {m:{1:2,3:4}}"},
		{"mp\n7,1,2,8,3,4", "{mp:{7:{x:1,y:2},8:{x:3,y:4}}}"},
		{"m.1¦m.2\n5¦", "{m:{1:5}}"},
		{"ps.x¦ps.y\n1¦2\n¦", "{ps:[{x:1,y:2}]} {}"},
		{"sales\nspring,2026-03-01 10:30", "{sales:[{name:spring,until:2026-03-01T10:30:00Z}]}"},
		{"##var»[ps¦¦¦¦ps]\n»1¦2¦¦3¦4\n»1,2¦¦3,4¦¦", two + " " + two},
		{"##var»ps\n##type»list,(point#sep=_)\n»1_2;3_4", two},
		{"##var»[m¦¦¦m]\n»1¦2¦3¦4\n»1:2¦3:4¦¦", "{m:{1:2,3:4}} {m:{1:2,3:4}}"},
		{"##var»p\n»{},1,2\n»point,1,2\n»{1, 2}\n»{y=2,x=1}", strings.TrimSpace(strings.Repeat("{p:{x:1,y:2}} ", 4))},
		{"##var»p¦¦\n##var»$type¦x¦y\n»point¦1¦2\n»null¦¦", "{p:{x:1,y:2}} {}"},
		{"##var»s#default=none¦el#default=火\n»¦\n»\"\"¦4", "{el:fire,s:none} {el:wind,s:}"},
		{"ps\n1,2,3", "B2 ps[1]: the values run out in the middle of point"},
		{"m\n1,2,3", `B2 m: expected a pair such as fire:10, not "3"`},
		{"m\n1,2,1,3", "B2 m.1: this is given twice"},
		{"b\n1,2,3,4", `B2 b: this has 4 values, but box takes only 3: remove "4"`},
		{"p\n{", "B2 p: the JSON in this cell is not valid"},
		{"loop\n1,2,3", "B2 loop.next"},
		{"##var»[ps¦¦¦ps]\n»1¦2¦3¦x", "F2 ps[1].y: expected a whole number"},
	})
	checkTables(t, []reading{{
		name: "separators with no schema", text: "##var,id,grid,x#sep=;,n#default=1.5\n##type,string,\"(list#sep=;),((list#sep=|),int)\"\n,chart,1|2;3|4,\"a,b;c\",\n,dot,5,,2",
		want: "{'name':'chart','fields':{'grid':[[1,2],[3,4]],'n':1.5,'x':['a,b','c']}}\n{'name':'dot','fields':{'grid':[[5]],'n':2.0}}",
	}})
}

func TestFlagsAndText(t *testing.T) {
	const both = "{f:[fire,ice]}"
	checkValues(t, opts{Lang: "de"}, [][2]string{
		{"f\nice|火\n3\n2,1", both + " " + both + " " + both},
		{"f.ice¦f.fire¦f.wind\nx¦1¦FALSE\n0¦¦\n¦¦", both + " {f:[]} {}"},
		{"f.ice¦f.fire\nx¦perhaps", "C2 f: expected true, 1 or x"},
		{"f.ice¦f.frie\nx¦x", `C2 f[1]: expected fire, ice or wind, not the text "frie"`},
		{"lore\nAlt, rostig: 5\n{name} fällt\n" + `{"en": "Old"}`, "{lore:{de:Alt, rostig: 5}} {lore:{de:{name} fällt}} {lore:{en:Old}}"},
		{"lore.en¦lore.ja\n1¦古", "{lore:{en:1,ja:古}}"},
	})
}

func TestDates(t *testing.T) {
	for _, spelling := range []string{"2024-01-31", "2024/1/31", "31/01/2024", "1/31/2024", "31.01.2024", "31. 1. 2024", "31 Jan 2024", "31-JAN-2024", "January 31st, 2024", "Wed, 31 Jan 2024", "20240131"} {
		checkValues(t, opts{}, [][2]string{{"day¦at\n" + spelling + "¦" + spelling + " 6:30 PM", "{at:2024-01-31T18:30:00Z,day:2024-01-31}"}})
	}
	checkValues(t, opts{}, [][2]string{
		{"day\n01/02/2024\n13/02/2024", "{day:2024-02-01} {day:2024-02-13}"},
		{"day\n01/02/2024\n02/13/2024", "{day:2024-01-02} {day:2024-02-13}"},
		{"days\n01/02/2024|13/02/2024\n" + `["03/04/2024"]`, "{days:[2024-02-01,2024-02-13]} {days:[2024-04-03]}"},
		{"day\n2/2/2024", "{day:2024-02-02}"},
		{"day¦at\n01/02/2024¦13/02/2024", `B2 day: "01/02/2024" may be 01 February or January 02: write the year first, or give --date-order`},
		{"day\n13/02/2024\n02/13/2024\n01/02/2024", `B4 day: "01/02/2024" may be`},
		{"day\n30/02/2024", `B2 day: "30/02/2024" is not a date: February 2024 has no day 30`},
		{"day\n31/01/24", `B2 day: "31/01/24" does not show which number is the year`},
		{"day\n45322", "B2 day: 45322 is not a date, but may be a spreadsheet's number for 2024-01-31"},
		{"at\n1706659200", "B2 at: 1706659200 is not a date, but may be the Unix time of 2024-01-31T00:00:00Z"},
	})
	checkValues(t, opts{DateOrder: source.DayFirst}, [][2]string{
		{"day\n01/02/24\n1-Feb-99", "{day:2024-02-01} {day:1999-02-01}"},
		{"day\n02/13/2024", `B2 day: "02/13/2024" is not a date in the order dmy, which --date-order declares`},
	})
	checkValues(t, opts{DateOrder: source.MonthFirst}, [][2]string{{"day\n01/02/2024", "{day:2024-01-02}"}})
	checkValues(t, opts{DateOrder: source.YearFirst}, [][2]string{{"day\n24/01/02", "{day:2024-01-02}"}})
}

func TestDatesFollowAChangeInAnotherRow(t *testing.T) {
	o := &opts{Schema: mustSchema(t, typesSchema)}
	before := source.Parse(o, source.NewContent("a.csv", []byte("key,day\na,01/02/2024\nb,01/02/2024\nc,13/02/2024\n")), nil)
	var set source.Set
	set.Add(o, source.Parse(o, source.NewContent("a.csv", []byte("key,day\na,01/02/2024\nb,01/02/2024\nc,02/13/2024\n")), before))
	if got := show(&set); strings.Count(got, "2024-01-02") != 2 {
		t.Errorf("got %s", got)
	}
}

func TestNewTypesInDocuments(t *testing.T) {
	const text = `
- {key: a, e: {type: say, amount: 5}, f: {ice: true, fire: false}, lore: Old, day: 01/02/2024, m: {1: "2"}, el: 4}
- {key: b, e: "heal,5", es: [stun, {$type: cure, amount: "1"}], f: ice|fire, lore: {ja: 古}, day: 13/02/2024, lasts: "1:30:00"}`
	const want = "{day:2024-02-01,e:{amount:5,type:say},el:wind,f:[ice],lore:{en:Old},m:{1:2}} " +
		"{day:2024-02-13,e:{amount:5,type:heal},es:[{type:stun},{amount:1,type:heal}],f:[fire,ice],lasts:1h30m,lore:{ja:古}}"
	if got := conformed(t, opts{}, "a.yaml", text); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func FuzzTypedCells(f *testing.F) {
	f.Add("key,e,es,b,m,mp,loop,pack,days\na,heal:5,\"stun,heal,1\",\"1,2,3\",1:2,\"1,2,3\",1,\"a,},1\",1/2/2024|13 Jan 24")
	f.Add("##var,key,[es,,es],*ps#sep=_,e,,f,,[b,,b],s#default=x\n##+,,,,,,$type,$value,fire,ice\n##type,,,,,\"(list#sep=;),point#sep=_\"\n,a,heal,,1,1_2,blast,\"{1,2}\",x,0,{},1,2")
	f.Add("##column#var,##type\nkey,,a\np,,\"point,1,2\"\ne.1,,stun\nlore,,{}")
	s := mustSchema(f, typesSchema)
	f.Fuzz(func(t *testing.T, text string) {
		for _, rec := range read(opts{Schema: s, Null: list{"-"}}, "a.csv", text).Records {
			_, problems := s.Kind("").Conform(rec.Fields(), schema.ConformOptions{})
			for _, p := range problems {
				if rec.PlaceOf(p.Path).Line < 1 {
					t.Errorf("%v has no place", p)
				}
			}
		}
	})
}
