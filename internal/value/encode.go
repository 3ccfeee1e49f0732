package value

import (
	"bytes"
	"cmp"
	"encoding"
	"encoding/json"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"unicode/utf8"

	"github.com/vmihailenco/msgpack/v5"
)

// refExtension is the msgpack extension type of a [Ref]: the hash, big-endian,
// then the name. It is written by hand because the library's registry of
// extensions belongs to the whole process.
const refExtension = 1

// An encoder writes to memory, so the library's errors cannot occur.
type encoder struct {
	buf  bytes.Buffer
	out  *msgpack.Encoder
	keys []string // a stack of the keys of the open maps
}

var encoders = sync.Pool{New: func() any {
	e := new(encoder)
	e.out = msgpack.NewEncoder(&e.buf)
	return e
}}

// Encode returns the one msgpack encoding of v that the project uses: shortest integers, 64-bit floats and
// sorted keys. Besides the types that the package comment lists, it takes Go's other numbers, slices,
// string-keyed maps, pointers and text marshalers. Its errors are of type *[Error].
func Encode(v any) (string, error) {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	e.buf.Reset()
	e.keys = e.keys[:0]
	if err := e.value(v, 0); err != nil {
		return "", err
	}
	return e.buf.String(), nil
}

// AppendEntry appends a key of an item's fields and its value to b, which holds the
// fields before it. It checks the value as [Encode] does.
func AppendEntry(b []byte, key string, v any) ([]byte, error) {
	b = AppendText(b, key)
	switch v := v.(type) {
	case int64:
		return AppendInt(b, v), nil
	case float64:
		if v-v == 0 { // it is finite
			return AppendFloat(b, v), nil
		}
	case string:
		if len(b)+len(v) <= MaxSize && utf8.ValidString(v) {
			return AppendText(b, v), nil
		}
	}
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	e.buf.Reset()
	e.keys = e.keys[:0]
	err := e.value(v, 1)
	if err == nil && len(b)+e.buf.Len() > MaxSize {
		err = TooLarge()
	}
	if err != nil {
		return b, err.underKey(key)
	}
	return append(b, e.buf.Bytes()...), nil
}

// Normalize returns a copy of v that has only the types which the package comment lists.
func Normalize(v any) (any, error) {
	data, err := Encode(v)
	if err != nil {
		return nil, err
	}
	return Decode(data, nil)
}

func tooDeep() *Error {
	return errorf("lists and maps nest deeper than the limit of %d", MaxDepth)
}

// TooLarge is the error for an item above [MaxSize].
func TooLarge() *Error { return errorf("the item is larger than the limit of %d MiB", MaxSize>>20) }

func (e *encoder) value(v any, depth int) *Error {
	if e.buf.Len() > MaxSize {
		return TooLarge()
	}
	switch v := v.(type) {
	case nil:
		_ = e.out.EncodeNil()
	case bool:
		_ = e.out.EncodeBool(v)
	case int:
		_ = e.out.EncodeInt(int64(v))
	case int64:
		_ = e.out.EncodeInt(v)
	case uint64:
		_ = e.out.EncodeUint(v)
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return errorf("%v is not a finite number", v)
		}
		_ = e.out.EncodeFloat64(v)
	case string:
		return e.text(v)
	case Ref:
		e.buf.Write(AppendRef(e.buf.AvailableBuffer(), v))
	case []any:
		return e.list(len(v), func(i int) any { return v[i] }, depth)
	case []string:
		return e.list(len(v), func(i int) any { return v[i] }, depth)
	case map[string]any:
		return encodeMap(e, v, depth)
	case RefMap:
		return e.refMap(v, depth)
	case map[string]string:
		return encodeMap(e, v, depth)
	case json.Number:
		n, err := ParseNumber(string(v))
		if err != nil {
			return errorf("%v", err)
		}
		return e.value(n, depth)
	default:
		return e.reflected(reflect.ValueOf(v), depth)
	}
	return nil
}

func (e *encoder) text(s string) *Error {
	if e.buf.Len()+len(s) > MaxSize {
		return TooLarge()
	}
	if !utf8.ValidString(s) {
		return errorf("the text %q is not UTF-8", clip(s, 40))
	}
	_ = e.out.EncodeString(s)
	return nil
}

func (e *encoder) list(n int, at func(int) any, depth int) *Error {
	if depth >= MaxDepth {
		return tooDeep()
	}
	_ = e.out.EncodeArrayLen(n)
	for i := range n {
		if err := e.value(at(i), depth+1); err != nil {
			return err.under(Step{Index: i})
		}
	}
	return nil
}

func encodeMap[V any](e *encoder, m map[string]V, depth int) *Error {
	if depth >= MaxDepth {
		return tooDeep()
	}
	_ = e.out.EncodeMapLen(len(m))
	start := len(e.keys)
	for k := range m {
		e.keys = append(e.keys, k)
	}
	keys := e.keys[start:]
	slices.Sort(keys)
	for _, k := range keys {
		if err := e.text(k); err != nil {
			return err
		}
		if err := e.value(m[k], depth+1); err != nil {
			return err.underKey(k)
		}
	}
	e.keys = e.keys[:start]
	return nil
}

func (e *encoder) refMap(m RefMap, depth int) *Error {
	_ = e.out.EncodeMapLen(len(m))
	for _, k := range slices.SortedFunc(maps.Keys(m), func(a, b Ref) int { return cmp.Compare(a.Hash, b.Hash) }) {
		if err := cmp.Or(e.value(k, depth), e.value(m[k], depth+1)); err != nil {
			return err.underKey(k.Name)
		}
	}
	return nil
}

func (e *encoder) reflected(v reflect.Value, depth int) *Error {
	if v.Kind() == reflect.Pointer && v.IsNil() {
		return e.value(nil, depth)
	}
	if m, ok := v.Interface().(encoding.TextMarshaler); ok {
		text, err := m.MarshalText()
		if err != nil {
			return errorf("%v", err)
		}
		return e.text(string(text))
	}
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		return e.value(v.Bool(), depth)
	case v.CanInt():
		return e.value(v.Int(), depth)
	case v.CanUint():
		return e.value(v.Uint(), depth)
	case kind == reflect.Float32:
		// float32(0.1) means 0.1, not 0.10000000149.
		f, _ := strconv.ParseFloat(strconv.FormatFloat(v.Float(), 'g', -1, 32), 64)
		return e.value(f, depth)
	case v.CanFloat():
		return e.value(v.Float(), depth)
	case kind == reflect.String:
		return e.text(v.String())
	case kind == reflect.Pointer && v.Elem().Kind() != reflect.Pointer && v.Elem().Kind() != reflect.Interface:
		return e.value(v.Elem().Interface(), depth)
	case kind == reflect.Array, kind == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8:
		return e.list(v.Len(), func(i int) any { return v.Index(i).Interface() }, depth)
	case kind == reflect.Map && v.Type().Key().Kind() == reflect.String:
		m := make(map[string]any, v.Len())
		for k, elem := range v.Seq2() {
			m[k.String()] = elem.Interface()
		}
		return encodeMap(e, m, depth)
	}
	return errorf("a %s cannot be stored: use nil, a bool, a number, a string, a slice or a map with string keys", v.Type())
}
