package editor

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/testkit/expect"
)

func labelled(label string) string { return `[aria-label="` + label + `"]` }

func TestListsAndTagsMergeByEntry(t *testing.T) {
	s, mine := inDemo(t, "items?item=loot%2Fbandit")
	mine.fill(field("drops[2].chance"), "0.15")
	mine.fill(field("drops[1].chance"), "0.2")
	mine.fill(field("new tag $tags"), "camp"+kb.Enter)

	theirs := s.visit("items?item=loot%2Fbandit")
	theirs.fill(field("drops[0].count"), "25")
	theirs.fill(field("drops[1].chance"), "0.25")
	theirs.click(labelled("Add to drops"), "")
	theirs.keys("coal")
	theirs.fill(field("drops[3].chance"), "0.05")
	theirs.fill(field("new tag $tags"), "road")
	theirs.save()
	s.call(200, "POST /items/health_potion/rename", `{"to": "red_potion"}`)

	mine.click(".item footer button", "Save")
	mine.sees("dialog .clash", "drops › 2 › chance red_potion")
	mine.counts("dialog .clash", 1)
	mine.sees("dialog button:disabled", "Merge")
	mine.click("dialog [value=theirs]", "")
	mine.click("dialog button", "Merge")
	mine.sees(".toast", "Saved")
	s.call(200, "GET /items/loot%2Fbandit", "").has("tags", `["road","camp"]`, "fields.drops", `[`+
		`{"chance":0.4,"count":25,"item":"arrow"},{"chance":0.25,"item":"red_potion"},`+
		`{"chance":0.15,"item":"iron_sword"},{"chance":0.05,"item":"coal"}]`)
}

func TestMergeFollowsARenamedKey(t *testing.T) {
	s, p := inDemo(t, "items?item=torch")
	p.fill(field("recipe.coal"), "5")
	s.call(200, "POST /items/coal/rename", `{"to": "coke"}`)
	p.click(".item footer button", "Save")
	p.click("dialog button", "Merge")
	p.sees(".toast", "Saved")
	s.says("torch", `"recipe":{"coke":5,"oak_plank":1}`)
}

func TestMergeOfLists(t *testing.T) {
	p := serve(t, sample(t), Options{}).visit("history")
	const a, b, c = `{"k":"a","n":1}`, `{"k":"b","n":1}`, `{"k":"c","n":1}`
	const a2, b2, b3 = `{"k":"a","n":2}`, `{"k":"b","n":2}`, `{"k":"b","n":3}`
	for name, test := range map[string]struct{ was, mine, theirs, want, clashes string }{
		"removed above a change":  {a + "," + b, a + "," + b2, b, b2, "0"},
		"moved and changed":       {a + "," + b, b + "," + a, a2 + "," + b, b + "," + a2, "0"},
		"both add":                {a, a + "," + b, a + "," + c, a + "," + c + "," + b, "0"},
		"both add the same":       {a, a + "," + b, b + "," + a, b + "," + a, "0"},
		"both add one thing":      {a, a + "," + b2, a + "," + b3, a + "," + b2, "1"},
		"removed and changed":     {a + "," + b, a, a + "," + b2, a, "1"},
		"changed and removed":     {a + "," + b, a + "," + b2, a, a + "," + b2, "1"},
		"replaced and changed":    {a + "," + b, a + "," + c, a + "," + b2, a + "," + c, "1"},
		"both remove":             {a + "," + b, b, b, b, "0"},
		"both reorder":            {`"a","b","c"`, `"b","a","c"`, `"a","c","b"`, `"b","a","c"`, "1"},
		"numbers keep a place":    {"1,2,3", "2,2,3", "1,2,4", "2,2,4", "0"},
		"numbers grow and change": {"1,2,3", "1,2,3,4", "1,5,3", "1,5,3,4", "0"},
		"twins":                   {a + "," + a, a + "," + a2, a2 + "," + a, a2 + "," + a2, "0"},
	} {
		got := p.text(`import('/merge.js').then(({merge}) => {
			const [was, mine, theirs] = [[` + test.was + `], [` + test.mine + `], [` + test.theirs + `]].map(list => ({fields: {list}}));
			const {def, differences} = merge({was, mine, theirs}, {base: 'record'}, () => true, () => undefined);
			return JSON.stringify(def.fields.list) + differences.filter(d => d.clash).length;
		})`)
		if want := "[" + test.want + "]" + test.clashes; got != want {
			t.Errorf("%s: the list and its clashes are %s, want %s", name, got, want)
		}
	}
}

