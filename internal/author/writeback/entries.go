package writeback

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A slot is the cells that hold one entry of a list or map, or sometimes a few.
type slot struct {
	*row
	path     value.Path
	cols     []int
	several  bool
	was, now []pair
}

// A pair is an entry of a map, or with no key that of a list.
type pair struct {
	key   string
	value any
}

func valuesOf(pairs []pair) (list []any) {
	for _, p := range pairs {
		list = append(list, p.value)
	}
	return list
}

func mapOf(pairs []pair) map[string]any {
	m := map[string]any{}
	for _, p := range pairs {
		m[p.key] = p.value
	}
	return m
}

// continued writes a list or map that has a row, or several, for each entry.
func (r *row) continued(l *source.Level, was, now any, t *schema.Type) {
	g := r.cells.(*group)
	newSlot := func(lines []*line) *slot {
		inner := *r
		inner.cells = &group{table: r.table, level: l, outer: g, lines: lines}
		s := &slot{row: &inner, path: l.Path, cols: l.All}
		first := r.Columns[l.All[0]]
		if len(first.Path) > len(l.Path) {
			s.several = first.Path[len(l.Path)].Index >= 0
		} else if len(l.All) == 1 {
			s.several = l.IsMap(t) || r.opts.HoldsSeveral(inner.text(l.All[0]), t, first)
		}
		return s
	}
	var slots []*slot
	for _, rows := range l.Split(t, len(g.lines), func(row, col int) string { return r.says(g.lines[row], col) }) {
		lines := make([]*line, len(rows))
		for i, row := range rows {
			lines[i] = g.lines[row]
		}
		slots = append(slots, newSlot(lines))
	}
	var plan []*slot
	if l.IsMap(t) {
		plan = shareMap(slots, was, now, t)
	} else {
		plan = shareList(slots, was, now, t)
	}
	var cleared []*line
	for _, s := range slots {
		if len(s.now) == 0 {
			s.clear()
			cleared = append(cleared, s.cells.(*group).lines...)
		}
	}
	var after *line
	for _, s := range plan {
		if s.row == nil {
			entries := s.now
			s = newSlot([]*line{g.lineFor(l, after)})
			s.now = entries
		}
		s.cols = l.All // an entry above may have added one
		s.write(l.IsMap(t), t)
		lines := s.cells.(*group).lines
		after = lines[len(lines)-1]
	}
	for _, line := range slices.Backward(cleared) {
		g.sweep(line)
	}
	r.emptied = r.emptied || isEmpty(now)
}

func (s *slot) clear() {
	for _, col := range s.cols {
		if g, isGroup := s.cells.(*group); isGroup && slices.ContainsFunc(g.lines, func(l *line) bool { return s.says(l, col) != "" }) || s.text(col) != "" {
			s.putText(col, "")
		}
	}
}

// numbered returns a slot for each number in the names of a slot's columns, such as stats[1].id and stats[2].id.
func (s *slot) numbered() (slots []*slot) {
	byIndex := map[int][]int{}
	for _, col := range s.cols {
		index := s.Columns[col].Path[len(s.path)].Index
		byIndex[index] = append(byIndex[index], col)
	}
	for _, index := range slices.Sorted(maps.Keys(byIndex)) {
		slots = append(slots, &slot{row: s.row, path: s.path.WithIndex(index), cols: byIndex[index]})
	}
	return slots
}

func (s *slot) isNumbered() bool {
	path := s.Columns[s.cols[0]].Path
	return len(path) > len(s.path) && path[len(s.path)].Index >= 0
}

func (s *slot) isFilled() bool {
	return slices.ContainsFunc(s.cols, func(col int) bool { return s.text(col) != "" })
}

// length counts the entries that a slot has of a list of type t.
func (s *slot) length(t *schema.Type) int {
	switch {
	case !s.several:
		return 1
	case s.isNumbered():
		return len(slices.DeleteFunc(s.numbered(), func(inner *slot) bool { return !inner.isFilled() }))
	}
	if t == nil || t.Base != schema.List {
		t = tagsType
	}
	v, _ := source.ReadCell(s.text(s.cols[0]), t, s.opts.ListSeparator)
	list, _ := v.([]any)
	return len(list)
}

