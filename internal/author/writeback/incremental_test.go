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

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/rules"
)

const busySettings = `
sources:
  - {files: ores.csv, kind: ore, prefix: ore/}
  - {files: "gear/*.csv", kind: gear, on_duplicate: last}
  - {files: templates.yaml, templates: true}
  - {files: drops.json, kind: drop, keyless: true}
  - {files: upgrades.csv, kind: upgrade, prefix: up/, key: [gear, level], where: 'status != "draft"', columns: {"Ore{n}": "needs[{n}].ore", "Num{n}": "needs[{n}].count"}}
  - {files: chests.csv, kind: chest, continues: [holds]}
  - {files: limits.csv, kind: limits, transpose: true}
  - {files: tools.json, kind: tool, key: {first_of: [id, abstract]}, template_field: {has: abstract}}
translations: [{files: names.csv, on_unknown: skip}]
schema:
  records: {share: {item: ref, odds: float}}
  kinds:
    ore: {}
    upgrade: {saved: false, fields: {gear: ref, level: string, needs: "map<ref(ore), float>"}}
    chest: {fields: {holds: list<share>}}
    limits: {single: true, fields: {cap: float, best: ref}}
    tool: {fields: {uses: float}}
    drop: {fields: {item: ref, odds: int, worth: float = (item.price * odds / 2)}, rules: [item.price != 202]}
    gear:
      ordered: true
      fields: {id: int id, price: int, weight: float = 1, rarity: "enum(common, rare)", ore: ref(ore), next: ref, note: string}
`

// busyProject has tables that are large enough for the cache, and for several buckets.
func busyProject() map[string]string {
	files := map[string]string{
		"itemreg.yaml": busySettings, "ores.csv": "key\niron\ntin\ngold\n", "names.csv": "key,de\n",
		"templates.yaml": "light: {fields: {weight: 0.5}}\nheavy: {parent: light, tags: [big], fields: {price: 9}}\n",
		"drops.json":     `[{"item": "gear_1", "odds": 1}, {"item": "gear_1", "odds": 1}, {"item": "gear_2", "odds": 5}]`,
	}
	files["upgrades.csv"], files["chests.csv"] = "gear,level,status,Ore1,Num1,Ore2,Num2\n", "key,holds.item,holds.odds\n"
	files["limits.csv"], files["tools.json"] = "cap,10\nbest,gear_3\n", `[{"abstract": "worn", "uses": 1}, {"id": "saw", "parent": "worn"}]`
	for i := range 300 {
		files["upgrades.csv"] += fmt.Sprintf("gear_%d,%d,%s,iron,%d,%s\n", i%5, i/5, []string{"live", "live", "draft"}[i%3], 100+i, []string{"tin,1", ","}[i%2])
		files["chests.csv"] += fmt.Sprintf("%s,gear_%d,%d\n", []string{fmt.Sprint("chest_", i/3), "", ""}[i%3], i%7, 100+i)
		name := fmt.Sprintf("gear/%d.csv", i/100)
		if i%100 == 0 {
			files[name] = "key,parent,tags,id,price,rarity,ore,next,note\n"
		}
		files[name] += fmt.Sprintf("gear_%d,%s,%s,%d,%d,rare,%s,gear_%d,some words about it\n",
			i, []string{"", "heavy", "", "gear_0"}[i%4], []string{"sharp", "Sharp", ""}[i%3], i+1, 100+i, []string{"iron", "tin"}[i%2], i%7)
		files["names.csv"] += fmt.Sprintf("gear_%d,Zeug mit der Nummer %d\n", i, i)
	}
	return files
}

// A team changes a project in every way, and in no order.
type team struct {
	*site
	rng      *rand.Rand
	cache    *project.Cache
	branches []map[string]string // the files whenever they built
}

func (m *team) gear() string { return fmt.Sprint("gear_", m.rng.IntN(1+m.rng.IntN(310))) }

// swap replaces one of two texts with the other somewhere in a file, and keeps the file's time.
func (m *team) swap(name, a, b string) {
	path := filepath.Join(m.dir, name)
	info, err := os.Stat(path)
	if err != nil {
		return
	}
	text := m.files()[name]
	if m.rng.IntN(2) == 0 {
		a, b = b, a
	}
	at := m.rng.IntN(len(text)/2 + 1)
	m.write(name, text[:at]+strings.Replace(text[at:], a, b, 1))
	ok(m.t, os.Chtimes(path, info.ModTime(), info.ModTime()))
}

func (m *team) checkOut(files map[string]string) {
	for name := range m.files() {
		ok(m.t, os.Remove(filepath.Join(m.dir, name)))
	}
	for name, text := range files {
		m.write(name, text)
	}
}

