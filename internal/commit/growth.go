package commit

import (
	"cmp"
	"fmt"
)

// defaultMaxGrowth is what a migration can add in 4 GiB of address space: 256 MiB
// passed there, and 380 MiB did not.
const defaultMaxGrowth = 256 << 20

// Growth counts what changes to many items at once add to them. One value that is
// given to each could ask for any amount of memory, just as an inherited one
// could, so [Options.MaxInherited] sets the limit of both.
type Growth int64

// Add counts more bytes, or fewer, and fails once they are past the limit of tx.
func (g *Growth) Add(tx *Tx, bytes int64) error {
	*g += Growth(bytes)
	if limit := cmp.Or(tx.MaxInherited, defaultMaxGrowth); int64(*g) > limit {
		return fmt.Errorf("the items would grow by more than the limit of %d MiB in all: "+
			"put a large shared value in an item that the others refer to, or raise the limit with --max-inherited or Options.MaxInherited", limit>>20)
	}
	return nil
}

// Size returns the encoded bytes of what an item or a template itself says, or 0.
func (tx *Tx) Size(name string) int64 {
	d := tx.find(name).draft
	if d == nil {
		return 0
	}
	return int64(len(d.Parent) + d.size())
}

// slotBytes is the least memory that a decoded value takes.
const slotBytes = 16

// Weight is about the memory that a definition takes.
func (d Definition) Weight() int64 {
	total := Weight(d.Fields) + int64(len(d.Kind)+len(d.Parent))
	for _, tag := range d.Tags {
		total += slotBytes + int64(len(tag))
	}
	for lang, label := range d.Labels {
		total += 2*slotBytes + int64(len(lang)+len(label))
	}
	for _, operands := range d.Relative {
		total += Weight(operands)
	}
	for _, l := range d.Layers {
		said, _ := d.In(l.Name)
		total += said.Weight()
	}
	return total
}

// Weight is about the memory that a field's value takes.
func Weight(v any) int64 {
	total := int64(slotBytes)
	switch v := v.(type) {
	case string:
		total += int64(len(v))
	case []any:
		for _, entry := range v {
			total += Weight(entry)
		}
	case map[string]any:
		for key, entry := range v {
			total += slotBytes + int64(len(key)) + Weight(entry)
		}
	}
	return total
}
