package index

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A Filter chooses items by kind and tags. The zero value allows all.
type Filter struct {
	kinds, with, without []string
}

// NewFilter returns a filter for the items of one of the kinds (any, if there are
// none) that have every tag in with and none in without. Case makes no difference.
func NewFilter(kinds, with, without []string) Filter {
	return Filter{foldTags(kinds), foldTags(with), foldTags(without)}
}

func foldTag(tag string) string { return strings.ToLower(strings.ToUpper(norm.NFKC.String(tag))) }

func foldTags(tags []string) []string {
	keys := make([]string, len(tags))
	for i, tag := range tags {
		keys[i] = foldTag(tag)
	}
	return keys
}

func (f *Filter) empty() bool { return len(f.kinds)+len(f.with)+len(f.without) == 0 }

func (f *Filter) allows(g *group) bool {
	lacks := func(tag string) bool { return !g.has(tag) }
	return (len(f.kinds) == 0 || slices.Contains(f.kinds, g.kindKey)) &&
		!slices.ContainsFunc(f.with, lacks) && !slices.ContainsFunc(f.without, g.has)
}

// A group is a kind and a list of tags. Many items share one, so filtering and
// counting are done once for all of them.
type group struct {
	kind, kindKey string
	tags, tagKeys []string
}

func newGroup(kind string, tags []string) group {
	return group{kind, foldTag(kind), tags, foldTags(tags)}
}

func (g *group) has(key string) bool { return slices.Contains(g.tagKeys, key) }

// Counts says how many items matched, and how many of them have each tag and
// kind, most frequent first.
type Counts struct {
	Total       int
	Tags, Kinds []Count
}

// A Count is the number of matching items that have a tag or kind. Spellings
// that a filter does not tell apart are counted as the first in byte order.
type Count struct {
	Name  string
	Items int
}

// A tally collects Counts.
type tally struct {
	total       int
	tags, kinds counter
}

func (t *tally) add(g *group, items int) {
	t.total += items
	if g.kind != "" {
		t.kinds.add(g.kindKey, g.kind, items)
	}
	for i, key := range g.tagKeys {
		if !slices.Contains(g.tagKeys[:i], key) {
			t.tags.add(key, g.tags[i], items)
		}
	}
}

func (t *tally) result() Counts { return Counts{t.total, t.tags.sorted(), t.kinds.sorted()} }

type counter struct{ byKey map[string]Count }

func (c *counter) add(key, name string, items int) {
	if c.byKey == nil {
		c.byKey = map[string]Count{}
	}
	if old, ok := c.byKey[key]; ok {
		name, items = min(name, old.Name), items+old.Items
	}
	c.byKey[key] = Count{name, items}
}

func (c *counter) sorted() []Count {
	var counts []Count
	for _, count := range c.byKey {
		counts = append(counts, count)
	}
	slices.SortFunc(counts, func(a, b Count) int { return cmp.Or(b.Items-a.Items, compareNames(a.Name, b.Name)) })
	return counts
}
