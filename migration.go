package itemreg

import (
	"encoding/json"
	"fmt"
	"slices"
)

// A MigrationRecord tells of one numbered change between releases. Package
// migrate makes and reads them. They travel with release copies, so that a server can
// bring any old save up to date.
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
	return tx.setBlob(migrationsBlob, encodeMigrations(list))
}

// mapMigrations returns a copy with every item name replaced.
func mapMigrations(list []MigrationRecord, f func(string) string) []MigrationRecord {
	list = slices.Clone(list)
	for i := range list {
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

func decodeMigrations(text string) (list []MigrationRecord, err error) {
	if text != "" && json.Unmarshal([]byte(text), &list) != nil {
		return nil, fmt.Errorf("%w: its migration records are malformed", ErrDamaged)
	}
	return list, nil
}
