// Package renumber gives migration files new numbers when theirs clash after a merge of branches.
//
// A saved game holds the number of the last migration that it has been through. So a
// migration that has shipped must keep its number, and any other needs a higher one.
//
// A "witness" is a set of migrations that were once together: those of a release, a git
// tag or a branch. What a binding witness has counts as shipped. The others only
// settle which of the remaining files can stay as they are.
package renumber

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/migrate"
	"github.com/itemreg/itemreg/strhash"
)

// Options say what has shipped. With neither Releases nor Revisions, that is all on the main branch.
type Options struct {
	Releases  []Release
	Revisions []string
	// Tags are patterns for the git tags that mark releases, or nil for all. They always count.
	Tags   []string
	Hasher strhash.Hasher
}

// A Release is a registry, a copy or a pack that has shipped.
type Release struct {
	Path    string
	Content *itemreg.Snapshot
}

// A Plan is what is to be done to a folder.
type Plan struct {
	Moves []Move `json:"renumbered"` // lowest number first
	// Kept has the files whose numbers others wanted, or that others had to pass.
	Kept []Kept `json:"kept"`
}

// A Move gives a file another number.
type Move struct {
	From       string `json:"from"`
	To         string `json:"to"`
	OldVersion int    `json:"old_version"`
	Version    int    `json:"version"`
	Checksum   string `json:"-"`
}

// Kept is a file that stays, and the witness that has it.
type Kept struct {
	Path    string `json:"path"`
	Version int    `json:"version"`
	In      string `json:"in"`
}

type file struct {
	migrate.Migration
	keptBy *witness
	next   int // its number afterwards
}

// Prepare works out the plan for a folder of migrations, and changes nothing.
// If the branches contradict each other, the error is [parse.Problems].
func Prepare(dir string, opts Options) (*Plan, error) {
	files, err := readFolder(dir)
	if err != nil || len(files) == 0 {
		return &Plan{Moves: []Move{}, Kept: []Kept{}}, err
	}
	h, binding, others, err := gitWitnesses(dir, files, opts)
	if err != nil {
		return nil, err
	}
	for _, r := range slices.Backward(opts.Releases) {
		w, err := releaseWitness(r, files, binding)
		if err != nil {
			return nil, err
		}
		binding = slices.Insert(binding, 0, w)
	}
	floor, err := keepShipped(files, binding)
	if err != nil {
		return nil, err
	}
	first := firstInTheWay(files, floor)
	ordered, hasLate, err := h.inWrittenOrder(first)
	if err != nil {
		return nil, err
	} else if hasLate { // a branch could keep the late file, and so push the earlier one past it
		files, others = ordered, nil
	}
	for _, w := range others {
		floor = keepIfItFits(w, floor)
	}
	plan, err := assign(files, floor, first)
	if err != nil || len(plan.Moves) == 0 {
		return plan, err
	}
	return plan, checkAgreement(files, first, opts.Hasher)
}

func isMigration(name string) bool {
	ext := strings.ToLower(filepath.Ext(name))
	return !strings.HasPrefix(name, ".") && (ext == ".yaml" || ext == ".yml")
}

// readFolder returns the files by number, and then by name.
func readFolder(dir string) (files []*file, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var problems parse.Problems
	for _, e := range entries {
		if e.IsDir() || !isMigration(e.Name()) {
			continue
		}
		at, f := parse.Place{File: filepath.Join(dir, e.Name())}, new(file)
		data, err := parse.ReadFile(at.File)
		if strings.Contains("\n"+string(data), "\n<<<<<<< ") {
			err = errors.New("this has a git conflict. If each branch wrote its own migration under this name, abort the merge, " +
				"run 'itemreg migrate renumber' on the branch that has not shipped, commit, and merge again. " +
				"If both are about the same item, keep the one that has shipped, and give the item that name")
		} else if err == nil {
			f.Migration, err = migrate.Parse(at.File, data)
		}
		f.next = f.Version
		files, problems = append(files, f), append(problems, parse.AsProblems(err, at)...)
	}
	slices.SortStableFunc(files, func(a, b *file) int { return cmp.Compare(a.Version, b.Version) })
	return files, problems.Err()
}

