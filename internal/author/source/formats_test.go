package source_test

import (
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/testkit/xlsxtest"
)

const clubAndPike = "{'name':'club','fields':{'price':4}}\n{'name':'pike','fields':{'price':7}}"

func TestTOMLSources(t *testing.T) {
	const groups = "[a.club]\nprice = 4\n[a.pike]\nprice = 7\n[b.x]\n[c.y]\n[d.z]"
	checkReadings(t, []reading{
		{name: "tables in a table", file: "a.toml", text: "version = 1\n[item.club]\nprice = 4\n[item.pike]\nprice = 7", want: clubAndPike},
		{name: "tables", file: "a.toml", text: "[club]\nprice = 4\n[pike]\nprice = 7", want: clubAndPike},
		{name: "list of tables", file: "-", text: "[[item]]\nkey = 'club'\nprice = 4\n[[item]]\nkey = 'pike'\nprice = 7", want: clubAndPike},
		{name: "one record", file: "a.toml", text: "key = 'club'\n[cost]\ngold = 1", want: "{'name':'club','fields':{'cost':{'gold':1}}}"},
		{name: "several groups", file: "a.toml", text: groups, errors: list{`give --at one of "a", "b", "c", "d"`}},
		{name: "one of the groups", file: "a.toml", text: groups, opts: opts{At: "a"}, want: clubAndPike},
		{name: "blank key", file: "a.toml", text: "[[i]]\nkey = 'a'\n\n[[i]]\nn = 1", errors: list{`a.toml:4: the key "key" is blank`}},
	})
}

func TestXMLSources(t *testing.T) {
	const groups = `<db><weapons><w id="club" price="4"/></weapons>` + "\n" + `<armor id="pike" price="7"/></db>`
	const drops = `<items><item id="a"><drops><entry n="1"/></drops><use n="2"/></item></items>`
	checkReadings(t, []reading{
		{name: "attributes", file: "-", text: `<items><item id="1" name="club"/><item id="2" name="pike"/></items>`,
			want: "{'name':'club','fields':{'id':1}}\n{'name':'pike','fields':{'id':2}}"},
		{name: "elements", file: "a.xml", text: `<a v="1"><b><i><key>club</key><price>4</price><note/></i><i key="pike" price="7"/></b></a>`, want: clubAndPike},
		{name: "one in a named list", file: "a.xml", text: `<items name="base"><item id="a"/></items>`, want: "{'name':'a'}"},
		{name: "one record", file: "a.xml", text: `<item id="a"><cost id="gold"/></item>`, want: "{'name':'a','fields':{'cost':{'id':'gold'}}}"},
		{name: "perhaps one record", file: "a.xml", text: `<shop id="s"><ware id="a"/><ware id="b"/></shop>`, warnings: list{`give --at "ware"`}},
		{name: "named by their tags", file: "a.xml", text: `<items><club price="4"/><pike price="7"/></items>`, want: clubAndPike},
		{name: "several groups", file: "a.xml", text: groups, errors: list{`one of "weapons.w", "armor"`}},
		{name: "all groups", file: "a.xml", text: groups, opts: opts{At: "."}, want: clubAndPike},
		{name: "path from the root", file: "a.xml", text: groups, opts: opts{At: "/db/weapons/w"}, want: "{'name':'club','fields':{'price':4}}"},
		{name: "path through lists", file: "a.xml", text: `<a><g id="1"><i id="club" price="4"/></g><g/><g id="2"><i id="pike" price="7"/></g></a>`, opts: opts{At: "g.i"}, want: clubAndPike},
		{name: "no key", file: "a.xml", text: `<a><i n="1"/><i n="2"/></a>`, errors: list{"no field is called key"}},
		{name: "lists in every record", file: "a.xml",
			text: `<a><i id="a"><n>1</n><n>2</n><tags><tag>x</tag></tags><in><e>3</e></in></i><i id="b"><n>3</n><in><e>4</e><e>5</e></in></i></a>`,
			want: "{'name':'a','tags':['x'],'fields':{'in':[3],'n':[1,2]}}\n{'name':'b','fields':{'in':[4,5],'n':[3]}}"},
		{name: "declared lists", file: "a.xml", text: drops, schema: `{"fields": {"drops": [{"n": "string"}], "use": [{"n": "int32"}]}}`,
			want: "{'name':'a','fields':{'drops':[{'n':'1'}],'use':[{'n':2}]}}"},
		{name: "one type for a field", file: "a.xml", text: `<a><i id="a" sku="007" w="1" ok="true" n="1"/><i id="b" sku="08" w="2.5" ok="false" n="x" template="true"/></a>`,
			want:     "{'name':'a','fields':{'n':'1','ok':true,'sku':'007','w':1.0}}\n{'name':'b','template':true,'fields':{'n':'x','ok':false,'sku':'08','w':2.5}}",
			warnings: list{`n: "x" is not a number`}},
		{name: "decimal commas", file: "a.xml", text: `<i id="a" w="3,5"/>`, warnings: list{"--decimal"}},
		{name: "declared marks", file: "a.xml", text: `<i id="a" w="3,5" n="-"/>`, opts: opts{Decimal: ",", Null: list{"-"}}, want: "{'name':'a','fields':{'w':3.5}}"},
		{name: "declared encoding", file: "a.xml", text: "<?xml version='1.0' encoding='ISO-8859-1'?><i id='\xe9p\xe9e'/>", want: "{'name':'épée'}"},
	})
}

