package saves

import (
	"math"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/release/gate"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/strhash"
)

// A Stray is an old name, hash or id at a place that no [Path] covers. It also counts the others
// at the same path. Only the user can tell whether it is an item or free text.
type Stray struct {
	Value string `json:"value"`
	Count int64  `json:"count"`
	First Place  `json:"first"`
	// Add is the flag to give if it is an item, and Ignore the one if it is not.
	Add    string `json:"add"`
	Ignore string `json:"ignore"`
	// Lost means that in a save of today's version it no longer leads to its item.
	Lost bool `json:"lost"`
}

// lastMoves returns, for each name that has moved, the version of the last
// migration that moved it, or 0 if it is an old name by other means.
func lastMoves(s *itemreg.Snapshot) map[itemreg.StringHash]int {
	last := map[itemreg.StringHash]int{}
	for it := range s.All() {
		for _, old := range it.Redirects() {
			last[gate.HashOf(s, old)] = 0
		}
	}
	for _, m := range s.Migrations() {
		for _, move := range m.Moves {
			last[gate.HashOf(s, move.From)] = m.Version
		}
	}
	return last
}

const (
	// shortestHash is the fewest digits that are taken for a hash where no path leads.
	// Most numbers in a save have fewer, and one 32-bit hash in 40,000.
	shortestHash = 6
	// longestText is more than a name and its prefix take.
	longestText = 4096
)

// lastMove is the quick test that most of a save's values fail. It returns the
// version of the last migration that moved a name or a hash.
func (w *rewriter) lastMove(n node, e era) (version int, moved bool) {
	if n.end-n.start > longestText {
		return 0, false
	}
	said := w.d.content(w.d, n)
	if i := slices.IndexFunc(w.Prefixes, func(p string) bool { return strings.HasPrefix(said, p) }); i >= 0 {
		said = said[len(w.Prefixes[i]):]
	}
	h, isHash := strhash.Parse(said)
	digits, isNumber := digitsOf(said)
	// A bare number is more likely a count than a name.
	if bare := n.kind == number || isNumber && w.d.isRow(); !isHash && (!bare || !w.save.entered) {
		if version, moved = w.moves[w.snapshot.Hasher().Sum(said)]; moved {
			return version, true
		}
	}
	if isNumber && len(digits) >= shortestHash {
		bits, negative, _ := parseInteger(digits)
		if h, isHash = itemreg.StringHash(bits), true; negative && int64(bits) >= math.MinInt32 {
			h = itemreg.StringHash(uint32(bits))
		}
	}
	switch {
	case !isHash:
		return 0, false
	case e.old && w.oldNames != nil:
		_, moved = w.oldNames[h]
		return math.MaxInt, moved
	}
	version, moved = w.moves[h]
	return version, moved
}

// digitsOf returns a whole number without its .0, and reports whether the text is one.
func digitsOf(s string) (string, bool) {
	if s == "" || s[0] != '-' && s[0]-'0' > 9 {
		return "", false
	}
	whole, _ := cutZeros(s)
	return whole, !strings.ContainsFunc(strings.TrimPrefix(whole, "-"), func(c rune) bool { return c < '0' || c > '9' })
}

// A suspicion is what a value that no path leads to would be, if it were an item.
type suspicion struct {
	id    bool // it is an old id, not a name or a hash
	moved bool // by the migrations that the save is going through
	lost  bool // as in [Stray]
}

// suspect reports whether a path to a value would change it.
func (w *rewriter) suspect(n node, e era) (s suspicion, old bool) {
	if w.reached.has(n.start) || n.start == w.versionAt {
		return s, false
	}
	version, moved := w.lastMove(n, e)
	// An id looks like any count, so it is suspected only where the paths are of no use at all.
	if s.id = !moved && e.old && !w.save.entered && w.hasIDPath; !moved && !s.id {
		return s, false
	}
	v := w.d.scalar(n)
	if fate := w.judge(v, question{s.id, e}); fate.becomes.text == "" && fate.problem == "" {
		return s, false
	}
	r := w.read(v, s.id, e)
	s.moved = s.id || version > e.version
	s.lost = s.moved && r.today != r.item
	return s, true
}

