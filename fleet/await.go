package fleet

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	// rollCallHeader marks a message that asks a channel's followers to report
	// now. Its value tells one call from the next.
	rollCallHeader = "Itemreg-Roll-Call"
	awaitPoll      = 250 * time.Millisecond
	// A roll call is repeated at every so many polls, for servers that were not connected.
	pollsPerCall = 4
	// awaitGrace is the time for the last look at a channel, after the wait is over.
	awaitGrace = 5 * requestTimeout
)

// Await waits until every server of a channel that is not silent serves its current release. It fails if a
// server refuses the release, or if limit passes while a server is behind or there is no server. Even with an
// error it returns the channel as last read, which has no name if it could not be read.
//
// Await asks the servers to report, and counts only what they say from then on.
// An older report may have come back with a backup, or be that of a dead server.
func (f *Fleet) Await(ctx context.Context, channel string, limit time.Duration) (Channel, error) {
	if err := checkName("channel", channel); err != nil {
		return Channel{}, err
	}
	deadline := time.Now().Add(limit)
	ctx, cancel := context.WithDeadline(ctx, deadline.Add(awaitGrace))
	defer cancel()
	b, err := f.open(ctx)
	if err != nil {
		return Channel{}, err
	}
	info, err := f.describe(ctx, b.reports)
	if err != nil {
		return Channel{}, err
	}
	call := &nats.Msg{Subject: f.movedSubject(channel), Header: nats.Header{rollCallHeader: {rand.Text()}}}
	answersDue := time.Now().Add(requestTimeout) // however short the limit is

	var c Channel
	for polls := 0; ; polls++ {
		if polls == 0 || polls%pollsPerCall == 0 && c.count(StateUnconfirmed) > 0 {
			_ = f.conn.PublishMsg(call) // without it, servers answer at their next heartbeat
		}
		reports, now, err := f.reports(ctx, b)
		if err != nil {
			return c, err
		}
		p, err := f.read(ctx, b, channel)
		if err != nil {
			return c, err
		}
		c = newChannel(channel, p, reports[channel], now, clock(info))
		unconfirmed, refused := c.count(StateUnconfirmed), c.count(StateRefused)
		if c.count(StateCurrent) > 0 && c.count(StateBehind)+refused+unconfirmed == 0 {
			return c, nil
		}
		over := refused > 0 || time.Now().After(deadline)
		if over && (unconfirmed == 0 || time.Now().After(answersDue)) || !sleep(ctx, awaitPoll) {
			return c, notServed(c, ctx.Err())
		}
	}
}

func notServed(c Channel, ended error) error {
	err := fmt.Errorf("release %d is not served everywhere: %s", c.Current, c.Summary())
	if ended != nil {
		err = fmt.Errorf("%w (%w)", err, ended)
	}
	return err
}
