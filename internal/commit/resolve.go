package commit

import (
	"cmp"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"

	"github.com/itemreg/itemreg/internal/boltfile"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// A resolver turns a transaction's drafts into records: it lays each item over
// its parents, applies the schema and checks references.
type resolver struct {
	tx        *Tx
	untouched *Tx                   // on the same base, with no changes
	dirty     map[strhash.Hash]bool // records to make again, beside those of tx.drafts
	ids       map[int64]strhash.Hash
	parents   map[ancestor]inherited
	programs  map[*schema.Kind]*program
	missing   map[strhash.Hash]string // names that references may hold without an item
	unique    []strhash.Hash          // items that have unique fields
	problems  map[Problem]bool
	hints     hints
	quick     quickConformer
	subjects  map[strhash.Hash]*subject
	pending   []pending
	waiting   map[string][]change // of the current item: see [inherited]
	trace     func(Step)          // nil unless the records are only being explained
	stated    int                 // how many more records are stored as statements than in the base

	reshaped  bool // the schema is not that of the base, so what was checked there counts for nothing
	lenient   bool // an item with problems still gets its fields, as far as they go
	links     bool // the current item has references
	unsound   bool // the current expression has read a value that has a problem
	exhausted bool // an expression has taken too many steps, so the commit fails and no other is evaluated
}

func newResolver(tx *Tx) (*resolver, error) {
	r := &resolver{
		tx: tx, untouched: Begin(tx.base, tx.Options), dirty: map[strhash.Hash]bool{},
		missing: map[strhash.Hash]string{}, problems: map[Problem]bool{},
	}
	for _, name := range tx.schema.Missing() {
		r.missing[tx.hasher.Sum(name)] = name
	}
	if slices.ContainsFunc(shapingBlobs, func(name string) bool { return tx.blobs[name] != tx.base.Blobs()[name] }) {
		r.markAll()
	}
	return r, r.compile()
}

func (r *resolver) markAll() {
	r.reshaped = true
	for h := range r.tx.base.Records() {
		r.mark(h)
	}
}

func (r *resolver) marked(h strhash.Hash) bool {
	_, drafted := r.tx.drafts[h]
	return drafted || r.dirty[h]
}

// mark reports whether h is new among the records to make again.
func (r *resolver) mark(h strhash.Hash) bool {
	if r.marked(h) {
		return false
	}
	r.dirty[h] = true
	return true
}

// markStored is mark for a record that keeps its numeric id, about which byID no longer asks the base.
func (r *resolver) markStored(h strhash.Hash) bool {
	if !r.mark(h) {
		return false
	}
	if p := r.tx.base.Record(h).Parts(); p.Flags&record.HasID != 0 {
		r.ids[p.ID] = h
	}
	return true
}

// recordsPerThread is about two milliseconds of work.
const recordsPerThread = 1024

// run returns the records that change, sorted.
func (r *resolver) run() ([]boltfile.Change, error) {
	work := r.work()
	budget := newBudget(r.tx, work)
	threads := max(1, min(runtime.GOMAXPROCS(0), len(work)/recordsPerThread))
	forks, shares, errs := make([]*resolver, threads), make([][]boltfile.Change, threads), make([]error, threads)
	var running sync.WaitGroup
	for i := threads - 1; i >= 0; i-- {
		forks[i] = r.fork()
		share := func() {
			shares[i], errs[i] = forks[i].records(work[i*len(work)/threads:(i+1)*len(work)/threads], budget)
		}
		if i > 0 {
			running.Go(share)
		} else {
			share()
		}
	}
	running.Wait()
	for _, f := range forks {
		maps.Copy(r.problems, f.problems)
		r.unique, r.stated = append(r.unique, f.unique...), r.stated+f.stated
	}
	return slices.Concat(shares...), cmp.Or(errs...)
}

// fork returns a resolver for one thread's share of the work. What it shares with r no longer changes.
func (r *resolver) fork() *resolver {
	f := &resolver{
		tx: r.tx, untouched: r.untouched, dirty: r.dirty, ids: r.ids, missing: r.missing, programs: r.programs,
		parents: map[ancestor]inherited{}, problems: map[Problem]bool{}, subjects: map[strhash.Hash]*subject{},
	}
	f.quick.resolver = f
	return f
}

func (r *resolver) records(work []job, budget *budget) ([]boltfile.Change, error) {
	changes, compact := make([]boltfile.Change, 0, len(work)), r.tx.blobs[compactBlob] != ""
	for _, j := range work {
		var now record.Record
		if j.old.Flags()&record.HasLinks != 0 {
			was := j.old.Parts()
			r.stated -= min(1, len(was.Statements()))
		}
		if j.draft != nil {
			r.stated += min(1, len(j.draft.Statements))
			p := r.record(j.hash, j.draft)
			if err := budget.spend(&p); err != nil {
				return nil, err
			}
			if compact {
				p.Compact()
			}
			now = p.Encode()
		}
		if now != j.old {
			changes = append(changes, boltfile.Change{Hash: j.hash, New: string(now)})
		}
	}
	return changes, nil
}

// A job is a record to make again.
type job struct {
	hash  strhash.Hash
	draft *draft // nil if it is to go
	old   record.Record
}

// work returns, sorted, the records that the transaction can reach.
func (r *resolver) work() []job {
	tx := r.tx
	work := make([]job, 0, len(tx.drafts)+len(r.dirty))
	add := func(h strhash.Hash) { work = append(work, job{h, tx.draft(h), tx.base.Record(h)}) }
	sort := func() { slices.SortFunc(work, func(a, b job) int { return cmp.Compare(a.hash, b.hash) }) }
	for h, d := range tx.drafts {
		work = append(work, job{h, d, tx.base.Record(h)})
	}
	for h := range r.dirty {
		add(h)
	}
	for i := 0; i < len(work) && !r.reshaped; i++ {
		for _, child := range tx.base.Children(work[i].hash) {
			if r.mark(child) {
				add(child)
			}
		}
	}
	if sort(); tx.schema != nil {
		for _, h := range r.identify(work) {
			add(h)
		}
		for _, h := range r.readers(work) {
			add(h)
		}
		sort()
	}
	return work
}

// identify notes the numeric ids of the items in work. It returns the further
// items whose references may now resolve otherwise.
func (r *resolver) identify(work []job) (more []strhash.Hash) {
	base := r.tx.base
	var affected []strhash.Hash
	r.ids = make(map[int64]strhash.Hash, len(work))
	for _, j := range work {
		h, d, was := j.hash, j.draft, j.old.Parts()
		if d == nil {
			affected = append(affected, h, r.tx.hashOfDigits(was.ID))
			continue
		}
		kind := r.tx.kindOf(d)
		id, hasID := r.tx.numericID(d, kind)
		sameID := was.ID == id && (was.Flags&record.HasID != 0) == hasID
		if hasID {
			r.claimID(id, h, d, kind, sameID)
		}
		if r.reshaped || sameID && was.Name == d.Name && was.Kind == kind && was.Flags&record.Hidden == d.Flags && slices.Equal(was.Redirects, d.redirects) {
			continue
		}
		if affected = append(affected, h); was.Flags&record.HasID != 0 {
			affected = append(affected, r.tx.hashOfDigits(was.ID)) // a relative change may name it so
		}
		if hasID {
			affected = append(affected, r.tx.hashOfDigits(id)) // a number means this now
		}
		if id, ok := asID(d.Name); ok && base.WithID(id) != 0 {
			affected = append(affected, base.WithID(id)) // and digits mean a name
		}
		for _, name := range d.redirects {
			affected = append(affected, name.Hash) // it may have been known to be missing
		}
	}
	for _, target := range affected {
		for _, h := range slices.Concat(base.Referrers(target), base.Children(target)) {
			if r.markStored(h) {
				more = append(more, h)
			}
		}
	}
	// What a relative change removes is in no descendant's result, so those are not among the referrers.
	for i := 0; i < len(more) && base.Blobs()[record.StatedBlob] != ""; i++ {
		for _, child := range base.Children(more[i]) {
			if r.markStored(child) {
				more = append(more, child)
			}
		}
	}
	return more
}

// claimID notes an item's id. If it had that one before, no record outside the work can have it.
func (r *resolver) claimID(id int64, h strhash.Hash, d *draft, kind string, had bool) {
	other := r.ids[id]
	if !had {
		other = r.byID(id)
	}
	if other != 0 {
		path := value.JoinKey("", r.tx.schema.Kind(kind).ID)
		r.report(Problem{Item: d.Name, Path: path, Message: fmt.Sprintf("the id %d is also that of %q: give one of them another", id, r.tx.draft(other).Name)})
		return
	}
	r.ids[id] = h
}

func (r *resolver) byID(id int64) strhash.Hash {
	if h, ok := r.ids[id]; ok {
		return h
	}
	if h := r.tx.base.WithID(id); h != 0 && !r.marked(h) {
		return h
	}
	return 0
}

func (r *resolver) report(p Problem) { r.problems[p] = true }

// record makes the record of a draft. After a problem it need not be right.
func (r *resolver) record(h strhash.Hash, d *draft) (p record.Parts) {
	var sound bool
	if r.programs != nil && r.programs[r.tx.schema.Kind(r.tx.kindOf(d))] != nil {
		p, sound = r.complete(h, d)
	} else {
		p, sound = r.plain(d)
	}
	if !sound || !d.isLive() {
		return p
	}
	if id, ok := r.tx.numericID(d, p.Kind); ok {
		p.ID, p.Flags = id, p.Flags|record.HasID
	}
	if d.Statements != "" {
		current := d.withParents(func(name string) string { return cmp.Or(r.tx.find(name).currentName(), name) })
		p.Own, p.Flags = &record.Own{Kind: d.Kind, Fields: d.Fields, Statements: current.Statements}, p.Flags|record.HasLinks
	} else if p.Kind != d.Kind || p.Tags != d.Tags || p.Fields != d.Fields {
		p.Own = &record.Own{Kind: d.Kind, Tags: d.Tags, Fields: d.Fields}
	}
	if d.isItem() && len(uniqueSets(r.tx.schema.Kind(p.Kind))) > 0 {
		r.unique = append(r.unique, h)
	}
	return p
}

// plain returns what the parents and the schema make of a draft, but for computed defaults. It reports any problems.
func (r *resolver) plain(d *draft) (p record.Parts, sound bool) {
	p = record.Parts{
		Flags: d.Flags, Name: d.Name, Kind: d.Kind, Fields: d.Fields, Tags: d.Tags, Labels: d.Labels,
		Fingerprint: r.tx.fingerprint(d.Name), Redirects: d.redirects,
	}
	if r.waiting = nil; !d.isLive() || d.Parent == "" && d.Statements == "" && r.tx.schema == nil && r.trace == nil {
		return p, true
	} else if d.Parent != "" && !r.checkAncestors(d) {
		return p, false
	}
	if err := r.tx.schema.CheckKind(d.Kind); err != nil {
		r.report(Problem{Item: d.Name, Path: "$kind", Message: err.Error()})
		return p, false
	}
	r.links = false
	if sound = r.quick.conform(d, &p) || r.conform(d, &p); r.links {
		p.Flags |= record.HasLinks
	}
	return p, sound
}

// conform gives p what the parents and the schema make of d. If that has problems, it reports them and returns false.
func (r *resolver) conform(d *draft, p *record.Parts) bool {
	got := r.inherit(d, "")
	if r.waiting = got.waiting; d.Parent != "" {
		parent := r.tx.find(d.Parent)
		p.Parent, p.Flags = record.Name{Hash: parent.hash, Text: parent.Name}, p.Flags|record.HasLinks
	}
	kind := r.tx.schema.Kind(got.kind)
	fields, problems := kind.Conform(got.fields, schema.ConformOptions{Partial: !d.isItem(), Resolve: r.reference})
	if r.tx.SkipRules {
		problems = slices.DeleteFunc(problems, func(p schema.Problem) bool { return p.Message == "a value is required" })
	}
	if len(problems) > 0 {
		blame := r.blamer(d, kind)
		for _, fault := range problems {
			r.report(blame(fault))
		}
		if !r.lenient {
			return false
		}
	}
	var err1, err2 error
	p.Kind = got.kind
	p.Tags, err1 = EncodeTags(got.tags)
	p.Fields, err2 = value.Encode(fields)
	if err := cmp.Or(err1, err2); err != nil {
		r.report(Problem{Item: d.Name, Message: err.Error()})
	}
	return len(problems) == 0 && !got.faulty
}

// finish makes the checks that need the next snapshot, and returns all problems.
func (r *resolver) finish(next Snapshot) error {
	for _, h := range r.unique {
		r.checkUnique(next, h)
	}
	if len(r.problems) == 0 {
		return nil
	}
	return Problems(slices.SortedFunc(maps.Keys(r.problems), func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Item, b.Item), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Message, b.Message), cmp.Compare(a.Layer, b.Layer))
	}))
}