// keepShipped marks the files that binding witnesses have, and returns the highest number that has shipped.
func keepShipped(files []*file, binding []*witness) (floor int, err error) {
	for _, w := range binding {
		floor = max(floor, w.top)
		for _, f := range w.has {
			f.keptBy = cmp.Or(f.keptBy, w)
		}
	}
	var last *file
	for _, f := range files {
		if f.keptBy == nil {
			continue
		} else if last != nil && last.Version == f.Version {
			return 0, bothShipped(last, f)
		}
		last = f
		for _, w := range binding {
			if f.keptBy.presumed && !w.presumed && w.top > f.Version && !slices.Contains(w.has, f) {
				return 0, fmt.Errorf("%s is in %s, and so may have shipped, but %s is at data version %d without it. If it has not shipped, name the last release with --against-git REVISION or --against FILE",
					f.Path, f.keptBy.name, w.name, w.top)
			}
		}
	}
	return floor, nil
}

func bothShipped(a, b *file) error {
	facts := fmt.Sprintf("%s is in %s and %s is in %s", a.Path, a.keptBy.name, b.Path, b.keptBy.name)
	if a.keptBy.presumed || b.keptBy.presumed {
		return fmt.Errorf("%s, so both may have shipped as number %d. Say what has, with --against-git REVISION or --against FILE", facts, a.Version)
	}
	advice := ""
	if a.keptBy.tag || b.keptBy.tag {
		advice = " If a tag is no release, choose those that are, as in --git-tags 'v*'."
	}
	return fmt.Errorf("%s, so both have shipped as number %d, and saves of that version mean different things.%s "+
		"Otherwise choose the release that lives on, rename the other's file by hand, and set the version in the other's saves back to %d", facts, a.Version, advice, a.Version-1)
}

// firstInTheWay returns the lowest number of a file that has not shipped and cannot stay as it is, or beside another.
func firstInTheWay(files []*file, floor int) int {
	for i, f := range files {
		if f.keptBy == nil && (f.Version <= floor || i+1 < len(files) && files[i+1].Version == f.Version) {
			return f.Version
		}
	}
	return math.MaxInt
}

// keepIfItFits keeps a witness's files if they all come after those that are kept, and returns the new highest number.
func keepIfItFits(w *witness, floor int) int {
	if slices.ContainsFunc(w.has, func(f *file) bool { return f.keptBy == nil && f.Version <= floor }) {
		return floor
	}
	for _, f := range w.has {
		f.keptBy, floor = cmp.Or(f.keptBy, w), max(floor, f.Version)
	}
	return floor
}

// assign raises the numbers of the files that are not kept, from the first that is in the way. Since it
// takes them in the order given, each branch's order stays, however many branches there are.
func assign(files []*file, floor, first int) (*Plan, error) {
	plan := &Plan{Moves: []Move{}, Kept: []Kept{}}
	for _, f := range files {
		if f.Version < first {
			continue
		} else if f.keptBy != nil {
			plan.Kept = append(plan.Kept, Kept{f.Path, f.Version, f.keptBy.name})
			continue
		} else if floor >= math.MaxInt32 {
			return nil, fmt.Errorf("%s: no number is left above %d", f.Path, floor)
		}
		f.next = max(f.Version, floor+1)
		if floor = f.next; f.next != f.Version {
			name := filepath.Base(f.Path)
			title := titleOf(name)
			to := filepath.Join(filepath.Dir(f.Path), fmt.Sprintf("%0*d%s", len(name)-len(title), f.next, title))
			plan.Moves = append(plan.Moves, Move{f.Path, to, f.Version, f.next, f.Checksum()})
		}
	}
	return plan, nil
}

// Apply renames the files, or on a failure none. It starts with the highest number, so that if
// it is killed the order still holds, the lowest is still in the way, and another run finishes the job.
func (p *Plan) Apply() error {
	for i, m := range slices.Backward(p.Moves) {
		err := fmt.Errorf("%s is in the way of %s", m.To, m.From)
		if _, absent := os.Lstat(m.To); absent != nil {
			err = atomicfile.Rename(m.From, m.To)
		}
		if err == nil {
			continue
		}
		for _, done := range p.Moves[i+1:] {
			if undoErr := atomicfile.Rename(done.To, done.From); undoErr != nil {
				return fmt.Errorf("%w; and %s could not get its old name back: run the command again", err, done.To)
			}
		}
		return fmt.Errorf("%w; nothing was changed", err)
	}
	return nil
}
