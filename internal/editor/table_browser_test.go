package editor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/testkit/expect"
)

func (p tab) cursorAt(name, path string) {
	p.t.Helper()
	p.sees(cellOf(name, path)+"#cursor", "")
}

func TestCursorStaysWithItsItem(t *testing.T) {
	for name, view := range map[string]string{"sorted": "sort=price", "dropped by the filter": "where=price<100"} {
		t.Run(name, func(t *testing.T) {
			s, p := inDemo(t, "items?tag=potion&"+view)
			p.click(cellOf("health_potion", "price"), "25")
			p.keys("200" + kb.Tab)
			p.sees(".bar", "kept their places")
			p.keys("50" + kb.Enter)
			p.idle()
			s.holds(supplies, "health_potion,101,Health Potion,potion,,200,50,")
			expect.Equal(t, s.git("diff", "--numstat"), "1\t1\t"+supplies+"\n")
			p.click(".bar button", " again")
			p.until("document.querySelector('[data-name]').dataset.name !== 'health_potion'")
		})
	}
}

func TestOpenCellStaysWithItsItem(t *testing.T) {
	s, p := inDemo(t, "items?tag=potion&sort=price")
	p.click(cellOf("swift_tonic", "price"), "60")
	p.keys("7")
	s.set(200, "arrow", "tags", "potion")
	s.call(200, "POST /items/swift_tonic/rename", `{"to": "quick_tonic"}`)
	p.cursorAt("quick_tonic", "price")
	p.sees(cellOf("arrow", "price"), "1")
	p.keys("7" + kb.Enter)
	p.idle()
	s.holds(supplies, "quick_tonic,103,Swift Tonic,potion,uncommon,77,")
}

func TestCellThatOthersChangedIsNotOverwritten(t *testing.T) {
	s, p := inDemo(t, "items?tag=potion")
	p.click(cellOf("swift_tonic", "price"), "60")
	p.keys("70")
	s.set(200, "swift_tonic", "price", "65")
	p.sees(cellOf("swift_tonic", "price"), "65")
	p.keys(kb.Enter)
	p.sees(".blocks", "Someone else changed this to 65")
	s.says("swift_tonic", `"price":65`)
	p.click(".blocks button", "Keep mine")
	p.sees(".toast", "Saved price of swift_tonic")
	s.says("swift_tonic", `"price":70`)

	p.idle()
	p.click(cellOf("swift_tonic", "price"), "70")
	p.keys("80")
	s.set(200, "swift_tonic", "price", "75")
	p.keys(kb.Enter)
	p.click(".blocks button", "Keep theirs")
	p.lacks(".blocks p")
	p.sees(cellOf("swift_tonic", "price"), "75")
}

func TestUndoWaitsForTheSaveBeforeIt(t *testing.T) {
	s := newStudio(t, rathenaDir(t))
	p := s.visit("items?q=Katana&column=Buy&column=Weight")
	p.click(cellOf("Katana", "Buy"), "2000")
	p.keys("2100" + kb.Tab)
	p.sees(".toast", "Saved Buy")
	held, release := s.hold("POST /edits")
	p.keys("77" + kb.Enter)
	held()
	p.keys("z", ctrl)
	release()
	p.sees(".toast", "Undid setting Weight of Katana to 77")
	s.says("Katana", `"Buy":2100`)
	expect.Equal(t, s.git("diff", "--numstat"), "1\t1\trathena/item_db_equip.yml\n")
}

func TestUndoTakesBackWhatWasRefused(t *testing.T) {
	s, p := inDemo(t, "items?tag=potion")
	p.click(cellOf("health_potion", "price"), "25")
	p.keys("26" + kb.Enter)
	_, release := s.hold("POST /edits")
	p.paste("dear\t1")
	p.keys("z", ctrl)
	release()
	p.sees(".toast", "Undid setting 2 cells")
	p.lacks(".refused, .pending")
	p.paste(strings.Repeat("1\n", 9))
	p.sees(".toast", "Nothing was pasted")
	p.keys("z", ctrl)
	p.sees(".toast", "Undid pasting, which had changed nothing")
	s.isAt(2)
	p.keys("z", ctrl)
	p.sees(".toast", "Undid setting price of health_potion to 26")
	s.unchanged()
}

