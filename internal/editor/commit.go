package editor

import (
	"maps"
	"net/http"
	"strconv"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/author/writeback"
	"github.com/itemreg/itemreg/internal/release/diff"
)

type change = diff.Entry

// An outcome is what a commit changed, or would change.
type outcome struct {
	Revision  uint64            `json:"revision"`
	Committed bool              `json:"committed"`
	Name      string            `json:"name,omitempty"`    // the new one of a record that is named after its content or its key
	Renamed   map[string]string `json:"renamed,omitempty"` // new names by old ones
	Retired   []string          `json:"retired,omitempty"` // the names that it has put out of use, so that it cannot be undone
	Layers    []string          `json:"layers,omitempty"`  // whose records it changes, if any layer is on; "" is the project's own files
	Files     []string          `json:"files,omitempty"`
	Warnings  source.Problems   `json:"warnings,omitempty"` // of layers that it could not reach
	Total     int               `json:"total"`
	Changes   []change          `json:"changes"`
}

// commit makes a change, whose function returns the message for the history.
func (e *Editor) commit(r *http.Request, fn func(*itemreg.Tx) (string, error)) (*outcome, error) {
	return e.write(r, func(opts writeback.Options, fn func(*itemreg.Tx) error) error {
		return writeback.UpdateWith(e.reg, e.db, opts, fn)
	}, fn)
}

// write is the way of every change. begin opens the transaction.
func (e *Editor) write(r *http.Request, begin func(writeback.Options, func(*itemreg.Tx) error) error, fn func(*itemreg.Tx) (string, error)) (*outcome, error) {
	query := r.URL.Query()
	dryRun, err := strconv.ParseBool(query.Get("dry_run"))
	if err != nil && query.Has("dry_run") {
		return nil, failf(http.StatusBadRequest, "dry_run must be true or false")
	}

	e.writing.Lock()
	defer e.writing.Unlock()
	if err := r.Context().Err(); err != nil {
		return nil, failf(http.StatusServiceUnavailable, "the editor is stopping")
	}
	var base, next *itemreg.Snapshot
	out := &outcome{Renamed: map[string]string{}}
	opts := writeback.Options{
		BlankEmptied: true,
		Cache:        &e.sources,
		DryRun:       dryRun,
		Like:         map[string]string{r.PathValue("item"): query.Get("like")},
		Renamed: func(old, now string) {
			if out.Renamed[old] = now; r.PathValue("item") == "" || r.PathValue("item") == old {
				out.Name = now
			}
		},
		Warn: func(p source.Problem) { out.Warnings = append(out.Warnings, p) },
		Saved: func(files []string) {
			for _, file := range head(files) {
				out.Files = append(out.Files, inProject(writeback.Of(base, e.db).Project(), file))
			}
		},
		Moved: func(result *itemreg.Snapshot, newNames map[string]string) {
			next = result
			maps.Copy(out.Renamed, newNames)
		},
	}
	err = begin(opts, func(tx *itemreg.Tx) error {
		if err := checkSeenLayers(r, tx.Base()); err != nil {
			return err
		}
		message, err := fn(tx)
		if err != nil {
			return err
		}
		tx.Describe(authorOf(r), message)
		base = tx.Base()
		next, err = tx.Preview()
		return err
	})
	if err != nil {
		return nil, err
	}
	changes := diff.Snapshots(base, next)
	out.Revision, out.Total, out.Changes = base.Revision(), len(changes), head(changes)
	out.Layers = changedLayers(base, next, changes)
	if !dryRun && next.Digest() != base.Digest() {
		out.Revision, out.Committed = out.Revision+1, true
		retired, _ := e.reg.Snapshot().RetiredChanges(base)
		out.Retired = head(retired)
	}
	return out, nil
}

func authorOf(r *http.Request) string {
	const longest = 100
	author := []rune(r.URL.Query().Get("author"))
	return string(author[:min(len(author), longest)])
}
