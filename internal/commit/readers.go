package commit

import (
	"slices"

	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// A reach says what the rules and defaults of a schema can read through references.
type reach struct {
	fields   []string // those that are read, and those from which these are computed
	kinds    map[*schema.Kind]kindReach
	farthest int
}

type kindReach struct {
	steps  int  // at most so many references are followed in a row
	relays bool // one of the fields is computed from other items
	leads  bool // one of the fields holds references
}

func reachOf(s *schema.Schema, programs map[*schema.Kind]*program) reach {
	x := reach{kinds: map[*schema.Kind]kindReach{}}
	read := map[string]bool{}
	note := func(names []string) {
		for _, name := range names {
			if !read[name] {
				read[name], x.fields = true, append(x.fields, name)
			}
		}
	}
	for k, p := range programs {
		steps := 0
		for _, rule := range p.rules {
			steps = max(steps, len(rule.Far))
			note(rule.Far)
		}
		for _, def := range p.defaults {
			steps = max(steps, len(def.Far))
			note(def.Far)
		}
		x.kinds[k], x.farthest = kindReach{steps: steps}, max(x.farthest, steps)
	}
	for i := 0; i < len(x.fields); i++ {
		for _, k := range append(s.Kinds(), s.Kind("")) {
			of, p := x.kinds[k], programs[k]
			if at := p.defaultOf(x.fields[i]); at >= 0 {
				of.relays = of.relays || len(p.defaults[at].Far) > 0
				note(p.defaults[at].Own)
			}
			if f := k.Field(x.fields[i]); f != nil && f.Type.HasRefs() {
				of.leads = true
			}
			x.kinds[k] = of
		}
	}
	return x
}

// readers marks and returns the further items whose rules or defaults may read, through
// references, something that the work changes. It goes back along the references of the
// base: the first value that an expression now finds changed lies on a way that it took before.
func (r *resolver) readers(work []job) (more []strhash.Hash) {
	if r.reshaped || r.programs == nil {
		return nil
	}
	x, base := reachOf(r.tx.schema, r.programs), r.tx.base
	if x.farthest == 0 {
		return nil
	}
	// distance has the fewest references from an item to one that may read otherwise.
	distance, scratch := map[strhash.Hash]int{}, r.fork()
	var queue []strhash.Hash
	reached := func(h strhash.Hash, steps int) {
		if known, ok := distance[h]; !ok || steps < known {
			distance[h], queue = steps, append(queue, h)
		}
	}
	for _, j := range work {
		if len(base.Referrers(j.hash)) > 0 && scratch.mayReadOtherwise(j, x.fields) {
			reached(j.hash, 0)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		steps := distance[queue[0]] + 1
		for _, h := range base.Referrers(queue[0]) {
			rec := base.Record(h)
			if rec.Flags()&record.Hidden != 0 {
				continue
			}
			of := x.kinds[r.tx.schema.Kind(rec.Kind())]
			if steps <= of.steps && r.markStored(h) {
				more = append(more, h)
			}
			if steps <= of.steps && of.relays {
				reached(h, 0)
			} else if steps < x.farthest && of.leads {
				reached(h, steps)
			}
		}
	}
	return more
}

// mayReadOtherwise reports whether a job may change one of some fields, other than through what that reads of other items.
func (r *resolver) mayReadOtherwise(j job, fields []string) bool {
	if !j.draft.isItem() || j.old == "" || j.old.Flags()&record.Hidden != 0 {
		return true
	}
	now, sound := r.plain(j.draft)
	if !sound || now.Kind != j.old.Kind() {
		return true
	}
	p := r.programs[r.tx.schema.Kind(now.Kind)]
	return slices.ContainsFunc(fields, func(name string) bool {
		is, given := encodedField(now.Fields, name)
		if i := p.defaultOf(name); !given && i >= 0 {
			// What it is computed from is among the fields, but a name may lead elsewhere now.
			return p.defaults[i].Field.Type.HasRefs() || r.waiting[name] != nil || r.untouched.gives(j.hash, name)
		}
		was, _ := encodedField(j.old.Fields(), name)
		return is != was
	})
}

// gives reports whether an item or one of its ancestors says a field, or may change it.
func (tx *Tx) gives(h strhash.Hash, field string) bool {
	says := func(d *draft) bool {
		_, given := d.field(field)
		return given || d.Statements != ""
	}
	d := tx.draft(h)
	for above := range tx.ancestors(d) {
		if says(above.draft) {
			return true
		}
	}
	return says(d)
}
