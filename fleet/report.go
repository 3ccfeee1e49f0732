package fleet

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"time"
)

// heartbeat is how often a follower reports when nothing happens.
const heartbeat = 30 * time.Second

// A report is the value of a server's key, as JSON.
type report struct {
	Server
	// Content and RefusedContent say which releases the numbers mean, since NATS
	// gives numbers out again after it has lost data. A follower that leaves
	// Content out answers no roll call either.
	Content        string `json:"content,omitempty"`
	RefusedContent string `json:"refused_content,omitempty"`
}

func serverKey(channel, server string) string {
	return channel + "." + base64.RawURLEncoding.EncodeToString([]byte(server))
}

// forgetOtherReleases clears the numbers that mean other releases in p.
func (r *report) forgetOtherReleases(p pointer) {
	served, listed := p.release(r.Release)
	if listed && (served.Revision != r.Revision || served.Items != r.Items || r.Content != "" && served.Content != r.Content) {
		r.Release = 0
	}
	if r.Refused != nil && r.RefusedContent != "" {
		if refused, listed := p.release(r.Refused.Release); listed && refused.Content != r.RefusedContent {
			r.Refused = nil
		}
	}
}

// keepReporting writes the follower's status whenever it changes, and at every
// heartbeat. It runs beside the follower, so that it never delays a release.
func (w *Follower) keepReporting(ctx context.Context) {
	for warned := false; ctx.Err() == nil; {
		wait, err := heartbeat, w.report(ctx)
		if err != nil {
			wait = w.options.Poll
		}
		// The follower itself says when NATS or the buckets are out of reach.
		news := err != nil && ctx.Err() == nil && w.fleet.offline() == nil && !errors.Is(err, ErrNoRelease)
		if news && !warned {
			w.log.Warn("status not reported", "reason", err)
		}
		warned = news
		select {
		case <-ctx.Done():
		case <-w.changed:
		case <-time.After(jitter(wait)):
		}
	}
}

func (w *Follower) report(ctx context.Context) error {
	b, err := w.fleet.open(ctx)
	if err != nil {
		return err
	}
	_, err = ask(ctx, w.fleet, func(ctx context.Context) (uint64, error) {
		data, err := json.Marshal(w.ownReport())
		if err != nil {
			return 0, permanent{err}
		}
		return b.servers.Put(ctx, serverKey(w.channel, w.options.Name), data)
	})
	return err
}

// signOff tries once. If that fails, the report goes silent and expires.
func (w *Follower) signOff() {
	ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
	defer cancel()
	if w.fleet.offline() != nil {
		return
	}
	if b, err := w.fleet.open(ctx); err == nil {
		_ = b.servers.Delete(ctx, serverKey(w.channel, w.options.Name))
	}
}
