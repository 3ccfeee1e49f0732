package parse

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/itemreg/itemreg/internal/syntax/charset"
)

// windowsNames are spellings that the WHATWG list of encodings lacks.
var windowsNames = map[string]string{
	"cp932": "shift_jis", "shiftjis": "shift_jis", "cp936": "gbk", "cp949": "euc-kr", "cp950": "big5",
	"cp874": "windows-874", "latin-1": "latin1", "utf16": "utf-16le", "utf-8-sig": "utf-8", "macroman": "macintosh",
}

// Encoding returns the encoding with a name such as "gbk", "shift_jis" or "windows-1252".
func Encoding(name string) (encoding.Encoding, error) {
	key := strings.ToLower(strings.TrimSpace(name))
	if known, ok := windowsNames[key]; ok {
		key = known
	}
	enc, err := htmlindex.Get(key)
	if err != nil || enc == encoding.Replacement {
		return nil, fmt.Errorf("unknown encoding %q: use a name such as utf-8, utf-16le, windows-1252, windows-1251, gbk, big5, shift_jis or euc-kr", name)
	}
	return enc, nil
}

// TextOptions says how a text file is encoded.
type TextOptions struct {
	// Encoding is a name that [Encoding] knows. Empty means UTF-8. A byte order mark overrules it.
	Encoding string
	// Setting is what messages call the user's way to name an encoding, such as "--encoding".
	Setting string
}

// A Text is a file's text, and how the file stores it.
type Text struct {
	// Content is UTF-8 without a byte order mark. Line ends stay as they are.
	Content string

	charset charset.Charset
	mark    string // the byte order mark, if it has one
	stored  []byte // unless it is UTF-8
}

// Decode returns the Content of [ReadText].
func Decode(file string, data []byte, opts TextOptions) (string, error) {
	t, err := ReadText(file, data, opts)
	return t.Content, err
}

// ReadText refuses bytes that are not of the encoding, U+FFFD, NUL, and files
// that only pose as data, such as one with a merge conflict in it.
// The text may share data, which must not change afterwards.
func ReadText(file string, data []byte, opts TextOptions) (Text, error) {
	if what := binaryKind(data); what != "" {
		return Text{}, Errorf(Place{File: file}, "%s", what)
	}
	declared := charset.UTF8
	if opts.Encoding != "" {
		enc, err := Encoding(opts.Encoding)
		if err != nil {
			return Text{}, Errorf(Place{File: file}, "%v", err)
		} else if enc != unicode.UTF8 {
			declared = charset.Charset{Name: opts.Encoding, Encoding: enc}
		}
	}
	t := Text{charset: charset.Of(data, declared)}
	if !t.charset.IsUTF8() {
		var err error
		t.stored = data
		if data, err = t.charset.NewDecoder().Bytes(data); err != nil {
			return Text{}, Errorf(Place{File: file}, "is not %s text: %v", t.charset.Name, err)
		}
	}
	text, marked := strings.CutPrefix(unsafe.String(unsafe.SliceData(data), len(data)), charset.Mark)
	if t.Content = text; marked {
		t.mark = charset.Mark
	}
	if !utf8.ValidString(text) || strings.Contains(text, "\uFFFD") || strings.Contains(text, "\x00") {
		return Text{}, badCharacters(file, text, t.charset.Name, opts.Setting)
	}
	if err := checkStrayLines(file, text); err != nil {
		return Text{}, err
	}
	return t, nil
}

// Encode returns other content as the same file would store it.
func (t Text) Encode(content string) ([]byte, error) {
	if t.charset.IsUTF8() {
		return append([]byte(t.mark), content...), nil
	}
	encoder := t.charset.NewEncoder()
	if again, err := encoder.Bytes([]byte(t.mark + t.Content)); err != nil || !bytes.Equal(again, t.stored) {
		return nil, errors.New("the file has characters that its encoding can spell in two ways, so writing it would change other lines: save it as UTF-8")
	}
	data, err := encoder.Bytes([]byte(t.mark + content))
	if err != nil {
		for _, r := range content {
			if _, err := encoder.String(string(r)); err != nil {
				return nil, fmt.Errorf("the file is in %s, which has no %q: leave that out, or save the file as UTF-8", t.charset.Name, r)
			}
		}
	}
	return data, err
}

// badCharacters names the first lines that hold one. A wrong encoding spoils
// most lines of a file, and one change mends them all.
func badCharacters(file, text, encoding, setting string) Problems {
	const most = 10
	advice := "save the file as UTF-8"
	if setting != "" {
		advice += ", or name its encoding with " + setting + " (such as gbk, shift_jis, windows-1252 or utf-16le)"
	}
	var ps Problems
	for line := 1; text != "" && len(ps) < most; line++ {
		var s string
		s, text = cutLine(text)
		i := strings.IndexFunc(s, func(r rune) bool { return r == 0 || r == utf8.RuneError })
		at := Place{File: file, Line: line}
		switch {
		case i < 0:
		case s[i] == 0:
			return append(ps, Errorf(at, "has a NUL character (U+0000), as UTF-16 has when it is read as UTF-8: remove it, or %s", advice))
		case !strings.HasPrefix(s[i:], "\uFFFD"):
			end := i + 1
			for end < min(len(s), i+8) && s[end] >= utf8.RuneSelf {
				end++
			}
			ps = append(ps, Errorf(at, "the bytes % X are not UTF-8: %s", s[i:end], advice))
		case strings.EqualFold(encoding, "UTF-8"):
			ps = append(ps, Errorf(at, "has U+FFFD, the mark of a character that was lost when the file was saved: type the character again"))
		default:
			ps = append(ps, Errorf(at, "has bytes that are not %s: %s", encoding, advice))
		}
	}
	return ps
}

// cutLine splits text after its first line, which ends with LF, CRLF or CR.
func cutLine(text string) (line, rest string) {
	i := strings.IndexAny(text, "\r\n")
	if i < 0 {
		return text, ""
	}
	if strings.HasPrefix(text[i:], "\r\n") {
		return text[:i], text[i+2:]
	}
	return text[:i], text[i+1:]
}

// CountLines counts the line ends in text: LF, CRLF and CR.
func CountLines(text string) int {
	n := strings.Count(text, "\n")
	if cr := strings.Count(text, "\r"); cr > 0 {
		n += cr - strings.Count(text, "\r\n")
	}
	return n
}

func checkStrayLines(file, text string) error {
	if body := strings.TrimLeft(text, " \t\r\n"); strings.HasPrefix(body, "```") {
		line := 1 + CountLines(text[:len(text)-len(body)])
		return Errorf(Place{File: file, Line: line}, "starts with a Markdown code fence: remove the ``` lines")
	}
	const start, end = "<<<<<<< ", "\n>>>>>>> "
	i := 0
	if !strings.HasPrefix(text, start) {
		if i = strings.Index(text, "\n"+start) + 1; i == 0 {
			return nil
		}
	}
	if !strings.Contains(text[i:], end) {
		return nil
	}
	return Errorf(Place{File: file, Line: 1 + CountLines(text[:i])}, "has the markers of a merge conflict: resolve it first")
}
