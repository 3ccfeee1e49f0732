package parse

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/itemreg/itemreg/internal/syntax/filesort"
)

// ReadFile reads a whole file, up to [MaxSize].
func ReadFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fileProblem(path, err)
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, fileProblem(path, err)
	case info.IsDir():
		return nil, Errorf(Place{File: path}, "is a folder: name the files in it")
	case info.Size() > MaxSize:
		return nil, tooLarge(path)
	}
	return readAll(path, f, int(info.Size()))
}

// ReadAll reads a stream, up to [MaxSize].
func ReadAll(name string, r io.Reader) ([]byte, error) { return readAll(name, r, 0) }

func readAll(name string, r io.Reader, size int) ([]byte, error) {
	buf := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := buf.ReadFrom(io.LimitReader(r, MaxSize+1)); err != nil {
		return nil, fileProblem(name, err)
	}
	if buf.Len() > MaxSize {
		return nil, tooLarge(name)
	}
	return buf.Bytes(), nil
}

func tooLarge(file string) Problem {
	return Errorf(Place{File: file}, "is over the limit of 1 GiB for a source file: split it")
}

func fileProblem(path string, err error) Problem {
	if errors.Is(err, fs.ErrNotExist) {
		return Errorf(Place{File: path}, "no such file")
	}
	if pe, ok := errors.AsType[*fs.PathError](err); ok {
		err = pe.Err
	}
	return Errorf(Place{File: path}, "cannot be read: %v", err)
}

const (
	zipMagic = "PK\x03\x04"
	oleMagic = "\xD0\xCF\x11\xE0"
)

// IsZip reports whether data starts as a workbook does.
func IsZip(data []byte) bool { return bytes.HasPrefix(data, []byte(zipMagic)) }

func binaryKind(data []byte) string {
	switch sort := filesort.Of(data); {
	case IsZip(data):
		return "is a workbook or another zip file, not text"
	case bytes.HasPrefix(data, []byte(oleMagic)):
		return "is an old .xls workbook, or has a password: save it as .xlsx without one"
	case bytes.HasPrefix(data, []byte("\x1f\x8b")):
		return "is compressed with gzip: unpack it first"
	case sort == filesort.Pack || sort == filesort.Registry:
		return "is a registry or a pack, not a table: write its items to a file with 'itemreg export'"
	case sort == filesort.Patch:
		return "is a patch, not a table: write the items to a file with 'itemreg export --db PACK --patch PATCH'"
	case bytes.HasPrefix(data, []byte("version https://git-lfs")):
		return "is a Git LFS pointer, not the file itself: run git lfs pull"
	}
	return ""
}
