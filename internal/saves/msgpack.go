package saves

import (
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/itemreg/itemreg/internal/value"
)

// readMsgpack reads one value, or several in a row. Unlike an item's fields, a
// save may hold any msgpack: extensions, binary data, keys that are not text.
func readMsgpack(r io.Reader, each func(*document) error) error {
	data, err := readWhole(r)
	if err != nil {
		return err
	}
	if len(data) == 0 {
		return &syntaxError{message: "is empty"}
	}
	d := &document{syntax: msgpackSyntax{}}
	for offset := 0; offset < len(data); offset += len(d.data) {
		d.data, d.nodes, d.index = data[offset:], d.nodes[:0], d.index+1
		end, fault := parseMsgpack(d, 0, 0)
		if fault == "" && d.nodes[0].kind != list && d.nodes[0].kind != object {
			end, fault = 0, "a save is a map or a list"
		}
		if fault != "" {
			return &syntaxError{message: fmt.Sprintf("not valid msgpack at byte %d: %s", offset+end, fault)}
		}
		d.data = d.data[:end]
		if err := each(d); err != nil {
			return err
		}
	}
	return nil
}

// A head is the start of a msgpack value: a code, then width bytes that hold n.
type head struct {
	kind  kind
	width int
	n     uint64 // a number's bits, a count of entries, or a count of bytes that follow
}

// readHead reports false if data is too short or starts with the unused code.
func readHead(data []byte) (h head, ok bool) {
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
	case c <= 0xc9: // bin, ext
		h = head{opaque, 1 << ((c - 0xc4) % 3), 0}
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
	for _, b := range data[1 : 1+h.width] {
		h.n = h.n<<8 | uint64(b)
	}
	if data[0] >= 0xc7 && data[0] <= 0xc9 {
		h.n++ // the extension's type
	}
	return h, true
}

func parseMsgpack(d *document, at, depth int) (end int, fault string) {
	const cutShort = "it is cut short or damaged"
	h, ok := readHead(d.data[at:])
	if !ok {
		return at, cutShort
	}
	if depth > maxDepth {
		return at, fmt.Sprintf("it is nested past the limit of %d levels", maxDepth)
	}
	i, end := d.open(h.kind, at), at+1+h.width
	switch h.kind {
	case text, opaque:
		if h.n > uint64(len(d.data)-end) {
			return at, cutShort
		}
		end += int(h.n)
	case object:
		h.n *= 2
		fallthrough
	case list:
		for range h.n {
			if end, fault = parseMsgpack(d, end, depth+1); fault != "" {
				return end, fault
			}
		}
	}
	d.close(i, end)
	return end, ""
}

type msgpackSyntax struct{}

func (msgpackSyntax) content(d *document, i int32) []byte {
	raw := d.bytes(i)
	h, _ := readHead(raw)
	switch c := raw[0]; {
	case h.kind != number:
		return raw[1+h.width:]
	case c == 0xca:
		return []byte(value.FormatFloat(float64(math.Float32frombits(uint32(h.n)))))
	case c == 0xcb:
		return []byte(value.FormatFloat(math.Float64frombits(h.n)))
	case c >= 0xd0:
		unused := 64 - 8*max(h.width, 1)
		return strconv.AppendInt(nil, int64(h.n<<unused)>>unused, 10)
	}
	return strconv.AppendUint(nil, h.n, 10)
}

func appendHead(b []byte, code byte, width int, n uint64) []byte {
	b = append(b, code)
	for shift := 8 * (width - 1); shift >= 0; shift -= 8 {
		b = append(b, byte(n>>shift))
	}
	return b
}

// encode keeps the old code where the value fits it, since a reader may expect that one.
func (s msgpackSyntax) encode(d *document, i int32, v scalar) []byte {
	raw := d.bytes(i)
	h, _ := readHead(raw)
	var same []byte
	switch f, _ := strconv.ParseFloat(v.text, 64); {
	case h.kind != v.kind || h.width == 0:
		return shortest(v)
	case v.kind == text && uint64(len(v.text))>>(8*h.width) == 0:
		return append(appendHead(nil, raw[0], h.width, uint64(len(v.text))), v.text...)
	case v.kind == text:
		return shortest(v)
	case raw[0] == 0xca:
		same = appendHead(nil, raw[0], h.width, uint64(math.Float32bits(float32(f))))
	default:
		n, _, _ := parseInteger(v.text)
		same = appendHead(nil, raw[0], h.width, n)
	}
	if back := s.content(&document{data: same, nodes: []node{{end: int32(len(same))}}}, 0); string(back) == v.text {
		return same
	}
	return shortest(v)
}

func shortest(v scalar) []byte {
	var x any = v.text
	if v.kind == number {
		x, _ = value.ParseNumber(v.text)
	}
	data, _ := value.Encode(x) // a name or a finite number
	return []byte(data)
}

// recount changes the number of an object's entries.
func recount(d *document, object int32, by int) edit {
	raw, start := d.bytes(object), d.nodes[object].start
	h, _ := readHead(raw)
	e := edit{start: start, end: start + 1 + int32(h.width)}
	switch n := uint64(int64(h.n) + int64(by)); {
	case h.width == 0 && n < 16:
		e.with = []byte{0x80 | byte(n)}
	case h.width <= 2 && n <= math.MaxUint16:
		e.with = appendHead(nil, 0xde, 2, n)
	default:
		e.with = appendHead(nil, 0xdf, 4, n)
	}
	return e
}

func (msgpackSyntax) remove(d *document, object int32, previous []int32) []edit {
	return append(jsonSyntax{}.remove(d, object, previous), recount(d, object, -len(previous)))
}

func (msgpackSyntax) insert(d *document, object int32, key string, v scalar) []edit {
	e := recount(d, object, 1)
	e.with = append(append(e.with, shortest(scalar{text, key})...), shortest(v)...)
	return []edit{e}
}
