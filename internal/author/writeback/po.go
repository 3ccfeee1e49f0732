package writeback

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/phrase"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/language"
	"github.com/itemreg/itemreg/internal/syntax/po"
	"github.com/itemreg/itemreg/internal/value"
)

// writeEntry is writeRow for a PO file.
func (j *job) writeEntry(r *joinedRow) error {
	t := r.table
	f := j.open[t.Input.File]
	if f == nil {
		file, err := po.Read(t.Input.File, j.checkout.Data(t.Input.File))
		if err != nil {
			return err
		}
		f = &openFile{po: file}
		j.open[t.Input.File] = f
	}
	col := t.Columns[0]
	text, changed := r.cells[col]
	if r.isNew {
		e := po.Entry{Context: phrase.ID{Item: r.key, Field: r.slot.Field}.String(), Source: j.original(r.slot), Text: text}
		j.formerEntry(r, r.slot).restore(&e)
		f.po.Add(e)
		return nil
	}
	i, slot := r.row.Record.Index(), t.Slot(r.row, col)
	e := f.po.Entries[i]
	if r.trace != nil {
		r.trace.Entry = traceOfEntry(e, r)
	}
	if r.removed {
		f.po.Remove(i)
		return nil
	}
	if r.key != r.row.Key {
		e.Context = r.key + strings.TrimPrefix(e.Context, r.row.Key)
	}
	if changed {
		e.Source, e.Text, e.PreviousSource = j.original(slot), text, ""
		e.SetFuzzy(false)
		j.formerEntry(r, slot).restore(&e)
	}
	f.po.Set(i, e)
	return nil
}

// An entryTrace is what an entry said besides its translation. Its source tells whether that was stale.
type entryTrace struct {
	Source     string   `msgpack:"s,omitempty"`
	Draft      string   `msgpack:"d,omitempty"`
	Previous   string   `msgpack:"p,omitempty"`
	Flags      []string `msgpack:"f,omitempty"`
	Notes      []string `msgpack:"n,omitempty"`
	References []string `msgpack:"r,omitempty"`
}

func traceOfEntry(e po.Entry, r *joinedRow) *entryTrace {
	t := &entryTrace{Source: e.Source, Previous: e.PreviousSource, Flags: slices.Clone(e.Flags)}
	if e.Fuzzy() {
		t.Draft = e.Text
	}
	if r.removed { // else they stay
		t.Notes, t.References = e.Notes, e.References
	}
	return t
}

// formerEntry returns, in a revert, what the entry of a row said before, or nil.
func (j *job) formerEntry(r *joinedRow, slot project.Slot) *entryTrace {
	if former := cmp.Or(r.former, j.formerText(slot)); former != nil {
		return former.Entry
	}
	return nil
}

// restore does nothing if t is nil.
func (t *entryTrace) restore(e *po.Entry) {
	if t != nil {
		e.Source, e.Text, e.PreviousSource = cmp.Or(t.Source, e.Source), cmp.Or(e.Text, t.Draft), t.Previous
		e.Flags, e.Notes, e.References = t.Flags, t.Notes, t.References
	}
}

// original returns the text that a translation of the job's item is made from. An item
// that has none in the project's language has its name, since an entry needs a msgid.
func (j *job) original(slot project.Slot) string {
	texts, lang := j.edit.now.Labels(), j.project.Language()
	if slot.Field != "" {
		path, _ := value.ParsePath(slot.Field) // it is the text of one
		v, _ := path.Get(j.shownFields())
		languages, _ := v.(map[string]any)
		texts = map[string]string{}
		for lang, text := range languages {
			texts[lang], _ = text.(string)
		}
	}
	for _, have := range slices.Sorted(maps.Keys(texts)) {
		if language.Same(have, lang) {
			lang = have
		}
	}
	return cmp.Or(texts[lang], j.def.Name)
}

// shownFields returns the fields that the item is to have after the change.
func (j *job) shownFields() map[string]any {
	if j.shown == nil {
		j.shown = j.edit.now.Fields()
	}
	return j.shown
}
