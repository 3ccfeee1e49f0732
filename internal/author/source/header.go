package source

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/schema"
)

// headerSearch is how many rows that are not blank may come before and in a header.
const headerSearch = 64

// A header is what the top of a table says about its columns.
type header struct {
	table   *parse.Table
	names   parse.Row
	end     int // the number of its last row
	columns []column
	// marked says that the header rows start with ##, which leaves the first column to row tags.
	marked bool
	above  []parse.Row // titles and the like
	// types is the number of the row of types, or 0. If stacked, they are in that of the names.
	types   int
	stacked bool
	// continued has the paths of the lists and maps that go on in the rows below, such as "drops" and "drops.bonuses".
	continued []string
}

type column struct {
	name     string       // "" if it has none
	heading  string       // what its name is without the setting "columns", or with the # of a comment
	op       string       // the operation whose operands it holds, or ""
	field    string       // with op, its name without that
	comment  bool         // its name starts with #
	dated    bool         // its name says that it holds dates
	damaged  bool         // see warnOfDamage
	suspect  bool         // see warnOfErrorShape
	spanned  bool         // it goes on from the column before, under one merged name
	nested   bool         // its name is from more than one row
	lang     string       // if it holds a text in just this language, beside columns for others
	verbatim bool         // its name is no path
	typ      *schema.Type // from its name or the options, which overrules the schema
	rowType  *schema.Type // from a row of types, which the schema overrules
	survey   survey       // rows are converted by the next three, which sum it up
	inferred *schema.Type
	mostly   look
	fewDates bool
	warnings int
	watch    textWatch
	// separators are those that the header declares, from the outermost value inwards.
	separators []string
	order      *DateOrder // see columnOrder
	fallback   string     // the text of a blank cell, if the header gives one
}

// header returns nil for a table with nothing in it.
func (r *reader) header(t *parse.Table) (*header, error) {
	if t.Original == nil && (r.opts.Transpose || marksColumns(t)) {
		var err error
		if t, err = t.Transposed(); err != nil {
			return nil, err
		}
	}
	var rows []parse.Row
	for row := range t.Rows() {
		if row.Blank() || row.Number < r.opts.HeaderStart {
			continue
		}
		row.Cells = slices.Clone(row.Cells)
		if rows = append(rows, row); len(rows) == 2*headerSearch {
			break
		}
	}
	if len(rows) == 0 && r.opts.HeaderStart == 0 {
		return nil, nil
	}
	first := 0
	if r.opts.HeaderStart == 0 {
		if t.Original == nil {
			first = r.findNames(rows)
		}
	} else if len(rows) == 0 || rows[0].Number != r.opts.HeaderStart {
		return nil, parse.Errorf(Place{File: t.File, Sheet: t.Sheet}, "row %d is blank, but %s says that it has the column names",
			r.opts.HeaderStart, r.opts.setting("header-start"))
	}
	h := &header{table: t, names: rows[first], end: rows[first].Number, above: rows[:first], marked: isMarker(rows[first].Cell(0).Text)}
	h.readNames()
	var guess HeaderGuess
	if !h.marked && r.opts.HeaderRows == 0 {
		guess = r.guessHeader(rows[first:])
	}
	err := r.moreHeaderRows(h, rows[first+1:])
	if guess.Start == 0 && h.names.Number+guess.Rows-1 <= h.end {
		guess = HeaderGuess{}
	} else if r.guesses != nil {
		r.guesses[t.Sheet] = guess
	}
	if err != nil {
		return nil, err
	}
	r.warnOfHeader(h, guess)
	for i := range h.columns {
		r.readName(&h.columns[i])
	}
	r.shapeColumns(h)
	return h, nil
}

// readNames makes the columns from the first row of names.
func (h *header) readNames() {
	names, types, stacked := unstack(h.names)
	if h.marked {
		names = closeBrackets(names)
	}
	h.columns = make([]column, len(names.Cells))
	for i, cell := range names.Cells {
		if i > 0 || !h.marked {
			h.columns[i] = h.titled("", cell.Text)
			h.columns[i].spanned = cell.Merged && i > 0 && names.Cell(i-1).Text == cell.Text
		}
	}
	if h.stacked = stacked; stacked {
		h.readTypes(types)
	}
	for _, row := range h.above {
		if h.marked && strings.HasPrefix(strings.ToLower(row.Cell(0).Text), "##type") {
			h.readTypes(row)
		}
	}
}

