package itemreg_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/rules"
)

const gearSchema = `{
	"fields": {"id": "int32 id", "price": "uint32", "sell": "uint32"},
	"rules": ["sell <= price"],
	"kinds": {
		"ore": {"fields": {"code": "string unique"}},
		"gear": {"fields": {"rarity": "enum(Common, Rare) = common", "made_of": "ref(ore)", "parts": "list<ref>", "cost": "map<ref, int32>"}}
	},
	"missing": ["mithril"]
}`

func gearRegistry(t *testing.T) (*itemreg.Registry, string) {
	r, path := create(t, itemreg.Options{Rules: rules.New()})
	ok(t, setSchema(t, r, gearSchema,
		def{Name: "Tin_Bar", Kind: "ore", Fields: fields{"id": 1, "code": "T"}},
		def{Name: "base", Template: true, Tags: []string{"metal"}, Fields: fields{"made_of": "tin_bar", "price": 10}},
		def{Name: "axe", Kind: "gear", Parent: "base", Fields: fields{"id": 2, "parts": []any{"axe", 1, "mithril"}, "cost": fields{"tin_bar": 3}}},
		def{Name: "big_axe", Parent: "axe", Tags: []string{"big"}, Fields: fields{"rarity": "RARE"}},
	))
	return r, path
}

func problemsOf(t *testing.T, err error) (list []string) {
	t.Helper()
	var invalid *itemreg.InvalidError
	if !errors.As(err, &invalid) {
		t.Fatalf("error is %v", err)
	}
	for _, p := range invalid.Problems {
		list = append(list, p.Item+" "+p.Path)
	}
	return list
}

func TestInheritance(t *testing.T) {
	r, _ := create(t, itemreg.Options{},
		def{Name: "gold_sabre", Parent: "SABRE", Tags: []string{"gold", "blade"}, Fields: fields{"stats": fields{"luck": 1}, "slots": []int{3}, "weight": nil}},
		def{Name: "sabre", Parent: "base_blade", Fields: fields{"stats": fields{"speed": 5}}},
		def{Name: "base_blade", Kind: "weapon", Tags: []string{"blade"}, Labels: map[string]string{"en": "Blade"},
			Fields: fields{"weight": 2, "size": 1, "stats": fields{"speed": 1, "edge": 2}, "slots": []int{1, 2}}},
		def{Name: "apple"})
	text, _ := item(t, r, "gold_sabre").MarshalJSON()
	equal(t, string(text), `{"name":"gold_sabre","hash":"`+itemreg.Hash("gold_sabre").Hex()+`","kind":"weapon","parent":"sabre","tags":["blade","gold"],`+
		`"fields":{"size":1,"slots":[3],"stats":{"edge":2,"luck":1,"speed":5},"weight":null}}`)
	equal(t, item(t, r, "sabre").Definition(), def{Name: "sabre", Parent: "base_blade", Fields: fields{"stats": fields{"speed": int64(5)}}})

	before := r.Snapshot()
	base := item(t, r, "base_blade").Definition()
	base.Fields["size"] = 9
	ok(t, put(r, base))
	var changed []string
	for _, c := range r.Snapshot().Changes(before) {
		changed = append(changed, string(c.Op)+" "+c.New.Name())
	}
	slices.Sort(changed)
	equal(t, changed, []string{"changed base_blade", "changed gold_sabre", "changed sabre"})

	fails(t, remove(r, "sabre"), `"gold_sabre", parent`, "would be removed")
	fails(t, put(r, def{Name: "base_blade", Parent: "gold_sabre"}), "base_blade → gold_sabre → sabre → base_blade")
	fails(t, put(r, def{Name: "x", Parent: "sabr"}), `did you mean "sabre"`)
}

func TestInheritanceDepthLimit(t *testing.T) {
	defs := []def{{Name: "0"}}
	for i := 1; i <= 65; i++ {
		defs = append(defs, def{Name: fmt.Sprint(i), Parent: fmt.Sprint(i - 1)})
	}
	_, err := itemreg.New(defs[:65]...)
	ok(t, err)
	_, err = itemreg.New(defs...)
	fails(t, err, "limit of 64")
}

