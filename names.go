package itemreg

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"

	"github.com/itemreg/itemreg/internal/value"

	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/sidecar"
	"github.com/itemreg/itemreg/strhash"
)

// maxSidecarWarnings keeps a sidecar from another build from flooding the log.
const maxSidecarWarnings = 10

func sidecarPath(path string) string { return path + record.SidecarSuffix }

func statSidecar(path string) os.FileInfo {
	info, _ := os.Stat(sidecarPath(path))
	return info
}

// Names returns every name that the snapshot knows, sorted by hash: those of
// items and templates, old and retired ones, and those in the schema and the
// migrations. It is the content of the sidecar.
func (s *Snapshot) Names() []sidecar.Entry {
	var names []sidecar.Entry
	for h, name := range s.naming.symbols() {
		names = append(names, sidecar.Entry{Hash: h, Name: name})
	}
	if !s.Stripped() {
		for it := range s.everything() {
			names = append(names, sidecar.Entry{Hash: it.hash, Name: it.rec.Name()})
			for _, old := range it.redirects() {
				names = append(names, sidecar.Entry{Hash: old.Hash, Name: old.Text})
			}
		}
		names = append(names, s.mentioned()...)
	}
	// Where a mentioned name has the hash of a stored one, the stored one stays.
	slices.SortStableFunc(names, func(a, b sidecar.Entry) int { return cmp.Compare(a.Hash, b.Hash) })
	return slices.CompactFunc(names, func(a, b sidecar.Entry) bool { return a.Hash == b.Hash })
}

// mentioned returns the names in the schema and the migrations.
func (s *Snapshot) mentioned() (names []sidecar.Entry) {
	add := func(name string) string {
		if strhash.CheckName(name) == nil {
			names = append(names, sidecar.Entry{Hash: s.naming.hasher.Sum(name), Name: name})
		}
		return name
	}
	s.schema.MapNames(add)
	mapMigrations(s.migrations, add)
	return names
}

// encodeSymbols returns the [record.SymbolsBlob] of a stripped copy of s.
func (s *Snapshot) encodeSymbols() string {
	if !s.naming.narrow {
		return ""
	}
	checks := map[StringHash]uint64{}
	for _, e := range s.Names() {
		if it := s.holderOf(e.Hash); it == nil || it.IsTemplate() {
			checks[e.Hash] = s.naming.fingerprint(e.Name)
		}
	}
	return record.EncodeSymbols(checks)
}

func (s *Snapshot) holderOf(h StringHash) *Item {
	return cmp.Or(s.items.get(h), s.hidden.get(h))
}

// given is for [naming.symbols] that are known already.
func given(symbols map[StringHash]string) func() map[StringHash]string {
	return func() map[StringHash]string { return symbols }
}

// useSidecar gives names to a stripped snapshot that is not being served yet.
func (s *Snapshot) useSidecar(path string, log *slog.Logger) {
	s.naming.sidecar, s.naming.symbols = path, given(s.loadSidecar(path, log))
}

// loadSidecar is readSidecar with the problems logged.
func (s *Snapshot) loadSidecar(path string, log *slog.Logger) map[StringHash]string {
	symbols, problems := s.readSidecar(path)
	for _, p := range problems[:min(len(problems), maxSidecarWarnings)] {
		log.Warn("a name is not used", "reason", p)
	}
	if more := len(problems) - maxSidecarWarnings; more > 0 {
		log.Warn("more names are not used", "file", path, "count", more)
	}
	return symbols
}

// readSidecar returns the names that belong to s. A missing file has none.
func (s *Snapshot) readSidecar(path string) (symbols map[StringHash]string, problems []error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, []error{err}
	}
	defer func() { _ = f.Close() }()
	lines, faults, err := sidecar.Read(f, s.Hasher())
	if err != nil {
		return nil, []error{fmt.Errorf("%s: %w", path, err)}
	}
	for _, p := range faults {
		problems = append(problems, fmt.Errorf("%s:%d: %s", path, p.Line, p.Message))
	}
	checks := record.DecodeSymbols(s.blobs[record.SymbolsBlob])
	read := map[*Item]bool{}
	symbols = make(map[StringHash]string, len(lines))
	for _, e := range lines {
		if s.naming.narrow {
			if it := s.holderOf(e.Hash); it != nil && !read[it] {
				// One item can have thousands of old names, so its record is read once.
				read[it], checks[it.hash] = true, it.rec.FingerprintOf(it.hash)
				for _, old := range it.redirects() {
					checks[old.Hash] = old.Fingerprint
				}
			}
			if want, known := checks[e.Hash]; !known || want != s.naming.fingerprint(e.Name) {
				problems = append(problems, fmt.Errorf("%s:%d: %q does not belong to this file: use the sidecar that was written with it", path, e.Line, e.Name))
				continue
			}
		}
		symbols[e.Hash] = e.Name
	}
	return symbols, problems
}

// A StringHash is the hash of a name. Zero means no item.
type StringHash = strhash.Hash

// Hash returns the hash of a name under the default algorithm, whatever its
// letter case. [Registry.Hash] uses the registry's algorithm.
func Hash(name string) StringHash { return strhash.Of(name) }

// A naming turns names into hashes and back. Each load of a whole file makes
// one, and the snapshots that commits derive from that load share it.
type naming struct {
	hasher strhash.Hasher
	plain  bool // [quickhash.Of] can stand in for the hasher
	narrow bool // hashes have 32 bits, so a lookup by name must check the name

	// Of a stripped copy: the path of its sidecar, and the names from there.
	sidecar string
	symbols func() map[StringHash]string
}

func newNaming(h strhash.Hasher) *naming {
	return &naming{hasher: h, plain: h == strhash.Hasher{Algorithm: strhash.XXH3} && !strhash.Debug, narrow: h.Bits() == 32, symbols: given(nil)}
}

// key returns the hash under which items has the name, or would have it. It
// returns zero if that hash belongs to another name.
func (n *naming) key(items *itemTable, name string) StringHash {
	if h, ok := strhash.Parse(name); ok {
		return h
	}
	h := n.hasher.Sum(name)
	if n.narrow {
		if it := items.get(h); it != nil && it.rec.FingerprintOf(h) != n.hasher.Fingerprint(name) {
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
