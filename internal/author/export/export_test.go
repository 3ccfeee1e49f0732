package export_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"go.yaml.in/yaml/v4"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/export"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

var (
	documents = []source.Format{source.JSON, source.JSONLines, source.YAML}
	tables    = []source.Format{source.CSV, source.TSV, source.XLSX}
	formats   = slices.Concat(documents, tables)
)

type fields = map[string]any

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func write(r *itemreg.Registry, format source.Format) []byte {
	var out bytes.Buffer
	must(export.Write(&out, r.Snapshot(), format, export.Options{}))
	return out.Bytes()
}

// importInto makes r match an export. With no r it makes a new registry.
func importInto(r *itemreg.Registry, format source.Format, data []byte) (*itemreg.Registry, error) {
	var set source.Set
	opts := source.Options{Format: format, Open: func(string) ([]byte, error) { return data, nil }}
	if r != nil {
		opts.Schema = r.Snapshot().Schema()
	}
	set.Read(opts, "out")
	if hasher, _ := set.Hasher(); r == nil {
		r = must(itemreg.Open("", &itemreg.Options{InMemory: true, Algorithm: hasher.Algorithm, CaseSensitive: hasher.CaseSensitive}))
	}
	return r, r.Update(func(tx *itemreg.Tx) error {
		_, err := set.Apply(tx, source.ApplyOptions{Sync: true, AllowRemove: true})
		return err
	})
}

func ExampleWrite() {
	r, _ := itemreg.New(
		itemreg.Definition{Name: "sword", Tags: []string{"melee"}, Fields: fields{"sku": "007", "cost": fields{"gold": 1.0}}},
		itemreg.Definition{Name: "Axe", Labels: map[string]string{"en": "=SUM(A1)"}},
	)
	_, _ = export.Write(os.Stdout, r.Snapshot(), source.YAML, export.Options{})
	fmt.Print(strings.TrimPrefix(string(write(r, source.CSV)), "\uFEFF"))
	// Output:
	// - name: Axe
	//   labels:
	//     en: "=SUM(A1)"
	// - name: sword
	//   tags:
	//     - melee
	//   fields:
	//     cost:
	//       gold: 1.0
	//     sku: "007"
	// name,tags,label.en,cost.gold:float,sku:string
	// Axe,,'=SUM(A1),,
	// sword,melee,,1.0,007
}

var awkward = []string{
	"", " ", " a", "a ", "007", "1", "1.0", "1,250", "-5", "1e3", "１２", "true", "FALSE", "null", "Null", "~", "no", "int", "string", "Total",
	"=SUM(A1)", "'=x", "'", "'a'", "+1", "@a", "\t=1", "#N/A", "#x", "# x", "##", "##var", "// x", "---", "- a", "sep=;", "a,b", "a;b", "a|b", "a\tb", `"`, `"a" b`,
	"a\nb", "a\n", "a\n\n", "\na", "a\r\nb", "a\n  b\n\nc\n", "a \nb", "a\n# b", "\x00", "\x1b[0m", "\u0085", "\u00a0", "\u2028", "\uFEFF", "\uFFFD", "\uFFFF",
	"_x0041_", "_x005F_", "<a>&amp;", "<<", "<<<<<<< a", "a\n<<<<<<< b\n>>>>>>> c", "```", "a: b", "a #b", "a:int", "a[]", "a[0]", "a.b", "a. b", "[1]", "{}", "(A=1)", "*a", "&a", "!a",
	"2024-01-31", "31/01/2024", "剣🗡", "name", "Name", "key", "id", "kind", "parent", "template", "tags", "label", "label.en", "labels", "fields", "hash", "itemreg", "price", "Price",
	"Tags", "$add", "$multipy", "$layers", "$on_unfit", "price:add", "90%",
	strings.Repeat("long ", 300) + "key",
}

