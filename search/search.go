// Package search finds items by name, label, description, tag and kind, quickly
// enough to run on every keystroke.
//
// A query's words may come in any order, be run together, be unfinished or have
// typos. Case, accents and character width make no difference, and Chinese,
// Japanese and Korean match by substring. Each item is judged by the best of its
// texts: its name, its old names and its label in each language. The hits are the
// items that have the most words of the query, and at least half of them, ordered
// by these rules in turn:
//
//	exact     the text is the query
//	typos     fewer first
//	fit       a whole word, then a prefix, then the inside of a word
//	order     words in the order typed, close together, at the start
//	language  the query's, then its parent, then English, then the name
//	length    shorter first
//	name      alphabetical
//
// After those come the items with a description, a field of the type text, that
// has every word of the query or one that begins with it. No typo is forgiven there.
//
// Use [New] for one snapshot, [Follow] for a registry that changes, and [Scan]
// for a single query.
package search

import (
	"iter"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/search/internal/index"
)

// A Hit is an item that matched.
type Hit struct {
	Item *itemreg.Item
	// Text is the label, name, old name or description that matched best, as it is stored.
	// It is empty if the query had no words.
	Text string
	// Lang is the language of Text, if that is a label or a description.
	Lang string
	// Partial says that no name or label has all the words of the query, and that
	// Text lacks some.
	Partial bool
	// Field is the path of the field that has Text, such as "stages[0].hint", if that is a description.
	Field string
}

// A Page is the hits that a query asked for, and counts over all its matches.
type Page struct {
	// Snapshot is what was searched.
	Snapshot *itemreg.Snapshot
	Hits     []Hit
	// Total is the number of matches before Offset and Limit.
	Total int
	// Tags and Kinds count the matches that have each, most frequent first.
	Tags, Kinds []Count
}

// A Count is the number of matching items that have a tag or kind.
type Count struct {
	Name  string
	Items int
}

// Search returns the hits, best first. The caller owns the slice.
func (ix *Index) Search(q Query) []Hit { return ix.current().answer(q, false).Hits }

// Page returns what Search does, and counts. It has to visit every match, where
// Search with a Limit passes over most of them.
func (ix *Index) Page(q Query) Page { return ix.current().answer(q, true) }

// Scan returns what New(s).Page(q) does without building an index, which is
// quicker for one query and far slower for many.
func Scan(s *itemreg.Snapshot, q Query) Page {
	return (&state{snapshot: s}).answer(q, true)
}

func (st *state) answer(q Query, count bool) Page {
	req, pasted := q.request(st.snapshot)
	req.Count = count
	var result index.Result
	switch {
	case pasted != nil:
		result = index.Scan(slices.Values([]index.Item{pasted}), &req)
	case st.index == nil:
		result = index.Scan(allItems(st.snapshot), &req)
	default:
		result = st.index.Search(&req)
	}

	hits := make([]Hit, len(result.Hits))
	for i, h := range result.Hits {
		it, _ := st.snapshot.Get(h.Item)
		hits[i] = Hit{it, h.Text, h.Lang, h.Partial(), h.Field}
		if h.Field != "" {
			hits[i].Text, _ = it.Text(value.JoinKey(h.Field, h.Lang))
		}
	}
	c := result.Counts
	return Page{st.snapshot, hits, c.Total, counts(c.Tags), counts(c.Kinds)}
}

func counts(from []index.Count) []Count {
	to := make([]Count, len(from))
	for i, c := range from {
		to[i] = Count(c)
	}
	return to
}

func allItems(s *itemreg.Snapshot) iter.Seq[index.Item] {
	return func(yield func(index.Item) bool) {
		read := readerOf(s)
		for it := range s.All() {
			if !yield(read(it)) {
				return
			}
		}
	}
}
