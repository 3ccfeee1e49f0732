package editor

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
)

// A status holds the outcome of the last build of the project.
type status struct {
	mu   sync.Mutex
	last news
}

// news is the part of an event that can change while the data stays the same.
type news struct {
	Trouble  *failure        `json:"trouble,omitempty"`  // why what is served may be out of date
	Warnings source.Problems `json:"warnings,omitempty"` // of conflicts between layers, and of skipped changes
	Layers   []layerInfo     `json:"layers,omitempty"`
	rereads  int             // counts the saves of a source after which cells may have other formulas, with the same results
}

func (e *Editor) noteBuild(r project.Report) {
	layers := cmp.Or(e.layersOf(e.reg.Snapshot()), new(layerList)).Declared
	reread := e.formulaSources.dropIf(func(s *itemreg.Snapshot, c *project.Checkout) bool {
		return s == e.reg.Snapshot() && c != nil && c.Stale() != ""
	})
	e.status.mu.Lock()
	defer e.status.mu.Unlock()
	if reread {
		e.status.last.rereads++
	}
	if r.Err != nil {
		e.status.last.Trouble, e.status.last.Layers = asFailure(r.Err), layers
	} else {
		e.status.last = news{Warnings: head(r.Result.Warnings), Layers: layers, rereads: e.status.last.rereads}
	}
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
		if e.noteBuild(r); e.opts.Report != nil {
			e.opts.Report(r)
		}
	}
	if err := project.Watch(ctx, origin.Project(), e.db, project.WatchOptions{Registry: e.reg, Cache: &e.sources, KeepLayers: true, Report: report}); err != nil {
		report(project.Report{Err: err})
	}
}

func (e *Editor) news() news {
	e.status.mu.Lock()
	n := e.status.last
	e.status.mu.Unlock()
	if text := e.reg.Counters().Problem; text != "" {
		n.Trouble = &failure{Message: text}
	}
	return n
}

// An event tells a client that what it shows may have changed.
type event struct {
	Revision uint64   `json:"revision"`
	Total    int      `json:"total"`
	Items    []string `json:"items"`
	news
}

// events streams one event at once, and one for each change of the data or of the news.
func (e *Editor) events(w http.ResponseWriter, r *http.Request) {
	const (
		look      = 250 * time.Millisecond // for a change of the news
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
	var told news
	tell := func(s *itemreg.Snapshot, changes []itemreg.Change) error {
		told = e.news()
		ev := event{Revision: s.Revision(), Total: len(changes), Items: []string{}, news: told}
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
			if !reflect.DeepEqual(told, e.news()) {
				err = tell(e.reg.Snapshot(), nil)
			} else if time.Since(lastWrite) > keepAlive {
				err = write(":\n\n")
			}
		}
	}
}
