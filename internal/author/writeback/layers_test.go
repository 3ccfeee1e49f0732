package writeback

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/assign"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/internal/value"
)

func layeredFiles(t *testing.T) map[string]string {
	archive, err := txtar.ParseFile("testdata/layers.txtar")
	ok(t, err)
	return projectIn(archive)
}

// with builds the project in memory with some layers on.
func (s *site) with(layers ...string) *itemreg.Snapshot {
	s.t.Helper()
	p, err := project.Load(s.dir)
	ok(s.t, err)
	p, err = p.With(layers...)
	ok(s.t, err)
	built, err := p.Read(project.ReadOptions{}).Snapshot()
	ok(s.t, err)
	return built
}

// switchTo builds as another process would.
func (s *site) switchTo(layers ...string) {
	s.t.Helper()
	_, _, err := project.Build(s.dir, s.db, project.ReadOptions{}, project.BuildOptions{Layers: layers})
	ok(s.t, err)
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(filepath.ToSlash(err.Error()), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestRevertRestoresEveryLayersText(t *testing.T) {
	files := layeredFiles(t)
	for _, command := range []string{
		"set@weekend bar | price:multiply=0.8", "set@weekend sword | price:multiply=", "set@cn nail | label.zh=x", "set wand | price=1",
		"rm nail", "rm wand", "rm@mod axe", "rm@cn sword", "rename bar | ingot", "rename axe | hatchet", "rename blade | edge",
	} {
		s := newSite(t, files)
		ok(t, s.do(command))
		if err := Revert(s.reg, s.db, 2, nil); err != nil {
			t.Fatalf("%s: %v", command, err)
		}
		want := maps.Clone(files)
		for name, text := range s.files() {
			if strings.HasPrefix(name, "migrations/") {
				want[name] = text
			}
		}
		s.expect(want)
		s.with("winter", "byid")
	}
}

func TestRevertUnderOtherLayers(t *testing.T) {
	s := newSite(t, layeredFiles(t))
	ok(t, s.do("set@weekend bar | price=1"), s.do("set wood | price=9"), s.do("rm nail"), s.do("set axe | price=9"))
	s.switchTo("cn")
	before := s.files()
	refused(t, Revert(s.reg, s.db, 6, nil), "revision 6 switched layers, which is no change to the files: to switch back, run 'itemreg build --layer mod --layer cn --layer weekend'")
	for _, revision := range []uint64{2, 4, 5} {
		refused(t, Revert(s.reg, s.db, revision, nil), "while other layers were on: run 'itemreg build --layer mod --layer cn --layer weekend' first")
	}
	s.expect(before)
	ok(t, Revert(s.reg, s.db, 3, nil))
	s.expect(with(before, "items.csv", strings.Replace(before["items.csv"], "wood,,,2,9", "wood,,,2,1", 1)))
}

// Without its old text, the revert of a removed replacement would have to empty the record that has come back.
func TestRevertDoesNotMoveAnItemToALayer(t *testing.T) {
	s := newSite(t, layeredFiles(t))
	s.write("mod.json", strings.Replace(s.files()["mod.json"], `{"key": "axe", "kind": "item", "id": 4, "price": 70},`, "", 1))
	s.switchTo("mod", "cn", "weekend")
	before := s.files()
	refused(t, Revert(s.reg, s.db, 2, nil), "would move the item to another layer")
	s.expect(before)
}

func TestLayersSwitchedMeanwhile(t *testing.T) {
	files := layeredFiles(t)
	for layer, want := range map[string]string{"cn": "", "weekend": "the layer weekend is off"} {
		s, switched := newSite(t, files), false
		s.switchTo("weekend", "cn") // which the open registry has not seen
		err := UpdateWith(s.reg, s.db, Options{}, func(tx *itemreg.Tx) error {
			a, _ := assign.Parse("price=8")
			if !switched {
				switched = true
				s.switchTo("cn")
			}
			return assign.In(tx, layer).Apply("bar", []assign.Assignment{a})
		})
		if want != "" {
			refused(t, err, want)
			s.expect(files)
			continue
		}
		ok(t, err)
		s.expect(with(files, "cn.yaml", strings.Replace(files["cn.yaml"], "6", "8", 1)))
		if on := Of(s.reg.Snapshot(), s.db).Layers(); !slices.Equal(on, []string{"cn"}) {
			t.Errorf("the layers are %q", on)
		}
	}
}

func TestRenameWhereALayerCannotFollow(t *testing.T) {
	files := layeredFiles(t)
	for name, c := range map[string]struct {
		spoil             func(*site)
		warning, template string
	}{
		"read-only": {func(s *site) { ok(t, os.Chmod(filepath.Join(s.dir, "winter.csv"), 0o444)) }, "is read-only, and goes on using the old name", "the layer winter would not build"},
		"broken":    {func(s *site) { s.write("winter.csv", files["winter.csv"]+"ski,item,,dear,\n") }, "the layer winter does not build", "winter.csv:2: blade: a template keeps no old name"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, files)
			c.spoil(s)
			before := s.files()
			refused(t, s.do("rename blade | edge"), c.template)
			refused(t, s.do("rename nail | sled"), `the layer winter has an item named "sled"`)
			s.expect(before)
			var warnings source.Problems
			ok(t, s.doWith(Options{Warn: func(p source.Problem) { warnings = append(warnings, p) }}, "rename bar | ingot"))
			if refused(t, warnings.Err(), c.warning); s.files()["winter.csv"] != before["winter.csv"] || len(warnings) != 1 {
				t.Errorf("the layer's file has changed, or the warnings are %v", warnings)
			}
			ok(t, os.Remove(filepath.Join(s.dir, "winter.csv")))
			s.write("winter.csv", files["winter.csv"])
			if it, _ := s.with("winter").Lookup("ingot"); it.Fields()["price"] != int64(7) {
				t.Errorf("the layer no longer reaches the item: %v", it.Fields())
			}
			// A record that has the old name is still the item's, and follows the next rename.
			ok(t, s.do("set@winter ingot | price=8"), s.do("rename ingot | slab"))
			if got := s.files()["winter.csv"]; !strings.HasSuffix(got, "\nslab,,,8,\n") {
				t.Errorf("the layer has\n%s", got)
			}
		})
	}
}

