package assign

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// layered returns a registry in which axe has a parent, a record of its own, and those of the layers mod and late.
func layered(t *testing.T, own, mod, late string) *itemreg.Registry {
	t.Helper()
	s, err := schema.Parse([]byte(`{"records": {"part": {"item": "ref", "count": "int"}},
		"fields": {"price": "int", "weight": "float", "wait": "duration", "cost": "map<int>", "words": "list<string>", "recipe": "list<part> by(item)"}}`))
	expect.OK(t, err)
	var defs []itemreg.Definition
	expect.OK(t, json.Unmarshal(fmt.Appendf(nil, `[{"name": "bar"}, {"name": "wood"}, {"name": "gem"}, {"name": "a,b"},
		{"name": "base", "tags": ["old"], "fields": {"price": 150, "weight": 3, "wait": "1m", "words": ["p", "q"], "recipe": [{"item": "bar", "count": 2}, {"item": "wood", "count": 1}]}},
		{"name": "axe", "parent": "base", "$layers": [{"name": "mod"%s}, {"name": "late"%s}]%s}]`, mod, late, own), &defs))
	r, err := itemreg.New()
	expect.OK(t, err, r.Update(func(tx *itemreg.Tx) error {
		for _, def := range defs {
			expect.OK(t, tx.Put(def))
		}
		return tx.SetSchema(s)
	}))
	return r
}

// said returns what a layer says about axe, but for its name.
func said(r *itemreg.Registry, layer string) string {
	axe, _ := r.Lookup("axe")
	def, _ := commit.Definition(axe.Definition()).In(layer)
	text, _ := json.Marshal(itemreg.Definition(def))
	return strings.TrimPrefix(string(text), `{"name":"axe"`)
}

func TestShowKeepsAChangeRelative(t *testing.T) {
	for _, c := range []struct{ mod, late, text, want string }{
		{`"$multiply":{"price":0.5}`, ``, "price=105", `"$multiply":{"price":0.7}`},
		{`"$multiply":{"price":0.5}`, ``, "price=100", `"$multiply":{"price":0.667}`},
		{`"$multiply":{"price":0.5}`, ``, "price=300", `"$multiply":{"price":2}`},
		{`"$multiply":{"price":0.5000001}`, ``, "price=75", `"$multiply":{"price":0.5000001}`},
		{`"$multiply":{"price":2},"$add":{"price":1}`, ``, "price=290", `"$multiply":{"price":2},"$add":{"price":-10}`},
		{`"$add":{"price":1}`, `,"$multiply":{"price":2},"$add":{"price":7}`, "price=327", `"$add":{"price":10}`},
		{`"$add":{"price":1}`, `,"$multiply":{"price":2}`, "price=301", `no decimal to add gives exactly 301`},
		{`"$add":{"price":1}`, `,"fields":{"price":2}`, "price=9", `the layer late gives it a value afterwards`},
		{`"$add":{"weight":1}`, ``, "weight=3.3", `"$add":{"weight":0.3}`},
		{`"$multiply":{"weight":2}`, ``, "weight=1", `no decimal to multiply by gives exactly 1`},
		{`"fields":{"price":0},"$multiply":{"price":2}`, ``, "price=1", `there is no value to multiply, or it is 0`},
		{`"$add":{"wait":"1s"}`, ``, "wait=90s", `"$add":{"wait":"30s"}`},
		{`"$multiply":{"wait":2}`, ``, "wait=90s", `"$multiply":{"wait":1.5}`},
		{`"$multiply":{"recipe":{"bar":{"count":2}}}`, ``, "recipe[0].count=6", `"$multiply":{"recipe":{"bar":{"count":3}}}`},
		{`"$append":{"words":["r"]}`, ``, "words=q,r,s", `"$remove":{"words":["p"]},"$append":{"words":["r","s"]}`},
		{`"$append":{"words":["r"]}`, ``, "words=q,p", `"$remove":{"words":["p"]},"$append":{"words":["p"]}`},
		{`"$append":{"words":["r"]}`, ``, "words[0]=", `"$remove":{"words":["p"]},"$append":{"words":["r"]}`},
		{`"$append":{"words":["r"]}`, `,"$append":{"words":["z"]}`, "words=p,q,s,z", `"$append":{"words":["s"]}`},
		{`"$remove":{"recipe":["wood"]}`, ``, "recipe=bar:5|gem:1", `"$remove":{"recipe":["wood"]},"$append":{"recipe":[{"count":5,"item":"bar"},{"count":1,"item":"gem"}]}`},
		{`"tags":["new"]`, ``, "tags=new,hot", `"tags":["new","hot"],"$remove":{"tags":["old"]}`},
		{`"$add":{"weight":1}`, ``, "price=9", `"fields":{"price":9},"$add":{"weight":1}`},
	} {
		r := layered(t, "", ","+c.mod, c.late)
		a, err := Parse(c.text)
		expect.OK(t, err)
		err = r.Update(func(tx *itemreg.Tx) error { return In(tx, "mod").Show("axe", a) })
		if got := said(r, "mod"); err == nil && got != ","+c.want+"}" || err != nil && (!errors.Is(err, ErrNotRelative) || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s over %s gives %s and %v, want %s", c.text, c.mod, got, err, c.want)
		}
	}
}

