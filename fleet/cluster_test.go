package fleet

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

// bulkyShop is a catalogue whose object has a little more than size bytes.
func bulkyShop(t *testing.T, price, size int) *itemreg.Registry {
	noise := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	r, err := itemreg.New(itemreg.Definition{Name: "Axe", Fields: map[string]any{"price": price, "lore": hex.EncodeToString(noise)}})
	ok(t, err)
	return r
}

// The steps share one cluster and build on each other.
func TestFiftyFollowersOnThreeNodes(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 3, nil)
	ctx := t.Context()
	step := func(name string) func() {
		start := time.Now()
		t.Log(name)
		return func() { t.Log("  took", time.Since(start).Round(time.Millisecond)) }
	}

	done := step("the first release")
	w.publish(1)
	for _, stream := range []string{"OBJ_itemreg-releases", "KV_itemreg-channels", "KV_itemreg-servers"} {
		s, err := w.publisher.js.Stream(ctx, stream)
		ok(t, err)
		equal(t, s.CachedInfo().Config.Replicas, 3)
	}
	var servers []*gameServer
	followers := testenv.Size(6, 50)
	for i := range followers {
		servers = append(servers, w.started(fmt.Sprint("game-", i)))
	}
	w.converge(servers, 1, 1, 0)
	w.converge(servers, 2, w.publish(2).Number, 0)
	done()

	done = step("a follower was away")
	ok(t, servers[0].Close())
	w.converge(servers[1:], 3, w.publish(3).Number, 0)
	w.converge(servers[1:], 4, w.publish(4).Number, 0)
	equal(t, servers[0].price(), 2)
	ok(t, servers[0].start(ctx, w))
	w.converge(servers, 4, 4, 0)
	done()

	done = step("two publishers race")
	rival := w.connect(w.URL())
	for round := range 3 {
		var releases [2]Release
		var errs [2]error
		var racing sync.WaitGroup
		for i, f := range []*Fleet{w.publisher, rival} {
			r := shop(t, 20+2*round+i)
			racing.Go(func() { releases[i], errs[i] = f.Publish(ctx, "live", r, nil) })
		}
		racing.Wait()
		ok(t, errors.Join(errs[:]...))
		last := 0
		if releases[1].Number > releases[0].Number {
			last = 1
		}
		equal(t, []int{releases[1-last].Number, releases[last].Previous, releases[last].Number}, []int{5 + 2*round, 5 + 2*round, 6 + 2*round})
		w.converge(servers, 20+2*round+last, releases[last].Number, 0)
	}
	done()

	done = step("an object is damaged")
	good, price := w.live().Current, servers[0].price()
	bad := w.publishDamaged(shop(t, 30), flipBit)
	w.converge(servers, price, good, bad.Number)
	fails(t, errors.New(w.live().Servers[0].Refused.Reason), "damaged", "SHA-256")
	w.converge(servers, 30, w.publish(30).Number, 0)
	done()

	// The first node leads the objects and stops at the first chunk. The second
	// leads the channels and stops when the object is complete.
	for i, stop := range []struct{ stream, subject string }{
		{"OBJ_itemreg-releases", "$O.itemreg-releases.C.>"},
		{"KV_itemreg-channels", "$O.itemreg-releases.M.>"},
	} {
		done = step("the leader of " + stop.stream + " stops during a publish")
		leader := -1
		eventually(t, func() error {
			if leader = w.Leader(stop.stream); leader < 0 {
				return errors.New("no leader")
			}
			return nil
		})
		spy := w.connect(strings.Join(slices.Delete(strings.Split(w.URL(), ","), leader, leader+1), ","))
		ok(t, spy.online(ctx))
		stopped := make(chan struct{})
		once := sync.OnceFunc(func() {
			w.Stop(leader)
			close(stopped)
		})
		_, err := spy.conn.Subscribe(stop.subject, func(*nats.Msg) { once() })
		ok(t, errors.Join(err, spy.conn.Flush()))

		before := w.live().Current
		release, err := w.publisher.Publish(ctx, "live", bulkyShop(t, 40+i, 2*chunkSize), nil)
		ok(t, err)
		equal(t, []any{release.Number, release.Size > 2*chunkSize}, []any{before + 1, true})
		select {
		case <-stopped:
		case <-time.After(time.Minute):
			t.Fatal("the node was not stopped")
		}
		spy.Close()
		w.converge(servers, 40+i, release.Number, 0)
		ok(t, w.Restart(leader))
		eventually(t, func() error { return w.whole(stop.stream) })
		done()
	}

	done = step("a rollback")
	release, err := w.publisher.Rollback(ctx, "live", nil)
	ok(t, err)
	w.converge(servers, 40, release.Number, 0)
	done()
}

// whole returns nil when all three replicas of a stream are up to date.
func (w *world) whole(stream string) error {
	s, err := w.publisher.js.Stream(w.t.Context(), stream)
	if err != nil {
		return err
	}
	for _, replica := range s.CachedInfo().Cluster.Replicas {
		if !replica.Current {
			return fmt.Errorf("%s lags", replica.Name)
		}
	}
	return nil
}
