// Package export writes a snapshot in the formats that package source reads.
//
// It writes what each item itself says, templates first and then by name, or in
// the order of an ordered kind. The same content always gives the same bytes. Every
// format brings each item back exactly. JSON, JSON Lines and YAML also carry the
// rest of the registry, in a [source.Header] before the records.
//
// [WriteLua] is different: it writes what readers see, for a game, and nothing reads it back.
package export

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// Options adjust [Write]. The zero value writes everything.
type Options struct {
	// NoHeader leaves out all but the items and templates.
	NoHeader bool
}

// Write writes a snapshot, and returns the number of items and templates written.
func Write(w io.Writer, s *itemreg.Snapshot, format source.Format, opts Options) (int, error) {
	var header []byte
	h, err := HeaderOf(s)
	if err != nil {
		return 0, err
	}
	// An empty file would look like an export that failed, and the first release must not take a change for a field.
	if h == nil && !format.IsTable() && (versionOf(s) > 1 || format == source.JSONLines && s.Len()+len(s.Templates()) == 0) {
		h = &source.Header{Version: versionOf(s), Algorithm: s.Hasher().Algorithm.String()}
	}
	if h != nil && !opts.NoHeader {
		if header, err = json.Marshal(h); err != nil {
			return 0, err
		}
	}
	items := sorted(s)
	defs := func(yield func(itemreg.Definition) bool) {
		for _, it := range items {
			if !yield(it.Definition()) {
				return
			}
		}
	}
	out := bufio.NewWriterSize(w, 64<<10)
	switch format {
	case source.JSON, source.JSONLines, source.YAML:
		err = writeDocument(out, format, header, defs)
	case source.CSV, source.TSV:
		err = writeCSV(out, format, newTable(defs, s.Schema(), format), defs)
	case source.XLSX:
		err = writeXLSX(out, newTable(defs, s.Schema(), format), defs)
	default:
		err = fmt.Errorf("unknown format %q", format)
	}
	return len(items), cmp.Or(err, out.Flush())
}

type definitions = iter.Seq[itemreg.Definition]

// HeaderOf returns what a snapshot holds beside its items, or nil if a new
// registry with the same items would be equal to it.
func HeaderOf(s *itemreg.Snapshot) (*source.Header, error) {
	h := &source.Header{
		Algorithm: s.Hasher().Algorithm.String(), CaseSensitive: s.Hasher().CaseSensitive,
		Redirects: map[string]string{}, Retired: s.Retired(), Migrations: s.Migrations(),
	}
	for it := range s.All() {
		for _, old := range it.Redirects() {
			h.Redirects[old] = it.Name()
		}
	}
	if s.Schema() == nil && source.SameHasher(s.Hasher(), strhash.Hasher{}) && len(h.Redirects)+len(h.Retired)+len(h.Migrations) == 0 {
		return nil, nil
	}
	var err error
	if h.Version = versionOf(s); s.Schema() != nil {
		h.Schema, err = namedSchema(s).MarshalJSON()
	}
	return h, err
}

// versionOf returns the oldest version of an export that can hold a snapshot.
func versionOf(s *itemreg.Snapshot) int {
	return record.Format(s.Records(record.Release{}).Blobs, s.Schema().NotationVersion())
}

// namedSchema puts back the names that a release copy's schema holds as hashes.
func namedSchema(s *itemreg.Snapshot) *schema.Schema {
	if !s.Stripped() {
		return s.Schema()
	}
	names := map[string]string{}
	for _, e := range s.Names() {
		names[e.Hash.Hex()] = e.Name
	}
	return s.Schema().MapNames(func(name string) string { return cmp.Or(names[name], name) })
}

func sorted(s *itemreg.Snapshot) []*itemreg.Item {
	type entry struct {
		folded string
		item   *itemreg.Item
	}
	entries := make([]entry, 0, s.Len())
	for it := range s.All() {
		entries = append(entries, entry{strhash.Fold(it.Name()), it})
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if c := strings.Compare(a.folded, b.folded); c != 0 {
			return c
		}
		return strings.Compare(a.item.Name(), b.item.Name())
	})
	items := slices.Grow(s.Templates(), len(entries))
	for _, e := range entries {
		items = append(items, e.item)
	}
	lookup.Arrange(s, items)
	return items
}