func TestAssignmentsGiveWhatIsMeant(t *testing.T) {
	const bar, wood = `{"count":2,"item":"bar"}`, `{"count":1,"item":"wood"}`
	for _, c := range []struct{ own, mod, layer, texts, says, sees string }{
		{``, ``, "", "recipe[1].count=4", `"fields":{"recipe":[{"count":4,"item":"wood"}]}`, `[` + bar + `,{"count":4,"item":"wood"}]`},
		{``, ``, "mod", "recipe[0]=", `"$remove":{"recipe":["bar"]}`, `[` + wood + `]`},
		{``, ``, "mod", "recipe[0].item=gem", `"$remove":{"recipe":["bar"]}`, `[` + wood + `,{"count":2,"item":"gem"}]`},
		{``, ``, "mod", "recipe[2].item=gem recipe[2].count=3", `"fields":{"recipe":[{"count":3,"item":"gem"}]}`, wood + `,{"count":3,"item":"gem"}]`},
		{``, ``, "mod", "recipe=wood:9", `"$remove":{"recipe":["bar"]}`, `"recipe":[{"count":9,"item":"wood"}]`},
		{``, `,"$remove":{"recipe":["bar"]}`, "", "recipe[0].count=4", `[{"count":4,"item":"wood"}]`, `"recipe":[{"count":4,"item":"wood"}]`},
		{``, `,"$multiply":{"recipe":{"bar":{"count":2}}}`, "mod", "recipe[0].count=5", `,"fields":{"recipe":[{"count":5,"item":"bar"}]}}`, `[{"count":5,"item":"bar"},`},
		{``, `,"$append":{"words":["r"]}`, "", "words[0]=x", `"words":["x","q"]`, `["x","q","r"]`},
		{``, `,"$append":{"words":["p"]}`, "mod", "words[2]=x", `,"$append":{"words":["x"]}}`, `["p","q","x"]`},
		{``, `,"$remove":{"words":["p"]}`, "mod", "words[0]=x", `"words":["p","x"]`, `"words":["x"]`},
		{``, `,"$append":{"words":["r"]}`, "", "words[2]=x", `words[2] comes from the layer mod`, ``},
		{``, ``, "mod", "words[0]:append=x", `a list that is declared with by(field)`, ``},
		{`,"$add":{"price":1}`, ``, "", "price=90", `"fields":{"price":90}}`, `"price":90`},
		{``, ``, "mod", "price:multiply=50% price=90", `"fields":{"price":90},"$multiply":{"price":0.5}`, `"price":45`},
		{``, ``, "", "parent=bar,base", `"parent":["bar","base"]`, `"price":150`},
		{``, ``, "", `parent=["a,b","base"]`, `"parent":["a,b","base"]`, `"price":150`},
		{``, ``, "", "parent=a,b", `"parent":"a,b"`, `{}`},
		{``, ``, "mod", "recipe[0].item=gem recipe[0].count=3", `"$remove":{"recipe":["bar"]}`, `[` + wood + `,{"count":3,"item":"gem"}]`},
		{``, ``, "", "recipe[0].item=gem recipe[0].count=3 recipe[1].count=7", `"$remove":{"recipe":["bar"]}`, `[{"count":7,"item":"wood"},{"count":3,"item":"gem"}]`},
		{``, ``, "mod", "recipe[0].item=gem recipe[1].count:add=4", `"$add":{"recipe":{"wood":{"count":4}}}`, `[{"count":5,"item":"wood"},{"count":2,"item":"gem"}]`},
		{``, ``, "mod", "recipe:remove=bar recipe[1].count:add=4", `"$remove":{"recipe":["bar"]}`, `"recipe":[{"count":5,"item":"wood"}]`},
		{``, ``, "mod", "recipe[0]= recipe[1].count=4 recipe[2].item=gem recipe[2].count=3", `"$remove"`, `"recipe":[{"count":4,"item":"wood"},{"count":3,"item":"gem"}]`},
		{``, ``, "mod", "recipe[0].item=gem recipe[0].item=bar", ``, `"recipe":[` + bar + `,` + wood + `]`},
		{``, ``, "mod", "recipe[0].item=wood recipe[1].item=bar", `another entry has the item wood`, ``},
		{``, ``, "mod", "words[0]= words[1]=x words[2]=y", `"words":["q","x","y"]`, `"words":["q","x","y"]`},
		{``, ``, "mod", `words[0]= words=["a","b"] words[0]=x`, `"words":["x","b"]`, `"words":["x","b"]`},
		{``, ``, "mod", "words[0]= words[0]=x", `"words":["x"]`, `"words":["x"]`},
		{``, ``, "mod", "recipe[0]= recipe[0].count=3", `an earlier assignment takes recipe[0] out`, ``},
		{``, ``, "other", "price=1", `it has no layer "other"`, ``},
	} {
		r := layered(t, c.own, c.mod, "")
		var assignments []Assignment
		for text := range strings.FieldsSeq(c.texts) {
			a, err := Parse(text)
			expect.OK(t, err)
			assignments = append(assignments, a)
		}
		err := r.Update(func(tx *itemreg.Tx) error { return In(tx, c.layer).Apply("axe", assignments) })
		axe, _ := r.Lookup("axe")
		if says, sees := fmt.Sprint(said(r, c.layer), err), value.JSON(axe.Fields()); !strings.Contains(says, c.says) || !strings.Contains(sees, c.sees) {
			t.Errorf("%s in %q: it says %s and has %s, want %s and %s", c.texts, c.layer, says, sees, c.says, c.sees)
		}
	}
}