// shareList gives the slots their entries before and after a change to a list. It returns
// those that keep some, in order, and among them a slot with no cells for each new entry.
func shareList(slots []*slot, was, now any, t *schema.Type) (plan []*slot) {
	old, _ := was.([]any)
	list, _ := now.([]any)
	var owners []*slot
	for _, s := range slots {
		for range s.length(t) {
			if len(owners) < len(old) {
				s.was = append(s.was, pair{value: old[len(owners)]})
			}
			owners = append(owners, s)
		}
	}
	if len(owners) != len(old) { // the rows are not what they seem, so all are written anew
		old, owners = nil, nil
	}
	head, tail := commonEnds(old, list, func(a, b any) bool { return reflect.DeepEqual(a, b) })
	later := len(old) - tail // the first of the entries that stay at the end
	for i, v := range list {
		s := new(slot)
		switch {
		case i >= len(list)-tail:
			s = owners[i+len(old)-len(list)]
		case i < head || i < later:
			s = owners[i]
		case later > 0 && tail > 0 && owners[later-1] == owners[later]:
			s = owners[later]
		}
		if s.now = append(s.now, pair{value: v}); len(s.now) == 1 {
			plan = append(plan, s)
		}
	}
	return plan
}

// shareMap is shareList for a map. A new key takes the place of one that has gone, as it does when an item is renamed.
func shareMap(slots []*slot, was, now any, t *schema.Type) (plan []*slot) {
	old, _ := was.(map[string]any)
	m, _ := now.(map[string]any)
	left := maps.Clone(old)
	for _, s := range slots {
		for _, text := range s.keys(t) {
			p := pair{matchKey(text, left, t), absent{}}
			if v, known := left[p.key]; known {
				p.value = v
				delete(left, p.key)
			}
			s.was = append(s.was, p)
		}
	}
	fresh := slices.DeleteFunc(slices.Sorted(maps.Keys(m)), func(key string) bool { return at(old, key) != absent{} && at(left, key) == absent{} })
	for _, s := range slots {
		for _, p := range s.was {
			if v, stays := m[p.key]; stays && p.value != (absent{}) {
				s.now = append(s.now, pair{p.key, v})
			} else if len(fresh) > 0 {
				// One that had the same value is most likely the same entry.
				i := max(slices.IndexFunc(fresh, func(key string) bool { return reflect.DeepEqual(m[key], p.value) }), 0)
				s.now, fresh = append(s.now, pair{fresh[i], m[fresh[i]]}), slices.Delete(fresh, i, i+1)
			}
		}
		if len(s.now) > 0 {
			plan = append(plan, s)
		}
	}
	for _, key := range fresh {
		plan = append(plan, &slot{now: []pair{{key, m[key]}}})
	}
	return plan
}

// matchKey returns the key of a map of type t that a cell's text stands for, or else the text.
func matchKey(text string, m map[string]any, t *schema.Type) string {
	if _, exact := m[text]; exact {
		return text
	}
	if t != nil && t.Key != nil && t.Key.Base == schema.Enum {
		if declared, ok := t.Key.Choice(text); ok {
			return declared
		}
	}
	for _, key := range slices.Sorted(maps.Keys(m)) {
		if strings.EqualFold(key, text) || key == strings.TrimLeft(text, "0") {
			return key
		}
	}
	return text
}

// keys returns the keys that a slot has of a map of type t, as its cells spell them.
func (s *slot) keys(t *schema.Type) (keys []string) {
	switch {
	case s.isNumbered():
		for _, inner := range s.numbered() {
			keys = append(keys, inner.keys(t)...)
		}
	case !s.isFilled():
	case s.isOneCell():
		v, _ := source.ReadCell(s.text(s.cols[0]), t, s.opts.ListSeparator)
		m, _ := v.(map[string]any)
		return slices.Sorted(maps.Keys(m))
	default:
		key, _, _ := s.cutKey(t)
		return []string{strings.TrimSpace(s.text(key))}
	}
	return keys
}

