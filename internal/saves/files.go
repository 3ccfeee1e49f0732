package saves

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
	"github.com/itemreg/itemreg/internal/osfile/fspath"
)

// A file is one of the run's inputs.
type file struct {
	path, target string
	resolved     string // path without links
	size         int64
	format       format // nil if it is not a save
	linked       bool   // path is a link, or leads through one inside an input
	twin         *file  // the entry that counts for the same save, if this is only another name for it
	skipped      string // why it is not a save
	fault        error  // why it cannot be read or written

	changed, failed bool
}

// The reasons of a [Skipped], which follow a file's name.
const (
	skippedHidden     = "has a name that starts with a dot, or lies in such a folder: if it is a save, give it as an argument"
	skippedUnmatched  = "does not fit --match, in which letter case counts"
	skippedUnknown    = "does not end in .json, .jsonl, .csv or .msgpack: if it is a save, give --format"
	skippedUnreadable = "is not a file that can be read or copied"
)

type lister struct {
	*job
	fallback format
	files    []*file
	targets  map[string]*file // by target without links
}

// list returns the files in the inputs, in a fixed order.
func (j *job) list(inputs []string) ([]*file, error) {
	l := lister{job: j, fallback: formats[strings.ToLower(j.Format)], targets: map[string]*file{}}
	for _, input := range inputs {
		own, err := os.Lstat(input)
		if err != nil {
			return nil, err
		}
		info, err := os.Stat(input)
		switch {
		case err != nil || !info.IsDir():
			f := &file{path: input, format: l.formatOf(input), linked: own.Mode()&fs.ModeSymlink != 0}
			if f.format == nil {
				f.format = l.formatOf(fspath.Real(input))
			}
			if err = l.add(f, filepath.Base(input), info, err); err == nil && f.format == nil && f.fault == nil {
				err = fmt.Errorf("%s: its name doesn't tell its format: give --format json, jsonl, csv or msgpack", input)
			}
		case len(inputs) == 1:
			err = l.folder(folder{path: input})
		default:
			err = l.folder(folder{path: input, relative: filepath.Base(fspath.Real(input))})
		}
		if err != nil {
			return nil, err
		}
	}
	l.joinLinks()
	for _, f := range l.files {
		if f.format == nil && f.fault == nil {
			l.skip(f.path, f.skipped)
		}
	}
	return l.files, l.checkTargets()
}

func (l *lister) formatOf(path string) format {
	if f := formats[strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))]; f != nil && l.Match == "" || l.fallback == nil {
		return f
	}
	return l.fallback
}

// A folder is one that is being listed.
type folder struct {
	path, relative string
	hidden, linked bool
	above          []string // the folders that led to it, without links
}

