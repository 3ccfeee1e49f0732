package writeback

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/schema"
)

// This file shares an edit out among the records of an item, and has what is particular to those of layers.

// saidBy is [commit.Definition.In] for an item, which may be nil.
func saidBy(it *itemreg.Item, layer string) (commit.Definition, bool) {
	if it == nil {
		return commit.Definition{}, false
	}
	return commit.Definition(it.Definition()).In(layer)
}

// layersOf returns "", and the names of the layers that some definitions have.
func layersOf(defs ...commit.Definition) []string {
	names := []string{""}
	for _, def := range defs {
		for _, l := range def.Layers {
			if !slices.Contains(names, l.Name) {
				names = append(names, l.Name)
			}
		}
	}
	return names
}

// definer returns the layer of the record that defines an item. If item is nil, that is the first to say anything in def.
func definer(item *source.Record, def commit.Definition) string {
	if item != nil {
		return item.Layer()
	}
	return project.Definer(def, nil, nil)
}

// firstOf returns the record that added an item, which a layer may have replaced since.
func firstOf(item *source.Record) *source.Record {
	if replaced := item.Replaced(); replaced != nil {
		return replaced[0]
	}
	return item
}

// isLocked reports whether an input is never written, or is a layer's file without the permission.
func isLocked(in *source.Input) bool {
	if in.Format.ReadOnly() || in.Layer == "" {
		return in.Format.ReadOnly()
	}
	info, err := os.Stat(in.File)
	return err == nil && info.Mode().Perm()&0o200 == 0
}

// jobsOf returns a job for each record that an edit changes, adds or removes.
func (w *writer) jobsOf(e edit) (jobs []*job, err error) {
	var old, now commit.Definition
	item := w.checkout.Find(e.name())
	if e.old != nil {
		old = commit.Definition(e.old.Definition())
	}
	if e.now != nil {
		now = commit.Definition(e.now.Definition())
	}
	if err := w.checkWhole(e, item, old, now); err != nil {
		return nil, err
	}
	first, layers := definer(item, now), layersOf(old, now)
	dropped, drops := w.dropped[e.name()]
	if drops {
		layers = []string{dropped}
	} else if item != nil && item.HasOwnLayers() {
		layers = []string{first}
	}
	for _, layer := range layers {
		j := &job{writer: w, edit: e, layer: layer, over: layer != first, item: item, stacked: item.In(layer), was: newContent(""), now: newContent("")}
		if j.stacked != nil && w.checkout.SourceOf(j.stacked.Input) != nil {
			j.rec = j.stacked
		}
		var has bool
		j.old, _ = old.In(layer)
		j.def, has = now.In(layer)
		if j.gone = e.now == nil || drops; j.over && !j.gone {
			j.def.Template = item != nil && item.Template || item == nil && now.Template
			j.old.Template = j.def.Template
		}
		on := w.project.On()
		switch isEarlier := slices.Index(on, layer) < slices.Index(on, first); {
		case j.stacked == nil && (j.gone || j.def.IsSilent() && j.over), !j.gone && j.stacked != nil && reflect.DeepEqual(j.old, j.def):
			continue
		case layer != "" && !slices.Contains(on, layer):
			return nil, fmt.Errorf("the change is to what the layer %s says, which is off: run '%s' first", layer, BuildCommand(append(slices.Clip(w.project.Chosen()), layer)))
		case isEarlier:
			return nil, fmt.Errorf("the layer %s defines this item, so no earlier record counts: make the change in that layer", first)
		case !j.gone && !j.over && (!has || j.def.IsSilent() && !j.old.IsSilent() && len(layersOf(old, now)) > len(layersOf(old))):
			return nil, errors.New("the change would move the item to another layer, which only the files can say: change them in a text editor")
		}
		jobs = append(jobs, j)
	}
	return jobs, nil
}

// checkWhole refuses the edits that no record of an item, which may be nil, can say.
func (w *writer) checkWhole(e edit, item *source.Record, old, now commit.Definition) error {
	layersAlone := func(d commit.Definition) commit.Definition { return commit.Definition{Layers: d.Layers} }
	switch {
	case item == nil:
	case e.old == nil:
		return errors.New("this record has the name, and a layer that is on removes it: choose another, or build without that layer")
	case e.old.IsTemplate() && !item.Template && old.Name != now.Name:
		return errors.New("a layer that is on removes this item, which stays only as a parent: build without that layer first")
	case e.now == nil && item.Replaced() != nil:
		return fmt.Errorf("the layer %s replaces the record at %s, which would come back: remove the layer's first, with 'itemreg rm --layer %[1]s'", item.Layer(), firstOf(item).Place())
	case e.now != nil && item.HasOwnLayers() && !w.follows(layersAlone(old), layersAlone(now)):
		return errors.New("the change is to the layers that an export has written into this record: make it in a text editor")
	}
	return nil
}

// BuildCommand returns the command that builds with some layers.
func BuildCommand(layers []string) string {
	return strings.Join(append([]string{"itemreg build"}, layers...), " --layer ")
}

// mayStay reports whether the record is in a file that is not written, and needs no change since old names go on working.
func (j *job) mayStay() bool {
	if j.rec == nil || j.gone || !isLocked(j.in) && !j.isPassedOver(j.in) || !j.follows(j.old, j.def) || j.movesKey() {
		return false
	}
	j.leave(j.rec)
	return true
}

