package source

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A branch is a value that columns hold between them: "cost" for the columns
// "cost.gold" and "cost.gems". It has either columns or branches.
type branch struct {
	step     value.Step
	header   string // the name of its first column
	columns  []int  // several if a name is repeated or merged
	branches []*branch
	byStep   map[value.Step]*branch
	exact    bool // it is written fields.name, and so spelt as meant
	// If it is continued, its level, and itself as it is within one entry.
	level *Level
	entry *branch
}

// A layout says which columns of a table hold which values.
type layout struct {
	file, sheet           string
	headerLine, headerRow int
	transposition         parse.Transposition
	fields                branch
	changes               branch // has a branch like fields for each operation: see [opStep]
	byName                map[string][]int
	isTags                func(field string) bool
}

// columnPath returns the path that a column's name stands for.
func columnPath(name string) (path value.Path, exact bool) {
	path, err := value.ParsePath(name)
	// "No." and "Max. level" are names with a full stop in them.
	if err != nil || !strings.Contains(name, `["`) && (strings.Contains(name, ". ") || strings.Contains(name, " .") || strings.Contains(name, " [")) {
		return value.Path{{Key: name, Index: -1}}, false
	}
	if len(path) > 1 && path[0].Key == "fields" && path[1].Index < 0 {
		return path[1:], true
	}
	return path, false
}

func (r *reader) layout(h *header, ro *roles) *layout {
	l := &layout{file: h.table.File, sheet: h.table.Sheet, headerLine: h.names.Line, headerRow: h.names.Number, transposition: h.table.Transposition, byName: map[string][]int{}, isTags: r.opts.IsTags}
	for i, col := range h.columns {
		if col.name == "" {
			continue
		}
		earlier := l.byName[col.name]
		l.byName[col.name] = append(earlier, i)
		ifDeclared, taken := ro.Taken[col.name]
		clash := -1
		if path, exact := col.path(); len(path) >= value.MaxDepth {
			r.errorf(h.table.Place(h.names, i), "the column's name nests deeper than the limit of %d levels", value.MaxDepth)
		} else if op := ro.Changes[col.name]; counts(op) && slices.ContainsFunc(path, func(s value.Step) bool { return s.Index >= 0 }) {
			r.errorf(h.table.Place(h.names, i), `the column %q picks an entry by its position, which other layers may move: declare the list with by(field), and name the entry by its key, as in "drops.gold.count:%s"`, col.name, op)
		} else if op != "" && col.op != "" {
			if clash = l.changes.add(path, i, col.name, exact); counts(op) && len(earlier) > 0 {
				clash = earlier[0]
			}
		} else if !taken || ifDeclared {
			clash = l.fields.add(path, i, col.name, exact)
		}
		if len(earlier) > 0 && !col.spanned && !slices.Contains(ro.Tags, col.name) && findName(r.opts.Ignore, col.name) == "" && !r.isList(col) && col.op == "" {
			clash = earlier[0]
		}
		if clash >= 0 {
			r.errorf(h.table.Place(h.names, i), `the column %q clashes with %q in cell %s: rename one, or end both names with [] if they hold one list`,
				col.name, h.columns[clash].name, h.table.Place(h.names, clash).Cell)
		}
	}
	return l
}

// isList reports whether something declares that a column holds a list.
func (r *reader) isList(col column) bool {
	if t := cmp.Or(col.typ, col.rowType); t != nil {
		return t.Base == schema.List
	}
	f := declaredField(agreedFields(r.opts.Schema), col.name)
	return f != nil && f.Type.Base == schema.List
}

// rootOf returns the branch that a path of a column starts from.
func (l *layout) rootOf(path value.Path) *branch {
	if l.changes.byStep[path[0]] != nil {
		return &l.changes
	}
	return &l.fields
}

func (b *branch) firstColumn() int {
	for len(b.columns) == 0 {
		b = b.branches[0]
	}
	return b.columns[0]
}

