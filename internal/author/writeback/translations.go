package writeback

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/language"
	"github.com/itemreg/itemreg/internal/syntax/po"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// This file finds the place of a translation, of a label or a field of the type text, among the joins.

var listIndex = regexp.MustCompile(`\[\d+\]`)

// anyEntry returns a path that is the same for all entries of the lists on its way.
func anyEntry(field string) string {
	if !strings.Contains(field, "[") {
		return field
	}
	return listIndex.ReplaceAllString(field, "[]")
}

// isJoined reports whether only a join gives the job's record a translation.
func (j *job) isJoined(slot project.Slot) bool {
	return j.stacked != nil && j.checkout.JoinedFrom(j.stacked, slot) != nil
}

// A joinedCell is the place of one translation in the item's rows.
type joinedCell struct {
	*joinedRow
	col project.JoinedColumn
}

// folded returns a slot that is the same for all spellings of its language.
func folded(slot project.Slot) project.Slot {
	if slot.Field != "" { // a label has a language as it is spelt
		slot.Lang = language.Key(slot.Lang)
	}
	return slot
}

// cellsFor returns the cells, blank or not, that the item's rows had for a translation.
func (j *job) cellsFor(slot project.Slot) []joinedCell {
	if j.cells == nil {
		j.cells = map[project.Slot][]joinedCell{}
		for _, r := range j.joined() {
			for _, col := range r.table.Columns {
				if !r.table.Tags && !r.isNew {
					at := folded(r.table.Slot(r.row, col))
					j.cells[at] = append(j.cells[at], joinedCell{r, col})
				}
			}
		}
	}
	return j.cells[folded(slot)]
}

// changeJoined changes a translation, or with "" removes it, in each join that has it, and reports whether one has.
func (j *job) changeJoined(slot project.Slot, text string) (found bool) {
	for _, c := range j.cellsFor(slot) {
		if c.table.Text(c.row, c.col) != "" && (!c.foreign || j.stacked != nil && j.checkout.JoinedFrom(j.stacked, slot) == c.row.Record) {
			c.cells[c.col], _ = c.table.TextCell(text)
			c.removed, found = text == "" && c.table.HasRowForEach(), true
		}
	}
	return found
}

// addJoined adds a translation to a join that has others of its field and language or, unless known, to the one that is most like that.
func (j *job) addJoined(slot project.Slot, text string, known bool) bool {
	if j.bringTextBack(slot, text) {
		return true
	} else if j.lent[itemSlot{j.def.Name, slot}] == "" && j.wasInRecord(func(t *trace) bool { return t.hasText(slot) }) {
		return false
	}
	layer := cmp.Or(j.lent[itemSlot{j.def.Name, slot}], j.layer)
	for _, c := range j.cellsFor(slot) {
		isOwn := c.table.Options.Layer == layer || !c.foreign && layer == j.layer
		if cell, isListed := c.table.TextCell(text); isOwn && isListed && !c.table.Input.Format.ReadOnly() {
			c.cells[c.col], c.removed = cell, false
			return true
		}
	}
	isOriginal := language.Same(slot.Lang, j.project.Language()) || language.Same(slot.Lang, j.options.Lang)
	best := j.placeFor(wantedPlace{j.kind, layer, slot, known, isOriginal})
	if best.newFile != "" {
		best.table = j.addFile(best.table, best.newFile, slot.Lang)
	}
	if best.table != nil {
		j.addCell(best.table, slot, text)
	}
	return best.table != nil
}

// A wantedPlace has all that the choice of a join for a new translation depends on, but for the joins.
type wantedPlace struct {
	kind, layer string
	slot        project.Slot
	known       bool // the join must have others of its field and language
	isOriginal  bool // the text is in the language of its source
}

// fitsPO reports whether a join is a PO file that may get its first translation for the kind.
// A table may not, since its name or its keys can tie it to the kinds that it has.
func (want wantedPlace) fitsPO(t *join) bool {
	return t.Input.Format == source.PO && t.Kind == "" && t.Options.Layer == want.layer && !want.isOriginal
}

// A joinPlace is a join, which may be nil, or a new file like it.
type joinPlace struct {
	table   *join
	newFile string
}

