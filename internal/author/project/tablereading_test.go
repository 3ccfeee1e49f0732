package project_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/testkit/expect"
)

func TestTableReadingsOfAProjectThatDoesNotBuild(t *testing.T) {
	dir := t.TempDir()
	expect.OK(t, os.WriteFile(filepath.Join(dir, project.FileName), []byte(`
schema: missing.yaml
sources:
<<<<<<< HEAD
  - {files: a/*.csv, key: [item, level], kind: unknown}
||||||| base
  - {files: a/*.csv, key: old}
=======
  - {files: a/*.csv, key: theirs}
>>>>>>> other
  - {files: b/items.csv, key: sku, misspelt: 1}
translations: [{files: names.csv, item: of, language: lang, text: name}]
tags: [{files: flags.csv, item: of, tag: flag}]
layers:
  sale: {sources: [{files: sale.csv, key: offer}]}
`), 0o600))
	for file, want := range map[string][]string{
		"a/items.csv": {"", "item", "level"}, "b/items.csv": {"sku"}, "names.csv": {"of", "field", "lang"}, "flags.csv": {"of", "flag"}, "sale.csv": {"offer"}, "c/items.csv": nil,
	} {
		ways, err := project.TableReadings(dir, filepath.Join(dir, file), false)
		expect.OK(t, err)
		var got []string
		for _, way := range ways {
			got = append(append(append(got, way.Options.Key), way.Options.KeyParts...), way.Also...)
		}
		expect.Equal(t, got, want)
	}
}
