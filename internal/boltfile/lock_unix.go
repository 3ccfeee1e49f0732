//go:build unix

package boltfile

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func openFile(path string, flag int) (*os.File, error) { return os.OpenFile(path, flag, 0o666) }

// lockExclusive uses flock, which belongs to the open file and not to the
// process, so two registries in one process also keep each other out.
func lockExclusive(f *os.File) (bool, error) {
	err := unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) || errors.Is(err, unix.EINTR) {
		return false, nil
	}
	return err == nil, err
}

// release removes the file while it is still locked, so that nobody can lock
// it under its name in between.
func (l *lockFile) release() {
	_ = os.Remove(l.file.Name())
	_ = l.file.Close()
}
