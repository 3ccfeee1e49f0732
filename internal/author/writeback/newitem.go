package writeback

import (
	"cmp"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A candidate is an input that a new item may go to.
type candidate struct {
	in     *source.Input
	source *project.Source
	last   map[string]*source.Record // by kind
	end    *source.Record
	values map[[2]any]bool // the fields and plain values of its records, if a choice needed them
}

// homeOf returns the input that a new item goes to, and the record that it follows there.
func (w *writer) homeOf(it *itemreg.Item) (*source.Input, *source.Record, error) {
	fits := func(s *project.Source) bool {
		return strings.HasPrefix(it.Name(), s.Options.Prefix) && !s.Options.Keyless && (!s.Options.Templates || it.IsTemplate())
	}
	if like := w.checkout.Find(w.opts.Like[it.Name()]); like != nil && !like.Input.Format.ReadOnly() && fits(w.checkout.SourceOf(like.Input)) {
		return like.Input, like, nil
	}
	var best []*candidate
	var bestRank []int
	for i := range w.candidates() {
		c := &w.homes[i]
		o := c.source.Options
		ofKind := c.last[it.Kind()] != nil || o.Kind != "" && o.Kind == it.Kind()
		// What a file without the kind would give its records must be able to be overruled.
		if !fits(c.source) || c.in.Single || !ofKind && (c.in.Format.ReadOnly() || o.Kind != "" && c.in.Parts(o).Kind == "" && !c.in.Native) {
			continue
		}
		rank := []int{count(it.IsTemplate() && o.Templates), count(ofKind), len(o.Prefix), count(!c.in.Format.ReadOnly()), count(c.in.Native && !ofKind)}
		if order := slices.Compare(rank, bestRank); order > 0 {
			best, bestRank = []*candidate{c}, rank
		} else if order == 0 {
			best = append(best, c)
		}
	}
	if len(best) == 0 {
		return nil, nil, parse.Errorf(source.Place{File: w.project.Path},
			"no CSV, JSON or YAML source with keys takes an item of this name and of the kind %q: add one, or start the name with its source's prefix", it.Kind())
	}
	c := best[0]
	if len(best) > 1 {
		c = slices.MaxFunc(best, func(a, b *candidate) int { return w.likeness(a, it) - w.likeness(b, it) })
	}
	return c.in, cmp.Or(c.last[it.Kind()], c.end), nil
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

func (w *writer) candidates() []candidate {
	if w.homes != nil {
		return w.homes
	}
	index := map[*source.Input]int{}
	for i, in := range w.checkout.Inputs {
		index[in], w.homes = i, append(w.homes, candidate{in: in, source: w.checkout.SourceOf(in), last: map[string]*source.Record{}})
	}
	for i := range w.checkout.Records {
		rec := w.checkout.Records[i]
		c := &w.homes[index[rec.Input]]
		c.last[w.checkout.KindOf(rec)], c.end = rec, rec
	}
	return w.homes
}

// likeness counts the fields of an item, and their values, that records of an input have too.
func (w *writer) likeness(c *candidate, it *itemreg.Item) (n int) {
	each := func(fields map[string]any, visit func([2]any)) {
		for key, v := range fields {
			visit([2]any{key, absent{}})
			if text, ok := v.(string); ok {
				visit([2]any{key, text})
			}
		}
	}
	if c.values == nil {
		c.values = map[[2]any]bool{}
		for i := range w.checkout.Records {
			if rec := w.checkout.Records[i]; rec.Input == c.in {
				each(rec.Fields(), func(v [2]any) { c.values[v] = true })
			}
		}
	}
	each(it.Definition().Fields, func(v [2]any) { n += count(c.values[v]) })
	return n
}
