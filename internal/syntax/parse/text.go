package parse

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// ReadFile reads a whole file, up to [MaxSize].
func ReadFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fileProblem(path, err)
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, fileProblem(path, err)
	case info.IsDir():
		return nil, Errorf(Place{File: path}, "is a folder: name the files in it")
	case info.Size() > MaxSize:
		return nil, tooLarge(path)
	}
	return readAll(path, f, int(info.Size()))
}

// ReadAll reads a stream, up to [MaxSize].
func ReadAll(name string, r io.Reader) ([]byte, error) { return readAll(name, r, 0) }

func readAll(name string, r io.Reader, size int) ([]byte, error) {
	buf := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := buf.ReadFrom(io.LimitReader(r, MaxSize+1)); err != nil {
		return nil, fileProblem(name, err)
	}
	if buf.Len() > MaxSize {
		return nil, tooLarge(name)
	}
	return buf.Bytes(), nil
}

func tooLarge(file string) Problem {
	return Errorf(Place{File: file}, "is over the limit of 1 GiB for a source file: split it")
}

func fileProblem(path string, err error) Problem {
	if errors.Is(err, fs.ErrNotExist) {
		return Errorf(Place{File: path}, "no such file")
	}
	if pe, ok := errors.AsType[*fs.PathError](err); ok {
		err = pe.Err
	}
	return Errorf(Place{File: path}, "cannot be read: %v", err)
}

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

// Decode returns a file's text as UTF-8 without a byte order mark. Line ends
// stay as they are. It refuses bytes that are not of the encoding, U+FFFD, NUL,
// and files that only pose as data, such as one with a merge conflict in it.
func Decode(file string, data []byte, opts TextOptions) (string, error) {
	if what := binaryKind(data); what != "" {
		return "", Errorf(Place{File: file}, "%s", what)
	}
	enc, name, data := markedEncoding(data)
	if name == "" && opts.Encoding != "" {
		var err error
		if enc, err = Encoding(opts.Encoding); err != nil {
			return "", Errorf(Place{File: file}, "%v", err)
		}
		name = opts.Encoding
	}
	if name == "" {
		enc, name = unmarkedEncoding(data)
	}
	if enc != unicode.UTF8 {
		var err error
		if data, err = enc.NewDecoder().Bytes(data); err != nil {
			return "", Errorf(Place{File: file}, "is not %s text: %v", name, err)
		}
	}
	text := string(data)
	if !utf8.ValidString(text) || strings.Contains(text, "\uFFFD") || strings.Contains(text, "\x00") {
		return "", badCharacters(file, text, name, opts.Setting)
	}
	if err := checkStrayLines(file, text); err != nil {
		return "", err
	}
	return text, nil
}

const (
	zipMagic = "PK\x03\x04"
	oleMagic = "\xD0\xCF\x11\xE0"
)

// IsZip reports whether data starts as a workbook does.
func IsZip(data []byte) bool { return bytes.HasPrefix(data, []byte(zipMagic)) }

func binaryKind(data []byte) string {
	switch {
	case IsZip(data):
		return "is a workbook or another zip file, not text"
	case bytes.HasPrefix(data, []byte(oleMagic)):
		return "is an old .xls workbook, or has a password: save it as .xlsx without one"
	case bytes.HasPrefix(data, []byte("\x1f\x8b")):
		return "is compressed with gzip: unpack it first"
	case bytes.HasPrefix(data, []byte("IRPK")) && bytes.IndexByte(data, 0) >= 0, len(data) > 20 && string(data[16:20]) == "\xED\xDA\x0C\xED":
		return "is a registry or a pack, not a table: write its items to a file with 'itemreg export'"
	case bytes.HasPrefix(data, []byte("version https://git-lfs")):
		return "is a Git LFS pointer, not the file itself: run git lfs pull"
	}
	return ""
}

func markedEncoding(data []byte) (enc encoding.Encoding, name string, rest []byte) {
	for _, m := range []struct {
		mark, name string
		enc        encoding.Encoding
	}{
		{"\xEF\xBB\xBF", "UTF-8", unicode.UTF8},
		{"\xFF\xFE\x00\x00", "UTF-32", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
		{"\x00\x00\xFE\xFF", "UTF-32", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
		{"\xFF\xFE", "UTF-16", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
		{"\xFE\xFF", "UTF-16", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
	} {
		if rest, ok := bytes.CutPrefix(data, []byte(m.mark)); ok {
			return m.enc, m.name, rest
		}
	}
	return nil, "", data
}

// unmarkedEncoding knows UTF-16 by the zero half of its ASCII characters.
func unmarkedEncoding(data []byte) (encoding.Encoding, string) {
	head := data[:min(len(data), 512)]
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch enough := max(len(head)/8, 1); {
	case zeros[1] > enough && zeros[0] < zeros[1]/4+1:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "UTF-16"
	case zeros[0] > enough && zeros[1] < zeros[0]/4+1:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "UTF-16"
	}
	return unicode.UTF8, "UTF-8"
}

// badCharacters names the first lines that hold one. A wrong encoding spoils
// most lines of a file, and one change mends them all.
func badCharacters(file, text, encoding, setting string) Problems {
	const most = 10
	advice := "save the file as UTF-8"
	if setting != "" {
		advice += ", or name its encoding with " + setting + " (such as gbk, shift_jis or windows-1252)"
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
			ps = append(ps, Errorf(at, "has a NUL character (U+0000): remove it, or %s", advice))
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

// countLines counts the line ends in text.
func countLines(text string) int {
	n := strings.Count(text, "\n")
	if cr := strings.Count(text, "\r"); cr > 0 {
		n += cr - strings.Count(text, "\r\n")
	}
	return n
}

func checkStrayLines(file, text string) error {
	if body := strings.TrimLeft(text, " \t\r\n"); strings.HasPrefix(body, "```") {
		line := 1 + countLines(text[:len(text)-len(body)])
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
	return Errorf(Place{File: file, Line: 1 + countLines(text[:i])}, "has the markers of a merge conflict: resolve it first")
}
