package codegen

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/internal/value"
)

func rathena(t *testing.T) (in Input) {
	t.Helper()
	for _, table := range []string{"equip", "etc", "usable"} {
		data, err := os.ReadFile(testenv.Data(t, "rathena", "item_db_"+table+".yml"))
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(data)) {
			if name, ok := strings.CutPrefix(line, "    AegisName: "); ok {
				name, _, _ = strings.Cut(name, " #")
				in.Items = append(in.Items, Item{Name: strings.Trim(strings.TrimSpace(name), `"`)})
			}
		}
	}
	if len(in.Items) != 21334 {
		t.Fatalf("read %d names", len(in.Items))
	}
	return in
}

// A workspace is a folder in which generated code is built and run.
type workspace struct {
	*testing.T
	dir string
}

// vet checks Go files in the full run only, since it first analyses every package that they import.
func (w workspace) vet(files []string) {
	w.Helper()
	if testenv.Full() {
		w.run(testenv.Tool(w, "go"), append([]string{"vet"}, files...)...)
	}
}

func (w workspace) write(name, content string) string {
	w.Helper()
	path := filepath.Join(w.dir, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		w.Fatal(err)
	}
	return path
}

// run starts a program in the package's folder, where Go finds the module.
func (w workspace) run(program string, args ...string) string {
	w.Helper()
	out, err := exec.CommandContext(w.Context(), program, args...).CombinedOutput()
	if err != nil {
		w.Fatalf("%s: %v\n%.4000s", program, err, out)
	}
	return string(out)
}

// identifiers returns the first group of each match in source, one a line with a comma.
func identifiers(source, pattern string) string {
	var b strings.Builder
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(source, -1) {
		b.WriteString(m[1] + ",\n")
	}
	return b.String()
}

const tsConfig = `{"compilerOptions": {"strict": true, "target": "es2020", "module": "commonjs", "lib": ["es2020"], "types": [], "skipLibCheck": true}}`

// Each builder compiles the output with a program that prints every constant.
// If typed, the program also uses the types of the awkward schema.
var builders = map[string]func(w workspace, in Input, typed bool) string{
	"go": func(w workspace, in Input, typed bool) string {
		in.Package = "main"
		source := generate(w.T, "go", in)
		files := []string{w.write("items.go", source), w.write("main.go", `package main
			import "fmt"
			var all = []StringHash{`+identifiers(source, `(\S+) StringHash = 0x`)+`}
			func main() { for _, h := range all { fmt.Println(h.Hex()) } }`)}
		if typed {
			files = append(files, w.write("use.go", testdata(w, "use.go.txt")))
			w.vet(files)
		}
		return w.run(testenv.Tool(w, "go"), append([]string{"run"}, files...)...)
	},
	"csharp": func(w workspace, in Input, typed bool) string {
		exe := filepath.Join(w.dir, "main.exe")
		args := []string{"-warnaserror", "-nowarn:1591", "-doc:" + filepath.Join(w.dir, "doc.xml"), "-out:" + exe,
			w.write("Items.cs", generate(w.T, "csharp", in)), w.write("Main.cs", `class Program { static void Main() {
				foreach (var f in typeof(Game.Items).GetFields())
					System.Console.Write("0x{0:x16}\n", f.GetRawConstantValue());
			} }`)}
		if typed {
			args = append(args, "testdata/use.cs")
		}
		w.run(testenv.Tool(w, "mcs"), args...)
		return w.run(testenv.Tool(w, "mono"), exe)
	},
	"cpp": func(w workspace, in Input, typed bool) string {
		source, exe := generate(w.T, "cpp", in), filepath.Join(w.dir, "main.exe")
		w.write("items.hpp", source)
		args := []string{"-std=gnu++17", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-I", w.dir, "-o", exe,
			w.write("main.cpp", `#include <cerrno>
				#include <cstdio>
				#include "items.hpp"
				using namespace game::items;
				const unsigned long long all[] = {`+identifiers(source, `inline constexpr StringHash (\S+)`)+`0};
				int main() { for (auto* h = all; *h; h++) std::printf("0x%016llx\n", *h); }`)}
		if typed {
			args = append(args, "testdata/use.cpp")
		}
		w.run(testenv.Tool(w, "g++", "clang++"), args...)
		return w.run(exe)
	},
	"ts": func(w workspace, in Input, typed bool) string {
		w.write("items.ts", generate(w.T, "ts", in))
		w.write("tsconfig.json", tsConfig)
		w.write("main.ts", `import { Items, StringHash } from "./items";
			declare const console: { log(text: string): void };
			const all: StringHash[] = Object.values(Items);
			console.log(all.join("\n"));`)
		if typed {
			w.write("use.ts", testdata(w, "use.ts"))
		}
		w.run(testenv.Tool(w, "tsc"), "-p", w.dir)
		return w.run(testenv.Tool(w, "node"), filepath.Join(w.dir, "main.js"))
	},
}

