package merge_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/itemreg/itemreg/internal/author/merge"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/schema"
)

// lines turns "a/b" into two lines.
func lines(text string) string {
	if text == "" || strings.ContainsAny(text, "\r\n") {
		return text
	}
	return strings.ReplaceAll(text, "/", "\n") + "\n"
}

func mergeText(t *testing.T, base, ours, theirs string, opts merge.Options) *merge.Result {
	t.Helper()
	opts.File = "t.csv"
	r, err := merge.Files([]byte(lines(base)), []byte(lines(ours)), []byte(lines(theirs)), opts)
	expect.OK(t, err)
	return r
}

func reading(opts source.Options, also ...string) merge.Options {
	return merge.Options{Readings: []merge.Reading{{Options: opts, Also: also}}}
}

const (
	items = "key,price,label/axe,10,Axe/bow,20,Bow/cap,30,Cap"
	loot  = "key,gold,drops.item,drops.count/chest,5,gem,1/,,ore,2/,,rag,3/crate,7,nail,4"
)

var continued = reading(source.Options{Continues: []string{"drops"}})

func TestCSVMerges(t *testing.T) {
	testenv.Tool(t, "git")
	for name, c := range map[string]struct {
		base, ours, theirs, want string
		opts                     merge.Options
	}{
		"cells of one row": {base: items, ours: "key,price,label/axe,11,Axe/bow,20,Bow/cap,30,Cap", theirs: "key,price,label/axe,10,Hatchet/bow,20,Bow/cap,30,Cap",
			want: "key,price,label/axe,11,Hatchet/bow,20,Bow/cap,30,Cap"},
		"added and removed rows": {base: items, ours: "key,price,label/bow,20,Bow/cap,30,Cap/dart,1,Dart", theirs: "key,price,label/axe,10,Axe/awl,2,Awl/bow,20,Bow/egg,3,Egg",
			want: "key,price,label/awl,2,Awl/bow,20,Bow/dart,1,Dart/egg,3,Egg"},
		"the same change":    {base: items, ours: "key,price,label/axe,11,Axe/bow,20,Bow/dart,1,Dart", theirs: "key,price,label/dart,1,Dart/axe,11,Axe/bow,21,Bow", want: "key,price,label/axe,11,Axe/bow,21,Bow/dart,1,Dart"},
		"two new columns":    {base: "key,a/x,1/y,2", ours: "key,a,b/x,1,5/y,2,6", theirs: "key,c,a/x,7,1/y,8,2/z,9,3", want: "key,c,a,b/x,7,1,5/y,8,2,6/z,9,3,"},
		"one new column":     {base: "key,a/x,1/y,2", ours: "key,a,b/x,1,5/y,2,", theirs: "key,a,b/x,1,/y,2,6", want: "key,a,b/x,1,5/y,2,6"},
		"a removed column":   {base: items, ours: "key,price,label/axe,11,Axe/bow,20,Bow/cap,30,Cap", theirs: "key,price/axe,10/bow,20/cap,30", want: "key,price/axe,11/bow,20/cap,30"},
		"a renamed column":   {base: items, ours: "key,price,label/axe,11,Axe/bow,20,Bow/cap,30,Cap", theirs: "key,cost,label/axe,10,Axe/bow,20,Bow/cap,30,Cap", want: "key,cost,label/axe,11,Axe/bow,20,Bow/cap,30,Cap"},
		"a renamed key":      {base: items, ours: "key,price,label/axe,11,Axe/bow,20,Bow/cap,30,Cap", theirs: "key,price,label/bow,20,Bow/cap,30,Cap/hatchet,10,Axe", want: "key,price,label/bow,20,Bow/cap,30,Cap/hatchet,11,Axe"},
		"a renamed key name": {base: items, ours: "key,price,label/axe,11,Axe/bow,20,Bow/cap,30,Cap", theirs: "sku,price,label/axe,10,Axe/bow,20,Bow/cap,30,Cap", want: "sku,price,label/axe,11,Axe/bow,20,Bow/cap,30,Cap"},
		"reordered": {base: items, ours: "key,price,label/axe,11,Axe/bow,20,Bow/cap,30,Cap/dart,1,Dart", theirs: "label,key,price/Cap,cap,30/Bow,bow,20/Axe,axe,10",
			want: "label,key,price/Cap,cap,30/Bow,bow,20/Axe,axe,11/Dart,dart,1"},
		"a move each":           {base: "key,n/a,1/b,2/c,3/d,4/e,5/f,6", ours: "key,n/b,2/c,3/a,1/d,4/e,5/f,6", theirs: "key,n/a,1/b,2/c,3/f,6/d,4/e,5", want: "key,n/b,2/c,3/f,6/a,1/d,4/e,5"},
		"a new key-like column": {base: "id,n/1,5/2,6", ours: "id,n,name/1,5,a/2,6,b", theirs: "id,n/2,7/1,5", want: "id,n,name/2,7,b/1,5,a"},
		"repeated keys":         {base: "key,id,n/a,1,5/a,2,6/b,3,7", ours: "key,id,n/a,2,6/b,3,7", theirs: "key,id,n/a,1,5/a,2,9/b,3,7", want: "key,id,n/a,2,9/b,3,7"},
		"comments": {base: "# Shop, spring/key,a,b/x,1,2/# old/y,3,4", ours: "# Shop, summer/key,a,b/x,1,2/# old/y,3,4", theirs: "# Shop, spring/b,key,a/2,x,1/# older//4,y,3",
			want: "# Shop, summer/b,key,a/2,x,1/# older//4,y,3"},
		"ignored and left out": {base: "key,note,on/x,a,no/y,b,yes", ours: "key,note,on/x,c,no/y,b,yes", theirs: "key,note,on/x,a,off/y,d,yes", want: "key,note,on/x,c,off/y,d,yes",
			opts: reading(source.Options{Ignore: []string{"note"}, Where: `on == "yes"`})},
		"ours' manner": {base: items, ours: "\uFEFF\"key\";\"price\";\"label\"\r\n\"axe\";\"11\";\"Axe\"", theirs: "key,price,label/axe,10,'=Axe/bow,20,Bow/cap,30,Cap/dart,1,\"A, B\"",
			want: "\uFEFF\"key\";\"price\";\"label\"\r\n\"axe\";\"11\";\"'=Axe\"\r\n\"dart\";\"1\";\"A, B\""},
		"not theirs' manner":     {base: "sep=;/key; n/x; 1/y; 2", ours: "sep=;/key; n/x; 3/y; 2", theirs: `"key","n"/"x","1"/"y","4"`, want: "sep=;/key; n/x; 3/y; 4"},
		"saved by a spreadsheet": {base: "key,n,on/x,1.50,true/y,2.0,false", ours: "key,n,on/x,1.5,TRUE/y,2,FALSE", theirs: "key,n,on/x,1.75,false", want: "key,n,on/x,1.75,false"},
		"both added the file":    {ours: "key,n/x,1/y,2", theirs: "key,n/x,1/z,3", want: "key,n/x,1/y,2/z,3"},
		"a composite key": {base: "item,level,cost/axe,1,5/axe,2,5", ours: "item,level,cost/axe,2,5/axe,1,5", theirs: "item,level,cost/axe,1,6/axe,2,5", want: "item,level,cost/axe,2,5/axe,1,6",
			opts: reading(source.Options{KeyParts: []string{"item", "level"}})},
		"header rows":                  {base: "key,n/string,int/x,1", ours: "key,n/string,uint/x,2", theirs: "key,n,m/string,int,bool/x,1,true", want: "key,n,m/string,uint,bool/x,2,true", opts: reading(source.Options{HeaderRows: 2})},
		"transposed":                   {base: "key,x,y/a,1,2/b,3,4", ours: "key,y,x/a,2,1/b,4,3", theirs: "key,x,y,z/a,5,2,6/b,3,4,7/c,8,,9", want: "key,y,x,z/a,2,5,6/b,4,3,7/c,,8,9", opts: reading(source.Options{Transpose: true})},
		"entries stay with their item": {base: loot, ours: loot + "/sack,1,pea,9", theirs: loot + "/,,pin,8", want: loot + "/,,pin,8/sack,1,pea,9", opts: continued},
		"also without the setting":     {base: loot, ours: loot + "/sack,1,pea,9", theirs: loot + "/,,pin,8", want: loot + "/,,pin,8/sack,1,pea,9"},
		"the first entry removed": {base: loot, ours: "key,gold,drops.item,drops.count/chest,5,ore,2/,,rag,3/crate,7,nail,4", theirs: "key,gold,drops.item,drops.count/crate,7,nail,4/chest,6,gem,1/,,ore,9/,,rag,3",
			want: "key,gold,drops.item,drops.count/crate,7,nail,4/chest,6,ore,9/,,rag,3", opts: continued},
		"an entry for a renamed item": {base: "key,gold,drops/a,5,gem/a,,ore", ours: "key,gold,drops/b,5,gem/b,,ore", theirs: "key,gold,drops/a,5,gem/a,,ore/a,,rag", want: "key,gold,drops/b,5,gem/b,,ore/b,,rag", opts: continued},
		"line breaks in a cell":       {base: "key,a,b\nx,\"p\nq\",1\n", ours: "key,a,b\r\nx,\"p\r\nq\",2\r\n", theirs: "key,a,b\nx,\"p\nr\",1\n", want: "key,a,b\r\nx,\"p\nr\",2\r\n"},
		"new rows that agree":         {base: "key,de,fr/x,A,B", ours: "key,de,fr/x,A,B/y,C,", theirs: "key,de,fr/x,A,B/y,,D", want: "key,de,fr/x,A,B/y,C,D"},
		"no key":                      {base: "a,b,c/1,1,1/1,1,1/1,1,1", ours: "a,b,c/1,1,1/1,2,1/1,1,1", theirs: "a,b,c/1,1,1/1,1,3/4,1,1", want: "a,b,c/1,1,1/1,2,3/4,1,1"},
		"no header":                   {base: "0,1,2/3,4,5/6,7,8", ours: "1,0,2/3,4,5/6,7,8", theirs: "0,1,2/9,4,5/6,7,8", want: "1,0,2/9,4,5/6,7,8"},
		"no table":                    {base: "a \"b/\"c/d/e/f", ours: "A \"b/\"c/d/e/f", theirs: "a \"b/\"c/d/e/F", want: "A \"b/\"c/d/e/F"},
	} {
		t.Run(name, func(t *testing.T) {
			r := mergeText(t, c.base, c.ours, c.theirs, c.opts)
			if !r.Clean() || string(r.Data) != lines(c.want) {
				t.Errorf("got %v\n%s\nwant\n%s", r.Conflicts, r.Data, lines(c.want))
			}
		})
	}
}

