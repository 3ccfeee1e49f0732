package fleet

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// usageLag is how long the nodes of a cluster may count bytes that were purged.
// They tell each other every 1.5 s.
const usageLag = 2 * time.Second

// A room frees space in a full store for one write to a channel, by deleting
// early the objects that the write drops. It holds those on disk meanwhile, and
// the channel goes on listing them, so that a write that fails costs no release.
type room struct {
	fleet   *Fleet
	buckets *buckets
	channel string
	listed  pointer   // before the write
	spare   []Release // that the write drops and that are still stored, oldest first
	upload  *pendingObject

	dir   string
	taken []Release // whose objects are in dir
}

// write calls try, which reports whether the channel moved, until it has room
// or nothing more can be freed.
func (r *room) write(ctx context.Context, try func() (bool, error)) (moved bool, err error) {
	if moved, err = try(); !isFull(err) {
		return moved, err
	}
	if err := r.fleet.prune(ctx, r.buckets, r.channel, r.listed, nil); err != nil {
		r.fleet.log.Warn("failed uploads were not swept", "channel", r.channel, "reason", err)
	}
	err = inTempDir("", func(dir string) (err error) {
		r.dir = dir
		for {
			if err = r.free(ctx); err != nil {
				break
			}
			if moved, err = r.settled(ctx, try); !isFull(err) || len(r.spare) == 0 {
				break
			}
		}
		if moved {
			return nil
		}
		return errors.Join(r.explain(err), r.putBack(ctx))
	})
	return moved, err
}

// free deletes spare objects of as many bytes as the new one has, or all.
func (r *room) free(ctx context.Context) error {
	for freed := int64(0); freed <= r.upload.release.Size && len(r.spare) > 0; r.spare = r.spare[1:] {
		old := r.spare[0]
		data, err := r.fleet.download(ctx, r.buckets, old)
		if err == nil {
			if err = os.WriteFile(r.file(old), data, 0o600); err == nil {
				r.taken = append(r.taken, old)
			}
		}
		if err == nil || errors.Is(err, errDamaged) {
			err = r.fleet.remove(ctx, r.buckets, old)
		}
		if err != nil {
			return fmt.Errorf("NATS is full, and release %d cannot be pruned: %w", old.Number, err)
		}
		freed += old.Size
	}
	return nil
}

func (r *room) file(old Release) string { return filepath.Join(r.dir, strconv.Itoa(old.Number)) }

// settled calls try, and in a cluster once more if the room that was freed may
// not have been counted yet.
func (r *room) settled(ctx context.Context, try func() (bool, error)) (bool, error) {
	done, err := try()
	if isFull(err) && r.buckets.chunks.CachedInfo().Config.Replicas > 1 && sleep(ctx, usageLag) {
		return try()
	}
	return done, err
}

// putBack stores the objects again that were deleted in vain, also after ctx has
// ended. It starts with the newest, which a rollback is likeliest to want.
func (r *room) putBack(ctx context.Context) error {
	if len(r.taken) == 0 {
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	r.upload.discard(ctx)
	if p, err := r.fleet.read(ctx, r.buckets, r.channel); err == nil {
		r.listed = p // another writer may have dropped some
	}
	for i, old := range slices.Backward(r.taken) {
		if now, _ := r.listed.release(old.Number); now.Object != old.Object {
			continue
		}
		data, err := os.ReadFile(r.file(old))
		if err == nil {
			_, err = r.settled(ctx, func() (bool, error) { return true, r.fleet.upload(ctx, r.buckets, old, data) })
		}
		if err != nil {
			_ = r.fleet.remove(ctx, r.buckets, old) // its description may have been stored
			return fmt.Errorf("releases %v were pruned to make room, and cannot be put back: %w", numbers(r.taken[:i+1]), err)
		}
	}
	return nil
}

func (r *room) explain(err error) error {
	if !isFull(err) {
		return err
	}
	return fmt.Errorf("NATS has no room for a release of %d bytes: keep fewer releases (--keep) in this channel or another, or raise the limit of the bucket (publish --max-bytes), the account or the server: %w",
		r.upload.release.Size, err)
}