func TestUndoTakesBackAStepInAForm(t *testing.T) {
	s, p := inDemo(t, "items?item=coal")
	p.fill(field("price"), "31")
	p.save()
	p.click(cellOf("loot/bandit", "name"), "")
	p.fill(field("drops[0].count"), "123")
	p.click(labelled("Remove drops[1]"), "")
	p.lacks(field("drops[2].item"))
	p.keys("z", ctrl)
	p.sees(".toast", "Undid removing drops[1] of loot/bandit")
	p.sees(field("drops[1].item"), "health_potion")
	p.sees(field("drops[0].count"), "123")
	p.click(cellOf("loot/wolf", "name"), "")
	p.sees(".item h2", "Wolf")
	p.keys("z", ctrl)
	p.sees(field("drops[0].count"), "20")
	s.says("coal", `"price":31`)
	p.keys("z", ctrl)
	p.sees(".toast", "Undid saving coal")
	s.unchanged()
	p.keys("yy", ctrl)
	p.sees(field("drops[0].count"), "123")
	s.says("coal", `"price":31`)
}

func TestUndoTakesBackWhatIsInAnAdder(t *testing.T) {
	s, p := inDemo(t, "items?item=coal")
	p.fill(field("price"), "31")
	p.save()
	p.fill(field("new tag $tags"), "black"+kb.Enter+"dusty")
	p.click(".item footer button", "Discard")
	p.sees(".item footer[hidden]", "")
	p.keys("zz", ctrl)
	p.sees(".toast", "Undid discarding the new tag dusty of coal")
	p.sees(field("new tag $tags"), "dusty")
	p.keys("z", ctrl)
	p.sees(".toast", "Undid typing the new tag dusty of coal")
	p.sees(".form .chip", "black")
	p.keys("z", ctrl)
	p.sees(".toast", "Undid adding the tag black of coal")
	p.sees(".item footer[hidden]", "")
	s.isAt(2)
	p.keys("z", ctrl)
	p.sees(".toast", "Undid saving coal")
}

func TestSaveTakesWhatIsInAnAdder(t *testing.T) {
	s, p := inDemo(t, "items?item=torch")
	p.fill(field("new key recipe"), "leath")
	p.until(`document.querySelector('.picker li')?.textContent.startsWith('leatherLeather')`)
	p.click(".picker li", "leather")
	p.save()
	s.holds(supplies, "oak_plank:1|coal:1|leather:1")
	p.fill(field("new tag $tags"), "light")
	p.fill(field("new key recipe"), "sunleaf")
	p.keys("s", ctrl)
	p.sees(".item footer[hidden]", "")
	s.call(200, "GET /items/torch", "").has("tags", `["tool","light"]`, "fields.recipe.sunleaf", "1")
}

func TestTypingReplacesAnInheritedValue(t *testing.T) {
	s, p := inDemo(t, "items?item=torch")
	p.click(".inherited [data-key=stack]", "20")
	p.keys("50")
	p.fill(field("weight"), ".5")
	p.fill(field("$labels.en"), "Pitch"+kb.Enter)
	p.keys(kb.Enter, shift)
	p.keys("Torch")
	p.save()
	s.holds(supplies, "torch,109,\"Pitch\nTorch\",tool,,4,1,0.5,50,")
}

func TestSecondCopyLeavesTheFirst(t *testing.T) {
	s, p := inDemo(t, "items?item=coal")
	p.click(".item button", "Duplicate")
	p.click("dialog button", "Continue")
	p.sees(field("$name"), "coal_copy")
	p.fill(field("id"), "901")
	p.click(cellOf("coal", "name"), "")
	p.click(".item button", "Duplicate")
	p.sees("dialog input", "coal_copy2")
	p.fill("dialog input", "coal_copy"+kb.Enter)
	p.sees("dialog .problem", "unsaved changes")
	p.keys(kb.Escape)
	p.click(".reminder a", "coal_copy")
	p.sees(field("id"), "901")
	p.save()
	s.holds(materials, "200,\ncoal_copy,901,")
}

func TestFormIsSavedWithANewToken(t *testing.T) {
	s, p := inDemo(t, "items?item=coal")
	p.fill(field("price"), "31")
	s.restart(Options{Token: "new"})
	p.sees("[role=alert]", "new token")
	p.click(".item footer button", "Save")
	p.sees(".item .failure", "token")
	p.until("location.href = '/#/items?token=new'")
	p.lacks(".failure")
	p.until("!location.href.includes('token')")
	p.save()
	s.says("coal", `"price":31`)
}

