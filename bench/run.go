package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/itemreg/itemreg"
)

// A run is one invocation of the command.
type run struct {
	quick   bool
	sizes   []int                // numbers of items; with a real table, its own
	real    []itemreg.Definition // the table given with -table, or nil
	dir     string               // scratch space of the current section
	chart   string               // the path of an SVG file to write, or ""
	inputs  *regexp.Regexp       // chooses among the scaled inputs, or is nil
	targets []*target
}

func (r *run) section(s section) (err error) {
	if r.dir, err = os.MkdirTemp("", "itemreg-bench-"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(r.dir) }()
	return s.run(r)
}

func (r *run) path(name string) string { return filepath.Join(r.dir, name) }

// pick returns short in a quick run, and else full.
func pick[T any](r *run, short, full T) T {
	if r.quick {
		return short
	}
	return full
}

// A contender does the same work as the others in its race, and returns how
// many operations that was.
type contender func() int

// race returns each contender's median nanoseconds per operation. They take
// turns, so that a noisy moment of the machine hits all of them, and each turn
// starts from a collected heap.
func race(rounds int, contenders ...contender) []float64 {
	samples := make([][]float64, len(contenders))
	for range rounds {
		for i, c := range contenders {
			runtime.GC()
			start := time.Now()
			n := c()
			samples[i] = append(samples[i], float64(time.Since(start))/float64(n))
		}
	}
	medians := make([]float64, len(contenders))
	for i, s := range samples {
		medians[i] = percentile(s, 50)
	}
	return medians
}

// percentile sorts samples.
func percentile(samples []float64, p float64) float64 {
	slices.Sort(samples)
	return samples[min(len(samples)-1, int(float64(len(samples))*p/100))]
}

// liveHeap returns the bytes in use after a collection.
func liveHeap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC() // pools are emptied by the second
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

// mallocs returns the number of allocations that fn makes. The count includes the
// runtime's own in the background, so it is the least of a few runs.
func mallocs(fn func()) uint64 {
	least := uint64(math.MaxUint64)
	for range 3 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		fn()
		runtime.ReadMemStats(&after)
		least = min(least, after.Mallocs-before.Mallocs)
	}
	return least
}

// must stops the run from inside a timed loop, where a wrong answer or an error
// would make the figure meaningless.
func must(err error) {
	if err != nil {
		panic(fmt.Sprintf("bench: %v", err))
	}
}
