package index

import (
	"cmp"
	"slices"

	"github.com/itemreg/itemreg/search/internal/match"
)

// A search takes up to three passes, and stops when no later one could add to
// the page: all words with no typo, all words with typos, and most words.

// A lead says where one word of the query may match.
type lead struct {
	word    *match.Word
	first   bool     // it is the query's first word
	exact   span     // tails that begin with it
	tiers   *tiers   // the texts of exact, or nil
	inside  []uint32 // texts
	fuzzy   []span   // tails that begin with it or nearly; includes exact
	widened bool     // fuzzy has been filled
}

// A planner is the memory that a run's passes work in.
type planner struct {
	leads        []lead
	spans        []span
	common, next bitset  // texts that the words tried so far have in common
	words        []uint8 // how many words each text may have
	unfinished   []uint8 // how many words only begin one of each description
}

// The rough costs that choose a plan, in nanoseconds. They bear on speed only.
const (
	markCost     = 2
	rankCost     = 100
	oneTypoCost  = 5_000
	twoTyposCost = 60_000
)

// size returns the number of places where the word may match with no typo.
func (l *lead) size() int { return len(l.inside) + int(l.exact.hi-l.exact.lo) }

// widenCost returns what it would cost to add the word's typos to the lead.
func (l *lead) widenCost(typos bool) int {
	switch {
	case !typos || l.word.Typos == 0:
		return 0
	case l.word.Typos == 1:
		return oneTypoCost
	}
	return twoTyposCost
}

func (r *run) widen(l *lead) {
	if l.widened {
		return
	}
	from := len(r.spans)
	if l.word.Typos == 0 {
		r.spans = append(r.spans, l.exact)
	} else {
		r.spans = r.appendWithTypos(r.spans, l.word)
	}
	l.fuzzy, l.widened = r.spans[from:], true
}

// findAllWords finds the best texts that have every word.
func (r *run) findAllWords() {
	r.leads, r.spans = r.leads[:0], r.spans[:0]
	fuzzy := false
	for i := range r.req.Query.Words {
		w := &r.req.Query.Words[i]
		l := lead{word: w, first: i == 0, inside: r.grams.lookup(w)}
		l.exact, l.tiers = r.trie.withPrefix(w.Letters)
		r.leads = append(r.leads, l)
		fuzzy = fuzzy || w.Typos > 0
	}
	if len(r.leads) == 1 {
		r.followExact(&r.leads[0], nil)
	} else {
		common := r.intersect(false)
		r.followExact(&r.leads[0], common)
	}
	if !fuzzy {
		return
	}
	r.trim()
	const best = match.Inexact + match.Typo
	if keyOf(best, 0) >= r.cutoff {
		return
	}
	for id := range r.intersect(true).all {
		if keyOf(best, id) >= r.cutoff {
			break
		}
		r.consider(id, best)
	}
}

// followExact considers the texts in which a word has no typo, or those of them
// that are in only, if that is not nil. The way in which the word lies on a text
// bounds the text's rank, so most are never read.
func (r *run) followExact(l *lead, only bitset) {
	exactFrom, exactCount := r.ofLength(r.req.Query.Len())
	try := func(id uint32, best match.Rank) {
		if id-exactFrom >= exactCount {
			best += match.Inexact
		}
		if keyOf(best, id) < r.cutoff && (only == nil || only.has(id)) {
			r.consider(id, best)
		}
	}
	// inOrder can stop early, because its texts come in the order of their keys.
	inOrder := func(texts []uint32, best match.Rank) {
		for _, id := range texts {
			if id >= exactFrom+exactCount && keyOf(match.Inexact+best+r.bestLanguage, id) >= r.cutoff {
				break
			}
			try(id, best)
		}
	}
	var late match.Rank
	if l.first {
		late = match.Late
	}

	if l.tiers != nil {
		for i, lists := range l.tiers {
			fit := match.Rank(i) * match.Joined
			inOrder(lists[0], fit)
			inOrder(lists[1], fit+late)
		}
	} else {
		for _, t := range r.trie.tails[l.exact.lo:l.exact.hi] {
			try(t.text, t.fit(len(l.word.Letters))+late*match.Rank(min(t.at, 1)))
		}
	}
	if l.word.Completions != nil {
		inOrder(l.inside, match.Completed)
	} else {
		inOrder(l.inside, match.Inside+late)
	}
}

// intersect returns texts that include all those that have every word, and puts
// the cheapest lead first. It leaves out a word when ranking the texts found so
// far is cheaper than looking the word up.
func (r *run) intersect(typos bool) bitset {
	cost := func(l *lead, each int) int64 { return int64(l.widenCost(typos)) + int64(l.size())*int64(each) }
	slices.SortFunc(r.leads, func(a, b lead) int { return cmp.Compare(cost(&a, rankCost), cost(&b, rankCost)) })
	count := 0
	for i := range r.leads {
		l := &r.leads[i]
		if i > 0 && cost(l, markCost) >= int64(count)*rankCost {
			continue
		}
		if typos {
			r.widen(l)
		}
		var within bitset
		if i > 0 {
			within = r.common
		}
		count = r.mark(l, within)
		r.common, r.next = r.next, r.common
	}
	return r.common
}

// mark sets r.next to the lead's texts, or to those of them that are in within,
// if that is not nil. It returns about how many they are.
func (r *run) mark(l *lead, within bitset) (count int) {
	r.next = r.next.reset(len(r.texts))
	next := r.next
	add := func(id uint32) {
		if within == nil || within.has(id) {
			next.add(id)
			count++
		}
	}
	spans := l.fuzzy
	if !l.widened {
		spans = []span{l.exact}
	}
	for _, s := range spans {
		for _, t := range r.trie.tails[s.lo:s.hi] {
			add(t.text)
		}
	}
	for _, id := range l.inside {
		add(id)
	}
	return count
}

// findMostWords follows a findAllWords that found nothing. It finds the best of
// the texts that lack the fewest words, at most maxMissing, and returns how many
// those lack.
func (r *run) findMostWords(maxMissing int) int {
	r.words = zeroed(r.words, len(r.texts))
	r.common = r.common.reset(len(r.texts))
	most := 0
	for i := range r.leads {
		r.widen(&r.leads[i])
		r.mark(&r.leads[i], nil)
		for id := range r.next.all {
			r.words[id]++
			r.common.add(id)
			most = max(most, int(r.words[id]))
		}
	}
	clear(r.ranked)
	r.allowMissing(maxMissing)
	for n := most; n >= len(r.leads)-r.maxMissing; n-- {
		best := match.Rank(max(len(r.leads)-n, 1))*match.Missing + match.Inexact
		for id := range r.common.all {
			if int(r.words[id]) == n {
				r.consider(id, best)
			}
		}
	}
	return r.maxMissing
}
