package record

import (
	"encoding/binary"
	"maps"
	"reflect"
	"slices"
	"unsafe"

	"github.com/itemreg/itemreg/strhash"
)

// An Entry is a record under its hash.
type Entry struct {
	Hash   strhash.Hash
	Record Record
}

// A Set is everything that a snapshot is made from. It is the way in and out
// of package itemreg for packages that keep snapshots in a form of their own.
type Set struct {
	Hasher   strhash.Hasher
	Stripped bool
	Revision uint64
	Entries  []Entry // plausible records, sorted by hash
	Blobs    map[string]string
}

// An Incoming is a [Set] that is to become a snapshot.
type Incoming struct {
	Set
	// Load, if it is set, gives the entries when they are first needed.
	Load func() []Entry
	// A stripped set takes its names from the sidecar of Path if that is given,
	// and else from Names.
	Path  string
	Names map[strhash.Hash]string
}

// Release says what to leave out of a [Set].
type Release struct {
	Strip bool // names, templates, and what each item itself says

	_ struct{} // no struct from outside the module can stand in for a Release
}

// A Source makes the types of package itemreg from an [Incoming].
type Source[Item, Registry any] struct {
	// Item wraps one entry without reading it.
	Item func(Entry) Item
	// Registry returns a new registry each time. The first call reads all entries.
	Registry func() (*Registry, error)
	// Decode decodes those of the items that have the kinds into values of type t, by the
	// rules of itemreg.Bind but with no registry.
	Decode func(t reflect.Type, kinds []string, items []Entry, layOut LayOut) error
}

// A LayOut makes room for the values of the items.
type LayOut func(items []Entry) (Place, error)

// A Place gives the addresses of some items' zero values. Threads may call it at once, for different items.
type Place func(items []Entry, values []unsafe.Pointer)

// SidecarSuffix is added to the path of a release copy to name its sidecar.
const SidecarSuffix = ".names"

// The names of the blobs that a file holds beside its records.
const (
	SchemaBlob     = "schema"
	MigrationsBlob = "migrations"
	// SymbolsBlob holds, in a stripped copy under a 32-bit algorithm, the fingerprint
	// of each name that has no record.
	SymbolsBlob = "symbols"
)

// EncodeSymbols returns the [SymbolsBlob] for fingerprints by hash: sorted pairs of
// big-endian numbers, eight bytes each.
func EncodeSymbols(fingerprints map[strhash.Hash]uint64) string {
	var out []byte
	for _, h := range slices.Sorted(maps.Keys(fingerprints)) {
		out = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(out, uint64(h)), fingerprints[h])
	}
	return string(out)
}

// DecodeSymbols is the reverse of [EncodeSymbols].
func DecodeSymbols(blob string) map[strhash.Hash]uint64 {
	fingerprints := map[strhash.Hash]uint64{}
	for b := []byte(blob); len(b) >= 16; b = b[16:] {
		fingerprints[strhash.Hash(binary.BigEndian.Uint64(b))] = binary.BigEndian.Uint64(b[8:])
	}
	return fingerprints
}

// CompactNote is the key of the note that makes commits write compact records: see
// [Parts.Compact]. The first release reads those, but would lose their fields in a
// commit, so a file that has the note keeps that release from committing.
const CompactNote = "itemreg.compact"

// OriginNote is the note that a build leaves. Its first line is a JSON object, with the "digest" that it gave and the "layers" that it was asked for.
const OriginNote = "project"
