package boltfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// What follows the file's name in the names of its lock files.
const (
	writerLockSuffix  = ".lock"
	writerQueueSuffix = ".lock-queue"
	fileQueueSuffix   = ".open-queue"
)

// A lockFile is a locked file that its holder removes. The system drops the
// lock when a process dies, so a file left behind blocks nobody.
type lockFile struct{ file *os.File }

// tryLock returns nil if someone else holds the lock.
func tryLock(path string) (*lockFile, error) {
	for range openTries {
		f, err := openLockFile(path)
		if err != nil {
			return nil, err
		}
		if locked, err := lockExclusive(f); !locked {
			return nil, errors.Join(err, f.Close())
		}
		// The last holder may have removed the file since it was opened here.
		held, err1 := f.Stat()
		named, err2 := os.Stat(path)
		if err1 == nil && err2 == nil && os.SameFile(held, named) {
			return &lockFile{f}, nil
		}
		if err := errors.Join(err1, f.Close()); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// openTries bounds the attempts at a lock file that keeps vanishing.
const openTries = 10

func openLockFile(path string) (f *os.File, err error) {
	for range openTries {
		if f, err = openFile(path, os.O_RDWR|os.O_CREATE); !errors.Is(err, fs.ErrPermission) {
			break
		}
		// Another user's lock file can still be locked. If it is gone, either
		// they have just removed it or the folder is not writable.
		if theirs, err := os.Open(path); err == nil {
			return theirs, nil
		}
	}
	return f, err
}

// sign tells those who wait who holds the lock.
func (l *lockFile) sign() {
	host, _ := os.Hostname()
	program := ""
	if len(os.Args) > 0 {
		program = filepath.Base(os.Args[0])
	}
	_, _ = l.file.WriteAt(fmt.Appendf(nil, "process %d (%s) on %s\n", os.Getpid(), program, host), 0)
}

// holder describes the process that holds the writer's lock of a file.
func holder(path, otherwise string) string {
	text, _ := os.ReadFile(path + writerLockSuffix)
	if line, _, ok := strings.Cut(string(text), "\n"); ok {
		return line
	}
	return otherwise
}

// inTurn calls try until it succeeds, and reports false if the time ran out.
// A caller that has to wait holds the queue file, which later callers must get
// first, so neither a stream of readers nor a busy writer starves it.
func inTurn(queuePath string, timeout time.Duration, try func() (bool, error)) (bool, error) {
	if _, err := os.Lstat(queuePath); err != nil {
		if done, err := try(); done || err != nil {
			return done, err
		}
	}
	deadline := time.Now().Add(timeout)
	var queue *lockFile
	// Where no queue file can be made, waiting still works, if less fairly.
	_, _ = poll(deadline, func() (done bool, err error) {
		queue, err = tryLock(queuePath)
		return queue != nil, err
	})
	if queue != nil {
		defer queue.release()
	}
	return poll(deadline, try)
}

// poll asks at one rate however long it has waited: backing off would favour
// newcomers. Most holders are done within a millisecond.
func poll(deadline time.Time, try func() (bool, error)) (bool, error) {
	for {
		if done, err := try(); done || err != nil || time.Now().After(deadline) {
			return done, err
		}
		time.Sleep(500 * time.Microsecond)
	}
}
