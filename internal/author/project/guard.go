package project

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/schema"
)

// The reasons why a build of sound files may not commit.
var (
	// ErrWouldDiscard means that the registry holds changes which no build made and the sources lack.
	ErrWouldDiscard = errors.New("the build would discard changes")
	// ErrHeld means that the build would remove so much that a file may be half written.
	ErrHeld = errors.New("the build is held")
)

// checkDiscards fails if going from base to next would undo what something other than a build did.
func checkDiscards(base, next *itemreg.Snapshot, db string) error {
	origin, built := Built(base, db)
	if built && origin.Intact(base) || base.Revision() == 0 {
		return nil
	}
	if !built {
		origin = &Origin{}
	}
	have, haveRest := fingerprint(base)
	want, wantRest := fingerprint(next)
	var lost []string
	for _, e := range have {
		was, known := origin.find(e.hash)
		if i, kept := entryAt(want, e.hash); (!known || was.check != e.check) && (!kept || want[i].check != e.check) {
			lost = append(lost, describe(base, e.hash))
		}
	}
	for i := range origin.len() {
		h := origin.entry(i).hash
		_, present := entryAt(have, h)
		if _, returns := entryAt(want, h); returns && !present {
			lost = append(lost, "the removal of "+describe(next, h))
		}
	}
	if slices.Sort(lost); haveRest != origin.head.Rest && haveRest != wantRest {
		rest := "the schema or the migration records"
		if slices.ContainsFunc(base.Schema().Kinds(), func(k *schema.Kind) bool { return k.Ordered }) {
			rest = "the schema, the migration records or the order of items"
		}
		lost = append([]string{rest}, lost...)
	}
	if len(lost) == 0 {
		return nil
	}
	cause := "was changed after its last build"
	if !built {
		cause = "was not made by a build"
	}
	return fmt.Errorf("%w: %s %s, and the sources differ in %s. Put that into the sources, or add --force to drop it ('itemreg backup' keeps a copy)",
		ErrWouldDiscard, db, cause, few(lost))
}

// describe names what a snapshot has under a hash.
func describe(s *itemreg.Snapshot, h itemreg.StringHash) string {
	if it, ok := s.Get(h); ok {
		return it.Name()
	}
	if it, ok := s.Template(h.Hex()); ok {
		return it.Name()
	}
	return "a retired name"
}

// few joins the first few names, and counts the rest.
func few(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// checkRemovals fails if the checkout looks like one that is still being written.
// If wary, any removal counts.
func (c *Checkout) checkRemovals(base *itemreg.Snapshot, db string, removed []string, wary bool) error {
	if len(removed) > 10 && len(removed)*10 > base.Len() || wary && len(removed) > 0 {
		return fmt.Errorf("%w: it would remove %d of %d items (%s)", ErrHeld, len(removed), base.Len(), few(removed))
	}
	origin, built := Built(base, db)
	if !built {
		return nil
	}
	hasItems := map[string]bool{}
	for _, in := range origin.head.Inputs {
		hasItems[in.File] = true
	}
	dir := c.Project.Dir()
	for _, file := range slices.Sorted(maps.Keys(origin.head.Rows)) {
		had, path := origin.head.Rows[file], resolve(dir, file)
		has, read := c.rows[file]
		switch {
		case had == 0 || hasItems[file] && len(removed) == 0: // its rows moved elsewhere
		case read && has == 0:
			return fmt.Errorf("%w: %s is empty, and had %d rows", ErrHeld, path, had)
		case read && has <= had/2 && had-has > 2:
			return fmt.Errorf("%w: %s has %d rows, and had %d", ErrHeld, path, has, had)
		case !read && slices.ContainsFunc(c.idle, func(p pattern) bool { return p.matches(dir, path) }):
			return fmt.Errorf("%w: %s is gone, and its source has no other file", ErrHeld, path)
		}
	}
	return nil
}
