package archive

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"strings"
	"unsafe"

	"github.com/itemreg/itemreg/strhash"
)

// errShort is made in advance so that take is small enough to inline.
var errShort = fmt.Errorf("%w: the data ends too soon: raise a type's version when its fields change", ErrMismatch)

// take returns the next n bytes, or fails and returns nil.
func (a *Archive) take(n int) []byte {
	rest := a.buf[a.pos:]
	if len(rest) < n {
		a.Fail(errShort)
		return nil
	}
	a.pos += n
	return rest[:n]
}

// Bool saves or loads a bool.
func (a *Archive) Bool(v *bool) {
	if !a.loading {
		var b byte
		if *v {
			b = 1
		}
		a.buf = append(a.buf, b)
	} else if b := a.take(1); b != nil {
		if b[0] > 1 {
			a.mismatch("%d is not a bool", b[0])
			return
		}
		*v = b[0] == 1
	}
}

// Uint8 saves or loads a uint8. For a named type, convert the pointer:
// a.Uint8((*uint8)(&item.Rarity)).
func (a *Archive) Uint8(v *uint8) {
	if !a.loading {
		a.buf = append(a.buf, *v)
	} else if b := a.take(1); b != nil {
		*v = b[0]
	}
}

// Uint16 saves or loads a uint16.
func (a *Archive) Uint16(v *uint16) {
	if !a.loading {
		a.put16(*v)
	} else if b := a.take(2); b != nil {
		*v = a.order16(binary.NativeEndian.Uint16(b))
	}
}

// Uint32 saves or loads a uint32.
func (a *Archive) Uint32(v *uint32) {
	if !a.loading {
		a.put32(*v)
	} else if b := a.take(4); b != nil {
		*v = a.order32(binary.NativeEndian.Uint32(b))
	}
}

// Uint64 saves or loads a uint64.
func (a *Archive) Uint64(v *uint64) {
	if !a.loading {
		a.put64(*v)
	} else if b := a.take(8); b != nil {
		*v = a.order64(binary.NativeEndian.Uint64(b))
	}
}

// Appending in place, unlike binary's Append functions, stores no pointer unless
// the buffer grows, which spares the garbage collector's write barrier.

func (a *Archive) put16(v uint16) {
	n := len(a.buf)
	a.buf = append(a.buf, 0, 0)
	binary.NativeEndian.PutUint16(a.buf[n:], a.order16(v))
}

func (a *Archive) put32(v uint32) {
	n := len(a.buf)
	a.buf = append(a.buf, 0, 0, 0, 0)
	binary.NativeEndian.PutUint32(a.buf[n:], a.order32(v))
}

func (a *Archive) put64(v uint64) {
	n := len(a.buf)
	a.buf = append(a.buf, 0, 0, 0, 0, 0, 0, 0, 0)
	binary.NativeEndian.PutUint64(a.buf[n:], a.order64(v))
}

func (a *Archive) order16(v uint16) uint16 {
	if a.swap {
		return bits.ReverseBytes16(v)
	}
	return v
}

func (a *Archive) order32(v uint32) uint32 {
	if a.swap {
		return bits.ReverseBytes32(v)
	}
	return v
}

func (a *Archive) order64(v uint64) uint64 {
	if a.swap {
		return bits.ReverseBytes64(v)
	}
	return v
}

// Int8 saves or loads an int8.
func (a *Archive) Int8(v *int8) { a.Uint8((*uint8)(unsafe.Pointer(v))) }

// Int16 saves or loads an int16.
func (a *Archive) Int16(v *int16) { a.Uint16((*uint16)(unsafe.Pointer(v))) }

// Int32 saves or loads an int32.
func (a *Archive) Int32(v *int32) { a.Uint32((*uint32)(unsafe.Pointer(v))) }

// Int64 saves or loads an int64.
func (a *Archive) Int64(v *int64) { a.Uint64((*uint64)(unsafe.Pointer(v))) }

// Float32 saves or loads a float32 bit for bit, NaNs and negative zero included.
func (a *Archive) Float32(v *float32) { a.Uint32((*uint32)(unsafe.Pointer(v))) }

// Float64 saves or loads a float64 bit for bit.
func (a *Archive) Float64(v *float64) { a.Uint64((*uint64)(unsafe.Pointer(v))) }

// Hash saves or loads a string hash, as a uint64.
func (a *Archive) Hash(v *strhash.Hash) { a.Uint64((*uint64)(v)) }

// Int saves or loads an int as 64 bits. A value too large for a 32-bit
// machine's int is an error there.
func (a *Archive) Int(v *int) {
	wide := int64(*v)
	a.Int64(&wide)
	if int64(int(wide)) != wide {
		a.mismatch("%d does not fit this machine's int: use int64", wide)
	} else if a.loading {
		*v = int(wide)
	}
}

// Uint saves or loads a uint as [Archive.Int] does an int.
func (a *Archive) Uint(v *uint) {
	wide := uint64(*v)
	a.Uint64(&wide)
	if uint64(uint(wide)) != wide {
		a.mismatch("%d does not fit this machine's uint: use uint64", wide)
	} else if a.loading {
		*v = uint(wide)
	}
}

// Loaded strings of up to shortString bytes share blocks that grow to textBlock bytes,
// which saves an allocation each. A string that is kept holds on to its block.
const (
	shortString = 256
	textBlock   = 4096
)

// String saves or loads a string, which may hold any bytes.
func (a *Archive) String(v *string) {
	if !a.loading {
		a.putVarint(uint64(len(*v)))
		a.buf = append(a.buf, *v...)
		return
	}
	n := a.varint()
	if left := len(a.buf) - a.pos; n > uint64(left) {
		a.mismatch("a string claims %d bytes, and %d are left", n, left)
	}
	if a.err != nil {
		return
	}
	b := a.take(int(n))
	if n == 0 || n > shortString {
		*v = string(b)
		return
	}
	if a.text.Cap()-a.text.Len() < len(b) {
		size := min(2*(a.text.Cap()+max(len(b), 32)), textBlock)
		a.text = strings.Builder{}
		a.text.Grow(size)
	}
	start := a.text.Len()
	a.text.Write(b)
	*v = a.text.String()[start:]
}

func (a *Archive) putVarint(n uint64) {
	for ; n >= 0x80; n >>= 7 {
		a.buf = append(a.buf, byte(n)|0x80)
	}
	a.buf = append(a.buf, byte(n))
}

// varint returns zero after an error.
func (a *Archive) varint() uint64 {
	n, size := binary.Uvarint(a.buf[a.pos:])
	switch {
	case size == 0:
		a.Fail(errShort)
	case size < 0:
		a.mismatch("a length has more than 64 bits")
	default:
		a.pos += size
	}
	return n
}
