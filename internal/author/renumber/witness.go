package renumber

import (
	"fmt"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/release/gate"
)

type witness struct {
	name     string
	has      []*file // at most one for each number
	top      int     // its data version, also if that file is not in the folder
	tag      bool
	presumed bool // it is a branch, of which nobody has said that it shipped
}

// numbered returns the files with a number.
func numbered(files []*file, version int) []*file {
	from, _ := slices.BinarySearchFunc(files, version, func(f *file, version int) int { return f.Version - version })
	to := from
	for to < len(files) && files[to].Version == version {
		to++
	}
	return files[from:to]
}

func filter(files []*file, keep func(*file) bool) []*file {
	return slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return !keep(f) })
}

// releaseWitness finds the files that a release has been through. Other witnesses may help where it cannot tell two apart.
func releaseWitness(r Release, files []*file, others []*witness) (*witness, error) {
	w := &witness{name: r.Path, top: r.Content.DataVersion()}
	for _, record := range r.Content.Migrations() {
		candidates := numbered(files, record.Version)
		if len(candidates) == 0 {
			continue
		}
		// The gate lets a file that has shipped be edited, as long as it moves the same names.
		found := filter(candidates, func(f *file) bool { return f.Checksum() == record.Checksum })
		alike := len(found) > 0
		if !alike {
			found = filter(candidates, func(f *file) bool { return movesAlike(r.Content, record, f) })
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("%s has a migration %d that moves other names than %s does: merge the branch that it was built from, or restore the file as it shipped",
				r.Path, record.Version, candidates[0].Path)
		}
		for _, narrow := range []func(*file) bool{
			func(f *file) bool { return f.Name == record.Name && record.Name != "" },
			func(f *file) bool {
				return slices.ContainsFunc(others, func(w *witness) bool { return slices.Contains(w.has, f) })
			},
		} {
			if fewer := filter(found, narrow); len(fewer) > 0 {
				found = fewer
			}
		}
		if len(found) > 1 && !alike {
			return nil, fmt.Errorf("%s does not show whether its migration %d is %s or %s: give the registry that it was made from, or its commit with --against-git",
				r.Path, record.Version, found[0].Path, found[1].Path)
		}
		w.has = append(w.has, found[0])
	}
	return w, nil
}

// movesAlike reports whether a file can be the one of a release's record. A target's record has only some moves, and not every To.
func movesAlike(release *itemreg.Snapshot, record itemreg.MigrationRecord, f *file) bool {
	moves := f.Moves()
	if record.Checksum != gate.Partial && len(moves) != len(record.Moves) {
		return false
	}
	type pair struct{ from, to itemreg.StringHash }
	own := map[pair]bool{}
	for _, m := range moves {
		from := gate.HashOf(release, m.From)
		own[pair{from, gate.HashOf(release, m.To)}] = true
		if record.Checksum == gate.Partial || m.Step == gate.Free {
			own[pair{from: from}] = true
		}
	}
	return !slices.ContainsFunc(record.Moves, func(m itemreg.Move) bool {
		if m.Step == gate.Free {
			m.To = ""
		}
		return !own[pair{gate.HashOf(release, m.From), gate.HashOf(release, m.To)}]
	})
}
