package value

import (
	"math"
	"unicode/utf8"

	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/itemreg/itemreg/strhash"
)

// A Type says what a [Token] is.
type Type uint8

// The types of tokens.
const (
	Invalid Type = iota // cut short, or not allowed
	Null
	Bool  // N is 0 or 1
	Int   // N holds an int64
	Uint  // N is above the range of int64
	Float // N holds the bits of a float64
	String
	Bytes
	Reference // N is the hash, S the name
	List      // N elements follow
	Map       // N keys and values follow
)

// A Token is a scalar, or the start of a list or map.
type Token struct {
	Type Type
	N    uint64
	S    string
}

// A Reader walks msgpack in place. It exists beside the library's decoder
// because it allocates nothing, and checks every length against the bytes that
// are there. After a fault it returns only [Invalid] tokens.
type Reader struct {
	data string
	at   int

	refsAsHashes bool // a reference that is not a map key becomes a strhash.Hash
}

// NewReader starts at the beginning of data.
func NewReader(data string) Reader { return Reader{data: data} }

// Rest returns what has not been read.
func (r *Reader) Rest() string { return r.data[r.at:] }

// Next reads one token.
func (r *Reader) Next() Token {
	if r.at >= len(r.data) {
		return Token{}
	}
	c := r.data[r.at]
	r.at++
	switch {
	case c <= msgpcode.PosFixedNumHigh:
		return Token{Type: Int, N: uint64(c)}
	case c <= msgpcode.FixedMapHigh:
		return r.container(Map, uint64(c&msgpcode.FixedMapMask))
	case c <= msgpcode.FixedArrayHigh:
		return r.container(List, uint64(c&msgpcode.FixedArrayMask))
	case c <= msgpcode.FixedStrHigh:
		return r.bytes(String, uint64(c&msgpcode.FixedStrMask))
	case c >= msgpcode.NegFixedNumLow:
		return Token{Type: Int, N: uint64(int8(c))}
	}
	size := int(operandSize[c-msgpcode.Nil])
	if size > len(r.data)-r.at {
		return r.fail()
	}
	n := bigEndian(r.data[r.at : r.at+size])
	r.at += size
	switch c {
	case msgpcode.Nil:
		return Token{Type: Null}
	case msgpcode.False, msgpcode.True:
		return Token{Type: Bool, N: uint64(c & 1)}
	case msgpcode.Uint8, msgpcode.Uint16, msgpcode.Uint32, msgpcode.Uint64:
		if n > math.MaxInt64 {
			return Token{Type: Uint, N: n}
		}
		return Token{Type: Int, N: n}
	case msgpcode.Int8, msgpcode.Int16, msgpcode.Int32, msgpcode.Int64:
		spare := 64 - 8*size
		return Token{Type: Int, N: uint64(int64(n<<spare) >> spare)}
	case msgpcode.Float:
		return Token{Type: Float, N: math.Float64bits(float64(math.Float32frombits(uint32(n))))}
	case msgpcode.Double:
		return Token{Type: Float, N: n}
	case msgpcode.Str8, msgpcode.Str16, msgpcode.Str32:
		return r.bytes(String, n)
	case msgpcode.Bin8, msgpcode.Bin16, msgpcode.Bin32:
		return r.bytes(Bytes, n)
	case msgpcode.Array16, msgpcode.Array32:
		return r.container(List, n)
	case msgpcode.Map16, msgpcode.Map32:
		return r.container(Map, n)
	case msgpcode.FixExt8, msgpcode.FixExt16:
		return r.reference(1 << (c - msgpcode.FixExt1))
	case msgpcode.Ext8, msgpcode.Ext16, msgpcode.Ext32:
		return r.reference(n)
	}
	return r.fail()
}

// operandSize holds, for the codes from 0xc0, how many bytes of number or
// length follow the code.
var operandSize = [32]uint8{
	0, 0, 0, 0, 1, 2, 4, 1, 2, 4, 4, 8, 1, 2, 4, 8,
	1, 2, 4, 8, 0, 0, 0, 0, 0, 1, 2, 4, 2, 4, 2, 4,
}

