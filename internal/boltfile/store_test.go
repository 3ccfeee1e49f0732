package boltfile

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.etcd.io/bbolt"

	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/strhash"
)

var ok = expect.OK

func wantError(t *testing.T, err, kind error, text string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Fatalf("error is %v; want %v with %q", err, kind, text)
	}
}

type records = map[strhash.Hash]string

func numbered(n int, text string) records {
	m := records{}
	for i := range n {
		m[strhash.Of(fmt.Sprint(i))] = fmt.Sprint(text, i, strings.Repeat(".", 100))
	}
	return m
}

func newFile(t *testing.T, content records) File {
	f := File{Path: filepath.Join(t.TempDir(), "f.db")}
	w, err := f.Lock()
	ok(t, err)
	defer w.Unlock()
	ok(t, w.Create(EmptyHead(strhash.Hasher{}, false), Delta{Records: changesOf(content)}, &Revision{}))
	return f
}

// A collector moves a run into the records of the whole file.
type collector struct{ run, whole records }

func (c collector) Add(h strhash.Hash, rec string) { c.run[h] = rec }
func (c collector) Done()                          { maps.Copy(c.whole, c.run) }

func readAll(f File) (content records, head Head, stamp Stamp, err error) {
	content = records{}
	err = f.Read(func(r *Reader) error {
		head, stamp = r.Head(), r.Stamp()
		return errors.Join(r.Records(func(int) Run { return collector{records{}, content} }), r.Verify())
	})
	return content, head, stamp, err
}

// change commits updates, in which "" deletes.
func change(f File, updates records) error {
	w, err := f.Lock()
	if err != nil {
		return err
	}
	defer w.Unlock()
	old, _, stamp, err := readAll(f)
	if err != nil {
		return err
	}
	d := Delta{Records: changesOf(updates)}
	for i, c := range d.Records {
		d.Records[i].Old = old[c.Hash]
	}
	_, err = w.Commit(stamp, d, Revision{Time: time.Now()})
	return err
}

func withBolt(t *testing.T, path string, fn func(*bbolt.Tx) error) {
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{PageSize: pageSize})
	ok(t, err)
	ok(t, errors.Join(db.Update(fn), db.Close()))
}

func TestSinceFollowsOnlyItsOwnHistory(t *testing.T) {
	f, other := newFile(t, records{1: "a", 2: "b"}), newFile(t, records{1: "z"})
	_, base, _, _ := readAll(f)
	_, foreign, _, _ := readAll(other)
	ok(t, change(f, records{1: "c", 3: "d"}))
	ok(t, change(f, records{2: "", 3: "e"}))
	ok(t, f.Read(func(r *Reader) error {
		changes, err := r.Since(base)
		if got := fmt.Sprintf("%x", changes); got != "[{1  63} {2  } {3  65}]" {
			t.Errorf("changes are %s", got)
		}
		if _, err := r.Since(foreign); !errors.Is(err, ErrNoHistory) {
			t.Errorf("following another file: %v", err)
		}
		return err
	}))
}

func TestBulkChangeCompacts(t *testing.T) {
	f := newFile(t, numbered(20000, "old"))
	want := numbered(20000, "new")
	ok(t, change(f, want))
	got, head, stamp, err := readAll(f)
	ok(t, err)
	file, _ := os.Open(f.Path)
	defer func() { ok(t, file.Close()) }()
	if free := freePages(file, stamp.meta); !maps.Equal(got, want) || head.Revision != 2 || free > compactAtPages {
		t.Errorf("%d records at revision %d, %d free pages", len(got), head.Revision, free)
	}
}

func TestForeignFilesAreRefusedAndLeftAlone(t *testing.T) {
	dir := t.TempDir()
	withBolt(t, filepath.Join(dir, "bolt"), func(tx *bbolt.Tx) error { _, err := tx.CreateBucket([]byte("users")); return err })
	ok(t, os.WriteFile(filepath.Join(dir, "empty"), nil, 0o600))
	ok(t, os.WriteFile(filepath.Join(dir, "text"), []byte(strings.Repeat("text\n", 5000)), 0o600))
	for name, text := range map[string]string{"bolt": "another program", "empty": "is empty", "text": "text: not", "": "folder"} {
		f := File{Path: filepath.Join(dir, name)}
		before, _ := os.ReadFile(f.Path)
		_, _, _, err := readAll(f)
		wantError(t, err, ErrNotRegistry, text)
		if after, _ := os.ReadFile(f.Path); string(after) != string(before) {
			t.Errorf("%s was changed", name)
		}
	}
}

func TestNewerFilesSayWhatTheyNeed(t *testing.T) {
	f := newFile(t, nil)
	withBolt(t, f.Path, func(tx *bbolt.Tx) error {
		head, _ := sealStruct(0, storedHead{Head: Head{Algorithm: "sha9"}})
		return tx.Bucket(metaBucket).Put(headKey, head)
	})
	_, _, _, err := readAll(f)
	wantError(t, err, ErrTooNew, `"sha9"`)
	withBolt(t, f.Path, func(tx *bbolt.Tx) error { return tx.Bucket(metaBucket).Put(formatKey, seal(0, "7")) })
	_, _, _, err = readAll(f)
	wantError(t, err, ErrTooNew, "format 7")
	_, err = f.Salvage()
	wantError(t, err, ErrTooNew, "format 7")
}