func TestSchemaShapesItems(t *testing.T) {
	r, path := gearRegistry(t)
	equal(t, item(t, r, "big_axe").Fields(), fields{
		"price": int64(10), "rarity": "Rare", "made_of": "Tin_Bar", "parts": []any{"axe", "Tin_Bar", "mithril"}, "cost": fields{"Tin_Bar": int64(3)},
	})
	absent(t, r, "base")
	equal(t, []any{r.Snapshot().Len(), names(slices.Values(r.Snapshot().Templates()))}, []any{3, []string{"base"}})
	byID, _ := r.Snapshot().ByID(2)
	equal(t, byID.Name(), "axe")
	equal(t, len(r.Snapshot().ReferencesTo(itemreg.Hash("tin_bar"))), 6)

	got, _ := bind[struct {
		MadeOf itemreg.StringHash
		Cost   map[itemreg.StringHash]int
	}](t, r, "gear").Lookup("axe")
	equal(t, got.Cost[got.MadeOf], 3)
	_, err := itemreg.Bind[struct{ MadeOf string }](r)
	fails(t, err, "StringHash")
	var loose struct{ MadeOf, Cost any }
	ok(t, item(t, r, "axe").Decode(&loose))
	equal(t, []any{loose.MadeOf, loose.Cost}, []any{got.MadeOf, fields{got.MadeOf.Hex(): int64(3)}})

	fails(t, put(open(t, path), priced("x", 1)), "Options.Rules")
}

func TestAllProblemsComeTogether(t *testing.T) {
	r, _ := gearRegistry(t)
	err := put(r,
		def{Name: "base", Template: true, Fields: fields{"made_of": "axe"}},
		def{Name: "lead", Kind: "ore", Fields: fields{"code": "T"}},
		def{Name: "zinc", Kind: "ore", Fields: fields{"id": 2}},
		def{Name: "club", Kind: "gear", Fields: fields{"parts": []any{"tin_baz", 99, "base"}}},
		def{Name: "dear", Fields: fields{"price": 1, "sell": 2}},
		def{Name: "odd", Kind: "geer"})
	equal(t, problemsOf(t, err), []string{"base made_of", "club parts[0]", "club parts[1]", "club parts[2]", "dear ", "lead code", "odd $kind", "zinc id"})
	fails(t, err, `did you mean "Tin_Bar"`, "sell <= price", "is a template")

	equal(t, problemsOf(t, remove(r, "tin_bar")), []string{"axe cost.tin_bar", "axe parts[1]", "base made_of"})
	fails(t, put(r, def{Name: "Tin_Bar", Kind: "ore", Fields: fields{"id": 7}}), "parts[1]")
	fails(t, setSchema(t, r, `{"open": true, "fields": {"price": "uint8 0..5"}}`), `"base", price`)
}

func TestRenameRewritesLinksAndRedirects(t *testing.T) {
	r, _ := gearRegistry(t)
	ok(t, r.Update(func(tx *itemreg.Tx) error {
		return errors.Join(tx.Rename("tin_bar", "tin_ingot"), tx.Rename("axe", "hand_axe"), tx.Rename("hand_axe", "hatchet"), tx.Rename("base", "root"))
	}))
	root, _ := r.Snapshot().Template("root")
	equal(t, root.Definition().Fields["made_of"], "tin_ingot")
	equal(t, item(t, r, "axe").Definition(), def{Name: "hatchet", Kind: "gear", Parent: "root", Fields: fields{
		"id": int64(2), "parts": []any{"hatchet", int64(1), "mithril"}, "cost": fields{"tin_ingot": int64(3)},
	}})
	equal(t, []string{item(t, r, "big_axe").Parent(), item(t, r, "HAND_AXE").Name()}, []string{"hatchet", "hatchet"})

	is(t, put(r, def{Name: "AXE"}), itemreg.ErrNameTaken)
	is(t, rename(r, "big_axe", "axe"), itemreg.ErrNameTaken)
	fails(t, remove(r, "axe"), "old name")
	redirect := func(from, to string) error {
		return r.Update(func(tx *itemreg.Tx) error { return tx.Redirect(from, to) })
	}
	fails(t, redirect("hatchet", "axe"), "hatchet → axe → hatchet")
	fails(t, redirect("big_axe", "hatchet"), `"big_axe" is still an item`)

	ok(t, rename(r, "hatchet", "axe"))
	equal(t, item(t, r, "hatchet").Name(), "axe")
	equal(t, len(item(t, r, "axe").Redirects()), 2)
}

