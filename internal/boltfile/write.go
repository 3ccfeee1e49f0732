package boltfile

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/schema"
)

// A Writer is the one process that may change a file. It does not hold the
// bbolt file between calls, so readers go on meanwhile.
type Writer struct {
	file File // with links resolved
	lock *lockFile
}

// Lock waits its turn to become the file's writer. The file need not exist.
func (f File) Lock() (*Writer, error) {
	w := &Writer{file: File{atomicfile.Resolve(f.Path), f.Timeout}}
	path := w.file.Path
	locked, err := inTurn(path+writerQueueSuffix, f.timeout(), func() (done bool, err error) {
		w.lock, err = tryLock(path + writerLockSuffix)
		return w.lock != nil, err
	})
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		return nil, fmt.Errorf("cannot write %s: its folder must exist and be writable: %w", f.Path, pathErr.Err)
	} else if err != nil {
		return nil, f.named(err)
	}
	if !locked {
		return nil, f.named(f.busy(holder(path, "another writer")))
	}
	if info, err := w.lock.file.Stat(); err == nil && info.Size() > 0 {
		atomicfile.Sweep(path) // the last writer died
	}
	w.lock.sign()
	return w, nil
}

// Unlock lets the next writer in.
func (w *Writer) Unlock() { w.lock.release() }

var errReplaced = errors.New("the file was replaced during the commit, which is not in the new file: try again")

// compactAt is the number of free pages, and the share of the file, above which
// a commit compacts it. bbolt reads the whole free list when it opens a file
// and writes it with each commit.
const (
	compactAtPages = 256
	compactAtShare = 4
)

// Commit applies d to the file as the next revision, of which rev gives the
// time, author and message. base must be the stamp of a [Reader] or a commit
// since the writer was locked, or equal to the file's stamp then. The commit is
// on disk when the result is nil.
func (w *Writer) Commit(base Stamp, d Delta, rev Revision) (Stamp, error) {
	var stamp Stamp
	var free uint64
	err := w.file.use(false, func(h *handle) (err error) {
		if h.stamp.meta != base.meta || !h.stamp.sameFile(base) {
			return errReplaced
		}
		growBy(h.db, 64*pageSize) // the default grows a file by 16 MiB
		err = h.db.Update(func(tx boltTx) error {
			head, err := readHead(tx)
			if err != nil {
				return err
			}
			return commit(tx, head, d, &rev)
		})
		if err != nil {
			return err
		}
		if stamp, err = stampOf(h.file); err != nil {
			return err
		}
		// A deploy that renames a file into place takes no lock.
		if now, err := os.Stat(w.file.Path); err != nil || !os.SameFile(now, stamp.info) {
			return errReplaced
		}
		free = freePages(h.file, stamp.meta)
		return nil
	})
	if err != nil {
		return Stamp{}, w.file.named(err)
	}
	// The commit stands even if there is no room for a compact copy.
	if free > compactAtPages && free > stamp.meta.end/compactAtShare && w.Compact() == nil {
		return Stamp{}, nil // the zero stamp makes the caller look at the new file
	}
	return stamp, nil
}

// freePages reads the length of the free list, or about that if it is huge.
func freePages(f *os.File, m meta) uint64 {
	var header [pageHeaderSize + 8]byte
	if _, err := f.ReadAt(header[:], int64(m.freeList)*pageSize); err != nil {
		return 0
	}
	if count := native.Uint16(header[10:]); count != 0xffff {
		return uint64(count)
	}
	return native.Uint64(header[pageHeaderSize:])
}

// commit writes d over base. With a revision it also takes the next number and
// enters the history.
func commit(tx boltTx, base storedHead, d Delta, rev *Revision) error {
	if err := putRecords(tx, sortedForFile(d.Records), len(d.Records) > base.Records/2); err != nil {
		return err
	}
	return finishCommit(tx, base, d, rev)
}

// sortedForFile sorts changes into the order of the file's keys. Out of order,
// bbolt takes time in the square of the number of keys.
func sortedForFile(changes []Change) []Change {
	changes = slices.Clone(changes)
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Compare(itemOrder(uint64(a.Hash)), itemOrder(uint64(b.Hash))) })
	return changes
}

