package saves

import (
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/value"
)

// How much of the saves is searched for names, and how many paths are shown.
const (
	hintDocuments = 100
	hintPaths     = 5
)

// hint returns the end of a message about a path that is wrong: where the first
// saves do hold the names of items.
func (j *job) hint(missed Path, files []*file) string {
	flags := j.sample(files, func(w *rewriter, i int32) bool { return j.read(w.d.scalar(i), false, era{}).item != nil })
	if len(flags) == 0 || missed.IDs {
		return ""
	}
	return "; the saves have item names with " + strings.Join(flags, ", ")
}

// elsewhere returns the flags that would lead to old names which the paths miss.
func (j *job) elsewhere(files []*file) []string {
	return j.sample(files, func(w *rewriter, i int32) bool {
		return len(w.edits) > 0 && !w.reached[i] && j.judge(w.d.scalar(i), question{}).becomes.text != ""
	})
}

// sample returns, as flags, the paths to the texts of the first saves that are wanted.
func (j *job) sample(files []*file, wanted func(w *rewriter, i int32) bool) []string {
	w := &rewriter{job: j, report: j.newReport(), reached: map[int32]bool{}}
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
			clear(w.reached)
			if w.document(d); len(d.nodes) > 0 {
				d.find(func(i int32) bool { return d.nodes[i].kind == text && wanted(w, i) }, 0, "", found)
			}
			if seen++; seen >= hintDocuments {
				return errors.New("enough")
			}
			return nil
		})
		_ = in.Close()
	}
	return append([]string{}, slices.Sorted(maps.Keys(found))[:min(len(found), hintPaths)]...)
}

func (d *document) find(wanted func(i int32) bool, i int32, path string, found map[string]bool) {
	if wanted(i) {
		found["--at '"+path+"'"] = true
	}
	for c := range d.children(i) {
		switch {
		case c.key < 0:
			d.find(wanted, c.value, path+"[*]", found)
		case d.isRow() || !wanted(c.key):
			d.find(wanted, c.value, value.JoinKey(path, string(d.key(c))), found)
		case path == "":
			found["--keys ."] = true
		default:
			found["--keys '"+path+"'"] = true
		}
	}
}
