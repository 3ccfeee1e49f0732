package project

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/strhash"
)

// names finds the record that a cell of another table means. A cell that is to
// name an item of certain kinds is tried as
//
//  1. a value of the field that a source of such items gives as ref_by,
//  2. the numeric id, if it is a number,
//  3. a name, or an old one,
//  4. a key that lacks the prefix of a source of such items.
type names struct {
	c     *Checkout
	byID  func() map[int64]*source.Record
	kinds map[string]*kindNames
	// indirect says that some cell may need step 1 or 4, which a commit knows nothing of.
	indirect bool
	hints    map[string]string
}

// kindNames are the ways beside its name to refer to an item of one kind.
type kindNames struct {
	prefixes []string // "" among them if some have none
	refBy    string
	byValue  map[string]*source.Record
}

func newNames(c *Checkout) *names {
	n := &names{c: c, kinds: map[string]*kindNames{}, hints: map[string]string{}}
	n.byID = sync.OnceValue(n.indexIDs)
	n.indirect = slices.ContainsFunc(c.Project.Sources, func(s *Source) bool { return s.RefBy != "" || s.Options.Prefix != "" })
	return n
}

func (n *names) fold(name string) string {
	if n.c.hasher.CaseSensitive {
		return name
	}
	return strhash.Fold(name)
}

// current returns the record with a name, following the renames of the migrations.
func (n *names) current(name string) *source.Record {
	if r := n.c.Find(name); r != nil {
		return r
	}
	if len(n.c.history.current) == 0 {
		return nil
	}
	if now, ok := n.c.history.current[n.fold(name)]; ok {
		return n.c.Find(now)
	}
	return nil
}

// indexKinds notes each kind's prefixes and the values of its ref_by field.
func (n *names) indexKinds() {
	c := n.c
	seen := map[*Source]bool{}
	for i := range c.Records {
		r := c.Records[i]
		if r.Template {
			continue
		}
		s, kind := c.SourceOf(r.Input), c.KindOf(r)
		if first := r.Replaced(); first != nil {
			s = c.SourceOf(first[0].Input)
		}
		k := n.kinds[kind]
		if k == nil {
			k = &kindNames{byValue: map[string]*source.Record{}}
			n.kinds[kind] = k
		}
		if !slices.Contains(k.prefixes, s.Options.Prefix) {
			k.prefixes = append(k.prefixes, s.Options.Prefix)
			slices.Sort(k.prefixes)
		}
		if s.RefBy == "" {
			continue
		}
		field, text := refValue(r, s)
		if seen[s] = seen[s] || text != ""; text == "" {
			continue
		}
		if k.refBy = s.RefBy; k.byValue[text] == nil {
			k.byValue[text] = r
			continue
		}
		first := k.byValue[text]
		c.Errors = append(c.Errors, source.Problem{Place: r.PlaceOf(field), Item: r.Name, Path: field,
			Message: fmt.Sprintf("%s is also the %s of %q (%s), and references go by it: give one of them another", text, field, first.Name, first.Place())})
	}
	for _, s := range c.Project.Sources {
		if found, read := seen[s]; read && !found {
			c.Errors = append(c.Errors, parse.Errorf(s.at, "`ref_by:` names the field %q, which no record has", s.RefBy))
		}
	}
}

// refValue returns the name of a record's ref_by field as the record spells it, and its text.
func refValue(r *source.Record, s *Source) (field, text string) {
	if strings.EqualFold(s.RefBy, r.Input.Key) {
		return r.Input.Key, strings.TrimPrefix(r.Name, s.Options.Prefix)
	}
	field, v := r.FinalField(s.RefBy)
	return field, scalarText(v)
}

// scalarText returns text as it is, a number or bool as it is written, and "" for anything else.
func scalarText(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case int64, uint64, float64, bool:
		return value.JSON(v)
	}
	return ""
}

func (n *names) indexIDs() map[int64]*source.Record {
	byID := map[int64]*source.Record{}
	for _, r := range n.c.Records {
		if k := n.c.Project.Schema.Kind(n.c.KindOf(r)); k != nil && k.ID != "" && !r.Template {
			if spelt, v := r.FinalField(k.ID); spelt == k.ID {
				if id, ok := v.(int64); ok {
					byID[id] = r
				}
			}
		}
	}
	return byID
}

