// Package charset turns bytes into text and back, for sources, saves and lists of
// names. A byte order mark decides the encoding, or else the one that was
// declared. Nothing is guessed, and golang.org/x/text does all the converting.
package charset

import (
	"bufio"
	"bytes"
	"errors"
	"hash/crc32"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// Mark is the byte order mark as text. It is decoded and encoded like any other character.
const Mark = "\uFEFF"

// A Charset is an encoding with its name for messages.
type Charset struct {
	Name string
	encoding.Encoding
}

// UTF8 leaves bytes as they are, valid or not, for the caller to judge.
var UTF8 = Charset{"UTF-8", encoding.Nop}

// marks stands in for unicode.BOMOverride, which lacks UTF-32 and does not tell
// which encoding it chose, as writing back must know.
var marks = []struct {
	bytes string
	Charset
}{
	{Mark, UTF8},
	{"\xFF\xFE\x00\x00", Charset{"UTF-32", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)}},
	{"\x00\x00\xFE\xFF", Charset{"UTF-32", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)}},
	{"\xFF\xFE", Charset{"UTF-16", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)}},
	{"\xFE\xFF", Charset{"UTF-16", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)}},
}

// Of returns the charset that the mark at the start of data names, or else the declared one.
func Of(data []byte, declared Charset) Charset {
	for _, m := range marks {
		if bytes.HasPrefix(data, []byte(m.bytes)) {
			return m.Charset
		}
	}
	return declared
}

// OfStream is like [Of] for a stream that is UTF-8 unless it is marked. It waits
// for more than one byte only if the first could begin another charset's mark.
func OfStream(r *bufio.Reader) (Charset, error) {
	head, err := r.Peek(1)
	if err == nil && (head[0] == 0 || head[0] >= 0xFE) {
		head, err = r.Peek(4)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return Of(head, UTF8), err
}

// IsUTF8 reports whether text is stored as it is.
func (c Charset) IsUTF8() bool { return c.Encoding == encoding.Nop }

// Reader returns the text of r. Bytes that do not fit the charset become U+FFFD.
func (c Charset) Reader(r io.Reader) io.Reader {
	if c.IsUTF8() {
		return r
	}
	return c.NewDecoder().Reader(r)
}

// Writer returns a writer of text to w. A character may be split between two writes.
func (c Charset) Writer(w io.Writer) io.Writer {
	if c.IsUTF8() {
		return w
	}
	return c.NewEncoder().Writer(w)
}

// Lossless is like [Charset.Reader], and also returns a function to call at the
// end, which reports whether writing the text would give the same bytes again.
func (c Charset) Lossless(r io.Reader) (text io.Reader, same func() bool) {
	if c.IsUTF8() {
		return r, func() bool { return true }
	}
	read, written := crc32.NewIEEE(), crc32.NewIEEE()
	return io.TeeReader(c.Reader(io.TeeReader(r, read)), c.Writer(written)), func() bool { return read.Sum32() == written.Sum32() }
}
