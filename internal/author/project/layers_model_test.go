package project

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/value"
)

const modelProject = `
sources: [base.json]
schema: {fields: {price: int = 40, words: list<string>}}
layers:
  late:  {sources: [late.json], needs: [whole]}
  mod:   {sources: [mod.json]}
  whole: {sources: [{files: whole.json, mode: replace}]}
  cn:    {remove: '"banned" in tags || price > 300'}
`

// A modelRecord is what one file says about an item. Zero values say nothing.
type modelRecord struct {
	parents                 []string
	tag, untag              string
	price, percent, plus    int
	word, without, appended string
}

func (r modelRecord) json(name string) string {
	m := map[string]any{"key": name}
	put := func(says bool, key string, v any) {
		if says {
			m[key] = v
		}
	}
	removed := map[string]any{}
	for key, entry := range map[string]string{"tags": r.untag, "words": r.without} {
		if entry != "" {
			removed[key] = []any{entry}
		}
	}
	put(r.parents != nil, "parent", r.parents)
	put(r.tag != "", "tags", []any{r.tag})
	put(r.price != 0, "price", int64(r.price))
	put(r.word != "", "words", []any{r.word})
	put(r.percent != 0, "$multiply", map[string]any{"price": float64(r.percent) / 100})
	put(r.plus != 0, "$add", map[string]any{"price": int64(r.plus)})
	put(len(removed) > 0, "$remove", removed)
	put(r.appended != "", "$append", map[string]any{"words": []any{r.appended}})
	return value.JSON(m)
}

// A model has the records of each file by name.
type model map[string]map[string]modelRecord

type modelItem struct {
	price       *int
	words, tags []string
}

// result works an item out from nothing, as the manual tells it. files are those that are on, in order.
func (m model) result(name string, files []string) (it modelItem, exists bool) {
	var records []modelRecord
	var parents []string
	for _, file := range files {
		r, has := m[file][name]
		if has && file == "whole" {
			records, parents = nil, nil
		}
		if has {
			records = append(records, r)
		}
		if r.parents != nil {
			parents = r.parents
		}
	}
	for _, parent := range parents {
		above, _ := m.result(parent, files)
		if it.tags = append(it.tags, above.tags...); it.price == nil {
			it.price = above.price
		}
		if it.words == nil {
			it.words = above.words
		}
	}
	for _, r := range records {
		it = it.after(r)
	}
	return it, records != nil
}

func (it modelItem) after(r modelRecord) modelItem {
	if r.price != 0 {
		it.price = &r.price
	}
	if r.percent != 0 {
		it.price = new((it.finalPrice()*r.percent + 50) / 100)
	}
	if r.plus != 0 {
		it.price = new(it.finalPrice() + r.plus)
	}
	if r.word != "" {
		it.words = []string{r.word}
	}
	if it.words = slices.DeleteFunc(slices.Clone(it.words), func(w string) bool { return w == r.without }); r.appended != "" {
		it.words = append(it.words, r.appended)
	}
	it.tags = slices.DeleteFunc(append(slices.Clone(it.tags), r.tag), func(tag string) bool { return tag == "" || tag == r.untag })
	return it
}

func (it modelItem) finalPrice() int {
	if it.price == nil {
		return 40
	}
	return *it.price
}

// modelItems is enough for several buckets, so that a build passes over some.
const modelItems = 200

// randomRecord gives the nth item only earlier ones of the base as parents, so that there is no loop.
func randomRecord(rng *rand.Rand, n int) (r modelRecord) {
	text := func(list ...string) string { return append(list, "", "", "")[rng.IntN(len(list)+3)] }
	number := func(most int) int { return rng.IntN(most) * (rng.IntN(3) / 2) }
	for range min(n, max(0, rng.IntN(5)-2)) {
		r.parents = append(r.parents, fmt.Sprint("i", rng.IntN(min(n, 12))))
	}
	r.tag, r.untag = text("a", "b", "c", "banned"), text("a", "banned")
	r.price, r.percent, r.plus = number(300), number(200), number(30)
	r.word, r.without, r.appended = text("x", "y"), text("x", "z"), text("x", "z")
	return r
}

func TestLayeredBuildsEqualAPlainModel(t *testing.T) {
	for seed := range uint64(3) {
		rng := rand.New(rand.NewPCG(seed, 17))
		f, cache, m := newFolder(t, modelProject), new(Cache), model{}
		files := []string{"base", "mod", "whole", "late"}
		for _, file := range files {
			m[file] = map[string]modelRecord{"other": {}}
		}
		for n := range modelItems {
			m["base"][fmt.Sprint("i", n)] = randomRecord(rng, n)
		}
		var layers []string
		for step := range 40 {
			for range rng.IntN(4) {
				file, n := files[rng.IntN(4)], rng.IntN([]int{12, modelItems + 5}[rng.IntN(2)])
				if m[file][fmt.Sprint("i", n)] = randomRecord(rng, n); rng.IntN(4) == 0 && (file != "base" || n >= 12) {
					delete(m[file], fmt.Sprint("i", n))
				}
			}
			for file, records := range m {
				var lines []string
				for _, name := range slices.Sorted(maps.Keys(records)) {
					lines = append(lines, records[name].json(name))
				}
				f.write(file+".json", "["+strings.Join(lines, ",\n")+"]")
			}
			if rng.IntN(2) == 0 {
				layers = slices.DeleteFunc([]string{"cn", "late", "whole", "mod"}, func(string) bool { return rng.IntN(2) == 0 })
			}
			c, r, err := Build(f.dir, f.db, ReadOptions{Cache: []*Cache{cache, nil}[rng.IntN(2)]}, BuildOptions{Layers: layers})
			f.must(err)
			what := fmt.Sprintf("seed %d, step %d, %v", seed, step, layers)
			equal(t, what+": the digest of a build from nothing", snapshot(t, c.Project.Read(ReadOptions{})).Digest(), r.Snapshot.Digest())
			m.compare(t, what, layers, r)
			if t.Failed() {
				return
			}
		}
	}
}

func (m model) compare(t *testing.T, what string, layers []string, r *Result) {
	on := slices.DeleteFunc([]string{"base", "mod", "whole", "late"}, func(file string) bool {
		return file != "base" && !slices.Contains(layers, file) && (file != "whole" || !slices.Contains(layers, "late"))
	})
	sorted := func(tags []string) []string { return slices.Compact(slices.Sorted(slices.Values(tags))) }
	for n := range modelItems + 5 {
		name, want, got := fmt.Sprint("i", n), "", ""
		if it, exists := m.result(name, on); exists && (!slices.Contains(layers, "cn") || !slices.Contains(it.tags, "banned") && it.finalPrice() <= 300) {
			want = fmt.Sprint(it.finalPrice(), it.words, sorted(it.tags))
		}
		if it, exists := r.Snapshot.Lookup(name); exists {
			price, _ := it.Int("price")
			words, _ := it.Fields()["words"].([]any)
			got = fmt.Sprint(price, words, sorted(it.Tags()))
		}
		equal(t, what+": "+name, got, want)
	}
}
