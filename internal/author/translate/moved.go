package translate

import (
	"regexp"

	"github.com/itemreg/itemreg/internal/author/phrase"
	"github.com/itemreg/itemreg/internal/lookup"
)

// A listEntry tells the text of a list's entry by its source, wherever in the list it stands.
type listEntry struct {
	phrase.ID // without the indexes
	source    string
}

var index = regexp.MustCompile(`\[\d+\]`)

func entryOf(id phrase.ID, source string) listEntry {
	id.Field = index.ReplaceAllString(id.Field, "[]")
	return listEntry{id, plain(source)}
}

// leftBehind returns the stale translations in lists by what they were made from. When a text
// editor moves an entry, a translation table keeps its text at the old index.
func leftBehind(list []phrase.Translation, marks *phrase.Marks) map[listEntry]string {
	drafts := map[listEntry]string{}
	for _, t := range list {
		if !index.MatchString(t.Field) {
			continue
		} else if state, was := marks.State(t); state == phrase.Stale && was != "" && !sameText(was, t.Source) {
			drafts[entryOf(t.ID, was)] = marks.Draft(t)
		}
	}
	return drafts
}

// moves returns the phrases for those of a document's entries that have moved in their lists since the export.
// A source that a list has or had twice tells no entry.
func (im *importer) moves(d *Document, lang string) map[*Entry]*phrase.Phrase {
	then, now := map[listEntry][]*Entry{}, map[listEntry][]*phrase.Phrase{}
	seen := map[string]bool{}
	for i, e := range d.Entries {
		id, _ := phrase.ParseID(e.Context)
		it := lookup.Any(im.finder.Snapshot, id.Item)
		if it == nil || !index.MatchString(id.Field) {
			continue
		}
		id.Item = it.Name()
		key := entryOf(id, e.Source)
		if then[key] = append(then[key], &d.Entries[i]); seen[id.Item] {
			continue
		}
		seen[id.Item] = true
		for _, p := range im.finder.ByField(it) {
			source, _ := p.In(im.From())
			key := entryOf(p.ID, source)
			now[key] = append(now[key], p)
		}
	}
	moves := map[*Entry]*phrase.Phrase{}
	for key, entries := range then {
		if len(entries) != 1 || len(now[key]) != 1 {
			continue
		}
		// One with another translation may be an entry that always had these words.
		if text, _ := now[key][0].In(lang); entries[0].isFor(text) || sameText(text, entries[0].Text) {
			moves[entries[0]] = now[key][0]
		}
	}
	return moves
}
