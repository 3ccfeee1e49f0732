// Package office has LibreOffice open workbooks, for tests that ask what a spreadsheet program makes of them.
package office

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

// Need skips the test without LibreOffice, and in all but the full run, before it has done any work.
func Need(t testing.TB) (program string) {
	t.Helper()
	testenv.Slow(t, "it starts LibreOffice")
	return testenv.Tool(t, "soffice", "libreoffice")
}

// Open opens each workbook and saves it as XLSX again, with the results that LibreOffice
// shows: the saved ones, where a formula has one. Starting takes seconds, so pass many at once.
func Open(t testing.TB, workbooks ...[]byte) [][]byte {
	t.Helper()
	return convert(t, never, workbooks)
}

// Recalculate is like [Open], but every formula is calculated anew.
func Recalculate(t testing.TB, workbooks ...[]byte) [][]byte {
	t.Helper()
	return convert(t, always, workbooks)
}

// The values of the setting "Recalculation on File Load".
const (
	always = 0
	never  = 1 // the usual one
)

const settings = `<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load"><prop oor:name="OOXMLRecalcMode" oor:op="fuse"><value>%d</value></prop></item>
<item oor:path="/org.openoffice.Office.Calc/Content/Update"><prop oor:name="Link" oor:op="fuse"><value>1</value></prop></item>
<item oor:path="/org.openoffice.Setup/L10N"><prop oor:name="ooSetupSystemLocale" oor:op="fuse"><value>en-US</value></prop></item>
</oor:items>`

func convert(t testing.TB, recalculate int, workbooks [][]byte) [][]byte {
	t.Helper()
	if len(workbooks) == 0 {
		return nil // without a file it would wait for ever
	}
	program, dir := Need(t), t.TempDir()
	// With a profile of its own it does not hand the work to a LibreOffice that is running. It never follows links to other files.
	profile, out := filepath.Join(dir, "profile"), filepath.Join(dir, "out")
	expect.OK(t, os.MkdirAll(filepath.Join(profile, "user"), 0o700))
	expect.OK(t, os.WriteFile(filepath.Join(profile, "user", "registrymodifications.xcu"), fmt.Appendf(nil, settings, recalculate), 0o600))
	address := url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join("/", profile))}
	args := []string{"-env:UserInstallation=" + address.String(), "--headless", "--norestore", "--convert-to", "xlsx", "--outdir", out}
	name := func(dir string, i int) string { return filepath.Join(dir, fmt.Sprintf("%d.xlsx", i)) }
	for i, data := range workbooks {
		expect.OK(t, os.WriteFile(name(dir, i), data, 0o600))
		args = append(args, name(dir, i))
	}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.WaitDelay = time.Second
	said, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("LibreOffice: %v\n%s", err, said)
	}
	saved := make([][]byte, len(workbooks))
	for i := range saved {
		if saved[i], err = os.ReadFile(name(out, i)); err != nil {
			t.Fatalf("LibreOffice cannot open workbook %d of %d:\n%s", i+1, len(saved), said)
		}
	}
	return saved
}
