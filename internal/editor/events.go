package editor

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
)

// A status holds why the last build of the project failed, or nil.
type status struct {
	mu    sync.Mutex
	build *failure
}

// follow keeps the registry up with its file, and a built one with its sources.
func (e *Editor) follow(ctx context.Context) {
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() { e.reg.Watch(ctx, 0) })
	origin, built := project.Built(e.reg.Snapshot(), e.db)
	if !built || e.opts.ReadOnly {
		return
	}
	report := func(r project.Report) {
		e.status.mu.Lock()
		if e.status.build = nil; r.Err != nil {
			e.status.build = asFailure(r.Err)
		}
		e.status.mu.Unlock()
		if e.opts.Report != nil {
			e.opts.Report(r)
		}
	}
	if err := project.Watch(ctx, origin.Project(), e.db, project.WatchOptions{Registry: e.reg, Cache: &e.sources, KeepLayers: true, Report: report}); err != nil {
		report(project.Report{Err: err})
	}
}

// trouble says why what is served may be out of date, or is nil.
func (e *Editor) trouble() *failure {
	if text := e.reg.Counters().Problem; text != "" {
		return &failure{Message: text}
	}
	e.status.mu.Lock()
	defer e.status.mu.Unlock()
	return e.status.build
}

// An event tells a client that what it shows may have changed.
type event struct {
	Revision uint64   `json:"revision"`
	Total    int      `json:"total"`
	Items    []string `json:"items"`
	Trouble  *failure `json:"trouble,omitempty"`
}

// events streams one event at once, and one for each change of the data or of the trouble.
func (e *Editor) events(w http.ResponseWriter, r *http.Request) {
	const (
		look      = 250 * time.Millisecond // for a change of the trouble
		keepAlive = 20 * time.Second       // proxies drop a connection that is silent for long
	)
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Time{})
	w.Header().Set("Content-Type", "text/event-stream")
	if r.Method == http.MethodHead {
		return
	}
	var lastWrite time.Time
	write := func(text string) error {
		lastWrite = time.Now()
		_ = control.SetWriteDeadline(lastWrite.Add(bodyTimeout))
		_, _ = fmt.Fprint(w, text) // Flush reports the same error
		return control.Flush()
	}
	var told []byte
	trouble := func() []byte {
		text, _ := json.Marshal(e.trouble())
		return text
	}
	tell := func(s *itemreg.Snapshot, changes []itemreg.Change) error {
		told = trouble()
		ev := event{Revision: s.Revision(), Total: len(changes), Items: []string{}, Trouble: e.trouble()}
		for _, c := range head(changes) {
			if c.New == nil {
				c.New = c.Old
			}
			ev.Items = append(ev.Items, c.New.Name())
		}
		var text strings.Builder
		_ = json.NewEncoder(&text).Encode(ev)
		return write("data: " + text.String() + "\n")
	}

	steps := e.reg.Subscribe(r.Context())
	ticker := time.NewTicker(look)
	defer ticker.Stop()
	for err := tell(e.reg.Snapshot(), nil); err == nil; {
		select {
		case step, open := <-steps:
			if !open {
				return
			}
			err = tell(step.New, step.Changes)
		case <-ticker.C:
			if !bytes.Equal(told, trouble()) {
				err = tell(e.reg.Snapshot(), nil)
			} else if time.Since(lastWrite) > keepAlive {
				err = write(":\n\n")
			}
		}
	}
}
