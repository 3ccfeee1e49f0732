package main

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/itemreg/itemreg"
)

func init() { register(30, "commit", benchCommit) }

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
