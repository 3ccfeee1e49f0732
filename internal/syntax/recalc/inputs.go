package recalc

import (
	"github.com/itemreg/itemreg/internal/syntax/a1"
)

// inputs are what a formula may read, whether or not it can be calculated.
type inputs struct {
	areas []area
	// anything says that it makes up references, as INDIRECT does.
	anything bool
	// positions says that its result depends on where cells are, as that of ROW does.
	positions bool
	// spans says that it has the operator ":", as A1:INDEX(B:B,3) does, and may read what lies between its areas.
	spans bool
	names map[*source]bool // that have been followed
}

func (f *formula) inputs() inputs {
	var in inputs
	if in.add(f.site(), f.source); in.spans {
		boxes := map[*sheet]area{}
		for i, a := range in.areas {
			if box, ok := boxes[a.sheet]; ok {
				in.areas[i] = a.around(box)
			}
			boxes[a.sheet] = in.areas[i]
		}
	}
	return in
}

func (in *inputs) add(at site, src *source) {
	j := at.sheet.book.job
	j.spend(len(src.text))
	list, stretches := tokens(src.text), false
	for _, t := range list {
		switch t.kind {
		case reference:
			in.addReference(at, t)
		case sign:
			in.spans = in.spans || t.text == ":"
		case function:
			switch t.text {
			case "INDIRECT", "OFFSET", "TABLE", "EVALUATE":
				in.anything = true
			case "ROW", "COLUMN", "CELL", "FORMULATEXT":
				in.positions = true
			case "SUMIF", "AVERAGEIF", "LOOKUP":
				stretches = true
			default: // a name may stand for a LAMBDA
				in.follow(at.definition(&a1.Ref{Kind: a1.Name, Name: t.text}))
			}
		}
	}
	if stretches {
		_, why := catch(func() value { in.stretch(at, treeOf(list)); return value{} })
		in.anything = in.anything || why != ""
	}
}

func (in *inputs) follow(src *source, at site) {
	if src != nil && !in.names[src] {
		remember(&in.names, src, true)
		in.add(at, src)
	}
}

func (in *inputs) addReference(at site, t token) {
	at, ok := at.in(t)
	if !ok {
		return
	}
	if t.ref.Kind == a1.Cells {
		for _, sh := range at.sheets(t.ref) {
			at.sheet.book.job.spend(stepsPerToken)
			in.areas = append(in.areas, at.cells(t.ref, sh))
		}
	} else if src, there := at.definition(t.ref); src != nil {
		in.follow(src, there)
	} else if a, found, _ := at.table(t.ref); found {
		in.areas = append(in.areas, a)
	}
}

// stretch adds what SUMIF(A1:A9,"x",B1) reads without saying so: its last range is as large as the one it tests.
func (in *inputs) stretch(at site, e *expr) {
	for _, arg := range e.args {
		in.stretch(at, arg)
	}
	tested, ok := map[string]int{"SUMIF": 0, "AVERAGEIF": 0, "LOOKUP": 1}[e.text]
	if !ok || e.kind != function || len(e.args) != 3 {
		return
	}
	var model, last inputs
	model.addAll(at, e.args[tested])
	last.addAll(at, e.args[2])
	for _, m := range model.areas {
		at.sheet.book.job.spend(len(last.areas) * stepsPerToken)
		for _, a := range last.areas {
			if larger := a.sized(m.width(), m.height()); !a.has(larger) {
				in.areas = append(in.areas, larger)
			}
		}
	}
}

func (in *inputs) addAll(at site, e *expr) {
	if e.kind == reference {
		in.addReference(at, *e.token)
	}
	for _, arg := range e.args {
		in.addAll(at, arg)
	}
}
