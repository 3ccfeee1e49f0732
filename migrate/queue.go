package migrate

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/strhash"
)

// A queue holds the migrations that are still to be applied, in order.
type queue struct {
	migrations []Migration
	hasher     strhash.Hasher
	// Steps are numbered from 1, through all the migrations.
	current int
	moves   map[uint64][]plannedMove // by the fingerprint of the name that moves, in order
	grown   commit.Growth            // by the steps so far
	// shortcuts lead from a step's target past the names that [Tx.surviving] found missing.
	shortcuts map[plannedMove]plannedMove
}

// A plannedMove is a step that renames, merges or retires a name.
type plannedMove struct {
	step int
	to   string // empty if it is retired
}

func newQueue(list []Migration, hasher strhash.Hasher) *queue {
	q := &queue{migrations: list, hasher: hasher, moves: map[uint64][]plannedMove{}, shortcuts: map[plannedMove]plannedMove{}}
	number := 0
	for _, m := range list {
		for _, s := range m.steps {
			if number++; !s.movesNames() || s.op == opFree {
				continue
			}
			for _, name := range s.names {
				key := hasher.Fingerprint(name)
				q.moves[key] = append(q.moves[key], plannedMove{number, s.to})
			}
		}
	}
	return q
}

// nextMove returns the first move of a name after a step.
func (q *queue) nextMove(name string, step int) (plannedMove, bool) {
	moves := q.moves[q.hasher.Fingerprint(name)]
	i, _ := slices.BinarySearchFunc(moves, step+1, func(m plannedMove, step int) int { return m.step - step })
	if i == len(moves) {
		return plannedMove{}, false
	}
	return moves[i], true
}

// applyFirst takes the first migration from the queue, applies it to a transaction
// that has no changes yet, and returns the outcome.
func (q *queue) applyFirst(inner *itemreg.Tx) (*itemreg.Snapshot, error) {
	m, tx := q.migrations[0], &Tx{Tx: inner, before: inner.Base(), queue: q}
	q.migrations = q.migrations[1:]
	for i := range m.steps {
		q.current++
		if err := tx.apply(&m.steps[i]); err != nil {
			return nil, m.steps[i].fail(err)
		}
	}
	if m.run != nil {
		if err := m.run(tx); err != nil {
			return nil, fmt.Errorf("%s: %w", m, err)
		}
	}
	if err := addRecord(inner, m.record(tx.moves)); err != nil {
		return nil, err
	}
	after, err := tx.Preview()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m, err)
	}
	return after, nil
}

// addRecord sets a transaction's record of migrations to that of its base and one more. It
// does not encode the earlier ones again, since a chain of migrations can be thousands long.
func addRecord(tx *itemreg.Tx, m itemreg.MigrationRecord) error {
	if last := tx.Base().DataVersion(); last == 0 || m.Version <= last {
		return tx.SetMigrations(append(tx.Base().Migrations(), m))
	}
	engine := commit.Of(tx)
	added, _ := json.Marshal(m) // only strings and integers
	earlier := strings.TrimSuffix(engine.Base().Blobs()[record.MigrationsBlob], "]")
	return engine.SetBlob(record.MigrationsBlob, earlier+","+string(added)+"]")
}