func TestLanguagesInXML(t *testing.T) {
	const lore = `{"fields": {"lore": "text", "lines": "list<text>", "note": "string"}}`
	const both = "{'name':'a','labels':{'de':'Axt','en':'Axe'}}"
	item := func(inside string) string { return `<items><item key="a">` + inside + `</item></items>` }
	checkReadings(t, []reading{
		{name: "one", file: "a.xml", text: item(`<label xml:lang="de">Axt</label><lore xml:lang="de">1</lore><note xml:lang="de">N</note>`), schema: lore,
			want: "{'name':'a','labels':{'de':'Axt'},'fields':{'lore':{'de':'1'},'note':'N'}}"},
		{name: "several", file: "a.xml", text: item(`<label xml:lang="de">Axt</label><label>Axe</label><label xml:lang="fr"/>`), want: both},
		{name: "in a list", file: "a.xml", text: item(`<labels><label xml:lang="de">Axt</label><label>Axe</label></labels>`), want: both},
		{name: "a plain attribute", file: "a.xml", text: item(`<label lang="de">Axt</label><label lang="en" value="Axe"/>`), want: both},
		{name: "named by their tags", file: "a.xml", text: item(`<label xml:lang="fr"><de>Axt</de><en>Axe</en></label>`), want: both},
		{name: "from around", file: "a.xml", schema: lore,
			text: `<items xml:lang="de"><item key="a" label="Axt"><lines>Alt</lines><lines>Neu</lines></item><item key="b" xml:lang="fr" note="N"><lore>Vieux</lore></item></items>`,
			want: "{'name':'a','labels':{'de':'Axt'},'fields':{'lines':[{'de':'Alt'},{'de':'Neu'}]}}\n{'name':'b','fields':{'lore':{'fr':'Vieux'},'note':'N'}}"},
		{name: "no schema", file: "a.xml", text: `<l xml:lang="de"><i key="a" n="1"><lore xml:lang="fr">Vieux</lore><tags><tag xml:lang="en">x</tag></tags></i><i key="b"><lore>Alt</lore></i></l>`,
			want: "{'name':'a','tags':['x'],'fields':{'lore':{'fr':'Vieux'},'n':1}}\n{'name':'b','fields':{'lore':{'de':'Alt'}}}"},
		{name: "declared by language", file: "a.xml", text: item(`<r xml:lang="en">Old</r><m xml:lang="de">Alt</m>`),
			schema: `{"fields": {"r": {"de": "string", "en": "string"}, "m": "map<string>"}}`, want: "{'name':'a','fields':{'m':{'de':'Alt'},'r':{'en':'Old'}}}"},
		{name: "twice", file: "a.xml", text: item(`<label xml:lang="de">Axt</label><label xml:lang="de">Beil</label>`), errors: list{"the label in de is given twice"}},
		{name: "another attribute", file: "a.xml", text: item(`<label xml:lang="de" by="me">Axt</label>`), errors: list{`a.xml:1: <label> is a text, which has no place for "by"`}},
	})
}

