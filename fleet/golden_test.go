package fleet

import (
	"encoding/binary"
	"encoding/json"
	"os"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/itemreg/itemreg/internal/release/gate"
)

// restored returns a world whose streams hold the messages in a file.
func restored(t *testing.T, path string) *world {
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		t.Skip("the releases were published on a little-endian machine")
	}
	t.Parallel()
	text, err := os.ReadFile(path)
	ok(t, err)
	var stored []struct {
		Subject string
		Header  nats.Header
		Data    []byte
	}
	ok(t, json.Unmarshal(text, &stored))
	w := newWorld(t, 1, nil)
	eventually(t, w.publisher.offline)
	_, err = w.publisher.create(t.Context(), layout{replicas: 1})
	ok(t, err)
	for _, m := range stored {
		_, err := w.publisher.js.PublishMsg(t.Context(), &nats.Msg{Subject: m.Subject, Header: m.Header, Data: m.Data})
		ok(t, err)
	}
	return w
}

// testdata/v1.json holds every message that the first release left in its
// streams, and is never written again. Two releases were published, at prices 1
// and 2, and a server named "eu-1" served the second and refused a third.
func TestBucketsOfTheFirstReleaseServe(t *testing.T) {
	w := restored(t, "testdata/v1.json")
	live := w.live()
	second, old := live.Releases[1], live.Servers[0]
	equal(t, []any{live.Current, len(live.Releases), second.Previous, second.Author, second.Message, second.Items}, []any{3, 3, 1, "ci", "price 2", 2})
	equal(t, []any{old.Name, old.Release, old.Refused.Release}, []any{"eu-1", 2, 3})

	g := w.started("new")
	bow, _ := g.Registry().Lookup("bow")
	equal(t, []any{g.price(), bow.Name()}, []any{2, "Bow"})
	_, err := w.publisher.Rollback(t.Context(), "live", &RollbackOptions{To: 1})
	ok(t, err)
	ok(t, g.Sync(t.Context()))
	equal(t, g.price(), 1)
	equal(t, w.publish(4, "Bow").Number, 4)
}

// testdata/v1-promoted.json is the same for the second release, which added to format 1. A registry of format 2
// with a release rule was published to "canary" at prices 8 and 9, each was promoted to "live", and "eu-1" served the second.
func TestBucketsOfTheSecondReleaseServe(t *testing.T) {
	w := restored(t, "testdata/v1-promoted.json")
	live := w.live()
	second, old := live.Releases[0], live.Servers[0]
	equal(t, []any{live.Name, live.Current, len(live.Releases), second.Previous, second.Author, second.Items}, []any{"live", 2, 2, 1, "ci", 1})
	equal(t, []any{old.Name, old.Release}, []any{"eu-1", 2})

	g := w.started("new")
	axe, _ := g.Registry().Lookup("axe")
	lasts, _ := axe.Field("lasts")
	equal(t, []any{g.price(), axe.Name(), lasts}, []any{9, "Axe", "1m30s"})

	// The rule has travelled with the release.
	data, err := w.buckets().releases.GetBytes(t.Context(), second.Object)
	ok(t, err)
	text, err := unzipRules(data)
	ok(t, err)
	rules, err := gate.DecodeRules(text)
	ok(t, err)
	equal(t, rules, gate.Rules{{Name: "few", At: "itemreg.yaml:3", MaxAdded: "5"}})

	_, err = w.publisher.Rollback(t.Context(), "live", nil)
	ok(t, err)
	ok(t, g.Sync(t.Context()))
	equal(t, g.price(), 8)
}
