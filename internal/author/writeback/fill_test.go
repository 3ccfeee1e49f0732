package writeback

import (
	"errors"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/testkit/xlsxtest"
)

// warningsOf makes a change, and returns its warnings as lines.
func (s *site) warningsOf(commands string) (lines string) {
	s.t.Helper()
	ok(s.t, s.doWith(Options{Warn: func(p source.Problem) { lines += p.Sheet + "!" + p.Cell + ": " + p.Message + "\n" }}, commands))
	return lines
}

// halves has a sheet whose last row has a value typed over one of its formulas.
func halves(t *testing.T, schema string) *site {
	rows := "key|n|half|twice|parent\na|2|" + computed("B2/2", 1) + "|" + computed("B2*2", 4) +
		"\nb|4|" + computed("B3/2", 2) + "|" + computed("B3*2", 8) + "\nc|6|" + computed("B4/2", 3) + "|" + computed("B4*2", 12) + "\nd|8|" + computed("B5/2", 4) + "|99"
	return newSite(t, map[string]string{"itemreg.yaml": "sources: [a.xlsx]\nschema: {" + schema + "}", "a.xlsx": bookOf(xlsxtest.Sheet{Name: "S", Rows: rows})})
}

const halvesShown = "key|n|half|twice|parent\na|2|=B2/2→1|=B2*2→4\nb|4|=B3/2→2|=B3*2→8\nc|6|=B4/2→3|=B4*2→12\nd|8|=B5/2→4|99\n"

func TestFormulasOfNewRows(t *testing.T) {
	const ints = "fields: {n: int, half: int, twice: int}"
	for _, c := range []struct{ name, schema, do, want, warning string }{
		{"below an exception", ints, "set e | n=10", "e|10|=B6/2→5|=B6*2→20", ""},
		{"a value that is given", ints, "set e | n=10 | twice=1", "e|10|=B6/2→5|1", ""},
		{"a copy of the exception", ints, "copy d | e | twice=", "e|8|=B6/2→4", ""},
		{"required", "fields: {n: int, half: int required, twice: int required}", "set e | n=10", "e|10|=B6/2→5|=B6*2→20", ""},
		{"one that does not fit", ints, "set e | n=3", "e|3||=B6*2→6", "S!C6: the new row does not get this column's formula, whose result would not do: expected a whole number"},
		{"a broken rule", ints + ", rules: ['(twice ?? 0) < 100']", "set e | n=50", "e|50", "S!C6: the new row does not get the formulas of its columns, since a try with them failed: it breaks the rule"},
		{"a child inherits", ints, "set e | parent=a", "e||||a", ""},
		{"a child with its own input", ints, "set e | parent=a | n=10", "e|10|=B6/2→5|=B6*2→20|a", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := halves(t, c.schema)
			if got := s.warningsOf(c.do); !strings.HasPrefix(got, c.warning) || strings.Count(got, "\n") != min(len(c.warning), 1) {
				t.Errorf("the warnings are %q, want %q", got, c.warning)
			}
			s.expectSheet("a.xlsx", "S", halvesShown+c.want)
		})
	}
}

func TestARequiredValueThatNoFormulaGives(t *testing.T) {
	s := halves(t, "fields: {n: int required, half: int, twice: int}")
	start := s.files()
	for _, change := range []string{"set e | twice=1", "set d | n=", "set e | twice=1 | half=1"} {
		if err := s.do(change); err == nil || !strings.Contains(err.Error(), "n: ") || !strings.Contains(err.Error(), "a value is required") {
			t.Errorf("%s gives %v", change, err)
		}
	}
	if err := s.do("set e | twice=1 | half=1"); !errors.As(err, new(*itemreg.InvalidError)) {
		t.Errorf("with no formula involved, the error is %v", err)
	}
	s.expect(start)
}

