package boltfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math/bits"
	"strconv"
	"strings"
	"time"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/zeebo/xxh3"

	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/strhash"
)

// formatVersion is the newest format that this package reads. Formats 1 and 2 have one
// layout, and a file has the oldest that can say its schema and records: see [record.Format].
const formatVersion = 2

var (
	metaBucket    = []byte("itemreg")
	itemsBucket   = []byte("items")
	blobsBucket   = []byte("blobs")
	historyBucket = []byte("history")

	formatKey  = []byte("format")
	headKey    = []byte("head")
	dataKey    = []byte("data")
	infoKey    = []byte("info")
	changedKey = []byte("changed")
	undoKey    = []byte("undo")
)

// The kinds of failure that a program may want to tell apart with [errors.Is].
var (
	ErrDamaged     = errors.New("the file is damaged")
	ErrNotRegistry = errors.New("not an item registry")
	ErrTooNew      = errors.New("written by a newer itemreg")
	ErrBusy        = errors.New("the file is busy")
)

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w (%s): restore a backup, or build it again from its sources", ErrDamaged, fmt.Sprintf(format, args...))
}

// NotePrefix starts the names of the blobs that are not content: they are left
// out of the digest and of the history.
const NotePrefix = "note:"

// A Head describes the newest commit of a file.
type Head struct {
	Algorithm     strhash.Algorithm `msgpack:"algorithm"`
	CaseSensitive bool              `msgpack:"case_sensitive"`
	Stripped      bool              `msgpack:"stripped"` // a read-only release copy
	Revision      uint64            `msgpack:"revision"`
	Digest        uint64            `msgpack:"digest"` // equal for equal content
	Records       int               `msgpack:"records"`
}

// storedHead adds what only this package needs.
type storedHead struct {
	Head         `msgpack:",inline"`
	Blobs        map[string]string `msgpack:"blobs"` // checksums in hex, as text so that keys are sorted
	HistoryBytes int64             `msgpack:"history_bytes"`
}

// EmptyHead returns the head of a file that has no commit yet.
func EmptyHead(h strhash.Hasher, stripped bool) Head {
	if h.Algorithm == "" {
		h.Algorithm = strhash.XXH3
	}
	seed := xxh3.HashString(fmt.Sprintf("%s %t %t", string(h.Algorithm), h.CaseSensitive, stripped))
	return Head{Algorithm: h.Algorithm, CaseSensitive: h.CaseSensitive, Stripped: stripped, Digest: seed}
}

// Hasher returns the hasher of the file's names.
func (h Head) Hasher() strhash.Hasher {
	return strhash.Hasher{Algorithm: h.Algorithm, CaseSensitive: h.CaseSensitive}
}

// A Change replaces the record of one hash. Empty text stands for no record.
type Change struct {
	Hash     strhash.Hash
	Old, New string
}

// A BlobChange replaces one named blob. Empty text stands for no blob.
type BlobChange struct {
	Name, Old, New string
}

// A Delta is what one commit changes, or several.
type Delta struct {
	Records []Change // at most one for a hash
	Blobs   []BlobChange
}

// Apply returns the head with the digest and count that d leads to.
func (h Head) Apply(d Delta) Head {
	for _, c := range d.Records {
		if c.Old != "" {
			h.Digest -= checksum(uint64(c.Hash), xxh3.HashString(c.Old))
			h.Records--
		}
		if c.New != "" {
			h.Digest += checksum(uint64(c.Hash), xxh3.HashString(c.New))
			h.Records++
		}
	}
	for _, c := range d.Blobs {
		if !strings.HasPrefix(c.Name, NotePrefix) {
			h.Digest += blobSum(c.Name, c.New) - blobSum(c.Name, c.Old)
		}
	}
	return h
}

// A Revision describes one commit in a file's history.
type Revision struct {
	Number   uint64    `msgpack:"number"`
	Time     time.Time `msgpack:"-"`
	Author   string    `msgpack:"author"`
	Message  string    `msgpack:"message"`
	Added    int       `msgpack:"added"` // counts of records
	Changed  int       `msgpack:"changed"`
	Removed  int       `msgpack:"removed"`
	Undoable bool      `msgpack:"undoable"` // the earlier records were small enough to keep
}

type storedRevision struct {
	Revision   `msgpack:",inline"`
	UnixMilli  int64  `msgpack:"unix_milli"`
	BaseDigest uint64 `msgpack:"base_digest"`
	Bytes      int64  `msgpack:"bytes"`
	// Extended takes the place of Undoable where the undo data gives a blob as a
	// length, so that the first release does not try to read it.
	Extended bool `msgpack:"extended,omitempty"`
}

const checksumSize = 8

// checksum binds the hash of a value to its key. The mix is not linear, so
// that the digest changes when two keys trade values.
func checksum(key, valueHash uint64) uint64 {
	x := valueHash ^ key*0x9e3779b97f4a7c15
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	return x ^ x>>29
}

func blobSum(name, data string) uint64 {
	if data == "" {
		return 0
	}
	return checksum(xxh3.HashString(name), xxh3.HashString(data))
}

func number(n uint64) []byte { return binary.BigEndian.AppendUint64(nil, n) }

// itemOrder gives the number in a record's key from its hash, and the reverse.
func itemOrder(n uint64) uint64 { return bits.RotateLeft64(n, 32) }

func itemKey(h strhash.Hash) []byte { return number(itemOrder(uint64(h))) }

// seal puts the checksum before data.
func seal(key uint64, data string) []byte {
	return appendSealed(make([]byte, 0, checksumSize+len(data)), key, data)
}

func appendSealed(b []byte, key uint64, data string) []byte {
	return append(binary.BigEndian.AppendUint64(b, checksum(key, xxh3.HashString(data))), data...)
}

// unseal checks a stored value and returns its data and checksum.
func unseal(key uint64, stored []byte) (data []byte, sum uint64, ok bool) {
	if len(stored) < checksumSize {
		return nil, 0, false
	}
	data, sum = stored[checksumSize:], binary.BigEndian.Uint64(stored)
	return data, sum, sum == checksum(key, xxh3.Hash(data))
}

// sealStruct refuses what unsealStruct would take for damage.
func sealStruct(key uint64, v any) ([]byte, error) {
	var b strings.Builder
	err := msgpack.NewEncoder(&b).SetSortMapKeys(true).Encode(v)
	if err == nil {
		_, err = value.Decode(b.String(), nil)
	}
	return seal(key, b.String()), err
}

// unsealStruct checks lengths and depth first, because the library does not.
func unsealStruct(key uint64, stored []byte, v any) bool {
	data, _, ok := unseal(key, stored)
	if ok {
		_, err := value.Decode(string(data), nil)
		ok = err == nil
	}
	return ok && msgpack.Unmarshal(data, v) == nil
}

// withBlobs returns the head's list of blobs after changes.
func (h storedHead) withBlobs(changes []BlobChange) map[string]string {
	blobs := map[string]string{}
	maps.Copy(blobs, h.Blobs)
	for _, c := range changes {
		if blobs[c.Name] = sumText(blobSum(c.Name, c.New)); c.New == "" {
			delete(blobs, c.Name)
		}
	}
	return blobs
}

func sumText(sum uint64) string { return strconv.FormatUint(sum, 16) }

// BlobChanges lists what turns one set of blobs into another.
func BlobChanges(from, to map[string]string) (changes []BlobChange) {
	for _, name := range value.SortedKeys(from, to) {
		if from[name] != to[name] {
			changes = append(changes, BlobChange{Name: name, Old: from[name], New: to[name]})
		}
	}
	return changes
}
