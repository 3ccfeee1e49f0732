package boltfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/strhash"
)

// The bounds of a file's history. The oldest commits go first.
const (
	maxRevisions    = 1000
	maxHistoryBytes = 64 << 20
	maxUndoBytes    = maxHistoryBytes / 2 // of one commit
)

// The record of migrations is one blob, which each migration extends. Keeping it
// whole each time would make the history grow with the square of their number, so a
// commit may keep only its earlier length. The first release cannot undo such a commit, so
// this is done only where both the blob and the history are larger than these.
const (
	smallBlobBytes    = 4 << 10
	roomyHistoryBytes = 1 << 20
)

// ErrNoHistory means that the history no longer reaches back far enough.
var ErrNoHistory = errors.New("the history does not reach back that far")

// appendHistory records a commit on top of base, and returns the history's new size.
func appendHistory(b boltBucket, base storedHead, rev Revision, d Delta) (int64, error) {
	changed := make([]byte, 0, 8*len(d.Records))
	for _, c := range d.Records {
		changed = binary.BigEndian.AppendUint64(changed, uint64(c.Hash))
		switch {
		case c.Old == "":
			rev.Added++
		case c.New == "":
			rev.Removed++
		default:
			rev.Changed++
		}
	}
	undo, extended := encodeUndo(d, base.HistoryBytes > roomyHistoryBytes)
	rev.Undoable = undo != "" && !extended
	rev.Author, rev.Message = asText(rev.Author), asText(rev.Message)
	stored := storedRevision{rev, rev.Time.UnixMilli(), base.Digest, int64(len(changed) + len(undo)), extended}
	info, err := sealStruct(rev.Number, stored)
	if err != nil {
		return 0, err
	}
	fillPages(b)                                         // it only grows at its end
	if err := b.Delete(number(rev.Number)); err != nil { // what keeps the first release out, if it is there
		return 0, err
	}
	entry, err := b.CreateBucket(number(rev.Number))
	if err != nil {
		return 0, err
	}
	err = errors.Join(entry.Put(infoKey, info), entry.Put(changedKey, seal(rev.Number, string(changed))), entry.Put(undoKey, seal(rev.Number, undo)))
	if err != nil {
		return 0, err
	}
	return trimHistory(b, rev.Number, base.HistoryBytes+stored.Bytes)
}

// asText shows the bytes that are not UTF-8, which names of users and files can
// have, as escapes.
func asText(s string) string {
	var text []byte
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && size == 1 {
			text = fmt.Appendf(text, `\x%02x`, s[0])
		} else {
			text = append(text, s[:size]...)
		}
		s = s[size:]
	}
	return string(text)
}

func trimHistory(b boltBucket, newest uint64, size int64) (int64, error) {
	for {
		key, _ := b.Cursor().First()
		if len(key) != 8 {
			return 0, damaged("a key of its history is malformed")
		}
		oldest := binary.BigEndian.Uint64(key)
		if oldest >= newest || newest-oldest < maxRevisions && size <= maxHistoryBytes {
			return size, nil
		}
		if rev, err := readRevision(b, oldest); err == nil {
			size -= rev.Bytes
		}
		if err := b.DeleteBucket(number(oldest)); err != nil {
			return 0, err
		}
	}
}

// encodeUndo returns the earlier records as a msgpack array, then the earlier
// blobs as a map, or "" if that is too much. If shorten is set, a blob that the commit
// extended is given as its earlier length, and extended says that there is one.
func encodeUndo(d Delta, shorten bool) (undo string, extended bool) {
	var buf bytes.Buffer
	e := msgpack.NewEncoder(&buf) // writes to memory cannot fail
	put := func(data string) {
		_ = e.EncodeBytesLen(len(data))
		buf.WriteString(data)
	}
	_ = e.EncodeArrayLen(len(d.Records))
	for _, c := range d.Records {
		if put(c.Old); buf.Len() > maxUndoBytes {
			return "", false
		}
	}
	content := slices.DeleteFunc(slices.Clone(d.Blobs), func(c BlobChange) bool { return strings.HasPrefix(c.Name, NotePrefix) })
	_ = e.EncodeMapLen(len(content))
	for _, c := range content {
		_ = e.EncodeString(c.Name)
		if n := len(c.Old); shorten && n > smallBlobBytes && len(c.New) > n && c.New[:n-1] == c.Old[:n-1] && c.New[len(c.New)-1] == c.Old[n-1] {
			_, extended = e.EncodeUint(uint64(n)), true
		} else {
			put(c.Old)
		}
	}
	return buf.String(), extended
}

// cutTo shortens a blob to n bytes and keeps its last one, which closes a JSON list.
func cutTo(blob string, n int) string { return blob[:n-1] + blob[len(blob)-1:] }

func badHistory(rev uint64) error {
	return damaged("the history of revision %d fails its checksum", rev)
}

func readRevision(b boltBucket, n uint64) (rev storedRevision, err error) {
	if b.Bucket(number(n)) == nil {
		return rev, fmt.Errorf("revision %d: %w", n, ErrNoHistory)
	}
	if !unsealStruct(n, nested(b, number(n), infoKey), &rev) {
		return rev, badHistory(n)
	}
	rev.Time, rev.Undoable = time.UnixMilli(rev.UnixMilli), rev.Undoable || rev.Extended
	return rev, nil
}

// History returns the commits that the file remembers, newest first.
func (r *Reader) History() ([]Revision, error) {
	var list []Revision
	for n := r.head.Revision; n > 0; n-- {
		rev, err := readRevision(r.tx.Bucket(historyBucket), n)
		if errors.Is(err, ErrNoHistory) {
			break
		} else if err != nil {
			return nil, err
		}
		list = append(list, rev.Revision)
	}
	return list, nil
}

