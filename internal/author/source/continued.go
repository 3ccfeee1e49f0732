package source

import (
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// An entryPlace says where an entry of a continued list, or of a map that columns give the keys of, stands.
type entryPlace struct {
	row, line int32
	key       string
	keyColumn int
	value     *branch
	// among is its position in value if that holds several entries, or else -1.
	among int
}

// markLevels ties the levels to the branches that they are read by.
func (t *tableReader) markLevels(l *Level) {
	for _, inner := range l.Inner {
		b := t.locator.rootOf(inner.Path)
		for _, step := range inner.Path {
			if b != nil {
				b = b.byStep[step]
			}
		}
		if b == nil && findName(t.opts.Ignore, inner.Path.String()) != "" {
			continue
		} else if b == nil {
			t.errorf(t.table.Place(t.names, inner.All[0]), "%s is not a field of the items, and only fields can be continued: take it out of %s",
				parse.Quote(inner.Path.String()), t.opts.setting("continues"))
			continue
		}
		entry := *b
		b.level, b.entry = inner, &entry
		t.markLevels(inner)
	}
}

// continuesRecord reports whether a row goes on with the record that starts in another.
func (t *tableReader) continuesRecord(row, first parse.Row) bool {
	differs := func(col int) bool { return !row.Cell(col).Blank() && row.Cell(col).Text != first.Cell(col).Text }
	switch {
	case len(t.keyColumns) > 0:
		return !slices.ContainsFunc(t.keyColumns, differs)
	case t.single:
		return true
	}
	return !slices.ContainsFunc(t.top.Own, func(col int) bool { return t.columns[col].name != "" && !row.Cell(col).Blank() })
}

// hintAtContinues has the error for a blank key name the setting, if the row leaves other cells blank too.
func (t *tableReader) hintAtContinues(in *Input) {
	t.blankKeyHint = ""
	if t.top == nil && t.keyColumn >= 0 && t.row.Cell(t.keyColumn).Blank() && in.Records > 0 && (filled(t.row) < t.lastNamed || t.lastNamed == 1) {
		t.blankKeyHint = ". If the row adds to a list of the one above, name that with " + t.opts.setting("continues")
	}
}

// continuedRecords makes the records of a table in which one may have several rows.
func (t *tableReader) continuedRecords(in *Input) {
	t.locator.rows = map[int32][]int{}
	repeated := slices.DeleteFunc(slices.Clone(t.top.Own), func(col int) bool { return !t.isRead(in, col) })
	flush := func() {
		if len(t.group) == 0 {
			return
		}
		t.row = t.group[0]
		t.record(in, t.part)
		t.checkRepeats(repeated)
		first := int32(t.row.Number)
		for i, row := range t.group {
			if t.row, t.locator.rows[first] = row, append(t.locator.rows[first], row.Number); i > 0 {
				t.checkWidth()
			}
		}
		t.group = t.group[:0]
	}
	for row := range t.dataRows(true) {
		if len(t.group) > 0 && !t.continuesRecord(row, t.group[0]) {
			flush()
		}
		row.Cells = slices.Clone(row.Cells)
		t.group = append(t.group, row)
	}
	flush()
}

// isRead reports whether a column gives the items anything.
func (t *tableReader) isRead(in *Input, col int) bool {
	name := t.columns[col].name
	return name != "" && !slices.Contains(in.roles.Ignored, name) && (!slices.Contains(in.Conditions, name) || in.roles.isField(name, t.sourceType()))
}

// checkRepeats reports the later rows of the group that say something else than the first in some columns.
func (t *tableReader) checkRepeats(cols []int) {
	first := t.group[0]
	for _, t.row = range t.group[1:] {
		for _, col := range cols {
			if c, above := t.row.Cell(col), first.Cell(col); !c.Blank() && c.Text != above.Text {
				has := "is blank"
				if !above.Blank() {
					has = "has " + parse.Quote(above.Text)
				}
				t.failf(&parse.Node{Column: uint16(col)}, "this has %s, but goes on from cell %s, which %s: give the value there only, or name the column in %s",
					parse.Quote(c.Text), t.table.Place(first, col).Cell, has, t.opts.setting("continues"))
			}
		}
	}
	t.row = first
}

// A collection gathers the entries of a list or a map, and their places.
type collection struct {
	list   []any
	byKey  map[string]any // nil for a list
	places []entryPlace
}

func (t *tableReader) collected(c *collection, b *branch) (any, bool) {
	if len(c.places) == 0 {
		return nil, false
	}
	if t.locator.entries == nil {
		t.locator.entries = map[elementsKey][]entryPlace{}
	}
	t.locator.entries[elementsKey{int32(t.row.Number), b}] = c.places
	if c.byKey != nil {
		return c.byKey, true
	}
	return c.list, true
}

func (t *tableReader) placeEntry(c *collection, at entryPlace) {
	at.row, at.line = int32(t.row.Number), int32(t.row.Line)
	c.places = append(c.places, at)
}

// continuedValue reads a list or map from the rows of the group.
func (t *tableReader) continuedValue(b *branch, typ *schema.Type) (any, bool) {
	group, l, c := t.group, b.level, new(collection)
	if l.IsMap(typ) {
		c.byKey = map[string]any{}
	}
	for _, rows := range l.Split(typ, len(group), func(row, col int) string { return group[row].Cell(col).Text }) {
		t.group = make([]parse.Row, len(rows))
		for i, row := range rows {
			t.group[i] = group[row]
		}
		t.row = t.group[0]
		switch isRun := len(b.branches) > 0 && b.branches[0].step.Index >= 0; {
		case !untyped(typ) && typ.Base != schema.List && typ.Base != schema.Map:
			t.failf(&parse.Node{Column: uint16(l.All[0])}, "only a list or a map can be continued, and this is declared as %s", typ)
		case c.byKey != nil && isRun:
			for _, inner := range b.branches {
				t.addKeyed(c, inner, typ)
			}
		case c.byKey != nil:
			t.addKeyed(c, b.entry, typ)
		case isRun || len(b.columns) == 1 && t.holdsSeveral(b.columns[0], typ):
			v, _ := t.branchValue(b.entry, typ)
			entries, _ := v.([]any)
			for i, entry := range entries {
				c.list = append(c.list, entry)
				t.placeEntry(c, entryPlace{value: b.entry, among: i})
			}
		case len(b.columns) == 1 && t.opts.Decimal == "" && isGroupedInteger(t.row.Cell(b.columns[0]).Text, elemOf(typ)):
			n := t.cell(b.columns[0])
			t.failf(&n, `%s may be one number or several: give %s "." if it is one, or %s "," if not`, parse.Quote(n.Text), t.opts.setting("decimal"), t.opts.setting("list-separator"))
		default:
			t.enterIndex(len(c.list))
			if v, ok := t.entryValue(b.entry, elemOf(typ)); ok {
				c.list = append(c.list, v)
				t.placeEntry(c, entryPlace{value: b.entry, among: -1})
			}
			t.leave()
		}
		t.checkRepeats(l.Own)
	}
	t.group, t.row = group, group[0]
	return t.collected(c, b)
}

func (t *tableReader) holdsSeveral(i int, typ *schema.Type) bool {
	col := &t.columns[i]
	return t.opts.HoldsSeveral(t.row.Cell(i).Text, typ, Column{Type: col.typ, RowType: col.rowType, Separators: col.separators})
}

// entryValue reads one entry of a continued list or map. A type that a header gives its columns may be that of the whole.
func (t *tableReader) entryValue(b *branch, typ *schema.Type) (any, bool) {
	if len(b.columns) == 1 && untyped(typ) {
		if given := t.columns[b.columns[0]].rowType; given != nil && given.Base == schema.List {
			typ = given.Elem
		}
	}
	return t.branchValue(b, typ)
}

// isKeyedRun reports whether a branch is a map with numbered columns for its entries, such as stats[1].$key.
func (b *branch) isKeyedRun(typ *schema.Type) bool {
	if len(b.branches) == 0 || b.branches[0].step.Index < 0 {
		return false
	}
	return typ != nil && typ.Base == schema.Map || b.branches[0].byStep[value.Step{Key: keyMember, Index: -1}] != nil
}

func (t *tableReader) keyedRun(b *branch, typ *schema.Type) (any, bool) {
	c := &collection{byKey: map[string]any{}}
	for _, inner := range b.branches {
		t.addKeyed(c, inner, typ)
	}
	return t.collected(c, b)
}

// cutKey returns the branches of the key and the value of a map's entry.
func (b *branch) cutKey(typ *schema.Type) (key, val *branch) {
	if len(b.columns) > 0 {
		return &branch{columns: b.columns[:1]}, &branch{columns: b.columns[1:]}
	}
	members := make([]string, len(b.branches))
	for i, inner := range b.branches {
		members[i] = inner.step.Key
	}
	k, isField, whole := MapEntry(members, typ)
	switch {
	case whole >= 0 && len(members) == 2:
		return b.branches[k], b.branches[whole]
	case isField:
		return b.branches[k], b
	}
	return b.branches[k], &branch{branches: slices.Delete(slices.Clone(b.branches), k, k+1)}
}

// addKeyed adds to a map the entry that a branch has in the current row, or those in its one cell.
func (t *tableReader) addKeyed(c *collection, b *branch, typ *schema.Type) {
	put := func(at entryPlace, v any) {
		if _, twice := c.byKey[at.key]; twice {
			first := c.places[slices.IndexFunc(c.places, func(p entryPlace) bool { return p.key == at.key })]
			t.failf(&parse.Node{Column: uint16(at.keyColumn)}, "the key %s is in cell %s too: remove one", parse.Quote(at.key),
				t.table.Place(parse.Row{Number: int(first.row)}, first.keyColumn).Cell)
			return
		}
		c.byKey[at.key] = v
		t.placeEntry(c, at)
	}
	if len(b.columns) == 1 {
		v, ok := t.cellValue(b.columns[0], typ)
		pairs, isMap := v.(map[string]any)
		if ok && !isMap {
			t.failf(&parse.Node{Column: uint16(b.columns[0])}, "expected a pair such as fire:10, not %s", value.Describe(v))
		}
		for _, key := range slices.Sorted(maps.Keys(pairs)) {
			put(entryPlace{key: key, keyColumn: b.columns[0], value: b, among: -1}, pairs[key])
		}
		return
	}
	var keyType, elem *schema.Type
	if typ != nil {
		keyType, elem = typ.Key, typ.Elem
	}
	keyBranch, val := b.cutKey(typ)
	errs, col := len(t.out.Errors), keyBranch.firstColumn()
	n := t.cell(col)
	key := t.keyText(&n, keyType)
	t.enterKey(key)
	var v any
	var ok bool
	if len(val.branches)+len(val.columns) > 0 {
		v, ok = t.branchValue(val, elem)
	}
	t.leave()
	switch {
	case len(t.out.Errors) > errs || key == "" && !ok:
	case key == "":
		t.failf(&n, "the key of this entry is blank")
	case ok:
		put(entryPlace{key: key, keyColumn: col, value: val, among: -1}, v)
	case elemOf(elem) != nil:
		put(entryPlace{key: key, keyColumn: col, value: keyBranch, among: -1}, []any{})
	case elem != nil && (elem.Base == schema.Record || elem.Base == schema.Map) || untyped(elem) && len(val.columns) == 0:
		put(entryPlace{key: key, keyColumn: col, value: keyBranch, among: -1}, map[string]any{})
	default:
		t.failf(&n, "the key %s has no value beside it", parse.Quote(key))
	}
}

// keyText returns what a cell says as a key, in the one spelling that its type, which may be nil, has for it.
func (c *converter) keyText(n *parse.Node, t *schema.Type) string {
	text := strings.TrimSpace(c.partText(n, "a key"))
	if text == "" || untyped(t) || t.Base == schema.Ref || t.Base == schema.String && t.Format == "" {
		return text
	}
	switch v := c.spelt(n, t).(type) {
	case string:
		return v
	case int64, uint64, float64, bool:
		return value.JSON(v)
	}
	return text
}

// entryAt returns the place of the entry that a step leads to.
func entryAt(places []entryPlace, step value.Step) (entryPlace, bool) {
	i := step.Index
	if i < 0 {
		i = slices.IndexFunc(places, func(p entryPlace) bool { return p.key == step.Key })
	}
	if i < 0 {
		i = slices.IndexFunc(places, func(p entryPlace) bool { return strings.EqualFold(p.key, step.Key) })
	}
	if i < 0 { // a reference has been given its prefix
		i = slices.IndexFunc(places, func(p entryPlace) bool { return p.key != "" && strings.HasSuffix(step.Key, p.key) })
	}
	if i < 0 || i >= len(places) {
		return entryPlace{}, false
	}
	return places[i], true
}

// Rows returns the numbers of the rows that a record of a table was read from.
func (r *Record) Rows() []int {
	if l, ok := r.Input.locator().(*rowLocator); ok && l.rows[r.index] != nil {
		return l.rows[r.index]
	}
	return []int{r.Index()}
}