var scalars = []any{
	nil, true, false, int64(0), int64(-7), int64(1e15), int64(math.MinInt64), uint64(math.MaxUint64),
	0.0, math.Copysign(0, -1), 1.0, -2.5, 0.30000000000000004, 1e-7, 1e15, 1e21, math.MaxFloat64, math.SmallestNonzeroFloat64,
}

type generator struct{ *rand.Rand }

func pick[T any](g generator, from []T) T { return from[g.IntN(len(from))] }

func (g generator) value(depth int) any {
	switch n := g.IntN(10); {
	case n == 0 && depth < 4:
		list := make([]any, g.IntN(3))
		for i := range list {
			list[i] = g.value(depth + 1)
		}
		return list
	case n < 3 && depth < 4:
		return g.fields(awkward, depth+1)
	case n < 7:
		return pick(g, awkward)
	}
	return pick(g, scalars)
}

func (g generator) fields(keys []string, depth int) fields {
	m := fields{}
	for range g.IntN(4) {
		m[pick(g, keys)] = g.value(depth)
	}
	return m
}

// changes returns none for most items.
func (g generator) changes(keys []string) map[string]fields {
	if g.IntN(3) > 0 {
		return nil
	}
	return map[string]fields{pick(g, []string{"multiply", "add"}): g.fields(keys, 0), pick(g, []string{"remove", "append"}): g.fields(keys, 0)}
}

func (g generator) registry() *itemreg.Registry {
	keys := []string{pick(g, awkward), pick(g, awkward), pick(g, awkward), pick(g, awkward)}
	var defs []itemreg.Definition
	for range g.IntN(5) {
		def := itemreg.Definition{Name: pick(g, awkward), Fields: g.fields(keys, 0), Template: g.IntN(8) == 0}
		if strhash.CheckName(def.Name) != nil || slices.ContainsFunc(defs, func(d itemreg.Definition) bool { return strings.EqualFold(d.Name, def.Name) }) {
			continue
		}
		if text := pick(g, awkward); g.IntN(3) == 0 && strings.TrimSpace(text) != "" {
			def.Tags = []string{text, "t"}[:1+g.IntN(2)]
		}
		if g.IntN(3) == 0 {
			def.Kind = pick(g, awkward)
		}
		if g.IntN(2) == 0 {
			def.Labels = map[string]string{pick(g, []string{"en", "pt-BR", keys[0]}): pick(g, awkward)}
		}
		if len(defs) > 0 && g.IntN(3) == 0 {
			def.Parent = pick(g, defs).Name
		}
		if def.Parent != "" && g.IntN(2) == 0 {
			if other := pick(g, defs).Name; other != def.Parent {
				def.MoreParents = []string{other}
			}
		}
		def.Relative, def.SkipUnfit = g.changes(keys), true
		if g.IntN(4) == 0 {
			def.Layers = []itemreg.Layer{{Name: "mod", Tags: []string{"t"}, Fields: g.fields(keys, 0), Relative: g.changes(keys), SkipUnfit: true}, {Name: "sale"}}[:1+g.IntN(2)]
		}
		defs = append(defs, def)
	}
	return must(itemreg.New(defs...))
}

func TestAwkwardItemsComeBackExactly(t *testing.T) {
	for _, format := range formats {
		g, rounds := generator{rand.New(rand.NewPCG(1, 2))}, 2000
		if format == source.XLSX {
			rounds = 200
		}
		if !testenv.Full() {
			rounds /= 10
		}
		for range rounds {
			r := g.registry()
			data := write(r, format)
			if back, err := importInto(nil, format, data); err != nil || back.Snapshot().Digest() != r.Snapshot().Digest() {
				t.Errorf("%s: %v\nwrote:\n%s\nread:\n%s\nfrom:\n%q", format, err, write(r, source.JSONLines), write(back, source.JSONLines), write(r, source.CSV))
				break
			}
		}
	}
}

