package value

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"unsafe"

	"github.com/itemreg/itemreg/strhash"
)

// A Binder decodes encoded fields into values of one Go type. It is compiled
// once from the type and then writes through pointers and offsets, so that an
// item of scalars and strings costs no allocation: strings share the record's
// bytes. A Binder is not safe for concurrent use.
type Binder struct {
	// Hasher turns text into a hash for fields of type [strhash.Hash].
	Hasher strhash.Hasher

	root   decoder
	top    *structPlan // nil unless the type is a struct or points to one
	plans  map[reflect.Type]*structPlan
	open   map[reflect.Type]*decoder // for types that contain themselves
	reader Reader
	header Header
	depth  int

	userCode bool
	found    int
}

// A decoder fills the zero value at p from t and what follows it in the
// binder's reader. It never sees a null token.
type decoder func(t Token, p unsafe.Pointer) *Error

var (
	hashType        = reflect.TypeFor[strhash.Hash]()
	unmarshalerType = reflect.TypeFor[encoding.TextUnmarshaler]()
)

// NewBinder compiles a binder, or says which part of t no value can fill.
func NewBinder(t reflect.Type) (*Binder, error) {
	b := &Binder{plans: map[reflect.Type]*structPlan{}, open: map[reflect.Type]*decoder{}}
	var err error
	b.root, err = b.compileRoot(t)
	return b, err
}

func (b *Binder) compileRoot(t reflect.Type) (_ decoder, err error) {
	switch {
	case t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.Struct:
		elem, err := b.compileRoot(t.Elem())
		return pointerDecoder(t, elem), err
	case t.Kind() != reflect.Struct:
		return b.compile(t)
	case t.NumField() > 0 && !hasExportedField(t):
		return nil, fmt.Errorf("%s has no exported field: start the names of its fields with a capital", t)
	}
	// The outermost struct has a plan of its own: only it takes header values.
	if b.top, err = b.planStruct(t, true); err != nil {
		return nil, err
	}
	return b.top.decoder(), nil
}

// CallsUserCode reports whether decoding calls methods of the bound types, which
// may not expect to run on several goroutines.
func (b *Binder) CallsUserCode() bool { return b.userCode }

// Decode fills the zero value at p, which must be of the binder's type.
func (b *Binder) Decode(fields string, h Header, p unsafe.Pointer) error {
	b.reader, b.header, b.depth = NewReader(fields), h, 0
	err := b.next(b.root, p)
	b.reader, b.header = Reader{}, nil
	if err != nil {
		return err
	}
	return nil
}

// next decodes the next value. Null leaves the zero value.
func (b *Binder) next(d decoder, p unsafe.Pointer) *Error {
	t := b.reader.Next()
	if t.Type == Null {
		return nil
	}
	if b.depth++; b.depth > MaxDepth+1 {
		return tooDeep()
	}
	err := d(t, p)
	b.depth--
	return err
}

func misfit(t Token, goType reflect.Type) *Error {
	what := "a list"
	switch t.Type {
	case List:
	case Map:
		what = "a map"
	case Reference:
		return errorf("a reference binds only to itemreg.StringHash, not %s, because release copies hold no names", goType)
	default:
		v, err := t.scalar(nil)
		if err != nil {
			return err
		}
		what = Describe(v)
	}
	return errorf("%s does not fit the Go type %s: change the value or the type", what, goType)
}

// textMisfit returns nil if err is, and else says why the text was not taken.
func textMisfit(t Token, goType reflect.Type, err error) *Error {
	if err == nil {
		return nil
	}
	return errorf("%s does not fit the Go type %s: %v", Describe(t.S), goType, err)
}

func (b *Binder) compile(t reflect.Type) (decoder, error) {
	if d, ok := b.open[t]; ok {
		return func(tok Token, p unsafe.Pointer) *Error { return (*d)(tok, p) }, nil
	}
	d := new(decoder)
	b.open[t] = d
	defer delete(b.open, t)
	var err error
	if t == hashType {
		*d = b.decodeHash
	} else if t == timeType {
		*d = decodeTime
	} else if *d, err = b.compileKind(t); reflect.PointerTo(t).Implements(unmarshalerType) {
		*d, err, b.userCode = textDecoder(t, *d), nil, true
	}
	return *d, err
}

