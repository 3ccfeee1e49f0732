package fleet

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
)

// RollbackOptions adjust [Fleet.Rollback]. The zero value works.
type RollbackOptions struct {
	// To is the number of any release that the channel has kept, a later one
	// too. Zero means the one that the current release took over from.
	To int
	// Force makes a move that would otherwise fail with a [*BreakError].
	Force bool
}

// Rollback verifies a release that a channel has kept, moves the channel to it, and returns it. If someone
// else moves the channel meanwhile it fails, since the release to undo is then another. Release rules do not
// apply, since they would stand in the way of undoing what was forced past them.
func (f *Fleet) Rollback(ctx context.Context, channel string, opts *RollbackOptions) (Release, error) {
	opts = cmp.Or(opts, new(RollbackOptions))
	if err := cmp.Or(checkName("channel", channel), f.online(ctx)); err != nil {
		return Release{}, err
	}
	b, p, err := f.current(ctx, channel)
	if err != nil {
		return Release{}, err
	}
	live, _ := p.release(p.Current)
	target, found := p.release(cmp.Or(opts.To, live.Previous))
	if !found {
		kept := numbers(p.Releases)
		if opts.To == 0 {
			return Release{}, fmt.Errorf("%w: channel %q has nothing from before release %d; it keeps %v", ErrNoRelease, channel, live.Number, kept)
		}
		return Release{}, fmt.Errorf("%w: channel %q has no release %d; it keeps %v", ErrNoRelease, channel, opts.To, kept)
	}
	next, _, err := f.fetch(ctx, b, target)
	if err != nil {
		return Release{}, fmt.Errorf("release %d: %w", target.Number, err)
	}
	if !opts.Force {
		if err := f.pass(ctx, b, live, candidate{snapshot: next}); err != nil {
			return Release{}, err
		}
	}
	p.Current = target.Number
	if moved, err := f.swap(ctx, b, channel, p, rand.Text()); err != nil {
		return Release{}, err
	} else if !moved {
		return Release{}, fmt.Errorf("someone else moved the channel %q meanwhile: look at its status, and try again", channel)
	}
	f.log.Info("channel rolled back", "channel", channel, "release", target.Number, "revision", target.Revision)
	return target, nil
}
