package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/diag/typo"
	"github.com/itemreg/itemreg/search"
)

func init() { register(50, "search", benchSearch) }

func benchSearch(r *run) error {
	sizes := pick(r, []int{1000}, []int{20000, 200000})
	if r.real != nil || flag.Lookup("sizes").Value.String() != "" {
		sizes = r.sizes
	}
	upkeep := [][]string{{"Items", "Build", "Memory", "First search after a one-item commit", "The slowest of those", "Keystroke with counts, median", "99th percentile"}}
	for _, n := range sizes {
		row, err := r.searchAmong(r.catalogue(n))
		if err != nil {
			return err
		}
		upkeep = append(upkeep, row)
	}
	printTable("The search index", upkeep)
	return nil
}

// searchAmong races the searchers, and returns the index's row of upkeep figures.
// The peers search the labels; the index searches the names too.
func (r *run) searchAmong(c catalogue) ([]string, error) {
	n := len(c.names)
	defs := make([]itemreg.Definition, n)
	for i, name := range c.names {
		if c.labels[i] == "" {
			c.labels[i] = name
		}
		defs[i] = itemreg.Definition{Name: name, Labels: map[string]string{"en": c.labels[i]}}
	}
	reg, err := itemreg.New(defs...)
	if err != nil {
		return nil, err
	}
	heap, start := liveHeap(), time.Now()
	ix := search.Follow(reg)
	build := time.Since(start)
	memory := liveHeap() - heap
	runtime.KeepAlive(defs)

	indexed := func(text string) []string {
		hits := ix.Search(search.Query{Text: text, Limit: searchLimit})
		labels := make([]string, len(hits))
		for i, hit := range hits {
			labels[i] = hit.Item.Label("en")
		}
		return labels
	}
	// The peers' time grows with n, so a larger run types fewer labels.
	typed := typedLabels(c.labels, pick(r, 6, min(max(1_200_000/n, 20), 200)))
	r.raceSearchers(n, typed, []string{"itemreg", "two-row Levenshtein", "sahilm/fuzzy"},
		indexed, levenshteinSearcher(c.labels), sahilmSearcher(c.labels))

	counting := replay(typed, func(text string) []string {
		ix.Page(search.Query{Text: text, Limit: searchLimit})
		return nil
	})[0]
	var catchUps []float64
	for i := range pick(r, 10, 500) {
		def := defs[i%n]
		label := fmt.Sprint("Quux Relabelled ", i)
		def.Labels = map[string]string{"en": label}
		if err := reg.Update(func(tx *itemreg.Tx) error { return tx.Put(def) }); err != nil {
			return nil, err
		}
		start := time.Now()
		hits := indexed(label)
		catchUps = append(catchUps, float64(time.Since(start)))
		if len(hits) == 0 || hits[0] != label {
			return nil, fmt.Errorf("after a commit, %q finds %q", label, hits)
		}
	}
	return []string{
		grouped(n), duration(float64(build)), megabytes(memory),
		duration(percentile(catchUps, 50)), duration(percentile(catchUps, 100)),
		duration(percentile(counting.all, 50)), duration(percentile(counting.all, 99)),
	}, nil
}

func (r *run) raceSearchers(n int, typed []typedLabel, names []string, searchers ...searcher) {
	timings := replay(typed, searchers...)
	rows := [][]string{{"Searcher", "Median", "99th percentile", "First key", "Second key", "Own label first", "With a typo, in the top five"}}
	for i, t := range timings {
		first, topFive := hitRates(typed, searchers[i])
		rows = append(rows, []string{
			names[i], duration(percentile(t.all, 50)), duration(percentile(t.all, 99)),
			duration(percentile(t.byKey[0], 50)), duration(percentile(t.byKey[1], 50)), first, topFive,
		})
	}
	printTable(fmt.Sprintf("Search among %s items: %s keystrokes of %d labels, half of them with a typo",
		grouped(n), grouped(len(timings[0].all)), len(typed)), rows)
	ratio := func(p float64) float64 { return percentile(timings[1].all, p) / percentile(timings[0].all, p) }
	r.atLeast(fmt.Sprintf("Search, median keystroke, %s items, against Levenshtein", grouped(n)), ratio(50), 30, 100)
	r.atLeast(fmt.Sprintf("Search, 99th percentile, %s items, against Levenshtein", grouped(n)), ratio(99), 5, 0)
}

// A typedLabel is a label, and the same with one typo in a word of four letters
// or more.
type typedLabel struct{ label, mistyped string }

func typedLabels(labels []string, count int) []typedLabel {
	rng := rand.New(rand.NewPCG(5, uint64(len(labels))))
	letters := []rune("abcdefghijklmnopqrstuvwxyz")
	typed := make([]typedLabel, count)
	for i := range typed {
		label := labels[rng.IntN(len(labels))]
		typed[i] = typedLabel{label, typo.Add(rng, label, letters)}
	}
	return typed
}

// keyTimes are the nanoseconds of a searcher's keystrokes.
type keyTimes struct {
	all   []float64
	byKey [2][]float64 // the first and second of each label
}

// replay types each label from its first letter, every other one with its typo.
// The searchers take turns by label, and no query is run twice to warm it up.
func replay(typed []typedLabel, searchers ...searcher) []keyTimes {
	timings := make([]keyTimes, len(searchers))
	for n, t := range typed {
		text := []rune([]string{t.label, t.mistyped}[n%2])
		for i, find := range searchers {
			for key := range max(len(text), len(keyTimes{}.byKey)) {
				sofar, start := string(text[:min(key+1, len(text))]), time.Now()
				find(sofar)
				ns := float64(time.Since(start))
				timings[i].all = append(timings[i].all, ns)
				if key < len(timings[i].byKey) {
					timings[i].byKey[key] = append(timings[i].byKey[key], ns)
				}
			}
		}
	}
	return timings
}

func hitRates(typed []typedLabel, find searcher) (first, topFive string) {
	rate := func(limit int, text func(typedLabel) string) string {
		found := 0
		for _, t := range typed {
			if hits := find(text(t)); slices.Contains(hits[:min(len(hits), limit)], t.label) {
				found++
			}
		}
		return fmt.Sprintf("%d of %d", found, len(typed))
	}
	var wg sync.WaitGroup
	wg.Go(func() { first = rate(1, func(t typedLabel) string { return t.label }) })
	topFive = rate(5, func(t typedLabel) string { return t.mistyped })
	wg.Wait()
	return first, topFive
}
