// Command server is a small game server. It binds the items to a struct, indexes
// them, answers queries over HTTP, and takes new data without a restart.
//
// From a file, which it watches, such as the one that "itemreg demo" makes:
//
//	go run ./examples/server -db itemreg-demo/items.db
//
// From a channel on NATS, with -db as its local copy:
//
//	NATS_URL=nats://127.0.0.1:4222 go run ./examples/server -channel live -db copy.db
//
// Then:
//
//	curl localhost:8080/items/iron_sword
//	curl 'localhost:8080/quote?item=iron_sword&item=health_potion'
//	curl 'localhost:8080/upgrades/iron_sword?tier=2'
//	curl localhost:8080/tags/weapon
//	curl 'localhost:8080/affordable?gold=200'
//	curl localhost:8080/loot/loot/wyrm
//	curl localhost:8080/metrics
package main

import (
	"context"
	"errors"
	"flag"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/fleet"
)

type config struct{ db, natsURL, channel string }

func main() {
	c := config{natsURL: os.Getenv("NATS_URL")}
	flag.StringVar(&c.db, "db", "items.db", "the registry, or with -channel the local copy")
	flag.StringVar(&c.channel, "channel", "", "follow this channel on the NATS servers in $NATS_URL")
	addr := flag.String("addr", "127.0.0.1:8080", "where to listen")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", *addr)
	if err == nil {
		err = run(ctx, c, listener)
	}
	if stop(); err != nil {
		slog.Error("the server stopped", "reason", err)
		os.Exit(1)
	}
}

// run serves until ctx ends.
func run(ctx context.Context, c config, listener net.Listener) error {
	s := new(shop)
	if c.channel == "" {
		r, err := itemreg.Open(c.db, &itemreg.Options{ReadOnly: true, Validate: validate})
		if err != nil {
			return err
		}
		if err := s.bind(r); err != nil {
			return err
		}
		go r.Watch(ctx, 0)
	} else {
		f, err := fleet.Connect(c.natsURL, nil)
		if err != nil {
			return err
		}
		defer f.Close()
		follower, err := f.Follow(ctx, c.channel, c.db, &fleet.FollowOptions{Bind: s.bind, Validate: validate})
		if err != nil {
			return err
		}
		defer func() { _ = follower.Close() }()
	}
	go logChanges(s.registry.Subscribe(ctx))

	server := &http.Server{Handler: s.routes(), ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	slog.Info("listening", "addr", listener.Addr(), "items", s.items.Len())
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// logChanges stands where a game would drop its caches or tell its players.
func logChanges(events <-chan itemreg.Event) {
	const shown = 10
	for e := range events {
		for _, c := range e.Changes[:min(shown, len(e.Changes))] {
			if c.New == nil {
				c.New = c.Old
			}
			slog.Info("item "+string(c.Op), "item", c.New.Name(), "revision", e.New.Revision())
		}
	}
}
