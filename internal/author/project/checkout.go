package project

import (
	"cmp"
	"slices"
	"sync"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/osfile/journal"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/migrate"
	"github.com/itemreg/itemreg/strhash"
)

// ReadOptions adjust [Project.Read].
type ReadOptions struct {
	// Cache, if set, spares parsing the files that have not changed.
	Cache *Cache
	// Progress, if set, is called now and then with the number of records parsed.
	Progress func(file string, records int)
}

// A Checkout is what a project's files held when they were read. Its errors
// are not all that a build would find, since the schema has not been applied. It never
// changes, and is safe for concurrent use.
type Checkout struct {
	// Set has a record for each item and template, with the labels and tags of other tables
	// joined to it, and the records of layers in its stack. Those that a layer removes are among them.
	source.Set
	Project *Project

	files   *files
	summary func() *originHead
	hasher  strhash.Hasher
	history history
	sources map[*source.Input]*Source
	rows    map[string]int // by file, in all tables
	idle    []pattern      // those that match no file
	unread  bool           // an error may have kept items out
	names   *names
	joined  *joinLog
}

// Read reads all the project's files. What is wrong with them is in the result.
func (p *Project) Read(opts ReadOptions) *Checkout {
	release, err := journal.Hold(p.Path)
	defer release()
	if err != nil {
		c := p.newCheckout(&files{})
		c.Errors, c.unread = source.Problems{{Message: err.Error()}}, true
		c.index()
		return c
	}
	f := p.readFiles(opts)
	if last := f.cache.reuse(f); last != nil {
		return last
	}
	return p.assemble(f)
}

// With returns the checkout that there would be if some files, by path, had other
// bytes, were new or with nil were gone, and if there were more migrations. It reads nothing from the disk.
func (c *Checkout) With(changed map[string][]byte, unsaved []migrate.Migration) *Checkout {
	return c.Project.assemble(c.files.with(c.Project, changed, unsaved))
}

// Data returns the bytes that a file had when it was read.
func (c *Checkout) Data(path string) []byte { return c.files.data(path) }

// Stale returns a file that is no longer as it was read, or "".
func (c *Checkout) Stale() string { return c.files.stale(c.Project) }

func (p *Project) newCheckout(f *files) *Checkout {
	c := &Checkout{Project: p, files: f, sources: map[*source.Input]*Source{}, rows: map[string]int{}, joined: new(joinLog)}
	c.summary = sync.OnceValue(c.summarize)
	return c
}

func (c *Checkout) index() {
	c.chooseHasher()
	c.Deduplicate(c.hasher, source.ApplyOptions{OnDuplicate: c.Project.onDuplicate, Setting: Setting})
	c.names = newNames(c)
}

// assemble does what concerns the files together.
func (p *Project) assemble(f *files) *Checkout {
	c := p.newCheckout(f)
	for _, s := range p.Sources {
		if s.Options.Layer == "" {
			c.readSource(&c.Set, s)
		}
	}
	if len(c.Inputs)+len(c.Errors) == 0 {
		c.Errors, c.Warnings = c.Warnings, nil // no pattern matches anything
	}
	c.noteUnread()
	c.index()
	c.readHistory()
	c.SplitParents(func(name string) bool { return c.names.current(name) != nil })
	for _, l := range p.on {
		c.overlay(l)
		c.names.byID = sync.OnceValue(c.names.indexIDs)
	}
	if c.history.leftOff = c.leftOff(); c.names.indirect || len(p.joins) > 0 {
		c.Detach()
		c.names.indexKinds()
	}
	c.Errors = append(c.Errors, c.RepeatedKeys(source.KeyMeanings{Schema: p.Schema, Hasher: c.hasher, KindOf: c.KindOf, Referent: c.Referent})...)
	c.link()
	for _, j := range p.joins {
		c.join(j)
	}
	return c
}

func (c *Checkout) noteUnread() {
	c.unread = c.unread || slices.ContainsFunc(c.Errors, func(p source.Problem) bool { return p.Item == "" })
}

