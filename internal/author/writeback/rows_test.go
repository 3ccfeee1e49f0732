package writeback

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/itemreg/itemreg"
)

const shapedSchema = `
schema:
  records:
    step: {text: string, gifts: list<int>}
    act: {title: string, steps: list<step>, odds: "map<string, int>"}
  fields: {xp: int, acts: "map<int, act>", says: list<string>, needs: "map<string, int>", rolls: list<int>}
`

// Every write is checked against a build, so it is enough that none is refused.
func TestAnyChangeFitsContinuedRows(t *testing.T) {
	const settings = `continues: [acts, acts.steps, acts.odds, says, rolls], columns: {"Need{n}": "needs[{n}].$key", "Num{n}": "needs[{n}].$value"}`
	const header = "key,xp,acts.$key,acts.title,acts.steps.text,acts.steps.gifts,acts.odds.of,acts.odds.n,says,rolls,Need1,Num1,#note\n"
	for name, files := range map[string][2]string{
		"blank keys":    {"", header + "a,1,1,T,x,,,,hi,1|2,,,n\n,,,,y,,,,,3,,,\nb,2,,,,,,,,,p,1,\n"},
		"repeated keys": {"", header + "a,1,1,T,x,,,,hi,,,,\na,1,1,T,y,,,,,,,,\n\n# a remark\nb,2,,,,,,,,,p,1,"},
		"transposed":    {", transpose: true", "key,a,,b\nxp,1,,2\nacts.$key,1\nacts.title,T\nacts.steps.text,x,y\nacts.odds.of\nacts.odds.n\nsays\nrolls\nNeed1,,,p\nNum1,,,1\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, map[string]string{"itemreg.yaml": "sources: [{files: a.csv, " + settings + files[0] + "}]" + shapedSchema, "a.csv": files[1]})
			g := &shaper{rand.New(rand.NewPCG(16, uint64(len(name))))}
			for step := range 80 {
				before := s.files()["a.csv"]
				var defs []itemreg.Definition
				err := Update(s.reg, s.db, func(tx *itemreg.Tx) error {
					for range 1 + g.IntN(2) {
						name := string(rune('a' + g.IntN(4)))
						def, has := tx.Get(name)
						if has && g.IntN(12) == 0 {
							ok(t, tx.Delete(name))
							continue
						}
						def.Name, def.Fields = name, g.change(def.Fields, "").(map[string]any)
						defs = append(defs, def)
						ok(t, tx.Put(def))
					}
					return nil
				})
				if err != nil {
					t.Fatalf("step %d: %v\n%s\n%v", step, err, before, defs)
				}
			}
		})
	}
}

// A shaper makes random changes to the fields of shapedSchema.
type shaper struct{ *rand.Rand }

// change returns a value like v, which may be nil, for the field or the entries that what names.
func (g *shaper) change(v any, what string) any {
	members := map[string][]string{"": {"xp", "acts", "says", "needs", "rolls"}, "acts entry": {"title", "steps", "odds"}, "steps entry": {"text", "gifts"}}[what]
	switch what {
	case "", "acts entry", "steps entry", "acts", "odds", "needs":
		m, _ := v.(map[string]any)
		if m == nil {
			m = map[string]any{}
		}
		for changes := 1 + g.IntN(2); changes > 0 || len(m) == 0; changes-- {
			key, inner := fmt.Sprint(1+g.IntN(4)), what+" entry"
			if members != nil {
				key = members[g.IntN(len(members))]
				inner = key
			}
			if m[key] = g.change(m[key], inner); g.IntN(4) == 0 {
				delete(m, key)
			}
		}
		return m
	case "steps", "says", "gifts", "rolls":
		list, _ := v.([]any)
		for changes := 1 + g.IntN(2); changes > 0 || len(list) == 0; changes-- {
			switch i := g.IntN(len(list) + 1); {
			case i == len(list) || g.IntN(3) == 0:
				list = slices.Insert(list, i, g.change(nil, what+" entry"))
			case g.IntN(2) == 0:
				list = slices.Delete(list, i, i+1)
			default:
				list[i] = g.change(list[i], what+" entry")
			}
		}
		return list
	case "title", "text", "says entry":
		return []string{"one", "two, three", "=4", "-five"}[g.IntN(4)]
	}
	return int64(g.IntN(7) - 2)
}

func TestChangesToCompositeKeysAreUndone(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/keys.txtar")
	ok(t, err)
	files := projectIn(archive)
	for _, command := range []string{"set up/axe/1 | level=3", "rename gear/axe | gear/hatchet", "set skin/gear/axe/red | of=gear/bow", "rename up/axe/2 | up/bow/7", "rm up/bow/1"} {
		s := newSite(t, files)
		ok(t, s.do(command))
		ok(t, Revert(s.reg, s.db, s.reg.Snapshot().Revision(), nil))
		for name, text := range files {
			if got := s.files()[name]; got != text {
				t.Errorf("after undoing %q, %s is\n%s", command, name, got)
			}
		}
	}
}

func TestAnUnsavedRowLeavesItsKeyFree(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/keys.txtar")
	ok(t, err)
	s, told := newSite(t, projectIn(archive)), ""
	ok(t, s.doWith(Options{Renamed: func(_, now string) { told = now }}, "set up/bow/1 | level=2"))
	ok(t, s.do("set up/bow/1 | kind=upgrade | cost=5"))
	if got := s.files()["upgrades.csv"]; !strings.HasSuffix(got, "bow,2,15,\nbow,1,5,\n") || told != "up/bow/2" {
		t.Errorf("renamed to %q, and the file is\n%s", told, got)
	}
}

func TestANewRowsNameNeverOverrulesItsFields(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/keys.txtar")
	ok(t, err)
	s := newSite(t, projectIn(archive))
	for _, command := range []string{"set up/axe/5 | kind=upgrade | level=3", "copy up/axe/1 | up/axe/5 | level=3", "copy up/axe/1 | up/axe/5"} {
		if err := s.do(command); err == nil || !strings.Contains(err.Error(), `level is a part of the key, and the name has "5" for it`) {
			t.Errorf("%s: %v", command, err)
		}
	}
}