func TestCSVConflicts(t *testing.T) {
	testenv.Tool(t, "git")
	ordered, err := schema.Parse([]byte(`{"kinds": {"step": {"ordered": true, "fields": {"n": "int"}}}}`))
	expect.OK(t, err)
	for name, c := range map[string]struct {
		base, ours, theirs, says string
		oursWins, theirsWins     string // by default, all of that side
		opts                     merge.Options
	}{
		"a cell": {base: items, ours: "key,price,label/axe,10,Axe/bow,21,Bow/cap,30,Hat", theirs: "key,price,label/axe,10,Axe/bow,22,Longbow/cap,30,Cap",
			says:     `t.csv:3: cell B3: bow: price: ours has "21" and theirs "22"; the base has "20"`,
			oursWins: "key,price,label/axe,10,Axe/bow,21,Longbow/cap,30,Hat", theirsWins: "key,price,label/axe,10,Axe/bow,22,Longbow/cap,30,Hat"},
		"cleared":          {base: "key,n/x,1", ours: "key,n/x,", theirs: "key,n/x,2", says: `ours has blank and theirs "2"`},
		"a removed row":    {base: "key,n/x,1/y,2", ours: "key,n/x,1", theirs: "key,n/x,1/y,3", says: `cell B3: y: n: ours has removed the row, and theirs has changed "n" from "2" to "3"`},
		"a replaced row":   {base: "key,n,m/x,1,a/y,2,b", ours: "key,n,m/x,1,a/z,2,c", theirs: "key,n,m/x,1,a/y,3,b", says: "ours has removed the row", theirsWins: "key,n,m/x,1,a/z,2,c/y,3,b"},
		"a removed column": {base: "key,n,m/x,1,2", ours: "key,n,m/x,1,3", theirs: "key,n/x,1", says: `x: m: theirs has removed the column, and ours has changed it from "2" to "3"`},
		"a column replaced by one as plain": {base: "key,sell,n/x,0,1/y,0,2/z,0,3/w,7,4", ours: "key,n,cursed/x,1,0/y,2,0/z,3,0/w,4,0", theirs: "key,sell,n/x,1,1/y,0,2/z,0,3/w,7,4",
			says: "sell: ours has removed the column", theirsWins: "key,sell,n,cursed/x,1,1,0/y,0,2,0/z,0,3,0/w,7,4,0"},
		"a new row in a removed column": {base: "key,n,m/x,1,2", ours: "key,n/x,1", theirs: "key,n,m/x,1,2/y,3,4", says: `theirs has added a row with "4" in it`, oursWins: "key,n/x,1/y,3"},
		"two new rows":                  {base: "key,n/x,1", ours: "key,n/x,1/y,2", theirs: "key,n/y,3/x,1", says: `y: n: both sides have added the row: ours has "2" and theirs "3"`, theirsWins: "key,n/x,1/y,3"},
		"two renames":                   {base: "key,n/x,1", ours: "key,n/y,1", theirs: "key,n/z,1", says: `ours has "y" and theirs "z"; the base has "x"`},
		"renamed onto a new":            {base: "key,n/x,1", ours: "key,n/y,1", theirs: "key,n/x,1/y,2", says: "both sides have added the row", theirsWins: "key,n/y,2"},
		"two translations": {base: "key,lang,text/x,de,A/x,fr,B", ours: "key,lang,text/x,it,C/x,de,A/x,fr,B", theirs: "key,lang,text/x,de,A/x,fr,B/x,it,D", says: "x/it: text: both sides have added",
			theirsWins: "key,lang,text/x,it,D/x,de,A/x,fr,B", opts: reading(source.Options{}, "lang")},
		"an entry of a removed item":     {base: loot, ours: "key,gold,drops.item,drops.count/crate,7,nail,4", theirs: strings.Replace(loot, "ore,2", "ore,9", 1), says: "cell D3: chest: drops.count: ours has removed the row", opts: continued},
		"a value beside a removed entry": {base: "key,gold,drops/a,5,gem/,,ore", ours: "key,gold,drops/a,5,gem/,6,ore", theirs: "key,gold,drops/a,5,gem", says: "theirs has removed the row", opts: continued},
		"a removed first entry": {base: "key,drops.item,drops.count/a,gem,1/,ore,1", ours: "key,drops.item,drops.count/a,ore,1", theirs: "key,drops.item,drops.count/a,gem,6/,ore,1",
			says: "ours has removed the row", opts: continued},
		"two new items of several rows": {base: "key,drops", ours: "key,drops/a,gem/,ore", theirs: "key,drops/a,rag", says: `ours as "a, gem; , ore", theirs as "a, rag"`, opts: continued},
		"an order that counts": {base: "key,n/a,1/b,2/c,3/d,4/e,5", ours: "key,n/b,2/c,3/a,1/d,4/e,5", theirs: "key,n/b,2/c,3/d,4/e,5/a,1", says: "their order counts",
			opts: reading(source.Options{Kind: "step", Schema: ordered})},
		"no key":                       {base: "a,b/1,2/1,2/7,8", ours: "a,b/1,2/1,2/7,4", theirs: "a,b/1,2/1,2/7,9", says: `ours has "4" and theirs "9"`},
		"a replaced row without a key": {base: "a,b/1,2/1,2/7,8", ours: "a,b/1,2/1,2/3,4", theirs: "a,b/1,2/1,2", says: "theirs has removed the row"},
		"a comment":                    {base: "key,n/# a/x,1", ours: "key,n/# b/x,1", theirs: "key,n/# c/x,1", says: `ours has "# b" and theirs "# c"`},
		"no table":                     {base: "\"a/b", ours: "\"a/c", theirs: "\"a/d", says: "the same lines"},
	} {
		t.Run(name, func(t *testing.T) {
			r := mergeText(t, c.base, c.ours, c.theirs, c.opts)
			if len(r.Conflicts) != 1 || !strings.Contains(r.Conflicts[0].String(), c.says) {
				t.Fatalf("got %v\n%s\nwant one conflict with %s", r.Conflicts, r.Data, c.says)
			}
			_, err := parse.ReadText("t.csv", r.Data, parse.TextOptions{})
			expect.Fails(t, err, "markers of a merge conflict")
			for side, texts := range map[merge.Side][2]string{merge.Ours: {c.oursWins, c.ours}, merge.Theirs: {c.theirsWins, c.theirs}} {
				want := texts[0]
				if want == "" {
					want = texts[1]
				}
				expect.Equal(t, pick(string(r.Data), side), lines(want))
				c.opts.Rest = side
				settled := mergeText(t, c.base, c.ours, c.theirs, c.opts)
				expect.Equal(t, []any{settled.Clean(), len(settled.Settled), string(settled.Data)}, []any{true, 1, lines(want)})
			}
		})
	}
}

