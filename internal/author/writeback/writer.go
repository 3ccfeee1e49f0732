package writeback

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/schema"
)

// A writer turns an intent into patched files.
type writer struct {
	*session
	*intent
	plain  bool // spell values in the surest way, not as their neighbours are
	edited map[itemreg.StringHash]bool
	open   map[string]*openFile
	joins  []*join     // read on first use
	homes  []candidate // made on first use
}

// An openFile is the text of a file, and the changes to it. It is a table or a document.
type openFile struct {
	text     parse.Text
	table    *table
	document *document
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
}

func newContent(key string) content { return content{key: key, parts: map[string]any{}} }

func newWriter(s *session, in *intent, plain bool) *writer {
	w := &writer{session: s, intent: in, plain: plain, edited: map[itemreg.StringHash]bool{}, open: map[string]*openFile{}}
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
	for _, e := range w.edits {
		if err := w.edit(e); err != nil {
			rec := w.checkout.Find(e.name())
			if rec == nil {
				return nil, refuse(source.Place{}, e.name(), err)
			} else if !rec.Input.Format.ReadOnly() {
				return nil, refuse(rec.Place(), e.name(), err)
			}
			locked = append(locked, problemsOf(rec.Place(), e.name(), err)...)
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
		if !bytes.Equal(data, w.checkout.Data(path)) {
			patched[path] = data
		}
	}
	return patched, nil
}

func (f *openFile) bytes() (data []byte, err error) {
	var text string
	if f.table != nil {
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
	f := w.open[in.File]
	if f == nil {
		text, err := parse.ReadText(in.File, w.checkout.Data(in.File), parse.TextOptions{Encoding: opts.Encoding})
		if err != nil {
			return nil, err
		}
		f = &openFile{text: text}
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
	}
	if f.table != nil {
		return f.table.record(in, rec, add), nil
	}
	return f.document.record(in, opts, rec, add)
}

func (w *writer) isKeyless(rec *source.Record) bool {
	return rec != nil && !rec.Input.Single && w.checkout.SourceOf(rec.Input).Options.Keyless
}

// A job is one edit on its way into its files.
type job struct {
	*writer
	item     *source.Record // nil if it is new
	in       *source.Input
	options  source.Options
	text     record
	old, def itemreg.Definition
	kind     string // that it has or inherits
	was, now content
	rows     []*joinedRow
}

func (w *writer) edit(e edit) (err error) {
	j := &job{writer: w, was: newContent(""), now: newContent("")}
	var beside *source.Record
	if e.old != nil {
		j.old, j.item = e.old.Definition(), w.checkout.Find(e.old.Name())
		j.in, beside = j.item.Input, j.item
	} else if j.in, beside, err = w.homeOf(e.now); err != nil {
		return err
	}
	if j.in.Format.ReadOnly() && w.follows(e) && j.old.Name == e.now.Name() {
		return nil // the old name that it uses still leads to the item
	}
	if j.in.Format.ReadOnly() && e.old != nil && e.now != nil {
		return parse.Errorf(placeOfChange(j.item, j.old, e.now.Definition()), "%v", readOnly(j.in.Format))
	}
	j.options = w.checkout.SourceOf(j.in).Options
	if j.text, err = w.record(j.in, j.options, beside, e.old == nil); err != nil {
		return err
	}
	if e.now == nil {
		return errors.Join(j.text.remove(), j.removeRows())
	}
	j.def, j.kind = e.now.Definition(), e.now.Kind()
	t := w.typeOf(e.now)
	ids := usesIDs(j.old.Fields, t)
	j.was.fields, j.now.fields = w.spell(w.base, j.old.Fields, t, ids), w.spell(w.want, j.def.Fields, t, ids)
	if err := j.setParts(); err != nil {
		return err
	}
	if e.old == nil && beside != nil {
		j.meetConditions(beside, t)
	}
	if err := j.writeRows(); err != nil {
		return err
	}
	return j.text.write(j.was, j.now, t)
}

// meetConditions gives a new record what its neighbour has for the setting "where" alone, so that it is read too.
func (j *job) meetConditions(beside *source.Record, t *schema.Type) {
	for _, name := range j.in.Conditions {
		if text, err := j.record(j.in, j.options, beside, false); err == nil && !j.in.IsField(name, t) && text.part(name) != nil {
			j.set(name, text.part(name))
		}
	}
}

// typeOf returns the type of an item's fields. A template with no kind has that of a child.
func (w *writer) typeOf(it *itemreg.Item) *schema.Type {
	for it.Kind() == "" && it.IsTemplate() {
		children := slices.Collect(w.want.Children(it.Hash()))
		if len(children) == 0 {
			break
		}
		it = children[0]
	}
	if w.want.Schema() == nil {
		return nil
	}
	return w.want.Schema().Kind(it.Kind()).Type()
}

// unprefixed returns a name as the job's file writes it.
func (j *job) unprefixed(name string) (string, error) {
	key, ok := strings.CutPrefix(name, j.options.Prefix)
	if name != "" && (!ok || key == "") {
		return "", fmt.Errorf("the names and parents in this file start with %q, and %q does not", j.options.Prefix, name)
	}
	return key, nil
}

// set changes what stands under the name of a part. nil removes it.
func (j *job) set(name string, v any) {
	if old := j.text.part(name); old != nil {
		j.was.parts[name] = old
	}
	if delete(j.now.parts, name); v != nil {
		j.now.parts[name] = v
	}
}

// part returns what is to stand under a name.
func (j *job) part(name string) any {
	_, changed := j.was.parts[name]
	if v, ok := j.now.parts[name]; ok || changed {
		return v
	}
	return j.text.part(name)
}

func unlessZero[T comparable](v T) any {
	var zero T
	if v == zero {
		return nil
	}
	return v
}

func (j *job) setParts() (err error) {
	o, parts := j.options, j.in.Parts(j.options)
	if o.Keyless && !j.in.Single && j.old.Name != j.def.Name {
		return errors.New("the records of this file have no key, and are named after their content")
	}
	j.was.key, _ = j.unprefixed(j.old.Name)
	if j.now.key, err = j.unprefixed(j.def.Name); err != nil && !o.Keyless {
		return err
	}
	switch kind := cmp.Or(parts.Kind, "kind"); {
	case j.def.Kind == j.old.Kind:
	case j.def.Kind == o.Kind && j.text.part(kind) == nil:
	default:
		j.set(kind, unlessZero(j.def.Kind))
	}
	if j.def.Parent != j.old.Parent {
		parent, err := j.unprefixed(j.def.Parent)
		if err != nil {
			return err
		}
		j.set(cmp.Or(parts.Parent, "parent"), unlessZero(parent))
	}
	if j.def.Template != j.old.Template && !o.Templates && o.TemplateHas == "" {
		j.set(cmp.Or(parts.Template, "template"), unlessZero(j.def.Template))
	}
	if err := j.setKey(); err != nil {
		return err
	}
	j.setTags(parts.Tags)
	for _, lang := range keysOf(j.old.Labels, j.def.Labels) {
		if label := at(j.def.Labels, lang); label != at(j.old.Labels, lang) {
			j.setLabel(parts.Labels, lang, label)
		}
	}
	return nil
}