func (r *Reader) changed(rev uint64) ([]strhash.Hash, error) {
	data, _, ok := unseal(rev, nested(r.tx.Bucket(historyBucket), number(rev), changedKey))
	if !ok {
		return nil, badHistory(rev)
	}
	hashes := make([]strhash.Hash, len(data)/8)
	for i := range hashes {
		hashes[i] = strhash.Hash(binary.BigEndian.Uint64(data[8*i:]))
	}
	return hashes, nil
}

// Since returns the newest state of each record that changed after base, with
// Old left empty. It fails with [ErrNoHistory] unless base is in this file's
// own history, and also when reading everything would be as quick.
func (r *Reader) Since(base Head) ([]Change, error) {
	if base == r.head.Head {
		return nil, nil
	}
	if base.Revision >= r.head.Revision {
		return nil, ErrNoHistory
	}
	var hashes []strhash.Hash
	for n := base.Revision + 1; n <= r.head.Revision; n++ {
		rev, err := readRevision(r.tx.Bucket(historyBucket), n)
		if err != nil {
			return nil, err
		}
		tooMany := len(hashes)+rev.Added+rev.Changed+rev.Removed > max(1000, r.head.Records/2)
		if n == base.Revision+1 && rev.BaseDigest != base.Digest || tooMany {
			return nil, ErrNoHistory
		}
		more, err := r.changed(n)
		if err != nil {
			return nil, err
		}
		hashes = append(hashes, more...)
	}
	slices.Sort(hashes)
	hashes = slices.Compact(hashes)
	if err := r.checkPaths(hashes); err != nil {
		return nil, err
	}
	var changes []Change
	items := r.tx.Bucket(itemsBucket)
	for _, h := range hashes {
		stored := items.Get(itemKey(h))
		data, _, ok := unseal(uint64(h), stored)
		if stored != nil && !ok {
			return nil, badRecord(h)
		}
		changes = append(changes, Change{Hash: h, New: string(data)})
	}
	return changes, nil
}

// Rewind returns the changes that take the commit from, whose blobs are fromBlobs, back to an
// earlier revision, and the digest that they must lead to. Each Old is left empty. It fails
// with [ErrNoHistory] unless both are in this file's own history.
func (r *Reader) Rewind(from Head, fromBlobs map[string]string, to uint64) (d Delta, digest uint64, err error) {
	history := r.tx.Bucket(historyBucket)
	if from != r.head.Head {
		if next, err := readRevision(history, from.Revision+1); err != nil {
			return d, 0, err
		} else if next.BaseDigest != from.Digest {
			return d, 0, fmt.Errorf("the file was replaced: %w", ErrNoHistory)
		}
	}
	if to >= from.Revision {
		return d, from.Digest, nil
	}
	oldest, err := readRevision(history, to+1)
	if err != nil {
		return d, 0, err
	}
	records, blobs := map[strhash.Hash]string{}, map[string]string{}
	for n := from.Revision; n > to; n-- {
		undo, err := r.undo(n)
		if err != nil {
			return d, 0, err
		}
		for _, c := range undo.Records {
			records[c.Hash] = c.New
		}
		for _, c := range undo.Blobs {
			blobs[c.Name] = c.New
		}
		for name, length := range undo.lengths {
			later, changed := blobs[name]
			if !changed {
				later = fromBlobs[name]
			}
			if length == 0 || length >= uint64(len(later)) {
				return d, 0, badHistory(n)
			}
			blobs[name] = cutTo(later, int(length))
		}
	}
	for _, h := range slices.Sorted(maps.Keys(records)) {
		d.Records = append(d.Records, Change{Hash: h, New: records[h]})
	}
	for _, name := range slices.Sorted(maps.Keys(blobs)) {
		d.Blobs = append(d.Blobs, BlobChange{Name: name, New: blobs[name]})
	}
	return d, oldest.BaseDigest, nil
}

// A reversal takes the content of a revision back to that of the one before.
type reversal struct {
	Delta                     // with each Old left empty
	lengths map[string]uint64 // of the blobs that are to be shortened with [cutTo]
}

// undo reads the reversal of a revision. It can fail with [ErrNoHistory].
func (r *Reader) undo(revision uint64) (reversal, error) {
	history := r.tx.Bucket(historyBucket)
	rev, err := readRevision(history, revision)
	if err != nil {
		return reversal{}, err
	}
	if !rev.Undoable {
		return reversal{}, fmt.Errorf("revision %d replaced more than %d MiB: %w", revision, maxUndoBytes>>20, ErrNoHistory)
	}
	hashes, err := r.changed(revision)
	data, _, ok := unseal(revision, nested(history, number(revision), undoKey))
	rd := value.NewReader(string(data))
	if err != nil || !ok || rd.Next().N != uint64(len(hashes)) {
		return reversal{}, badHistory(revision)
	}
	d := reversal{lengths: map[string]uint64{}}
	for _, h := range hashes {
		d.Records = append(d.Records, Change{Hash: h, New: rd.Next().S})
	}
	blobs := rd.Next()
	if blobs.Type != value.Map {
		return reversal{}, badHistory(revision)
	}
	for range blobs.N {
		name, earlier := rd.Next().S, rd.Next()
		if length, isLength := earlier.Int64(); isLength {
			d.lengths[name] = uint64(length)
		} else {
			d.Blobs = append(d.Blobs, BlobChange{Name: name, New: earlier.S})
		}
	}
	return d, nil
}
