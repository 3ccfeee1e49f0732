package itemreg_test

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync/atomic"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/schema"
)

func quietServer(t *testing.T, path string, validate func(*itemreg.Snapshot) error) *itemreg.Registry {
	t.Helper()
	r, err := itemreg.Open(path, &itemreg.Options{Logger: slog.New(slog.DiscardHandler), Validate: validate})
	ok(t, err)
	return r
}

func TestReloadRefusesAVanishedField(t *testing.T) {
	type ware struct {
		Price int
		Drops []struct{ Chance int }
		Glow  int `itemreg:",optional"`
	}
	axe := func(f fields) def { return def{Name: "axe", Kind: "ware", Fields: f} }
	drops := func(key string) []any { return []any{fields{key: 5}} }
	declaring, err := schema.Parse([]byte(`{"kinds": {"ware": {"open": true, "fields": {"price": "int"}}}, "open": true}`))
	ok(t, err)
	for name, c := range map[string]struct {
		axe     def
		schema  *schema.Schema
		refused string
	}{
		"renamed":        {axe: axe(fields{"cost": 7, "drops": drops("chance")}), refused: "ware.Price"},
		"renamed within": {axe: axe(fields{"price": 7, "drops": drops("odds")}), refused: ".Chance"},
		"optional":       {axe: axe(fields{"price": 8, "drops": drops("chance")})},
		"declared":       {axe: axe(fields{"drops": drops("chance")}), schema: declaring},
		"no items":       {axe: def{Name: "axe", Kind: "junk"}},
	} {
		for _, how := range []string{"commit", "replace", "install"} {
			t.Run(name+"/"+how, func(t *testing.T) {
				other := def{Name: "coin", Kind: "money", Fields: fields{"price": 1}}
				writer, path := create(t, itemreg.Options{}, other, axe(fields{"price": 7, "glow": 1, "drops": drops("chance")}))
				if how != "commit" {
					path = tempPath(t)
					ok(t, writer.Snapshot().Strip(path))
				}
				r := quietServer(t, path, nil)
				wares, err := itemreg.Bind[ware](r, "ware")
				ok(t, errors.Join(err, writer.Update(func(tx *itemreg.Tx) error {
					if c.schema != nil {
						ok(t, tx.SetSchema(c.schema))
					}
					return tx.Put(c.axe)
				})))
				ok(t, writer.Snapshot().Strip(path+".new"))
				if how == "replace" {
					ok(t, os.Rename(path+".new", path))
				}
				if how == "install" {
					err = r.Install(path + ".new")
				} else {
					err = r.Reload()
				}
				if c.refused == "" {
					ok(t, err)
					equal(t, r.Snapshot().Revision(), uint64(2))
					return
				}
				is(t, err, itemreg.ErrRefused)
				fails(t, err, c.refused)
				served, _ := wares.Lookup("axe")
				equal(t, []int{served.Price, served.Drops[0].Chance}, []int{7, 5})
			})
		}
	}
}

func TestOwnCommitMayRemoveTheLastOfAField(t *testing.T) {
	type ware struct{ Price, Glow int }
	writer, path := create(t, itemreg.Options{}, priced("axe", 1), def{Name: "lamp", Fields: fields{"glow": 2}})
	r := quietServer(t, path, nil)
	wares, err := itemreg.Bind[ware](r)
	ok(t, errors.Join(err, put(writer, priced("axe", 2)), remove(r, "lamp")))
	ok(t, errors.Join(put(writer, priced("axe", 3)), r.Reload()))

	// That excuses no other field, and a commit does not let in what a reload refused.
	ok(t, put(writer, def{Name: "axe", Fields: fields{"cost": 3}}))
	fails(t, r.Reload(), "ware.Price")
	fails(t, put(r, def{Name: "rock"}), "ware.Price")
	axe, _ := wares.Lookup("axe")
	equal(t, axe.Price, 3)
	ok(t, put(r, priced("axe", 4)))
}

var gradesDecoded atomic.Int64

type countedGrade struct{}

func (*countedGrade) UnmarshalText([]byte) error {
	gradesDecoded.Add(1)
	return nil
}

func TestRareFieldCostsAReloadNoScan(t *testing.T) {
	type ware struct {
		Grade countedGrade
		Glow  int
	}
	graded := func(name string, glow ...int) def {
		d := def{Name: name, Fields: fields{"grade": "fine"}}
		for _, n := range glow {
			d.Fields["glow"] = n
		}
		return d
	}
	defs := []def{graded("lamp", 0)}
	for i := range 500 {
		defs = append(defs, graded(fmt.Sprint("gem_", i)))
	}
	writer, path := create(t, itemreg.Options{}, defs...)
	r := quietServer(t, path, nil)
	_, err := itemreg.Bind[ware](r)
	ok(t, err)
	decodes := func(d def) int64 {
		before := gradesDecoded.Load()
		ok(t, errors.Join(put(writer, d), r.Reload()))
		return gradesDecoded.Load() - before
	}
	equal(t, []int64{decodes(graded("new_1")), decodes(graded("new_2")), decodes(graded("lamp", 1))}, []int64{3, 1, 3})

	ok(t, errors.Join(put(writer, graded("lamp"), graded("torch", 1)), r.Reload(), remove(writer, "torch")))
	fails(t, r.Reload(), "ware.Glow")
}

type brittle struct{}

func (*brittle) UnmarshalText(text []byte) error {
	_ = text[0]
	return nil
}

func TestPanicOverNewDataRefusesIt(t *testing.T) {
	type ware struct {
		Grade brittle
		IDs   []int64
	}
	good := def{Name: "axe", Fields: fields{"grade": "a", "ids": []any{1}}}
	writer, path := create(t, itemreg.Options{}, good, priced("coin", 1))
	r := quietServer(t, path, func(s *itemreg.Snapshot) error {
		coin, _ := s.Lookup("coin")
		_ = coin.Name()
		return nil
	})
	wares, err := itemreg.Bind[ware](r)
	ok(t, err)
	_, err = itemreg.NewIndex(wares, func(w *ware) (int64, bool) {
		if w.IDs == nil {
			return 0, false
		}
		return w.IDs[0], true
	})
	ok(t, err)
	for _, spoil := range []func() error{
		func() error { return remove(writer, "coin") },
		func() error { return put(writer, def{Name: "axe", Fields: fields{"grade": "", "ids": []any{1}}}) },
		func() error { return put(writer, def{Name: "axe", Fields: fields{"grade": "a", "ids": []any{}}}) },
	} {
		served := r.Snapshot().Revision()
		ok(t, spoil())
		err := r.Reload()
		is(t, err, itemreg.ErrRefused)
		fails(t, err, "panic", "vanished_test.go:")
		equal(t, r.Snapshot().Revision(), served)
		ok(t, errors.Join(put(writer, good, priced("coin", 1)), r.Reload()))
	}
}
