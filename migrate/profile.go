package migrate

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/release/gate"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/strhash"
)

// A profile is what [Suggest] knows of an item in one release.
type profile struct {
	item    *itemreg.Item
	name    string // the item's, at hand for sorting
	kept    string // its name in the next release, if both have it
	words   []string
	fields  []field  // sorted by path, with kind, tags and labels
	whole   string   // all values that say neither its name nor its id
	uses    []string // the fields of kept items that name it
	place   place
	unsaved bool // it needs no migration, and is no item's successor
}

// A field is a path with its value as JSON.
type field struct{ path, text string }

// value returns the text at a path, or "".
func (p *profile) value(path string) string {
	if i, ok := slices.BinarySearchFunc(p.fields, path, func(f field, path string) int { return strings.Compare(f.path, path) }); ok {
		return p.fields[i].text
	}
	return ""
}

// A place is where an item that one release lacks stands in the order of ids.
type place struct {
	after, before string // the kept items around it
	offset, run   int    // it is number offset of the run items between those
}

// A comparison holds two releases, and what their kept items tell about each field.
type comparison struct {
	old, next      []*profile
	removed, added []*profile

	keptByWord   map[string][]*profile // as the old release has them
	keptNames    map[string]bool       // their words, with spaces between
	variantWords map[string]bool       // the answers of marksVariants

	// Only what an added item has can be shared with it, so only that is counted,
	// in both releases together.
	holders map[field]int
	wholes  map[string]int

	wordUses  map[string]int  // in both releases together
	unstable  map[string]bool // paths whose values kept items mostly did not keep
	naming    map[string]bool // paths with text that tells items apart: labels, icons
	idPath    string
	stableIDs bool
}

const labelPath = "label "

// compare goes no further than finding what was removed, if that is nothing.
func compare(old, next *itemreg.Snapshot) *comparison {
	g := gate.New(old, next)
	c := &comparison{
		old: profiles(old, g), next: profiles(next, g),
		holders: map[field]int{}, wholes: map[string]int{}, wordUses: map[string]int{}, unstable: map[string]bool{}, naming: map[string]bool{},
	}
	heirs := c.match(g, next)
	if len(c.removed) == 0 {
		return c
	}
	var scratch []field
	for _, p := range c.next {
		scratch = fieldsOf(scratch[:0], p.item)
		p.words, p.fields = words(p.name), slices.Clone(scratch)
	}
	seen, changed := map[string]int{}, map[string]int{}
	for i, p := range c.old {
		scratch = fieldsOf(scratch[:0], p.item)
		now := heirs[i]
		if now != nil && now.name == p.name && slices.Equal(scratch, now.fields) {
			p.words, p.fields = now.words, now.fields // as for most items
		} else {
			p.words, p.fields = words(p.name), slices.Clone(scratch)
		}
		if now == nil {
			continue
		}
		for _, f := range p.fields {
			if seen[f.path]++; now.value(f.path) != f.text {
				changed[f.path]++
			}
		}
	}
	for path, n := range changed {
		c.unstable[path] = 2*n > seen[path]
	}
	c.indexKept()
	c.classify(old)
	c.stableIDs = seen[c.idPath] > 0 && 100*changed[c.idPath] <= seen[c.idPath]
	for _, release := range [][]*profile{c.old, c.next} {
		c.locate(release)
		c.findUses(release)
	}
	c.count()
	return c
}

func profiles(s *itemreg.Snapshot, g *gate.Gate) []*profile {
	list := make([]*profile, 0, s.Len())
	for it := range s.All() {
		list = append(list, &profile{item: it, name: strings.Clone(it.Name()), unsaved: g.Unsaved(it)})
	}
	slices.SortFunc(list, func(a, b *profile) int { return cmp.Compare(a.name, b.name) })
	return list
}

