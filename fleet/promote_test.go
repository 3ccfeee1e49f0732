package fleet

import (
	"bytes"
	"errors"
	"sync"
	"testing"
	"time"
)

func (w *world) toCanary(price int) Release {
	w.t.Helper()
	r, err := w.publisher.Publish(w.t.Context(), "canary", shop(w.t, price), &PublishOptions{Keep: 2, Message: "tried"})
	ok(w.t, err)
	return r
}

func (w *world) promote(keep int) Release {
	w.t.Helper()
	r, err := w.publisher.Promote(w.t.Context(), "canary", "live", &PromoteOptions{Keep: keep})
	ok(w.t, err)
	return r
}

func TestPromotedCopyHasTheSameBytesAndALifeOfItsOwn(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, nil)
	ctx, f := t.Context(), w.publisher
	w.toCanary(1)
	tried, first := w.toCanary(2), w.promote(0)
	original, err1 := w.buckets().releases.GetBytes(ctx, tried.Object)
	promoted, err2 := w.buckets().releases.GetBytes(ctx, first.Object)
	ok(t, err1, err2)
	equal(t, []any{bytes.Equal(original, promoted), first.Number, first.Previous, first.Message}, []any{true, 1, 0, "tried"})
	equal(t, w.promote(0), first)

	// The same bytes come twice, and the first of them is pruned. Then the original is.
	w.publish(3)
	w.promote(2)
	w.toCanary(4)
	w.toCanary(5)
	w.keeps(3, 2)
	w.converge([]*gameServer{w.started("game")}, 2, 3, 0)
	equal(t, w.stored(), 8)

	// The copy of a promotion that died is swept by its channel, and by no other.
	_, err := w.buckets().releases.PutBytes(ctx, promotedName("live", original), original)
	ok(t, err)
	for _, c := range []struct {
		channel string
		stored  int
	}{{"canary", 10}, {"liv", 10}, {"live", 8}} {
		p, err := f.read(ctx, w.buckets(), c.channel)
		ok(t, err, f.sweep(ctx, w.buckets(), c.channel, p, time.Now().Add(time.Second)))
		equal(t, w.stored(), c.stored)
	}
}

func TestDamagedReleaseIsNotPromoted(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, nil)
	w.publish(1)
	w.publishDamaged(shop(t, 2), flipBit)
	_, err := w.publisher.Promote(t.Context(), "live", "next", &PromoteOptions{Force: true})
	fails(t, err, `release 2 of the channel "live"`, "SHA-256")
	_, err = w.publisher.Promote(t.Context(), "next", "live", nil)
	equal(t, errors.Is(err, ErrNoRelease), true)
}

func TestRacingPromotionsMakeOneRelease(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, nil)
	w.toCanary(1)
	var errs [4]error
	var racing sync.WaitGroup
	for i := range errs {
		racing.Go(func() { _, errs[i] = w.publisher.Promote(t.Context(), "canary", "live", nil) })
	}
	racing.Wait()
	ok(t, errs[:]...)
	w.keeps(1)
	equal(t, w.stored(), 4)
}
