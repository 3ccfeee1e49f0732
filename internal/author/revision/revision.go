// Package revision compares what a project builds at two git revisions.
//
//	commit ─ list ─▶ tree ─ what the project file needs ─▶ mirror ─ build in memory ─▶ snapshot
//
// A mirror is a temporary folder. Assets are only looked up in the list, so no art is
// copied. Nothing is written to the work tree, the index, a registry or the build cache.
package revision

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/git"
	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/internal/release/review"
	"github.com/itemreg/itemreg/internal/value"
)

// Options adjust [Compare].
type Options struct {
	// Layers are those of the two sides. If it is nil they have none, and
	// the report has a further part for each layer that changes in its own way.
	Layers *[2][]string
	// MaxInherited is as in a build.
	MaxInherited int64
}

// Compare builds the project whose file or folder is at path, or once was, on both sides of a
// range. That is A..B, or A...B for B against their merge base, or A against the work tree.
// If a side does not build, the error is [Problems]. Once ctx is done, it stops after the step in hand.
func Compare(ctx context.Context, path, revisions string, opts Options) (*review.Report, error) {
	dir := cmp.Or(path, ".")
	for info, err := os.Stat(dir); (err != nil || !info.IsDir()) && filepath.Dir(dir) != dir; info, err = os.Stat(dir) {
		dir = filepath.Dir(dir)
	}
	repo, err := git.Open(dir)
	if err != nil {
		return nil, err
	}
	name, err := repo.Path(path)
	if err != nil {
		return nil, err
	}
	sides, err := parseRange(repo, revisions)
	if err != nil {
		return nil, err
	}
	defer sides[0].close()
	defer sides[1].close()
	c := &comparison{stopped: ctx.Err, sides: sides, Report: review.Report{From: sides[0].name, To: sides[1].name}}
	if err := c.both(func(_ int, s *side) error { return s.open(name, opts.MaxInherited) }); err != nil {
		return nil, err
	} else if sides[0].project == nil && sides[1].project == nil {
		return nil, noProject(name, sides)
	}
	if err := c.run(opts.Layers); err != nil || ctx.Err() != nil { // a layer's failure is only a note
		return nil, cmp.Or(ctx.Err(), err)
	}
	return &c.Report, nil
}

func parseRange(repo *git.Repo, text string) (sides [2]*side, err error) {
	a, b, fromBase := strings.Cut(text, "...")
	isRange := fromBase
	if !fromBase {
		a, b, isRange = strings.Cut(text, "..")
	}
	sides = [2]*side{{name: a, repo: repo}, {name: "the work tree", repo: repo}}
	if isRange {
		a, b = cmp.Or(a, "HEAD"), cmp.Or(b, "HEAD")
		sides[0].name, sides[1].name = short(a), short(b)
		if sides[1].commit, err = repo.Commit(b); err != nil {
			return sides, err
		}
	}
	if sides[0].commit, err = repo.Commit(a); err != nil || !fromBase {
		return sides, err
	}
	base, err := repo.MergeBase(a, b)
	if err == nil && base != sides[0].commit {
		sides[0].commit, sides[0].name = base, fmt.Sprintf("%s, the merge base with %s", short(base), short(a))
	}
	return sides, err
}

// short cuts a commit's whole id, and leaves any other revision alone.
func short(revision string) string {
	if len(revision) >= 40 && strings.Trim(revision, "0123456789abcdef") == "" {
		return revision[:10]
	}
	return revision
}

type comparison struct {
	review.Report
	sides   [2]*side
	stopped func() error
}

func (c *comparison) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(c.Notes, note) {
		c.Notes = append(c.Notes, note)
	}
}

// both does a job for each side at once.
func (c *comparison) both(job func(i int, s *side) error) error {
	if err := c.stopped(); err != nil {
		return err
	}
	var found [2]Problems
	var jobs sync.WaitGroup
	for i, s := range c.sides {
		jobs.Go(func() { found[i] = s.problems(job(i, s)) })
	}
	jobs.Wait()
	if all := slices.Concat(found[1], found[0]); len(all) > 0 { // first those that the new side's author can mend
		return all
	}
	return nil
}