// leave warns, once for each open workbook and each file of a layer, that a record goes on using an old name.
func (j *job) leave(rec *source.Record) {
	note := func(list *source.Problems, why string) {
		if !slices.ContainsFunc(*list, func(p source.Problem) bool { return p.File == rec.Input.File }) {
			*list = append(*list, parse.Errorf(rec.Place(), "%s, and goes on using the old name, which still leads to the item", why))
		}
	}
	if j.inUse(rec.Input) != nil {
		note(&j.passedOver, "this workbook is open")
	} else if rec.Layer() != "" {
		note(&j.left, "this file of the layer "+rec.Layer()+" is read-only")
	}
}

// joinsSuffice gives the layer's translation and tag tables all that they take, and reports whether that leaves nothing for a record to say.
func (j *job) joinsSuffice() bool {
	j.placeTexts()
	j.joinsTakeLabels()
	j.removeJoinedTags(without(j.old.Tags, j.def.Tags))
	j.def.Tags = slices.DeleteFunc(without(j.def.Tags, j.old.Tags), func(tag string) bool {
		return j.bringTagBack(tag) || !j.wasInRecord(func(t *trace) bool { return slices.Contains(t.Tags, tag) }) && j.addJoinedTag(tag)
	})
	j.old.Labels, j.old.Tags = nil, nil
	return j.def.IsSilent()
}

// introduce adds to what a layer's new record says all that its file needs to find the item.
func (j *job) introduce(t *schema.Type) {
	o := j.options
	if j.def.Kind == "" && (j.in.Parts(o).Kind != "" && o.Where != "" || o.Kind != "" && o.Kind != j.kind) {
		j.def.Kind = j.kind
	}
	j.def.Fields = maps.Collect(maps.All(j.def.Fields))
	j.repeatConditions()
	fields := j.edit.now.Fields()
	for _, p := range keyParts(j.in, o, t) {
		if v := p.in(fields); v != nil {
			_ = p.path.Set(j.def.Fields, v) // a record that lacks it is not verified
		}
	}
	if k := j.want.Schema().Kind(j.kind); j.isKeyedByID() {
		j.def.Fields[k.ID] = fields[k.ID]
	}
}

// isKeyedByID reports whether the job's file names the items that it changes by their numeric ids.
func (j *job) isKeyedByID() bool {
	_, hasID := j.edit.now.ID()
	k := j.want.Schema().Kind(j.kind)
	return hasID && k != nil && strings.EqualFold(j.in.Key, k.ID) && j.checkout.SourceOf(j.in).Mode == project.Patch
}

// key returns what is to name the item in the record.
func (j *job) key() (string, error) {
	id, _ := j.edit.now.ID()
	switch {
	case j.rec == nil && j.over && j.isKeyedByID():
		return textOf(id), nil
	case j.rec != nil && j.old.Name == j.def.Name:
		return j.was.key, nil
	case j.rec != nil && j.over && lookup.Any(j.base, j.rec.WrittenName()) == nil: // it is the id
		return j.was.key, nil
	}
	return j.unprefixed(j.def.Name)
}

// selfAmong returns where the item itself is among what a layer's record has for its parents, or -1.
func (j *job) selfAmong(parents any) int {
	if !j.over || j.edit.old == nil || parents == nil {
		return -1
	}
	isSelf := func(key string) bool {
		it := lookup.Any(j.base, j.options.Prefix+key)
		return it != nil && it.Hash() == j.edit.old.Hash()
	}
	if isSelf(textOf(parents)) {
		return 0
	}
	names := splitTags(parents, j.options.ListSeparator)
	if text, isText := parents.(string); isText {
		names, _ = source.ReadTags(text, j.options.ListSeparator) // it was read before
	}
	return slices.IndexFunc(names, isSelf)
}

// withoutNaming returns what a layer's record, which may be nil, says but for the fields by which its file finds the item.
func withoutNaming(said commit.Definition, rec *source.Record) commit.Definition {
	if rec == nil {
		return said
	}
	names := slices.Concat(rec.Input.KeyFields(), rec.Input.Conditions)
	for _, path := range rec.Input.KeyPaths {
		names = append(names, path.String())
	}
	said.Fields = maps.Clone(said.Fields)
	maps.DeleteFunc(said.Fields, func(field string, _ any) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, field) })
	})
	return said
}

// isSpent reports whether the job leaves a layer's record with nothing to say that earlier records and the joins do not.
func (j *job) isSpent() bool {
	if !j.over || j.rec == nil || j.follows(j.old, j.def) {
		return false
	}
	said := j.withoutRepeats(withoutNaming(j.def, j.rec))
	if said.Kind == j.kindBelow() {
		said.Kind = ""
	}
	said.Labels = maps.Clone(said.Labels)
	maps.DeleteFunc(said.Labels, func(lang, _ string) bool { return j.isJoined(project.Slot{Lang: lang}) })
	said.Tags = slices.DeleteFunc(slices.Clone(said.Tags), func(tag string) bool {
		_, joined := j.checkout.PlaceOfTag(j.stacked, tag)
		return joined
	})
	return said.IsSilent()
}

// kindBelow returns the kind that the item has before the job's layer.
func (j *job) kindBelow() (kind string) {
	for _, rec := range j.item.Stack() {
		if rec.Layer() == j.layer {
			break
		} else if rec.Kind != "" {
			kind = rec.Kind
		}
	}
	if parent := lookup.Any(j.want, j.edit.now.Parent()); kind == "" && parent != nil {
		return parent.Kind()
	}
	return kind
}
