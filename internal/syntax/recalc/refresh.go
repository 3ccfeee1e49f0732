package recalc

import (
	"math"
	"slices"

	"github.com/xuri/excelize/v2"

	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A job is the work for one write.
type job struct {
	changes map[string]change // by sheet
	shifted bool              // rows or columns were added or removed
	before  func() *book
	after   func() *book

	steps, depth int
	scratch      *excelize.File
}

// Work is counted in steps, of which reading a cell is one.
const (
	maxSteps            = 200_000_000
	stepsPerToken       = 10
	stepsPerIndexed     = 30
	stepsPerLibraryCall = 500
	// maxDepth bounds the stack when each formula reads one that is further down.
	maxDepth = 50_000
)

const tooMuchWork doubt = "the formulas that depend on the change are too much work"

func (j *job) spend(steps int) {
	if j.steps = min(j.steps+min(steps, maxSteps), maxSteps); j.steps == maxSteps {
		panic(tooMuchWork)
	}
}

// A fault ends the whole job by a panic.
type fault struct{ error }

func must(err error) {
	if err != nil {
		panic(fault{err})
	}
}

// run turns the panics that end a job into errors.
func run(file string, fn func()) (err error) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case fault:
			err = thrown.error
		case doubt:
			err = parse.Errorf(parse.Place{File: file}, "has too many formulas and references to tell which depend on this change: make it in a spreadsheet program, or split the workbook")
		default:
			panic(thrown)
		}
	}()
	fn()
	return nil
}

// refresh returns the result of a formula after the write.
func (f *formula) refresh() value {
	switch f.state {
	case current:
		return f.saved
	case running:
		giveUp("it depends on its own result")
	case stale:
		f.state = running
		if f.result, f.why = f.calculate(); f.why == "" {
			f.why = f.sheet.book.job.distrust(f)
		}
		if f.why != "" {
			if f.result = (value{kind: unknown}); !f.direct && f.inputsStand() {
				f.result, f.why = f.saved, ""
			}
		}
		if f.result.same(f.saved, 0) {
			f.result = f.saved
		}
		f.state = done
	}
	return f.result
}

// inputsStand reports whether the formulas that f reads have all kept their results.
func (f *formula) inputsStand() bool {
	v, _ := catch(func() value {
		j := f.sheet.book.job
		j.descend()
		defer j.ascend()
		return boolOf(!slices.ContainsFunc(f.inputs().areas, area.hasNewResult))
	})
	return v == boolOf(true)
}

func (a area) hasNewResult() bool {
	b := a.sheet.book
	found, known := b.renewed[a]
	if known {
		return found
	}
	for _, c := range a.cells() {
		if f := c.formula; f != nil && (f.refresh() != f.saved || f.why != "") {
			found = true
			break
		}
	}
	return remember(&b.renewed, a, found)
}

func (j *job) descend() {
	if j.depth == maxDepth {
		giveUp("it is at the end of too long a chain of formulas")
	}
	j.depth++
}

func (j *job) ascend() { j.depth-- }

// same reports whether two results differ by no more than a share of their size.
func (v value) same(w value, share float64) bool {
	if v.kind == number && w.kind == number {
		return math.Abs(v.num-w.num) <= share*max(1, math.Abs(v.num)) || toDigits(v.num, shownDigits) == toDigits(w.num, shownDigits)
	}
	return v == w
}

// savedError is how far a result may be from the saved one. LibreOffice saves what it reads with only 15 digits.
const savedError = 1e-12

// distrust returns why a formula's calculation is not believed, if it is not. The same
// calculation must give the result that the spreadsheet program saved before the write.
func (j *job) distrust(f *formula) doubt {
	witness := j.former(f)
	if witness == nil && f.neighbour != nil && sameShape(f.text, f.neighbour.text) {
		witness = j.former(f.neighbour)
	}
	if witness == nil {
		return ""
	}
	if witness.result.kind == blank {
		witness.result, witness.why = witness.calculate()
	}
	got := witness.result
	if got.kind == boolean && witness.saved.kind == number {
		got.kind = number // LibreOffice goes by the cell's format
	}
	switch {
	case witness.saved.kind == unknown:
		return "it was saved without a result to test the calculation by"
	case witness.why != "":
		return witness.why
	case !got.same(witness.saved, savedError):
		return doubt("the calculation does not give the result that was saved in " + witness.place().Cell)
	}
	return ""
}

// sameShape reports whether two formulas differ in their references at most.
func sameShape(a, b string) bool {
	return slices.EqualFunc(tokens(a), tokens(b), func(a, b token) bool { a.ref, b.ref = nil, nil; return a == b })
}

// findNeighbours gives each new formula the nearest old one in its column, or else in its row.
func findNeighbours(formulas []*formula) {
	type line struct {
		sheet    *sheet
		col, row int
	}
	for _, lineOf := range []func(*formula) line{
		func(f *formula) line { return line{f.sheet, f.col, 0} },
		func(f *formula) line { return line{f.sheet, -1, f.row} },
	} {
		for range 2 { // down, and then up
			last := map[line]*formula{}
			for _, f := range formulas {
				if !f.isNew {
					last[lineOf(f)] = f
				} else if f.neighbour == nil {
					f.neighbour = last[lineOf(f)]
				}
			}
			slices.Reverse(formulas)
		}
	}
}
