package itemreg

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/boltfile"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// maxInheritance is the most ancestors that an item can have.
const maxInheritance = 64

// A resolver turns a transaction's drafts into records: it lays each item over
// its parents, applies the schema and checks references. A record is a function
// of the drafts and the schema alone, so any series of edits ends where a fresh
// build would. Only the records that the transaction can have affected are made
// again.
type resolver struct {
	tx       *Tx
	dirty    map[StringHash]bool // records to make again, beside those of tx.drafts
	ids      map[int64]StringHash
	parents  map[StringHash]inherited
	rules    map[*schema.Kind][]rule
	missing  map[StringHash]string // names that references may hold without an item
	unique   []StringHash          // items that have unique fields
	problems map[Problem]bool
	hints    hints

	links bool // the current item has references
}

// inherited is what an item has after its parents, before the schema.
type inherited struct {
	kind   string
	tags   []string
	fields map[string]any
}

func newResolver(tx *Tx) (*resolver, error) {
	r := &resolver{
		tx: tx, dirty: map[StringHash]bool{}, ids: map[int64]StringHash{}, parents: map[StringHash]inherited{},
		missing: map[StringHash]string{}, problems: map[Problem]bool{},
	}
	for _, name := range tx.schema.Missing() {
		r.missing[tx.naming.hasher.Sum(name)] = name
	}
	if tx.blobs[schemaBlob] != tx.base.blobs[schemaBlob] {
		r.markAll()
	}
	return r, r.compileRules()
}

func (r *resolver) markAll() {
	for it := range r.tx.base.everything() {
		r.mark(it.hash)
	}
}

func (r *resolver) marked(h StringHash) bool {
	_, drafted := r.tx.drafts[h]
	return drafted || r.dirty[h]
}

// mark reports whether h is new among the records to make again.
func (r *resolver) mark(h StringHash) bool {
	if r.marked(h) {
		return false
	}
	r.dirty[h] = true
	return true
}

// run returns the records that change, sorted.
func (r *resolver) run() []boltfile.Change {
	base := r.tx.base
	work := slices.AppendSeq(slices.Collect(maps.Keys(r.tx.drafts)), maps.Keys(r.dirty))
	for i := 0; i < len(work) && base.linked > 0; i++ {
		for child := range base.Children(work[i]) {
			if r.mark(child.hash) {
				work = append(work, child.hash)
			}
		}
	}
	slices.Sort(work)
	if r.tx.schema != nil {
		work = append(work, r.identify(work)...)
		slices.Sort(work)
	}
	changes := make([]boltfile.Change, 0, len(work))
	for _, h := range work {
		var old, now record.Record
		if it := base.stored(h); it != nil {
			old = it.rec
		}
		if d := r.tx.draft(h); d != nil {
			now = r.record(h, d)
		}
		if now != old {
			changes = append(changes, boltfile.Change{Hash: h, New: string(now)})
		}
	}
	return changes
}

// identify notes the numeric ids of the items in work. It returns the further
// items whose references may now resolve otherwise.
func (r *resolver) identify(work []StringHash) (more []StringHash) {
	base := r.tx.base
	var affected []StringHash
	for _, h := range work {
		d, old := r.tx.draft(h), base.stored(h)
		same := false
		if d != nil {
			kind := r.tx.kindOf(d)
			id, hasID := r.tx.numericID(d, kind)
			if hasID {
				r.claimID(id, h, d, kind)
				affected = append(affected, r.tx.hashOfDigits(id)) // a number means this now
			}
			if id, ok := asID(d.name); ok {
				if it, ok := base.ByID(id); ok {
					affected = append(affected, it.hash) // and digits mean a name
				}
			}
			if old != nil {
				was := old.rec.Parts()
				same = was.Name == d.name && was.Kind == kind && was.Flags&record.Hidden == d.flags &&
					was.ID == id && (was.Flags&record.HasID != 0) == hasID && slices.Equal(was.Redirects, d.redirects)
			}
			for _, name := range d.redirects {
				affected = append(affected, name.Hash) // it may have been known to be missing
			}
		}
		if !same {
			affected = append(affected, h)
		}
	}
	var users []StringHash
	for _, h := range affected {
		users = append(users, base.group(byLink, h)...)
	}
	for _, h := range users {
		if r.mark(h) {
			more = append(more, h)
			// It keeps its id, but byID no longer asks the base about it.
			if id, ok := base.stored(h).ID(); ok {
				r.ids[id] = h
			}
		}
	}
	return more
}

func (r *resolver) claimID(id int64, h StringHash, d *draft, kind string) {
	if other := r.byID(id); other != 0 {
		path := value.JoinKey("", r.tx.schema.Kind(kind).ID)
		r.report(Problem{Item: d.name, Path: path, Message: fmt.Sprintf("the id %d is also that of %q: give one of them another", id, r.tx.draft(other).name)})
		return
	}
	r.ids[id] = h
}

func (r *resolver) byID(id int64) StringHash {
	if h, ok := r.ids[id]; ok {
		return h
	}
	if it, ok := r.tx.base.ByID(id); ok && !r.marked(it.hash) {
		return it.hash
	}
	return 0
}

func (r *resolver) report(p Problem) { r.problems[p] = true }

