package boltfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"time"

	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
)

// DefaultTimeout outlasts the commit of a million items on a slow disk.
const DefaultTimeout = 30 * time.Second

// A File names a registry file. It holds nothing open, and is safe for
// concurrent use.
type File struct {
	Path string
	// Timeout bounds each wait for another process. Zero means 30 seconds.
	Timeout time.Duration
}

func (f File) timeout() time.Duration {
	if f.Timeout == 0 {
		return DefaultTimeout
	}
	return f.Timeout
}

// named puts the file's name before an error that lacks it.
func (f File) named(err error) error {
	if pathErr := (*fs.PathError)(nil); err == nil || errors.As(err, &pathErr) {
		return err
	}
	return fmt.Errorf("%s: %w", f.Path, err)
}

func (f File) busy(who string) error {
	return fmt.Errorf("%w: waited %v for %s; try again when it is done", ErrBusy, f.timeout(), who)
}

// Stamp looks at the file without locking it. A file that is missing gives the
// zero Stamp.
func (f File) Stamp() Stamp {
	file, err := openRegular(f.Path, os.O_RDONLY)
	if err != nil {
		return Stamp{}
	}
	defer func() { _ = file.Close() }()
	stamp, _ := stampOf(file) // damage is a state like any other
	return stamp
}

// openRegular never creates a file, and never blocks on a pipe.
func openRegular(path string, flag int) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%w: it is a folder or a device", ErrNotRegistry)
	}
	return openFile(path, flag&^os.O_CREATE)
}

// A handle is the bbolt file, open and locked.
type handle struct {
	db    boltDB
	file  *os.File
	stamp Stamp
}

// use calls fn while the bbolt file is open. Whatever bbolt does with a damaged
// file in between, the result is an error.
func (f File) use(readOnly bool, fn func(*handle) error) (err error) {
	h := new(handle)
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if fault := recover(); fault != nil {
			err = damaged("%v", fault)
		}
		if h.db != nil {
			err = errors.Join(err, h.db.Close())
		} else if h.file != nil {
			_ = h.file.Close()
		}
	}()
	path := atomicfile.Resolve(f.Path)
	opened, err := inTurn(path+fileQueueSuffix, f.timeout(), func() (bool, error) { return h.tryOpen(path, readOnly) })
	if err != nil {
		return err
	}
	if !opened {
		other := "another program that has it open"
		if readOnly {
			other = holder(path, other)
		}
		return f.busy(other)
	}
	if h.stamp, err = stampOf(h.file); err != nil {
		return err
	}
	return fn(h)
}

func (h *handle) tryOpen(path string, readOnly bool) (done bool, err error) {
	var before error
	open := func(path string, flag int, _ os.FileMode) (file *os.File, err error) {
		if file, err = openRegular(path, flag); err != nil {
			return nil, err
		}
		// Without the lock a commit may be under way, so only what no commit
		// causes counts yet. It must count, or bbolt would fill an empty file.
		if _, before = stampOf(file); errors.Is(before, ErrNotRegistry) {
			return nil, errors.Join(before, file.Close())
		}
		h.file = file
		return file, nil
	}
	h.db, err = tryOpenBolt(path, readOnly, open)
	if err != nil && before != nil {
		return false, before
	}
	return h.db != nil, err
}
