package editor

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	_ "time/tzdata"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/value"
)

const typedProject = `time_zone: Europe/Berlin
sources:
  - {files: potions.yaml, kind: potion}
  - {files: settings.csv, kind: settings, transpose: true}
schema:
  enums:
    rarity: {common: 1, rare: {value: 5, also: [稀有]}}
    element: {fire: 1, ice: 2, air: 4}
  unions:
    effect:
      heal: {$also: [cure], amount: uint16 required, note: string}
      buff: {stat: string, amount: float64, lasts: duration}
      give: {note: ref}
  kinds:
    settings: {single: true, fields: {max_level: uint8}}
    potion:
      fields:
        price: uint32
        sell: uint32 = (price / 2)
        rarity: rarity
        effect: effect
        extras: list<effect>
        until: datetime
        day: date
        lasts: duration
        resists: flags<element>
        lore: text
        costs: map<int32, uint32>
        windows: list<datetime>
        icon: asset(art, .png, .svg)
        manual: asset(art)
`

const typedPotions = `- key: tonic
  label: Tonic
  price: 10
  rarity: 稀有
  effect:
    type: cure
    amount: 5
    note: gentle
  extras:
    - {type: buff, stat: luck, lasts: 90s}
    - {type: give, note: brew}
  until: 2026-12-26T08:00:00+08:00
  day: 2026/1/2
  lasts: 90s
  resists: [ICE, fire]
  lore: {en: "Hot, and sweet", de: Heiß}
  costs: {10: 100, 2: 20}
  windows: ["2026-10-25T00:30:00Z", "2026-10-25T01:30:00Z"]
  icon: red
- key: tonic_plus
  label: Tonic Plus
  parent: tonic
  price: 30
- key: brew
  label: Brew
  price: 4
  until: "2026-12-26T00:00:00.5Z"
  lasts: 10h
  lore: Bitter
- key: draught
  price: 6
  until: 2026/7/1 6:30 pm
  lasts: 2h
`

