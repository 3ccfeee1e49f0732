package revision

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/git"
	"github.com/itemreg/itemreg/internal/osfile/fspath"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A Problem is a reason why one side does not build. Its paths are those of the repository.
type Problem struct {
	Revision string `json:"revision"`
	source.Problem
}

func (p Problem) String() string { return p.Problem.String() + " (in " + p.Revision + ")" }

// Problems is the error of a comparison whose sides do not both build.
type Problems []Problem

func (list Problems) Error() string { return list[0].String() }

// A side is the project in one commit, or in the work tree.
type side struct {
	name   string
	commit string // "" for the work tree
	repo   *git.Repo

	mirror  *mirror          // nil for the work tree
	project *project.Project // nil if the side has none
	builds  *project.Variants
}

// open loads the project whose file or folder has a name in the repository.
func (s *side) open(name string, maxInherited int64) error {
	file, assets := filepath.Join(s.repo.Top, name), project.AssetLister(nil)
	if s.commit == "" {
		if info, err := os.Stat(file); err == nil && info.IsDir() {
			file = filepath.Join(file, project.FileName)
		}
	} else {
		t, err := readTree(s.repo, s.commit)
		if err != nil {
			return err
		}
		if s.mirror, err = newMirror(t); err != nil {
			return err
		}
		if at := t.find(t.root, name, false, 0); at.node != nil && at.children != nil {
			file = filepath.Join(file, project.FileName)
		}
		file, assets = s.mirror.inside(file), s.mirror.listAssets
		if err := s.mirror.fetch(file); err != nil {
			return err
		}
	}
	if !fspath.Exists(file) {
		return nil
	}
	var err error
	if s.project, err = project.Load(file); err == nil {
		s.builds = s.project.Variants(assets, maxInherited)
	}
	return err
}

func (s *side) close() {
	if s.mirror != nil {
		_ = os.RemoveAll(s.mirror.temp)
	}
}

// layer returns nil if the side has none of that name.
func (s *side) layer(name string) *project.Layer {
	if s.project == nil {
		return nil
	}
	l, _ := s.project.Layer(name)
	return l
}

// build leaves out the layers that the side does not have. Without a project it has no items, and hashes as the other side does.
func (s *side) build(layers []string, other *side) (*itemreg.Snapshot, error) {
	if s.project == nil {
		hasher := other.project.Hasher()
		empty, err := itemreg.Open("", &itemreg.Options{InMemory: true, Algorithm: hasher.Algorithm, CaseSensitive: hasher.CaseSensitive})
		if err != nil {
			return nil, err
		}
		return empty.Snapshot(), nil
	}
	built, err := s.builds.With(slices.DeleteFunc(slices.Clone(layers), func(name string) bool { return s.layer(name) == nil })...)
	if err != nil && s.mirror != nil && s.mirror.err != nil {
		err = s.mirror.err // which is why assets seem to be missing
	}
	return built, err
}

// problems tells an error of this side with the repository's paths.
func (s *side) problems(err error) (list Problems) {
	for _, p := range parse.AsProblems(err, source.Place{}) {
		p.File, p.Message = filepath.ToSlash(s.plain(p.File)), s.plain(p.Message)
		list = append(list, Problem{s.name, p})
	}
	return list
}

// plain takes the folders of the mirror and of the work tree off the paths in a text.
func (s *side) plain(text string) string {
	if s.mirror != nil {
		text = strings.ReplaceAll(text, s.mirror.temp, s.mirror.volume)
	}
	return strings.ReplaceAll(text, s.repo.Top+string(filepath.Separator), "")
}

// noProject says where the commits of the sides have one instead.
func noProject(name string, sides [2]*side) error {
	message := fmt.Sprintf("neither %s nor %s has a project at %q", sides[0].name, sides[1].name, name)
	for _, s := range slices.Backward(sides[:]) {
		if s.mirror == nil {
			continue
		}
		files, _ := s.repo.Files(s.commit, ".") // without them there is just no hint
		if i := slices.IndexFunc(files, func(f git.File) bool { return path.Base(f.Path) == project.FileName }); i >= 0 {
			return fmt.Errorf("%s: name it with --project, such as that in %q", message, path.Dir(files[i].Path))
		}
	}
	return errors.New(message + ": commit its files, or name it with --project")
}
