package main

import (
	"fmt"
	"runtime"
	"strings"
	"sync"

	"github.com/itemreg/itemreg"
)

func init() {
	register(10, "lookup", func(r *run) error { return r.eachSize(benchLookup) })
	register(11, "peers", func(r *run) error { return r.eachSize(benchPeers) })
}

func (r *run) eachSize(fn func(*run, catalogue) error) error {
	for _, n := range r.sizes {
		if err := fn(r, r.catalogue(n)); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) freshRegistry(c catalogue, use string) (*itemreg.Registry, error) {
	return c.registry(r.path(fmt.Sprintf("%s-%d.db", use, len(c.names))))
}

func viewFinder(v *itemreg.View[item]) finder {
	return finder{
		anyCase: true,
		byHash:  func(hashes []itemreg.StringHash) int64 { return sumByHash(v, hashes) },
		byName:  func(names []string) int64 { return sumByName(v, names) },
	}
}

// The loops are functions of their own because the compiler inlines nothing into a closure that it has copied.
func sumByName(v *itemreg.View[item], names []string) (sum int64) {
	for _, name := range names {
		if it, ok := v.Lookup(name); ok {
			sum += int64(it.Price)
		}
	}
	return sum
}

func sumByHash(v *itemreg.View[item], hashes []itemreg.StringHash) (sum int64) {
	for _, h := range hashes {
		if it, ok := v.Get(h); ok {
			sum += int64(it.Price)
		}
	}
	return sum
}

func buildView(r *run, c catalogue) (finder, error) {
	reg, err := r.freshRegistry(c, "view")
	if err != nil {
		return finder{}, err
	}
	v, err := itemreg.Bind[item](reg)
	return viewFinder(v), err
}

func buildItems(r *run, c catalogue) (finder, error) {
	reg, err := r.freshRegistry(c, "items")
	return finder{byHash: func(hashes []itemreg.StringHash) (sum int64) {
		for _, h := range hashes {
			if it, ok := reg.Get(h); ok {
				price, _ := it.Int("price")
				sum += price
			}
		}
		return sum
	}}, err
}

// checked makes a contender that stops the run if it finds the wrong items.
func checked[K any](find func([]K) int64, keys []K, want int64) contender {
	return func() int {
		if got := find(keys); got != want {
			must(fmt.Errorf("the prices found add up to %d, not %d", got, want))
		}
		return len(keys)
	}
}

func (f finder) hashContender(q queries) contender { return checked(f.byHash, q.hashes, q.sum) }

func (f finder) nameContender(q queries) contender {
	if f.anyCase {
		return checked(f.byName, q.anyCase, q.sum)
	}
	return checked(f.byName, q.exact, q.sum)
}

// onAllThreads runs a contender once on each thread at the same time.
func onAllThreads(c contender) contender {
	return func() (total int) {
		counts := make([]int, runtime.GOMAXPROCS(0))
		var wg sync.WaitGroup
		for i := range counts {
			wg.Go(func() { counts[i] = c() })
		}
		wg.Wait()
		for _, n := range counts {
			total += n
		}
		return total
	}
}

// requestCount is far more than a branch predictor can learn.
func (r *run) requestCount() int { return pick(r, 1<<13, 1<<20) }

// benchLookup races a view against the maps that the targets name.
func benchLookup(r *run, c catalogue) error {
	reg, err := r.freshRegistry(c, "view")
	if err != nil {
		return err
	}
	v, err := weighView(r, c, reg)
	if err != nil {
		return err
	}
	finders := [4]finder{viewFinder(v)}
	for i, build := range []func(*run, catalogue) (finder, error){buildHashMap, buildNameMap, buildLowerMap} {
		if finders[1+i], err = build(r, c); err != nil {
			return err
		}
	}
	view, size := finders[0], grouped(len(c.names))
	rows := [][]string{{"Requests", "View.Get", hashMap, "View.Lookup, any case", nameMap, lowerMap}}
	for _, kind := range []string{"hits", "misses", "hits, all threads"} {
		q := c.queries(r.requestCount(), kind != "misses")
		all := []contender{view.hashContender(q), finders[1].hashContender(q), view.nameContender(q), finders[2].nameContender(q), finders[3].nameContender(q)}
		if kind == "hits" {
			fmt.Printf("\nAllocations in %s reads through a view of %s items: %d\n", grouped(2*len(q.hashes)), size, mallocs(func() { all[0](); all[2]() }))
		} else if kind != "misses" {
			for i := range all {
				all[i] = onAllThreads(all[i])
			}
		}
		ns := race(pick(r, 1, 7), all...)
		against := func(peer, ours int) string {
			return fmt.Sprintf("%s (%s)", duration(ns[peer]), times(ns[peer]/ns[ours]))
		}
		rows = append(rows, []string{kind, duration(ns[0]), against(1, 0), duration(ns[2]), against(3, 2), against(4, 2)})
		switch kind {
		case "hits":
			r.atLeast("View.Get against map[uint64]*T, "+size+" items", ns[1]/ns[0], 3, 4.5)
			r.atLeast("View.Lookup against map[string]*T, "+size+" items", ns[3]/ns[2], 1.4, 2)
			r.atLeast("View.Lookup against the map with ToLower, "+size+" items", ns[4]/ns[2], 2.5, 6)
		case "misses":
			r.atLeast("View.Lookup of names that miss against map[string]*T, "+size+" items", ns[3]/ns[2], 1, 1.5)
		}
	}
	printTable("Lookups in "+size+" items", rows)
	return nil
}

var peers = []peer{
	{"itemreg View", buildView, false},
	{"itemreg Item.Int, no view", buildItems, false},
	{hashMap, buildHashMap, false},
	{"map[uint64]T", buildValueMap, false},
	{nameMap, buildNameMap, false},
	{lowerMap, buildLowerMap, false},
	{"map[uint64]*T, RWMutex", buildLockedMap, false},
	{"sync.Map", buildSyncMap, false},
	{"xsync.Map", buildXsync, false},
	{"cockroachdb/swiss, identity hash", buildSwiss, false},
	{"go-memdb", buildMemdb, false},
	{"buntdb", buildBuntdb, false},
	{"bbolt with msgpack", buildBbolt, true},
	{"SQLite, in memory", buildSQLite, true},
}

// benchPeers races each peer against the view, one at a time.
func benchPeers(r *run, c catalogue) error {
	count := r.requestCount() / 2
	many, few := [2]queries{c.queries(count, true), c.queries(count, false)}, [2]queries{c.queries(count/16, true), c.queries(count/16, false)}
	rows := [][]string{{"Time, and times the view's", "Hash hit", "Hash miss", "Name hit", "Name miss", "Heap bytes per item"}}
	var view finder
	var bars []bar
	// The machine's speed drifts, so a bar is its ratio times the view's first time.
	first := map[bool]float64{}
	cell := func(name string, miss int, theirs, ours contender) string {
		ns := race(pick(r, 1, 9), theirs, ours)
		if miss == 0 {
			byName, ratio := strings.HasSuffix(name, "by name"), ns[0]/ns[1]
			if first[byName] == 0 {
				first[byName], ratio = ns[0], 1 // the view itself
			}
			bars = append(bars, bar{name, ratio * first[byName], strings.HasPrefix(name, "itemreg")})
		}
		return fmt.Sprintf("%s (%s)", duration(ns[0]), times(ns[0]/ns[1]))
	}
	for i, p := range peers {
		before := liveHeap()
		f, err := p.build(r, c)
		if err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
		row := []string{p.name, "", "", "", "", grouped(int(liveHeap()-before) / len(c.names))}
		if i == 0 {
			view = f
		}
		if p.outsideHeap {
			row[5] = "outside the heap"
		}
		for miss, q := range many {
			theirs := q
			if f.slow {
				theirs = few[miss]
			}
			if f.byHash != nil {
				row[1+miss] = cell(p.name, miss, f.hashContender(theirs), view.hashContender(q))
			}
			if f.byName != nil {
				row[3+miss] = cell(p.name+", by name", miss, f.nameContender(theirs), view.nameContender(q))
			}
		}
		if rows = append(rows, row); f.close != nil {
			must(f.close())
		}
	}
	before := liveHeap()
	dense := c.values()
	limit := []string{"dense slice by index (the limit)", "", "", "", "", grouped(int(liveHeap()-before) / len(c.names))}
	for miss, q := range many {
		limit[1+miss] = cell(limit[0], miss, checked(func(indexes []int32) (sum int64) {
			for _, i := range indexes {
				if uint(i) < uint(len(dense)) {
					sum += int64(dense[i].Price)
				}
			}
			return sum
		}, q.indexes, q.sum), view.hashContender(q))
	}
	printTable("All peers, "+grouped(len(c.names))+" items", append(rows, limit))
	if r.chart == "" || len(c.names) != r.sizes[len(r.sizes)/2] {
		return nil
	}
	return writeChart(r.chart, "One lookup among "+grouped(len(c.names))+" items, by hash unless it says by name; less is better", bars)
}
