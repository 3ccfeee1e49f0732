package propose

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
)

// A fieldOf is a field of the items that one table is the first to have.
type fieldOf struct {
	table *table
	name  string
}

// finish writes the proposal and builds it. Where the data breaks a guessed type, it takes that guess back.
func (p *proposer) finish() (*Proposal, error) {
	text := p.text(true)
	if _, err := project.Parse(p.path, []byte(text)); err != nil {
		p.notef("Left out the schema, which would not be valid: %v", strings.SplitN(err.Error(), "\n", 2)[0])
		return p.build(p.text(false))
	}
	first, err := p.build(text)
	if p.loose = p.faultyFields(first); err != nil || len(p.loose) == 0 {
		return first, err
	}
	loosened, err := p.build(p.text(true))
	if err != nil {
		return nil, err
	}
	for field := range p.faultyFields(loosened) {
		delete(p.loose, field) // the fault is the data's
	}
	if len(p.loose) == 0 {
		return first, nil
	}
	for _, t := range p.tables {
		for _, k := range t.kinds {
			for _, name := range slices.Sorted(maps.Keys(k.shape.members)) {
				if p.loose[fieldOf{t, name}] {
					p.notef("Declared %s of %s as any, since no other guess fits all its values", parse.Quote(name), p.relative(t.files[0]))
				}
			}
		}
	}
	return p.build(p.text(true))
}

// build tries a project in memory.
func (p *proposer) build(text string) (*Proposal, error) {
	proposal := &Proposal{Text: text, Notes: p.notes}
	parsed, err := project.Parse(p.path, []byte(text))
	if err == nil {
		s, buildErr := parsed.Read(project.ReadOptions{}).Snapshot()
		if err = buildErr; err == nil {
			proposal.Items = s.Len()
		}
	}
	if problems, isList := errors.AsType[source.Problems](err); isList {
		proposal.Problems, err = problems, nil
	}
	return proposal, err
}

// faultyFields returns the fields that a build has problems with, but for references to what exists nowhere.
func (p *proposer) faultyFields(built *Proposal) map[fieldOf]bool {
	tables := map[source.Place][]*table{}
	unnamed := map[string]bool{} // what key-less records call themselves
	for _, t := range p.tables {
		if t.keyless && len(built.Problems) > 0 {
			ids, _ := t.column(cmp.Or(t.field("key"), t.field("id")))
			maps.Copy(unnamed, ids)
		}
		for _, file := range t.files {
			at := source.Place{File: p.relative(file), Sheet: t.sheet}
			tables[at] = append(tables[at], t)
		}
	}
	fields := map[fieldOf]bool{}
	for _, problem := range built.Problems {
		_, name, _ := strings.Cut(problem.Message, `"`)
		name, _, _ = strings.Cut(name, `"`)
		if path, err := value.ParsePath(problem.Path); err == nil && (!source.IsDangling(problem) || unnamed[name]) {
			for _, t := range tables[source.Place{File: p.relative(problem.File), Sheet: problem.Sheet}] {
				fields[fieldOf{t, path[0].Key}] = true
			}
		}
	}
	return fields
}
