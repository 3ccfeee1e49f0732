package fleet

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/boltfile"
	"github.com/itemreg/itemreg/strhash"
)

func (w *world) loseAllData() {
	w.t.Helper()
	ctx, js := w.t.Context(), w.publisher.js
	ok(w.t, errors.Join(js.DeleteKeyValue(ctx, "itemreg-channels"), js.DeleteKeyValue(ctx, "itemreg-servers"), js.DeleteObjectStore(ctx, "itemreg-releases")))
}

func TestOldNumbersMeanNothingInNewBuckets(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, nil)
	w.publish(1)
	servers := []*gameServer{w.started("game")}
	w.converge(servers, 1, 1, 0)

	// The server refuses the new release 1, so it must not claim to serve that.
	w.loseAllData()
	w.converge(servers, 1, 0, w.publish(tooDear).Number)
	w.converge(servers, 2, w.publish(2).Number, 0)
	w.converge(servers, 2, 2, w.publish(tooDear).Number)

	// Nor has it refused the release 3 that is yet to come.
	w.loseAllData()
	w.converge(servers, 2, w.publish(2).Number, 0)
}

func TestPanicsAndRenamedColumnsTakeNoServerDown(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, nil)
	ctx := t.Context()
	w.publish(1, "coin")
	needsCoin := func(s *itemreg.Snapshot) error {
		coin, _ := s.Lookup("coin")
		_ = coin.Name()
		return nil
	}
	follow := func(name string, opts FollowOptions) *Follower {
		opts.Name = name
		f, err := w.publisher.Follow(ctx, "live", w.server(name).path, &opts)
		ok(t, err)
		t.Cleanup(func() { ok(t, f.Close()) })
		return f
	}
	running, g := follow("running", FollowOptions{Validate: needsCoin}), w.started("game")

	renamed, err := itemreg.New(itemreg.Definition{Name: "Axe", Fields: map[string]any{"cost": 2}})
	ok(t, err)
	_, err = w.publisher.Publish(ctx, "live", renamed, &PublishOptions{Force: true})
	ok(t, err)
	w.converge([]*gameServer{g}, 1, 1, 2)
	fails(t, g.Sync(ctx), "priced.Price")
	starting := follow("starting", FollowOptions{Bind: func(r *itemreg.Registry) error { return needsCoin(r.Snapshot()) }})
	for _, f := range []*Follower{running, starting} {
		fails(t, f.Sync(ctx), "release 2", "panic", "follow_test.go:")
		equal(t, f.Status().Release, 1)
	}
}

// A file in a newer format may be a working registry.
func TestNewerLocalFileIsKept(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, nil)
	w.publish(1)
	g := w.server("game")
	writer, err := boltfile.File{Path: g.path}.Lock()
	ok(t, err)
	ok(t, writer.Create(boltfile.EmptyHead(strhash.Hasher{Algorithm: "sha9"}, false), boltfile.Delta{}, nil))
	writer.Unlock()
	ok(t, g.start(t.Context(), w))
	equal(t, g.price(), 1)
	_, err = load(g.path + ".newer")
	equal(t, errors.Is(err, itemreg.ErrTooNew), true)
}

func TestFollowerLeavesNothingBehind(t *testing.T) {
	w := newWorld(t, 1, nil)
	w.publish(1)
	g := w.started("game")
	killed, old := filepath.Join(filepath.Dir(g.path), tempPrefix+"1"), time.Now().Add(-2*time.Hour)
	ok(t, errors.Join(os.Mkdir(killed, 0o777), os.Chtimes(killed, old, old)))
	w.converge([]*gameServer{g}, 2, w.publish(2).Number, 0)
	files, err := filepath.Glob(filepath.Join(filepath.Dir(g.path), "*"))
	ok(t, err)
	equal(t, files, []string{g.path, g.path + namesSuffix})

	// The NATS client closes a connection for good after some errors of the server.
	g.fleet.conn.Close()
	noGoroutineIn(t, "fleet.(*F")
	fails(t, errors.New(w.log.String()), "following has stopped")
}
