package recalc

import (
	"math"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/a1"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// An operand is an area or, if that has no sheet, a value.
type operand struct {
	value
	area
}

func (o operand) isArea() bool { return o.sheet != nil }

// calculate works a formula out from the cells as they now are.
func (f *formula) calculate() (value, doubt) {
	return catch(func() value {
		switch {
		case f.fills:
			giveUp("it fills several cells")
		case f.sheet.book.asShown:
			giveUp("the workbook rounds results to what their formats show")
		}
		v := f.site().value(f.expr())
		if v.kind == blank {
			v.kind = number
		}
		return v
	})
}

// get returns a cell's value, and first brings it up to date.
func (c *cell) get(sh *sheet, col int) value {
	v := c.value
	if f := c.formula; f != nil {
		if v = f.refresh(); v.kind == unknown {
			giveUp("it reads %s!%s, which has no result that can be relied on", sh.Name, f.place().Cell)
		}
	}
	if v.kind == unknown {
		giveUp("it reads %s!%s, whose kind of value is not supported", sh.Name, parse.CellName(col, c.row))
	}
	return v
}

// first returns the value of the area's first cell.
func (a area) first() value {
	if cells := a.sheet.column(a.left, a.top, a.top); len(cells) > 0 {
		return cells[0].get(a.sheet, a.left)
	}
	return value{}
}

// value fails if the result is a spreadsheet's error.
func (at site) value(e *expr) value { return at.eval(e).single() }

// caught returns such an error as a value.
func (at site) caught(e *expr) value { return try(func() value { return at.value(e) }) }

func (o operand) single() value {
	if !o.isArea() {
		return o.orFail()
	}
	if o.width() > 1 || o.height() > 1 {
		giveUp("it uses a range where one value is expected")
	}
	return o.first().orFail()
}

func (at site) area(e *expr) area {
	o := at.eval(e)
	if o.orFail(); !o.isArea() {
		giveUp("it uses a value where a range is expected")
	}
	return o.area
}

func (at site) eval(e *expr) operand {
	j := at.sheet.book.job
	j.spend(stepsPerToken)
	j.descend()
	defer j.ascend()
	switch e.kind {
	case literal:
		return operand{value: e.value}
	case function:
		return at.call(e)
	case sign:
		return at.operate(e)
	}
	r := e.ref
	at, ok := at.in(*e.token)
	if !ok {
		giveUp("it reads another workbook")
	}
	if r.Kind == a1.Cells {
		sheets := at.sheets(r)
		if len(sheets) != 1 {
			giveUp("it reads several sheets at once, or one that is missing")
		}
		return operand{area: at.cells(r, sheets[0])}
	}
	if src, there := at.definition(r); src != nil {
		return there.eval(src.expr())
	}
	a, _, exact := at.table(r)
	if !exact {
		giveUp("the workbook has no %s", parse.Quote(r.Name+r.Parts))
	}
	return operand{area: a}
}

func (at site) operate(e *expr) operand {
	switch {
	case e.text == "{":
		return operand{area: at.constants(e)}
	case e.text == ":":
		a, b := at.area(e.args[0]), at.area(e.args[1])
		agreed(a.sheet == b.sheet, "a range with ends on two sheets")
		return operand{area: a.around(b)}
	case len(e.args) == 2:
		return operand{value: binary(e.text, at.caught(e.args[0]), at.caught(e.args[1]))}
	case e.text == "-":
		return operand{value: numberOf(-at.value(e.args[0]).number())}
	case e.text == "%":
		return operand{value: numberOf(at.value(e.args[0]).number() / 100)}
	}
	return operand{value: at.value(e.args[0])}
}

// constants puts a list such as {1,2;3,4} on a sheet of its own.
func (at site) constants(e *expr) area {
	sh := &sheet{book: at.sheet.book, loaded: true, cols: make([][]cell, len(e.args[0].args))}
	for i, row := range e.args {
		for col, item := range row.args {
			sh.cols[col] = append(sh.cols[col], cell{row: i + 1, value: at.eval(item).value})
		}
	}
	return area{sh, 0, 1, len(sh.cols) - 1, len(e.args)}
}

func binary(op string, a, b value) value {
	agreed(a.kind != failure || b.kind != failure || a == b, severalErrors)
	if op == "&" {
		return textOf(a.string() + b.string())
	}
	if strings.ContainsAny(op, "<=>") {
		return boolOf(holds(op, a.orFail(), b.orFail()))
	}
	agreed((a.kind != text || b.kind != failure) && (a.kind != failure || b.kind != text), severalErrors)
	x, y := a.number(), b.number()
	switch op {
	case "+":
		return numberOf(add(x, y))
	case "-":
		return numberOf(add(x, -y))
	case "*":
		return numberOf(x * y)
	case "/":
		return numberOf(divide(x, y))
	}
	return numberOf(power(x, y))
}

func divide(x, y float64) float64 {
	if y == 0 {
		panic(divideZero)
	}
	return x / y
}

func power(x, y float64) float64 {
	result := math.Pow(x, y)
	agreed(x != 0 && math.Abs(result) > 1e-300 || x == 0 && y > 0, "powers that are 0 or next to it")
	return result
}
