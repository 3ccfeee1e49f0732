package boltfile

import (
	"encoding/binary"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/itemreg/itemreg/strhash"
)

// leavesPerBatch makes about 128 KiB of records share an allocation. One item
// that a program holds on to keeps that much alive.
const leavesPerBatch = 32

// A Run receives records that are adjacent in the file.
type Run interface {
	// Add is called for each in order, on any one goroutine.
	Add(h strhash.Hash, record string)
	// Done is called after that, in the order of the runs, on the goroutine that
	// called [Reader.Records].
	Done()
}

// A batch is the leaves of one run. A thread first measures it, and later one
// checks and copies it.
type batch struct {
	leaves []leaf
	count  int
	text   strings.Builder
	run    Run
	digest uint64
	err    error

	measured, done sync.WaitGroup
}

// Records checks all records and, unless begin is nil, gives them to the runs that it
// returns. begin is called on several goroutines, with the number of records to come.
// What the runs received is valid only if Records returns nil.
func (r *Reader) Records(begin func(count int) Run) error {
	w := newWalk(r.mapped(), r.handle.stamp.meta)
	w.listing, w.leaves = true, make([]leaf, 0, min(r.head.Records+1, len(w.data)/pageSize))
	if err := w.run(r.handle.stamp.meta); err != nil {
		return err
	}
	batches := make([]batch, (len(w.leaves)+leavesPerBatch-1)/leavesPerBatch)
	for i := range batches {
		batches[i].leaves = w.leaves[i*leavesPerBatch : min(len(w.leaves), (i+1)*leavesPerBatch)]
		batches[i].measured.Add(1)
		batches[i].done.Add(1)
	}
	// All are measured before any is read, so that all text is allocated first.
	// The collector then raises its goal while there is nothing to scan yet.
	var taken atomic.Int64
	work := func() bool {
		switch i := int(taken.Add(1)) - 1; {
		case i < len(batches):
			batches[i].measure(w, begin != nil)
		case i < 2*len(batches):
			batches[i-len(batches)].read(begin)
		default:
			return false
		}
		return true
	}
	var helpers sync.WaitGroup
	defer helpers.Wait() // they read the mapping, which ends with the reader
	for range min(runtime.GOMAXPROCS(0), len(batches)/4, maxHelpers+1) - 1 {
		helpers.Go(func() {
			debug.SetPanicOnFault(true)
			for work() {
			}
		})
	}

	got := EmptyHead(r.head.Hasher(), r.head.Stripped)
	for i := range batches {
		// This thread reads too, rather than wait for a batch that nobody has taken.
		for int(taken.Load()) <= len(batches)+i+1 && work() {
		}
		b := &batches[i]
		if b.done.Wait(); b.err != nil {
			taken.Store(int64(2 * len(batches)))
			return b.err
		}
		if b.run != nil {
			b.run.Done()
		}
		got.Digest, got.Records = got.Digest+b.digest, got.Records+b.count
	}
	return r.checkTotals(got)
}

// checkTotals fails unless got, which counts and sums the records, is what the head says.
func (r *Reader) checkTotals(got Head) error {
	for name, text := range r.head.Blobs {
		if sum, _ := strconv.ParseUint(text, 16, 64); !strings.HasPrefix(name, NotePrefix) {
			got.Digest += sum
		}
	}
	if got.Records != r.head.Records || got.Digest != r.head.Digest {
		return damaged("its %d records are not the %d that were committed", got.Records, r.head.Records)
	}
	return nil
}

// Each is [Reader.Records] that gives one record at a time, until yield returns false.
func (r *Reader) Each(yield func(h strhash.Hash, record string) bool) error {
	got, c := EmptyHead(r.head.Hasher(), r.head.Stripped), r.tx.Bucket(itemsBucket).Cursor()
	for key, stored := c.First(); key != nil; key, stored = c.Next() {
		if len(key) != 8 {
			return damaged("a key of its records is malformed")
		}
		h := strhash.Hash(itemOrder(binary.BigEndian.Uint64(key)))
		data, sum, ok := unseal(uint64(h), stored)
		if !ok {
			return badRecord(h)
		}
		if got.Digest, got.Records = got.Digest+sum, got.Records+1; !yield(h, string(data)) {
			return nil
		}
	}
	return r.checkTotals(got)
}

// maxHelpers is about as many as the one thread that ends the runs can keep up with.
const maxHelpers = 3

// finish ends a step, and turns a fault in the mapped file into its error.
func (b *batch) finish(step *sync.WaitGroup) {
	if fault := recover(); fault != nil {
		b.err = damaged("%v", fault)
	}
	step.Done()
}

func (b *batch) measure(w *pageWalk, copying bool) {
	defer b.finish(&b.measured)
	size := 0
	for i := range b.leaves {
		if b.err = w.load(&b.leaves[i]); b.err != nil {
			return
		}
		n, bytes := dataSize(b.leaves[i].page)
		b.count, size = b.count+n, size+max(0, bytes-n*(8+checksumSize))
	}
	if copying {
		b.text.Grow(size)
	}
}

func (b *batch) read(begin func(count int) Run) {
	defer b.finish(&b.done)
	if b.measured.Wait(); b.err == nil && begin != nil {
		b.run = begin(b.count)
	}
	for i := 0; i < len(b.leaves) && b.err == nil; i++ {
		b.err = b.readLeaf(&b.leaves[i])
	}
}

// readLeaf makes the checks of [eachEntry], on keys that are numbers.
func (b *batch) readLeaf(l *leaf) error {
	count, _ := dataSize(l.page)
	if native.Uint16(l.page[8:]) != leafPage || count != int(native.Uint16(l.page[10:])) {
		return badPage(l.id)
	}
	var last uint64
	for i := range count {
		e := l.page[pageHeaderSize+i*elementSize:]
		key, val := leafEntry(e)
		if len(key) != 8 || val == nil || native.Uint32(e)&bucketValue != 0 || (i == 0 || i == count-1) && !l.bounds.holds(key) {
			return badPage(l.id)
		}
		order := binary.BigEndian.Uint64(key)
		if i > 0 && order <= last {
			return badPage(l.id)
		}
		last = order
		h := strhash.Hash(itemOrder(order))
		data, sum, ok := unseal(uint64(h), val)
		if !ok {
			return badRecord(h)
		}
		if b.digest += sum; b.run != nil {
			start := b.text.Len()
			b.text.Write(data)
			b.run.Add(h, b.text.String()[start:])
		}
	}
	return nil
}

func badRecord(h strhash.Hash) error { return damaged("the record of %s fails its checksum", h.Hex()) }
