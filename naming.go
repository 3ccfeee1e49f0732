package itemreg

import (
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/strhash"
)

// A StringHash is the hash of a name. Zero means no item.
type StringHash = strhash.Hash

// Hash returns the hash of a name under the default algorithm, whatever its
// letter case. [Registry.Hash] uses the registry's algorithm.
func Hash(name string) StringHash { return strhash.Of(name) }

// A naming turns names into hashes and back. Each load of a whole file makes
// one, and the snapshots that commits derive from that load share it.
type naming struct {
	hasher strhash.Hasher
	plain  bool // the hasher is the default one
	narrow bool // hashes have 32 bits, so a lookup by name must check the name

	// Of a stripped copy: the path of its sidecar, and the names from there.
	sidecar string
	symbols func() map[StringHash]string
}

func newNaming(h strhash.Hasher) *naming {
	return &naming{hasher: h, plain: h == strhash.Hasher{Algorithm: strhash.XXH3}, narrow: h.Bits() == 32, symbols: given(nil)}
}

// key returns the hash under which items has the name, or would have it. It
// returns zero if that hash belongs to another name.
func (n *naming) key(items *table, name string) StringHash {
	if h, ok := strhash.Parse(name); ok {
		return h
	}
	h := n.hasher.Sum(name)
	if n.narrow {
		if it := get[*Item](items, h); it != nil && it.rec.FingerprintOf(h) != n.hasher.Fingerprint(name) {
			return 0
		}
	}
	return h
}

func (n *naming) fingerprint(name string) uint64 { return record.Fingerprint(n.hasher, name) }

// show returns the stored name, or else the sidecar's, or else the hash as text.
func (n *naming) show(h StringHash, stored string) string {
	if stored != "" {
		return stored
	}
	if name, ok := n.symbols()[h]; ok {
		return name
	}
	return h.Hex()
}

// reveal is show for a name that stripping may have turned into its hash as text.
func (n *naming) reveal(name string) string {
	if h, ok := strhash.Parse(name); ok {
		return n.show(h, "")
	}
	return name
}

func (n *naming) refName(ref value.Ref) string { return n.show(ref.Hash, ref.Name) }

func (n *naming) configure(b *value.Binder) { b.Hasher = n.hasher }