// add puts a column at a path. It returns the column that is in the way, or -1.
func (b *branch) add(path value.Path, col int, header string, exact bool) int {
	for _, step := range path {
		if len(b.columns) > 0 || len(b.branches) > 0 && (b.branches[0].step.Index < 0) != (step.Index < 0) {
			return b.firstColumn()
		}
		next := b.byStep[step]
		if next == nil {
			next = &branch{step: step, header: header, exact: exact}
			if b.byStep == nil {
				b.byStep = map[value.Step]*branch{}
			}
			b.byStep[step], b.branches = next, append(b.branches, next)
			if step.Index >= 0 {
				slices.SortFunc(b.branches, func(x, y *branch) int { return cmp.Compare(x.step.Index, y.step.Index) })
			}
		}
		b = next
	}
	if len(b.branches) > 0 || len(b.columns) > 0 && b.header != header {
		return b.firstColumn()
	}
	b.columns = append(b.columns, col)
	return -1
}

func (b *branch) find(step value.Step) *branch {
	if next := b.byStep[step]; next != nil {
		return next
	}
	for _, next := range b.branches {
		if step.Index < 0 && strings.EqualFold(next.step.Key, step.Key) || step.Index >= 0 && next.step.Key == strconv.Itoa(step.Index) {
			return next
		}
	}
	return nil
}

// A rowLocator finds cells. Blank cells leave no element in a list that spans
// columns, so it keeps the columns of the elements of rows that have such gaps.
type rowLocator struct {
	*layout
	elements map[elementsKey][]int
	parts    map[elementsKey]map[string]int // see noting
	entries  map[elementsKey][]entryPlace
	rows     map[int32][]int // of each record, by the first, if columns are continued
}

type elementsKey struct {
	row  int32
	list *branch
}

// place returns the place of a cell, given the number and line of its row.
func (l *layout) place(row, line, col int) Place {
	at := Place{File: l.file, Sheet: l.sheet}
	at.Line, at.Cell = l.transposition.Locate(row, line, col)
	return at
}

func (l *rowLocator) field(r *Record, path value.Path) (Place, bool) {
	at, col := entryPlace{row: r.index, line: r.line}, -1
	if path[0] != partStep {
		col = l.column(&at, path)
	} else if cols := l.byName[path[1].Key]; len(cols) > 0 {
		col = cols[0]
	}
	if col < 0 {
		return Place{}, false
	}
	return l.place(int(at.row), int(at.line), col), true
}

func (l *rowLocator) operand(r *Record, op string, path value.Path) (Place, bool) {
	fields := l.changes.byStep[opStep(op)]
	if fields == nil {
		return Place{}, false
	}
	if len(path) > 0 && path[0].Key == "tags" && fields.find(path[0]) == nil {
		if i := slices.IndexFunc(fields.branches, func(b *branch) bool { return l.isTags(b.step.Key) }); i >= 0 {
			path = slices.Concat(value.Path{fields.branches[i].step}, path[1:])
		}
	}
	return l.field(r, slices.Concat(value.Path{opStep(op)}, path))
}

// column returns the column of the value at a path, or -1. It moves in from the record's first row to the value's.
func (l *rowLocator) column(in *entryPlace, path value.Path) int {
	b := l.rootOf(path)
	for i, step := range path {
		if col, ok := l.partColumn(in.row, b, path[i:]); ok {
			return col
		}
		if entry, ok := entryAt(l.entries[elementsKey{in.row, b}], step); ok {
			*in, b = entry, entry.value
			if i+1 < len(path) && path[i+1].Key == keyMember {
				return entry.keyColumn
			} else if entry.among < 0 {
				continue
			}
			step.Index = entry.among
		}
		next, at := b.find(step), step.Index
		if positions, ok := l.elements[elementsKey{in.row, b}]; ok && at >= 0 && at < len(positions) {
			at = positions[at]
		}
		switch {
		case at >= 0 && at < len(b.columns):
			return b.columns[at]
		case at >= 0 && at < len(b.branches):
			next = b.branches[at]
		case next == nil && (b == &l.fields || b == l.changes.byStep[path[0]]):
			return -1
		case next == nil:
			return b.firstColumn()
		}
		b = next
	}
	return b.firstColumn()
}