func TestUndoTakesBackAnOpenCell(t *testing.T) {
	s, p := inDemo(t, "items?tag=potion")
	p.click(cellOf("health_potion", "price"), "25")
	p.keys("26" + kb.Tab)
	p.idle()
	p.keys("7")
	p.keys("z", ctrl)
	p.sees(".toast", "Undid typing into sell of health_potion")
	p.until("!" + warns)
	s.isAt(2)
	p.keys("z", ctrl)
	p.sees(".toast", "Undid setting price of health_potion to 26")
	s.unchanged()
}

// A browser has one undo history for all inputs of a page.
func TestUndoInASearchTypesNothingElsewhere(t *testing.T) {
	s, p := inDemo(t, "items?tag=ore&sort=id&item=tin_ore")
	p.setCell("copper_ore", "price", "66")
	p.sees(".item h2", "Tin Ore")
	p.fill(field("weight"), "7")
	p.fill("[type=search]", "x")
	p.keys("zzzzzz", ctrl)
	p.idle()
	expect.Equal(t, p.text("document.activeElement.type + document.activeElement.value"), "search")
	expect.Equal(t, p.text("document.querySelector('.celledit').className"), "celledit")
	expect.Equal(t, p.text(element(field("weight"), "")+".value"), "7")
	s.isAt(2)
}

func TestKeysWorkAsInASpreadsheet(t *testing.T) {
	s, p := inDemo(t, "items?tag=ore&sort=id&column=label&column=price&column=sell&column=weight&column=stack")
	_, release := s.hold("POST /edits")
	p.click(cellOf("copper_ore", "price"), "4")
	p.keys("95" + kb.ArrowDown + "30" + kb.Enter)
	p.cursorAt("iron_ore", "price")
	p.keys("9" + kb.Tab + "4" + kb.ArrowRight + ".5" + kb.Tab + "50" + kb.Enter)
	p.cursorAt("silver_ore", "weight") // where the last run of Tabs began
	p.keys(kb.Home + kb.Tab + kb.Tab + kb.Tab)
	p.keys(kb.F2 + kb.ArrowLeft + kb.Backspace + "2" + kb.Enter) // 12 becomes 22
	p.keys("1" + kb.Escape)
	release()
	p.idle()
	s.holds(materials, "Copper Ore,ore,,95,1,")
	s.holds(materials, "Tin Ore,ore,,30,2,")
	s.holds(materials, "Iron Ore,ore,,9,4,0.5,50,")
	s.holds(materials, "Silver Ore,ore,uncommon,30,22,")

	p.click(cellOf("copper_ore", "price"), "")
	p.keys("96" + kb.Tab + "2" + kb.Enter)
	p.cursorAt("tin_ore", "price")

	p.idle()
	p.click(cellOf("tin_ore", "label.en"), "")
	for _, text := range []string{"す", "すず"} {
		_, err := chromedp.Call(p.ctx, input.ImeSetComposition, input.ImeSetCompositionParams{Text: text})
		ok(t, err)
	}
	// The Enter that accepts a candidate is not for the table.
	_, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "rawKeyDown", Key: "Enter", WindowsVirtualKeyCode: 229})
	ok(t, err)
	_, err = chromedp.Call(p.ctx, input.InsertText, input.InsertTextParams{Text: "錫"})
	ok(t, err)
	p.keys(kb.Enter, alt)
	p.keys("x" + kb.Enter)
	p.idle()
	s.holds(materials, "tin_ore,2,\"錫\nx\",")
}

func TestPastedBlockIsOneCommit(t *testing.T) {
	s, p := inDemo(t, "items?tag=ore&sort=id&column=price&column=sell&column=weight")
	const block = "11\t1\t1.25\n12\t2\t2\n13\tthree\t3\n14\t4\t4\n"
	p.click(cellOf("copper_ore", "price"), "")
	p.paste(block)
	p.sees(cellOf("iron_ore", "sell")+".refused", "three")
	p.counts(".refused", 1)
	p.counts(".pending", 11)
	p.keys(kb.Escape)
	p.lacks(".refused, .pending")
	s.unchanged()

	p.keys("z", ctrl)
	p.click(".refused", "three")
	p.keys("30" + kb.Enter) // which breaks sell <= price
	p.sees(".refused[title*=rule]", "30")
	p.counts(".refused", 2)
	p.click(".refused", "30")
	p.keys("3" + kb.Enter)
	p.sees(".toast", "Saved 12 cells")
	s.isAt(2)
	p.click(cellOf("copper_ore", "price"), "")
	p.click(cellOf("silver_ore", "weight"), "", chromedp.ButtonModifiers(shift))
	p.idle()
	expect.Equal(t, p.copy(), "11\t1\t1.25\n12\t2\t2.0\n13\t3\t3.0\n14\t4\t4.0")
	p.keys("z", ctrl)
	p.sees(".toast", "Undid setting 12 cells of 4 items")
	s.unchanged()
}

