package fleet

import (
	"context"
	"encoding/base64"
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
	// The streams behind them, for what the buckets' own API lacks.
	chunks, pointers, reports jetstream.Stream
}

func (f *Fleet) releasesBucket() string { return f.name + "-releases" }
func (f *Fleet) channelsBucket() string { return f.name + "-channels" }
func (f *Fleet) serversBucket() string  { return f.name + "-servers" }

// movedSubject gets a message whenever a channel is written, and its roll calls.
func (f *Fleet) movedSubject(channel string) string { return f.name + ".moved." + channel }

func (f *Fleet) chunkSubject(nuid string) string { return "$O." + f.releasesBucket() + ".C." + nuid }

func (f *Fleet) descriptionSubject(object string) string {
	return "$O." + f.releasesBucket() + ".M." + base64.URLEncoding.EncodeToString([]byte(object))
}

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
		func(ctx context.Context) (err error) {
			b.reports, err = f.js.Stream(ctx, "KV_"+f.serversBucket())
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
	case errors.Is(err, nats.ErrNoResponders) && f.alone():
		return permanent{errors.New("the NATS server has no JetStream: start it with --jetstream, or if it is a leaf node, see that it reaches its hub")}
	}
	return err
}

// alone reports whether the NATS server is known to be in no cluster. A leaf
// node that is in none gives its own name as its cluster's.
func (f *Fleet) alone() bool {
	cluster := f.conn.ConnectedClusterName()
	return f.conn.IsConnected() && (cluster == "" || cluster == f.conn.ConnectedServerName())
}

// clock returns the time at which NATS described a stream. Ages are measured
// against that, because NATS stamps the messages and this machine's clock may differ.
func clock(info *jetstream.StreamInfo) time.Time {
	if info.TimeStamp.Before(info.State.LastTime) {
		return info.State.LastTime
	}
	return info.TimeStamp
}

// describe returns a stream's present settings and state.
func (f *Fleet) describe(ctx context.Context, s jetstream.Stream) (*jetstream.StreamInfo, error) {
	return ask(ctx, f, func(ctx context.Context) (*jetstream.StreamInfo, error) {
		info, err := s.Info(ctx)
		return info, f.explain(err)
	})
}
