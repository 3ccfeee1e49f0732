package migrate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/release/gate"
	"github.com/itemreg/itemreg/strhash"
)

// A ledger works out from migration files alone what became of each name.
type ledger struct {
	hasher  strhash.Hasher
	past    map[uint64]*pastName   // by [strhash.Hasher.Fingerprint]
	leading map[uint64][]*pastName // the moves to a current name
	records []itemreg.MigrationRecord
}

// A pastName leads to an item or, if to is empty, is retired.
type pastName struct {
	name, to string
	step     *step     // the last that decided so
	next     *pastName // the later move of the item that it led to
}

// settle brings to and step up to date with the later moves. It shortens the
// way, so that a long chain of renames is walked only once.
func (p *pastName) settle() *pastName {
	if p == nil {
		return nil
	}
	last := p
	for last.next != nil {
		last = last.next
	}
	for on := p; on != last; {
		next := on.next
		on.to, on.step, on.next = last.to, last.step, last
		on = next
	}
	return p
}

func newLedger(hasher strhash.Hasher, list []Migration) (*ledger, error) {
	list, err := inOrder(list)
	if err != nil {
		return nil, err
	}
	if err := undecided(list); err != nil {
		return nil, err
	}
	l := &ledger{hasher: hasher, past: map[uint64]*pastName{}, leading: map[uint64][]*pastName{}}
	for _, m := range list {
		if m.run != nil {
			return nil, fmt.Errorf("%s is a function, which only Up can run", m)
		}
		var moves []itemreg.Move
		for i := range m.steps {
			s := &m.steps[i]
			if !s.movesNames() {
				continue
			}
			for _, name := range s.names {
				to, err := l.enter(s, name)
				if err != nil {
					return nil, s.fail(err)
				}
				moves = append(moves, itemreg.Move{Step: s.op, From: name, To: to})
			}
		}
		l.records = append(l.records, m.record(moves))
	}
	for _, p := range l.past {
		p.settle()
	}
	return l, nil
}

func (m Migration) record(moves []itemreg.Move) itemreg.MigrationRecord {
	return itemreg.MigrationRecord{Version: m.Version, Name: m.Name, Checksum: m.checksum, Moves: moves}
}

func (l *ledger) find(name string) *pastName { return l.past[l.hasher.Fingerprint(name)].settle() }

func (l *ledger) same(a, b string) bool { return l.hasher.Fingerprint(a) == l.hasher.Fingerprint(b) }

// enter notes what a step does to one name, and returns the To of its move.
func (l *ledger) enter(s *step, name string) (string, error) {
	was, to := l.find(name), s.to
	if s.op == opFree {
		if was == nil {
			return "", fmt.Errorf("%q is neither an old name nor a retired one: rename or retire it first", name)
		}
		delete(l.past, l.hasher.Fingerprint(name))
		return was.to, nil
	}
	if taken := l.find(to); to != "" && taken != nil {
		switch back := taken.to != "" && l.same(taken.to, name); {
		case taken.to == "":
			return "", fmt.Errorf("%w: %q was retired at %s: free it first", itemreg.ErrNameTaken, to, taken.step.at)
		case back && s.op == opRename:
			delete(l.past, l.hasher.Fingerprint(to))
		case back:
			return "", fmt.Errorf("the redirects would form a loop: %s → %s → %s", name, to, taken.to)
		case s.op == opRename && was == nil:
			return "", fmt.Errorf("%w: %q is an old name of %q: free it first", itemreg.ErrNameTaken, to, taken.to)
		default:
			to = taken.to
		}
	}
	switch {
	case was != nil && was.to != "" && (to == "" || !l.same(was.to, to)):
		return "", fmt.Errorf("%q is an old name of %q: use the new one, or free it first", name, was.to)
	case was != nil && was.to == "" && s.op != opRetire:
		return "", fmt.Errorf("%q was retired at %s: to give it a replacement, retire it again with one", name, was.step.at)
	case l.same(name, to) && s.op != opRename:
		return "", fmt.Errorf("the redirects would form a loop: %s → %s", name, to)
	}
	moved := &pastName{name: name, to: to, step: s}
	for _, earlier := range l.leading[l.hasher.Fingerprint(name)] {
		earlier.next = moved
	}
	delete(l.leading, l.hasher.Fingerprint(name))
	if !l.same(name, to) {
		l.past[l.hasher.Fingerprint(name)] = moved
	}
	l.leading[l.hasher.Fingerprint(to)] = append(l.leading[l.hasher.Fingerprint(to)], moved)
	return s.to, nil
}

// Redirects returns each old name that the migration files leave leading to an
// item, with that item's name, for a registry that hashes as hasher does.
func Redirects(hasher strhash.Hasher, list []Migration) (map[string]string, error) {
	l, err := newLedger(hasher, list)
	if err != nil {
		return nil, err
	}
	redirects := map[string]string{}
	for _, p := range l.past {
		if p.to != "" {
			redirects[p.name] = p.to
		}
	}
	return redirects, nil
}

// release frees the old and retired names that the ledger does not keep as they are.
func (l *ledger) release(tx *itemreg.Tx) error {
	for it := range tx.Base().All() {
		for _, old := range it.Redirects() {
			if p := l.find(old); p != nil && p.to != "" && l.same(p.to, it.Name()) {
				continue
			}
			if def, ok := tx.Get(old); ok && !l.same(def.Name, old) {
				if err := tx.Free(old); err != nil {
					return err
				}
			}
		}
	}
	for _, name := range tx.Base().Retired() {
		if p := l.find(name); p == nil || p.to != "" || p.name != name {
			_ = tx.Free(name) // it fails only if the name was freed before
		}
	}
	return nil
}

// Declare gives a transaction whose items are already new the redirects, retired
// names and data version that the migration files lead to, and no others. It
// leaves fields, tags and the schema alone. The outcome does not depend on what
// the registry held before, and has the same names as [Up] would give. An
// item can take a freed name only if the caller has cleared that name first.
func Declare(tx *itemreg.Tx, list []Migration) error {
	l, err := newLedger(tx.Base().Hasher(), list)
	if err != nil {
		return err
	}
	if err := l.release(tx); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(l.past)) {
		if err := l.declare(tx, l.past[key]); err != nil {
			return l.past[key].step.fail(err)
		}
	}
	return tx.SetMigrations(l.records)
}

func (l *ledger) declare(tx *itemreg.Tx, p *pastName) error {
	if def, ok := tx.Get(p.name); ok && l.same(def.Name, p.name) {
		fate := "be retired"
		if p.to != "" {
			fate = fmt.Sprintf("lead to %q", p.to)
		}
		return &gate.TakenError{Name: def.Name, Fate: fate}
	}
	if p.to == "" {
		return tx.Retire(p.name)
	}
	if def, ok := tx.Get(p.to); !ok || def.Template {
		return fmt.Errorf("%w: %q, which %q leads to: add it to the sources, or rename or retire it in a later step",
			itemreg.ErrNotFound, p.to, p.name)
	}
	return tx.Redirect(p.name, p.to)
}

// nearestItem returns the end of a message that offers the name most like a mistyped one.
func nearestItem(s *itemreg.Snapshot, name string) string {
	return suggest.Hint(suggest.NearestSeq(name, func(yield func(string) bool) {
		for it := range s.All() {
			if !yield(it.Name()) {
				return
			}
		}
	}))
}
