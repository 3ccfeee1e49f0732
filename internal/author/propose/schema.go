package propose

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/strhash"
)

const (
	// fewestRequired is how many items must all have a field before that looks like a rule.
	fewestRequired = 10
	// An enum has at most mostEnumValues values, each used enumReuse times on average.
	mostEnumValues, enumReuse = 16, 5
	// A map with more keys than mostMembers and values of one type is no record.
	mostMembers = 12
)

// schema writes the declarations.
func (p *proposer) schema(w *writer) {
	w.line(0, "schema:")
	if slices.ContainsFunc(p.tables, func(t *table) bool { return t.unread }) {
		w.line(1, "open: true # for the files that could not be read")
	}
	if len(p.missing) > 0 {
		w.line(1, "missing: "+inBrackets(p.missing))
	}
	for _, k := range p.kinds {
		if k.name == "" && len(k.shape.members) > 0 {
			w.line(1, "fields:")
			p.members(w, 2, k, &k.shape, "")
		}
	}
	started := false
	for _, k := range p.kinds {
		if k.name == "" {
			continue
		}
		if !started {
			started = true
			w.line(1, "kinds:")
		}
		if len(k.shape.members) == 0 {
			w.line(2, quote(k.name)+": {}")
			continue
		}
		w.line(2, quote(k.name)+":")
		if k.table.isSettings {
			w.line(3, "single: true")
		}
		w.line(3, "fields:")
		p.members(w, 4, k, &k.shape, "")
	}
}

// members writes a record's fields. lead goes before the first, in place of its last indent.
func (p *proposer) members(w *writer, depth int, k *kind, s *shape, lead string) {
	var order map[string]int
	if s == &k.shape {
		order = k.table.fieldOrder()
	}
	rank := func(name string) int {
		if place, ok := order[name]; ok {
			return place
		}
		return -1
	}
	names := slices.SortedFunc(maps.Keys(s.members), func(a, b string) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a, b)) })
	for i, name := range names {
		m, key, at := s.members[name], name, depth
		if strings.HasPrefix(key, "$") {
			key = "$" + key
		}
		if key = quote(key) + ":"; i == 0 && lead != "" {
			key, at = lead+key, depth-1
		}
		switch {
		case s == &k.shape && p.loose[fieldOf{k.table, name}]:
			w.line(at, key+" any")
		case p.isRecord(m):
			w.line(at, key)
			p.members(w, depth+1, k, m, "")
		case m.values > 0 && m.lists == m.values && p.isRecord(m.elem):
			w.line(at, key)
			p.members(w, depth+2, k, m.elem, "- ")
		default:
			w.line(at, key+" "+quote(p.typeOf(k, name, m)+options(k, s, name)))
		}
	}
}

// options returns what follows the type of a record's field.
func options(k *kind, record *shape, name string) (text string) {
	m := record.members[name]
	if record == &k.shape && name == k.id {
		text = " id"
	} else if record == &k.shape && name == k.table.field("id") && m.scalar() != "" && len(m.distinct) == m.values {
		text = " unique"
	}
	// What items with no kind have, all other items may have too, but they need not.
	if m.values == record.maps && m.values >= fewestRequired && k.name != "" {
		text += " required"
	}
	return text
}

func (p *proposer) isRecord(s *shape) bool {
	return !s.isText && s.values > 0 && s.maps == s.values && len(s.members) > 0 && p.mapType(s) == ""
}

// mapType returns the type of a map whose keys are data and not field names, or "".
func (p *proposer) mapType(s *shape) string {
	elem, keys := "", &shape{distinct: map[string]int{}}
	for key, m := range s.members {
		keys.distinct[key] = 1
		switch t := m.scalar(); {
		case elem == "" && t != "" || elem == "int32" && t == "float64":
			elem = t
		case t != elem && (elem != "float64" || t != "int32") || t == "":
			elem = "any"
		}
	}
	if ref := p.reference("", keys); ref != "" && elem != "any" && share(keys.meaningful(), isNumber) < 1 {
		return "map<" + ref + ", " + elem + ">"
	}
	if len(s.members) > mostMembers && elem != "any" || len(s.members) > 8*mostMembers {
		return "map<" + elem + ">"
	}
	return ""
}

// typeOf returns a type that can be written on one line.
func (p *proposer) typeOf(k *kind, name string, s *shape) string {
	switch scalar := s.scalar(); {
	case s.isText:
		return "text"
	case s.values == 0:
		return "any"
	case s.time != "":
		return s.time
	case scalar == "string" && isYesOrNo(s):
		return "bool"
	case scalar == "string" && !s.noReference:
		return cmp.Or(p.reference(name, s), enum(s), scalar)
	case scalar != "" && s.ints == s.values && !s.noReference:
		return cmp.Or(p.referenceByNumber(k, name, s), scalar)
	case s.lists == s.values:
		return "list<" + p.typeOf(k, name, s.elem) + ">"
	case s.maps == s.values:
		return cmp.Or(p.mapType(s), "map<any>")
	default:
		return cmp.Or(scalar, "any")
	}
}

