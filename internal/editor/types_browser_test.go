package editor

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// inTyped opens a view of a new project with a field of each type.
func inTyped(t *testing.T, view string) (*studio, tab) {
	sharedBrowser(t)
	s := newStudio(t, typedDir(t))
	return s, s.visit(view)
}

// gives checks a field as readers see it.
func (s *site) gives(name, path, want string) {
	s.t.Helper()
	it, found := s.reg.Lookup(name)
	if !found {
		s.t.Fatalf("there is no %s", name)
	}
	if v, _ := it.Field(path); value.JSON(v) != want {
		s.t.Errorf("%s of %s is %s, want %s", path, name, value.JSON(v), want)
	}
}

// shows waits until an input holds exactly a text.
func (p tab) shows(selector, text string) {
	p.t.Helper()
	p.until(element(selector, "") + "?.value === " + value.JSON(text))
}

func rowOf(path string) string { return fmt.Sprintf(".field:has(> .value [data-key=%q])", path) }

func TestAUnionShowsTheFieldsOfItsCase(t *testing.T) {
	s, p := inTyped(t, "items?item=tonic")
	p.shows(field("effect.type"), "heal") // which the file spells otherwise
	p.lacks(field("effect.stat"))
	p.choose(field("effect.type"), "buff")
	p.shows(field("effect.amount"), "5")
	p.lacks(field("effect.note"))
	p.undo("changing effect to buff")
	p.shows(field("effect.note"), "gentle")
	p.sees(".item footer[hidden]", "")

	p.choose(field("effect.type"), "give")
	p.shows(field("effect.note"), "") // a reference, where the other was text
	p.choose(field("effect.type"), "buff")
	p.fill(field("effect.lasts"), "2d")
	p.click(`[aria-label="Add to extras"]`, "")
	p.choose(field("extras[2].type"), "heal")
	p.click(".item footer .primary", "")
	p.sees(rowOf("extras[2].amount")+" .problem", "required")
	p.fill(field("extras[2].amount"), "7")
	p.save()
	s.gives("tonic", "effect", `{"lasts":"48h","type":"buff"}`)
	s.gives("tonic", "extras[2]", `{"amount":7,"type":"heal"}`)
	p.undo("saving tonic")
	s.unchanged()
}

func TestAChildInheritsOnlyFromItsOwnCase(t *testing.T) {
	s, p := inTyped(t, "items?item=tonic_plus")
	p.shows(".inherited [data-key='effect.note']", "gentle")
	p.fill(field("effect.amount"), "8")
	p.save()
	s.says("tonic_plus", `"effect":{"amount":8}`)
	p.choose(field("effect.type"), "give")
	p.lacks(field("effect.amount"))
	p.shows(field("effect.note"), "")
	p.save()
	s.gives("tonic_plus", "effect", `{"type":"give"}`)
	p.click(`[aria-label="Reset effect"]`, "")
	p.shows(".inherited [data-key='effect.amount']", "5")
}

func TestMergingNeverMixesCases(t *testing.T) {
	s, p := inTyped(t, "items?item=tonic")
	p.fill(field("effect.amount"), "9")
	p.click(field("resists fire"), "")
	other := s.visit("items?item=tonic")
	other.choose(field("effect.type"), "buff")
	other.fill(field("effect.stat"), "speed")
	other.click(field("resists fire"), "")
	other.click(field("resists air"), "")
	other.save()
	p.sees(".item .notice", "Someone else")
	p.click(".item footer .primary", "")
	p.sees("dialog .clash", "speed")
	p.counts("dialog .clash", 1)
	p.click("dialog [value=mine]", "")
	p.click("dialog button", "Merge")
	p.sees(".toast", "Saved")
	s.gives("tonic", "effect", `{"amount":9,"note":"gentle","type":"heal"}`)
	s.gives("tonic", "resists", `["ice","air"]`)
}

