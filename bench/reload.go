package main

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/itemreg/itemreg"
)

func init() { register(70, "reload", benchReload) }

// A livePair is a registry that commits and another, on the same file, that
// serves. They share nothing but the file, as two processes would.
type livePair struct {
	catalogue
	path           string
	writer, server *itemreg.Registry
	view           *itemreg.View[item]
	rng            *rand.Rand
}

func (r *run) livePair(n int) (p *livePair, err error) {
	p = &livePair{catalogue: r.catalogue(n), path: r.path(fmt.Sprint("reload-", n)), rng: rand.New(rand.NewPCG(7, 7))}
	if p.writer, err = p.registry(p.path); err != nil {
		return nil, err
	}
	if p.server, err = itemreg.Open(p.path, &itemreg.Options{ReadOnly: true, Logger: slog.New(slog.DiscardHandler)}); err != nil {
		return nil, err
	}
	p.view, err = itemreg.Bind[item](p.server)
	return p, err
}

// change commits a new value of one item, and returns its index. The price
// stays, so that lookups can be checked against one sum.
func (p *livePair) change() int {
	i := p.rng.IntN(len(p.items))
	p.items[i].Sell++
	must(p.writer.Update(func(tx *itemreg.Tx) error { return tx.Put(p.definition(i)) }))
	return i
}

func (p *livePair) mustShow(i int) {
	if it, ok := p.view.Lookup(p.names[i]); !ok || it.Sell != p.items[i].Sell {
		must(fmt.Errorf("the change to %s is not visible", p.names[i]))
	}
}

func benchReload(r *run) error {
	lookups := [][]string{{"Items", "Contender", "Get, at rest", "Get, during reloads", "Reloads a second"}}
	visible := [][]string{{"Items", "Commit", "Reload on demand", "Watch, every 1 ms", "Watch, every 100 ms", "Replaced file, reload alone"}}
	for _, n := range r.sizes {
		p, err := r.livePair(n)
		if err != nil {
			return err
		}
		lookups = append(lookups, p.lookupsDuringReloads(r)...)
		visible = append(visible, p.commitToVisible(r))
	}
	printTable("Lookups while another registry commits single items without a pause", lookups)
	printTable("From the start of a one-item commit until another registry's view shows it (median, and 99th percentile)", visible)
	return nil
}

func (p *livePair) lookupsDuringReloads(r *run) (rows [][]string) {
	var lock sync.RWMutex
	var swapped atomic.Pointer[map[itemreg.StringHash]*item]
	locked := make(map[itemreg.StringHash]*item, len(p.items))
	for i, it := range p.items {
		locked[itemreg.Hash(p.names[i])] = &it
	}
	swapped.Store(new(maps.Clone(locked)))

	// The peers bear the same commits and reloads, and then take the change over.
	q := p.queries(pick(r, 20_000, 2_000_000), true)
	for _, c := range []struct {
		name  string
		find  func([]itemreg.StringHash) int64
		apply func(itemreg.StringHash, *item)
	}{
		{"View.Get", func(hashes []itemreg.StringHash) int64 { return sumByHash(p.view, hashes) }, func(itemreg.StringHash, *item) {}},
		{"map behind an atomic pointer, copied for each change", func(hashes []itemreg.StringHash) (sum int64) {
			for _, h := range hashes {
				sum += int64((*swapped.Load())[h].Price)
			}
			return sum
		}, func(h itemreg.StringHash, it *item) {
			next := maps.Clone(*swapped.Load())
			next[h] = it
			swapped.Store(&next)
		}},
		{"map under an RWMutex", func(hashes []itemreg.StringHash) (sum int64) {
			for _, h := range hashes {
				lock.RLock()
				it := locked[h]
				lock.RUnlock()
				sum += int64(it.Price)
			}
			return sum
		}, func(h itemreg.StringHash, it *item) {
			lock.Lock()
			defer lock.Unlock()
			locked[h] = it
		}},
	} {
		pass := checked(c.find, q.hashes, q.sum)
		// A turn is long enough to meet many reloads, and the collections they cause.
		turn := func() (n int) {
			for start := time.Now(); time.Since(start) < pick(r, 10*time.Millisecond, 150*time.Millisecond); {
				n += pass()
			}
			return n
		}
		var reloads int
		var spent time.Duration
		ns := race(pick(r, 1, 3), turn, func() int {
			var stop atomic.Bool
			var reloading sync.WaitGroup
			start := time.Now()
			reloading.Go(func() {
				for ; !stop.Load(); reloads++ {
					i := p.change()
					must(p.server.Reload())
					p.mustShow(i)
					c.apply(itemreg.Hash(p.names[i]), new(p.items[i]))
				}
				spent += time.Since(start)
			})
			// The last reload ends under lookups too, so that waiting for it is not timed.
			n, done := turn(), make(chan struct{})
			stop.Store(true)
			go func() {
				reloading.Wait()
				close(done)
			}()
			for {
				select {
				case <-done:
					return n
				default:
					n += pass()
				}
			}
		})
		rows = append(rows, []string{grouped(len(p.items)), c.name, duration(ns[0]), duration(ns[1]), figure(float64(reloads) / spent.Seconds())})
	}
	return rows
}

func (p *livePair) commitToVisible(r *run) []string {
	sample := func(count int, before, wait func()) string {
		var ns []float64
		for range count {
			before()
			start := time.Now()
			i := p.change()
			wait()
			ns = append(ns, float64(time.Since(start)))
			must(p.server.Reload())
			p.mustShow(i)
		}
		return fmt.Sprintf("%s (%s)", duration(percentile(ns, 50)), duration(percentile(ns, 99)))
	}
	watched := func(count int, interval time.Duration) string {
		ctx, cancel := context.WithCancel(context.Background())
		var watching sync.WaitGroup
		defer watching.Wait()
		defer cancel()
		events := p.server.Subscribe(ctx)
		watching.Go(func() { p.server.Watch(ctx, interval) })
		// Commits fall anywhere between two looks.
		return sample(count, func() { time.Sleep(time.Duration(p.rng.Int64N(int64(interval)))) }, func() { <-events })
	}
	nothing, many := func() {}, pick(r, 5, 200)
	row := []string{
		grouped(len(p.items)),
		sample(many, nothing, nothing),
		sample(many, nothing, func() { must(p.server.Reload()) }),
		watched(many, time.Millisecond),
		watched(pick(r, 2, 20), 100*time.Millisecond),
	}

	must(p.server.Snapshot().Strip(p.path + ".release"))
	must(os.Rename(p.path+".release", p.path))
	start := time.Now()
	must(p.server.Reload())
	return append(row, duration(float64(time.Since(start))))
}