// isYesOrNo reports whether every value is one of those two words.
func isYesOrNo(s *shape) bool {
	total := 0
	for text, n := range s.distinct {
		if strings.EqualFold(text, "yes") || strings.EqualFold(text, "no") {
			total += n
		}
	}
	return total == s.values && len(s.distinct) > 1
}

var enumValue = regexp.MustCompile(`^[\pL\pN_]([\pL\pN_ .-]{0,30}[\pL\pN_])?$`)

// enum returns the type for a few words that are used again and again, or "".
func enum(s *shape) string {
	spelling, total := map[string]string{}, 0
	for text, n := range s.distinct {
		if !enumValue.MatchString(text) || strings.Contains(text, "--") || len(spelling) > mostEnumValues {
			return ""
		}
		folded := strhash.Fold(text)
		if other, ok := spelling[folded]; !ok || n > s.distinct[other] || n == s.distinct[other] && text < other {
			spelling[folded] = text
		}
		total += n
	}
	if total < s.values || len(spelling) < 2 || len(spelling) > mostEnumValues || s.values < enumReuse*len(spelling) {
		return ""
	}
	return "enum(" + strings.Join(slices.Sorted(maps.Values(spelling)), ", ") + ")"
}

// reference returns the type for texts that are mostly the keys of items, or "".
func (p *proposer) reference(field string, s *shape) string {
	left := maps.Clone(s.distinct)
	maps.DeleteFunc(left, func(text string, _ int) bool { return meansNothing(text) && p.kindsByName[strhash.Fold(text)] == nil })
	total := len(left)
	var targets []*kind
	exact := 0
	// Where kinds share keys, the one that has most of the texts is meant.
	held := map[int][]string{}
	for text := range left {
		for _, i := range p.kindsByName[strhash.Fold(text)] {
			held[i] = append(held[i], text)
		}
	}
	for _, i := range coverOrder(held) {
		targets = append(targets, p.kinds[i])
		for _, text := range held[i] {
			if _, open := left[text]; open && p.kinds[i].names[strhash.Fold(text)] == text {
				exact++
			}
			delete(left, text)
		}
	}
	found := total - len(left)
	telling := slices.ContainsFunc(words(field), func(w string) bool { return w == "item" || w == "id" || w == "ref" })
	// A display name is often its item's key with capitals, and an icon's name the key itself.
	if float64(found) < mostly*float64(total) || 10*exact < 9*found || found < 2 && (found == 0 || !telling) || 2*s.ownName > s.values {
		return ""
	}
	return refType(targets)
}

// coverOrder picks, until all texts are covered, the holder that has most of those
// that are left. Of equal ones it takes the lowest.
func coverOrder(held map[int][]string) (order []int) {
	// A count only falls, so a holder is counted again only when its turn comes.
	byCount, most := map[int][]int{}, 0
	for holder, texts := range held {
		byCount[len(texts)], most = append(byCount[len(texts)], holder), max(most, len(texts))
	}
	covered := map[string]bool{}
	for count := most; count > 0; count-- {
		slices.Sort(byCount[count])
		for _, holder := range byCount[count] {
			open := slices.DeleteFunc(slices.Clone(held[holder]), func(text string) bool { return covered[text] })
			if len(open) < count {
				byCount[len(open)] = append(byCount[len(open)], holder)
				continue
			}
			order = append(order, holder)
			for _, text := range open {
				covered[text] = true
			}
		}
	}
	return order
}

func refType(targets []*kind) string {
	var names []string
	prefixed := false
	for _, k := range targets {
		if names, prefixed = append(names, k.name), prefixed || k.table.prefix != ""; k.name == "" {
			return "ref"
		}
	}
	if !prefixed && (len(targets) > 1 || targets[0].table.ownKinds) {
		return "ref"
	}
	slices.Sort(names)
	return "ref(" + strings.Join(names, ", ") + ")"
}

// referenceByNumber returns the type for numbers that are the ids of another table, or "".
func (p *proposer) referenceByNumber(from *kind, field string, s *shape) string {
	t := p.index.numberedBy(field, s.meaningful(), from.table)
	if t == nil || !p.reachByNumber(t) {
		return ""
	}
	if t.ownKinds {
		return "ref"
	}
	return "ref(" + t.kind + ")"
}

// reachByNumber arranges that references can use the table's ids, if that can be done.
func (p *proposer) reachByNumber(t *table) bool {
	id := t.field("id")
	if id == t.key || !slices.ContainsFunc(t.kinds, func(k *kind) bool { return k.id == "" }) {
		return true
	}
	if !t.ownKinds {
		t.refBy = id
	}
	return t.refBy != ""
}
