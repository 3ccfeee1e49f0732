package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/itemreg/itemreg"
)

const (
	defaultPoll = 5 * time.Second
	// A release that is damaged, or that cannot be stored, is tried again after
	// a pause that doubles, so that a fleet does not download it without end.
	firstPause, longestPause = time.Second, 5 * time.Minute
	maxReason                = 2000
)

// FollowOptions adjust [Fleet.Follow]. The zero value works.
type FollowOptions struct {
	// Bind binds the server's views, which from then on judge every release. At
	// the start it may be called on several registries, until one holds data that
	// it accepts. The last call is on the registry that is served.
	Bind func(*itemreg.Registry) error
	// Validate is [itemreg.Options.Validate]. It must not call [Follower.Sync] or
	// [Follower.Close], which wait for it.
	Validate func(*itemreg.Snapshot) error
	// Name names this server in the status, and must differ from all others.
	// The default is the host's name and the process id.
	Name string
	// Poll is how often the channel is read, in case a notice of a move was
	// lost. Zero means 5 seconds.
	Poll time.Duration
}

// A Follower keeps a registry at a channel's current release. It is safe for
// concurrent use.
type Follower struct {
	fleet         *Fleet
	channel, path string
	options       FollowOptions
	log           *slog.Logger
	registry      *itemreg.Registry

	stop    func()
	closed  atomic.Bool
	moved   chan struct{} // the channel may have
	changed chan struct{} // the status has, or was asked for
	local   localCopy

	// syncing is a lock that a context can give up on. It guards the fields up to mu.
	syncing chan struct{}
	seen    pointer   // the one that is followed
	doubted time.Time // since when NATS has answered with an older one, if it does
	failure failure   // of the release that seen points at
	trouble string    // with NATS, as it was logged

	mu     sync.Mutex
	status report
}

// A failure is a release that could not be served, or a copy that could not be repaired.
type failure struct {
	err     error
	pause   time.Duration
	retryAt time.Time
}

// again returns the failure that follows f, with a longer pause.
func (f failure) again(err error) failure {
	pause := min(max(firstPause, 2*f.pause), longestPause)
	return failure{err, pause, time.Now().Add(jitter(pause))}
}

// Follow serves a channel from a local copy at path, and keeps that current
// until the follower is closed. The folder of path must be writable. A copy that
// is deleted, cut or changed meanwhile is written again.
//
// If the local copy is usable Follow returns at once, whether NATS is up or not. Otherwise it waits, for as long
// as ctx allows, for the channel to have a release. If that release is damaged or refused, Follow takes the one
// before, which running servers would still be serving. It fails only if no release is usable.
func (f *Fleet) Follow(ctx context.Context, channel, path string, opts *FollowOptions) (*Follower, error) {
	if err := checkName("channel", channel); err != nil {
		return nil, err
	}
	w := &Follower{
		fleet: f, channel: channel, options: *cmp.Or(opts, new(FollowOptions)), log: f.log.With("channel", channel),
		moved: make(chan struct{}, 1), changed: make(chan struct{}, 1), syncing: make(chan struct{}, 1),
	}
	if w.options.Poll <= 0 {
		w.options.Poll = defaultPoll
	}
	if w.options.Name == "" {
		host, _ := os.Hostname()
		w.options.Name = fmt.Sprintf("%s:%d", host, os.Getpid())
	}
	w.status.Name = w.options.Name
	var err error
	if w.path, err = filepath.Abs(path); err != nil {
		return nil, err
	}

	notices, err := f.conn.Subscribe(f.movedSubject(channel), w.listener())
	if err != nil {
		return nil, err
	}
	if err := w.start(ctx); err != nil {
		_ = notices.Unsubscribe()
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { w.keepReporting(ctx) })
	running.Go(func() { w.keepMending(ctx) })
	running.Go(func() {
		defer cancel()
		for ctx.Err() == nil && !f.conn.IsClosed() && !errors.Is(w.Sync(ctx), itemreg.ErrClosed) {
			w.wait(ctx)
		}
		if ctx.Err() == nil && f.conn.IsClosed() {
			w.log.Error("following has stopped", "reason", cmp.Or(f.conn.LastError(), nats.ErrConnectionClosed))
		}
	})
	w.stop = sync.OnceFunc(func() {
		w.closed.Store(true)
		cancel()
		running.Wait()
		_ = notices.Unsubscribe()
		w.signOff()
	})
	return w, nil
}