// FinishChange completes a change to several files that a killed process left
// half made, and warns of each file that it writes. Until then [Project.Read] gives only an error.
func (p *Project) FinishChange() (warnings source.Problems, err error) {
	written, err := journal.Finish(p.Path)
	for _, file := range written {
		warnings = append(warnings, parse.Errorf(source.Place{File: file}, "written now, to finish a change that was cut short"))
	}
	return warnings, err
}

func (c *Checkout) chooseHasher() {
	if c.Project.hasher != nil {
		c.hasher = *c.Project.hasher
	} else {
		c.hasher, _ = c.Hasher() // that of an export among the sources, or the default
	}
}

func (c *Checkout) readSource(set *source.Set, s *Source) {
	records, inputs := len(set.Records), len(set.Inputs)
	c.add(set, &s.table)
	for _, in := range set.Inputs[inputs:] {
		c.sources[in] = s
	}
	if s.onDuplicate != "" {
		c.chooseHasher()
		own := source.Set{Records: set.Records[records:]}
		own.Deduplicate(c.hasher, source.ApplyOptions{OnDuplicate: s.onDuplicate, Setting: Setting})
		set.Records = append(set.Records[:records], own.Records...)
		c.absorb(&own)
	}
}

// absorb takes over the errors and warnings of another set.
func (c *Checkout) absorb(other *source.Set) {
	c.Errors, c.Warnings = append(c.Errors, other.Errors...), append(c.Warnings, other.Warnings...)
}

// add adds a table's records to a set.
func (c *Checkout) add(set *source.Set, t *table) {
	read := c.files.tables[t]
	for _, err := range read.errs {
		c.Errors = append(c.Errors, parse.Errorf(t.at, "%v", err))
	}
	// Git keeps no empty folder, so on some branch a good pattern may have nothing to match.
	for _, pat := range read.idle {
		c.Warnings, c.idle = append(c.Warnings, parse.Errorf(pat.at, "no file matches %q", pat.text)), append(c.idle, pat)
	}
	inputs, files := len(set.Inputs), c.files.read[read.from:read.to]
	if t.Options.Layer != "" {
		files = c.readOver(t, files)
	}
	set.Add(&t.Options, files...)
	for _, in := range set.Inputs[inputs:] {
		c.rows[Relative(c.Project.Dir(), in.File)] += in.Records
	}
}

// SourceOf returns the entry of the project file that an input was read by.
func (c *Checkout) SourceOf(in *source.Input) *Source { return c.sources[in] }

// PlaceOfLabel returns where a record's label in a language stands, and whether
// that is in a translation table and not in the record.
func (c *Checkout) PlaceOfLabel(r *source.Record, lang string) (at source.Place, joined bool) {
	if from, ok := c.joined.find(joinedPart{record: r, slot: Slot{Lang: lang}}); ok {
		return from.place(), true
	}
	return r.PlaceOfPart("labels." + lang), false
}

// PlaceOfTag is like [Checkout.PlaceOfLabel] for a tag and a tag table.
func (c *Checkout) PlaceOfTag(r *source.Record, tag string) (at source.Place, joined bool) {
	if from, ok := c.joined.find(joinedPart{record: r, tag: tag}); ok {
		return from.place(), true
	}
	return r.PlaceOfPart("tags"), false
}

// KindOf returns the kind that the item of a record has or inherits.
func (c *Checkout) KindOf(r *source.Record) (kind string) {
	if kind = r.FinalKind(); kind == "" {
		c.ancestry(r, func(r *source.Record) { kind = cmp.Or(kind, r.FinalKind()) })
	}
	return kind
}

// ancestry visits a record and then each of its ancestors once, those whose values win
// first. It ends in a loop too, which the commit reports.
func (c *Checkout) ancestry(r *source.Record, visit func(*source.Record)) {
	const most = 64
	var room [8]*source.Record
	seen := room[:0]
	for next := append(make([]*source.Record, 0, 4), r); len(next) > 0 && len(seen) <= most; {
		r, next = next[len(next)-1], next[:len(next)-1]
		if r == nil || slices.Contains(seen, r) {
			continue
		}
		visit(r)
		seen = append(seen, r)
		for _, name := range slices.Backward(r.FinalParents()) {
			next = append(next, c.names.current(name))
		}
	}
}
