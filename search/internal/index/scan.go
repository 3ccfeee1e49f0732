package index

import (
	"iter"
	"slices"

	"github.com/itemreg/itemreg/search/internal/match"
	"github.com/itemreg/itemreg/search/internal/words"
)

// Scan answers a request with no index, by ranking every text of every item.
func Scan(items iter.Seq[Item], req *Request) Result {
	var (
		hits   []Hit
		texts  []sourceText
		folder words.Folder
	)
	fewest := req.Query.MaxMissing()
	for it := range items {
		if !req.Filter.empty() {
			if g := newGroup(it.Kind(), it.Tags()); !req.Filter.allows(&g) {
				continue
			}
		}
		name := it.Name()
		if len(req.Query.Words) == 0 {
			hits = append(hits, Hit{Item: it, name: name})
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
			h := Hit{it, src.text, src.Lang, name, rank + match.Language(req.Lang, src.Source), len(t.Letters)}
			if best.Item == nil || compareHits(h, best) < 0 {
				best = h
			}
		}
		if best.Item == nil {
			continue
		}
		if missing := best.rank.MissingWords(); missing < fewest {
			fewest, hits = missing, hits[:0]
		}
		hits = append(hits, best)
	}
	slices.SortFunc(hits, compareHits)

	var counts tally
	if req.Count {
		for _, h := range hits {
			g := newGroup(h.Item.Kind(), h.Item.Tags())
			counts.add(&g, 1)
		}
	}
	return Result{req.page(hits, 0), counts.result()}
}
