package commit

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// maxInheritance is the most ancestors that an item can have.
const maxInheritance = 64

// inherited is what an item has after its parents, before the schema.
type inherited struct {
	kind   string
	tags   []string
	fields map[string]any
}

// checkAncestors reports whether d has a sound line of parents. A fault is
// reported for the item that has it, not for all its descendants.
func (r *resolver) checkAncestors(d *draft) bool {
	line := []string{d.Name}
	for at := d; at.Parent != ""; {
		parent := r.tx.parentOf(at)
		fault := Problem{Item: d.Name, Path: "$parent"}
		loop := -1
		if parent.draft != nil {
			loop = slices.Index(line, parent.Name)
		}
		switch {
		case parent.draft == nil:
			fault.Item = at.Name
			fault.Message, fault.Suggestion = r.absent(at.Parent)
		case loop >= 0:
			ring := line[loop:]
			first := slices.Index(ring, slices.Min(ring))
			fault.Item = ring[first]
			fault.Message = "the parents form a loop: " + strings.Join(slices.Concat(ring[first:], ring[:first+1]), " → ")
		case len(line) > maxInheritance:
			fault.Message = fmt.Sprintf("it has more ancestors than the limit of %d", maxInheritance)
		default:
			at, line = parent.draft, append(line, parent.Name)
			continue
		}
		r.report(fault)
		return false
	}
	return true
}

func (r *resolver) inherit(d *draft) inherited {
	got := inherited{d.Kind, record.Texts(d.Tags), record.Fields(d.Fields, nil)}
	parent := r.tx.parentOf(d)
	if parent.draft == nil {
		return got
	}
	from, ok := r.parents[parent.hash]
	if !ok {
		from = r.inherit(parent.draft)
		r.parents[parent.hash] = from
	}
	own := got.fields
	k := r.tx.schema.Kind(cmp.Or(d.Kind, from.kind))
	got = inherited{cmp.Or(d.Kind, from.kind), slices.Concat(from.tags, got.tags), k.Type().Merge(from.fields, own)}
	if k != nil && k.ID != "" {
		if _, says := own[k.ID]; !says {
			delete(got.fields, k.ID)
		}
	}
	return got
}

// blamer returns a function that names the nearest of d and its ancestors that
// says the value at a path, or else d.
func (r *resolver) blamer(d *draft, kind *schema.Kind) func(path string) string {
	var line []Definition
	for at := d; at != nil && d.Parent != ""; at = r.tx.parentOf(at).draft {
		line = append(line, Definition{Name: at.Name, Fields: record.Fields(at.Fields, nil)})
	}
	return func(pathText string) string {
		path, err := value.ParsePath(pathText)
		if err != nil || kind != nil && kind.ID == pathText {
			return d.Name
		}
		// A list is inherited whole.
		if i := slices.IndexFunc(path, func(s value.Step) bool { return s.Index >= 0 }); i >= 0 {
			path = path[:i]
		}
		for _, at := range line {
			if _, says := path.Get(at.Fields); says {
				return at.Name
			}
		}
		return d.Name
	}
}

// DefaultMaxInherited is about what a machine with 4 GiB can commit.
const DefaultMaxInherited = 512 << 20

// A budget limits what all items together get from parents and defaults. Each
// item stores its result, so a small file could ask for any amount of memory.
type budget struct {
	mu    sync.Mutex
	tx    *Tx
	limit int64
	grown int64 // since the base
	base  int64 // the base's total, or until exact its size, which is more
	exact bool
}

func newBudget(tx *Tx, work []job) *budget {
	b := &budget{tx: tx, limit: cmp.Or(tx.MaxInherited, DefaultMaxInherited), base: tx.base.Size()}
	for _, j := range work {
		p := j.old.Parts()
		b.grown -= inheritedBytes(&p)
	}
	return b
}

func inheritedBytes(p *record.Parts) int64 {
	if p.Own == nil {
		return 0
	}
	return int64(max(0, len(p.Fields)+len(p.Tags)-len(p.Own.Fields)-len(p.Own.Tags)))
}

// spend counts a new record. A total that is past the limit already may stay or shrink.
func (b *budget) spend(p *record.Parts) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.grown += inheritedBytes(p); b.grown <= 0 || b.base+b.grown <= b.limit {
		return nil
	}
	if !b.exact {
		b.base, b.exact = 0, true
		for _, rec := range b.tx.base.Records() {
			old := rec.Parts()
			b.base += inheritedBytes(&old)
		}
		if b.base+b.grown <= b.limit {
			return nil
		}
	}
	from := "the schema's defaults"
	if p.Parent.Text != "" {
		from = strconv.Quote(p.Parent.Text)
	}
	return fmt.Errorf("the items would inherit more than the limit of %d MiB in all (%q takes %d KiB from %s): "+
		"put large shared values in an item that the others refer to, or raise the limit with --max-inherited, `max_inherited:` in a project, or Options.MaxInherited",
		b.limit>>20, p.Name, inheritedBytes(p)>>10, from)
}
