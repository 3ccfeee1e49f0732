package source

import (
	"regexp"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// This file reads what a header's cells say beside names: "drops#sep=;", "*stages", "[pos" and "pos]".

// A title is one cell of a row of names.
type title struct {
	name       string
	separators string // any of these characters stands between the values in a cell
	fallback   string // what a blank cell says
	multiRow   bool   // each row of a record adds an entry
}

var (
	attribute      = regexp.MustCompile(`[#&]\(?(\w+)=`)
	knownAttribute = regexp.MustCompile(`#(sep|default)=.`)
	separatorsOf   = regexp.MustCompile(`[#&]\(?sep=((?:\\.|[^\\#&)])+)`)
	collectionWord = regexp.MustCompile(`\b(list|array|set|map)\b[^=]`)
	unescaper      = strings.NewReplacer(`\#`, "#", `\&`, "&", `\)`, ")", `\|`, "|", `\\`, `\`)
)

// readTitle reads a name and its attributes. Without marks, a header has only #sep= and #default=.
func readTitle(text string, marked bool) title {
	t := title{name: strings.TrimSpace(text)}
	if marked && len(t.name) > 1 {
		t.name, t.multiRow = strings.CutPrefix(t.name, "*")
	}
	if strings.HasPrefix(t.name, "#") || strings.Contains(t.name, `["`) || !marked && !knownAttribute.MatchString(t.name) {
		return t
	}
	text = t.name
	found := attribute.FindAllStringSubmatchIndex(text, -1)
	for i, at := range found {
		end := len(text)
		if i+1 < len(found) {
			end = found[i+1][0]
		}
		if i == 0 {
			t.name = strings.TrimSpace(text[:at[0]])
		}
		switch v := unescaper.Replace(text[at[1]:end]); text[at[2]:at[3]] {
		case "sep":
			t.separators = v
		case "default":
			t.fallback = v
		case "multi_rows":
			t.multiRow, _ = boolWord(v)
		}
	}
	return t
}

// declaredSeparators returns the separators in a type such as "(list#sep=;),(vec#sep=,)", from the
// outermost value inwards. The first is "" if only the elements of a list have some.
func declaredSeparators(typ string) (levels []string) {
	for _, at := range separatorsOf.FindAllStringSubmatchIndex(typ, -1) {
		if outer := collectionWord.FindStringIndex(typ); levels == nil && outer != nil && outer[1] <= at[0] && strings.Contains(typ[:at[0]], ",") {
			levels = []string{""}
		}
		levels = append(levels, unescaper.Replace(typ[at[2]:at[3]]))
	}
	return levels
}

// closeBrackets gives the cells from "[pos" to "pos]" the name pos, as if they were merged.
func closeBrackets(row parse.Row) parse.Row {
	for i, cell := range row.Cells {
		text, opens := strings.CutPrefix(cell.Text, "[")
		if !opens || cell.Merged {
			continue
		}
		name := readTitle(text, true).name
		length := slices.IndexFunc(row.Cells[i+1:], func(c parse.Cell) bool { return !c.Blank() })
		if length < 0 || strings.TrimPrefix(row.Cells[i+1+length].Text, "*") != name+"]" {
			continue
		}
		for j := range length + 2 {
			row.Cells[i+j].Text, row.Cells[i+j].Merged = text, j > 0
		}
	}
	return row
}

// unstack splits a row whose cells each have a name, a type and perhaps a note, on
// lines of their own. It reports false for any other row, such as one of wrapped names.
func unstack(row parse.Row) (names, types parse.Row, ok bool) {
	if !slices.ContainsFunc(row.Cells, func(c parse.Cell) bool { return strings.Contains(c.Text, "\n") }) {
		return row, types, false
	}
	names, types = row, row
	names.Cells, types.Cells = slices.Clone(row.Cells), slices.Clone(row.Cells)
	for i, cell := range row.Cells {
		name, rest, stacked := strings.Cut(cell.Text, "\n")
		if !stacked && !cell.Blank() && !strings.HasPrefix(name, "#") {
			return row, types, false
		}
		typ, _, _ := strings.Cut(rest, "\n")
		names.Cells[i].Text, types.Cells[i].Text = strings.TrimSpace(name), strings.TrimSpace(typ)
	}
	if !holdsTypes(types) {
		return row, types, false
	}
	return names, types, true
}
