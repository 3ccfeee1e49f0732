package saves

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/charset"
)

const (
	// chunk is how much of a streamed file is read at a time.
	chunk = 32 << 10
	// large is the size from which the memory for a save matters more than the time to collect garbage.
	large = 8 << 20
)

var errTooLarge = &syntaxError{message: "one save is past the limit of 1 GiB"}

// An input is a file that is being read.
type input struct {
	r      io.Reader
	unread int64 // by the file's size; only a guide to how much room to make
	data   string
	atEOF  bool
	check  func() error // if not nil, it is called at the end
}

// read passes the documents of a save to each.
func (f *file) read(each func(*document) error) error {
	r, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer func() { _ = r.Close() }()
	return f.format(&input{r: r, unread: f.size}, each)
}

// more appends up to n bytes to the data.
func (in *input) more(n int64) error {
	if len(in.data) > maxDocument {
		return errTooLarge
	}
	if in.unread >= 0 {
		n = min(n, in.unread+1) // the last byte finds the end
	}
	n = min(n, maxDocument+1-int64(len(in.data)))
	size := len(in.data) + int(n)
	if size > large {
		debug.FreeOSMemory() // of the save before, or of the pass before over this one
	}
	var b strings.Builder
	b.Grow(size)
	b.WriteString(in.data)
	got, err := io.Copy(&b, io.LimitReader(in.r, n))
	if in.data, in.unread, in.atEOF = b.String(), in.unread-got, got < n; size > large {
		debug.FreeOSMemory() // or the collector would let twice both copies pile up
	}
	if err == nil && in.atEOF && in.check != nil {
		return in.check()
	}
	return err
}

// whole returns all of the file.
func (in *input) whole() (string, error) {
	if in.unread > maxDocument {
		return "", errTooLarge
	}
	for !in.atEOF {
		if err := in.more(max(in.unread+1, int64(len(in.data)), chunk)); err != nil {
			return "", err
		}
	}
	return in.data, nil
}

// eachPiece streams the file in the pieces that length cuts it into. A length of 0 asks for more data.
func (in *input) eachPiece(length func(data string, atEOF bool) int, each func(string) error) error {
	for in.data != "" || !in.atEOF {
		var err error
		if n := length(in.data, in.atEOF); n > 0 {
			err, in.data = each(in.data[:n]), in.data[n:]
		} else {
			err = in.more(max(int64(len(in.data)), chunk))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// lineEnd returns the length of the line whose end starts at i, or 0 if more must be read.
func lineEnd(data string, i int, atEOF bool) int {
	switch {
	case i >= 0 && strings.HasPrefix(data[i:], "\r\n"):
		return i + 2
	case i >= 0 && (data[i] == '\n' || i+1 < len(data)):
		return i + 1
	case atEOF:
		return len(data)
	}
	return 0
}

// text makes the data come laid out as UTF-8 is, and returns the document for
// it. Bytes of another such encoding pass through untouched.
func (in *input) text(s syntax) (*document, error) {
	b := bufio.NewReader(in.r)
	head, _ := b.Peek(4) // the next read meets the same error
	stored := charset.Of(head, charset.UTF8)
	switch {
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return nil, &syntaxError{message: "is compressed with gzip: unpack it first"}
	case !stored.IsUTF8():
		in.unread /= 2
	case bytes.IndexByte(head, 0) >= 0:
		return nil, &syntaxError{message: "has NUL bytes, so it is binary or damaged: text must be UTF-8, or UTF-16 or UTF-32 with a byte order mark"}
	}
	text, same := stored.Lossless(b)
	in.r, in.check = text, func() error {
		if same() {
			return nil
		}
		return &syntaxError{message: "is not valid " + stored.Name + ": it has half a character"}
	}
	return &document{syntax: s, line: 1, charset: stored}, nil
}
