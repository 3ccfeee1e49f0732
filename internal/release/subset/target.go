package subset

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/boltfile"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/release/gate"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/strhash"
)

// A Target names all that one sort of reader gets. What is nil keeps everything of its sort.
type Target struct {
	Name      string // "" if it is not known
	Kinds     []string
	Where     func(*itemreg.Item) (bool, error) // is given the whole item
	Fields    func(kind string) *value.Selection
	Languages []string
	// Lenient is for a result that is only compared, and never shipped. It may then
	// be made of a release copy, and refer to items that it leaves out.
	Lenient bool
}

// A Link is a reference from an item that a target keeps to one that it leaves out.
type Link struct {
	From, To *itemreg.Item // of the whole snapshot
	Path     string
	InName   bool // the field is left out, but it is a part of From's name
}

// Links is the error of a target whose items refer to others that it leaves out, sorted by name.
type Links []Link

func (list Links) Error() string {
	return fmt.Sprintf("%s: %s: refers to %q, which is left out", list[0].From.Name(), list[0].Path, list[0].To.Name())
}

// Of returns a read-only registry with the results of the target's items, and no trace of anything
// else. s must have its names. The error may be [Links] or a [LanguageError].
func (t Target) Of(s *itemreg.Snapshot) (*itemreg.Registry, error) {
	if s.Stripped() && !t.Lenient {
		return nil, errors.New("a target is made from the working registry, not from a release copy")
	}
	c := carver{narrower: newNarrower(s, t.Languages), Target: t, kept: map[strhash.Hash]bool{}}
	set := s.Records(record.Release{})
	if err := c.choose(set.Entries); err != nil {
		return nil, err
	}
	c.chooseKinds()
	var links Links
	entries := set.Entries[:0]
	for _, e := range set.Entries {
		switch it, _ := s.Get(e.Hash); {
		case c.kept[e.Hash]:
			e.Record = c.record(record.Entry{Hash: e.Hash, Record: result(e.Record)}, c.kinds[it.Kind()])
			entries, links = append(entries, e), c.appendLinks(links, it, e.Record)
		case e.Record.Flags()&record.Retired != 0 && t.keepsAllItems():
			entries = append(entries, e)
		case t.Languages != nil:
			c.record(e, nil) // a language is no mistake if only what is left out has it
		}
	}
	if err := c.unknownLanguages(); err != nil {
		return nil, err
	}
	if len(links) > 0 && !t.Lenient {
		slices.SortStableFunc(links, func(a, b Link) int { return cmp.Compare(a.From.Name(), b.From.Name()) })
		return nil, links
	}
	blobs, err := c.blobs(set.Blobs)
	if err != nil {
		return nil, err
	}
	set.Entries, set.Blobs = entries, blobs
	return c.registry(set)
}

// keepsAllItems tells whether retired names can stay. Nothing says what sort of item had one.
func (t Target) keepsAllItems() bool { return t.Kinds == nil && t.Where == nil }

// A carver cuts a target out of a snapshot.
type carver struct {
	*narrower
	Target
	kept  map[strhash.Hash]bool       // the items, by their own hashes
	kinds map[string]*value.Selection // what is kept of each kind that stays
}

func (c *carver) choose(entries []record.Entry) (err error) {
	for _, e := range entries {
		if e.Record.Flags()&record.Hidden != 0 || c.Kinds != nil && !slices.Contains(c.Kinds, e.Record.Kind()) {
			continue
		}
		keep := true
		if it, _ := c.from.Get(e.Hash); c.Where != nil {
			if keep, err = c.Where(it); err != nil {
				return err
			}
		}
		c.kept[e.Hash] = keep
	}
	return nil
}

// chooseKinds keeps the listed kinds. With no list, a kind goes if all the
// items that it and its heirs have are left out.
func (c *carver) chooseKinds() {
	sch, stays := c.from.Schema(), map[string]bool{}
	for it := range c.from.All() {
		stays[it.Kind()] = stays[it.Kind()] || c.kept[it.Hash()]
	}
	names := c.Kinds
	if names == nil {
		for _, name := range slices.Collect(maps.Keys(stays)) {
			for k := sch.Kind(name); k != nil && k.Extends != ""; k = sch.Kind(k.Extends) {
				stays[k.Extends] = stays[k.Extends] || stays[name]
			}
		}
		for _, k := range sch.Kinds() {
			if _, hasItems := stays[k.Name]; !hasItems {
				stays[k.Name] = true
			}
		}
		maps.DeleteFunc(stays, func(_ string, stay bool) bool { return !stay })
		names = slices.Collect(maps.Keys(stays))
	}
	c.kinds = map[string]*value.Selection{}
	for _, name := range names {
		if c.kinds[name] = new(value.Selection); c.Fields != nil {
			c.kinds[name] = c.Fields(name)
		}
	}
}

