package itemreg

import (
	"encoding/json"
	"fmt"
	"slices"
	"sort"
	"strings"
)

// A MigrationRecord describes one numbered change between releases. Package migrate makes and reads them.
// They travel with release copies, so that a server can bring any old save up to date.
type MigrationRecord struct {
	Version  int    `json:"version"`
	Name     string `json:"name,omitempty"`     // not in release copies
	Checksum string `json:"checksum,omitempty"` // of the migration's file
	Moves    []Move `json:"moves,omitempty"`
}

// A Move is what a migration did to one name. In a stripped copy without its
// sidecar, names are hashes as 0x text.
type Move struct {
	Step string `json:"step"` // the step of package migrate, such as "rename"
	From string `json:"from"`
	To   string `json:"to,omitempty"`
}

// Migrations returns the migrations that the data has been through, oldest first.
func (s *Snapshot) Migrations() []MigrationRecord {
	return mapMigrations(s.migrations, s.naming.reveal)
}

// MigrationsAfter returns the records of [Snapshot.Migrations] that came after a data version.
func (s *Snapshot) MigrationsAfter(version int) []MigrationRecord {
	first := sort.Search(len(s.migrations), func(i int) bool { return s.migrations[i].Version > version })
	return mapMigrations(s.migrations[first:], s.naming.reveal)
}

// DataVersion returns the version of the newest migration, or 0.
func (s *Snapshot) DataVersion() int {
	if len(s.migrations) == 0 {
		return 0
	}
	return s.migrations[len(s.migrations)-1].Version
}

// SetMigrations replaces the record of migrations. It changes no item.
func (tx *Tx) SetMigrations(list []MigrationRecord) error {
	last := 0
	for _, m := range list {
		if m.Version <= last {
			return fmt.Errorf("migration %d follows version %d: versions must rise from 1", m.Version, last)
		}
		last = m.Version
	}
	return tx.engine.SetBlob(migrationsBlob, encodeMigrations(list))
}

// mapMigrations returns a copy with every item name replaced.
func mapMigrations(stored []*MigrationRecord, f func(string) string) []MigrationRecord {
	list := slices.Grow([]MigrationRecord(nil), len(stored))
	for i, m := range stored {
		list = append(list, *m)
		list[i].Moves = slices.Clone(list[i].Moves)
		for j := range list[i].Moves {
			m := &list[i].Moves[j]
			if m.From = f(m.From); m.To != "" {
				m.To = f(m.To)
			}
		}
	}
	return list
}

func encodeMigrations(list []MigrationRecord) string {
	if len(list) == 0 {
		return ""
	}
	text, _ := json.Marshal(list) // only strings and integers
	return string(text)
}

// migrationsIn decodes a record of migrations. If that extends the one of s, or
// is its beginning, it decodes only the difference.
func (s *Snapshot) migrationsIn(text string) ([]*MigrationRecord, error) {
	own := s.blobs[migrationsBlob]
	if added := migrationsBeyond(own, text); len(added) > 0 {
		return slices.Concat(s.migrations, added), nil
	}
	if dropped := len(migrationsBeyond(text, own)); dropped > 0 && dropped < len(s.migrations) {
		return s.migrations[:len(s.migrations)-dropped], nil
	}
	return decodeMigrations(text)
}

// migrationsBeyond returns what the JSON list long has after all of short, or nil
// if it does not start so.
func migrationsBeyond(short, long string) []*MigrationRecord {
	rest, ok := strings.CutPrefix(long, strings.TrimSuffix(short, "]"))
	if !ok || !strings.HasSuffix(short, "}]") || !strings.HasPrefix(rest, ",") {
		return nil
	}
	list, _ := decodeMigrations("[" + rest[1:]) // the caller's full decoding reports the damage
	return list
}

func decodeMigrations(text string) (list []*MigrationRecord, err error) {
	if text != "" && json.Unmarshal([]byte(text), &list) != nil || slices.Contains(list, nil) {
		return nil, fmt.Errorf("%w: its migration records are malformed", ErrDamaged)
	}
	return list, nil
}
