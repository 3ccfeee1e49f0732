// Package promise lets tests hold the project to what it has released. A record
// is a text file with one line for each thing that users may rely on.
package promise

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// Hold fails if a line of the record is not among those offered now, or if
// something is offered that is not recorded. With ITEMREG_RECORD=1 it adds the
// new lines to the record instead. It never removes one.
func Hold(t *testing.T, record string, offered []string) {
	t.Helper()
	text, err := os.ReadFile(record)
	if err != nil {
		t.Fatal(err)
	}
	recorded := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range recorded {
		if !slices.Contains(offered, line) {
			t.Errorf("this was released, and is gone or changed: %s", line)
		}
	}
	added := slices.DeleteFunc(slices.Clone(offered), func(line string) bool { return slices.Contains(recorded, line) })
	if len(added) == 0 {
		return
	}
	if os.Getenv("ITEMREG_RECORD") != "1" {
		t.Fatalf("these are new; to promise them for good, run this test with ITEMREG_RECORD=1:\n%s", strings.Join(added, "\n"))
	}
	all := slices.Compact(slices.Sorted(slices.Values(append(recorded, added...))))
	if err := os.WriteFile(record, []byte(strings.Join(all, "\n")+"\n"), 0o666); err != nil {
		t.Fatal(err)
	}
}
