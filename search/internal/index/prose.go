package index

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/search/internal/match"
)

// prose lists the descriptions that have each term. It keeps none of their text,
// and takes a byte or two for each different term of a description.
//
// They are numbered by length and then item, as other texts are, and after those.
type prose struct {
	descriptions []description
	fields       []string
	langs        []string
	terms        []string // sorted
	lists        []string // for each term, the differences between the numbers of its descriptions, as varints
}

type description struct{ item, field, lang, length uint32 }

// A numbering gives texts numbers in the order in which it sees them.
type numbering struct {
	texts   []string
	numbers map[string]uint32
}

func (n *numbering) of(text string) uint32 {
	number, known := n.numbers[text]
	if !known {
		number = uint32(len(n.texts))
		n.numbers[text], n.texts = number, append(n.texts, text)
	}
	return number
}

// newProse returns nil if no item has a description.
func newProse(items []Item) *prose {
	type withText struct {
		description
		text string
	}
	var all []withText
	fields, langs := numbering{numbers: map[string]uint32{}}, numbering{numbers: map[string]uint32{}}
	for i, it := range items {
		for _, d := range descriptionsOf(it) {
			all = append(all, withText{description{uint32(i), fields.of(d.Field), langs.of(d.Lang), uint32(len(d.Text))}, d.Text})
		}
	}
	if all == nil {
		return nil
	}
	slices.SortStableFunc(all, func(a, b withText) int { return len(a.text) - len(b.text) })

	type list struct {
		bytes []byte
		next  int // one more than the last number
	}
	p, lists := &prose{descriptions: make([]description, len(all)), fields: detach(fields.texts), langs: detach(langs.texts)}, map[string]*list{}
	var splitter match.Splitter
	for id, d := range all {
		p.descriptions[id] = d.description
		splitter.Terms(d.text, func(term []byte) {
			l := lists[string(term)]
			if l == nil {
				l = new(list)
				lists[string(term)] = l
			}
			if id >= l.next {
				l.bytes, l.next = binary.AppendUvarint(l.bytes, uint64(id-l.next)), id+1
			}
		})
	}
	p.terms = slices.Sorted(maps.Keys(lists))
	p.lists = make([]string, len(p.terms))
	for i, term := range p.terms {
		p.lists[i] = string(lists[term].bytes)
	}
	p.terms, p.lists = detach(p.terms), detach(p.lists)
	return p
}

// each visits the descriptions that have the i'th term.
func (p *prose) each(i int, visit func(id uint32)) {
	var id, gap, shift uint32
	for _, b := range []byte(p.lists[i]) {
		if gap |= uint32(b&0x7f) << shift; b >= 0x80 {
			shift += 7
			continue
		}
		visit(id + gap)
		id, gap, shift = id+gap+1, 0, 0
	}
}

// findDescriptions follows all other passes, and fills what room they have left with the descriptions that have every term.
func (r *run) findDescriptions() {
	p, terms := r.prose, r.req.Query.Terms()
	if r.trim(); len(r.keys) == r.keep || len(terms) == 0 {
		return
	}
	r.unfinished = zeroed(r.unfinished, len(p.descriptions))
	for n, term := range terms {
		r.next = r.next.reset(len(p.descriptions))
		begin := string(term.Text)
		first, _ := slices.BinarySearch(p.terms, begin)
		for i := first; i < len(p.terms) && strings.HasPrefix(p.terms[i], begin); i++ { // the whole word comes first
			costs := p.terms[i] != begin && term.Spaced
			p.each(i, func(id uint32) {
				if (n == 0 || r.common.has(id)) && !r.next.has(id) {
					if r.next.add(id); costs {
						r.unfinished[id]++
					}
				}
			})
		}
		r.common, r.next = r.next, r.common
	}
	languages := make([]match.Rank, len(p.langs))
	for i, lang := range p.langs {
		languages[i] = match.Language(r.req.Lang, match.Source{Role: match.Label, Lang: lang})
	}
	r.cutoff = math.MaxUint64
	for id := range r.common.all {
		d := &p.descriptions[id]
		k := keyOf(match.Described+match.Rank(r.unfinished[id])*match.Unfinished+languages[d.lang], uint32(len(r.texts))+id)
		if k < r.cutoff && r.allows(d.item) {
			if r.keys = append(r.keys, k); len(r.keys)/2 > r.keep {
				r.trim()
			}
		}
	}
}

// description returns the description that a key stands for, or nil.
func (s *segment) description(k key) *description {
	if id := int(uint32(k)) - len(s.texts); id >= 0 {
		return &s.prose.descriptions[id]
	}
	return nil
}