// listener handles the notices of moves, and roll calls. A call is repeated for
// those who missed it, and each follower answers it once.
func (w *Follower) listener() nats.MsgHandler {
	answered := ""
	return func(m *nats.Msg) {
		if call := m.Header.Get(rollCallHeader); call == "" {
			nudge(w.moved)
		} else if call != answered {
			answered = call
			nudge(w.moved)
			nudge(w.changed)
		}
	}
}

func nudge(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (w *Follower) wait(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-w.moved:
	case <-time.After(jitter(w.options.Poll)):
	}
}

// Registry returns the registry being served, for lookups, subscriptions and counters.
func (w *Follower) Registry() *itemreg.Registry { return w.registry }

// Status returns what the follower reports of itself.
func (w *Follower) Status() Server { return w.ownReport().Server }

func (w *Follower) ownReport() report {
	w.mu.Lock()
	defer w.mu.Unlock()
	s := w.status
	if s.Refused != nil {
		s.Refused = new(*s.Refused)
	}
	return s
}

// Close stops following, takes the server out of the status and closes the
// registry, which goes on answering lookups.
func (w *Follower) Close() error {
	w.stop()
	return w.registry.Close()
}

// Sync returns nil once the channel's current release is being served, or else
// the reason why it is not. A follower does this by itself; call it to wait.
func (w *Follower) Sync(ctx context.Context) error {
	select {
	case w.syncing <- struct{}{}:
		defer func() { <-w.syncing }()
	case <-ctx.Done():
		return cmp.Or(w.fleet.offline(), ctx.Err())
	}
	w.mend()
	b, err := w.look(ctx)
	if err != nil {
		return err
	}
	release, _ := w.seen.release(w.seen.Current)
	held := w.content()
	if release.Content == held {
		if w.registry.Counters().Problem != "" {
			_ = w.registry.Reload() // a rollback ends the problem; if not, it stays in the counters
		}
		w.serving(release.Number)
		return nil
	}
	if i := slices.IndexFunc(w.seen.Releases, func(r Release) bool { return r.Content == held }); i >= 0 && w.Status().Release == 0 {
		w.serving(w.seen.Releases[i].Number)
	}
	if last := w.failure; last.err != nil && (isVerdict(last.err) || time.Now().Before(last.retryAt)) {
		return last.err
	}
	if err := w.take(ctx, b, release, func(candidate string) error { return w.install(candidate, release.Content) }); err != nil {
		return err
	}
	w.serving(release.Number)
	return nil
}

// isVerdict reports whether the same data would fail the same way again.
func isVerdict(err error) bool {
	return errors.Is(err, itemreg.ErrRefused) || errors.Is(err, itemreg.ErrTooNew)
}

// take downloads a release to beside the local copy and gives it to install.
// It notes a failure, unless that was only one to reach NATS.
func (w *Follower) take(ctx context.Context, b *buckets, r Release, install func(candidate string) error) error {
	data, err := w.fleet.download(ctx, b, r)
	if err != nil && !errors.Is(err, errDamaged) {
		if ctx.Err() == nil {
			w.noteTrouble(err)
		}
		return err
	} else if err == nil {
		err = w.besideCopy(func(dir string) error {
			candidate, err := unzipCopy(data, dir)
			if err != nil {
				return err
			}
			return install(candidate)
		})
	}
	if err == nil || errors.Is(err, itemreg.ErrClosed) {
		return err
	}
	if w.failure.err == nil {
		w.log.Error("release refused", "release", r.Number, "reason", err)
	}
	w.failure = w.failure.again(fmt.Errorf("release %d: %w", r.Number, err))
	if r.Number == w.seen.Current {
		reason := err.Error()
		w.update(func(s *report) {
			s.RefusedContent = r.Content
			s.Refused = &Refusal{r.Number, strings.ToValidUTF8(reason[:min(len(reason), maxReason)], "")}
		})
	}
	return w.failure.err
}

// serving notes that the registry holds a release, or with 0 an unknown one.
func (w *Follower) serving(number int) {
	now, content, was := w.registry.Snapshot(), w.content(), w.ownReport()
	if number != 0 && number == was.Release && now.Revision() == was.Revision && content == was.Content {
		return
	}
	w.update(func(s *report) {
		s.Release, s.Revision, s.Items, s.Content = number, now.Revision(), now.Len(), content
		if s.Refused != nil && s.Refused.Release <= number {
			s.Refused = nil
		}
	})
	if number != 0 {
		w.log.Info("release served", "release", number, "revision", now.Revision(), "items", now.Len())
	}
}

func (w *Follower) update(change func(*report)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change(&w.status)
	nudge(w.changed)
}