const (
	potions  = "potions.yaml"
	iconType = "asset(art, .png, .svg)"
	blueSVG  = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><rect width="2" height="2" fill="#00f"/><script>document.title = 'ran'</script></svg>`
)

func redPNG(t *testing.T) string {
	dot, file := image.NewRGBA(image.Rect(0, 0, 1, 1)), new(bytes.Buffer)
	dot.Set(0, 0, color.RGBA{R: 255, A: 255})
	ok(t, png.Encode(file, dot))
	return file.String()
}

// typedDir returns a new project that has a field of each type with a format, and a union.
func typedDir(t *testing.T) string {
	return projectDir(t, project.FileName, typedProject, potions, typedPotions, "settings.csv", "max_level,60\n",
		"art/red.png", redPNG(t), "art/ui/blue.svg", blueSVG, "art/page.html", "<p>text", "art/.cache/old.png", "", "private.png", redPNG(t))
}

func TestWhatTheTableShowsOfEachTypeCanBePasted(t *testing.T) {
	s := serve(t, build(t, projectDir(t,
		project.FileName, strings.Replace(typedProject, potions, "[potions.yaml, potions.csv]", 1), potions, typedPotions,
		"potions.csv", "key,price\nmead,3\n", "settings.csv", "max_level,60\n", "art/red.png", "")), Options{})
	tonic, _ := s.reg.Lookup("tonic")
	for path, text := range map[string]string{
		"rarity": "rare", "effect": "type: heal, amount: 5, note: gentle",
		"extras": "type: buff, stat: luck, lasts: 1m30s | type: give, note: brew",
		"until":  "2026-12-26 01:00", "day": "2026-01-02", "lasts": "1m30s", "resists": "fire, ice",
		"lore": `{"de":"Heiß","en":"Hot, and sweet"}`, "lore.de": "Heiß", "costs": "2: 20, 10: 100", "icon": "red",
		"windows": "2026-10-25 02:30+02:00, 2026-10-25 02:30+01:00",
	} {
		shown := s.call(200, "GET /rows?name=tonic&column="+path, "")
		if cell := dig(shown.body, "rows", "tonic")["cells"].([]any)[0].(object); cell["text"] != text && (cell["text"] != nil || cell["value"] != text) {
			t.Errorf("%s is shown as %v, want %q", path, cell, text)
		}
		s.edits(200, cellEdit("tonic", path, text)+","+cellEdit("tonic_plus", path, text)).has("committed", "false")
		want, _ := tonic.Field(path)
		for _, name := range []string{"draught", "mead"} {
			s.edits(200, cellEdit(name, path, text))
			s.gives(name, path, value.JSON(want))
		}
	}
	s.edits(200, cellEdit("tonic", "until", "2026-12-26T00:00Z")+","+cellEdit("tonic", "lasts", "90s")+","+cellEdit("tonic", "rarity", "稀有")).has("committed", "false")
	s.edits(422, cellEdit("tonic", "until", "2026-03-29 02:30")).has("problems[0].path", `"until"`)
}

func TestDescriptionsAreFoundAndTranslatedInTheirPOFile(t *testing.T) {
	const entry = "msgctxt \"axe#lore\"\nmsgid \"Sharp\"\nmsgstr \"Sehr scharf\"\n"
	dir := projectDir(t, project.FileName, "sources: [gear.csv]\ntranslations: [de.po]\nschema: {fields: {lore: text}}", "gear.csv", "key,lore\naxe,Sharp\n", "de.po", entry)
	s := serve(t, build(t, dir), Options{})
	s.call(200, "GET /items?q=schar", "").has("items[0].match_field", `"lore.de"`, "items[0].match", `["Sehr ","schar","f"]`)
	s.edits(200, cellEdit("axe", "lore.de", "Spitz"))
	saved, err := os.ReadFile(filepath.Join(dir, "de.po"))
	ok(t, err)
	expect.Equal(t, string(saved), strings.Replace(entry, "Sehr scharf", "Spitz", 1))
	s.call(200, "GET /items?q=schar", "").has("total", "0")
}

func TestTimesAndLengthsSortByValue(t *testing.T) {
	s := serve(t, build(t, typedDir(t)), Options{})
	s.call(200, "GET /names?kind=potion&sort=lasts", "").has("names", `["tonic","tonic_plus","draught","brew"]`)
	s.call(200, "GET /names?kind=potion&sort=-until", "").has("names", `["brew","tonic","tonic_plus","draught"]`)
}

func TestCellsOfAUnionGoByItsCase(t *testing.T) {
	s := serve(t, build(t, typedDir(t)), Options{})
	// The amount looks as it did, but a child of another case no longer inherits it.
	s.edits(200, cellEdit("tonic_plus", "effect.amount", "5")+","+cellEdit("tonic_plus", "effect.type", "buff"))
	s.call(200, "GET /items/tonic_plus/details", "").has("resolved.fields.effect", `{"amount":5.0,"type":"buff"}`)
	s.edits(200, cellEdit("draught", "effect.note", "007")+","+cellEdit("draught", "effect.amount", "1")+","+cellEdit("draught", "effect.type", "heal"))
	s.says("draught", `"note":"007"`)

	seen := s.reg.Snapshot().Revision()
	based := func(status int, edit string) {
		t.Helper()
		s.call(status, "POST /edits", fmt.Sprintf(`{"revision": %d, "edits": [%s]}`, seen, edit))
	}
	based(200, cellEdit("draught", "effect.note", "strong"))
	based(200, cellEdit("draught", "effect.amount", "2"))
	based(412, cellEdit("draught", "effect.type", "buff")) // which would drop a note that the client has not seen
	seen = s.reg.Snapshot().Revision()
	based(200, cellEdit("draught", "effect.type", "buff"))
	s.call(200, "GET /items/draught/details", "").has("resolved.fields.effect", `{"amount":2.0,"type":"buff"}`)
	based(412, cellEdit("draught", "effect.amount", "3")) // which was meant for the other case
}

func TestPicturesComeFromTheDeclaredFolderOnly(t *testing.T) {
	dir := typedDir(t)
	for link, target := range map[string]string{"in.png": "red.png", "out.png": "../private.png", "up": "..", "far.png": filepath.Join(dir, "private.png")} {
		if err := os.Symlink(target, filepath.Join(dir, "art", link)); err != nil {
			t.Skip("cannot make links:", err)
		}
	}
	s := serve(t, build(t, dir), Options{})
	query := func(asset, path string) string {
		return "/picture?" + url.Values{"type": {asset}, "path": {path}}.Encode()
	}
	for path, want := range map[string][2]string{"red": {"image/png", redPNG(t)}, "in.png": {"image/png", redPNG(t)}, "ui/blue": {"image/svg+xml", blueSVG}} {
		res, err := http.Get(s.url + apiRoot + query(iconType, path))
		ok(t, err)
		body, err := io.ReadAll(res.Body)
		ok(t, err)
		ok(t, res.Body.Close())
		expect.Equal(t, [2]string{res.Header.Get("Content-Type"), string(body)}, want)
		expect.Equal(t, res.Header.Get("Content-Security-Policy"), "default-src 'none'; frame-ancestors 'none'; sandbox")
		expect.Equal(t, res.Header.Get("Content-Disposition"), "attachment")
	}
	for _, path := range []string{"../private.png", `..\private.png`, "ui/../../private.png", filepath.Join(dir, "private.png"), ""} {
		s.call(400, "GET "+query(iconType, path), "")
	}
	for _, path := range []string{"out.png", "far.png", "up/private.png", "page.html", "ui", "none.png"} {
		s.call(404, "GET "+query("asset(art)", path), "")
	}
	s.call(404, "GET "+query("asset(.)", "private.png"), "")

	list := "GET /assets?type=" + url.QueryEscape(iconType)
	s.call(200, list, "").has("files", `["in.png","red.png","ui/blue.svg"]`)
	s.call(200, list+"&limit=1", "").has("files", `["in.png"]`)
	s.call(200, list+"&q=BLUE", "").has("files", `["ui/blue.svg"]`)
	s.call(200, "GET /assets?type=asset(art)&q=page", "").has("files", `["page.html"]`)
	serve(t, filepath.Join(dir, "items.db"), Options{Token: "secret", ReadOnly: true}).call(401, "GET "+query(iconType, "red"), "")
}
