package fleet

import (
	"strings"
	"testing"
	"time"
)

// backup returns a function that takes NATS back to its present data.
func (w *world) backup() (restore func()) {
	dir := w.t.TempDir()
	connected := func() {
		eventually(w.t, func() error { return w.publisher.conn.FlushTimeout(time.Second) })
	}
	ok(w.t, w.Backup(dir))
	connected()
	return func() {
		ok(w.t, w.Restore(dir))
		connected()
	}
}

func TestFollowersGoBackWithABackup(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, nil)
	w.publish(1)
	restore := w.backup()
	w.publish(2)
	w.publish(3)
	servers := []*gameServer{w.started("game")}

	restore()
	ok(t, servers[0].Sync(t.Context()))
	equal(t, servers[0].price(), 1)
	w.logged(`msg="channel went back" channel=live from=3 to=1`)
	w.converge(servers, 1, 1, 0)
	w.converge(servers, 4, w.publish(4).Number, 0)
}

func TestFollowerSaysWhyItCannotGoBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, nil)
	w.publish(unlucky)
	restore := w.backup()
	w.publish(2)
	g := w.started("game")
	ok(t, g.Sync(t.Context()))

	restore()
	fails(t, g.Sync(t.Context()), "release 1", "the price is unlucky")
	w.converge([]*gameServer{g}, 2, 0, 1)
}

func TestOlderPointerOfAClusterMustLast(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 3, nil)
	w.publish(1)
	restore := w.backup()
	w.publish(2)
	g, f := w.server("game"), w.connect(w.URL())
	g.poll, f.staleLeader = time.Hour, time.Second // so only the end of its doubt can wake it
	ok(t, g.startOn(t.Context(), w, f))
	w.converge([]*gameServer{g}, 2, 2, 0)

	restore()
	fails(t, g.Sync(t.Context()), "older state of the channel, at release 1")
	w.converge([]*gameServer{g}, 1, 1, 0)
	equal(t, strings.Count(w.log.String(), "channel seems to have gone back"), 1)
}

func TestAwaitBelievesNoOldReport(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, nil)
	ctx := t.Context()
	w.publish(1)
	g := w.started("game")
	w.converge([]*gameServer{g}, 1, 1, 0)
	c, err := w.publisher.Await(ctx, "live", 20*time.Second) // less than a heartbeat
	ok(t, err)
	equal(t, c.Servers[0].State, StateCurrent)
	restore := w.backup()
	w.converge([]*gameServer{g}, 2, w.publish(2).Number, 0)

	g.fleet.Close() // it stays at release 2, and does not sign off
	restore()
	c, err = w.publisher.Await(ctx, "live", time.Millisecond)
	fails(t, err, "release 1 is not served everywhere: 0 current, 0 behind, 0 refused, 0 silent, 1 unconfirmed")
	equal(t, c.Servers[0].State, StateUnconfirmed)
}

func TestReportOfAnotherReleaseWithTheSameNumber(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, nil)
	w.publish(1)
	g := w.started("game")
	w.converge([]*gameServer{g}, 1, 1, w.publish(unlucky).Number)
	g.fleet.Close()

	ok(t, w.publisher.js.DeleteKeyValue(t.Context(), "itemreg-channels"))
	w.publish(3)
	w.publish(4)
	s := w.live().Servers[0]
	equal(t, []any{s.Release, s.Refused == nil}, []any{0, true})
}
