package codegen

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/schema"
)

func withSchema(t *testing.T, doc string) Input {
	t.Helper()
	s, err := schema.Parse([]byte(doc))
	if err != nil {
		t.Fatal(err)
	}
	return Input{Schema: s}
}

func TestCppHeaderCompilesAmongMacros(t *testing.T) {
	testenv.Slow(t, "it runs a compiler")
	w := workspace{t, t.TempDir()}
	w.write("items.hpp", generate(t, "cpp", withSchema(t, `{"enums": {"status": ["ok"]}, "records": {"play_sound": {"stat": "int"}},
		"kinds": {"bag": {"fields": {"slots": "int", "signals": "list<string>", "signals_": "int", "emit": "bool", "hyper": "status",
		"pascal": "int", "cdecl": "int", "environ": "any", "rad1": "int", "min": "int", "on_use": "play_sound"}}}}`)))
	for name, program := range map[string]string{
		"macros": `
			#define slots
			#define signals public
			#define emit
			#define hyper long long
			#define pascal __stdcall
			#define cdecl
			#define environ (*__p__environ())
			#define rad1 0x0420
			#define Status int
			#define PlaySound PlaySoundA
			#include "items.hpp"
			static_assert(rad1 == 0x0420 && sizeof(hyper) == 8, "the macros are back");
			game::PlaySound renamed;
			game::Status_ use(game::Bag& bag, const game::Bag& other) { bag.slots_() = other.pascal_(); return bag.hyper_(); }`,
		"none": `
			#include "items.hpp"
			static_assert(std::is_aggregate_v<game::Bag>);
			game::Status use(game::Bag& bag) { bag.slots = bag.pascal + bag.signals_; bag.signals.clear(); return bag.hyper; }`,
	} {
		w.run(testenv.Tool(t, "g++", "clang++"), "-std=gnu++17", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", w.write(name+".cpp", program))
	}
}

func TestCppReaderUsesNoNameOfAMacro(t *testing.T) {
	in := withSchema(t, `{"enums": {"e": {"a": 0}}, "unions": {"u": {"a": {}}}, "kinds": {"k": {"single": true}},
		"fields": {"x": "any", "y": "map<int, datetime>", "z": "text", "f": "flags(a)"}}`)
	code := regexp.MustCompile(`//.*|"[^"]*"`).ReplaceAllString(generate(t, "cpp", in), "")
	used := map[string]bool{}
	for _, id := range regexp.MustCompile(`\w+`).FindAllString(code, -1) {
		if cppMacros()[id] {
			used[id] = true
		}
	}
	if len(used) > 0 {
		t.Errorf("the reader uses %v", slices.Sorted(maps.Keys(used)))
	}
}

// Since C# 11, such a name is the warning CS8981.
func TestNoCSharpTypeIsAllInLowerCase(t *testing.T) {
	declaration := regexp.MustCompile(`(?m)^[a-z ]*\b(class|struct|enum|interface) [a-z]+\b`)
	in, _ := everyType(t)
	if found := declaration.FindAllString(generate(t, "csharp", awkward(t))+generate(t, "csharp", in), -1); found != nil {
		t.Errorf("it declares %q", found)
	}
}

func TestCSharpTypesThatUnityHasToo(t *testing.T) {
	in := withSchema(t, `{"kinds": {"material": {"fields": {"grade": "enum(a, b)"}}, "weapon": {}}}`)
	out, err := Generate("csharp", in)
	if err != nil || len(out.Warnings) != 1 || !strings.Contains(out.Warnings[0], "Material is ambiguous") || !strings.Contains(string(out.Source), "class Material\n") {
		t.Errorf("got the warnings %q, %v; want one, and the class Material", out.Warnings, err)
	}
	in.TypeSuffix = "a b"
	if _, err := Generate("csharp", in); !strings.Contains(fmt.Sprint(err), "one word") {
		t.Errorf("a suffix with a space gives %v", err)
	}
	in.TypeSuffix = "Def"
	if out, err = Generate("csharp", in); err != nil || len(out.Warnings) > 0 {
		t.Fatalf("with a suffix: %q, %v", out.Warnings, err)
	}
	w := workspace{t, t.TempDir()}
	w.run(testenv.Tool(t, "mcs"), "-warnaserror", "-target:library", "-out:"+filepath.Join(w.dir, "out.dll"), w.write("Items.cs", string(out.Source)),
		w.write("Script.cs", `using Game; using UnityEngine;
			namespace UnityEngine { public class Material {} }
			public class Script { public Material Look; public MaterialDef Stuff; public MaterialGradeDef Grade; }`))
}
