// Package testenv finds what some tests need from outside the repository, and says how
// thorough a run is. When a thing is missing the test is skipped, or fails if the variable CI is set.
package testenv

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

// Root returns the repository's top folder.
func Root() string { return root }

// root is found before a test can change the working folder.
var root = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "internal", "testkit")); err == nil {
			break
		}
	}
	return dir
}()

// Data returns the path of a file or folder of the public test data, which
// lies in ../shared/data.
func Data(t testing.TB, elem ...string) string {
	t.Helper()
	path := filepath.Join(append([]string{Root(), "..", "shared", "data"}, elem...)...)
	if _, err := os.Stat(path); err != nil {
		Missing(t, "the public test data "+path)
	}
	return path
}

// Tool returns the path of the first of the named programs that is installed.
func Tool(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, strings.Join(names, " or ")+" on the PATH")
	return ""
}

// Missing ends a test that cannot run without what.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("this test needs %s", what)
	}
	t.Skipf("this test needs %s", what)
}

// Full reports whether this is the full run, which the variable CI or ITEMREG_FULL asks for.
// Other runs, and those with -short, give random tests fewer rounds.
func Full() bool {
	return !testing.Short() && (os.Getenv("CI") != "" || os.Getenv("ITEMREG_FULL") != "")
}

// Slow skips a test in all but the [Full] run. The reason says what takes the time.
func Slow(t testing.TB, reason string) {
	t.Helper()
	if !Full() {
		t.Skipf("%s: set ITEMREG_FULL=1 to run it", reason)
	}
}

// Size returns full in the [Full] run, and else quick.
func Size[T any](quick, full T) T {
	if Full() {
		return full
	}
	return quick
}

// WaitTogether is for the TestMain of tests that mostly wait for a server's timers: more
// of them then run at once than there are cores. The flag -parallel still overrules it.
func WaitTogether() {
	if os.Getenv("CI") == "" { // there the race detector keeps the cores busy
		_ = flag.Set("test.parallel", strconv.Itoa(max(8, runtime.GOMAXPROCS(0)))) // the testing package has that flag
	}
}