func TestPasteAndFillPassTheLoadedRows(t *testing.T) {
	const rows = 350
	var before, block, after strings.Builder
	for i := range rows {
		fmt.Fprintf(&before, "item%03d,0\n", i)
		fmt.Fprintf(&block, "%d\r\n", i+1)
		fmt.Fprintf(&after, "item%03d,%d\n", i, i+1)
	}
	s := newStudio(t, projectDir(t, project.FileName, "sources: [a.csv]", "a.csv", "key,n\n"+before.String()))
	p := s.visit("items?sort=name")
	p.click(cellOf("item000", "n"), "")
	p.paste(block.String())
	p.sees(".toast", "Saved 350 cells")
	expect.Equal(t, s.read("a.csv"), "key,n\n"+after.String())

	p.idle()
	p.until("navigator.clipboard.writeText = async text => { window.written = text }")
	p.keys(kb.ArrowDown, ctrl, shift)
	p.sees(".selected", "350 selected")
	p.copy()
	p.until(`window.written?.split('\n').every((n, i) => n == i + 1) && written.endsWith('350')`)
	p.keys("d", ctrl)
	p.sees(".toast", "Saved 349 cells")
	expect.Equal(t, strings.Count(s.read("a.csv"), ",1\n"), rows)
}

func TestRangeIsFilledAndReset(t *testing.T) {
	s, p := inDemo(t, "items?tag=ore&sort=id&column=weight&column=stack")
	p.click(cellOf("tin_ore", "weight"), "")
	p.keys(kb.ArrowDown+kb.ArrowRight, shift)
	p.keys("7")
	p.keys(kb.Enter, ctrl)
	p.sees(".toast", "Saved 4 cells")
	s.holds(materials, "Tin Ore,ore,,5,2,7,7,\niron_ore,3,Iron Ore,ore,,8,3,7,7,\n")
	p.keys(kb.Delete)
	p.sees(cellOf("tin_ore", "stack")+".inherited", "99")
	s.holds(materials, "Tin Ore,ore,,5,2,,,\niron_ore,3,Iron Ore,ore,,8,3,,,\n")
	s.isAt(3)
}

func TestWhatIsShownCanBePasted(t *testing.T) {
	s, p := inDemo(t, "items?tag=ore&sort=id&column=tags&column=recipe")
	p.click(cellOf("copper_ore", "tags"), "")
	p.paste("fuel|ore\tcoal:2|oak_plank:1")
	p.sees(cellOf("copper_ore", "recipe"), "coal: 2, oak_plank: 1")
	s.call(200, "GET /items/copper_ore", "").has("tags", `["fuel","ore"]`)
	p.keys(kb.ArrowRight, shift)
	copied := p.copy()
	expect.Equal(t, copied, "fuel, ore\tcoal: 2, oak_plank: 1")
	fromX, fromY := p.middle(cellOf("tin_ore", "tags"), "")
	toX, toY := p.middle(cellOf("iron_ore", "recipe"), "")
	p.drag(fromX, fromY, toX, toY)
	p.paste(copied)
	p.sees(".toast", "Saved 4 cells")
	s.call(200, "GET /items/iron_ore", "").has("tags", `["fuel","ore"]`, "fields.recipe", `{"coal":2,"oak_plank":1}`)

	// The whole table goes back as it came, with its names, its inherited values and the rows of a workbook.
	p = s.visit("items?column=label.de&column=kind&column=parent&column=tags&column=rarity&column=weight&column=recipe&column=effect&column=drops")
	p.until("navigator.clipboard.writeText = async text => { window.written = text }")
	p.keys(kb.Enter)
	p.keys("a", ctrl)
	if copied = p.copy(); copied == "" {
		p.until("window.written")
		copied = p.text("written")
	}
	expect.Equal(t, strings.Count(copied, "\n")+1, s.reg.Snapshot().Len())
	p.paste(copied)
	p.sees(".toast", "Nothing changed")
}

