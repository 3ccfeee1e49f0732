package fleet

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/osfile/account"
	"github.com/itemreg/itemreg/schema"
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
	// 10. The one that a rollback would return to always does. Any other value
	// than zero prunes also if the channel has this content already.
	Keep int
	// Replicas counts only at the first publish, which creates the buckets. Zero
	// means 3 in a cluster, and 1 on a single server. Later, a number that the
	// buckets do not have is logged as a warning.
	Replicas int
	// MaxBytes is the room that the buckets reserve together on each node, and
	// never exceed. At the first publish, zero means no limit, or if the account
	// requires one, what fits the releases and the account. Later, a higher limit
	// is applied, and a lower one is logged as a warning.
	MaxBytes int64
	// Whole is the registry that the published one is a part of, such as a project's
	// target, or nil. It is checked too, and names that it has retired may go.
	// Its release rules apply, as far as the part has what they read.
	Whole *itemreg.Registry
	// Rules evaluates the release rules that a build left in the registry: pass rules.New().
	// Without it, a rule that is an expression is a [Violation].
	Rules schema.Evaluator
	// Waive names the release rules that this release need not keep to.
	// "clients:PATH" and "clients:KIND" pass over findings of the client gate.
	Waive []string
	// Clients makes it a [Break], and not only a logged warning, if code generated
	// from the live release would misread or refuse this one.
	Clients bool
}

// Publish checks a registry, uploads a release copy of it and moves the channel to that,
// creating the buckets and the channel if need be. It returns the channel's current
// release, which stays the same if it already has this content.
//
// Publishers that race all succeed, one after another, and each is checked against the
// release that it really replaces. Old releases are pruned. If NATS is full they are pruned
// before the upload, and put back if the release still does not fit.
func (f *Fleet) Publish(ctx context.Context, channel string, r *itemreg.Registry, opts *PublishOptions) (Release, error) {
	opts = cmp.Or(opts, new(PublishOptions))
	m := move{channel: channel, force: opts.Force, keep: opts.Keep}
	if opts.MaxBytes != 0 && opts.MaxBytes < leastBudget {
		return Release{}, fmt.Errorf("the buckets need at least %d bytes, not %d", leastBudget, opts.MaxBytes)
	} else if err := m.check(opts.Author, opts.Message); err != nil {
		return Release{}, err
	}
	err := f.online(ctx)
	if err != nil {
		return Release{}, err
	}
	if opts.Whole != nil {
		if err := opts.Whole.Check(); err != nil {
			return Release{}, fmt.Errorf("the registry fails its check: %w", err)
		}
		m.whole = opts.Whole.Snapshot()
	}
	waive, err := m.takeClientGate(opts.Clients, opts.Waive)
	if err != nil {
		return Release{}, err
	}
	m.evaluator = opts.Rules
	carried, err := f.takeRules(&m.candidate, r.Snapshot(), waive)
	if err != nil {
		return Release{}, err
	}
	if m.snapshot, m.release, m.data, err = prepare(r, opts.NoNames, carried); err != nil {
		return Release{}, err
	}
	m.release.Object, m.release.Size = objectName(channel, m.data), int64(len(m.data))
	m.release.Author, m.release.Message = cmp.Or(opts.Author, account.Name()), opts.Message
	asked := layout{replicas: opts.Replicas, maxBytes: opts.MaxBytes, channelSize: m.release.Size * int64(m.kept()+1)}
	b, err := f.create(ctx, asked)
	if err == nil {
		err = f.adjust(ctx, b, asked)
	}
	if err != nil {
		return Release{}, err
	}
	return f.apply(ctx, b, m)
}

// prepare checks r and returns its release copy, loaded and as an object.
func prepare(r *itemreg.Registry, noNames bool, rules string) (s *itemreg.Snapshot, release Release, data []byte, err error) {
	s = r.Snapshot()
	if err := r.Check(); err != nil {
		return nil, release, nil, fmt.Errorf("the registry fails its check: %w", err)
	}
	err = inTempDir("", func(dir string) error {
		path := filepath.Join(dir, copyName)
		if err := s.Strip(path); err != nil {
			return err
		}
		if s, err = load(path); err != nil { // with its names, for the gate's messages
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
		data, err = zipCopy(path, rules)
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

// fetch downloads a release, and returns it loaded and as an object.
func (f *Fleet) fetch(ctx context.Context, b *buckets, r Release) (s *itemreg.Snapshot, data []byte, err error) {
	if data, err = f.download(ctx, b, r); err != nil {
		return nil, nil, err
	}
	err = inTempDir("", func(dir string) error {
		path, err := unzipCopy(data, dir)
		if err == nil {
			s, err = load(path)
		}
		return err
	})
	return s, data, err
}
