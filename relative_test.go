package itemreg_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/rules"
)

const goodsSchema = `{
	"records": {"drop": {"item": "ref required", "count": "uint8 = 1"}},
	"kinds": {"ore": {"fields": {"id": "int32 id"}}, "goods": {"fields": {
		"id": "int32 id", "price": "int32", "big": "uint64", "weight": "float", "stock": "uint8 = 10", "sell": "int32 = (price / 2)",
		"note": "string", "lasts": "duration", "until": "datetime", "day": "date", "sides": "flags(left, right)",
		"words": "list<string>", "parts": "list<ref>", "drops": "list<drop> by(item)", "cost": "map<ref, int32>",
		"damage": {"kind": "string", "amount": "int32 = 4"}}}}
}`

func native(t testing.TB, text string) (defs []def) {
	t.Helper()
	ok(t, json.Unmarshal([]byte("["+text+"]"), &defs))
	return defs
}

// withGoods returns a registry with the ores tin, whose id is 1, and zinc, and then tries to put native records.
func withGoods(t *testing.T, records string) (*itemreg.Registry, error) {
	r, _ := create(t, itemreg.Options{Rules: rules.New()})
	ok(t, setSchema(t, r, goodsSchema, native(t, `{"name": "tin", "kind": "ore", "fields": {"id": 1}}, {"name": "zinc", "kind": "ore"}`)...))
	return r, put(r, native(t, records)...)
}

func shown(it *itemreg.Item, path string) string {
	if path == "tags" {
		return strings.Join(it.Tags(), " ")
	} else if v, present := it.Field(path); present {
		return value.JSON(v)
	}
	return "absent"
}

func TestRelativeChanges(t *testing.T) {
	// The parent's fields, what the child says, a path, and its value or after "!" the paths of the problems.
	for _, c := range [][4]string{
		{`"price": 150`, `"$multiply": {"price": 0.7}`, "price", "105"},
		{`"price": 5`, `"$multiply": {"price": 0.5}`, "price", "3"},
		{`"price": -5`, `"$multiply": {"price": 0.5}`, "price", "-3"},
		{`"price": 1005`, `"$multiply": {"price": 0.1}`, "price", "101"},
		{`"big": 9007199254740993`, `"$multiply": {"big": 2000}`, "big", "18014398509481986000"},
		{`"weight": 10`, `"$multiply": {"weight": 0.75}`, "weight", "7.5"},
		{`"weight": 0.1`, `"$add": {"weight": 0.2}`, "weight", "0.3"},
		{`"price": 1`, `"$add": {"price": 5}, "$multiply": {"price": 2}, "fields": {"price": 10}`, "price", "25"},
		{``, `"$multiply": {"stock": 1.5}`, "stock", "15"},
		{``, `"$multiply": {"price": 2}`, "price", "absent"},
		{``, `"$add": {"price": 2}`, "price", "2"},
		{`"stock": null`, `"$multiply": {"stock": 2}`, "stock", "null"},
		{`"price": 100`, `"$multiply": {"price": 2, "sell": 0.5}`, "sell", "50"},
		{`"damage": {"kind": "cut"}`, `"$add": {"damage": {"amount": 3}}`, "damage", `{"amount":7,"kind":"cut"}`},
		{`"lasts": "1h"`, `"$multiply": {"lasts": 1.5}, "$add": {"lasts": "30s"}`, "lasts", `"1h30m30s"`},
		{`"until": "2026-12-31T12:00:00Z"`, `"$add": {"until": "1d"}`, "until", `"2027-01-01T12:00:00Z"`},
		{`"day": "2026-02-28"`, `"$add": {"day": "2d"}`, "day", `"2026-03-02"`},
		{`"words": ["a", "b", "a"]`, `"$append": {"words": ["a", "b"]}, "$remove": {"words": "a"}`, "words", `["b","a","b"]`},
		{``, `"$append": {"words": ["a"]}`, "words", `["a"]`},
		{``, `"$remove": {"words": ["a"]}`, "words", "absent"},
		{`"sides": ["left"]`, `"$append": {"sides": ["LEFT", "right"]}`, "sides", `["left","right"]`},
		{`"parts": ["TIN", "zinc"]`, `"$remove": {"parts": [1]}`, "parts", `["zinc"]`},
		{`"cost": {"TIN": 4, "zinc": 1}`, `"$multiply": {"cost": {"tin": 2}}, "$remove": {"cost": ["Zinc"]}`, "cost", `{"tin":8}`},
		{`"drops": [{"item": 1, "count": 2}]`, `"fields": {"drops": [{"item": "zinc"}, {"item": "Tin"}]}`, "drops", `[{"count":2,"item":"tin"},{"count":1,"item":"zinc"}]`},
		{`"drops": [{"item": "tin"}, {"item": "zinc"}]`, `"$remove": {"drops": ["tin"]}, "$multiply": {"drops": {"zinc": {"count": 3}}}`, "drops", `[{"count":3,"item":"zinc"}]`},
		{``, `"$remove": {"tags": ["old"]}, "$append": {"tags": "sale"}`, "tags", "goods sale"},
		{`"price": 100`, `"$multiply": {"price": 0.5}, "$layers": [{"name": "a", "$add": {"price": 1}}, {"name": "b", "$multiply": {"price": 2}}]`, "price", "102"},
		{`"price": 100`, `"$multiply": {"price": 0.5, "sell": 3}, "$layers": [{"name": "a", "fields": {"price": 8, "sell": 1}}]`, "sell", "1"},
		{`"note": "x", "price": 2`, `"$multiply": {"note": 2, "price": 2}, "$on_unfit": "skip"`, "price", "4"},

		{`"note": "x"`, `"$multiply": {"note": 2}`, "", "!x $multiply.note"},
		{`"price": 1`, `"$add": {"price": "7 g"}`, "", "!x $add.price"},
		{`"price": 1.2`, `"$multiply": {"price": 0.5}`, "", "!x $multiply.price, x price"},
		{`"price": 1`, `"$append": {"price": [1]}`, "", "!x $append.price"},
		{``, `"$multiply": {"prise": 2}`, "", "!x $multiply.prise"},
		{``, `"$add": {"id": 2}`, "", "!x $add.id"},
		{``, `"$add": {"tags": 2}`, "", "!x $add.tags"},
		{`"big": 2`, `"$multiply": {"big": 1e30}`, "", "!x $multiply.big"},
		{`"day": "2026-02-28"`, `"$add": {"day": "2h"}`, "", "!x $add.day"},
		{`"stock": 200`, `"$multiply": {"stock": 2}`, "", "!x stock"},
		{``, `"fields": {"drops": [{"item": "tin"}, {"item": 1}]}`, "", "!x drops[1].item"},
	} {
		t.Run(c[1], func(t *testing.T) {
			// The parent has no kind, so only the child tells what its values are.
			r, err := withGoods(t, `{"name": "base", "template": true, "tags": ["goods", "old"], "fields": {`+c[0]+`}}, {"name": "x", "kind": "goods", "parent": "base", `+c[1]+`}`)
			if problem, refused := strings.CutPrefix(c[3], "!"); refused {
				equal(t, problemsOf(t, err), strings.Split(problem, ", "))
				return
			}
			ok(t, err)
			equal(t, shown(item(t, r, "x"), c[2]), c[3])
		})
	}
}