// A match is what a cell means.
type match struct {
	record *source.Record
	other  *source.Record // set if it can mean either
	direct bool           // a commit would find the same
}

// find looks a cell's text up among the items of some kinds, or with none among all.
func (n *names) find(text string, kinds []string) (m match) {
	add := func(r *source.Record) {
		switch {
		case r == nil || r == m.record || len(kinds) > 0 && (r.Template || !slices.Contains(kinds, n.c.KindOf(r))):
		case m.record == nil:
			m.record = r
		default:
			m.other = r
		}
	}
	numbered := false
	for _, kind := range kinds {
		if k := n.kinds[kind]; k != nil && k.refBy != "" {
			add(k.byValue[text])
			numbered = true
		}
	}
	if m.record != nil {
		return m
	}
	if text != "" && text[0] <= '9' && (!numbered || len(kinds) > 1) { // spares each name the making of an error
		if id, err := strconv.ParseInt(text, 10, 64); err == nil && strconv.FormatInt(id, 10) == text {
			add(n.byID()[id])
		}
	}
	if m.record == nil {
		add(n.current(text))
	}
	if m.direct = m.record != nil; m.direct {
		return m
	}
	for _, prefix := range n.prefixes(kinds) {
		add(n.current(prefix + text))
	}
	return m
}

// prefixes returns the key prefixes that the items of the kinds have.
func (n *names) prefixes(kinds []string) (all []string) {
	if len(kinds) == 1 && n.kinds[kinds[0]] != nil {
		return slices.Clip(n.kinds[kinds[0]].prefixes)
	}
	for _, kind := range kinds {
		if k := n.kinds[kind]; k != nil {
			all = append(all, k.prefixes...)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// complain says why a cell does not mean exactly one item.
func (n *names) complain(text string, kinds []string, m match) (message, suggestion string) {
	if m.other != nil {
		return fmt.Sprintf("%q can mean %q or %q: write the one that is meant in full", text, m.record.Name, m.other.Name), ""
	}
	what := "item"
	if len(kinds) > 0 {
		what = "item of kind " + strings.Join(kinds, " or ")
	}
	for _, kind := range kinds {
		if k := n.kinds[kind]; k != nil && k.refBy != "" {
			return fmt.Sprintf("no %s has the %s %s", what, k.refBy, parse.Quote(text)), ""
		}
	}
	if _, err := strconv.ParseInt(text, 10, 64); err == nil {
		return fmt.Sprintf("no %s has the name or id %s", what, text), ""
	}
	return fmt.Sprintf("no %s is named %s", what, parse.Quote(text)), n.nearest(text, kinds)
}

// nearest returns the key that is most like text. Past a bounded amount of work it gives up.
func (n *names) nearest(text string, kinds []string) string {
	const mostComparisons = 20_000_000
	c, key := n.c, fmt.Sprint(kinds, text)
	if _, done := n.hints[key]; !done && len(n.hints) <= mostComparisons/max(len(c.Records), 1) {
		n.hints[key] = suggest.NearestSeq(text, func(yield func(string) bool) {
			for i := range c.Records {
				r := c.Records[i]
				name, wanted := r.Name, len(kinds) == 0
				if !wanted && slices.Contains(kinds, c.KindOf(r)) {
					name, wanted = strings.TrimPrefix(name, c.SourceOf(r.Input).Options.Prefix), true
				}
				if wanted && !yield(name) {
					return
				}
			}
		})
		// A key of another table, where no kind was asked for, is a hint by its full name.
		for _, s := range c.Project.Sources {
			if r := n.c.Find(s.Options.Prefix + text); r != nil && len(kinds) == 0 {
				n.hints[key] = r.Name
			}
		}
	}
	return n.hints[key]
}

// Referent returns the name of the one item of some kinds that a reference in a file means, or "".
func (c *Checkout) Referent(text string, kinds []string) string {
	if m := c.names.find(text, kinds); m.record != nil && m.other == nil {
		return m.record.Name
	}
	return ""
}
