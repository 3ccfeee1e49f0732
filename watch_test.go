package itemreg_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/itemreg/itemreg"
)

type priceTag struct{ Price int8 }

// A watcher is a server that watches a file.
type watcher struct {
	*itemreg.Registry
	prices *itemreg.View[priceTag]
	judged atomic.Int32

	mu  sync.Mutex
	log bytes.Buffer
}

func (w *watcher) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.Write(p)
}

func (w *watcher) logged(text string) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return strings.Count(w.log.String(), text)
}

func (w *watcher) price(name string) int {
	if p, found := w.prices.Lookup(name); found {
		return int(p.Price)
	}
	return -1
}

func startWatcher(t *testing.T, path string) *watcher {
	t.Helper()
	w := new(watcher)
	var err error
	w.Registry, err = itemreg.Open(path, &itemreg.Options{
		ReadOnly: true,
		Logger:   slog.New(slog.NewTextHandler(w, nil)),
		Validate: func(s *itemreg.Snapshot) error {
			w.judged.Add(1)
			if _, found := s.Lookup("cursed"); found {
				return errors.New("nothing may be cursed")
			}
			return nil
		},
	})
	ok(t, err)
	w.prices, err = itemreg.Bind[priceTag](w.Registry)
	ok(t, err)
	var watching sync.WaitGroup
	watching.Go(func() { w.Watch(context.Background(), time.Millisecond) })
	t.Cleanup(func() {
		ok(t, w.Close())
		watching.Wait()
	})
	return w
}

func soon(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("timed out waiting until", what)
		}
	}
}

// somePolls gives a watcher the time to do what it should not.
func somePolls() { time.Sleep(50 * time.Millisecond) }

func changeList(e itemreg.Event) (list []string) {
	for _, c := range e.Changes {
		list = append(list, fmt.Sprint(c.Op, " ", c.Old, " ", c.New))
	}
	slices.Sort(list)
	return list
}

func TestChangeListHasInheritedChanges(t *testing.T) {
	base := func(weight int) def { return def{Name: "base_blade", Fields: fields{"weight": weight, "price": 1}} }
	r, path := create(t, itemreg.Options{}, base(3), def{Name: "sabre", Parent: "base_blade"}, def{Name: "gold_sabre", Parent: "sabre"}, priced("apple", 1))
	events := startWatcher(t, path).Subscribe(t.Context())
	ok(t, put(r, base(4)))
	equal(t, changeList(<-events), []string{"changed base_blade base_blade", "changed gold_sabre gold_sabre", "changed sabre sabre"})
	ok(t, r.Update(func(tx *itemreg.Tx) error {
		return errors.Join(tx.Rename("apple", "red_apple"), tx.Delete("gold_sabre"), tx.Put(priced("pear", 2)))
	}))
	equal(t, changeList(<-events), []string{"added <nil> pear", "removed gold_sabre <nil>", "renamed apple red_apple"})
}

func TestHeldItemOutlivesItsRemoval(t *testing.T) {
	r, path := create(t, itemreg.Options{}, priced("axe", 7), priced("bow", 1))
	w := startWatcher(t, path)
	held := item(t, w.Registry, "axe")
	decoded, _ := w.prices.Lookup("axe")
	ok(t, errors.Join(remove(r, "axe"), r.Compact(), w.Reload()))
	absent(t, w.Registry, "axe")
	price, _ := held.Field("price")
	equal(t, []any{held.Name(), price, decoded.Price, w.price("axe")}, []any{"axe", int64(7), int8(7), -1})
}

func TestWatchFollowsAReplacedFile(t *testing.T) {
	_, first := create(t, itemreg.Options{}, priced("axe", 1), priced("bow", 1))
	path := tempPath(t)
	copyOver(t, first, path)
	w := startWatcher(t, path)
	events := w.Subscribe(t.Context())

	ok(t, os.Rename(path, path+".old"))
	soon(t, "the gap is noticed", func() bool { return w.logged("not reloaded") > 0 })
	somePolls()
	equal(t, []int{w.price("axe"), w.logged("not reloaded")}, []int{1, 1})

	_, second := create(t, itemreg.Options{}, priced("axe", 2), priced("bow", 1))
	copyOver(t, second, path+".new")
	ok(t, os.Rename(path+".new", path))
	equal(t, changeList(<-events), []string{"changed axe axe"})
	ok(t, put(open(t, path), priced("axe", 3)))
	soon(t, "the commit is served and counted", func() bool { return w.Counters().Reloads == 2 })
	equal(t, w.price("axe"), 3)
	equal(t, w.Counters(), itemreg.Counters{Revision: 2, Items: 2, Reloads: 2, Failures: 1})
}

func TestWatchFollowsASwappedLink(t *testing.T) {
	link := filepath.Join(t.TempDir(), "current")
	deploy := func(price int) {
		r, _ := create(t, itemreg.Options{}, priced("axe", price))
		dir := t.TempDir()
		ok(t, r.Snapshot().Strip(filepath.Join(dir, "items.db")))
		if err := errors.Join(os.Symlink(dir, link+".new"), os.Rename(link+".new", link)); err != nil {
			t.Skip("this system cannot swap links:", err)
		}
	}
	deploy(1)
	w := startWatcher(t, filepath.Join(link, "items.db"))
	for price := 2; price < 5; price++ {
		deploy(price)
		soon(t, "the new folder is served", func() bool { return w.price("axe") == price })
	}
	equal(t, item(t, w.Registry, "axe").Name(), "axe")
}

