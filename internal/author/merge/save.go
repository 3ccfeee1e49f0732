package merge

import (
	"fmt"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/syntax/patch"
	"github.com/itemreg/itemreg/internal/syntax/recalc"
)

// A saver takes a workbook through some steps. After an error it does nothing.
type saver struct {
	file string
	data []byte
	err  error
}

// each opens the workbook as it now is, and calls fn for some of its sheets.
func (s *saver) each(layouts []*layout, fn func(w *patch.Workbook, now *parse.Table, l *layout) error) *patch.Workbook {
	if s.err != nil || len(layouts) == 0 {
		return nil
	}
	var parsed *parse.Workbook
	if parsed, s.err = parse.OpenWorkbook(s.file, s.data); s.err != nil {
		return nil
	}
	w := patch.NewWorkbook(parsed)
	for _, l := range layouts {
		for _, sheet := range parsed.Sheets {
			if sheet.Name != l.name {
				continue
			}
			var now *parse.Table
			if now, s.err = parsed.Table(sheet); s.err == nil {
				s.err = fn(w, now, l)
			}
			if s.err != nil {
				return nil
			}
		}
	}
	return w
}

// apply is each that saves the changes. A formula that they reach gets a fresh result, or none.
func (s *saver) apply(layouts []*layout, fn func(w *patch.Workbook, now *parse.Table, l *layout) error) {
	if w := s.each(layouts, fn); w != nil {
		saved, err := recalc.Save(w, recalc.Options{Read: func(string) bool { return false }})
		s.data, s.err = saved.Data, err
	}
}

// A formulaTally counts formulas that have no result, and remembers the first.
type formulaTally struct {
	count   int
	first   parse.Place
	formula string
}

func (t *formulaTally) add(at func() parse.Place, formula string) {
	if t.count++; t.count == 1 {
		t.first, t.formula = at(), formula
	}
}

func (t *formulaTally) problems(why string) parse.Problems {
	which := ""
	if t.count == 0 {
		return nil
	} else if t.count > 1 {
		which = fmt.Sprintf(" (the first of %d)", t.count)
	}
	return parse.Problems{parse.Errorf(t.first, "the formula %s%s has no result, since %s", parse.Quote(t.formula), which, why)}
}