// record makes the record of a draft. After a problem it need not be right.
func (r *resolver) record(h StringHash, d *draft) record.Record {
	p := record.Parts{
		Flags: d.flags, Name: d.name, Kind: d.kind, Fields: d.fields, Tags: d.tags, Labels: d.labels,
		Fingerprint: r.tx.naming.fingerprint(d.name), Redirects: d.redirects,
	}
	if d.flags&record.Retired != 0 || d.parent == "" && r.tx.schema == nil || !r.checkAncestors(d) {
		return p.Encode()
	}
	if err := r.tx.schema.CheckKind(d.kind); err != nil {
		r.report(Problem{Item: d.name, Path: "$kind", Message: err.Error()})
		return p.Encode()
	}
	got := r.inherit(d)
	if parent := r.tx.parentOf(d); parent.draft != nil {
		p.Parent, p.Flags = record.Name{Hash: parent.hash, Text: parent.name}, p.Flags|record.HasLinks
	}
	kind := r.tx.schema.Kind(got.kind)
	r.links = false
	fields, problems := kind.Conform(got.fields, schema.ConformOptions{Partial: !d.isItem(), Resolve: r.reference})
	if len(problems) > 0 {
		blame := r.blamer(d, kind)
		for _, fault := range problems {
			r.report(Problem{blame(fault.Path), fault.Path, fault.Message, fault.Suggestion})
		}
		return p.Encode()
	}
	if r.links {
		r.markKeys(kind.Type(), fields)
		p.Flags |= record.HasLinks
	}
	if id, ok := r.tx.numericID(d, got.kind); ok {
		p.ID, p.Flags = id, p.Flags|record.HasID
	}
	var err1, err2 error
	p.Kind = got.kind
	p.Tags, err1 = encodeTags(got.tags)
	p.Fields, err2 = value.Encode(fields)
	if err := cmp.Or(err1, err2); err != nil {
		r.report(Problem{Item: d.name, Message: err.Error()})
	}
	if p.Kind != d.kind || p.Tags != d.tags || p.Fields != d.fields {
		p.Own = &record.Own{Kind: d.kind, Tags: d.tags, Fields: d.fields}
	}
	if kind != nil && d.isItem() {
		r.checkRules(kind, d.name, p.Fields)
		if len(kind.Unique()) > 0 {
			r.unique = append(r.unique, h)
		}
	}
	return p.Encode()
}

// checkAncestors reports whether d has a sound line of parents. A fault is
// reported for the item that has it, not for all its descendants.
func (r *resolver) checkAncestors(d *draft) bool {
	line := []string{d.name}
	for at := d; at.parent != ""; {
		parent := r.tx.parentOf(at)
		fault := Problem{Item: d.name, Path: "$parent"}
		loop := -1
		if parent.draft != nil {
			loop = slices.Index(line, parent.name)
		}
		switch {
		case parent.draft == nil:
			fault.Item = at.name
			fault.Message, fault.Suggestion = r.absent(at.parent)
		case loop >= 0:
			ring := line[loop:]
			first := slices.Index(ring, slices.Min(ring))
			fault.Item = ring[first]
			fault.Message = "the parents form a loop: " + strings.Join(slices.Concat(ring[first:], ring[:first+1]), " → ")
		case len(line) > maxInheritance:
			fault.Message = fmt.Sprintf("it has more ancestors than the limit of %d", maxInheritance)
		default:
			at, line = parent.draft, append(line, parent.name)
			continue
		}
		r.report(fault)
		return false
	}
	return true
}

func (r *resolver) inherit(d *draft) inherited {
	got := inherited{d.kind, record.Texts(d.tags), decodeFields(d.fields, nil)}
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
	got = inherited{cmp.Or(d.kind, from.kind), slices.Concat(from.tags, got.tags), value.Merge(from.fields, own)}
	if k := r.tx.schema.Kind(got.kind); k != nil && k.ID != "" {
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
	for at := d; at != nil && d.parent != ""; at = r.tx.parentOf(at).draft {
		line = append(line, Definition{Name: at.name, Fields: decodeFields(at.fields, nil)})
	}
	return func(pathText string) string {
		path, err := value.ParsePath(pathText)
		if err != nil || kind != nil && kind.ID == pathText {
			return d.name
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
		return d.name
	}
}

// finish makes the checks that need the next snapshot, and returns all problems.
func (r *resolver) finish(next *Snapshot) error {
	for _, h := range r.unique {
		it := next.stored(h)
		for _, path := range uniquePaths(next.schema, it) {
			if key, ok := uniqueKey(it, path); ok {
				r.checkUnique(next, it, path, next.group(byUnique, key))
			}
		}
	}
	if len(r.problems) == 0 {
		return nil
	}
	return &InvalidError{slices.SortedFunc(maps.Keys(r.problems), func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Item, b.Item), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Message, b.Message))
	})}
}

func (r *resolver) checkUnique(next *Snapshot, it *Item, path string, sharers []StringHash) {
	for _, h := range sharers {
		if h != it.hash {
			v, _ := it.Field(path)
			r.report(Problem{Item: it.Name(), Path: path, Message: fmt.Sprintf("%s must be unique, but %q has it too", value.Describe(v), next.stored(h).Name())})
			return
		}
	}
}
