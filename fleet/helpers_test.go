package fleet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/natstest"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

func TestMain(m *testing.M) {
	testenv.WaitTogether()
	m.Run()
}

var ok, equal, fails = expect.OK, expect.Equal, expect.Fails

// eventually waits until check returns nil.
func eventually(t testing.TB, check func() error) {
	t.Helper()
	for deadline := time.Now().Add(90 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		if err := check(); err == nil {
			return
		} else if time.Now().After(deadline) {
			t.Fatal("timed out:", err)
		}
	}
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *logBuffer) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *logBuffer) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// A world is NATS, a publisher and all that anybody logged.
type world struct {
	*natstest.Cluster
	t         *testing.T
	publisher *Fleet
	log       logBuffer
}

func newWorld(t *testing.T, nodes int, configure func(*server.Options)) *world {
	t.Helper()
	cluster, err := natstest.Start(t.TempDir(), nodes, configure)
	ok(t, err)
	t.Cleanup(cluster.Close)
	w := &world{Cluster: cluster, t: t}
	if configure == nil {
		w.publisher = w.connect(w.URL())
	}
	return w
}

func (w *world) connect(url string, options ...nats.Option) *Fleet {
	w.t.Helper()
	options = append(options, nats.Timeout(time.Minute)) // a busy machine is slow to shake hands
	f, err := Connect(url, &Options{NATS: options, Logger: slog.New(slog.NewTextHandler(&w.log, &slog.HandlerOptions{Level: slog.LevelDebug}))})
	ok(w.t, err)
	w.t.Cleanup(f.Close)
	return f
}

// shop returns a catalogue in which an axe and the other items have one price.
func shop(t testing.TB, price int, others ...string) *itemreg.Registry {
	t.Helper()
	var defs []itemreg.Definition
	for _, name := range append(others, "Axe") {
		defs = append(defs, itemreg.Definition{Name: name, Fields: map[string]any{"price": price}})
	}
	r, err := itemreg.New(defs...)
	ok(t, err)
	return r
}

func (w *world) publish(price int, others ...string) Release {
	w.t.Helper()
	r, err := w.publisher.Publish(w.t.Context(), "live", shop(w.t, price, others...), nil)
	ok(w.t, err)
	return r
}

func (w *world) live() Channel {
	w.t.Helper()
	eventually(w.t, w.publisher.offline) // its node may just have stopped
	channels, err := w.publisher.Status(w.t.Context())
	ok(w.t, err)
	return channels[len(channels)-1]
}

// reporting waits until the status has n servers, and returns them.
func (w *world) reporting(n int) (servers []Server) {
	w.t.Helper()
	eventually(w.t, func() error {
		if servers = w.live().Servers; len(servers) != n {
			return fmt.Errorf("the status has %+v, want %d servers", servers, n)
		}
		return nil
	})
	return servers
}

// tooDear is a price that a game server's view cannot hold, and unlucky one that
// its validator refuses.
const tooDear, unlucky = 1000, 13

type priced struct{ Price int8 }

// A gameServer has a connection of its own.
type gameServer struct {
	*Follower
	name, path string
	poll       time.Duration
	view       *itemreg.View[priced]
}

func (w *world) server(name string) *gameServer {
	return &gameServer{name: name, path: filepath.Join(w.t.TempDir(), "items.db"), poll: 500 * time.Millisecond}
}

func (g *gameServer) start(ctx context.Context, w *world, options ...nats.Option) error {
	return g.startOn(ctx, w, w.connect(w.URL(), options...))
}

func (g *gameServer) startOn(ctx context.Context, w *world, f *Fleet) (err error) {
	g.Follower, err = f.Follow(ctx, "live", g.path, &FollowOptions{
		Name: g.name, Poll: g.poll,
		Bind: func(r *itemreg.Registry) (err error) {
			g.view, err = itemreg.Bind[priced](r)
			return err
		},
		Validate: func(s *itemreg.Snapshot) error {
			if axe, found := s.Lookup("axe"); found {
				if price, _ := axe.Field("price"); price == int64(unlucky) {
					return errors.New("the price is unlucky")
				}
			}
			return nil
		},
	})
	if started := g.Follower; err == nil {
		w.t.Cleanup(func() {
			started.fleet.Close()
			ok(w.t, started.Close())
		})
	}
	return err
}

func (w *world) started(name string) *gameServer {
	w.t.Helper()
	g := w.server(name)
	ok(w.t, g.start(w.t.Context(), w))
	return g
}

func (g *gameServer) price() int {
	axe, _ := g.view.Lookup("axe")
	return int(axe.Price)
}

// converge waits until the servers serve a price, have it on disk, and say in
// the status that they serve a release and refused another, or with 0 none.
func (w *world) converge(servers []*gameServer, price, release, refused int) {
	w.t.Helper()
	eventually(w.t, func() error {
		for _, g := range servers {
			if g.price() != price {
				return fmt.Errorf("%s has the price %d, not %d", g.name, g.price(), price)
			}
		}
		reports := map[string]Server{}
		for _, s := range w.live().Servers {
			reports[s.Name] = s
		}
		for _, g := range servers {
			s, got := reports[g.name], 0
			if s.Refused != nil {
				got = s.Refused.Release
			}
			if s.Release != release || got != refused {
				return fmt.Errorf("%s reports %+v, refused %+v; want release %d, refused %d", g.name, s, s.Refused, release, refused)
			}
		}
		return nil
	})
	for _, g := range servers {
		local, err := load(g.path)
		ok(w.t, err)
		equal(w.t, local.Digest(), g.Registry().Snapshot().Digest())
	}
}

func (w *world) buckets() *buckets {
	w.t.Helper()
	b, err := w.publisher.open(w.t.Context())
	ok(w.t, err)
	return b
}

// logged waits until somebody has logged a text.
func (w *world) logged(text string) {
	w.t.Helper()
	eventually(w.t, func() error {
		if all := w.log.String(); !strings.Contains(all, text) {
			return fmt.Errorf("%q is not in the log:\n%s", text, all)
		}
		return nil
	})
}

// stored returns the number of messages in the object store. A small object has two.
func (w *world) stored() int {
	w.t.Helper()
	info, err := w.buckets().chunks.Info(w.t.Context())
	ok(w.t, err)
	return int(info.State.Msgs)
}

// publishDamaged adds a release whose object was changed after it was verified.
func (w *world) publishDamaged(r *itemreg.Registry, damage func([]byte) []byte) Release {
	w.t.Helper()
	ctx, f, b := w.t.Context(), w.publisher, w.buckets()
	_, release, data, err := prepare(r, false, "")
	ok(w.t, err)
	p, err := f.read(ctx, b, "live")
	ok(w.t, err)
	release.Number, release.Previous = p.Releases[0].Number+1, p.Current
	release.Object, release.Size = objectName("live", data), int64(len(data))
	if data = damage(data); data != nil {
		_, err = ask(ctx, f, func(ctx context.Context) (*jetstream.ObjectInfo, error) {
			return b.releases.PutBytes(ctx, release.Object, data)
		})
		ok(w.t, err)
	}
	p.add(release, defaultKeep)
	moved, err := f.swap(ctx, b, "live", p, release.Object)
	ok(w.t, err)
	equal(w.t, moved, true)
	return release
}

func flipBit(data []byte) []byte {
	data[len(data)/2] ^= 4
	return data
}
