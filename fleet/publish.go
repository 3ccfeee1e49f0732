package fleet

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/osfile/account"
	"github.com/itemreg/itemreg/internal/release/gate"
)

// The bounds on what a channel's pointer holds, which every follower polls.
const (
	defaultKeep = 10
	maxKeep     = 100
	maxMessage  = 1000
)

// PublishOptions adjust [Fleet.Publish]. The zero value works.
type PublishOptions struct {
	// Force publishes what would otherwise fail with a [*BreakError].
	Force bool
	// NoNames leaves the sidecar out, so that servers know only hashes.
	NoNames bool
	// Author and Message go into the status. The default author is the user who
	// runs the process.
	Author, Message string
	// Keep is how many releases of the channel stay, from 2 to 100. Zero means
	// 10. The one that a rollback would return to always does.
	Keep int
	// Replicas counts only at the first publish, which creates the buckets. Zero
	// means 3 in a cluster, and 1 on a single server.
	Replicas int
}

// A BreakError refuses to move a channel without Force, because saved games
// could break.
type BreakError struct {
	// Breaks has each live name that would no longer resolve and that no
	// migration retired, each numeric id that would change, and the like.
	Breaks []Break
}

// A Break is one way in which a save would go wrong. Its fields are those of
// the Break of package migrate, which a server need not link.
type Break struct {
	Kind    string `json:"kind"` // as there, or "unreadable" if the live release is
	Item    string `json:"item,omitempty"`
	Message string `json:"message"`
}

// String returns the break as one line.
func (b Break) String() string { return gate.Break{Item: b.Item, Message: b.Message}.String() }

// Error shows the first ten breaks.
func (e *BreakError) Error() string {
	const shown = 10
	var lines []string
	for _, b := range e.Breaks[:min(shown, len(e.Breaks))] {
		lines = append(lines, b.String())
	}
	text := "saved games could break: " + strings.Join(lines, "; ")
	if more := len(e.Breaks) - shown; more > 0 {
		text += fmt.Sprintf("; and %d more", more)
	}
	return text
}

// Publish checks a registry, uploads a release copy of it and moves the channel
// to that, creating the buckets and the channel if need be. It returns the
// channel's new current release, which is the old one if that has this content.
//
// Publishers that race all succeed, one after another, and each is checked
// against the release that it really replaces. Old releases are pruned.
func (f *Fleet) Publish(ctx context.Context, channel string, r *itemreg.Registry, opts *PublishOptions) (Release, error) {
	opts = cmp.Or(opts, new(PublishOptions))
	keep := cmp.Or(opts.Keep, defaultKeep)
	if keep < 2 || keep > maxKeep {
		return Release{}, fmt.Errorf("a channel keeps from 2 to %d releases, not %d", maxKeep, keep)
	} else if len(opts.Message)+len(opts.Author) > maxMessage {
		return Release{}, fmt.Errorf("the author and the message are longer than the limit of %d bytes", maxMessage)
	}
	if err := cmp.Or(checkName("channel", channel), f.online(ctx)); err != nil {
		return Release{}, err
	}
	next, release, data, err := prepare(r, opts.NoNames)
	if err != nil {
		return Release{}, err
	}
	release.Object, release.Size = objectName(channel, data), int64(len(data))
	release.Author, release.Message = cmp.Or(opts.Author, account.Name()), opts.Message
	b, err := f.create(ctx, opts.Replicas)
	if err != nil {
		return Release{}, err
	}

	for uploaded := false; ; {
		p, err := f.read(ctx, b, channel)
		if err != nil {
			return Release{}, err
		}
		live, exists := p.release(p.Current)
		if exists && live.Content == release.Content {
			if _, err := f.download(ctx, b, live); !errors.Is(err, errDamaged) {
				return live, err
			}
		} else if exists && !opts.Force {
			if err := f.checkNames(ctx, b, live, next); err != nil {
				return Release{}, err
			}
		}
		if !uploaded {
			if err := f.upload(ctx, b, release, data); err != nil {
				return Release{}, fmt.Errorf("cannot upload the release: %w", err)
			}
			uploaded = true
		}
		release.Number, release.Previous, release.Time = 1, p.Current, time.Now().UTC().Truncate(time.Second)
		if exists {
			release.Number = p.Releases[0].Number + 1
		}
		if live.Content == release.Content {
			release.Previous = live.Previous // this repairs it, so a rollback skips it
		}
		dropped := p.add(release, keep)
		if moved, err := f.swap(ctx, b, channel, p, rand.Text()); err != nil {
			return Release{}, err
		} else if moved {
			f.log.Info("release published", "channel", channel, "release", release.Number, "revision", release.Revision)
			if err := f.prune(ctx, b, channel, p, dropped); err != nil {
				f.log.Warn("old releases stay until a later publish", "channel", channel, "reason", err)
			}
			return release, nil
		}
	}
}

