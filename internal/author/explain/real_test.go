package explain_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/explain"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/rules"
)

func TestCataclysmsValuesHaveTheirStepsAndLines(t *testing.T) {
	testenv.Slow(t, "it works through whole public tables")
	data, dir := filepath.ToSlash(testenv.Data(t, "cdda")), t.TempDir()
	settings, err := os.ReadFile("../project/testdata/later/cdda.yaml")
	ok(t, err)
	ok(t, os.WriteFile(filepath.Join(dir, project.FileName), []byte(strings.ReplaceAll(string(settings), `"cdda/`, `"`+data+"/")), 0o666))
	db := filepath.Join(dir, "items.db")
	checkout, _, err := project.Build(dir, db, project.ReadOptions{}, project.BuildOptions{Layers: []string{"magiclysm", "generic_guns"}})
	ok(t, err)
	reg, err := itemreg.Open(db, &itemreg.Options{ReadOnly: true, Rules: rules.New()})
	ok(t, err)
	for it := range reg.Snapshot().All() {
		if it.Hash()%8 != 0 { // a sample keeps the test quick
			continue
		}
		e, err := explain.Item(reg, it.Name(), explain.Options{DB: db, Checkout: checkout})
		ok(t, err)
		fault := faultIn(e, it) + strings.Join(e.Notes, " ")
		for _, v := range e.Values {
			for _, s := range v.Steps {
				if s.Place.Line == 0 {
					fault = v.Path + " has a step with no line"
				}
			}
		}
		if fault != "" {
			t.Fatalf("%s: %s\n%s", it.Name(), fault, summary(e))
		}
	}
}
