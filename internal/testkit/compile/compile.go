// Package compile builds the itemreg command, as it is now or as it was released,
// for the tests and benchmarks that compare the two.
package compile

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

const firstRelease = "a5c1cf8"

// ErrNoHistory means that the first release's source cannot be had.
var ErrNoHistory = errors.New("git, and a clone that has the commit " + firstRelease)

// Today builds the command of this checkout in dir, and returns its path.
func Today(dir string) (string, error) { return build(testenv.Root(), filepath.Join(dir, "today.exe")) }

// FirstRelease is [Today] for the first release.
func FirstRelease(dir string) (string, error) {
	archive, err := exec.Command("git", "-C", testenv.Root(), "archive", "--format=zip", firstRelease).Output()
	if err != nil {
		return "", fmt.Errorf("this needs %w (%v)", ErrNoHistory, err)
	}
	source := filepath.Join(dir, "first")
	tree, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err == nil {
		err = os.CopyFS(source, tree)
	}
	if err != nil {
		return "", err
	}
	return build(source, source+".exe")
}

func build(source, program string) (string, error) {
	// Without its path in it, a build from a new folder can use Go's cache.
	if out, err := exec.Command("go", "build", "-C", source, "-trimpath", "-o", program, "./cmd/itemreg").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	return program, nil
}
