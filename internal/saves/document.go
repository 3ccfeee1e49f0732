package saves

import (
	"iter"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/charset"
	"github.com/itemreg/itemreg/internal/syntax/parse"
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
	opaque // a bool or an extension
	list
	object
)

// A node is a value in a document. Nodes are made as a walk reaches them and are
// not kept, since a tree of small numbers takes many times the size of its text.
type node struct {
	kind       kind
	start, end int // its bytes; for the end of a list or map, ask [document.end]
	depth      int
	label      label // in its parent
}

func (n node) isScalar() bool { return n.kind == text || n.kind == number }

// A scalar is what a node of kind text or number says. A number is in decimal.
type scalar struct {
	kind kind
	text string
}

// A child is an entry of a list, which has no key, or of an object.
type child struct {
	key, value node
	after      int // the end of the value before it
}

// A document is a stretch of a file that holds one value, or none. Its syntax has been checked.
type document struct {
	syntax
	data    string
	root    node            // of kind null if there is none
	line    int64           // at which data starts, or 0 if the format has no lines
	index   int64           // of the value in the file, from 1
	charset charset.Charset // of the file; UTF-8 leaves msgpack as it is

	trail      []label  // by depth, of the lists and maps that were entered last
	outline    []extent // of the first lists and maps of JSON, in order
	closed     node     // the list or map that was last walked to its end
	countedTo  int      // the offset that was last given a line,
	linesAbove int64    // and the line ends before it
}

// A syntax reads and writes single values of a format.
type syntax interface {
	// entry reads entry i of a list or map, which follows the offset after. If
	// there is none, it reports false, and the offset is that of the parent's end.
	entry(d *document, parent node, i, after int) (key, value node, end int, ok bool)
	// skip returns the end of the value that starts at an offset.
	skip(d *document, start int) int
	// anyScalar reports whether a value is or holds a wanted scalar or key. It is
	// quicker than a walk, and the nodes have no labels.
	anyScalar(d *document, n node, wanted func(node) bool) bool
	// content returns the text of a scalar.
	content(d *document, n node) string
	// encode returns v in a form as like that of n as can be.
	encode(d *document, n node, v scalar) string
	// shrink returns the edits that an object needs beside losing so many entries.
	shrink(d *document, object node, by int) []edit
	// insert adds an entry to an object, or returns nil if it cannot.
	insert(d *document, object node, key string, v scalar) []edit
}

// A format calls each with all the bytes of a file, in order. The document is
// valid only during the call.
type format func(in *input, each func(*document) error) error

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

// hold makes d the next document of its file.
func (d *document) hold(data string, root node) {
	d.data, d.root, d.closed, d.countedTo, d.linesAbove = data, root, root, 0, 0
}

func (d *document) raw(n node) string { return d.data[n.start:n.end] }

func (d *document) scalar(n node) scalar { return scalar{n.kind, d.content(d, n)} }

// end returns the offset after a value. It scans only what a walk has passed over.
func (d *document) end(n node) int {
	switch {
	case n.kind < list:
		return n.end
	case n.start == d.closed.start:
		return d.closed.end
	}
	return d.skip(d, n.start)
}

func (d *document) children(parent node) iter.Seq[child] {
	return func(yield func(child) bool) {
		if parent.kind < list {
			return
		}
		d.trail = append(d.trail[:parent.depth], parent.label)
		for i, after := 0, parent.start; ; i++ {
			key, v, end, ok := d.entry(d, parent, i, after)
			if !ok {
				d.closed = node{start: parent.start, end: end}
				return
			}
			if v.depth = parent.depth + 1; parent.kind == list {
				v.label.index = i
			} else if v.label.index = -1; key.isScalar() {
				v.label.key = d.content(d, key)
			} else {
				v.label.unnamed = key.end > 0 // a column has no node
			}
			key.depth, key.label = v.depth, v.label
			if !yield(child{key, v, after}) {
				return
			}
			after = d.end(v)
		}
	}
}

// first returns the first entry of a list or map, if it has any.
func (d *document) first(parent node) (child, bool) {
	for c := range d.children(parent) {
		return c, true
	}
	return child{}, false
}

// search calls found for each wanted scalar and key in n, right after wanted.
// For a key, found says whether to search its value too.
func (d *document) search(n node, wanted func(node) bool, found func(n node, isKey bool) bool) {
	if n.isScalar() && wanted(n) {
		found(n, false)
	}
	// The bulk of a large save is often a list of numbers near the top.
	if n.kind < list || n.kind == list && n.depth < 8 && !d.anyScalar(d, n, wanted) {
		return
	}
	for c := range d.children(n) {
		if !c.key.isScalar() || !wanted(c.key) || found(c.key, true) {
			d.search(c.value, wanted, found)
		}
	}
}

// labels returns the way from the root to a node, on the terms of [document.place].
func (d *document) labels(n node) []label {
	return append(d.trail[:n.depth:n.depth], n.label)[1:]
}

func (d *document) isRow() bool {
	_, ok := d.syntax.(*csvSyntax)
	return ok
}

// place names a node by file, line and path. No list or map outside its parent
// may have been entered since the node was made.
func (d *document) place(file string, n node) Place {
	p := Place{File: file}
	for _, l := range d.labels(n) {
		if l.index >= 0 {
			p.Path = value.JoinIndex(p.Path, l.index)
		} else {
			p.Path = value.JoinKey(p.Path, strings.Clone(l.key)) // a report must not keep the file in memory
		}
	}
	if d.line > 0 {
		if n.start >= d.countedTo {
			d.linesAbove += lineEnds(d.data[d.countedTo:n.start])
		} else {
			d.linesAbove -= lineEnds(d.data[n.start:d.countedTo])
		}
		d.countedTo, p.Line = n.start, d.line+d.linesAbove
	} else if d.index > 1 {
		p.Document = d.index
	}
	return p
}

func lineEnds(text string) int64 { return int64(parse.CountLines(text)) }
