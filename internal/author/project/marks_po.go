package project

import (
	"maps"
	"slices"

	"github.com/itemreg/itemreg/internal/author/phrase"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/language"
	"github.com/itemreg/itemreg/internal/syntax/po"
)

// poEntries are the [phrase.Entries] of a checkout. They are gathered on first use.
type poEntries struct {
	checkout  *Checkout
	byPlace   map[entryKey][]poEntry
	languages []string
	confirmed map[string]map[int]*phrase.Entry // those that have changed, by file and index
}

type entryKey struct {
	phrase.ID
	lang string
}

type poEntry struct {
	*phrase.Entry
	built string // what the build takes from it
}

func (p *Project) poJoins() []*join {
	return slices.DeleteFunc(slices.Clone(p.joins), func(j *join) bool {
		return !slices.ContainsFunc(j.patterns, func(pat pattern) bool { return j.Options.IsPO(pat.text) })
	})
}

func (p *poEntries) gather() {
	if p.byPlace != nil {
		return
	}
	p.byPlace, p.confirmed = map[entryKey][]poEntry{}, map[string]map[int]*phrase.Entry{}
	c, only := *p.checkout, *p.checkout.Project
	only.joins, c.Project = only.poJoins(), &only
	for _, t := range c.Joined() {
		if t.Input.Format != source.PO || len(t.Rows) == 0 {
			continue
		}
		p.languages = append(p.languages, t.Lang)
		for i := range t.Rows {
			row := &t.Rows[i]
			e := &phrase.Entry{From: only.Language(), Source: row.Source, Fuzzy: row.Fuzzy,
				Text: cell{row.Record, source.POText}.text(), PreviousSource: cell{row.Record, source.POPrevious}.text()}
			if row.Item == nil || e.Text == "" {
				continue
			}
			e.Changed = func() {
				if p.confirmed[t.Input.File] == nil {
					p.confirmed[t.Input.File] = map[int]*phrase.Entry{}
				}
				p.confirmed[t.Input.File][row.Record.Index()] = e
			}
			slot := t.Slot(row, t.Columns[0])
			key := entryKey{phrase.ID{Item: row.Item.Name, Field: slot.Field}, language.Key(slot.Lang)}
			p.byPlace[key] = append(p.byPlace[key], poEntry{e, t.Text(row, t.Columns[0])})
		}
	}
}

func (p *poEntries) Entry(t phrase.Translation) *phrase.Entry {
	p.gather()
	for _, e := range slices.Backward(p.byPlace[entryKey{t.ID, language.Key(t.Lang)}]) {
		if e.built == t.Text {
			return e.Entry
		}
	}
	return nil
}

func (p *poEntries) Languages() []string {
	p.gather()
	return p.languages
}

// Patched returns the PO files in which entries have been confirmed, by path.
func (m *Marks) Patched() (map[string][]byte, error) {
	patched := map[string][]byte{}
	for _, path := range slices.Sorted(maps.Keys(m.entries.confirmed)) {
		f, err := po.Read(path, m.entries.checkout.Data(path))
		if err != nil {
			return nil, err
		}
		for i, now := range m.entries.confirmed[path] {
			e := f.Entries[i]
			e.Source, e.PreviousSource = now.Source, now.PreviousSource
			e.SetFuzzy(now.Fuzzy)
			f.Set(i, e)
		}
		if patched[path], err = f.Bytes(); err != nil {
			return nil, err
		}
	}
	return patched, nil
}
