// Package atomicfile replaces files whole or not at all: it writes beside the
// target, syncs, and renames.
package atomicfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// A Draft is a file that takes the place of another on [Draft.Commit].
type Draft struct {
	// Path names the draft. It exists, empty, when [Begin] returns.
	Path   string
	target string
	done   bool
}

// Begin starts a replacement for path, which need not exist. If path is a
// symbolic link, the file behind it is replaced. Defer [Draft.Discard].
func Begin(path string) (*Draft, error) {
	target := Resolve(path)
	if info, err := os.Stat(target); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("cannot write %s: it is not a regular file", path)
	}
	dir, base := filepath.Split(target)
	d := &Draft{Path: fmt.Sprintf("%s.%s.%08x.tmp", dir, Stem(base), rand.Uint32()), target: target}
	f, err := os.OpenFile(d.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrNotExist) && dir != "" {
		return nil, fmt.Errorf("cannot write in the folder %s: %w; make it first", filepath.Clean(dir), errors.Unwrap(err))
	} else if err != nil {
		return nil, cannotWrite(path, err)
	}
	if info, err := os.Stat(target); err == nil {
		// The owner keeps write access until Commit, to fill the draft.
		_ = f.Chmod(info.Mode().Perm() | 0o200) // some file systems have no modes
		keepOwner(f, info)
	}
	return d, f.Close()
}

// Commit syncs the draft and renames it over its target.
func (d *Draft) Commit() error {
	f, err := os.OpenFile(d.Path, os.O_WRONLY, 0)
	if err != nil {
		return cannotWrite(d.target, err)
	}
	if info, err := os.Stat(d.target); err == nil {
		_ = f.Chmod(info.Mode().Perm())
	}
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return cannotWrite(d.target, err)
	}
	if err := Rename(d.Path, d.target); err != nil {
		return cannotWrite(d.target, err)
	}
	d.done = true
	return nil
}

// Discard removes the draft unless it was committed.
func (d *Draft) Discard() {
	if !d.done {
		_ = os.Remove(d.Path)
	}
}

// Fill writes the draft's content through a buffer.
func (d *Draft) Fill(write func(io.Writer) error) error {
	f, err := os.OpenFile(d.Path, os.O_WRONLY|os.O_TRUNC, 0)
	if err != nil {
		return cannotWrite(d.target, err)
	}
	w := bufio.NewWriterSize(f, 64<<10)
	if err = write(w); err == nil {
		err = w.Flush()
	}
	if closeErr := f.Close(); err == nil {
		err = closeErr
	}
	return d.Explain(err)
}

// Explain makes an error from writing the draft name its target instead. Other
// errors stay as they are.
func (d *Draft) Explain(err error) error {
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) && pathErr.Path == d.Path {
		return cannotWrite(d.target, err)
	}
	return err
}

// Write replaces path with what write produces. If anything fails, path is as
// it was.
func Write(path string, write func(io.Writer) error) error {
	d, err := Begin(path)
	if err != nil {
		return err
	}
	defer d.Discard()
	if err := d.Fill(write); err != nil {
		return err
	}
	return d.Commit()
}

// WriteBytes replaces path with data.
func WriteBytes(path string, data []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Sweep removes the drafts of some paths that killed processes left, and lists each folder
// once. Call it only while holding a lock that keeps other writers of those paths away.
func Sweep(paths ...string) {
	stemsIn := map[string]map[string]bool{}
	for _, path := range paths {
		dir, base := filepath.Split(Resolve(path))
		if stemsIn[dir] == nil {
			stemsIn[dir] = map[string]bool{}
		}
		stemsIn[dir][Stem(base)] = true
	}
	for dir, stems := range stemsIn {
		entries, _ := os.ReadDir(filepath.Clean(dir))
		for _, e := range entries {
			if stem, ok := DraftOf(e.Name()); ok && stems[stem] {
				_ = os.Remove(dir + e.Name())
			}
		}
	}
}

// Resolve follows symbolic links in path, if it exists.
func Resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// cannotWrite names the user's file in place of the draft.
func cannotWrite(path string, err error) error {
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// Holds reports whether a file has exactly these bytes. A size and a time would miss some edits.
func Holds(path string, data []byte) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() != int64(len(data)) {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	for buf := make([]byte, min(len(data), 64<<10)); len(data) > 0; {
		n, _ := file.Read(buf)
		if n == 0 || !bytes.HasPrefix(data, buf[:n]) {
			return false
		}
		data = data[n:]
	}
	return true
}
