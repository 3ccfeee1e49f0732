package writeback

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/syntax/patch"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A table is a CSV file or a sheet with its header understood.
type table struct {
	*patch.Table
	*source.Heading
	opts         source.Options
	plain        bool
	blankEmptied bool
	mark         string                   // the decimal mark, found on first use
	dateOrder    source.DateOrder         // of the column that is being written, if its dates show it
	orders       map[int]source.DateOrder // see orderIn
	added        []string                 // the headings of new columns
	repeating    map[int]bool             // see repeats
	withJSON     map[int]bool             // see hasJSON
	unread       map[int]bool             // see isUnread
	headed       map[string]int           // see onlyUnder
	emptied      bool                     // a continued list or map has lost its last entry

	book   *book                                    // nil for CSV
	merged map[patch.Merge]map[tableCell]parse.Cell // what is to stand in merged cells
	// unfilled has the columns whose formulas new rows do not get.
	unfilled map[int]bool
}

// rowsSearched is how far down a column is looked at for its habits, so that a change to every row of a large table stays quick.
const rowsSearched = 500

func readTable(in *source.Input, opts source.Options, text string) (*table, error) {
	heading, err := in.Heading(text, opts)
	if err != nil {
		return nil, err
	}
	return &table{Table: patch.NewTable(heading.Parsed), Heading: heading, opts: opts}, nil
}

// A row is a record of a table.
type row struct {
	*table
	job   *job // nil if it is only read
	in    *source.Input
	cells interface {
		Value(col int) parse.Cell
	}
	own    *patch.Row // nil if columns are continued
	block  *block     // nil if none is
	model  int        // the number of the row that it is or that it is added after, or 0
	op     string     // whose operands are being written, or ""
	given  []int      // the columns that were written, if it is a new row
	former formerRow  // see [bringBack]
}

func (t *table) record(in *source.Input, rec *source.Record, add bool) *row {
	r := &row{table: t, in: in, own: t.Table.Row(min(t.End, t.Len()))}
	if rec != nil && t.Top != nil {
		r.block = t.block(rec)
		r.own = r.block.last
	} else if rec != nil {
		r.own, r.model = t.Table.Row(rec.Index()), rec.Index()
	}
	if add {
		r.own = t.addRow(r.own)
	}
	if add && t.Top != nil {
		r.block = &block{group: &group{table: t, level: t.Top, lines: []*line{newLine(r.own)}}}
	}
	if r.cells = r.own; r.block != nil {
		r.cells, r.own = r.block.group, nil
	}
	return r
}

func (r *row) remove() error {
	if r.block != nil {
		r.block.remove()
	} else {
		r.own.Remove()
	}
	return nil
}

// text returns what a cell says, which is nothing if it has a word for null.
func (r *row) text(col int) string {
	if text := r.cells.Value(col).Text; !r.isNull(text) {
		return text
	}
	return ""
}

func (t *table) isNull(text string) bool { return slices.Contains(t.opts.Null, text) }

// put writes one of the record's cells.
func (r *row) put(col int, c parse.Cell) {
	if g, isGroup := r.cells.(*group); isGroup {
		g.set(col, c)
	} else {
		r.store(r.own, col, c)
	}
}

// protect keeps a spreadsheet from running the text of a CSV cell. In a sheet, text is marked as such.
func (t *table) protect(text string) string {
	if t.book != nil {
		return text
	}
	return parse.ProtectFormula(text)
}

// columns returns the indexes of the columns that pass a test.
func (t *table) columns(pass func(source.Column) bool) (cols []int) {
	for i, col := range t.Columns {
		if col.Name != "" && pass(col) {
			cols = append(cols, i)
		}
	}
	return cols
}

func (t *table) named(name string) []int {
	if cols := t.columns(func(col source.Column) bool { return col.Name == name }); cols != nil {
		return cols
	}
	return t.columns(func(col source.Column) bool { return strings.EqualFold(col.Name, t.opts.NameOf(name)) })
}

