package fleet

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"
)

// A budget is the room for all three buckets. NATS reserves it when they are made.
const (
	leastBudget = 256 << 10
	usualBudget = 256 << 20
	// largestList is the most for each of the two key-value buckets. It holds
	// 2,000 pointers of ten releases, or the reports of 30,000 servers.
	largestList = 8 << 20
)

// A layout says how to make the buckets.
type layout struct {
	replicas    int   // 0 means 3, or 1 where JetStream is not clustered
	maxBytes    int64 // the budget; 0 means none, unless the account requires one
	channelSize int64 // what the objects of one channel are expected to take
}

// listSize is the part of the budget for each key-value bucket.
func (l layout) listSize() int64 { return min(l.maxBytes/16, largestList) }

// create makes the buckets that are missing, and leaves the others as their
// operator set them. The channels come last, so whoever finds them finds all.
func (f *Fleet) create(ctx context.Context, l layout) (*buckets, error) {
	f.mu.Lock()
	f.buckets = nil // they may have been deleted
	f.mu.Unlock()
	if b, err := f.open(ctx); !errors.Is(err, ErrNoRelease) {
		return b, err
	}
	if err := f.createToFit(ctx, l); isFull(err) {
		return nil, fmt.Errorf("%w: NATS has too little room for them, so raise its limits or ask for fewer bytes", err)
	} else if hasCode(err, codeNotClustered, codeNoPeers) {
		return nil, fmt.Errorf("%w: start more nodes, or ask for fewer replicas", err)
	} else if err != nil {
		return nil, err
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

// createToFit settles what the layout leaves open by trying. A client cannot ask
// how much room a server has left, nor whether JetStream is clustered: a leaf node
// always names a cluster, and may use its own JetStream or its hub's.
func (f *Fleet) createToFit(ctx context.Context, asked layout) error {
	l := asked
	if l.replicas == 0 {
		if l.replicas = 3; f.conn.ConnectedClusterName() == "" {
			l.replicas = 1
		}
	}
	for {
		switch err := f.createBuckets(ctx, l); {
		case err == nil:
			return nil
		case hasCode(err, codeNotClustered) && asked.replicas == 0 && l.replicas > 1:
			l.replicas = 1
		case hasCode(err, codeMaxBytesRequired) && l.maxBytes == 0:
			l.maxBytes = max(usualBudget, 4*l.channelSize) // two channels, whose releases may double
		case isFull(err) && asked.maxBytes == 0 && l.maxBytes > leastBudget:
			l.maxBytes = max(leastBudget, l.maxBytes*3/4)
		default:
			return fmt.Errorf("cannot create the buckets with %d replicas: %w", l.replicas, err)
		}
	}
}

func (f *Fleet) createBuckets(ctx context.Context, l layout) error {
	keys := "$KV." + f.channelsBucket() + ".>"
	for _, create := range []func(context.Context) (any, error){
		// The objects ask for the whole budget and then give back the part of the
		// others. So they cannot take the last room, and leave the fleet half made.
		func(ctx context.Context) (any, error) {
			config := jetstream.ObjectStoreConfig{Bucket: f.releasesBucket(), Replicas: l.replicas, MaxBytes: l.maxBytes}
			if _, err := f.js.CreateObjectStore(ctx, config); err != nil || l.maxBytes == 0 {
				return nil, err
			}
			config.MaxBytes -= 2 * l.listSize()
			return f.js.UpdateObjectStore(ctx, config)
		},
		func(ctx context.Context) (any, error) {
			return f.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: f.serversBucket(), Replicas: l.replicas, MaxBytes: l.listSize(), TTL: forgetAfter})
		},
		// A key-value bucket like any other, but without AllowDirect, which would
		// let a replica that lags answer with an old pointer.
		func(ctx context.Context) (any, error) {
			return f.js.CreateStream(ctx, jetstream.StreamConfig{
				Name: "KV_" + f.channelsBucket(), Subjects: []string{keys}, Replicas: l.replicas, MaxBytes: l.listSize(),
				MaxMsgsPerSubject: 1, AllowRollup: true, DenyDelete: true, Discard: jetstream.DiscardNew,
				RePublish: &jetstream.RePublish{Source: keys, Destination: f.movedSubject(">"), HeadersOnly: true},
			})
		},
	} {
		if _, err := ask(ctx, f, create); err != nil && !errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
			return err
		}
	}
	return nil
}