func TestLinesInTOMLAndXML(t *testing.T) {
	for file, text := range map[string]string{
		"a.toml": "[i.a]\n[i.b]\nparent = 'a'\nrecipe = [\n{item = 'x'},\n\n{item = 'y'}]",
		"a.xml":  "<l><i id='a'/>\n<i id='b'\nparent='a'>\n<recipe>\n<e item='x'/>\n<e>\n<item>y</item></e></recipe></i></l>",
	} {
		b := read(opts{}, file, text).Records[1]
		if got := [...]int{b.Place().Line, b.PlaceOfPart("parent").Line, b.PlaceOf("recipe[0].item").Line, b.PlaceOf("recipe[1].item").Line}; got != [...]int{2, 3, 5, 7} {
			t.Errorf("%s: lines = %v", file, got)
		}
	}
}

func TestOtherToolsDocuments(t *testing.T) {
	const lines = `{"id":"club","price":4},{"id":"pike","price":7}`
	const castle = `{"sheets":[{"name":"gear@sub","columns":[],"lines":[]},{"name":"gear","columns":[{"name":"id"}],"lines":[` + lines + `]}],"customTypes":[TYPES]}`
	checkReadings(t, []reading{
		{name: "gaps", file: "a.json", text: "[null," + lines + ",null]", want: clubAndPike},
		{name: "gaps in the only list", file: "a.json", text: `{"items":[null,` + lines + "]}", want: clubAndPike},
		{name: "sheets", file: "a.cdb", text: strings.Replace(castle, "TYPES", `{"name":"T"}`, 1), errors: list{`give --at one of "sheets.gear.lines"`}},
		{name: "only sheets", file: "a.cdb", text: strings.Replace(castle, "TYPES", "", 1), warnings: list{`give --at one of "sheets.gear.lines"`}},
		{name: "sheet by name", file: "a.cdb", text: strings.Replace(castle, "TYPES", "", 1), opts: opts{At: "sheets.gear.lines"}, want: clubAndPike},
	})
}

func TestUnrealDialect(t *testing.T) {
	const table = "Name,Title,Cost,Tags\n" + `Sword,"NSLOCTEXT(""DT"", ""k"", ""Iron Sword"")","(Gold=5,Gems=1)","(GameplayTags=((TagName=""Item.Weapon"")))"`
	const texts = `[{"Name":"Sword","Title":"NSLOCTEXT(\"DT\", \"k\", \"Iron Sword\")","Cost":"(Gold=5,Gems=1)","Tags":"(TagName=\"Item.Weapon\")"}]`
	const maps = `[{"Name":"Sword","Title":"INVTEXT(\"Iron Sword\")","Cost":{"Gold":5,"Gems":1},"Tags":{"GameplayTags":[{"TagName":"Item.Weapon"}],"ParentTags":[{"TagName":"Item"}]}}]`
	const want = "{'name':'Sword','tags':['Item.Weapon'],'labels':{'en':'Iron Sword'},'fields':{'Cost':{'Gems':1,'Gold':5}}}"
	unreal := opts{Dialect: "unreal", Label: "Title"}
	checkReadings(t, []reading{
		{name: "table", file: "a.csv", text: table, opts: unreal, want: want},
		{name: "texts", file: "a.json", text: texts, opts: unreal, want: want},
		{name: "maps", file: "a.json", text: maps, opts: unreal, want: want},
		{name: "no tags", file: "a.csv", text: "Name,Tags\na,(GameplayTags=)\nb,\"(TagName=\"\"None\"\")\"", opts: opts{Dialect: "unreal"}, want: "{'name':'a'}\n{'name':'b'}"},
		{name: "undeclared table", file: "a.csv", text: table, warnings: list{"a.csv:2: this looks like a table of Unreal's"}},
		{name: "undeclared texts", file: "a.json", text: texts, warnings: list{"--dialect unreal"}},
		{name: "undeclared struct", file: "a.csv", text: "Name,Cost\na,\"(Gold=5,Gems=1)\"", warnings: list{"--dialect unreal"}},
		{name: "mere brackets", file: "a.json", text: `[{"key":"a","note":"(old)"}]`, opts: opts{Dialect: "unreal"}, want: "{'name':'a','fields':{'note':'(old)'}}"},
	})
}

