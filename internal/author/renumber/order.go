package renumber

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/git"
)

// titleOf returns what follows the number in a file's name.
func titleOf(name string) string { return strings.TrimLeft(name, "0123456789") }

// inWrittenOrder returns the files with the late ones moved back, and whether there are any. A file is late if it was
// written after another, on a copy of the branch that did not know of the higher number which that one was given.
//
//	1_b ─┬─ renumbered to 3_b ─┬─▶ 3_b, 2_c
//	     └─ 2_c is added ──────┘
//
// It looks only at files from the number first on that have not shipped.
func (h *history) inWrittenOrder(first int) (ordered []*file, hasLate bool, err error) {
	if h == nil {
		return nil, false, nil
	}
	open := filter(h.files, func(f *file) bool { return f.keptBy == nil && f.Version >= first })
	if len(open) < 2 {
		return nil, false, nil
	}
	p, err := h.past()
	if err != nil {
		return nil, false, err
	}
	ordered = slices.Clone(h.files)
	for _, moved := range open {
		name := filepath.Base(moved.Path)
		old := p.formerNumber(name)
		if old == 0 || p.added[name] == "" {
			continue
		}
		isLate := func(f *file) bool {
			own := filepath.Base(f.Path)
			return f != moved && slices.Contains(open, f) && old < f.Version && f.Version <= moved.Version &&
				!p.had(p.added[name], own) && p.had(p.added[own], name)
		}
		hasLate = hasLate || slices.ContainsFunc(open, isLate)
		at := slices.Index(ordered, moved)
		before := ordered[:at]
		ordered = slices.Concat(filter(before, func(f *file) bool { return !isLate(f) }), []*file{moved}, filter(before, isLate), ordered[at+1:])
	}
	return ordered, hasLate, p.err
}

// A past knows the names that the folder's files have had.
type past struct {
	*history
	added map[string]string     // for each name, the first commit with it
	lists map[string][]git.File // by commit
	err   error
}

func (h *history) past() (*past, error) {
	p := &past{history: h, added: map[string]string{}, lists: map[string][]git.File{}}
	out, err := h.Run("log", "--no-show-signature", "--no-follow", "--full-history", "--topo-order", "-m", "--root", "--no-renames", "--diff-filter=A",
		"--name-only", "-z", "--format=/%H", "--ignore-missing", "HEAD", "MERGE_HEAD", "--", h.dir)
	commit := ""
	for word := range strings.SplitSeq(string(out), "\x00") {
		if word = strings.TrimPrefix(word, "\n"); strings.HasPrefix(word, "/") {
			commit = word[1:]
		} else if path.Dir(word) == h.dir {
			p.added[path.Base(word)] = commit
		}
	}
	return p, err
}

// formerNumber returns the lowest number that a file's title has had under a name that is gone, or 0.
func (p *past) formerNumber(name string) (lowest int) {
	title := titleOf(name)
	for other := range p.added {
		if titleOf(other) != title || slices.ContainsFunc(p.files, func(f *file) bool { return filepath.Base(f.Path) == other }) {
			continue
		}
		if n, err := strconv.Atoi(strings.TrimSuffix(other, title)); err == nil && (lowest == 0 || n < lowest) {
			lowest = n
		}
	}
	return lowest
}

// had reports whether a commit, which may be "", has a file with the title of a name.
func (p *past) had(commit, name string) bool {
	list, known := p.lists[commit]
	if !known && commit != "" {
		var err error
		list, err = p.Files(commit, p.dir)
		p.lists[commit], p.err = list, cmp.Or(p.err, err)
	}
	return slices.ContainsFunc(list, func(f git.File) bool { return titleOf(path.Base(f.Path)) == titleOf(name) })
}
