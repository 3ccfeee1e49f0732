package recalc

import (
	"bytes"
	"cmp"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/a1"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// Links knows which of some workbooks have links to which. A link is told by the file's
// name alone, since its folder is often that on another machine. The zero value has none.
type Links struct{ from map[string][]string }

// Add notes the links of a workbook. One without any costs next to nothing.
func (l *Links) Add(file string, data []byte) error {
	if !bytes.Contains(data, []byte("externalLink")) { // in the name of a part
		return nil
	}
	w, err := parse.OpenWorkbook(file, data)
	if err != nil {
		return err
	}
	return run(file, func() {
		for _, to := range new(job).open(w).links {
			remember(&l.from, fileName(to), append(l.from[fileName(to)], file))
		}
	})
}

// To returns the other workbooks that link to one, in the order in which they were added.
func (l *Links) To(file string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Clone(l.from[fileName(file)])), func(other string) bool { return other == file })
}

// CheckLinks refuses the write if it makes a result stale in another workbook, on a sheet that is read there.
func (r Result) CheckLinks(file string, data []byte, read func(sheet string) bool) error {
	if r.job == nil {
		return nil
	}
	w, err := parse.OpenWorkbook(file, data)
	if err != nil {
		return err
	}
	var refused []*formula
	j := r.job
	err = run(file, func() {
		j.steps = 0
		other, target := j.open(w), j.after()
		link := func(b *book) {
			for i, to := range other.links {
				if fileName(to) == fileName(target.File()) {
					remember(&other.linked, "["+strconv.Itoa(i+1)+"]", b)
				}
			}
		}
		if link(target); other.linked == nil {
			return
		}
		formulas := other.formulas()
		outdated := map[*formula]bool{}
		for _, f := range formulas {
			if in := f.inputs(); slices.ContainsFunc(in.areas, func(a area) bool { return a.sheet.book == target && j.altered(a) }) {
				now, why := f.calculate()
				link(j.before())
				then, _ := f.calculate()
				link(target)
				outdated[f] = why != "" || !now.same(then, 0) && !now.same(f.saved, savedError)
			}
		}
		for _, f := range reach(formulas, func(f *formula, _ inputs) bool { return outdated[f] }) {
			if read == nil || read(f.sheet.Name) {
				refused = append(refused, f)
			}
		}
	})
	if err != nil || refused == nil {
		return err
	}
	return parse.Errorf(refused[0].place(), "the formula %s%s depends on this change to %s, and a link between workbooks cannot be updated here: "+
		"make the change in a spreadsheet program with both open, or replace the formula with its value",
		refused[0].written(), firstOf(len(refused)), j.after().File())
}

func fileName(address string) string {
	plain, _ := url.PathUnescape(address) // empty if it has no escapes of that kind
	return strings.ToLower(path.Base(strings.ReplaceAll(cmp.Or(plain, address), `\`, "/")))
}

// altered reports whether an area shows anything new to a workbook whose references have not moved with the cells.
func (j *job) altered(a area) bool {
	for x, s := range j.changes[a.sheet.Name].lines {
		if _, last := a.span(a1.Axis(x)); anyIn(s.added, 1, last) || anyIn(s.removed, 1, last) {
			return true
		}
	}
	return j.wrote(a) || a.hasNewResult()
}

// in returns where to look a reference up: here, or in the workbook that it leads to, if that is at hand.
func (at site) in(t token) (site, bool) {
	if !t.ref.External {
		return at, true
	}
	b := at.sheet.book.linked[t.text]
	if b == nil {
		return at, false
	}
	at.formula = &formula{sheet: b.sheets[0], col: at.col, row: at.row}
	return at, true
}
