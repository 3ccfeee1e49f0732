package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/index"
)

func init() {
	register(30, "commit", benchCommit)
	register(31, "commit-indexed", benchIndexedCommit)
}

// A committer changes single items of a registry that has a view bound.
type committer struct {
	catalogue
	reg *itemreg.Registry
	rng *rand.Rand
}

func (r *run) committer(n int) (*committer, error) {
	c := &committer{catalogue: r.catalogue(n), rng: rand.New(rand.NewPCG(4, 4))}
	var err error
	if c.reg, err = r.freshRegistry(c.catalogue, "commit"); err == nil {
		_, err = itemreg.Bind[item](c.reg)
	}
	return c, err
}

// commitOne returns the nanoseconds that it took.
func (c *committer) commitOne() float64 {
	i := c.rng.IntN(len(c.items))
	c.items[i].Price++
	def, start := c.definition(i), time.Now()
	must(c.reg.Update(func(tx *itemreg.Tx) error { return tx.Put(def) }))
	return float64(time.Since(start))
}

func benchCommit(r *run) error {
	n := pick(r, 5000, 1000000)
	small, err := r.committer(1000)
	if err != nil {
		return err
	}
	large, err := r.committer(n)
	if err != nil {
		return err
	}
	rows := [][]string{{"Median of synced commits", "1,000 items", grouped(n) + " items", "Ratio"}}
	// Changing a few items in a hundred frees pages, but too few for compaction.
	for _, state := range []struct {
		name  string
		every int
	}{{"fresh", 0}, {"after changing every item", 1}, {"after changing one item in 100", 100}} {
		if state.every > 0 {
			for i := 0; i < n; i += state.every {
				large.items[i].Sell++
			}
			if err := large.putAll(large.reg); err != nil {
				return err
			}
		}
		var ofSmall, ofLarge []float64
		for range pick(r, 5, 300) {
			ofSmall, ofLarge = append(ofSmall, small.commitOne()), append(ofLarge, large.commitOne())
		}
		a, b := percentile(ofSmall, 50), percentile(ofLarge, 50)
		rows = append(rows, []string{state.name, duration(a), duration(b), times(b / a)})
		r.atMost(fmt.Sprintf("One-item commit at %s items against 1,000, %s", grouped(n), state.name), b/a, 3, 1.5)
	}
	printTable("One-item commit", rows)
	return nil
}

// indexedCommitter returns a function that commits one offer with a new key in each
// of three indexes, and returns the nanoseconds that it took. The groups are
// the four rarities, so each has a quarter of the items.
func (r *run) indexedCommitter(n int) (func() float64, error) {
	m, rng := r.catalogue(n).market(), rand.New(rand.NewPCG(4, 4))
	reg, v, err := m.bind(r, "commit")
	if err != nil {
		return nil, err
	}
	byKey, err := index.Unique(v, (*offer).key)
	must(err)
	byRarity, err := index.Group(v, func(o *offer) []string { return []string{o.Rarity} })
	must(err)
	byScore, err := index.Sorted(v, (*offer).score)
	must(err)
	return func() float64 {
		i := rng.IntN(n)
		o := &m.offers[i]
		o.Level = (o.Level + levelsPerBase) % (25 * levelsPerBase)
		o.Rarity = rarities[(slices.Index(rarities, o.Rarity)+1)%len(rarities)]
		o.Score = rng.Int32N(int32(n))
		members := byRarity.Count(o.Rarity)
		def, start := m.definition(i), time.Now()
		must(reg.Update(func(tx *itemreg.Tx) error { return tx.Put(def) }))
		took := time.Since(start)
		same := func(found *offer) bool { return found != nil && *found == *o }
		if found, _ := byKey.Get(offerKey{o.Base, o.Level}); !same(found) || byRarity.Count(o.Rarity) != members+1 ||
			!slices.ContainsFunc(slices.Collect(byScore.Range(o.Score, o.Score)), same) {
			must(fmt.Errorf("the indexes did not follow %s", def.Name))
		}
		return float64(took)
	}, nil
}

func benchIndexedCommit(r *run) error {
	n := pick(r, 5000, 1000000)
	small, err := r.indexedCommitter(1000)
	if err != nil {
		return err
	}
	large, err := r.indexedCommitter(n)
	if err != nil {
		return err
	}
	var ofSmall, ofLarge []float64
	for range pick(r, 5, 1000) {
		ofSmall, ofLarge = append(ofSmall, small()), append(ofLarge, large())
	}
	a, b := percentile(ofSmall, 50), percentile(ofLarge, 50)
	r.atMost(fmt.Sprintf("One-item commit at %s items against 1,000, three indexes bound", grouped(n)), b/a, 3, 1.5)
	printTable("One-item commit that changes three indexes", [][]string{
		{"", "1,000 items", grouped(n) + " items", "Ratio"},
		{"Median of synced commits", duration(a), duration(b), times(b / a)},
	})
	return nil
}