// pick resolves the markers in a text for one side, as a person would.
func pick(text string, side merge.Side) (picked string) {
	var in merge.Side
	for line := range strings.Lines(text) {
		switch {
		case strings.HasPrefix(line, "<<<<<<< "):
			in = merge.Ours
		case strings.HasPrefix(line, "======="):
			in = merge.Theirs
		case strings.HasPrefix(line, ">>>>>>> "):
			in = 0
		case in == 0 || in == side:
			picked += line
		}
	}
	return picked
}

func TestChoicesSettleSingleConflicts(t *testing.T) {
	base, ours, theirs := "key,a,b/w,0,0/x,1,1/y,1,2", "key,a,b/x,2,2/y,2,2", "key,a,b/w,0,9/x,3,3/y,3,2"
	// The cells keep their names, though the first choice removes a row.
	r := mergeText(t, base, ours, theirs, merge.Options{Choices: map[string]merge.Side{"w": merge.Ours, "b3": merge.Theirs, "x": merge.Ours}})
	expect.Equal(t, pick(string(r.Data), merge.Ours), lines("key,a,b/x,3,2/y,2,2"))
	expect.Equal(t, []any{len(r.Settled), len(r.Conflicts), r.Conflicts[0].Cell}, []any{3, 1, "B4"})

	r = mergeText(t, base, ours, theirs, merge.Options{Choices: map[string]merge.Side{"x.b": merge.Ours}, Rest: merge.Theirs})
	expect.Equal(t, string(r.Data), lines("key,a,b/w,0,9/x,3,2/y,3,2"))

	_, err := merge.Files([]byte(lines(base)), []byte(lines(ours)), []byte(lines(theirs)), merge.Options{Choices: map[string]merge.Side{"C4": merge.Ours}})
	expect.Fails(t, err, `no conflict at "C4"`)
}

