package record

import (
	"encoding/binary"
	"slices"

	"github.com/itemreg/itemreg/strhash"
)

// KeylessNote is the key of the note that lists the records which have no key and
// are named after their content. It holds their hashes, sorted, as big-endian numbers
// of eight bytes. Release copies keep only this note and [TargetNote].
const KeylessNote = "itemreg.keyless"

// EncodeKeyless returns the [KeylessNote] for those of the hashes that exist.
func EncodeKeyless(hashes []strhash.Hash, exists func(strhash.Hash) bool) string {
	var note []byte
	for _, h := range slices.Compact(slices.Sorted(slices.Values(hashes))) {
		if exists(h) {
			note = binary.BigEndian.AppendUint64(note, uint64(h))
		}
	}
	return string(note)
}

// DecodeKeyless is the reverse of [EncodeKeyless].
func DecodeKeyless(note string) (hashes []strhash.Hash) {
	for b := []byte(note); len(b) >= 8; b = b[8:] {
		hashes = append(hashes, strhash.Hash(binary.BigEndian.Uint64(b)))
	}
	return hashes
}
