package codegen

import (
	"testing"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/pack"
)

func TestATablesTranslationReachesAGeneratedProgram(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs a compiler")
	}
	t.Parallel()
	w := workspace{t, t.TempDir()}
	w.write("itemreg.yaml", "sources: [{files: gear.csv, kind: gear}]\ntranslations: [texts.csv]\nschema: {kinds: {gear: {fields: {lore: text}}}}\n")
	w.write("gear.csv", "key,label,lore\naxe,Old,Old\n")
	w.write("texts.csv", "key,pt,zh-Hant,lore.pt,lore.zh-Hant\naxe,Velho,舊,Velho,舊\n")
	items := must(must(project.Load(w.dir)).Read(project.ReadOptions{}).Snapshot())
	in := Input{Schema: items.Schema(), Package: "main", Items: []Item{{"axe", "gear"}}}
	out := w.run(testenv.Tool(w, "go"), "run", w.write("items.go", generate(t, "go", in)), w.write("main.go", `package main

import (
	"fmt"
	"os"

	"github.com/itemreg/itemreg/pack"
)

func main() {
	p, _ := pack.Open(os.Args[1])
	view, _ := pack.Bind[Gear](p, "gear")
	axe, _ := view.Get(ItemAxe)
	item, _ := p.Snapshot().Get(ItemAxe)
	for _, lang := range []string{"pt-BR", "zh-TW", "fr"} {
		fmt.Println(axe.Lore.In(lang), item.Label(lang))
	}
}
`), w.write("items.pack", string(must(pack.Marshal(items, nil)))))
	if out != "Velho Velho\n舊 舊\nOld Old\n" {
		t.Errorf("it prints %q", out)
	}
}
