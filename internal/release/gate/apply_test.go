package gate

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/formula"
	"github.com/itemreg/itemreg/internal/formula/change"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/schema"
)

var ok, equal = expect.OK, expect.Equal

// release makes a snapshot from a schema's fields, which may be "", and from items as {name: fields}.
func release(t *testing.T, fields, items string, then ...func(*itemreg.Tx) error) *itemreg.Snapshot {
	t.Helper()
	var byName map[string]json.RawMessage
	ok(t, json.Unmarshal([]byte(items), &byName))
	r, err := itemreg.New()
	ok(t, err)
	ok(t, r.Update(func(tx *itemreg.Tx) error {
		if fields != "" {
			s, err := schema.Parse([]byte(`{"fields":` + fields + `}`))
			ok(t, err)
			ok(t, tx.SetSchema(s))
		}
		for name, values := range byName {
			var def itemreg.Definition
			ok(t, json.Unmarshal(fmt.Appendf(nil, `{"name":%q,"fields":%s}`, name, values), &def))
			ok(t, tx.Put(def))
		}
		return nil
	}))
	for _, edit := range then {
		ok(t, r.Update(edit))
	}
	return r.Snapshot()
}

func nameless(t *testing.T, s *itemreg.Snapshot) *itemreg.Snapshot {
	t.Helper()
	path := filepath.Join(t.TempDir(), "items.db")
	ok(t, s.Strip(path))
	ok(t, os.Remove(path+".names"))
	r, err := itemreg.Open(path, &itemreg.Options{ReadOnly: true})
	ok(t, err)
	t.Cleanup(func() { ok(t, r.Close()) })
	return r.Snapshot()
}

// outcome gives each violation as its kind and its items, and then "warning" for each of those.
func outcome(r Rule, old, next *itemreg.Snapshot) string {
	violations, warnings := Rules{r}.Apply(old, next, formula.Rules{})
	var parts []string
	for _, v := range violations {
		parts = append(parts, strings.TrimSpace(v.Kind+" "+v.Item+strings.Join(v.Items, "+")))
	}
	for range warnings {
		parts = append(parts, "warning")
	}
	return strings.Join(parts, ", ")
}