// appendLinks adds the references by which a kept item, narrowed to rec, would tell of one that is left out.
func (c *carver) appendLinks(links Links, it *itemreg.Item, rec record.Record) Links {
	leftOut := func(h strhash.Hash) *itemreg.Item {
		if to, ok := c.from.Get(h); ok && !c.kept[to.Hash()] {
			return to
		}
		return nil
	}
	before := len(links)
	value.Refs(rec.Fields(), func(path string, ref value.Ref) {
		if to := leftOut(ref.Hash); to != nil {
			links = append(links, Link{From: it, To: to, Path: path})
		}
	})
	if len(links) > before || !strings.Contains(it.Name(), "/") {
		return links
	}
	for _, ref := range it.References() {
		if to := leftOut(ref.To); to != nil && strings.Contains("/"+strhash.Fold(it.Name())+"/", "/"+strhash.Fold(to.Name())+"/") {
			links = append(links, Link{From: it, To: to, Path: ref.Path, InName: true})
		}
	}
	return links
}

// blobs makes the target's blobs from those of the whole. One that it does not know is left out.
func (c *carver) blobs(whole map[string]string) (map[string]string, error) {
	const keyless = boltfile.NotePrefix + record.KeylessNote
	isKept := func(h strhash.Hash) bool { return c.kept[h] }
	blobs := map[string]string{keyless: record.EncodeKeyless(record.DecodeKeyless(whole[keyless]), isKept)}
	blobs[boltfile.NotePrefix+record.TargetNote] = record.TargetMark(c.Name)
	for name := range c.kinds {
		order := slices.Collect(record.Order(whole[record.OrderPrefix+name]).All)
		blobs[record.OrderPrefix+name] = string(record.EncodeOrder(slices.DeleteFunc(order, func(h strhash.Hash) bool { return !isKept(h) })))
	}
	if list := c.migrations(); len(list) > 0 {
		text, _ := json.Marshal(list) // only strings and integers
		blobs[record.MigrationsBlob] = string(text)
	}
	sch, err := c.from.Schema().SelectKinds(c.kinds, func(visit func(string, map[string]any, bool)) {
		for it := range c.from.All() {
			visit(it.Kind(), it.Fields(), c.kept[it.Hash()])
		}
	}, c.isLinked)
	if sch != nil {
		text, _ := sch.MarshalJSON() // it was parsed from such text
		blobs[record.SchemaBlob] = string(text)
	}
	maps.DeleteFunc(blobs, func(_, blob string) bool { return blob == "" })
	return blobs, err
}

// migrations keeps each version's number, which saves hold, and the moves that end at a kept item or
// at a retired name that stays. Others may be about an item of a layer that is off.
func (c *carver) migrations() []itemreg.MigrationRecord {
	// Going from new to old, this has the names that an earlier move could reach a kept item through.
	leads := map[strhash.Hash]bool{}
	leadsToKept := func(name string) bool {
		h := gate.HashOf(c.from, name)
		if known, ok := leads[h]; ok {
			return known
		}
		it, ok := c.from.Get(h)
		return ok && c.kept[it.Hash()]
	}
	list := c.from.Migrations()
	for i, m := range slices.Backward(list) {
		var moves []itemreg.Move
		for _, move := range slices.Backward(m.Moves) {
			stays := leadsToKept(move.To) || move.To == "" && c.keepsAllItems()
			if stays {
				moves = append(moves, move)
			} else if leadsToKept(move.From) { // a kept item took the name later, and older saves do not mean that one
				moves = append(moves, itemreg.Move{Step: gate.Free, From: move.From})
			}
			leads[gate.HashOf(c.from, move.From)] = stays
		}
		slices.Reverse(moves)
		list[i] = itemreg.MigrationRecord{Version: m.Version, Checksum: gate.Partial, Moves: moves}
	}
	return list
}
