package store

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

// A batch is a run of leaves that one thread checks and copies.
type batch struct {
	leaves  []leaf
	records []copied
	text    string
	digest  uint64
	err     error
	done    sync.WaitGroup
}

type copied struct {
	hash strhash.Hash
	end  int // in the batch's text
}

// Records calls fn for every record, in the order of the file. It checks the
// whole file, so what fn got is good only if the result is nil.
func (r *Reader) Records(fn func(h strhash.Hash, record string)) error {
	w := newWalk(r.mapped(), r.handle.stamp.meta)
	w.listing = true
	if err := w.run(r.handle.stamp.meta); err != nil {
		return err
	}
	batches := make([]batch, (len(w.leaves)+leavesPerBatch-1)/leavesPerBatch)
	for i := range batches {
		batches[i].leaves = w.leaves[i*leavesPerBatch : min(len(w.leaves), (i+1)*leavesPerBatch)]
		batches[i].done.Add(1)
	}
	var taken atomic.Int64
	work := func() bool {
		i := int(taken.Add(1)) - 1
		if i < len(batches) {
			batches[i].read(w)
		}
		return i < len(batches)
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
		for int(taken.Load()) <= i+1 && work() {
		}
		b := &batches[i]
		if b.done.Wait(); b.err != nil {
			taken.Store(int64(len(batches)))
			return b.err
		}
		start := 0
		for _, rec := range b.records {
			fn(rec.hash, b.text[start:rec.end])
			start = rec.end
		}
		got.Digest, got.Records, b.records = got.Digest+b.digest, got.Records+len(b.records), nil
	}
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

// maxHelpers is about as many as the one thread that calls fn can keep up with.
const maxHelpers = 3

func (b *batch) read(w *pageWalk) {
	defer b.done.Done()
	defer func() {
		if fault := recover(); fault != nil {
			b.err = damaged("%v", fault)
		}
	}()
	count, size := 0, 0
	for i := range b.leaves {
		if b.err = w.load(&b.leaves[i]); b.err != nil {
			return
		}
		n, bytes := dataSize(b.leaves[i].page)
		count, size = count+n, size+max(0, bytes-n*(8+checksumSize))
	}
	var text strings.Builder
	text.Grow(size)
	b.records = make([]copied, 0, count)
	for _, l := range b.leaves {
		b.err = eachEntry(l.id, l.page, l.bounds, func(isBucket bool, key, val []byte) error {
			if isBucket || len(key) != 8 {
				return badPage(l.id)
			}
			h := itemOrder(binary.BigEndian.Uint64(key))
			data, sum, ok := unseal(h, val)
			if !ok {
				return badRecord(strhash.Hash(h))
			}
			text.Write(data)
			b.digest, b.records = b.digest+sum, append(b.records, copied{strhash.Hash(h), text.Len()})
			return nil
		})
		if b.err != nil {
			return
		}
	}
	b.text = text.String()
}

func badRecord(h strhash.Hash) error { return damaged("the record of %s fails its checksum", h.Hex()) }