func TestDamageThatBboltWouldMiss(t *testing.T) {
	f := newFile(t, numbered(2000, "x"))
	ok(t, change(f, records{1: "newest"}))
	_, _, stamp, _ := readAll(f)
	var root uint64
	ok(t, f.Read(func(r *Reader) error { root = uint64(r.tx.Bucket(itemsBucket).Root()); return nil }))
	sound, _ := os.ReadFile(f.Path)
	for name, harm := range map[string]func(b []byte) []byte{
		"newest meta page": func(b []byte) []byte { b[stamp.meta.txid%2*pageSize+40]++; return b },
		"cut":              func(b []byte) []byte { return b[:(stamp.meta.end-1)*pageSize] },
		"cycle":            func(b []byte) []byte { native.PutUint64(b[root*pageSize+pageHeaderSize+8:], root); return b },
		"live page is free": func(b []byte) []byte {
			native.PutUint64(b[stamp.meta.freeList*pageSize+pageHeaderSize:], root)
			return b
		},
		"lost record": func(b []byte) []byte {
			leaf := b[native.Uint64(b[root*pageSize+pageHeaderSize+8:])*pageSize:]
			native.PutUint16(leaf[10:], native.Uint16(leaf[10:])-1)
			return b
		},
	} {
		ok(t, os.WriteFile(f.Path, harm([]byte(string(sound))), 0o600))
		if _, _, _, err := readAll(f); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestWaitingNamesTheHolder(t *testing.T) {
	f := newFile(t, nil)
	f.Timeout = 20 * time.Millisecond
	w, err := f.Lock()
	ok(t, err)
	_, err = f.Lock()
	wantError(t, err, ErrBusy, fmt.Sprint("process ", os.Getpid()))
	_, _, _, err = readAll(f)
	ok(t, err)
	w.Unlock()

	ok(t, f.Read(func(*Reader) error {
		wantError(t, change(f, records{1: "a"}), ErrBusy, "has it open")
		return nil
	}))
	if files, _ := os.ReadDir(filepath.Dir(f.Path)); len(files) != 1 {
		t.Errorf("left behind: %v", files)
	}
}

func TestOverlappingReadersDoNotStarveAWriter(t *testing.T) {
	f := newFile(t, nil)
	var stop atomic.Bool
	var readers sync.WaitGroup
	for range 6 {
		readers.Go(func() {
			for !stop.Load() {
				if err := f.Read(func(*Reader) error { time.Sleep(5 * time.Millisecond); return nil }); err != nil {
					t.Error(err)
				}
			}
		})
	}
	for i := range strhash.Hash(10) {
		if err := change(f, records{i: "x"}); err != nil {
			t.Error(err)
		}
	}
	stop.Store(true)
	readers.Wait()
}

func TestNoCommitGoesToAReplacedFile(t *testing.T) {
	f := newFile(t, records{1: "a"})
	w, err := f.Lock()
	ok(t, err)
	waiting := make(chan error)
	go func() { waiting <- change(f, records{2: "b"}) }()
	_, _, stamp, _ := readAll(f)
	ok(t, w.Compact())
	_, err = w.Commit(stamp, Delta{Records: []Change{{Hash: 3, New: "c"}}}, Revision{})
	wantError(t, err, errReplaced, "try again")
	w.Unlock()
	ok(t, <-waiting)
	if got, _, _, _ := readAll(f); !maps.Equal(got, records{1: "a", 2: "b"}) {
		t.Errorf("records are %v", got)
	}
}

func FuzzFile(f *testing.F) {
	f.Add(uint32(0), []byte{1})
	f.Add(uint32(3*pageSize+10), []byte{0xff, 0xff})
	path := filepath.Join(f.TempDir(), "f.db")
	w, err := File{Path: path}.Lock()
	ok(f, err)
	want := numbered(80, "x")
	ok(f, w.Create(EmptyHead(strhash.Hasher{}, false), Delta{Records: changesOf(want)}, &Revision{}))
	w.Unlock()
	sound, _ := os.ReadFile(path)
	f.Fuzz(func(t *testing.T, at uint32, patch []byte) {
		data := []byte(string(sound))
		copy(data[int(at>>1)%len(data):], patch)
		ok(t, os.WriteFile(path, data, 0o600))
		if got, _, _, err := readAll(File{Path: path}); err == nil && !maps.Equal(got, want) {
			t.Fatal("wrong data")
		}
		if got, err := (File{Path: path}).Salvage(); err == nil {
			for _, c := range got.Sound.Records {
				if want[c.Hash] != c.New {
					t.Fatal("wrong data salvaged")
				}
			}
		}
	})
}
