package itemreg_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/formula"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/release/subset"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/rules"
	"github.com/itemreg/itemreg/schema"
)

const marketSchema = `{"kinds": {
	"goods": {"fields": {
		"tax": "int8 = (sell * -0.7)", "sell": "uint32 = (price / 2)", "price": "uint32 = 90", "note": "string",
		"base": "ref(goods)", "depth": "uint32 required = ((base.depth ?? 0) + 1)", "below": "ref = (base.base)"}},
	"shop": {"fields": {"item": "ref(goods)", "extras": "list<ref>", "price": "uint32 = (item.price)"},
		"rules": ["price >= item.sell", "all(extras, .sell < 50)"]}}}`

func inMemory(t *testing.T, evaluator schema.Evaluator) *itemreg.Registry {
	r, err := itemreg.Open("", &itemreg.Options{InMemory: true, Rules: evaluator})
	ok(t, err)
	return r
}

func ware(name string, f fields) def { return def{Name: name, Kind: "goods", Fields: f} }

func TestComputedDefaults(t *testing.T) {
	r := inMemory(t, rules.New())
	ok(t, setSchema(t, r, marketSchema,
		ware("tea", nil), ware("jam", fields{"price": 5, "base": "tea"}), ware("pie", fields{"sell": nil, "base": "jam"}),
		def{Name: "dear", Kind: "goods", Template: true, Fields: fields{"price": 101}},
		def{Name: "cake", Parent: "dear"}, def{Name: "bun", Parent: "jam", Fields: fields{"price": 8}}))
	for name, want := range map[string]string{
		"tea":  "map[depth:1 price:90 sell:45 tax:-32]",
		"jam":  "map[base:tea depth:2 price:5 sell:3 tax:-2]",
		"pie":  "map[base:jam below:tea depth:3 price:90 sell:<nil>]",
		"cake": "map[depth:1 price:101 sell:51 tax:-36]",
		"bun":  "map[base:tea depth:2 price:8 sell:4 tax:-3]",
	} {
		equal(t, fmt.Sprint(item(t, r, name).Fields()), want)
	}
	dear, _ := r.Snapshot().Template("dear")
	equal(t, []fields{dear.Fields(), item(t, r, "tea").Definition().Fields}, []fields{{"price": int64(101)}, {}})

	ok(t, errors.Join(rename(r, "tea", "leaf"), put(r, ware("leaf", fields{"depth": 10}))))
	equal(t, fmt.Sprint(item(t, r, "pie").Fields()), "map[base:jam below:leaf depth:12 price:90 sell:<nil>]")

	narrowed, err := subset.Of(r.Snapshot(), subset.List{Fields: []string{"sell", "below"}})
	ok(t, err)
	jam, _ := narrowed.Lookup("jam")
	equal(t, jam.Definition().Fields, fields{"sell": int64(3)})

	err = put(r, ware("gem", fields{"price": 1000}))
	equal(t, problemsOf(t, err), []string{"gem tax"})
	fails(t, err, "its default (sell * -0.7): -350 is too small for int8")
	err = put(r, ware("leaf", fields{"base": "pie"}))
	equal(t, problemsOf(t, err), []string{"jam depth"})
	fails(t, err, "depth of jam → depth of leaf → depth of pie → depth of jam")
	equal(t, problemsOf(t, put(r, ware("leaf", fields{"depth": "deep"}))), []string{"leaf depth"})
}

// onlyRules hides all but the promised interface.
type onlyRules struct{ schema.Evaluator }

