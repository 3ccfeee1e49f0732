package source_test

import (
	"testing"

	"github.com/itemreg/itemreg/internal/author/source"
)

func TestHeaderRowsWithNoMark(t *testing.T) {
	const names, types, captions, data = "id,name,price\n", "number,string,number\n", "编号,名称,价格\n", "1,club,4\n2,pike,7\n"
	const want = "{'name':'club','fields':{'id':1,'price':4}}\n{'name':'pike','fields':{'id':2,'price':7}}"
	for _, c := range []struct {
		header, warning string
		start, rows     int
	}{
		{names, "", 0, 0},
		{names + types + captions, "--header-rows 3", 0, 3},
		{names + captions + types, "--header-rows 3", 0, 3},
		{names + captions, "--header-rows 2", 0, 2},
		{names + ",,gold\n", "--header-rows 2", 0, 2},
		{names + types + ",a note,\n" + captions, "--header-rows 4", 0, 4},
		{"int,string,int\n" + names, "--header-start 2", 2, 0},
		{captions + names + types, "--header-start 2 and --header-rows 2", 2, 2},
		{captions + types + names, "--header-start 3", 3, 0},
		{captions + names, "--header-start 2", 2, 0},
	} {
		text := c.header + data
		guess := source.GuessHeaders(opts{Open: func(string) ([]byte, error) { return []byte(text), nil }}, "a.csv")[""]
		if guess.Start != c.start || guess.Rows != c.rows {
			t.Errorf("%q: guessed %+v", c.header, guess)
		}
		set := read(opts{HeaderStart: c.start, HeaderRows: c.rows}, "a.csv", text)
		if show(set) != want || len(set.Errors)+len(set.Warnings) > 0 {
			t.Errorf("%q: got %s\n%v%v", c.header, show(set), set.Errors, set.Warnings)
		}
		if warnings := read(opts{}, "a.csv", text).Warnings; c.warning != "" {
			wantProblems(t, c.header, warnings[:min(1, len(warnings))], c.warning)
		}
	}
}

func TestItemsAreNotTakenForHeaderRows(t *testing.T) {
	for _, text := range []string{
		"key,price,weight\nrock,n/a,-\naxe,3,4",
		"key,price\nrock,free\naxe,3\nbow,4",
		"key,note\nrope,long\nstring,short",
		"name,date,time,text\na,b,c,d\ne,f,g,h",
	} {
		if guesses := source.GuessHeaders(opts{Open: func(string) ([]byte, error) { return []byte(text), nil }}, "a.csv"); len(guesses) > 0 {
			t.Errorf("%q: guessed %+v", text, guesses)
		}
	}
}

func TestWhatHeadersDeclare(t *testing.T) {
	checkReadings(t, []reading{{
		name: "names in a ## row", file: "a.csv", text: "##,id,price,pos,\n##type,int,int,vec2,\n##var,,,x,y\n,1,10,3,4",
		want: "{'name':'1','fields':{'pos':{'x':3,'y':4},'price':10}}",
	}, {
		name: "captions in a ## row", file: "a.csv", text: "##,ID,Cost\n##type,int,string\n##var,id,price\n,1,10",
		want: "{'name':'1','fields':{'price':'10'}}",
	}, {
		name: "three rows of names, and brackets", file: "a.csv", text: "##,id,[a,,,a]\n##+,,[b,,b],c\n##+,,x,,y,\n,1,2,note,3,4",
		want: "{'name':'1','fields':{'a':{'b':{'x':2,'y':3},'c':4}}}",
	}, {
		name: "records in columns", file: "a.csv", text: "##column#var,##type,##\nid,int,Its id,1,2\nprice,string,,3,4",
		want: "{'name':'1','fields':{'price':'3'}}\n{'name':'2','fields':{'price':'4'}}",
	}, {
		name: "lists over several rows", file: "a.csv", text: "##var,id,*a,,b#multi_rows=1\n##var,,x,y,\n,1,2,3,4\n,,5,6,7",
		want: "{'name':'1','fields':{'a':[{'x':2,'y':3},{'x':5,'y':6}],'b':[4,7]}}",
	}, {
		name: "typed list columns", file: "a.csv", text: "key,drops[]:int,drops[]:int,s[]:string\naxe,1,2,3",
		want: "{'name':'axe','fields':{'drops':[1,2],'s':['3']}}",
	}, {
		name: "name, type and note in one cell", file: "a.csv", text: "\"ID\nmap<int32, Item>\nIts id\",\"Code\nstring\"\n1,2",
		want: "{'name':'1','fields':{'Code':'2'}}",
	}, {
		name: "wrapped names, and a # that is no attribute", file: "a.csv", text: "key,\"unit\nprice\",slot#2,*n\na,1,2,3",
		want: `{'name':'a','fields':{'*n':3,'slot#2':2,'unit\nprice':1}}`,
	}})
}
