package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/itemreg/itemreg"
)

// format is the version of pointers and objects that this package reads and writes.
const format = 1

// A Release is one version of a channel's catalogue.
type Release struct {
	Number   int       `json:"number"`             // from 1, in its channel
	Previous int       `json:"previous,omitempty"` // the release that it took over from
	Time     time.Time `json:"time"`
	Author   string    `json:"author,omitempty"`
	Message  string    `json:"message,omitempty"`

	Revision uint64 `json:"revision"` // of the registry
	Items    int    `json:"items"`
	Content  string `json:"content"` // a checksum, equal for releases of the same data and names
	Object   string `json:"object"`  // its name in the object store, which ends in a slash and its SHA-256
	Size     int64  `json:"size"`    // of the object, in bytes
}

func numbers(releases []Release) (list []int) {
	for _, r := range releases {
		list = append(list, r.Number)
	}
	return list
}

// A pointer is the value of a channel's key, as JSON.
type pointer struct {
	Format   int       `json:"format"`
	Current  int       `json:"current"`
	Releases []Release `json:"releases"` // newest first
	// Writes holds the marks of the last writes, newest first, so that a writer
	// who got no answer can tell whether its write was made.
	Writes []string `json:"writes"`

	version uint64 // of the key; 0 if there is none
	written time.Time
}

const keptWrites = 16

func decodePointer(data []byte) (p pointer, err error) {
	err = json.Unmarshal(data, &p)
	if p.Format > format {
		return pointer{}, fmt.Errorf("%w: it needs a release that reads fleet format %d", itemreg.ErrTooNew, p.Format)
	}
	if _, found := p.release(p.Current); err != nil || !found {
		return pointer{}, errors.New("its key holds something else than a list of releases: delete the key, and publish again")
	}
	return p, nil
}

func (p pointer) release(number int) (Release, bool) {
	if i := slices.IndexFunc(p.Releases, func(r Release) bool { return r.Number == number }); i >= 0 {
		return p.Releases[i], true
	}
	return Release{}, false
}

// add makes r current, and returns the releases that no longer fit, oldest first.
func (p *pointer) add(r Release, keep int) (dropped []Release) {
	p.Current, p.Releases = r.Number, append([]Release{r}, p.Releases...)
	return p.trim(keep)
}

// trim takes out and returns the releases beyond keep, oldest first. It spares
// the current one, the one that a rollback would return to, and the newest,
// whose number must not be given out again.
func (p *pointer) trim(keep int) (dropped []Release) {
	live, _ := p.release(p.Current)
	p.Releases = slices.Clone(p.Releases)
	for i := len(p.Releases) - 1; i > 0 && len(p.Releases) > keep; i-- {
		if n := p.Releases[i].Number; n != live.Number && n != live.Previous {
			dropped = append(dropped, p.Releases[i])
			p.Releases = slices.Delete(p.Releases, i, i+1)
		}
	}
	return dropped
}

// read returns a channel's pointer, which is empty if the channel has no release.
func (f *Fleet) read(ctx context.Context, b *buckets, channel string) (pointer, error) {
	entry, err := ask(ctx, f, func(ctx context.Context) (jetstream.KeyValueEntry, error) {
		entry, err := b.channels.Get(ctx, channel)
		if errors.Is(err, jetstream.ErrKeyNotFound) {
			return nil, nil
		}
		return entry, f.explain(err)
	})
	if err != nil || entry == nil {
		return pointer{}, err
	}
	p, err := decodePointer(entry.Value())
	if err != nil {
		return p, fmt.Errorf("channel %q: %w", channel, err)
	}
	p.version, p.written = entry.Revision(), entry.Created()
	return p, nil
}

// current is read for a channel that must have a release.
func (f *Fleet) current(ctx context.Context, channel string) (*buckets, pointer, error) {
	b, err := f.open(ctx)
	if err != nil {
		return nil, pointer{}, err
	}
	p, err := f.read(ctx, b, channel)
	if err == nil && p.version == 0 {
		err = fmt.Errorf("%w: nothing has been published to the channel %q", ErrNoRelease, channel)
	}
	return b, p, err
}

// swap writes next if the channel is still at the version that next was read
// at. It reports false if another writer came first.
func (f *Fleet) swap(ctx context.Context, b *buckets, channel string, next pointer, mark string) (bool, error) {
	next.Format, next.Writes = format, append([]string{mark}, next.Writes[:min(len(next.Writes), keptWrites-1)]...)
	data, err := json.Marshal(next)
	if err != nil {
		return false, err
	}
	made, err := ask(ctx, f, func(ctx context.Context) (made bool, err error) {
		if next.version == 0 {
			_, err = b.channels.Create(ctx, channel, data)
		} else {
			_, err = b.channels.Update(ctx, channel, data, next.version)
		}
		if isFull(err) {
			if now, readErr := f.read(ctx, b, channel); readErr != nil || slices.Contains(now.Writes, mark) {
				return readErr == nil, readErr // an earlier try may have taken the last room
			}
			return false, err
		} else if !errors.Is(err, jetstream.ErrKeyExists) && !errors.Is(err, jetstream.ErrKeyRevisionMismatch) {
			return err == nil, err
		}
		// The write in the way may be an earlier try of this one.
		now, err := f.read(ctx, b, channel)
		if err == nil && now.version == next.version {
			err = errors.New("another write to the channel is under way")
		}
		return slices.Contains(now.Writes, mark), err
	})
	if isFull(err) {
		return false, fmt.Errorf("channel %q has not moved, because NATS is full: %w", channel, err)
	} else if err != nil {
		return false, fmt.Errorf("channel %q may or may not have moved, which its status will show: %w", channel, err)
	}
	return made, nil
}