func testdata(w workspace, name string) string {
	w.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		w.Fatal(err)
	}
	return string(data)
}

func TestOutputCompilesAndHasTheRightHashes(t *testing.T) {
	testenv.Slow(t, "it runs four compilers")
	inputs := map[string]func(*testing.T) Input{
		"awkward": awkward, "rathena": rathena, "empty": func(*testing.T) Input { return Input{} },
	}
	for lang, build := range builders {
		for name, input := range inputs {
			t.Run(lang+"/"+name, func(t *testing.T) {
				t.Parallel()
				in := input(t)
				got := strings.Fields(build(workspace{t, t.TempDir()}, in, in.Schema != nil))
				names := slices.Sorted(slices.Values(each(in.Items, func(it Item) string { return it.Name })))
				if len(got) != len(names) {
					t.Fatalf("got %d constants, want %d", len(got), len(names))
				}
				for i, name := range names {
					if want := in.Hasher.Sum(name).Hex(); got[i] != want {
						t.Fatalf("%s: got %s, want %s", name, got[i], want)
					}
				}
			})
		}
	}
}

func TestJSONSchemaJudgesSources(t *testing.T) {
	validator := testenv.Tool(t, "jsonschema")
	w := workspace{t, t.TempDir()}
	in := awkward(t)
	native := w.write("native.json", generate(t, "jsonschema", in))
	in.Kind, in.At = "weapon", value.Path{{Key: "Body", Index: -1}}
	flat := w.write("flat.json", generate(t, "jsonschema", in))

	good := `[{"name": "a", "kind": "weapon", "fields": {"price": null, "rarity": "VERY Rare", "upgrade": 7, "jobs": {"mage": true},
		"recipe": [{"item": "new"}], "tree": {"leaf": {"other": 1}}, "铁": {"铁": 1}, "big": 18446744073709551615}},
		{"name": "template", "fields": {"rarity": 1}}, {"name": "b", "kind": "weapon", "rarity": 1}]`
	w.run(validator, "-i", w.write("good.json", good), native)

	for i, c := range [][3]string{
		{native, `{"name": "a", "kind": "weapon", "fields": {"prize": 1}}`, "'prize' was unexpected"},
		{native, `[{"name": "a", "kind": "weapon", "fields": {"recipe": [{"count": 256}], "rarity": "rar"}}]`, "maximum of 255"},
		{flat, `{"Body": [{"key": "a", "jobs": {"Thief": true}}]}`, "'Thief' is not"},
	} {
		out, err := exec.CommandContext(t.Context(), validator, "-i", w.write(fmt.Sprint(i, ".json"), c[1]), c[0]).CombinedOutput()
		if err == nil || !strings.Contains(string(out), c[2]) {
			t.Errorf("%s: got %v, %s", c[1], err, out)
		}
	}
}
