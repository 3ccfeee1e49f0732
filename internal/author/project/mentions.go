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
	const mostNames = 200 // each is looked for in every record
	p, sources := c.Project, slices.Clone(c.Project.Sources)
	for _, l := range p.Layers {
		sources = append(sources, l.Sources...)
	}
	unsure := len(names) > mostNames || slices.ContainsFunc(sources, func(s *Source) bool { return s.RefBy != "" })
	var words []string
	for _, name := range names {
		words = append(words, c.names.fold(name))
		for _, s := range sources { // a reference may leave out its target's prefix
			if short, cut := strings.CutPrefix(c.names.fold(name), c.names.fold(s.Options.Prefix)); cut && !slices.Contains(words, short) {
				words = append(words, short)
			}
		}
	}
	mentioning := map[string]bool{}
	for _, l := range p.Layers {
		mentioning[l.Name] = unsure || l.schema.node != nil || len(l.problems) > 0 || c.mentions(l, words)
	}
	return mentioning
}

func (c *Checkout) mentions(l *Layer, words []string) bool {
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
			if r.HasOwnLayers() || slices.ContainsFunc(words, func(word string) bool { return hasWord(text, word) }) {
				return true
			}
		}
	}
	return false
}

// hasWord reports whether a text has a word with no letter or digit next to it.
func hasWord(text, word string) bool {
	isPart := func(r rune, _ int) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	for at := 0; at < len(text); at++ {
		i := strings.Index(text[at:], word)
		if i < 0 {
			break
		}
		if at += i; !isPart(utf8.DecodeLastRuneInString(text[:at])) && !isPart(utf8.DecodeRuneInString(text[at+len(word):])) {
			return true
		}
	}
	return false
}
