package fleet

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/testkit/natstest"
)

func briefly(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	t.Cleanup(cancel)
	return ctx
}

func TestBadReleaseTakesNoServerDown(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, nil)
	w.publish(1)
	g := w.server("old")
	g.poll = time.Hour // so only the notice of a move can wake it
	ok(t, g.start(t.Context(), w))
	servers, events := []*gameServer{g}, g.Registry().Subscribe(t.Context())

	w.converge(servers, 1, 1, w.publish(tooDear).Number)
	fails(t, errors.New(w.live().Servers[0].Refused.Reason), `"Axe"`, "1000")
	w.converge(servers, 1, 1, w.publish(unlucky).Number)
	fails(t, g.Sync(t.Context()), "release 3", "the price is unlucky")
	equal(t, []any{g.Registry().Counters().Failures, strings.Count(w.log.String(), "release refused")}, []any{uint64(2), 2})

	// A server with no local copy starts with what the others are serving.
	servers = append(servers, w.started("new"))
	w.converge(servers, 1, 1, 3)

	_, err := w.publisher.Rollback(t.Context(), "live", &RollbackOptions{To: 1})
	ok(t, errors.Join(err, g.Sync(t.Context())))
	equal(t, g.Registry().Counters(), itemreg.Counters{Revision: 1, Items: 1, Failures: 2})
	w.converge(servers, 1, 1, 3)
	fixed := w.publish(2, "Bow")
	w.converge(servers, 2, fixed.Number, 0)
	equal(t, []int{fixed.Number, fixed.Previous, len((<-events).Changes)}, []int{4, 1, 2})
	files, err := filepath.Glob(filepath.Join(filepath.Dir(g.path), "*"))
	ok(t, err)
	equal(t, files, []string{g.path, g.path + namesSuffix})

	ok(t, g.Close())
	equal(t, []any{w.reporting(1)[0].Name, g.price()}, []any{"new", 2})
}

func TestServerStartsWhileNATSIsDown(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, nil)
	w.publish(1)
	g := w.started("game")
	ok(t, g.Close())
	w.Stop(0)

	ok(t, g.start(t.Context(), w))
	equal(t, g.price(), 1)
	fails(t, w.server("bare").start(briefly(t), w), "there is no usable copy", "cannot connect to NATS")
	_, err := w.publisher.Publish(t.Context(), "live", shop(t, 2), nil)
	fails(t, err, "cannot connect to NATS")

	ok(t, w.Restart(0))
	eventually(t, w.publisher.offline)
	w.converge([]*gameServer{g}, 2, w.publish(2).Number, 0)
}

func TestFirstStartWaitsForARelease(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, nil)
	_, err := w.publisher.Status(t.Context())
	equal(t, errors.Is(err, ErrNoRelease), true)
	g, started := w.server("game"), make(chan error)
	go func() { started <- g.start(t.Context(), w) }()
	w.logged("nothing has been published")
	w.publish(1)
	ok(t, <-started)
	equal(t, g.price(), 1)
}

func TestLocalCopyThatWillNotDo(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, nil)
	w.publish(tooDear)
	g := w.server("game")
	fails(t, g.start(t.Context(), w), "no release that this server can use", "release 1", "1000")
	equal(t, w.reporting(1)[0].Refused.Release, 1)
	_, err := os.Stat(g.path)
	equal(t, errors.Is(err, os.ErrNotExist), true)

	w.publish(2)
	for _, spoil := range []func() error{
		func() error { return shop(t, tooDear).Snapshot().Strip(g.path) },
		func() error { return os.Truncate(g.path, 3*4096) },
		func() error { return os.Truncate(g.path, 0) },
	} {
		ok(t, spoil())
		ok(t, g.start(t.Context(), w))
		equal(t, g.price(), 2)
		ok(t, g.Close())
	}

	// Files that are no release copies are not the follower's to replace.
	ok(t, os.WriteFile(g.path, []byte("notes"), 0o666))
	fails(t, g.start(t.Context(), w), "not an item registry")
	ok(t, os.Remove(g.path))
	working, err := itemreg.Open(g.path, &itemreg.Options{Create: true})
	ok(t, err)
	fails(t, g.start(t.Context(), w), "is a working registry")
	ok(t, working.Check())
}

