package saves

import (
	"fmt"
	"math"
	"strconv"

	"github.com/itemreg/itemreg/internal/syntax/charset"
	"github.com/itemreg/itemreg/internal/value"
)

// readMsgpack reads one value, or several in a row. Unlike an item's fields, a
// save may hold any msgpack: extensions, binary data, keys that are not text.
func readMsgpack(in *input, each func(*document) error) error {
	data, err := in.whole()
	if err != nil {
		return err
	}
	if len(data) == 0 {
		return &syntaxError{message: "is empty"}
	}
	d := &document{syntax: msgpackSyntax{}, charset: charset.UTF8}
	for offset := 0; offset < len(data); offset += len(d.data) {
		h, _ := readHead(data[offset:])
		end, fault := skipMsgpack(data[offset:], 0, 0)
		if fault == "" && h.kind < list {
			end, fault = 0, "a save is a map or a list"
		}
		if fault != "" {
			return &syntaxError{message: fmt.Sprintf("not valid msgpack at byte %d: %s", offset+end, fault)}
		}
		d.hold(data[offset:offset+end], node{kind: h.kind, end: end})
		d.index++
		if err := each(d); err != nil {
			return err
		}
	}
	return nil
}

const msgpackFalse = "\xc2"

// A head is the start of a msgpack value: a code, then width bytes that hold n.
type head struct {
	kind  kind
	width int
	n     uint64 // a number's bits, a count of entries, or a count of bytes that follow
}

// readHead reports false if data is too short or starts with the unused code.
func readHead(data string) (h head, ok bool) {
	if len(data) == 0 {
		return h, false
	}
	switch c := data[0]; {
	case c < 0x80 || c >= 0xe0:
		h = head{number, 0, uint64(c)}
	case c < 0x90:
		h = head{object, 0, uint64(c & 0x0f)}
	case c < 0xa0:
		h = head{list, 0, uint64(c & 0x0f)}
	case c < 0xc0:
		h = head{text, 0, uint64(c & 0x1f)}
	case c == 0xc0:
		h.kind = null
	case c == 0xc1:
		return h, false
	case c <= 0xc3: // bool
		h.kind = opaque
	case c <= 0xc6: // bin, which is how languages whose strings are bytes write text
		h = head{text, 1 << (c - 0xc4), 0}
	case c <= 0xc9: // ext
		h = head{opaque, 1 << (c - 0xc7), 0}
	case c <= 0xcb: // float
		h = head{number, 4 << (c - 0xca), 0}
	case c <= 0xd3: // uint, int
		h = head{number, 1 << (c & 3), 0}
	case c <= 0xd8: // fixext
		h = head{opaque, 0, 1 + 1<<(c-0xd4)}
	case c <= 0xdb:
		h = head{text, 1 << (c - 0xd9), 0}
	case c <= 0xdd:
		h = head{list, 2 << (c - 0xdc), 0}
	default:
		h = head{object, 2 << (c - 0xde), 0}
	}
	if len(data) <= h.width {
		return h, false
	}
	for _, b := range []byte(data[1 : 1+h.width]) {
		h.n = h.n<<8 | uint64(b)
	}
	if data[0] >= 0xc7 && data[0] <= 0xc9 {
		h.n++ // the extension's type
	}
	return h, true
}

// skipMsgpack checks the value at an offset, and returns its end.
func skipMsgpack(data string, at, depth int) (end int, fault string) {
	const cutShort = "it is cut short or damaged"
	h, ok := readHead(data[at:])
	if !ok {
		return at, cutShort
	}
	if depth > maxDepth {
		return at, fmt.Sprintf("it is nested past the limit of %d levels", maxDepth)
	}
	end = at + 1 + h.width
	switch h.kind {
	case text, opaque:
		if h.n > uint64(len(data)-end) {
			return at, cutShort
		}
		end += int(h.n)
	case object:
		h.n *= 2
		fallthrough
	case list:
		for range h.n {
			if end, fault = skipMsgpack(data, end, depth+1); fault != "" {
				return end, fault
			}
		}
	}
	return end, ""
}

type msgpackSyntax struct{}

