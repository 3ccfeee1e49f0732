package editor

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/xuri/excelize/v2"

	"github.com/itemreg/itemreg/internal/cli/demo"
	"github.com/itemreg/itemreg/internal/testkit/expect"
)

func TestInBrowser(t *testing.T) {
	run := func(name, view string, test func(s *site, p tab)) {
		t.Run(name, func(t *testing.T) {
			s := serve(t, sample(t), Options{})
			test(s, s.visit(view))
		})
	}

	run("search and open by keyboard", "items", func(_ *site, p tab) {
		p.fill("[type=search]", "gold swrod")
		p.sees(".bar strong", "1 item")
		p.sees(cellOf("gold_sword", "label.en")+" mark", "Gold")
		p.keys(kb.ArrowDown + kb.Enter)
		p.sees(".item h2", "Gold Sword")
		p.sees(".badge.missing", "1 missing")
		p.until("location.hash.includes('item=gold_sword')")
	})

	run("markup stays text", "items?item=loot%2Ftrap", func(_ *site, p tab) {
		p.sees(".item h2", hostile)
		p.sees(cellOf("loot/trap", "label.en"), hostile)
		p.click(".top a", "History")
		p.sees(".history ins", hostile)
		p.until("!window.hacked && !document.querySelector('main img')")
	})

	run("form", "items?item=iron_sword", func(s *site, p tab) {
		p.sees(".inherited "+`[data-key=weight]`, "3.0")
		p.fill(field("price"), "5000")
		p.click(".item footer button", "Save")
		p.sees(".field:has([data-key=price]) .problem", "1000")
		p.fill(field("price"), "150")
		p.fill(field("weight"), "4.5")
		p.fill(field("recipe[0].item"), "gold")
		p.until("document.querySelectorAll('.picker li').length === 1")
		p.click(".picker li", "gold_sword")
		p.click(".item footer button", "Save")
		p.sees(cellOf("iron_sword", "price"), "150")
		s.says("iron_sword", `{"price":150,"recipe":[{"count":3,"item":"gold_sword"}],"serial":18446744073709551615,"weight":4.5}`)
	})

	run("cells and undo", "items", func(s *site, p tab) {
		p.click(cellOf("iron_bar", "price"), "20")
		p.keys("2500" + kb.Enter)
		p.click(cellOf("iron_bar", "price")+".refused", "2500")
		p.sees(".refusal", "1000")
		p.keys("25" + kb.Enter)
		p.sees(".toast", "Saved")
		s.says("iron_bar", `"price":25`)
		p.click(".toast button", "Undo")
		p.sees(cellOf("iron_bar", "price"), "20")
		s.says("iron_bar", `"price":20`)
	})

	run("many rows", "items?kind=weapon", func(s *site, p tab) {
		p.click(cellOf("iron_sword", "price"), "")
		p.click("[data-key=all]", "")
		p.click(".bar button", "Change")
		p.fill("dialog [name=value]", "77")
		p.sees("dialog h3", "2 items")
		p.keys(kb.Enter)
		p.sees(".toast", "Changed 2 items")
		s.call(200, "GET /items?where=price==77", "").has("total", "2", "revision", "2")
	})

	run("rename", "items?item=iron_bar", func(s *site, p tab) {
		p.click(".item button", "Rename")
		p.fill("dialog input", "iron_ingot")
		p.sees("dialog .change", "iron_sword")
		p.keys(kb.Enter)
		p.sees(".facts", "iron_ingot")
		s.says("iron_sword", `"item":"iron_ingot"`)
	})

	run("duplicate and delete", "items?item=iron_bar", func(s *site, p tab) {
		p.click(".item button", "Duplicate")
		p.fill("dialog input", "tin_bar")
		p.click("dialog button", "Continue")
		p.click(".item footer button", "Create")
		p.sees(".item header button", "Delete")
		s.says("tin_bar", `{"__proto__":{"a":1},"price":20,"ratio":1.0}`)
		p.click(".item button", "Delete")
		p.sees("dialog .badge", "removed")
		p.click("dialog button", "Delete")
		p.sees(".toast", "Deleted")
		s.says("tin_bar", "no item")
	})

	run("two tabs", "items?item=gold_sword", func(s *site, p tab) {
		p.fill(field("price"), "111")
		other := s.visit("items?item=gold_sword")
		other.fill(field("price"), "222")
		other.fill(field("weight"), "6.5")
		other.click(".item footer button", "Save")
		p.sees(cellOf("gold_sword", "price"), "222")
		p.sees(".item .notice", "Someone else")
		p.click(".item footer button", "Save")
		p.sees("dialog tr", "price900222111")
		p.sees(field("price"), "111")
		s.says("gold_sword", `"price":222`)
		p.click("dialog [value=mine]", "")
		p.click("dialog button", "Merge")
		other.sees(field("price"), "111")
		s.says("gold_sword", `{"price":111,"weight":6.5}`)
	})

	run("a draft outlives a rename by someone else", "items?item=gold_sword", func(s *site, p tab) {
		p.fill(field("price"), "111")
		s.call(200, "POST /items/gold_sword/rename", `{"to": "gilt_sword"}`)
		p.sees(".facts", "gilt_sword")
		p.click(".item footer button", "Save")
		p.click("dialog button", "Merge")
		p.sees(".toast", "Saved")
		s.says("gilt_sword", `"price":111`)
	})

	run("a refused cell is not left without a warning", "items", func(_ *site, p tab) {
		p.click(cellOf("iron_bar", "price"), "20")
		p.keys("2500" + kb.Enter)
		p.sees(".blocks", "1000")
		p.until(warns)
		p.keys(kb.ArrowUp + kb.Escape)
		p.until("!" + warns)
	})

	run("text of several lines", "items?column=note", func(s *site, p tab) {
		s.set(200, "iron_bar", "note", "=a\r\n\"b\"")
		p.click(cellOf("iron_bar", "note"), "=a")
		copied := p.copy()
		expect.Equal(s.t, copied, "\"'=a\r\n\"\"b\"\"\"")
		p.click(cellOf("loot/trap", "note"), "")
		p.paste(copied)
		p.sees(".toast", "Saved")
		s.says("loot/trap", `{"note":"=a\u000d\n\"b\""}`)
		p.click(cellOf("loot/trap", "name"), "")
		p.until("(e => e && (e.focus(), e.setSelectionRange(0, 0), true))(" + element(field("note"), "") + ")")
		p.keys("x")
		p.click(".item footer button", "Save")
		p.sees(cellOf("loot/trap", "note"), "x=a")
		s.says("loot/trap", `{"note":"x=a\u000d\n\"b\""}`)
	})

	run("outlier", "chart?x=price&y=weight", func(_ *site, p tab) {
		p.sees(".summary", "2 of 4 items")
		at, err := chromedp.Run(p.ctx, chromedp.Evaluate[[]float64]("(b => [b.right - 28, b.top + 16])(document.querySelector('canvas').getBoundingClientRect())"))
		ok(p.t, err)
		ok(p.t, chromedp.Do(p.ctx, chromedp.MouseClickXY(at[0], at[1])))
		p.sees(".item h2", "Gold Sword")
	})

	run("reset to what is inherited", "items?item=gold_sword", func(s *site, p tab) {
		p.click(`[aria-label="Reset weight"]`, "")
		p.sees(".inherited [data-key=weight]", "3.0")
		p.click(".item footer button", "Save")
		p.sees(cellOf("gold_sword", "weight")+".inherited", "3.0")
		s.says("gold_sword", `{"price":900}`)
	})

	t.Run("no schema", func(t *testing.T) {
		s := serve(t, filepath.Join(t.TempDir(), "empty.db"), Options{})
		p := s.visit("items")
		p.click(".top button", "New item")
		p.fill("dialog input", "gem")
		p.click("dialog button", "Continue")
		p.fill(field("new field"), "seed")
		p.choose(".adder select", "float")
		p.click(".adder:has(select) button", "Add")
		p.fill(field("seed"), "1,5")
		p.click(".item footer button", "Create")
		p.sees(".problem", "not a number")
		p.fill(field("seed"), "-9007199254740993")
		p.click(".item footer button", "Create")
		p.sees(cellOf("gem", "seed"), "-9007199254740993")
		s.says("gem", `{"seed":-9007199254740993}`)
	})

	t.Run("a saved workbook", func(t *testing.T) {
		dir := filepath.Join(t.TempDir(), "demo")
		ok(t, demo.Write(dir))
		p := serve(t, build(t, dir), Options{}).visit("items?item=iron_sword")
		p.sees(".item h2", "Iron Sword")
		rename := func(from, to string) {
			book, err := excelize.OpenFile(filepath.Join(dir, "items", "gear.xlsx"))
			ok(t, err)
			cells, err := book.SearchSheet("Weapons", from)
			ok(t, err)
			ok(t, errors.Join(book.SetCellStr("Weapons", cells[0], to), book.Save(), book.Close()))
		}
		rename("Iron Sword", "Plain Sword")
		p.sees(".item h2", "Plain Sword")
		rename("120", "dear")
		p.sees("[role=alert] .failure", "dear")
		p.sees(field("price"), "120")
	})

	t.Run("token", func(t *testing.T) {
		p := serve(t, sample(t), Options{Token: "secret", ReadOnly: true}).visit("items?token=secret")
		p.sees(".top .badge", "read-only")
		p.until("!location.href.includes('secret')")
	})
}