func TestTheEarlierParentWins(t *testing.T) {
	r, err := withGoods(t, `
		{"name": "root", "template": true, "kind": "goods", "fields": {"price": 100, "note": "root"}},
		{"name": "cheap", "template": true, "parent": "root", "tags": ["cheap"], "$multiply": {"price": 0.5}},
		{"name": "heavy", "template": true, "parent": "root", "tags": ["heavy"], "fields": {"price": 7, "weight": 9}},
		{"name": "x", "parent": ["cheap", "HEAVY"], "$add": {"price": 1}}`)
	ok(t, err)
	x := item(t, r, "x")
	equal(t, []string{x.Kind(), shown(x, "price"), shown(x, "weight"), shown(x, "tags")}, []string{"goods", "51", "9.0", "cheap heavy"})

	ok(t, rename(r, "heavy", "massive"))
	ok(t, put(r, native(t, `{"name": "massive", "template": true, "fields": {"weight": 12}}`)...))
	x = item(t, r, "x")
	equal(t, x.Parents(), []string{"cheap", "massive"})
	equal(t, shown(x, "weight"), "12.0")
	equal(t, names(r.Snapshot().Children(r.Snapshot().Hasher().Sum("massive"))), []string{"x"})
	equal(t, problemsOf(t, remove(r, "massive")), []string{"x $parent"})
	equal(t, problemsOf(t, put(r, def{Name: "massive", Template: true, Parent: "root", MoreParents: []string{"x"}})), []string{"massive $parent"})
}

