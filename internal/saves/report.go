package saves

import (
	"fmt"
)

// A Report says what a run found.
type Report struct {
	DataVersion  int         `json:"data_version"`
	Files        int         `json:"files"`
	ChangedFiles int         `json:"changed_files"`
	FailedFiles  int         `json:"failed_files"`
	OtherFiles   int         `json:"other_files"` // not saves; copied to the output folder
	Links        int         `json:"links"`       // further names of saves; they get the same content in the output folder
	Saves        int64       `json:"saves"`
	Paths        []PathCount `json:"paths"`
	Left         []Left      `json:"left"`
	Problems     []Problem   `json:"problems"`
	Skipped      []Skipped   `json:"skipped"`
	Strays       []Stray     `json:"strays"`
	// Unstamped counts the saves that keep their version because of a stray.
	Unstamped int64 `json:"unstamped"`
	// Elsewhere has, as flags, the first few paths to strays.
	Elsewhere []string `json:"elsewhere"`
	// Unlisted counts the values and problems past the length of those lists.
	Unlisted int64 `json:"unlisted"`
	Written  bool  `json:"written"`

	left    map[[2]string]int
	strays  map[Path]int
	strayed bool // a stray is among the problems
}

// Skipped counts the files that are not read as saves for one reason.
type Skipped struct {
	Reason string `json:"reason"`
	Count  int    `json:"count"`
	First  string `json:"first"`
}

// A PathCount says how often a path matched.
type PathCount struct {
	Path
	Matched int64 `json:"matched"`
	Changed int64 `json:"changed"`

	known     bool   // it led to an item, or to one that is retired
	stranger  string // the first value that was neither
	misshapen bool   // some value on it had the wrong shape
}

// Replaced is the reason that a [Left] has if the placeholder was written in its place.
const Replaced = "replaced"

// Left is a value that is not a known item. It stays as it is, unless it is [Replaced].
type Left struct {
	Value  string `json:"value"`
	Reason string `json:"reason"`
	Count  int64  `json:"count"`
	First  Place  `json:"first"`
}

// A Place is as much as is known of where something is in the saves.
type Place struct {
	File string `json:"file,omitempty"`
	Line int64  `json:"line,omitempty"`
	// Document is set from the second value on, in a file that has no lines.
	Document int64  `json:"document,omitempty"`
	Path     string `json:"path,omitempty"`
}

func (p Place) String() string {
	text := p.File
	if p.Line > 0 {
		text = fmt.Sprintf("%s:%d", text, p.Line)
	} else if p.Document > 0 {
		text = fmt.Sprintf("%s: value %d", text, p.Document)
	}
	if p.Path != "" {
		text += ": " + p.Path
	}
	return text
}

// A Problem keeps a file, or the whole run, from being written.
type Problem struct {
	Place
	Message string `json:"message"`
}

func (p Problem) String() string {
	if p.File == "" {
		return p.Message
	}
	return p.Place.String() + ": " + p.Message
}

// maxListed keeps memory flat however many values are wrong.
const maxListed = 1000

func (r *Report) leave(value, reason string, place func() Place) {
	key := [2]string{value, reason}
	if i, ok := r.left[key]; ok {
		r.Left[i].Count++
	} else if len(r.Left) < maxListed {
		r.left[key], r.Left = len(r.Left), append(r.Left, Left{value, reason, 1, place()})
	} else {
		r.Unlisted++
	}
}

func (r *Report) problem(place Place, message string) {
	if len(r.Problems) < maxListed {
		r.Problems = append(r.Problems, Problem{place, message})
	} else {
		r.Unlisted++
	}
}

// count adds a file to the totals n times.
func (r *Report) count(f *file, n int) {
	switch {
	case f.failed:
		r.Files, r.FailedFiles = r.Files+n, r.FailedFiles+n
	case f.twin != nil:
		r.Links += n
	case f.format == nil:
		r.OtherFiles += n
	case f.changed:
		r.Files, r.ChangedFiles = r.Files+n, r.ChangedFiles+n
	default:
		r.Files += n
	}
}