func TestFaultyDefaults(t *testing.T) {
	for declared, want := range map[string]string{
		`"a": "int = (b)", "b": "int = (c + a)", "c": "int"`: "a → b → a",
		`"a": "int = (fields[b])", "b": "string"`:            "name the field",
		`"a": "int = (prise)", "price": "int"`:               `did you mean "price"`,
		`"a": "int required = (b)", "b": "int"`:              "a value is required",
		`"a": "int = (1 / b)", "b": "int = 0"`:               "divides by zero",
		`"a": "ref = ('y')"`:                                 `no item is named "y"`,
	} {
		fails(t, setSchema(t, inMemory(t, rules.New()), `{"fields": {`+declared+`}}`, def{Name: "x"}), want)
	}

	const text = `{"fields": {"a": "int = (1 + 1)"}}`
	r, path := create(t, itemreg.Options{Rules: rules.New()})
	ok(t, setSchema(t, r, text, def{Name: "x"}))
	fails(t, put(open(t, path), def{Name: "y"}), "computed defaults", "Options.Rules")
	own, err := itemreg.Open(path, &itemreg.Options{Rules: onlyRules{rules.New()}})
	ok(t, errors.Join(err, own.Check()))
	fails(t, put(own, def{Name: "y"}), "computed defaults")
	ok(t, own.Close())
}

func TestALongChainOfDefaults(t *testing.T) {
	const length = 5000
	defs := []def{ware("0", nil)}
	for i := 1; i < length; i++ {
		defs = append(defs, ware(fmt.Sprint(i), fields{"base": fmt.Sprint(i - 1)}))
	}
	r := inMemory(t, rules.New())
	ok(t, errors.Join(setSchema(t, r, marketSchema, defs...), put(r, ware("0", fields{"depth": 2}))))
	equal(t, item(t, r, fmt.Sprint(length-1)).Fields()["depth"], int64(length+1))
}

func TestAComputedReferenceMayLeadElsewhere(t *testing.T) {
	r := inMemory(t, rules.New())
	ok(t, setSchema(t, r, `{"fields": {"id": "int32 id", "n": "int", "to": "ref", "first": "ref = (n == 0 ? 1 : nil)", "far": "int = (to.first.n)"}}`,
		def{Name: "a", Fields: fields{"id": 1, "n": 10}}, def{Name: "b", Fields: fields{"id": 2, "n": 20}},
		def{Name: "hub", Fields: fields{"n": 0}}, def{Name: "reader", Fields: fields{"to": "hub"}}))
	equal(t, item(t, r, "reader").Fields()["far"], int64(10))
	ok(t, put(r, def{Name: "a", Fields: fields{"id": 2, "n": 10}}, def{Name: "b", Fields: fields{"id": 1, "n": 20}}))
	equal(t, item(t, r, "reader").Fields()["far"], int64(20))
}

// counting counts the checks of rules.
type counting struct {
	formula.Rules
	checks *int
}

func (c counting) CompileRule(s *schema.Schema, k *schema.Kind, text string) (commit.Rule, error) {
	rule, err := c.Rules.CompileRule(s, k, text)
	check := rule.Check
	rule.Check = func(fields map[string]any, follow commit.Follow) (bool, string, error) {
		*c.checks++
		return check(fields, follow)
	}
	return rule, err
}

func TestOnlyRulesThatReadAChangeAreChecked(t *testing.T) {
	var defs []def
	for i := range 100 {
		name := fmt.Sprint("goods_", i)
		defs = append(defs, ware(name, nil), def{Name: "shop/" + name, Kind: "shop", Fields: fields{"item": name, "price": 50, "extras": []any{"goods_0"}}})
	}
	checks := 0
	r := inMemory(t, counting{checks: &checks})
	ok(t, setSchema(t, r, marketSchema, defs...))
	checksOf := func(d def) int {
		checks = 0
		ok(t, put(r, d))
		return checks
	}
	equal(t, []int{checksOf(ware("goods_0", fields{"note": "new"})), checksOf(ware("goods_7", fields{"price": 100}))}, []int{0, 2})
	fails(t, put(r, ware("goods_7", fields{"price": 102})), `"shop/goods_7"`, "price is 50, item.sell is 51")
	equal(t, len(problemsOf(t, put(r, ware("goods_0", fields{"sell": 50})))), 100)
}