// titled returns the column that a header's cell names. outer is "", or the name above it and a dot.
func (h *header) titled(outer, text string) column {
	t := readTitle(text, h.marked)
	col := column{name: outer + t.name, fallback: t.fallback}
	if t.separators != "" {
		col.separators, col.rowType = []string{t.separators}, headerType("list")
	}
	if t.multiRow && !slices.Contains(h.continued, col.name) {
		h.continued = append(h.continued, col.name)
	}
	return col
}

func isMarker(text string) bool {
	word, ok := strings.CutPrefix(strings.ToLower(text), "##")
	word, _, _ = strings.Cut(word, "#")
	return ok && slices.Contains([]string{"", "var", "type", "group", "comment", "desc", "+", "column", "row"}, word)
}

// marksColumns reports whether a table's first cell says that its records are columns, as "##column#var" does.
func marksColumns(t *parse.Table) bool {
	for row := range t.Rows() {
		mark := strings.ToLower(row.Cell(0).Text)
		return isMarker(mark) && slices.Contains(strings.Split(mark, "#"), "column")
	}
	return false
}

// filled counts the cells of a row that have something of their own.
func filled(row parse.Row) (n int) {
	for _, c := range row.Cells {
		if !c.Blank() && !c.Merged {
			n++
		}
	}
	return n
}

// findNames returns the index of the row with the column names. A row is passed
// over only for a fuller one, so that data is never taken for a title.
func (r *reader) findNames(rows []parse.Row) int {
	rows = rows[:min(len(rows), headerSearch)]
	widest := 0
	for _, row := range rows {
		if !isComment(row) {
			widest = max(widest, filled(row))
		}
	}
	for i, row := range rows {
		if strings.HasPrefix(strings.ToLower(row.Cell(0).Text), "##var") {
			if top := slices.IndexFunc(rows[:i], func(row parse.Row) bool { return isMarker(row.Cell(0).Text) }); top >= 0 && r.namesAbove(rows[top], row) {
				return top
			}
			return i
		}
	}
	keyed, wide, above := -1, -1, 0
	for i, row := range rows {
		width := filled(row)
		if isMarker(row.Cell(0).Text) && width > 1 && wide < 0 {
			return i
		}
		if i+1 < len(rows) && width > 1 && keyed < 0 && wide < 0 && continues(rows[i+1], row) {
			return i
		}
		if isComment(row) || width <= above {
			continue
		}
		above = width
		names, numbers := rowNames(row)
		hasKey := r.opts.keyAmong(names) != "" && (keyed < 0 && wide < 0 || !numbers)
		// A later row with the key wins only after a gap or a much narrower row, such as "Name,Spring sale".
		if hasKey && (keyed < 0 || 2*filled(rows[keyed]) <= widest || row.Number > rows[i-1].Number+1) {
			keyed = i
		}
		if 2*width > widest && wide < 0 && (i == 0 || !numbers) {
			wide = i
		}
	}
	if keyed >= 0 && (wide <= keyed || wide == keyed+1 && rows[wide].Number == rows[keyed].Number+1) {
		return keyed
	}
	if wide >= 0 {
		return wide
	}
	return max(slices.IndexFunc(rows, func(row parse.Row) bool { return !isComment(row) }), 0)
}

// namesAbove reports whether a row marked ## has the names, and not captions, so
// that the ##var row below it has those of nested fields.
func (r *reader) namesAbove(row, below parse.Row) bool {
	if mark := strings.ToLower(row.Cell(0).Text); mark != "##" && !strings.HasPrefix(mark, "##row") {
		return false
	}
	names, _ := rowNames(row)
	if key := r.opts.keyAmong(names); key != "" {
		return below.Cell(slices.Index(names, key)).Blank()
	}
	first := 1 + slices.IndexFunc(row.Cells[1:], func(c parse.Cell) bool { return !c.Blank() })
	inner, _ := rowNames(below)
	return filled(row) > 2 && below.Cell(first).Blank() && (r.opts.Keyless || r.opts.keyAmong(inner) == "")
}

