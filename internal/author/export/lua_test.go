package export_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/export"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/pack"
	"github.com/itemreg/itemreg/schema"
)

// A lua prints values as testdata/show.lua does in a Lua that has integers, or has none.
type lua struct{ integers bool }

var luas = map[string]lua{"lua5.1": {}, "lua5.2": {}, "luajit": {}, "lua5.3": {true}, "lua5.4": {true}}

func (l lua) show(v any) string {
	var entries []string
	switch v := v.(type) {
	case nil:
		return "null"
	case bool:
		return fmt.Sprint(v)
	case string:
		text := []byte{'\''}
		for _, c := range []byte(v) {
			if c == '_' || c >= '0' && c <= '9' || c|32 >= 'a' && c|32 <= 'z' {
				text = append(text, c)
			} else {
				text = fmt.Appendf(text, "%%%02x", c)
			}
		}
		return string(text)
	case float64:
		if v == 0 {
			return fmt.Sprint("f", v)
		}
		power := 0
		for ; math.Abs(v) >= 1<<53; power++ {
			v /= 2
		}
		for ; v != math.Floor(v); power-- {
			v *= 2
		}
		return fmt.Sprintf("f%dp%d", int64(v), power)
	case int64:
		if l.integers {
			return fmt.Sprint("i", v)
		} else if v < -1<<53 || v > 1<<53 {
			return l.show(fmt.Sprint(v))
		}
		return l.show(float64(v))
	case uint64:
		return l.show(fmt.Sprint(v))
	case []any:
		for i, e := range v {
			entries = append(entries, l.show(int64(i+1))+"="+l.show(e))
		}
	case fields:
		for key, e := range v {
			if e != nil {
				entries = append(entries, l.show(key)+"="+l.show(e))
			}
		}
	}
	slices.Sort(entries)
	return "{" + strings.Join(entries, ",") + "}"
}

func (l lua) showAll(s *itemreg.Snapshot) (lines []string) {
	for it := range s.All() {
		tags, labels := []any{}, fields{}
		for _, tag := range it.Tags() {
			tags = append(tags, tag)
		}
		for lang, label := range it.Labels() {
			labels[lang] = label
		}
		record := fields{"name": it.Name(), "tags": tags, "labels": labels, "fields": it.Fields()}
		if it.Kind() != "" {
			record["kind"] = it.Kind()
		}
		lines = append(lines, l.show(it.Name())+" "+l.show(record))
		for _, old := range it.Redirects() {
			lines = append(lines, "old "+l.show(old)+" "+l.show(it.Name()))
		}
	}
	slices.Sort(lines)
	order := fields{}
	for _, k := range s.Schema().Kinds() {
		if k.Ordered {
			names := []any{}
			for it := range s.ByKind(k.Name) {
				names = append(names, it.Name())
			}
			order[k.Name] = names
		}
	}
	return append(lines, fmt.Sprint(l.show(order), " ", s.DataVersion()))
}

func writeLua(t *testing.T, s *itemreg.Snapshot) (path string, warnings []string) {
	t.Helper()
	var out bytes.Buffer
	path, warnings = filepath.Join(t.TempDir(), "items.lua"), must(export.WriteLua(&out, s, export.Options{}))
	expect.OK(t, os.WriteFile(path, out.Bytes(), 0o600))
	return path, warnings
}

