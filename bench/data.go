package main

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg"
)

// An item is what every contender holds: a server's struct of one cache line.
type item struct {
	Price  int32   `json:"price" msgpack:"price"`
	Sell   int32   `json:"sell" msgpack:"sell"`
	Weight float64 `json:"weight" msgpack:"weight"`
	Level  int32   `json:"level" msgpack:"level"`
	Attack int32   `json:"attack" msgpack:"attack"`
	Stack  uint16  `json:"stack" msgpack:"stack"`
	Trade  bool    `json:"trade" msgpack:"trade"`
	Rarity string  `json:"rarity" msgpack:"rarity"`
	Icon   string  `json:"icon" msgpack:"icon"`
}

// A catalogue is the same items in each form that contenders start from.
type catalogue struct {
	names  []string
	labels []string
	items  []item
}

var (
	adjectives = strings.Fields("Iron Old Red Elven Frozen Cursed Great Royal Shadow Ancient Dwarven Blessed Tin Enchanted Wild Moon")
	nouns      = strings.Fields("Axe Bow Sword Shield Potion Ring Helmet Cape Ore Scroll Gauntlets Herb Staff Amulet Card Boots Crossbow Egg")
	endings    = strings.Fields("of_Fire of_the_North Box Fragment of_Healing Recipe II Plus")
	rarities   = strings.Fields("common uncommon rare epic")
)

// generatedNames returns n distinct names of 7 to 40 bytes.
func generatedNames(n int) []string {
	rng := rand.New(rand.NewPCG(1, uint64(n)))
	one := func(words []string) string { return words[rng.IntN(len(words))] }
	names, seen := make([]string, 0, n), make(map[string]bool, n)
	for len(names) < n {
		name := one(adjectives) + "_" + one(nouns)
		if rng.IntN(3) == 0 {
			name += "_" + one(endings)
		}
		if seen[name] {
			name += "_" + strconv.Itoa(len(names))
		}
		names, seen[name] = append(names, name), true
	}
	return names
}

// catalogue returns n items. With a real table they have its names and labels.
// The fields are always generated, so that every contender can use one struct.
func (r *run) catalogue(n int) catalogue {
	c := catalogue{items: make([]item, n), labels: make([]string, n)}
	if len(r.real) == n {
		for i, def := range r.real {
			c.names, c.labels[i] = append(c.names, def.Name), def.Labels["en"]
		}
	} else {
		c.names = generatedNames(n)
		for i, name := range c.names {
			c.labels[i] = strings.ReplaceAll(name, "_", " ")
		}
	}
	rng := rand.New(rand.NewPCG(2, uint64(n)))
	for i := range c.items {
		price := 1 + rng.Int32N(50000)
		c.items[i] = item{
			price, price / 2, float64(rng.IntN(400)) / 8, rng.Int32N(100), rng.Int32N(500), uint16(1 + rng.IntN(999)),
			rng.IntN(2) == 0, rarities[rng.IntN(len(rarities))], fmt.Sprintf("icons/%d.png", rng.IntN(5000)),
		}
	}
	return c
}

func (c catalogue) definition(i int) itemreg.Definition {
	it := c.items[i]
	return itemreg.Definition{Name: c.names[i], Labels: map[string]string{"en": c.labels[i]}, Fields: map[string]any{
		"price": it.Price, "sell": it.Sell, "weight": it.Weight, "level": it.Level, "attack": it.Attack,
		"stack": it.Stack, "trade": it.Trade, "rarity": it.Rarity, "icon": it.Icon,
	}}
}

// putAll commits all items to reg.
func (c catalogue) putAll(reg *itemreg.Registry) error {
	return putEach(reg, len(c.names), c.definition)
}

func putEach(reg *itemreg.Registry, n int, definition func(int) itemreg.Definition) error {
	return reg.Update(func(tx *itemreg.Tx) error {
		for i := range n {
			if err := tx.Put(definition(i)); err != nil {
				return err
			}
		}
		return nil
	})
}

// registry writes the items to a new file and returns it freshly opened.
func (c catalogue) registry(path string) (*itemreg.Registry, error) {
	return writeRegistry(path, len(c.names), c.definition)
}

func writeRegistry(path string, n int, definition func(int) itemreg.Definition) (*itemreg.Registry, error) {
	reg, err := itemreg.Open(path, &itemreg.Options{CreateOnCommit: true})
	if err != nil {
		return nil, err
	}
	if err := putEach(reg, n, definition); err != nil {
		return nil, err
	}
	return itemreg.Open(path, nil)
}

// queries are random requests, and the sum of the prices that they should find.
// The text lies in the order of the requests, as it would in packets, and is
// never the very string that a contender has stored.
type queries struct {
	indexes []int32
	hashes  []itemreg.StringHash
	exact   []string
	anyCase []string
	sum     int64
}

// queries returns count requests that all hit, or that all miss.
func (c catalogue) queries(count int, hit bool) queries {
	rng := rand.New(rand.NewPCG(3, uint64(len(c.names))))
	var q queries
	for range count {
		i := rng.IntN(len(c.names))
		name := c.names[i]
		if hit {
			q.sum += int64(c.items[i].Price)
		} else {
			name, i = name[:len(name)-1]+"~", len(c.names)+i
		}
		q.indexes, q.hashes, q.exact = append(q.indexes, int32(i)), append(q.hashes, itemreg.Hash(name)), append(q.exact, name)
	}
	for _, name := range q.exact {
		spell := []func(string) string{strings.Clone, strings.ToLower, strings.ToUpper}[rng.IntN(3)]
		q.anyCase = append(q.anyCase, spell(name))
	}
	layOut(q.exact)
	layOut(q.anyCase)
	return q
}

// layOut moves texts into one buffer, so that where the allocator happened to
// put them favours no contender.
func layOut(texts []string) {
	all := strings.Clone(strings.Join(texts, ""))
	for i, text := range texts {
		texts[i], all = all[:len(text)], all[len(text):]
	}
}
