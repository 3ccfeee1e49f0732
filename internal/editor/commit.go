package editor

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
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
	Warnings  source.Problems   `json:"warnings,omitempty"` // as of layers that it could not reach, or of text that an undo could not bring back
	// Skipped is what skip_unwritable has left out, and Recalculated the values that a workbook's formulas have changed.
	Skipped      *places  `json:"skipped,omitempty"`
	Recalculated *places  `json:"recalculated,omitempty"`
	Total        int      `json:"total"`
	Changes      []change `json:"changes"`
}

// places are the first few of some places in the sources.
type places struct {
	Total  int             `json:"total"`
	Places source.Problems `json:"places"`
}

// with returns the places, which may be nil, with one more.
func (l *places) with(p source.Problem) *places {
	l = cmp.Or(l, new(places))
	l.Total, l.Places = l.Total+1, head(append(l.Places, p))
	return l
}

// switchOf reads a parameter that is true or false.
func switchOf(query url.Values, name string) (bool, error) {
	on, err := strconv.ParseBool(query.Get(name))
	if err != nil && query.Has(name) {
		return false, failf(http.StatusBadRequest, "%s must be true or false", name)
	}
	return on, nil
}

// commit makes a change, whose function returns the message for the history.
func (e *Editor) commit(r *http.Request, fn func(*itemreg.Tx) (string, error)) (*outcome, error) {
	return e.write(r, func(opts writeback.Options, fn func(*itemreg.Tx) error) error {
		return writeback.UpdateWith(e.reg, e.db, opts, fn)
	}, fn)
}

// write is the function that every change goes through. begin opens the transaction.
func (e *Editor) write(r *http.Request, begin func(writeback.Options, func(*itemreg.Tx) error) error, fn func(*itemreg.Tx) (string, error)) (*outcome, error) {
	query := r.URL.Query()
	dryRun, err := switchOf(query, "dry_run")
	if err != nil {
		return nil, err
	}
	skip, err := switchOf(query, "skip_unwritable")
	if err != nil {
		return nil, err
	}

	e.writing.Lock()
	defer e.writing.Unlock()
	if err := r.Context().Err(); err != nil {
		return nil, failf(http.StatusServiceUnavailable, "the editor is stopping")
	}
	var base, next *itemreg.Snapshot
	out := &outcome{Renamed: map[string]string{}}
	local := func(p source.Problem) source.Problem {
		p.File = inProject(writeback.Of(base, e.db).Project(), p.File)
		return p
	}
	opts := writeback.Options{
		SkipUnwritable: skip,
		Skipped:        func(p source.Problem) { out.Skipped = out.Skipped.with(local(p)) },
		Recalculated:   func(p source.Problem) { out.Recalculated = out.Recalculated.with(local(p)) },
		Result:         func(result *itemreg.Snapshot) { next = result },
		BlankEmptied:   true,
		Cache:          &e.sources,
		DryRun:         dryRun,
		Like:           map[string]string{r.PathValue("item"): query.Get("like")},
		Renamed: func(old, now string) {
			if out.Renamed[old] = now; r.PathValue("item") == "" || r.PathValue("item") == old {
				out.Name = now
			}
		},
		Warn: func(p source.Problem) { out.Warnings = append(out.Warnings, local(p)) },
		Saved: func(files []string) {
			for _, file := range head(files) {
				out.Files = append(out.Files, inProject(writeback.Of(base, e.db).Project(), file))
			}
		},
		Moved: func(newNames map[string]string) { maps.Copy(out.Renamed, newNames) },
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
		return nil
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
