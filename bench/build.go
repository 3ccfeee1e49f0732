package main

import (
	"fmt"
	"runtime/metrics"
	"time"

	"github.com/itemreg/itemreg/internal/author/project"
)

func init() { register(45, "build", benchBuild) }

// timeAndHeap runs fn, and returns its nanoseconds and the most bytes that the heap held above its start.
func timeAndHeap(fn func()) (ns, bytes float64) {
	start, done, peak := liveHeap(), make(chan struct{}), make(chan uint64)
	go func() {
		sample, most := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}, uint64(0)
		tick := time.NewTicker(2 * time.Millisecond)
		defer tick.Stop()
		for running := true; running; {
			select {
			case <-done:
				running = false
			case <-tick.C:
			}
			metrics.Read(sample)
			most = max(most, sample[0].Value.Uint64())
		}
		peak <- most
	}()
	began := time.Now()
	fn()
	ns = float64(time.Since(began))
	close(done)
	return ns, float64(<-peak) - float64(start)
}

func benchBuild(r *run) error {
	sizes := pick(r, []int{500, 5000}, []int{10000, 100000})
	const first, heap, again = 0, 1, 2
	samples := make([][3][]float64, len(sizes))
	for _, n := range sizes {
		if err := writeFiles(r.path(fmt.Sprint(n)), scaledProject{rows: n, files: 1, extension: ".csv"}.sources()); err != nil {
			return err
		}
	}
	for round := range pick(r, 1, 3) {
		for i, n := range sizes {
			build := func(commits bool) func() {
				return func() {
					_, result, err := project.Build(r.path(fmt.Sprint(n)), r.path(fmt.Sprintf("%d-%d.db", n, round)), project.ReadOptions{}, project.BuildOptions{})
					must(err)
					if got := result.Snapshot.Len(); got != n+n/100 || result.Committed != commits {
						must(fmt.Errorf("the build of %d rows gave %d items; committed: %t", n, got, result.Committed))
					}
				}
			}
			s := &samples[i]
			ns, peak := timeAndHeap(build(true))
			s[first], s[heap] = append(s[first], ns), append(s[heap], peak)
			ns, _ = timeAndHeap(build(false))
			s[again] = append(s[again], ns)
		}
	}
	median := func(size, what int) float64 { return percentile(samples[size][what], 50) }
	rows := [][]string{{"Rows", "First build", "Its peak heap", "Build with nothing changed"}}
	for i, n := range sizes {
		rows = append(rows, []string{grouped(n), duration(median(i, first)), megabytes(int64(median(i, heap))), duration(median(i, again))})
	}
	printTable("Building CSV with a schema, a rule, parents, references and translations", rows)
	work := fmt.Sprintf("build of %s rows against %s, ", grouped(sizes[1]), grouped(sizes[0]))
	r.atMost(work+"time", median(1, first)/median(0, first), 12, 0)
	r.atMost(work+"peak heap", median(1, heap)/median(0, heap), 12, 0)
	return nil
}