func TestWhatALayerThatIsOffNeedsStays(t *testing.T) {
	files := with(layeredFiles(t), "winter.csv", "key,kind,next\nsled,item,nail\n")
	files["itemreg.yaml"] = strings.Replace(files["itemreg.yaml"], `'"gambling" in tags'`, `'name == "dice"'`, 1)
	files["on"] = ""
	s := newSite(t, files)
	ok(t, s.do("rm@weekend nail"))
	before := s.files()
	refused(t, s.do("rm nail"), "winter.csv:2: cell C2: sled: next: with this change the layer winter would not build")
	refused(t, s.do("rename dice | die"), "the `remove:` of the layer cn would no longer take out this item")
	s.expect(before)
}

func TestAdoptKeepsTheLayers(t *testing.T) {
	files := layeredFiles(t)
	s := newSite(t, files)
	s.write("items.csv", strings.Replace(files["items.csv"], "\nbar,", "\ningot,", 1))
	before, err := Adopt(s.reg, s.db, Options{}, "bar", "ingot")
	ok(t, err)
	it, _ := s.reg.Lookup("bar")
	if on := Of(s.reg.Snapshot(), s.db).Layers(); before == nil || it.Name() != "ingot" || it.Fields()["price"] != int64(6) || len(on) != 3 {
		t.Errorf("got %s %v with the layers %q", it.Name(), it.Fields(), on)
	}
}

