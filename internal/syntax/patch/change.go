package patch

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/value"
)

// Change rewrites as little as it can of n, which reads as was, so that it
// reads as now. Members of a map that neither mentions stay. Call it at most once for a node.
func (n *Node) Change(was, now any) {
	if reflect.DeepEqual(was, now) {
		return
	}
	switch now := now.(type) {
	case map[string]any:
		if was, ok := was.(map[string]any); ok && n.kind == mapping {
			n.changeMap(was, now)
			return
		}
	case []any:
		if was, ok := was.([]any); ok && n.kind == list && len(was) == len(n.Members) {
			n.changeList(was, now)
			return
		}
	}
	n.replace(was, now)
}

func (n *Node) changeMap(was, now map[string]any) {
	// A key in another letter case is a field that the schema spells so, unless it is a key of its own.
	member := func(key string) *Node {
		m := n.Member(key)
		if m != nil && m.Key != key && (has(was, m.Key) || has(now, m.Key)) {
			return nil
		}
		return m
	}
	var gone []*Node
	for _, key := range slices.Sorted(maps.Keys(was)) {
		if m := member(key); m != nil && !has(now, key) {
			gone = append(gone, m)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(now)) {
		old, had := was[key]
		switch m := member(key); {
		case had && reflect.DeepEqual(old, now[key]):
		case m != nil && had:
			m.Change(old, now[key])
		case m != nil:
			m.replace(nil, now[key])
		case len(gone) == 1 && len(was) == len(now) && reflect.DeepEqual(was[gone[0].Key], now[key]):
			gone[0].Rename(key)
			gone = nil
		default:
			after, like := n.placeFor(key)
			n.Add(after, key, now[key], like)
		}
	}
	for _, m := range gone {
		m.Remove()
	}
}

func has(m map[string]any, key string) bool {
	_, ok := m[key]
	return ok
}

// neighbours bounds the search for an example, so that a change to every record of a file stays quick.
const neighbours = 200

// placeFor returns the member that a new key follows in a map nearby, or else the last, and that map's value for the key.
func (n *Node) placeFor(key string) (after, like *Node) {
	if len(n.Members) > 0 {
		after = n.Members[len(n.Members)-1]
	}
	all, here := n.Parent.Members, n.Index()
	for step := 1; step <= 2*neighbours; step++ {
		i := here - step/2 - 1
		if step%2 == 0 {
			i = here + step/2
		}
		if i < 0 || i >= len(all) || all[i].Member(key) == nil {
			continue
		}
		like = all[i].Member(key)
		for _, before := range slices.Backward(all[i].Members[:like.Index()]) {
			if m := n.Member(before.Key); m != nil {
				// It goes past the keys that the example lacks.
				for m.Index()+1 < len(n.Members) && all[i].Member(n.Members[m.Index()+1].Key) == nil {
					m = n.Members[m.Index()+1]
				}
				return m, like
			}
		}
		break
	}
	return after, like
}

// Index returns the position of n among the members of its list or map.
func (n *Node) Index() int {
	i, _ := slices.BinarySearchFunc(n.Parent.Members, n.head, func(m *Node, head int) int { return m.head - head })
	return i
}

func (n *Node) changeList(was, now []any) {
	first, last := 0, 0 // how many are the same at each end
	for first < min(len(was), len(now)) && reflect.DeepEqual(was[first], now[first]) {
		first++
	}
	for first+last < min(len(was), len(now)) && reflect.DeepEqual(was[len(was)-1-last], now[len(now)-1-last]) {
		last++
	}
	wasEnd, nowEnd := len(was)-last, len(now)-last
	for i := first; i < max(wasEnd, nowEnd); i++ {
		switch {
		case i >= nowEnd:
			n.Members[i].Remove()
		case i < wasEnd:
			n.Members[i].Change(was[i], now[i])
		case wasEnd > 0:
			n.Add(n.Members[wasEnd-1], "", now[i], n.Members[wasEnd-1])
		default:
			n.Add(nil, "", now[i], n.element(0))
		}
	}
}

// element returns the member of a list at an index, or else its last, or nil.
func (n *Node) element(i int) *Node {
	if !n.IsList() || len(n.Members) == 0 {
		return nil
	}
	return n.Members[min(i, len(n.Members)-1)]
}

// Rename gives a member of a map another key.
func (n *Node) Rename(key string) {
	n.doc.splice(n.head, n.keyEnd, n.doc.key(key, n, n.Parent.flow))
}

// Remove removes a member of a list or map.
func (n *Node) Remove() {
	n.Parent.touch()
	n.removed = true
}

// Add adds a member to a list or map, after another or with nil before all. The
// key is "" in a list. The value looks like the node like, if that is not nil.
func (n *Node) Add(after *Node, key string, v any, like *Node) {
	n.touch()
	n.added = append(n.added, addition{after, key, v, like})
}

func (n *Node) touch() {
	if n.added == nil {
		n.added, n.doc.changed = []addition{}, append(n.doc.changed, n)
	}
}

// replace writes a whole value anew.
func (n *Node) replace(was, now any) {
	d := n.doc
	if _, isText := was.(string); was != nil && !isText && value.IsScalar(was) && now != nil && value.IsScalar(now) && n.style() != 0 {
		now = quoted{now} // the file has its numbers in quotes, and a schema reads them
	}
	if d.json || n.Parent.flow {
		space := ""
		if n.start == n.mark && n.start == n.end {
			space = " "
		}
		d.splice(n.start, n.end, space+d.inBrackets(now, n, d.indentAt(n.head), n.Parent.flow && !n.Parent.lined))
		return
	}
	rest := d.text[n.end:lineEnd(d.text, n.end)]
	text := d.afterMark(now, n, n.column(), n.Parent.kind == list, isBlank(rest))
	gap := d.text[n.mark:n.start]
	switch first, below, several := strings.Cut(text, "\n"); {
	case n.Parent == d.Root:
		d.splice(n.start, n.end, d.inBrackets(now, n, "", false))
	case n.style() != '|' && n.style() != '>' && !several && gap != "" && isBlank(gap):
		d.splice(n.start, n.end, text[1:])
	case strings.Contains(gap, "#") && !several: // the comment after the key stays
		d.splice(n.mark, n.mark, text)
		d.splice(lineEnd(d.text, n.mark), lineEnd(d.text, n.end), "")
	case several && n.end <= lineEnd(d.text, n.mark): // and so does one after the old value
		d.splice(n.mark, n.end, first)
		end := lineEnd(d.text, n.end)
		d.splice(end, end, "\n"+below)
	default:
		d.splice(n.mark, n.end, text)
	}
}

// column returns how far a member's key or dash is from the start of its line.
func (n *Node) column() int { return n.head - n.doc.lineStart(n.head) }
