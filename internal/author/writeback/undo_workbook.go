package writeback

import (
	"archive/zip"
	"bytes"

	"github.com/zeebo/xxh3"

	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A workbook has no lines, and a part of it cannot be compressed again to the bytes that another program made. So its
// hunks count bytes and keep the old bytes of the changed parts. They fit only the very file that the change left.

func isWorkbook(data []byte) bool { return parse.IsZip(data) }

// A storedPart is the compressed bytes of one part of a zip file.
type storedPart struct {
	name       string
	start, end int
}

func partsOf(data []byte) (parts []storedPart) {
	archive, _ := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if archive == nil {
		return nil
	}
	for _, f := range archive.File {
		if start, err := f.DataOffset(); err == nil && start >= 0 && start <= int64(len(data)) && f.CompressedSize64 <= uint64(int64(len(data))-start) {
			parts = append(parts, storedPart{f.Name, int(start), int(start) + int(f.CompressedSize64)})
		}
	}
	return parts
}

// workbookHunks returns a hunk for each stretch between the parts that have stayed.
func workbookHunks(old, now []byte) (hunks []hunk) {
	before, sum := map[string]storedPart{}, uint32(xxh3.Hash(now))
	for _, p := range partsOf(old) {
		before[p.name] = p
	}
	oldDone, done := 0, 0
	for _, p := range partsOf(now) {
		if was := before[p.name]; was.start >= oldDone && p.start >= done && bytes.Equal(old[was.start:was.end], now[p.start:p.end]) {
			hunks = append(hunks, hunk{Line: done, Lines: p.start - done, Sum: sum, Old: old[oldDone:was.start]})
			oldDone, done = was.end, p.end
		}
	}
	return append(hunks, hunk{Line: done, Lines: len(now) - done, Sum: sum, Old: old[oldDone:]})
}

// workbookBefore is [goBack] for a workbook.
func workbookBefore(data []byte, hunks []hunk) (old []byte, ok bool) {
	done, sum := 0, uint32(xxh3.Hash(data))
	for _, h := range hunks {
		if h.Sum != sum || h.Line < done || h.Lines < 0 || h.Lines > len(data)-h.Line {
			return nil, false
		}
		old, done = append(append(old, data[done:h.Line]...), h.Old...), h.Line+h.Lines
	}
	return append(old, data[done:]...), true
}
