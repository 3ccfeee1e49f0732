// Package saves brings players' data up to date with a registry's migrations.
//
//	file ─▶ documents ─▶ values at the paths, with their byte ranges ─▶ edits ─▶ file
//
// A document is a JSON or msgpack value, or a row of CSV. It is never encoded
// again: an edit replaces one range of bytes, and all others are copied.
//
// A run reads everything once to check it, and only then writes, each file whole
// or not at all. A save's version changes in the same write as its items, so a
// run that was cut short can be repeated. To stamp a save is to give it the new version.
package saves

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
)

// A Path says where saves hold items.
type Path struct {
	// Text is like inventory[*].id, where * is any one key or index and ** is any number.
	Text string `json:"path"`
	Keys bool   `json:"keys,omitempty"` // the items are the keys of the map there
	IDs  bool   `json:"ids,omitempty"`  // they are numeric ids, not names or hashes
}

// Options say what the saves look like and where the result goes.
type Options struct {
	Paths []Path
	// Ignore has paths at and below which nothing is a [Stray].
	Ignore []string
	// Prefixes, if any, are what stands before a name. Text with none of them is left alone.
	Prefixes []string
	// Signed means that hashes are stored as signed integers.
	Signed bool
	// Hex makes [Table] give hashes as 0x text, unless they are Signed.
	Hex bool

	// VersionPath leads to a save's data version. If it has a wildcard, each match of
	// the part up to the last one is a save of its own.
	VersionPath string
	// From, if not nil, is the version of saves that carry none.
	From *int

	// Old, if not nil, is the release that wrote the saves' ids and hashes.
	Old *itemreg.Snapshot
	// IDField holds the numeric id, if the schema declares none.
	IDField string

	// Add sums the numbers under two keys that become one.
	Add bool
	// Placeholder takes the place of an item that is gone, if its name or number now means another.
	Placeholder string

	Format string // for files whose extension doesn't tell
	Match  string // a pattern for the names of the saves in a folder

	Out       string // the folder to write to; empty means in place
	DryRun    bool
	KeepGoing bool // write the files that have no problem even if others have
	Strict    bool // a value that is not a known item is a problem, and so is a [Stray] in a save to be stamped

	// Checked, if set, is called once the paths have proved right, before anything is written.
	Checked func(*Report)
	// Progress, if set, is called with the number of files done, never twice at once.
	Progress func(step string, done, total int)
}

// Check returns an error if a path, the format or the pattern of names is malformed.
func (o *Options) Check() error {
	if o.Format != "" && formats[strings.ToLower(o.Format)] == nil {
		return fmt.Errorf("%q is not a format of saves: use json, jsonl, csv or msgpack", o.Format)
	}
	if _, err := filepath.Match(o.Match, ""); err != nil {
		return fmt.Errorf("--match %q: %w", o.Match, err)
	}
	_, _, err := o.parsePaths()
	_, ignoreErr := o.parseIgnored()
	return cmp.Or(err, ignoreErr)
}

func (o *Options) parseIgnored() (patterns []pattern, err error) {
	patterns = make([]pattern, len(o.Ignore))
	for i := 0; i < len(patterns) && err == nil; i++ {
		patterns[i], err = parsePattern(o.Ignore[i])
	}
	return patterns, err
}

// parsePaths returns the fields patterns and version of a [job].
func (o *Options) parsePaths() (patterns []pattern, version []segment, err error) {
	for _, p := range o.Paths {
		pat, err := parsePattern(p.Text)
		if err != nil {
			return nil, nil, err
		}
		patterns = append(patterns, pat)
	}
	var scope pattern
	if o.VersionPath != "" {
		scope, version, err = parseVersionPath(o.VersionPath)
	}
	return append(patterns, scope), version, err
}

// A job is what all the files of a run share.
type job struct {
	Options
	*translator
	patterns []pattern // one for each path, then the one that finds each save
	version  []segment // from a save to its version

	ignored   []pattern
	moves     map[itemreg.StringHash]int // see [lastMoves]
	hasIDPath bool
	skipped   []Skipped
}

