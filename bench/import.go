package main

import (
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/export"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
)

func init() { register(40, "import", benchImport) }

var importFormats = []source.Format{source.CSV, source.JSON, source.JSONLines, source.YAML, source.XLSX}

// benchImport times the whole job, from a file to a new registry on disk.
func benchImport(r *run) error {
	few := pick(r, 300, 10000)
	many := 10 * few
	for _, n := range []int{few, many} {
		if err := r.writeSources(n); err != nil {
			return err
		}
	}
	rows := [][]string{{"Format", "File", "Time, " + grouped(few), "Time, " + grouped(many), "Ratio", "Memory, " + grouped(few), "Memory, " + grouped(many), "Ratio"}}
	for _, format := range importFormats {
		small, large := r.importer(few, format), r.importer(many, format)
		took := race(pick(r, 1, 5), small, large)
		low, high := peakHeap(small), peakHeap(large)
		info, err := os.Stat(r.sourcePath(many, format))
		if err != nil {
			return err
		}
		slower, larger := took[1]/took[0], float64(high)/float64(low)
		rows = append(rows, []string{
			string(format), megabytes(info.Size()), duration(took[0]), duration(took[1]), times(slower), megabytes(low), megabytes(high), times(larger),
		})
		r.atMost(fmt.Sprintf("Import of ten times the rows, %s, time", format), slower, 12, 0)
		r.atMost(fmt.Sprintf("Import of ten times the rows, %s, memory", format), larger, 12, 0)
	}
	printTable("Import into a new registry, by rows (memory is the peak of the live heap)", rows)
	return nil
}

func (r *run) sourcePath(n int, format source.Format) string {
	return r.path(fmt.Sprintf("%d.%s", n, format))
}

func (r *run) writeSources(n int) error {
	reg, err := itemreg.New()
	if err == nil {
		err = r.catalogue(n).putAll(reg)
	}
	for i := 0; i < len(importFormats) && err == nil; i++ {
		err = atomicfile.Write(r.sourcePath(n, importFormats[i]), func(w io.Writer) error {
			_, err := export.Write(w, reg.Snapshot(), importFormats[i], export.Options{})
			return err
		})
	}
	return err
}

func (r *run) importer(n int, format source.Format) contender {
	return func() int {
		var set source.Set
		set.Read(source.Options{}, r.sourcePath(n, format))
		db := r.path("import.db")
		reg, err := itemreg.Open(db, &itemreg.Options{CreateOnCommit: true})
		must(err)
		must(reg.Update(func(tx *itemreg.Tx) error {
			_, err := set.Apply(tx, source.ApplyOptions{})
			return err
		}))
		if got := reg.Snapshot().Len(); got != n {
			must(fmt.Errorf("%s gave %d items, not %d", format, got, n))
		}
		must(reg.Close())
		must(os.Remove(db))
		return 1
	}
}

// peakHeap returns the most that work keeps in use at once. It collects often
// and so is slow, because only a collection tells what is in use.
func peakHeap(work contender) int64 {
	defer debug.SetGCPercent(debug.SetGCPercent(10))
	base, done := liveHeap(), make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	peak, sample := base, []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for tick := time.Tick(time.Millisecond); ; {
		select {
		case <-done:
			return peak - base
		case <-tick:
			metrics.Read(sample)
			peak = max(peak, int64(sample[0].Value.Uint64()))
		}
	}
}
