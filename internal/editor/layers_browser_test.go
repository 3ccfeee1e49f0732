package editor

import (
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/testkit/expect"
)

// inLayers opens a view of layeredFiles with some layers on.
func inLayers(t *testing.T, view string, chosen ...string) (*studio, tab) {
	sharedBrowser(t)
	s := newStudio(t, layeredDir(t))
	s.choose(200, chosen...)
	return s, s.visit(view)
}

func layerBox(name string) string { return `dialog [data-key="layer ` + name + `"]` }

// pick chooses under "Save to", where "" is the base files.
func (p tab) pick(layer string) {
	p.t.Helper()
	p.until(`(e => e && (e.value = '` + layer + `', e.dispatchEvent(new Event('change'))))(document.querySelector('.save-to select'))`)
}

func TestSwitchingLayersAndTypingOverTheirValues(t *testing.T) {
	s, p := inLayers(t, "items?column=price&column=weight&column=flags")
	p.lacks(".save-to")
	p.click(".top button", "Layers: none")
	p.click(layerBox("weekend"), "")
	p.sees(layerBox("magic")+":checked:disabled + small", "on for weekend")
	p.click(layerBox("broken"), "")
	p.sees("dialog .failure", "broken.csv:3")
	p.sees(layerBox("broken")+":not(:checked)", "")
	p.click(layerBox("rival"), "")
	p.sees("dialog .warnings", "rival.csv:2")
	p.keys(kb.Escape)
	p.lacks("dialog")
	p.undo("switching to")
	p.lacks(".top .warns")
	p.sees(cellOf("coal", "price")+`[data-mark="weekend ×0.9"]`, "90")
	p.sees(cellOf("wand", "name")+`[data-mark="+magic"]`, "")

	p.click(cellOf("coal", "price"), "")
	p.sees(".destination", "price saves to weekend")
	p.keys("i", ctrl)
	p.sees("dialog .steps", "weekend.csv:2")
	p.keys(kb.Escape)
	p.lacks("dialog")
	p.setCell("coal", "price", "80")
	p.sees(".toast", "It went to weekend (weekend.csv).")
	s.holds("weekend.csv", "coal,0.8\n")
	p.undo("setting price")
	s.unchanged()

	p.click(".facets button", "weekend")
	p.lacks(cellOf("tin", "name"))
	p.click(".facets button", "weekend")

	p.pick("")
	p.until(`(window.old = true, setTimeout(() => location.reload()), true)`)
	p.until(`!window.old && document.querySelector('.save-to.picked') !== null`)
	p.click(cellOf("tin", "weight"), "")
	p.keys("5" + kb.Enter)
	p.sees(".blocks", "would hide one in the base files")
	s.unchanged()
	p.click(".blocks button", "Save to magic instead")
	p.sees(".toast", "It went to magic")
	s.holds("magic.json", `"weight": 5`)

	// A cell that is open while a build elsewhere switches the layers is not saved with the new ones.
	p.click(cellOf("coal", "weight"), "")
	p.keys("7")
	_, _, err := project.Build(s.dir, filepath.Join(s.dir, "items.db"), project.ReadOptions{}, project.BuildOptions{Layers: []string{"rival"}})
	ok(t, err)
	p.sees(".top button", "Layers: rival")
	p.keys(kb.Enter)
	p.sees(".blocks", "made with weekend on")
	s.holds("goods.csv", "100,10,1.5")
}

