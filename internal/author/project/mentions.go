package project

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/itemreg/itemreg/internal/author/source"
)

// Mentioning returns the layers whose files or schema may name an item by one of some names, ids or hashes. It
// reads only those files, and where it cannot tell, as when one of them has an error, it includes the layer.
func (c *Checkout) Mentioning(names []string) map[string]bool {
	p, sources := c.Project, slices.Clone(c.Project.Sources)
	for _, l := range p.Layers {
		sources = append(sources, l.Sources...)
	}
	unsure := slices.ContainsFunc(sources, func(s *Source) bool { return s.RefBy != "" })
	words := &wordSet{has: map[string]bool{}}
	for _, name := range names {
		words.add(c.names.fold(name))
		for _, s := range sources { // a reference may leave out its target's prefix
			if short, cut := strings.CutPrefix(c.names.fold(name), c.names.fold(s.Options.Prefix)); cut {
				words.add(short)
			}
		}
	}
	mentioning := map[string]bool{}
	for _, l := range p.Layers {
		mentioning[l.Name] = unsure || l.schema.node != nil || len(l.problems) > 0 || c.mentions(l, words)
	}
	return mentioning
}

func (c *Checkout) mentions(l *Layer, words *wordSet) bool {
	p := c.Project
	for _, t := range (&Project{Sources: l.Sources, joins: l.joins}).tables() {
		var set source.Set
		w, opts := &walk{dir: p.Dir()}, t.Options
		files, _ := p.files(t, w)
		opts.Open = c.files.open
		if set.Read(opts, files...); len(set.Errors)+len(w.errs) > 0 {
			return true
		}
		for _, r := range set.Records {
			text := c.names.fold(fmt.Sprintln(r.Name, r.Parents(), r.Fields(), r.Relative()))
			if r.HasOwnLayers() || words.anyIn(text) {
				return true
			}
		}
	}
	return false
}

// A wordSet is looked for in a text in a time that does not depend on how many words it has.
type wordSet struct {
	has     map[string]bool
	lengths []int // each once
}

func (s *wordSet) add(word string) {
	if s.has[word] = true; !slices.Contains(s.lengths, len(word)) {
		s.lengths = append(s.lengths, len(word))
	}
}

// anyIn reports whether a text has one of the words with no letter or digit next to it.
func (s *wordSet) anyIn(text string) bool {
	isPart := func(r rune, _ int) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	for start := range text {
		if isPart(utf8.DecodeLastRuneInString(text[:start])) {
			continue
		}
		for _, n := range s.lengths {
			if end := start + n; end <= len(text) && !isPart(utf8.DecodeRuneInString(text[end:])) && s.has[text[start:end]] {
				return true
			}
		}
	}
	return false
}
