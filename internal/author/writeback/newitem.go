package writeback

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A candidate is an input that a new item may go to.
type candidate struct {
	in      *source.Input
	source  *project.Source
	last    map[string]*source.Record // by kind
	end     *source.Record
	records []*source.Record
	values  map[[2]any]bool // the fields and plain values of its records, if a choice needed them
}

// homeOf returns the input of a layer, or for "" outside any, that a new item goes to, and the record that it follows there.
func (w *writer) homeOf(it *itemreg.Item, layer string) (*source.Input, *source.Record, error) {
	fits := func(s *project.Source) bool {
		return s.Mode != project.Patch && takes(s, layer, it.Name(), it.IsTemplate())
	}
	if like := w.checkout.Find(w.opts.Like[it.Name()]); like != nil && !like.Input.Format.ReadOnly() && fits(w.checkout.SourceOf(like.Input)) {
		return like.Input, like, nil
	}
	c := w.bestHome(it, layer, fits, func(c *candidate, ofKind bool) []int {
		o := &c.source.Options
		return []int{count(it.IsTemplate() && o.Templates), count(ofKind), len(o.Prefix), count(!c.in.Format.ReadOnly()), count(c.in.Native && !ofKind)}
	})
	if c == nil && layer != "" {
		return nil, nil, parse.Errorf(source.Place{File: w.project.Path},
			"the layer %s has no CSV, XLSX, JSON or YAML source with keys that adds an item of this name%s: give it one whose mode is merge", layer, andKind(it))
	} else if c == nil {
		return nil, nil, parse.Errorf(source.Place{File: w.project.Path},
			"no CSV, XLSX, JSON or YAML source with keys takes an item of this name%s: add one, or start the name with its source's prefix", andKind(it))
	}
	return c.in, cmp.Or(c.last[it.Kind()], c.end), nil
}

// homeOver is [writer.homeOf] for a layer's first record for an item that another record defines.
func (w *writer) homeOver(item *source.Record, it *itemreg.Item, layer string) (*source.Input, *source.Record, error) {
	template := it.IsTemplate()
	if item != nil {
		template = item.Template // one that a layer removes may stay as a template
		if adder := firstOf(item).Layer(); adder != "" && !slices.Contains(w.project.WithNeeds(layer), adder) {
			return nil, nil, fmt.Errorf("the layer %s adds this item, and %s may be on without that: change it in %[1]s, or name that in the `needs:` of %[2]s", adder, layer)
		}
	}
	fits := func(s *project.Source) bool { return takes(s, layer, it.Name(), template) }
	c := w.bestHome(it, layer, fits, func(c *candidate, ofKind bool) []int {
		o := &c.source.Options
		return []int{count(!isLocked(c.in)), count(template && o.Templates), count(ofKind), len(o.Prefix), count(c.source.Mode != project.Replace), count(c.source.Mode == project.Patch)}
	})
	if c == nil {
		return nil, nil, fmt.Errorf("the layer %s has no CSV, XLSX, JSON or YAML source with keys that takes an item of this name%s: give it one in %s", layer, andKind(it), w.project.Path)
	}
	return c.in, cmp.Or(c.last[it.Kind()], c.end), nil
}

// andKind returns the words that name an item's kind in a refusal, if it has one.
func andKind(it *itemreg.Item) string {
	if it.Kind() == "" {
		return ""
	}
	return fmt.Sprintf(" and of the kind %q", it.Kind())
}

// takes reports whether a source is of a layer, and can have a record with a name.
func takes(s *project.Source, layer, name string, template bool) bool {
	o := &s.Options
	return o.Layer == layer && strings.HasPrefix(name, o.Prefix) && !o.Keyless && (!o.Templates || template)
}

// bestHome returns the input of the highest rank that can have what a layer says about an item, or nil.
// A record that a revert brings back goes where it was, if it still can.
func (w *writer) bestHome(it *itemreg.Item, layer string, fits func(*project.Source) bool, rank func(c *candidate, ofKind bool) []int) *candidate {
	all := w.candidates()
	for _, t := range w.cameFrom[it.Name()] {
		if c := bestOf(w.homesAt[t.place()], it, layer, fits, rank); c != nil {
			return c
		}
	}
	return bestOf(all, it, layer, fits, rank)
}

func bestOf(candidates []*candidate, it *itemreg.Item, layer string, fits func(*project.Source) bool, rank func(c *candidate, ofKind bool) []int) *candidate {
	var best []*candidate
	var bestRank []int
	for _, c := range candidates {
		o := c.source.Options
		ofKind := c.last[it.Kind()] != nil || o.Kind != "" && o.Kind == it.Kind()
		// What a file without the kind would give its records must be able to be overruled.
		if !fits(c.source) || c.in.Single || !ofKind && (c.in.Format.ReadOnly() || o.Kind != "" && c.in.Parts(o).Kind == "" && !c.in.Native) {
			continue
		}
		rank := rank(c, ofKind)
		if order := slices.Compare(rank, bestRank); order > 0 {
			best, bestRank = []*candidate{c}, rank
		} else if order == 0 {
			best = append(best, c)
		}
	}
	if len(best) == 0 {
		return nil
	}
	said, _ := saidBy(it, layer)
	return slices.MaxFunc(best, func(a, b *candidate) int { return a.likeness(said) - b.likeness(said) })
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

func (w *writer) candidates() []*candidate {
	if w.homes != nil {
		return w.homes
	}
	of := map[*source.Input]*candidate{}
	w.homesAt = map[source.Place][]*candidate{}
	for _, in := range w.checkout.Inputs {
		c, at := &candidate{in: in, source: w.checkout.SourceOf(in), last: map[string]*source.Record{}}, in.Place()
		of[in], w.homes, w.homesAt[at] = c, append(w.homes, c), append(w.homesAt[at], c)
	}
	for _, item := range w.checkout.Records {
		kind := w.checkout.KindOf(item)
		for _, rec := range slices.Concat(item.Replaced(), item.Stack()) {
			if c := of[rec.Input]; c != nil {
				c.add(rec, kind)
			}
		}
	}
	return w.homes
}

// add notes a record of the input. Those of a layer do not come in the file's order.
func (c *candidate) add(rec *source.Record, kind string) {
	later := func(a *source.Record) *source.Record {
		if a != nil && rec.Layer() != "" && cmp.Or(a.Line()-rec.Line(), a.Index()-rec.Index()) > 0 {
			return a
		}
		return rec
	}
	c.last[kind], c.end, c.records = later(c.last[kind]), later(c.end), append(c.records, rec)
}

// likeness counts the fields and relative changes of a record, and their values, that records of an input have too.
func (c *candidate) likeness(said commit.Definition) (n int) {
	each := func(fields map[string]any, changes map[string]map[string]any, visit func([2]any)) {
		for key, v := range fields {
			visit([2]any{key, absent{}})
			if text, ok := v.(string); ok {
				visit([2]any{key, text})
			}
		}
		for op, operands := range changes {
			for key := range operands {
				visit([2]any{key, [1]string{op}})
			}
		}
	}
	if c.values == nil {
		c.values = map[[2]any]bool{}
		for _, rec := range c.records {
			each(rec.Fields(), rec.Relative(), func(v [2]any) { c.values[v] = true })
		}
	}
	each(said.Fields, said.Relative, func(v [2]any) { n += count(c.values[v]) })
	return n
}
