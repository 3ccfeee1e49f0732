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

// ahead returns the next 16 bytes, or nil near the end.
func (r *Reader) ahead() *[16]byte {
	if len(r.data)-r.at < 16 {
		return nil
	}
	return (*[16]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(r.data)), r.at))
}

// skipPrefix passes over the key if that comes next.
func (r *Reader) skipPrefix(p *prefix) bool {
	b := r.ahead()
	if b == nil || p.len == 0 ||
		(binary.LittleEndian.Uint64(b[:])&p.masks[0]^p.words[0])|(binary.LittleEndian.Uint64(b[8:])&p.masks[1]^p.words[1]) != 0 {
		return false
	}
	r.at += p.len
	return true
}

// A quickKind is a Go type that [Reader.quickly] can fill.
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

// quickly stores the next value at p, or reports false and reads nothing.
func (r *Reader) quickly(q quickKind, p unsafe.Pointer) bool {
	b := r.ahead()
	if b == nil {
		return false
	}
	switch c := b[0]; q.kind {
	case reflect.Uint:
		// The length of a number is hard to predict, so a table replaces branches.
		form := smallNumbers[c]
		n := uint32(binary.BigEndian.Uint64(b[:]) << (form.skip & 63) >> (form.drop & 63))
		if form.len == 0 || n > q.most {
			return false
		}
		switch q.size {
		case 4:
			*(*uint32)(p) = n
		case 8:
			*(*uint64)(p) = uint64(n)
		case 2:
			*(*uint16)(p) = uint16(n)
		default:
			*(*uint8)(p) = uint8(n)
		}
		r.at += int(form.len)
	case reflect.String:
		end := r.at + 1 + int(c&msgpcode.FixedStrMask)
		if !msgpcode.IsFixedString(c) || end > len(r.data) {
			return false
		}
		*(*string)(p), r.at = r.data[r.at+1:end], end
	case reflect.Bool:
		if c|1 != msgpcode.True {
			return false
		}
		*(*bool)(p) = c == msgpcode.True
		r.at++
	case reflect.Float64:
		if c != msgpcode.Double {
			return false
		}
		*(*uint64)(p) = binary.BigEndian.Uint64(b[1:])
		r.at += 9
	default:
		return false
	}
	return true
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
