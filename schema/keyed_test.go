package schema

import (
	"strings"
	"testing"
)

func TestListsWithKeys(t *testing.T) {
	for notation, want := range map[string]string{
		"list<stack> by(item)":              "list<stack> by(item)",
		"list<stack> 1.. required by(item)": "list<stack> by(item) 1..",
		"map<list<effect> by(type)>":        "map<list<effect> by(type)>",
		"list<stack> by(itm)":               `!did you mean "item"`,
		"list<stack> by(count)":             "!no default",
		"list<int> by(item)":                "!make them records",
		"stack by(item)":                    "!a list of records one key",
		"list<stack> by(item, count)":       "!a list of records one key",
	} {
		s, err := Parse([]byte(withField(notation)))
		if part, refused := strings.CutPrefix(want, "!"); refused {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("%s: got %v, want %s", notation, err, part)
			}
		} else if err != nil {
			t.Errorf("%s: %v", notation, err)
		} else if got := mustParse(t, text(s)).Kind("").Field("x").Type.String(); got != want {
			t.Errorf("%s: written and read again as %s, want %s", notation, got, want)
		}
	}
	if got := mustParse(t, oneField("list<any> by(id)")).NotationVersion(); got != 2 {
		t.Errorf("the version is %d", got)
	}
}