func TestBackslashesInCSV(t *testing.T) {
	refused := list{`a.csv:2: cell B2: this cell has a backslash before a quote`}
	checkReadings(t, []reading{
		{name: "before a comma", file: "a.csv", text: "key,label,note\n" + `a,"The \"Old\", Worn One"`, errors: refused},
		{name: "inside", file: "a.csv", text: "key,label,note\n" + `a,"The \"Old\" One",x` + "\n", errors: refused},
		{name: "only one", file: "a.csv", text: "key,label,note\n" + `a,"Size 5\", long"` + "\n", errors: refused},
		{name: "at the end", file: "a.csv", text: "key,label,note\n" + `a,"5\"","x"` + "\nb,c,d\n", errors: refused},
		{name: "folders", file: "a.csv", text: "key,p,q\n" + `a,"C:\x\",",y"` + "\n" + `b,"D:\",5` + "\n" + `c,e,6"`,
			want: `{'name':'a','fields':{'p':'C:\\x\\','q':',y'}}` + "\n" + `{'name':'b','fields':{'p':'D:\\','q':'5'}}` + "\n" + `{'name':'c','fields':{'p':'e','q':'6\''}}`},
		{name: "escapes inside a right cell", file: "a.csv", text: "key,p\n" + `a,"say \""hi\"""`, want: `{'name':'a','fields':{'p':'say \\\'hi\\\''}}`},
	})
}

func TestTextThatYAMLTakesForSyntax(t *testing.T) {
	label := func(text string) string { return "- key: a\n  label: " + text }
	checkReadings(t, []reading{
		{name: "colour code", file: "a.yml", text: label("&2Jade Sword"), warnings: list{`a.yml:2: YAML takes "&2Jade" for an anchor`}},
		{name: "in a list", file: "a.yml", text: "- key: a\n  lore:\n  - &7Épée fine", warnings: list{`a.yml:3: YAML takes "&7Épée" for an anchor`}},
		{name: "number sign", file: "a.yml", text: label("Ticket #2"), warnings: list{`a.yml:2: YAML takes #2 for a comment`}},
		{name: "bare tag", file: "a.yml", text: label("! Danger"), warnings: list{"a.yml:2: YAML takes the !"}},
		{name: "stars", file: "a.yml", text: label("*Star* Wand"), errors: list{"put quotes around it"}},
		{name: "brackets", file: "a.yml", text: label("[Rare] Wand"), errors: list{"meaning to the ["}},
		{name: "meant so", file: "a.yml", text: "- &unused {key: a, n: &n 1, s: '&2x #3'} # 4\n- key: b # note\n  n: *n"},
		{name: "other anchors", file: "a.yml", text: "- {key: club, price: &剣.値 4}\n- {key: b, price: *剣.値, s: \"x &剣.値 *é Q_0_\"}",
			want: "{'name':'club','fields':{'price':4}}\n{'name':'b','fields':{'price':4,'s':'x &剣.値 *é Q_0_'}}"},
		{name: "directives", file: "-", text: "%YAML 1.2\n---\n{key: club, price: 4}\n...\n%YAML 1.2\n---\n{key: pike, price: 7}", want: clubAndPike},
	})
}

func TestErrorsByTheirShape(t *testing.T) {
	for _, text := range []string{"#BUSY!", "#FIELD!", "#N/B", "#WAARDE!", "#ÜBERLAUF!", "#NAAM?", "#DEEL/0!", "#Δ/Υ", "#GETTING_DATA", "#####"} {
		wantProblems(t, text, read(opts{}, "a.csv", "key,label\na,"+text).Warnings, "a.csv:2: cell B2: a: \""+text+`" looks like a spreadsheet's error`)
		wantProblems(t, text, read(opts{}, "a.csv", "key,label:string\na,"+text).Warnings)
	}
	for _, text := range []string{"#FFAA00", "#1!", "#rare", "#EPIC", "#1/2"} {
		wantProblems(t, text, read(opts{}, "a.csv", "key,label\na,"+text).Warnings)
	}
}