func (c *comparison) compare(layers [2][]string) (review.Part, error) {
	var built [2]*itemreg.Snapshot
	err := c.both(func(i int, s *side) (err error) {
		built[i], err = s.build(layers[i], c.sides[1-i])
		return err
	})
	if err != nil {
		return review.Part{}, err
	}
	return review.Part{Old: built[0], New: built[1], Entries: diff.Snapshots(built[0], built[1])}, nil
}

func (c *comparison) run(chosen *[2][]string) error {
	layers := *cmp.Or(chosen, new([2][]string))
	for i, s := range c.sides {
		if s.project == nil {
			c.notef("%s has no such project, so it counts as empty", s.name)
		}
		for _, name := range layers[i] {
			if other := c.sides[1-i]; s.layer(name) == nil && other.layer(name) == nil {
				_, err := cmp.Or(c.sides[1].project, c.sides[0].project).Layer(name)
				return err
			} else if s.layer(name) == nil && s.project != nil {
				c.notef("%s has no layer %s, and is built without it", s.name, name)
			}
		}
	}
	first, err := c.compare(layers)
	if err != nil {
		return err
	}
	if c.Parts = []review.Part{first}; chosen == nil {
		c.addLayers()
	}
	for _, s := range c.sides {
		if s.mirror != nil {
			for _, file := range s.mirror.unkept {
				c.notef("git does not hold %s, so it is read as it is now", s.plain(file))
			}
		}
	}
	return nil
}

// addLayers compares each layer, and keeps what has not been told without it or for a layer that it needs.
func (c *comparison) addLayers() {
	var names []string
	for _, s := range slices.Backward(c.sides[:]) {
		if s.project != nil {
			for _, l := range s.project.Layers {
				if !slices.Contains(names, l.Name) {
					names = append(names, l.Name)
				}
			}
		}
	}
	plain, told := factsOf(c.Parts[0].Entries), map[string]facts{}
	var add func(name string)
	add = func(name string) {
		if told[name] != nil {
			return
		}
		told[name] = facts{}
		needed, known := c.needs(name), []facts{plain}
		for _, other := range needed {
			add(other)
			known = append(known, told[other])
		}
		var layers [2][]string
		for i, s := range c.sides {
			if layers[i] = []string{name}; s.layer(name) == nil {
				layers[i] = needed
				if s.project != nil {
					c.notef("the layer %s is only in %s", name, c.sides[1-i].name)
				}
			}
		}
		part, err := c.compare(layers)
		if err != nil {
			c.notef("the layer %s is not compared, since it does not build: %v", name, err)
			return
		}
		told[name] = factsOf(part.Entries)
		if part.Layer, part.Entries = name, untold(part.Entries, known); len(part.Entries) > 0 {
			c.Parts = append(c.Parts, part)
		}
	}
	for _, name := range names {
		add(name)
	}
}

// needs returns the layers that come on with one, on the newest side that has it.
func (c *comparison) needs(name string) []string {
	s := c.sides[1]
	if s.layer(name) == nil {
		s = c.sides[0]
	}
	p, err := s.project.With(name)
	if err != nil {
		return nil // the build will say why
	}
	return slices.DeleteFunc(p.On(), func(on string) bool { return on == name })
}

// facts has a key for each entry of a diff, and one for each of its fields.
type facts map[string]bool

func factOf(e diff.Entry, f diff.Field) string {
	text, _ := f.MarshalJSON() // which cannot fail
	return fmt.Sprint(e.Op, e.What, value.JSON(e.Name)) + string(text)
}

func factsOf(entries []diff.Entry) facts {
	all := facts{}
	for _, e := range entries {
		all[factOf(e, diff.Field{})] = true
		for _, f := range e.Fields {
			all[factOf(e, f)] = true
		}
	}
	return all
}

// untold returns the entries, and of those the fields, that are among none of the known facts.
func untold(entries []diff.Entry, known []facts) (left []diff.Entry) {
	for _, e := range entries {
		isKnown := func(f diff.Field) bool {
			fact := factOf(e, f)
			return slices.ContainsFunc(known, func(set facts) bool { return set[fact] })
		}
		e.Fields = slices.DeleteFunc(e.Fields, isKnown)
		if !isKnown(diff.Field{}) || len(e.Fields) > 0 && e.Op != itemreg.Removed {
			left = append(left, e)
		}
	}
	return left
}
