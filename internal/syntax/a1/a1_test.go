package a1_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/syntax/a1"
)

func ExampleTranslate() {
	fmt.Println(a1.Translate(`SUM(C$2:C2)*'Drop rates'!$B2&"C2"`, 3, 1))
	// Output: SUM(D$2:D5)*'Drop rates'!$B5&"C2"
}

// described writes each reference as its kind, its sheets and what it names.
func described(formula string) string {
	var all []string
	for r := range a1.Refs(formula) {
		text := [...]string{a1.Cells: "cells ", a1.Name: "name ", a1.Table: "table ", a1.Function: "call "}[r.Kind]
		if r.External {
			text += "external "
		}
		if r.Sheet != "" {
			text += "<" + strings.TrimSuffix(r.Sheet+"|"+r.LastSheet, "|") + ">"
		}
		if r.Kind == a1.Cells {
			text += r.With(r.Area)
		}
		if text += r.Name; r.Kind == a1.Table {
			columns, rows := r.Columns()
			text += fmt.Sprintf("%q%q", columns, rows)
		}
		all = append(all, text)
	}
	return strings.Join(all, "; ")
}

var formulas = map[string]string{
	`b2+$C$3*D$4:$A1`:                      "cells B2; cells $C$3; cells $A1:D$4",
	`SUM(A:$C,2:2,A1:A1)`:                  "call SUM; cells A:$C; cells 2:2; cells A1:A1",
	`LOG10(1E5)+1.5E+3+.5+TRUE`:            "call LOG10",
	`"A1 ""B2"" C3"&D4`:                    "cells D4",
	`XFD1048576+XFE1+A1048577+A0+A1B+a.B2`: "cells XFD1048576; name XFE1; name A1048577; name A0; name A1B; name a.B2",
	`Items!A1+'It''s (2)'!B2+武器!C3`:        "cells <Items>A1; cells <It's (2)>B2; cells <武器>C3",
	`One:Two!A1+'O ne:Two'!A1:B2`:          "cells <One|Two>A1; cells <O ne|Two>A1:B2",
	`S!A1:S!B2+A1:INDEX(B:B,1)+A1:LOG10(`:  "cells <S>A1; cells <S>B2; cells A1; call INDEX; cells B:B; cells A1; call LOG10",
	`[1]S!A1+'[2]S 1'!A1+[1]!x+[0]!y`:      "cells external <S>A1; cells external <S 1>A1; name external x; name y",
	`#REF!A1:B2+S!#REF!+#N/A+#DIV/0!+C3`:   "cells C3",
	`_xlfn.ANCHORARRAY(A1)+B2#+S!rate`:     "call _xlfn.ANCHORARRAY; cells A1; cells B2; name <S>rate",
	`T[A1]+T[[#This Row],[a']b]:[c]]+T[]`:  `table T["A1"][]; table T["a]b" "c"]["#This Row"]; table T[][]`,
	`[@Price]*[@[Max '#]]`:                 `table ["Price"]["#This Row"]; table ["Max #"]["#This Row"]`,
}

func TestRefs(t *testing.T) {
	for formula, want := range formulas {
		if got := described(formula); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", formula, got, want)
		}
	}
}

func TestColumnsOfATableAreRenamed(t *testing.T) {
	got := a1.Rewrite(`T[a]+S!T[[#All],[a]:[b]]+[@a]`, func(r a1.Ref) (string, bool) {
		return r.WithColumns(strings.NewReplacer("a", "x #1").Replace), true
	})
	if want := `T[x '#1]+S!T[[#All],[x '#1]:[b]]+[@[x '#1]]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// FuzzTranslate checks that moving a formula moves each area, and changes nothing else.
func FuzzTranslate(f *testing.F) {
	for formula := range formulas {
		f.Add(formula, int16(3), int8(-2))
	}
	f.Fuzz(func(t *testing.T, formula string, rows int16, cols int8) {
		moved := a1.Translate(formula, int(rows), int(cols))
		was, now := slices.Collect(a1.Refs(formula)), slices.Collect(a1.Refs(moved))
		if len(was) != len(now) || a1.Translate(formula, 0, 0) != formula {
			t.Fatalf("%q became %q", formula, moved)
		}
		wasEnd, nowEnd := 0, 0
		for i, r := range was {
			want := r.Area
			if r.Kind == a1.Cells {
				want = want.Translate(int(rows), int(cols))
			}
			if now[i].Area != want || now[i].Name != r.Name || formula[wasEnd:r.Mark] != moved[nowEnd:now[i].Mark] {
				t.Fatalf("%q became %q", formula, moved)
			}
			if wasEnd, nowEnd = r.End, now[i].End; r.Kind == a1.Table && r.WithColumns(strings.Clone) != formula[r.Mark:r.End] {
				t.Fatalf("%q changes though its columns keep their names", formula)
			}
		}
		if formula[wasEnd:] != moved[nowEnd:] {
			t.Fatalf("%q became %q", formula, moved)
		}
	})
}

func FuzzParseArea(f *testing.F) {
	for _, text := range []string{"B6", "$c9:A$1", "B:XFD", "6:$9"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if a, ok := a1.ParseArea(text); ok {
			if again, ok := a1.ParseArea(a.String()); !ok || again.First() != a.First() || again.Last() != a.Last() {
				t.Errorf("%q is %v, which reads back as %v", text, a, again)
			}
		}
	})
}
