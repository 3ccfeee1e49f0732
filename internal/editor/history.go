package editor

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/writeback"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/release/diff"
)

type commitInfo struct {
	itemreg.Commit
	Fields []diff.Field `json:"fields,omitempty"` // in the history of one item
}

type commitList struct {
	Total   int          `json:"total"`
	Commits []commitInfo `json:"commits"`
}

func (e *Editor) history(r *http.Request) (any, error) {
	w, err := windowOf(r)
	if err != nil {
		return nil, err
	}
	s := e.reg.Snapshot()
	commits, err := e.reg.History()
	if err != nil && !errors.Is(err, itemreg.ErrNoHistory) {
		return nil, err
	}
	var list []commitInfo
	for _, c := range commits {
		if c.Revision <= s.Revision() {
			list = append(list, commitInfo{Commit: c})
		}
	}
	if name := r.URL.Query().Get("item"); name != "" {
		if list, err = e.historyOf(s, name, list); err != nil {
			return nil, err
		}
	}
	return commitList{len(list), orEmpty(within(list, w))}, nil
}

// historyOf returns the commits that changed what an item itself says, under any of its names.
func (e *Editor) historyOf(s *itemreg.Snapshot, name string, commits []commitInfo) (list []commitInfo, err error) {
	it, err := find(s, name)
	if err != nil {
		return nil, err
	}
	for _, c := range commits {
		var was *itemreg.Item
		if c.Revision > 1 {
			if s, err = e.reg.SnapshotAt(c.Revision - 1); errors.Is(err, itemreg.ErrNoHistory) {
				break
			} else if err != nil {
				return nil, err
			}
			for _, name := range append([]string{it.Name()}, it.Redirects()...) {
				if was = lookup.Any(s, name); was != nil {
					break
				}
			}
		}
		if was == nil {
			c.Fields = diff.Definitions(itemreg.Definition{}, it.Definition())
			return append(list, c), nil
		}
		if was != it {
			if c.Fields = diff.Definitions(was.Definition(), it.Definition()); len(c.Fields) > 0 {
				list = append(list, c)
			}
		}
		it = was
	}
	return list, nil
}

func revisionOf(r *http.Request) (uint64, error) {
	n, err := strconv.ParseUint(r.PathValue("revision"), 10, 64)
	if err != nil || n == 0 {
		return 0, failf(http.StatusBadRequest, "%q is not a revision: they count from 1", r.PathValue("revision"))
	}
	return n, nil
}

// A diffKey identifies a cached diff. It has the digest, since a file can be replaced by one with another history.
type diffKey struct{ revision, digest uint64 }

func (e *Editor) revision(r *http.Request) (any, error) {
	n, err := revisionOf(r)
	if err != nil {
		return nil, err
	}
	w, err := windowOf(r)
	if err != nil {
		return nil, err
	}
	if newest := e.reg.Snapshot().Revision(); n > newest {
		return nil, failf(http.StatusNotFound, "there is no revision %d: the newest is %d", n, newest)
	}
	after, err := e.reg.SnapshotAt(n)
	if err != nil {
		return nil, err
	}
	changes, err := e.diffs.get(diffKey{n, after.Digest()}, func() ([]change, error) {
		before, err := e.reg.SnapshotAt(n - 1)
		if err != nil {
			return nil, err
		}
		return diff.Snapshots(before, after), nil
	})
	return outcome{Revision: n, Committed: true, Total: len(changes), Changes: within(changes, w)}, err
}

func (e *Editor) revert(r *http.Request) (any, error) {
	n, err := revisionOf(r)
	if err != nil {
		return nil, err
	}
	begin := func(opts writeback.Options, then func(*itemreg.Tx) error) error {
		return writeback.RevertWith(e.reg, e.db, opts, n, then)
	}
	out, err := e.write(r, begin, func(*itemreg.Tx) (string, error) { return fmt.Sprintf("revert revision %d", n), nil })
	return out, withLayersButton(err)
}