func TestCSVKeepsAnOldEncoding(t *testing.T) {
	gbk := func(text string) string {
		stored, err := simplifiedchinese.GBK.NewEncoder().String(lines(text))
		expect.OK(t, err)
		return stored
	}
	for _, opts := range []merge.Options{{}, reading(source.Options{Encoding: "gbk"})} {
		r := mergeText(t, gbk("key,n,名字/x,1,剑"), gbk("key,n,名字/x,2,剑"), gbk("key,n,名字/x,1,铁剑"), opts)
		expect.Equal(t, string(r.Data), gbk("key,n,名字/x,2,铁剑"))
	}
	_, err := merge.Files([]byte(gbk("key,n/x,剑")), []byte(gbk("key,n/x,剑/y,盾")), []byte("\uFEFFkey,n\nx,🗡\n"), reading(source.Options{Encoding: "gbk"}))
	expect.Fails(t, err, "save the file as UTF-8")
}

func TestTwoItemsAreNeverMixed(t *testing.T) {
	for name, c := range map[string]struct{ base, ours, theirs, says, theirsWins string }{
		"rows numbered anew": {"id,label,n/1,Axe,1/2,Bow,2/3,Cap,3", "id,label,n/1,Axe,1/2,Awl,2/3,Bow,2/4,Cap,3", "id,label,n/1,Axe,1/2,Bow,50/3,Cap,3",
			"another row in the place", "id,label,n/1,Axe,1/2,Bow,50/3,Bow,2/4,Cap,3"},
		"a key used again": {"key,n,m/a,1,10", "key,n,m/old,1,10/a,1,99", "key,n,m/a,5,10", "another row in the place", "key,n,m/old,1,10/a,5,10"},
		"one new key": {"id,label,damage,heal/1,Axe,1,", "id,label,damage,heal/1,Axe,1,/2,Bow,5,", "id,label,damage,heal/1,Axe,1,/2,Tea,,9",
			"both sides have added", "id,label,damage,heal/1,Axe,1,/2,Tea,,9"},
	} {
		t.Run(name, func(t *testing.T) {
			if r := mergeText(t, c.base, c.ours, c.theirs, merge.Options{}); r.Clean() || !strings.Contains(r.Conflicts[0].Message, c.says) {
				t.Errorf("got %v\n%s", r.Conflicts, r.Data)
			}
			expect.Equal(t, string(mergeText(t, c.base, c.ours, c.theirs, merge.Options{Rest: merge.Ours}).Data), lines(c.ours))
			expect.Equal(t, string(mergeText(t, c.base, c.ours, c.theirs, merge.Options{Rest: merge.Theirs}).Data), lines(c.theirsWins))
		})
	}
}

