package codegen

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/schema"
)

// tsStrict has every check that a project might turn on, and the types of neither browsers nor Node.
const tsStrict = `{"compilerOptions": {"target": "es2020", "module": "commonjs", "lib": ["es2020"], "types": [], "skipLibCheck": true,
	"strict": true, "noUnusedLocals": true, "noUnusedParameters": true, "noUncheckedIndexedAccess": true, "exactOptionalPropertyTypes": true,
	"noImplicitReturns": true, "noImplicitOverride": true, "noFallthroughCasesInSwitch": true, "noPropertyAccessFromIndexSignature": true,
	"allowUnreachableCode": false, "isolatedModules": true, "useDefineForClassFields": true, "declaration": true}}`

// buildTS compiles the reader with the TypeScript files that are in the workspace, and returns the command that runs main.
func buildTS(w workspace, in Input, main string) []string {
	w.Helper()
	in.Reader = true
	w.write("items.ts", generate(w.T, "ts", in))
	w.write("main.ts", main)
	w.write("tsconfig.json", tsStrict)
	w.run(testenv.Tool(w, "tsc"), "-p", w.dir)
	return []string{testenv.Tool(w, "node"), filepath.Join(w.dir, "main.js")}
}

// A shape tells testdata/dump.ts how to print the values of a type. Numbers are places in the list of shapes.
type shape struct {
	Sort    string   `json:"sort"`
	Zero    string   `json:"zero"`
	Tag     string   `json:"tag"`
	Key     int      `json:"key"`
	Elem    int      `json:"elem"`
	Names   []string `json:"names"`
	Numbers []string `json:"numbers"`
	Parts   []int    `json:"parts"`
}

type shapes struct {
	*model
	list   []*shape
	places map[*schema.Type]int
}

func (s *shapes) add(t *schema.Type) int {
	if place, ok := s.places[t]; ok || t == nil {
		return place
	}
	one := &shape{Zero: zero(t), Tag: t.Tag, Names: t.Values, Sort: map[schema.Base]string{
		schema.Bool: "bool", schema.Int: "int", schema.Uint: "int", schema.Float: "float", schema.String: "string", schema.Ref: "ref",
		schema.Enum: "enum", schema.List: "list", schema.Map: "map", schema.Record: "record",
	}[t.Base]}
	s.places[t], s.list = len(s.list), append(s.list, one)
	one.Key, one.Elem = s.add(t.Key), s.add(t.Elem)
	for i := range t.Values {
		one.Numbers = append(one.Numbers, fmt.Sprint(numberOf(t, i)))
	}
	for _, f := range t.Fields[digit(s.unionOf[t] != nil):] {
		one.Names, one.Parts = append(one.Names, f.Name), append(one.Parts, s.add(f.Type))
	}
	switch {
	case isMoment(t):
		one.Sort = "moment"
	case t.Format == schema.Duration || t.Format == schema.Text:
		one.Sort = string(t.Format)
	case t.Format == schema.Flags:
		one.Sort, one.Names = "flags", t.Elem.Values
		for i := range t.Elem.Values {
			one.Numbers = append(one.Numbers, fmt.Sprint(flagBit(t, i)))
		}
	case fieldtype.IsInteger(t) && t.Bits == 64:
		one.Sort = "bigint"
	case t.Base == schema.Float && t.Bits == 32:
		one.Sort = "float32"
	case t.Tag != "":
		one.Sort, one.Key, one.Parts = "union", s.add(tagOf(t)), nil
		for _, c := range t.Cases {
			one.Parts = append(one.Parts, s.add(c))
		}
	case t.Base == schema.Record && one.Names == nil:
		one.Names = []string{}
	}
	return s.places[t]
}

func tsDumper(w workspace, m *model) []string {
	s := &shapes{model: m, places: map[*schema.Type]int{}}
	kinds := each(m.kinds, func(k *schema.Kind) string {
		return fmt.Sprintf("[items.read%s, %d]", m.names[k.Type()], s.add(k.Type()))
	})
	w.write("show.ts", fmt.Sprintf(`import * as items from "./items";
		export interface Shape { sort: string; zero: string; tag: string; key: number; elem: number; names: string[]; numbers: string[]; parts: number[] }
		export const types: Shape[] = JSON.parse(%s);
		export const kinds: [(item: items.PackItem) => unknown, number][] = [%s];`, tsString(string(must(json.Marshal(s.list)))), strings.Join(kinds, ", ")))
	if !m.uses[schema.Text] {
		return buildTS(w, m.Input, strings.Replace(testdata(w, "dump.ts"), ", textIn }", " }", 1)+"declare function textIn(text: unknown, language: string): string;")
	}
	return buildTS(w, m.Input, testdata(w, "dump.ts"))
}

// settle replaces each <a|b> and <a~b> in an answer of testdata/dump.ts by what want has there, if that is among them.
func settle(got, want string) string {
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(got, "<")
		choice, after, closed := strings.Cut(rest, ">")
		if !found || !closed || !strings.HasPrefix(want, before) {
			return b.String() + got
		}
		want = want[len(before):]
		token := want[:strings.IndexByte(want+",", ',')]
		low, high, isRange := strings.Cut(choice, "~")
		n, err := strconv.ParseInt(token, 10, 64)
		if !strings.Contains("|"+choice+"|", "|"+token+"|") &&
			(!isRange || err != nil || n < must(strconv.ParseInt(low, 10, 64)) || n > must(strconv.ParseInt(high, 10, 64))) {
			return b.String() + got
		}
		b.WriteString(before + token)
		got, want = after, want[len(token):]
	}
}
