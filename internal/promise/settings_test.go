package promise

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/migrate"
	"github.com/itemreg/itemreg/schema"
)

// A place is a map in a file of settings.
type place struct {
	around string // the file as YAML, with HERE for the map
	needs  string // the keys that the map has unless an example gives them
}

// A settingsFile is a sort of file whose keys are promised by a record of examples. Each line
// of that is a place, a bar, and keys with values which must be accepted there.
type settingsFile struct {
	record   string
	packages []string       // whose text holds every key
	unknown  *regexp.Regexp // what an error says if the key is not known at its place
	parse    func(text []byte) error
	places   map[string]place
}

func TestProjectKeysStay(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "schema.yaml"), []byte("fields: {price: int}"), 0o600); err != nil {
		t.Fatal(err)
	}
	const base = "sources: a.csv, schema: {fields: {price: int, lore: text}, kinds: {gear: {}}}"
	in := func(text string) string { return "{" + base + ", " + text + "}" }
	settingsFile{
		record: "testdata/project.txt", packages: []string{"internal/author/project"}, unknown: regexp.MustCompile(`has no key`),
		parse: func(text []byte) error {
			_, err := project.Parse(filepath.Join(dir, project.FileName), text)
			return err
		},
		places: map[string]place{
			"project":           {"HERE", base},
			"defaults":          {in("defaults: HERE"), ""},
			"source":            {in("layers: {mod: {sources: [HERE]}}"), "files: b.csv"},
			"key":               {"{sources: [{files: a.csv, key: HERE}]}", ""},
			"template_field":    {"{sources: [{files: a.csv, template_field: HERE}]}", ""},
			"translation table": {in("translations: [HERE]"), "files: b.csv"},
			"tag table":         {in("tags: [HERE]"), "files: b.csv"},
			"lookup":            {in("tags: [{files: b.csv, tag: HERE}]"), "files: c.csv, column: tag_id, from: id, to: tag"},
			"layer":             {in("layers: {other: {sources: c.csv}, mod: HERE}"), "sources: b.csv"},
			"target":            {in("targets: {client: HERE}"), ""},
			"release rule":      {in("release_rules: [HERE]"), ""},
		},
	}.hold(t)
}

func TestSchemaKeysStay(t *testing.T) {
	settingsFile{
		record: "testdata/schema.txt", packages: []string{"schema"}, unknown: regexp.MustCompile(`unknown (key|option|type)|a case cannot be`),
		parse: func(text []byte) error {
			_, err := schema.Parse(text)
			return err
		},
		places: map[string]place{
			"schema":     {"HERE", "fields: {price: int}"},
			"kind":       {"{kinds: {goods: {}, gear: HERE}}", "fields: {price: int, level: int}"},
			"enum value": {"{enums: {rarity: {rare: HERE}}}", ""},
			"$record":    {"{fields: {damage: HERE}}", "low: int"},
			"$union":     {"{unions: {effect: HERE}}", "heal: {amount: int}"},
			"$case":      {"{unions: {effect: {heal: HERE}}}", "amount: int"},
			"field":      {"{records: {drop: {item: ref}}, kinds: {gear: {}}, fields: HERE}", "price: int"},
		},
	}.hold(t)
}

func TestMigrationKeysStay(t *testing.T) {
	places := map[string]place{"migration": {"HERE", "steps: []"}, "step": {"{steps: [HERE]}", ""}}
	for _, op := range strings.Fields("rename merge retire free undecided set unset move convert add_tag remove_tag") {
		places[op+" step"] = place{"{steps: [HERE]}", op + ": a"}
	}
	settingsFile{
		record: "testdata/migration.txt", packages: []string{"migrate", "internal/release/gate"},
		unknown: regexp.MustCompile(`unknown key|needs one of the keys|are in one step|takes .*, (so )?not "`),
		parse: func(text []byte) error {
			_, err := migrate.Parse("1.yaml", text)
			return err
		},
		places: places,
	}.hold(t)
}

// hold fails if an example is refused, or if the code knows a key that has no example.
// It finds those by trying each word that the code has in quotes.
func (f settingsFile) hold(t *testing.T) {
	exemplified := map[[2]string]bool{}
	for _, line := range Read(t, f.record) {
		name, example, _ := strings.Cut(line, " | ")
		keys := decode[map[string]any](t, "{"+example+"}")
		if err := f.try(t, name, keys); err != nil {
			t.Errorf("this was released, and is gone or changed: %s\n%v", line, err)
		}
		for key := range keys {
			exemplified[[2]string{name, key}] = true
		}
		if notation, ok := keys["a"].(string); ok && name == "field" {
			exemplified[[2]string{name, firstWord.FindString(notation)}] = true
		}
	}
	words := f.quotedWords(t)
	for _, name := range slices.Sorted(maps.Keys(f.places)) {
		for _, word := range words {
			// At a place whose name starts with $, the keys without one are users' names.
			if exemplified[[2]string{name, word}] || (name[0] == '$') != (word[0] == '$') || name == word+" step" {
				continue
			}
			key, value := word, "VALUE"
			if name == "field" { // there the words are types
				key, value = "a", word
			}
			if err := f.try(t, name, map[string]any{key: value}); err == nil || !f.unknown.MatchString(err.Error()) {
				t.Errorf("this is accepted and not recorded. To promise it for good, add a line for each form of its value to %s:\n%s | %s: %s", f.record, name, key, value)
			}
		}
	}
}

// try parses a file that has the keys at a place.
func (f settingsFile) try(t *testing.T, name string, keys map[string]any) error {
	at, ok := f.places[name]
	if !ok {
		t.Fatalf("%s: the test has no place called %q", f.record, name)
	}
	all := decode[map[string]any](t, "{"+at.needs+"}")
	maps.Copy(all, keys)
	inner, _ := json.Marshal(all) // what YAML gave, JSON can say
	text, _ := json.Marshal(decode[any](t, strings.Replace(at.around, "HERE", string(inner), 1)))
	return f.parse(text)
}

func decode[T any](t *testing.T, text string) (v T) {
	if err := yaml.Unmarshal([]byte(text), &v); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return v
}

var (
	quotedWord = regexp.MustCompile(`"\$?[a-z][a-z0-9_]*"`)
	firstWord  = regexp.MustCompile(`^\w+`)
)

func (f settingsFile) quotedWords(t *testing.T) (words []string) {
	for _, dir := range f.packages {
		files, _ := filepath.Glob(filepath.Join(testenv.Root(), dir, "*.go"))
		for _, file := range files {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			if !strings.HasSuffix(file, "_test.go") {
				for _, word := range quotedWord.FindAllString(string(text), -1) {
					words = append(words, strings.Trim(word, `"`))
				}
			}
		}
	}
	if len(words) == 0 {
		t.Fatalf("found no code in %v", f.packages)
	}
	return slices.Compact(slices.Sorted(slices.Values(words)))
}