func TestRulesOverOldAndNewValues(t *testing.T) {
	const half, linked = "new.p >= old.p * 0.5", `{"p":"int","to":"ref","all":"list<ref>"}`
	for _, c := range []struct{ name, rule, oldFields, old, newFields, next, want string }{
		{"at the limit and past it", half, "", `{"a":{"p":10},"b":{"p":10}}`, "", `{"a":{"p":5},"b":{"p":4}}`, "rule b"},
		{"decimal product", "new.p <= old.p * 1.15", "", `{"a":{"p":100},"b":{"p":100}}`, "", `{"a":{"p":115},"b":{"p":116}}`, "rule b"},
		{"decimal difference", "new.p - old.p <= 0.2", "", `{"a":{"p":100}}`, "", `{"a":{"p":100.2}}`, ""},
		{"only what changed", "new.p / old.p > 1", "", `{"a":{"p":0,"q":1},"b":{"q":1}}`, "", `{"a":{"p":0,"q":2},"b":{"q":2}}`, ""},
		{"only the part that is read", "new.d.x > old.d.x", "", `{"a":{"d":{"x":1,"y":1}}}`, "", `{"a":{"d":{"x":1,"y":2}}}`, ""},
		{"added and removed items", half, "", `{"a":{"p":10}}`, "", `{"b":{"p":0}}`, ""},
		{"division by zero", "new.p / old.p < 2", "", `{"a":{"p":0}}`, "", `{"a":{"p":1}}`, "undecided a"},
		{"a value goes or comes", half, "", `{"a":{"p":10},"b":{}}`, "", `{"a":{},"b":{"p":1}}`, "undecided a, undecided b"},
		{"absence allowed", "old.p == nil or " + half, "", `{"a":{"p":10},"b":{}}`, "", `{"a":{"p":10},"b":{"p":1}}`, ""},
		{"a new field", half, `{"q":"int"}`, `{"a":{}}`, `{"p":"int"}`, `{"a":{"p":1}}`, "warning"},
		{"a new field that decides", "new.p > 1 and " + half, `{"q":"int"}`, `{"a":{}}`, `{"p":"int"}`, `{"a":{"p":1}}`, "rule a"},
		{"a field that goes", half, "", `{"a":{"p":1}}`, "", `{"a":{}}`, "undecided a"},
		{"a misspelt field", "new.prise >= old.p", "", `{"a":{"p":1}}`, "", `{"a":{"p":1}}`, "undecided"},
		{"a changed type", half, `{"p":"string"}`, `{"a":{"p":"10"}}`, `{"p":"int"}`, `{"a":{"p":10}}`, "undecided a"},
		{"a wider type", half, `{"p":"int"}`, `{"a":{"p":10}}`, `{"p":"float64"}`, `{"a":{"p":7.5}}`, ""},
		{"an enum's new value", `old.e != "y" and new.e != "y"`, `{"e":"enum(x)"}`, `{"a":{"e":"x"}}`, `{"e":"enum(x, y)"}`, `{"a":{"e":"y"}}`, "rule a"},
		{"durations", "new.d >= old.d", `{"d":"duration"}`, `{"a":{"d":"9m"},"b":{"d":"1h"}}`, `{"d":"duration"}`, `{"a":{"d":"10m"},"b":{"d":"2m"}}`, "rule b"},
		{"a field called name", "new.fields.name == old.fields.name", "", `{"a":{"name":"x"}}`, "", `{"a":{"name":"y"}}`, "rule a"},
		{"through references", "new.to.to.p >= old.to.to.p", linked, `{"a":{"to":"b"},"b":{"to":"c"},"c":{"p":2}}`, linked, `{"a":{"to":"b"},"b":{"to":"c"},"c":{"p":1}}`, "rule a"},
		{"through a list", "sum(new.all, .p) > sum(old.all, .p)", linked, `{"a":{"all":["c"]},"b":{"all":["d"]},"c":{"p":2},"d":{"p":1}}`,
			linked, `{"a":{"all":["c"]},"b":{"all":["d"]},"c":{"p":1},"d":{"p":1,"to":"a"}}`, "rule a"},
	} {
		t.Run(c.name, func(t *testing.T) {
			old, next := release(t, c.oldFields, c.old), release(t, c.newFields, c.next)
			equal(t, outcome(Rule{Text: c.rule}, old, next), c.want)
			equal(t, outcome(Rule{Text: c.rule}, nameless(t, old), next), c.want)
		})
	}
}

func TestRulesFollowRenames(t *testing.T) {
	const fields = `{"p":"int","to":"ref","cost":"map<ref, int>"}`
	named := release(t, fields, `{"a":{"p":10},"b":{"p":10},"user":{"to":"a","cost":{"b":1}}}`)
	next := release(t, fields, `{"a":{"p":1},"b":{"p":10},"user":{"to":"a","cost":{"b":1}}}`,
		func(tx *itemreg.Tx) error { return tx.Rename("a", "a2") }, func(tx *itemreg.Tx) error { return tx.Rename("b", "b2") })
	for _, old := range []*itemreg.Snapshot{named, nameless(t, named)} {
		equal(t, outcome(Rule{Text: "new.p >= old.p"}, old, next), "rule a2")
		equal(t, outcome(Rule{Text: "new.to == old.to and new.cost == old.cost"}, old, next), "")
		equal(t, outcome(Rule{Text: "new.to.p == old.to.p"}, old, next), "rule user")
		equal(t, outcome(Rule{Text: `old.name != "b" or new.name == old.name`}, old, next), "rule b2")
		equal(t, outcome(Rule{MaxChanged: "0", MaxRemoved: "0", MaxAdded: "0"}, old, next), "limit a2")
	}
	violations, _ := Rules{{Text: `new.to != "a2" or new.to.p > 5`}}.Apply(named, nameless(t, next), formula.Rules{})
	if len(violations) == 0 || !strings.Contains(violations[0].Message, "only hashes") {
		t.Errorf("a name was compared with a hash: %v", violations)
	}
}

