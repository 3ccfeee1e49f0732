package saves

import (
	"errors"
	"io"
	"maps"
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
	flags := j.sample(files, func(w *rewriter, n node) bool { return j.read(w.d.scalar(n), false, era{}).item != nil })
	if len(flags) == 0 || missed.IDs {
		return ""
	}
	return "; the saves have item names with " + strings.Join(flags, ", ")
}

// elsewhere returns the flags that would lead to old names which the paths miss.
func (j *job) elsewhere(files []*file) []string {
	return j.sample(files, func(w *rewriter, n node) bool {
		return w.out.changed && !w.reached.has(n.start) && j.judge(w.d.scalar(n), question{}).becomes.text != ""
	})
}

// sample returns, as flags, the paths to the texts of the first saves that are wanted.
func (j *job) sample(files []*file, wanted func(w *rewriter, n node) bool) []string {
	w := &rewriter{job: j, report: j.newReport(), out: output{to: io.Discard}}
	found, seen := map[string]bool{}, 0
	for _, f := range files {
		if f.format == nil || f.twin != nil || seen >= hintDocuments {
			continue
		}
		_ = f.read(func(d *document) error { // its faults are in the report already
			w.reached = make(offsets, len(d.data)/64+1)
			_ = w.document(d)
			d.find(func(n node) bool { return n.kind == text && wanted(w, n) }, d.root, "", found)
			if seen++; seen >= hintDocuments {
				return errors.New("enough")
			}
			return nil
		})
		w.d, w.reached = nil, nil
	}
	return append([]string{}, slices.Sorted(maps.Keys(found))[:min(len(found), hintPaths)]...)
}

// offsets is a set of offsets in a document, a bit for each.
type offsets []uint64

func (o offsets) add(at int)      { o[at/64] |= 1 << (at % 64) }
func (o offsets) has(at int) bool { return o[at/64]>>(at%64)&1 != 0 }

func (d *document) find(wanted func(node) bool, n node, path string, found map[string]bool) {
	if len(found) < maxListed && wanted(n) {
		found["--at '"+path+"'"] = true
	}
	// The bulk of a large save is often a list of numbers near the top, and only text is wanted.
	if _, isJSON := d.syntax.(jsonSyntax); n.kind < list || isJSON && n.kind == list && n.depth < 8 && !strings.Contains(d.data[n.start:d.end(n)], `"`) {
		return
	}
	anyEntry := path + "[*]"
	for c := range d.children(n) {
		switch {
		case len(found) >= maxListed:
			return
		case n.kind == list:
			d.find(wanted, c.value, anyEntry, found)
		case !wanted(c.key):
			d.find(wanted, c.value, value.JoinKey(path, c.value.label.key), found)
		case path == "":
			found["--keys ."] = true
		default:
			found["--keys '"+path+"'"] = true
		}
	}
}
