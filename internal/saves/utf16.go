package saves

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"unicode/utf16"
	"unicode/utf8"
)

// A utf16Order is the byte order of a file in UTF-16. Such a file is read as UTF-8,
// mark included, and each stretch is turned back as it is written.
type utf16Order interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

var errUTF16 = &syntaxError{message: "is not valid UTF-16: it has half a character"}

// A utf16Reader refuses what it could not turn back into the same bytes, where
// the decoder of x/text would put U+FFFD.
type utf16Reader struct {
	in      *bufio.Reader
	order   utf16Order
	buffer  [utf8.UTFMax]byte
	pending []byte
}

func (u *utf16Reader) Read(p []byte) (n int, err error) {
	for n < len(p) {
		if len(u.pending) == 0 {
			r, err := u.next()
			if err != nil {
				return n, err
			}
			u.pending = utf8.AppendRune(u.buffer[:0], r)
		}
		copied := copy(p[n:], u.pending)
		n, u.pending = n+copied, u.pending[copied:]
	}
	return n, nil
}

func (u *utf16Reader) next() (rune, error) {
	b, err := u.in.Peek(4)
	if err != nil && (len(b) == 0 || !errors.Is(err, io.EOF)) {
		return 0, err
	}
	if len(b) < 2 {
		return 0, errUTF16
	}
	r, size := rune(u.order.Uint16(b)), 2
	if utf16.IsSurrogate(r) {
		if len(b) < 4 {
			return 0, errUTF16
		}
		if r, size = utf16.DecodeRune(r, rune(u.order.Uint16(b[2:]))), 4; r == utf8.RuneError {
			return 0, errUTF16
		}
	}
	_, err = u.in.Discard(size)
	return r, err
}

// stored returns whole characters of the document as its file holds them.
func (d *document) stored(data string) string {
	if d.utf16 == nil {
		return data
	}
	wide := make([]byte, 0, 2*len(data))
	var units [2]uint16
	for _, r := range data {
		for _, unit := range utf16.AppendRune(units[:0], r) {
			wide = d.utf16.AppendUint16(wide, unit)
		}
	}
	return string(wide)
}
