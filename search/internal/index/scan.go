package index

import (
	"iter"
	"slices"

	"github.com/itemreg/itemreg/internal/words"
	"github.com/itemreg/itemreg/search/internal/match"
)

// Scan answers a request with no index, by ranking every text of every item.
func Scan(items iter.Seq[Item], req *Request) Result {
	var (
		hits   []Hit
		texts  []sourceText
		folder words.Folder
		counts tally
	)
	count := func(it Item) {
		if req.Count {
			g := newGroup(it.Kind(), it.Tags())
			counts.add(&g, 1)
		}
	}
	fewest := req.Query.MaxMissing()
	for it := range items {
		if !req.Filter.empty() {
			if g := newGroup(it.Kind(), it.Tags()); !req.Filter.allows(&g) {
				continue
			}
		}
		name := it.Name()
		if len(req.Query.Words) == 0 {
			hits = append(hits, Hit{Item: it.Hash(), name: name})
			count(it)
			continue
		}
		var best Hit
		texts = appendTexts(texts[:0], it)
		for _, src := range texts {
			t := folder.Stored(src.text)
			rank, ok := req.Query.Rank(t, fewest)
			if !ok {
				continue
			}
			h := Hit{it.Hash(), src.text, src.Lang, name, rank + match.Language(req.Lang, src.Source), len(t.Letters)}
			if best.Item == 0 || compareHits(h, best) < 0 {
				best = h
			}
		}
		if best.Item == 0 {
			continue
		}
		if missing := best.rank.MissingWords(); missing < fewest {
			fewest, hits, counts = missing, hits[:0], tally{}
		}
		hits = append(hits, best)
		count(it)
	}
	slices.SortFunc(hits, compareHits)
	return Result{req.page(hits, 0), counts.result()}
}
