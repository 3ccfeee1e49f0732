package revision

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/git"
	"github.com/itemreg/itemreg/internal/osfile/fspath"
)

// A mirror is a temporary folder with those files of a commit that a project reads. It repeats the
// whole path of the work tree, so that a name which leads out of the repository stays inside it.
type mirror struct {
	*tree
	temp    string          // stands for the root of the file system
	volume  string          // of the work tree, on Windows
	made    map[string]bool // by path in the mirror
	waiting []wanted
	unkept  []string // what git does not hold, and so is read from the disk
}

type wanted struct {
	path string
	file *node
}

func newMirror(t *tree) (*mirror, error) {
	temp, err := os.MkdirTemp("", "itemreg-revision-")
	if err == nil {
		temp, err = filepath.Abs(temp)
	}
	return &mirror{tree: t, temp: temp, volume: filepath.VolumeName(t.top.Top), made: map[string]bool{}}, err
}

// inside returns the mirror's path for an absolute one on the disk.
func (m *mirror) inside(file string) string {
	return filepath.Join(m.temp, strings.TrimPrefix(file, m.volume))
}

// real is the reverse of inside. It is false for a path that the project gave as an absolute one.
func (m *mirror) real(path string) (string, bool) {
	rest, ok := strings.CutPrefix(path, m.temp+string(filepath.Separator))
	if !ok {
		return path, false
	}
	return m.volume + string(filepath.Separator) + rest, true
}

// fetch copies a project file, given by its path in the mirror, and all that it reads.
func (m *mirror) fetch(file string) error {
	for needs := []project.Need{{Path: file}}; ; needs = project.Needs(file) {
		before := len(m.made)
		for _, need := range needs {
			m.want(need)
		}
		if m.fail(m.write()); m.err != nil || len(m.made) == before {
			return m.err
		}
	}
}

// locate finds what a path in the mirror stands for. What git ignores is taken from the work tree.
func (m *mirror) locate(path string, fold bool) place {
	file, mirrored := m.real(path)
	at := m.onDisk(file, fold, 0)
	if !mirrored && at.outside == "" {
		return place{outside: file}
	}
	if at == (place{}) && fspath.Exists(file) && len(m.top.Ignored(file)) > 0 {
		return place{outside: file}
	}
	return at
}

func (m *mirror) want(need project.Need) {
	switch at := m.locate(need.Path, true); {
	case at.outside != "":
		m.borrow(need, at.outside)
	case at.node == nil:
	case at.children == nil && need.Takes == nil:
		m.add(need.Path, at.node)
	case need.Takes == nil:
		m.fail(os.MkdirAll(need.Path, 0o700)) // for the build to say that this is no file
	case at.children != nil:
		m.walk(at.node, need.Path, need.Depth, nil, func(path string, at place) {
			if at.outside != "" {
				m.borrow(project.Need{Path: path, Takes: need.Takes, Depth: -1}, at.outside)
			} else if need.Takes(path) {
				m.add(path, at.node)
			}
		})
		m.borrowIgnored(need)
	}
}

// borrowIgnored copies the files that a need takes from among those that git ignores in a folder which it holds.
func (m *mirror) borrowIgnored(need project.Need) {
	folder, _ := m.real(need.Path)
	others := slices.DeleteFunc(project.FilesBelow(folder, need.Depth), func(file string) bool {
		return m.made[m.inside(file)] || !need.Takes(m.inside(file))
	})
	for _, file := range m.top.Ignored(others...) {
		m.borrow(project.Need{Path: m.inside(file)}, file)
	}
}

func (m *mirror) add(path string, file *node) {
	if !m.made[path] {
		m.made[path], m.waiting = true, append(m.waiting, wanted{path, file})
	}
}

// borrow copies what a need takes from a file or folder of the disk.
func (m *mirror) borrow(need project.Need, from string) {
	if _, mirrored := m.real(need.Path); !mirrored {
		m.fail(m.checkAbsolute(from))
		return
	}
	copyFile := func(path, file string) {
		if m.made[path] || need.Takes != nil && !need.Takes(path) {
			return
		}
		m.made[path] = true
		m.noteUnkept(from)
		data, err := os.ReadFile(file)
		if m.fail(err); err == nil {
			m.fail(put(path, data))
		}
	}
	if info, err := os.Stat(from); err == nil && info.Mode().IsRegular() {
		copyFile(need.Path, from)
	} else if err == nil && need.Takes != nil {
		for _, file := range project.FilesBelow(from, need.Depth) {
			rel, _ := filepath.Rel(from, file)
			if at := m.onDisk(file, false, 0); at.node != nil && at.children == nil { // a folder above the repository
				if need.Takes(filepath.Join(need.Path, rel)) {
					m.add(filepath.Join(need.Path, rel), at.node)
				}
			} else {
				copyFile(filepath.Join(need.Path, rel), file)
			}
		}
	}
}

// checkAbsolute refuses an absolute name for a file of the repository, since the build would read today's version.
func (m *mirror) checkAbsolute(file string) error {
	if name, err := m.top.Path(file); err == nil && m.find(m.root, name, true, 0).node != nil {
		return fmt.Errorf("the project names %s by an absolute path, which cannot lead into a commit: make it relative to the project file", name)
	} else if fspath.Exists(file) {
		m.noteUnkept(file)
	}
	return nil
}

func (m *mirror) noteUnkept(file string) {
	if !slices.Contains(m.unkept, file) {
		m.unkept = append(m.unkept, file)
	}
}

// write copies the files that are waiting, with one question to each repository.
func (m *mirror) write() error {
	batches := map[*origin][]wanted{}
	for _, w := range m.waiting {
		batches[w.file.from] = append(batches[w.file.from], w)
	}
	m.waiting = nil
	for from, batch := range batches {
		files := make([]git.File, len(batch))
		for i, w := range batch {
			files[i] = w.file.File
		}
		contents, err := from.repo.ReadAll(from.commit, files)
		if err != nil {
			return err
		}
		for i, w := range batch {
			if err := put(w.path, contents[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func put(path string, data []byte) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600))
}

// listAssets is a [project.AssetLister] that reads no file's content.
func (m *mirror) listAssets(folder string) map[string]bool {
	at := m.locate(filepath.Clean(folder), false)
	if at.outside != "" {
		if !slices.ContainsFunc(m.unkept, func(above string) bool { return strings.HasPrefix(at.outside, above+string(filepath.Separator)) }) && fspath.Exists(at.outside) {
			m.noteUnkept(at.outside)
		}
		return project.ListOnDisk(at.outside)
	} else if at.node == nil || at.children == nil {
		return nil
	}
	names := make(map[string]bool, len(at.children))
	for name, child := range at.children {
		names[name] = child.children == nil && child.Mode != git.Submodule
		if child.Mode == git.Link {
			target := m.enter(child, 0)
			names[name] = target.node != nil && target.children == nil || target.outside != "" && fspath.Exists(target.outside)
		}
	}
	onDisk := filepath.Join(m.top.Top, at.name)
	present := project.ListOnDisk(onDisk)
	var others []string
	for name := range present {
		if _, held := names[name]; !held {
			others = append(others, filepath.Join(onDisk, name))
		}
	}
	for _, file := range m.top.Ignored(others...) {
		names[filepath.Base(file)] = present[filepath.Base(file)]
	}
	return names
}