func TestHomesInLayers(t *testing.T) {
	s := newSite(t, layeredFiles(t))
	for name, want := range map[string]string{"sword": "items.csv:5  true", "axe": "mod.json:3 mod true"} {
		it, _ := s.reg.Lookup(name)
		h := Of(s.reg.Snapshot(), s.db).Home(it)
		if got := fmt.Sprintln(h.Place, h.Layer, h.Known, h.ReadOnly); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

// Each layer has a format of its own, and shares no file.
const randomLayers = `
-- on --
t j y
-- itemreg.yaml --
sources: [base.csv]
schema:
  records: {part: {item: ref, count: int}}
  fields: {price: int64, weight: float, words: list<string>, resist: map<int>, recipe: list<part> by(item), next: ref, wait: duration}
layers:
  t: {sources: [t.csv], translations: [t_names.csv]}
  j: {sources: [{files: j.json, key: id, changes: {add: relative}}], mode: replace}
  y: {sources: [y.yaml]}
  off: {sources: [off.csv]}
-- base.csv --
key,price,weight,words,resist,recipe,next,wait
a,100,1.5,p|q,fire:1,b:1|c:2,b,90s
b,7,,,,,,
c,30,2,r,,b:5,,1h
still,1,,s,,,,
-- t.csv --
key,price:multiply
a,0.5
-- t_names.csv --
key,de
a,A
-- j.json --
[
  {"id": "a", "parent": "a", "relative": {"price": 3}}
]
-- y.yaml --
- name: c
  $append: {words: [z]}
- name: still
  fields: {price: 2}
-- off.csv --
key,next,recipe:remove,recipe:append
a,c,b,a:1
c,a,,
`

func (e *editor) assignment() string {
	item, word := pick(e, e.names...), pick(e, "p", "q", "z", "two words", "007", "a, b")
	quoted := value.JSON(word)
	return pick(e, "price=12", "price=", "price:multiply=0.75", "price:multiply=2", "price:multiply=", "price:add=-3", "price:add=", "weight:multiply=1.1", "weight:add=2", "weight=",
		"wait:add=30s", "wait:multiply=2", "wait=", "resist.fire:add=2", "resist.ice:multiply=3", "resist.ice=4", "resist:remove=fire", "resist=",
		"words:append=["+quoted+"]", "words:remove=["+quoted+"]", "words:append=", "words=["+quoted+"]", "words[0]="+quoted, "words=",
		"recipe:append="+item+":4", "recipe:remove="+item, "recipe[0].count=9", "recipe[0].count:add=1", "recipe[0]=", "recipe="+item+":2", "recipe=",
		"next="+item, "next=", "tags=x,y", "tags=", "tags:remove=x", "tags:append=w", "label.de="+word, "label.de=", "label.fr="+word, "parent=still", "parent=b,still", "parent=")
}

// A registry in memory with the same definitions is the model: every edit that it takes must be written, to one layer's files, and give the same items.
func TestRandomLayeredEditsMatchAPlainRegistry(t *testing.T) {
	for seed := range testenv.Size[uint64](2, 6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			s, e := newSite(t, unpack(randomLayers)), &editor{Rand: rand.New(rand.NewPCG(seed, 17)), names: []string{"a", "b", "c"}}
			for step := range 60 {
				n, layer, before := e.IntN(len(e.names)), pick(e, "", "t", "j", "y"), s.files()
				if name := e.names[n]; e.IntN(12) == 0 {
					e.names[n] = fmt.Sprint("renamed", step, "x")
					s.checkRename(name, e.names[n])
					continue
				}
				text := e.assignment()
				a, err := assign.Parse(text)
				ok(t, err)
				edit := func(tx *itemreg.Tx) error { return assign.In(tx, layer).Apply(e.names[n], []assign.Assignment{a}) }
				model, invalid := s.reg.DryRun(edit)
				revision := s.reg.Snapshot().Revision()
				if err := Update(s.reg, s.db, edit); errors.Is(err, ErrUnwritable) && strings.Contains(err.Error(), "would not build: the parents form a loop") {
					s.expect(before)
					continue
				} else if (err == nil) != (invalid == nil) {
					t.Fatalf("step %d: %s %s in %q: %v, and the model %v\n%s", step, e.names[n], text, layer, err, invalid, before)
				} else if err == nil && !sameToReaders(model, s.reg.Snapshot()) {
					t.Fatalf("step %d: %s in %q differs:\n%s", step, text, layer, diff.Text(diff.Snapshots(model, s.reg.Snapshot())))
				}
				for name, now := range s.files() {
					if owner := strings.TrimPrefix(name[:strings.IndexAny(name+".", "._")], "base"); now != before[name] && owner != layer {
						t.Fatalf("step %d: %s in %q has changed %s", step, text, layer, name)
					}
				}
				if now := s.reg.Snapshot().Revision(); now > revision && e.IntN(8) == 0 {
					ok(t, Revert(s.reg, s.db, now, nil))
					s.expect(before)
				}
			}
		})
	}
}

// checkRename holds a rename to the same one made in each choice of layers.
func (s *site) checkRename(from, to string) {
	rename, models := func(tx *itemreg.Tx) error { return tx.Rename(from, to) }, map[string]*itemreg.Registry{}
	for _, layers := range []string{"", "t", "j", "y", "off", "t j y"} {
		models[layers] = copyOf(s.t, s.with(strings.Fields(layers)...))
		ok(s.t, models[layers].Update(rename))
	}
	ok(s.t, Update(s.reg, s.db, rename))
	for layers, model := range models {
		for it := range model.Snapshot().All() {
			if got, _ := s.with(strings.Fields(layers)...).Lookup(it.Name()); got == nil || value.JSON(got.Fields()) != value.JSON(it.Fields()) {
				s.t.Fatalf("with %q, renaming %s changes %s", layers, from, it.Name())
			}
		}
	}
	for name, text := range s.files() {
		if len(from) > 1 && strings.Contains(text, from) && !strings.HasPrefix(name, "migrations/") {
			s.t.Fatalf("%s still has %s:\n%s", name, from, text)
		}
	}
}