// copyOver writes in place, as cp does.
func copyOver(t *testing.T, from, to string) {
	t.Helper()
	data, err := os.ReadFile(from)
	ok(t, err)
	ok(t, os.WriteFile(to, data, 0o666))
}

func TestWatchOutlastsASlowCopy(t *testing.T) {
	_, first := create(t, itemreg.Options{}, priced("axe", 1))
	_, second := create(t, itemreg.Options{}, priced("axe", 2))
	path := tempPath(t)
	copyOver(t, first, path)
	w := startWatcher(t, path)
	data, err := os.ReadFile(second)
	ok(t, err)
	for _, size := range []int{0, 100, 3 * 4096} {
		failures := w.Counters().Failures
		ok(t, os.WriteFile(path, data[:size], 0o666))
		soon(t, "the damage is noticed", func() bool { return w.Counters().Failures > failures })
		equal(t, w.price("axe"), 1)
	}
	copyOver(t, second, path)
	soon(t, "the whole file is served", func() bool { return w.price("axe") == 2 && w.Counters().Problem == "" })
}

func TestRefusalIsReportedAndJudgedOnce(t *testing.T) {
	r, path := create(t, itemreg.Options{}, priced("axe", 1))
	w := startWatcher(t, path)
	ok(t, put(r, priced("axe", 2), priced("cursed", 1)))
	soon(t, "the validator refuses", func() bool { return w.logged("nothing may be cursed") > 0 })
	somePolls()
	equal(t, []int{w.price("axe"), w.logged("not reloaded"), int(w.judged.Load())}, []int{1, 1, 2})
	is(t, w.Reload(), itemreg.ErrRefused)
	equal(t, w.Counters().Failures, uint64(1))

	ok(t, r.Update(func(tx *itemreg.Tx) error { return errors.Join(tx.Delete("cursed"), tx.Put(priced("axe", 300))) }))
	soon(t, "the view refuses", func() bool { return w.Counters().Failures == 2 })
	fails(t, errors.New(w.Counters().Problem), "axe", "300")
	equal(t, w.price("axe"), 1)

	ok(t, put(r, priced("axe", 3)))
	soon(t, "the repair is served", func() bool { return w.logged("items reloaded") == 1 })
	equal(t, w.Counters(), itemreg.Counters{Revision: 4, Items: 1, Reloads: 1, Failures: 2})
}

func TestSlowSubscriberBlocksNobody(t *testing.T) {
	r, err := itemreg.New(priced("axe", 0))
	ok(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	slow, quick, gone := r.Subscribe(t.Context()), r.Subscribe(t.Context()), r.Subscribe(ctx)
	for n := range 100 {
		ok(t, put(r, priced(fmt.Sprint("gem_", n), n)))
		equal(t, changeList(<-quick), []string{fmt.Sprint("added <nil> gem_", n)})
	}
	cancel()
	for range gone { // it ends
	}
	_, err = itemreg.Bind[priceTag](r)
	ok(t, errors.Join(err, r.Close()))
	_, more := <-quick
	equal(t, more, false)

	revision, added, events := uint64(1), 0, 0
	for e := range slow {
		equal(t, e.Old.Revision(), revision)
		revision, added, events = e.New.Revision(), added+len(e.Changes), events+1
	}
	equal(t, []any{revision, added, events <= 2}, []any{uint64(101), 100, true})
}

func TestInstallJudgesTheCandidateFirst(t *testing.T) {
	dir := t.TempDir()
	release := func(name string, defs ...def) string {
		r, err := itemreg.New(defs...)
		ok(t, err)
		ok(t, r.Snapshot().Strip(filepath.Join(dir, name)))
		return filepath.Join(dir, name)
	}
	path := release("items.db", priced("axe", 1))
	w := startWatcher(t, path)
	_, working := create(t, itemreg.Options{}, priced("axe", 5))
	cut := release("cut.db", priced("axe", 6))
	ok(t, os.Truncate(cut, 3*4096))

	is(t, w.Install(release("a.db", priced("axe", 300))), itemreg.ErrRefused)
	is(t, w.Install(release("b.db", priced("cursed", 1))), itemreg.ErrRefused)
	is(t, w.Install(cut), itemreg.ErrDamaged)
	fails(t, w.Install(working), "is a working registry")
	fails(t, startWatcher(t, working).Install(path), "only a release copy is replaced")
	somePolls()
	equal(t, []any{w.price("axe"), w.Counters().Failures, w.Counters().Problem != ""}, []any{1, uint64(4), true})
	equal(t, open(t, path).Snapshot().Digest(), w.Snapshot().Digest())

	ok(t, w.Install(release("c.db", priced("axe", 2), priced("Bow", 3))))
	somePolls()
	equal(t, w.price("axe"), 2)
	equal(t, w.Counters(), itemreg.Counters{Revision: 1, Items: 2, Reloads: 1, Failures: 4})
	equal(t, item(t, open(t, path), "bow").Name(), "Bow")

	installer := open(t, release("other.db", priced("axe", 1)))
	ok(t, installer.Install(release("d.db", priced("axe", 2))))
	ok(t, os.WriteFile(filepath.Join(dir, "other.db.names"), []byte("nonsense\n"), 0o666))
	fails(t, installer.Check(), "other.db.names")
}
