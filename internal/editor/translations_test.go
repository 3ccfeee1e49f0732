package editor

import (
	"os"
	"path/filepath"
	"testing"
)

func translatedDir(t *testing.T) string {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"itemreg.yaml": "sources: [items.csv]\n",
		"items.csv":    "key,label.en,label.de\nsword,Iron sword,Eisenschwert\npotion,Potion of {0},\nbow,Bow,Bogen\n",
	} {
		ok(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func TestTranslationsThatNeedWork(t *testing.T) {
	s := serve(t, build(t, translatedDir(t)), Options{})
	s.call(200, "GET /translations", "").has("languages", `[{"lang":"de","missing":1,"stale":0,"texts":3,"untracked":2}]`)
	s.call(200, "GET /names?missing=de", "").has("names", `["potion"]`)
	s.call(422, "POST /edits", `{"revision": 1, "edits": [{"items": ["potion"], "path": "label.de", "text": "Trank"}]}`).has("problems[0].path", `"$labels.de"`)
	s.call(200, "POST /edits", `{"revision": 1, "edits": [{"items": ["sword"], "path": "label.en", "text": "Cursed axe"}]}`)
	s.call(200, "GET /translations", "").has("languages[0].stale", "1")
	s.call(200, "GET /names?stale=de", "").has("names", `["sword"]`)
	s.call(200, "GET /items/sword/stale", "").has("texts[0].was", `"Iron sword"`)
	s.call(412, "POST /items/sword/accept", `{"lang": "de", "source": "Iron axe"}`)
	s.call(200, "POST /items/sword/accept", `{"lang": "de", "source": "Cursed axe"}`).has("texts[0].text", `"Eisenschwert"`)
	s.call(200, "GET /names?stale=de", "").has("names", `[]`)
}

func TestAStaleLabelShowsAndCanBeAccepted(t *testing.T) {
	s := newStudio(t, translatedDir(t))
	p := s.visit("items?column=label.en&item=sword")
	p.sees(`.facets [data-key="missing de"]`, "1")
	p.setCell("sword", "label.en", "Cursed axe")
	p.sees(".stale", `label.de is stale: it translates "Iron sword"`)
	p.click(`.facets [data-key="stale de"]`, "")
	p.lacks(cellOf("bow", "name"))
	p.click(".stale button", "Still right")
	p.lacks(".stale .notice")
	p.sees(`.facets [data-key="stale de"]`, "0")
	s.holds("itemreg.translated", `"Cursed axe"`)
}