func (r *row) part(name string) any {
	var texts []any
	for _, col := range r.named(name) {
		if text := r.text(col); text != "" {
			texts = append(texts, text)
		}
	}
	switch len(texts) {
	case 0:
		return nil
	case 1:
		if v, err := value.ParseJSON([]byte(texts[0].(string))); err == nil && r.Columns[r.named(name)[0]].JSON {
			return v
		}
		return texts[0]
	}
	return texts
}

var tagsType = &schema.Type{Base: schema.List, Elem: &schema.Type{Base: schema.String}}

func (r *row) write(was, now content, t *schema.Type) error {
	if field := cmp.Or(now.keyField, r.in.Key); field != "" && now.key != "" && (was.key != now.key || was.keyField != now.keyField) {
		now.parts[field] = now.key
	}
	if was.keyField != "" && was.keyField != now.keyField {
		was.parts[was.keyField] = was.key
	}
	for _, name := range value.SortedKeys(was.parts, now.parts) {
		v, cols := at(now.parts, name), r.named(name)
		if len(cols) == 0 {
			cols = []int{r.addColumn(r.opts.HeadingOf(name), source.Column{Name: name, Path: value.Path{{Index: -1}}}, "string")}
		}
		var t *schema.Type
		if _, isList := v.([]any); isList {
			t = tagsType
		}
		r.spread(cols, v, t)
	}
	r.writeFields(was.fields, now.fields, t)
	r.writeChanges(was.changes, now.changes, t)
	if r.block != nil {
		r.block.flush(r.store)
	} else if r.book != nil && r.own.IsNew() {
		r.fillFormulas()
	}
	r.restoreCells()
	return nil
}

// writeFields writes the fields that differ.
func (r *row) writeFields(was, now map[string]any, t *schema.Type) {
	isField := func(col source.Column) bool { return r.in.IsField(col.Name, t) }
	byKey := map[string][]int{} // in lower case
	for _, col := range r.columns(isField) {
		key := strings.ToLower(r.Columns[col].Path[0].Key)
		byKey[key] = append(byKey[key], col)
	}
	for _, key := range value.SortedKeys(was, now) {
		if reflect.DeepEqual(at(was, key), at(now, key)) {
			continue
		}
		cols := byKey[strings.ToLower(key)]
		if cols == nil { // another field may just have added one
			cols = r.columns(isField)
		}
		r.member(nil, cols, key, was, now, t)
	}
}

// member writes one member of a map or record of type t, whose values the columns hold.
func (r *row) member(path value.Path, cols []int, key string, was, now map[string]any, t *schema.Type) {
	own := func(same func(a, b string) bool) []int {
		return slices.DeleteFunc(slices.Clone(cols), func(i int) bool { return !same(r.Columns[i].Path[len(path)].Key, key) })
	}
	inner, step := own(func(a, b string) bool { return a == b }), value.Step{Key: key, Index: -1}
	if len(inner) == 0 && t != nil && t.Field(key) != nil {
		if inner = own(strings.EqualFold); len(inner) > 0 {
			step = r.Columns[inner[0]].Path[len(path)]
		}
	}
	r.field(append(slices.Clip(path), step), inner, at(was, key), at(now, key), t.Member(key))
}

// field writes the value at a path, which the columns hold between them. was and now may be absent.
func (r *row) field(path value.Path, cols []int, was, now any, t *schema.Type) {
	if reflect.DeepEqual(was, now) {
		return
	}
	g, isContinued := r.cells.(*group)
	if isContinued && r.op == "" && g.level.At(path) != nil {
		r.continued(g.level.At(path), was, now, t)
		return
	}
	if r.typedField(path, cols, was, now, t) {
		return
	}
	members, isMap := now.(map[string]any)
	elements, isList := now.([]any)
	if _, wasMap := was.(map[string]any); isContinued && wasMap && now == (absent{}) {
		isMap = true // it may have a continued member
	}
	switch {
	case len(cols) == 0 && now == absent{}:
	case len(cols) == 1 && len(r.Columns[cols[0]].Path) == len(path):
		r.replace(cols[0], was, now, t)
	case len(cols) > 0 && len(r.Columns[cols[0]].Path) == len(path):
		r.spread(cols, now, t)
	case len(cols) == 0 && (len(members) == 0 || r.plain || t != nil && t.Base == schema.Map):
		r.spread([]int{r.newColumn(path, now, t)}, now, t)
	case isList:
		old, _ := was.([]any)
		r.elements(path, cols, old, elements, t)
	case isMap && r.isKeyedRun(path, cols):
		r.keyedRun(path, cols, was, now, t)
	case isMap:
		old, _ := was.(map[string]any)
		for _, key := range value.SortedKeys(old, members) {
			r.member(path, cols, key, old, members, t.For(now))
		}
	default:
		for _, col := range cols {
			r.set(col, absent{}, nil)
		}
	}
}

