package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// silentAfter allows for two lost reports.
const silentAfter = 4 * heartbeat

// A State says where a server stands in its channel.
type State string

// The states of a [Server].
const (
	StateCurrent State = "current" // it serves the channel's release
	StateBehind  State = "behind"  // it has not taken that yet
	StateRefused State = "refused" // it could not take that
	StateSilent  State = "silent"  // its report is overdue
	// StateUnconfirmed comes only from [Fleet.Await]. By its report the server is
	// current or has refused, but it has not said so since the wait began.
	StateUnconfirmed State = "unconfirmed"
)

// A Channel is the state of one channel and of the servers that follow it.
type Channel struct {
	Name     string    `json:"name"`
	Current  int       `json:"current"`  // the number of the release that it points at; 0 if it has none
	Releases []Release `json:"releases"` // newest first
	Servers  []Server  `json:"servers"`  // sorted by name
	// Time is when the servers' reports were read. Like [Server.Seen] it is by
	// the clock of NATS, so their difference is the age of a report.
	Time time.Time `json:"time,omitzero"`
}

func (c Channel) count(state State) (n int) {
	for _, s := range c.Servers {
		if s.State == state {
			n++
		}
	}
	return n
}

// Summary counts the servers by state, in words.
func (c Channel) Summary() string {
	if len(c.Servers) == 0 {
		return "no server follows it"
	}
	var parts []string
	for _, state := range []State{StateCurrent, StateBehind, StateRefused, StateSilent, StateUnconfirmed} {
		if n := c.count(state); n > 0 || state != StateUnconfirmed {
			parts = append(parts, fmt.Sprint(n, " ", state))
		}
	}
	return strings.Join(parts, ", ")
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
	// [Fleet.Status] sets both, and State. A silent server is dropped after ten minutes.
	Seen   time.Time `json:"seen,omitzero"`
	Silent bool      `json:"silent,omitempty"`
	State  State     `json:"state,omitempty"`
}

// A Refusal says why a server does not serve a release.
type Refusal struct {
	Release int    `json:"release"`
	Reason  string `json:"reason"`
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
	reports, now, err := f.reports(ctx, b)
	if err != nil {
		return nil, err
	}
	names, err := ask(ctx, f, func(ctx context.Context) (map[string]bool, error) {
		names, err := keysOf(ctx, b.pointers, f.channelsBucket())
		return names, f.explain(err)
	})
	if err != nil {
		return nil, err
	}
	for name := range reports {
		names[name] = true
	}
	channels := []Channel{}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		p, err := f.read(ctx, b, name)
		if err != nil {
			return nil, err
		} else if p.version != 0 || len(reports[name]) > 0 {
			channels = append(channels, newChannel(name, p, reports[name], now, time.Time{}))
		}
	}
	return channels, nil
}

// newChannel judges the reports that were read at now. Those from before a roll
// call, if there was one, are unconfirmed.
func newChannel(name string, p pointer, reports []report, now, rollCall time.Time) Channel {
	c := Channel{Name: name, Current: p.Current, Releases: append([]Release{}, p.Releases...), Servers: []Server{}, Time: now}
	for _, r := range reports {
		r.forgetOtherReleases(p)
		current := r.Release == p.Current && p.Current != 0
		refused := r.Refused != nil && r.Refused.Release == p.Current
		switch r.Silent = now.Sub(r.Seen) > silentAfter; {
		case r.Silent:
			r.State = StateSilent
		case !current && !refused:
			r.State = StateBehind
		case r.Content != "" && r.Seen.Before(rollCall):
			r.State = StateUnconfirmed
		case current:
			r.State = StateCurrent
		default:
			r.State = StateRefused
		}
		c.Servers = append(c.Servers, r.Server)
	}
	slices.SortFunc(c.Servers, func(a, b Server) int { return cmp.Compare(a.Name, b.Name) })
	return c
}

// reports returns the servers' reports by channel, and the time by the clock of NATS.
func (f *Fleet) reports(ctx context.Context, b *buckets) (map[string][]report, time.Time, error) {
	entries, err := ask(ctx, f, func(ctx context.Context) (map[string]jetstream.KeyValueEntry, error) {
		keys, err := keysOf(ctx, b.reports, f.serversBucket())
		if err != nil {
			return nil, f.explain(err)
		}
		entries, err := readAll(ctx, b.servers, keys)
		return entries, f.explain(err)
	})
	if err != nil {
		return nil, time.Time{}, err
	}
	info, err := f.describe(ctx, b.reports)
	if err != nil {
		return nil, time.Time{}, err
	}
	reports := map[string][]report{}
	for key, entry := range entries {
		var r report
		if json.Unmarshal(entry.Value(), &r) == nil { // one that signed off has no value
			r.Seen = entry.Created().UTC()
			channel, _, _ := strings.Cut(key, ".")
			reports[channel] = append(reports[channel], r)
		}
	}
	return reports, clock(info).UTC(), nil
}

// keysOf returns the keys of the bucket behind a stream, deleted ones too.
func keysOf(ctx context.Context, stream jetstream.Stream, bucket string) (map[string]bool, error) {
	prefix := "$KV." + bucket + "."
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(prefix+">"))
	if err != nil {
		return nil, err
	}
	keys := map[string]bool{}
	for subject := range info.State.Subjects {
		keys[strings.TrimPrefix(subject, prefix)] = true
	}
	return keys, nil
}

// readAll returns an entry for each of the keys, and empties that set. A watcher's
// own mark for the end of the list can come before a key that was just rewritten.
func readAll(ctx context.Context, bucket jetstream.KeyValue, keys map[string]bool) (map[string]jetstream.KeyValueEntry, error) {
	watcher, err := bucket.WatchAll(ctx)
	if err != nil {
		return nil, err
	}
	defer func() {
		_ = watcher.Stop()
		// The client's goroutine blocks for good on entries that nobody takes.
		go func() {
			for range watcher.Updates() {
			}
		}()
	}()
	entries := map[string]jetstream.KeyValueEntry{} // a server may report twice meanwhile
	for len(keys) > 0 {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case entry, open := <-watcher.Updates():
			if !open {
				return nil, cmp.Or(ctx.Err(), errors.New("the list of servers was cut short"))
			} else if entry != nil {
				entries[entry.Key()] = entry
				delete(keys, entry.Key())
			}
		}
	}
	return entries, nil
}
