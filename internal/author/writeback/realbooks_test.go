package writeback

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

// nudged returns a value in which the first number that is no id is one more, and whether it has one.
func nudged(v any, isID func(key string) bool) (any, bool) {
	switch v := v.(type) {
	case int64:
		return v + 1, true
	case float64:
		return v + 1, true
	case []any:
		for i := range v {
			if e, ok := nudged(v[i], isID); ok {
				return slices.Replace(slices.Clone(v), i, i+1, e), true
			}
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			if e, ok := nudged(v[key], isID); ok && !isID(key) {
				v = maps.Clone(v)
				v[key] = e
				return v, true
			}
		}
	}
	return v, false
}

// The first and the last record of each of Luban's sheets have a number in each field changed, and are removed.
func TestLubanWorkbooksTakeChanges(t *testing.T) {
	testenv.Slow(t, "it works through whole public tables")
	for _, name := range []string{"luban.yaml", "luban-subtables.yaml", "later/luban-suite.yaml"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			settings, err := os.ReadFile("../project/testdata/" + name)
			ok(t, err)
			files := map[string]string{"itemreg.yaml": string(settings)}
			for _, path := range regexp.MustCompile(`\w+/[\w/.-]+\.xlsx`).FindAllString(string(settings), -1) {
				data, err := os.ReadFile(testenv.Data(t, strings.Split(path, "/")...))
				ok(t, err)
				files[path] = string(data)
			}
			s := newSite(t, files)
			built, bySheet := s.reg.Snapshot(), map[string][]*itemreg.Item{}
			for it := range built.All() {
				at := Of(built, s.db).Home(it).Place
				bySheet[at.File+at.Sheet] = append(bySheet[at.File+at.Sheet], it)
			}
			try := func(what string, it *itemreg.Item, change func(*itemreg.Tx) error) {
				if err := Update(s.reg, s.db, change); err != nil {
					t.Errorf("%s %s: %v", what, it.Name(), err)
					return
				}
				ok(t, Revert(s.reg, s.db, s.reg.Snapshot().Revision(), nil))
				if !maps.Equal(s.files(), files) {
					t.Fatalf("%s %s: the revert did not restore the files", what, it.Name())
				}
			}
			isID := func(key string) bool { return key == "id" || key == "x4" }
			for _, items := range bySheet {
				slices.SortFunc(items, func(a, b *itemreg.Item) int { return strings.Compare(a.Name(), b.Name()) })
				for _, it := range slices.Compact([]*itemreg.Item{items[0], items[len(items)-1]}) {
					def := it.Definition()
					for key, v := range def.Fields {
						if !isID(key) {
							def.Fields[key], _ = nudged(v, isID)
						}
					}
					def.Tags = append(def.Tags, "checked")
					try("changing", it, func(tx *itemreg.Tx) error { return tx.Put(def) })
					if built.Schema().Kind(it.Kind()) == nil || !built.Schema().Kind(it.Kind()).Single {
						try("removing", it, func(tx *itemreg.Tx) error { return tx.Delete(it.Name()) })
					}
				}
			}
		})
	}
}
