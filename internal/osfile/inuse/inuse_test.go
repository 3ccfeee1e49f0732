package inuse

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/testkit/expect"
)

func TestLockFilesAreNamed(t *testing.T) {
	for _, c := range []struct{ book, beside, program string }{
		{"gear.xlsx", "", ""},
		{"gear.xlsx", "~$gear.xlsx", "Excel"},
		{"gear.xlsx", ".~lock.gear.xlsx#", "LibreOffice"},
		{"gear.xlsx", "~$ar.xlsx", ""},
		{"weapons.xlsx", "~$weapons.xlsx", "Excel"},
		{"weapons.xlsx", "~$eapons.xlsx", "Excel"},
		{"equipment.xlsm", "~$uipment.xlsm", "Excel"},
		{"道具系统表格数据.xlsx", "~$系统表格数据.xlsx", "Excel"},
		{"1_weapons.xlsx", "~$weapons.xlsx weapons.xlsx", ""},
	} {
		dir, beside := t.TempDir(), strings.Fields(c.beside)
		for _, name := range append(beside, c.book) {
			expect.OK(t, os.WriteFile(filepath.Join(dir, name), nil, 0o666))
		}
		paths := []string{filepath.Join(dir, c.book)}
		if link := filepath.Join(t.TempDir(), "link.xlsx"); os.Symlink(paths[0], link) == nil {
			paths = append(paths, link)
		}
		for _, path := range paths {
			err := Check(path)
			if (err == nil) != (c.program == "") || err != nil && (!strings.Contains(err.Error(), "in "+c.program) || !strings.Contains(err.Error(), "delete "+beside[0])) {
				t.Errorf("%s beside %q: %v", path, beside, err)
			}
		}
	}
}
