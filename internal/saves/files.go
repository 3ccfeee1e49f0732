package saves

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
)

// A file is one of the run's inputs.
type file struct {
	path, target    string
	format          format // nil if it is not a save
	changed, failed bool
}

type lister struct {
	*job
	fallback format
	files    []*file
	sources  map[string]string // by target
}

// list returns the files in the inputs, in a fixed order.
func (j *job) list(inputs []string) ([]*file, error) {
	l := lister{job: j, fallback: formats[strings.ToLower(j.Format)], sources: map[string]string{}}
	for _, input := range inputs {
		info, err := os.Stat(input)
		if err != nil {
			return nil, err
		}
		relative := filepath.Base(realPath(input))
		if !info.IsDir() {
			relative = filepath.Base(input)
			if err = l.add(input, relative, info, l.formatOf(input)); err == nil && l.formatOf(input) == nil {
				err = fmt.Errorf("%s: its name doesn't tell its format: give --format json, jsonl, csv or msgpack", input)
			}
		} else if len(inputs) == 1 {
			err = l.folder(input, "", false, nil)
		} else {
			err = l.folder(input, relative, false, nil)
		}
		if err != nil {
			return nil, err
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

// folder follows symbolic links, since a save that is passed over stays old.
func (l *lister) folder(dir, relative string, hidden bool, above []string) error {
	resolved := realPath(dir)
	if slices.Contains(above, resolved) {
		return fmt.Errorf("%s is a link to a folder that it lies in", dir)
	}
	if l.Out != "" && within(realPath(l.Out), resolved) {
		return fmt.Errorf("--out %s lies in %s, so a second run would read what the first wrote: choose a folder outside", l.Out, dir)
	}
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		path, hidden := filepath.Join(dir, e.Name()), hidden || strings.HasPrefix(e.Name(), ".")
		if _, isDraft := atomicfile.DraftOf(e.Name()); isDraft {
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		var f format
		if matches, _ := filepath.Match(cmp.Or(l.Match, "*"), e.Name()); matches && !hidden {
			f = l.formatOf(path)
		}
		if info.IsDir() {
			err = l.folder(path, filepath.Join(relative, e.Name()), hidden, append(above, resolved))
		} else {
			err = l.add(path, filepath.Join(relative, e.Name()), info, f)
		}
		if err != nil {
			return err
		}
	}
	return err
}

func (l *lister) add(path, relative string, info fs.FileInfo, f format) error {
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", path)
	}
	target := path
	if l.Out != "" {
		target = filepath.Join(l.Out, relative)
	}
	key := realPath(target)
	if other, taken := l.sources[key]; taken && realPath(other) != realPath(path) {
		return fmt.Errorf("%s and %s would both be written to %s: give the folder that holds them both", other, path, target)
	} else if !taken {
		l.sources[key], l.files = path, append(l.files, &file{path: path, target: target, format: f})
	}
	return nil
}

// checkTargets keeps a run with an output folder from replacing any of its inputs.
func (l *lister) checkTargets() error {
	if l.Out == "" {
		return nil
	}
	for _, f := range l.files {
		if _, isTarget := l.sources[realPath(f.path)]; isTarget {
			return fmt.Errorf("--out %s would replace %s: choose another folder, or give --in-place", l.Out, f.path)
		}
	}
	return nil
}

// compare checks a file whose target is there already. That must be what an earlier
// run wrote: anything else may be a save that was played since.
func (w *rewriter) compare(f *file) (err error) {
	want, there := sha256.New(), sha256.New()
	if f.changed, err = w.copy(f, want); err != nil || w.failed {
		return err
	}
	if err := copyFile(there, f.target); err != nil || bytes.Equal(want.Sum(nil), there.Sum(nil)) {
		return err
	}
	return fmt.Errorf("%s exists and has other content, which may be newer: remove it, or choose another folder", f.target)
}

// realPath is absolute and has no links, as far as it exists.
func realPath(path string) string {
	path, _ = filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(realPath(dir), filepath.Base(path))
	}
	return path
}

func within(path, dir string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// writers is how many files are written at once. Most of the time goes to waiting for the disk.
const writers = 8

func (j *job) write(files []*file) error {
	sweep(files)
	files = slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return f.failed || j.Out == "" && !f.changed })
	var (
		mu    sync.Mutex
		next  int
		first error
		wg    sync.WaitGroup
	)
	take := func(err error) *file {
		mu.Lock()
		defer mu.Unlock()
		if first = cmp.Or(first, err); first != nil || next == len(files) {
			return nil
		}
		j.progress("writing", next, len(files))
		next++
		return files[next-1]
	}
	for range writers {
		wg.Go(func() {
			w := &rewriter{job: j, report: j.newReport()}
			for f := take(nil); f != nil; {
				f = take(w.write(f))
			}
		})
	}
	wg.Wait()
	return first
}

// sweep removes what a killed run left of the files' drafts.
func sweep(files []*file) {
	targets := map[string]map[string]bool{}
	for _, f := range files {
		dir, base := filepath.Split(realPath(f.target))
		if targets[dir] == nil {
			targets[dir] = map[string]bool{}
		}
		targets[dir][base] = true
	}
	for dir, bases := range targets {
		entries, _ := os.ReadDir(dir)
		for _, e := range entries {
			if base, isDraft := atomicfile.DraftOf(e.Name()); isDraft && bases[base] {
				_ = os.Remove(filepath.Join(dir, e.Name()))
			}
		}
	}
}

func (w *rewriter) write(f *file) error {
	before, err := os.Stat(f.path)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(f.target), 0o777); err != nil {
		return err
	}
	draft, err := atomicfile.Begin(f.target)
	if err != nil {
		return err
	}
	defer draft.Discard()
	_ = os.Chmod(draft.Path, before.Mode().Perm()|0o200) // a private save stays private, where there are modes
	errChanged := errors.New(f.path + " was changed by another program meanwhile: stop whatever writes it")
	err = draft.Fill(func(out io.Writer) error {
		if _, err := w.copy(f, out); err != nil {
			return fmt.Errorf("%s: %w", f.path, err)
		} else if w.failed {
			return errChanged
		}
		return nil
	})
	if err != nil {
		return err
	}
	if now, err := os.Stat(f.path); err != nil || now.Size() != before.Size() || !now.ModTime().Equal(before.ModTime()) {
		return errChanged
	}
	return draft.Commit()
}

func copyFile(out io.Writer, path string) error {
	in, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	_, err = io.Copy(out, in)
	return err
}