// match finds what was kept, removed and added. It returns what each old item
// became, or nil. A merged one gets nil too: it says nothing about how fields change.
func (c *comparison) match(g *gate.Gate, next *itemreg.Snapshot) []*profile {
	heirs := make([]*profile, len(c.old))
	byItem := make(map[*itemreg.Item]*profile, len(c.next))
	for _, p := range c.next {
		byItem[p.item] = p
	}
	for i, p := range c.old {
		heir, err := g.Resolve(p.name)
		if errors.Is(err, itemreg.ErrNotFound) && !p.unsaved {
			c.removed = append(c.removed, p)
		}
		if err != nil {
			continue
		}
		now := byItem[heir]
		if p.kept, now.kept = now.name, now.name; gate.HashOf(next, p.name) == heir.Hash() {
			heirs[i] = now
		}
	}
	for _, p := range c.next {
		if p.kept == "" && !p.unsaved {
			c.added = append(c.added, p)
		}
	}
	return heirs
}

func (c *comparison) indexKept() {
	c.keptByWord, c.keptNames = map[string][]*profile{}, make(map[string]bool, len(c.old))
	c.variantWords = map[string]bool{}
	for _, p := range c.old {
		if p.kept == "" {
			continue
		}
		c.keptNames[strings.Join(p.words, " ")] = true
		for _, word := range p.words {
			c.keptByWord[word] = append(c.keptByWord[word], p)
		}
	}
}

// fieldsOf fills an empty list. Kind, tags and labels hide a field that has their path.
func fieldsOf(list []field, it *itemreg.Item) []field {
	for lang, text := range it.Labels() {
		list = append(list, field{labelPath + lang, value.JSON(text)})
	}
	if tags := it.Tags(); len(tags) > 0 {
		list = append(list, field{"its tags", "[" + strings.Join(slices.Sorted(slices.Values(tags)), ", ") + "]"})
	}
	if it.Kind() != "" {
		list = append(list, field{"its kind", "(" + it.Kind() + ")"})
	}
	list = flatten(list, "", it.Fields())
	slices.SortStableFunc(list, func(a, b field) int { return strings.Compare(a.path, b.path) })
	return slices.CompactFunc(list, func(a, b field) bool { return a.path == b.path })
}

func flatten(list []field, path string, v any) []field {
	switch v := v.(type) {
	case map[string]any:
		for key, inner := range v {
			list = flatten(list, value.JoinKey(path, key), inner)
		}
	case []any:
		for i, inner := range v {
			list = flatten(list, value.JoinIndex(path, i), inner)
		}
	default:
		var buffer [64]byte
		list = append(list, field{path, string(value.AppendJSON(buffer[:0], v))})
	}
	return list
}

// classify finds the id, which is the declared one or else a field called so,
// and the fields that name an item.
func (c *comparison) classify(old *itemreg.Snapshot) {
	texts, distinct := map[string]int{}, map[string]map[string]bool{}
	for _, p := range c.old {
		if k := old.Schema().Kind(p.item.Kind()); k != nil && k.ID != "" {
			c.idPath = k.ID
		}
		for _, f := range p.fields {
			if c.idPath == "" && f.text[0] <= '9' && f.text[0] != '"' && slices.Contains(idFields, value.Loose(f.path)) {
				if _, err := strconv.Atoi(f.text); err == nil {
					c.idPath = f.path
				}
			}
			if f.text[0] != '"' || c.naming[f.path] || strings.Contains(f.path, "[") {
				continue
			}
			if texts[f.path]++; distinct[f.path] == nil {
				distinct[f.path] = map[string]bool{}
				c.naming[f.path] = strings.HasPrefix(f.path, labelPath) || strings.HasSuffix(value.Loose(f.path), "name")
			}
			distinct[f.path][f.text] = true
		}
	}
	for path, n := range texts {
		c.naming[path] = c.naming[path] || n >= minTexts && 10*len(distinct[path]) >= 8*n
	}
}

var idFields = []string{"id", "itemid", "index", "number", "no", "row"}

// minTexts is how many items must have a text field before their differing means anything.
const minTexts = 20

// locate gives each item that is not kept its place.
func (c *comparison) locate(release []*profile) {
	type numbered struct {
		*profile
		id int64
	}
	ordered := make([]numbered, 0, len(release))
	for _, p := range release {
		if id, err := strconv.ParseInt(p.value(c.idPath), 10, 64); err == nil {
			ordered = append(ordered, numbered{p, id})
		}
	}
	slices.SortStableFunc(ordered, func(a, b numbered) int { return cmp.Compare(a.id, b.id) })
	after, start := "", 0
	for i := 0; i <= len(ordered); i++ {
		before := ""
		if i < len(ordered) {
			if before = ordered[i].kept; before == "" {
				continue
			}
		}
		for offset, p := range ordered[start:i] {
			p.place = place{after, before, offset, i - start}
		}
		after, start = before, i+1
	}
}

