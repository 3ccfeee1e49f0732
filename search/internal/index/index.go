// Package index finds the texts that are worth ranking.
//
// An Index is a list of segments, each built once from some items, with a set
// of those that have since been removed:
//
//	segment 0   200,000 items   removed: sabre
//	segment 1   sabre, apple
//
// A segment has two ways in. Its trie holds every text from the start of each
// word on, which finds whole words, prefixes and words run together, with typos
// or without. Its grams find the inside of a word. Both may offer too much but
// never too little, and package match has the last word, so that Search returns
// just what Scan does. Descriptions have an index of their own: see [prose].
package index

import (
	"cmp"
	"math"
	"slices"

	"github.com/itemreg/itemreg/search/internal/match"
	"github.com/itemreg/itemreg/strhash"
)

// An Index is immutable and safe for concurrent use.
type Index struct{ parts []part }

// A part is a segment as one Index sees it.
type part struct {
	*segment
	removed bitset // of items; nil if none is
	live    int
}

func (p *part) has(item uint32) bool { return p.removed == nil || !p.removed.has(item) }

// New indexes items, whose names must differ. It takes over the slice.
func New(items []Item) *Index {
	return &Index{parts: []part{{segment: newSegment(items), live: len(items)}}}
}

const (
	// smallMerge is how many items Update will index again to keep the segments
	// few, however small the change.
	smallMerge = 1024
	// maxParts is the number of segments past which a new index pays.
	maxParts = 16
)

// Update returns an index without the items named in remove and with those in
// add. It costs in proportion to the change. kept gives any of the other items.
func (ix *Index) Update(remove []string, add []Item, kept func(strhash.Hash) Item) *Index {
	var parts []part
	for _, p := range ix.parts {
		if p = p.without(remove); p.live > 0 {
			parts = append(parts, p)
		}
	}
	add = slices.Clone(add)
	for budget := max(smallMerge, 3*len(add)); len(parts) > 0; parts = parts[:len(parts)-1] {
		last := parts[len(parts)-1]
		if last.live > 2*len(add) || last.live+len(add) > budget {
			break
		}
		for i, h := range last.hashes {
			if last.has(uint32(i)) {
				add = append(add, kept(h))
			}
		}
	}
	if len(add) > 0 {
		parts = append(parts, part{segment: newSegment(add), live: len(add)})
	}
	return &Index{parts: parts}
}

func (p part) without(names []string) part {
	shared := true
	for _, name := range names {
		i, ok := slices.BinarySearchFunc(p.names, name, compareNames)
		if !ok || !p.has(uint32(i)) {
			continue
		}
		if shared {
			own := bitset(nil).reset(len(p.names))
			copy(own, p.removed)
			p.removed, shared = own, false
		}
		p.removed.add(uint32(i))
		p.live--
	}
	return p
}

// Worn reports whether updates have left so many segments or removed items that
// it is time to build a new index.
func (ix *Index) Worn() bool {
	live, removed := 0, 0
	for _, p := range ix.parts {
		live += p.live
		removed += len(p.names) - p.live
	}
	return len(ix.parts) > maxParts || removed > max(live, smallMerge)
}

// A Request is a query with its filter and the part of the result that is wanted.
type Request struct {
	Query  *match.Query // with no words, it matches every item
	Lang   string
	Filter Filter
	Offset int
	Limit  int  // zero or less is no limit
	Count  bool // fill Result.Counts
}

// end returns how many of the best hits reach to the end of the page.
func (r *Request) end() int {
	offset := max(r.Offset, 0)
	if r.Limit <= 0 || r.Limit > math.MaxInt-offset {
		return math.MaxInt
	}
	return offset + r.Limit
}

// A Hit is an item and the text of it that matched best.
type Hit struct {
	Item  strhash.Hash
	Text  string // "" if it is a description, which the index does not keep
	Lang  string
	Field string // of a description

	name    string
	rank    match.Rank
	letters int
}

// Partial reports whether the text lacks a word of the query.
func (h *Hit) Partial() bool { return h.Field == "" && h.rank.MissingWords() > 0 }

func compareHits(a, b Hit) int {
	if c := cmp.Or(cmp.Compare(a.rank, b.rank), a.letters-b.letters); c != 0 {
		return c
	}
	return compareNames(a.name, b.name)
}

// A Result is a page of hits, best first, and counts over all pages.
type Result struct {
	Hits   []Hit
	Counts Counts
}

// page cuts the wanted part out of sorted hits, from which skipped of those
// before it are gone already.
func (r *Request) page(hits []Hit, skipped int) []Hit {
	return hits[min(max(r.Offset, 0)-skipped, len(hits)):min(r.end()-skipped, len(hits))]
}

// Search answers a request.
func (ix *Index) Search(req *Request) Result {
	runs := make([]*run, len(ix.parts))
	found := false
	for i := range runs {
		r := startRun(&ix.parts[i], req)
		defer r.release()
		if len(req.Query.Words) == 0 {
			r.list()
		} else {
			r.findAllWords()
		}
		runs[i], found = r, found || len(r.keys) > 0
	}
	if !found && req.Query.MaxMissing() > 0 {
		fewest := req.Query.MaxMissing()
		for _, r := range runs {
			fewest = r.findMostWords(fewest)
		}
		for _, r := range runs {
			r.allowMissing(fewest)
		}
	}
	for _, r := range runs {
		if r.prose != nil && !r.listing() {
			r.findDescriptions()
		}
	}
	return collect(runs, req)
}

// collect puts the page together from each segment's best.
func collect(runs []*run, req *Request) Result {
	var counts tally
	others := 0
	for i, r := range runs {
		r.trim()
		if req.Count {
			r.count(&counts)
		}
		if i > 0 {
			others += len(r.keys)
		}
	}
	// So many of the first segment's hits lie before the page even if all the
	// others' do. Leaving them out makes a far page as quick as a near one.
	var hits []Hit
	skipped := 0
	if len(runs) > 0 {
		skipped = min(max(req.Offset, others)-others, len(runs[0].keys))
		hits = runs[0].hits(skipped)
		for _, r := range runs[1:] {
			hits = merge(hits, r.hits(0))
		}
	}
	return Result{req.page(hits, skipped), counts.result()}
}

// merge joins two sorted lists. It is quickest when b is the shorter.
func merge(a, b []Hit) []Hit {
	if len(a) == 0 {
		return b
	}
	if len(b) == 0 {
		return a
	}
	all := make([]Hit, 0, len(a)+len(b))
	for _, h := range b {
		n, _ := slices.BinarySearchFunc(a, h, compareHits)
		all, a = append(append(all, a[:n]...), h), a[n:]
	}
	return append(all, a...)
}
