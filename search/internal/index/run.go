package index

import (
	"math"
	"slices"
	"sync"

	"github.com/itemreg/itemreg/search/internal/match"
)

// A key is a text's rank above its number, so that keys sort as hits do. When
// items are listed with no query, it is an item's number.
type key = uint64

func keyOf(rank match.Rank, text uint32) key { return key(rank)<<32 | key(text) }

// A run is one search of one segment. It keeps the best texts so far.
type run struct {
	*part
	req        *Request
	keep       int // how many of the best items are wanted
	maxMissing int
	keys       []key
	cutoff     key // no key from here up can be among those wanted

	languages    []match.Rank // of each source
	bestLanguage match.Rank
	verdicts     []verdict // of the filter on each group; empty if there is none
	ranked       bitset    // texts that need no second look
	items        bitset    // empty between uses
	planner
}

type verdict uint8

const (
	unasked verdict = iota
	allowed
	refused
)

var runPool = sync.Pool{New: func() any { return new(run) }}

func startRun(p *part, req *Request) *run {
	r := runPool.Get().(*run)
	r.part, r.req, r.keep = p, req, req.end()
	if req.Count {
		r.keep = math.MaxInt
	}
	r.keys, r.cutoff, r.maxMissing = r.keys[:0], math.MaxUint64, 0
	r.languages = r.languages[:0]
	for _, src := range p.sources {
		r.languages = append(r.languages, match.Language(req.Lang, src))
	}
	if len(r.languages) > 0 {
		r.bestLanguage = slices.Min(r.languages)
	}
	r.verdicts = r.verdicts[:0]
	if !req.Filter.empty() {
		r.verdicts = zeroed(r.verdicts, len(p.groups))
	}
	r.ranked = r.ranked.reset(len(p.texts))
	r.items = r.items.reset(len(p.names))
	return r
}

func (r *run) release() {
	r.part, r.req = nil, nil
	clear(r.leads)
	runPool.Put(r)
}

func (r *run) allows(item uint32) bool {
	if !r.has(item) {
		return false
	}
	if len(r.verdicts) == 0 {
		return true
	}
	g := r.groupOf[item]
	if r.verdicts[g] == unasked {
		r.verdicts[g] = refused
		if r.req.Filter.allows(&r.groups[g]) {
			r.verdicts[g] = allowed
		}
	}
	return r.verdicts[g] == allowed
}

func (r *run) listing() bool { return len(r.req.Query.Words) == 0 }

// list takes the items that pass the filter.
func (r *run) list() {
	for i := 0; i < len(r.names) && len(r.keys) < r.keep; i++ {
		if r.allows(uint32(i)) {
			r.keys = append(r.keys, key(i))
		}
	}
}

// consider ranks a text, unless the best rank it could have is not good enough.
func (r *run) consider(id uint32, best match.Rank) {
	if r.ranked.has(id) {
		return
	}
	t := &r.texts[id]
	language := r.languages[t.source]
	if keyOf(best+language, id) >= r.cutoff || !r.allows(t.item) {
		return
	}
	r.ranked.add(id)
	folded := r.text(id)
	rank, ok := r.req.Query.Rank(&folded, r.maxMissing)
	if !ok {
		return
	}
	if missing := rank.MissingWords(); missing < r.maxMissing {
		r.allowMissing(missing)
	}
	if k := keyOf(rank+language, id); k < r.cutoff {
		r.keys = append(r.keys, k)
		if len(r.keys)/2 > r.keep {
			r.trim()
		}
	}
}

// allowMissing drops the texts that lack more than n words, now and from now on.
func (r *run) allowMissing(n int) {
	r.maxMissing = n
	r.cutoff = min(r.cutoff, keyOf(match.Rank(n+1)*match.Missing, 0))
	r.keys = slices.DeleteFunc(r.keys, func(k key) bool { return k >= r.cutoff })
}

// trim sorts the keys and keeps the best text of each item that is wanted.
func (r *run) trim() {
	if r.listing() {
		return
	}
	slices.Sort(r.keys)
	kept := r.keys[:0]
	for _, k := range r.keys {
		item := r.itemOf(k)
		if r.items.has(item) {
			continue
		}
		r.items.add(item)
		if kept = append(kept, k); len(kept) == r.keep {
			r.cutoff = k + 1
			break
		}
	}
	for _, k := range kept {
		r.items.remove(r.itemOf(k))
	}
	r.keys = kept
}

func (r *run) itemOf(k key) uint32 {
	if r.listing() {
		return uint32(k)
	} else if d := r.description(k); d != nil {
		return d.item
	}
	return r.texts[uint32(k)].item
}

// hits returns the hits from the given one on, as far as the page could reach.
func (r *run) hits(from int) []Hit {
	hits := make([]Hit, min(len(r.keys), r.req.end())-from)
	for i := range hits {
		k, h := r.keys[from+i], &hits[i]
		item := r.itemOf(k)
		h.Item, h.name = r.hashes[item], r.names[item]
		if r.listing() {
			continue
		} else if d := r.description(k); d != nil {
			h.Field, h.Lang = r.prose.fields[d.field], r.prose.langs[d.lang]
			h.rank, h.letters = match.Rank(k>>32), int(d.length)
		} else {
			t := &r.texts[uint32(k)]
			h.Text, h.Lang = r.stored[uint32(k)], r.sources[t.source].Lang
			h.rank, h.letters = match.Rank(k>>32), int(t.length)
		}
	}
	return hits
}

func (r *run) count(t *tally) {
	sizes := make([]int, len(r.groups))
	for _, k := range r.keys {
		sizes[r.groupOf[r.itemOf(k)]]++
	}
	for g, n := range sizes {
		if n > 0 {
			t.add(&r.groups[g], n)
		}
	}
}