func TestTimesAreShownAndTypedInTheProjectsZone(t *testing.T) {
	s, p := inTyped(t, "items?column=until&column=lasts&item=tonic")
	p.sees("[role=columnheader]", "until (Europe/Berlin)")
	p.sees(rowOf("until"), "Time zone: Europe/Berlin")
	p.shows(field("until"), "2026-12-26 01:00")
	p.shows(field("windows[0]"), "2026-10-25 02:30+02:00")
	p.shows(field("windows[1]"), "2026-10-25 02:30+01:00")
	p.fill(field("until"), "2026-12-26 01:00") // as it was
	p.fill(field("price"), "11")
	p.save()
	expect.Equal(t, s.git("diff", "--numstat"), "1\t1\tpotions.yaml\n")

	p.fill(field("until"), "2026-03-29 02:30")
	p.click(".item footer .primary", "")
	p.sees(rowOf("until")+" .problem", "skip that time")
	p.fill(field("until"), "2026-07-01 12:00")
	p.fill(field("lasts"), "1:30:00")
	p.save()
	s.gives("tonic", "until", `"2026-07-01T10:00:00Z"`)
	p.sees(cellOf("tonic", "until"), "2026-07-01 12:00")
	p.sees(cellOf("tonic", "lasts"), "1h30m")
	p.click("[role=columnheader] button", "lasts")
	p.sees(`[aria-rowindex="4"]`, "draught")
	p.sees(`[aria-rowindex="5"]`, "brew")
}

// The form reads a time as its item spells it, and must then show what the table does.
func TestFormAndTableSpellATimeAlike(t *testing.T) {
	s, p := inTyped(t, "history")
	spell := spellerOf(s.reg.Snapshot().Schema())
	for _, text := range []string{
		"2026-12-26", "2026/7/1 6:30 pm", "2026年1月2日 12:00 AM UTC", "20261226T080000Z", "2026-12-26T08:00:00.50+08:00", "2026-07-01 10:00 GMT-0330",
		"2026-10-25T00:59:59Z", "2026-10-25T01:00Z", "2026-10-25T02:00Z", "2026-03-29T01:00Z", "1880-01-01T00:00Z", "9999-12-31T23:59:59Z",
		"2026-02-30T00:00Z", "2026-01-01 13:00 pm", "2026-01-01 10:00 soon", "soon",
	} {
		want := spell.shown(text, s.reg.Snapshot().Schema().Kind("potion").Field("until").Type)
		expect.Equal(t, p.text("import('/times.js').then(times => times.inZone("+value.JSON(text)+"))"), want)
	}
}

// pickLaterDay moves on in the calendar that is opening, which may drop the first keys, and returns the day of the month.
func (p tab) pickLaterDay(input string) string {
	p.t.Helper()
	p.sees(".calendar input:open", "")
	text := element(input, "") + ".value"
	for before, deadline := p.text(text), time.Now().Add(patience); p.text(text) == before; time.Sleep(time.Second / 2) {
		if time.Now().After(deadline) {
			p.t.Fatalf("the calendar never changes %s", before)
		}
		p.keys(kb.ArrowRight)
	}
	p.keys(kb.Enter)
	p.lacks(".calendar input:open")
	return p.text(text)[len("2026-01-"):len("2026-01-02")]
}

func TestACalendarPicksDatesAndTimes(t *testing.T) {
	s, p := inTyped(t, "items?column=until&item=tonic")
	p.click(rowOf("day")+" .calendar button", "")
	day := p.pickLaterDay(field("day"))
	p.save()
	s.gives("tonic", "day", `"2026-01-`+day+`"`)

	p.click(cellOf("draught", "until"), "2026-07-01 18:30")
	p.keys(kb.Enter)
	p.sees(".celledit.open", "18:30")
	p.keys(kb.ArrowDown, alt)
	day = p.pickLaterDay(".celledit.open")
	p.keys(kb.Enter)
	p.sees(".toast", "Saved until of draught")
	s.gives("draught", "until", `"2026-07-`+day+`T16:30:00Z"`)
}

