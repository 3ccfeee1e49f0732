package editor

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/value"
)

var layeredFiles = map[string]string{
	project.FileName: `schema:
  records:
    drop: {item: string required, count: uint8 = 1}
  fields:
    price: uint32
    sell: uint32
    weight: float64
    flags: list<string>
    stats: map<string, int32>
    drops: list<drop> by(item)
sources: [goods.csv, gear.json]
layers:
  magic: {sources: [magic.json]}
  weekend: {sources: [weekend.csv], needs: [magic]}
  rival: {sources: [rival.csv]}
  broken: {sources: [{files: broken.csv, mode: patch}]}
`,
	"goods.csv": "key,label.en,price,sell,weight\ncoal,Coal,100,10,1.5\ntin,Tin,50,5,2.0\nsalt,Salt,0,1,0.5\n",
	"gear.json": `[
  {"name": "blade", "template": true, "tags": ["melee"], "fields": {"price": 200, "drops": [{"item": "iron", "count": 2}, {"item": "hilt"}]}},
  {"name": "heavy", "template": true, "tags": ["slow"], "fields": {"price": 7, "weight": 9.0}},
  {"name": "axe", "parent": ["blade", "heavy"], "fields": {"flags": ["sharp"], "stats": {"cut": 3}}, "$multiply": {"price": 2}},
  {"name": "knife", "parent": "blade"}
]
`,
	"magic.json": `[
  {"name": "wand", "fields": {"price": 30}},
  {"name": "axe", "tags": ["runed"], "fields": {"stats": {"fire": 5}}, "$append": {"flags": ["glows"]}},
  {"name": "tin", "fields": {"weight": 3.0}}
]
`,
	"weekend.csv": "key,price:multiply\ncoal,0.9\nsalt,0.5\n",
	"rival.csv":   "key,weight\ntin,4.0\n",
	"broken.csv":  "key,price\ncoal,1\nnobody,2\ntin,3\n",
}

