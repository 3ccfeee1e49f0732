package codegen

import (
	"fmt"
	"slices"

	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// visitKind lists a kind after the one that it extends, and decides whether its type derives from that one's.
func (m *model) visitKind(k *schema.Kind, done map[*schema.Type]bool) {
	if done[k.Type()] {
		return
	}
	if k.Extends != "" {
		base := m.Schema.Kind(k.Extends)
		m.visitKind(base, done)
		if i := slices.IndexFunc(base.Fields, func(f *schema.Field) bool { return !sameInCode(f.Type, k.Field(f.Name).Type) }); i < 0 {
			m.baseOf[k.Type()] = base.Type()
		} else {
			m.retyped = append(m.retyped, fmt.Sprintf(
				"%[1]s does not derive from %[2]s, and reading it as one may fail, since it gives the field %[3]q another type: give both the same",
				m.names[k.Type()], m.names[base.Type()], base.Fields[i].Name))
		}
	}
	m.kindOf[k.Type()] = k
	m.visit(k.Type(), "", done)
}

// sameInCode reports whether the generated type of a can stand for that of b. Ranges and the like may differ.
func sameInCode(a, b *schema.Type) bool {
	if a == nil || b == nil || a == b {
		return a == b
	}
	return a.Base == b.Base && a.Base != schema.Record && a.Name == b.Name && a.Format == b.Format && a.Bits == b.Bits &&
		slices.Equal(a.Values, b.Values) && sameInCode(a.Key, b.Key) && sameInCode(a.Elem, b.Elem)
}

// derives reports whether the generated type of t has that of base above it.
func (m *model) derives(t, base *schema.Type) bool {
	return m.baseOf[t] != nil && (m.baseOf[t] == base || m.derives(m.baseOf[t], base))
}

// singles returns the kinds that have exactly one item.
func (m *model) singles() []*schema.Kind {
	return slices.DeleteFunc(slices.Clone(m.kinds), func(k *schema.Kind) bool { return !k.Single })
}

// likelyHash returns the hash that the item of a single kind has today.
func (m *model) likelyHash(k *schema.Kind) string {
	if i := slices.IndexFunc(m.Items, func(it Item) bool { return it.Kind == k.Name }); i >= 0 {
		if h, isHash := strhash.Parse(m.Items[i].Name); isHash { // from a stripped copy with no sidecar
			return h.Hex()
		}
		return m.Hasher.Sum(m.Items[i].Name).Hex()
	}
	return m.Hasher.Sum(k.Name).Hex()
}