func (m *team) damageCache() {
	entries, _ := filepath.Glob(filepath.Join(m.dir, project.CacheDir, "*", "*"))
	if m.cache = new(project.Cache); len(entries) == 0 {
		return
	}
	path := entries[m.rng.IntN(len(entries))]
	data, err := os.ReadFile(path)
	switch ok(m.t, err); m.rng.IntN(4) {
	case 0:
		data = data[:m.rng.IntN(len(data)+1)]
	case 1:
		data, _ = os.ReadFile(entries[0])
	case 2:
		ok(m.t, os.RemoveAll(filepath.Join(m.dir, project.CacheDir)))
		return
	default:
		if len(data) > 0 {
			data[m.rng.IntN(len(data))] ^= 1 << m.rng.IntN(8)
		}
	}
	ok(m.t, os.WriteFile(path, data, 0o666))
}

// step makes one change. Many are refused, which must leave things right as well.
func (m *team) step() {
	table, opts := fmt.Sprintf("gear/%d.csv", m.rng.IntN(3)), Options{Cache: m.cache}
	switch n := m.rng.IntN(1000); m.rng.IntN(20) {
	case 0:
		_ = m.doWith(opts, fmt.Sprintf("set %s | price=%d | label.de=Ding %[2]d", m.gear(), n))
	case 1:
		_ = m.doWith(opts, fmt.Sprintf("set %s | kind=gear | parent=%s | next=%s", m.gear(), m.gear(), m.gear()))
	case 2:
		_ = m.doWith(opts, fmt.Sprintf("set light | weight=%d.5", n))
	case 3:
		_ = m.doWith(opts, fmt.Sprintf("rename %s | %s", m.gear(), []string{m.gear(), fmt.Sprint("new_", n)}[min(n%4, 1)]))
	case 4:
		_ = m.doWith(opts, []string{"rename ore/tin | ore/pewter", "rename ore/pewter | ore/tin", "rename heavy | Heavy", "rename gear_0 | first"}[n%4])
	case 5:
		_ = m.doWith(opts, "rm "+m.gear())
	case 6:
		_ = RevertWith(m.reg, m.db, opts, m.reg.Snapshot().Revision()-uint64(n%2), nil)
	case 7:
		m.swap(table, ",1", ",2") // an id or a price, and the size stays
	case 8:
		m.swap(table, ",rare,", []string{",RARE,", ",common,", ",epic,"}[n%3])
	case 9:
		m.swap(table, "\ngear", "\n\ngear") // rows move
	case 10:
		m.write("gear/more.csv", fmt.Sprintf("key,price\n%s,%d\n", m.gear(), n))
	case 11:
		_ = os.Remove(filepath.Join(m.dir, []string{"gear/2.csv", "gear/more.csv", "gear/1.csv"}[n%3]))
	case 12:
		text := m.files()["itemreg.yaml"]
		change := [][2]string{{"float = 1", "float = 2"}, {"price: int,", "price: float,"}, {"next: ref,", "next: string,"}, {"int id", "int"}}[n%4]
		m.write("itemreg.yaml", strings.NewReplacer(change[0], change[1], change[1], change[0]).Replace(text))
	case 13:
		m.swap([]string{"names.csv", "drops.json"}[n%2], "1", "2")
	case 14:
		m.checkOut(m.branches[n%len(m.branches)])
	case 16, 17:
		row, chest := fmt.Sprintf("up/gear_%d/%d", n%5, n%60), fmt.Sprint("chest_", n%100)
		_ = m.doWith(opts, []string{
			"set " + row + " | level=" + fmt.Sprint(n), "set " + row + " | needs.ore/gold=2", "rm " + row,
			"set " + chest + " | holds[0]=", "set " + chest + ` | holds[1]={"item": "gear_2"}`, "rm " + chest,
			fmt.Sprint("set limits | cap=", n), fmt.Sprint("set worn | uses=", n),
		}[m.rng.IntN(8)])
	case 18:
		change := [][3]string{{"upgrades.csv", "draft", "live"}, {"upgrades.csv", "tin,1", "gold,1"}, {"chests.csv", "\n,gear_1", "\nextra,gear_1"}, {"limits.csv", "1", "2"}}[n%4]
		m.swap(change[0], change[1], change[2])
	case 15:
		m.damageCache()
	default:
		reg, err := itemreg.Open(m.db, &itemreg.Options{Rules: rules.New()}) // as a new process would
		ok(m.t, err)
		m.cache, m.reg = new(project.Cache), reg
	}
}

