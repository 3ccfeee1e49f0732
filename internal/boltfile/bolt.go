//go:build !wasm

package boltfile

import (
	"errors"
	"os"
	"time"
	"unsafe"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// Only this file imports bbolt, which does not compile for WebAssembly.
type (
	boltDB     = *bbolt.DB
	boltTx     = *bbolt.Tx
	boltBucket = *bbolt.Bucket
)

// tryOpenBolt returns nil, and no error, if another process holds the file.
func tryOpenBolt(path string, readOnly bool, open func(string, int, os.FileMode) (*os.File, error)) (boltDB, error) {
	db, err := bbolt.Open(path, 0, &bbolt.Options{
		PageSize: pageSize, NoStatistics: true, ReadOnly: readOnly, OpenFile: open,
		Timeout: time.Nanosecond, // bbolt would ask only every 50 ms
	})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, nil
	}
	return db, err
}

func openUnsynced(path string) (boltDB, error) {
	return bbolt.Open(path, 0, &bbolt.Options{PageSize: pageSize, NoStatistics: true, NoSync: true, NoGrowSync: true})
}

func copyBolt(to, from boltDB) error {
	const bytesPerTransaction = 4 << 20
	return bbolt.Compact(to, from, bytesPerTransaction)
}

// mapping returns the first byte of the mapped file. That is not Go's memory, so bbolt gives its address as a number.
func mapping(db boltDB) *byte { return *(**byte)(unsafe.Pointer(&db.Info().Data)) }

func growBy(db boltDB, bytes int) { db.AllocSize = bytes }

// fillPages is for keys that come in order. The default leaves half of each page empty.
func fillPages(b boltBucket) { b.FillPercent = 1 }
