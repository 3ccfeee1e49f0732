package editor

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/testkit/expect"
)

const shapedProject = `sources:
  - {files: [gear.csv, gear.toml, gear.xml], kind: gear}
  - {files: upgrades.csv, kind: upgrade, prefix: up/, key: [item, level]}
  - {files: loot.csv, kind: loot, continues: [drops]}
schema:
  records:
    drop: {item: ref, count: uint8}
  kinds:
    gear: {fields: {price: uint32}}
    upgrade: {saved: false, fields: {item: ref(gear) required, level: uint8 required, cost: uint32}}
    loot: {ordered: true, fields: {drops: list<drop>}}
`

// inShaped opens a view of a new project whose records are not one row each, under one key.
func inShaped(t *testing.T, view string) (*studio, tab) {
	sharedBrowser(t)
	s := newStudio(t, projectDir(t, project.FileName, shapedProject,
		"gear.csv", "key,price\naxe,10\n",
		"gear.toml", "[bow]\nprice = 20\n",
		"gear.xml", `<items><item key="cap" price="30"/><item key="dirk" price="40"/></items>`,
		"upgrades.csv", "item,level,cost\naxe,1,10\naxe,2,20\nbow,1,15\n",
		"loot.csv", "key,drops.item,drops.count\nwolf,axe,1\n,bow,2\nbandit,cap,3\nogre,axe,4\n"))
	return s, s.visit(view)
}

// lists waits until the table has these rows, in this order.
func (p tab) lists(names string) {
	p.t.Helper()
	p.until("[...document.querySelectorAll('.row[data-name]')].map(row => row.dataset.name).join(' ') === '" + names + "'")
}

func TestTheTableHasAnOrderedKindInItsOrder(t *testing.T) {
	s, p := inShaped(t, "items?kind=loot")
	p.lists("wolf bandit ogre")
	p.click("[role=columnheader] button", "name")
	p.lists("bandit ogre wolf")
	s.call(200, "GET /items?kind=loot&offset=1&limit=1", "").has("items[0].name", `"bandit"`)
	s.call(200, "GET /names?where=kind=='loot'", "").has("names", `["wolf","bandit","ogre"]`)
}

func TestItemsOfTOMLAndXMLAreReadOnly(t *testing.T) {
	s, p := inShaped(t, "items?kind=gear")
	for name, file := range map[string]string{"bow": "gear.toml:1", "cap": "gear.xml:1"} {
		p.click(cellOf(name, "name")+".locked", "")
		p.sees(".item .notice", file)
		p.sees(".form:disabled", "")
		p.click(cellOf(name, "price"), "")
		p.keys("5")
		p.sees(".toast.bad", file)
	}
	s.call(200, "GET /files", "").has("files[0].file", `"gear.csv"`, "files[1].file", `"upgrades.csv"`)
	s.unchanged()
}

func TestARowFollowsItsCompositeKey(t *testing.T) {
	s, p := inShaped(t, "items?kind=upgrade&column=level&column=cost&item=up%2Faxe%2F1")
	held, release := s.hold("POST /edits")
	p.click(cellOf("up/axe/1", "level"), "1")
	p.keys("3" + kb.Tab + "33" + kb.Enter + "2") // the cost is typed before the row has its new name
	held()
	release()
	p.sees(cellOf("up/axe/3", "cost")+":not(.pending)", "33")
	p.keys(kb.Escape)
	p.idle()
	p.lists("up/axe/3 up/axe/2 up/bow/1")
	expect.Equal(t, s.read("upgrades.csv"), "item,level,cost\naxe,3,33\naxe,2,20\nbow,1,15\n")

	p.click(cellOf("up/axe/3", "name"), "")
	p.undo("setting cost")
	p.undo("setting level")
	p.cursorAt("up/axe/1", "name")
	p.sees(".item h2", "up/axe/1")
	s.unchanged()

	p.fill(field("level"), "2")
	p.click(".item footer .primary", "")
	p.sees(".item", "is taken")
	p.fill(field("level"), "4")
	p.save()
	p.sees(".item h2", "up/axe/4")
	p.cursorAt("up/axe/4", "name")

	p.click(".item button", "Duplicate")
	p.fill("dialog input", "up/axe/5"+kb.Enter)
	p.sees(".item h2", "New item")
	p.save()
	s.holds("upgrades.csv", "axe,4,10\naxe,5,10\n")
	s.call(200, "POST /items/axe/rename?dry_run=true", `{"to": "adze"}`).has(`renamed["up/axe/5"]`, `"up/adze/5"`)
}