func TestWhatWorkbooksHide(t *testing.T) {
	changed := func(rows string, pairs ...string) string {
		data := xlsxtest.Book(nil, sheet{Name: "S", Rows: rows})
		for i := 0; i < len(pairs); i += 2 {
			data = xlsxtest.Replace(data, pairs[i], pairs[i+1])
		}
		return string(data)
	}
	const formulas = "key|sell\na| ><f>B2/2</f><v>0</v>\nb| ><f>B3/2</f><v>0</v>"
	stale := list{"a.xlsx:S!B2: the saved result of this formula may be out of date, since the workbook asks to be recalculated (the first of 2)"}
	either := func(choice, fallback string) string {
		return `<mc:AlternateContent><mc:Choice Requires="x">` + choice + `</mc:Choice><mc:Fallback>` + fallback + `</mc:Fallback></mc:AlternateContent>`
	}
	checkReadings(t, []reading{
		{name: "long number", file: "a.xlsx", text: changed("key|a|b|c|d\nx|76561197960287900|7.65611979602879E+19|1000000000000000|76561197960287931"),
			warnings: list{`S!B2: x: a: "76561197960287900" is how a spreadsheet shortens`, "S!C2"}},
		{name: "long key", file: "a.xlsx", text: changed("key\n76561197960287900"), errors: list{"S!A2"}},
		{name: "to be recalculated", file: "a.xlsx", text: changed(formulas, "</sheets>", `</sheets><calcPr fullCalcOnLoad="1"/>`), warnings: stale,
			want: "{'name':'a','fields':{'sell':0}}\n{'name':'b','fields':{'sell':0}}"},
		{name: "calculated by hand", file: "a.xlsx", text: changed(formulas, "</sheets>", `</sheets><calcPr calcMode="manual" calcOnSave="0"/>`), warnings: stale},
		{name: "sheet to be recalculated", file: "a.xlsx", text: changed(formulas, "</sheetData>", `</sheetData><sheetCalcPr fullCalcOnLoad="true"/>`), warnings: stale},
		{name: "nothing to recalculate", file: "a.xlsx", text: string(xlsxtest.Uncalculated(sheet{Name: "S", Rows: "key|n\na|0"}))},
		{name: "alternate styles", file: "a.xlsx", want: "{'name':'a','fields':{'added':'2024-01-31','price':120}}",
			text: changed(`key|price|added`+"\n"+`a| s="2"><v>120</v>| s="3"><v>45322</v>`, `<xf numFmtId="165"/>`, either(`<xf/>`, `<xf/>`))},
		{name: "alternate text", file: "a.xlsx", want: "{'name':'a'}", text: changed("key\na", "<t>a</t>", either("<t>b</t>", "<t>a</t>"))},
		{name: "macro module", file: "a.xlsx", want: "{'name':'a'}", text: changed("key\na", "</sheets>", `<sheet name="Module1" state="veryHidden" r:id=""/></sheets>`)},
		{name: "pictures", file: "a.xlsx", want: "{'name':'a'}", warnings: list{"S!B2: the cell holds a picture, and counts as blank (the first of 3)"},
			text: changed("key|p|q|r\n" + `a| t="e" vm="1"><v>#VALUE!</v>| t="e" vm="2"><f>_xlfn.IMAGE("u")</f><v>#VALUE!</v>| t="str"><f>_xlfn.DISPIMG("ID",1)</f><v>=DISPIMG("ID",1)</v>`)},
		{name: "rich error", file: "a.xlsx", text: changed("key|p\n" + `a| t="e" vm="1"><f>A1:A9</f><v>#VALUE!</v>`), errors: list{"mend its formula"}},
	})
	for format, want := range map[string]string{"34": "12:00:00", "56": "12:00:00", "75": "12:00:00", "80": "12:00:00", "55": "2024-01-31", "71": "2024-01-31", "81": "2024-01-31"} {
		number := map[string]string{"12:00:00": "0.5", "2024-01-31": "45322"}[want]
		set := read(opts{}, "a.xlsx", changed("key|v\na| s=\"1\"><v>"+number+"</v>", `<xf numFmtId="165"/>`, `<xf numFmtId="`+format+`"/>`))
		if got := set.Records[0].Fields()["v"]; got != want {
			t.Errorf("format %s gives %v, want %s", format, got, want)
		}
	}
}
