// Command bench measures itemreg beside its peers and prints the ratios as
// Markdown tables. It is a module of its own, so that the peers stay out of
// users' builds.
//
//	go run -C bench .
//	go run -C bench . -only lookup,open -sizes 25760
//	go run -C bench . -only commands -inputs 'columns of YAML'
//	go run -C bench . -table '/data/item_db_*.yml' -at Body -key AegisName -label Name
package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
)

// A section is one group of measurements.
type section struct {
	order int
	name  string
	run   func(*run) error
}

// sections is filled before main starts, by one file each.
var sections []section

func register(order int, name string, fn func(*run) error) {
	sections = append(sections, section{order, name, fn})
}

func main() {
	if err := measure(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func measure() error {
	slices.SortFunc(sections, func(a, b section) int { return cmp.Compare(a.order, b.order) })
	var names []string
	for _, s := range sections {
		names = append(names, s.name)
	}
	r := &run{sizes: []int{1000, 25760, 1000000}}
	var table tableFlags
	only := flag.String("only", strings.Join(names, ","), "the sections to run")
	sizes := flag.String("sizes", "", "numbers of items (default 1000,25760,1000000)")
	runs := flag.Int("runs", 1, "how often to run the sections; the table of targets gives the median")
	profile := flag.String("cpuprofile", "", "write a CPU profile to this file")
	flag.BoolVar(&r.quick, "quick", false, "a short run on small data, to see that everything works")
	flag.StringVar(&r.chart, "chart", "", "with the peers section: draw the hits at the middle size in this SVG file")
	flag.Func("inputs", "with commands and shapes: run only the inputs whose names match this regular expression, and show every command", func(text string) (err error) {
		r.inputs, err = regexp.Compile(text)
		return err
	})
	table.define()
	flag.Parse()

	if r.quick {
		r.sizes = []int{1000}
	}
	if *sizes != "" {
		r.sizes = nil
		for text := range strings.SplitSeq(*sizes, ",") {
			n, err := strconv.Atoi(text)
			if err != nil || n < 1 {
				return fmt.Errorf("-sizes: %q is not a number of items", text)
			}
			r.sizes = append(r.sizes, n)
		}
	}
	chosen := strings.Split(*only, ",")
	for _, name := range chosen {
		if !slices.Contains(names, name) {
			return fmt.Errorf("-only: there is no section %q; choose from %s", name, strings.Join(names, ","))
		}
	}
	var err error
	if r.real, err = table.load(); err != nil {
		return err
	} else if r.real != nil {
		r.sizes = []int{len(r.real)}
	}
	if *profile != "" {
		f, err := os.Create(*profile)
		if err != nil {
			return err
		}
		if err := pprof.StartCPUProfile(f); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	fmt.Printf("%s, %s/%s, %d threads\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0))
	for range *runs {
		for _, s := range sections {
			if slices.Contains(chosen, s.name) {
				if err := r.section(s); err != nil {
					return fmt.Errorf("%s: %w", s.name, err)
				}
			}
		}
	}
	r.printTargets()
	return nil
}
