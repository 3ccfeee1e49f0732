package gate

import (
	"maps"
	"slices"
	"sync"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/formula/change"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/value"
)

// A pairing says which item of the old release each one of the next is. It decodes no item.
type pairing struct {
	*Gate
	earlier map[*itemreg.Item]*itemreg.Item // by the item of the next release
	// touched has the items of the next release that are stored differently than in the old.
	touched        []*itemreg.Item
	removed, added []*itemreg.Item // an item that was merged into another is removed
	names          func() map[itemreg.StringHash]string
}

func (g *Gate) pair() *pairing {
	p := &pairing{Gate: g, earlier: make(map[*itemreg.Item]*itemreg.Item, g.old.Len())}
	p.names = sync.OnceValue(func() map[itemreg.StringHash]string {
		names := map[itemreg.StringHash]string{}
		for _, e := range g.next.Names() {
			names[e.Hash] = e.Name
		}
		return names
	})
	for it := range g.old.All() {
		heir, _ := g.Resolve(it.Name())
		h := HashOf(g.next, it.Name())
		if _, merged := g.resolver.follow(h, g.version()); heir == nil || merged {
			p.removed = append(p.removed, it)
			continue
		}
		// Of two that lead to one item with no migration to tell, the one that has its name goes on.
		if rival := p.earlier[heir]; rival != nil {
			if h == heir.Hash() || HashOf(g.next, rival.Name()) != heir.Hash() && it.Hash() < rival.Hash() {
				it, rival = rival, it
			}
			p.removed, it = append(p.removed, it), rival
		}
		p.earlier[heir] = it
	}
	before, after := releaseRecords(g.old), releaseRecords(g.next)
	for it := range g.next.All() {
		if old := p.earlier[it]; old == nil {
			p.added = append(p.added, it)
		} else if old.Hash() != it.Hash() || before[old.Hash()] != after[it.Hash()] {
			p.touched = append(p.touched, it)
		}
	}
	return p
}

// releaseRecords returns the items in the one form that a registry, a stripped copy and a pack share.
func releaseRecords(s *itemreg.Snapshot) map[itemreg.StringHash]record.Record {
	records := make(map[itemreg.StringHash]record.Record, s.Len())
	for _, e := range s.Records(record.Release{Strip: true}).Entries {
		records[e.Hash] = e.Record
	}
	return records
}

// within returns the touched items, and those that reach a touched, added or removed one in at most so many references.
func (p *pairing) within(steps int) []*itemreg.Item {
	if steps == 0 {
		return p.touched
	}
	found := map[*itemreg.Item]bool{}
	for _, it := range p.touched {
		found[it] = true
	}
	for edge := slices.Concat(p.touched, p.added, p.removed); steps > 0 && len(edge) > 0; steps-- {
		var further []*itemreg.Item
		for _, it := range edge {
			for _, ref := range p.next.ReferencesTo(it.Hash()) {
				if !found[ref.From] && p.earlier[ref.From] != nil {
					found[ref.From], further = true, append(further, ref.From)
				}
			}
		}
		edge = further
	}
	return slices.Collect(maps.Keys(found))
}

// spell returns a name of the old release, or a hash as text, as the next release shows that name.
func (p *pairing) spell(name string) string {
	if name == "" || !IsHash(name) && !p.next.Stripped() {
		return name
	}
	h := HashOf(p.next, name)
	if known := p.names()[h]; known != "" {
		return known
	}
	return h.Hex()
}

// oldFields returns an old item's fields, with each reference as the name that its item has now.
func (p *pairing) oldFields(it *itemreg.Item) map[string]any {
	return p.old.Schema().Kind(it.Kind()).MapRefs(it.Fields(), func(ref any) any {
		name, ok := ref.(string)
		if !ok {
			return ref
		} else if heir, _ := p.Resolve(name); heir != nil && p.earlier[heir] != nil {
			if was, _ := p.old.Lookup(name); was == p.earlier[heir] {
				return heir.Name()
			}
		}
		return p.spell(name)
	})
}

// sides decodes an item of the next release, and what it was.
func (p *pairing) sides(it *itemreg.Item) (old, next *change.Side) {
	was := p.earlier[it]
	old = &change.Side{
		Name: it.Name(), Kind: was.Kind(), Parent: p.spell(was.Parent()), Tags: was.Tags(), Labels: was.Labels(),
		Fields: p.oldFields(was), Follow: p.followOld,
	}
	if HashOf(p.next, was.Name()) != it.Hash() {
		old.Name = p.spell(was.Name())
	}
	return old, &change.Side{
		Name: it.Name(), Kind: it.Kind(), Parent: it.Parent(), Tags: it.Tags(), Labels: it.Labels(),
		Fields: it.Fields(), Follow: p.followNext,
	}
}

func (p *pairing) followNext(ref any, field string) any {
	name, _ := ref.(string)
	if it, ok := p.next.Lookup(name); ok {
		v, _ := it.Field(value.JoinKey("", field))
		return v
	}
	return nil
}

func (p *pairing) followOld(ref any, field string) any {
	name, _ := ref.(string)
	it, _ := p.old.Lookup(name)
	if now, ok := p.next.Lookup(name); ok && now.Name() == name && p.earlier[now] != nil {
		it = p.earlier[now]
	}
	if it == nil {
		return nil
	} else if f := p.old.Schema().Kind(it.Kind()).Field(field); f != nil && f.Type.HasRefs() {
		return p.oldFields(it)[field]
	}
	v, _ := it.Field(value.JoinKey("", field))
	return v
}

// differs reports whether readers see another value in a field of an item, or with "" anywhere but in its name.
func (p *pairing) differs(it *itemreg.Item, field string) bool {
	old, next := p.sides(it)
	if field != "" {
		return value.JSON(old.Fields[field]) != value.JSON(next.Fields[field])
	}
	return old.Kind != next.Kind || !slices.Equal(old.Tags, next.Tags) || !maps.Equal(old.Labels, next.Labels) ||
		value.JSON(old.Fields) != value.JSON(next.Fields)
}

// replaced returns, by kind, how many key-less records went while others came. Such a record is
// named after its content, so these may be changed ones, and nothing tells which became which.
func (p *pairing) replaced() map[string]int {
	gone, replaced := map[string]int{}, map[string]int{}
	for _, it := range p.removed {
		if p.keyless[it] {
			gone[it.Kind()]++
		}
	}
	for _, it := range p.added {
		if kind := it.Kind(); p.keyless[it] && replaced[kind] < gone[kind] {
			replaced[kind]++
		}
	}
	return replaced
}