func TestARecordDoesNotUndoAnAssignment(t *testing.T) {
	for _, c := range []struct{ mod, texts, want string }{
		{`"$remove":{"cost":["a","b"]}`, "cost.a=5", `"fields":{"cost":{"a":5}},"$remove":{"cost":["b"]}}`},
		{`"$remove":{"cost":["a"]}`, "cost.a:add=5", `no effect, since this record removes cost.a`},
		{`"$remove":{"tags":["old"]}`, "tags=old", `,"tags":["old"]}`},
		{`"$append":{"tags":["sale","hot"]}`, "tags:remove=sale", `,"$append":{"tags":["hot"]}}`},
		{`"$append":{"words":["p","r"]}`, "words:remove=p,r", `,"$remove":{"words":["p"]}}`},
		{`"$append":{"recipe":[{"item":"bar","count":9}]}`, "recipe:remove=bar", `,"$remove":{"recipe":["bar"]}}`},
		{`"$append":{"words":["r"]}`, "words:append=s,r", `,"$append":{"words":["r","s"]}}`},
		{`"$append":{"words":["r"]}`, "words:append= words:append=s", `,"$append":{"words":["s"]}}`},
		{`"$remove":{"words":["p"]}`, "words:remove=q", `,"$remove":{"words":["p","q"]}}`},
		{`"$add":{"price":1}`, "words:append=p words:remove=p", `"$remove":{"words":["p"]},"$append":{"words":["p"]}}`},
	} {
		r := layered(t, `,"fields":{"cost":{"a":1,"b":2}}`, ","+c.mod, "")
		var assignments []Assignment
		for text := range strings.FieldsSeq(c.texts) {
			a, err := Parse(text)
			expect.OK(t, err)
			a.More = true
			assignments = append(assignments, a)
		}
		err := r.Update(func(tx *itemreg.Tx) error { return In(tx, "mod").Apply("axe", assignments) })
		if got := fmt.Sprint(said(r, "mod"), err); !strings.Contains(got, c.want) {
			t.Errorf("%s over %s gives %s, want %s", c.texts, c.mod, got, c.want)
		}
	}
}

func TestAFieldMayHaveAColonInItsName(t *testing.T) {
	for text, want := range map[string]string{
		"stat:add=2": `"stat:add":2`, "this:and=2": `"this:and":2`, "price:add=2": `"price":7`, "price:ad=2": `"ad" is no relative change`,
	} {
		r, err := itemreg.New(itemreg.Definition{Name: "axe", Fields: map[string]any{"price": 5, "stat:add": 1}})
		expect.OK(t, err)
		a, err := Parse(text)
		expect.OK(t, err)
		err = r.Update(func(tx *itemreg.Tx) error { return In(tx, "").Apply("axe", []Assignment{a}) })
		axe, _ := r.Lookup("axe")
		if got := fmt.Sprint(value.JSON(axe.Fields()), err); !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}
