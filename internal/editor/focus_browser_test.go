package editor

import (
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/value"
)

func (p tab) focusOn(selector string) {
	p.t.Helper()
	p.until("document.activeElement.matches(" + value.JSON(selector) + ")")
}

// inWorkshop opens a view of a new project with recipes, a list, a default and a script.
func inWorkshop(t *testing.T, view string) (*studio, tab) {
	sharedBrowser(t)
	s := newStudio(t, projectDir(t, project.FileName, `sources: [tools.csv, chests.yaml]
schema:
  fields:
    id: uint16 unique
    price: uint16
    stack: uint16 = 20
    recipe: map<ref, uint8 1..99>
    drops: list<ref>
    effect: {seconds: uint8}
    script: string
`,
		"tools.csv", "key,id,tags,price,recipe\ncoal,1,,8,\noak,2,,3,\nlamp,3,,9,coal:2|oak:2\ntorch,4,light|wood,4,oak:1|coal:1\n",
		"chests.yaml", "- key: chest\n  drops: [coal, oak, torch]\n  script: |\n    open\n"))
	return s, s.visit(view)
}

func TestTypingReplacesWhatWasPutThere(t *testing.T) {
	s, p := inWorkshop(t, "items?column=price&column=stack&item=torch")
	p.fill(field("new key recipe"), "lamp"+kb.Enter+"2")
	p.save()
	s.gives("torch", "recipe.lamp", "2")

	x, y := p.middle(cellOf("coal", "price"), "8")
	p.do(chromedp.MouseClickXY(x, y), chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
	p.sees(".celledit.open", "8")
	p.keys("50" + kb.Tab + kb.Enter)
	p.sees(".celledit.open", "20")
	p.keys("5" + kb.Enter)
	p.sees(".toast", "Saved stack")
	s.says("coal", `"price":50,"stack":5}`)
}

func TestTheFocusStaysWithAnEntryOrNearIt(t *testing.T) {
	s, p := inWorkshop(t, "items?item=chest")
	p.fill(labelled("Move drops[2] up"), kb.Enter+kb.Enter)
	p.focusOn(field("drops[0]"))
	p.fill(labelled("Move drops[1] down"), kb.Enter)
	p.save()
	s.gives("chest", "drops", `["torch","oak","coal"]`)
	p.fill(labelled("Remove drops[2]"), kb.Enter)
	p.focusOn(field("add:drops"))
	p.fill(field("+ effect"), kb.Enter)
	p.focusOn(field("effect.seconds"))
	p.keys(kb.PageUp)
	p.focusOn(field("add:drops"))
	p.keys(kb.Enter)
	p.focusOn(field("drops[2]"))
	p.undo("adding to drops")
	p.focusOn(field("add:drops"))

	p.click(cellOf("torch", "name"), "")
	p.fill(labelled("Remove the tag wood"), kb.Enter)
	p.focusOn(field("new tag $tags"))
	p.fill(labelled("Remove recipe.coal"), kb.Enter)
	p.focusOn(field("new key recipe"))
}

func TestACopyHasWhatTheFormShows(t *testing.T) {
	s, p := inWorkshop(t, "items?item=torch")
	p.fill(field("price"), "77")
	p.click(".item button", "Duplicate")
	p.sees("dialog", "has your unsaved changes")
	p.sees("dialog", "can share it: id")
	p.click("dialog button", "Continue")
	p.sees(".item h2", "New item")
	p.save()
	s.holds("tools.csv", "torch,4,light|wood,4,oak:1|coal:1\ntorch_copy,,light|wood,77,oak:1|coal:1\n")
}

func TestAScriptKeepsItsLastLineBreak(t *testing.T) {
	s, p := inWorkshop(t, "items?column=script&item=chest")
	p.fill(field("script"), kb.ArrowRight+"shut")
	p.save()
	p.click(cellOf("chest", "script"), "shut")
	p.keys(kb.Enter + "lock" + kb.Enter)
	p.sees(".toast", "Saved script")
	s.holds("chests.yaml", "script: |\n    open\n    shut\n    lock\n")
}

func TestAClickThatLeavesWhereIsNotLost(t *testing.T) {
	_, p := inWorkshop(t, "items")
	slowClick := func(selector, text string) {
		x, y := p.middle(selector, text)
		p.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, x, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
		p.idle()
		p.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, x, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	}
	p.fill(".facets input", "price>3")
	slowClick(".top a", "Chart")
	p.sees(".summary", "3 of 3 items")
	p.fill(".facets input", "price>2")
	slowClick(".facets button", "wood")
	p.until("location.hash.includes('tag=wood') && location.hash.includes('where=price%3E2')")
}

func TestWhereIsLeftByKeyAndABadOneCountsNothing(t *testing.T) {
	_, p := inWorkshop(t, "items")
	p.fill(".facets input", "price>3"+kb.Enter)
	p.focusOn(".celledit")
	p.sees(".bar strong", "3 items")
	p.fill(".facets input", "never"+kb.Escape)
	p.focusOn(".celledit")
	p.shows(".facets input", "price>3")
	p.sees(".facets button", "wood")
	p.fill(".facets input", "price/"+kb.Enter)
	p.sees(".table .failure", "")
	p.lacks(".facets button")
	p.sees(".bar strong:empty", "")
	p.keys("n", alt)
	p.sees("dialog h2", "New item")
}

func TestAChartAndTheHistoryByKeyboard(t *testing.T) {
	s, p := inWorkshop(t, "chart?x=price")
	p.sees(".summary", "4 of 5")
	p.fill("[data-key=log]", kb.Tab+kb.ArrowRight+kb.ArrowRight)
	p.sees(".summary", "1 item here")
	p.sees(".summary .chips", "torch")
	p.keys(kb.Tab + kb.Enter)
	p.sees(".table .bar strong", "1 item")

	s.set(200, "coal", "price", "9")
	s.set(200, "oak", "price", "9")
	p.click(".top a", "History")
	p.fill(`[data-key="commit 3"]`, kb.ArrowDown)
	p.sees(".history h2", "price of coal")
	p.keys(kb.Tab)
	p.keys(kb.Enter)
	p.click("dialog .primary", "Undo")
	p.sees(".commits", "revert revision 2")
	p.focusOn("[data-key=undo]")
	s.gives("coal", "price", "8")
}

func TestTheMergeDialogHasTheFocusAndNamesWhatWasAbsent(t *testing.T) {
	s, p := inWorkshop(t, "items?item=coal")
	p.fill(field("price"), "7")
	s.edits(200, cellEdit("coal", "price", "9")+","+cellEdit("coal", "stack", "5"))
	p.sees(".item .notice", "Someone else")
	p.keys("s", ctrl)
	p.sees("dialog tr", "stacknothing5unchanged")
	p.idle()
	p.focusOn("dialog [type=radio]")
}

func TestButtonsOfAnItemThatWasJustRenamedUseItsNewName(t *testing.T) {
	s, p := inWorkshop(t, "items?item=lamp")
	p.click(".item button", "Rename")
	s.hold("GET /items/lantern/details")
	p.fill("dialog input", "lantern"+kb.Enter)
	p.sees(".toast", "Renamed to lantern")
	p.focusOn("[data-key=rename]")
	p.keys(kb.Enter)
	p.sees("dialog h2", "Rename lantern")
}

func TestARefusedUndoStaysUntilItIsSkipped(t *testing.T) {
	s, p := inWorkshop(t, "items?column=price")
	p.setCell("coal", "price", "40")
	p.setCell("oak", "price", "41")
	s.set(200, "oak", "price", "99")
	held, release := s.hold("POST /history")
	p.keys("zz", ctrl)
	held()
	release()
	p.sees("dialog", "the next to undo is setting price of coal to 40")
	p.idle()
	p.keys(kb.Escape)
	p.lacks("dialog")
	p.keys("z", ctrl)
	p.click("dialog button", "Skip this step")
	s.gives("coal", "price", "40")
	p.lacks("dialog")

	p.keys(kb.Home + "abc") // which a name refuses, and which is one step
	p.undo("typing, which had changed nothing")
	p.lacks(".toast button")
	p.undo("setting price of coal to 40")
	s.gives("coal", "price", "8")
}

func TestAnUndoThatFindsNothingSaysSo(t *testing.T) {
	s, p := inWorkshop(t, "items?item=lamp")
	p.click(".item button", "Rename")
	p.fill("dialog input", "lantern"+kb.Enter)
	p.sees(".item h2", "lantern")
	p.idle()
	s.call(200, "DELETE /items/lantern", "").has("retired", `["lamp","lantern"]`)
	p.keys("z", ctrl)
	p.sees("dialog", "Could not undo renaming lamp to lantern")
}

func TestReadOnlyItemsAreAllNamedAndCanBeLeftOut(t *testing.T) {
	s, p := inShaped(t, "items?kind=gear&column=price")
	p.click(cellOf("axe", "price"), "10")
	p.paste("11\n21\n30\n41")
	p.counts(".refused", 2)
	p.sees(".blocks[role=status]", "price of bow: Read-only")
	p.click(".blocks button", "Save the rest")
	p.sees(".toast", "Skipped: 2 changes")
	p.lacks(".blocks p")
	expect.Equal(t, s.read("gear.csv"), "key,price\naxe,11\n")

	p.idle()
	p.keys("ae", ctrl)
	p.fill("dialog [name=value]", "5")
	p.counts("dialog .failure li", 3)
	p.click("dialog button", "Skip these and save the rest")
	p.sees(".toast", "Changed 1 item")
	expect.Equal(t, s.read("gear.csv"), "key,price\naxe,5\n")
	s.edits(422, cellEdit("bow", "price", "-1")+","+cellEdit("cap", "price", "-1")).has("problems[0].item", `"bow"`, "problems[1].item", `"cap"`)
}

func TestAltNWorksWhileTyping(t *testing.T) {
	_, p := inDemo(t, "items?item=coal")
	for _, input := range []string{"[type=search]", field("price")} {
		p.fill(input, "")
		p.keys("n", alt)
		p.sees("dialog h2", "New item")
		p.keys(kb.Escape)
		p.lacks("dialog")
	}
}

func TestSavingANewLanguageKeepsTheFocus(t *testing.T) {
	s, p := inDemo(t, "items?item=coal")
	p.fill(field("new language $labels"), "fr"+kb.Enter)
	p.until("document.activeElement.dataset.key === '$labels.fr'")
	p.keys("Charbon")
	held, release := s.hold("PUT /items")
	p.keys("s", ctrl)
	held()
	p.until("document.activeElement.matches('aside.item')")
	release()
	p.sees(".toast", "Saved coal")
	p.idle()
	p.sees(".top option", "fr")
	p.sees(".item footer[hidden]", "")
	p.until("document.activeElement.dataset.key === '$labels.fr'")
}
