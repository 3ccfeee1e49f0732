package index

import (
	"encoding/binary"
	"slices"
	"strings"
	"sync"

	"github.com/itemreg/itemreg/internal/words"
	"github.com/itemreg/itemreg/search/internal/match"
	"github.com/itemreg/itemreg/strhash"
)

// A segment is the index of a fixed set of items.
//
// Items are numbered in order of name, and texts by length and then item. Those
// are the last two ranking rules, so among equal ranks the lower number wins.
type segment struct {
	hashes  []strhash.Hash
	names   []string
	groupOf []uint32
	groups  []group

	texts    []text
	stored   []string // each text as the item has it
	sources  []match.Source
	folded   []uint16 // for each text, its Starts and then its Letters
	byLength []uint32 // byLength[n] is the first text with n letters or more

	trie  trie
	grams grams
	prose *prose // nil if no item has a description
}

type text struct {
	at             uint32 // in folded
	item           uint32
	source         uint32
	spelling       uint32
	starts, length uint16
}

// text returns the folded form of a text.
func (s *segment) text(id uint32) words.Text {
	t := &s.texts[id]
	letters := t.at + uint32(t.starts)
	return words.Text{
		Starts:   s.folded[t.at:letters],
		Letters:  s.folded[letters : letters+uint32(t.length)],
		Spelling: t.spelling,
	}
}

// ofLength returns the range of texts that have n letters.
func (s *segment) ofLength(n int) (first, count uint32) {
	if n+1 >= len(s.byLength) {
		return 0, 0
	}
	return s.byLength[n], s.byLength[n+1] - s.byLength[n]
}

func newSegment(items []Item) *segment {
	s := new(segment)
	s.sortItems(items)
	var wg sync.WaitGroup
	wg.Go(func() { s.groupItems(items); s.prose = newProse(items) })
	s.foldTexts(items)
	s.sortTexts()
	wg.Go(func() { s.grams = newGrams(s) })
	s.trie = newTrie(s)
	wg.Wait()
	return s
}

func (s *segment) sortItems(items []Item) {
	type named struct {
		head uint64 // the first bytes, which settle most comparisons
		name string
		item Item
	}
	all := make([]named, len(items))
	for i, it := range items {
		name := it.Name()
		var head [8]byte
		for j := range min(len(name), len(head)) {
			head[j] = lowerASCII(name[j])
		}
		all[i] = named{binary.BigEndian.Uint64(head[:]), name, it}
	}
	slices.SortFunc(all, func(a, b named) int {
		switch {
		case a.head < b.head:
			return -1
		case a.head > b.head:
			return 1
		}
		return compareNames(a.name, b.name)
	})
	s.names, s.hashes = make([]string, len(all)), make([]strhash.Hash, len(all))
	for i, n := range all {
		s.names[i], s.hashes[i], items[i] = n.name, n.item.Hash(), n.item
	}
	detach(s.names)
}

func (s *segment) groupItems(items []Item) {
	s.groupOf = make([]uint32, len(items))
	ids := map[string]uint32{}
	var key []byte
	add := func(part string) { key = append(binary.AppendUvarint(key, uint64(len(part))), part...) }
	for i, it := range items {
		kind, tags := it.Kind(), it.Tags()
		key = key[:0]
		add(kind)
		for _, tag := range tags {
			add(tag)
		}
		id, ok := ids[string(key)]
		if !ok {
			id = uint32(len(s.groups))
			ids[string(key)] = id
			s.groups = append(s.groups, newGroup(strings.Clone(kind), detach(slices.Clone(tags))))
		}
		s.groupOf[i] = id
	}
}

func (s *segment) foldTexts(items []Item) {
	var (
		folder words.Folder
		texts  []sourceText
	)
	ids := map[match.Source]uint32{}
	s.texts = make([]text, 0, 2*len(items))
	s.stored = make([]string, 0, 2*len(items))
	for i, it := range items {
		texts = appendTexts(texts[:0], it)
		for _, src := range texts {
			t := folder.Stored(src.text)
			if t.Len() == 0 {
				continue
			}
			source, ok := ids[src.Source]
			if !ok {
				source = uint32(len(s.sources))
				ids[src.Source] = source
				s.sources = append(s.sources, match.Source{Role: src.Role, Lang: strings.Clone(src.Lang)})
			}
			s.texts = append(s.texts, text{
				at: uint32(len(s.folded)), item: uint32(i), source: source, spelling: t.Spelling,
				starts: uint16(len(t.Starts)), length: uint16(len(t.Letters)),
			})
			s.stored = append(s.stored, src.text)
			s.folded = append(append(s.folded, t.Starts...), t.Letters...)
		}
	}
}

// sortTexts orders the texts by length, with a stable counting sort.
func (s *segment) sortTexts() {
	longest := 0
	for _, t := range s.texts {
		longest = max(longest, int(t.length))
	}
	s.byLength = make([]uint32, longest+2)
	for _, t := range s.texts {
		s.byLength[t.length+1]++
	}
	accumulate(s.byLength)

	next := slices.Clone(s.byLength)
	texts, stored := make([]text, len(s.texts)), make([]string, len(s.texts))
	for i, t := range s.texts {
		id := next[t.length]
		next[t.length]++
		texts[id], stored[id] = t, s.stored[i]
	}
	folded := make([]uint16, 0, len(s.folded))
	for i, t := range texts {
		texts[i].at = uint32(len(folded))
		folded = append(folded, s.folded[t.at:][:t.starts+t.length]...)
	}
	s.texts, s.stored, s.folded = texts, detach(stored), folded
}

// detach moves the texts into one new allocation, and returns them.
func detach(texts []string) []string {
	all := strings.Clone(strings.Join(texts, "")) // Join returns a lone text as it is
	for i, text := range texts {
		texts[i], all = all[:len(text)], all[len(text):]
	}
	return texts
}

// accumulate turns counts into running totals.
func accumulate(counts []uint32) {
	for i := 1; i < len(counts); i++ {
		counts[i] += counts[i-1]
	}
}
