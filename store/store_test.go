package store_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/store"
)

var ok = expect.OK

func write(path string) (*itemreg.Registry, error) {
	r, err := itemreg.Open(path, &itemreg.Options{Create: true})
	if err != nil {
		return nil, err
	}
	return r, r.Update(func(tx *itemreg.Tx) error {
		tx.Describe("tester", "first")
		return errors.Join(
			tx.Put(itemreg.Definition{Name: "metal", Template: true, Fields: map[string]any{"weight": 3}}),
			tx.Put(itemreg.Definition{Name: "tin", Parent: "metal", Tags: []string{"soft"}, Fields: map[string]any{"note": "it is not damaged"}}),
			tx.Rename("tin", "pewter"), tx.Retire("lead"))
	})
}

func newFile(t *testing.T) (*itemreg.Registry, string) {
	path := filepath.Join(t.TempDir(), "items.db")
	r, err := write(path)
	ok(t, err)
	return r, path
}

func Example() {
	dir, _ := os.MkdirTemp("", "example")
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "items.db")
	_, _ = write(path)

	info, _ := store.Stat(path)
	fmt.Println(info.Revision, info.Records, store.Verify(path))
	_ = store.Records(path, func(r store.Record) error {
		if !r.Template && !r.Retired {
			fmt.Println(r.Name, r.Parents, r.Redirects, r.Tags, r.Fields["weight"])
		}
		return nil
	})
	// Output:
	// 1 3 <nil>
	// pewter [metal] [tin] [soft] 3
}

func TestRecordsTellAllParents(t *testing.T) {
	r, path := newFile(t)
	ok(t, r.Update(func(tx *itemreg.Tx) error {
		return tx.Put(itemreg.Definition{Name: "mug", Parent: "pewter", MoreParents: []string{"metal"}})
	}))
	parents := map[string]string{}
	ok(t, store.Records(path, func(r store.Record) error {
		parents[r.Name] = fmt.Sprint(r.Parents)
		return nil
	}))
	if parents["mug"] != "[pewter metal]" || parents["metal"] != "[]" {
		t.Error(parents)
	}
}

func TestCopiesKeepContentAndHistory(t *testing.T) {
	r, path := newFile(t)
	ok(t, errors.Join(store.Compact(path), store.Backup(path, path+".copy"), store.Verify(path+".copy")))
	info, err := store.Stat(path + ".copy")
	commits, historyErr := store.History(path + ".copy")
	if ok(t, errors.Join(err, historyErr)); info.Digest != r.Snapshot().Digest() || len(commits) != 1 || commits[0].Message != "first" {
		t.Errorf("%+v, %+v", info, commits)
	}
	if err := store.Backup(path, path+".copy"); !errors.Is(err, fs.ErrExist) {
		t.Errorf("a backup over a file: %v", err)
	}
	if err := store.Compact(path + ".none"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("compacting no file: %v", err)
	}
}

func TestRecordsEndsWithTheCallersErrorOrPanic(t *testing.T) {
	_, path := newFile(t)
	enough, calls := errors.New("enough"), 0
	if err := store.Records(path, func(store.Record) error { calls++; return enough }); !errors.Is(err, enough) || calls != 1 {
		t.Errorf("%v after %d calls", err, calls)
	}
	defer func() {
		if got := recover(); got != "mine" {
			t.Errorf("recovered %v", got)
		}
	}()
	_ = store.Records(path, func(store.Record) error { panic("mine") })
}

func TestDamageIsFoundAndTheRestSaved(t *testing.T) {
	_, path := newFile(t)
	data, err := os.ReadFile(path)
	ok(t, errors.Join(err, os.WriteFile(path, bytes.ReplaceAll(data, []byte("is not"), []byte("is now")), 0o600)))
	for _, err := range []error{store.Verify(path), store.Backup(path, path+".copy"), store.Compact(path), store.Records(path, func(store.Record) error { return nil })} {
		if !errors.Is(err, store.ErrDamaged) {
			t.Error(err)
		}
	}
	damage, err := store.Salvage(path, path+".saved")
	if ok(t, errors.Join(err, store.Verify(path+".saved"))); damage.Sound != 2 || !slices.Equal(damage.Items, []string{"pewter"}) {
		t.Errorf("%+v", damage)
	}
}