const webSchema = `{
	"fields": {"id": "int32 id", "n": "int", "to": "ref", "all": "map<ref, int>", "twice": "int = (n * 2)"},
	"kinds": {
		"plain": {},
		"sum": {"fields": {"total": "int = ((n ?? 0) + (to.total ?? to.twice ?? 0))", "via": "ref = (n > 2 ? to.to : nil)"}},
		"far": {"fields": {"total": "int = (to.to.n)", "via": "ref = (n == 1 ? 1 : nil)", "last": "int = (via.twice)"},
			"rules": ["to.via.n != 3", "sum(keys(all), .total) != 4"]},
		"named": {"rules": ["to.to != 'b'"]}
	},
	"missing": ["mithril"]}`

func randomWebCall(rng *rand.Rand, tx *itemreg.Tx) {
	one := func(list ...string) string { return list[rng.IntN(len(list))] }
	name := func() string { return one("a", "b", "B", "c", "d", "e", "f", "mithril", "1") }
	d, exists := tx.Get(name())
	if !exists {
		d = def{Name: name(), Kind: one("plain", "sum", "sum", "far", "far", "named"), Fields: fields{}}
	}
	switch rng.IntN(20) {
	case 0:
		_ = tx.Delete(name())
	case 1:
		_, _ = tx.Rename(name(), name()), tx.Free(name())
	case 2:
		_, _ = tx.Merge(name(), name()), tx.Free(name())
	case 3:
		d.Kind, d.Template = one("", "plain", "sum", "far", "named"), rng.IntN(6) == 0
	case 4:
		d.Parent = one("", name())
	case 5:
		d.Fields["all"] = fields{name(): 1}
	case 6, 7, 8:
		delete(d.Fields, one("total", "total", "twice", "n", "to", "id"))
	case 9, 10, 11, 12:
		d.Fields["to"] = name()
	default:
		d.Fields[one("n", "n", "n", "n", "total", "twice", "id")] = rng.IntN(5)
	}
	if _, still := tx.Get(d.Name); still == exists {
		_ = tx.Put(d)
	}
}

// Setting the note on compact records makes every record again, so with it the same calls show what a fresh build would refuse.
func TestEditsThroughReferencesEqualAFreshBuild(t *testing.T) {
	seeds, commits, refusals := uint64(20), 0, 0
	if !testenv.Full() {
		seeds = 5
	}
	for seed := range seeds {
		r := inMemory(t, rules.New())
		ok(t, setSchema(t, r, webSchema))
		for step := range uint64(200) {
			calls := func(tx *itemreg.Tx) error {
				rng := rand.New(rand.NewPCG(seed, step))
				for range 1 + rng.IntN(2) {
					randomWebCall(rng, tx)
				}
				return nil
			}
			want, wantErr := r.DryRun(func(tx *itemreg.Tx) error {
				return errors.Join(calls(tx), tx.SetNote(record.CompactNote, "on"))
			})
			if err := r.Update(calls); (err == nil) != (wantErr == nil) {
				t.Fatalf("seed %d, step %d: got %v, want %v", seed, step, err, wantErr)
			} else if err != nil {
				if slices.ContainsFunc(problemsOf(t, err), func(p string) bool { return p[len(p)-1] == ' ' }) {
					refusals++
				}
				continue
			}
			commits++
			if changes := want.Changes(r.Snapshot()); len(changes) > 0 {
				t.Fatalf("seed %d, step %d: a fresh build differs: %v", seed, step, changes)
			}
		}
		fresh, err := rebuild(r.Snapshot())
		ok(t, err)
		equal(t, fresh.Snapshot().Digest(), r.Snapshot().Digest())
	}
	if commits < int(seeds)*80 || refusals < int(seeds) {
		t.Errorf("only %d commits, and %d refusals by rules", commits, refusals)
	}
}