func TestANewColumnDoesNotFillTheRivalItem(t *testing.T) {
	r := mergeText(t, "id,label/1,Axe", "id,label/1,Axe/2,Bow", "id,label,heal/1,Axe,0/2,Tea,9", merge.Options{Rest: merge.Ours})
	expect.Equal(t, string(r.Data), lines("id,label,heal/1,Axe,0/2,Bow,"))
}

func TestDoubtfulMergesWarn(t *testing.T) {
	for _, c := range []struct{ base, ours, theirs, says string }{
		{items, strings.Replace(items, "bow", "sling", 1), strings.Replace(items, "20", "21", 1), `ours seems to have renamed "bow" to "sling", so that has the changes of theirs`},
		{items, strings.Replace(items, "bow", "sling", 1), strings.Replace(items, "30", "31", 1), ""},
		{"key,sell,n/x,,1", "key,sell,n/x,5,1", "key,cursed,n/x,,1", `theirs seems to have renamed the column "sell" to "cursed", so that has the changes of ours`},
		{"key,sell,n/x,,1", "key,sell,n/x,,2", "key,cursed,n/x,,1", ""},
		{"key,d1ID,d1Num,d2ID,d2Num/x,gem,1,ore,1", "key,d1ID,d1Num,d2ID,d2Num/x,ore,1,gem,1", "key,d1ID,d1Num,d2ID,d2Num/x,gem,5,ore,1",
			`ours seems to have moved an entry of "x" to "d1ID", and the changes of theirs to that list have stayed in their columns: check them`},
		{"key,d1ID,d1Num,d2ID,d2Num/x,gem,1,ore,1", "key,d1ID,d1Num,d2ID,d2Num/x,tin,1,ore,1", "key,d1ID,d1Num,d2ID,d2Num/x,gem,5,ore,1", ""},
		{"key,n/x,1.5/y,2", "key;n/x;1,5/y;2", "key,n/x,1.5/y,2.5", `ours writes the column "n" with decimal commas and theirs with points, so it may now have both: choose one`},
	} {
		r, says := mergeText(t, c.base, c.ours, c.theirs, merge.Options{}), ""
		for _, w := range r.Warnings {
			says += w.Message
		}
		expect.Equal(t, []any{r.Clean(), says}, []any{true, c.says})
	}
}

