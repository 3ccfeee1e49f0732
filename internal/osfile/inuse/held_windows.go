package inuse

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// isHeld reports whether a process has the file open, and lets no other write to it.
func isHeld(path string) bool {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err == nil {
		_ = f.Close()
	}
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION)
}
