//go:build !race

package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/editor"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/search"
)

type soakItem struct {
	Name, Text string
	Number     int64
	Extra      map[string]int
}

func soakDefinition(i, release int) itemreg.Definition {
	return itemreg.Definition{
		Name: fmt.Sprint("item_", i), Kind: fmt.Sprint("kind_", i%7), Tags: []string{fmt.Sprint("release_", release)},
		Labels: map[string]string{"en": fmt.Sprint("Sword ", i, " of release ", release), fmt.Sprint("x-", release): "x"},
		Fields: map[string]any{"number": i, "text": strings.Repeat("words ", 100), "extra": map[string]any{fmt.Sprint("key_", release): 1}},
	}
}

func liveHeap() uint64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC() // the first leaves pools and cleanups behind
	runtime.ReadMemStats(&m)
	return m.HeapAlloc
}

// Everything that follows a registry is used after each release, and none of it may keep an old one.
func TestMemoryStaysFlatOverManyReleases(t *testing.T) {
	const items, changed, settled, releases = 3000, 20, 5, 40
	ok, dir := expect.OK, t.TempDir()
	served, candidate := filepath.Join(dir, "served.db"), filepath.Join(dir, "next.db")
	master, err := itemreg.New()
	ok(t, err)
	release := func(n, from, to int, path string) {
		ok(t, master.Update(func(tx *itemreg.Tx) error {
			for i := from; i < to; i++ {
				ok(t, tx.Put(soakDefinition(i, n)))
			}
			return nil
		}))
		ok(t, master.Snapshot().Strip(path))
	}
	release(0, 0, items, served)

	r, err := itemreg.Open(served, &itemreg.Options{Logger: slog.New(slog.DiscardHandler)})
	ok(t, err)
	view, err := itemreg.Bind[soakItem](r)
	ok(t, err)
	byNumber, err := itemreg.NewIndex(view, func(it *soakItem) (int64, bool) { return it.Number, true })
	ok(t, err)
	finder := search.Follow(r)
	ctx, stop := context.WithCancel(context.Background())
	events, _ := r.Subscribe(ctx), r.Subscribe(ctx) // nobody listens to the second
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ok(t, err)
	stopped := make(chan error)
	go func() { stopped <- editor.New(r, served, editor.Options{}).Serve(ctx, listener) }()
	defer func() { stop(); ok(t, <-stopped) }()

	var early uint64
	for n := 1; n <= releases; n++ {
		if release(n, n*changed, (n+1)*changed, candidate); n%2 == 0 {
			ok(t, r.Install(candidate))
		} else {
			ok(t, os.Rename(candidate+".names", served+".names"))
			ok(t, os.Rename(candidate, served))
			ok(t, r.Reload())
		}
		for (<-events).New.Revision() != r.Snapshot().Revision() {
		}
		tag := fmt.Sprint("release_", n)
		it, _ := byNumber.Get(int64(n * changed))
		hits, tagged := finder.Search(search.Query{Text: "sword", Tags: []string{tag}}), slices.Collect(r.Snapshot().ByTag(tag))
		if len(hits) != changed || len(tagged) != changed || it.Extra[fmt.Sprint("key_", n)] != 1 {
			t.Fatalf("release %d: %d hits, %d with its tag, and the item %+v", n, len(hits), len(tagged), it)
		}
		for _, route := range []string{"/registry", "/items?q=sword&sort=number"} {
			answer, err := http.Get("http://" + listener.Addr().String() + "/api/v1" + route)
			ok(t, err)
			_, _ = io.Copy(io.Discard, answer.Body)
			if ok(t, answer.Body.Close()); answer.StatusCode != http.StatusOK {
				t.Fatalf("%s: %s", route, answer.Status)
			}
		}
		if n == settled {
			early = liveHeap()
		}
	}
	const oneCatalogue = items * 700
	if late := liveHeap(); late > early+oneCatalogue {
		t.Errorf("the heap went from %d to %d KB in %d releases", early>>10, late>>10, releases-settled)
	}
	runtime.KeepAlive(finder)
}
