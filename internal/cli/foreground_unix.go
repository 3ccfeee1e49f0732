//go:build unix

package cli

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// inForeground reports whether in is a terminal that this process may read. A
// job that was started with & would be stopped if it tried.
func inForeground(in io.Reader) bool {
	f, ok := in.(*os.File)
	if !ok {
		return false
	}
	owner, err := unix.IoctlGetInt(int(f.Fd()), unix.TIOCGPGRP)
	self, _ := unix.Getpgid(0)
	return err == nil && owner == self
}
