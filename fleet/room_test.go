package fleet

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/itemreg/itemreg/internal/testkit/natstest"
)

const bulk = 20 << 10

func (w *world) publishBulk(price, size, keep int) (Release, error) {
	return w.publisher.Publish(w.t.Context(), "live", bulkyShop(w.t, price, size), &PublishOptions{Keep: keep})
}

// keeps expects the channel to list these releases, and all of them to be whole.
func (w *world) keeps(want ...int) {
	w.t.Helper()
	var got []int
	for _, r := range w.live().Releases {
		_, err := w.publisher.download(w.t.Context(), w.buckets(), r)
		ok(w.t, err)
		got = append(got, r.Number)
	}
	equal(w.t, got, want)
}

// limitedWorld has one node with a store of so many bytes.
func limitedWorld(t *testing.T, bytes int64) *world {
	w := newWorld(t, 1, func(o *server.Options) { o.JetStreamMaxStore = bytes })
	w.publisher = w.connect(w.URL())
	return w
}

func TestKeepFreesAFullStore(t *testing.T) {
	t.Parallel()
	const limit = 4 * bulk // three releases and a half
	for name, start := range map[string]func(*testing.T) *world{
		"server": func(t *testing.T) *world { return limitedWorld(t, limit) },
		"account": func(t *testing.T) *world {
			w := newWorld(t, 1, nil)
			ok(t, w.Limit(natstest.Limits{Store: limit}))
			return w
		},
		"bucket":              func(t *testing.T) *world { return worldWithBucket(t, 1, limit) },
		"bucket in a cluster": func(t *testing.T) *world { return worldWithBucket(t, 3, limit) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := start(t)
			for price := range 3 {
				_, err := w.publishBulk(price, bulk, 0)
				ok(t, err)
			}
			_, err := w.publishBulk(4, bulk, 0)
			fails(t, err, "NATS has no room", "--keep")
			w.keeps(3, 2, 1)

			// What is pruned for a release that can never fit comes back.
			_, err = w.publishBulk(4, 5*bulk, 2)
			fails(t, err, "NATS has no room")
			w.keeps(3, 2, 1)
			equal(t, w.stored(), 6)

			_, err = w.publishBulk(4, bulk, 3)
			ok(t, err)
			w.keeps(4, 3, 2)
			_, err = w.publishBulk(5, 2*bulk, 2)
			ok(t, err)
			w.keeps(5, 4)
			equal(t, w.stored(), 4)
		})
	}
}

func worldWithBucket(t *testing.T, nodes int, bytes int64) *world {
	w := newWorld(t, nodes, nil)
	eventually(t, func() error {
		_, err := w.publisher.js.CreateObjectStore(t.Context(), jetstream.ObjectStoreConfig{Bucket: "itemreg-releases", Replicas: nodes, MaxBytes: bytes})
		return err
	})
	return w
}

func TestKeepFreesAStoreWithNoRoomForAPointer(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, nil)
	for price := range 5 {
		_, err := w.publishBulk(price, bulk, 0)
		ok(t, err)
	}
	_, err := w.publisher.Rollback(t.Context(), "live", &RollbackOptions{To: 3})
	ok(t, err)
	account, err := w.publisher.js.AccountInfo(t.Context())
	ok(t, err)
	ok(t, w.Limit(natstest.Limits{Store: int64(account.Store)}))
	_, err = w.publisher.Rollback(t.Context(), "live", nil)
	fails(t, err, "has not moved, because NATS is full")

	// The channel has this release. The newest stays, so that its number does.
	release, err := w.publishBulk(2, bulk, 2)
	ok(t, err)
	equal(t, release.Number, 3)
	w.keeps(5, 3, 2)
	equal(t, w.stored(), 6)
}

// An impatient client gives up on its first write, after that has been stored.
type impatient struct {
	jetstream.JetStream
	gaveUp bool
}

func (js *impatient) Publish(ctx context.Context, subject string, data []byte, opts ...jetstream.PublishOpt) (*jetstream.PubAck, error) {
	ack, err := js.JetStream.Publish(ctx, subject, data, opts...)
	if !js.gaveUp {
		js.gaveUp = true
		return nil, context.DeadlineExceeded
	}
	return ack, err
}

func TestUploadThatTimesOutLeavesNoChunks(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, nil)
	js := &impatient{JetStream: w.publisher.js}
	w.publisher.js = js
	w.publish(1)
	equal(t, []any{js.gaveUp, w.stored()}, []any{true, 2})
}