// placeFor returns the join that a revert's row came from, or else that which is most
// like what is wanted. It looks through all joins once for all items that want the same.
func (j *job) placeFor(want wantedPlace) joinPlace {
	exactly := want
	exactly.known = true
	if former := j.bestPlace(j.formerJoins(), exactly); former.table != nil {
		return former
	}
	best, isFound := j.places[want]
	if !isFound {
		best = j.bestPlace(j.tables(), want)
		j.places[want] = best
	}
	return best
}

func (j *job) bestPlace(joins []*join, want wantedPlace) (best joinPlace) {
	const hasLang, hasField, hasKind = 1, 2, 4
	slot, bestLikeness := want.slot, -1
	for _, t := range joins {
		likeness, file := 0, ""
		if !t.Tags && j.takes(t, want.layer) {
			likeness = hasKind
		} else if !want.fitsPO(t) {
			continue
		}
		if t.langs[slot.Lang] {
			likeness += hasLang
		}
		if t.fields[anyEntry(slot.Field)] || t.Input.Format == source.PO || t.FieldColumn != "" && len(t.Rows) == 0 {
			likeness += hasField
		}
		if likeness <= bestLikeness || want.known && likeness < hasLang+hasField+hasKind {
			continue
		}
		_, isNew, ok := t.ColumnFor(slot)
		if !ok && !want.known {
			file = j.fileFor(t, slot)
		}
		if ok && (!isNew || !isLocked(t.Input)) && !t.Input.Format.ReadOnly() || file != "" {
			best, bestLikeness = joinPlace{t, file}, likeness
		}
	}
	return best
}

// addCell writes a translation in a table that can take it, with a new column or row if need be, and returns its row.
func (j *job) addCell(t *join, slot project.Slot, text string) *joinedRow {
	col, isNew, _ := t.ColumnFor(slot)
	if t.note(slot) || isNew {
		clear(j.places)
	}
	if isNew {
		t.AddColumn(col)
	}
	i := -1
	if !t.HasRowForEach() {
		i = slices.IndexFunc(j.joined(), func(r *joinedRow) bool {
			return r.table == t && (t.FieldColumn == "" || r.isNew && r.slot.Field == slot.Field || !r.isNew && t.Slot(r.row, col).Field == slot.Field)
		})
	}
	if i < 0 {
		j.addRow(t).slot = slot
		i = len(j.rows) - 1
	}
	j.rows[i].cells[col], _ = t.TextCell(text)
	return j.rows[i]
}

// fileFor returns the path of a new file like a table's that would take a translation, or "". A workbook must have just that table.
func (w *writer) fileFor(t *join, slot project.Slot) string {
	isTaken := func(other *join) bool {
		return other.SameEntry(t.Joined) && language.Same(other.Lang, slot.Lang) || other != t && other.Input.File == t.Input.File && t.Input.Sheet != ""
	}
	if t.Lang == slot.Lang || slices.ContainsFunc(w.joins, isTaken) || t.Input.Format.ReadOnly() {
		return ""
	} else if _, _, ok := t.In("", slot.Lang).ColumnFor(slot); !ok {
		return ""
	}
	return t.FileFor(w.project, slot.Lang)
}

// addFile starts a file for a language. It is a copy of another without the rows, and so is written alike. It returns nil if that fails.
func (w *writer) addFile(like *join, path, lang string) *join {
	t := newJoin(like.In(path, lang))
	t.kinds = like.kinds
	maps.Copy(t.fields, like.fields)
	model := []byte("{}\n") // for the first file of a pattern
	if like.Input.File != "" {
		model = w.data(like.Input.File)
	}
	if like.Input.Format == source.PO {
		w.open[path] = &openFile{po: po.New(path, lang)}
	} else if err := w.openEmptied(t, model); err != nil {
		delete(w.open, path)
		return nil
	}
	w.joins = append(w.joins, t)
	clear(w.places)
	return t
}

func (w *writer) openEmptied(t *join, data []byte) error {
	if _, err := w.openFile(t.Input, t.Options, data); err != nil {
		return err
	}
	for _, rec := range t.Records {
		text, err := w.record(t.Input, t.Options, rec, false)
		if err != nil {
			return err
		} else if t.Flat {
			for _, m := range text.(*entry).node.Members {
				m.Remove()
			}
		} else if err := text.remove(); err != nil {
			return err
		}
	}
	return nil
}

