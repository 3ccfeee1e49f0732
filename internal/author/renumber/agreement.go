package renumber

import (
	"fmt"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/release/gate"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/migrate"
	"github.com/itemreg/itemreg/strhash"
)

// A claim is one move of one file.
type claim struct {
	itemreg.Move
	file *file
}

func (c claim) String() string {
	switch {
	case c.Step == gate.Rename:
		return fmt.Sprintf("renames %q to %q", c.From, c.To)
	case c.To == "":
		return fmt.Sprintf("retires %q", c.From)
	}
	return fmt.Sprintf("lets %q lead to %q", c.From, c.To)
}

// checkAgreement finds what no order of the files can settle. Those from the number first on were written apart.
func checkAgreement(files []*file, first int, hasher strhash.Hasher) error {
	files = slices.SortedFunc(slices.Values(files), func(a, b *file) int { return a.next - b.next })
	id := hasher.Fingerprint
	// The last claim on each name: as one that goes, and as the new name of an item.
	gone, taken := map[uint64]claim{}, map[uint64]claim{}
	var problems parse.Problems
	for _, f := range files {
		if f.Version < first {
			continue
		}
		apart := func(other claim) bool {
			return other.file != nil && other.file != f && f.keptBy == nil && (other.file.keptBy != nil || other.file.Version == f.Version)
		}
		for _, move := range f.Moves() {
			c := claim{move, f}
			if c.Step == gate.Free {
				continue
			}
			contradicts := func(other claim, fix string) {
				problems = append(problems, parse.Errorf(parse.Place{File: f.Path}, "this %s, but %s %s: %s", c, other.file.Path, other, fix))
			}
			if other := gone[id(c.From)]; apart(other) && id(other.To) != id(c.To) {
				contradicts(other, "agree on one, and remove this step or start it from the other's outcome")
			} else if other := taken[id(c.To)]; c.Step == gate.Rename && apart(other) && id(other.From) != id(c.From) {
				contradicts(other, "give this item another name, or make the step a merge if they are one")
			}
			delete(taken, id(c.From))
			if gone[id(c.From)] = c; c.Step == gate.Rename {
				delete(gone, id(c.To))
				taken[id(c.To)] = c
			}
		}
	}
	if len(problems) > 0 {
		return problems
	}
	list := make([]migrate.Migration, len(files))
	for i, f := range files {
		list[i] = f.Migration
		list[i].Version = f.next
	}
	_, err := migrate.Redirects(hasher, list)
	problems = parse.AsProblems(err, parse.Place{})
	return problems.Err()
}
