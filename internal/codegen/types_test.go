package codegen

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/pack"
)

// everyType returns a schema with unions, times, flags and so on, and items that use them all.
func everyType(t *testing.T, more ...itemreg.Definition) (Input, *itemreg.Snapshot) {
	t.Helper()
	in := withSchema(t, string(must(os.ReadFile("testdata/types.json"))))
	defs := append(definitions(string(must(os.ReadFile("testdata/types_items.json")))), more...)
	r := must(itemreg.New())
	must(0, r.Update(func(tx *itemreg.Tx) error {
		err := tx.SetSchema(in.Schema)
		for _, def := range defs {
			if err = errors.Join(err, tx.Put(def)); def.Kind != "world" { // as if that were renamed since
				in.Items = append(in.Items, Item{def.Name, def.Kind})
			}
		}
		return err
	}))
	return in, r.Snapshot()
}

func TestProgramsUseEveryType(t *testing.T) {
	testenv.Slow(t, "it runs four compilers")
	t.Parallel()
	in, items := everyType(t, itemreg.Definition{Name: "blink", Kind: "elixir", Fields: map[string]any{"lasts": "6ns"}})
	// Each returns the command that runs its program.
	for lang, build := range map[string]func(w workspace, in Input, exe string) []string{
		"go": func(w workspace, in Input, _ string) []string {
			in.Package = "main"
			files := []string{w.write("items.go", generate(w.T, "go", in)), w.write("main.go", testdata(w, "types.go.txt"))}
			w.vet(files)
			return append([]string{testenv.Tool(w, "go"), "run"}, files...)
		},
		"cpp": func(w workspace, in Input, exe string) []string {
			w.write("items.hpp", generate(w.T, "cpp", in))
			w.run(testenv.Tool(w, "g++", "clang++"), "-std=c++17", "-Wall", "-Wextra", "-Werror", "-I", w.dir, "-o", exe, "testdata/types.cpp")
			return []string{exe}
		},
		"csharp": func(w workspace, in Input, exe string) []string {
			w.run(testenv.Tool(w, "mcs"), "-warnaserror", "-nowarn:1591", "-doc:"+filepath.Join(w.dir, "doc.xml"), "-out:"+exe,
				w.write("Items.cs", generate(w.T, "csharp", in)), "testdata/types.cs")
			in.TypeSuffix = "Def"
			w.run(testenv.Tool(w, "mcs"), "-warnaserror", "-target:library", w.write("Suffixed.cs", generate(w.T, "csharp", in)))
			return []string{testenv.Tool(w, "mono"), exe}
		},
		"ts": func(w workspace, in Input, _ string) []string {
			var records []string
			for it := range items.All() {
				records = append(records, string(must(it.MarshalJSON())))
			}
			w.write("exported.ts", `import { ItemRecord } from "./items"; export const exported: ItemRecord[] = [`+strings.Join(records, ",\n")+"];")
			w.write("items.ts", generate(w.T, "ts", in))
			w.write("main.ts", testdata(w, "types.ts"))
			w.write("tsconfig.json", tsConfig)
			w.run(testenv.Tool(w, "tsc"), "-p", w.dir)
			return []string{testenv.Tool(w, "node"), filepath.Join(w.dir, "main.js")}
		},
	} {
		t.Run(lang, func(t *testing.T) {
			t.Parallel()
			w := workspace{t, t.TempDir()}
			command := append(build(w, in, filepath.Join(w.dir, "main.exe")), w.write("items.pack", string(must(pack.Marshal(items, &pack.Options{KeepNames: true})))))
			if out := w.run(command[0], command[1:]...); strings.TrimSpace(out) != "ok" {
				t.Errorf("it prints %q", out)
			}
		})
	}
}

// randomTimes returns an item with moments, days and lengths from all of their ranges.
func randomTimes() itemreg.Definition {
	rng := rand.New(rand.NewPCG(1, 16))
	first, last := time.Date(1, 1, 2, 0, 0, 0, 0, time.UTC).Unix(), time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC).Unix()
	days, sales, waits := []any{"0001-01-02", "1900-03-01", "2000-02-29", "2100-03-01"}, map[string]any{}, map[string]any{"0": "0s", "1": "2562047h47m16.8547758s"}
	for i := 2; i < 500; i++ {
		unit := []int64{100, 1e6, 1e9, 60e9}[i%4]
		moment := time.Unix(first+rng.Int64N(last-first), rng.Int64N(1e9)/unit*unit).UTC()
		days, sales[fmt.Sprint(-i)] = append(days, moment.Format(time.DateOnly)), value.FormatDateTime(moment)
		waits[fmt.Sprint(i)] = value.FormatDuration(time.Duration(int64(rng.Uint64()) >> rng.IntN(40) / unit * unit))
	}
	return itemreg.Definition{Name: "clock", Kind: "potion", Fields: map[string]any{"days": days, "sales": sales, "waits": waits}}
}

