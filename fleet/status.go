package fleet

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// heartbeat is how often a follower reports when nothing happens.
	heartbeat = 30 * time.Second
	// silentAfter allows for two lost reports.
	silentAfter = 4 * heartbeat
)

// A Channel is the state of one channel and of the servers that follow it.
type Channel struct {
	Name     string    `json:"name"`
	Current  int       `json:"current"`  // the number of the release that it points at; 0 if it has none
	Releases []Release `json:"releases"` // newest first
	Servers  []Server  `json:"servers"`  // sorted by name
}

// A Server is what a follower says of itself.
type Server struct {
	Name     string `json:"name"`
	Release  int    `json:"release"` // being served; 0 if that is none of the channel's, or not known yet
	Revision uint64 `json:"revision"`
	Items    int    `json:"items"`
	// Refused is the last release that it could not serve. That is forgotten when
	// it takes the same or a later one, and so outlasts a rollback.
	Refused *Refusal `json:"refused,omitempty"`

	// Seen is the time of the report, and Silent says that the next is overdue.
	// [Fleet.Status] sets both. A silent server is dropped after ten minutes.
	Seen   time.Time `json:"seen,omitzero"`
	Silent bool      `json:"silent,omitempty"`
}

// A Refusal says why a server does not serve a release.
type Refusal struct {
	Release int    `json:"release"`
	Reason  string `json:"reason"`
}

func serverKey(channel, server string) string {
	return channel + "." + base64.RawURLEncoding.EncodeToString([]byte(server))
}

// Status returns all channels that have a release or a follower, sorted by name.
// Before the first publish it fails with [ErrNoRelease].
func (f *Fleet) Status(ctx context.Context) ([]Channel, error) {
	if err := f.online(ctx); err != nil {
		return nil, err
	}
	b, err := f.open(ctx)
	if err != nil {
		return nil, err
	}
	servers, err := ask(ctx, f, b.reports)
	if err != nil {
		return nil, err
	}
	prefix := "$KV." + f.channelsBucket() + "."
	info, err := ask(ctx, f, func(ctx context.Context) (*jetstream.StreamInfo, error) {
		return b.pointers.Info(ctx, jetstream.WithSubjectFilter(prefix+">"))
	})
	if err != nil {
		return nil, err
	}
	for subject := range info.State.Subjects {
		if name := strings.TrimPrefix(subject, prefix); servers[name] == nil {
			servers[name] = []Server{}
		}
	}
	channels := []Channel{}
	for name, list := range servers {
		p, err := f.read(ctx, b, name)
		if err != nil {
			return nil, err
		} else if p.version != 0 || len(list) > 0 {
			slices.SortFunc(list, func(a, b Server) int { return cmp.Compare(a.Name, b.Name) })
			channels = append(channels, Channel{name, p.Current, append([]Release{}, p.Releases...), list})
		}
	}
	slices.SortFunc(channels, func(a, b Channel) int { return cmp.Compare(a.Name, b.Name) })
	return channels, nil
}

// reports returns the servers by channel.
func (b *buckets) reports(ctx context.Context) (map[string][]Server, error) {
	watcher, err := b.servers.WatchAll(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = watcher.Stop() }()
	entries := map[string]jetstream.KeyValueEntry{} // a server may report twice meanwhile
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case entry, open := <-watcher.Updates():
			if !open {
				return nil, cmp.Or(ctx.Err(), errors.New("the list of servers was cut short"))
			} else if entry == nil {
				return decodeReports(entries), nil
			}
			entries[entry.Key()] = entry
		}
	}
}

func decodeReports(entries map[string]jetstream.KeyValueEntry) map[string][]Server {
	servers := map[string][]Server{}
	for key, entry := range entries {
		var s Server
		if json.Unmarshal(entry.Value(), &s) == nil { // one that signed off has no value
			s.Seen, s.Silent = entry.Created().UTC(), time.Since(entry.Created()) > silentAfter
			channel, _, _ := strings.Cut(key, ".")
			servers[channel] = append(servers[channel], s)
		}
	}
	return servers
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
		data, err := json.Marshal(w.Status())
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
