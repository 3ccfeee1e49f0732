package journal

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// tryLock locks a byte far past the project file's text, since Windows cannot lock a folder.
func tryLock(project string, exclusive bool) (unlock func(), busy bool) {
	f, err := os.Open(project)
	if err != nil {
		return func() {}, false
	}
	handle, past, how := windows.Handle(f.Fd()), &windows.Overlapped{OffsetHigh: 1}, uint32(windows.LOCKFILE_FAIL_IMMEDIATELY)
	if exclusive {
		how |= windows.LOCKFILE_EXCLUSIVE_LOCK
	}
	if errors.Is(windows.LockFileEx(handle, how, 0, 1, 0, past), windows.ERROR_LOCK_VIOLATION) {
		_ = f.Close()
		return nil, true
	}
	return func() {
		_ = windows.UnlockFileEx(handle, 0, 1, 0, past)
		_ = f.Close()
	}, false
}
