package fleet

import (
	"fmt"
	"os"
	"runtime"
	"testing"
	"weak"

	"github.com/itemreg/itemreg"
)

func TestManyReleasesLeaveNothingAlive(t *testing.T) {
	w := newWorld(t, 1, nil)
	ctx := t.Context()
	w.publish(0)
	g := w.started("game")
	var served []weak.Pointer[itemreg.Item]
	round := func(price int) {
		w.publish(unlucky)
		fails(t, g.Sync(ctx), "unlucky")
		w.publish(price)
		ok(t, g.Sync(ctx), os.Remove(g.path), g.Sync(ctx))
		axe, _ := g.Registry().Lookup("axe")
		served = append(served, weak.Make(axe))
		w.live()
	}
	round(20)
	goroutines, subscriptions := runtime.NumGoroutine(), w.publisher.conn.NumSubscriptions()
	const rounds = 20
	for i := range rounds {
		round(21 + i)
	}
	eventually(t, func() error {
		runtime.GC()
		for i, item := range served[:rounds] {
			if item.Value() != nil {
				return fmt.Errorf("the catalogue of round %d is alive", i)
			}
		}
		if now := runtime.NumGoroutine(); now >= goroutines+rounds/2 { // those of NATS come and go
			return fmt.Errorf("%d goroutines have become %d", goroutines, now)
		}
		return nil
	})
	equal(t, []int{w.publisher.conn.NumSubscriptions(), w.stored()}, []int{subscriptions, 2 * defaultKeep})
}