func TestLimitsCountItems(t *testing.T) {
	old := release(t, "", `{"a":{"p":1},"b":{"p":1},"c":{"p":1},"d":{"p":1}}`)
	next := release(t, "", `{"a":{"p":2},"b":{"p":1,"q":1},"c":{"p":1},"e":{"p":1}}`)
	for want, rules := range map[string]Rules{
		"":          {{MaxChanged: "2", MaxRemoved: "1", MaxAdded: "25%"}, {MaxChanged: "50%"}, {Field: "p", MaxChanged: "1"}},
		"limit a+b": {{MaxChanged: "1"}, {MaxChanged: "49.9%"}},
		"limit a":   {{Field: "p", MaxChanged: "0"}},
		"limit d":   {{MaxRemoved: "24%"}},
		"limit e":   {{MaxAdded: "0"}},
		"undecided": {{Field: "pp", MaxChanged: "0"}, {Kinds: []string{"shop"}, MaxRemoved: "0"}},
	} {
		for _, r := range rules {
			equal(t, outcome(r, old, next), want)
		}
	}
}

// counter counts the items that rules are evaluated for.
type counter struct {
	formula.Rules
	checks *int
}

func (c counter) CompileChange(text string, old, next change.Types) (change.Rule, error) {
	rule, err := c.Rules.CompileChange(text, old, next)
	check := rule.Check
	rule.Check = func(old, next *change.Side) change.Verdict { *c.checks++; return check(old, next) }
	return rule, err
}

func TestOnlyChangedItemsAreEvaluated(t *testing.T) {
	const fields = `{"p":"int","to":"ref"}`
	items := `"x":{"p":1}`
	for i := range 500 {
		items += fmt.Sprintf(`,"item%d":{"p":1,"to":"x"}`, i)
	}
	old, next := release(t, fields, `{"a":{"p":2},"b":{"to":"a"},`+items+`}`), release(t, fields, `{"a":{"p":1},"b":{"to":"a"},`+items+`}`)
	for text, want := range map[string]int{"new.p >= old.p": 1, "new.to.p >= old.to.p": 2} {
		checks := 0
		violations, _ := Rules{{Text: text}}.Apply(nameless(t, old), next, counter{checks: &checks})
		equal(t, len(violations), 1)
		equal(t, checks, want)
	}
}

func TestWhatCannotBeUnderstoodDoesNotPass(t *testing.T) {
	s := release(t, "", `{"a":{"p":1}}`)
	violations, _ := Rules{{Text: "new.p >= old.p"}}.Apply(s, s, nil)
	if len(violations) != 1 || !strings.Contains(violations[0].Message, "rules.New()") {
		t.Errorf("with no evaluator: %v", violations)
	}
	for _, text := range []string{`[{"max_moved":"1"}]`, `[{"max_added":"x"}]`, `[`} {
		if _, err := DecodeRules(text); err == nil {
			t.Errorf("%s was read", text)
		}
	}
}

func FuzzDecodeRules(f *testing.F) {
	f.Add(Rules{{Name: "a", Kinds: []string{"k"}, Text: "new.price <= old.price"}, {Field: "price", MaxChanged: "2.5%", MaxAdded: "7"}}.Encode())
	f.Fuzz(func(t *testing.T, text string) {
		rules, err := DecodeRules(text)
		if err != nil {
			return
		}
		if again, err := DecodeRules(rules.Encode()); err != nil || again.Encode() != rules.Encode() {
			t.Errorf("%s reads back as %s, %v", rules.Encode(), again.Encode(), err)
		}
		for _, r := range rules {
			if r.MaxChanged != "" && r.MaxChanged.of(1e6) < 0 {
				t.Errorf("%s allows fewer than no items", r.MaxChanged)
			}
		}
	})
}