func TestAParentsPlainValueEndsChangesToAComputedDefault(t *testing.T) {
	r, err := withGoods(t, `
		{"name": "dear", "template": true, "kind": "goods", "$add": {"sell": 5}},
		{"name": "fixed", "template": true, "parent": "dear", "fields": {"sell": 9}},
		{"name": "priced", "template": true, "fields": {"price": 100}},
		{"name": "x", "parent": ["fixed", "priced"]}`)
	ok(t, err)
	equal(t, shown(item(t, r, "x"), "sell"), "9")
}

func TestAFieldNamedLikeAChangeStaysAField(t *testing.T) {
	r, _ := create(t, itemreg.Options{}, def{Name: "x", Fields: fields{"price": 1, "$add": fields{"price": 2}}})
	equal(t, value.JSON(item(t, r, "x").Fields()), `{"$add":{"price":2},"price":1}`)
	fails(t, put(r, def{Name: "x", Relative: map[string]fields{"multipy": {"price": 2}}}), `"multipy"`, `"multiply"`)
}

func TestRevertKeepsLaterChangesToLayers(t *testing.T) {
	const x = `{"name":"x","kind":"goods","fields":{"price":100},"$layers":[{"name":"sale",`
	r, err := withGoods(t, x+`"$multiply":{"price":0.9}}]}`)
	ok(t, err)
	ok(t, put(r, native(t, x+`"$multiply":{"price":0.5}}]}`)...))
	halved := r.Snapshot().Revision()
	ok(t, put(r, native(t, x+`"$multiply":{"price":0.5,"stock":2}},{"name":"cn","labels":{"zh":"剑"}}]}`)...))
	ok(t, r.Revert(halved, nil))
	text, err := json.Marshal(item(t, r, "x").Definition())
	ok(t, err)
	equal(t, string(text), x+`"$multiply":{"price":0.9,"stock":2}},{"name":"cn","labels":{"zh":"剑"}}]}`)
}

func randomStatedPut(rng *rand.Rand, tx *itemreg.Tx) {
	one := func(list ...any) any { return list[rng.IntN(len(list))] }
	name := func() string { return one("a", "A", "b", "c", "d", "e", "f", "1").(string) }
	ref := func() any { return one(name(), name(), rng.IntN(3)) }
	layer := func() (l itemreg.Layer) {
		l.Fields = one(fields{}, fields{"price": rng.IntN(99)}, fields{"id": rng.IntN(3)}, fields{"parts": []any{ref(), ref()}}, fields{"drops": []any{fields{"item": ref(), "count": 2}}}).(fields)
		l.Relative = one(
			map[string]fields{}, map[string]fields{"multiply": {"price": 0.7, "sell": 2}}, map[string]fields{"append": {"parts": []any{ref()}}},
			map[string]fields{"remove": {"parts": []any{ref()}, "drops": []any{ref()}}},
		).(map[string]fields)
		if rng.IntN(3) == 0 {
			l.Parent, l.MoreParents = name(), []string{name()}[:rng.IntN(2)]
		}
		return l
	}
	own := layer()
	d := def{Name: name(), Kind: "goods", Parent: own.Parent, MoreParents: own.MoreParents, Fields: own.Fields, Relative: own.Relative, Template: rng.IntN(8) == 0}
	for i := range rng.IntN(3) {
		d.Layers = append(d.Layers, layer())
		d.Layers[i].Name = []string{"mod", "event"}[i]
	}
	_ = tx.Put(d)
}

func TestAnyEditsOfLayersAndChangesEqualAFreshBuild(t *testing.T) {
	commits, seeds := 0, testenv.Size(18, 60)
	for seed := range uint64(seeds) {
		rng := rand.New(rand.NewPCG(seed, 17))
		r, _ := itemreg.Open("", &itemreg.Options{InMemory: true, Rules: rules.New()})
		ok(t, setSchema(t, r, goodsSchema))
		name := func() string { return string(rune('a' + rng.IntN(7))) }
		for step := range 150 {
			before := r.Snapshot()
			_ = r.Update(func(tx *itemreg.Tx) error { // what is refused must change nothing
				switch rng.IntN(10) {
				case 0:
					return tx.Delete(name())
				case 1:
					return tx.Rename(name(), name())
				case 2:
					return tx.Free(name())
				}
				randomStatedPut(rng, tx)
				return nil
			})
			s := r.Snapshot()
			if s == before {
				continue
			}
			commits++
			if fresh, err := rebuild(s); err != nil || fresh.Snapshot().Digest() != s.Digest() {
				t.Fatalf("seed %d, step %d: a fresh build differs: %v %v", seed, step, err, fresh.Snapshot().Changes(s))
			}
		}
	}
	if commits < 17*seeds {
		t.Errorf("only %d edits were accepted", commits)
	}
}
