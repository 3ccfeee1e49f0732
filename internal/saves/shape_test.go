package saves

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/itemreg/itemreg/internal/value"
)

// inEachFormat migrates a good save and an odd one, as one file of each format that has lists and maps.
func inEachFormat(t *testing.T, good, odd string, opts Options, check func(file string, report *Report)) {
	t.Helper()
	good, odd = `{"v":0,`+good+`}`, `{"v":0,`+odd+`}`
	packed := func(text string) string { return string(must(msgpack.Marshal(must(value.ParseJSON([]byte(text)))))) }
	opts.VersionPath = "v"
	for file, text := range map[string]string{"a.json": good + odd, "a.jsonl": good + "\n" + odd, "a.msgpack": packed(good) + packed(odd)} {
		_, report := migrateText(t, file, text, opts)
		check(file, report)
	}
}

func TestASaveWithAValueOfTheWrongShapeIsNotStamped(t *testing.T) {
	for _, c := range []struct{ path, good, odd, want string }{
		{"bag[*]", `"bag":["axe"]`, `"bag":"axe"`, `bag: "axe" is not a list`},
		{"bag[*]", `"bag":["axe"]`, `"bag":7`, `bag: 7 is not a list`},
		{"bag[*]", `"bag":["axe"]`, `"bag":true`, `is not a list`},
		{"bag[*]", `"bag":["axe"]`, `"bag":[["axe"]]`, `bag[0]: a list is not a name or a number`},
		{"bag[*]", `"bag":["axe"]`, `"bag":{"axe":3}`, `bag.axe: "axe" is an old item`},
		{"bag[0]", `"bag":["axe"]`, `"bag":{"left":"axe"}`, `bag: a map is not a list`},
		{"bag[*].id", `"bag":[{"id":"axe"}]`, `"bag":["axe"]`, `bag[0]: "axe" is not a map`},
		{"bag[*].id", `"bag":[{"id":"axe"}]`, `"bag":{"id":"axe"}`, `bag.id: "axe" is an old item`},
		{"hand.id", `"hand":{"id":"axe"}`, `"hand":[{"id":"axe"}]`, `hand: a list is not a map`},
		{"hand", `"hand":"axe"`, `"hand":{"id":"axe"}`, `hand: a map is not a name or a number`},
		{"{}bank", `"bank":{"axe":1}`, `"bank":["axe"]`, `bank: a list is not a map`},
		{"{}bank", `"bank":{"axe":1}`, `"bank":"axe"`, `bank: "axe" is not a map`},
		{"*.id", `"a":{"id":"axe"}`, `"a":"axe"`, `a: "axe" is an old item`},
		{"**.id", `"a":{"id":"axe"}`, `"a":{"id":[["axe"]]}`, `a.id[0][0]: "axe" is an old item`},
		{"**.bag[*]", `"a":{"bag":["axe"]}`, `"a":{"bag":"axe"}`, `a.bag: "axe" is an old item`},
	} {
		inEachFormat(t, c.good, c.odd, Options{Paths: paths(c.path)}, func(file string, report *Report) {
			if got := fmt.Sprint(report.Problems); report.Written || !strings.Contains(got, c.want) || !strings.Contains(got, file) {
				t.Errorf("%s in %s with %s: problems %s, want %s", c.odd, file, c.path, got, c.want)
			}
		})
	}
	_, report := migrateText(t, "a.csv", "v,hand,bag\n0,axe,axe\n", Options{Paths: paths("hand", "bag[*]"), VersionPath: "v"})
	if report.Written || !strings.Contains(fmt.Sprint(report.Problems), `a.csv:2: bag: "axe" is not a list`) {
		t.Errorf("problems in CSV: %v", report.Problems)
	}
}

func TestShapesThatHideNoItemPass(t *testing.T) {
	for _, c := range []struct{ paths, good, odd string }{
		{"bag[*] bag", `"bag":["axe"]`, `"bag":"axe"`},
		{"bag[*] {}bag", `"bag":["axe"]`, `"bag":{"axe":3}`},
		{"bag[*].id", `"bag":[{"id":"axe"}]`, `"bag":[null,0,-1,"",false,[],{}]`},
		{"bag[1]", `"bag":[0,"axe"]`, `"bag":{"1":"axe"}`},
		{"bag[*]", `"bag":["axe"]`, `"gold":5`},
		{"*.id", `"a":{"id":"axe"}`, `"name":"Bob","gold":5`},
		{"**.id", `"a":{"id":"axe"}`, `"id":{"id":"axe"},"note":"axe"`},
		{"chests.*.id", `"chests":{"a":{"id":"axe"}}`, `"chests":{"grass":{"id":"axe"}}`},
	} {
		inEachFormat(t, c.good, c.odd, Options{Paths: paths(strings.Fields(c.paths)...)}, func(file string, report *Report) {
			if !report.Written {
				t.Errorf("%s in %s with %s: %v", c.odd, file, c.paths, report.Problems)
			}
		})
	}
}

func TestARepeatedKeyIsNotAddedUp(t *testing.T) {
	for _, c := range [][2]string{
		{"a.json", `{"axe":1,"axe":2}`},
		{"a.jsonl", `{"hatchet":1,"axe":2,"h\u0061tchet":4}`},
		{"a.msgpack", "\x82\xa3axe\x01\xd9\x03axe\x02"},
	} {
		got, report := migrateText(t, c[0], c[1], Options{Paths: paths("{}."), Add: true})
		if report.Written || !strings.Contains(fmt.Sprint(report.Problems), "is there twice") {
			t.Errorf("%q became %q, with problems %v", c[1], got, report.Problems)
		}
	}
}

func TestEditsPastOneBatchStayInOrder(t *testing.T) {
	save := `{"bag":[` + strings.Repeat(`{"%[1]s":1},`, 5000) + `{}],"v":%[2]d}`
	got, _ := migrateText(t, "a.json", fmt.Sprintf(save, "axe", 0), Options{Paths: paths("{}bag[*]"), VersionPath: "v"})
	if got != fmt.Sprintf(save, "hatchet", 2) {
		t.Errorf("got %.100s...", got)
	}
}
