package atomicfile

import (
	"io/fs"
	"os"
)

// Rename moves a synced file over another. The host decides when that reaches the disk.
func Rename(from, to string) error { return os.Rename(from, to) }

// keepOwner does nothing: WASI has no owners.
func keepOwner(*os.File, fs.FileInfo) {}
