package filesort

import (
	"strings"
	"testing"
)

func TestSortsAreToldByTheirStart(t *testing.T) {
	const names = "# itemreg names: xxh3\n"
	page := strings.Repeat("\x00", 16)
	for data, want := range map[string]Sort{
		"":                            None,
		"IRPK\x01L\xfe\x00":           Pack,
		"IRPT\x01L\xfe\x00":           Patch,
		"IRPK,price\n":                Foreign,
		page + "\xED\xDA\x0C\xED\x02": Registry,
		page + "\xED\x0C\xDA\xED\x00": Registry,
		names:                         Sidecar,
		"\uFEFF" + names:              Sidecar,
		"\xff\xfe" + strings.Join(strings.Split(names, ""), "\x00") + "\x00": Sidecar,
		"# names of my own\n": Foreign,
	} {
		if got := Of([]byte(data)); got != want {
			t.Errorf("%q is a %q, want %q", data, got, want)
		}
	}
}
