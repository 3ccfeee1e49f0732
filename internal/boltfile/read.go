package boltfile

import (
	"fmt"
	"strconv"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/itemreg/itemreg/strhash"
)

// A Reader sees one commit of a file. It works only inside [File.Read], but
// whatever it returns is a copy and stays valid.
type Reader struct {
	handle *handle
	tx     boltTx
	head   storedHead
	// skipped is the root page of the records, if their pages have not been checked.
	skipped uint64
}

// Read calls fn while it holds the file against writers, so fn should be brief.
func (f File) Read(fn func(*Reader) error) error { return f.read(false, Stamp{}, fn) }

// ReadAgain is [File.Read], but does not check the pages again if the file still has
// the stamp of an earlier Read or commit.
func (f File) ReadAgain(checked Stamp, fn func(*Reader) error) error {
	return f.read(false, checked, fn)
}

func (f File) read(skim bool, checked Stamp, fn func(*Reader) error) error {
	return f.named(f.use(true, func(h *handle) error {
		return h.db.View(func(tx boltTx) (err error) {
			r := &Reader{handle: h, tx: tx}
			if !checked.Equal(h.stamp) {
				w := newWalk(r.mapped(), h.stamp.meta)
				w.skimming = skim
				if err := w.run(h.stamp.meta); err != nil {
					return err
				}
				r.skipped = w.skipped
			}
			if r.head, err = readHead(tx); err != nil {
				return err
			}
			return fn(r)
		})
	}))
}

func (r *Reader) mapped() []byte {
	return unsafe.Slice(mapping(r.handle.db), r.handle.stamp.meta.end*pageSize)
}

func readHead(tx boltTx) (head storedHead, err error) {
	b := tx.Bucket(metaBucket)
	if b == nil && tx.Bucket(historyBucket) == nil {
		return head, fmt.Errorf("%w: it is another program's bbolt file", ErrNotRegistry)
	} else if b == nil {
		return head, damaged("its head is missing")
	}
	text, _, ok := unseal(0, b.Get(formatKey))
	version, err := strconv.Atoi(string(text))
	if ok && err == nil && version > formatVersion {
		return head, fmt.Errorf("%w: it needs a release that reads format %d, and this one reads up to format %d", ErrTooNew, version, formatVersion)
	}
	if !ok || err != nil || !unsealStruct(0, b.Get(headKey), &head) {
		return head, damaged("its head fails its checksum")
	}
	if _, err := strhash.ParseAlgorithm(string(head.Algorithm)); err != nil {
		return head, fmt.Errorf("%w: it needs a release that has the hash algorithm %q", ErrTooNew, head.Algorithm)
	}
	if tx.Bucket(itemsBucket) == nil || tx.Bucket(blobsBucket) == nil || tx.Bucket(historyBucket) == nil {
		return head, damaged("a bucket is missing")
	}
	if head.Records < 0 || int64(head.Records) > tx.Size()/elementSize {
		return head, damaged("its head counts more records than the file can hold")
	}
	return head, nil
}

// Head returns the description of the commit.
func (r *Reader) Head() Head { return r.head.Head }

// Stamp returns the state of the file that the reader sees.
func (r *Reader) Stamp() Stamp { return r.handle.stamp }

// Blobs returns all blobs by name. Those in have that are unchanged are not
// read again.
func (r *Reader) Blobs(have map[string]string) (map[string]string, error) {
	blobs := make(map[string]string, len(r.head.Blobs))
	for name, want := range r.head.Blobs {
		if old := have[name]; sumText(blobSum(name, old)) == want {
			blobs[name] = old
			continue
		}
		data, sum, ok := unseal(xxh3.HashString(name), nested(r.tx.Bucket(blobsBucket), []byte(name), dataKey))
		if !ok || sumText(sum) != want {
			return nil, damaged("its %q part fails its checksum", name)
		}
		blobs[name] = string(data)
	}
	return blobs, nil
}

// nested returns the value of key in a bucket inside b, or nil.
func nested(b boltBucket, bucket, key []byte) []byte {
	if b = b.Bucket(bucket); b == nil {
		return nil
	}
	return b.Get(key)
}

// Verify checks every page and every checksum of the file.
func (r *Reader) Verify() error {
	if err := r.Records(nil); err != nil {
		return err
	}
	if _, err := r.Blobs(nil); err != nil {
		return err
	}
	history, err := r.History()
	for _, rev := range history {
		if rev.Undoable {
			_, err = r.undo(rev.Number)
		} else {
			_, err = r.changed(rev.Number)
		}
		if err != nil {
			break
		}
	}
	return err
}
