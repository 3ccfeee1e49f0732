package project

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math/big"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

// A catalogue works out Cataclysm's items from their files with the standard library alone. It has the
// records for each name, that of the game and then those of the mods. Numbers stay as they are written.
type catalogue map[string][]object

type object = map[string]any

var itemTypes = strings.Fields("AMMO ARMOR BATTERY BIONIC_ITEM BOOK COMESTIBLE ENGINE GENERIC GUN GUNMOD MAGAZINE PET_ARMOR TOOL TOOLMOD TOOL_ARMOR WHEEL")

func decodeJSON(t *testing.T, text []byte, to any) {
	t.Helper()
	d := json.NewDecoder(strings.NewReader(string(text)))
	if d.UseNumber(); d.Decode(to) != nil {
		t.Fatalf("not the expected JSON: %.100s", text)
	}
}

// add lays the items in a folder over the catalogue. Of two with one name, the last counts.
func (c catalogue) add(t *testing.T, folder, layer string) {
	records := map[string]object{}
	err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) != ".json" {
			return err
		}
		text, err := os.ReadFile(path)
		var list []object
		if text = []byte(strings.TrimSpace(string(text))); err == nil && text[0] == '{' {
			text = []byte("[" + string(text) + "]")
		}
		decodeJSON(t, text, &list)
		for _, r := range list {
			if typ, _ := r["type"].(string); slices.Contains(itemTypes, typ) {
				name, isItem := r["id"].(string)
				if !isItem {
					name = r["abstract"].(string)
				}
				records[name] = r
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for name, r := range records {
		// An item that is made from the descendant of a template with its name leaves that template as it is.
		for above, _ := r["copy-from"].(string); above != name && c[above] != nil && r["id"] != nil; above = c.parent(above) {
			if c.parent(above) == name && c.isTemplate(name) {
				aside := name + "@before_" + layer
				for other := range c {
					for _, below := range c[other] {
						if below["copy-from"] == name {
							below["copy-from"] = aside
						}
					}
				}
				c[aside], c[name] = c[name], nil
				break
			}
		}
	}
	for name, r := range records {
		c[name] = append(c[name], r)
	}
}

func (c catalogue) parent(name string) (parent string) {
	for _, r := range c[name] {
		if other, ok := r["copy-from"].(string); ok && other != name {
			parent = other
		}
	}
	return parent
}

func (c catalogue) isTemplate(name string) (template bool) {
	for _, r := range c[name] {
		if r["copy-from"] != name {
			template = r["abstract"] != nil
		}
	}
	return template
}

// result is the parent's, and then for each record its plain values, multiply, add, remove and append.
func (c catalogue) result(name string) object {
	values := object{}
	if parent := c.parent(name); parent != "" {
		values = c.result(parent)
	}
	changes := []string{"proportional", "relative", "delete", "extend"}
	for _, r := range c[name] {
		plain := maps.Clone(r)
		for _, key := range append([]string{"id", "abstract", "copy-from"}, changes...) {
			delete(plain, key)
		}
		values = laidOver(values, plain).(object)
		for _, key := range changes {
			if r[key] != nil {
				values = changed(key, values, r[key]).(object)
			}
		}
	}
	return values
}

func laidOver(below, above any) any {
	old, oldIsMap := below.(object)
	given, isMap := above.(object)
	if !oldIsMap || !isMap {
		return above
	}
	out := maps.Clone(old)
	for key, v := range given {
		out[key] = laidOver(old[key], v)
	}
	return out
}

// changed returns old if the change does not fit it, or leaves it absent.
func changed(how string, old, operand any) any {
	inner, isMap := old.(object)
	if operands, nested := operand.(object); nested && (isMap || old == nil) {
		out := object{}
		maps.Copy(out, inner)
		for key, by := range operands {
			if v := changed(how, inner[key], by); v != nil {
				out[key] = v
			}
		}
		if len(out) == 0 {
			return old
		}
		return out
	}
	list, isList := old.([]any)
	entries, several := operand.([]any)
	if !several {
		entries = []any{operand}
	}
	number, isNumber := old.(json.Number)
	by, byNumber := operand.(json.Number)
	switch {
	case how == "extend" && (isList || old == nil):
		return append(append([]any{}, list...), entries...)
	case how == "delete" && isList:
		return slices.DeleteFunc(slices.Clone(list), func(entry any) bool {
			return slices.ContainsFunc(entries, func(gone any) bool { return reflect.DeepEqual(entry, gone) })
		})
	case how == "relative" && byNumber && old == nil:
		return by
	case how == "relative" && byNumber && isNumber:
		return like(number, new(big.Rat).Add(exactly(number), exactly(by)))
	case how == "proportional" && byNumber && isNumber:
		return like(number, new(big.Rat).Mul(exactly(number), exactly(by)))
	}
	return old
}

func exactly(n json.Number) *big.Rat {
	x, _ := new(big.Rat).SetString(string(n))
	return x
}

func isWhole(n json.Number) bool { return !strings.ContainsAny(string(n), ".eE") }

// like keeps an integer one. FloatString rounds halves away from zero.
func like(old json.Number, x *big.Rat) json.Number {
	if isWhole(old) {
		return json.Number(x.FloatString(0))
	}
	return json.Number(x.FloatString(20))
}

// asFields gives numbers the types that an item's fields have.
func asFields(v any) any {
	switch v := v.(type) {
	case json.Number:
		if n, err := v.Int64(); isWhole(v) && err == nil {
			return n
		}
		f, _ := v.Float64()
		return f
	case []any:
		out := make([]any, len(v))
		for i := range v {
			out[i] = asFields(v[i])
		}
		return out
	case object:
		out := object{}
		for key := range v {
			out[key] = asFields(v[key])
		}
		return out
	}
	return v
}

// matches requires a snapshot to have the catalogue's items and templates, and no others.
func (c catalogue) matches(t *testing.T, s *itemreg.Snapshot) {
	t.Helper()
	equal(t, "items and templates", s.Len()+len(s.Templates()), len(c))
	wrong := 0
	for name := range c {
		if _, isTemplate := s.Template(name); isTemplate || c.isTemplate(name) {
			equal(t, name+" is a template", isTemplate, c.isTemplate(name))
			continue
		}
		it, want := item(t, s, name), asFields(c.result(name)).(object)
		got := it.Fields()
		if got["type"] = it.Kind(); !reflect.DeepEqual(got, want) {
			if wrong++; wrong <= 3 {
				t.Errorf("%s is\n%v, want\n%v", name, got, want)
			}
		}
	}
	equal(t, "wrong items", wrong, 0)
}

func withLayers(t *testing.T, p *Project, layers ...string) *itemreg.Snapshot {
	t.Helper()
	p, err := p.With(layers...)
	if err != nil {
		t.Fatal(err)
	}
	return snapshot(t, p.Read(ReadOptions{}))
}

func TestCataclysmMatchesAnIndependentCalculation(t *testing.T) {
	testenv.Slow(t, "it works through whole public tables")
	data, p := testenv.Data(t, "cdda"), public(t, "later/cdda").Project
	folders := map[string]string{"magiclysm": "Magiclysm", "generic_guns": "Generic_Guns"}
	for _, layers := range [][]string{{}, {"magiclysm"}, {"generic_guns"}, {"magiclysm", "generic_guns"}} {
		t.Run(fmt.Sprint(layers), func(t *testing.T) {
			want, s := catalogue{}, withLayers(t, p, layers...)
			want.add(t, filepath.Join(data, "items"), "")
			equal(t, "the game's items and templates", len(want), 6014)
			for _, layer := range layers {
				want.add(t, filepath.Join(data, "mods", folders[layer]), layer)
			}
			want.matches(t, s)
			round := item(t, s, "reloaded_9mm").Fields()
			equal(t, "reloaded_9mm", fmt.Sprint(round["price"], round["dispersion"], round["effects"]), "105 66 [COOKOFF RECYCLED]")
			if len(layers) < 2 {
				return
			}
			for _, format := range []source.Format{source.JSON, source.YAML, source.CSV, source.XLSX} {
				equal(t, "digest through "+string(format), reimport(t, s, format).Digest(), s.Digest())
			}
		})
	}
}

// The public mods lack much of what others have.
func TestModsOfOtherShapes(t *testing.T) {
	settings, err := os.ReadFile("testdata/later/cdda.yaml")
	if err != nil {
		t.Fatal(err)
	}
	f := newFolder(t, string(settings)+`
-- cdda/items/base.json --
[
  {"abstract": "blade", "type": "GENERIC", "price": 100, "flags": ["SHARP"], "weight": "1 kg"},
  {"id": "knife", "copy-from": "blade", "type": "GENERIC", "proportional": {"price": 0.5}},
  {"id": "dirk", "copy-from": "knife", "type": "GENERIC", "relative": {"price": 5}},
  {"abstract": "club", "type": "GENERIC", "price": 10},
  {"id": "bat", "copy-from": "club", "type": "GENERIC", "to_hit": 1}
]
-- cdda/mods/Magiclysm/modinfo.json --
[{"type": "MOD_INFO", "id": "knife", "//": "one", "dependencies": ["dda"]}]
-- cdda/mods/Magiclysm/none.json --
[]
-- cdda/mods/Magiclysm/others.json --
[
  {"type": "MIGRATION", "id": ["old_knife", "older_knife"], "replace": "knife"},
  {"type": "recipe", "result": "knife", "copy-from": "dirk", "extend": {"tools": [[["saw", 1]]]}, "relative": 3},
  {"type": "item_group", "id": "knife", "items": [{"id": "dirk"}]},
  {"//": "nothing but a comment"}
]
-- cdda/mods/Magiclysm/one.json --
{"id": "wand", "type": "TOOL", "use_action": [{"id": "cast", "type": "spell"}], "extend": {"flags": "MAGIC"}}
-- cdda/mods/Magiclysm/changes.json --
[
  {"abstract": "blade", "copy-from": "blade", "type": "GENERIC", "proportional": {"price": 2, "weight": 2, "//": "dearer"}},
  {"id": "knife", "copy-from": "knife", "type": "TOOL", "delete": {"flags": "SHARP"}, "extend": {"flags": ["DULL"]}},
  {"id": "staff", "type": "GENERIC", "price": 1},
  {"id": "staff", "type": "GENERIC", "price": 2},
  {"id": "stick", "copy-from": "bat", "type": "GENERIC", "relative": {"to_hit": 1}},
  {"id": "club", "copy-from": "stick", "type": "GENERIC", "relative": {"price": 1}}
]
-- cdda/mods/Generic_Guns/plain.json --
[{"id": "dirk", "type": "GENERIC", "price": 7}]
`)
	p, err := Load(f.dir)
	f.must(err)
	s := withLayers(t, p, "magiclysm", "generic_guns")
	for name, want := range map[string]string{
		"knife": "TOOL map[flags:[DULL] price:100 weight:1 kg]",
		"dirk":  "GENERIC map[flags:[DULL] price:7 weight:1 kg]",
		"wand":  "TOOL map[flags:[MAGIC] use_action:[map[id:cast type:spell]]]",
		"staff": "GENERIC map[price:2]",
		"bat":   "GENERIC map[price:10 to_hit:1]",
		"club":  "GENERIC map[price:11 to_hit:2]",
	} {
		it := item(t, s, name)
		equal(t, name, fmt.Sprint(it.Kind(), " ", it.Fields()), want)
	}
	equal(t, "items", s.Len(), 7)
}

func TestCataclysmHasItemsAndTemplatesAmongOtherRecords(t *testing.T) {
	testenv.Slow(t, "it works through whole public tables")
	testenv.Data(t, "cdda")
	s := snapshot(t, public(t, "later/cdda"))
	if all := s.Len() + len(s.Templates()); all != 6014 || len(s.Templates()) == 0 {
		t.Errorf("there are %d items and %d templates, want 6,014 of both", s.Len(), len(s.Templates()))
	}
	if it, ok := s.Lookup("reloaded_9mm"); !ok || it.Kind() != "AMMO" || it.Parent() != "9mm" {
		t.Errorf("reloaded_9mm is %v", it)
	}
}