func TestFreedNameDoesNotCaptureOldReferences(t *testing.T) {
	r, _ := gearRegistry(t)
	ok(t, r.Update(func(tx *itemreg.Tx) error {
		return errors.Join(tx.Rename("tin_bar", "old_bar"), tx.Free("tin_bar"), tx.Put(def{Name: "tin_bar", Kind: "ore"}))
	}))
	equal(t, item(t, r, "big_axe").Fields()["made_of"], "old_bar")

	ok(t, r.Update(func(tx *itemreg.Tx) error { return tx.Merge("old_bar", "tin_bar") }))
	equal(t, item(t, r, "axe").Fields()["parts"], []any{"axe", "tin_bar", "mithril"})

	ok(t, r.Update(func(tx *itemreg.Tx) error { return errors.Join(tx.Rename("big_axe", "maul"), tx.Retire("maul")) }))
	equal(t, r.Snapshot().Retired(), []string{"big_axe", "maul"})
	absent(t, r, "big_axe")
	fails(t, put(r, def{Name: "big_axe"}), "retired")
}

// rebuild makes a registry in one commit from what s itself says.
func rebuild(s *itemreg.Snapshot) (*itemreg.Registry, error) {
	r, _ := itemreg.Open("", &itemreg.Options{InMemory: true, Rules: rules.New()})
	return r, r.Update(func(tx *itemreg.Tx) error {
		errs := []error{tx.SetSchema(s.Schema())}
		for _, it := range slices.AppendSeq(s.Templates(), s.All()) {
			errs = append(errs, tx.Put(it.Definition()))
			for _, old := range it.Redirects() {
				errs = append(errs, tx.Redirect(old, it.Name()))
			}
		}
		for _, name := range s.Retired() {
			errs = append(errs, tx.Retire(name))
		}
		return errors.Join(errs...)
	})
}

func randomCall(rng *rand.Rand, tx *itemreg.Tx) {
	one := func(list ...string) string { return list[rng.IntN(len(list))] }
	name := func() string { return one("a", "A", "b", "c", "d", "e", "f", "g", "mithril", "1", "2") }
	// Refused calls are part of the test: they must change nothing.
	switch rng.IntN(12) {
	case 0:
		_ = tx.Delete(name())
	case 1, 2:
		_ = tx.Rename(name(), name())
	case 3:
		_ = tx.Merge(name(), name())
	case 4:
		_, _ = tx.Free(name()), tx.Free(name())
	case 5:
		_ = []func(string) error{tx.Retire, func(from string) error { return tx.Redirect(from, name()) }}[rng.IntN(2)](name())
	default:
		d := def{Name: name(), Kind: one("", "gear", "gear", "ore"), Template: rng.IntN(8) == 0, Tags: []string{one("x", "y")}, Fields: fields{}}
		if rng.IntN(3) == 0 {
			d.Parent = name()
		}
		if rng.IntN(2) == 0 {
			d.Fields["id"] = rng.IntN(5)
		}
		switch n := rng.IntN(6); {
		case d.Kind == "ore":
			d.Fields["code"] = one("p", "q", "r")
		case d.Kind == "gear" && n < 4:
			d.Fields[[]string{"made_of", "parts", "parts", "cost"}[n]] = []any{name(), []any{name()}, []any{rng.IntN(5)}, fields{name(): 1}}[n]
		}
		_ = tx.Put(d)
	}
}

func TestAnyEditsEqualAFreshBuild(t *testing.T) {
	commits := 0
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 3))
		r, _ := itemreg.Open("", &itemreg.Options{InMemory: true, Rules: rules.New()})
		ok(t, setSchema(t, r, gearSchema))
		v := bind[struct{ Name string }](t, r, "gear")
		for step := range 100 {
			before := r.Snapshot()
			err := r.Update(func(tx *itemreg.Tx) error {
				for range 1 + rng.IntN(3) {
					randomCall(rng, tx)
				}
				return nil
			})
			s := r.Snapshot()
			if err != nil {
				problemsOf(t, err)
			}
			if s == before {
				continue
			}
			commits++
			fresh, err := rebuild(s)
			if err != nil || fresh.Snapshot().Digest() != s.Digest() {
				t.Fatalf("seed %d, step %d: a fresh build differs: %v %v", seed, step, err, fresh.Snapshot().Changes(s))
			}
			equal(t, names(s.ByTag("x")), names(fresh.Snapshot().ByTag("x")))
			equal(t, v.Len(), len(names(s.ByKind("gear"))))
			for _, e := range s.Names() {
				it, found := s.Get(e.Hash)
				got, inView := v.Get(e.Hash)
				if inView != (found && it.Kind() == "gear") || inView && got.Name != it.Name() {
					t.Fatalf("seed %d, step %d: the view is wrong about %s", seed, step, e.Name)
				}
			}
		}
	}
	if commits < 1000 {
		t.Errorf("only %d edits were accepted", commits)
	}
}
