package saves

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/release/gate"
	"github.com/itemreg/itemreg/strhash"
)

// A translator finds today's item for a name, a hash or an id.
type translator struct {
	snapshot    *itemreg.Snapshot
	resolver    *gate.Resolver
	today       int
	placeholder *itemreg.Item

	idField          string
	oldNames         map[itemreg.StringHash]string // only if the algorithm has changed
	oldIDs, todayIDs map[int64]*itemreg.Item
}

func newTranslator(s *itemreg.Snapshot, opts Options) (t *translator, err error) {
	t = &translator{snapshot: s, resolver: gate.NewResolver(s), today: s.DataVersion(), idField: opts.IDField}
	if t.placeholder, _ = s.Lookup(opts.Placeholder); t.placeholder == nil && opts.Placeholder != "" {
		return nil, fmt.Errorf("the placeholder %q is not an item", opts.Placeholder)
	}
	old, needIDs := opts.Old, slices.ContainsFunc(opts.Paths, func(p Path) bool { return p.IDs })
	if old == nil && needIDs {
		return nil, errors.New("numeric ids mean something only in the release that wrote them: name it with --old")
	}
	if old == nil {
		return t, nil
	}
	if old.DataVersion() > t.today {
		return nil, fmt.Errorf("the old registry has the data version %d, which is above today's %d", old.DataVersion(), t.today)
	}
	if old.Hasher().String() != s.Hasher().String() {
		t.oldNames = map[itemreg.StringHash]string{}
		for _, e := range old.Names() {
			t.oldNames[e.Hash] = e.Name
		}
		if len(t.oldNames) < old.Len() {
			return nil, errors.New("hashes of another algorithm are converted by name, and the old registry is a stripped copy: put its .names file beside it")
		}
	}
	if needIDs || len(opts.Paths) == 0 {
		if t.oldIDs, err = t.byID(old, "the old registry"); err == nil {
			t.todayIDs, err = t.byID(s, "today's registry")
		}
		if err == nil && (needIDs || opts.IDField != "") && (len(t.oldIDs) == 0 || len(t.todayIDs) == 0) {
			err = errors.New("both registries need numeric ids: declare them in the schema, or name their field with --id-field")
		}
	}
	return t, err
}

func (t *translator) id(it *itemreg.Item) (int64, bool) {
	if t.idField != "" {
		return it.Int(t.idField)
	}
	return it.ID()
}

func (t *translator) byID(s *itemreg.Snapshot, what string) (map[int64]*itemreg.Item, error) {
	items := map[int64]*itemreg.Item{}
	for it := range s.All() {
		if id, ok := t.id(it); ok {
			if other := items[id]; other != nil {
				return nil, fmt.Errorf("in %s, %q and %q both have the id %d", what, other.Name(), it.Name(), id)
			}
			items[id] = it
		}
	}
	return items, nil
}

// An era says how to read the values of saves that have one data version.
type era struct {
	version int
	old     bool // its ids and hashes are those of the old release
}

func (t *translator) byHash(h itemreg.StringHash, e era) (*itemreg.Item, error) {
	if !e.old || t.oldNames == nil {
		return t.resolver.Get(h, e.version)
	}
	if name, ok := t.oldNames[h]; ok {
		return t.resolver.Lookup(name, e.version)
	}
	return nil, itemreg.ErrNotFound
}

// A reading is one way to understand a value of a save.
type reading struct {
	item  *itemreg.Item // that it stood for, unless err is set
	err   error
	today *itemreg.Item // that it would be taken for if it stayed
	write func(*itemreg.Item) (scalar, error)
}

var (
	errEmpty    = errors.New("an empty slot")
	errNoPrefix = errors.New("no prefix")
	errSigned   = errors.New("is negative: if hashes are stored as signed integers, give --signed")
	errUnsigned = errors.New("is too large for a signed hash: leave out --signed")
)

// parseInteger returns the two's complement of a negative number.
func parseInteger(s string) (n uint64, negative, ok bool) {
	if strings.HasPrefix(s, "-") {
		i, err := strconv.ParseInt(s, 10, 64)
		return uint64(i), i < 0, err == nil
	}
	n, err := strconv.ParseUint(s, 10, 64)
	return n, false, err == nil
}