func TestASingleItemIsCalledByItsKind(t *testing.T) {
	testenv.Tool(t, "git")
	single, err := schema.Parse([]byte(`{"kinds": {"settings": {"single": true, "fields": {"gold": "int", "lives": "int"}}}}`))
	expect.OK(t, err)
	opts := reading(source.Options{Kind: "settings", Schema: single, Transpose: true})
	opts.Choices = map[string]merge.Side{"settings.gold": merge.Theirs}
	expect.Equal(t, string(mergeText(t, "gold,1/lives,3", "gold,2/lives,4", "gold,3/lives,3", opts).Data), lines("gold,3/lives,4"))
}

func TestOtherFilesAreNotWrittenAsTables(t *testing.T) {
	testenv.Tool(t, "git")
	for _, file := range []string{"t.json", "t.yaml", "t.lua", "t.xlf", "t"} {
		r, err := merge.Files([]byte("a \"1\"\n"), []byte("a \"1\"\nb \"2\"\n"), []byte("a \"1\"\nc \"3\"\n"), merge.Options{File: file})
		expect.OK(t, err)
		expect.Equal(t, string(r.Data), "a \"1\"\n<<<<<<< ours\nb \"2\"\n=======\nc \"3\"\n>>>>>>> theirs\n")
	}
}