func TestFlagsTextsNumberedKeysAndSpellingsInTheForm(t *testing.T) {
	s, p := inTyped(t, "items?column=lore&item=tonic")
	p.shows(field("rarity"), "rare")
	p.counts(".flags :checked", 2)
	p.click(field("resists fire"), "")
	p.click(field("resists air"), "")
	p.fill(field("new language lore"), "French"+kb.Enter)
	p.fill(field("lore.fr"), "Chaud")
	p.fill(field("new key costs"), "many"+kb.Enter)
	p.sees(".fault", "not a whole number")
	p.fill(field("new key costs"), "03"+kb.Enter)
	p.fill(field("costs.3"), "30")
	expect.Equal(t, p.text(`[...document.querySelectorAll('[data-key^="costs."]')].map(e => e.value).join()`), "20,30,100")
	p.save()
	s.gives("tonic", "resists", `["ice","air"]`)
	s.gives("tonic", "lore", `{"de":"Heiß","en":"Hot, and sweet","fr":"Chaud"}`)
	s.gives("tonic", "costs", `{"10":100,"2":20,"3":30}`)
	s.holds(potions, "rarity: 稀有")

	p.setCell("tonic", "lore.en", "Warm")
	s.gives("tonic", "lore", `{"de":"Heiß","en":"Warm","fr":"Chaud"}`)
	p.openItem("brew")
	p.shows(field("lore.en"), "Bitter")
	p.fill(".untranslated [data-key='lore.de']", "Herb")
	p.save()
	s.gives("brew", "lore", `{"de":"Herb","en":"Bitter"}`)

	p.openItem("tonic_plus")
	p.click(".inherited [data-key='resists ice']", "")
	p.click(field("resists air"), "")
	p.save()
	s.gives("tonic_plus", "resists", "[]")
}

func TestSearchShowsTheDescriptionThatMatched(t *testing.T) {
	_, p := inTyped(t, "items?q=heiss")
	p.sees(cellOf("tonic_plus", "name")+" small", "lore.de: Heiß")
}

func TestARowOfEveryTypeIsCopiedAndPasted(t *testing.T) {
	paths := []string{"rarity", "effect", "extras", "until", "day", "lasts", "resists", "lore.en", "costs", "windows", "icon"}
	s, p := inTyped(t, "items?column="+strings.Join(paths, "&column="))
	p.click(cellOf("tonic", "rarity"), "rare")
	p.keys(kb.End, shift)
	p.counts(".ranged", len(paths))
	row := p.copy()
	p.paste(row)
	p.sees(".toast", "Nothing changed")
	p.keys(kb.Home + kb.PageUp + kb.ArrowRight)
	p.cursorAt("brew", "rarity")
	p.paste(row)
	p.sees(".toast", "Saved 11 cells of brew")
	tonic, _ := s.reg.Lookup("tonic")
	for _, path := range paths {
		v, _ := tonic.Field(path)
		s.gives("brew", path, value.JSON(v))
	}
	p.click(cellOf("draught", "rarity"), "")
	p.keys("稀")
	p.click(".picker li", "rare")
	p.sees(cellOf("draught", "rarity")+":not(.pending)", "rare")
}

// painted waits until the middle of a picture has a colour.
func (p tab) painted(within, rgba string) {
	p.t.Helper()
	p.until(element(within+" .picture:not([hidden])", "") + "?.getContext('2d').getImageData(48, 48, 1, 1).data.join() === " + value.JSON(rgba))
}

func TestAnAssetShowsItsPictureAndOffersItsFolder(t *testing.T) {
	const red, blue = "255,0,0,255", "0,0,255,255"
	sharedBrowser(t)
	s := serve(t, build(t, typedDir(t)), Options{Token: "secret"})
	p := s.visit("items?token=secret&column=icon&item=tonic")
	p.painted(cellOf("tonic_plus", "icon"), red)
	p.painted(rowOf("icon"), red)
	p.click(field("icon"), "")
	p.counts(".picker li", 2)
	p.painted(".picker li:last-child", blue)
	p.click(".picker li", "ui/blue.svg")
	p.painted(rowOf("icon"), blue)
	p.save()
	p.painted(cellOf("tonic", "icon"), blue)
	s.gives("tonic", "icon", `"ui/blue.svg"`)

	p.fill(field("icon"), "Red.png")
	p.click(".item footer .primary", "")
	p.sees(rowOf("icon")+" .problem", "red.png")
}

