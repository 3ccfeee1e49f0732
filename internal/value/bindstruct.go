package value

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/itemreg/itemreg/internal/diag/suggest"
)

// A structPlan says where each key of a map goes in one struct type.
type structPlan struct {
	binder   *Binder
	goType   reflect.Type
	fields   []*structField
	required []*structField
	header   []*structField // those that can take a header value
	routes   map[string]*route
	start    route // its next is the likely first key
	decoded  bool

	tag   *structField // of a union: the one of fields that names the case
	cases []*structField
}

type structField struct {
	goName, key string
	goType      reflect.Type
	through     []embedded // the pointers on the way to the field
	offset      uintptr    // from the last of those, or else from the struct
	index       int
	depth       int // of embedding
	optional    bool
	required    bool
	isTag       bool
	isCase      bool // its key is the name of a union's case
	decode      decoder
	quick       quickKind
	fromHeader  func(Header, unsafe.Pointer)
	seen        bool
}

// A route remembers what became of a key. Items of one table have the same
// keys in the same order, so the key that followed last time is nearly always
// the next one, and one comparison replaces a map lookup.
type route struct {
	key      string
	prefix   prefix
	field    *structField // nil: skip the value
	exact    bool
	next     *route
	shortcut shortcut
}

// maxRoutes bounds the memory that data with ever new keys can take.
const maxRoutes = 4096

func hasExportedField(t reflect.Type) bool {
	return slices.ContainsFunc(reflect.VisibleFields(t), reflect.StructField.IsExported)
}

