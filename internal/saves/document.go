package saves

import (
	"io"

	"github.com/itemreg/itemreg/internal/value"
)

// Limits on one document.
const (
	maxDocument = 1 << 30
	maxDepth    = 1000
)

type kind uint8

const (
	null kind = iota
	text
	number
	list
	object
	opaque // a bool, binary data or an extension
)

// A node is a value in a document. Its children follow it; those of an object are
// keys and values in turn.
type node struct {
	kind       kind
	start, end int32 // its bytes
	after      int32 // the index of the first node that is not inside it
}

// A scalar is what a node of kind text or number says. A number is in decimal.
type scalar struct {
	kind kind
	text string
}

// An edit replaces a range of a document's bytes.
type edit struct {
	start, end int32
	with       []byte
}

// A document is a stretch of a file that holds one value, or none.
type document struct {
	syntax
	data  []byte
	nodes []node
	line  int64      // at which data starts, or 0 if the format has no lines
	utf16 utf16Order // of the file, or nil
	index int64      // of the value in the file, from 1
}

// A syntax reads and writes single values of a format.
type syntax interface {
	// content returns the text of a scalar node. It may share the document's bytes.
	content(d *document, i int32) []byte
	// encode returns v in a form as like that of node i as can be.
	encode(d *document, i int32, v scalar) []byte
	// remove takes out the entries of an object that follow the given values.
	remove(d *document, object int32, previous []int32) []edit
	// insert adds an entry to an object, or returns nil if it cannot.
	insert(d *document, object int32, key string, v scalar) []edit
}

// A format calls each with all the bytes of a file, in order. The document is
// valid only during the call.
type format func(r io.Reader, each func(*document) error) error

var formats = map[string]format{
	"json": readJSON, "jsonl": readJSONLines, "ndjson": readJSONLines,
	"csv": readCSV, "tsv": readCSV,
	"msgpack": readMsgpack, "mpk": readMsgpack, "mp": readMsgpack,
}

// A syntaxError ends the reading of a file.
type syntaxError struct {
	line    int64
	message string
}

func (e *syntaxError) Error() string { return e.message }

var errTooLarge = &syntaxError{message: "one save is past the limit of 1 GiB"}

// open adds a node, whose end is set by [document.close].
func (d *document) open(k kind, start int) int32 {
	d.nodes = append(d.nodes, node{kind: k, start: int32(start)})
	return int32(len(d.nodes) - 1)
}

func (d *document) close(i int32, end int) {
	d.nodes[i].end, d.nodes[i].after = int32(end), int32(len(d.nodes))
}

func (d *document) bytes(i int32) []byte { return d.data[d.nodes[i].start:d.nodes[i].end] }

func (d *document) isScalar(i int32) bool {
	return d.nodes[i].kind == text || d.nodes[i].kind == number
}

func (d *document) scalar(i int32) scalar { return scalar{d.nodes[i].kind, string(d.content(d, i))} }

// A child is an entry of a list, where key is -1, or of an object, where index is.
type child struct {
	key, value int32
	index      int
}

func (d *document) children(parent int32) func(yield func(child) bool) {
	return func(yield func(child) bool) {
		for i, index := parent+1, 0; i < d.nodes[parent].after; index++ {
			c := child{-1, i, index}
			if d.nodes[parent].kind == object {
				c = child{i, d.nodes[i].after, -1}
			}
			if !yield(c) {
				return
			}
			i = d.nodes[c.value].after
		}
	}
}

func (d *document) key(c child) []byte {
	if c.key < 0 || !d.isScalar(c.key) {
		return nil
	}
	return d.content(d, c.key)
}

func (d *document) label(c child) label { return label{d.key(c), c.index, d.isRow()} }

func (d *document) isRow() bool {
	_, ok := d.syntax.(*csvSyntax)
	return ok
}

// path returns the way to a node, for a message.
func (d *document) path(target int32) (path string) {
	for at := int32(0); at != target; {
		for c := range d.children(at) {
			if target >= d.nodes[c.value].after {
				continue
			}
			if c.key < 0 {
				path = value.JoinIndex(path, c.index)
			} else {
				path = value.JoinKey(path, string(d.key(c)))
			}
			if at = c.value; target < at {
				return path
			}
			break
		}
	}
	return path
}

// place names a node by file, line and path.
func (d *document) place(file string, i int32) Place {
	p := Place{File: file, Path: d.path(i)}
	if d.line > 0 {
		p.Line = d.line + lineEnds(d.data[:d.nodes[i].start])
	} else if d.index > 1 {
		p.Document = d.index
	}
	return p
}

// lineEnds counts LF, CRLF and CR.
func lineEnds(data []byte) (n int64) {
	for i, c := range data {
		if c == '\n' || c == '\r' && (i+1 == len(data) || data[i+1] != '\n') {
			n++
		}
	}
	return n
}
