package project

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/formula"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A target's `where:` and a layer's `remove:` keep things from players, and a
// misspelt or outdated word in one would let them through without a sign.

// A vocabulary has the words that a filter's texts can match.
type vocabulary struct {
	current func(name string) string // the item's own spelling of a name or an old name, or ""
	words   func(part string) iter.Seq[string]
}

// judge returns the texts that cannot be right as errors, and those that only match nothing today as warnings.
func (v vocabulary) judge(p *Project, e *formula.Expr, at source.Place, key string) (errs, warnings source.Problems) {
	for _, m := range e.Mentioned() {
		certain, message, near := v.fault(p, m)
		problem := parse.Errorf(at, "%s: %s", key, message)
		if problem.Suggestion = near; certain {
			errs = append(errs, problem)
		} else if message != "" {
			warnings = append(warnings, problem)
		}
	}
	return errs, warnings
}

func (v vocabulary) fault(p *Project, m formula.Mention) (certain bool, message, suggestion string) {
	if m.Part == "name" || m.Part == "parent" {
		if now := v.current(m.Text); now == m.Text {
			return false, "", ""
		} else if now != "" {
			return true, fmt.Sprintf("%q would match nothing, as the item's name is %q: write that", m.Text, now), ""
		}
		return false, fmt.Sprintf("no item is named %q", m.Text), suggest.NearestSeq(m.Text, v.words("name"))
	}
	what, otherCase := strings.TrimSuffix(m.Part, "s"), ""
	for word := range v.words(m.Part) {
		if word == m.Text {
			return false, "", ""
		} else if strings.EqualFold(word, m.Text) {
			otherCase = word
		}
	}
	if otherCase != "" {
		return true, fmt.Sprintf("%q would match nothing, as the %s is spelt %q: write that", m.Text, what, otherCase), ""
	}
	if s := p.widestSchema(); m.Part == "kind" && s.CheckKind(m.Text) != nil {
		return true, s.CheckKind(m.Text).Error(), ""
	} else if k := s.Kind(m.Text); m.Part == "kind" && k != nil && k.Name == m.Text {
		return false, "", ""
	}
	return false, fmt.Sprintf("no item has the %s %q", what, m.Text), suggest.NearestSeq(m.Text, v.words(m.Part))
}

func wordsOf(part, name, kind string, tags func() []string) []string {
	switch part {
	case "name":
		return []string{name}
	case "kind":
		return []string{kind}
	}
	return tags()
}

func vocabularyOf(s *itemreg.Snapshot) vocabulary {
	current := func(name string) string {
		if it, ok := s.Lookup(name); ok {
			return it.Name()
		} else if it, ok := s.Template(name); ok {
			return it.Name()
		}
		return ""
	}
	return vocabulary{current, func(part string) iter.Seq[string] {
		return func(yield func(string) bool) {
			for it := range s.All() {
				if slices.ContainsFunc(wordsOf(part, it.Name(), it.Kind(), it.Tags), func(word string) bool { return !yield(word) }) {
					return
				}
			}
		}
	}}
}

// vocabulary has the words of all records, also of those that a layer removes.
func (c *Checkout) vocabulary() vocabulary {
	current := func(name string) string {
		if r := c.names.current(name); r != nil {
			return r.Name
		}
		return ""
	}
	return vocabulary{current, func(part string) iter.Seq[string] {
		return func(yield func(string) bool) {
			for _, r := range c.Records {
				if slices.ContainsFunc(wordsOf(part, r.Name, r.FinalKind(), func() []string { return tagsOf(r) }), func(word string) bool { return !yield(word) }) {
					return
				}
			}
		}
	}}
}

// tagsOf returns the tags that the records of a stack give or append.
func tagsOf(item *source.Record) (tags []string) {
	for _, r := range item.Stack() {
		appended := r.Relative()[relative.Append]["tags"]
		list, _ := appended.([]any)
		tags = append(tags, r.Tags()...)
		for _, tag := range append(list, appended) {
			if text, ok := tag.(string); ok {
				tags = append(tags, text)
			}
		}
	}
	return tags
}

// compileRemove reads a layer's `remove:`, which may name what a layer that is off declares.
func (c *Checkout) compileRemove(l *Layer, scope formula.Scope) (e *formula.Expr, err error) {
	compile := func() {
		scope.Fields = c.fieldNames(scope.Schema, l.remove)
		if e, err = scope.Compile(l.remove); err == nil {
			err = errors.Join(formula.Doubts(e)...)
		}
	}
	scope.Schema = c.Project.Schema
	if compile(); err != nil {
		scope.Schema = c.Project.widestSchema()
		compile()
	}
	if err != nil {
		return nil, parse.Errorf(l.removeAt, "remove: %v", err)
	}
	errs, _ := c.vocabulary().judge(c.Project, e, l.removeAt, "remove")
	return e, errs.Err()
}

// idleRemovals warns of the texts in the layers' `remove:` that match nothing.
func (c *Checkout) idleRemovals() (warnings source.Problems) {
	for _, l := range c.Project.on {
		if l.remove == "" {
			continue
		}
		if e, err := c.compileRemove(l, formula.Scope{}); err == nil {
			_, idle := c.vocabulary().judge(c.Project, e, l.removeAt, "remove")
			warnings = append(warnings, idle...)
		}
	}
	return warnings
}