func TestOtherReadersAgree(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(3, 4))}
	for range 500 {
		r := g.registry()
		var fromYAML any
		want, err := value.ParseJSON(write(r, source.JSON))
		if err == nil {
			err = yaml.Unmarshal(write(r, source.YAML), &fromYAML)
		}
		if err != nil || value.JSON(fromYAML) != value.JSON(want) {
			t.Fatalf("%v\n%s\nis not\n%s", err, write(r, source.YAML), write(r, source.JSON))
		}
		var items bytes.Buffer
		must(export.Write(&items, r.Snapshot(), source.JSON, export.Options{NoHeader: true}))
		if err := json.Unmarshal(items.Bytes(), new([]itemreg.Definition)); err != nil {
			t.Fatal(err)
		}
	}
}

func wholeRegistry() *itemreg.Registry {
	r := must(itemreg.Open("", &itemreg.Options{InMemory: true, Algorithm: strhash.CRC32, CaseSensitive: true}))
	s := must(schema.Parse([]byte(`{"enums": {"rarity": ["common", "rare"]}, "kinds": {"gear": {"open": true, "fields": {
		"weight": "float64 = 1.0", "n": "int32", "rarity": "rarity = common", "made": "list<ref>", "from": "ref", "sku": "string"}}}}`)))
	must(0, r.Update(func(tx *itemreg.Tx) error {
		for _, err := range []error{
			tx.SetSchema(s),
			tx.Put(itemreg.Definition{Name: "base", Kind: "gear", Template: true, Fields: fields{"weight": 2}}),
			tx.Put(itemreg.Definition{Name: "axe", Parent: "base", Fields: fields{"rarity": "RARE", "made": []any{"7"}, "from": "7", "n": 3.0}}),
			tx.Put(itemreg.Definition{Name: "7", Kind: "gear", Fields: fields{"weight": 3, "SKU": 5, "sku": "12"}}),
			tx.Rename("axe", "Hatchet"),
			tx.Retire("bow"),
			tx.SetMigrations([]itemreg.MigrationRecord{{Version: 1, Name: "axes", Checksum: "12", Moves: []itemreg.Move{{Step: "rename", From: "axe", To: "Hatchet"}}}}),
		} {
			must(0, err)
		}
		return nil
	}))
	return r
}

func TestWholeRegistryComesBack(t *testing.T) {
	r := wholeRegistry()
	for _, format := range documents {
		back, err := importInto(nil, format, write(r, format))
		if err != nil || back.Snapshot().Digest() != r.Snapshot().Digest() || back.Hash("axe") != r.Hash("axe") {
			t.Fatalf("%s: %v\n%s\ncame back as\n%s", format, err, write(r, format), write(back, format))
		}
		// With Sync the export also undoes what happened since.
		must(0, back.Update(func(tx *itemreg.Tx) error { return tx.Rename("Hatchet", "Cleaver") }))
		must(0, back.Update(func(tx *itemreg.Tx) error { return tx.Rename("7", "seven") }))
		must(0, back.Update(func(tx *itemreg.Tx) error { return tx.Retire("club") }))
		if _, err := importInto(back, format, write(r, format)); err != nil || back.Snapshot().Digest() != r.Snapshot().Digest() {
			t.Errorf("%s with Sync: %v\n%s", format, err, write(back, format))
		}
	}
	if _, err := importInto(must(itemreg.New()), source.JSON, write(r, source.JSON)); err == nil || !strings.Contains(err.Error(), "hashes with crc32") {
		t.Errorf("importing into a registry with another algorithm: %v", err)
	}
	for _, format := range tables {
		before := r.Snapshot().Digest()
		if _, err := importInto(r, format, write(r, format)); err != nil || r.Snapshot().Digest() != before {
			t.Errorf("%s under a schema: %v\n%s", format, err, write(r, source.YAML))
		}
	}
}

