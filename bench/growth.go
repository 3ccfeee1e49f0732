package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/testkit/compile"
)

// A scaledInput is a folder that can be written at any size, with the commands to run in it.
type scaledInput struct {
	what string // there are n of
	n    int    // in the large input of a full run
	// files returns the texts by path.
	files func(n int) map[string]string
	steps []step // in order
}

// A step is a command whose growth is measured.
type step struct {
	line string
	note string // tells it from other uses of its command, and so gives it a row of its own
	want string // is in the output if the command had work to do
	// prepare runs first, and is not measured.
	prepare func(site) error
}

// A growth is what a step took on an input, and on a tenth of it.
type growth struct {
	step
	input        string
	small, large usage
}

func (g growth) time() float64   { return g.large.cpu / max(1, g.small.cpu) }
func (g growth) memory() float64 { return g.large.bytes / max(1, g.small.bytes) }

// command returns the step's line without its arguments, and its note.
func (g growth) command() string {
	words := strings.Fields(g.line)
	if slices.Contains([]string{"migrate", "translate", "fleet"}, words[0]) {
		return words[0] + " " + words[1] + g.note
	}
	return words[0] + g.note
}

// brief returns the step's line, cut short if it is long, and its note.
func (g growth) brief() string {
	const most = 3
	words := strings.Fields(g.line)
	if len(words) > most {
		words = append(words[:most], "…")
	}
	return strings.TrimSpace("`" + strings.Join(words, " ") + "` " + g.note)
}

func writeFiles(dir string, files map[string]string) error {
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			return err
		}
	}
	return nil
}

// measureGrowth runs the steps of the inputs that -inputs chooses, with env added to their environment.
func (r *run) measureGrowth(inputs []scaledInput, rounds int, env ...string) (all []growth, err error) {
	program, err := compile.Today(r.dir)
	if err != nil {
		return nil, err
	}
	for i, in := range inputs {
		if r.inputs != nil && !r.inputs.MatchString(in.what) {
			continue
		}
		in.n = pick(r, max(in.n/100, 20), in.n)
		fmt.Fprintf(os.Stderr, "measuring %s %s\n", grouped(in.n), in.what) // the table comes only after minutes
		got, err := in.measure(site{program: program, dir: r.path(fmt.Sprint("input", i)), env: env}, pick(r, 1, rounds))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", in.what, err)
		}
		all = append(all, got...)
	}
	return all, nil
}

// measure runs each step on both sizes in turn, in folders below that of home. It keeps the least
// figures of its rounds, since other work on the machine can only add to them.
func (in scaledInput) measure(home site, rounds int) ([]growth, error) {
	sizes := [2]int{in.n / 10, in.n}
	files := [2]map[string]string{in.files(sizes[0]), in.files(sizes[1])}
	got := make([]growth, len(in.steps))
	for round := range rounds {
		sites := [2]site{home, home}
		for size, n := range sizes {
			sites[size].dir = filepath.Join(home.dir, fmt.Sprintf("%s-%d-%d", filepath.Base(home.dir), round, n))
			if err := writeFiles(sites[size].dir, files[size]); err != nil {
				return nil, err
			}
		}
		for i, step := range in.steps {
			g := &got[i]
			g.input, g.step = grouped(in.n)+" "+in.what, step
			for size, least := range []*usage{&g.small, &g.large} {
				used, err := sites[size].run(step)
				if err != nil {
					return nil, err
				} else if round > 0 {
					used = usage{min(used.cpu, least.cpu), min(used.bytes, least.bytes)}
				}
				*least = used
			}
		}
		if err := os.RemoveAll(home.dir); err != nil {
			return nil, err
		}
	}
	return got, nil
}

// printGrowth prints, for each group, the step whose time grows most and the most that memory grows.
// With -inputs it prints every step.
func (r *run) printGrowth(title string, all []growth, group func(growth) string) {
	if len(all) == 0 {
		return
	}
	var groups [][]growth
	for _, g := range all {
		if i := slices.IndexFunc(groups, func(others []growth) bool { return group(others[0]) == group(g) }); i >= 0 && r.inputs == nil {
			groups[i] = append(groups[i], g)
		} else {
			groups = append(groups, []growth{g})
		}
	}
	byTime := func(a, b growth) int { return cmp.Compare(a.time(), b.time()) }
	byMemory := func(a, b growth) int { return cmp.Compare(a.memory(), b.memory()) }
	rows := [][]string{{"Command", "Input", "Processor time", "Worst growth", "Peak memory", "Worst growth of memory"}}
	for _, steps := range groups {
		g := slices.MaxFunc(steps, byTime)
		rows = append(rows, []string{
			g.brief(), g.input, duration(g.large.cpu), times(g.time()), megabytes(int64(g.large.bytes)), times(slices.MaxFunc(steps, byMemory).memory()),
		})
	}
	printTable(fmt.Sprintf("%s, from a tenth of the size: %d measurements", title, len(all)), rows)
	r.atMost(title+", time", slices.MaxFunc(all, byTime).time(), 12, 0)
	if runtime.GOOS == "linux" {
		r.atMost(title+", memory", slices.MaxFunc(all, byMemory).memory(), 12, 0)
	}
}
