package atomicfile

import (
	"errors"
	"io/fs"
	"os"
)

// MovePair syncs the file from and renames it over to. Its companion, whose name
// ends in suffix, goes first; if from has none, that of to is removed.
func MovePair(from, to, suffix string) error {
	err := move(from+suffix, to+suffix)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.Remove(to + suffix)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return move(from, to)
}

func move(from, to string) error {
	if f, err := os.OpenFile(from, os.O_WRONLY, 0); err == nil { // a read-only file cannot be synced
		if err := errors.Join(f.Sync(), f.Close()); err != nil {
			return err
		}
	}
	return Rename(from, Resolve(to))
}