func TestChangesParentsAndLayersComeBack(t *testing.T) {
	r := must(itemreg.New(
		itemreg.Definition{Name: "a", Tags: []string{"old"}, Fields: fields{"price": 150, "damage": fields{"amount": 4}}},
		itemreg.Definition{Name: "b", Template: true, Fields: fields{"weight": 1.5}},
		itemreg.Definition{
			Name: "c", Parent: "a", MoreParents: []string{"b"},
			Relative: map[string]fields{"multiply": {"price": 0.7}, "add": {"damage": fields{"amount": 2}}, "remove": {"tags": []string{"old"}}},
			Layers:   []itemreg.Layer{{Name: "sale", Relative: map[string]fields{"multiply": {"weight": 2}}}},
		},
	))
	for _, format := range formats {
		if back, err := importInto(nil, format, write(r, format)); err != nil || back.Snapshot().Digest() != r.Snapshot().Digest() {
			t.Errorf("%s: %v\n%s", format, err, write(back, source.YAML))
		}
	}
	const columns = "name,parent:json,template,tags,damage.amount,price,weight:float,price:multiply:float,damage.amount:add,tags:remove:json,$layers:json\n"
	if table := string(write(r, source.CSV)); !strings.HasPrefix(table, "\uFEFF"+columns) {
		t.Errorf("the table is\n%s", table)
	}
	if lines := string(write(r, source.JSONLines)); !strings.HasPrefix(lines, `{"itemreg":2,`) {
		t.Errorf("the first release would try to read\n%s", lines)
	}
	must(0, r.Update(func(tx *itemreg.Tx) error { return tx.Delete("c") }))
	if lines := string(write(r, source.JSONLines)); strings.Contains(lines, "itemreg") {
		t.Errorf("nothing calls for a header in\n%s", lines)
	}
}

func TestSameContentSameBytes(t *testing.T) {
	for _, format := range formats {
		want := write(wholeRegistry(), format)
		for range 5 {
			if !bytes.Equal(write(wholeRegistry(), format), want) {
				t.Fatalf("%s differs between runs", format)
			}
		}
	}
}

func TestFormulasStayText(t *testing.T) {
	for _, label := range []string{"=SUM(A1)", "+1+1", "-1+1", "@SUM(A1)", "a;=1", " =1", "\t=1"} {
		r := must(itemreg.New(itemreg.Definition{Name: "=a", Labels: map[string]string{"en": label}, Fields: fields{"=b": label}}))
		data := bytes.TrimPrefix(write(r, source.CSV), []byte("\uFEFF"))
		for _, row := range must(csv.NewReader(bytes.NewReader(data)).ReadAll()) {
			for _, cell := range row {
				if strings.ContainsAny(cell[:1], "=+-@ \t") {
					t.Errorf("the CSV cell %q could run", cell)
				}
			}
		}
		book := must(excelize.OpenReader(bytes.NewReader(write(r, source.XLSX))))
		for _, cell := range []string{"A2", "B2", "C2"} {
			if must(book.GetCellFormula("items", cell)) != "" || must(book.GetCellType("items", cell)) != excelize.CellTypeInlineString {
				t.Errorf("with %q, %s is not text", label, cell)
			}
		}
	}
}

func TestWorkbookRefusesWhatItWouldCut(t *testing.T) {
	r := must(itemreg.New(itemreg.Definition{Name: "a", Fields: fields{"text": strings.Repeat("x", 32768)}}))
	if _, err := export.Write(new(bytes.Buffer), r.Snapshot(), source.XLSX, export.Options{}); err == nil || !strings.Contains(err.Error(), "32767") {
		t.Errorf("error = %v", err)
	}
}

func TestReleaseCopyComesBackWithItsNames(t *testing.T) {
	const text = `[{"itemreg": 1, "schema": {"fields": {"to": "ref", "from": "ref = a"}, "missing": ["gone"]}}, {"name": "a", "fields": {"to": "gone"}}]`
	path := filepath.Join(t.TempDir(), "release.db")
	must(0, must(importInto(nil, source.JSON, []byte(text))).Snapshot().Strip(path))
	back, err := importInto(nil, source.YAML, write(must(itemreg.Open(path, nil)), source.YAML))
	if out := string(write(back, source.YAML)); err != nil || strings.Contains(out, "0x") || !strings.Contains(out, "to: gone") {
		t.Errorf("%v\n%s", err, out)
	}
}
