package saves

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/release/gate"
)

// Table returns, below a header, a row for each item that a save of the version
// opts.From has under another name, hash or id than today's, or that is gone.
// Each row leads straight to today's value, so apply them all at once.
func Table(s *itemreg.Snapshot, opts Options) ([][]string, error) {
	t, err := newTranslator(s, opts)
	if err != nil {
		return nil, err
	}
	version, from := opts.assumedVersion(), cmp.Or(opts.Old, s)
	if version > t.today {
		return nil, fmt.Errorf("%w: --from is %d, and the registry's data version is %d", gate.ErrNewerSave, version, t.today)
	}
	names := from.Retired()
	for it := range from.All() {
		names = append(append(names, it.Name()), it.Redirects()...)
	}
	for _, m := range s.Migrations() {
		for _, move := range m.Moves {
			if opts.Old == nil && m.Version > version {
				names = append(names, move.From)
			}
		}
	}
	slices.Sort(names)

	withIDs := len(t.oldIDs) > 0 && len(t.todayIDs) > 0
	id := func(it *itemreg.Item) string {
		if n, ok := t.id(it); ok && withIDs {
			return strconv.FormatInt(n, 10)
		}
		return ""
	}
	hash := func(h itemreg.StringHash, of *itemreg.Snapshot) string {
		if opts.Hex && !opts.Signed {
			return h.Hex()
		}
		return decimal(h, of, opts.Signed)
	}
	rows := [][]string{{"status", "old_name", "new_name", "old_hash", "new_hash", "old_id", "new_id"}}
	done := map[itemreg.StringHash]bool{}
	for _, name := range names {
		h := gate.HashOf(from, name)
		if done[h] {
			continue
		}
		done[h] = true
		var status, newName, newHash, oldID, newID string
		if was, ok := from.Get(h); ok && was.Hash() == h {
			oldID = id(was)
		}
		it, err := t.resolver.Lookup(name, version)
		reused := err != nil && t.inUse(name, oldID)
		if reused && t.placeholder != nil {
			it, err, reused = t.placeholder, nil, false
		}
		switch {
		case reused:
			status = "reused"
		case errors.Is(err, gate.ErrRetired):
			status = retired
		case err != nil:
			status = "unknown"
		case it.Hash() == h && id(it) == oldID:
			continue
		default:
			status, newName, newHash, newID = "changed", it.Name(), hash(it.Hash(), s), id(it)
		}
		rows = append(rows, []string{status, name, newName, hash(h, from), newHash, oldID, newID})
	}
	if !withIDs {
		for i := range rows {
			rows[i] = rows[i][:5]
		}
	}
	return rows, nil
}

// inUse reports whether a name or an id, which may be empty, leads to an item today.
func (t *translator) inUse(name, id string) bool {
	_, byName := t.snapshot.Lookup(name)
	n, ok := wholeNumber(id)
	return byName || ok && t.todayIDs[n] != nil
}
