package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A shapedInput grows in something other than its number of items.
type shapedInput struct {
	what string // there are n of
	n    int    // in the large input of a full run
	// files returns the texts by path.
	files func(n int) map[string]string
	// The commands run in order. Only those of measured are shown.
	prepare, measured []string
}

// numberedLines formats a line for each number below n, which it gets with its successor.
func numberedLines(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i, i+1)
	}
	return b.String()
}

// chainOfSteps is one migration in which each step moves on the name that the last one led to.
func chainOfSteps(what, step string, rows func(n int) string) shapedInput {
	return shapedInput{
		what: what, n: 10000,
		files: func(n int) map[string]string {
			return map[string]string{"items.csv": "key,price\n" + rows(n), "migrations/0001_chain.yaml": "steps:\n" + numberedLines("- {"+step+"}\n", n)}
		},
		prepare: []string{"import items.csv"}, measured: []string{"migrate up"},
	}
}

var shapedInputs = []shapedInput{
	{
		what: "migrations", n: 1000,
		files: func(n int) map[string]string {
			files := map[string]string{"items.csv": "key,price\n" + numberedLines("item_%d,%d\n", n)}
			for i := range n {
				files[fmt.Sprintf("migrations/%04d_rename.yaml", i+1)] = fmt.Sprintf("steps: [{rename: item_%d, to: new_%[1]d}]", i)
			}
			return files
		},
		prepare: []string{"import items.csv"}, measured: []string{"migrate up", "log -n 0"},
	},
	{
		what: "old names of one item", n: 10000,
		files: func(n int) map[string]string {
			return map[string]string{
				"first.csv": "key,price\nitem_0,1\n", "last.csv": fmt.Sprintf("key,price\nitem_%d,1\n", n), "itemreg.yaml": "sources: [last.csv]",
				"migrations/0001_renames.yaml": "steps:\n" + numberedLines("- {rename: item_%d, to: item_%d}\n", n),
			}
		},
		prepare:  []string{"import first.csv --db first.db"},
		measured: []string{"build", "check --against first.db", "strip last.db", "check --against last.db"},
	},
	chainOfSteps("renames in one migration", "rename: item_%d, to: item_%d", func(int) string { return "item_0,1\n" }),
	chainOfSteps("renames that the items are ahead of", "rename: item_%d, to: item_%d", func(n int) string { return fmt.Sprintf("item_%d,1\n", n) }),
	chainOfSteps("merges in one migration", "merge: item_%d, into: item_%d", func(n int) string { return numberedLines("item_%d,%d\n", n+1) }),
	{
		what: "names such as `old_sword_N`", n: 20000,
		files: func(n int) map[string]string {
			return map[string]string{"old.csv": "key,price\n" + numberedLines("old_sword_%d,%d\n", n), "new.csv": "key,price\n" + numberedLines("new_sword_%d,%d\n", n)}
		},
		prepare: []string{"import old.csv --db old.db", "import new.csv --db new.db"}, measured: []string{"migrate suggest old.db new.db"},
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
		measured: []string{"init"},
	},
	{
		what: "columns", n: 5000,
		files: func(n int) map[string]string {
			return map[string]string{"items.csv": "key" + numberedLines(",c%[2]d", n) + numberedLines("\nitem_%[2]d"+strings.Repeat(",%[1]d", n), 10)}
		},
		measured: []string{"init"},
	},
}

// measure returns the processor nanoseconds of each measured command for an input of size n.
func (in shapedInput) measure(dir string, n int) (times []float64, err error) {
	for name, text := range in.files(n) {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return nil, err
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	s := site{dir, []string{"ITEMREG_DB="}}
	for _, line := range in.prepare {
		if _, err := s.run(line); err != nil {
			return nil, err
		}
	}
	for _, line := range in.measured {
		used, err := s.run(line)
		if err != nil {
			return nil, err
		}
		times = append(times, used.cpu)
	}
	return times, nil
}

func init() { register(49, "shapes", benchShapes) }

func benchShapes(r *run) error {
	rows := [][]string{{"Input", "Command", "Processor time", "Growth"}}
	var worst float64
	for i, in := range shapedInputs {
		n := pick(r, in.n/10, in.n)
		samples := make([][2][]float64, len(in.measured))
		for round := range pick(r, 1, 3) {
			for size, n := range []int{n / 10, n} {
				took, err := in.measure(r.path(fmt.Sprint(i, "-", round, "-", n)), n)
				if err != nil {
					return err
				}
				for c, ns := range took {
					samples[c][size] = append(samples[c][size], ns)
				}
			}
		}
		for c, line := range in.measured {
			ns := percentile(samples[c][1], 50)
			growth := ns / max(1, percentile(samples[c][0], 50))
			worst = max(worst, growth)
			rows = append(rows, []string{grouped(n) + " " + in.what, "`" + line + "`", duration(ns), times(growth)})
		}
	}
	printTable("Commands on inputs of unusual shape, and their growth from a tenth of the size", rows)
	r.atMost("The command whose time grows most for ten times an unusual input", worst, 12, 0)
	return nil
}