// Loose returns the form in which a key and a Go field name are compared.
func Loose(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

func (b *Binder) planStruct(t reflect.Type, top bool) (*structPlan, error) {
	if plan, ok := b.plans[t]; ok {
		return plan, nil
	}
	plan := &structPlan{binder: b, goType: t, routes: map[string]*route{}}
	if !top {
		b.plans[t] = plan
	}
	all, err := collectFields([]reflect.Type{t}, nil, 0)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(all, func(a, b *structField) int { return a.depth - b.depth })
	for _, f := range all {
		if i := slices.IndexFunc(plan.fields, func(g *structField) bool { return g.key == f.key }); i >= 0 && !f.isCase {
			if plan.fields[i].depth < f.depth {
				continue // shadowed, as in Go
			}
			return nil, fmt.Errorf("%s.%s and %s both bind to %q: tag one of them", t, plan.fields[i].goName, f.goName, f.key)
		}
		if err := plan.add(f, top); err != nil {
			return nil, fmt.Errorf("%s.%s: %w", t, f.goName, err)
		}
	}
	return plan, plan.findTag()
}

func (s *structPlan) add(f *structField, top bool) (err error) {
	if f.isCase {
		return s.addCase(f)
	}
	name, explicit := strings.CutPrefix(f.key, "$")
	explicit = explicit && !f.isTag
	if top {
		f.fromHeader = headerFiller(Loose(name), f.goType)
	}
	if explicit && f.fromHeader == nil {
		return fmt.Errorf("the tag %q does not fit: the outermost struct can have $name, $kind, $parent, $label (string), "+
			"$hash (StringHash), $tags ([]string) and $labels (map[string]string)", f.key)
	}
	if !explicit {
		if f.decode, err = s.binder.compile(f.goType); err != nil {
			return fmt.Errorf("%w: tag the field `itemreg:\"-\"`", err)
		}
	}
	f.index, f.quick = len(s.fields), quickKindOf(f.goType)
	s.fields = append(s.fields, f)
	if f.fromHeader != nil {
		s.header = append(s.header, f)
	} else if f.required {
		s.required = append(s.required, f)
	}
	return nil
}

// follow finds the route of key, which came after the key of from.
func (s *structPlan) follow(from *route, key string) *route {
	r := s.routes[key]
	if r == nil {
		r = &route{key: strings.Clone(key), prefix: prefixOf(key)}
		loose := Loose(key)
		for _, f := range s.fields {
			if f.decode != nil && (f.key == key || r.field == nil && !f.isTag && Loose(f.key) == loose) {
				r.field, r.exact = f, f.key == key
			}
		}
		if len(s.routes) >= maxRoutes {
			return r
		}
		s.routes[r.key] = r
	}
	from.next = r
	return r
}

// How a struct field was filled.
const (
	unfilled = iota
	filledLoosely
	filledExactly
)

func (s *structPlan) decode(t Token, p unsafe.Pointer) *Error {
	if t.Type != Map {
		return misfit(t, s.goType)
	}
	b := s.binder
	b.find(&s.decoded, true)
	var small [32]uint8
	filled := small[:]
	if len(s.fields) > len(small) {
		filled = make([]uint8, len(s.fields))
	}
	r := &s.start
	for left := t.N; left > 0; left-- {
		if r, left = b.reader.quickFields(r, left, p, filled); left == 0 {
			break
		}
		if next := r.next; next != nil && next.prefix.len > 0 && next.prefix.starts(b.reader.data, b.reader.at) {
			r, b.reader.at = next, b.reader.at+next.prefix.len
		} else if token := b.reader.Next(); token.Type != String {
			return misfit(token, s.goType)
		} else if next != nil && next.key == token.S {
			r = next
		} else {
			r = s.follow(r, token.S)
		}
		f, key := r.field, r.key
		if f == nil || filled[f.index] == filledExactly {
			b.reader.Skip()
			continue
		}
		at := f.in(p)
		if filled[f.index] == filledLoosely {
			if !r.exact {
				return errorf("another field also binds to %s.%s: tag it with the exact name", s.goType, f.goName).underKey(key)
			}
			reflect.NewAt(f.goType, at).Elem().SetZero()
		}
		b.find(&f.seen, true)
		filled[f.index] = filledLoosely
		if r.exact {
			filled[f.index] = filledExactly
		}
		if r.prefix.len > 0 && len(f.through) == 0 {
			r.shortcut = shortcut{f.quick, filled[f.index], f.index, f.offset}
		}
		if f.required {
			if ahead := b.reader; ahead.Next().Type == Null {
				return errorf("it is null, and %s.%s is tagged required", s.goType, f.goName).underKey(key)
			}
		}
		if err := b.next(f.decode, at); err != nil {
			return err.underKey(key)
		}
	}
	for _, f := range s.required {
		if filled[f.index] == unfilled {
			return errorf("it is missing, and %s.%s is tagged required", s.goType, f.goName).underKey(f.key)
		}
	}
	for _, f := range s.header {
		if filled[f.index] == unfilled {
			f.fromHeader(b.header, f.in(p))
		}
	}
	return nil
}

func (b *Binder) find(flag *bool, now bool) {
	if now && !*flag {
		*flag = true
		b.found++
	}
}

// Found counts the structs and struct fields that decoding has met so far. The
// result of CheckUsed changes only when this does.
func (b *Binder) Found() int { return b.found }

// Absorb adds what another binder of the same type has seen, for CheckUsed.
func (b *Binder) Absorb(other *Binder) {
	absorb := func(s, from *structPlan) {
		b.find(&s.decoded, from.decoded)
		for i, f := range from.fields {
			b.find(&s.fields[i].seen, f.seen)
		}
		for key := range from.routes {
			s.follow(new(route), key)
		}
	}
	if b.top != nil {
		absorb(b.top, other.top)
	}
	for t, plan := range b.plans {
		absorb(plan, other.plans[t])
	}
}

// CheckUsed returns an error for the first struct field that nothing decoded
// so far has filled, unless it is optional or declared says that a schema has
// its path.
func (b *Binder) CheckUsed(declared func(path []string) bool) error {
	return b.checkUsed(b.top, nil, declared, map[*structPlan]bool{})
}

func (b *Binder) checkUsed(s *structPlan, path []string, declared func([]string) bool, done map[*structPlan]bool) error {
	if s == nil || done[s] {
		return nil
	}
	done[s] = true
	for _, f := range s.fields {
		inner := append(slices.Clip(path), f.key)
		if !f.seen && !f.optional && f.fromHeader == nil && !declared(inner) {
			return fmt.Errorf("no item has a field for %s.%s: correct its name, or tag it `itemreg:\",optional\"`%s",
				s.goType, f.goName, suggest.Hint(suggest.NearestSeq(f.key, maps.Keys(s.routes))))
		}
		// Without data, only a schema that covers the field can tell what is misspelt in it.
		t := innermost(f.goType)
		takesText := reflect.PointerTo(t).Implements(unmarshalerType)
		if plan := b.plans[t]; plan != nil && (plan.decoded || !f.seen && !takesText && declared(inner)) {
			if err := b.checkUsed(plan, inner, declared, done); err != nil {
				return err
			}
		}
	}
	for _, f := range s.cases {
		if plan := b.plans[innermost(f.goType)]; plan != nil && (plan.decoded || declared(path)) {
			if err := b.checkUsed(plan, path, declared, done); err != nil {
				return err
			}
		}
	}
	return nil
}

// innermost returns the type under any pointers, lists and maps.
func innermost(t reflect.Type) reflect.Type {
	for range MaxDepth { // a type may contain only itself
		if k := t.Kind(); k != reflect.Pointer && k != reflect.Slice && k != reflect.Array && k != reflect.Map {
			break
		}
		t = t.Elem()
	}
	return t
}
