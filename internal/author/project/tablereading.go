package project

import (
	"cmp"
	"os"
	"regexp"
	"slices"

	"github.com/itemreg/itemreg/internal/author/source"
)

// A TableReading is one way in which a project reads a file.
type TableReading struct {
	Options source.Options
	// Also has the columns that, with the key, tell the rows of a translation or tag table apart.
	Also []string
}

// conflictedLines matches what git writes where a merge has stopped. The group is what ours has.
var conflictedLines = regexp.MustCompile(`(?ms)^<{7}(?: [^\n]*)?\r?\n(.*?)^(?:\|{7}|={7}).*?^>{7}[^\n]*\n?`)

// TableReadings returns how the project at path reads a file, which need not exist. It uses as much as it can
// of a project file that has faults. If that file has the markers of a merge conflict, it takes our side. With
// byName, the file may be a copy that lies elsewhere, as for [Project.Readings].
func TableReadings(path, file string, byName bool) (ways []TableReading, err error) {
	path = fileAt(path)
	data, err := os.ReadFile(path)
	if os.IsNotExist(err) {
		return nil, &missingError{path}
	} else if err != nil {
		return nil, err
	}
	p, _ := decode(path, conflictedLines.ReplaceAll(data, []byte("$1")))
	for _, l := range p.Layers {
		p.Sources, p.joins = append(p.Sources, l.Sources...), append(p.joins, l.joins...)
	}
	also := map[*table][]string{}
	for _, j := range p.joins {
		also[&j.table] = j.rowColumns()
	}
	for _, t := range p.tables() {
		if slices.ContainsFunc(t.patterns, func(pat pattern) bool { return pat.matches(p.Dir(), file) && (len(pat.parts) == 0 || p.takes(t, file)) }) {
			ways = append(ways, TableReading{t.Options, also[t]})
		}
	}
	if ways == nil && byName {
		for _, opts := range p.Readings(file) {
			ways = append(ways, TableReading{Options: opts})
		}
	}
	return ways, nil
}

// rowColumns returns the columns in which the rows for one item differ.
func (j *join) rowColumns() []string {
	names := []string{cmp.Or(j.fieldColumn, "field"), j.language.name}
	if j.tags {
		names = []string{j.value.name}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}
