package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg/internal/cli/hashlab"
	"github.com/itemreg/itemreg/internal/diag/numeral"
	"github.com/itemreg/itemreg/internal/syntax/namelist"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/strhash"
)

func init() { register(groupHashes, hashlabCommand) }

// maxCollisions is how many of an algorithm's collisions are shown as text.
const maxCollisions = 20

// A labSource is one file that was given to hashlab.
type labSource struct {
	Path  string `json:"path"`
	Names int    `json:"names"`
	// Hasher gives Matching of the hashes in the file, if it has any.
	Hasher   string `json:"hashed_with,omitempty"`
	Matching int    `json:"matching,omitempty"`
}

func hashlabCommand(a *app) *cobra.Command {
	var caseSensitive bool
	cmd := &cobra.Command{
		Use:   "hashlab [FILE...]",
		Short: "Compare the hash algorithms on your own names",
		Long: `Run every algorithm over the names in the files, and print its speed, the cost of folding
case, the names that collide, the collisions to expect by chance, and its chain lengths.

A file is a registry, a sidecar, or a list with one name a line, each with or without a hash
before it; - is standard input. If a list has hashes, hashlab says which algorithm made them.
With no file and no --db, it uses 25,760 generated names.`,
		Example: `  itemreg hashlab names.txt
  itemreg hashlab items.db packets.txt`,
		RunE: func(_ *cobra.Command, paths []string) error {
			if len(paths) == 0 && a.dbFlag != "" {
				paths = []string{a.dbFlag}
			}
			names, sources, err := a.labNames(paths)
			if err != nil {
				return err
			}
			report := hashlab.Run(names, caseSensitive)
			if a.json {
				return a.printJSON(struct {
					Sources []labSource `json:"sources"`
					*hashlab.Report
				}{sources, report})
			}
			a.printLabSources(sources, report)
			a.printLabResults(report)
			a.printLabCollisions(report)
			return nil
		},
	}
	cmd.Flags().BoolVar(&caseSensitive, "case-sensitive", false, "count collisions and chains without folding case")
	return cmd
}

func (a *app) labNames(paths []string) (names []string, sources []labSource, err error) {
	if len(paths) == 0 {
		return hashlab.GeneratedNames(), []labSource{}, nil
	}
	for _, path := range paths {
		l, err := a.readNameList(path)
		if err != nil {
			return nil, nil, err
		}
		a.warnOfLines(l.path, l.Problems)
		source := labSource{Path: l.path, Names: len(l.Entries)}
		if l.known {
			matching, _ := l.Hashed(l.hasher)
			source.Hasher, source.Matching = l.hasher.String(), len(matching)
		} else if l.Numbered {
			a.warnf("warning: no algorithm gives the numbers in %s; its names are read as %q and so on", l.path, l.Entries[0].Name)
		}
		sources = append(sources, source)
		for _, e := range l.Entries {
			names = append(names, e.Name)
		}
	}
	return names, sources, nil
}

func (a *app) printLabSources(sources []labSource, r *hashlab.Report) {
	for _, s := range sources {
		a.printf("%s: %s", value.Printable(s.Path), numeral.Count(s.Names, "name"))
		if s.Hasher != "" {
			a.printf(", of which %s match their hashes under %s", numeral.Grouped(s.Matching), s.Hasher)
		}
		a.printf("\n")
	}
	noun, letterCase := "distinct name", "ignoring case"
	if len(sources) == 0 {
		noun = "generated name"
	}
	if r.CaseSensitive {
		letterCase = "case-sensitive"
	}
	a.printf("%s, %s, in %s\n\n", numeral.Count(r.Names, noun), letterCase, numeral.Count(r.Buckets, "bucket"))
}

func (a *app) printLabResults(r *hashlab.Report) {
	rows := [][]string{{"algorithm", "bits", "ns/name", "unfolded", "folding", "collisions", "expected", "visits", "chains of 1, 2, ..."}}
	for _, result := range r.Results {
		rows = append(rows, []string{
			result.Algorithm.String(), strconv.Itoa(result.Bits),
			fmt.Sprintf("%.1f", result.FoldedNs), fmt.Sprintf("%.1f", result.ExactNs), fmt.Sprintf("%+.1f", result.FoldedNs-result.ExactNs),
			numeral.Grouped(result.Pairs), fmt.Sprintf("%.3g", result.ExpectedPairs),
			fmt.Sprintf("%.3f", result.Visits), strings.Trim(fmt.Sprint(result.Chains[1:]), "[]"),
		})
	}
	a.table(rows)
	a.printf(`
ns/name includes folding case; unfolded is the time without it, and folding the difference.
collisions counts pairs of names with one hash; expected is what chance would give.
visits is the entries that a lookup reads on average; a perfectly random hash gives %.3f.
`, r.IdealVisits)
}

func (a *app) printLabCollisions(r *hashlab.Report) {
	var rows [][]string
	for _, result := range r.Results {
		for _, c := range result.Collisions[:min(len(result.Collisions), maxCollisions)] {
			digits := namelist.Digits(strhash.Hasher{Algorithm: result.Algorithm}, c.Hash)
			rows = append(rows, []string{"", result.Algorithm.String(), digits, strings.Join(c.Names, ", ")})
		}
		if more := len(result.Collisions) - maxCollisions; more > 0 {
			rows = append(rows, []string{"", result.Algorithm.String(), "...", numeral.Grouped(more) + " more; --json lists them all"})
		}
	}
	if len(rows) == 0 {
		a.printf("\nNo names collide.\n")
		return
	}
	a.printf("\nNames that collide:\n")
	a.table(rows)
}
