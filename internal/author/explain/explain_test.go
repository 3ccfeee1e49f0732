package explain_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/explain"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/rules"
	"github.com/itemreg/itemreg/schema"
)

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// summary has a line for each value. An overridden step is in brackets.
func summary(e *explain.Explanation) string {
	var b strings.Builder
	for _, v := range e.Values {
		b.WriteString(v.Path)
		if v.Result != nil {
			b.WriteString(" = " + value.JSON(v.Result.V))
		}
		for _, s := range v.Steps {
			text := strings.Trim(s.Item+"/"+s.Layer, "/") + " " + s.Op + " " + s.Formula
			if s.Result != nil {
				text += " " + value.JSON(s.Result.V)
			}
			if s.Place.File != "" {
				text += fmt.Sprintf(" %s:%d%s", filepath.Base(s.Place.File), s.Place.Line, s.Place.Cell)
			}
			if s.Unfit {
				text += " unfit"
			} else if s.Skipped != "" {
				text += " skipped"
			}
			if text = strings.Join(strings.Fields(text), " "); s.Overridden {
				text = "(" + text + ")"
			}
			b.WriteString(" | " + text)
		}
		b.WriteByte('\n')
	}
	return b.String()
}

func wantSummary(t *testing.T, e *explain.Explanation, want string) {
	t.Helper()
	if got := summary(e); strings.TrimSpace(got) != strings.TrimSpace(want) {
		t.Errorf("got\n%s\nwant\n%s", got, strings.TrimSpace(want))
	}
}

func registry(t *testing.T, schemaText, records string) *itemreg.Registry {
	t.Helper()
	reg, err := itemreg.Open("", &itemreg.Options{InMemory: true, Rules: rules.New()})
	ok(t, err)
	var defs []itemreg.Definition
	ok(t, json.Unmarshal([]byte(records), &defs))
	ok(t, reg.Update(func(tx *itemreg.Tx) error {
		if schemaText != "" {
			s, err := schema.Parse([]byte(schemaText))
			ok(t, err)
			ok(t, tx.SetSchema(s))
		}
		for _, def := range defs {
			ok(t, tx.Put(def))
		}
		return nil
	}))
	return reg
}

func TestSteps(t *testing.T) {
	for name, c := range map[string]struct{ schema, records, want string }{
		"parents and layers": {"", `[
			{"name": "base", "template": true, "kind": "tool", "tags": ["a"], "labels": {"en": "Base"}, "fields": {"price": 100, "stats": {"hp": 1, "mp": 2}}},
			{"name": "x", "parent": "base", "labels": {"en": "X"}, "fields": {"stats": {"hp": 5}}, "$add": {"price": 50}, "$layers": [
				{"name": "sale", "labels": {"en": "Cheap X"}, "tags": ["sale"], "$multiply": {"price": 0.7, "weight": 2}, "$remove": {"tags": "a", "stats": "mp"}}]}]`, `
$kind = "tool" | base set "tool"
$parent = "base" | x set "base"
$tags = ["sale"] | base append ["a"] | x/sale append ["a","sale"] | x/sale remove ["sale"]
$labels.en = "Cheap X" | (x set "X") | x/sale set "Cheap X"
price = 105 | base set 100 | x add 150 | x/sale multiply 105
stats.hp = 5 | (base set 1) | x set 5
stats.mp | (base set 2) | x/sale remove
weight | x/sale multiply skipped`},

		"the earlier parent wins with what it inherits": {"", `[
			{"name": "root", "fields": {"price": 10}}, {"name": "a", "parent": "root"},
			{"name": "b", "parent": "root", "fields": {"size": 1}, "$multiply": {"price": 2}},
			{"name": "x", "parent": ["a", "b"]}]`, `
$parent = ["a","b"] | x set ["a","b"]
price = 10 | (b multiply 20) | root set 10
size = 1 | b set 1`},

		"a plain value ends changes, and an unfit one is skipped": {"", `[
			{"name": "x", "fields": {"price": 1, "note": "hi", "size": {"w": 1}}, "$add": {"price": 1, "note": 1}, "$on_unfit": "skip",
			 "$layers": [{"name": "mod", "fields": {"price": 7, "size": 3}}]}]`, `
note = "hi" | x set "hi" | x add "hi" unfit
price = 7 | (x set 1) | (x add 2) | x/mod set 7
size = 3 | x/mod set 3
size.w | (x set 1)`},

		"defaults": {`{"kinds": {"item": {"fields": {"id": "int id", "price": "int = 10", "stack": "int = 99", "sell": "int = (price * 2)", "buy": "int = (price * 3)"}}}}`, `[
			{"name": "base", "kind": "item", "fields": {"id": 1}, "$add": {"buy": 1}},
			{"name": "x", "parent": "base", "fields": {"id": 2, "buy": 4}, "$add": {"price": 5, "sell": 1}}]`, `
$kind = "item" | base set "item"
$parent = "base" | x set "base"
buy = 4 | (base add) | x set 4
id = 2 | x set 2
price = 15 | default 10 | x add 15
sell = 31 | computed price * 2 30 | x add 31
stack = 99 | default 99`},

		"another case of a union starts afresh": {`{"unions": {"offer": {"cut": {"count": "int = 5"}, "gift": {"count": "int = 1"}}}, "fields": {"offer": "offer"}}`, `[
			{"name": "base", "fields": {"offer": {"type": "cut", "count": 20}}},
			{"name": "x", "parent": "base", "fields": {"offer": {"type": "gift"}}, "$add": {"offer": {"count": 2}}}]`, `
$parent = "base" | x set "base"
offer.count = 3 | (base set 20) | default 1 | x add 3
offer.type = "gift" | (base set "cut") | x set "gift"`},

		"entries by key": {`{"records": {"drop": {"item": "ref", "count": "int = 1"}}, "kinds": {"item": {"fields": {"drops": "list<drop> by(item)"}}}}`, `[
			{"name": "iron", "kind": "item"}, {"name": "tin", "kind": "item"}, {"name": "gold", "kind": "item"},
			{"name": "base", "kind": "item", "fields": {"drops": [{"item": "tin", "count": 9}, {"item": "iron", "count": 2}]}},
			{"name": "x", "parent": "base", "fields": {"drops": [{"item": "IRON", "count": 3}]},
			 "$multiply": {"drops": {"iron": {"count": 2}}}, "$remove": {"drops": ["tin"]}, "$append": {"drops": [{"item": "gold"}]}}]`, `
$kind = "item" | base set "item"
$parent = "base" | x set "base"
drops[item=iron].count = 6 | (base set 2) | x set 3 | x multiply 6
drops[item=gold].count = 1 | default 1
drops[item=gold].item = "gold" | x append "gold"
drops[item=tin].count | (base set 9) | x remove`},
	} {
		t.Run(name, func(t *testing.T) {
			e, err := explain.Item(registry(t, c.schema, c.records), "X", explain.Options{})
			ok(t, err)
			if wantSummary(t, e, c.want); e.Notes != nil {
				t.Errorf("notes: %q", e.Notes)
			}
		})
	}
}

