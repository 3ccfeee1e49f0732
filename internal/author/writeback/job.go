package writeback

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A job is the part of an edit that concerns one layer's record, or the item's own, on its way into its files.
type job struct {
	*writer
	edit     edit
	layer    string
	over     bool           // the record lies over an earlier one
	gone     bool           // it is to be removed
	item     *source.Record // that defines the item, or nil if it is new
	stacked  *source.Record // the layer's in the item's stack, which may stand only for rows of joins, or nil
	rec      *source.Record // the layer's in a source file, or nil
	in       *source.Input
	options  source.Options
	text     record
	old, def commit.Definition // what the layer says
	kind     string            // that the item has or inherits
	was, now content
	rows     []*joinedRow
	inJoin   bool                          // it is writing one of those
	cells    map[project.Slot][]joinedCell // see cellsFor
	shown    map[string]any                // see shownFields
}

func (j *job) run() (err error) {
	if j.edit.now != nil {
		j.kind = j.edit.now.Kind()
	}
	beside := j.rec
	switch {
	case j.rec != nil:
		j.in = j.rec.Input
	case j.gone:
		return j.removeRows()
	case !j.over:
		j.in, beside, err = j.homeOf(j.edit.now, j.layer)
	case j.joinsSuffice():
		return j.writeRows()
	default:
		j.in, beside, err = j.homeOver(j.item, j.edit.now, j.layer)
	}
	if err != nil {
		return err
	}
	j.options = j.checkout.SourceOf(j.in).Options
	if j.mayStay() {
		return j.writeRows()
	} else if !j.gone && (j.rec != nil || !j.over) {
		j.placeTexts()
	}
	if j.in.Format.ReadOnly() && j.rec != nil && !j.gone {
		if j.joinsTakeLabels(); j.saysTheSame() {
			return j.writeRows()
		}
		return readOnly(j.in, j.rec.Place())
	}
	if j.text, err = j.record(j.in, j.options, beside, j.rec == nil); err != nil {
		return err
	}
	if j.gone {
		j.leaveTrace(j.in, &trace{Row: traceOfRow(j.text, j.leavesOut)})
		return errors.Join(j.text.remove(), j.removeRows())
	} else if j.rec == nil {
		bringBack(j.text, j.formerRecord(), j.leavesOut)
	}
	t := j.typeOf(j.edit.now)
	if j.over && j.rec == nil {
		j.introduce(t)
	}
	ids := usesIDs(j.old, t)
	j.was.fields, j.now.fields = j.spell(j.base, j.old.Fields, t, ids), j.spell(j.want, j.def.Fields, t, ids)
	j.was.changes, j.now.changes = j.spellChanges(j.base, j.old.Relative, t, ids), j.spellChanges(j.want, j.def.Relative, t, ids)
	if err := j.setParts(); err != nil {
		return err
	}
	if j.rec == nil && beside != nil {
		j.meetConditions(beside, t)
	}
	if err := j.writeRows(); err != nil {
		return err
	}
	if j.isSpent() && j.text.remove() == nil { // one that is all of its file stays
		j.leaveTrace(j.in, &trace{Row: traceOfRow(j.text, j.leavesOut)})
		return nil
	}
	if j.options.Where != "" && !j.options.Keyless && (j.over || j.rec == nil) {
		j.filtered = append(j.filtered, placed{j.edit.now.Name(), j.layer, j.in})
	}
	return j.text.write(j.was, j.now, t)
}

// saysTheSame reports whether the job leaves its record as it is.
func (j *job) saysTheSame() bool {
	old, now := j.old, j.def
	old.Labels, old.Fields, now.Labels, now.Fields = nil, nil, nil, nil
	return reflect.DeepEqual(old, now) && maps.Equal(j.old.Labels, j.def.Labels) && (len(j.old.Fields)+len(j.def.Fields) == 0 || reflect.DeepEqual(j.old.Fields, j.def.Fields))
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

// setParents writes the record's parents under a name. The item itself is among them if the record is only to change it.
func (j *job) setParents(name string) error {
	parents, self := j.def.Parents(), j.selfAmong(j.text.part(name))
	// A document with a key of its own for parents is another program's, which may take any other record for a replacement.
	if j.over && j.rec == nil && (j.checkout.SourceOf(j.in).Mode == project.Replace || j.options.Parent != "" && !j.in.Format.IsTable()) {
		self = 0
	} else if slices.Equal(parents, j.old.Parents()) && (self < 0 || j.old.Name == j.def.Name) {
		return nil
	}
	if self >= 0 {
		parents = slices.Insert(parents, min(self, len(parents)), j.def.Name)
	}
	for i, parent := range parents {
		var err error
		if parents[i], err = j.unprefixed(parent); err != nil {
			return err
		}
	}
	switch len(parents) {
	case 0:
		j.set(name, nil)
	case 1:
		j.set(name, parents[0])
	default:
		j.set(name, value.ListOf(parents))
	}
	return nil
}

func (j *job) setParts() (err error) {
	o, parts := j.options, j.in.Parts(j.options)
	if o.Keyless && !j.in.Single && j.old.Name != j.def.Name {
		return errors.New("the records of this file have no key, and are named after their content")
	}
	if j.rec != nil {
		j.was.key, _ = j.unprefixed(j.rec.WrittenName())
	}
	if j.now.key, err = j.key(); err != nil && !o.Keyless {
		return err
	}
	switch kind := cmp.Or(parts.Kind, "kind"); {
	case j.def.Kind == j.old.Kind:
	case j.def.Kind == o.Kind && j.text.part(kind) == nil:
	default:
		j.set(kind, unlessZero(j.def.Kind))
	}
	if err := j.setParents(cmp.Or(parts.Parent, "parent")); err != nil {
		return err
	}
	if len(j.def.Relative) > 0 && j.def.SkipUnfit != j.old.SkipUnfit && (len(j.old.Relative) > 0 || !o.SkipUnfit) {
		j.set("$on_unfit", map[bool]string{true: "skip", false: "error"}[j.def.SkipUnfit])
	}
	if j.def.Template != j.old.Template && !o.Templates && o.TemplateHas == "" {
		j.set(cmp.Or(parts.Template, "template"), unlessZero(j.def.Template))
	}
	if err := j.setKey(); err != nil {
		return err
	}
	j.setTags(parts.Tags)
	for _, lang := range value.SortedKeys(j.old.Labels, j.def.Labels) {
		if label := at(j.def.Labels, lang); label != at(j.old.Labels, lang) {
			j.setLabel(parts.Labels, lang, label)
		}
	}
	return nil
}
