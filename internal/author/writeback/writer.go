package writeback

import (
	"bytes"
	"errors"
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
	*patching
	plain    bool // spell values in the surest way, not as their neighbours are
	edited   map[itemreg.StringHash]bool
	hidden   bool         // it writes records that the registry does not show
	filtered []placed     // the records that must meet a `where:`
	joins    []*join      // read on first use
	homes    []*candidate // made on first use
	shelf    *shelf       // likewise

	homesAt map[source.Place][]*candidate // by file and sheet
	joinsAt map[source.Place][]*join      // likewise
	joinsOf map[*source.Record][]*join    // those that have rows for an item
	places  map[wantedPlace]joinPlace     // found since a join last gained a language, a field or a column
}

// A patching is what the writers of one change have done between them.
type patching struct {
	open       map[string]*openFile
	met        []obstacle
	left       source.Problems              // warnings, as of the read-only files of layers that go on using an old name
	passedOver source.Problems              // the open workbooks that do
	results    map[source.Place]bool        // the cells whose formulas have new results, see [cellOf]
	filled     map[source.Place]sheetColumn // those of them that lie in new rows
	traces     map[string][]*trace          // that the change leaves, by path
	cameFrom   map[string][]*trace          // in a revert, those of the change that it undoes, by item
	isTraced   bool                         // that change has an undo note
	lost       map[string]source.Problems   // the cells of its traces that have not come back, by path
}

// An openFile is a file, and the changes to it. It is a table, a document, a PO file or a workbook.
type openFile struct {
	text     parse.Text
	table    *table
	document *document
	po       *po.File
	book     *book
}

// tables returns the tables that have been read, by the names of their sheets.
func (f *openFile) tables() map[string]*table {
	if f.book != nil {
		return f.book.sheets
	} else if f.table != nil {
		return map[string]*table{"": f.table}
	}
	return nil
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
	w := &writer{session: s, plain: plain, patching: &patching{open: map[string]*openFile{}, results: map[source.Place]bool{}, filled: map[source.Place]sheetColumn{}}}
	w.traces, w.lost = map[string][]*trace{}, map[string]source.Problems{}
	w.setIntent(in)
	return w
}

func (w *writer) setIntent(in *intent) {
	w.intent, w.edited = in, map[itemreg.StringHash]bool{}
	for _, e := range w.edits {
		if e.now != nil {
			w.edited[e.now.Hash()] = true
		}
	}
}

// write returns the files that change, by path. undone is the change that this one reverts, if any.
func (w *writer) write(undone map[string]undo) (map[string][]byte, error) {
	w.cameFrom, w.isTraced = tracesByItem(undone, w.base), undone != nil
	if err := w.writeEdits(func(edit, string) bool { return true }); err != nil {
		return nil, err
	}
	for _, c := range w.choices {
		if c.intent == nil {
			continue
		}
		other := newWriter(c.session, c.intent, w.plain)
		other.patching, other.hidden = w.patching, true
		if err := other.writeEdits(func(e edit, layer string) bool { return layer == c.layer && !w.writes(e.name(), layer) }); err != nil {
			return nil, err
		}
	}
	patched := map[string][]byte{}
	for _, path := range slices.Sorted(maps.Keys(w.open)) {
		for sheet, t := range w.open[path].tables() {
			t.removeBlank(undone[path].columnsOf(sheet))
		}
		data, err := w.bytes(path)
		if err != nil && w.met == nil {
			return nil, refuse(source.Place{File: path}, "", err)
		}
		if !bytes.Equal(data, w.data(path)) {
			patched[path] = data
		}
		w.open[path].document = nil // its nodes are many times the size of its text, and the build that follows needs the room
	}
	if w.met != nil { // all are told, so that they can be left out in one go
		return nil, w.refuseFor(w.met, len(w.edits))
	}
	return patched, nil
}

// writeEdits patches the records that are wanted, and notes the obstacles that it meets.
func (w *writer) writeEdits(wanted func(e edit, layer string) bool) error {
	for _, e := range w.edits {
		jobs, err := w.jobsOf(e)
		if err != nil {
			return refuse(placeOf(w.checkout.Find(e.name())), e.name(), err)
		}
		for _, j := range jobs {
			if !wanted(e, j.layer) {
				continue
			}
			err := j.run()
			if b, isBarred := errors.AsType[barrier](err); isBarred {
				w.met = append(w.met, j.obstacle(b))
			} else if err != nil {
				return refuse(placeOf(j.rec), e.name(), err)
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

// bytes returns an open file with its changes.
func (w *writer) bytes(path string) (data []byte, err error) {
	var text string
	f := w.open[path]
	if f.book != nil {
		return w.saveBook(path, f.book)
	} else if f.po != nil {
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

// record is [writer.record] for a record that the job is to change.
func (j *job) record(in *source.Input, opts source.Options, rec *source.Record, add bool) (record, error) {
	text, err := j.writer.record(in, opts, rec, add)
	if r, isRow := text.(*row); isRow {
		r.job = j
	}
	return text, err
}

// record returns the text of a record that was read. With add, it returns a new
// record after that one, or in an input that has none.
func (w *writer) record(in *source.Input, opts source.Options, rec *source.Record, add bool) (record, error) {
	at := in.Place()
	if rec != nil && !add {
		at = rec.Place()
	}
	if in.Format.ReadOnly() {
		return nil, readOnly(in, at)
	}
	f, err := w.openFile(in, opts, w.checkout.Data(in.File))
	if err != nil {
		return nil, err
	} else if f.document != nil {
		return f.document.record(in, opts, rec, add)
	}
	t := f.table
	if f.book != nil {
		if t, err = f.book.sheet(in, opts); err != nil {
			return nil, err
		}
		t.unfilled = w.unfilled[in.Place()]
	}
	t.plain, t.blankEmptied = w.plain, w.opts.BlankEmptied && !w.plain
	switch why := w.inUse(in); {
	case why == nil:
		return t.record(in, rec, add), nil
	case add:
		return nil, barrier{at: at, why: why}
	default:
		return barredRecord{t.record(in, rec, false), barrier{at: at, why: why}}, nil
	}
}

// openFile returns the file of an input, which has some bytes unless it is open already.
func (w *writer) openFile(in *source.Input, opts source.Options, data []byte) (f *openFile, err error) {
	if f = w.open[in.File]; f != nil {
		return f, nil
	}
	f = new(openFile)
	if in.Format == source.XLSX {
		f.book, err = openBook(in.File, data)
	} else if f.text, err = parse.ReadText(in.File, data, parse.TextOptions{Encoding: opts.Encoding}); err == nil && in.Format.IsTable() {
		f.table, err = readTable(in, opts, f.text.Content)
	} else if err == nil {
		f.document, err = readDocument(in, f.text.Content, w.plain)
	}
	if err == nil {
		w.open[in.File] = f
	}
	return f, err
}

func (w *writer) isKeyless(rec *source.Record) bool {
	return rec != nil && !rec.Input.Single && w.checkout.SourceOf(rec.Input).Options.Keyless
}