func bigEndian(s string) (n uint64) {
	for i := range len(s) {
		n = n<<8 | uint64(s[i])
	}
	return n
}

func (r *Reader) fail() Token {
	r.at = len(r.data)
	return Token{}
}

func (r *Reader) container(t Type, n uint64) Token {
	if n > uint64(len(r.data)-r.at) {
		return r.fail()
	}
	return Token{Type: t, N: n}
}

func (r *Reader) bytes(t Type, n uint64) Token {
	if n > uint64(len(r.data)-r.at) {
		return r.fail()
	}
	r.at += int(n)
	return Token{Type: t, S: r.data[r.at-int(n) : r.at]}
}

func (r *Reader) reference(n uint64) Token {
	s := r.bytes(Bytes, 1+n).S
	if len(s) < 9 || s[0] != refExtension {
		return r.fail()
	}
	return Token{Type: Reference, N: bigEndian(s[1:9]), S: s[9:]}
}

// Skip passes over one value and reports whether it was whole.
func (r *Reader) Skip() bool {
	for left := uint64(1); left > 0; left-- {
		switch t := r.Next(); t.Type {
		case Invalid:
			return false
		case List:
			left += t.N
		case Map:
			left += 2 * t.N
		}
	}
	return true
}

// Raw passes over one value and returns its encoding.
func (r *Reader) Raw() string {
	start := r.at
	r.Skip()
	return r.data[start:r.at]
}

// Seek moves to the value at the text form of a path. hasher serves to match
// map keys that are references.
func (r *Reader) Seek(path string, hasher strhash.Hasher) bool {
	for first := true; first || path != ""; first = false {
		step, rest, ok := CutStep(path, first)
		if !ok || !r.enter(step, hasher) {
			return false
		}
		path = rest
	}
	return true
}

// SeekKey moves to the value of a key, in the map that comes next.
func (r *Reader) SeekKey(key string) bool {
	return r.enter(Step{Key: key, Index: -1}, strhash.Hasher{})
}

func (r *Reader) enter(s Step, hasher strhash.Hasher) bool {
	t := r.Next()
	if t.Type == Map && s.Index < 0 {
		for range t.N {
			if key := r.Next(); key.Type == Reference {
				if h, _ := (Token{Type: String, S: s.Key}).Hash(hasher); uint64(h) == key.N {
					return true
				}
			} else if key.S == s.Key {
				return true
			}
			r.Skip()
		}
	} else if t.Type == List {
		i, ok := s.Position()
		if ok = ok && uint64(i) < t.N; ok {
			for range i {
				r.Skip()
			}
		}
		return ok
	}
	return false
}

// A RefFunc gives the text that stands for a stored reference.
type RefFunc func(Ref) string

// Decode reads the one value in data. It refuses what is not a value: binary
// data, timestamps, extensions, and references too if ref is nil.
func Decode(data string, ref RefFunc) (any, error) {
	r := NewReader(data)
	v, err := r.value(ref, 0)
	if err != nil {
		return nil, err
	}
	if r.Rest() != "" {
		return nil, errorf("more bytes follow the value")
	}
	return v, nil
}

// Value reads the next value, like [Decode].
func (r *Reader) Value(ref RefFunc) (any, bool) {
	v, err := r.value(ref, 0)
	return v, err == nil
}

func (r *Reader) value(ref RefFunc, depth int) (any, *Error) {
	return r.finish(r.Next(), ref, depth)
}

