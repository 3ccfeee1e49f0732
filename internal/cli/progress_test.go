package cli

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestProgressShowsOnlyForALongJob(t *testing.T) {
	var out bytes.Buffer
	p := &progress{out: &out, from: time.Now().Add(time.Hour)}
	if p.show("Reading", 1, 0); out.Len() > 0 {
		t.Errorf("a short job showed %q", &out)
	}
	p.from = time.Time{}
	p.show("Checking", 1024, 4096)
	if text := out.String(); !strings.Contains(text, "Checking") || !strings.Contains(text, "1024/4096") {
		t.Errorf("a long job showed %q", text)
	}
	out.Reset()
	if p.clear(); out.Len() == 0 || strings.Contains(out.String(), "Checking") {
		t.Errorf("clearing wrote %q", &out)
	}
}

func TestFiftyProblemsAsTextAndAllAsJSON(t *testing.T) {
	table := "key,n:int\n"
	for i := range 60 {
		table += fmt.Sprintf("item_%d,many\n", i)
	}
	var stdout, stderr bytes.Buffer
	args := []string{"import", "-", "--json", "--db", filepath.Join(t.TempDir(), "items.db")}
	status := Main(args, strings.NewReader(table), &stdout, &stderr)
	const message = "expected a whole number"
	if text, all := strings.Count(stderr.String(), message), strings.Count(stdout.String(), message); status != 1 || text != 50 || all != 60 {
		t.Errorf("status %d, with %d problems as text and %d as JSON", status, text, all)
	}
}
