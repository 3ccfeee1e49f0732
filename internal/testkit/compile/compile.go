// Package compile builds the itemreg command, as it is now or as it was released,
// for the tests and benchmarks that compare the two.
package compile

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

const firstRelease = "a5c1cf8"

// ErrNoHistory means that the first release's source cannot be had.
var ErrNoHistory = errors.New("git, and a clone that has the commit " + firstRelease)

// Today builds the command of this checkout in dir, and returns its path.
func Today(dir string) (string, error) { return build(testenv.Root(), filepath.Join(dir, "today.exe")) }

// FirstRelease is [Today] for the first release.
func FirstRelease(dir string) (string, error) {
	source, err := FirstSource()
	if err != nil {
		return "", err
	}
	// Go's cache serves only files that it has seen at the same path, unless all is compiled
	// again with -trimpath. So they are shown to it in a folder that stays, and has no Go files.
	home := filepath.Join(testenv.Root(), "internal", "testkit")
	overlay, err := Overlay(dir, source, home)
	if err != nil {
		return "", err
	}
	return build(home, filepath.Join(dir, "first.exe"), overlay)
}

// FirstSource returns the files of the first release.
func FirstSource() (fs.FS, error) {
	archive, err := exec.Command("git", "-C", testenv.Root(), "archive", "--format=zip", "-0", firstRelease).Output()
	if err != nil {
		return nil, fmt.Errorf("this needs %w (%v)", ErrNoHistory, err)
	}
	return zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
}

// Overlay copies files into dir, and returns the flag that makes the go command find them in the folder at.
func Overlay(dir string, files fs.FS, at string) (flag string, err error) {
	copies, replace := filepath.Join(dir, "overlay"), map[string]string{}
	if err := os.CopyFS(copies, files); err != nil {
		return "", err
	}
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			replace[filepath.Join(at, name)] = filepath.Join(copies, name)
		}
		return err
	})
	text, _ := json.Marshal(map[string]any{"Replace": replace}) // only strings
	return "-overlay=" + copies + ".json", errors.Join(err, os.WriteFile(copies+".json", text, 0o600))
}

func build(source, program string, flags ...string) (string, error) {
	args := slices.Concat([]string{"build", "-C", source, "-buildvcs=false", "-ldflags=-s", "-o", program}, flags, []string{"./cmd/itemreg"})
	if out, err := exec.Command("go", args...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	return program, nil
}