// cutZeros splits 3.0, as Godot, Lua and some exporters write 3, into 3 and .0.
func cutZeros(s string) (whole, zeros string) {
	if whole, ok := strings.CutSuffix(strings.TrimRight(s, "0"), "."); ok && !strings.HasSuffix(s, ".") {
		return whole, s[len(whole):]
	}
	return s, ""
}

func wholeNumber(s string) (int64, bool) {
	whole, _ := cutZeros(s)
	n, err := strconv.ParseInt(whole, 10, 64)
	return n, err == nil
}

// respell writes n as the whole number like is written.
func respell(like scalar, n int64) scalar {
	_, zeros := cutZeros(like.text)
	return scalar{like.kind, strconv.FormatInt(n, 10) + zeros}
}

// isInteger reports whether a number can be written as s, which 007 cannot.
func isInteger(s string) bool {
	n, negative, ok := parseInteger(s)
	return ok && (negative && strconv.FormatInt(int64(n), 10) == s || strconv.FormatUint(n, 10) == s)
}

// then makes a reading pass the new values that it writes through f.
func (r reading) then(f func(scalar) (scalar, error)) reading {
	write := r.write
	r.write = func(it *itemreg.Item) (scalar, error) {
		v, err := write(it)
		if err != nil || v.text == "" {
			return v, err
		}
		return f(v)
	}
	return r
}

// A question holds all that decides what becomes of a value, besides the value itself.
type question struct {
	ids bool
	era era
}

// A verdict says what becomes of a value. An empty slot gets the zero verdict.
type verdict struct {
	item    *itemreg.Item // today's, if there is one
	becomes scalar        // if the value must change
	left    string        // why it is reported as no item
	problem string
}

const retired = "retired"

func (j *job) judge(v scalar, q question) verdict {
	r, reason := j.read(v, q.ids, q.era), "unknown"
	if errors.Is(r.err, gate.ErrRetired) {
		reason = retired
	}
	switch {
	case errors.Is(r.err, errEmpty):
		return verdict{}
	case errors.Is(r.err, errNoPrefix):
		return verdict{left: "without the prefix"}
	case errors.Is(r.err, errSigned), errors.Is(r.err, errUnsigned):
		return verdict{problem: r.err.Error()}
	case r.err != nil && r.today == nil:
		return verdict{left: reason}
	case r.today != nil && r.today != r.item && j.VersionPath == "" && j.From == nil && j.Old == nil:
		return verdict{problem: "has meant more than one item: say which data version the saves have, with --version-at or --from"}
	case r.err != nil && j.placeholder == nil:
		return verdict{problem: fmt.Sprintf("is %s, and if left would now mean %q: name an item to take its place with --placeholder", reason, r.today.Name())}
	}
	fate := verdict{item: r.item}
	if r.err != nil {
		fate = verdict{item: j.placeholder, left: Replaced}
	}
	var err error
	if fate.becomes, err = r.write(fate.item); err != nil {
		return verdict{problem: err.Error()}
	}
	return fate
}

func (j *job) read(v scalar, ids bool, e era) reading {
	i, prefix := slices.IndexFunc(j.Prefixes, func(p string) bool { return strings.HasPrefix(v.text, p) }), ""
	if i >= 0 {
		prefix, v.text = j.Prefixes[i], v.text[len(j.Prefixes[i]):]
	}
	var r reading
	switch {
	case v.text == "":
		return reading{err: errEmpty}
	case ids:
		r = j.readID(v, e)
	default:
		r = j.readBare(v, i >= 0 || len(j.Prefixes) == 0, e)
	}
	if prefix == "" {
		return r
	}
	return r.then(func(to scalar) (scalar, error) { return scalar{text, prefix + to.text}, nil })
}

// maxExact is the greatest whole number up to which a float64 holds them all.
const maxExact = 1 << 53