func TestADraftFollowsItsCompositeKey(t *testing.T) {
	s, p := inShaped(t, "items?kind=upgrade&column=level&item=up%2Fbow%2F1")
	p.fill(field("cost"), "16")
	p.click(cellOf("up/bow/1", "level"), "")
	p.keys("2" + kb.Enter)
	p.sees(".toast", "Saved level of up/bow/2")
	p.idle()
	p.shows(field("level"), "2")
	p.shows(field("cost"), "16")
	p.save()
	s.holds("upgrades.csv", "bow,2,16\n")
}

func TestARecordOfSeveralRowsIsEdited(t *testing.T) {
	s, p := inShaped(t, "items?kind=loot&item=wolf")
	p.click(`[aria-label="Remove drops[0]"]`, "")
	p.click(`[aria-label="Add to drops"]`, "")
	p.fill(field("drops[1].item"), "dirk")
	p.save()
	p.setCell("ogre", "drops", "item: axe, count: 4 | item: cap, count: 5")
	expect.Equal(t, s.read("loot.csv"), "key,drops.item,drops.count\nwolf,bow,2\n,dirk,\nbandit,cap,3\nogre,axe,4\n,cap,5\n")
	p.undo("setting drops")
	p.undo("saving wolf")
	s.unchanged()
}

func TestANewRowIsNamedByItsKeyFields(t *testing.T) {
	const honing = "items/honing.csv"
	s, p := inDemo(t, "items?kind=honing")
	p.click(".top button", "New item")
	p.sees("dialog", "The name follows item and level")
	p.fill("dialog input", "honing/war_axe"+kb.Enter)
	p.sees("dialog .problem", "honing/{item}/{level}")
	p.fill("dialog input", "honing/war_axe/2"+kb.Enter)
	p.shows(field("level"), "2")
	p.fill(field("item"), "steel_sword")
	p.fill(field("level"), "3")
	p.fill(field("cost"), "200")
	p.sees(".made-name", "honing/steel_sword/3")
	p.keys("s", ctrl)
	p.sees(".toast", "Saved honing/steel_sword/3")
	s.holds(honing, "war_axe,1,110,2\nsteel_sword,3,200,\n")

	p.click(".item button", "Duplicate")
	p.click("dialog button", "Continue")
	p.click(".item footer .primary", "Create")
	p.sees(".item", "is taken")
	p.fill(field("level"), "9")
	p.keys("s", ctrl)
	p.sees(rowOf("level")+" .problem", "5")
	p.fill(field("level"), "4")
	p.save()
	s.holds(honing, "steel_sword,3,200,\nsteel_sword,4,200,\n")

	p.click(".top button", "New item")
	p.click("dialog button", "Continue")
	p.sees(".made-name", "honing/{item}/{level}")
	p.fill(field("item"), "war_axe")
	p.keys("s", ctrl)
	p.sees(rowOf("level")+" .problem", "needs a value")
	p.fill(field("level"), "2")
	p.save()
	s.holds(honing, "war_axe,2,,\n")

	p.fill(field("level"), "3")
	p.keys("s", ctrl)
	p.sees(".toast", "Saved honing/war_axe/3")
	p.click(cellOf("honing/war_axe/3", "level"), "3")
	p.keys("4" + kb.Enter)
	p.sees(".toast", "Saved level of honing/war_axe/4")
}

func TestACopyOfARowThatRefersToAPrefixedItem(t *testing.T) {
	sharedBrowser(t)
	s := newStudio(t, projectDir(t, project.FileName, `sources:
  - {files: gear.csv, kind: gear, prefix: gear/}
  - {files: upgrades.csv, kind: upgrade, prefix: up/, key: [item, level]}
schema:
  kinds:
    gear: {fields: {price: uint32}}
    upgrade: {fields: {item: ref(gear) required, level: uint8 required}}
`, "gear.csv", "key,price\naxe,10\n", "upgrades.csv", "item,level\naxe,1\n"))
	p := s.visit("items?item=up%2Faxe%2F1")
	p.click(".item button", "Duplicate")
	p.click("dialog button", "Continue")
	p.sees(".made-name", "up/")
	p.fill(field("level"), "2")
	p.save()
	expect.Equal(t, s.read("upgrades.csv"), "item,level\naxe,1\naxe,2\n")
}

func TestARowsRefusedCellsAreTriedTogether(t *testing.T) {
	s, p := inDemo(t, "items?kind=sale&column=offer.type&column=offer.item")
	p.click(cellOf("midwinter_fair", "offer.type"), "discount")
	p.keys("gift" + kb.Tab + "no_such_thing" + kb.Enter)
	p.counts(".blocks .notice", 2)
	p.sees(".blocks .notice:last-child", "no_such_thing")
	p.click(cellOf("midwinter_fair", "offer.item"), "")
	p.keys("torch" + kb.Enter)
	p.sees(".toast", "Saved 2 cells of midwinter_fair")
	p.lacks(".blocks .notice")
	s.holds("items/sales.csv", "18:00,gift,,torch,\n")
	p.undo("setting 2 cells")
	s.unchanged()
}
