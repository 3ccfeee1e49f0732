package patch

import (
	"bytes"
	"errors"
	"fmt"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// Encode returns the text now in the encoding, and with the byte order mark, in
// which data holds the text was. name is the encoding that was declared, or "".
func Encode(data []byte, was, now, name string) ([]byte, error) {
	encodings := []encoding.Encoding{unicode.UTF8}
	if declared, err := parse.Encoding(name); err == nil {
		encodings = []encoding.Encoding{declared, unicode.UTF8}
	}
	encodings = append(encodings,
		unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM))
	for _, enc := range encodings {
		mark, _ := enc.NewEncoder().Bytes([]byte("\uFEFF"))
		if !bytes.HasPrefix(data, mark) {
			mark = nil
		}
		if again, err := enc.NewEncoder().Bytes([]byte(was)); err != nil || !bytes.Equal(again, data[len(mark):]) {
			continue
		}
		if out, err := enc.NewEncoder().Bytes([]byte(now)); err == nil {
			return append(mark, out...), nil
		}
		for _, r := range now {
			if _, err := enc.NewEncoder().String(string(r)); err != nil {
				return nil, fmt.Errorf("the file is in %s, which has no %q: leave that out, or save the file as UTF-8", name, r)
			}
		}
	}
	return nil, errors.New("the file has characters that its encoding can spell in two ways, so writing it would change other lines: save it as UTF-8")
}
