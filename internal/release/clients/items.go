package clients

import (
	"maps"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/release/gate"
	"github.com/itemreg/itemreg/schema"
)

// isGone reports whether the next release neither declares a kind nor has items of it.
func (c *checker) isGone(kind string) bool {
	return declared(c.next, kind) == nil && len(c.nextItems[kind]) == 0
}

func (c *checker) checkKinds() {
	for _, k := range c.old.Schema().Kinds() {
		if c.isGone(k.Name) {
			c.reportGone(k)
			continue
		}
		now, items := c.next.Schema().Kind(k.Name), c.nextItems[k.Name]
		report := func(what Kind, met bool, format string, args ...any) {
			s := site{what: what, kind: k.Name}
			if c.allow(s, k.Name, format, args...); met {
				c.hitAll(s, items, format, args...)
			}
		}
		if base := k.Extends; base != "" && !c.isGone(base) && !slices.Contains(c.next.Schema().Heirs(base), k.Name) {
			report(NotExtending, len(items) > 0, "no longer extends %s, so Go's view of that kind loses its items", base)
		}
		if k.Single && len(items) != 1 && len(items) != len(c.oldItems[k.Name]) {
			report(NotSingle, true, "had one item and now has %d, so old code gets none or any", len(items))
		} else if k.Single && (now == nil || !now.Single) {
			report(NotSingle, false, "is no longer single")
		}
		if k.Ordered && (now == nil || !now.Ordered) {
			report(NotOrdered, len(items) > 1, "is no longer ordered, so old code lists it in the order of the hashes")
		}
	}
}

// hitAll is for a change to a whole kind, which breaks even if it has no items.
func (c *checker) hitAll(s site, items []*itemreg.Item, format string, args ...any) {
	c.hit(s, s.kind, nil, format, args...)
	for _, it := range items {
		c.hit(s, s.kind, it, format, args...)
	}
}

// reportGone takes a kind for renamed if most of its items now have one that is new.
func (c *checker) reportGone(k *schema.Kind) {
	const effect = "so old code reads none of its items, and in Go cannot bind it"
	items, became := c.oldItems[k.Name], map[string]int{}
	for _, it := range items {
		if now, ok := c.next.Get(it.Hash()); ok && now.Kind() != "" && declared(c.old, now.Kind()) == nil {
			if became[now.Kind()]++; became[now.Kind()] > len(items)/2 {
				c.hitAll(site{what: KindRenamed, kind: k.Name}, items, "the kind is now called %s, "+effect, now.Kind())
				return
			}
		}
	}
	c.hitAll(site{what: KindRemoved, kind: k.Name}, items, "the kind is gone, "+effect)
}

// accepts reports whether old code that asks for one kind takes an item of another.
func (c *checker) accepts(wanted, kind string) bool {
	for k := declared(c.old, kind); k != nil && kind != wanted; k = declared(c.old, kind) {
		kind = k.Extends
	}
	return kind == wanted
}

// isMerged reports whether now, which an old item's hash leads to, has the name or the id of another old item.
func (c *checker) isMerged(it, now *itemreg.Item) bool {
	other, found := c.old.Get(now.Hash())
	if id, has := now.ID(); !found && has {
		other, found = c.old.ByID(id)
	}
	return found && other.Hash() != it.Hash()
}

// checkItems follows the constant and the id of each old item.
func (c *checker) checkItems() {
	names := gate.New(c.old, c.next)
	for _, kind := range slices.Sorted(maps.Keys(c.oldItems)) {
		typed := declared(c.old, kind) != nil
		if typed && c.isGone(kind) {
			continue
		}
		for _, it := range c.oldItems[kind] {
			if names.Keyless(it) || c.reported[it.Name()] { // no code has a use for a key-less record's constant
				continue
			}
			hit := func(what Kind, detail, format string, args ...any) {
				c.hit(site{what: what, kind: kind, detail: detail}, placeOf(kind), it, format, args...)
			}
			now, found := c.next.Get(it.Hash())
			if !found {
				hit(ItemGone, "", "an item's constant no longer resolves")
				continue
			}
			if heir, _ := names.Resolve(it.Name()); heir != now {
				hit(ItemRepointed, "", "an item's constant now finds another item, which has taken its name")
				continue
			}
			if typed && !c.accepts(kind, now.Kind()) {
				hit(ItemMoved, now.Kind(), "an item is now of the kind %q, which old code does not read as this one", now.Kind())
			}
			if id, has := it.ID(); has {
				if holder, _ := c.next.ByID(id); holder != now && c.isMerged(it, now) {
					hit(ItemID, "merged", "an item was merged into another, so its numeric id no longer finds it")
					c.tallies[site{what: ItemID, kind: kind, detail: "merged"}].Fix = "put off the merge until no old client is left, unless none looks the item up by id"
				} else if holder != now {
					hit(ItemID, "", "an item's numeric id no longer finds it")
				}
			}
		}
	}
}
