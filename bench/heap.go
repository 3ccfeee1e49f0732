package main

import (
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/itemreg/itemreg"
)

func init() { register(13, "heap", benchHeap) }

// benchHeap shows what holding the items costs the garbage collector.
func benchHeap(r *run) error {
	c := r.catalogue(r.sizes[len(r.sizes)-1])
	// The catalogue stays alive throughout, so its share is taken off.
	collection := func() float64 {
		samples := make([]float64, pick(r, 1, 5))
		for i := range samples {
			start := time.Now()
			runtime.GC()
			samples[i] = float64(time.Since(start))
		}
		return percentile(samples, 50)
	}
	objects := func() int {
		var m runtime.MemStats
		runtime.ReadMemStats(&m)
		return int(m.HeapObjects)
	}
	rows := [][]string{{"Held", "Heap", "Objects", "Added to a collection"}}
	for _, p := range []peer{{name: "Registry", build: buildItems}, {name: "Registry and a View", build: buildView},
		{name: "map[uint64]T", build: buildValueMap}, {name: nameMap, build: buildNameMap}} {
		bytes, count, idle := liveHeap(), objects(), collection()
		f, err := p.build(r, c)
		if err != nil {
			return err
		}
		rows = append(rows, []string{p.name, megabytes(liveHeap() - bytes), grouped(objects() - count), duration(max(0, collection()-idle))})
		runtime.KeepAlive(f)
	}
	runtime.KeepAlive(c)
	printTable("Memory and garbage collection, "+grouped(len(c.names))+" items", rows)
	return nil
}

// weighView binds a view, and compares its heap with that of a map and its values. The text
// in the values counts for neither: the view's lies in the records, and the map's in the catalogue.
func weighView(r *run, c catalogue, reg *itemreg.Registry) (*itemreg.View[item], error) {
	start := liveHeap()
	byHash, values := make(map[uint64]*item, len(c.names)), slices.Clone(c.items)
	for i, name := range c.names {
		byHash[hashKey(name)] = &values[i]
	}
	withMap := liveHeap()
	v, err := itemreg.Bind[item](reg)
	ours, theirs, n := float64(liveHeap()-withMap), float64(withMap-start), float64(len(c.names))
	runtime.KeepAlive(byHash)
	runtime.KeepAlive(c)
	fmt.Printf("\nHeap bytes for each of %s items: %s in a view, %s in a map[uint64]*T\n", grouped(len(c.names)), figure(ours/n), figure(theirs/n))
	r.atMost("Heap of a view against map[uint64]*T, "+grouped(len(c.names))+" items", ours/theirs, 1.3, 1)
	return v, err
}
