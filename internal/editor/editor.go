// Package editor serves the web editor of a registry, and the JSON API behind it.
//
//	browser, plug-in ─▶ guard ─┬─ /          the files of page/, embedded as they are
//	                           └─ /api/v1/   reads ─▶ Snapshot, search
//	                                         writes ─▶ commit ─▶ the master copy
//
// openapi.yaml describes the API, and the tests check every answer against it.
// The package holds no rules about items: it passes on what a commit refuses.
package editor

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"path"
	"sync"
	"time"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/writeback"
	"github.com/itemreg/itemreg/search"
)

//go:embed page openapi.yaml
var files embed.FS

const (
	apiRoot = "/api/v1"

	maxBody       = 32 << 20 // an item of the largest size, as JSON
	headerTimeout = 10 * time.Second
	bodyTimeout   = 30 * time.Second
	answerTimeout = 2 * time.Minute
)

// Options adjust an [Editor].
type Options struct {
	// ReadOnly refuses every change, and leaves a project unbuilt.
	ReadOnly bool
	// Token, if set, is required of every API request. Without one, only
	// requests that are addressed to this machine by a loopback name are served.
	Token string
	// Report, if set, is called after each build of a registry's project.
	Report func(project.Report)
}

// An Editor serves one registry.
type Editor struct {
	reg  *itemreg.Registry
	db   string
	opts Options

	index     func() *search.Index
	catalogue catalogue
	lists     lastResult[listKey, *listing]
	diffs     lastResult[diffKey, []change]
	fileLists lastResult[*itemreg.Snapshot, fileList]
	status    status
	sources   project.Cache
	writing   sync.Mutex

	formulaSources lastResult[*itemreg.Snapshot, *project.Checkout]
	formulas       writeback.Formulas
	translations   translations
}

// New returns the editor of a registry, which was opened from the path db.
func New(reg *itemreg.Registry, db string, opts Options) *Editor {
	opts.ReadOnly = opts.ReadOnly || reg.Snapshot().Stripped()
	return &Editor{reg: reg, db: db, opts: opts, index: sync.OnceValue(func() *search.Index { return search.Follow(reg) })}
}

// Serve answers requests until ctx ends, and meanwhile follows the registry's
// file and the sources that it is built from. Changes under way are finished.
func (e *Editor) Serve(ctx context.Context, l net.Listener) error {
	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	server := &http.Server{
		Handler:           e.handler(),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       bodyTimeout,
		WriteTimeout:      answerTimeout,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
	}
	go e.index()
	background.Go(func() { e.follow(ctx) })
	background.Go(func() {
		<-ctx.Done()
		e.writing.Lock()
		defer e.writing.Unlock()
		_ = server.Close()
	})
	if err := server.Serve(l); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (e *Editor) handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/api/", e.guardAPI(e.api()))
	mux.HandleFunc("GET "+apiRoot+"/openapi.yaml", func(w http.ResponseWriter, r *http.Request) { serveFile(w, r, "openapi.yaml") })
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, r *http.Request) { serveFile(w, r, "page/index.html") })
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { serveFile(w, r, "page"+r.URL.Path) })
	return e.guard(mux)
}

// mediaTypes stands in for the system's table, which on Windows may call a script plain text.
var mediaTypes = map[string]string{
	".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml", ".yaml": "text/plain",
}

func serveFile(w http.ResponseWriter, r *http.Request, name string) {
	body, err := fs.ReadFile(files, name)
	mediaType, known := mediaTypes[path.Ext(name)]
	if err != nil || !known || !reads(r) {
		http.NotFound(w, r)
		return
	}
	send(w, r, http.StatusOK, mediaType+"; charset=utf-8", body)
}

// A lastResult remembers one result, which is all that paging through it needs.
type lastResult[K comparable, V any] struct {
	mu    sync.Mutex
	key   K
	value V
	valid bool
}

func (c *lastResult[K, V]) get(key K, compute func() (V, error)) (V, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.valid || c.key != key {
		v, err := compute()
		if err != nil {
			return v, err
		}
		c.key, c.value, c.valid = key, v, true
	}
	return c.value, nil
}

// dropIf forgets the result if it passes a test, and reports whether it did.
func (c *lastResult[K, V]) dropIf(isStale func(K, V) bool) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	dropped := c.valid && isStale(c.key, c.value)
	c.valid = c.valid && !dropped
	return dropped
}
