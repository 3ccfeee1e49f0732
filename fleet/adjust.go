package fleet

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"
)

// adjust holds the buckets to what a publisher asks for. It raises their limits,
// and only warns of the rest: a lower limit makes NATS delete releases, and
// other settings may be an operator's, which an old script must not undo.
func (f *Fleet) adjust(ctx context.Context, b *buckets, asked layout) error {
	if asked.replicas == 0 && asked.maxBytes == 0 {
		return nil
	}
	var otherReplicas int
	var largerLimit string
	for _, bucket := range []struct {
		stream jetstream.Stream
		share  int64
	}{{b.chunks, asked.maxBytes - 2*asked.listSize()}, {b.pointers, asked.listSize()}, {b.reports, asked.listSize()}} {
		info, err := f.describe(ctx, bucket.stream)
		if err != nil {
			return err
		}
		config := info.Config
		if asked.replicas != 0 && config.Replicas != asked.replicas {
			otherReplicas = config.Replicas
		}
		switch {
		case asked.maxBytes == 0 || config.MaxBytes == bucket.share:
		case config.MaxBytes <= 0:
			largerLimit += " " + config.Name + "=none"
		case config.MaxBytes > bucket.share:
			largerLimit += fmt.Sprintf(" %s=%d", config.Name, config.MaxBytes)
		default:
			config.MaxBytes = bucket.share
			if _, err := ask(ctx, f, func(ctx context.Context) (jetstream.Stream, error) { return f.js.UpdateStream(ctx, config) }); isFull(err) {
				return fmt.Errorf("cannot raise the limit of the buckets to %d bytes: %w: NATS has too little room, so raise its limits or ask for fewer bytes", asked.maxBytes, err)
			} else if err != nil {
				return fmt.Errorf("cannot raise the limit of the buckets to %d bytes: %w", asked.maxBytes, err)
			}
		}
	}
	if otherReplicas != 0 {
		f.log.Warn("the buckets exist and keep their replicas: to change those, edit their streams with the tools of NATS", "asked", asked.replicas, "replicas", otherReplicas)
	}
	if largerLimit != "" {
		f.log.Warn("a publish never lowers the limit of the buckets: to do that, edit their streams with the tools of NATS", "asked", asked.maxBytes, "limits", largerLimit[1:])
	}
	return nil
}