func newJob(s *itemreg.Snapshot, opts Options) (*job, error) {
	t, err := newTranslator(s, opts)
	if err != nil {
		return nil, err
	}
	j := &job{Options: opts, translator: t}
	if j.patterns, j.version, err = opts.parsePaths(); err != nil {
		return nil, err
	}
	if j.ignored, err = opts.parseIgnored(); err != nil {
		return nil, err
	}
	j.moves, j.hasIDPath = lastMoves(s), slices.ContainsFunc(opts.Paths, func(p Path) bool { return p.IDs })
	// The longest prefix that fits is the one meant.
	j.Prefixes = slices.SortedFunc(slices.Values(opts.Prefixes), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return j, nil
}

func (j *job) newReport() *Report {
	r := &Report{
		DataVersion: j.today, Left: []Left{}, Problems: []Problem{}, Skipped: append([]Skipped{}, j.skipped...), Strays: []Stray{}, Elsewhere: []string{},
		left: map[[2]string]int{}, strays: map[Path]int{},
	}
	for _, p := range j.Paths {
		r.Paths = append(r.Paths, PathCount{Path: p})
	}
	return r
}

func (j *job) progress(step string, done, total int) {
	if j.Progress != nil {
		j.Progress(step, done, total)
	}
}

// Run migrates the saves in the given files and folders to the data version of s.
// What is wrong with them is in the report, and then nothing is written, unless
// KeepGoing is set.
func Run(s *itemreg.Snapshot, inputs []string, opts Options) (*Report, error) {
	if err := opts.Check(); err != nil {
		return nil, err
	}
	j, err := newJob(s, opts)
	if err != nil {
		return nil, err
	}
	if inPlace := opts.Out == "" && !opts.DryRun; inPlace && opts.VersionPath == "" {
		return nil, errors.New("saves with no version cannot be migrated in place, since a second run could change them again: give --version-at or --out")
	} else if inPlace && opts.Old != nil && opts.Old.DataVersion() == j.today {
		return nil, fmt.Errorf("both registries have the data version %d, so a save could not tell that it was converted: add a migration with \"steps: []\", or give --out", j.today)
	}
	files, err := j.list(inputs)
	if err != nil {
		return nil, err
	}

	report := j.check(files)
	if report.Files == 0 && len(report.Skipped) > 0 {
		return nil, fmt.Errorf("found no saves: %s %s", report.Skipped[0].First, report.Skipped[0].Reason)
	} else if report.Files == 0 {
		return nil, errors.New("found no saves: they end in .json, .jsonl, .csv or .msgpack; for others give --format")
	}
	wrongPaths := j.wrongPaths(report, files)
	if report.Problems = slices.Insert(report.Problems, 0, wrongPaths...); len(wrongPaths) > 0 {
		return report, nil
	}
	if report.Elsewhere = report.elsewhere(); opts.Checked != nil {
		opts.Checked(report)
	}
	if opts.DryRun || report.FailedFiles > 0 && !opts.KeepGoing {
		return report, nil
	}
	if err := j.write(files); err != nil {
		return nil, fmt.Errorf("%w; every file is whole, so the same command can go on from here", err)
	}
	for _, f := range files {
		if f.fault != nil && !f.failed {
			report.count(f, -1)
			report.problem(Place{File: f.path}, f.fault.Error())
			f.failed = true
			report.count(f, 1)
		}
	}
	report.Written = true
	return report, nil
}

// check reads all the files and writes none.
func (j *job) check(files []*file) *Report {
	report := j.newReport()
	w := &rewriter{job: j, report: report, checking: true, refused: map[Path]bool{}}
	for i, f := range files {
		j.progress("checking", i, len(files))
		if f.twin == nil {
			w.check(f)
			report.count(f, 1)
		}
	}
	for _, f := range files {
		if f.twin == nil {
			continue
		}
		if f.failed = f.twin.failed; !f.failed {
			// Its values have been counted, but its target may be in the way.
			w.report = j.newReport()
			w.check(f)
			report.Problems = append(report.Problems, w.report.Problems...)
			report.count(f, 1)
		}
	}
	return report
}

// wrongPaths finds the paths that must stop the run, which would mark the saves as migrated.
func (j *job) wrongPaths(report *Report, files []*file) (problems []Problem) {
	for _, p := range report.Paths {
		var fault string
		switch {
		case report.FailedFiles > 0 && !j.KeepGoing && !p.misshapen && !report.strayed: // files that could not be read might have matched
			continue
		case p.Matched == 0:
			fault = "matched nothing"
		case !p.known && p.stranger != "":
			fault = fmt.Sprintf("leads to no known item (%s): check it, --prefix and --old", p.stranger)
		default:
			continue
		}
		problems = append(problems, Problem{Message: fmt.Sprintf("the path %s %s%s", p.Text, fault, j.hint(p.Path, files))})
	}
	return problems
}
