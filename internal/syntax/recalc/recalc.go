// Package recalc keeps a write to a workbook from leaving stale results of formulas behind.
//
//	patch.Workbook ─ Bytes ▶ the cells that changed ─ reach ▶ stale formulas ─┬─ calculated ──▶ a new result
//	                                                                          ├─ else, if read ▶ the write is refused
//	                                                                          └─ else ────────▶ no result
//
// A spreadsheet program calculates a formula that has no result when it opens the workbook, and
// package parse reads one as an error. So the old result is never taken for true.
//
// A wrong result is worse than none, and two things guard against it. The calculation gives up
// wherever Excel and LibreOffice may differ, and a test holds the rest to LibreOffice. And a result counts
// only if the same calculation gives the one that was saved before the write.
//
// Excelize calculates the functions of text, dates and whole numbers. Operators, rounding and all that reads
// ranges are here. Excelize v2.11 gets those wrong for some values only, which no list of trusted functions
// could keep out: ROUNDDOWN(0.3,1) is 0.2, IF(2,"yes","no") is "no", and "#"&1000000 is "#1e+06". It also
// copies a range for each formula that reads it, so that a lookup in every row takes quadratic time.
package recalc

import (
	"fmt"
	"strconv"
	"sync"

	"github.com/itemreg/itemreg/internal/syntax/a1"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/syntax/patch"
)

// Options are the settings of [Save].
type Options struct {
	// Read reports whether a sheet's results are used, so that they cannot wait for a spreadsheet program. If it is nil, all are.
	Read func(sheet string) bool
	// Ignored, if it is not nil, tells the cells of those sheets that are not used after all, such as a column of notes.
	Ignored func(sheet string, at a1.Cell) bool
}

// A Result is a workbook after a write. Its cells are named by where they now stand.
type Result struct {
	Data []byte
	// Changed has the formulas that have a new result.
	Changed []parse.Place
	// Left has a warning for each sheet with formulas that are not read, and are now without a result or give an error.
	Left parse.Problems

	job *job
}

// Save returns the bytes of w, with a new result for each formula that the changes reach. It fails with
// [parse.Problems] where [patch.Workbook.Bytes] does, and if such a formula is read and cannot be calculated.
func Save(w *patch.Workbook, opts Options) (Result, error) {
	data, err := w.Bytes()
	if err != nil || len(w.Changes()) == 0 {
		return Result{Data: data}, err
	}
	r := Result{Data: data, job: newJob(w, data)}
	if err := run(w.Parsed().File(), func() { r.update(opts) }); err != nil {
		return Result{}, err
	}
	return r, nil
}

func newJob(w *patch.Workbook, data []byte) *job {
	j := &job{changes: map[string]change{}}
	for _, c := range w.Changes() {
		mine := change{set: map[int][]int{}}
		for _, at := range c.Set {
			mine.set[at[a1.Col]-1] = append(mine.set[at[a1.Col]-1], at[a1.Row])
		}
		for x, s := range c.Shifts {
			mine.lines[x] = shift{s.Added(), s.Removed}
		}
		j.changes[c.Sheet], j.shifted = mine, j.shifted || c.Moved()
	}
	j.before = sync.OnceValue(func() *book {
		b := j.open(w.Parsed())
		b.isWitness = true
		return b
	})
	j.after = sync.OnceValue(func() *book {
		written, err := parse.OpenWorkbook(w.Parsed().File(), data)
		must(err)
		return j.open(written)
	})
	return j
}

func (r *Result) update(opts Options) {
	j := r.job
	formulas := j.after().formulas()
	reached := reach(formulas, j.touches)
	if len(reached) == 0 {
		return
	}
	findNeighbours(formulas)
	read := map[*sheet]bool{}
	for _, sh := range j.after().sheets {
		read[sh] = opts.Read == nil || opts.Read(sh.Name)
	}
	// What is read comes first, so that a large summary cannot use up the work that is allowed.
	j.steps = 0
	for _, needed := range []bool{true, false} {
		for _, f := range reached {
			if read[f.sheet] == needed {
				f.refresh()
			}
		}
	}

	results := patch.NewWorkbook(j.after().Workbook)
	var refused parse.Problems
	for _, sh := range j.after().sheets {
		var lost, left, broken []*formula
		for _, f := range sh.formulas {
			at := a1.Cell{f.row, f.col + 1}
			isUnread := func() bool { return !read[sh] || opts.Ignored != nil && !f.fills && opts.Ignored(sh.Name, at) }
			switch {
			case f.state == current, f.why == "" && f.result == f.saved:
				continue
			case f.why == "":
				r.Changed = append(r.Changed, f.place())
				if f.result.kind == failure && f.saved.kind != failure && isUnread() {
					broken = append(broken, f)
				}
			case f.empty && !f.isNew:
				continue // it has no result that could be stale
			case isUnread():
				left = append(left, f)
			default:
				lost = append(lost, f)
			}
			results.SetResult(sh.Name, at, f.result.cell())
		}
		if lost != nil {
			refused = append(refused, uncalculated(lost, "make this change in a spreadsheet program, or replace the formula with its value"))
		}
		if left != nil {
			r.Left = append(r.Left, uncalculated(left, "it has no result until a spreadsheet program opens the workbook"))
		}
		if broken != nil {
			f := broken[0]
			r.Left = append(r.Left, parse.Errorf(f.place(), "the formula %s%s gives %s after this change: mend it in a spreadsheet program", f.written(), firstOf(len(broken)), f.result.text))
		}
	}
	must(refused.Err())
	if r.Changed != nil || r.Left != nil {
		var err error
		r.Data, err = results.Bytes()
		must(err)
	}
}

// uncalculated describes a sheet's formulas that cannot be calculated.
func uncalculated(lost []*formula, advice string) parse.Problem {
	f := lost[0]
	return parse.Errorf(f.place(), "the formula %s%s depends on this change and cannot be calculated here, since %s: %s",
		f.written(), firstOf(len(lost)), f.why, advice)
}

func firstOf(count int) string {
	if count == 1 {
		return ""
	}
	return fmt.Sprintf(" (the first of %d)", count)
}

func (v value) cell() parse.Cell {
	switch v.kind {
	case number:
		return parse.Cell{Kind: parse.Number, Text: strconv.FormatFloat(v.num, 'g', -1, 64)}
	case text:
		return parse.Cell{Kind: parse.Plain, Text: v.text}
	case boolean:
		return parse.Cell{Kind: parse.Bool, Text: strconv.FormatBool(v.num != 0)}
	case failure:
		return parse.Cell{Kind: parse.Error, Text: v.text}
	}
	return parse.Cell{Kind: parse.Error, Text: parse.NoResult}
}
