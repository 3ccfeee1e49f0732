package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// abandonedAfter is the age at which an upload that no channel lists can no
	// longer belong to a publish under way.
	abandonedAfter = 6 * time.Hour
	// pruneTimeout keeps housekeeping from holding up a publish that is done.
	pruneTimeout = 5 * time.Second
)

// prune deletes the releases that a channel has just dropped, and what failed
// publishes left behind.
func (f *Fleet) prune(ctx context.Context, b *buckets, channel string, p pointer, dropped []Release) error {
	ctx, cancel := context.WithTimeout(ctx, pruneTimeout)
	defer cancel()
	for _, r := range dropped {
		if err := f.remove(ctx, b, r); err != nil {
			return err
		}
	}
	info, err := f.describe(ctx, b.chunks)
	if err != nil {
		return err
	}
	return f.sweep(ctx, b, channel, p, clock(info).Add(-abandonedAfter))
}

// remove deletes a release's object, if there is one. It only purges, where the
// store's own Delete would first write a mark, which a full store refuses.
func (f *Fleet) remove(ctx context.Context, b *buckets, r Release) error {
	return f.retry(ctx, requestTimeout, func(ctx context.Context) error {
		info, err := b.releases.GetInfo(ctx, r.Object)
		if err == nil && validName.MatchString(info.NUID) {
			err = b.chunks.Purge(ctx, jetstream.WithPurgeSubject(f.chunkSubject(info.NUID)))
		}
		if err != nil && !errors.Is(err, jetstream.ErrObjectNotFound) && !errors.Is(err, jetstream.ErrBadObjectMeta) {
			return err
		}
		return b.chunks.Purge(ctx, jetstream.WithPurgeSubject(f.descriptionSubject(r.Object)))
	})
}

// sweep deletes, of what was stored before a time, the channel's objects that p
// does not list and the chunks that belong to no object. The marks that deleted
// objects leave go too.
func (f *Fleet) sweep(ctx context.Context, b *buckets, channel string, p pointer, before time.Time) error {
	stream, err := b.chunks.Info(ctx, jetstream.WithSubjectFilter("$O."+f.releasesBucket()+".>"))
	if err != nil {
		return err
	}
	// The store's own List could end early and succeed, if its consumer is lost.
	owned, chunks := map[string]bool{}, []string{}
	for subject := range stream.State.Subjects {
		if strings.HasPrefix(subject, f.chunkSubject("")) {
			chunks = append(chunks, subject)
			continue
		}
		msg, err := b.chunks.GetLastMsgForSubject(ctx, subject)
		if err != nil {
			return err // also if it is only missing here: its chunks must not pass for strays
		}
		var object jetstream.ObjectInfo
		if err := json.Unmarshal(msg.Data, &object); err != nil {
			return fmt.Errorf("%s: %w", subject, err)
		}
		listed := slices.ContainsFunc(p.Releases, func(r Release) bool { return r.Object == object.Name })
		if !object.Deleted && (listed || !belongsTo(object.Name, channel) || !msg.Time.Before(before)) {
			owned[f.chunkSubject(object.NUID)] = true
		} else if err := b.chunks.Purge(ctx, jetstream.WithPurgeSubject(subject)); err != nil {
			return err
		}
	}
	for _, subject := range chunks {
		if owned[subject] {
			continue
		}
		last, err := b.chunks.GetLastMsgForSubject(ctx, subject)
		if err == nil && last.Time.Before(before) {
			err = b.chunks.Purge(ctx, jetstream.WithPurgeSubject(subject))
		}
		if err != nil && !errors.Is(err, jetstream.ErrMsgNotFound) {
			return err
		}
	}
	return nil
}