// findStrays searches a save that the paths have been through, and reports
// whether the new version would change the meaning of something that they missed.
func (w *rewriter) findStrays(save node, e era) (lost bool) {
	var last suspicion
	isOld := func(n node) (old bool) {
		if w.save.entered && n.kind == number && n.end-n.start < w.d.shortestHashBytes() {
			return false
		}
		last, old = w.suspect(n, e)
		return old
	}
	if !w.d.anyScalar(w.d, save, isOld) {
		return false
	}
	w.d.search(save, isOld, func(n node, isKey bool) bool {
		if !w.ignores(n) && (!isKey || !w.isStep(n.label)) {
			lost = lost || last.lost
			w.stray(n, isKey, last)
		}
		return true
	})
	return lost
}

// shortestHashBytes is the least room that a number of shortestHash digits takes.
func (d *document) shortestHashBytes() int {
	if d.line == 0 {
		return 5 // in msgpack
	}
	return shortestHash
}

// ignores reports whether the user has said that a value, or one around it, holds no items.
func (w *rewriter) ignores(n node) bool {
	labels := w.d.labels(n)
	return slices.ContainsFunc(w.ignored, func(p pattern) bool {
		state := p.start()
		for i := 0; i < len(labels) && !p.matches(state); i++ {
			state = p.next(state, labels[i])
		}
		return p.matches(state)
	})
}

// isStep reports whether the paths spell a key out, which makes it part of the saves' layout.
func (w *rewriter) isStep(l label) bool {
	names := func(p pattern) bool {
		return slices.ContainsFunc(p, func(s segment) bool { return !s.any && !s.deep && s.is(l) })
	}
	return names(w.version) || slices.ContainsFunc(w.patterns, names)
}

// stray puts a value in the report: as a problem once for each path and file, or else as a warning.
func (w *rewriter) stray(n node, isKey bool, s suspicion) {
	if !w.checking {
		return
	}
	path, r := w.pathTo(w.d, n, isKey), w.report
	path.IDs = s.id
	describe := func() Stray {
		ignore := path.Text
		if ignore == "." && isKey {
			ignore = value.JoinKey("", n.label.key)
		}
		return Stray{w.describe(n), 1, w.d.place(w.name, n), path.flag(), "--ignore " + shellWord(ignore), s.lost}
	}
	path.Text = strings.Clone(path.Text) // a report must not keep the file in memory
	switch i, known := r.strays[path]; {
	case w.Strict && s.moved && w.save.stamps:
		if !w.refused[path] && len(w.refused) < hintPaths {
			w.refused[path], r.strayed = true, true
			found := describe()
			w.problem(n, "%s is an old name or number where no path leads: if it is an item, add %s, and if not, %s", found.Value, found.Add, found.Ignore)
		}
	case known && s.lost && !r.Strays[i].Lost:
		count := r.Strays[i].Count
		r.Strays[i] = describe()
		r.Strays[i].Count += count
	case known:
		r.Strays[i].Count++
	case len(r.Strays) < maxListed:
		r.strays[path], r.Strays = len(r.Strays), append(r.Strays, describe())
	default:
		r.Unlisted++
	}
}

// elsewhere returns the first of the flags that would lead to the strays.
func (r *Report) elsewhere() []string {
	flags := []string{}
	for _, s := range r.Strays {
		flags = append(flags, s.Add)
	}
	slices.Sort(flags)
	return flags[:min(len(flags), hintPaths)]
}

// offsets is a set of offsets in a document, a bit for each.
type offsets []uint64

// emptied returns the set with no members, and room for a document of a size.
func (o offsets) emptied(size int) offsets {
	if size/64 >= cap(o) {
		return make(offsets, size/64+1)
	}
	o = o[:size/64+1]
	clear(o)
	return o
}

func (o offsets) add(at int)      { o[at/64] |= 1 << (at % 64) }
func (o offsets) has(at int) bool { return o[at/64]>>(at%64)&1 != 0 }