// compare builds with the cache into the registry, and with none from nothing.
func (m *team) compare() (built bool) {
	p, err := project.Load(m.dir)
	ok(m.t, err)
	cached, plain := p.Read(project.ReadOptions{Cache: m.cache}), p.Read(project.ReadOptions{})
	fresh, err := itemreg.Open("", &itemreg.Options{InMemory: true, Rules: rules.New()})
	ok(m.t, err)
	want, wantErr := plain.BuildInto(fresh, m.db, project.BuildOptions{})
	got, err := cached.BuildInto(m.reg, m.db, project.BuildOptions{})
	if (err == nil) != (wantErr == nil) || !slices.Equal(cached.Warnings, plain.Warnings) || !slices.Equal(cached.Errors, plain.Errors) {
		m.t.Fatalf("the build gives %v with %v\nwant %v with %v", err, cached.Warnings, wantErr, plain.Warnings)
	}
	if err != nil {
		return false
	}
	if got.Snapshot.Digest() != want.Snapshot.Digest() || got.Snapshot.Note("project") != want.Snapshot.Note("project") {
		m.t.Fatalf("the registry or its origin differs from a full build: %v", got.Snapshot.Changes(want.Snapshot))
	}
	return true
}

func TestIncrementalBuildsEqualFullOnes(t *testing.T) {
	seeds, steps, built := uint64(4), 120, 0
	if !testenv.Full() {
		seeds, steps = 1, 60
	}
	for seed := range seeds {
		m := &team{site: newSite(t, busyProject()), rng: rand.New(rand.NewPCG(seed, 15)), cache: new(project.Cache)}
		m.branches = append(m.branches, m.files())
		for range steps {
			if m.step(); m.compare() {
				built, m.branches = built+1, append(m.branches, m.files())
			} else if m.checkOut(m.branches[len(m.branches)-1]); !m.compare() {
				t.Fatalf("seed %d: files that built no longer do", seed)
			}
		}
		ok(t, m.reg.Check())
	}
	if built < int(seeds)*steps/2 {
		t.Errorf("only %d steps left files that build", built)
	}
}

func TestADamagedCacheChangesNoBuild(t *testing.T) {
	table := "key,price,note\n"
	for i := range 40 {
		table += fmt.Sprintf("item_%d,%d,%s\n", i, i, strings.Repeat("word", 30))
	}
	m := &team{site: newSite(t, map[string]string{"itemreg.yaml": "sources: [a.csv]", "a.csv": table}), rng: rand.New(rand.NewPCG(1, 2)), cache: new(project.Cache)}
	m.compare()
	entries, _ := filepath.Glob(filepath.Join(m.dir, project.CacheDir, "*", "*"))
	if len(entries) != 1 {
		t.Fatalf("the cache has %v", entries)
	}
	good, err := os.ReadFile(entries[0])
	ok(t, err)
	for back := 1; back <= len(good); back += 1 + back/8 { // closest at the ends, where the findings and the seal lie
		for _, at := range []int{back - 1, len(good) - back} {
			flipped := slices.Clone(good)
			flipped[at] ^= 1 << m.rng.IntN(8)
			for _, data := range [][]byte{good[:at], flipped} {
				ok(t, os.WriteFile(entries[0], data, 0o666))
				if m.cache = new(project.Cache); !m.compare() {
					t.Fatalf("damage at %d stops the build", at)
				}
				if now, _ := os.ReadFile(entries[0]); !slices.Equal(now, good) {
					t.Fatalf("damage at %d is not mended", at)
				}
			}
		}
	}
}

func TestOnlyChangedFilesAreParsed(t *testing.T) {
	files := map[string]string{"itemreg.yaml": `sources: ["*.csv"]`}
	for _, name := range []string{"a", "b"} {
		rows := []string{"key,price"}
		for i := range 1024 { // which is one step of progress
			rows = append(rows, fmt.Sprintf("%s_%d,1", name, i))
		}
		files[name+".csv"] = strings.Join(rows, "\n")
	}
	s := newSite(t, files)
	parsedByANewProcess := func() []string {
		parsed := map[string]bool{}
		_, _, err := project.Build(s.dir, s.db, project.ReadOptions{Progress: func(file string, _ int) { parsed[filepath.Base(file)] = true }}, project.BuildOptions{})
		ok(t, err)
		return slices.Sorted(maps.Keys(parsed))
	}
	ok(t, s.do("set a_1 | price=2"))
	s.write("b.csv", strings.Replace(files["b.csv"], ",1", ",2", 1))
	if got := parsedByANewProcess(); !slices.Equal(got, []string{"b.csv"}) {
		t.Errorf("parsed %v", got)
	}
	ok(t, os.Remove(filepath.Join(s.dir, project.CacheDir, ".gitignore")))
	if got := parsedByANewProcess(); got != nil {
		t.Errorf("with no change, parsed %v", got)
	}
	ignore, err := os.ReadFile(filepath.Join(s.dir, project.CacheDir, ".gitignore"))
	if ok(t, errors.Join(err, os.RemoveAll(filepath.Join(s.dir, project.CacheDir)))); !strings.HasSuffix(string(ignore), "\n*\n") {
		t.Errorf("git is told %q", ignore)
	}
	if got := parsedByANewProcess(); len(got) != 2 {
		t.Errorf("with no cache, parsed %v", got)
	}
}
