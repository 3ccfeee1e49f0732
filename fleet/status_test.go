package fleet

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

func TestStatusNeedsNoAgreeingClocks(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, nil)
	w.publish(1)
	w.converge([]*gameServer{w.started("game")}, 1, 1, 0)
	for _, skew := range []time.Duration{-time.Hour, time.Hour} {
		url, err := w.SkewedURL(skew)
		ok(t, err)
		channels, err := w.connect(url).Status(t.Context())
		ok(t, err)
		s := channels[0].Servers[0]
		equal(t, []any{s.Silent, time.Until(s.Seen).Round(time.Hour)}, []any{false, skew})
		equal(t, channels[0].Time.Sub(s.Seen).Round(time.Hour), time.Duration(0))
	}
}

func TestStatesOfServers(t *testing.T) {
	now := time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC)
	p := pointer{Current: 2, Releases: []Release{{Number: 2, Revision: 7, Content: "b"}, {Number: 1, Content: "a"}}}
	for _, c := range []struct {
		report report
		age    time.Duration
		want   State
	}{
		{report{Server: Server{Release: 2, Revision: 7}, Content: "b"}, 0, StateCurrent},
		{report{Server: Server{Release: 2, Revision: 7}, Content: "b"}, time.Minute, StateUnconfirmed},
		{report{Server: Server{Release: 2, Revision: 7}, Content: "b"}, 3 * time.Minute, StateSilent},
		{report{Server: Server{Release: 2, Revision: 7}, Content: "c"}, 0, StateBehind},
		{report{Server: Server{Release: 1}, Content: "a"}, time.Minute, StateBehind},
		{report{Server: Server{Release: 1, Refused: &Refusal{Release: 2}}, Content: "a"}, 0, StateRefused},
		// The followers of the first release give no content, and answer no roll call.
		{report{Server: Server{Release: 2, Revision: 7}}, time.Minute, StateCurrent},
		{report{Server: Server{Release: 2, Revision: 8}}, 0, StateBehind},
	} {
		c.report.Seen = now.Add(-c.age)
		if got := newChannel("live", p, []report{c.report}, now, now.Add(-time.Second)).Servers[0].State; got != c.want {
			t.Errorf("%+v at the age of %v is %s, want %s", c.report, c.age, got, c.want)
		}
	}
}

func TestStatusMissesNoServerThatIsReporting(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, nil)
	w.publish(1)
	const servers = 4
	ctx, stop := context.WithCancel(t.Context())
	var reporting sync.WaitGroup
	defer reporting.Wait()
	defer stop()
	bucket := w.buckets().servers
	for i := range servers {
		key := fmt.Sprint("live.", i)
		_, err := bucket.PutString(ctx, key, "{}")
		ok(t, err)
		reporting.Go(func() {
			for ctx.Err() == nil {
				_, _ = bucket.PutString(ctx, key, "{}")
			}
		})
	}
	for range 100 {
		equal(t, len(w.live().Servers), servers)
	}
}

// A stalledBucket lets a watcher's queue fill, and then ends the reader's time.
type stalledBucket struct {
	jetstream.KeyValue
	t      *testing.T
	cancel func()
}

func (b stalledBucket) WatchAll(ctx context.Context, opts ...jetstream.WatchOpt) (jetstream.KeyWatcher, error) {
	watcher, err := b.KeyValue.WatchAll(context.WithoutCancel(ctx), opts...)
	ok(b.t, err)
	eventually(b.t, func() error {
		if queue := watcher.Updates(); len(queue) < cap(queue) {
			return fmt.Errorf("%d entries are queued", len(queue))
		}
		return nil
	})
	b.cancel()
	return watcher, nil
}

// noGoroutineIn waits until no goroutine is in a function with this in its name.
func noGoroutineIn(t *testing.T, name string) {
	t.Helper()
	eventually(t, func() error {
		stacks := make([]byte, 8<<20)
		if all := string(stacks[:runtime.Stack(stacks, true)]); strings.Contains(all, name) {
			return fmt.Errorf("%s still runs:\n%s", name, all)
		}
		return nil
	})
}

func TestStatusThatIsCutShortLeavesNoGoroutine(t *testing.T) {
	w := newWorld(t, 1, nil)
	w.publish(1)
	b := w.buckets()
	for i := range 600 {
		_, err := b.servers.PutString(t.Context(), fmt.Sprint("live.", i), "{}")
		ok(t, err)
	}
	// Whether the client delivers one more entry before it is stopped is a race.
	for bucket, tries := b.servers, 0; tries < 10; tries++ {
		ctx, cancel := context.WithCancel(t.Context())
		b.servers = stalledBucket{bucket, t, cancel}
		_, err := w.publisher.Status(ctx)
		fails(t, err, "canceled")
	}
	noGoroutineIn(t, "WatchFiltered")
}