func runLua(t *testing.T, name string, args ...string) string {
	t.Helper()
	cmd := exec.Command(testenv.Tool(t, name), args...)
	cmd.Stderr = new(strings.Builder)
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%.500s", name, err, cmd.Stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// sameInLua expects every Lua to load each snapshot's module, with all the values that Go has.
func sameInLua(t *testing.T, snapshots ...*itemreg.Snapshot) {
	t.Helper()
	args, wanted := []string{"testdata/show.lua"}, map[lua][]string{}
	for _, s := range snapshots {
		path, _ := writeLua(t, s)
		args = append(args, path)
		for _, l := range []lua{{false}, {true}} {
			wanted[l] = append(wanted[l], l.showAll(s)...)
		}
	}
	for name, l := range luas {
		got, want := strings.Split(runLua(t, name, args...), "\n"), wanted[l]
		expect.Equal(t, len(got), len(want))
		for i := range min(len(got), len(want)) {
			if got[i] != want[i] {
				t.Fatalf("%s has\n%.2000s\nand Go\n%.2000s", name, got[i], want[i])
			}
		}
	}
}

func TestLuaHasAwkwardValuesExactly(t *testing.T) {
	t.Parallel()
	g := generator{rand.New(rand.NewPCG(5, 6))}
	all := fields{"numbers": slices.Concat(scalars, []any{
		1 << 53, 1<<53 + 1, -1 << 53, -1<<53 - 1, math.MaxInt64, uint64(1 << 63), float64(1 << 53), float64(1 << 63), -float64(1 << 63), 1, 1.0, 0, 0.0,
	})}
	for _, text := range strings.Fields(`and break do else elseif end false for function goto if in local nil not or repeat return then true
		until while items t null big _ENV ]] ]=] [[ -- \ \n \z "..os.exit().." 1a é ٣`) {
		all[text] = text
	}
	for c := range rune(0x100) {
		all[string(c)+"12"] = string(c) + "34"
	}
	var floats []any
	for len(floats) < 2000 {
		if f := math.Float64frombits(g.Uint64()); !math.IsNaN(f) && !math.IsInf(f, 0) {
			floats = append(floats, f, float64(g.Int64()>>g.IntN(64)), g.Int64()>>g.IntN(64))
		}
	}
	snapshots := []*itemreg.Snapshot{must(itemreg.New(
		itemreg.Definition{Name: "end", Fields: all},
		itemreg.Definition{Name: "floats", Fields: fields{"list": floats}},
		itemreg.Definition{Name: "Zeros", Fields: fields{"list": []any{math.Copysign(0, -1), 0.0, 0, nil}}},
	)).Snapshot(), wholeRegistry().Snapshot()}
	for range 300 {
		snapshots = append(snapshots, g.registry().Snapshot())
	}
	sameInLua(t, snapshots...)
}

func TestLuaLoadsDeepValues(t *testing.T) {
	t.Parallel()
	var defs []itemreg.Definition
	for _, before := range []int{0, 1, 2, 3, 49, 50, 99} { // elements of a list wait in registers
		var list, keyed any = uint64(1 << 63), int64(1 << 60)
		for depth := range 63 {
			list, keyed = append(slices.Repeat([]any{int64(1 << 60)}, before), list), fields{"a b": keyed, "n": before*64 + depth}
			if depth < 8 || depth == 62 {
				defs = append(defs, itemreg.Definition{Name: fmt.Sprint("deep", before, "_", depth), Fields: fields{"list": list, "map": keyed}})
			}
		}
	}
	sameInLua(t, must(itemreg.New(defs...)).Snapshot())
}

func TestLuaLoadsMoreThanAFunctionHolds(t *testing.T) {
	testenv.Slow(t, "it loads 100,000 items five times")
	t.Parallel()
	const items, entries = 100_000, 140_000 // Lua 5.1 allows 262,143 constants
	var list []any
	defs, keyed := make([]itemreg.Definition, items), fields{}
	for i := range entries {
		list, keyed[fmt.Sprint("k", i)] = append(list, fields{"n": i + entries}), float64(i)+0.5
	}
	for i := range defs {
		defs[i] = itemreg.Definition{Name: fmt.Sprint("item_", i), Kind: "row", Fields: fields{"n": i, "text": fmt.Sprint("t", i)}}
	}
	defs[0].Fields = fields{"list": append(list, nil), "map": keyed}
	r := must(itemreg.New(defs...))
	expect.OK(t, r.Update(func(tx *itemreg.Tx) error {
		return tx.SetSchema(must(schema.Parse([]byte(`{"kinds": {"row": {"open": true, "ordered": true}}}`))))
	}))
	path, _ := writeLua(t, r.Snapshot())
	for name := range luas {
		expect.Equal(t, runLua(t, name, "-e", fmt.Sprintf(`
			local items, n = dofile(%q), 0
			local huge, meta = items.item_0.fields, getmetatable(items)
			for _, name in ipairs(meta.order.row) do
				local f = items[name].fields
				if f == huge or name == "item_" .. f.n and f.text == "t" .. f.n then n = n + 1 end
			end
			for i = 0, #huge.list - 2 do assert(huge.list[i + 1].n == i + %d and huge.map["k" .. i] == i + 0.5) end
			print(n, #huge.list, huge.list[#huge.list])`, path, entries)), "100000\t140001\tnull")
	}
}

func TestLuaHasAllOfRAthena(t *testing.T) {
	testenv.Slow(t, "it loads 21,334 items five times")
	t.Parallel()
	var set source.Set
	set.Read(source.Options{At: "Body", Key: "AegisName", Label: "Name"}, must(filepath.Glob(filepath.Join(testenv.Data(t, "rathena"), "item_db_*.yml")))...)
	r := must(itemreg.New())
	expect.OK(t, r.Update(func(tx *itemreg.Tx) error {
		_, err := set.Apply(tx, source.ApplyOptions{})
		return err
	}))
	expect.Equal(t, r.Snapshot().Len(), 21334)
	sameInLua(t, r.Snapshot())
}

func TestLuaFollowsTheSchema(t *testing.T) {
	r := must(itemreg.New())
	expect.OK(t, r.Update(func(tx *itemreg.Tx) error {
		return errors.Join(
			tx.SetSchema(must(schema.Parse([]byte(`{"unions": {"use": {"a": {"at": "map<int8, bool>"}, "b": {"at": "map<bool>"}}},
				"fields": {"next": "ref", "needs": "map<ref, uint8>", "cost": "map<uint64, string>", "uses": "list<use>"}}`)))),
			tx.Put(itemreg.Definition{Name: "Ore"}),
			tx.Put(itemreg.Definition{Name: "axe", Fields: fields{
				"next": "ORE", "needs": fields{"ore": 2}, "cost": fields{"3": "a", "9007199254740993": "b", "18446744073709551615": "c"},
				"uses": []any{fields{"type": "a", "at": fields{"-1": true}}, fields{"type": "b", "at": fields{"-1": true}}},
			}}),
			tx.Rename("Ore", "Iron_Ore"),
		)
	}))
	path, warnings := writeLua(t, r.Snapshot())
	expect.Equal(t, warnings, []string{
		`integers beyond 2^53 are text in Lua 5.1, 5.2 and LuaJIT, which would round them: 9007199254740993 in "axe"`,
		`integers above 2^63-1 are text, since no Lua can hold them: 18446744073709551615 in "axe"`,
	})
	hashed, warnings := writeLua(t, must(pack.FromBytes(must(pack.Marshal(r.Snapshot(), nil)))).Snapshot())
	if !strings.Contains(warnings[0], "names are missing") {
		t.Errorf("warnings = %q", warnings)
	}
	for name := range luas {
		expect.Equal(t, runLua(t, name, "-e", fmt.Sprintf(`
			local items, hashed = dofile(%q), dofile(%q)
			local f = items.axe.fields
			print(rawget(items, f.next).name, f.needs.Iron_Ore, items.Ore == items.Iron_Ore, rawget(items, "Ore"), items.axe.labels.en)
			print(f.cost[3], f.cost[math.type and 9007199254740993 or "9007199254740993"], f.cost["18446744073709551615"], f.uses[1].at[-1], f.uses[2].at["-1"])
			print(hashed[hashed[%q].fields.next].name)`, path, hashed, r.Hash("axe").Hex())),
			"Iron_Ore\t2\ttrue\tnil\tnil\na\tb\tc\ttrue\ttrue\n"+r.Hash("iron_ore").Hex())
	}
}