// A translated is the value of a field of the type text.
type translated struct {
	path  value.Path
	texts map[string]any
}

// translatedIn returns the texts among some fields, by their paths. It gives those that are plain their language.
func translatedIn(fields map[string]any, t *schema.Type) map[string]translated {
	found := map[string]translated{}
	t.WalkTexts(fields, func(text schema.Occurrence) {
		path, _ := value.ParsePath(text.Path()) // it is the text of one
		texts, isMap := text.Value.(map[string]any)
		if !isMap {
			texts = map[string]any{language.Default: text.Value}
		}
		found[text.Path()] = translated{path, texts}
	})
	return found
}

// drop takes a language out of the text in some fields, and with it the maps that had nothing else.
func (x translated) drop(fields map[string]any, lang string) {
	delete(x.texts, lang)
	_ = x.path.Set(fields, x.texts) // it was there
	for path := x.path; len(path) > 0 && path[len(path)-1].Index < 0; path = path[:len(path)-1] {
		if v, _ := path.Get(fields); !isEmpty(v) {
			break
		}
		path.Unset(fields)
	}
}

// placeTexts gives the joins the translations of fields that they have or take. What the
// job's record said and is to say is then without those.
func (j *job) placeTexts() {
	t := j.typeOf(j.edit.now)
	if !t.HasTexts() || len(j.tables()) == 0 {
		return
	}
	old, now := translatedIn(j.old.Fields, t), translatedIn(j.def.Fields, t)
	for _, field := range value.SortedKeys(old, now) {
		was, is := old[field], now[field]
		own := 0 // languages in the record
		for lang := range was.texts {
			own += count(!j.isJoined(project.Slot{Field: field, Lang: lang}))
		}
		for _, lang := range value.SortedKeys(was.texts, is.texts) {
			slot := project.Slot{Field: field, Lang: lang}
			before, had := was.texts[lang]
			text, _ := is.texts[lang].(string)
			joined := had && j.isJoined(slot)
			if had && before != is.texts[lang] {
				j.changeJoined(slot, text)
			}
			if joined {
				was.drop(j.old.Fields, lang)
			}
			if text != "" && (joined || !had && j.addText(slot, text, own > 1)) {
				is.drop(j.def.Fields, lang)
			}
		}
	}
}

// addText adds a translation to a join, unless it belongs in the record. hasOthers says that some are there already.
func (j *job) addText(slot project.Slot, text string, hasOthers bool) bool {
	if j.bringTextBack(slot, text) {
		return true
	} else if j.in == nil || j.in.Format.ReadOnly() || j.lent[itemSlot{j.def.Name, slot}] != "" {
		return j.addJoined(slot, text, true) || j.addJoined(slot, text, false)
	}
	isOriginal, hasColumn := language.Same(slot.Lang, cmp.Or(j.options.Lang, language.Default)), false
	field := strings.ToLower(anyEntry(slot.Field))
	for _, name := range j.in.Fields {
		name = strings.TrimPrefix(strings.ToLower(anyEntry(name)), "fields.")
		lang, isInner := strings.CutPrefix(name, field+".")
		isAround := name == field || strings.HasPrefix(field, name+".") || strings.HasPrefix(field, name+"[")
		hasColumn = hasColumn || isInner && language.Same(lang, slot.Lang) || isAround && isOriginal
		hasOthers = hasOthers || isInner && !language.Same(lang, cmp.Or(j.options.Lang, language.Default))
	}
	return !hasColumn && (j.addJoined(slot, text, true) || !isOriginal && !hasOthers && j.addJoined(slot, text, false))
}

// joinsTakeLabels gives the joins each changed label that only they have, or that is new and that they take.
// What the job's record said and is to say is then without those.
func (j *job) joinsTakeLabels() {
	for _, lang := range value.SortedKeys(j.old.Labels, j.def.Labels) {
		slot, text := project.Slot{Lang: lang}, j.def.Labels[lang]
		old, had := j.old.Labels[lang]
		if had && j.isJoined(slot) && (text == old || j.changeJoined(slot, text)) || !had && text != "" && (j.addJoined(slot, text, true) || j.addJoined(slot, text, false)) {
			delete(j.old.Labels, lang)
			delete(j.def.Labels, lang)
		}
	}
}