// readBare reads a name or a hash that has no prefix before it.
func (j *job) readBare(v scalar, mayBeName bool, e era) reading {
	if h, ok := strhash.Parse(v.text); ok {
		return j.readHash(h, e, func(h itemreg.StringHash) scalar { return scalar{text, hexLike(v.text, h)} })
	}
	byName := reading{err: errNoPrefix}
	if mayBeName {
		byName = j.readName(v, e)
	}
	if byName.err == nil || errors.Is(byName.err, gate.ErrRetired) {
		return byName
	}
	whole, zeros := cutZeros(v.text)
	n, negative, ok := parseInteger(whole)
	if !ok {
		return byName
	}
	if zeros != "" {
		return j.readBare(scalar{v.kind, whole}, mayBeName, e).then(func(to scalar) (scalar, error) {
			if !isInteger(to.text) {
				return to, nil
			}
			if n, ok := wholeNumber(to.text); !ok || n > maxExact || n < -maxExact {
				return scalar{}, fmt.Errorf("is a float, which cannot hold the new hash %s: store hashes as text first", to.text)
			}
			return scalar{to.kind, to.text + zeros}, nil
		})
	}
	from := j.snapshot
	if e.old {
		from = j.Old
	}
	switch bits := from.Hasher().Bits(); {
	case n == 0 || v.text == "-1":
		return reading{err: errEmpty}
	case negative && !j.Signed:
		return reading{err: errSigned}
	case !negative && j.Signed && n>>(j.snapshot.Hasher().Bits()-1) == 1:
		return reading{err: errUnsigned}
	case negative && bits == 32 && int64(n) == int64(int32(n)):
		n = uint64(uint32(n))
	}
	return j.readHash(itemreg.StringHash(n), e, func(h itemreg.StringHash) scalar { return scalar{v.kind, decimal(h, j.snapshot, j.Signed)} })
}

func decimal(h itemreg.StringHash, of *itemreg.Snapshot, signed bool) string {
	switch {
	case !signed:
		return strconv.FormatUint(uint64(h), 10)
	case of.Hasher().Bits() == 32:
		return strconv.FormatInt(int64(int32(h)), 10)
	}
	return strconv.FormatInt(int64(h), 10)
}

// hexLike writes h with the letter case and at least the width of like.
func hexLike(like string, h itemreg.StringHash) string {
	width := len(like) - 2
	if width == 8 && h>>32 != 0 {
		width = 16
	}
	if strings.ContainsAny(like[2:], "ABCDEF") {
		return fmt.Sprintf("%s%0*X", like[:2], width, uint64(h))
	}
	return fmt.Sprintf("%s%0*x", like[:2], width, uint64(h))
}

func (j *job) readHash(h itemreg.StringHash, e era, spell func(itemreg.StringHash) scalar) reading {
	if h == 0 {
		return reading{err: errEmpty}
	}
	r := reading{write: func(it *itemreg.Item) (scalar, error) {
		if it.Hash() == h {
			return scalar{}, nil
		}
		return spell(it.Hash()), nil
	}}
	r.item, r.err = j.byHash(h, e)
	r.today, _ = j.snapshot.Get(h)
	return r
}

func (j *job) readName(v scalar, e era) reading {
	name := v.text
	r := reading{write: func(it *itemreg.Item) (scalar, error) {
		// Most names stay, and reading the item's would be one more cache miss.
		if gate.HashOf(j.snapshot, name) == it.Hash() {
			return scalar{}, nil
		}
		switch to := it.Name(); {
		case gate.IsHash(to):
			return scalar{}, errors.New("has a new name, which this stripped copy lacks: put its .names file beside it")
		case v.kind == number && isInteger(to):
			return scalar{number, to}, nil
		default:
			return scalar{text, to}, nil
		}
	}}
	r.item, r.err = j.resolver.Lookup(name, e.version)
	r.today, _ = j.snapshot.Lookup(name)
	return r
}

func (j *job) readID(v scalar, e era) reading {
	id, ok := wholeNumber(v.text)
	if !ok {
		return reading{err: itemreg.ErrNotFound}
	}
	r := reading{err: itemreg.ErrNotFound, today: j.todayIDs[id], write: func(it *itemreg.Item) (scalar, error) {
		if now, ok := j.id(it); !ok {
			return scalar{}, fmt.Errorf("is %q, which has no id today", it.Name())
		} else if now != id {
			return respell(v, now), nil
		}
		return scalar{}, nil
	}}
	switch was := j.oldIDs[id]; {
	case !e.old && r.today != nil:
		r.item, r.err = r.today, nil
	case e.old && was != nil:
		r.item, r.err = j.resolver.Lookup(was.Name(), e.version)
	case id == 0 || id == -1:
		r.err = errEmpty
	}
	return r
}
