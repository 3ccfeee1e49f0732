package codegen

import (
	"errors"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/pack"
)

func TestGoFindsFollowsAndTellsAbsentFromZero(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the compiler")
	}
	t.Parallel()
	w := workspace{t, t.TempDir()}
	in := withSchema(t, testdata(w, "finders.json"))
	in.Package = "main"
	r := must(itemreg.New())
	must(0, r.Update(func(tx *itemreg.Tx) error {
		err := tx.SetSchema(in.Schema)
		for _, def := range definitions(testdata(w, "finders_items.json")) {
			err, in.Items = errors.Join(err, tx.Put(def)), append(in.Items, Item{def.Name, def.Kind})
		}
		return err
	}))
	out := must(Generate("go", in))
	if len(out.Warnings) != 6 || !strings.Contains(out.Warnings[1], `Weapon has no finder for the index "lost"`) {
		t.Errorf("it warns %q", out.Warnings)
	}
	files := []string{w.write("items.go", string(out.Source)), w.write("main.go", testdata(w, "finders.go.txt")), w.write("changes.go", testdata(w, "finders_changes.go.txt"))}
	w.vet(files)
	packed := w.write("items.pack", string(must(pack.Marshal(r.Snapshot(), &pack.Options{KeepNames: true}))))
	if got := w.run(testenv.Tool(w, "go"), "run", files[0], files[1], files[2], packed); got != "ok\n" {
		t.Error(got)
	}
}

func TestAnIndexChangesNoOtherLanguageAndNoOtherName(t *testing.T) {
	const fields = `{"kinds": {"item": {"fields": {"level": "int", "next": "list<ref(item)>"}`
	plain, indexed := withSchema(t, fields+`}}}`), withSchema(t, fields+`, "indexes": {"level": "sorted"}}}}`)
	plain.Items = []Item{{Name: "indexes"}, {Name: "info"}}
	indexed.Items = plain.Items
	for _, lang := range Languages() {
		if same := generate(t, lang, plain) == generate(t, lang, indexed); same == (lang == "go") {
			t.Errorf("%s: the same with an index: %t", lang, same)
		}
	}
	if source := generate(t, "go", plain); !strings.Contains(source, "import \"github.com/itemreg/itemreg\"\n") {
		t.Errorf("with no index it imports more:\n%s", source)
	}
	if source := generate(t, "go", indexed); !strings.Contains(source, "ItemIndexes StringHash") || !strings.Contains(source, "ItemInfo StringHash") {
		t.Errorf("a constant has lost its name:\n%s", source)
	}
}

func TestAKindThatMayNotFitAnIndexOfAllItemsIsReported(t *testing.T) {
	in := withSchema(t, `{"fields": {"id": "int", "size": "int"}, "indexes": {"id": "unique"}, "kinds": {"hat": {"fields": {"size": "string"}}, "rock": {}}}`)
	if got := must(Generate("go", in)).Warnings; len(got) != 1 || !strings.Contains(got[0], `Hat gives the field "size" another type`) {
		t.Errorf("it warns %q", got)
	}
}

func TestAMethodWhoseNameHasAHashIsReported(t *testing.T) {
	in := withSchema(t, `{"kinds": {"strict": {}, "up": {"fields": {"level": "int", "r": "int"}, "indexes": {"level": "group", "level_count": "group(r)"}}}}`)
	out := must(Generate("go", in))
	const want = `the method for the index "level_count" of Up is called UpByLevelCount_`
	if len(out.Warnings) != 2 || !strings.Contains(out.Warnings[0], `"level" of Up`) || !strings.HasPrefix(out.Warnings[1], want) {
		t.Errorf("it warns %q", out.Warnings)
	}
	if !strings.Contains(string(out.Source), "func (v *Views) Strict_() error") {
		t.Errorf("Strict does not yield to the view of that name:\n%s", out.Source)
	}
}