func TestPlacesFollowTheSources(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) { ok(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666)) }
	write("itemreg.yaml", "sources: [items.csv]\nlayers:\n  redo: {sources: [redo.csv], mode: replace}\n  sale: {sources: [sale.csv]}\n")
	write("items.csv", "name,parent,price,size\nbase,,1,2\nx,base,100,\n")
	write("redo.csv", "name,size\nbase,3\n")
	write("sale.csv", "name,price\nx,70\n")
	db := filepath.Join(dir, "items.db")
	_, _, err := project.Build(dir, db, project.ReadOptions{}, project.BuildOptions{Layers: []string{"redo", "sale"}})
	ok(t, err)
	reg, err := itemreg.Open(db, &itemreg.Options{ReadOnly: true, Rules: rules.New()})
	ok(t, err)
	want := func(note, text string) *explain.Explanation {
		t.Helper()
		e, err := explain.Item(reg, "x", explain.Options{DB: db})
		ok(t, err)
		if notes := strings.Join(e.Notes, " "); !strings.Contains(notes, note) || note == "" && notes != "" {
			t.Errorf("the notes are %q, want %q", notes, note)
		}
		wantSummary(t, e, text)
		return e
	}
	e := want("", `
$parent = "base" | x set "base" items.csv:3B3
price = 70 | (x set 100 items.csv:3C3) | x/sale set 70 sale.csv:2B2
size = 3 | base/redo set 3 redo.csv:2B2`)
	if len(e.SetAside) != 1 || e.SetAside[0].Item != "base" || e.SetAside[0].By != "redo" || e.SetAside[0].Place.Line != 2 {
		t.Errorf("set aside: %+v", e.SetAside)
	}

	write("sale.csv", "name,price\nx,60\n")
	want("have changed since the build", `
$parent = "base" | x set "base" items.csv:3B3
price = 70 | (x set 100 items.csv:3C3) | x/sale set 70
size = 3 | base/redo set 3 redo.csv:2B2`)

	ok(t, os.Remove(filepath.Join(dir, "itemreg.yaml")))
	want("is missing", `
$parent = "base" | x set "base" items.csv:3
price = 70 | (x set 100 items.csv:3) | x/sale set 70
size = 3 | base/redo set 3 redo.csv:2`)
}
