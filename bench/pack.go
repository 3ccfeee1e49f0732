package main

import (
	"fmt"
	"os"
	"time"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/pack"
)

func init() { register(60, "pack", benchPack) }

func packFinder(v *pack.View[item]) finder {
	return finder{
		anyCase: true,
		byHash:  func(hashes []itemreg.StringHash) int64 { return sumFromPack(v, hashes) },
		byName:  func(names []string) int64 { return sumFromPackByName(v, names) },
	}
}

func sumFromPackByName(v *pack.View[item], names []string) (sum int64) {
	for _, name := range names {
		if it, ok := v.Lookup(name); ok {
			sum += int64(it.Price)
		}
	}
	return sum
}

func sumFromPack(v *pack.View[item], hashes []itemreg.StringHash) (sum int64) {
	for _, h := range hashes {
		if it, ok := v.Get(h); ok {
			sum += int64(it.Price)
		}
	}
	return sum
}

// A frozen is one catalogue in each form of file.
type frozen struct {
	catalogue
	db, pack, json string
	packing        time.Duration
}

func (r *run) freeze(c catalogue) (frozen, error) {
	base := r.path(fmt.Sprint(len(c.names)))
	f := frozen{catalogue: c, db: base + ".db", pack: base + ".pack", json: base + ".json"}
	reg, err := c.registry(f.db)
	if err != nil {
		return f, err
	}
	start := time.Now()
	if err := pack.WriteFile(f.pack, reg.Snapshot(), nil); err != nil {
		return f, err
	}
	f.packing = time.Since(start)
	return f, c.writeJSON(f.json)
}

func (f frozen) open() *pack.Pack {
	p, err := pack.Open(f.pack)
	must(err)
	return p
}

func (f frozen) bind() *pack.View[item] {
	v, err := pack.Bind[item](f.open())
	must(err)
	return v
}

func (f frozen) lookups(r *run) []string {
	view := packFinder(f.bind())
	hashes, err := buildHashMap(r, f.catalogue)
	must(err)
	names, err := buildNameMap(r, f.catalogue)
	must(err)
	hits, misses := f.queries(r.requestCount(), true), f.queries(r.requestCount(), false)
	ns := race(pick(r, 1, 9), view.hashContender(hits), hashes.hashContender(hits),
		view.hashContender(misses), hashes.hashContender(misses), view.nameContender(hits), names.nameContender(hits))
	row := []string{grouped(len(f.names))}
	r.atLeast("pack.View.Get against map[uint64]*T, "+row[0]+" items", ns[1]/ns[0], 4.5, 6)
	for i := 0; i < len(ns); i += 2 {
		row = append(row, duration(ns[i]), fmt.Sprintf("%s (%s)", duration(ns[i+1]), times(ns[i+1]/ns[i])))
	}
	return row
}

func (f frozen) loading(r *run) []string {
	n := len(f.names)
	ns := race(pick(r, 1, max(3, min(15, 2000000/n))),
		repeated(n, func() int {
			p := f.open()
			if _, ok := p.Lookup(f.names[0]); !ok {
				return 0
			}
			return p.Len()
		}),
		repeated(n, func() int { return openRegistry(f.db).Snapshot().Len() }),
		repeated(n, func() int { return len(loadJSON(f.json, n)) }),
		repeated(n, func() int { return f.bind().Len() }),
		repeated(n, func() int { return openAndBind(f.db).Len() }))
	r.atLeast("pack.Open and Bind against the registry's, "+grouped(n)+" items", ns[4]/ns[3], 1, 2)
	against := func(i, ours int) string { return fmt.Sprintf("%s (%s)", duration(ns[i]), times(ns[i]/ns[ours])) }
	return []string{grouped(n), duration(ns[0]), against(1, 0), against(2, 0), duration(ns[3]), against(4, 3), duration(float64(f.packing))}
}

func (f frozen) sizes() []string {
	row := []string{grouped(len(f.names))}
	var first float64
	for i, path := range []string{f.pack, f.db, f.json} {
		info, err := os.Stat(path)
		must(err)
		if row = append(row, megabytes(info.Size())); i == 0 {
			first = float64(info.Size())
		} else {
			row[i+1] += " (" + times(float64(info.Size())/first) + ")"
		}
	}
	return row
}

func benchPack(r *run) error {
	lookups := [][]string{{"Items", "Get, hits", "map[uint64]*T", "Get, misses", "map[uint64]*T", "Lookup, any case", "map[string]*T, exact case"}}
	loading := [][]string{{"Items", "pack.Open and one Lookup", "itemreg.Open", "encoding/json", "pack.Open and Bind", "itemreg.Open and Bind", "Writing the pack"}}
	sizes := [][]string{{"Items", "Pack", "Registry", "JSON, without labels"}}
	err := r.eachSize(func(r *run, c catalogue) error {
		f, err := r.freeze(c)
		if err == nil {
			lookups, loading, sizes = append(lookups, f.lookups(r)), append(loading, f.loading(r)), append(sizes, f.sizes())
		}
		return err
	})
	printTable("Lookups in a pack's view", lookups)
	printTable("Opening a pack, from the page cache", loading)
	printTable("Size of a pack", sizes)
	return err
}
