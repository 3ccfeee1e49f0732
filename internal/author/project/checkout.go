package project

import (
	"cmp"
	"os"
	"slices"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/osfile/journal"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/migrate"
	"github.com/itemreg/itemreg/strhash"
)

// ReadOptions adjust [Project.Read].
type ReadOptions struct {
	// Open, if set, gives the bytes of a data file. It lets a caller try an edit before saving it.
	Open func(path string) ([]byte, error)
	// Progress, if set, is called now and then with the number of records read.
	Progress func(file string, records int)
	// Unsaved are migrations to try beside those in the project's folder.
	Unsaved []migrate.Migration
}

// A Checkout is what a project's files held when they were read. Its errors
// are not all that a build would find, since the schema has not been applied.
type Checkout struct {
	// Set has a record for each item and template, with the labels and tags of
	// other tables joined to it.
	source.Set
	Project *Project

	opts    ReadOptions
	hasher  strhash.Hasher
	history history
	sources map[*source.Input]*Source
	rows    map[string]int // by file, in all tables
	idle    []pattern      // those that match no file
	unread  bool           // an error may have kept items out
	names   *names
	joined  map[joinedPart]cell
}

// Read reads all the project's files. What is wrong with them is in the result.
func (p *Project) Read(opts ReadOptions) *Checkout {
	if opts.Open == nil {
		opts.Open = parse.ReadFile
	}
	c := &Checkout{Project: p, opts: opts, sources: map[*source.Input]*Source{}, rows: map[string]int{}, joined: map[joinedPart]cell{}}
	release, err := journal.Hold(p.Path)
	defer release()
	if err != nil {
		c.Errors, c.unread = source.Problems{{Message: err.Error()}}, true
		c.chooseHasher()
		c.names = newNames(c)
		return c
	}
	for _, s := range p.Sources {
		c.readSource(s)
	}
	if len(c.Inputs)+len(c.Errors) == 0 {
		c.Errors, c.Warnings = c.Warnings, nil // no pattern matches anything
	}
	c.unread = slices.ContainsFunc(c.Errors, func(p source.Problem) bool { return p.Item == "" })
	c.chooseHasher()
	c.Deduplicate(c.hasher, source.ApplyOptions{OnDuplicate: p.onDuplicate, Setting: Setting})
	c.names = newNames(c)
	c.readHistory()
	c.link()
	for _, j := range p.joins {
		c.join(j)
	}
	return c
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

func (c *Checkout) readSource(s *Source) {
	records, inputs := len(c.Records), len(c.Inputs)
	c.read(&c.Set, &s.table, s.Options)
	for _, in := range c.Inputs[inputs:] {
		c.sources[in] = s
	}
	if s.onDuplicate != "" {
		c.chooseHasher()
		own := source.Set{Records: c.Records[records:]}
		own.Deduplicate(c.hasher, source.ApplyOptions{OnDuplicate: s.onDuplicate, Setting: Setting})
		c.Records = append(c.Records[:records], own.Records...)
		c.absorb(&own)
	}
}

// absorb takes over the errors and warnings of another set.
func (c *Checkout) absorb(other *source.Set) {
	c.Errors, c.Warnings = append(c.Errors, other.Errors...), append(c.Warnings, other.Warnings...)
}

// read adds a table's records to a set.
func (c *Checkout) read(set *source.Set, t *table, opts source.Options) {
	p := c.Project
	w := &walk{dir: p.Dir()}
	files, idle := p.files(t, w)
	for _, err := range w.errs {
		c.Errors = append(c.Errors, parse.Errorf(t.at, "%v", err))
	}
	// Git keeps no empty folder, so on some branch a good pattern may have nothing to match.
	for _, pat := range idle {
		c.Warnings, c.idle = append(c.Warnings, parse.Errorf(pat.at, "no file matches %q", pat.text)), append(c.idle, pat)
	}
	opts.Progress = c.opts.Progress
	opts.Open = func(file string) ([]byte, error) {
		data, err := c.opts.Open(file)
		if info, statErr := os.Stat(file); err != nil && (os.IsNotExist(statErr) || statErr == nil && info.IsDir()) {
			if i := slices.IndexFunc(t.patterns, func(pat pattern) bool { return resolve(p.Dir(), pat.text) == file }); i >= 0 {
				err = t.patterns[i].noFile(file)
			}
		}
		return data, err
	}
	inputs := len(set.Inputs)
	set.Read(opts, files...)
	for _, in := range set.Inputs[inputs:] {
		c.rows[Relative(p.Dir(), in.File)] += in.Records
	}
}

// Find returns the record of the item or template with a name, or nil.
func (c *Checkout) Find(name string) *source.Record { return c.names.record(name) }

// SourceOf returns the entry of the project file that a record was read by.
func (c *Checkout) SourceOf(r *source.Record) *Source { return c.sources[r.Input] }

// PlaceOfLabel returns where a record's label in a language stands, and whether
// that is in a translation table and not in the record.
func (c *Checkout) PlaceOfLabel(r *source.Record, lang string) (at source.Place, joined bool) {
	if from, ok := c.joined[joinedPart{record: r, text: lang}]; ok {
		return from.place(), true
	}
	return r.PlaceOfPart("labels." + lang), false
}

// PlaceOfTag is like [Checkout.PlaceOfLabel] for a tag and a tag table.
func (c *Checkout) PlaceOfTag(r *source.Record, tag string) (at source.Place, joined bool) {
	if from, ok := c.joined[joinedPart{record: r, text: tag, tag: true}]; ok {
		return from.place(), true
	}
	return r.PlaceOfPart("tags"), false
}

// kindOf returns the kind that a record has or inherits.
func (c *Checkout) kindOf(r *source.Record) (kind string) {
	c.ancestry(r, func(r *source.Record) { kind = cmp.Or(kind, r.Kind) })
	return kind
}

// ancestry visits a record and then its parents. It ends in a loop too, which the commit reports.
func (c *Checkout) ancestry(r *source.Record, visit func(*source.Record)) {
	const deepest = 64
	for depth := 0; r != nil && depth <= deepest; depth++ {
		if visit(r); r.Parent == "" {
			return
		}
		r = c.names.current(r.Parent)
	}
}