// folder follows symbolic links, since a save that is passed over stays old.
func (l *lister) folder(dir folder) error {
	resolved := fspath.Real(dir.path)
	if slices.Contains(dir.above, resolved) {
		return nil // a link back to a folder that is being listed
	}
	if slices.ContainsFunc(dir.above, func(above string) bool { return within(above, resolved) }) {
		l.refuseFolder(dir, errors.New("is a link to a folder that it lies in: remove it, or name the saves' folders one by one"))
		return nil
	}
	if l.Out != "" && within(fspath.Real(l.Out), resolved) {
		return fmt.Errorf("--out %s lies in %s, so a second run would read what the first wrote: choose a folder outside", l.Out, dir.path)
	}
	entries, err := os.ReadDir(dir.path)
	if err != nil {
		l.refuseFolder(dir, err)
	}
	for _, e := range entries {
		if _, isDraft := atomicfile.DraftOf(e.Name()); isDraft {
			continue
		}
		path, relative := filepath.Join(dir.path, e.Name()), filepath.Join(dir.relative, e.Name())
		hidden, linked := dir.hidden || strings.HasPrefix(e.Name(), "."), dir.linked || e.Type()&fs.ModeSymlink != 0
		matches, _ := filepath.Match(cmp.Or(l.Match, "*"), e.Name())
		f := &file{path: path, linked: linked}
		switch {
		case hidden:
			f.skipped = skippedHidden
		case !matches:
			f.skipped = skippedUnmatched
		default:
			if f.format = l.formatOf(path); f.format == nil {
				f.skipped = skippedUnknown
			}
		}
		switch info, statErr := os.Stat(path); {
		case statErr == nil && info.IsDir():
			err = l.folder(folder{path, relative, hidden, linked, append(dir.above, resolved)})
		// A link that leads nowhere might be a folder of saves, unless its name rules that out.
		case statErr != nil && (hidden || !matches), statErr == nil && f.format == nil && !info.Mode().IsRegular():
			l.skip(path, skippedUnreadable)
		default:
			err = l.add(f, relative, info, statErr)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// skip counts something that is not a save.
func (l *lister) skip(path, reason string) {
	if i := slices.IndexFunc(l.skipped, func(s Skipped) bool { return s.Reason == reason }); i >= 0 {
		l.skipped[i].Count++
	} else {
		l.skipped = append(l.skipped, Skipped{reason, 1, path})
	}
}

// refuseFolder passes over a hidden folder, which holds no saves.
func (l *lister) refuseFolder(dir folder, err error) {
	if dir.hidden {
		l.skip(dir.path, skippedUnreadable)
	} else {
		l.refuse(dir.path, err)
	}
}

// refuse lists something that cannot be read, so that it is a problem like that of a damaged save.
func (l *lister) refuse(path string, err error) {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("cannot be read: %w", pathErr.Err)
	}
	l.files = append(l.files, &file{path: path, fault: err})
}

// add lists a file, given what os.Stat said of it.
func (l *lister) add(f *file, relative string, info fs.FileInfo, statErr error) error {
	switch {
	case errors.Is(statErr, fs.ErrNotExist) && f.linked:
		f.fault = errors.New("is a link that leads nowhere: mend it, or remove it")
	case statErr != nil:
		f.fault = statErr
	case !info.Mode().IsRegular():
		f.fault = errors.New("is not a regular file: move it out of the saves")
	}
	if f.fault != nil {
		l.refuse(f.path, f.fault)
		return nil
	}
	f.resolved, f.size, f.target = fspath.Real(f.path), info.Size(), f.path
	key := f.resolved
	if l.Out != "" {
		f.target = filepath.Join(l.Out, relative)
		key = fspath.Real(f.target)
	}
	switch other := l.targets[key]; {
	case other == nil:
		l.targets[key], l.files = f, append(l.files, f)
	case other.resolved != f.resolved:
		return fmt.Errorf("%s and %s would both be written to %s: give the folder that holds them both", other.path, f.path, f.target)
	case f.outranks(other):
		*other = *f
	}
	return nil
}

// outranks reports whether f is the better of two names for one file: a save's before any other, and its own before a link.
func (f *file) outranks(other *file) bool {
	return f.format != nil && (other.format == nil || other.linked && !f.linked)
}

// joinLinks makes every name of a save in the output folder get the migrated content.
func (l *lister) joinLinks() {
	best := map[string]*file{}
	for _, f := range l.files {
		if other := best[f.resolved]; f.format != nil && (other == nil || f.outranks(other)) {
			best[f.resolved] = f
		}
	}
	for _, f := range l.files {
		if save := best[f.resolved]; save != nil && save != f {
			f.twin, f.format = save, save.format
		}
	}
}

// checkTargets keeps a run with an output folder from replacing any of its inputs.
func (l *lister) checkTargets() error {
	if l.Out == "" {
		return nil
	}
	for _, f := range l.files {
		if l.targets[f.resolved] != nil {
			return fmt.Errorf("--out %s would replace %s: choose another folder, or give --in-place", l.Out, f.path)
		}
	}
	return nil
}

func within(path, dir string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}