func TestARowThatComesBackHasItsFormulasAndItsExceptions(t *testing.T) {
	s := halves(t, "fields: {n: int, half: int, twice: int}")
	ok(t, errors.Join(s.do("rm d"), s.do("rm a"), s.do("set b | n=6"), Revert(s.reg, s.db, 2, nil), Revert(s.reg, s.db, 3, nil)))
	s.expectSheet("a.xlsx", "S", "key|n|half|twice|parent\nb|6|=B2/2→3|=B2*2→12\nc|6|=B3/2→3|=B3*2→12\nd|8|=B4/2→4|99\na|2|=B5/2→1|=B5*2→4")
}

func TestARowThatComesBackNeedsNoNewColumns(t *testing.T) {
	const head = "##var|key|at|at|n\n"
	s := newSite(t, map[string]string{
		"itemreg.yaml": "sources: [a.xlsx]\nschema: {fields: {at: list<int>, n: int}}",
		"a.xlsx":       bookOf(xlsxtest.Sheet{Name: "S", Rows: head + "dev|a|1,2,3|4,5,6\ntest|b|7,8,9\n|c"}),
	})
	ok(t, errors.Join(s.do("rm a"), s.do("set c | n=1"), Revert(s.reg, s.db, 2, nil)))
	s.expectSheet("a.xlsx", "S", head+"test|b|7,8,9\n|c|||1\ndev|a|1,2,3|4,5,6")
	ok(t, s.do("set c | tags=test\nset b | tags= | at=[7,8,9,1,1,1]"))
	s.expectSheet("a.xlsx", "S", head+"|b|7,8,9|1,1,1\ntest|c|||1\ndev|a|1,2,3|4,5,6")
}

func TestTruthValuesAsLibreOfficeSavesThem(t *testing.T) {
	const yes = ` t="b"><f>TRUE()</f><v>1</v>`
	s := newSite(t, map[string]string{"itemreg.yaml": "sources: [a.xlsx]", "a.xlsx": bookOf(xlsxtest.Sheet{Name: "S", Rows: "key|on|n\na|" + yes + "\nb|" + yes + "\nc|" + yes})})
	ok(t, s.do("set a | on=false\nset d | n=1"))
	a, _ := s.reg.Lookup("a")
	if d, _ := s.reg.Lookup("d"); a.Fields()["on"] != false || d.Fields()["on"] != nil {
		t.Errorf("a has %v and d has %v", a.Fields(), d.Fields())
	}
}

func TestASummaryDoesNotStandInTheWay(t *testing.T) {
	s := newSite(t, map[string]string{
		"itemreg.yaml": "sources: [{files: a.xlsx, sheets: S}]\nlayers: {sale: {sources: [{files: a.xlsx, sheets: Sale}]}}",
		"a.xlsx": bookOf(
			xlsxtest.Sheet{Name: "S", Rows: "key|n|m\na|1|1\nb|3|1"},
			xlsxtest.Sheet{Name: "Sale", Rows: "key|n\nb|" + computed("MYSTERY(S!C3)", 2)},
			xlsxtest.Sheet{Name: "Sums", Rows: computed("MYSTERY(S!B3)", 2) + "|" + computed(`MATCH("a",S!A2:A3,0)`, 1)},
		),
	})
	if got := s.warningsOf("set b | n=5"); !strings.HasPrefix(got, "Sums!A1: the formula =MYSTERY(S!B3)") {
		t.Errorf("the warnings are %q", got)
	}
	if got := s.warningsOf("rename a | z"); !strings.Contains(got, `Sums!B1: the formula =MATCH("a",S!A2:A3,0) gives #N/A after this change`) {
		t.Errorf("the warnings are %q", got)
	}
	is(t, s.do("set b | m=5"), ErrUnwritable, "Sale!B2")
}

func TestAColumnOfFormulasIsRefusedOnce(t *testing.T) {
	rows := "key|n|share\na|1|1\nb|2|" + computed("B3/$B$2", 2) + "\nc|3|" + computed("B4/$B$2", 3)
	err := newSite(t, map[string]string{"itemreg.yaml": "sources: [a.xlsx]", "a.xlsx": bookOf(xlsxtest.Sheet{Name: "S", Rows: rows})}).do("rm a")
	if is(t, err, ErrUnwritable, "S!C3"); strings.Count(err.Error(), "#REF!") != 1 {
		t.Errorf("the refusal is %v", err)
	}
}
