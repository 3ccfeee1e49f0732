package store

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// lockedByte lies far past the file's text, because a Windows lock also keeps
// others from reading what it covers.
func lockedByte() *windows.Overlapped { return &windows.Overlapped{OffsetHigh: 1} }

func lockExclusive(f *os.File) (bool, error) {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	err := windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, lockedByte())
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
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
