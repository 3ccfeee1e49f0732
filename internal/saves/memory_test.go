package saves

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// A run passes over a save three times. Each pass may allocate three times its size, garbage included.
func TestALargeSaveIsNotHeldAsATree(t *testing.T) {
	const count = 200_000
	numbers := `{"v":0,"i":"axe","map":[` + strings.Repeat("1,", count) + "1]}"
	for file, text := range map[string]string{
		"a.json":    numbers,
		"wide.json": wide(binary.LittleEndian, numbers),
		"a.jsonl":   numbers,
		"a.msgpack": "\x83\xa1v\x00\xa1i\xa3axe\xa3map" + writeHead(0xdd, 4, 2*count) + strings.Repeat("\x01", 2*count),
	} {
		path := filepath.Join(t.TempDir(), file)
		must(0, os.WriteFile(path, []byte(text), 0o600))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		report := must(Run(today, []string{path}, Options{Paths: paths("**.i"), VersionPath: "v"}))
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; report.ChangedFiles != 1 || used > 3*3*uint64(len(text)) {
			t.Errorf("%s of %d bytes took %d, with problems %v", file, len(text), used, report.Problems)
		}
	}
}
