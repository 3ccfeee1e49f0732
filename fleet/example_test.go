package fleet_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/fleet"
	"github.com/itemreg/itemreg/internal/testkit/natstest"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func Example() {
	ctx, dir := context.Background(), must(os.MkdirTemp("", "fleet"))
	defer func() { _ = os.RemoveAll(dir) }()
	nats := must(natstest.Start(dir, 1, nil)) // in place of your nats-server
	defer nats.Close()
	f := must(fleet.Connect(nats.URL(), &fleet.Options{Logger: slog.New(slog.DiscardHandler)}))
	defer f.Close()

	// The release engineer publishes.
	publish := func(price int) {
		master := must(itemreg.New(itemreg.Definition{Name: "potion", Fields: map[string]any{"price": price}}))
		must(f.Publish(ctx, "live", master, nil))
	}
	publish(50)

	// A game server follows.
	type Item struct{ Price uint16 }
	var items *itemreg.View[Item]
	follower := must(f.Follow(ctx, "live", filepath.Join(dir, "items.db"), &fleet.FollowOptions{
		Bind: func(r *itemreg.Registry) (err error) {
			items, err = itemreg.Bind[Item](r)
			return err
		},
	}))
	defer func() { _ = follower.Close() }()

	for _, price := range []int{40, -1} {
		publish(price)
		err := follower.Sync(ctx) // only to wait for it
		potion, _ := items.Lookup("potion")
		fmt.Printf("published %d, serving %d, refused: %t\n", price, potion.Price, err != nil)
	}
	// Output:
	// published 40, serving 40, refused: false
	// published -1, serving 40, refused: true
}
