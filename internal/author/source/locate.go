package source

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// Locate returns a commit's problem at the cell or line that it is about, in this record or one of its stack.
func (r *Record) Locate(p itemreg.Problem) Problem {
	r = r.blamed(p)
	located := Problem{Item: p.Item, Path: p.Path, Message: p.Message, Suggestion: p.Suggestion}
	if p.Path == "$kind" || p.Path == "$parent" {
		located.Place = r.PlaceOfPart(p.Path[1:])
	} else {
		located.Place = r.PlaceOfFault(r.lastSaying(p.Path), p.Message)
	}
	return located
}

// blamed returns the record of the stack that a problem is about. One with the item as a whole is that of the last.
func (r *Record) blamed(p itemreg.Problem) *Record {
	if r.stack == nil || p.Layer != "" || strings.HasPrefix(p.Path, "$") && strings.ContainsAny(p.Path, ".[") {
		return cmp.Or(r.In(p.Layer), r)
	}
	top, _, _ := value.CutStep(p.Path, true)
	for _, over := range slices.Backward(r.stack.over) {
		_, v := over.Field(top.Key)
		if p.Path == "" && over.FieldsSize()+len(over.stated) > 1 || v != nil || over.lastSaying(p.Path) != p.Path ||
			p.Path == "$kind" && over.Kind != "" || p.Path == "$parent" && over.Parent != "" {
			return over
		}
	}
	return r
}

// lastSaying returns the path of the record's last relative change to the field at a path, or else that path.
func (r *Record) lastSaying(path string) string {
	changes := r.Relative()
	steps, err := value.ParsePath(path)
	if i := slices.IndexFunc(steps, func(s value.Step) bool { return s.Index >= 0 }); i >= 0 {
		steps = steps[:i]
	}
	for _, op := range slices.Backward(relative.Ops()) {
		if _, says := steps.Get(changes[op]); says && err == nil && changes[op] != nil {
			return commit.OperandPath(op, steps.String())
		}
	}
	return path
}

// PlaceOfFault is [Record.PlaceOf] for a problem. One that quotes the key of the entry at
// its path is about that key, which in a table may have a cell of its own.
func (r *Record) PlaceOfFault(path, message string) Place {
	if p, err := value.ParsePath(path); err == nil && len(p) > 1 && r.Input.isTable() && strings.Contains(message, strconv.Quote(p[len(p)-1].Key)) {
		path = value.JoinKey(path, keyMember)
	}
	return r.PlaceOf(path)
}

// locate adds a commit's problems, but for those that only follow from an error in reading.
func (a *applier) locate(problems []itemreg.Problem) {
	type field struct{ item, name string }
	failed := map[field]bool{}
	top := func(path string) string {
		step, _, _ := value.CutStep(path, true)
		return strings.ToLower(step.Key)
	}
	for _, p := range a.set.Errors {
		failed[field{p.Item, top(p.Path)}] = p.Path != ""
	}
	types := agreedFields(a.tx.Schema())
	told := map[Problem]bool{}
	for _, p := range problems {
		switch rec := a.set.Find(p.Item); {
		case failed[field{p.Item, top(p.Path)}]:
		case a.set.unread && (p.Path == "$parent" || isReference(types, p.Path)):
		case rec != nil && a.atHeader(rec.blamed(p), p, types, told):
		case rec != nil:
			a.problems = append(a.problems, rec.Locate(p))
		default:
			a.problems = append(a.problems, Problem{Item: p.Item, Path: p.Path, Message: p.Message, Suggestion: p.Suggestion})
		}
	}
}

// atHeader reports a column that no kind declares once, at its name, instead of in every row.
func (a *applier) atHeader(rec *Record, p itemreg.Problem, types *schema.Type, told map[Problem]bool) bool {
	table, isTable := rec.Input.locator().(*rowLocator)
	path, err := value.ParsePath(p.Path)
	if !isTable || err != nil || len(path) > 1 || declaredField(types, path[0].Key) != nil {
		return false
	}
	col := table.column(&entryPlace{row: rec.index}, path)
	if col < 0 {
		return false
	}
	at := table.place(table.headerRow, table.headerLine, col)
	if located := (Problem{Place: at, Path: p.Path, Message: p.Message, Suggestion: p.Suggestion}); !told[located] {
		told[located], a.problems = true, append(a.problems, located)
	}
	return true
}

// isReference reports whether a path ends at a reference, or at a map's key that is one.
func isReference(t *schema.Type, path string) bool {
	steps, _ := value.ParsePath(path)
	for i, step := range steps {
		if i == len(steps)-1 && t != nil && t.Key != nil && t.Key.Base == schema.Ref {
			return true
		}
		if f := declaredField(t, step.Key); f != nil {
			t = f.Type
		} else if t = t.Elem; t == nil {
			return false
		}
	}
	return t.Base == schema.Ref
}

// Sort puts problems in the order in which one would meet them: files and
// sheets as they first appear, then by line and column. It returns its argument.
func Sort(ps Problems) Problems {
	rank := map[Place]int{}
	for _, p := range ps {
		if in := (Place{File: p.File, Sheet: p.Sheet}); rank[in] == 0 {
			rank[in] = len(rank) + 1
		}
	}
	slices.SortStableFunc(ps, func(a, b Problem) int {
		if a.File != b.File || a.Sheet != b.Sheet {
			return cmp.Compare(rank[Place{File: a.File, Sheet: a.Sheet}], rank[Place{File: b.File, Sheet: b.Sheet}])
		}
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(len(a.Cell), len(b.Cell)), cmp.Compare(a.Cell, b.Cell))
	})
	return ps
}
