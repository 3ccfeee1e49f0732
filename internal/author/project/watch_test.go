package project

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/itemreg/itemreg/search"
)

type watching struct {
	*folder
	reports chan Report
	allow   chan struct{}
}

// watch starts Watch and waits for its first build. Unless opts say otherwise, only events can wake it.
func watch(t *testing.T, archive string, opts WatchOptions) *watching {
	t.Helper()
	t.Parallel()
	w := &watching{newFolder(t, archive), make(chan Report, 1000), make(chan struct{})}
	opts.Allow, opts.Report = w.allow, func(r Report) { w.reports <- r }
	if opts.Quiet == 0 {
		opts.Quiet = 20 * time.Millisecond
	}
	if opts.Poll == 0 {
		opts.Poll = time.Hour
	}
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- Watch(ctx, w.dir, w.db, opts) }()
	t.Cleanup(func() { cancel(); w.must(<-done) })
	w.until("the first build", func(r Report) bool { return r.Err == nil })
	return w
}

func (w *watching) until(what string, reached func(Report) bool) Report {
	w.Helper()
	var last Report
	for deadline := time.After(30 * time.Second); ; {
		select {
		case last = <-w.reports:
			if reached(last) {
				return last
			}
		case <-deadline:
			w.Fatalf("waited in vain for %s; the last error was %v", what, last.Err)
		}
	}
}

func (w *watching) untilItems(n int) {
	w.Helper()
	w.until(fmt.Sprint(n, " items"), func(r Report) bool { return r.Err == nil && r.Result.Snapshot.Len() == n })
}

func (w *watching) untilHeld(why string) {
	w.Helper()
	w.until(why, func(r Report) bool { return errors.Is(r.Err, ErrHeld) && strings.Contains(r.Err.Error(), why) })
}

func rows(prefix string, n int) string {
	text := "key,price,tags\n"
	for i := range n {
		text += fmt.Sprintf("%s_%d,%d,%s\n", prefix, i, i, prefix)
	}
	return text
}

func TestWatchSeesEveryWayOfSaving(t *testing.T) {
	w := watch(t, "sources: [\"data/**/*.csv\"]\n-- data/a.csv --\n"+rows("ore", 1), WatchOptions{})
	w.write("data/a.csv", rows("ore", 2))
	w.untilItems(2)
	// As Excel does: a lock file, a draft, the old file away, the draft in its place.
	for n := 3; n < 5; n++ {
		w.write("data/~$a.csv", "\x00lock")
		w.write("data/A1B2C3", rows("ore", n))
		w.must(os.Rename(w.path("data/a.csv"), w.path("data/D4E5.tmp")))
		w.must(os.Rename(w.path("data/A1B2C3"), w.path("data/a.csv")))
		w.untilItems(n)
	}
	w.write("data/new/deep/b.csv", rows("bar", 1))
	w.untilItems(5)
	w.write("data/new/deep/b.csv", rows("bar", 2))
	w.untilItems(6)

	w.write(FileName, "sources: [\"data/**/*.csv\", more/c.csv]\n")
	w.until("the missing file", func(r Report) bool { return r.Err != nil })
	w.write("more/c.csv", rows("gem", 1))
	w.untilItems(7)
	w.write("migrations/0001_x.yaml", "steps:\n- rename: jewel\n  to: gem_0\n")
	w.until("the migration", func(r Report) bool { return r.Err == nil && r.Result.Snapshot.DataVersion() == 1 })
}

func TestWatchRemovesARowAndThenAFile(t *testing.T) {
	w := watch(t, "sources: ['*.csv']\n-- a.csv --\n"+rows("ore", 3)+"-- b.csv --\n"+rows("gem", 3), WatchOptions{})
	server := w.open()
	index := search.Follow(server)
	held, _ := server.Lookup("gem_2")
	gems := func() [3]int {
		w.must(server.Reload())
		s := server.Snapshot()
		return [3]int{s.Len() - 3, len(slices.Collect(s.ByTag("gem"))), len(index.Search(search.Query{Text: "gem"}))}
	}
	w.write("b.csv", rows("gem", 2))
	w.untilItems(5)
	equal(t, "gems by lookup, tag and search", gems(), [3]int{2, 2, 2})
	w.must(os.Remove(w.path("b.csv")))
	w.untilItems(3)
	equal(t, "gems by lookup, tag and search", gems(), [3]int{})
	equal(t, "the item that was held", held.Fields()["price"], any(int64(2)))
}

