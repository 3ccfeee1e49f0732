package editor

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/testkit/xlsxtest"
)

func TestEveryItemOfTheDemoCanBeChanged(t *testing.T) {
	s := newStudio(t, demoDir(t))
	items := strconv.Itoa(s.reg.Snapshot().Len())
	s.edits(200, `{"filter": {}, "path": "tags", "add": "checked"}`).has("total", items)
	s.call(200, "POST /history/2/revert", "")
	s.unchanged()
	// Some of these share a merged cell.
	s.call(200, "POST /edits", `{"revision": 3, "edits": [`+cellEdit("steel_sword", "rarity", "rare")+","+cellEdit("chain_shirt", "slot", "hands")+"]}").has("total", "2")
}

// halves returns a project whose workbook computes sell for all but the club.
func halves(t *testing.T) string {
	return projectDir(t, project.FileName, "sources: [gear.xlsx]\nschema: {fields: {price: int, sell: int}, rules: [sell <= price]}",
		"gear.xlsx", string(xlsxtest.Book(nil, xlsxtest.Sheet{Name: "Gear", Rows: "key|price|sell|label\naxe|100| ><f>B2/2</f><v>50</v>|Axe\nbow|40| ><f>B3/2</f><v>20</v>\nclub|10|4"})))
}

func TestFormulasOfAWorkbookInTheAPI(t *testing.T) {
	dir := halves(t)
	s := serve(t, build(t, dir), Options{})
	s.call(200, "GET /rows?name=axe&name=club&column=sell&column=price", "").
		has("rows.axe.cells[0].cell_formulas", `[{"formula":"=B2/2","place":"gear.xlsx:Gear!C2"}]`, "rows.axe.cells[1].cell_formulas", "null", "rows.club.cells[0].cell_formulas", "null")
	s.call(200, "GET /items/bow/details", "").has("cell_formulas.sell[0].formula", `"=B3/2"`)
	s.call(200, "GET /files", "").has("files[0].sheet", `"Gear"`)
	body := `{"revision": 1, "edits": [{"items": ["axe"], "path": "price", "cell": "10"}]}`
	s.call(200, "POST /edits?dry_run=true", body).has("committed", "false", "changes[0].fields[1].new", "5", "recalculated.places[0].cell", `"C2"`)
	body = `{"revision": 1, "edits": [{"filter": {}, "path": "sell", "cell": "1"}]}`
	s.call(422, "POST /edits", body).has("skippable", "true", "problems[1].item", `"bow"`, "problems[1].path", `"sell"`)
	s.call(200, "POST /edits?skip_unwritable=true", body).has("total", "1", "skipped.total", "2")

	ok(t, os.WriteFile(filepath.Join(dir, "~$gear.xlsx"), nil, 0o644))
	if problems := s.set(422, "club", "price", "11").body["problems"].([]any); !strings.Contains(problems[0].(map[string]any)["message"].(string), "delete ~$gear.xlsx") {
		t.Errorf("an open workbook gives %v", problems)
	}
}

func TestFormulasOfAWorkbookInThePage(t *testing.T) {
	sharedBrowser(t)
	s := newStudio(t, halves(t))
	p := s.visit("items?column=price&column=sell")
	p.click(cellOf("axe", "sell")+`.locked[title*="=B2/2"]`, "50")
	p.keys("1")
	p.sees(".toast", "formula =B2/2 at gear.xlsx:Gear!C2")
	p.paste("1\n2\n3")
	p.counts(".refused", 2)
	p.click(".blocks button", "Save the rest")
	p.sees(".toast", "Skipped: 2 changes")
	p.sees(cellOf("axe", "sell"), "50")
	s.says("club", `"sell":3`)

	p.click(cellOf("axe", "price"), "")
	p.keys("12" + kb.Enter)
	p.sees(".toast", "Recalculated by formulas: sell of axe")
	p.sees(cellOf("axe", "sell"), "6")
	p.openItem("axe")
	p.sees(field("sell")+":disabled", "")
	p.sees(".form .formula", "=B2/2")

	// Somebody replaces the formula with its value, which changes no item.
	ok(t, os.WriteFile(filepath.Join(s.dir, "gear.xlsx"), xlsxtest.Replace([]byte(s.read("gear.xlsx")), "<f>B2/2</f>", ""), 0o644))
	p.sees(field("sell")+":enabled", "6")
}
