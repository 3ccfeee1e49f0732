package source_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

func registry(t *testing.T, s *schema.Schema) *itemreg.Registry {
	t.Helper()
	r, err := itemreg.New()
	if err == nil {
		err = r.Update(func(tx *itemreg.Tx) error { return tx.SetSchema(s) })
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func create(t *testing.T, hasher strhash.Hasher) (r *itemreg.Registry, path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "items.db")
	r, err := itemreg.Open(path, &itemreg.Options{Create: true, Algorithm: hasher.Algorithm, CaseSensitive: hasher.CaseSensitive})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	return r, path
}

func apply(r *itemreg.Registry, set *source.Set, opts source.ApplyOptions) (result *source.Result, err error) {
	err = r.Update(func(tx *itemreg.Tx) error {
		result, err = set.Apply(tx, opts)
		return err
	})
	return result, err
}

func mustApply(t *testing.T, r *itemreg.Registry, set *source.Set, opts source.ApplyOptions) string {
	t.Helper()
	result, err := apply(r, set, opts)
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(*result)
}

func problems(err error) source.Problems {
	ps, _ := errors.AsType[source.Problems](err)
	return ps
}

func csv(text string) *source.Set { return read(opts{}, "a.csv", text) }

func own(r *itemreg.Registry, name string) string {
	it, ok := r.Lookup(name)
	if !ok {
		return "absent"
	}
	text, _ := it.Definition().MarshalJSON()
	return strings.ReplaceAll(string(text), `"`, "'")
}

func TestApplyCounts(t *testing.T) {
	r := registry(t, nil)
	mustApply(t, r, csv("key,n\na,1\nb,2\nc,3"), source.ApplyOptions{})
	if got := mustApply(t, r, csv("key,n\nd,4\nb,5\na,1"), source.ApplyOptions{}); got != "{[d] [b] [] 1}" {
		t.Errorf("got %s", got)
	}
	before := r.Snapshot()
	if got := mustApply(t, r, csv("key,n\nb,5\nnew,0\nc,3\na,1\nd,4"), source.ApplyOptions{Sync: true}); got != "{[new] [] [] 4}" || len(r.Snapshot().Changes(before)) != 1 {
		t.Errorf("inserting a row and reordering the file gave %s", got)
	}
}

func TestMerge(t *testing.T) {
	r := registry(t, nil)
	mustApply(t, r, csv("key,kind,tags,label.en,n,cost.gold\na,k,t,A,1,2"), source.ApplyOptions{})
	const more = "key,label.de,n,cost.gem\na,Ä,,3"
	mustApply(t, r, csv(more), source.ApplyOptions{Merge: true})
	if got := own(r, "a"); got != "{'name':'a','kind':'k','tags':['t'],'labels':{'de':'Ä','en':'A'},'fields':{'cost':{'gem':3,'gold':2},'n':1}}" {
		t.Errorf("merged: %s", got)
	}
	mustApply(t, r, csv(more), source.ApplyOptions{})
	if got := own(r, "a"); got != "{'name':'a','labels':{'de':'Ä'},'fields':{'cost':{'gem':3}}}" {
		t.Errorf("replaced: %s", got)
	}
}

func TestSyncNeedsLeaveToRemoveMany(t *testing.T) {
	first := func(n int) *source.Set {
		text := "key\n"
		for i := range n {
			text += fmt.Sprintf("item_%d\n", i)
		}
		return csv(text)
	}
	for _, c := range []struct {
		had, left int
		refused   bool
	}{{200, 180, false}, {200, 179, true}, {12, 2, false}, {12, 1, true}} {
		r := registry(t, nil)
		mustApply(t, r, first(c.had), source.ApplyOptions{})
		_, err := apply(r, first(c.left), source.ApplyOptions{Sync: true})
		if errors.Is(err, source.ErrTooManyRemoved) != c.refused || (r.Snapshot().Len() == c.had) != c.refused {
			t.Errorf("%+v: %v", c, err)
		}
		if mustApply(t, r, first(c.left), source.ApplyOptions{Sync: true, AllowRemove: true}); r.Snapshot().Len() != c.left {
			t.Errorf("%+v: %d items are left", c, r.Snapshot().Len())
		}
	}
}

func TestDuplicates(t *testing.T) {
	files := func() *source.Set {
		return read(opts{}, "a.csv", "key,n\nWolf_Pelt,1", "b.yml", "- {key: x}\n- {key: wolf_pelt, n: 2}")
	}
	_, err := apply(registry(t, nil), files(), source.ApplyOptions{})
	wantProblems(t, "errors", problems(err), `b.yml:2: duplicate key "wolf_pelt" (first at a.csv:2, as "Wolf_Pelt")`)
	for choice, want := range map[source.OnDuplicate]string{source.KeepFirst: "'n':1", source.KeepLast: "'n':2"} {
		r, set := registry(t, nil), files()
		mustApply(t, r, set, source.ApplyOptions{OnDuplicate: choice})
		if got := own(r, "wolf_pelt"); !strings.Contains(got, want) || len(set.Warnings) != 1 {
			t.Errorf("%s: got %s, %v", choice, got, set.Warnings)
		}
	}
	r, _ := create(t, strhash.Hasher{CaseSensitive: true})
	if mustApply(t, r, files(), source.ApplyOptions{}); r.Snapshot().Len() != 3 {
		t.Errorf("a case-sensitive registry has %d items", r.Snapshot().Len())
	}
	_, err = apply(registry(t, nil), csv("name,id,n,code\na,1,5,x\na,2,5,y"), source.ApplyOptions{})
	wantProblems(t, "errors", problems(err), `values don't repeat: "id", "code"`)
}

func TestCollisions(t *testing.T) {
	for algorithm, c := range map[strhash.Algorithm][3]string{
		strhash.FNV1a: {"moon_wand_26263", "bone_bow_80028", "f95f9251"},
		strhash.CRC32: {"bone_cape_40732", "wild_ore_49641", "0x"},
	} {
		r, _ := create(t, strhash.Hasher{Algorithm: algorithm})
		_, together := apply(r, csv("key\n"+c[0]+"\n"+c[1]), source.ApplyOptions{})
		wantProblems(t, "in one import", problems(together), "is at a.csv:2")
		mustApply(t, r, csv("key\n"+c[0]), source.ApplyOptions{})
		_, apart := apply(r, csv("key\nother\n"+c[1]), source.ApplyOptions{})
		for _, want := range append(c[:], "a.csv:3: ") {
			wantProblems(t, "in one import", problems(together), want)
			wantProblems(t, "in two imports", problems(apart), want)
		}
		if r.Snapshot().Len() != 1 {
			t.Errorf("the registry has %d items", r.Snapshot().Len())
		}
	}
}

func TestNames(t *testing.T) {
	r := registry(t, nil)
	_, err := apply(r, csv("key\niron\u200Bsword\n0x12\n"+strings.Repeat("a", 1025)), source.ApplyOptions{})
	wantProblems(t, "errors", problems(err), "U+200B", "a.csv:3", "a.csv:4")
	if mustApply(t, r, csv("key\n\" sword\u00a0\""), source.ApplyOptions{}); own(r, "sword") != "{'name':'sword'}" {
		t.Errorf("got %s", own(r, "sword"))
	}
}

func TestLimitsOfAnItem(t *testing.T) {
	nested := func(levels int) string {
		return `[{"name":"a","fields":` + strings.Repeat(`{"a":`, levels) + "1" + strings.Repeat("}", levels) + "}]"
	}
	wantProblems(t, "64 levels", read(opts{}, "a.json", nested(64)).Errors)
	wantProblems(t, "65 levels", read(opts{}, "a.json", nested(65)).Errors, "64")
	wantProblems(t, "size", read(opts{}, "a.jsonl", `{"key":"a","s":"`+strings.Repeat("x", 17<<20)+`"}`).Errors, "16 MiB")
}

func TestCommitProblemsGoToTheirCells(t *testing.T) {
	s := mustSchema(t, `{"fields": {"price": "uint8", "to": "list<ref>"}}`)
	const text = "key,parent,template,price,to[0],to[1]\nbase,,true,300,,\nsword,base,,,,swrod\naxe,bsae,,1,,"
	_, err := apply(registry(t, s), read(opts{Schema: s}, "a.csv", text), source.ApplyOptions{})
	wantProblems(t, "errors", problems(err), "a.csv:2: cell D2: base: price:", `a.csv:3: cell F3: sword: to[0]:`, "a.csv:4: cell B4: axe: parent:")

	// What seems to dangle may be in the file that could not be read.
	_, err = apply(registry(t, s), read(opts{Schema: s}, "a.csv", text, "b.json", "["), source.ApplyOptions{})
	wantProblems(t, "errors", problems(err), "b.json:1", "a.csv:2: cell D2")
}

func TestMisspeltColumnIsOneError(t *testing.T) {
	s := mustSchema(t, `{"fields": {"price": "uint8"}}`)
	_, err := apply(registry(t, s), read(opts{Schema: s}, "a.csv", "\nkey,pirce\na,1\nb,2"), source.ApplyOptions{})
	wantProblems(t, "errors", problems(err), `a.csv:2: cell B2: pirce: the schema has no such field (did you mean "price"?)`)
}
