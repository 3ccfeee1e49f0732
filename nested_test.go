package itemreg_test

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/itemreg/itemreg"
)

func setPrice(price int) func(*itemreg.Tx) error {
	return func(tx *itemreg.Tx) error {
		return tx.Put(itemreg.Definition{Name: "sword", Fields: map[string]any{"price": price}})
	}
}

// inCallbacks calls check inside Update, and inside Validate for a commit and for a reload.
func inCallbacks(t *testing.T, check func(r *itemreg.Registry, where string)) {
	path, where := filepath.Join(t.TempDir(), "items.db"), ""
	var r *itemreg.Registry
	r, err := itemreg.Open(path, &itemreg.Options{Create: true, Logger: slog.New(slog.DiscardHandler), Validate: func(*itemreg.Snapshot) error {
		if where != "" {
			check(r, where)
		}
		return nil
	}})
	ok(t, err)
	ok(t, errors.Join(r.Update(setPrice(1)), r.Update(setPrice(2))))
	ok(t, r.Update(func(*itemreg.Tx) error { check(r, "Update"); return nil }))
	where = "Validate of a commit"
	ok(t, r.Update(setPrice(3)))
	other, err := itemreg.Open(path, nil)
	ok(t, err)
	ok(t, other.Update(setPrice(4)))
	where = "Validate of a reload"
	ok(t, r.Reload())
}

func TestEveryReadWorksInsideACommit(t *testing.T) {
	inCallbacks(t, func(r *itemreg.Registry, where string) {
		read := func() {
			first, err := r.SnapshotAt(1)
			if err != nil {
				t.Errorf("in %s: %v", where, err)
				return
			}
			it, _ := first.Lookup("sword")
			commits, err := r.History()
			err = errors.Join(err, r.Check(), r.Backup(filepath.Join(t.TempDir(), "copy.db")))
			if price, _ := it.Int("price"); price != 1 || len(commits) < 2 || r.Counters().Items != 1 || err != nil {
				t.Errorf("in %s: the first price is %d, there are %d commits, %v", where, price, len(commits), err)
			}
		}
		read()
		done := make(chan struct{})
		go func() { read(); close(done) }()
		<-done
	})
}

func TestNestedWritesFail(t *testing.T) {
	inCallbacks(t, func(r *itemreg.Registry, where string) {
		errs := []error{r.Update(setPrice(9)), r.Revert(1, nil), r.Reload(), r.Install("other.db"), r.Compact(), r.Close()}
		if _, err := itemreg.Bind[struct{ Price int }](r); where != "Update" {
			errs = append(errs, err)
		}
		for i, err := range errs {
			if !errors.Is(err, itemreg.ErrNested) {
				t.Errorf("in %s, call %d: %v", where, i, err)
			}
		}
		r.Watch(context.Background(), time.Hour)
	})
}

func TestAWriteThatACommitWaitsForFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, err := itemreg.New()
		ok(t, err)
		err = r.Update(func(*itemreg.Tx) error {
			inner := make(chan error)
			go func() { inner <- r.Update(setPrice(1)) }()
			return <-inner
		})
		if !errors.Is(err, itemreg.ErrNested) {
			t.Error(err)
		}
	})
}

func TestWatchEndsWithClose(t *testing.T) {
	path := filepath.Join(t.TempDir(), "items.db")
	r, err := itemreg.Open(path, &itemreg.Options{Create: true, Logger: slog.New(slog.DiscardHandler)})
	ok(t, err)
	other, err := itemreg.Open(path, nil)
	ok(t, errors.Join(err, other.Update(setPrice(1))))
	events, done := r.Subscribe(context.Background()), make(chan struct{})
	go func() { r.Watch(context.Background(), time.Hour); close(done) }()
	<-events // the watch has had its first look, and waits for the next
	ok(t, r.Close())
	<-done
}