// findUses fills in the uses of the items that are not kept.
func (c *comparison) findUses(release []*profile) {
	unmatched := map[string]*profile{}
	for _, p := range release {
		if p.kept == "" {
			unmatched[value.JSON(strhash.Fold(p.name))] = p
		}
	}
	for _, p := range release {
		for _, f := range p.fields {
			if p.kept == "" || f.text[0] != '"' {
				continue
			}
			if used := unmatched[strhash.Fold(f.text)]; used != nil && len(used.uses) < maxSharing {
				used.uses = append(used.uses, p.kept+"'s "+f.path)
			}
		}
	}
}

// unshared stands for a whole that no added item has. No real one looks like it.
const unshared = "-"

// count fills in each whole, and the counts of both releases.
func (c *comparison) count() {
	var whole []byte
	summarize := func(p *profile) {
		whole = whole[:0]
		for _, f := range p.fields {
			if f.path != c.idPath && !c.unstable[f.path] && !c.naming[f.path] {
				whole = append(append(append(append(whole, '\n'), f.path...), '='), f.text...)
			}
		}
	}
	for _, p := range c.added {
		summarize(p)
		c.wholes[string(whole)] = 0
		for _, f := range p.fields {
			c.holders[f] = 0
		}
	}
	for _, p := range slices.Concat(c.old, c.next) {
		summarize(p)
		p.whole = unshared
		if _, counted := c.wholes[string(whole)]; counted {
			p.whole = string(whole)
			c.wholes[p.whole]++
		}
		for _, f := range p.fields {
			if n, counted := c.holders[f]; counted {
				c.holders[f] = n + 1
			}
		}
		for _, word := range p.words {
			c.wordUses[word]++
		}
	}
}

// rarity is 1 for a value that one item of each release has, and 0 for one that all have.
func (c *comparison) rarity(f field) float64 {
	all := float64(len(c.old) + len(c.next))
	if c.holders[f] <= 2 {
		return 1
	}
	return math.Log(all/float64(c.holders[f])) / math.Log(all/2)
}

// words splits a name at punctuation, capitals and digits.
func words(name string) []string {
	if gate.IsHash(name) {
		return nil
	}
	var spaced []rune
	var last rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(last) || unicode.IsDigit(r) != unicode.IsDigit(last) || unicode.Is(unicode.Han, r) {
			spaced = append(spaced, ' ')
		}
		spaced, last = append(spaced, r), r
	}
	return strings.FieldsFunc(strhash.Fold(string(spaced)), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) })
}

// likeness is the share of two names that the other has too, where a rare word
// counts for more than a common one.
func (c *comparison) likeness(a, b []string) float64 {
	if len(a) > 0 && strings.Join(a, "") == strings.Join(b, "") {
		return 1
	}
	var shared, total float64
	for _, side := range [][2][]string{{a, b}, {b, a}} {
		for _, word := range side[0] {
			weight := math.Log(4 + float64(len(c.old)+len(c.next))/float64(c.wordUses[word]))
			best := 0.0
			for _, other := range side[1] {
				best = max(best, wordLikeness(word, other))
			}
			shared, total = shared+weight*best, total+weight
		}
	}
	if total == 0 {
		return 0
	}
	return shared / total
}

// minStem is how many letters two words must start with alike to be related.
const minStem = 3

// wordLikeness counts what two words start and end with: zombie, zombified.
func wordLikeness(a, b string) float64 {
	if a == b {
		return 1
	}
	n, start, end := min(len(a), len(b)), 0, 0
	for start < n && a[start] == b[start] {
		start++
	}
	for start+end < n && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	if start < minStem || unicode.IsDigit(rune(a[0])) {
		return 0
	}
	return 2 * float64(start+end) / float64(len(a)+len(b))
}