func (b *Binder) compileKind(t reflect.Type) (decoder, error) {
	switch d := scalarDecoder(t); {
	case t == durationType:
		return durationDecoder(d), nil
	case integerDecoders[t.Kind()] != nil && reflect.PointerTo(t).Implements(flagSetType):
		return b.flagsDecoder(t, d), nil
	case d != nil:
		return d, nil
	}
	switch t.Kind() {
	case reflect.Struct:
		if t.NumField() > 0 && !hasExportedField(t) {
			break
		}
		plan, err := b.planStruct(t, false)
		if err != nil {
			delete(b.plans, t) // the type may still bind as text
			return nil, err
		}
		return plan.decoder(), nil
	case reflect.Interface:
		if t.NumMethod() == 0 {
			return b.decodeAny, nil
		}
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		elem, err := b.compile(t.Elem())
		if err != nil {
			return nil, err
		}
		switch t.Kind() {
		case reflect.Pointer:
			return pointerDecoder(t, elem), nil
		case reflect.Map:
			return b.mapDecoder(t, elem)
		}
		return b.listDecoder(t, elem), nil
	}
	return nil, fmt.Errorf("no item value fits the Go type %s", t)
}

func scalarDecoder(t reflect.Type) decoder {
	switch t.Kind() {
	case reflect.Bool:
		return func(tok Token, p unsafe.Pointer) *Error {
			if tok.Type != Bool {
				return misfit(tok, t)
			}
			*(*bool)(p) = tok.N == 1
			return nil
		}
	case reflect.String:
		return func(tok Token, p unsafe.Pointer) *Error {
			if tok.Type != String {
				return misfit(tok, t)
			}
			*(*string)(p) = tok.S
			return nil
		}
	case reflect.Float32:
		return func(tok Token, p unsafe.Pointer) *Error {
			f, ok := tok.Float64()
			narrow := float64(float32(f))
			// A fraction is rounded. An integer must survive, and so must the magnitude.
			if !ok || math.IsInf(narrow, 0) || narrow != f && (tok.Type != Float || narrow == 0) {
				return misfit(tok, t)
			}
			*(*float32)(p) = float32(f)
			return nil
		}
	case reflect.Float64:
		return func(tok Token, p unsafe.Pointer) *Error {
			f, ok := tok.Float64()
			if !ok {
				return misfit(tok, t)
			}
			*(*float64)(p) = f
			return nil
		}
	}
	if integer, ok := integerDecoders[t.Kind()]; ok {
		return integer(t)
	}
	return nil
}

var integerDecoders = map[reflect.Kind]func(reflect.Type) decoder{
	reflect.Int: integerDecoder[int], reflect.Int8: integerDecoder[int8], reflect.Int16: integerDecoder[int16],
	reflect.Int32: integerDecoder[int32], reflect.Int64: integerDecoder[int64],
	reflect.Uint: integerDecoder[uint], reflect.Uint8: integerDecoder[uint8], reflect.Uint16: integerDecoder[uint16],
	reflect.Uint32: integerDecoder[uint32], reflect.Uint64: integerDecoder[uint64],
}

func integerDecoder[N int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64](t reflect.Type) decoder {
	return func(tok Token, p unsafe.Pointer) *Error {
		bits, negative, ok := tok.N, int64(tok.N) < 0, true
		if tok.Type == Uint {
			negative = false
		} else if tok.Type != Int {
			var i int64
			i, ok = tok.Int64()
			bits, negative = uint64(i), i < 0
		}
		n := N(bits)
		if !ok || uint64(n) != bits || (n < 0) != negative {
			return misfit(tok, t)
		}
		*(*N)(p) = n
		return nil
	}
}

func (b *Binder) decodeHash(t Token, p unsafe.Pointer) *Error {
	h, ok := t.Hash(b.Hasher)
	if !ok {
		return misfit(t, hashType)
	}
	*(*strhash.Hash)(p) = h
	return nil
}

