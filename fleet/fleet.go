package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"math/rand/v2"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// requestTimeout bounds one small request. It is short because a node that
	// has just gone answers nothing, and another node may answer the next try.
	requestTimeout = 2 * time.Second
	// patience is how long a step is tried again. It outlasts several elections.
	patience = time.Minute
	// leastTries applies where one try, of a large upload, takes longer than that.
	leastTries = 5
	// slowestLink, in bytes a second, sets the time allowed for a transfer.
	slowestLink = 256 << 10
)

// Options adjust [Connect]. The zero value works.
type Options struct {
	// Fleet starts the names of the buckets, so that several games can share a
	// NATS account. The default is "itemreg".
	Fleet string
	// NATS holds credentials and TLS settings, such as [nats.UserCredentials]
	// and [nats.RootCAs]. This package logs none of them, and no URL.
	NATS []nats.Option
	// Logger receives events. Nil means [slog.Default].
	Logger *slog.Logger
}

// A Fleet is a connection to the buckets of one game. It is safe for concurrent use.
type Fleet struct {
	name string
	log  *slog.Logger
	conn *nats.Conn
	js   jetstream.JetStream

	staleLeader time.Duration // the constant, which tests shorten

	mu      sync.Mutex
	connErr error    // why the last attempt to connect failed
	buckets *buckets // nil until they have been found
}

var validName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

func checkName(what, name string) error {
	if !validName.MatchString(name) {
		return fmt.Errorf("%q cannot name a %s: use 1 to 64 ASCII letters, digits, - and _", name, what)
	}
	return nil
}

// Connect returns a fleet on the NATS servers at urls, separated by commas. It
// succeeds while they are down, and reconnects for as long as it is open.
func Connect(urls string, opts *Options) (*Fleet, error) {
	opts = cmp.Or(opts, new(Options))
	f := &Fleet{name: cmp.Or(opts.Fleet, "itemreg"), log: cmp.Or(opts.Logger, slog.Default()), staleLeader: staleLeader}
	if err := cmp.Or(checkName("fleet", f.name), checkURLs(urls)); err != nil {
		return nil, err
	}
	note := func(_ *nats.Conn, err error) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.connErr = err
	}
	options := []nats.Option{
		nats.Name("itemreg"), nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(500 * time.Millisecond), nats.PingInterval(10 * time.Second),
		nats.ReconnectBufSize(-1), // a write that was given up must not arrive later
		nats.ReconnectErrHandler(note),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			f.log.Debug("NATS reports an error", "reason", err)
		}),
	}
	var err error
	if f.conn, err = nats.Connect(urls, append(options, opts.NATS...)...); err != nil {
		return nil, fmt.Errorf("cannot connect to NATS: %w", withoutPath(err))
	}
	if f.js, err = jetstream.New(f.conn); err != nil {
		f.conn.Close()
		return nil, err
	}
	return f, nil
}

// withoutPath hides the name of a file that cannot be read, which by mistake may
// be the secret that the file should hold.
func withoutPath(err error) error {
	var file *fs.PathError
	if !errors.As(err, &file) {
		return err
	}
	before, _, _ := strings.Cut(err.Error(), file.Error())
	return fmt.Errorf("%sthe file of a credential or certificate cannot be read: %w", before, file.Err)
}

// checkURLs never quotes its input, which may hold a password. It also catches
// passwords that would be taken for a host name and shown as one.
func checkURLs(urls string) error {
	if strings.Trim(urls, ", /\t") == "" {
		return errors.New("no NATS server was given: use a URL such as nats://host:4222")
	}
	for text := range strings.SplitSeq(urls, ",") {
		if text = strings.TrimSpace(text); text == "" {
			continue
		} else if !strings.Contains(text, "://") {
			text = "nats://" + text
		}
		u, err := url.Parse(text)
		if err != nil || u.Hostname() == "" || strings.Contains(urls, "@") != (u.User != nil) || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
			return errors.New("a NATS URL is malformed: the form is nats://[user:password@]host:port, with signs in the password percent-encoded, and a login on every URL or on none")
		}
	}
	return nil
}

// Close ends the connection. Close the followers first, so that they can sign off.
func (f *Fleet) Close() { f.conn.Close() }

// offline returns nil while there is a connection, and else the reason.
func (f *Fleet) offline() error {
	if f.conn.IsConnected() {
		return nil
	} else if f.conn.IsClosed() {
		return permanent{nats.ErrConnectionClosed}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return fmt.Errorf("cannot connect to NATS: %w", cmp.Or(f.connErr, nats.ErrNoServers))
}

// online waits briefly for a connection, so that a wrong address or password
// fails soon and a change of node does not.
func (f *Fleet) online(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	for f.offline() != nil && !f.conn.IsClosed() && sleep(ctx, 10*time.Millisecond) {
	}
	return f.offline()
}

// retry calls try until it succeeds, fails for good, or patience or ctx ends.
// The first call may take as long as limit, and later ones up to four times that.
func (f *Fleet) retry(ctx context.Context, limit time.Duration, try func(context.Context) error) error {
	giveUp, pause, longest := time.Now().Add(patience), 10*time.Millisecond, 4*limit
	for tries := 1; ; tries++ {
		err := f.offline()
		if err == nil {
			tryCtx, cancel := context.WithTimeout(ctx, limit)
			if err = try(tryCtx); tryCtx.Err() != nil {
				limit = min(longest, limit*3/2)
			}
			cancel()
		}
		if err == nil || isPermanent(err) {
			return err
		}
		if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, nats.ErrTimeout) {
			err = errors.New("JetStream does not answer: it must be enabled, with most of its nodes up")
			// NATS drops a request that is not allowed, and says so on the side.
			if denied := f.conn.LastError(); errors.Is(denied, nats.ErrPermissionViolation) {
				return permanent{denied}
			}
		} else if hasCode(err, codeNoLeader) {
			err = fmt.Errorf("JetStream has no leader: most of its nodes must be up, and below their max_file_store: %w", err)
		}
		if time.Now().After(giveUp) && tries >= leastTries {
			return err
		} else if !sleep(ctx, jitter(pause)) {
			return fmt.Errorf("%w (%w)", err, ctx.Err())
		}
		pause = min(2*pause, 500*time.Millisecond)
	}
}

// ask is retry for one small request with a result.
func ask[T any](ctx context.Context, f *Fleet, request func(context.Context) (T, error)) (result T, err error) {
	err = f.retry(ctx, requestTimeout, func(ctx context.Context) (err error) {
		result, err = request(ctx)
		return err
	})
	return result, err
}

func transferTime(size int64) time.Duration {
	return requestTimeout + time.Duration(size*1000/slowestLink)*time.Millisecond
}

// jitter keeps a thousand servers from asking at the same moment.
func jitter(d time.Duration) time.Duration { return d*3/4 + rand.N(d/2+1) }

// sleep reports false if ctx ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
