package fleet

import (
	"context"
	"fmt"
	"time"
)

// staleLeader is how long a cluster must answer with an older pointer before a
// follower goes back to it. A leader that has been cut off answers with old data
// until it steps down, which takes NATS up to 20 s.
const staleLeader = 30 * time.Second

// look brings w.seen up to date.
func (w *Follower) look(ctx context.Context) (*buckets, error) {
	if err := w.fleet.online(ctx); err != nil && ctx.Err() == nil {
		w.noteTrouble(err) // soon, and not when patience ends
	}
	b, p, err := w.fleet.current(ctx, w.channel)
	if err != nil {
		if ctx.Err() == nil {
			w.noteTrouble(err)
		}
		return nil, err
	}
	w.noteTrouble(nil)
	switch {
	case p.version == w.seen.version && p.written.Equal(w.seen.written):
	case p.version > w.seen.version || p.written.After(w.seen.written): // versions start again in new buckets
		w.see(p)
	default:
		if err := w.doubt(ctx, b, p); err != nil {
			return nil, err
		}
		w.log.Warn("channel went back", "from", w.seen.Current, "to", p.Current, "reason", "NATS holds older data than before, as after a restore from a backup")
		w.see(p)
	}
	w.doubted = time.Time{}
	return b, nil
}

// doubt fails while p, which is older than w.seen, may come from a node that lags.
func (w *Follower) doubt(ctx context.Context, b *buckets, p pointer) error {
	info, err := w.fleet.describe(ctx, b.pointers)
	if err != nil || info.Config.Replicas <= 1 {
		return err
	}
	limit := w.fleet.staleLeader
	err = fmt.Errorf("NATS answers with an older state of the channel, at release %d: that is followed if it lasts for %v", p.Current, limit)
	if w.doubted.IsZero() {
		w.doubted = time.Now()
		w.log.Warn("channel seems to have gone back", "reason", err)
		moved := w.moved // the timer must not keep the follower's data alive
		time.AfterFunc(limit, func() { nudge(moved) })
	} else if time.Since(w.doubted) >= limit {
		return nil
	}
	return err
}

// see makes p the pointer that is followed. If NATS has lost data it gives numbers
// out again, so those in the status that p does not bear out are forgotten.
func (w *Follower) see(p pointer) {
	w.seen, w.failure = p, failure{}
	was, newest := w.ownReport(), p.Releases[0].Number
	now := was
	now.forgetOtherReleases(p)
	if now.Release > newest {
		now.Release = 0
	}
	if now.Refused != nil && now.Refused.Release > newest {
		now.Refused = nil
	}
	if now.Release != was.Release || now.Refused != was.Refused {
		w.update(func(s *report) { s.Release, s.Refused = now.Release, now.Refused })
	}
}

// noteTrouble logs each new reason for being out of touch, and the end of it.
func (w *Follower) noteTrouble(err error) {
	if err == nil && w.trouble != "" {
		w.trouble = ""
		w.log.Info("channel is within reach")
	} else if err != nil && err.Error() != w.trouble {
		w.trouble = err.Error()
		w.log.Warn("channel is out of reach", "reason", err)
	}
}
