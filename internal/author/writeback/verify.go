package writeback

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
)

// mostProblems keeps readable a refusal that concerns a whole column.
const mostProblems = 5

func isProblems(err error) bool {
	_, is := errors.AsType[source.Problems](err)
	return is
}

// notBuilding is the refusal of patched files that a build finds fault with.
// A place in the scratch file of a new migration would tell the user nothing.
func notBuilding(err error, m *migration) error {
	return refusalOf(err, m, wouldNotBuild)
}

const wouldNotBuild = "with this change the sources would not build: "

func refusalOf(err error, m *migration, lead string) error {
	problems := parse.AsProblems(err, source.Place{})
	problems = slices.Clone(problems[:min(len(problems), mostProblems)])
	for i := range problems {
		if m != nil && problems[i].File == m.scratch {
			problems[i].Place = source.Place{}
		}
		problems[i].Message = lead + problems[i].Message
	}
	return refusal{problems}
}

// verify refuses the build of the patched files, got, unless it is the registry
// that is meant. It returns the new names of records that have no key.
//
// Three things may differ, since no reader can tell: how a reference is spelt, the order of
// tags, and whether a number that was edited is 3 or 3.0. A new item may also state the kind that
// it would inherit, as it must in a file that gives its items a kind. See also [Options.BlankEmptied].
func (w *writer) verify(next *project.Checkout, got *itemreg.Snapshot) (map[string]string, error) {
	var problems source.Problems
	reportIn := func(layer, name, path, message string) {
		p := source.Problem{Item: name, Path: path, Message: message}
		if rec := cmp.Or(next.Find(name).In(layer), w.checkout.Find(name).In(layer), next.Find(name), w.checkout.Find(name)); rec != nil {
			p.Place = rec.PlaceOf(path)
		}
		if p.Sheet != "" {
			p.Message = strings.Replace(message, "in a text editor", "in a spreadsheet program", 1)
		}
		problems = append(problems, p)
	}
	report := func(name, path, message string) { reportIn("", name, path, message) }
	var unexpected, unnamed []*itemreg.Item
	for _, name := range differing(w.want, got) {
		want, has := stored(w.want, name), stored(got, name)
		switch edited := want != nil && w.edited[want.Hash()]; {
		case want == nil:
			unexpected = append(unexpected, has)
		case has == nil && w.isKeyless(w.checkout.Find(name)):
			unnamed = append(unnamed, want)
		case next.Find(name) != nil && (has == nil || has.IsTemplate() && !want.IsTemplate() && !next.Find(name).Template):
			report(name, "", "with this change, the `remove:` of a layer that is on would take the item out: build without that layer first")
		case has == nil && w.isFiltered(name):
			report(name, "", "the source's `where:` would leave this item out: remove the item, or change the file in a text editor")
		case has == nil:
			report(name, "", "the file would not be read as having this item: choose another name, or change the file in a text editor")
		case want.Name() != has.Name():
			report(name, "", fmt.Sprintf("the file would spell the name %q", has.Name()))
		default:
			layer, path, message := w.compare(next, want, has, edited)
			if message != "" && edited && w.isKeyless(w.checkout.Find(name)) { // its twin has taken the name
				unnamed, unexpected = append(unnamed, want), append(unexpected, has)
			} else if message != "" {
				reportIn(layer, name, path, message)
			}
		}
		if len(problems) == mostProblems {
			return nil, refusal{problems}
		}
	}
	renamed := map[string]string{}
	for _, want := range unnamed {
		i := slices.IndexFunc(unexpected, func(has *itemreg.Item) bool {
			_, _, message := w.compare(next, want, has, true)
			return message == ""
		})
		if i < 0 {
			report(want.Name(), "", "the file would not be read as saying this: change it in a text editor")
			return nil, refusal{problems}
		}
		renamed[want.Name()] = unexpected[i].Name()
		unexpected = slices.Delete(unexpected, i, i+1)
	}
	for _, has := range unexpected[:min(len(unexpected), max(mostProblems-len(problems), 0))] {
		report(has.Name(), "", "the sources would have this item, which is not meant, as when two records have one name: change them in a text editor")
	}
	if len(problems) == 0 && !slices.Equal(w.want.Retired(), got.Retired()) {
		return nil, errOvertaken
	} else if len(problems) > 0 {
		return nil, refusal{problems}
	}
	return renamed, w.verifyOrder(got)
}

