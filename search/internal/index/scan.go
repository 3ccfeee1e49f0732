package index

import (
	"iter"
	"slices"

	"github.com/itemreg/itemreg/internal/words"
	"github.com/itemreg/itemreg/search/internal/match"
	"github.com/itemreg/itemreg/strhash"
)

// Scan answers a request with no index, by ranking every text of every item.
func Scan(items iter.Seq[Item], req *Request) Result {
	var (
		hits      []Hit
		described []Described
		texts     []sourceText
		folder    words.Folder
		counts    tally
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
		if d, ok := it.(Described); ok {
			described = append(described, d)
		}
		var best Hit
		texts = appendTexts(texts[:0], it)
		for _, src := range texts {
			t := folder.Stored(src.text)
			rank, ok := req.Query.Rank(t, fewest)
			if !ok {
				continue
			}
			h := Hit{it.Hash(), src.text, src.Lang, "", name, rank + match.Language(req.Lang, src.Source), len(t.Letters)}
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
	if described != nil && len(req.Query.Terms()) > 0 {
		named := make(map[strhash.Hash]bool, len(hits))
		for _, h := range hits {
			named[h.Item] = true
		}
		var splitter match.Splitter
		for _, it := range described {
			if named[it.Hash()] {
				continue
			} else if best := bestDescription(it, req, &splitter); best.Item != 0 {
				hits = append(hits, best)
				count(it)
			}
		}
	}
	slices.SortFunc(hits, compareHits)
	return Result{req.page(hits, 0), counts.result()}
}

func bestDescription(it Described, req *Request, splitter *match.Splitter) (best Hit) {
	for _, d := range it.Descriptions() {
		rank, ok := req.Query.RankDescription(splitter, d.Text)
		if !ok {
			continue
		}
		h := Hit{it.Hash(), "", d.Lang, d.Field, it.Name(), rank + match.Language(req.Lang, match.Source{Role: match.Label, Lang: d.Lang}), len(d.Text)}
		if best.Item == 0 || compareHits(h, best) < 0 {
			best = h
		}
	}
	return best
}
