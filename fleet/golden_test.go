package fleet

import (
	"encoding/binary"
	"encoding/json"
	"os"
	"testing"

	"github.com/nats-io/nats.go"
)

// testdata/v1.json holds every message that the first release left in its
// streams, and is never written again. Two releases were published, at prices 1
// and 2, and a server named "eu-1" served the second and refused a third.
func TestBucketsOfTheFirstReleaseServe(t *testing.T) {
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		t.Skip("the releases were published on a little-endian machine")
	}
	t.Parallel()
	text, err := os.ReadFile("testdata/v1.json")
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

	live := w.live()
	second, old := live.Releases[1], live.Servers[0]
	equal(t, []any{live.Current, len(live.Releases), second.Previous, second.Author, second.Message, second.Items}, []any{3, 3, 1, "ci", "price 2", 2})
	equal(t, []any{old.Name, old.Release, old.Refused.Release}, []any{"eu-1", 2, 3})

	g := w.started("new")
	bow, _ := g.Registry().Lookup("bow")
	equal(t, []any{g.price(), bow.Name()}, []any{2, "Bow"})
	_, err = w.publisher.Rollback(t.Context(), "live", &RollbackOptions{To: 1})
	ok(t, err)
	ok(t, g.Sync(t.Context()))
	equal(t, g.price(), 1)
	equal(t, w.publish(4, "Bow").Number, 4)
}