// elements writes a list that has columns for each element, such as drops[0].item and drops[1].item.
func (r *row) elements(path value.Path, cols []int, was, now []any, t *schema.Type) {
	groups, dotted := map[int][]int{}, false
	for _, col := range cols {
		step := r.Columns[col].Path[len(path)]
		if step.Index < 0 {
			step.Index, _ = strconv.Atoi(step.Key)
			dotted = true
		}
		groups[step.Index] = append(groups[step.Index], col)
	}
	indexes := slices.Sorted(maps.Keys(groups))
	// Blank cells leave no element.
	filled := slices.DeleteFunc(slices.Clone(indexes), func(i int) bool {
		return !slices.ContainsFunc(groups[i], func(col int) bool { return r.text(col) != "" })
	})
	if len(filled) == len(now) {
		indexes = filled
	}
	for len(indexes) < len(now) {
		last := indexes[len(indexes)-1]
		if indexes = append(indexes, last+1); len(r.opts.Columns) > 0 && !dotted && groups[last+1] == nil && groups[last] != nil {
			groups[last+1] = (&slot{row: r, path: path.WithIndex(last), cols: groups[last]}).next().cols
		}
	}
	for i, index := range indexes {
		var old, v any = absent{}, absent{}
		if n, isFilled := slices.BinarySearch(filled, index); isFilled && n < len(was) {
			old = was[n]
		}
		if i < len(now) {
			v = now[i]
		}
		step := value.Step{Index: index}
		if dotted {
			step = value.Step{Key: strconv.Itoa(index), Index: -1}
		}
		r.field(append(slices.Clip(path), step), groups[index], old, v, fieldtype.Elem(t))
	}
}

func isTyped(t *schema.Type) bool { return t != nil && t.Base != schema.Any }

// newColumn adds a column for a value, with a type in its name if the value would not be read right without.
func (r *row) newColumn(path value.Path, v any, t *schema.Type) int {
	col := source.Column{Name: path.String(), Path: path, Op: r.op}
	// It must not be taken for a part of the item, a comment or the key.
	if top := path[0].Key; t != tagsType && (source.HasRole(top) || !r.in.IsField(top, nil) || strings.HasPrefix(top, "#")) {
		col.Name = append(value.Path{{Key: "fields", Index: -1}}, path...).String()
	}
	header := r.opts.HeadingOf(col.Name)
	if r.op != "" {
		header, col.Name = source.ChangeHeading(r.op, header), source.ChangeHeading(r.op, col.Name)
	}
	switch text, isText := v.(string); {
	case v == nil || v == "" || !isTyped(t) && !value.IsScalar(v):
		header, col.JSON = header+":json", true
	case !isTyped(t) && isText && r.op == "" && !source.StaysText(text):
		header += ":string"
	}
	return r.addColumn(header, col, typeWord(v, t))
}

