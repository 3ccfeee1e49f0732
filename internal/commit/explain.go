package commit

import (
	"iter"
	"maps"
	"slices"

	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// Set is the Op of a [Step] that gives a plain value.
const Set = "set"

// A Step is one thing that an item, an ancestor or a layer of theirs does to a value.
type Step struct {
	Item, Layer string
	Op          string // [Set], or a relative change
	// Path is that of a field, or "tags" for the item's tags unless it has such a field. A
	// plain value has that of its top-level field, and plain tags the operation append.
	Path    string
	Operand any
	// Of a relative change: the value before, which may be its default, and after. Result is nil if the change met no value.
	Old, Result any
	Unfit       string // why the change was not made, or ""
}

// Explain returns the steps that make the fields and tags of an item or template of
// the transaction, in the order in which they apply. Defaults are not among them.
func (tx *Tx) Explain(name string) (steps []Step) {
	tx.replay([]strhash.Hash{tx.find(name).hash}, func(s Step) { steps = append(steps, s) })
	return steps
}

// Skipped returns the relative changes that the items with the hashes, or their ancestors, pass over as unfit.
func (tx *Tx) Skipped(hashes []strhash.Hash) (steps []Step) {
	seen := map[[4]string]bool{}
	tx.replay(hashes, func(s Step) {
		if id := [...]string{s.Item, s.Layer, s.Op, s.Path}; s.Unfit != "" && !seen[id] {
			seen[id], steps = true, append(steps, s)
		}
	})
	return steps
}

// replay makes records again, only to trace that. It goes by the transaction's outcome, and does nothing if there is none.
func (tx *Tx) replay(hashes []strhash.Hash, trace func(Step)) {
	out, err := tx.Resolve()
	if err != nil {
		return
	}
	done := Begin(out.Next, tx.Options)
	r, _ := newResolver(done) // a kind with a faulty formula has no program
	r = r.fork()
	for _, h := range hashes {
		if d := done.draft(h); d.isLive() {
			r.trace = trace
			r.record(h, d)
		}
	}
}

func (r *resolver) traceValues(item string, s *record.Statement, fields map[string]any) {
	if r.trace == nil {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		r.trace(Step{Item: item, Layer: s.Layer, Op: Set, Path: value.JoinKey("", name), Operand: fields[name]})
	}
	if s.Tags != "" {
		r.trace(Step{Item: item, Layer: s.Layer, Op: "append", Path: "tags", Operand: decoded(s.Tags)})
	}
}

// Try returns the kind, tags and fields that a definition would resolve to in the transaction,
// without putting it. A definition with problems gives as much as can be resolved.
func (tx *Tx) Try(def Definition) (Definition, error) {
	encoded, err := def.Encode()
	if err != nil {
		return Definition{}, err
	}
	encoded.Name = def.Name
	r, _ := newResolver(tx) // a kind with a faulty formula has no program
	r = r.fork()
	r.lenient = true
	p := r.record(tx.hasher.Sum(def.Name), &draft{Encoded: encoded})
	return Definition{Name: p.Name, Kind: p.Kind, Tags: record.Texts(p.Tags), Fields: record.Fields(p.Fields, value.Ref.String)}, nil
}

// Comparing returns the options by which two references are the same if they lead to one item.
func (tx *Tx) Comparing() schema.ConformOptions { return (&resolver{tx: tx}).comparing() }

// Foresee yields the result of each item that a commit would resolve again or, if
// all is set, of every item. An item with problems gives as much as can be resolved.
// The function that it returns reads any item's fields.
func (tx *Tx) Foresee(all bool) (iter.Seq[Definition], Follow) {
	tx.settleAll()
	r, _ := newResolver(tx) // a kind with a faulty formula has no program
	if all {
		r.markAll()
	}
	work := r.work()
	r = r.fork()
	r.lenient = true
	follow := func(ref any, field string) any {
		target, _, _ := r.referent(ref, nil)
		if found, ok := target.(value.Ref); ok {
			return r.follow(found.Name, field)
		}
		return nil
	}
	return func(yield func(Definition) bool) {
		for _, j := range work {
			if !j.draft.isLive() {
				continue
			}
			p := r.record(j.hash, j.draft)
			result := Definition{
				Name: p.Name, Kind: p.Kind, Parent: p.Parent.Text, Template: !j.draft.isItem(),
				Tags: record.Texts(p.Tags), Labels: record.Labels(p.Labels), Fields: record.Fields(p.Fields, value.Ref.String),
			}
			if !yield(result) {
				return
			}
		}
	}, follow
}
