//go:build unix

package journal

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// tryLock locks the project's folder, which stays the same when a text editor replaces the project file.
func tryLock(project string, exclusive bool) (unlock func(), busy bool) {
	dir, err := os.Open(filepath.Dir(project))
	if err != nil {
		return func() {}, false
	}
	how := unix.LOCK_SH
	if exclusive {
		how = unix.LOCK_EX
	}
	unlock = func() { _ = dir.Close() }
	if err := unix.Flock(int(dir.Fd()), how|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) || errors.Is(err, unix.EINTR) {
		unlock()
		return nil, true
	}
	return unlock, false
}
