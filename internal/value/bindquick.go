package value

import (
	"encoding/binary"
	"math"
	"reflect"
	"unsafe"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// The commonest keys and values are read here without making a token or a call,
// which halves the time to bind a struct of scalars. Anything else, every fault
// included, is left to the general decoders.

// A prefix is an encoded key of up to 16 bytes, to be compared as two words.
type prefix struct {
	words, masks [2]uint64
	len          int // 0 if the key is longer
}

func prefixOf(key string) (p prefix) {
	var text, mask [16]byte
	if len(key) < len(text) {
		text[0] = msgpcode.FixedStrLow | byte(len(key))
		p.len = 1 + copy(text[1:], key)
	}
	for i := range p.len {
		mask[i] = 0xff
	}
	for i := range p.words {
		p.words[i], p.masks[i] = binary.LittleEndian.Uint64(text[8*i:]), binary.LittleEndian.Uint64(mask[8*i:])
	}
	return p
}

// starts reports whether data has the key at a position. Within 16 bytes of the
// end it says no.
func (p *prefix) starts(data string, at int) bool {
	if len(data)-at < 16 {
		return false
	}
	b := (*[16]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(data)), at))
	return (binary.LittleEndian.Uint64(b[:])&p.masks[0]^p.words[0])|(binary.LittleEndian.Uint64(b[8:])&p.masks[1]^p.words[1]) == 0
}

// A quickKind is a Go type that [Reader.quickFields] can fill.
type quickKind struct {
	kind reflect.Kind // Invalid for none; Uint for every integer
	size uint8        // of an integer
	most uint32       // its largest value, or that of a uint32
}

func quickKindOf(t reflect.Type) quickKind {
	if reflect.PointerTo(t).Implements(unmarshalerType) {
		return quickKind{}
	}
	if _, ok := integerDecoders[t.Kind()]; !ok {
		return quickKind{kind: t.Kind()}
	}
	bits := t.Bits()
	if reflect.Zero(t).CanInt() {
		bits--
	}
	return quickKind{reflect.Uint, uint8(t.Size()), math.MaxUint32 >> max(0, 32-bits)}
}

// A shortcut is what [Reader.quickFields] needs of a route's field. A route gets
// one when the general decoder has been along it, and so has noted the field.
type shortcut struct {
	quickKind
	mark   uint8 // how the field is filled
	index  int
	offset uintptr
}

// quickFields fills the struct at p from up to n keys and values, for as long as
// each key is the one expected after from and its value is plain. It returns the
// last route taken, and how many of the n are left.
func (r *Reader) quickFields(from *route, n uint64, p unsafe.Pointer, filled []uint8) (*route, uint64) {
	const longest = 9 // a float
	data, at := r.data, r.at
fields:
	for ; n > 0; n-- {
		next := from.next
		if next == nil || !next.prefix.starts(data, at) {
			break
		}
		q, start := &next.shortcut, at+next.prefix.len
		if q.kind == reflect.Invalid || len(data)-start < longest || filled[q.index] != unfilled {
			break
		}
		b, to := (*[longest]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(data)), start)), unsafe.Add(p, q.offset)
		switch c := b[0]; {
		case q.kind == reflect.Uint:
			// The length of a number is hard to predict, so a table replaces branches.
			form := &smallNumbers[c]
			v := uint32(binary.BigEndian.Uint64(b[:]) << (form.skip & 63) >> (form.drop & 63))
			if form.len == 0 || v > q.most {
				break fields
			}
			putInteger(to, q.size, v)
			at = start + int(form.len)
		case q.kind == reflect.String && msgpcode.IsFixedString(c) && start+int(c&msgpcode.FixedStrMask) < len(data):
			at = start + 1 + int(c&msgpcode.FixedStrMask)
			*(*string)(to) = data[start+1 : at]
		case q.kind == reflect.Bool && c|1 == msgpcode.True:
			*(*bool)(to), at = c == msgpcode.True, start+1
		case q.kind == reflect.Float64 && c == msgpcode.Double:
			*(*uint64)(to), at = binary.BigEndian.Uint64(b[1:]), start+longest
		default:
			break fields
		}
		from, filled[q.index] = next, q.mark
	}
	r.at = at
	return from, n
}

func putInteger(p unsafe.Pointer, size uint8, v uint32) {
	switch size {
	case 4:
		*(*uint32)(p) = v
	case 8:
		*(*uint64)(p) = uint64(v)
	case 2:
		*(*uint16)(p) = uint16(v)
	default:
		*(*uint8)(p) = uint8(v)
	}
}

// smallNumbers says, for the first byte of an unsigned number of up to 32 bits,
// how long it is and which bits of the eight bytes from there are not its value.
var smallNumbers = func() (forms [256]struct{ len, skip, drop uint8 }) {
	for c := range msgpcode.PosFixedNumHigh + 1 {
		forms[c].len, forms[c].drop = 1, 56
	}
	for c, size := range map[byte]uint8{msgpcode.Uint8: 1, msgpcode.Uint16: 2, msgpcode.Uint32: 4} {
		forms[c].len, forms[c].skip, forms[c].drop = 1+size, 8, 64-8*size
	}
	return forms
}()