func TestWatchWaitsForAQuietPeriod(t *testing.T) {
	w := watch(t, "sources: [a.csv]\n-- a.csv --\n"+rows("ore", 40), WatchOptions{Quiet: 2 * time.Second, AllowRemove: true})
	for _, text := range []string{"", rows("ore", 20), rows("ore", 41)} {
		w.write("a.csv", text)
		time.Sleep(50 * time.Millisecond)
	}
	r := w.until("any build", func(Report) bool { return true })
	w.must(r.Err)
	equal(t, "items and revision", [2]int{r.Result.Snapshot.Len(), int(r.Result.Revision)}, [2]int{41, 2})
}

func TestWatchHoldsAHalfWrittenFile(t *testing.T) {
	w := watch(t, "sources: [a.csv]\n-- a.csv --\n"+rows("ore", 40), WatchOptions{})
	w.write("a.csv", "")
	w.until("the empty file", func(r Report) bool { return r.Err != nil })
	w.write("a.csv", rows("ore", 20))
	w.untilHeld("remove 20 of 40")
	w.write("a.csv", rows("ore", 39))
	w.untilHeld("remove 1 of 40")
	w.write("a.csv", rows("ore", 41))
	w.untilItems(41)
	equal(t, "revision", w.open().Snapshot().Revision(), 2)

	w.write("a.csv", rows("ore", 5))
	w.untilHeld("remove 36 of 41")
	w.allow <- struct{}{}
	w.untilItems(5)
	w.write("a.csv", rows("ore", 4))
	w.untilItems(4)
}

func TestWatchPollsForWhatNoEventShows(t *testing.T) {
	w := watch(t, "sources: [live/a.csv]\n-- live/a.csv --\n"+rows("ore", 1), WatchOptions{Poll: 20 * time.Millisecond})
	w.write("elsewhere/a.csv", rows("ore", 2))
	w.must(os.Remove(w.path("live/a.csv")))
	if err := os.Symlink(w.path("elsewhere/a.csv"), w.path("live/a.csv")); err != nil {
		t.Skip(err)
	}
	w.untilItems(2)
	w.write("elsewhere/a.csv", rows("ore", 3))
	w.untilItems(3)
}

func TestWhatIsHeld(t *testing.T) {
	start := "sources: [big/*.csv, small/*.csv]\ntranslations: [t.csv]\n-- t.csv --\nkey,de\nore_0,Erz\n-- big/a.csv --\n" +
		rows("ore", 100) + "-- small/b.csv --\n" + rows("gem", 8)
	for why, change := range map[string]func(*folder){
		"b.csv is empty":       func(f *folder) { f.write("small/b.csv", rows("gem", 0)) },
		"b.csv has 4 rows":     func(f *folder) { f.write("small/b.csv", rows("gem", 4)) },
		"b.csv is gone":        func(f *folder) { f.must(os.RemoveAll(f.path("small"))) },
		"t.csv is empty":       func(f *folder) { f.write("t.csv", "key,de\n") },
		"remove 11 of 108":     func(f *folder) { f.write("big/a.csv", rows("ore", 89)) },
		"no: ten rows":         func(f *folder) { f.write("big/a.csv", rows("ore", 90)) },
		"no: the file renamed": func(f *folder) { f.must(os.Rename(f.path("small/b.csv"), f.path("big/c.csv"))) },
	} {
		f := newFolder(t, start)
		f.build()
		change(f)
		_, err := f.try(BuildOptions{Hold: true})
		if strings.HasPrefix(why, "no:") {
			f.must(err)
		} else if !errors.Is(err, ErrHeld) || !strings.Contains(err.Error(), why) {
			t.Errorf("got %v, want %q", err, why)
		}
		f.build() // a plain build is never held
	}
}