// spread writes a value in one column, or in several that have one name.
func (r *row) spread(cols []int, v any, t *schema.Type) {
	if len(cols) == 1 {
		r.set(cols[0], v, t)
		return
	}
	values, isList := v.([]any)
	typeOf := func(int) *schema.Type { return fieldtype.Elem(t) }
	if members, isMap := v.(map[string]any); isMap && t != nil && t.Base == schema.Record {
		for _, f := range t.Fields {
			values = append(values, at(members, f.Name))
		}
		typeOf = func(i int) *schema.Type { return t.Fields[min(i, len(t.Fields)-1)].Type }
	} else if !isList {
		values = []any{v}
	}
	if isList && r.pack(cols, values, t) {
		return
	}
	for first := cols[0]; isList && len(cols) < len(values); {
		cols = append(cols, r.addColumn(r.nameOf(first), r.Columns[first], r.typeWordOf(first)))
	}
	for i, col := range cols {
		if i >= len(values) {
			r.set(col, absent{}, nil)
		} else if _, whole := r.separated(values[i:i+1], tagsType, ""); isList && !whole && value.IsScalar(values[i]) && values[i] == textOf(values[i]) {
			r.putText(col, value.JSON(values[i:i+1])) // each cell is read as a list, which would split this text
		} else {
			r.set(col, values[i], typeOf(i))
		}
	}
}

// pack writes a list with several values in each of its columns, and reports whether it did. It does if the cells
// are like that in the record's own row, in the one above a new record, or in any row if the columns are too few.
func (r *row) pack(cols []int, values []any, t *schema.Type) bool {
	like := r.text(cols[0])
	if like == "" && r.model > 0 {
		like = r.Table.Row(r.model).Cell(cols[0])
	}
	if !hasSeparator(like) && len(values) > len(cols) {
		like = r.example(cols[0], values)
	}
	if r.plain || !hasSeparator(like) || strings.ContainsAny(like[:1], `[{("`) || slices.ContainsFunc(values, func(v any) bool { return !value.IsScalar(v) }) {
		return false
	}
	size := max(strings.Count(like, source.ListSeparator(like))+1, (len(values)+len(cols)-1)/len(cols))
	texts := make([]string, len(cols))
	for i, chunk := range slices.Collect(slices.Chunk(values, size)) {
		var ok bool
		if texts[i], ok = r.separated(chunk, t, like); !ok {
			return false
		}
	}
	for i, col := range cols {
		if texts[i] != r.text(col) {
			r.putText(col, r.protect(texts[i]))
		}
	}
	return true
}

// set writes a value in one cell.
func (r *row) set(col int, v any, t *schema.Type) { r.replace(col, absent{}, v, t) }

// replace is set for a cell whose value is known. The entries of it that stay keep their spelling.
func (r *row) replace(col int, was, v any, t *schema.Type) {
	old, column, text := r.text(col), r.Columns[col], ""
	switch {
	case v == absent{}:
	case column.JSON:
		text = keepInJSON(old, was, v, value.JSON(v))
	case isEmpty(v) && r.blankEmptied && old != "" && !strings.ContainsAny(old[:1], "[{("):
	default:
		if column.Type != nil && (column.Type.Base != schema.List || !isTyped(t)) || !isTyped(t) {
			t = cmp.Or(column.Type, column.RowType)
		}
		if text = r.cellText(col, v, t, old); !r.plain && old != "" && !value.IsScalar(was) && !value.IsScalar(v) {
			marks := strings.Join(column.Separators, "") + r.opts.ListSeparator
			text = keepEntries(old, r.cellText(col, was, t, old), text, t, marks)
			text = keepInJSON(old, was, v, text)
		}
	}
	if _, isNumber := v.(float64); text == old {
		return
	} else if _, isInt := v.(int64); !isNumber && !isInt {
		text = r.protect(text)
	}
	r.put(col, r.cell(col, text, v, t))
}

// example returns a cell of a column that shows how a value like v is written there, or "".
func (r *row) example(col int, v any) string {
	shows := func(text string) bool {
		return text != "" && text != "{}" && text != "[]" && !slices.Contains(r.opts.Null, text) && (value.IsScalar(v) || source.ListSeparator(text) != "" || strings.ContainsAny(text[:1], "[{("))
	}
	if own := r.text(col); shows(own) {
		return own
	}
	if r.model > 0 && !value.IsScalar(v) && shows(r.Table.Row(r.model).Cell(col)) {
		return r.Table.Row(r.model).Cell(col)
	}
	for n := r.End + 1; n <= min(r.Len(), r.End+rowsSearched); n++ {
		if text := r.Table.Row(n).Cell(col); shows(text) {
			return text
		}
	}
	return r.text(col)
}
