package fleet

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// forgetAfter is how long the report of a server that died stays.
const forgetAfter = 10 * time.Minute

// ErrNoRelease means that a channel has no release, or not the one asked for.
var ErrNoRelease = errors.New("no such release")

// buckets holds handles, which are only names: they outlast any node.
type buckets struct {
	releases          jetstream.ObjectStore
	channels, servers jetstream.KeyValue
	// The streams behind two of them, for what the buckets' own API lacks.
	chunks, pointers jetstream.Stream
}

func (f *Fleet) releasesBucket() string { return f.name + "-releases" }
func (f *Fleet) channelsBucket() string { return f.name + "-channels" }
func (f *Fleet) serversBucket() string  { return f.name + "-servers" }

// movedSubject gets a message whenever a channel is written.
func (f *Fleet) movedSubject(channel string) string { return f.name + ".moved." + channel }

func (f *Fleet) chunkSubject(nuid string) string { return "$O." + f.releasesBucket() + ".C." + nuid }

// open finds the buckets. It fails with [ErrNoRelease] before the first publish.
func (f *Fleet) open(ctx context.Context) (*buckets, error) {
	f.mu.Lock()
	b := f.buckets
	f.mu.Unlock()
	if b != nil {
		return b, nil
	}
	b = new(buckets)
	for _, find := range []func(context.Context) error{
		func(ctx context.Context) (err error) {
			b.channels, err = f.js.KeyValue(ctx, f.channelsBucket())
			return
		},
		func(ctx context.Context) (err error) { b.servers, err = f.js.KeyValue(ctx, f.serversBucket()); return },
		func(ctx context.Context) (err error) {
			b.releases, err = f.js.ObjectStore(ctx, f.releasesBucket())
			return
		},
		func(ctx context.Context) (err error) {
			b.chunks, err = f.js.Stream(ctx, "OBJ_"+f.releasesBucket())
			return
		},
		func(ctx context.Context) (err error) {
			b.pointers, err = f.js.Stream(ctx, "KV_"+f.channelsBucket())
			return
		},
	} {
		if err := f.retry(ctx, requestTimeout, func(ctx context.Context) error { return f.explain(find(ctx)) }); err != nil {
			return nil, err
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.buckets = b
	return b, nil
}

// explain makes clear, and permanent, the errors that come from how NATS is set up.
func (f *Fleet) explain(err error) error {
	switch {
	case errors.Is(err, jetstream.ErrBucketNotFound), errors.Is(err, jetstream.ErrStreamNotFound):
		return permanent{fmt.Errorf("%w: nothing has been published to the fleet %q", ErrNoRelease, f.name)}
	case errors.Is(err, nats.ErrNoResponders) && f.conn.ConnectedClusterName() == "":
		return permanent{errors.New("the NATS server has no JetStream: start it with --jetstream")}
	}
	return err
}

// create makes the buckets that are missing, and leaves the others as their
// operator set them. The channels come last, so whoever finds them finds all.
func (f *Fleet) create(ctx context.Context, replicas int) (*buckets, error) {
	f.mu.Lock()
	f.buckets = nil // they may have been deleted
	f.mu.Unlock()
	if b, err := f.open(ctx); !errors.Is(err, ErrNoRelease) {
		return b, err
	}
	if replicas == 0 {
		if replicas = 1; f.conn.ConnectedClusterName() != "" {
			replicas = 3
		}
	}
	keys := "$KV." + f.channelsBucket() + ".>"
	for _, create := range []func(context.Context) (any, error){
		func(ctx context.Context) (any, error) {
			return f.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: f.releasesBucket(), Replicas: replicas})
		},
		func(ctx context.Context) (any, error) {
			return f.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: f.serversBucket(), Replicas: replicas, TTL: forgetAfter})
		},
		// A key-value bucket like any other, but without AllowDirect, which would
		// let a replica that lags answer with an old pointer.
		func(ctx context.Context) (any, error) {
			return f.js.CreateStream(ctx, jetstream.StreamConfig{
				Name: "KV_" + f.channelsBucket(), Subjects: []string{keys}, Replicas: replicas,
				MaxMsgsPerSubject: 1, AllowRollup: true, DenyDelete: true, Discard: jetstream.DiscardNew,
				RePublish: &jetstream.RePublish{Source: keys, Destination: f.movedSubject(">"), HeadersOnly: true},
			})
		},
	} {
		if _, err := ask(ctx, f, create); err != nil && !errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
			return nil, fmt.Errorf("cannot create the buckets with %d replicas: %w", replicas, err)
		}
	}
	// Another node may learn of the buckets a moment later.
	return ask(ctx, f, func(ctx context.Context) (*buckets, error) {
		b, err := f.open(ctx)
		if err != nil {
			err = errors.New(err.Error())
		}
		return b, err
	})
}