// absent stands for a value that is not there, which is not the same as null.
type absent struct{}

func at[V any](m map[string]V, key string) any {
	if v, ok := m[key]; ok {
		return v
	}
	return absent{}
}

// explain returns the path of a difference, which may be nil, and what to say of it.
func explain(d *difference, edited bool) (path, message string) {
	switch {
	case d == nil:
		return "", ""
	case strings.HasPrefix(strings.Trim(d.path, `["`), "old names"):
		return "", fmt.Sprintf("a migration gives this name the old names %s, so it is another item's, such as one of a layer that is off: choose another", describe(d.has))
	case !edited:
		remedy := "the two share it through a YAML alias or the like, so change the file in a text editor"
		if reflect.TypeOf(d.want) != reflect.TypeOf(d.has) {
			remedy = "a column has one type, so declare it in the schema or the header"
		}
		return d.path, fmt.Sprintf("the change would also turn this from %s into %s: %s", describe(d.want), describe(d.has), remedy)
	}
	return d.path, fmt.Sprintf("the file cannot say %s here, as it would be read as %s: %s", describe(d.want), describe(d.has), advice(d))
}

func advice(d *difference) string {
	switch {
	case d.want == absent{}:
		return "it is given elsewhere, such as by the project file or a YAML alias"
	case d.has == absent{} && (d.want == nil || d.want == ""):
		return "a blank cell counts as no value, so remove the value instead"
	case d.has == strings.TrimSpace(textOf(d.want)) && reflect.TypeOf(d.want) == reflect.TypeOf(d.has):
		return "a sheet's cells are read without the spaces at their ends, so leave those out, or end the column's name with :json"
	}
	return "give a value like the others, or declare the field's type in the schema or the header"
}

func describe(v any) string {
	if v == (absent{}) {
		return "nothing"
	}
	return shorten(value.JSON(v))
}

func shorten(text string) string {
	const most = 80
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most]) + "..."
	}
	return text
}

type difference struct {
	path      string
	want, has any
}

// differ returns the first place at which two values differ and are not excused.
func differ(path string, want, has any, excused func(path string, want, has any) bool) *difference {
	wantMap, isMap := want.(map[string]any)
	if hasMap, ok := has.(map[string]any); ok && isMap {
		for _, key := range value.SortedKeys(wantMap, hasMap) {
			if d := differ(value.JoinKey(path, key), at(wantMap, key), at(hasMap, key), excused); d != nil {
				return d
			}
		}
		return nil
	}
	wantList, isList := want.([]any)
	if hasList, ok := has.([]any); ok && isList && len(wantList) == len(hasList) {
		for i := range wantList {
			if d := differ(value.JoinIndex(path, i), wantList[i], hasList[i], excused); d != nil {
				return d
			}
		}
		return nil
	}
	if reflect.DeepEqual(want, has) || excused(path, want, has) {
		return nil
	}
	return &difference{path, want, has}
}

func isEmpty(v any) bool {
	return reflect.DeepEqual(v, []any{}) || reflect.DeepEqual(v, map[string]any{})
}

// asGood reports whether a file that has one value may stand for an edit that wants another.
func (w *writer) asGood(want, has any) bool {
	return sameNumber(want, has) || isEmpty(want) && has == absent{} && (w.opts.BlankEmptied || w.hasEmptied())
}

// hasEmptied reports whether a continued list or map has lost its last row.
func (w *writer) hasEmptied() bool {
	for _, f := range w.open {
		for _, t := range f.tables() {
			if t.emptied {
				return true
			}
		}
	}
	return false
}

// isFiltered reports whether an item is in a source that reads only some of its records.
func (w *writer) isFiltered(name string) bool {
	rec := w.checkout.Find(name)
	return rec != nil && w.checkout.SourceOf(rec.Input).Options.Where != ""
}

func sameNumber(a, b any) bool {
	x, y := value.ExactNumber(a), value.ExactNumber(b)
	return x != nil && y != nil && x.Cmp(y) == 0
}
