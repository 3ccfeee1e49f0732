package editor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/testkit/expect"
)

// setCell types over a cell, and waits until that is saved.
func (p tab) setCell(name, path, text string) {
	p.t.Helper()
	p.click(cellOf(name, path), "")
	p.keys(text + kb.Enter)
	p.sees(".toast", "Saved "+path+" of "+name)
	p.idle()
}

func (p tab) openItem(name string) {
	p.t.Helper()
	p.until("location.hash = '#/items?item=" + name + "'")
	p.sees(".item .facts", name)
}

func (p tab) undo(what string) {
	p.t.Helper()
	p.keys("z", ctrl)
	p.sees(".toast", "Undid "+what)
	p.idle()
}

func TestDeletingARenamedItemRetiresIt(t *testing.T) {
	s, p := inDemo(t, "items?kind=supply&column=recipe&item=fire_herb")
	p.click(".item button", "Delete")
	p.sees("dialog", "a new migration will retire it, which the editor cannot undo")
	p.sees("dialog .notice", "cannot be deleted while")
	p.sees("dialog .links", "Fire Flask")
	p.lacks("dialog .primary")
	s.unchanged()

	p.keys(kb.Escape)
	p.setCell("fire_flask", "recipe", "coal: 1")
	p.setCell("greater_health_potion", "recipe", "health_potion: 2")
	p.openItem("fire_herb")
	p.click(".item button", "Delete")
	p.sees("dialog .badge", "removed")
	p.click("dialog .primary", "Delete")
	p.sees(".toast", "Deleted fire_herb. A migration has retired its name.")
	p.lacks(".toast button")
	s.says("fire_herb", "no item")
	expect.Equal(t, strings.Contains(s.read(materials), "fire_herb"), false)
	migration := strings.TrimSpace(s.git("ls-files", "--others", "migrations"))
	s.holds(migration, "retire: fire_herb")
	revision := s.reg.Snapshot().Revision()
	expect.Equal(t, open(t, build(t, s.dir)).Snapshot().Revision(), revision) // the files say what the registry does
}

func TestHistoryUndoesAValueBeneathLaterChanges(t *testing.T) {
	s, p := inDemo(t, "items?kind=supply&column=price&column=weight")
	p.setCell("torch", "price", "5")
	p.setCell("torch", "weight", "0.7")
	p.openItem("frost_moss")
	p.click(".item button", "Rename")
	p.fill("dialog input", "ice_moss"+kb.Enter)
	p.sees(".facts", "ice_moss")

	p.click(".top a", "History")
	p.click(".commits button", "set price of torch")
	p.sees(".history h2", "set price of torch")
	p.click(".history button", "Undo")
	p.sees("dialog h3", "1 item")
	p.click("dialog .primary", "Undo")
	p.sees(".toast", "Undid revision 2")
	s.holds(supplies, "Torch,tool,,4,1,0.7,")
	s.holds(supplies, "ice_moss:3")
}

func TestUndoTellsWhatItCannotBringBack(t *testing.T) {
	sharedBrowser(t)
	s := newStudio(t, projectDir(t, project.FileName, "sources: [a.yaml]", "a.yaml", "- {key: ash, price: 1}\n- {key: coal, price: 2} # dusty\n"))
	p := s.visit("items?item=coal")
	p.click(".item button", "Delete")
	p.click("dialog .primary", "Delete")
	p.sees(".toast", "Deleted coal")
	ok(t, os.WriteFile(filepath.Join(s.dir, "a.yaml"), []byte("- {key: ash, price: 3}\n"), 0o644))
	p.keys("z", ctrl)
	p.sees("dialog", "# dusty")
	s.holds("a.yaml", "key: coal")
}

func TestUndoLeavesTheFilesAsTheyWere(t *testing.T) {
	s, p := inDemo(t, "items?kind=ingredient&sort=-id&column=parent&column=tags&column=recipe")
	for _, change := range []struct{ name, path, keys, inFile string }{
		{"wyrm_scale", "parent", "leather", ",parent"},
		{"steel_bar", "recipe", kb.Delete, "60,25,1,,\n"},
		{"wyrm_scale", "tags", "scale, magic", "Wyrm Scale,scale|magic,"},
		{"ember_crystal", "tags", kb.Delete, "Ember Crystal,,"},
	} {
		p.click(cellOf(change.name, change.path), "")
		if p.keys(change.keys); change.keys != kb.Delete {
			p.keys(kb.Enter)
		}
		p.sees(".toast", "Saved "+change.path+" of "+change.name)
		s.holds(materials, change.inFile)
		p.undo("")
		s.unchanged()
	}
}

func TestRecipeLosesItsLastIngredient(t *testing.T) {
	s, p := inDemo(t, "items?kind=ingredient&column=recipe&item=leather")
	p.click(labelled("Remove recipe.wolf_pelt"), "")
	p.save()
	s.holds(materials, "Leather,hide,,16,7,0.6,,\n")
	p.setCell("iron_bar", "recipe", "iron_ore: 3, coal: 1")
	s.holds(materials, ",iron_ore:3|coal:1\n")
	p.undo("setting recipe of iron_bar")
	p.undo("saving leather")
	s.unchanged()
}
