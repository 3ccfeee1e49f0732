package migrate

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/gate"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/strhash"
)

// A profile is what [Suggest] knows of an item in one release.
type profile struct {
	item   *itemreg.Item
	name   string // the item's, at hand for sorting
	kept   string // its name in the next release, if both have it
	words  []string
	values map[string]string // JSON text by path, with kind, tags and labels
	paths  []string          // sorted
	whole  string            // all values that say neither its name nor its id
	uses   []string          // the fields of kept items that name it
	place  place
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

	keptByWord map[string][]*profile // as the old release has them
	keptNames  map[string]bool       // their words, with spaces between

	holders   map[string]int  // of each path=value and each whole, in both releases together
	wordUses  map[string]int  // in both releases together
	unstable  map[string]bool // paths whose values kept items mostly did not keep
	naming    map[string]bool // paths with text that tells items apart: labels, icons
	idPath    string
	stableIDs bool
}

const labelPath = "label "

func compare(old, next *itemreg.Snapshot) *comparison {
	g := gate.New(old, next)
	c := &comparison{holders: map[string]int{}, wordUses: map[string]int{}, unstable: map[string]bool{}, naming: map[string]bool{}}
	c.old, c.next = c.profiles(old), c.profiles(next)
	byItem := map[*itemreg.Item]*profile{}
	for _, p := range c.next {
		byItem[p.item] = p
	}
	seen, changed := map[string]int{}, map[string]int{}
	for _, p := range c.old {
		heir, err := g.Resolve(p.item.Name())
		if errors.Is(err, itemreg.ErrNotFound) {
			c.removed = append(c.removed, p)
		}
		if err != nil {
			continue
		}
		now := byItem[heir]
		p.kept, now.kept = heir.Name(), heir.Name()
		if gate.HashOf(next, p.item.Name()) != heir.Hash() {
			continue // a merged item says nothing about how fields change
		}
		for path, v := range p.values {
			if seen[path]++; now.values[path] != v {
				changed[path]++
			}
		}
	}
	c.keptByWord, c.keptNames = map[string][]*profile{}, map[string]bool{}
	for _, p := range c.old {
		if p.kept == "" {
			continue
		}
		c.keptNames[strings.Join(p.words, " ")] = true
		for _, word := range p.words {
			c.keptByWord[word] = append(c.keptByWord[word], p)
		}
	}
	for _, p := range c.next {
		if p.kept == "" {
			c.added = append(c.added, p)
		}
	}
	for path, n := range changed {
		c.unstable[path] = 2*n > seen[path]
	}
	c.classify(old)
	c.stableIDs = seen[c.idPath] > 0 && 100*changed[c.idPath] <= seen[c.idPath]
	for _, release := range [][]*profile{c.old, c.next} {
		c.locate(release)
		c.summarize(release)
	}
	return c
}

func (c *comparison) profiles(s *itemreg.Snapshot) []*profile {
	var list []*profile
	for it := range s.All() {
		p := &profile{item: it, name: strings.Clone(it.Name()), words: words(it.Name()), values: map[string]string{}}
		flatten(p.values, "", it.Fields())
		for lang, text := range it.Labels() {
			p.values[labelPath+lang] = value.JSON(text)
		}
		if tags := it.Tags(); len(tags) > 0 {
			p.values["its tags"] = "[" + strings.Join(slices.Sorted(slices.Values(tags)), ", ") + "]"
		}
		if it.Kind() != "" {
			p.values["its kind"] = "(" + it.Kind() + ")"
		}
		p.paths = slices.Sorted(maps.Keys(p.values))
		for path, v := range p.values {
			c.holders[path+"="+v]++
		}
		for _, word := range p.words {
			c.wordUses[word]++
		}
		list = append(list, p)
	}
	slices.SortFunc(list, func(a, b *profile) int { return cmp.Compare(a.name, b.name) })
	return list
}

func flatten(into map[string]string, path string, v any) {
	switch v := v.(type) {
	case map[string]any:
		for key, inner := range v {
			flatten(into, value.JoinKey(path, key), inner)
		}
	case []any:
		for i, inner := range v {
			flatten(into, value.JoinIndex(path, i), inner)
		}
	default:
		into[path] = value.JSON(v)
	}
}

// classify finds the id, which is the declared one or else a field called so,
// and the fields that name an item.
func (c *comparison) classify(old *itemreg.Snapshot) {
	texts, distinct := map[string]int{}, map[string]map[string]bool{}
	for _, p := range c.old {
		if k := old.Schema().Kind(p.item.Kind()); k != nil && k.ID != "" {
			c.idPath = k.ID
		}
		for _, path := range p.paths {
			v := p.values[path]
			if _, err := strconv.Atoi(v); err == nil && c.idPath == "" && slices.Contains(idFields, value.Loose(path)) {
				c.idPath = path
			}
			if strings.HasPrefix(v, `"`) && !strings.Contains(path, "[") {
				if texts[path]++; distinct[path] == nil {
					distinct[path] = map[string]bool{}
				}
				distinct[path][v] = true
			}
		}
	}
	for path, n := range texts {
		loose := value.Loose(path)
		c.naming[path] = strings.HasPrefix(path, labelPath) || strings.HasSuffix(loose, "name") || n >= minTexts && 10*len(distinct[path]) >= 8*n
	}
}

var idFields = []string{"id", "itemid", "index", "number", "no", "row"}

// minTexts is how many items must have a text field before their differing means anything.
const minTexts = 20

// locate gives each item that is not kept its place.
func (c *comparison) locate(release []*profile) {
	ids := map[*profile]int64{}
	for _, p := range release {
		if id, err := strconv.ParseInt(p.values[c.idPath], 10, 64); err == nil {
			ids[p] = id
		}
	}
	ordered := slices.DeleteFunc(slices.Clone(release), func(p *profile) bool { _, ok := ids[p]; return !ok })
	slices.SortStableFunc(ordered, func(a, b *profile) int { return cmp.Compare(ids[a], ids[b]) })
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

// summarize fills in whole and uses.
func (c *comparison) summarize(release []*profile) {
	unmatched := map[string]*profile{}
	for _, p := range release {
		if p.kept == "" {
			unmatched[value.JSON(strhash.Fold(p.item.Name()))] = p
		}
	}
	for _, p := range release {
		var whole strings.Builder
		for _, path := range p.paths {
			if path != c.idPath && !c.unstable[path] && !c.naming[path] {
				whole.WriteString("\n" + path + "=" + p.values[path])
			}
			if used := unmatched[strhash.Fold(p.values[path])]; used != nil && p.kept != "" && len(used.uses) < maxSharing {
				used.uses = append(used.uses, p.kept+"'s "+path)
			}
		}
		p.whole = whole.String()
		c.holders[p.whole]++
	}
}

// rarity is 1 for a value that one item of each release has, and 0 for one that all have.
func (c *comparison) rarity(key string) float64 {
	all := float64(len(c.old) + len(c.next))
	if c.holders[key] <= 2 {
		return 1
	}
	return math.Log(all/float64(c.holders[key])) / math.Log(all/2)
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
