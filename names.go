package itemreg

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"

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
	return cmp.Or(get[*Item](&s.items, h), get[*Item](&s.hidden, h))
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

// checkName verifies a stored name against its hash.
func (n *naming) checkName(name record.Name) error {
	if name.Text != "" && (n.hasher.Sum(name.Text) != name.Hash || n.fingerprint(name.Text) != name.Fingerprint) {
		return fmt.Errorf("the name %q does not have its hash %s", name.Text, name.Hash.Hex())
	}
	return nil
}
