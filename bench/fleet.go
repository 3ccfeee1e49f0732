package main

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/fleet"
	"github.com/itemreg/itemreg/internal/testkit/natstest"
)

func init() { register(75, "fleet", benchFleet) }

// A testFleet is a cluster, a publisher and its followers, all in this process.
type testFleet struct {
	catalogue
	url       string
	master    *itemreg.Registry
	publisher *fleet.Fleet
	views     []*itemreg.View[item]
	events    []<-chan itemreg.Event
}

func benchFleet(r *run) error {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	nodes := pick(r, 1, 3)
	cluster, err := natstest.Start(r.path("nats"), nodes, func(o *server.Options) { o.SyncAlways = true })
	if err != nil {
		return err
	}
	defer cluster.Close()
	n := pick(r, 1000, 25760)
	if r.real != nil {
		n = len(r.real)
	}
	t := &testFleet{catalogue: r.catalogue(n), url: cluster.URL()}
	if t.master, err = r.freshRegistry(t.catalogue, "master"); err != nil {
		return err
	}
	quiet := &fleet.Options{Logger: slog.New(slog.DiscardHandler)}
	if t.publisher, err = fleet.Connect(t.url, quiet); err != nil {
		return err
	}
	defer t.publisher.Close()
	release, err := t.publisher.Publish(ctx, "live", t.master, nil)
	if err != nil {
		return err
	}

	// The followers stay until the section ends.
	follow := func() (stop func()) {
		f, err := fleet.Connect(t.url, quiet)
		must(err)
		var view *itemreg.View[item]
		name := fmt.Sprint("server-", len(t.views))
		follower, err := f.Follow(ctx, "live", r.path(name+"/items.db"), &fleet.FollowOptions{Name: name, Bind: func(reg *itemreg.Registry) (err error) {
			view, err = itemreg.Bind[item](reg)
			return err
		}})
		must(err)
		t.views, t.events = append(t.views, view), append(t.events, follower.Registry().Subscribe(ctx))
		return func() {
			must(follower.Close())
			f.Close()
		}
	}
	rows := [][]string{{"Followers", "Publish, until the channel moves", "From there to the last follower", "In all"}}
	for _, followers := range pick(r, []int{3}, []int{1, 10, 50}) {
		for len(t.views) < followers {
			defer follow()()
		}
		var moving, following, all []float64
		for range pick(r, 1, 3) {
			moved, served := t.publishOne(ctx)
			moving, following, all = append(moving, moved), append(following, served-moved), append(all, served)
		}
		rows = append(rows, []string{grouped(followers), duration(percentile(moving, 50)), duration(percentile(following, 50)), duration(percentile(all, 50))})
	}
	printTable(fmt.Sprintf("A release of %s items, %s as an object; NATS nodes: %d, syncing every write; all share this machine's threads and disk",
		grouped(n), megabytes(release.Size), nodes), rows)
	printTable("What that cluster answers, with its clients on the same threads", t.capacity(ctx, pick(r, 50*time.Millisecond, time.Second)))
	return nil
}

// publishOne returns the nanoseconds until NATS announced the move, and until
// the last follower's view had the change.
func (t *testFleet) publishOne(ctx context.Context) (moved, served float64) {
	conn, err := nats.Connect(t.url)
	must(err)
	defer conn.Close()
	announced := make(chan time.Time, 1)
	_, err = conn.Subscribe("itemreg.moved.live", func(*nats.Msg) { announced <- time.Now() })
	must(err)
	must(conn.Flush())
	t.items[0].Price++
	must(t.master.Update(func(tx *itemreg.Tx) error { return tx.Put(t.definition(0)) }))

	var publishing sync.WaitGroup
	defer publishing.Wait()
	start := time.Now()
	publishing.Go(func() {
		_, err := t.publisher.Publish(ctx, "live", t.master, nil)
		must(err)
	})
	for i, view := range t.views {
		<-t.events[i]
		if it, _ := view.Lookup(t.names[0]); it.Price != t.items[0].Price {
			must(fmt.Errorf("follower %d lacks the release", i))
		}
	}
	served = float64(time.Since(start))
	return float64((<-announced).Sub(start)), served
}

// capacity sends each request that followers make from many clients at once.
func (t *testFleet) capacity(ctx context.Context, length time.Duration) [][]string {
	const clients = 32
	rate := func(prepare func(jetstream.JetStream) func() int) float64 {
		var requests []func() int
		for range clients {
			conn, err := nats.Connect(t.url)
			must(err)
			defer conn.Close()
			js, err := jetstream.New(conn)
			must(err)
			requests = append(requests, prepare(js))
		}
		var asking sync.WaitGroup
		var mu sync.Mutex
		total, start := 0, time.Now()
		for _, request := range requests {
			asking.Go(func() {
				for time.Since(start) < length {
					n := request()
					mu.Lock()
					total += n
					mu.Unlock()
				}
			})
		}
		asking.Wait()
		return float64(total) / time.Since(start).Seconds()
	}
	onBucket := func(name string, request func(jetstream.KeyValue) error) float64 {
		return rate(func(js jetstream.JetStream) func() int {
			kv, err := js.KeyValue(ctx, name)
			must(err)
			return func() int {
				must(request(kv))
				return 1
			}
		})
	}
	reads := onBucket("itemreg-channels", func(kv jetstream.KeyValue) error {
		_, err := kv.Get(ctx, "live")
		return err
	})
	writes := onBucket("itemreg-servers", func(kv jetstream.KeyValue) error {
		_, err := kv.PutString(ctx, "probe.a", `{"name":"server-1000","release":10,"revision":1000,"items":25760}`)
		return err
	})
	bytes := rate(func(js jetstream.JetStream) func() int {
		stream, err := js.Stream(ctx, "OBJ_itemreg-releases")
		must(err)
		return func() int {
			chunk, err := stream.GetMsg(ctx, 1, jetstream.WithGetMsgSubject("$O.itemreg-releases.C.>"))
			must(err)
			return len(chunk.Data)
		}
	})
	return [][]string{{"Request", "In a second"}, {"Reads of a channel", figure(reads)}, {"Status reports", figure(writes)}, {"Chunks of an object", megabytes(int64(bytes))}}
}
