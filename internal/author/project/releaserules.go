package project

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/formula"
	"github.com/itemreg/itemreg/internal/formula/change"
	"github.com/itemreg/itemreg/internal/release/gate"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/schema"
)

// A releaseRule is one entry under "release_rules", with the places of its parts.
type releaseRule struct {
	gate.Rule
	kindsAt, readsAt source.Place
}

func (d *decoder) releaseRules(list []parse.Node) {
	// A schema that could not be read would make every name unknown, or none.
	sound := len(d.problems) == 0
	for i := range list {
		before := len(d.problems)
		if r := d.releaseRule(&list[i]); len(d.problems) == before {
			d.project.releaseRules = append(d.project.releaseRules, r)
		}
	}
	if sound {
		d.problems = append(d.problems, d.project.checkReleaseRules(d.project.widestSchema())...)
	}
}

func (d *decoder) releaseRule(n *parse.Node) releaseRule {
	r := releaseRule{kindsAt: d.place(n), readsAt: d.place(n)}
	r.At = fmt.Sprintf("%s:%d", filepath.Base(d.file), n.Line)
	if n.IsScalar() {
		if r.Text = strings.TrimSpace(n.Text); r.Text == "" {
			d.failf(n, "this entry is empty: give a rule, or remove the -")
		}
		return r
	}
	most := func(to *gate.Limit) func(*parse.Node) {
		return func(n *parse.Node) {
			if *to = gate.Limit(strings.ReplaceAll(n.Text, " ", "")); !to.Valid() {
				d.failf(n, "%s is a number of items from 0, or a share such as 10%%, not %s", n.Key, n.Describe())
			}
		}
	}
	before := len(d.problems)
	d.each(n, "a release rule", keys{
		"name": func(n *parse.Node) {
			r.Name = d.scalar(n.Key, n)
			if slices.ContainsFunc(d.project.releaseRules, func(other releaseRule) bool { return other.Name == r.Name }) {
				d.failf(n, "another release rule is called %q: give each a name of its own", r.Name)
			}
		},
		"kind":        func(n *parse.Node) { r.kindsAt = d.place(n); d.texts(&r.Kinds)(n) },
		"rule":        func(n *parse.Node) { r.readsAt, r.Text = d.place(n), strings.TrimSpace(d.scalar(n.Key, n)) },
		"field":       func(n *parse.Node) { r.readsAt, r.Field = d.place(n), d.scalar(n.Key, n) },
		"max_changed": most(&r.MaxChanged),
		"max_removed": most(&r.MaxRemoved),
		"max_added":   most(&r.MaxAdded),
	})
	switch limits := r.MaxChanged != "" || r.MaxRemoved != "" || r.MaxAdded != ""; {
	case len(d.problems) > before:
	case r.Text == "" && !limits:
		d.failf(n, "a release rule needs `rule:`, such as `rule: new.price >= old.price * 0.5`, or `max_changed:`, `max_removed:` or `max_added:`")
	case r.Text != "" && limits:
		d.failf(n, "`rule:` is about each item and a `max_` key about all of them: give each an entry of its own")
	case r.Field != "" && r.MaxChanged == "":
		d.failf(n, "`field:` says which changes `max_changed:` counts, and needs that key")
	}
	return r
}

// checkReleaseRules returns the faults of the release rules under a schema, which may be nil.
// A name that an open schema does not declare is left to the gate, which has the items.
func (p *Project) checkReleaseRules(s *schema.Schema) (problems source.Problems) {
	for _, r := range p.releaseRules {
		before := len(problems)
		for _, kind := range r.Kinds {
			if err := s.CheckKind(kind); err != nil {
				problems = append(problems, parse.Errorf(r.kindsAt, "%v", err))
			}
		}
		if len(problems) > before {
			continue
		}
		if err := r.checkReads(s); err != nil {
			problems = append(problems, parse.Errorf(r.readsAt, "the release rule %q: %v", r.String(), err))
		}
	}
	return problems
}

// checkReads compiles the rule for each of its kinds, one of which must have each field that it reads.
func (r releaseRule) checkReads(s *schema.Schema) error {
	kinds := r.WithHeirs(s).Kinds
	if len(kinds) == 0 {
		for _, k := range s.Kinds() {
			kinds = append(kinds, k.Name)
		}
		kinds = append(kinds, "")
	}
	var reads, known []string
	if r.Field != "" {
		reads = append(reads, r.Field)
	}
	open := false
	for _, kind := range kinds {
		k := s.Kind(kind)
		if open = open || k == nil || k.Open; k != nil {
			for _, f := range k.Fields {
				known = append(known, f.Name)
			}
		}
		if r.Text == "" {
			continue
		}
		types := change.Types{Schema: s, Kind: kind, Strict: true}
		rule, err := formula.Rules{}.CompileChange(r.Text, types, types)
		if err != nil {
			return err
		}
		for _, read := range rule.Reads {
			reads = append(reads, read.Field)
		}
	}
	for _, field := range reads {
		if !open && !slices.Contains(known, field) {
			return fmt.Errorf("unknown field %q%s", field, suggest.Hint(suggest.Nearest(field, known)))
		}
	}
	return nil
}

// rulesNote returns the [gate.RulesNote] that a build leaves.
func (p *Project) rulesNote() string {
	var rules gate.Rules
	for _, r := range p.releaseRules {
		rules = append(rules, r.Rule)
	}
	return rules.Encode()
}
