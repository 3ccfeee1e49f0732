package saves

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/value"
)

// How much of the saves is searched for a hint, and how many paths are shown.
const (
	hintDocuments = 100
	hintPaths     = 5
)

// hint returns the end of a message about a path that is wrong: where else the
// first saves hold the names of items.
func (j *job) hint(missed Path, files []*file) string {
	if missed.IDs {
		return ""
	}
	found, seen := map[string]bool{}, 0
	for _, f := range files {
		if f.format == nil || f.twin != nil || seen >= hintDocuments {
			continue
		}
		_ = f.read(func(d *document) error { // its faults are in the report already
			isItem := func(n node) bool { return n.kind == text && j.read(d.scalar(n), false, era{}).item != nil }
			d.search(d.root, isItem, func(n node, isKey bool) bool {
				if p := j.pathTo(d, n, isKey); len(found) < maxListed && !slices.Contains(j.Paths, p) {
					found[p.flag()] = true
				}
				return false
			})
			if seen++; seen >= hintDocuments {
				return errors.New("enough")
			}
			return nil
		})
	}
	if len(found) == 0 {
		return ""
	}
	return "; the saves have item names with " + strings.Join(slices.Sorted(maps.Keys(found))[:min(len(found), hintPaths)], ", ")
}

// pathTo returns the path that a user would give for a value or a key, and for its like in other saves.
func (j *job) pathTo(d *document, n node, isKey bool) Path {
	labels, toSave := d.labels(n), j.patterns[len(j.Paths)]
	if isKey {
		labels = labels[:len(labels)-1]
	}
	path, onTheWay := "", true
	for i, l := range labels {
		onTheWay = onTheWay && i < len(toSave) && (toSave[i].any || toSave[i].is(l))
		switch {
		case l.index >= 0:
			path += "[*]"
		case l.unnamed || onTheWay && toSave[i].any:
			path = value.JoinKey(path, "*")
		default:
			path = value.JoinKey(path, l.key)
		}
	}
	if path == "" {
		path = "."
	}
	return Path{Text: path, Keys: isKey}
}

// flag returns the path as it is written on a command line.
func (p Path) flag() string {
	name := "--at"
	switch {
	case p.Keys && p.IDs:
		name = "--id-keys"
	case p.Keys:
		name = "--keys"
	case p.IDs:
		name = "--ids"
	}
	return name + " " + shellWord(p.Text)
}

func shellWord(path string) string {
	if path == "." {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