func (s *slot) isOneCell() bool {
	return len(s.cols) == 1 && len(s.Columns[s.cols[0]].Path) == len(s.path)
}

// cutKey returns the column with the key of a slot's entry of a map of type t, and the path and columns of its value.
func (s *slot) cutKey(t *schema.Type) (key int, path value.Path, cols []int) {
	if len(s.Columns[s.cols[0]].Path) == len(s.path) {
		return s.cols[0], s.path, s.cols[1:]
	}
	var members []string
	byMember := map[string][]int{}
	for _, col := range s.cols {
		name := s.Columns[col].Path[len(s.path)].Key
		if byMember[name] = append(byMember[name], col); len(byMember[name]) == 1 {
			members = append(members, name)
		}
	}
	k, isField, whole := source.MapEntry(members, t)
	key = byMember[members[k]][0]
	switch {
	case whole >= 0 && len(members) == 2:
		return key, s.path.WithKey(members[whole]), byMember[members[whole]]
	case isField:
		return key, s.path, s.cols
	}
	return key, s.path, slices.DeleteFunc(slices.Clone(s.cols), func(col int) bool { return col == key })
}

// write makes the cells say the slot's new entries of a list or map of type t.
func (s *slot) write(isMap bool, t *schema.Type) {
	was := pair{value: absent{}}
	if len(s.was) > 0 {
		was = s.was[0]
	}
	switch {
	case reflect.DeepEqual(s.was, s.now):
	case isMap && (s.isNumbered() || s.isOneCell()):
		s.field(s.path, s.cols, mapOf(s.was), mapOf(s.now), t)
	case isMap:
		key, path, cols := s.cutKey(t)
		if was.value == (absent{}) {
			s.clear()
		}
		if s.field(path, cols, was.value, s.now[0].value, fieldtype.Elem(t)); was.key != s.now[0].key || s.text(key) == "" {
			s.putText(key, s.asRead(s.now[0].key))
		}
	case s.several && (len(s.now) > 1 || s.isNumbered() || !isTyped(t)):
		s.field(s.path, s.cols, valuesOf(s.was), valuesOf(s.now), t)
	default:
		if len(s.was) > 1 {
			was.value = absent{}
		}
		s.field(s.path, s.cols, was.value, s.now[0].value, fieldtype.Elem(t))
	}
}

// isKeyedRun reports whether columns hold a map as numbered entries, such as stats[1].$key and stats[1].$value.
func (r *row) isKeyedRun(path value.Path, cols []int) bool {
	return len(cols) > 0 && (&slot{row: r, path: path, cols: cols}).isNumbered()
}

// keyedRun writes such a map. A new entry takes the first blank columns, or new ones.
func (r *row) keyedRun(path value.Path, cols []int, was, now any, t *schema.Type) {
	slots := (&slot{row: r, path: path, cols: cols}).numbered()
	plan := shareMap(slots, was, now, t)
	var free []*slot
	for _, s := range slots {
		if len(s.now) == 0 {
			s.clear()
			free = append(free, s)
		}
	}
	for _, s := range plan {
		if s.row == nil && len(free) == 0 {
			slots = append(slots, slots[len(slots)-1].next())
			free = slots[len(slots)-1:]
		}
		if s.row == nil {
			free[0].was, free[0].now = nil, s.now
			s, free = free[0], free[1:]
		}
		s.write(true, t)
	}
}

// next adds columns like those of a numbered slot, with the next number.
func (s *slot) next() *slot {
	next := &slot{row: s.row, path: slices.Clone(s.path)}
	next.path[len(s.path)-1].Index++
	for _, i := range s.cols {
		col := s.Columns[i]
		col.Path = slices.Concat(next.path, col.Path[len(s.path):])
		col.Name = col.Path.String()
		next.cols = append(next.cols, s.addColumn(s.opts.HeadingOf(col.Name), col, s.typeWordOf(i)))
	}
	return next
}
