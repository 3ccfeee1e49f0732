package saves

import (
	"cmp"
	"io"
	"slices"
	"unicode/utf8"
)

// An edit replaces a range of a document's bytes.
type edit struct {
	start, end int
	with       string
}

// An output writes a document with its edits. They arrive roughly in order, and
// are written as the walk leaves them behind, so that they do not pile up.
type output struct {
	to      io.Writer
	encoded io.Writer // leads to it, once the file's charset is known
	buffer  []byte
	err     error // the first from writing
	pending []edit
	flushAt int // the length of pending at which to write
	written int // bytes of the document

	// What the document's edits were like.
	changed, overlap, beyondASCII bool
}

// editBatch is how many edits are sorted and written together.
const editBatch = 1024

func (o *output) begin(d *document) {
	if o.encoded == nil {
		o.encoded = d.charset.Writer(o.to)
	}
	*o = output{to: o.to, encoded: o.encoded, buffer: o.buffer, pending: o.pending[:0], flushAt: editBatch}
}

func (o *output) edit(edits ...edit) {
	for _, e := range edits {
		o.pending, o.changed = append(o.pending, e), true
		o.beyondASCII = o.beyondASCII || utf8.RuneCountInString(e.with) < len(e.with)
	}
}

// passed says that no edit will start before an offset any more.
func (o *output) passed(d *document, offset int) {
	if len(o.pending) >= o.flushAt {
		o.flush(d, offset)
	}
}

func (o *output) flush(d *document, before int) {
	slices.SortStableFunc(o.pending, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	done := 0
	for ; done < len(o.pending) && o.pending[done].start < before; done++ {
		e := o.pending[done]
		if o.overlap = o.overlap || e.start < o.written; !o.overlap {
			o.write(d.data[o.written:e.start])
			o.write(e.with)
			o.written = e.end
		}
	}
	o.pending = slices.Delete(o.pending, 0, done)
	o.flushAt = max(editBatch, 2*len(o.pending))
}

func (o *output) finish(d *document) error {
	o.flush(d, len(d.data)+1)
	o.write(d.data[o.written:])
	return o.err
}

// write goes through one small buffer, where io.WriteString might copy all the text at once.
func (o *output) write(text string) {
	for text != "" && o.err == nil && o.to != io.Discard {
		n := min(len(text), chunk)
		o.buffer, text = append(o.buffer[:0], text[:n]...), text[n:]
		_, o.err = o.encoded.Write(o.buffer)
	}
}
