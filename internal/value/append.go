package value

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// The Append functions give the bytes that [Encode] gives, for callers that put
// an encoding together from parts. They check nothing.

// AppendUint appends an integer in its shortest form.
func AppendUint(b []byte, n uint64) []byte {
	switch {
	case n <= math.MaxInt8:
		return append(b, byte(n))
	case n > math.MaxUint32:
		return binary.BigEndian.AppendUint64(append(b, msgpcode.Uint64), n)
	}
	return appendSized(b, msgpcode.Uint8, n)
}

// AppendInt appends an integer in its shortest form.
func AppendInt(b []byte, n int64) []byte {
	switch {
	case n >= 0:
		return AppendUint(b, uint64(n))
	case n >= -32:
		return append(b, byte(n))
	case n >= math.MinInt8:
		return append(b, msgpcode.Int8, byte(n))
	case n >= math.MinInt16:
		return binary.BigEndian.AppendUint16(append(b, msgpcode.Int16), uint16(n))
	case n >= math.MinInt32:
		return binary.BigEndian.AppendUint32(append(b, msgpcode.Int32), uint32(n))
	}
	return binary.BigEndian.AppendUint64(append(b, msgpcode.Int64), uint64(n))
}

// AppendFloat appends a float.
func AppendFloat(b []byte, f float64) []byte {
	return binary.BigEndian.AppendUint64(append(b, msgpcode.Double), math.Float64bits(f))
}

// AppendText appends a string.
func AppendText(b []byte, s string) []byte {
	if len(s) <= int(msgpcode.FixedStrMask) {
		return append(append(b, msgpcode.FixedStrLow|byte(len(s))), s...)
	}
	return append(appendSized(b, msgpcode.Str8, uint64(len(s))), s...)
}

// AppendBytes appends data as a binary value.
func AppendBytes[S string | []byte](b []byte, data S) []byte {
	return append(appendSized(b, msgpcode.Bin8, uint64(len(data))), data...)
}

// AppendRef appends a stored reference.
func AppendRef(b []byte, ref Ref) []byte {
	switch size := 8 + len(ref.Name); size {
	case 8:
		b = append(b, msgpcode.FixExt8)
	case 16:
		b = append(b, msgpcode.FixExt16)
	default:
		b = appendSized(b, msgpcode.Ext8, uint64(size))
	}
	return append(binary.BigEndian.AppendUint64(append(b, refExtension), uint64(ref.Hash)), ref.Name...)
}

// AppendListHead appends the start of a list of n elements.
func AppendListHead(b []byte, n int) []byte {
	return appendHead(b, msgpcode.FixedArrayLow, msgpcode.Array16, n)
}

// AppendMapHead appends the start of a map of n keys and values.
func AppendMapHead(b []byte, n int) []byte {
	return appendHead(b, msgpcode.FixedMapLow, msgpcode.Map16, n)
}

func appendHead(b []byte, fixed, code16 byte, n int) []byte {
	switch {
	case n < 16:
		return append(b, fixed|byte(n))
	case n <= math.MaxUint16:
		return binary.BigEndian.AppendUint16(append(b, code16), uint16(n))
	}
	return binary.BigEndian.AppendUint32(append(b, code16+1), uint32(n))
}

// appendSized appends n after the first of three codes in a row, for 8, 16 and 32 bits, that holds it.
func appendSized(b []byte, code8 byte, n uint64) []byte {
	switch {
	case n <= math.MaxUint8:
		return append(b, code8, byte(n))
	case n <= math.MaxUint16:
		return binary.BigEndian.AppendUint16(append(b, code8+1), uint16(n))
	}
	return binary.BigEndian.AppendUint32(append(b, code8+2), uint32(n))
}

// appendReplacingRefs appends the encoded value data, with what put appends in place of each reference.
func appendReplacingRefs(b []byte, data string, put func([]byte, Ref) []byte) []byte {
	copied := 0
	for r := NewReader(data); r.at < len(data); {
		start := r.at
		if t := r.Next(); t.Type == Reference {
			b, copied = put(append(b, data[copied:start]...), t.Ref()), r.at
		}
	}
	return append(b, data[copied:]...)
}

// StripRefs returns the encoded value data without the names in its references.
func StripRefs(data string) string {
	return string(appendReplacingRefs(nil, data, func(b []byte, ref Ref) []byte { return AppendRef(b, Ref{Hash: ref.Hash}) }))
}

// AppendRefsAsNames appends the encoded value data with each reference as the text of its name.
func AppendRefsAsNames(b []byte, data string) []byte {
	return appendReplacingRefs(b, data, func(b []byte, ref Ref) []byte { return AppendText(b, ref.Name) })
}

// WithEntries returns an encoded map with more encoded values, whose keys it lacks.
func WithEntries(data string, more map[string]string) string {
	if len(more) == 0 {
		return data
	}
	r, keys := NewReader(data), slices.Sorted(maps.Keys(more))
	n := int(r.Next().N)
	b := AppendMapHead(make([]byte, 0, len(data)+32*len(more)), n+len(more))
	for _, key := range keys {
		for peek := r; n > 0 && peek.Next().S < key; peek, n = r, n-1 {
			b = append(append(b, r.Raw()...), r.Raw()...)
		}
		b = append(AppendText(b, key), more[key]...)
	}
	return string(append(b, r.Rest()...))
}