func TestReadersAgreeWithGoOnEveryType(t *testing.T) {
	testenv.Slow(t, "it runs two compilers")
	t.Parallel()
	in, items := everyType(t, randomTimes())
	s := &script{model: newModel(in)}
	s.readAll(items, pack.Options{})
	s.readAll(items, pack.Options{BigEndian: true, KeepNames: true})
	for path, values := range map[string]string{
		"until":  `"2026-02-29", "2026-13-01", "0000-01-01", "2026-12-26T24:00:00Z", "2026-12-26T00:00:60Z", "2026-12-26T00:00:00", "2026-12-26T00:00:00+01:00", "2026-12-26T00:00:001Z", "", 5`,
		"lasts":  `"", "-", "5", "1d", "5ms", "h", "1h-1m", "999999999h", "99999999999999999999999999999999s", 5`,
		"immune": `"fire", 1`, "immune.1": `["fire", "mud"], ["fire", ""], ["fire", null]`, "main": `"mud", 1`, "lore": `"text"`, "lore.en": `{"en": 1}`,
		"sales.x": `{"x": null}`, "sales.1.5": `{"1.5": null}`, "sales.2147483648": `{"2147483648": null}`, "waits.-1": `{"-1": null}`,
		"aim": `"self", []`, "aim.value": `{}, {"value": null}, {"value": "all"}, {"value": 1}`,
		"effects.0.then.amount": `[{"type": "buff", "then": {"type": "heal", "amount": -1}}]`,
	} {
		field, _, _ := strings.Cut(path, ".")
		for _, v := range must(value.ParseJSON([]byte("[" + values + "]"))).([]any) {
			from := awkwardRegistry(nil, s.Hasher, itemreg.Definition{Name: "x", Kind: "potion", Fields: map[string]any{field: v}})
			s.ask('P', string(must(pack.Marshal(from, &pack.Options{KeepNames: true}))), "1 1 …")
			s.ask('N', "x", "… item x: field "+path+" does not fit its type: generate the code again")
		}
	}
	s.run(t)
}

func TestJSONSchemaJudgesEveryType(t *testing.T) {
	validator := testenv.Tool(t, "jsonschema")
	t.Parallel()
	w := workspace{t, t.TempDir()}
	in, _ := everyType(t)
	judge := w.write("schema.json", generate(t, "jsonschema", in))
	w.run(validator, "-i", "testdata/types_items.json", "-i", w.write("good.json", `{"name": "a", "kind": "potion", "fields": {
		"rarity": 5, "slot": "-1", "immune": 3, "wide": "A0", "lore": "Plain", "from": 20261226, "lasts": 0, "aim": {"radius": 1},
		"effects": [{"type": 0, "amount": 1, "lasts": null}, {"type": "a,\"b`+"`"+`\n*/", "of": 1}]}}`), judge)

	var args []string
	faults := map[string]string{
		`"effects": [{"type": "HEAL", "amount": 70000}]`: "70000 is greater", `"effects": [{"type": "heal", "lasts": "1s"}]`: "'1s' is not of type 'null'",
		`"aim": {"value": "aera"}`: "'aera' is not", `"aim": {"raduis": 1}`: "'raduis' was unexpected", `"immune": ["mud"]`: "'mud' is not",
		`"rarity": 22`: "22 is not", `"sales": {"one": "2026-12-26"}`: "'one' does not match", `"lasts": 90`: "90 is not", `"lore": {"en": 33}`: "33 is not",
	}
	for fields := range faults {
		args = append(args, "-i", w.write(fmt.Sprint(len(args), ".json"), `{"name": "a", "kind": "potion", "fields": {`+fields+`}}`))
	}
	out, _ := exec.CommandContext(t.Context(), validator, append(args, judge)...).CombinedOutput()
	for fields, want := range faults {
		if !strings.Contains(string(out), want) {
			t.Errorf("%s is not refused with %q:\n%s", fields, want, out)
		}
	}
}

func TestAnHeirThatChangesATypeIsReported(t *testing.T) {
	in, _ := everyType(t)
	for lang, n := range map[string]int{"go": 1, "cpp": 1, "csharp": 1, "ts": 0, "jsonschema": 0} {
		out := must(Generate(lang, in))
		if got := strings.Join(out.Warnings, "\n"); len(out.Warnings) != n || strings.Count(got, `Relic does not derive from Goods`) != n {
			t.Errorf("%s: got %q", lang, got)
		}
	}
}