func TestAccountThatRequiresMaxBytes(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		nodes   int
		server  int64
		account natstest.Limits
		least   int64 // that the buckets should reserve on each node
	}{
		"roomy":         {1, 1 << 30, natstest.Limits{}, 256 << 20},
		"small account": {1, 1 << 30, natstest.Limits{Store: 4 << 20}, 3 << 20},
		"small streams": {1, 1 << 30, natstest.Limits{Stream: 4 << 20}, 3 << 20},
		"small server":  {1, 4 << 20, natstest.Limits{}, 3 << 20},
		"small cluster": {3, 40 << 20, natstest.Limits{}, 30 << 20},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, c.nodes, func(o *server.Options) { o.JetStreamMaxStore = c.server })
			c.account.MaxBytesRequired = true
			ok(t, w.Limit(c.account))
			w.publisher = w.connect(w.URL())
			w.publish(1)
			w.converge([]*gameServer{w.started("game")}, 2, w.publish(2).Number, 0)
			account, err := w.publisher.js.AccountInfo(t.Context())
			ok(t, err)
			if int64(account.ReservedStore) < c.least {
				t.Errorf("%d bytes are reserved, want %d on each node", account.ReservedStore, c.least)
			}
		})
	}
}

// leafWorld is a lone leaf node, and the hub that it links to.
func leafWorld(t *testing.T, jetStream bool) *world {
	var hub *server.Options
	newWorld(t, 1, func(o *server.Options) {
		hub, o.ServerName, o.JetStream = o, "hub", false
		o.LeafNode = server.LeafNodeOpts{Host: "127.0.0.1", Port: server.RANDOM_PORT}
	})
	w := newWorld(t, 1, func(o *server.Options) {
		o.JetStream = jetStream
		o.LeafNode.Remotes = []*server.RemoteLeafOpts{{URLs: []*url.URL{{Scheme: "nats", Host: fmt.Sprint("127.0.0.1:", hub.LeafNode.Port)}}}}
	})
	w.publisher = w.connect(w.URL())
	eventually(t, w.publisher.offline)
	equal(t, w.publisher.conn.ConnectedClusterName(), "node0")
	return w
}

func TestLoneLeafNode(t *testing.T) {
	t.Parallel()
	w := leafWorld(t, true)
	_, err := w.publisher.Publish(t.Context(), "live", shop(t, 1), &PublishOptions{Replicas: 3})
	fails(t, err, "with 3 replicas", "ask for fewer replicas")
	w.publish(1)
	w.converge([]*gameServer{w.started("game")}, 2, w.publish(2).Number, 0)

	_, err = leafWorld(t, false).publisher.Publish(t.Context(), "live", shop(t, 1), nil)
	fails(t, err, "has no JetStream", "leaf node")
}

func TestALaterPublishRaisesTheLimitAndWarnsOfTheRest(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, func(o *server.Options) { o.JetStreamMaxStore = 8 << 20 })
	w.publisher = w.connect(w.URL())
	publish := func(size int, opts PublishOptions) error {
		_, err := w.publisher.Publish(t.Context(), "live", bulkyShop(t, 1, size), &opts)
		return err
	}
	reserved := func() uint64 {
		account, err := w.publisher.js.AccountInfo(t.Context())
		ok(t, err)
		return account.ReservedStore
	}
	ok(t, publish(bulk, PublishOptions{MaxBytes: leastBudget, Replicas: 1}))
	fails(t, publish(leastBudget, PublishOptions{}), "NATS has no room", "--max-bytes")
	fails(t, publish(leastBudget, PublishOptions{MaxBytes: 1 << 30}), "cannot raise the limit", "ask for fewer bytes")
	ok(t, publish(leastBudget, PublishOptions{MaxBytes: 1 << 20, Replicas: 1}))
	equal(t, []any{reserved(), strings.Contains(w.log.String(), "tools of NATS")}, []any{uint64(1 << 20), false})

	ok(t, publish(bulk+1, PublishOptions{MaxBytes: leastBudget, Replicas: 3}))
	equal(t, reserved(), uint64(1<<20))
	w.keeps(3, 2, 1)
	for _, want := range []string{"never lowers the limit", "keep their replicas"} {
		if !strings.Contains(w.log.String(), want) {
			t.Errorf("the log lacks %q: %s", want, w.log.String())
		}
	}
}
