package revision

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/git"
)

// A tree is the list of a commit's files. Those of a submodule are added when a path first leads into it.
type tree struct {
	top  *git.Repo
	root *node
	err  error // the first from looking into a link or a submodule
}

type node struct {
	git.File                  // as its own repository has it
	from     *origin          // which is that repository
	name     string           // the path from the top of the work tree
	parent   *node            // nil at the top
	children map[string]*node // nil unless it is a folder
	target   string           // of a link, once it has been read
}

type origin struct {
	repo   *git.Repo
	commit string
}

func readTree(repo *git.Repo, commit string) (*tree, error) {
	t := &tree{top: repo, root: &node{name: "."}}
	return t, t.root.fill(&origin{repo, commit})
}

func (n *node) fill(from *origin) error {
	files, err := from.repo.Files(from.commit, ".")
	n.children = map[string]*node{}
	for _, f := range files {
		if !filepath.IsLocal(f.Path) {
			continue
		}
		at := n
		for part := range strings.SplitSeq(f.Path, "/") {
			if at.children == nil {
				at.children = map[string]*node{}
			}
			if at.children[part] == nil {
				at.children[part] = &node{name: path.Join(at.name, part), parent: at}
			}
			at = at.children[part]
		}
		at.File, at.from = f, from
	}
	return err
}

func (t *tree) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

// mostLinks ends a circle of links.
const mostLinks = 40

// A place is where a path leads: to a node, out of the repository, or with neither nowhere.
type place struct {
	*node
	outside string // a path on the disk
}

// find follows a path with slashes from a folder. With fold, a name may have another letter case.
func (t *tree) find(at *node, name string, fold bool, links int) place {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		next := place{node: at}
		switch {
		case at.children == nil:
			return place{}
		case part == ".." && at.parent == nil:
			return t.onDisk(filepath.Join(t.top.Top, filepath.Join(parts[i:]...)), fold, links)
		case part == "..":
			next.node = at.parent
		case part != "." && part != "":
			next = t.enter(at.child(part, fold), links)
		}
		if next.outside != "" {
			return place{outside: filepath.Join(next.outside, filepath.Join(parts[i+1:]...))}
		} else if at = next.node; at == nil {
			return place{}
		}
	}
	return place{node: at}
}

// onDisk is find for an absolute path, which may lead back into the repository.
func (t *tree) onDisk(file string, fold bool, links int) place {
	if rel, err := filepath.Rel(t.top.Top, file); err == nil && filepath.IsLocal(rel) {
		return t.find(t.root, filepath.ToSlash(rel), fold, links)
	}
	return place{outside: file}
}

func (n *node) child(name string, fold bool) *node {
	if n.children[name] == nil && fold {
		for _, other := range slices.Sorted(maps.Keys(n.children)) {
			if strings.EqualFold(other, name) {
				return n.children[other]
			}
		}
	}
	return n.children[name]
}

// enter follows a link, and opens a submodule.
func (t *tree) enter(n *node, links int) place {
	switch {
	case n == nil || links > mostLinks:
		return place{}
	case n.Mode == git.Link:
		if n.target == "" {
			target, err := n.from.repo.Run("cat-file", "blob", n.ID)
			if n.target = string(target); err != nil {
				t.fail(err)
				return place{}
			}
		}
		if filepath.IsAbs(n.target) {
			return t.onDisk(filepath.Clean(n.target), false, links+1)
		}
		return t.find(n.parent, n.target, false, links+1)
	case n.Mode == git.Submodule && n.children == nil:
		dir := filepath.Join(t.top.Top, n.name)
		sub, err := git.Open(dir)
		if n.children = map[string]*node{}; err != nil || sub.Top != dir || n.fill(&origin{sub, n.ID}) != nil {
			t.fail(fmt.Errorf("the submodule %s lacks the commit %.12s: run 'git submodule update --init', and 'git fetch' inside it", n.name, n.ID))
		}
	}
	return place{node: n}
}

// walk visits the files below a folder down to a depth, or with a negative one all. It passes
// over hidden folders, as patterns do. above has the folders that it is inside.
func (t *tree) walk(folder *node, name string, depth int, above []*node, visit func(name string, at place)) {
	if slices.Contains(above, folder) {
		return
	}
	for _, part := range slices.Sorted(maps.Keys(folder.children)) {
		child := folder.children[part]
		if strings.HasPrefix(part, ".") || depth == 1 && child.Mode == git.Submodule {
			continue
		}
		if at := t.enter(child, 0); at.node != nil && at.children != nil {
			if depth != 1 {
				t.walk(at.node, filepath.Join(name, part), depth-1, append(above, folder), visit)
			}
		} else if at != (place{}) {
			visit(filepath.Join(name, part), at)
		}
	}
}