func TestSelectionIsOfItems(t *testing.T) {
	s, p := inDemo(t, "items?sort=id")
	p.click(cellOf("sunleaf", "price"), "")
	p.click(".facets button", "ingredient")
	p.keys("/" + kb.ArrowDown)
	p.keys(kb.ArrowDown, shift)
	p.sees(".selected", "2 selected")
	p.keys(kb.ArrowDown+kb.ArrowDown, shift)
	p.sees(".selected", "4 selected")
	p.keys(kb.ArrowUp, shift)
	p.sees(".selected", "3 selected")

	p.click(".facets button", "ore")
	p.sees(".bar strong", "4 items")
	p.click("[data-key=all]", "")
	p.sees(".selected", "4 selected")
	s.set(200, "copper_ore", "tags", "stone")
	p.sees(".selected", "3 selected")
	p.click(".bar button", "Change")
	p.sees("dialog h2", "Change 3 items")
}

func TestKeysWaitForTheSearch(t *testing.T) {
	s, p := inDemo(t, "items?column=price")
	held, release := s.hold("GET /items?")
	p.keys("torch" + kb.Enter + kb.Enter)
	held()
	release()
	p.sees(".item h2", "Torch")

	// What is typed ahead lands in the results that it was typed for, and is undone in its turn.
	p.keys(kb.Escape)
	_, release = s.hold("GET /items?")
	p.keys("/coal" + kb.Enter + kb.Tab + "7" + kb.Enter)
	p.keys("/sunleaf" + kb.Enter + kb.Tab + "8" + kb.Enter)
	p.keys("z", ctrl)
	release()
	p.sees(".toast", "Undid setting price of sunleaf to 8")
	s.holds(materials, "Coal,fuel,,7,")
	expect.Equal(t, s.git("diff", "--numstat"), "1\t1\t"+materials+"\n")
}

func TestChangeCannotSeemCancelled(t *testing.T) {
	s, p := inDemo(t, "items?tag=ore&column=price")
	begin := func() {
		p.keys("e", ctrl)
		p.fill("dialog [name=value]", "77")
	}
	p.click(cellOf("tin_ore", "price"), "")
	p.keys("a", ctrl)
	held, release := s.hold("POST /edits")
	begin()
	held()
	p.click("dialog button", "Cancel")
	release()
	p.lacks("dialog")
	p.idle()
	s.unchanged()

	held, release = s.hold("POST /edits?")
	begin()
	p.keys(kb.Enter)
	held()
	p.sees("dialog button:disabled", "Cancel")
	p.keys(kb.Escape + kb.Escape)
	p.sees("dialog[open]", "Saving")
	release()
	p.sees(".toast", "Changed 4 items")
}

func TestButtonsStayWhenThePreviewComes(t *testing.T) {
	s, p := inDemo(t, "items?item=coal")
	held, release := s.hold("POST /items/coal/rename")
	p.click(".item button", "Rename")
	p.fill("dialog input", "coke")
	held()
	_, before := p.middle("dialog .primary", "")
	release()
	p.sees("dialog .change", "torch")
	_, after := p.middle("dialog .primary", "")
	expect.Equal(t, after, before)
}

func TestChangeAddsAndRemovesTags(t *testing.T) {
	s, p := inDemo(t, "items?tag=magic&kind=ingredient")
	p.click("[data-key=all]", "")
	for _, step := range [][2]string{{"add", "shiny"}, {"remove", "gem"}} {
		p.click(".bar button", "Change")
		p.choose("dialog [name=how]", step[0])
		p.fill("dialog [name=value]", step[1]+kb.Enter)
		p.lacks("dialog")
		p.idle()
	}
	s.holds(materials, "Ember Crystal,magic|shiny,")
	s.holds(materials, "Wyrm Scale,hide|magic|shiny,")
}

func TestOpenCellIsNotLeftWithoutAWarning(t *testing.T) {
	_, p := inDemo(t, "items?tag=ore")
	p.click(cellOf("tin_ore", "price"), "")
	p.keys(kb.F2)
	p.until("!" + warns)
	p.keys("1")
	p.until(warns)
	p.keys(kb.Escape)
	p.until("!" + warns)
}

func TestColumnsAreResized(t *testing.T) {
	_, p := inDemo(t, "items?tag=ore&column=price")
	width := element(cellOf("tin_ore", "price"), "") + "?.offsetWidth"
	before := p.text("String(" + width + ")")
	x, y := p.middle(`[data-key="sort price"] + .resizer`, "")
	p.drag(x, y, x+100, y)
	p.until(width + " === 100 + " + before)
	p.click(`[data-key="sort price"]`, "")
	p.keys(kb.ArrowLeft, shift)
	p.do(chromedp.Reload())
	p.until(width + " === 80 + " + before)
}
