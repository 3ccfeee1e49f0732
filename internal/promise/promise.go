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
	recorded := Read(t, record)
	for _, line := range recorded {
		if !slices.Contains(offered, line) {
			t.Errorf("this was released, and is gone or changed: %s", line)
		}
	}
	added := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(offered))), func(line string) bool { return slices.Contains(recorded, line) })
	if len(added) == 0 {
		return
	}
	if os.Getenv("ITEMREG_RECORD") != "1" {
		t.Fatalf("these are public and not recorded. Hide them, or promise them for good with\n\tITEMREG_RECORD=1 go test ./internal/promise ./internal/cli -run %s\n%s", t.Name(), strings.Join(added, "\n"))
	}
	all := slices.Compact(slices.Sorted(slices.Values(append(recorded, added...))))
	if err := os.WriteFile(record, []byte(strings.Join(all, "\n")+"\n"), 0o666); err != nil {
		t.Fatal(err)
	}
}

// Read returns the lines of a record.
func Read(t *testing.T, record string) []string {
	t.Helper()
	text, err := os.ReadFile(record)
	if err != nil {
		t.Fatal(err)
	}
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
}
