package commit

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A quickConformer does for the usual item what [schema.Kind.Conform] does, straight
// from encoded fields to encoded fields. It takes only items with no parent whose
// values are valid and spelt as declared. It gives up on anything else, every fault
// included, so that only Conform has to know messages and rare forms.
type quickConformer struct {
	resolver *resolver
	shapes   map[*schema.Type]*shape
	out      []byte
}

// A shape is a type, prepared for checking encoded values.
type shape struct {
	*schema.Type
	least, most int64   // of an integer, or of a length
	low, high   float64 // of a float
	values      map[string]bool
	key, elem   *shape
	members     []member // in the order of encoded keys
}

type member struct {
	*schema.Field
	shape   *shape
	initial string // the encoded default, or ""
}

// quickDepth is deep enough for real items, and far from the limit that Conform reports.
const quickDepth = 16

// conform sets p.Fields and reports true, or leaves p alone.
func (q *quickConformer) conform(d *draft, p *record.Parts) bool {
	tx := q.resolver.tx
	if d.Parent != "" || d.Statements != "" || !d.isItem() || tx.Plainly || q.resolver.trace != nil {
		return false
	}
	kind := tx.schema.Kind(d.Kind)
	if kind == nil {
		return true
	}
	in := value.NewReader(d.Fields)
	if q.out = q.out[:0]; !q.value(&in, q.shapeOf(kind.Type()), 0) {
		return false
	}
	if string(q.out) != d.Fields {
		p.Fields = string(q.out)
	}
	return true
}

func (q *quickConformer) shapeOf(t *schema.Type) *shape {
	if s, known := q.shapes[t]; known || t == nil {
		return s
	}
	if q.shapes == nil {
		q.shapes = map[*schema.Type]*shape{}
	}
	s := &shape{Type: t, least: math.MinInt64, most: math.MaxInt64, low: -math.MaxFloat64, high: math.MaxFloat64}
	q.shapes[t] = s
	s.setRange()
	s.key, s.elem, s.values = q.shapeOf(t.Key), q.shapeOf(t.Elem), map[string]bool{}
	for _, v := range t.Values {
		s.values[v] = true
	}
	for _, f := range t.Fields {
		m := member{Field: f, shape: q.shapeOf(f.Type)}
		if f.Default != nil {
			m.initial, _ = value.Encode(f.Default) // if it fails, so does the check of ""
		}
		s.members = append(s.members, m)
	}
	slices.SortFunc(s.members, func(a, b member) int { return cmp.Compare(a.Name, b.Name) })
	return s
}

func (s *shape) setRange() {
	if s.Base == schema.Float && s.Bits == 32 {
		s.low, s.high = -math.MaxFloat32, math.MaxFloat32
	}
	lo, hi := s.Bounds()
	switch lo := lo.(type) {
	case int64:
		s.least = lo
	case uint64:
		s.least, s.most = 1, 0 // no int64 fits
	case float64:
		s.low = max(s.low, lo)
	}
	switch hi := hi.(type) {
	case int64:
		s.most = hi
	case float64:
		s.high = min(s.high, hi)
	}
}

func (s *shape) holds(n int64) bool { return s.least <= n && n <= s.most }

// value appends the conformed form of the next value.
func (q *quickConformer) value(in *value.Reader, s *shape, depth int) bool {
	if depth > quickDepth || len(q.out) > value.MaxSize/2 {
		return false
	}
	if s.Base == schema.Any {
		return q.verbatim(in)
	}
	start := in.Rest()
	t := in.Next()
	fits := false
	switch s.Base {
	case schema.Int, schema.Uint:
		fits = t.Type == value.Int && s.holds(int64(t.N))
	case schema.Bool:
		fits = t.Type == value.Bool
	case schema.Enum:
		fits = t.Type == value.String && s.values[t.S]
	case schema.String:
		if s.Format != "" {
			stored, err := s.Spell(t.S)
			q.out = value.AppendText(q.out, stored)
			return t.Type == value.String && err == nil
		}
		fits = t.Type == value.String && (s.Min == nil && s.Max == nil || s.holds(int64(utf8.RuneCountInString(t.S))))
	case schema.Float:
		f, ok := t.Float64()
		q.out = value.AppendFloat(q.out, f)
		return ok && s.low <= f && f <= s.high
	case schema.Ref:
		return q.reference(t, s)
	case schema.List:
		return t.Type == value.List && s.Format == "" && s.By == "" && q.list(in, s, int(t.N), depth+1)
	case schema.Map:
		return t.Type == value.Map && s.Format == "" && q.entries(in, s, int(t.N), depth+1)
	case schema.Record:
		return t.Type == value.Map && s.Tag == "" && q.record(in, s, int(t.N), depth+1)
	}
	q.out = append(q.out, start[:len(start)-len(in.Rest())]...)
	return fits
}

func (q *quickConformer) verbatim(in *value.Reader) bool {
	q.out = append(q.out, in.Raw()...)
	return len(q.out) <= value.MaxSize/2
}

func (q *quickConformer) reference(t value.Token, s *shape) bool {
	name := t.S
	if t.Type == value.Int {
		name = strconv.FormatInt(int64(t.N), 10)
	} else if t.Type != value.String {
		return false
	}
	ref, message, _ := q.resolver.target(name, t.Type == value.String, s.Kinds)
	q.out = value.AppendRef(q.out, ref)
	return message == ""
}

func (q *quickConformer) list(in *value.Reader, s *shape, n, depth int) bool {
	q.out = value.AppendListHead(q.out, n)
	for range n {
		if !q.value(in, s.elem, depth) {
			return false
		}
	}
	return s.holds(int64(n))
}

func (q *quickConformer) entries(in *value.Reader, s *shape, n, depth int) bool {
	if s.Key.Base != schema.String && s.Key.Base != schema.Enum { // references are stored in the order of their hashes
		return false
	}
	q.out = value.AppendMapHead(q.out, n)
	for range n {
		if !q.value(in, s.key, depth) || !q.value(in, s.elem, depth) {
			return false
		}
	}
	return s.holds(int64(n))
}

// record goes through the n keys and the declared fields side by side, since both are sorted.
func (q *quickConformer) record(in *value.Reader, s *shape, n, depth int) bool {
	start, count, members := len(q.out), n, s.members
	q.out = value.AppendMapHead(q.out, n)
	body := len(q.out)
	absent := func(m *member) bool {
		if m.Default == nil {
			return !m.Required || m.Formula != ""
		}
		initial := value.NewReader(m.initial)
		q.out, count = value.AppendText(q.out, m.Name), count+1
		return m.initial != "" && q.value(&initial, m.shape, depth)
	}
	for range n {
		key := in.Next().S
		for ; len(members) > 0 && members[0].Name < key; members = members[1:] {
			if !absent(&members[0]) {
				return false
			}
		}
		q.out = value.AppendText(q.out, key)
		var ok bool
		switch peek := *in; {
		case len(members) == 0 || members[0].Name != key:
			ok = s.Open && q.verbatim(in)
		case peek.Next().Type == value.Null:
			ok, members = !members[0].Required && q.verbatim(in), members[1:]
		default:
			ok, members = q.value(in, members[0].shape, depth), members[1:]
		}
		if !ok {
			return false
		}
	}
	for i := range members {
		if !absent(&members[i]) {
			return false
		}
	}
	if count > n {
		var head [5]byte
		q.out = slices.Replace(q.out, start, body, value.AppendMapHead(head[:0], count)...)
	}
	return true
}