// continues reports whether a row has names of its own under some of the names
// above it, while merged cells carry the others down.
func continues(row, above parse.Row) bool {
	if _, numbers := rowNames(row); numbers || row.Number != above.Number+1 || filled(row) == 0 {
		return false
	}
	for i, c := range row.Cells {
		if c.Merged && !c.Blank() && c.Text == above.Cell(i).Text {
			return true
		}
	}
	return false
}

// rowNames returns a row's cells as column names, and whether a number is among them.
func rowNames(row parse.Row) (names []string, numbers bool) {
	row, _, _ = unstack(row)
	for _, c := range row.Cells {
		name, _ := cutType(readTitle(c.Text, false).name)
		names, numbers = append(names, name), numbers || readNumeral(c.Text).valid()
	}
	return names, numbers
}

// isComment reports whether a row is plainly a remark.
func isComment(row parse.Row) bool {
	text := row.Cell(0).Text
	if !strings.HasPrefix(text, "#") && !strings.HasPrefix(text, "//") || parse.IsErrorText(text) {
		return false
	}
	return strings.HasPrefix(text, "##") || strings.HasPrefix(text, "# ") || strings.HasPrefix(text, "// ") || filled(row) == 1
}

// moreHeaderRows reads the rows between the names and the data.
func (r *reader) moreHeaderRows(h *header, rows []parse.Row) error {
	h.end += max(r.opts.HeaderRows-1, 0)
	for _, row := range rows {
		mark := strings.ToLower(row.Cell(0).Text)
		if h.marked && strings.HasPrefix(mark, "##") {
			h.end = max(h.end, row.Number)
		}
		switch {
		case h.marked && strings.HasPrefix(mark, "##type"):
			h.readTypes(row)
		case h.marked && (strings.HasPrefix(mark, "##var") || mark == "##+"):
			h.readSubNames(row)
		case h.marked && strings.HasPrefix(mark, "##"):
		case !h.marked && continues(row, h.names):
			h.readSubNames(row)
			h.end = max(h.end, row.Number)
		case row.Number != h.names.Number+1 || !looksLikeTypes(row):
			return nil
		case r.opts.HeaderRows > 1:
			h.readTypes(row)
		case r.opts.HeaderRows == 0 && IsTypeName(row.Cell(0).Text):
			return parse.Errorf(h.table.Place(row, -1), "this row holds types, not an item: say with %s how many rows the header has (tabtoy's has 4)",
				r.opts.setting("header-rows"))
		}
	}
	return nil
}

func looksLikeTypes(row parse.Row) bool {
	types := 0
	for _, c := range row.Cells {
		if readNumeral(c.Text).valid() {
			return false
		}
		if headerType(c.Text) != nil {
			types++
		}
	}
	return types > 1 && 2*types > filled(row) && slices.ContainsFunc(row.Cells, func(c parse.Cell) bool {
		return strings.HasPrefix(strings.ToLower(c.Text), "int") || strings.EqualFold(c.Text, "string")
	})
}

func (h *header) readTypes(row parse.Row) {
	h.types = cmp.Or(h.types, row.Number)
	for i := range h.columns {
		col, text := &h.columns[i], row.Cell(i).Text
		typ := headerType(text)
		// The type of a list stands over the first of its elements' fields, or is merged over them all.
		if next := row.Cell(i + 1); col.nested && typ != nil && typ.Base == schema.List &&
			(row.Cell(i).Merged || i+1 < len(h.columns) && h.columns[i+1].nested && (next.Blank() || next.Merged)) {
			continue
		}
		if levels := declaredSeparators(text); col.separators == nil {
			col.separators = levels
		} else if len(levels) > 1 {
			col.separators = append(col.separators[:1:1], levels[1:]...)
		}
		col.rowType = cmp.Or(typ, col.rowType)
	}
}

