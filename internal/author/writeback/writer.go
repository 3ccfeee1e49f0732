package writeback

import (
	"bytes"
	"maps"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/syntax/po"
	"github.com/itemreg/itemreg/schema"
)

// A writer turns an intent into patched files.
type writer struct {
	*session
	*intent
	plain    bool // spell values in the surest way, not as their neighbours are
	edited   map[itemreg.StringHash]bool
	open     map[string]*openFile
	skipped  *source.Problems // the read-only records that go on using an old name
	hidden   bool             // it writes records that the registry does not show
	filtered []placed         // the records that must meet a `where:`
	joins    []*join          // read on first use
	homes    []candidate      // made on first use
}

// An openFile is the text of a file, and the changes to it. It is a table, a document or a PO file.
type openFile struct {
	text     parse.Text
	table    *table
	document *document
	po       *po.File
}

// A record is the text of one record, old or new.
type record interface {
	// part returns what stands under the name of a column or key, or nil.
	part(name string) any
	// write makes it say now instead of was. The fields have the type t, which may be nil.
	write(was, now content, t *schema.Type) error
	remove() error
}

// content is a record in its file's own terms.
type content struct {
	key           string         // without the source's prefix
	keyField      string         // the column or key that has it, where records differ in that
	parts, fields map[string]any // the parts by their columns or keys
	changes       map[string]map[string]any
}

func newContent(key string) content { return content{key: key, parts: map[string]any{}} }

func newWriter(s *session, in *intent, plain bool) *writer {
	w := &writer{session: s, intent: in, plain: plain, edited: map[itemreg.StringHash]bool{}, open: map[string]*openFile{}, skipped: new(source.Problems)}
	for _, e := range w.edits {
		if e.now != nil {
			w.edited[e.now.Hash()] = true
		}
	}
	return w
}

// write returns the files that change, by path. undone is the change that this one reverts, if any.
func (w *writer) write(undone map[string]undo) (map[string][]byte, error) {
	var locked source.Problems // all are told, so that they can be left out in one go
	if err := w.writeEdits(&locked, func(edit, string) bool { return true }); err != nil {
		return nil, err
	}
	for _, c := range w.choices {
		if c.intent == nil {
			continue
		}
		other := newWriter(c.session, c.intent, w.plain)
		other.open, other.skipped, other.hidden = w.open, w.skipped, true
		if err := other.writeEdits(&locked, func(e edit, layer string) bool { return layer == c.layer && !w.writes(e.name(), layer) }); err != nil {
			return nil, err
		}
	}
	if locked != nil {
		return nil, refusal{locked}
	}
	patched := map[string][]byte{}
	for _, path := range slices.Sorted(maps.Keys(w.open)) {
		if t := w.open[path].table; t != nil {
			t.removeBlank(undone[path].Columns)
		}
		data, err := w.open[path].bytes()
		if err != nil {
			return nil, refuse(source.Place{File: path}, "", err)
		}
		if !bytes.Equal(data, w.data(path)) {
			patched[path] = data
		}
	}
	return patched, nil
}

// writeEdits patches the records that are wanted, and adds to locked the changes to read-only files.
func (w *writer) writeEdits(locked *source.Problems, wanted func(e edit, layer string) bool) error {
	for _, e := range w.edits {
		jobs, err := w.jobsOf(e)
		if err != nil {
			return refuse(placeOf(w.checkout.Find(e.name())), e.name(), err)
		}
		for _, j := range jobs {
			if !wanted(e, j.layer) {
				continue
			} else if err := j.run(); err != nil && (j.rec == nil || !j.rec.Input.Format.ReadOnly()) {
				return refuse(placeOf(j.rec), e.name(), err)
			} else if err != nil {
				*locked = append(*locked, problemsOf(j.rec.Place(), e.name(), err)...)
			}
		}
	}
	return nil
}

// placeOf returns the place of a record, which may be nil.
func placeOf(rec *source.Record) source.Place {
	if rec == nil {
		return source.Place{}
	}
	return rec.Place()
}

func (f *openFile) bytes() (data []byte, err error) {
	var text string
	if f.po != nil {
		return f.po.Bytes()
	} else if f.table != nil {
		text, err = f.table.Text()
	} else {
		text, err = f.document.Text()
	}
	if err != nil {
		return nil, err
	}
	return f.text.Encode(text)
}

// record returns the text of a record that was read. With add, it returns a new
// record after that one, or in an input that has none.
func (w *writer) record(in *source.Input, opts source.Options, rec *source.Record, add bool) (record, error) {
	if in.Format.ReadOnly() && rec != nil && !add {
		return nil, parse.Errorf(rec.Place(), "%v", readOnly(in.Format))
	} else if in.Format.ReadOnly() {
		return nil, parse.Errorf(in.Place(), "%v", readOnly(in.Format))
	}
	f, err := w.openFile(in, opts, w.checkout.Data(in.File))
	if err != nil {
		return nil, err
	} else if f.table != nil {
		return f.table.record(in, rec, add), nil
	}
	return f.document.record(in, opts, rec, add)
}

// openFile returns the file of an input, which has some bytes unless it is open already.
func (w *writer) openFile(in *source.Input, opts source.Options, data []byte) (*openFile, error) {
	if f := w.open[in.File]; f != nil {
		return f, nil
	}
	text, err := parse.ReadText(in.File, data, parse.TextOptions{Encoding: opts.Encoding})
	if err != nil {
		return nil, err
	}
	f := &openFile{text: text}
	if in.Format == source.CSV || in.Format == source.TSV {
		f.table, err = readTable(in, opts, text.Content, w.plain)
	} else {
		f.document, err = readDocument(in, text.Content, w.plain)
	}
	if err != nil {
		return nil, err
	}
	if w.open[in.File] = f; f.table != nil {
		f.table.blankEmptied = w.opts.BlankEmptied && !w.plain
	}
	return f, nil
}

func (w *writer) isKeyless(rec *source.Record) bool {
	return rec != nil && !rec.Input.Single && w.checkout.SourceOf(rec.Input).Options.Keyless
}