func TestTheFormOfALayeredItem(t *testing.T) {
	s, p := inLayers(t, "items?column=price&column=drops&item=axe", "weekend")
	p.sees(".item .why", "magic +glows")
	p.sees(field("$more_parents.0"), "heavy")
	p.fill(field("price"), "*3")
	p.fill(field("stats.fire"), "6")
	p.fill(field("drops[0].count"), "4")
	p.sees(".item footer", "for the base files and magic")

	s.typeIn(200, "layer=magic", "axe", "flags", "sharp, glows, hums")
	p.sees(".item .notice", "Someone else")
	p.click(".item footer .primary", "")
	p.click("dialog button", "Merge and save")
	p.sees(".item footer[hidden]", "")
	saved := []string{`"price": 2`, `"price": 6`, `"fire": 5`, `"fire": 6`, `"glows"`, `"glows", "hums"`, `"flags": ["sharp"]`, `"flags": ["sharp"], "drops": [{"item": "iron", "count": 4}]`}
	s.defines("axe", axeWith(saved...))

	p.click(".item button", "Duplicate")
	p.fill("dialog input", "adze"+kb.Enter)
	p.sees(".item h2", "New item")
	p.save()
	s.defines("adze", axeWith(append(saved, `"axe"`, `"adze"`)...))

	// A copy that a layer adds has only the record that defines the original.
	p.pick("magic")
	p.click(".item button", "Duplicate")
	p.sees("dialog", "The copy goes to magic")
	p.fill("dialog input", "pick"+kb.Enter)
	p.sees(".item footer", "for magic")
	p.save()
	s.shows("pick", "fields.stats", `{"cut":3}`)
	p.pick(".source")

	p.click(cellOf("knife", "name"), "")
	p.sees(".item h2", "knife")
	p.click(".item button", "+ Parent")
	p.fill(field("$more_parents.0"), "heavy"+kb.Tab)
	p.sees(`.inherited [data-key="weight"]`, "9")
	p.click(".item button", "+ Relative change")
	p.fill("dialog [name=field]", "weight")
	p.fill("dialog [name=value]", "0.5"+kb.Enter)
	p.sees(".item .relative", "weight")
	p.save()
	s.defines("knife", `{"name": "knife", "parent": "blade", "more_parents": ["heavy"], "$multiply": {"weight": 0.5}}`)
	p.click(".item .relative button", "")
	p.save()
	s.defines("knife", `{"name": "knife", "parent": "blade", "more_parents": ["heavy"]}`)

	// An entry that the parent gains meanwhile is not one that the form has removed.
	p.fill(field("drops[0].count"), "5")
	s.typeIn(200, "", "blade", "drops", "item: iron, count: 2 | item: hilt, count: 1 | item: gem, count: 1")
	p.sees(cellOf("knife", "drops"), "gem")
	p.save()
	s.defines("knife", `{"name": "knife", "parent": "blade", "more_parents": ["heavy"], "fields": {"drops": [{"item": "iron", "count": 5}]}}`)

	p.openItem("coal")
	p.fill(field("sell"), "12")
	s.choose(200)
	p.sees(".item .notice", "made with weekend on")
	p.keys("s", ctrl)
	p.sees(".item .failure", "now there is no layer")
	p.click(".item button", "Use them with no layer")
	p.sees(field("price"), "100")
	p.save()
	s.holds("goods.csv", "coal,Coal,100,12,")
	s.holds("weekend.csv", "coal,0.9\n")
}

func TestAnEventOverAReadOnlyFile(t *testing.T) {
	const event = "events/weekend.csv"
	sharedBrowser(t)
	s := newStudio(t, projectDir(t, project.FileName, `
sources: [{files: gear.toml, kind: weapon}]
layers: {weekend: {sources: [`+event+`], mode: patch}}
schema: {kinds: {weapon: {fields: {price: int, weight: float}}}}`,
		"gear.toml", "[iron_sword]\nlabel = \"Iron Sword\"\nprice = 120\nweight = 3.0\n",
		event, "key,price:multiply,tags:append\niron_sword,0.8,sale\n"))
	s.choose(200, "weekend")
	p := s.visit("items?kind=weapon&column=price&column=weight&column=tags")
	p.click(cellOf("iron_sword", "weight"), "")
	p.keys("1")
	p.sees(".toast", "Read-only")
	p.click(cellOf("iron_sword", "price"), "")
	p.paste("60")
	p.sees(".toast", "It went to weekend")
	s.holds(event, "iron_sword,0.5,sale")
	p.idle()
	p.keys(" ")
	p.keys("e", ctrl)
	p.choose("dialog [name=how]", "formula")
	p.fill("dialog [name=value]", "round(price * 1.5)")
	p.sees("dialog .preview", "It goes to weekend")
	p.click("dialog .primary", "")
	p.sees(".toast", "Changed 1 item")
	s.holds(event, "iron_sword,0.75,sale")

	p.openItem("iron_sword")
	p.sees(".item .notice", "pick that under Save to")
	p.sees(field("weight")+":disabled", "")
	p.fill(field("price"), "60")
	p.sees(".item footer", "for weekend")
	p.save()
	s.holds(event, "iron_sword,0.5,sale")
	p.pick("weekend")
	p.fill(field("weight"), "+=1")
	p.save()
	s.holds(event, "weight:add")
	expect.Equal(t, s.git("diff", "--name-only"), event+"\n")
}