func layeredDir(t *testing.T) string {
	dir := t.TempDir()
	for name, text := range layeredFiles {
		ok(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

// A layeredSite is the editor of layeredFiles.
type layeredSite struct {
	*site
	dir string
}

func withLayers(t *testing.T, chosen ...string) layeredSite {
	dir := layeredDir(t)
	s := layeredSite{serve(t, build(t, dir), Options{}), dir}
	s.choose(200, chosen...)
	return s
}

func (s *site) choose(status int, layers ...string) answer {
	s.t.Helper()
	return s.call(status, "PUT /layers", `{"chosen": `+value.JSON(orEmpty(layers))+`}`)
}

// edit sends one edit, of which how has the keys beside items and path.
func (s *site) edit(status int, query, item, path, how string) answer {
	s.t.Helper()
	return s.call(status, "POST /edits?"+query, fmt.Sprintf(`{"revision": %d, "edits": [{"items": [%s], "path": %q, %s}]}`,
		s.reg.Snapshot().Revision(), `"`+strings.ReplaceAll(item, " ", `", "`)+`"`, path, how))
}

func (s *site) typeIn(status int, query, item, path, text string) answer {
	s.t.Helper()
	return s.edit(status, query, item, path, `"cell": `+value.JSON(text))
}

// saveForm changes an item's form by paths and JSON in turn, where "" removes a value. With a new name it saves a copy.
func (s *site) saveForm(status int, query, item string, changes ...string) answer {
	s.t.Helper()
	details := s.call(200, "GET /items/"+item+"/details", "").body
	now, was := details["form"].(object), value.JSON(details["form"])
	for i := 0; i < len(changes); i += 2 {
		path, err := value.ParsePath(changes[i])
		if ok(s.t, err); changes[i+1] == "" {
			path.Unset(now)
		} else {
			ok(s.t, path.Set(now, valueOf(changes[i+1])))
		}
	}
	request, body := fmt.Sprintf("PUT /items/%s/form?%s", now["name"], query), `{"was": `+was+`, "now": `+value.JSON(now)
	if now["name"] != item {
		return s.call(status, request, body+`, "from": `+value.JSON(details["definition"])+"}", "If-None-Match", "*")
	}
	return s.call(status, request, body+"}", "If-Match", details["etag"].(string))
}

// differs checks that the files are as at the start but for some replacements, each a file, old text and new text.
func (s layeredSite) differs(changes ...string) {
	s.t.Helper()
	want := maps.Clone(layeredFiles)
	for change := range slices.Chunk(changes, 3) {
		want[change[0]] = strings.Replace(want[change[0]], change[1], change[2], 1)
	}
	for name, text := range want {
		got, err := os.ReadFile(filepath.Join(s.dir, name))
		if ok(s.t, err); string(got) != text {
			s.t.Errorf("%s is\n%s\nwant\n%s", name, got, text)
		}
	}
}

func (s *site) shows(item, path, want string) {
	s.t.Helper()
	s.call(200, "GET /items/"+item+"/details", "").has("resolved."+path, want)
}

// defines checks an item's whole definition.
func (s *site) defines(item, want string) {
	s.t.Helper()
	expect.Equal(s.t, value.JSON(s.call(200, "GET /items/"+item, "").body), value.JSON(valueOf(want)))
}

const (
	axeOwn   = `"parent": "blade", "more_parents": ["heavy"], "fields": {"flags": ["sharp"], "stats": {"cut": 3}}, "$multiply": {"price": 2}`
	axeMagic = `"$layers": [{"name": "magic", "tags": ["runed"], "fields": {"stats": {"fire": 5}}, "$append": {"flags": ["glows"]}}]`
	axe      = `{"name": "axe", ` + axeOwn + `, ` + axeMagic + `}`
)

// axeWith returns the definition of the axe with old and new texts replaced in turn.
func axeWith(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(axe) }

func TestSwitchingLayers(t *testing.T) {
	s := withLayers(t)
	plain := s.reg.Snapshot().Digest()
	s.choose(200, "weekend").has("committed", "true", "warnings", "[]")
	s.call(200, "GET /registry", "").has("layers.chosen", `["weekend"]`, "layers.on", `["magic","weekend"]`, "layers.declared[1].needs", `["magic"]`)
	s.shows("coal", "fields.price", "90")

	s.choose(422, "weekend", "broken").has("problems[0].line", "3", "problems[0].file", value.JSON(filepath.Join(s.dir, "broken.csv")))
	s.choose(422, "wekend")
	s.call(400, "PUT /layers", `{}`)
	s.call(409, "PUT /layers?layers=", `{"chosen": ["rival"]}`)
	s.shows("coal", "fields.price", "90")

	s.choose(200, "magic", "rival").has("warnings[0].item", `"tin"`, "warnings[0].path", `"weight"`)
	s.choose(200)
	expect.Equal(t, s.reg.Snapshot().Digest(), plain)
	s.differs()

	s.stop()
	serve(t, filepath.Join(s.dir, "items.db"), Options{ReadOnly: true}).choose(403, "magic")
	alone := serve(t, sample(t), Options{})
	alone.call(200, "GET /registry", "").has("layers", "null")
	alone.choose(409)
}

func TestFilteringByLayer(t *testing.T) {
	s := withLayers(t, "weekend")
	s.call(200, "GET /names?changed_by=magic", "").has("names", `["axe","tin","wand"]`)
	s.call(200, "GET /items?changed_by=weekend&where=price>0", "").has("total", "1", "items[0].name", `"coal"`)
	s.call(200, "GET /items?changed_by=rival", "").has("total", "0")
	s.call(200, "GET /registry", "").has("layers.declared[0].only_patches", "null", "layers.declared[3].only_patches", "true")
}

func TestMarksAndExplanations(t *testing.T) {
	s := withLayers(t, "weekend")
	s.call(200, "GET /rows?name=coal&name=wand&name=axe&name=tin&column=price&column=weight&column=parent", "").has(
		"rows.coal.cells[0]", `{"layers":["weekend"],"relative":"×0.9","saves_to":"weekend","value":90}`,
		"rows.coal.cells[1]", `{"value":1.5}`,
		"rows.tin.cells[1]", `{"layers":["magic"],"saves_to":"magic","value":3.0}`,
		"rows.wand.added_by", `"magic"`, "rows.wand.cells[0]", `{"saves_to":"magic","value":30}`,
		"rows.axe.cells", `[{"relative":"×2","value":400},{"inherited":true,"value":9.0},{"value":"blade, heavy"}]`)
	s.call(200, "GET /items/axe/details", "").has(
		"form.fields", `{"flags":["sharp","glows"],"price":400,"stats":{"cut":3,"fire":5}}`, "form.more_parents", `["heavy"]`,
		"form.changes", `{"":{"multiply":{"price":"2"}},"magic":{"append":{"flags":"glows"}}}`,
		`marks["stats.fire"].layers`, `["magic"]`, `marks["stats.cut"]`, "null", "parent.fields.price", "200", "parent.fields.weight", "9.0")
	s.call(200, "GET /heritage?parent=heavy&parent=blade", "").has("parent.fields.price", "7")
	values := s.call(200, "GET /items/coal/explanation", "").body["values"].([]any)
	price := values[slices.IndexFunc(values, func(v any) bool { return v.(object)["path"] == "price" })]
	answer{t: t, body: price.(object)}.has("steps[0].place.file", `"goods.csv"`, "steps[1].place.file", `"weekend.csv"`, "steps[1].place.line", "2", "steps[1].value", "90")
	s.call(404, "GET /items/nobody/explanation", "")
}

func TestAnEditGoesWhereItsValueComesFrom(t *testing.T) {
	s := withLayers(t, "weekend")
	s.typeIn(200, "", "coal", "price", "90").has("committed", "false")
	s.typeIn(200, "dry_run=true", "coal", "price", "80").has("layers", `["weekend"]`)
	s.differs()
	s.typeIn(200, "", "coal", "price", "80").has("layers", `["weekend"]`, "files", `["weekend.csv"]`)
	s.typeIn(200, "", "coal", "sell", "11").has("layers", `[""]`, "files", `["goods.csv"]`)
	s.typeIn(200, "", "wand", "price", "31")
	s.typeIn(200, "", "axe", "price", "600")
	s.differs("weekend.csv", "0.9", "0.8", "goods.csv", "100,10", "100,11", "magic.json", "30", "31", "gear.json", `"price": 2}`, `"price": 3}`)
	for revision := s.reg.Snapshot().Revision(); revision > 2; revision-- {
		s.call(200, fmt.Sprintf("POST /history/%d/revert", revision), "")
	}
	s.differs()
	s.call(200, "GET /history?item=coal", "").has("commits[0].fields[0].old", "0.8", "commits[0].fields[0].new", "0.9")
}

func TestTypingARelativeChange(t *testing.T) {
	s := withLayers(t, "weekend")
	const coal = `{"name": "coal", "labels": {"en": "Coal"}, "fields": {"price": 100, "sell": 10, "weight": 1.5}%s}`
	for _, step := range [][2]string{
		{"*0.5", `"$multiply": {"price": 0.45}`}, {"-=5", `"$multiply": {"price": 0.45}, "$add": {"price": -5}`},
		{"=70", `"fields": {"price": 70}`}, {"× .7", `"fields": {"price": 49}`},
	} {
		s.typeIn(200, "", "coal", "price", step[0])
		s.defines("coal", fmt.Sprintf(coal, `, "$layers": [{"name": "weekend", `+step[1]+`}]`))
	}
	s.typeIn(200, "", "coal", "price", "")
	s.shows("coal", "fields.price", "100")
	s.typeIn(200, "", "knife", "price", "+=5")
	s.defines("knife", `{"name": "knife", "parent": "blade", "$add": {"price": 5}}`)
	s.typeIn(422, "", "coal", "price", "*2x")
	s.typeIn(422, "", "salt", "price", "3") // no factor makes that of 0
	s.typeIn(200, "", "salt", "price", "=3")
	s.typeIn(200, "", "coal", "label.en", "*2")
	s.shows("coal", "labels.en", `"*2"`)
}

func TestPickingTheLayer(t *testing.T) {
	s := withLayers(t, "weekend")
	s.typeIn(422, "layer=", "coal", "price", "80").has("hidden_by", `"weekend"`)
	s.typeIn(422, "layer=", "tin", "weight", "5").has("hidden_by", `"magic"`)
	s.typeIn(422, "layer=&anyway=true", "wand", "price", "5").has("hidden_by", `"magic"`)
	s.saveForm(422, "layer=", "tin", "fields.weight", "5.0").has("hidden_by", `"magic"`, "problems[0].path", `"weight"`)
	s.typeIn(409, "layer=rival", "coal", "price", "80")
	s.differs()

	s.typeIn(200, "layer=&anyway=true", "coal", "price", "80")
	s.shows("coal", "fields.price", "72")
	s.typeIn(200, "layer=weekend", "tin", "price", "*2")
	s.differs("goods.csv", "100", "80", "weekend.csv", "0.5\n", "0.5\ntin,2\n")

	s.call(200, "PUT /items/rune/form?layer=magic", `{"now": {"name": "rune", "fields": {"price": 4}}}`, "If-None-Match", "*").has("files", `["magic.json"]`)
	s.defines("rune", `{"name": "rune", "$layers": [{"name": "magic", "fields": {"price": 4}}]}`)
}

func TestAChangeIsForOneChoiceOfLayers(t *testing.T) {
	s := withLayers(t, "weekend")
	seen := s.reg.Snapshot().Revision()
	s.choose(200)
	s.call(412, "POST /edits", fmt.Sprintf(`{"revision": %d, "edits": [{"items": ["coal"], "path": "price", "text": "80"}]}`, seen))
	s.typeIn(409, "layers=weekend", "coal", "price", "80")
	s.saveForm(409, "layers=weekend", "coal", "fields.price", "80")
	s.call(409, "DELETE /items/coal?layers=weekend", "")
	for switching, before := range map[uint64]string{seen: "no layer", seen + 1: "weekend"} {
		refusal := s.call(409, fmt.Sprintf("POST /history/%d/revert", switching), "").body["error"].(string)
		if !strings.HasSuffix(refusal, "choose "+before+" with the Layers button") {
			t.Errorf("the refusal is %q", refusal)
		}
	}
	s.differs()

	s.choose(200, "weekend")
	seen = s.reg.Snapshot().Revision()
	s.typeIn(200, "", "coal", "price", "80")
	s.call(412, "POST /edits", fmt.Sprintf(`{"revision": %d, "edits": [{"items": ["coal"], "path": "price", "cell": "70"}]}`, seen)).has("conflicts[0].now", "80")
}

func TestNoResultIsSavedAsAPlainValue(t *testing.T) {
	s := withLayers(t, "weekend")
	s.edit(200, "", "coal tin", "sell", `"formula": "price / 2"`)
	s.edit(200, "", "coal tin", "price", `"formula": "price * 2"`)
	s.differs("goods.csv", "100,10", "100,50", "goods.csv", "50,5,", "100,25,", "weekend.csv", "0.9", "1.8")

	for _, step := range []struct{ query, path, text, old, now string }{
		{"", "stats", "cut: 4, fire: 5", `"cut": 3`, `"cut": 4`},
		{"", "stats", "cut: 3, fire: 6", `"fire": 5`, `"fire": 6`},
		{"", "flags", "sharp, glows, hums", `["sharp"]`, `["sharp", "hums"]`},
		{"layer=magic", "flags", "sharp, glows, hums", `["glows"]`, `["glows", "hums"]`},
		{"layer=magic", "flags", "glows", `"$append"`, `"$remove": {"flags": ["sharp"]}, "$append"`},
		{"layer=&anyway=true", "flags", "sharp, glows, old", `["sharp"]`, `["sharp", "old"]`},
		{"layer=weekend", "flags", "sharp, glows, cheap", `["glows"]}}`, `["glows"]}}, {"name": "weekend", "$append": {"flags": ["cheap"]}}`},
		{"layer=", "tags", "melee, slow, runed, old", `"parent"`, `"tags": ["old"], "parent"`},
		{"layer=magic", "tags", "melee, runed", `"$append"`, `"$remove": {"tags": ["slow"]}, "$append"`},
		{"", "parent", "heavy, blade", `"blade", "more_parents": ["heavy"]`, `"heavy", "more_parents": ["blade"]`},
		{"", "drops", "item: iron, count: 3 | item: hilt, count: 1", `"flags": ["sharp"]`, `"flags": ["sharp"], "drops": [{"item": "iron", "count": 3}]`},
	} {
		s.typeIn(200, step.query, "axe", step.path, step.text)
		s.defines("axe", axeWith(step.old, step.now))
		s.call(200, fmt.Sprintf("POST /history/%d/revert", s.reg.Snapshot().Revision()), "")
		s.defines("axe", axe)
	}
	s.edit(422, "layer=", "axe", "tags", `"remove": "runed"`).has("hidden_by", `"magic"`)
	row := s.call(200, "GET /rows?name=axe&column=tags&column=parent&column=flags&column=stats&column=drops&column=price", "").body["rows"].(object)["axe"]
	for i, path := range []string{"tags", "parent", "flags", "stats", "drops", "price"} {
		shown := row.(object)["cells"].([]any)[i].(object)
		text, isText := shown["text"].(string)
		if !isText {
			text = briefText(shown["value"], nil)
		}
		s.typeIn(200, "layer=", "axe", path, text).has("committed", "false")
	}
}

func TestTheFormSavesOnlyWhatWasChanged(t *testing.T) {
	s := withLayers(t, "weekend")
	s.saveForm(200, "", "axe").has("committed", "false")
	for _, step := range [][4]string{
		{"labels.en", `"Axe"`, `"parent"`, `"labels": {"en": "Axe"}, "parent"`},
		{"fields.price", `300`, `"price": 2`, `"price": 1.5`},
		{"fields.price", `"+=1"`, `"$multiply"`, `"$add": {"price": 1}, "$multiply"`},
		{`changes[""].multiply.price`, `"4"`, `"price": 2`, `"price": 4`},
		{`changes[""]`, ``, `, "$multiply": {"price": 2}`, ``},
		{`changes.magic.add.weight`, `"1"`, `"$append"`, `"$add": {"weight": 1}, "$append"`},
		{"fields.stats.fire", `7`, `"fire": 5`, `"fire": 7`},
		{"fields.flags[1]", `"hums"`, `"glows"`, `"hums"`},
		{"more_parents", ``, `, "more_parents": ["heavy"]`, ``},
		{"tags", `["runed", "new"]`, `"parent"`, `"tags": ["new"], "parent"`},
		{"fields.drops", `[{"item": "iron", "count": 2}, {"item": "gem", "count": 4}]`, `3}}, "$multiply"`,
			`3}, "drops": [{"item": "gem", "count": 4}]}, "$remove": {"drops": ["hilt"]}, "$multiply"`},
	} {
		s.saveForm(200, "", "axe", step[0], step[1])
		s.defines("axe", axeWith(step[2], step[3]))
		s.call(200, fmt.Sprintf("POST /history/%d/revert", s.reg.Snapshot().Revision()), "")
	}
	s.differs()

	// The price in a form that was loaded before the parent's changed is no edit.
	details := s.call(200, "GET /items/axe/details", "").body
	s.typeIn(200, "", "blade", "price", "10")
	was := value.JSON(details["form"])
	s.call(200, "PUT /items/axe/form", `{"was": `+was+`, "now": `+strings.Replace(was, `"cut":3`, `"cut":4`, 1)+`}`, "If-Match", details["etag"].(string))
	s.defines("axe", axeWith(`"cut": 3`, `"cut": 4`))
	s.call(400, "PUT /items/axe/form", `{"now": `+was+`}`, "If-Match", "*")
}

func TestWholeItemsKeepTheirLayers(t *testing.T) {
	s := withLayers(t, "weekend")
	s.saveForm(200, "like=axe", "axe", "name", `"adze"`, "fields.price", "800")
	s.defines("adze", axeWith(`"axe"`, `"adze"`, `"price": 2`, `"price": 4`))
	s.saveForm(422, "layer=weekend", "axe", "name", `"pick"`)
	s.saveForm(200, "like=wand", "wand", "name", `"staff"`).has("layers", `["magic"]`)
	s.call(200, "DELETE /items/staff", "")
	s.call(200, "DELETE /items/adze", "")
	s.differs()

	s.call(200, "DELETE /items/axe", "")
	s.call(200, fmt.Sprintf("POST /history/%d/revert", s.reg.Snapshot().Revision()), "")
	s.differs()

	s.call(200, "POST /items/axe/rename", `{"to": "hatchet"}`)
	s.defines("hatchet", axeWith(`"axe"`, `"hatchet"`))
	s.call(200, "POST /items/tin/rename", `{"to": "zinc"}`).has("warnings[0].line", "3") // of the layer that does not build
	s.differs("gear.json", "axe", "hatchet", "magic.json", "axe", "hatchet", "magic.json", "tin", "zinc", "goods.csv", "tin", "zinc", "rival.csv", "tin", "zinc")
}

func TestAClientThatKnowsNoLayersKeepsThem(t *testing.T) {
	s := withLayers(t, "weekend")
	put := func(status int, body string) {
		t.Helper()
		s.call(status, "PUT /items/axe", body, "If-Match", s.call(200, "GET /items/axe", "").etag)
	}
	put(200, axe)
	put(400, `{"name": "axe", "parent": ["blade"]}`)
	put(422, `{"name": "axe", "fields": {"flags": ["sharp"]}}`)
	s.differs()
	put(200, `{"name": "axe", "parent": "blade", "fields": {"flags": ["sharp"], "stats": {"cut": 4}}}`)
	s.differs("gear.json", `"cut": 3`, `"cut": 4`)
	s.set(200, "coal", "price", "80")
	s.differs("gear.json", `"cut": 3`, `"cut": 4`, "weekend.csv", "0.9", "0.8")
	put(200, `{"name": "axe", "parent": "blade", "more_parents": [], "$multiply": {}, "$layers": []}`)
	s.defines("axe", `{"name": "axe", "parent": "blade"}`)
}

func TestRelativeChangesNeedNoProject(t *testing.T) {
	s := serve(t, sample(t), Options{})
	s.typeIn(200, "", "iron_sword", "weight", "*2")
	s.saveForm(200, "", "iron_sword", "fields.weight", "1.5", "fields.price", "121")
	s.call(200, "GET /items/iron_sword", "").has(`["$multiply"]`, `{"weight":0.5}`, "fields.weight", "null", "fields.price", "121")
}

func TestAValueThatALayerChangesInAParent(t *testing.T) {
	s := withLayers(t, "weekend")
	s.typeIn(200, "layer=weekend", "blade", "price", "*0.5")
	s.call(200, "GET /rows?name=knife&column=price", "").has("rows.knife.cells[0]", `{"inherited":true,"layers":["weekend"],"relative":"×0.5","saves_to":"weekend","value":100}`)
	s.edit(200, "", "knife", "sell", `"formula": "round(price / 2)"`)
	s.typeIn(200, "", "knife", "price", "80")
	s.defines("knife", `{"name": "knife", "parent": "blade", "fields": {"sell": 100}, "$layers": [{"name": "weekend", "fields": {"price": 80}}]}`)
}
