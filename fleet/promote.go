package fleet

import (
	"cmp"
	"context"
	"fmt"

	"github.com/itemreg/itemreg/internal/osfile/account"
	"github.com/itemreg/itemreg/internal/release/gate"
	"github.com/itemreg/itemreg/schema"
)

// PromoteOptions adjust [Fleet.Promote]. The zero value works.
type PromoteOptions struct {
	// Force makes a move that would otherwise fail with a [*BreakError].
	Force bool
	// Author and Message go into the status. The defaults are the user who runs
	// the process, and the message of the release that is promoted.
	Author, Message string
	// Keep is [PublishOptions.Keep], for the channel that is moved.
	Keep int
	// Rules and Waive are as in [PublishOptions], for the rules that the release was published with.
	Rules schema.Evaluator
	Waive []string
	// Clients is [PublishOptions.Clients].
	Clients bool
}

// Promote publishes the current release of one channel to another, which it
// creates if need be. It verifies the object and copies it byte for byte, so it
// needs no registry, and the copy outlasts the original. In all else it is
// [Fleet.Publish]: the release is checked against the one that it replaces.
func (f *Fleet) Promote(ctx context.Context, from, to string, opts *PromoteOptions) (Release, error) {
	opts = cmp.Or(opts, new(PromoteOptions))
	m := move{channel: to, force: opts.Force, keep: opts.Keep}
	waive, err := m.takeClientGate(opts.Clients, opts.Waive)
	if err := cmp.Or(err, checkName("channel", from), m.check(opts.Author, opts.Message)); err != nil {
		return Release{}, err
	} else if from == to {
		return Release{}, fmt.Errorf("the channel %q cannot be promoted to itself: name another to move", from)
	} else if err := f.online(ctx); err != nil {
		return Release{}, err
	}
	b, p, err := f.current(ctx, from)
	if err != nil {
		return Release{}, err
	}
	source, _ := p.release(p.Current)
	if m.snapshot, m.data, err = f.fetch(ctx, b, source); err != nil {
		return Release{}, fmt.Errorf("release %d of the channel %q: %w", source.Number, from, err)
	}
	carried, err := unzipRules(m.data)
	if err == nil {
		m.rules, err = gate.DecodeRules(carried)
	}
	if err = cmp.Or(err, m.rules.CheckNames(waive)); err != nil && !opts.Force {
		return Release{}, fmt.Errorf("release %d of the channel %q: %w", source.Number, from, err)
	}
	m.release, m.rules, m.evaluator = source, m.rules.Without(waive), opts.Rules
	m.release.Object = promotedName(to, m.data)
	m.release.Author, m.release.Message = cmp.Or(opts.Author, account.Name()), cmp.Or(opts.Message, source.Message)
	return f.apply(ctx, b, m)
}
