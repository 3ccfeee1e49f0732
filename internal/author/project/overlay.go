package project

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
)

// overlay lays the records of a layer over those that the checkout has so far.
func (c *Checkout) overlay(l *Layer) {
	var set source.Set
	for _, s := range l.Sources {
		c.readSource(&set, s)
	}
	set.Deduplicate(c.hasher, source.ApplyOptions{OnDuplicate: c.Project.onDuplicate, Setting: Setting})
	set.SplitParents(func(name string) bool { return set.Find(name) != nil || c.names.current(name) != nil })
	if _, hasHeader := set.Hasher(); hasHeader {
		set.Errors = append(set.Errors, parse.Errorf(l.at, "a file of the layer %s is an export with a header: move its schema to the layer's `schema:`, and remove the header", l.Name))
	}
	c.Include(&set)
	c.noteUnread()
	displacing := c.displaceTemplates(&set)
	for _, r := range set.Records {
		mode := c.SourceOf(r.Input).Mode
		if displacing[r] {
			mode = Replace
		}
		c.lay(r.Copy(), mode)
	}
	c.warnOfNearMisses(l, set.Records)
}

// warnOfNearMisses looks at the first records of each of a layer's files, which show a slip in a heading, and at all that remove.
func (c *Checkout) warnOfNearMisses(l *Layer, records []*source.Record) {
	const mostLookedAt, mostWarnings = 200, 5 // for one file or sheet
	looked, warned := map[*source.Input]int{}, map[*source.Input]int{}
	for _, r := range records {
		changes := r.Relative()
		if changes == nil || warned[r.Input] >= mostWarnings || looked[r.Input] >= mostLookedAt && changes[relative.Remove] == nil {
			continue
		}
		looked[r.Input]++
		item := cmp.Or(c.names.current(r.Name), c.withID(r.Name, c.SourceOf(r.Input).Options.Prefix))
		if own := item.In(l.Name); own != nil {
			var all []*source.Record
			c.ancestry(item, func(above *source.Record) { all = append(all, above.Stack()...) })
			warnings := own.NearMisses(all, c.Project.Schema.Kind(c.KindOf(item)).Type())
			c.Warnings, warned[r.Input] = append(c.Warnings, warnings...), warned[r.Input]+len(warnings)
		}
	}
}

// readOver returns what the files of a layer's table hold, given the records so far.
func (c *Checkout) readOver(t *table, files []*source.File) (read []*source.File) {
	find := func(name string) *source.Record {
		return cmp.Or(c.names.current(name), c.withID(name, t.Options.Prefix))
	}
	for _, f := range files {
		read = append(read, f.Over(t.Options, c.Records, find, c.KindOf))
	}
	return read
}

// withID returns the item whose numeric id a name is, after a prefix, or nil.
func (c *Checkout) withID(name, prefix string) *source.Record {
	if id, err := strconv.ParseInt(strings.TrimPrefix(name, prefix), 10, 64); err == nil {
		if owner := c.names.byID()[id]; owner != nil {
			return c.Find(owner.Name)
		}
	}
	return nil
}

// lay lays one record of a layer over the item that it names, or adds it.
func (c *Checkout) lay(r *source.Record, mode Mode) {
	old := c.names.current(r.Name)
	if old == nil && mode == Patch {
		old = c.withID(r.Name, c.SourceOf(r.Input).Options.Prefix)
	}
	parents := r.Parents()
	others := slices.DeleteFunc(slices.Clone(parents), func(name string) bool {
		return c.names.fold(name) == c.names.fold(r.Name) || old != nil && c.names.current(name) == old
	})
	if len(others) < len(parents) { // it names itself, and so only changes the item
		r.SetParents(others)
		mode = Patch
	}
	switch {
	case r.HasOwnLayers() || old != nil && old.HasOwnLayers():
		c.Errors = append(c.Errors, source.Problem{Place: r.Place(), Item: r.Name,
			Message: "its record is an export's, with layers of its own, and cannot take another: export it with --resolved, or without layers"})
	case old == nil && mode == Patch:
		c.reportUnpatched(r)
	case old == nil:
		c.Append(r)
	case old.In(r.Layer()) != nil:
		c.Errors = append(c.Errors, parse.Errorf(r.Place(), "%q is the item %q, which this layer has at %s too: make one record of the two", r.Name, old.Name, old.In(r.Layer()).Place()))
	case mode == Replace:
		c.warnOfLostStart(r)
		c.Records[c.Position(old.Name)] = r.Replacing(old)
	default:
		stacked := old.Under(r, nil)
		if r.SaysTemplate() && len(others) == len(parents) {
			stacked.Template = r.Template
		}
		c.Records[c.Position(old.Name)] = stacked
	}
}

// warnOfLostStart points out a replacing record that seems to count on the values which it drops.
func (c *Checkout) warnOfLostStart(r *source.Record) {
	changes := r.Relative()
	for _, op := range relative.Ops() {
		for _, field := range slices.Sorted(maps.Keys(changes[op])) {
			if _, own := r.Field(field); own == nil && r.Parent == "" {
				path := commit.OperandPath(op, value.JoinKey("", field))
				c.Warnings = append(c.Warnings, source.Problem{Place: r.PlaceOf(path), Item: r.Name, Path: path,
					Message: "`mode: replace` drops all that the item had, the value to change too: to keep the item, use `mode: patch`"})
				return
			}
		}
	}
}

func (c *Checkout) reportUnpatched(r *source.Record) {
	if c.unread {
		return
	}
	c.Errors = append(c.Errors, source.Problem{
		Place: r.PlaceOfPart("name"), Suggestion: c.names.nearest(r.Name, nil),
		Message: fmt.Sprintf("there is no item %q for the layer %s to change: if another layer adds it, name that in `needs:`", r.Name, r.Layer()),
	})
}

// joinedRecord returns the record in an item's stack that a row of a join adds to, or nil if a later layer replaces the item.
func (c *Checkout) joinedRecord(item, row *source.Record) *source.Record {
	layer, rank := row.Layer(), c.Project.rank
	if own := item.In(layer); own != nil {
		return own
	} else if rank(layer) > rank(item.Layer()) {
		bare := row.Bare(item.Name)
		*item = *item.Under(bare, func(other *source.Record) bool { return rank(layer) < rank(other.Layer()) })
		return bare
	} else if item.Replaced() != nil {
		return nil
	}
	return item
}

// offered returns the names of the items that the layers which are off would add, and false if some file cannot tell.
func (c *Checkout) offered() (names map[string]bool, complete bool) {
	p, names, complete := c.Project, map[string]bool{}, true
	for _, l := range p.Layers {
		if slices.Contains(p.on, l) {
			continue
		}
		set := c.additions(l)
		for _, r := range set.Records {
			names[c.names.fold(r.Name)] = true
		}
		complete = complete && len(set.Errors)+len(l.problems) == 0
	}
	return names, complete
}
