package saves

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
)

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

// writers is how many files are written at once. Most of the time goes to waiting for the disk.
const writers = 8

// write stops at the first error. With KeepGoing it leaves each as its file's fault instead.
func (j *job) write(files []*file) error {
	sweep(files)
	files = slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return f.failed || j.Out == "" && !f.changed })
	var (
		mu, oneLarge sync.Mutex
		next         int
		first        error
		wg           sync.WaitGroup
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
				if f.size > large {
					oneLarge.Lock()
				}
				err := w.write(f)
				if f.size > large {
					oneLarge.Unlock()
				}
				if j.KeepGoing {
					f.fault, err = err, nil
				}
				f = take(err)
			}
		})
	}
	wg.Wait()
	return first
}

// sweep removes what a killed run left of the files' drafts.
func sweep(files []*file) {
	var targets []string
	for _, f := range files {
		if f.fault == nil {
			targets = append(targets, f.target)
		}
	}
	atomicfile.Sweep(targets...)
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
