package project

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math/bits"
	"reflect"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/language"
	"github.com/itemreg/itemreg/strhash"
)

// buckets divide names by the top bits of their hashes. A build leaves a checksum of
// each bucket's records in the registry. The next one gives the commit only the
// records of the buckets whose checksums differ, whichever files those come from.
type buckets struct {
	shift  int
	marked []bool
	whole  bool // nothing is known, so all count as marked
}

// recordsPerBucket is about how many records one changed cell brings to the commit. Each bucket
// takes eight bytes of the note, where each record takes twenty.
const recordsPerBucket = 64

func newBuckets(hasher strhash.Hasher, records int) *buckets {
	used := bits.Len(uint(records / recordsPerBucket))
	return &buckets{shift: hasher.Bits() - used, marked: make([]bool, 1<<used)}
}

func (b *buckets) len() int                      { return len(b.marked) }
func (b *buckets) of(h itemreg.StringHash) int   { return int(h >> b.shift) }
func (b *buckets) mark(h itemreg.StringHash)     { b.marked[b.of(h)] = true }
func (b *buckets) has(h itemreg.StringHash) bool { return b.whole || b.marked[b.of(h)] }
func (b *buckets) all() bool                     { return b.whole }

// summarize returns the part of an origin's head that depends on the checkout alone.
func (c *Checkout) summarize() *originHead {
	head := &originHead{Version: noteVersion, Rows: c.rows, Layers: c.Project.chosen, On: c.Project.On(), Removals: c.Project.removals()}
	for _, s := range c.Project.Sources {
		if lang := cmp.Or(s.Options.Lang, language.Default); lang != c.Project.Language() && !slices.Contains(head.Langs, lang) {
			head.Langs = append(head.Langs, lang)
		}
	}
	in, hashes := newBuckets(c.hasher, len(c.Records)), c.Hashes()
	sums := make([]uint64, in.len())
	for i, input := range c.numberedInputs {
		r := c.Records[i]
		if int(input) > len(head.Inputs) {
			head.Inputs = append(head.Inputs, c.originOf(r))
		}
		sums[in.of(hashes[i])] += scramble(r.Sum())
		head.Places += scramble(uint64(hashes[i]) ^ scramble(uint64(input)<<32|uint64(position(r))))
	}
	for _, h := range c.Ordered(c.Project.Schema) { // records can trade places within a line
		head.Places = scramble(head.Places + uint64(h))
	}
	if _, hasHeader := c.Hasher(); hasHeader {
		return head // an export's header has no checksum, so such a project is always built whole
	}
	for _, sum := range sums {
		head.Buckets = binary.BigEndian.AppendUint64(head.Buckets, sum)
	}
	if s := c.Project.Schema; s != nil {
		text, _ := s.MarshalJSON() // the build reports a failure
		head.Schema = xxh3.Hash(text)
	}
	for _, m := range c.history.migrations {
		head.Migrations += xxh3.HashString(fmt.Sprint(m.Version, " ", m.Name, " ", m.Checksum()))
	}
	for _, name := range c.history.leftOff {
		head.Migrations += xxh3.HashString(name)
	}
	return head
}

// scramble keeps a sum from staying the same when two of its terms trade parts.
func scramble(x uint64) uint64 {
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	return x ^ x>>32
}

// describes reports whether a stored head is that of a checkout with the same summary.
func (h originHead) describes(summary originHead) bool {
	summary.Digest, summary.Rest = h.Digest, h.Rest
	return h.Buckets != nil && reflect.DeepEqual(h, summary)
}

// changedSince marks the buckets in which the checkout may differ from the build
// that left an origin, which may be nil.
func (c *Checkout) changedSince(last *Origin) *buckets {
	changed, now := newBuckets(c.hasher, len(c.Records)), c.summary()
	// A record is stored with its parent's current name, so it says what its source does only under the same migrations.
	if changed.whole = last == nil || now.Buckets == nil || len(last.head.Buckets) != len(now.Buckets) || last.head.Migrations != now.Migrations; !changed.whole {
		for i := range changed.marked {
			changed.marked[i] = !bytes.Equal(last.head.Buckets[8*i:][:8], now.Buckets[8*i:][:8])
		}
	}
	return changed
}
