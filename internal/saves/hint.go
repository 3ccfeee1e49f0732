package saves

import (
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/value"
)

// How much hint looks at, and shows.
const (
	hintDocuments = 100
	hintPaths     = 5
)

// hint returns the end of a message about a path that matched nothing: where the
// first saves do hold the names of items.
func (j *job) hint(missed Path, files []*file) string {
	found, seen := map[string]bool{}, 0
	for _, f := range files {
		if f.format == nil || seen >= hintDocuments {
			continue
		}
		in, err := os.Open(f.path)
		if err != nil {
			continue
		}
		_ = f.format(in, func(d *document) error { // its faults are in the report already
			if len(d.nodes) > 0 {
				j.findNames(d, 0, "", found)
			}
			if seen++; seen >= hintDocuments {
				return errors.New("enough")
			}
			return nil
		})
		_ = in.Close()
	}
	if len(found) == 0 || missed.IDs {
		return ""
	}
	flags := slices.Sorted(maps.Keys(found))
	return "; the saves have item names with " + strings.Join(flags[:min(len(flags), hintPaths)], ", ")
}

func (j *job) findNames(d *document, i int32, path string, found map[string]bool) {
	isName := func(i int32) bool { return d.nodes[i].kind == text && j.readName(d.scalar(i), era{}).err == nil }
	if isName(i) {
		found["--at '"+path+"'"] = true
	}
	for c := range d.children(i) {
		switch {
		case c.key < 0:
			j.findNames(d, c.value, path+"[*]", found)
		case isName(c.key) && path == "":
			found["--keys ."] = true
		case isName(c.key):
			found["--keys '"+path+"'"] = true
		default:
			j.findNames(d, c.value, value.JoinKey(path, string(d.key(c))), found)
		}
	}
}
