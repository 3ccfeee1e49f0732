package main

import (
	"errors"
	"fmt"
	"strings"
)

// numberedLines formats a line for each number below n, which it gets with its successor.
func numberedLines(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i, i+1)
	}
	return b.String()
}

// chainOfSteps is one migration in which each step moves on the name that the last one led to.
func chainOfSteps(what, move string, rows func(n int) string) scaledInput {
	return scaledInput{
		what: what, n: 10000,
		files: func(n int) map[string]string {
			return map[string]string{"items.csv": "key,price\n" + rows(n), "migrations/0001_chain.yaml": "steps:\n" + numberedLines("- {"+move+"}\n", n)}
		},
		steps: []step{{line: "migrate up", prepare: after("import items.csv")}},
	}
}

// shapedInputs grow in something other than the rows, files or columns of a usual project.
var shapedInputs = []scaledInput{
	{
		what: "migrations", n: 1000,
		files: func(n int) map[string]string {
			files := map[string]string{"items.csv": "key,price\n" + numberedLines("item_%d,%d\n", n)}
			for i := range n {
				files[fmt.Sprintf("migrations/%04d_rename.yaml", i+1)] = fmt.Sprintf("steps: [{rename: item_%d, to: new_%[1]d}]", i)
			}
			return files
		},
		steps: []step{
			{line: "migrate up", prepare: after("import items.csv")}, {line: "log -n 0"}, {line: "migrate status"},
			{line: "migrate renumber --against shipped.db", want: "Renumbered 1", prepare: func(s site) error {
				return errors.Join(after("backup shipped.db")(s), writeFiles(s.dir, map[string]string{"migrations/0001_clash.yaml": "steps: []"}))
			}},
		},
	},
	{
		what: "old names of one item", n: 10000,
		files: func(n int) map[string]string {
			return map[string]string{
				"first.csv": "key,price\nitem_0,1\n", "last.csv": fmt.Sprintf("key,price\nitem_%d,1\n", n), "itemreg.yaml": "sources: [last.csv]",
				"migrations/0001_renames.yaml": "steps:\n" + numberedLines("- {rename: item_%d, to: item_%d}\n", n),
			}
		},
		steps: []step{
			{line: "build"}, {line: "check --against first.db", prepare: after("import first.csv --db first.db")},
			{line: "strip last.db"}, {line: "check --against last.db"},
		},
	},
	chainOfSteps("renames in one migration", "rename: item_%d, to: item_%d", func(int) string { return "item_0,1\n" }),
	chainOfSteps("renames that the items are ahead of", "rename: item_%d, to: item_%d", func(n int) string { return fmt.Sprintf("item_%d,1\n", n) }),
	chainOfSteps("merges in one migration", "merge: item_%d, into: item_%d", func(n int) string { return numberedLines("item_%d,%d\n", n+1) }),
	{
		what: "names such as `old_sword_N`", n: 20000,
		files: func(n int) map[string]string {
			return map[string]string{"old.csv": "key,price\n" + numberedLines("old_sword_%d,%d\n", n), "new.csv": "key,price\n" + numberedLines("new_sword_%d,%d\n", n)}
		},
		steps: []step{{line: "migrate suggest old.db new.db", prepare: after("import old.csv --db old.db", "import new.csv --db new.db")}},
	},
	{
		what: "files of one item", n: 2000,
		files: func(n int) map[string]string {
			files := map[string]string{}
			for i := range n {
				files[fmt.Sprintf("items/item_%d.json", i)] = fmt.Sprintf(`{"key": "item_%d", "name": "Item %[1]d", "price": %[1]d}`, i)
			}
			return files
		},
		steps: []step{{line: "init"}, {line: "build"}, {line: "set item_1 price=5"}},
	},
	{
		what: "files that one rename reaches", n: 2000,
		files: func(n int) map[string]string {
			files := map[string]string{"itemreg.yaml": "sources: [ore.csv, items/*.json]\nschema: {fields: {from: ref}}", "ore.csv": "key\nore\n"}
			for i := range n {
				files[fmt.Sprintf("items/item_%d.json", i)] = fmt.Sprintf(`{"key": "item_%d", "from": "ore"}`, i)
			}
			return files
		},
		steps: []step{{line: "rename ore stone", want: "items/item_1.json", prepare: after("build")}},
	},
	{
		what: "columns in ten rows", n: 5000,
		files: func(n int) map[string]string {
			return map[string]string{"items.csv": "key" + numberedLines(",c%[2]d", n) + numberedLines("\nitem_%[2]d"+strings.Repeat(",%[1]d", n), 10)}
		},
		steps: []step{{line: "init"}, {line: "build"}, {line: "set item_1 c1=5"}},
	},
}

func init() { register(49, "shapes", benchShapes) }

func benchShapes(r *run) error {
	all, err := r.measureGrowth(shapedInputs, 3)
	r.printGrowth("Growth on inputs of unusual shape", all, func(g growth) string { _, what, _ := strings.Cut(g.input, " "); return what })
	return err
}