func TestNewItem(t *testing.T) {
	s, p := inDemo(t, "items")
	p.click(".top button", "New item")
	p.fill("dialog [name=name]", "peat")
	expect.Equal(t, p.text("document.querySelector('dialog [name=kind]').value"), "")
	p.keys(kb.Enter)
	p.choose(field("$kind"), "loot")
	p.until(element(field("$file"), "") + ".value === 'items/loot.json'")
	p.fill(field("$parent"), "coal"+kb.Tab)
	p.until(element(field("$file"), "") + ".value === '" + materials + "'")
	p.sees(".inherited [data-key=price]", "2")
	expect.Equal(t, p.text(element(field("id"), "")+".value"), "") // an id is not inherited
	p.fill(field("id"), "902")

	p.choose(field("$file"), "items/loot.json")
	p.click(".item footer button", "Create")
	p.sees(".problem", "start with loot/")
	p.choose(field("$file"), "items/templates.yaml")
	p.fill(field("$name"), "torch")
	p.click(".item footer button", "Create")
	p.sees(".item .failure", "taken")
	p.fill(field("$name"), "turf")
	p.lacks(".failure")
	p.save()
	p.sees(".facts", "items/templates.yaml")
	s.call(200, "GET /items/turf", "").has("kind", "null", "parent", `"coal"`, "fields", `{"id":902}`)
}

func TestNewItemTakesTheKindOfItsParent(t *testing.T) {
	_, p := inDemo(t, "items?kind=loot")
	p.click(".top button", "New item")
	p.sees("dialog [name=kind]", "loot")
	p.fill("dialog [name=parent]", "base_axe")
	p.fill("dialog [name=name]", "hatchet"+kb.Enter)
	p.sees(".inherited [data-key=hands]", "2")
	p.lacks(labelled("Add to drops"))
}

func TestChildJoinsItsParentsFileAndInheritsNoID(t *testing.T) {
	s, p := inDemo(t, "items")
	p.click(".top button", "New item")
	p.fill("dialog [name=parent]", "coal")
	p.fill("dialog [name=name]", "peat"+kb.Enter)
	p.until(element(field("$file"), "") + "?.value === '" + materials + "'")
	p.save()
	p.sees(".facts", materials)
	s.call(200, "GET /items/peat", "").has("kind", `"ingredient"`, "parent", `"coal"`)
	p.sees(".inherited [data-key=price]", "2")
	p.lacks(".inherited [data-key=id]")
	expect.Equal(t, p.text(element(field("id"), "")+".value"), "")
}

func TestUnsavedFormFollowsItsTemplateAndSchema(t *testing.T) {
	s, p := inDemo(t, "items?item=base_bow")
	p.fill(field("$parent"), "base_axe"+kb.Tab)
	p.click(labelled("Reset weight"), "")
	p.sees(".inherited [data-key=weight]", "5")
	p.fill(field("speed"), "1.")
	s.set(200, "base_axe", "weight", "7")
	p.sees(".inherited [data-key=weight]", "7")
	s.rewrite(project.FileName, "    weight: float64 0..\n", "    weight: float64 0..\n        lore: string\n")
	p.sees(field("lore"), "")
	p.keys("5")
	p.save()
	s.says("base_bow", `"speed":1.5`)
}

func TestErrorsGoWithTheirFaults(t *testing.T) {
	s, p := inDemo(t, "items?item=coal")
	p.fill(field("sell"), "9")
	p.click(".item footer button", "Save")
	p.sees(".item .failure", "sell <= price")
	p.fill(field("price"), "10")
	p.lacks(".failure")

	s.rewrite(supplies, "Torch,tool,,4", "Torch,tool,,dear")
	p.sees("[role=alert] .failure", "dear")
	p.click(".item footer button", "Save")
	p.sees(".item .failure", "do not build")
	s.rewrite(supplies, "Torch,tool,,dear", "Torch,tool,,4")
	p.lacks(".failure")
	p.save()

	p.fill(".facets input", "price >"+kb.Enter)
	p.sees(".table .failure", "")
	p.do(chromedp.Evaluate[chromedp.Void]("history.back()"))
	p.lacks(".failure")
	p.sees(cellOf("coal", "price"), "10")
}

func TestOneSpellingForALanguage(t *testing.T) {
	s, p := inDemo(t, "items?item=coal")
	add := func(text string) { p.fill(field("new language $labels"), text+kb.Enter) }
	add("Elvish")
	p.sees(".fault", "not a language")
	add("EN")
	p.until("document.activeElement.dataset.key === '$labels.en'")
	add("French")
	p.keys("Charbon")
	p.save()
	it, _ := s.reg.Lookup("coal")
	expect.Equal(t, it.Labels(), map[string]string{"en": "Coal", "de": "Kohle", "ja": "石炭", "fr": "Charbon"})
	p.click("[data-key=all]", "")
	p.click(".bar button", "Change")
	p.fill("dialog [name=field]", "label.French")
	p.fill("dialog [name=value]", "x")
	p.sees("dialog .failure", "Write label.fr")
}
