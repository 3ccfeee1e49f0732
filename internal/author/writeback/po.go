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
		f.po.Add(po.Entry{Context: phrase.ID{Item: r.key, Field: r.slot.Field}.String(), Source: j.original(r.slot), Text: text})
		return nil
	}
	i, slot := r.row.Record.Index(), t.Slot(r.row, col)
	if r.removed {
		f.po.Remove(i)
		return nil
	}
	e := f.po.Entries[i]
	if r.key != r.row.Key {
		e.Context = r.key + strings.TrimPrefix(e.Context, r.row.Key)
	}
	if changed {
		e.Source, e.Text, e.PreviousSource = j.original(slot), text, ""
		e.SetFuzzy(false)
	}
	f.po.Set(i, e)
	return nil
}

// original returns the text that a translation of the job's item is made from. An item
// that has none in the project's language has its name, since an entry needs a msgid.
// A translation that a revert brings back has the text that it had, and so is as stale as it was.
func (j *job) original(slot project.Slot) string {
	if former := j.formerText(slot); former != nil && former.MsgID != "" {
		return former.MsgID
	}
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