func TestLostNamesNeedForce(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, nil)
	ctx, f := t.Context(), w.publisher
	r := shop(t, 1, "tin_bar", "cap")
	_, err := f.Publish(ctx, "live", r, nil)
	ok(t, err)

	_, err = f.Publish(ctx, "live", shop(t, 1, "tin_ingot", "cap"), nil)
	fails(t, err, "tin_bar: no longer resolves")
	broken, _ := errors.AsType[*BreakError](err)
	equal(t, []any{broken.Breaks[0].Kind, broken.Breaks[0].Item, w.live().Current}, []any{"lost", "tin_bar", 1})

	ok(t, r.Update(func(tx *itemreg.Tx) error { return errors.Join(tx.Rename("tin_bar", "tin_ingot"), tx.Retire("cap")) }))
	_, err = f.Publish(ctx, "live", r, nil)
	ok(t, err)
	_, err = f.Rollback(ctx, "live", nil)
	fails(t, err, "tin_ingot: no longer resolves")
	_, err = f.Rollback(ctx, "live", &RollbackOptions{Force: true})
	ok(t, err)
	_, err = f.Rollback(ctx, "live", nil)
	fails(t, err, "nothing from before release 1")
	_, err = f.Publish(ctx, "live", shop(t, 1), &PublishOptions{Force: true})
	ok(t, err)
	equal(t, w.live().Current, 3)
}

func TestNamesCanStayBehind(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, nil)
	w.publish(1)
	g := w.started("game")
	name := func() string {
		ok(t, g.Sync(t.Context()))
		axe, _ := g.Registry().Lookup("axe")
		return axe.Name()
	}
	equal(t, name(), "Axe")
	_, err := w.publisher.Publish(t.Context(), "live", shop(t, 1), &PublishOptions{NoNames: true})
	ok(t, err)
	equal(t, name(), itemreg.Hash("axe").Hex())
	equal(t, []int{w.publish(1).Number, w.publish(1).Number}, []int{3, 3})
	equal(t, name(), "Axe")
}

func TestDamagedObjects(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func([]byte) []byte{
		"changed": flipBit,
		"short":   func(data []byte) []byte { return data[:100] },
		"missing": func([]byte) []byte { return nil },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, 1, nil)
			w.publish(1)
			servers := []*gameServer{w.started("game")}
			w.converge(servers, 1, 1, w.publishDamaged(shop(t, 2), damage).Number)
			_, err := w.publisher.Publish(t.Context(), "live", shop(t, 3), nil)
			fails(t, err, "the live names cannot be checked")
			if name == "missing" {
				return // each further look would wait for a replica that may lag
			}
			repaired := w.publish(2)
			w.converge(servers, 2, 3, 0)
			equal(t, repaired.Previous, 1)
			_, err = w.publisher.Rollback(t.Context(), "live", &RollbackOptions{To: 2, Force: true})
			fails(t, err, "release 2", "damaged")
		})
	}
}

func TestOldReleasesArePruned(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, nil)
	ctx, f := t.Context(), w.publisher
	publish := func(channel string, price int) {
		_, err := f.Publish(ctx, channel, shop(t, price), &PublishOptions{Keep: 3})
		ok(t, err)
	}
	stored := func() (objects int, messages uint64) {
		list, err := w.buckets().releases.List(ctx)
		ok(t, err)
		info, err := w.buckets().chunks.Info(ctx)
		ok(t, err)
		return len(list), info.State.Msgs
	}
	publish("canary", 1)
	for price := range 6 {
		publish("live", price)
	}
	_, err := f.Rollback(ctx, "live", &RollbackOptions{To: 4})
	ok(t, err)
	publish("live", 7)
	equal(t, numbers(w.live().Releases), []int{7, 6, 4})
	equal(t, fmt.Sprint(stored()), "4 8")

	// One publisher died after its upload, and one during it.
	b := w.buckets()
	_, err1 := b.releases.PutString(ctx, "live/abandoned", "data")
	_, err2 := f.js.Publish(ctx, f.chunkSubject("stray"), []byte("data"))
	p, err3 := f.read(ctx, b, "live")
	ok(t, errors.Join(err1, err2, err3, f.prune(ctx, b, "live", p, nil)))
	equal(t, fmt.Sprint(stored()), "5 11")
	ok(t, f.sweep(ctx, b, "live", p, time.Now().Add(time.Second)))
	equal(t, fmt.Sprint(stored()), "4 8")
	_, err = f.Rollback(ctx, "live", nil)
	ok(t, err)
}

func TestSwapKnowsItsOwnWrite(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, nil)
	w.publish(1)
	p, err := w.publisher.read(t.Context(), w.buckets(), "live")
	ok(t, err)
	var got []bool
	for _, mark := range []string{"mine", "mine", "theirs"} { // the second stands for a try whose answer was lost
		moved, err := w.publisher.swap(t.Context(), w.buckets(), "live", p, mark)
		ok(t, err)
		got = append(got, moved)
	}
	equal(t, got, []bool{true, true, false})
}