func (s msgpackSyntax) entry(d *document, parent node, i, after int) (key, value node, end int, ok bool) {
	h, _ := readHead(d.data[parent.start:])
	if after = max(after, parent.start+1+h.width); uint64(i) == h.n {
		return key, value, after, false
	}
	if parent.kind == object {
		key = s.node(d, after)
		after = d.end(key)
	}
	return key, s.node(d, after), 0, true
}

func (msgpackSyntax) node(d *document, at int) node {
	h, _ := readHead(d.data[at:])
	n := node{kind: h.kind, start: at, end: at + 1 + h.width}
	if h.kind == text || h.kind == opaque {
		n.end += int(h.n)
	}
	return n
}

func (msgpackSyntax) skip(d *document, start int) int {
	end, _ := skipMsgpack(d.data, start, 0)
	return end
}

func (s msgpackSyntax) anyScalar(d *document, n node, wanted func(node) bool) bool {
	for at, end := n.start, d.end(n); at < end; {
		next := s.node(d, at)
		if at = next.end; next.isScalar() && wanted(next) {
			return true
		}
	}
	return false
}

func (msgpackSyntax) content(d *document, n node) string { return msgpackContent(d.raw(n)) }

func msgpackContent(raw string) string {
	h, _ := readHead(raw)
	switch c := raw[0]; {
	case h.kind != number:
		return raw[1+h.width:]
	case c == 0xca:
		return value.FormatFloat(float64(math.Float32frombits(uint32(h.n))))
	case c == 0xcb:
		return value.FormatFloat(math.Float64frombits(h.n))
	case c >= 0xd0:
		unused := 64 - 8*max(h.width, 1)
		return strconv.FormatInt(int64(h.n<<unused)>>unused, 10)
	}
	return strconv.FormatUint(h.n, 10)
}

func writeHead(code byte, width int, n uint64) string {
	b := []byte{code}
	for shift := 8 * (width - 1); shift >= 0; shift -= 8 {
		b = append(b, byte(n>>shift))
	}
	return string(b)
}

// encode keeps the old code where the value fits it, since a reader may expect that one.
func (msgpackSyntax) encode(d *document, n node, v scalar) string {
	raw := d.raw(n)
	h, _ := readHead(raw)
	var same string
	switch f, _ := strconv.ParseFloat(v.text, 64); {
	case h.kind != v.kind || h.width == 0:
		return shortest(v)
	case v.kind == text && uint64(len(v.text))>>(8*h.width) == 0:
		return writeHead(raw[0], h.width, uint64(len(v.text))) + v.text
	case raw[0] == 0xc4:
		return writeHead(0xc5, 2, uint64(len(v.text))) + v.text // it stays bin
	case v.kind == text:
		return shortest(v)
	case raw[0] == 0xca:
		same = writeHead(raw[0], h.width, uint64(math.Float32bits(float32(f))))
	default:
		bits, _, _ := parseInteger(v.text)
		same = writeHead(raw[0], h.width, bits)
	}
	if msgpackContent(same) == v.text {
		return same
	}
	return shortest(v)
}

func shortest(v scalar) string {
	var x any = v.text
	if v.kind == number {
		x, _ = value.ParseNumber(v.text)
	}
	data, _ := value.Encode(x) // a name or a finite number
	return data
}

// recount changes the number of an object's entries.
func recount(d *document, object node, by int) edit {
	h, _ := readHead(d.data[object.start:])
	e := edit{start: object.start, end: object.start + 1 + h.width}
	switch n := uint64(int64(h.n) + int64(by)); {
	case h.width == 0 && n < 16:
		e.with = writeHead(0x80|byte(n), 0, 0)
	case h.width <= 2 && n <= math.MaxUint16:
		e.with = writeHead(0xde, 2, n)
	default:
		e.with = writeHead(0xdf, 4, n)
	}
	return e
}

func (msgpackSyntax) shrink(d *document, object node, by int) []edit {
	return []edit{recount(d, object, -by)}
}

func (msgpackSyntax) insert(d *document, object node, key string, v scalar) []edit {
	e := recount(d, object, 1)
	e.with += shortest(scalar{text, key}) + shortest(v)
	return []edit{e}
}
