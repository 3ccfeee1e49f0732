package commit

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// maxInheritance is the most ancestors that an item can have.
const maxInheritance = 64

// parentsOf returns the parents of d that exist.
func (tx *Tx) parentsOf(d *draft) (found []holder) {
	for _, name := range d.parents() {
		if parent := tx.find(name); parent.isLive() {
			found = append(found, parent)
		}
	}
	return found
}

// ancestors yields each existing ancestor of d once, starting with those whose values win. It ends in a loop too.
func (tx *Tx) ancestors(d *draft) iter.Seq[holder] {
	return func(yield func(holder) bool) {
		var seen []strhash.Hash
		for next := tx.parentsOf(d); len(next) > 0 && len(seen) < maxInheritance; {
			at := next[0]
			if next = next[1:]; slices.Contains(seen, at.hash) {
				continue
			} else if !yield(at) {
				return
			}
			seen, next = append(seen, at.hash), append(tx.parentsOf(at.draft), next...)
		}
	}
}

// kindOf returns the kind that d has or inherits.
func (tx *Tx) kindOf(d *draft) string {
	if d == nil {
		return ""
	} else if d.Kind != "" || d.Parent == "" {
		return d.Kind
	}
	for above := range tx.ancestors(d) {
		if above.Kind != "" {
			return above.Kind
		}
	}
	return ""
}

// checkAncestors reports whether d has sound lines of parents. A fault is
// reported for the item that has it, not for all its descendants.
func (r *resolver) checkAncestors(d *draft) bool {
	var seen []strhash.Hash
	var climb func(at *draft, line []string) bool
	climb = func(at *draft, line []string) bool {
		for _, name := range at.parents() {
			parent, fault := r.tx.find(name), Problem{Item: d.Name, Path: "$parent"}
			switch {
			case !parent.isLive():
				fault.Item = at.Name
				fault.Message, fault.Suggestion = r.absent(name)
			case slices.Contains(line, parent.Name):
				ring := line[slices.Index(line, parent.Name):]
				first := slices.Index(ring, slices.Min(ring))
				fault.Item = ring[first]
				fault.Message = "the parents form a loop: " + strings.Join(slices.Concat(ring[first:], ring[:first+1]), " → ")
			case slices.Contains(seen, parent.hash):
				continue
			case len(seen) == maxInheritance:
				fault.Message = fmt.Sprintf("it has more ancestors than the limit of %d", maxInheritance)
			default:
				if seen = append(seen, parent.hash); !climb(parent.draft, append(line, parent.Name)) {
					return false
				}
				continue
			}
			r.report(fault)
			return false
		}
		return true
	}
	return climb(d, append(make([]string, 0, 8), d.Name))
}

// blamer returns a function that gives a problem the nearest of d and its ancestors that
// says the value at its path, and the layer that does, or else d.
func (r *resolver) blamer(d *draft, kind *schema.Kind) func(schema.Problem) Problem {
	type speaker struct {
		item, layer string
		says        []map[string]any // its fields and operands
	}
	var line []speaker
	add := func(at *draft) {
		for _, s := range slices.Backward(at.statements()) {
			says := []map[string]any{record.Fields(s.Fields, nil)}
			for _, operands := range DecodeRelative(s.Relative) {
				says = append(says, operands)
			}
			line = append(line, speaker{at.Name, s.Layer, says})
		}
	}
	add(d)
	own := len(line)
	for above := range r.tx.ancestors(d) {
		add(above.draft)
	}
	return func(fault schema.Problem) Problem {
		p, among := Problem{Item: d.Name, Path: fault.Path, Message: fault.Message, Suggestion: fault.Suggestion}, line
		path, err := value.ParsePath(fault.Path)
		if err != nil {
			return p
		} else if kind != nil && kind.ID == fault.Path {
			among = line[:own]
		}
		// A list is inherited whole.
		if i := slices.IndexFunc(path, func(s value.Step) bool { return s.Index >= 0 }); i >= 0 {
			path = path[:i]
		}
		for _, at := range among {
			if slices.ContainsFunc(at.says, func(m map[string]any) bool { _, says := path.Get(m); return says }) {
				p.Item, p.Layer = at.item, at.layer
				break
			}
		}
		return p
	}
}