func TestASingleItemIsNeitherCopiedNorDeleted(t *testing.T) {
	s, p := inTyped(t, "items")
	p.click(".facets button", "settings")
	p.sees(".item .badge", "the only settings")
	p.lacks("[data-key=duplicate], [data-key=delete]")
	p.fill(field("max_level"), "70")
	p.save()
	expect.Equal(t, s.read("settings.csv"), "max_level,70\n")
	p.click(".top button", "New item")
	p.shows("dialog [name=kind]", "potion")
}

func TestAComputedDefaultIsShownAsSuch(t *testing.T) {
	s, p := inTyped(t, "items?column=sell&item=tonic_plus")
	p.sees(cellOf("tonic_plus", "sell")+".computed[title*='price / 2']", "15")
	p.sees(rowOf("sell"), "computed: 15") // and not the parent's 5
	p.sees(field("sell")+"[placeholder='= price / 2']", "")
	p.fill(field("price"), "40")
	p.sees(rowOf("sell"), "computed on saving")
	p.save()
	p.sees(rowOf("sell"), "computed: 20")
	s.says("tonic_plus", `{"price":40}`)

	s.set(200, "tonic", "sell", "3")
	p.shows(".inherited [data-key=sell]", "3")
	p.sees(cellOf("tonic_plus", "sell")+":not(.computed)", "3")
}

// With no source to read them, an item holds its values in whatever way a client wrote them.
func TestShortSpellingsInARegistryWithNoProject(t *testing.T) {
	declared, err := schema.Parse([]byte(`{"time_zone": "-03:30",
		"enums": {"element": {"fire": 1, "ice": 2, "air": 4}},
		"unions": {"effect": {"heal": {"$value": 7, "amount": "uint8"}, "give": {"item": "ref"}}},
		"fields": {"lore": "text", "resists": "flags<element>", "until": "datetime", "icon": "asset(art)", "first": "effect",
			"second": "effect = {\"type\": \"heal\", \"amount\": 1}"}}`))
	ok(t, err)
	s := serve(t, filepath.Join(t.TempDir(), "items.db"), Options{})
	ok(t, s.reg.Update(func(tx *itemreg.Tx) error { return tx.SetSchema(declared) }))
	for _, name := range []string{"ale", "mead"} {
		s.call(200, "PUT /items/"+name, `{"name": "`+name+`", "fields": {"lore": "Sweet", "resists": 5, "until": "2026-01-01T00:00Z",
			"icon": "a.png", "first": {"type": 7, "amount": 2}}}`, "If-None-Match", "*")
	}
	s.edits(200, cellEdit("ale", "lore.de", "Süß"))
	s.gives("ale", "lore", `{"de":"Süß","en":"Sweet"}`)
	s.call(200, "PUT /items/rum", `{"name": "rum", "fields": {"lore": "Sweet"}}`, "If-None-Match", "*")
	s.set(200, "rum", "lore", "Dark")
	s.gives("rum", "lore", `{"en":"Dark"}`)
	s.call(404, "GET /assets?type=asset(art)", "")

	p := s.visit("items?item=mead")
	p.shows(field("until"), "2025-12-31 20:30")
	p.shows(field("first.type"), "heal")
	p.shows(field("lore.en"), "Sweet")
	p.fill(field("lore.de"), "Süß")
	p.click(field("resists ice"), "")
	p.click(".form button", "Change the default")
	p.fill(field("second.amount"), "3")
	p.save()
	s.says("mead", `{"first":{"amount":2,"type":7},"icon":"a.png","lore":{"de":"Süß","en":"Sweet"},"resists":["fire","ice","air"],`+
		`"second":{"amount":3,"type":"heal"},"until":"2026-01-01T00:00Z"}`)
}