// readSubNames reads a second row of names, which are those of the fields of the names above.
func (h *header) readSubNames(row parse.Row) {
	for len(h.columns) < len(row.Cells) {
		h.columns = append(h.columns, column{})
	}
	if h.marked {
		row = closeBrackets(row)
	}
	above := slices.Clone(h.columns)
	var outer column
	for i := range h.columns {
		col, sub := &h.columns[i], row.Cell(i)
		if col.name != "" {
			outer = *col
		}
		if !sub.Blank() && outer.name != "" && (!sub.Merged || sub.Text != col.name) {
			*col = h.titled(outer.name+".", sub.Text)
			col.spanned, col.nested = sub.Merged, true
			if strings.HasSuffix(col.name, "."+valueMember) && col.separators == nil {
				col.separators = outer.separators
			}
		}
	}
	// Where some columns under a merged name have names of their own, the others are for notes.
	for from, to := 0, 1; h.marked && from < len(above); from, to = to, to+1 {
		for to < len(above) && above[to].spanned {
			to++
		}
		isBare := func(col column) bool { return col.name == above[from].name }
		if span := h.columns[from:to]; slices.ContainsFunc(span, func(col column) bool { return !isBare(col) }) {
			for i := range span {
				if isBare(span[i]) {
					span[i] = column{}
				}
			}
		}
	}
}

// cutType splits a header such as "sku:string" or "drops[]".
func cutType(text string) (name string, t *schema.Type) {
	if i := strings.LastIndexByte(text, ':'); i > 0 {
		if t := headerType(text[i+1:]); t != nil {
			name, isList := strings.CutSuffix(strings.TrimSpace(text[:i]), "[]")
			if isList && name != "" && t != jsonType {
				return name, &schema.Type{Base: schema.List, Elem: t}
			}
			return strings.TrimSpace(text[:i]), t
		}
	}
	if name, ok := strings.CutSuffix(text, "[]"); ok && name != "" {
		return name, headerType("list")
	}
	return text, nil
}

func (r *reader) readName(col *column) {
	if strings.HasPrefix(col.name, "#") && col.name != r.opts.Key {
		col.name, col.heading, col.comment = "", col.name, true
	}
	if col.name, col.typ = cutType(col.name); r.readChangeName(col) {
		return
	} else if col.name == layersKey {
		col.typ = jsonType
	}
	col.dated = dateColumn.MatchString(col.name)
	col.typ = cmp.Or(r.namedType(col.name), col.typ)
	if all, ok := r.opts.Types["*"]; ok && col.typ == nil {
		col.typ = headerType(all)
	}
}

// readChangeName reports whether a column holds operands. Its type may stand before the operation too, as in "codes:string[]:append".
func (r *reader) readChangeName(col *column) bool {
	field, op := r.opts.cutChange(col.name)
	if op == "" {
		return false
	}
	if bare, typ := cutType(field); typ != nil {
		col.name, col.typ, field = ChangeHeading(op, bare), typ, bare
	}
	if col.op, col.field, col.typ = op, field, cmp.Or(r.namedType(col.name), col.typ); !counts(op) {
		col.typ = cmp.Or(col.typ, r.namedType(field))
	}
	r.namedType(field) // the setting has found its field
	return true
}

// namedType returns the type that the options give a field by its name, or nil.
func (r *reader) namedType(field string) *schema.Type {
	if len(r.opts.Types) == 0 {
		return nil
	}
	t, ok := r.types[field]
	if !ok {
		if name := findName(slices.Sorted(maps.Keys(r.opts.Types)), field); name != "" {
			t, r.out.Found[name] = headerType(r.opts.Types[name]), true
		}
		r.types[field] = t
	}
	return t
}

// columnNames returns the distinct names, in order.
func (h *header) columnNames() []string {
	var names []string
	seen := map[string]bool{"": true}
	for _, col := range h.columns {
		if !seen[col.name] {
			names, seen[col.name] = append(names, col.name), true
		}
	}
	return names
}