func TestFollowerOutlastsNewBuckets(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, nil)
	w.publish(1)
	w.publish(2)
	servers := []*gameServer{w.started("game")}
	w.loseAllData()
	w.converge(servers, 3, w.publish(3).Number, 0)
}

func TestCredentialsAndTLS(t *testing.T) {
	t.Parallel()
	const secret, wrong = "correct-horse", "wrong-battery"
	authority, config, err := natstest.Certificate(t.TempDir())
	ok(t, err)
	w := newWorld(t, 1, func(o *server.Options) {
		o.TLSConfig = config
		o.Users = []*server.User{
			{Username: "release", Password: secret},
			// These are the permissions that the manual lists for a follower.
			{Username: "game", Password: secret, Permissions: &server.Permissions{
				Publish: &server.SubjectPermission{Allow: []string{
					"$JS.API.STREAM.INFO.*", "$JS.API.STREAM.MSG.GET.KV_itemreg-channels",
					"$JS.API.DIRECT.GET.OBJ_itemreg-releases", "$JS.API.DIRECT.GET.OBJ_itemreg-releases.>", "$KV.itemreg-servers.>",
				}},
				Subscribe: &server.SubjectPermission{Allow: []string{"itemreg.moved.*", "_INBOX.>"}},
			}},
		}
	})
	login := func(text string) string { return strings.Replace(w.URL(), "//", "//"+text+"@", 1) }
	w.publisher = w.connect(login("release:"+secret), nats.RootCAs(authority))
	w.publish(1)
	g := w.server("game")
	ok(t, g.start(t.Context(), w, nats.RootCAs(authority), nats.UserInfo("game", secret)))
	w.converge([]*gameServer{g}, 2, w.publish(2).Number, 0)

	var said []string
	for want, f := range map[string]*Fleet{
		"uthorization": w.connect(login("release:"+wrong), nats.RootCAs(authority)),
		"certificate":  w.connect(login("release:" + secret)),
		"ermissions":   w.connect(login("game:"+secret), nats.RootCAs(authority)),
	} {
		_, err := f.Publish(t.Context(), "live", shop(t, 3), nil)
		fails(t, err, want)
		said = append(said, err.Error())
	}
	err = w.server("mistyped").start(briefly(t), w, nats.RootCAs(authority), nats.UserInfo("game", wrong))
	fails(t, err, "cannot connect")
	if text := fmt.Sprint(said, err, w.log.String(), w.live()); strings.Contains(text, secret) || strings.Contains(text, wrong) {
		t.Fatal("a password was shown:", text)
	}
}

func TestMalformedURLsAreNotQuoted(t *testing.T) {
	for _, urls := range []string{"", " , ", "nats://u:se cret@h", "nats://u:12/secret@h", "nats://u:12,secret@h", "nats://u:1#secret@h", "nats://u:secret", "nats://u:%secret@h", "nats://"} {
		if err := checkURLs(urls); err == nil || strings.Contains(err.Error(), "cret") {
			t.Errorf("checkURLs(%q) = %v", urls, err)
		}
	}
	ok(t, errors.Join(checkURLs("a:1, b:2,"), checkURLs("tls://u:p%2F@a,tls://u:p%2F@[::1]:2"), checkURLs("wss://a/nats")))
}

func TestServerWithoutJetStream(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, func(o *server.Options) { o.JetStream = false })
	_, err := w.connect(w.URL()).Publish(t.Context(), "live", shop(t, 1), nil)
	fails(t, err, "start it with --jetstream")
}

func FuzzDecodePointer(f *testing.F) {
	f.Add([]byte(`{"format": 1, "current": 1, "releases": [{"number": 1, "previous": 1}]}`))
	f.Add([]byte(`{"format": 2}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if p, err := decodePointer(data); err == nil {
			if p.add(Release{Number: -1, Previous: p.Current}, 2); len(p.Releases) != 2 {
				t.Fatalf("%d releases are kept", len(p.Releases))
			}
		}
	})
}

func FuzzUnzipCopy(f *testing.F) {
	_, _, data, err := prepare(shop(f, 1), false, "")
	ok(f, err)
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		dir := t.TempDir()
		if path, err := unzipCopy(data, dir); err == nil {
			equal(t, path, filepath.Join(dir, copyName))
			_, _ = load(path)
		}
	})
}
