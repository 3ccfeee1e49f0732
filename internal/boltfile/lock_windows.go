package boltfile

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// openFile waits out the moment in which another process removes or replaces
// the file. Windows then reports a sharing violation, or denies access just as
// it does for good, so that gets only a short wait.
func openFile(path string, flag int) (*os.File, error) {
	for start := time.Now(); ; time.Sleep(time.Millisecond) {
		f, err := os.OpenFile(path, flag, 0o666)
		var patience time.Duration
		if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
			patience = 2 * time.Second
		} else if errors.Is(err, windows.ERROR_ACCESS_DENIED) {
			patience = 20 * time.Millisecond
		}
		if time.Since(start) >= patience {
			return f, err
		}
	}
}

// lockedByte lies far past the file's text, because a Windows lock also keeps
// others from reading what it covers.
func lockedByte() *windows.Overlapped { return &windows.Overlapped{OffsetHigh: 1} }

func lockExclusive(f *os.File) (bool, error) {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	err := windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, lockedByte())
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) || errors.Is(err, windows.ERROR_IO_PENDING) {
		return false, nil
	}
	return err == nil, err
}

// release unlocks first, since closing alone may do so late. Windows refuses to
// remove a file that another process has open, and then that process will.
func (l *lockFile) release() {
	_ = windows.UnlockFileEx(windows.Handle(l.file.Fd()), 0, 1, 0, lockedByte())
	_ = l.file.Close()
	_ = os.Remove(l.file.Name())
}
