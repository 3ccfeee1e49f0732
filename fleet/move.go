package fleet

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"
)

// The bounds on what a channel's pointer holds, which every follower polls.
const (
	defaultKeep = 10
	maxKeep     = 100
	maxMessage  = 1000
)

// A move brings a new release to a channel, for a publish or a promotion.
type move struct {
	channel string
	force   bool
	keep    int // as the caller gave it

	candidate
	release Release // without its numbers and its time
	data    []byte  // the object
}

func (m move) kept() int { return cmp.Or(m.keep, defaultKeep) }

func (m move) check(author, message string) error {
	if m.kept() < 2 || m.kept() > maxKeep {
		return fmt.Errorf("a channel keeps from 2 to %d releases, not %d", maxKeep, m.keep)
	} else if len(message)+len(author) > maxMessage {
		return fmt.Errorf("the author and the message are longer than the limit of %d bytes", maxMessage)
	}
	return checkName("channel", m.channel)
}

// apply makes a move, starting over whenever another writer comes first, and
// returns the channel's current release.
func (f *Fleet) apply(ctx context.Context, b *buckets, m move) (Release, error) {
	u := &pendingObject{fleet: f, buckets: b, release: m.release, data: m.data}
	defer u.discard(ctx)
	for {
		p, err := f.read(ctx, b, m.channel)
		if err != nil {
			return Release{}, err
		}
		next, dropped, err := f.plan(ctx, b, m, p)
		if err != nil {
			return Release{}, err
		}
		current, _ := next.release(next.Current)
		isNew := current.Object == m.release.Object
		if !isNew {
			if u.discard(ctx); len(dropped) == 0 {
				return current, nil
			}
		}
		room := room{fleet: f, buckets: b, channel: m.channel, listed: p, spare: dropped, upload: u}
		moved, err := room.write(ctx, func() (bool, error) {
			if isNew {
				if err := u.store(ctx); err != nil {
					return false, fmt.Errorf("cannot upload the release: %w", err)
				}
			}
			moved, err := f.swap(ctx, b, m.channel, next, rand.Text())
			u.listed = isNew && (moved || err != nil && !isFull(err))
			return moved, err
		})
		if err != nil {
			return Release{}, err
		} else if !moved {
			continue
		}
		if isNew {
			f.log.Info("release published", "channel", m.channel, "release", current.Number, "revision", current.Revision)
		}
		if err := f.prune(ctx, b, m.channel, next, dropped); err != nil {
			f.log.Warn("old releases stay until a later publish", "channel", m.channel, "reason", err)
		}
		return current, nil
	}
}

// plan puts a move through the gate. It returns the pointer that is to follow p,
// and the releases that this drops.
func (f *Fleet) plan(ctx context.Context, b *buckets, m move, p pointer) (next pointer, dropped []Release, err error) {
	r := m.release
	r.Number, r.Previous, r.Time = 1, p.Current, time.Now().UTC().Truncate(time.Second)
	live, exists := p.release(p.Current)
	if exists {
		r.Number = p.Releases[0].Number + 1
	}
	if exists && live.Content == r.Content {
		if data, err := f.download(ctx, b, live); !errors.Is(err, errDamaged) && (err != nil || sameRules(data, m.data)) {
			dropped = p.trim(cmp.Or(m.keep, maxKeep))
			return p, dropped, err
		}
		r.Previous = live.Previous // this repairs it or gives it other rules, so a rollback skips it
	} else if exists && !m.force {
		if err := f.pass(ctx, b, live, m.candidate); err != nil {
			return p, nil, err
		}
	}
	dropped = p.add(r, m.kept())
	return p, dropped, nil
}

// A pendingObject is the object of a move, which may take several tries.
type pendingObject struct {
	fleet   *Fleet
	buckets *buckets
	release Release
	data    []byte

	begun, stored bool
	listed        bool // the channel lists it, or may
}

func (u *pendingObject) store(ctx context.Context) (err error) {
	if !u.stored {
		err = u.fleet.upload(ctx, u.buckets, u.release, u.data)
		u.begun, u.stored = true, err == nil
	}
	return err
}

// discard frees the object's room unless it is needed, also after ctx has ended.
func (u *pendingObject) discard(ctx context.Context) {
	if !u.begun || u.listed {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), pruneTimeout)
	defer cancel()
	_ = u.fleet.remove(ctx, u.buckets, u.release) // or a later publish sweeps it
	u.begun, u.stored = false, false
}
