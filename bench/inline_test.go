package main

import (
	"os/exec"
	"regexp"
	"testing"
)

// A call costs about a third of a lookup, and these are within a few points of
// the compiler's budget, so a harmless edit can push one out.
func TestLookupsAreInlined(t *testing.T) {
	out, err := exec.Command("go", "build", "-o", t.TempDir(), "-gcflags=-m", ".").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, call := range []string{
		`itemreg\.\(\*View\[go\.shape.*\]\)\.Get`, `itemreg\.\(\*View\[go\.shape.*\]\)\.Lookup`,
		`itemreg\.\(\*Registry\)\.Get`, `pack\.\(\*View\[go\.shape.*\]\)\.Get`,
		`index\.\(\*UniqueIndex\[go\.shape.*\]\)\.Get`,
	} {
		if !regexp.MustCompile(`(?m)^(\.|\S+/itemreg/bench)/\w+\.go:.* inlining call to ` + call + `$`).Match(out) {
			t.Errorf("no call of %s is inlined", call)
		}
	}
}
