// Package hashlab compares the hash algorithms on a list of names: how fast
// each is, which names collide, and how evenly it fills a chained table.
package hashlab

import (
	"cmp"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/itemreg/itemreg/strhash"
)

// A Report is the outcome of Run.
type Report struct {
	Names         int  `json:"names"`   // distinct ones
	Repeats       int  `json:"repeats"` // left out as the same as an earlier name
	CaseSensitive bool `json:"case_sensitive"`
	// Buckets is the size of the table in which chains are counted: the least
	// power of two that is at most half full.
	Buckets int `json:"buckets"`
	// IdealVisits is Result.Visits for a hash that is perfectly random.
	IdealVisits float64  `json:"ideal_visits"`
	Results     []Result `json:"algorithms"`
}

// A Result is how one algorithm did.
type Result struct {
	Algorithm strhash.Algorithm `json:"algorithm"`
	Bits      int               `json:"bits"`
	// FoldedNs and ExactNs are the time for one name with and without folding.
	FoldedNs float64 `json:"folded_ns"`
	ExactNs  float64 `json:"exact_ns"`
	// Pairs counts the pairs of names that share a hash, and ExpectedPairs is
	// what chance would give.
	Pairs         int64       `json:"colliding_pairs"`
	ExpectedPairs float64     `json:"expected_pairs"`
	Collisions    []Collision `json:"collisions"` // by hash
	// Chains[n] is the number of buckets that hold n names.
	Chains []int `json:"chains"`
	// Visits is the mean number of entries that a successful lookup reads.
	Visits float64 `json:"visits"`
}

// A Collision is the names that share a hash, in the order they were given.
type Collision struct {
	Hash  strhash.Hash `json:"hash"`
	Names []string     `json:"names"`
}

// Run tries every algorithm on at least one name. Unless caseSensitive, names
// that fold alike are one name. Only the times differ from run to run.
func Run(names []string, caseSensitive bool) *Report {
	unique := distinct(names, caseSensitive)
	n := len(unique)
	r := &Report{Names: n, Repeats: len(names) - n, CaseSensitive: caseSensitive, Buckets: 2 << bits.Len(uint(n-1))}
	r.IdealVisits = 1 + float64(n-1)/(2*float64(r.Buckets))
	for _, a := range strhash.Algorithms() {
		h := strhash.Hasher{Algorithm: a, CaseSensitive: caseSensitive}
		result := Result{Algorithm: a, Bits: h.Bits(), ExpectedPairs: math.Ldexp(float64(pairs(n)), -h.Bits())}
		sums := make([]strhash.Hash, n)
		for i, name := range unique {
			sums[i] = h.Sum(name)
		}
		result.Collisions, result.Pairs = collisions(unique, sums)
		result.Chains, result.Visits = chains(sums, r.Buckets)
		r.Results = append(r.Results, result)
	}
	measure(r.Results, unique)
	return r
}

func distinct(names []string, caseSensitive bool) []string {
	seen := make(map[string]bool, len(names))
	var unique []string
	for _, name := range names {
		key := name
		if !caseSensitive {
			key = strhash.Fold(name)
		}
		if !seen[key] {
			seen[key] = true
			unique = append(unique, name)
		}
	}
	return unique
}

func pairs(n int) int64 { return int64(n) * int64(n-1) / 2 }

func collisions(names []string, sums []strhash.Hash) (found []Collision, total int64) {
	order := make([]int, len(names))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(sums[i], sums[j]), i-j) })
	found = []Collision{}
	for len(order) > 0 {
		run := 1
		for run < len(order) && sums[order[run]] == sums[order[0]] {
			run++
		}
		if run > 1 {
			c := Collision{Hash: sums[order[0]]}
			for _, i := range order[:run] {
				c.Names = append(c.Names, names[i])
			}
			found, total = append(found, c), total+pairs(run)
		}
		order = order[run:]
	}
	return found, total
}

// chains picks each bucket by the low bits of the hash, with no further mixing.
func chains(sums []strhash.Hash, buckets int) (histogram []int, visits float64) {
	lengths := make([]int, buckets)
	for _, sum := range sums {
		length := &lengths[uint64(sum)&uint64(buckets-1)]
		*length++
		visits += float64(*length)
	}
	histogram = make([]int, slices.Max(lengths)+1)
	for _, length := range lengths {
		histogram[length]++
	}
	return histogram, visits / float64(len(sums))
}

// The workload is long enough that the processor can't learn the order of the
// names' lengths, which would flatter algorithms that branch on them.
const (
	workloadNames = 1 << 15
	rounds        = 7
)

// measure fills in the times. The algorithms take turns and the best round
// counts, so a busy moment on the machine doesn't fall on one of them.
func measure(results []Result, names []string) {
	rng := rand.New(rand.NewPCG(1, 2))
	workload := make([]string, workloadNames)
	for i := range workload {
		// Copies lie in memory in the order they are read, so cache misses don't drown the hashing.
		workload[i] = strings.Clone(names[rng.IntN(len(names))])
	}
	for round := range rounds {
		for i := range results {
			r := &results[i]
			folded := timePerName(strhash.Hasher{Algorithm: r.Algorithm}, workload)
			exact := timePerName(strhash.Hasher{Algorithm: r.Algorithm, CaseSensitive: true}, workload)
			if round == 0 {
				r.FoldedNs, r.ExactNs = folded, exact
			}
			r.FoldedNs, r.ExactNs = min(r.FoldedNs, folded), min(r.ExactNs, exact)
		}
	}
}

// timePerName runs for a few milliseconds, since some systems' clocks are no
// finer than one.
func timePerName(h strhash.Hasher, workload []string) float64 {
	const batch = 1 << 10
	start := time.Now()
	for done := batch; ; done += batch {
		at := done % len(workload)
		for _, name := range workload[at : at+batch] {
			h.Sum(name)
		}
		if elapsed := time.Since(start); elapsed >= 3*time.Millisecond {
			return float64(elapsed.Nanoseconds()) / float64(done)
		}
	}
}
