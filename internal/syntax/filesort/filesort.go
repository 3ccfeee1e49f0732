// Package filesort tells itemreg's own files by how they start, so that none is
// read as a table, or replaced by a file of another sort.
package filesort

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/itemreg/itemreg/internal/syntax/charset"
	"github.com/itemreg/itemreg/internal/syntax/namelist"
)

// A Sort is what a file holds, as messages name it.
type Sort string

// The sorts.
const (
	None     Sort = "" // no file, or one with nothing to lose
	Registry Sort = "registry"
	Pack     Sort = "pack"
	Patch    Sort = "patch"
	Sidecar  Sort = "sidecar"
	Foreign  Sort = "foreign file"
)

// headSize is enough for the start of a sidecar in UTF-32.
const headSize = 128

// Of returns the sort of a file that starts with data.
func Of(data []byte) Sort {
	head := data[:min(len(data), headSize)]
	isBinary := bytes.IndexByte(head, 0) >= 0
	switch {
	case len(head) == 0:
		return None
	case isBinary && bytes.HasPrefix(head, []byte("IRPK")):
		return Pack
	case isBinary && bytes.HasPrefix(head, []byte("IRPT")):
		return Patch
	case len(head) > 20 && (string(head[16:20]) == "\xED\xDA\x0C\xED" || string(head[16:20]) == "\xED\x0C\xDA\xED"): // bbolt's, in either byte order
		return Registry
	}
	in := bufio.NewReader(bytes.NewReader(head))
	if stored, err := charset.OfStream(in); err == nil {
		head, _ = io.ReadAll(stored.Reader(in)) // a cut character at the end is no matter
	}
	if bytes.HasPrefix(bytes.TrimPrefix(head, []byte("\uFEFF")), []byte(namelist.HeaderPrefix)) {
		return Sidecar
	}
	return Foreign
}

// at returns the sort of the file at path. It opens only a regular file, since a pipe would block.
func at(path string) Sort {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return None
	}
	f, err := os.Open(path)
	if err != nil {
		return Foreign
	}
	defer func() { _ = f.Close() }()
	head, _ := io.ReadAll(io.LimitReader(f, headSize))
	return Of(head)
}

// CheckNotOwn refuses path as the place for a user's file, such as an export, if one of itemreg's is there.
func CheckNotOwn(path string) error {
	if sort := at(path); sort != None && sort != Foreign {
		return fmt.Errorf("%s: %w, and is a %s: choose another name or remove it", path, fs.ErrExist, sort)
	}
	return nil
}

// CheckSidecar refuses names as the place for the sidecar of the file at owner, if something else is there.
// Text beside an owner that exists is taken for its sidecar, however damaged.
func CheckSidecar(owner, names string) error {
	if sort := at(names); sort != None && sort != Sidecar && (sort != Foreign || at(owner) == None) {
		return fmt.Errorf("%s: %w, where the sidecar would go, and is a %s: choose another name or remove it", names, fs.ErrExist, sort)
	}
	return nil
}