func putRecords(tx boltTx, sorted []Change, bulk bool) (err error) {
	items := tx.Bucket(itemsBucket)
	if bulk {
		fillPages(items)
	}
	size := 0
	for _, c := range sorted {
		size += 8 + checksumSize + len(c.New)
	}
	b := make([]byte, 0, size) // bbolt uses it until the commit
	for _, c := range sorted {
		b = appendSealed(binary.BigEndian.AppendUint64(b[len(b):], itemOrder(uint64(c.Hash))), uint64(c.Hash), c.New)
		if c.New == "" {
			err = items.Delete(b[:8])
		} else {
			err = items.Put(b[:8], b[8:])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// finishCommit writes all of d but the records.
func finishCommit(tx boltTx, base storedHead, d Delta, rev *Revision) (err error) {
	head := storedHead{base.Apply(d), base.withBlobs(d.Blobs), base.HistoryBytes}
	for _, c := range d.Blobs {
		if err = putBlob(tx.Bucket(blobsBucket), c); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(d.Blobs, func(c BlobChange) bool {
		return c.Name == record.SchemaBlob || c.Name == record.StatedBlob && (c.Old == "" || c.New == "")
	}) {
		if err = putFormat(tx, head.Blobs); err != nil {
			return err
		}
	}
	if rev != nil {
		head.Revision++
		rev.Number = head.Revision
		if head.HistoryBytes, err = appendHistory(tx.Bucket(historyBucket), base, *rev, d); err != nil {
			return err
		}
	}
	if _, compact := head.Blobs[NotePrefix+record.CompactNote]; compact {
		// The first release fails to commit where its next entry's key is taken.
		if err := tx.Bucket(historyBucket).Put(number(head.Revision+1), nil); err != nil {
			return err
		}
	}
	sealed, err := sealStruct(0, head)
	if err != nil {
		return err
	}
	return tx.Bucket(metaBucket).Put(headKey, sealed)
}

// putFormat gives the file the oldest format that can say its content. blobs has the checksums of those that it has.
func putFormat(tx boltTx, blobs map[string]string) error {
	var s *schema.Schema
	if blobs[record.SchemaBlob] != "" {
		text, _, _ := unseal(xxh3.HashString(record.SchemaBlob), nested(tx.Bucket(blobsBucket), []byte(record.SchemaBlob), dataKey))
		s, _ = schema.Parse(text) // it was parsed before
	}
	return tx.Bucket(metaBucket).Put(formatKey, seal(0, strconv.Itoa(record.Format(blobs, s.NotationVersion()))))
}

func putBlob(blobs boltBucket, c BlobChange) error {
	b, err := blobs.CreateBucketIfNotExists([]byte(c.Name))
	if err != nil {
		return err
	}
	if c.New == "" {
		return blobs.DeleteBucket([]byte(c.Name))
	}
	return b.Put(dataKey, seal(xxh3.HashString(c.Name), c.New))
}

// Create writes a new file in place of whatever is there. empty comes from
// [EmptyHead], with any revision. If rev is not nil, d is the next commit and
// enters the history; else the file has none.
func (w *Writer) Create(empty Head, d Delta, rev *Revision) error {
	return writeFile(w.file.Path, func(db boltDB) error {
		err := db.Update(func(tx boltTx) error {
			for _, name := range [][]byte{metaBucket, itemsBucket, blobsBucket, historyBucket} {
				if _, err := tx.CreateBucket(name); err != nil {
					return err
				}
			}
			return putFormat(tx, nil)
		})
		// Nobody sees the draft, so it can be written in steps that need little memory.
		const recordsPerStep = 8192
		for step := range slices.Chunk(sortedForFile(d.Records), recordsPerStep) {
			if err == nil {
				err = db.Update(func(tx boltTx) error { return putRecords(tx, step, true) })
			}
		}
		if err != nil {
			return err
		}
		return db.Update(func(tx boltTx) error { return finishCommit(tx, storedHead{Head: empty}, d, rev) })
	})
}

// Compact rewrites the file without its free pages.
func (w *Writer) Compact() error { return w.copyFrom(w.file) }

// copyFrom makes the writer's file a compact copy of src, history included,
// after checking all of src.
func (w *Writer) copyFrom(src File) error {
	return writeFile(w.file.Path, func(db boltDB) error {
		return src.Read(func(r *Reader) error {
			if err := r.Verify(); err != nil {
				return err
			}
			return copyBolt(db, r.handle.db)
		})
	})
}

// writeFile replaces path with a bbolt file that fill has written.
func writeFile(path string, fill func(boltDB) error) error {
	draft, err := atomicfile.Begin(path)
	if err != nil {
		return err
	}
	defer draft.Discard()
	db, err := openUnsynced(draft.Path) // the draft is synced once, whole
	if err != nil {
		return draft.Explain(err)
	}
	var size int64
	if err = fill(db); err == nil {
		err = db.View(func(tx boltTx) error { size = tx.Size(); return nil })
	}
	// On Windows, bbolt extends a file to the size of its mapping.
	if err := errors.Join(err, db.Close(), os.Truncate(draft.Path, size)); err != nil {
		return draft.Explain(err)
	}
	return draft.Commit()
}
