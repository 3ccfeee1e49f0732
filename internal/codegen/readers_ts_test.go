package codegen

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/pack"
	"github.com/itemreg/itemreg/strhash"
)

func tsWorkspace(t *testing.T) workspace {
	testenv.Slow(t, "it runs a compiler")
	t.Parallel()
	return workspace{t, t.TempDir()}
}

func TestTypeScriptReadsAsAGameWould(t *testing.T) {
	w := tsWorkspace(t)
	in, items := withSchema(t, testdata(w, "reader.json")), testdata(w, "reader_items.json")
	for _, def := range definitions(items) {
		in.Items = append(in.Items, Item{def.Name, def.Kind})
	}
	named := func(s *itemreg.Snapshot) []byte { return must(pack.Marshal(s, &pack.Options{KeepNames: true})) }
	first := named(awkwardRegistry(in.Schema, in.Hasher, definitions(items)...))
	second := named(awkwardRegistry(in.Schema, in.Hasher, definitions(strings.NewReplacer(`"rules"`, `"laws"`, `"level": 60`, `"level": 70`).Replace(items))...))
	deepest := strings.Repeat(`{"then": `, 62) + "{}" + strings.Repeat("}", 62)
	faulty := named(awkwardRegistry(nil, in.Hasher, definitions(`[{"name": "empty", "kind": "settings"},
		{"name": "deep", "kind": "goods", "fields": {"price": 1, "steps": `+deepest+`}}]`)...))
	patch := must(pack.MakePatch(must(pack.FromBytes(first)), must(pack.FromBytes(second)), nil))

	in.Search = true
	command := buildTS(w, in, testdata(w, "reader.ts"))
	if out := w.run(command[0], command[1], w.write("pack", string(first)), w.write("patch", string(patch)), w.write("faulty", string(faulty))); out != "ok\n" {
		t.Errorf("it prints %q", out)
	}
}

// The names have each character of the scripts with letter case, and marks that change places.
func TestTypeScriptFoldsNamesAsGoDoes(t *testing.T) {
	w := tsWorkspace(t)
	names := []string{"ΟΔΟΣ", "ᾈ\u0301", "a\u0345\u0323\u0301", "\u1112\u1161\u11ab", strings.Repeat("é", 512), strings.Repeat("ẞ", 341)}
	for r := rune(0x80); r < 0x1f000; r++ {
		if !unicode.In(r, unicode.Cs, unicode.Co, unicode.Hangul) && (r < 0x3400 || r > 0x9fff) {
			names = append(names, "A"+string(r))
		}
	}
	command := buildTS(w, Input{}, `import { hashName } from "./items";
		declare const console: { log(text: string): void };
		const names: string[] = JSON.parse(`+tsString(value.JSON(asAny(names)))+`);
		console.log(names.map(hashName).join(" "));`)
	got := strings.Fields(w.run(command[0], command[1:]...))
	for i, name := range names {
		if want := (strhash.Hasher{}).Sum(name).Hex(); got[i] != want {
			t.Errorf("%+q: got %s, want %s", name, got[i], want)
		}
	}
}

func asAny(texts []string) (list []any) {
	for _, text := range texts {
		list = append(list, text)
	}
	return list
}

// clashingKinds returns a schema with a kind for each word of the reader, and for what follows a lower-case start.
func clashingKinds(t *testing.T) Input {
	t.Helper()
	kinds := map[string]any{}
	for _, file := range must(os.ReadDir("readers")) {
		if !strings.HasSuffix(file.Name(), ".ts") {
			continue
		}
		code := regexp.MustCompile(`(?s:/\*.*?\*/)|// .*`).ReplaceAllString(string(must(os.ReadFile("readers/"+file.Name()))), "")
		for _, word := range regexp.MustCompile(`[A-Z][a-z]\w*`).FindAllString(code+" Pack Promise Record Symbol Function", -1) {
			kinds[word] = map[string]any{}
		}
	}
	kinds["Map"] = must(value.ParseJSON([]byte(`{"single": true, "fields": {"day": "date", "lore": "text", "tiles": "map<list<any>>", "set": "enum(a)"}}`)))
	in := withSchema(t, value.JSON(map[string]any{"kinds": kinds}))
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		in.Items = append(in.Items, Item{Name: name})
	}
	return in
}

func TestKindsMayHaveTheNamesThatTypeScriptUses(t *testing.T) {
	w := tsWorkspace(t)
	in := clashingKinds(t)
	in.Search = true
	command := buildTS(w, in, `import { Items, PackFile, readMap } from "./items";
		import type { Date as DateKind, Error as ErrorKind, Map as MapKind, Pack, PackValue_, Uint8Array as BytesKind, Word } from "./items";
		declare const console: { log(text: unknown): void }, require: (name: "fs") => { readFileSync(path: string): Uint8Array }, process: { argv: string[] };
		export const kinds: [DateKind, ErrorKind, Pack, PackValue_, BytesKind, Word] = [{}, {}, {}, {}, {}, {}];
		const map: MapKind | undefined = readMap(new PackFile(require("fs").readFileSync(process.argv[2]!)).get(Items.Error));
		console.log(map?.day?.getUTCFullYear());`)
	items := awkwardRegistry(nil, in.Hasher, itemreg.Definition{Name: "Error", Kind: "Map", Fields: map[string]any{"day": "2026-12-26"}})
	if out := w.run(command[0], command[1], w.write("pack", string(must(pack.Marshal(items, nil))))); !strings.Contains(out, "2026") {
		t.Errorf("it prints %q", out)
	}
}

func TestTypesForJSONNeedOnlyES5(t *testing.T) {
	w := tsWorkspace(t)
	w.write("items.ts", generate(t, "ts", clashingKinds(t)))
	w.write("own.ts", `export class PackFile {} export function hashName() {} export function readMap() {}`)
	w.write("all.ts", `export * from "./items"; export * from "./own";`)
	w.write("tsconfig.json", strings.ReplaceAll(tsStrict, "es2020", "es5"))
	w.run(testenv.Tool(t, "tsc"), "-p", w.dir)
}

func TestBundlersDropWhatAProgramDoesNotUse(t *testing.T) {
	w := tsWorkspace(t)
	in, _ := everyType(t)
	in.Reader = true
	w.write("reader.ts", generate(t, "ts", in))
	bundleOf := func(imports, from string) string {
		return w.run(testenv.Tool(t, "esbuild"), "--bundle", "--log-level=error", w.write("main.ts", fmt.Sprintf(`import { %s } from %q; console.log(%[1]s);`, imports, from)))
	}
	if bundle := bundleOf("SlotNumbers", "./reader"); len(bundle) > 400 {
		t.Errorf("a program that reads no pack gets\n%s", bundle)
	}

	in.Search = true
	w.write("items.ts", generate(t, "ts", in))
	telltales := []string{"IRPK", "0xbe4ba423|3192628259", "max_level", "seed", "padEnd", "Tonic", "tableProperty"}
	for imports, want := range map[string][]string{
		"SlotNumbers": nil, "Items": {"Tonic"}, "hashName": telltales[1:2], "PackFile": telltales[:2], "PackFile, readSettings": telltales[:3],
		"PackSearch": {"tableProperty"},
	} {
		bundle := bundleOf(imports, "./items")
		got := slices.DeleteFunc(slices.Clone(telltales), func(pattern string) bool { return !regexp.MustCompile(pattern).MatchString(bundle) })
		if !slices.Equal(got, want) {
			t.Errorf("with %s, the bundle of %d bytes has %q, want %q", imports, len(bundle), got, want)
		}
	}
}
