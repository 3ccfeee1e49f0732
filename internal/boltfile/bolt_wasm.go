package boltfile

import (
	"errors"
	"fmt"
	"os"
)

// WebAssembly can neither map nor lock a file. Each way to open one fails here, so the
// interfaces below never have a value: they let the rest of the package compile without bbolt.
var errWasm = fmt.Errorf("%w: WebAssembly cannot open or write a registry file; make a pack with `itemreg pack` and read it with pack.FromBytes, or use Options.InMemory",
	errors.ErrUnsupported)

func openFile(string, int) (*os.File, error) { return nil, errWasm }
func lockExclusive(*os.File) (bool, error)   { return false, errWasm }
func openUnsynced(string) (boltDB, error)    { return nil, errWasm }
func copyBolt(_, _ boltDB) error             { return errWasm }

func tryOpenBolt(string, bool, func(string, int, os.FileMode) (*os.File, error)) (boltDB, error) {
	return nil, errWasm
}

func (*lockFile) release() {}
func mapping(boltDB) *byte { return nil }
func growBy(boltDB, int)   {}
func fillPages(boltBucket) {}

type boltDB interface {
	View(func(boltTx) error) error
	Update(func(boltTx) error) error
	Close() error
}

type boltTx interface {
	Bucket(name []byte) boltBucket
	CreateBucket(name []byte) (boltBucket, error)
	Size() int64
}

type boltBucket interface {
	Get(key []byte) []byte
	Put(key, value []byte) error
	Delete(key []byte) error
	Bucket(name []byte) boltBucket
	CreateBucket(name []byte) (boltBucket, error)
	CreateBucketIfNotExists(name []byte) (boltBucket, error)
	DeleteBucket(name []byte) error
	Cursor() interface {
		First() (key, value []byte)
		Next() (key, value []byte)
	}
}
