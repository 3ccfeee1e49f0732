package source_test

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/schema"
)

// read reads files that are given as name, content, name, content...
func read(opts source.Options, files ...string) *source.Set {
	var set source.Set
	var names []string
	content := map[string]string{}
	for i := 0; i < len(files); i += 2 {
		names, content[files[i]] = append(names, files[i]), files[i+1]
	}
	opts.Open = func(path string) ([]byte, error) {
		if text, ok := content[path]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}
	set.Read(opts, names...)
	return &set
}

// show gives each record as a line of JSON, with ' for " so that expectations read well.
func show(set *source.Set) string {
	var lines []string
	for i := range set.Records {
		text, _ := set.Records[i].Definition().MarshalJSON()
		lines = append(lines, strings.ReplaceAll(string(text), `"`, "'"))
	}
	return strings.Join(lines, "\n")
}

func mustSchema(t testing.TB, text string) *schema.Schema {
	t.Helper()
	s, err := schema.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// wantProblems checks that there is one problem for each text, in order, that holds it.
func wantProblems(t *testing.T, what string, got source.Problems, want ...string) {
	t.Helper()
	ok := len(got) == len(want)
	for i := 0; ok && i < len(want); i++ {
		ok = strings.Contains(got[i].Error(), want[i])
	}
	if !ok {
		t.Errorf("%s:\n%v\nwant: %q", what, got, want)
	}
}

// A reading is a file and all that reading it must give.
type reading struct {
	name, file, text string
	opts             source.Options
	schema           string
	want             string // not checked if empty
	errors, warnings []string
}

func checkReadings(t *testing.T, readings []reading) {
	for _, c := range readings {
		t.Run(c.name, func(t *testing.T) {
			if c.schema != "" {
				c.opts.Schema = mustSchema(t, c.schema)
			}
			set := read(c.opts, c.file, c.text)
			wantProblems(t, "errors", set.Errors, c.errors...)
			wantProblems(t, "warnings", set.Warnings, c.warnings...)
			if got := show(set); c.want != "" && got != c.want {
				t.Errorf("got:\n%s\nwant:\n%s", got, c.want)
			}
		})
	}
}

func ExampleSet_Read() {
	var set source.Set
	set.Read(source.Options{Label: "Title", Open: func(string) ([]byte, error) {
		return []byte("key;Title;cost.gold\nsword;Sword;0,75\n;Axe;2\n"), nil
	}}, "items.csv")
	sword := set.Records[0]
	fmt.Println(sword.Name, sword.Definition().Labels, sword.Fields(), sword.PlaceOf("cost.gold").Cell)
	fmt.Println(set.Errors)
	// Output:
	// sword map[en:Sword] map[cost:map[gold:0.75]] C2
	// items.csv:3: cell A3: the key "key" is blank: every item needs a name
}

func TestOptionsAreChecked(t *testing.T) {
	for want, opts := range map[string]source.Options{
		"--decimal":      {Decimal: ";"},
		"--encoding":     {Encoding: "klingon"},
		"--separator":    {Separator: "::"},
		"--format":       {Format: "ini"},
		"--dialect":      {Dialect: "unity"},
		"--header-rows":  {HeaderRows: -1},
		"--header-start": {HeaderStart: -1},
		"--keyless":      {Keyless: true, Key: "id"},
		"--type":         {Types: map[string]string{"a": "decimal"}},
	} {
		wantProblems(t, want, read(opts, "a.csv", "key\na").Errors, want)
	}
}

func TestFormatFromContent(t *testing.T) {
	for _, text := range []string{"name\na", `[{"name":"a"}]`, `{"name":"a"}`, "# items\n- name: a"} {
		if got := show(read(source.Options{}, "-", text)); got != "{'name':'a'}" {
			t.Errorf("%q gives %s", text, got)
		}
	}
}

func TestErrorsOfAllFilesComeTogether(t *testing.T) {
	set := read(source.Options{Label: "titel"}, "a.csv", "key,title,n\na,A,#REF!", "b.json", "[", "c.yml", "", "d.yml", "- 1")
	wantProblems(t, "errors", set.Errors, "a.csv:2: cell C2", "b.json:1", "c.yml: the file is empty", "d.yml:1: expected a record", `(did you mean "title"?)`)
}

func FuzzRead(f *testing.F) {
	f.Add("a.csv", "---,a.b,l[0],r,m,t:json,tags\nx,1,2,\"(n=1,r=(n=2))\",a:1;b:2,[1],p|q")
	f.Add("a.csv", "##var,id,l,l\n##type,int,\"list,int\"\n##var,,a,b\n,1,2,3")
	f.Add("a.yml", "Body:\n- {id: 1, l: '1,2', label: {en: a}}")
	f.Add("a.yml", "- &r {key: a, l: &n [1]}\n- <<: *r\n  key: &x b #1\n  m: *n")
	f.Add("a.toml", "[i.a]\nl = [1]\n[[i.b.rs]]\nn = 1")
	f.Add("a.xml", `<is><i id="a" l="1,2"><rs><e n="1"/></rs><r><n>1</n></r></i><i id="b"><l>1</l><l/></i></is>`)
	f.Add("a.json", `[{"itemreg":1},{"name":"a","fields":{"l":[1]}}]`)
	s := mustSchema(f, `{"records": {"node": {"r": "node", "n": "int32"}}, "fields": {"l": "list<int32>", "r": "node", "m": "map<float64>", "rs": "list<node>"}}`)
	f.Fuzz(func(t *testing.T, file, text string) {
		for _, opts := range []source.Options{{}, {Schema: s}, {Keyless: true, HeaderRows: 2}} {
			set := read(opts, file, text)
			for i := range set.Records {
				r := set.Records[i]
				if r.Name == "" || r.PlaceOf("l[1].n").Line < 1 || r.PlaceOfPart("kind").File != file {
					t.Errorf("record %q at %v", r.Name, r.Place())
				}
			}
		}
	})
}
