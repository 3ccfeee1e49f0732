package source

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// fewestFolded is how many problems must follow from one before they hide it.
const fewestFolded = 3

// What the messages of a commit and of a project look like, for those that a heading can cause.
var (
	unknownField = regexp.MustCompile(`^the schema has no such field`)
	absentValue  = regexp.MustCompile(`^a value is required`)
	repeatedKey  = regexp.MustCompile(`^duplicate key `)
	danglingName = regexp.MustCompile(`^no [^"]*("(?:[^"\\]|\\.)*")`)
)

// IsDangling reports whether a problem is that a reference leads to no item.
func IsDangling(p Problem) bool { return strings.HasPrefix(p.Message, "no ") }

// A misspelling is a heading, or a key of a document's records, that was meant as another.
type misspelling struct {
	in          *Input
	name, meant string
}

// causesFirst puts each misspelt heading first, and counts the problems that only follow from it instead of listing them.
func (s *Set) causesFirst(ps Problems) Problems {
	if len(ps) <= fewestFolded {
		return ps
	}
	const most = 50 // each takes a pass over the problems and the records
	var causes Problems
	suspects := s.misspellings(ps)
	for _, m := range suspects[:min(len(suspects), most)] {
		cause, follows := s.effectsOf(m)
		rest := slices.DeleteFunc(slices.Clone(ps), follows)
		count := len(ps) - len(rest)
		if i := slices.IndexFunc(ps, m.isReported); i >= 0 {
			cause.Place, count = ps[i].Place, count-1
		}
		if count >= fewestFolded && cause.Line > 0 {
			cause.Message += fmt.Sprintf(", and %d other problems follow from it: correct it first", count)
			ps, causes = rest, append(causes, cause)
		}
	}
	return append(causes, ps...)
}

func (m misspelling) isIn(p Problem) bool { return p.File == m.in.File && p.Sheet == m.in.Sheet }

func (m misspelling) isReported(p Problem) bool {
	return m.isIn(p) && p.Path == m.name && unknownField.MatchString(p.Message)
}

// misspellings returns the fields that are nearly the name of a key that was not found, of a role or of a declared field.
func (s *Set) misspellings(ps Problems) (found []misspelling) {
	type field struct{ file, sheet, name string }
	unknown := map[field]string{}
	for _, p := range ps {
		if unknownField.MatchString(p.Message) {
			unknown[field{p.File, p.Sheet, p.Path}] = cmp.Or(p.Suggestion, suggest.Nearest(p.Path, []string{"kind", "parent", "template"}))
		}
	}
	for _, in := range s.Inputs {
		better := usualKeys[:max(slices.Index(usualKeys, strings.ToLower(in.Key)), 0)]
		for _, name := range in.Fields {
			meant := cmp.Or(onlyIf(in.Guessed, suggest.Nearest(name, better)), unknown[field{in.File, in.Sheet, name}])
			if meant != "" && !strings.EqualFold(meant, name) {
				found = append(found, misspelling{in, name, meant})
			}
		}
	}
	return found
}

// effectsOf returns the problem that a misspelling is, and a test for those that it explains.
func (s *Set) effectsOf(m misspelling) (cause Problem, follows func(Problem) bool) {
	cause.Message = fmt.Sprintf("%s looks like a misspelling of %q", parse.Quote(m.name), m.meant)
	isKey := m.in.Guessed && slices.Contains(usualKeys, m.meant)
	if isKey {
		cause.Message += fmt.Sprintf(", so the items were named by %q", m.in.Key)
	}
	values := map[string]bool{}
	for _, rec := range s.Records {
		if rec.Input != m.in {
			continue
		}
		if _, v := rec.Field(m.name); v != nil {
			if values[strconv.Quote(fmt.Sprint(v))] = true; cause.Line == 0 {
				cause.Place = rec.PlaceOf(m.name)
			}
		}
	}
	if table, isTable := m.in.locator().(*rowLocator); isTable && len(table.byName[m.name]) > 0 {
		cause.Place = table.place(table.headerRow, table.headerLine, table.byName[m.name][0])
	}
	return cause, func(p Problem) bool {
		if name := danglingName.FindStringSubmatch(p.Message); name != nil && values[name[1]] {
			return true
		}
		switch {
		case m.isReported(p):
			return true
		case !m.isIn(p):
			return false
		case m.meant == "kind":
			return p.Path == "$kind" || unknownField.MatchString(p.Message)
		}
		return isKey && repeatedKey.MatchString(p.Message) || absentValue.MatchString(p.Message) && (p.Path == m.meant || m.meant == "parent" || m.meant == "template")
	}
}