// add makes r current, and returns the releases that no longer fit.
func (p *pointer) add(r Release, keep int) (dropped []Release) {
	p.Current, p.Releases = r.Number, slices.Insert(p.Releases, 0, r)
	for i := len(p.Releases) - 1; len(p.Releases) > keep; i-- {
		if p.Releases[i].Number != r.Previous {
			dropped = append(dropped, p.Releases[i])
			p.Releases = slices.Delete(p.Releases, i, i+1)
		}
	}
	return dropped
}

// prepare checks r and returns its release copy, loaded and as an object.
func prepare(r *itemreg.Registry, noNames bool) (s *itemreg.Snapshot, release Release, data []byte, err error) {
	s = r.Snapshot()
	if err := r.Check(); err != nil {
		return nil, release, nil, fmt.Errorf("the registry fails its check: %w", err)
	}
	err = inTempDir("", func(dir string) error {
		path := filepath.Join(dir, copyName)
		if err := s.Strip(path); err != nil {
			return err
		}
		if s, err = load(path); err != nil {
			return err
		}
		if noNames {
			if err := os.Remove(path + namesSuffix); err != nil {
				return err
			}
		}
		release = Release{Revision: s.Revision(), Items: s.Len()}
		if release.Content, err = contentOf(s, path); err != nil {
			return err
		}
		data, err = zipCopy(path)
		return err
	})
	return s, release, data, err
}

const tempPrefix = ".itemreg-release-"

// inTempDir gives fn an empty folder in parent, or with "" in the system's.
func inTempDir(parent string, fn func(dir string) error) error {
	dir, err := os.MkdirTemp(parent, tempPrefix)
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	return fn(dir)
}

func load(path string) (*itemreg.Snapshot, error) {
	r, err := itemreg.Open(path, &itemreg.Options{ReadOnly: true, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return nil, err
	}
	return r.Snapshot(), r.Close()
}

// fetch downloads and loads a release.
func (f *Fleet) fetch(ctx context.Context, b *buckets, r Release) (s *itemreg.Snapshot, err error) {
	data, err := f.download(ctx, b, r)
	if err != nil {
		return nil, err
	}
	err = inTempDir("", func(dir string) error {
		path, err := unzipCopy(data, dir)
		if err == nil {
			s, err = load(path)
		}
		return err
	})
	return s, err
}

// checkNames fails unless next resolves all the names of the live release.
func (f *Fleet) checkNames(ctx context.Context, b *buckets, live Release, next *itemreg.Snapshot) error {
	old, err := f.fetch(ctx, b, live)
	if errors.Is(err, errDamaged) || errors.Is(err, itemreg.ErrTooNew) {
		why := fmt.Sprintf("the live names cannot be checked, because release %d is unreadable: %v", live.Number, err)
		return &BreakError{[]Break{{Kind: "unreadable", Message: why}}}
	} else if err != nil {
		return fmt.Errorf("release %d: %w", live.Number, err)
	}
	var breaks []Break
	for _, b := range gate.Check(old, next) {
		breaks = append(breaks, Break{string(b.Kind), b.Item, b.Message})
	}
	if len(breaks) > 0 {
		return &BreakError{breaks}
	}
	return nil
}

// RollbackOptions adjust [Fleet.Rollback]. The zero value works.
type RollbackOptions struct {
	// To is the number of any release that the channel has kept, a later one
	// too. Zero means the one that the current release took over from.
	To int
	// Force makes a move that would otherwise fail with a [*BreakError].
	Force bool
}

// Rollback moves a channel to a release that it has kept, after verifying that,
// and returns it. If someone else moves the channel meanwhile it fails, since
// the release to undo is then another.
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
		var kept []int
		for _, r := range p.Releases {
			kept = append(kept, r.Number)
		}
		if opts.To == 0 {
			return Release{}, fmt.Errorf("%w: channel %q has nothing from before release %d; it keeps %v", ErrNoRelease, channel, live.Number, kept)
		}
		return Release{}, fmt.Errorf("%w: channel %q has no release %d; it keeps %v", ErrNoRelease, channel, opts.To, kept)
	}
	next, err := f.fetch(ctx, b, target)
	if err != nil {
		return Release{}, fmt.Errorf("release %d: %w", target.Number, err)
	}
	if !opts.Force {
		if err := f.checkNames(ctx, b, live, next); err != nil {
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