// finish reads the rest of the value that starts with t.
func (r *Reader) finish(t Token, ref RefFunc, depth int) (any, *Error) {
	if t.Type == Reference && r.refsAsHashes {
		return strhash.Hash(t.N), nil
	}
	if t.Type != List && t.Type != Map {
		return t.scalar(ref)
	}
	if depth >= MaxDepth {
		return nil, tooDeep()
	}
	// Nested counts may each claim all the bytes that remain, so a count is
	// only a hint for how much to allocate.
	hint := min(t.N, 1024)
	if t.Type == List {
		list := make([]any, 0, hint)
		for i := range int(t.N) {
			v, err := r.value(ref, depth+1)
			if err != nil {
				return nil, err.under(Step{Index: i})
			}
			list = append(list, v)
		}
		return list, nil
	}
	m := make(map[string]any, hint)
	for i := range int(t.N) {
		key := r.Next()
		if key.Type == Reference && ref != nil {
			key = Token{Type: String, S: ref(Ref{Hash: strhash.Hash(key.N), Name: key.S})}
		}
		if key.Type != String || !utf8.ValidString(key.S) {
			return nil, errorf("a map key is not text")
		}
		v, err := r.value(ref, depth+1)
		if err != nil {
			return nil, err.underKey(key.S)
		}
		if m[key.S] = v; len(m) != i+1 {
			return nil, errorf("the key %q appears twice", clip(key.S, 40))
		}
	}
	return m, nil
}

func (t Token) scalar(ref RefFunc) (any, *Error) {
	switch t.Type {
	case Null:
		return nil, nil
	case Bool:
		return t.N == 1, nil
	case Int:
		return int64(t.N), nil
	case Uint:
		return t.N, nil
	case Float:
		if f := math.Float64frombits(t.N); !math.IsNaN(f) && !math.IsInf(f, 0) {
			return f, nil
		}
		return nil, errorf("the number is not finite")
	case String:
		if utf8.ValidString(t.S) {
			return t.S, nil
		}
		return nil, errorf("the text is not UTF-8")
	case Bytes:
		return nil, errorf("binary data is not a field value: store it as text")
	case Reference:
		if ref != nil {
			return ref(Ref{Hash: strhash.Hash(t.N), Name: t.S}), nil
		}
	}
	return nil, errorf("the msgpack data is cut short, or holds a timestamp or another extension")
}

// Ref returns a [Reference] token as such.
func (t Token) Ref() Ref { return Ref{Hash: strhash.Hash(t.N), Name: t.S} }

// Int64 returns the token as an integer, if it is a whole number in range.
func (t Token) Int64() (int64, bool) {
	if t.Type == Float {
		f := math.Float64frombits(t.N)
		if f == math.Trunc(f) && f >= -(1<<63) && f < 1<<63 {
			return int64(f), true
		}
	}
	if t.Type != Int {
		return 0, false
	}
	return int64(t.N), true
}

// Float64 returns the token as a float, if it is a float or an integer that a
// float holds exactly.
func (t Token) Float64() (float64, bool) {
	switch t.Type {
	case Float:
		return math.Float64frombits(t.N), true
	case Int:
		if f := float64(int64(t.N)); f < 1<<63 && int64(f) == int64(t.N) {
			return f, true
		}
	case Uint:
		if f := float64(t.N); f < 1<<64 && uint64(f) == t.N {
			return f, true
		}
	}
	return 0, false
}

// Refs calls found for each reference in the encoded value data.
func Refs(data string, found func(path string, ref Ref)) {
	r := NewReader(data)
	r.refs(nil, found)
}

func (r *Reader) refs(path Path, found func(string, Ref)) {
	t := r.Next()
	if t.Type == Reference {
		found(path.String(), Ref{Hash: strhash.Hash(t.N), Name: t.S})
	}
	if t.Type != List && t.Type != Map || len(path) > MaxDepth {
		return
	}
	for i := 0; i < int(t.N) && r.Rest() != ""; i++ {
		step := Step{Index: i}
		if t.Type == Map {
			key := r.Next()
			step = Step{Key: key.S, Index: -1}
			if ref := (Ref{Hash: strhash.Hash(key.N), Name: key.S}); key.Type == Reference {
				step.Key = ref.String()
				found(append(path, step).String(), ref)
			}
		}
		r.refs(append(path, step), found)
	}
}