// Hash returns the hash that a reference or a text stands for. Empty text
// stands for no item.
func (t Token) Hash(hasher strhash.Hasher) (strhash.Hash, bool) {
	if t.Type == Reference {
		return strhash.Hash(t.N), true
	}
	if t.Type != String || t.S == "" {
		return 0, t.Type == String
	}
	if h, ok := strhash.Parse(t.S); ok {
		return h, true
	}
	return hasher.Sum(t.S), true
}

func (b *Binder) decodeAny(t Token, p unsafe.Pointer) *Error {
	b.reader.refsAsHashes = true // the same in a release copy, which has no names
	v, err := b.reader.finish(t, func(key Ref) string { return key.Hash.Hex() }, b.depth-1)
	*(*any)(p) = v
	return err
}

// textDecoder gives text to the type's UnmarshalText, and other values to
// otherwise, which may be nil.
func textDecoder(t reflect.Type, otherwise decoder) decoder {
	return func(tok Token, p unsafe.Pointer) *Error {
		if tok.Type == String {
			return textMisfit(tok, t, reflect.NewAt(t, p).Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(tok.S)))
		}
		if otherwise == nil {
			return misfit(tok, t)
		}
		return otherwise(tok, p)
	}
}

func pointerDecoder(t reflect.Type, elem decoder) decoder {
	return func(tok Token, p unsafe.Pointer) *Error {
		target := reflect.New(t.Elem()).UnsafePointer()
		*(*unsafe.Pointer)(p) = target
		return elem(tok, target)
	}
}

func (b *Binder) listDecoder(t reflect.Type, elem decoder) decoder {
	size, isArray := t.Elem().Size(), t.Kind() == reflect.Array
	return func(tok Token, p unsafe.Pointer) *Error {
		if tok.Type != List {
			return misfit(tok, t)
		}
		n := int(tok.N)
		if isArray && n > t.Len() {
			return errorf("a list of %d values does not fit the Go type %s", n, t)
		}
		if !isArray {
			list := reflect.NewAt(t, p).Elem()
			if n == 0 {
				list.Set(reflect.MakeSlice(t, 0, 0))
			}
			list.Grow(n)
			list.SetLen(n)
			list.SetCap(n) // so that one reader's append cannot touch another's
			p = list.UnsafePointer()
		}
		for i := range n {
			if err := b.next(elem, unsafe.Add(p, uintptr(i)*size)); err != nil {
				return err.under(Step{Index: i})
			}
		}
		return nil
	}
}

func (b *Binder) mapDecoder(t reflect.Type, elem decoder) (decoder, error) {
	keyDecoder, err := b.compile(t.Key())
	if err != nil {
		return nil, err
	}
	_, numeric := integerDecoders[t.Key().Kind()]
	numeric = numeric && t.Key() != hashType
	return func(tok Token, p unsafe.Pointer) *Error {
		if tok.Type != Map {
			return misfit(tok, t)
		}
		m := reflect.MakeMapWithSize(t, int(tok.N))
		k, v := reflect.New(t.Key()), reflect.New(t.Elem())
		for i := range int(tok.N) {
			key := b.reader.Next()
			name := key.S
			if numeric && key.Type == String {
				if n, err := strconv.ParseInt(name, 10, 64); err == nil {
					key = Token{Type: Int, N: uint64(n)}
				} else if n, err := strconv.ParseUint(name, 10, 64); err == nil {
					key = Token{Type: Uint, N: n}
				}
			}
			k.Elem().SetZero()
			v.Elem().SetZero()
			err := keyDecoder(key, k.UnsafePointer())
			if err == nil {
				err = b.next(elem, v.UnsafePointer())
			}
			if err != nil {
				return err.underKey(name)
			}
			if m.SetMapIndex(k.Elem(), v.Elem()); m.Len() != i+1 {
				return errorf("another key means the same in the Go type %s", t.Key()).underKey(name)
			}
		}
		reflect.NewAt(t, p).Elem().Set(m)
		return nil
	}, nil
}
