package source_test

import (
	"bytes"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
)

const gear = `{"records": {"drop": {"item": "string", "count": "int32"}}, "fields": {
	"price": "int32", "weight": "float64", "wait": "duration", "codes": "list<string>", "sizes": "list<int32>",
	"damage": {"amount": "int32"}, "drops": "list<drop> by(item)", "resist": "map<int32>"}}`

func pattern(t *testing.T, heading, path string) source.ColumnPattern {
	t.Helper()
	p, err := source.NewColumnPattern(heading, path)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestChangesInTables(t *testing.T) {
	merging := source.Options{Merge: true} // so that there is something to change
	checkReadings(t, []reading{
		{name: "beside a plain value, and blank", file: "a.csv", text: "name,price,price:multiply,Price : Add,damage.amount:multiply\na,10,0.7,+5,2\nb,,,,\nc,,,-1,", schema: gear,
			want: "{'name':'a','fields':{'price':10},'$multiply':{'damage':{'amount':2},'price':0.7},'$add':{'price':5}}\n{'name':'b'}\n{'name':'c','$add':{'price':-1}}"},
		{name: "by the field's type", file: "a.csv", text: "name,wait:add,wait:multiply,codes:append,sizes:remove,resist:remove,drops:remove\na,30s,2,1|007,3,fire|ice,ore", schema: gear,
			want: "{'name':'a','$multiply':{'wait':2},'$add':{'wait':'30s'},'$remove':{'drops':['ore'],'resist':['fire','ice'],'sizes':[3]},'$append':{'codes':['1','007']}}"},
		{name: "entries by key", file: "a.csv", text: "name,drops.ore.count:add,drops.item:append,drops.count:append\na,1,gem,2", schema: gear,
			want: "{'name':'a','$add':{'drops':{'ore':{'count':1}}},'$append':{'drops':[{'count':2,'item':'gem'}]}}"},
		{name: "continued", file: "a.csv", text: "name,drops.item:append,drops.count:append\na,gem,2\n,ore,3", schema: gear, opts: source.Options{Continues: []string{"drops"}},
			want: "{'name':'a','$append':{'drops':[{'count':2,'item':'gem'},{'count':3,'item':'ore'}]}}"},
		{name: "decimal commas and percent", file: "a.csv", text: "name;price:multiply\na;0,9\nb;87,5 %\nc;110%", opts: merging,
			want: "{'name':'a','$multiply':{'price':0.9}}\n{'name':'b','$multiply':{'price':0.875}}\n{'name':'c','$multiply':{'price':1.1}}"},
		{name: "what may mean two things", file: "a.csv", text: "name,price:multiply,price:add\na,-10%,\nb,,10%\nc,\"1,250\",", opts: merging,
			errors: []string{`cell B2: a: multiply.price: "-10%" is not a factor`, `cell C3: b: add.price: "10%" may be a share`, `cell B4: c: multiply.price: "1,250" may mean`}},
		{name: "a row of types", file: "a.csv", text: "name,price:multiply,codes:append\nstring,int,string\na,0.5,12", opts: source.Options{HeaderRows: 2, Merge: true},
			want: "{'name':'a','$multiply':{'price':0.5},'$append':{'codes':['12']}}"},
		{name: "transposed", file: "a.csv", text: "name,a\nprice:add,3", opts: source.Options{Transpose: true, Merge: true}, want: "{'name':'a','$add':{'price':3}}"},
		{name: "patterns", file: "a.csv", text: "name,Discount,Cost:add\na,0.5,1", opts: source.Options{Columns: []source.ColumnPattern{pattern(t, "Discount", "price:multiply"), pattern(t, "Cost", "price")}},
			want: "{'name':'a','$multiply':{'price':0.5},'$add':{'price':1}}"},
		{name: "tags", file: "a.csv", text: "name,tags:append,flags:append,flags:remove\na,sale|2026,new,old", opts: source.Options{Tags: []string{"flags"}},
			want: "{'name':'a','$remove':{'tags':['old']},'$append':{'tags':['sale','2026','new']}}"},
		{name: "ignored", file: "a.csv", text: "name,cost:add,price:add\na,1,2", opts: source.Options{Ignore: []string{"cost"}, SkipUnfit: true, Merge: true}, want: "{'name':'a','$add':{'price':2},'$on_unfit':'skip'}"},
		{name: "a field that is called so", file: "a.csv", text: "name,On:Remove,hooks[0].on:add,price:add\na,boom,bang,1",
			schema: `{"fields": {"on:remove": "string", "hooks": [{"on:add": "string"}], "price": "int"}}`,
			want:   "{'name':'a','fields':{'hooks':[{'on:add':'bang'}],'on:remove':'boom'},'$add':{'price':1}}"},
		{name: "nothing to change", file: "a.csv", text: "name,on:remove,cost.gold,cost.gems:add\na,boom,1,2",
			want: "{'name':'a','fields':{'cost':{'gold':1}},'$add':{'cost':{'gems':2}},'$remove':{'on':['boom']}}", warnings: []string{`head the column fields["on:remove"]`}},
		{name: "twice", file: "a.csv", text: "name,price:add,price:add\na,1,2", opts: merging, errors: []string{"clashes with"}},
		{name: "by position", file: "a.csv", text: "name,drops[0].count:add\na,1", opts: merging, errors: []string{"by its position"}},
		{name: "misspelt in a layer", file: "a.csv", text: "name,price:mutliply,flags:extend\na,1,x", opts: source.Options{Layer: "sale"},
			errors: []string{`did you mean "price:multiply"?`, `did you mean "flags:append"?`}},
		{name: "fields under reserved keys", file: "a.csv", text: "name,$on_unfit,$layers:json\na,x,3", errors: []string{"heading with fields.$on_unfit", "heading with fields.$layers"}},
		{name: "those headed as fields", file: "a.csv", text: "name,fields.$on_unfit,fields.$layers:json\na,x,3", want: "{'name':'a','fields':{'$layers':3,'$on_unfit':'x'}}"},
		{name: "misspelt elsewhere", file: "a.csv", text: "name,price:mutliply,$add,\"fields[\"\"x:add\"\"]\"\na,1,2,3",
			want: "{'name':'a','fields':{'$add':2,'price:mutliply':1,'x:add':3}}", warnings: []string{`did you mean "price:multiply"?`, `"$add" is no relative change`}},
	})
}

func TestChangesInDocuments(t *testing.T) {
	const want = "{'name':'a','parent':['b','c'],'$multiply':{'damage':{'amount':0.5}},'$append':{'codes':['1']}}"
	other := source.Options{Changes: map[string]string{"multiply": "proportional", "append": "extend"}}
	checkReadings(t, []reading{
		{name: "native", file: "a.json", text: `[{"name": "a", "parent": ["b", "c"], "$multiply": {"damage": {"amount": 0.5}}, "$append": {"codes": [1]}}]`, schema: gear, want: want},
		{name: "by name", file: "a.yaml", text: "a:\n  parent: [b, c]\n  $multiply: {damage: {amount: 50%}}\n  $append: {codes: [1]}", schema: gear, want: want},
		{name: "nothing but changes", file: "a.yaml", text: "a:\n  $add: {price: 1}\nb:\n  $add: {price: 2}", want: "{'name':'a','$add':{'price':1}}\n{'name':'b','$add':{'price':2}}"},
		{name: "other keys", file: "a.toml", text: "[[item]]\nid = 'a'\nparent = ['b', 'c']\nproportional.damage.amount = 0.5\n'$append'.codes = [1]", schema: gear, opts: other, want: want},
		{name: "XML", file: "a.xml", schema: gear, opts: other, want: want, text: `<items><item id="a"><parent>b</parent><parent>c</parent>
			<proportional><damage amount="0.5"/></proportional><extend><codes>1</codes></extend></item></items>`},
		{name: "tags", file: "a.yaml", text: "- {id: a, $remove: {flags: old}}", opts: source.Options{Tags: []string{"flags"}}, want: "{'name':'a','$remove':{'tags':'old'}}"},
		{name: "among the fields", file: "a.json", text: `[{"name": "a", "fields": {"$add": 1}}]`, want: "{'name':'a','fields':{'$add':1}}"},
		{name: "no map", file: "a.yaml", text: "- {name: a, $multiply: 2}", errors: []string{`expected "$multiply" to be a map`}},
		{name: "misspelt", file: "a.yaml", text: "- name: a\n  $multipy: {price: 2}", errors: []string{`a.yaml:2: "$multipy" is no relative change`}},
		{name: "as a column", file: "a.yaml", text: "- {name: a, 'price:add': 2}", opts: source.Options{Layer: "sale"}, errors: []string{`did you mean "$add"?`}},
		{name: "a misspelt setting", file: "a.yaml", text: "- {id: a, proportinal: {price: 2}}", opts: other, warnings: []string{`did you mean "proportinal"?`}},
	})
}

func TestOperandsHavePlaces(t *testing.T) {
	opts := source.Options{Tags: []string{"flags"}}
	for file, c := range map[string]struct {
		text  string
		wants []string
	}{
		"a.csv":  {"name,price,price:multiply,damage.amount:multiply,flags:append\na,1,2,3,x", []string{"a.csv:2B2", "a.csv:2C2", "a.csv:2D2", "a.csv:2E2"}},
		"a.yaml": {"- id: a\n  price: 1\n  $multiply:\n    price: 2\n    damage:\n      amount: 3\n  $append:\n    flags: x", []string{"a.yaml:2", "a.yaml:4", "a.yaml:6", "a.yaml:8"}},
	} {
		content := source.NewContent(file, []byte(c.text))
		parsed := source.Parse(&opts, content, nil)
		var saved bytes.Buffer
		if err := parsed.Save(&saved); err != nil {
			t.Fatal(err)
		}
		restored, _ := source.Restore(&opts, content, saved.String())
		var fresh, again source.Set
		fresh.Add(&opts, parsed)
		if again.Add(&opts, restored); show(&again) != show(&fresh) {
			t.Errorf("%s came back as %s", file, show(&again))
		}
		for i, path := range []string{"price", "$multiply.price", "$multiply.damage.amount", "$append.tags"} {
			for _, set := range []*source.Set{&fresh, &again} {
				if at := set.Records[0].PlaceOf(path); at.String()+at.Cell != c.wants[i] {
					t.Errorf("%s is at %s %s, want %s", path, at, at.Cell, c.wants[i])
				}
			}
		}
	}
}

func TestChangesTellKeylessRowsApart(t *testing.T) {
	set := read(source.Options{Keyless: true}, "a.csv", "parent,price:add\np,1\np,2")
	swapped := read(source.Options{Keyless: true}, "a.csv", "parent,price:add\np,2\np,1")
	if set.Records[0].Name != swapped.Records[1].Name {
		t.Errorf("%s\nand\n%s", show(set), show(swapped))
	}
}

// imported applies a file to a registry, and returns one item's definition.
func imported(t *testing.T, r *itemreg.Registry, opts source.Options, apply source.ApplyOptions, text, name string) string {
	t.Helper()
	err := r.Update(func(tx *itemreg.Tx) error {
		_, err := read(opts, "a.csv", text).Apply(tx, apply)
		return err
	})
	it, ok := r.Snapshot().Lookup(name)
	if err != nil || !ok {
		t.Fatalf("%q is missing: %v", name, err)
	}
	def, _ := it.Definition().MarshalJSON()
	return string(def)
}

func TestSeveralParentsInACell(t *testing.T) {
	const table = "name,parent\na,\nb,\n\"a, b\",\nboth,a|b\none,\"a, b\"\nlisted,\"[b, a]\""
	for name, want := range map[string]string{
		"x/both": `{"name":"x/both","parent":["x/a","x/b"]}`, "x/one": `{"name":"x/one","parent":"x/a, b"}`, "x/listed": `{"name":"x/listed","parent":["x/b","x/a"]}`,
	} {
		r, _ := itemreg.New()
		if got := imported(t, r, source.Options{Prefix: "x/"}, source.ApplyOptions{}, table, name); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestMergeKeepsChangesParentsAndLayers(t *testing.T) {
	r, err := itemreg.New(itemreg.Definition{Name: "a"}, itemreg.Definition{Name: "b"}, itemreg.Definition{
		Name: "c", Parent: "a", MoreParents: []string{"b"}, SkipUnfit: true,
		Relative: map[string]map[string]any{"add": {"price": 1, "weight": 1}, "multiply": {"price": 2}},
		Layers:   []itemreg.Layer{{Name: "sale", Tags: []string{"cheap"}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	const want = `{"name":"c","parent":["a","b"],"fields":{"size":3},"$multiply":{"price":2},"$add":{"price":5,"weight":1},"$on_unfit":"skip","$layers":[{"name":"sale","tags":["cheap"]}]}`
	if got := imported(t, r, source.Options{Merge: true}, source.ApplyOptions{Merge: true}, "name,size,price:add\nc,3,5", "c"); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
