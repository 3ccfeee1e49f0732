package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func expectOnly(t *testing.T, path, content string) {
	t.Helper()
	got, err := os.ReadFile(path)
	if err != nil || string(got) != content {
		t.Fatalf("content = %q, %v; want %q", got, err, content)
	}
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
		t.Fatalf("folder holds %v", entries)
	}
}

func TestFailedWriteKeepsOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	if err := WriteBytes(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	failure := errors.New("stop")
	err := Write(path, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<20))
		return failure
	})
	if !errors.Is(err, failure) {
		t.Fatal(err)
	}
	expectOnly(t, path, "old")

	if _, err := Begin(path); err != nil {
		t.Fatal(err)
	}
	Sweep(path)
	expectOnly(t, path, "old")
}

func TestWriteKeepsLinkAndMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and Unix modes")
	}
	path, link := filepath.Join(t.TempDir(), "f"), filepath.Join(t.TempDir(), "link")
	if err := errors.Join(os.WriteFile(path, nil, 0o440), os.Symlink(path, link), WriteBytes(link, []byte("new"))); err != nil {
		t.Fatal(err)
	}
	expectOnly(t, path, "new")
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o440 {
		t.Errorf("mode = %v", info.Mode())
	}
}
