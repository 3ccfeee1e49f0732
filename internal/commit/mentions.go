package commit

import (
	"maps"
	"slices"
	"strconv"

	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/strhash"
)

// mentions finds the drafts of a transaction that may use a name. Without it,
// thousands of renames with a read between them would each go through all
// drafts. It takes any text or number for a possible reference, so it holds
// whatever becomes of kinds and the schema.
type mentions struct {
	passes   int
	unread   []strhash.Hash // drafts stored since the last pass
	read     map[strhash.Hash]Encoded
	byName   map[strhash.Hash][]strhash.Hash
	children map[strhash.Hash][]strhash.Hash
}

// plainPasses go through all drafts, which for most transactions is cheaper than
// an index.
const plainPasses = 2

func (m *mentions) changed(h strhash.Hash) {
	if m.read != nil {
		m.unread = append(m.unread, h)
	}
}

// users returns, with repeats, at least the drafts that say or inherit a name
// or an id that moved, and those stored since the last call.
func (m *mentions) users(tx *Tx, moved moves) []strhash.Hash {
	if m.passes++; m.passes <= plainPasses || tx.Plainly {
		return slices.Collect(maps.Keys(tx.drafts))
	}
	if m.read == nil {
		m.read, m.byName, m.children = map[strhash.Hash]Encoded{}, map[strhash.Hash][]strhash.Hash{}, map[strhash.Hash][]strhash.Hash{}
		m.unread = slices.Collect(maps.Keys(tx.drafts))
	}
	users := m.unread
	m.unread = nil
	for _, h := range users {
		m.index(tx, h)
	}
	var work []strhash.Hash
	for _, h := range moved.from {
		work = append(append(work, m.byName[h]...), m.children[h]...)
	}
	for id := range moved.ids {
		work = append(work, m.byName[tx.hashOfDigits(id)]...)
	}
	seen := map[strhash.Hash]bool{}
	for i := 0; i < len(work); i++ {
		if h := work[i]; !seen[h] {
			seen[h], users, work = true, append(users, h), append(work, m.children[h]...)
		}
	}
	return users
}

// index reads the draft of h, and those of its ancestors.
func (m *mentions) index(tx *Tx, h strhash.Hash) {
	d := tx.draft(h)
	if d == nil || m.read[h] == d.Encoded {
		return
	}
	m.read[h] = d.Encoded
	for _, name := range AppendMentions(nil, d.statements(), tx.hasher) {
		m.byName[name] = append(m.byName[name], h)
	}
	for _, name := range AppendParents(nil, d.statements(), tx.hasher) {
		m.children[name] = append(m.children[name], h)
	}
	for _, parent := range tx.parentsOf(d) {
		m.index(tx, parent.hash)
	}
}

// AppendMentions appends the hash of each text and number in statements that may be a
// reference. The item's result lacks those that a later statement replaces or removes.
func AppendMentions(hashes []strhash.Hash, statements []record.Statement, hasher strhash.Hasher) []strhash.Hash {
	for _, s := range statements {
		for _, encoded := range [...]string{s.Fields, s.Relative} {
			for r := value.NewReader(encoded); r.Rest() != ""; {
				t := r.Next()
				name, _ := t.Hash(hasher)
				if id, ok := t.Int64(); ok {
					name = hasher.Sum(strconv.FormatInt(id, 10))
				}
				if name != 0 {
					hashes = append(hashes, name)
				}
			}
		}
	}
	return hashes
}

// AppendParents appends the hash of each parent that statements name, also where a later one names others.
func AppendParents(hashes []strhash.Hash, statements []record.Statement, hasher strhash.Hasher) []strhash.Hash {
	for _, s := range statements {
		for _, parent := range s.Parents {
			name, _ := value.Token{Type: value.String, S: parent}.Hash(hasher)
			hashes = append(hashes, name)
		}
	}
	return hashes
}

func (tx *Tx) hashOfDigits(id int64) strhash.Hash {
	return tx.hasher.Sum(strconv.FormatInt(id, 10))
}
